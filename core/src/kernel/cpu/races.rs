//! Finds data races by remembering who last used each word.

use super::{
    memory::{Region, Target},
    order::{Moment, Order},
    program::Program,
};
use crate::kernel::{
    limits::{MAX_SIGNAL_RECORDS, MAX_WATCHED_BYTES},
    wording::Purpose,
};
use alloc::{sync::Arc, vec, vec::Vec};
use hashbrown::HashMap;

const PAGE_WORDS: usize = 256;

/// One thread's access to some bytes of a word.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub moment: Moment,
    pub pc: u32,
    pub purpose: Purpose,
    /// A bit for each byte; none if there has been no such access.
    bytes: u8,
}

/// Why an access may not be safe.
#[derive(Clone, Copy)]
pub enum Hazard {
    /// It races with this one.
    Rival(Use),
    TooMuchMemory,
    TooManySignals,
}

/// Accesses to a word for which no later one can stand. There is room for a write and two reads: any thread that
/// then writes differs from one of the readers.
type Cell = [Use; 3];

#[derive(Clone)]
pub struct Races {
    shared: Vec<Cell>,
    /// By buffer and page. The debugger's checkpoints share the pages that have not changed.
    pages: HashMap<(u32, u32), Arc<[Cell; PAGE_WORDS]>>,
    pub order: Order,
}

impl Races {
    pub fn new(program: &Program) -> Self {
        let shared = vec![Cell::default(); program.shared_bytes.div_ceil(4) as usize];
        Self { shared, pages: HashMap::new(), order: Order::new(program.group_warps) }
    }

    pub fn start(&mut self, group: u64) {
        self.shared.fill(Cell::default());
        self.order.start(group);
    }

    /// Records an access to some bytes of a word. A write that has not `changed` it does not race with another write.
    pub fn access(&mut self, target: Target, word: u32, bytes: u8, changed: bool, pc: usize) -> Option<Hazard> {
        let (Target { region, purpose, .. }, thread, order) = (target, target.thread.index(), &mut self.order);
        if order.records > MAX_SIGNAL_RECORDS {
            return Some(Hazard::TooManySignals);
        }
        let new = Use { moment: order.now(thread), pc: pc as u32, purpose, bytes };
        if purpose == Purpose::Atomic && word == target.offset / 4 {
            order.listen(thread, region, word);
            if changed {
                order.signal(thread, region, word);
            }
        }
        let cell = match region {
            Region::Buffer(index) => {
                let key = (index, word / PAGE_WORDS as u32);
                if self.pages.len() >= MAX_WATCHED_BYTES / 4 / PAGE_WORDS && !self.pages.contains_key(&key) {
                    return Some(Hazard::TooMuchMemory);
                }
                let page = self.pages.entry(key).or_insert_with(|| Arc::new([Cell::default(); PAGE_WORDS]));
                &mut Arc::make_mut(page)[word as usize % PAGE_WORDS]
            }
            _ => &mut self.shared[word as usize],
        };
        let mut rival = None;
        for old in cell.iter_mut().filter(|old| old.bytes & bytes != 0) {
            let is_alike = old.purpose == purpose;
            let is_harmless = is_alike && !(purpose == Purpose::Write && changed);
            let is_ordered = if is_harmless {
                order.plainly_precedes(old.moment, thread)
            } else {
                order.precedes(old.moment, thread)
            };
            if !is_ordered && !is_harmless {
                rival = rival.or(Some(Hazard::Rival(*old)));
            } else if is_ordered && (is_alike || purpose == Purpose::Write) {
                // What would race with the old access to these bytes races with the new one.
                old.bytes &= !bytes;
            }
        }
        remember(cell, new);
        rival
    }
}

/// Takes a free place, or else the last one of the commonest purpose.
fn remember(cell: &mut Cell, new: Use) {
    let count = |purpose| cell.iter().chain([&new]).filter(|it| it.purpose == purpose).count();
    let crowded = || (0..cell.len()).max_by_key(|&place| count(cell[place].purpose));
    if let Some(place) = cell.iter().position(|old| old.bytes == 0).or_else(crowded) {
        cell[place] = new;
    }
}
