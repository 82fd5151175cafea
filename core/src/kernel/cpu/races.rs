//! Finds data races by remembering who last used each word.
//!
//! One access comes before another if they are by the same thread; or a barrier lies between them; or an exchange
//! with both as members does; or a fence and then an atomic do. The last rule does not ask whose fence it was, so it
//! may hide a race, but lets locks pass.

use super::{
    memory::{Region, Target},
    program::Program,
    registers::{Row, lanes},
};
use crate::kernel::{WARP_SIZE, limits::MAX_WATCHED_BYTES, wording::Purpose};
use alloc::{sync::Arc, vec, vec::Vec};
use hashbrown::HashMap;

const PAGE_WORDS: usize = 256;

/// One thread's access to some bytes of a word.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub group: u32,
    pub thread: u16,
    pub pc: u32,
    pub purpose: Purpose,
    /// A bit for each byte; none if there has been no such access.
    bytes: u8,
    clock: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Use,
    /// Two reads that do not follow from each other: any thread that writes differs from one of the readers.
    reads: [Use; 2],
}

#[derive(Clone)]
pub struct Races {
    shared: Vec<Cell>,
    /// By buffer and page. The debugger's checkpoints share the pages that have not changed.
    pages: HashMap<(u32, u32), Arc<[Cell; PAGE_WORDS]>>,
    order: Order,
}

/// The times of the events that order accesses. The clock ticks at each.
#[derive(Clone, Default)]
struct Order {
    group: u32,
    clock: u32,
    barrier: u32,
    fence: u32,
    /// The last fence that an atomic of this workgroup has followed.
    acquired: u32,
    /// For each thread, its last exchange with each lane of its warp.
    exchanges: Vec<Row>,
}

impl Order {
    fn tick(&mut self) -> u32 {
        self.clock = self.clock.saturating_add(1);
        self.clock
    }

    fn precedes(&self, old: &Use, thread: u16) -> bool {
        let (theirs, ours) = (usize::from(old.thread), usize::from(thread));
        let exchange =
            if theirs / WARP_SIZE == ours / WARP_SIZE { self.exchanges[ours].0[theirs % WARP_SIZE] } else { 0 };
        old.bytes == 0
            || old.clock < self.acquired
            || (old.group == self.group && (theirs == ours || old.clock < self.barrier.max(exchange)))
    }
}

impl Races {
    pub fn new(program: &Program) -> Self {
        let order = Order { exchanges: vec![Row::default(); program.group_warps * WARP_SIZE], ..Order::default() };
        Self { shared: vec![Cell::default(); program.shared_bytes.div_ceil(4) as usize], pages: HashMap::new(), order }
    }

    pub fn start(&mut self, group: u64) {
        self.shared.fill(Cell::default());
        (self.order.group, self.order.acquired) = (group as u32, 0);
    }

    pub fn barrier(&mut self) {
        self.order.barrier = self.order.tick();
    }

    pub fn fence(&mut self) {
        self.order.fence = self.order.tick();
    }

    pub fn acquire_if(&mut self, is_atomic: bool) {
        if is_atomic {
            self.order.acquired = self.order.fence;
        }
    }

    /// The lanes of `mask` have each met their `members`.
    pub fn exchange(&mut self, warp: usize, mask: u32, members: &Row) {
        let now = Row::splat(self.order.tick());
        for lane in lanes(mask) {
            self.order.exchanges[warp * WARP_SIZE + lane].blend(&now, members.0[lane]);
        }
    }

    /// Records an access to some bytes of a word, and gives an earlier one that it races with.
    /// A write that has not `changed` the word does not race with another write.
    pub fn access(&mut self, target: Target, word: u32, bytes: u8, changed: bool, pc: usize) -> Option<Use> {
        let Target { thread, region, purpose, .. } = target;
        self.acquire_if(purpose == Purpose::Atomic);
        let cell = match region {
            Region::Buffer(index) => {
                let key = (index, word / PAGE_WORDS as u32);
                if self.pages.len() >= MAX_WATCHED_BYTES / 4 / PAGE_WORDS && !self.pages.contains_key(&key) {
                    return None;
                }
                let page = self.pages.entry(key).or_insert_with(|| Arc::new([Cell::default(); PAGE_WORDS]));
                &mut Arc::make_mut(page)[word as usize % PAGE_WORDS]
            }
            _ => &mut self.shared[word as usize],
        };
        let (order, thread) = (&self.order, thread.index() as u16);
        let new = Use { group: order.group, thread, pc: pc as u32, purpose, bytes, clock: order.clock };
        let conflicts = |old: &Use| match (old.purpose, purpose) {
            (Purpose::Read, Purpose::Read) | (Purpose::Atomic, Purpose::Atomic) => false,
            (Purpose::Write, Purpose::Write) if !changed => false,
            _ => old.bytes & bytes != 0 && !order.precedes(old, thread),
        };
        let rival = [cell.write, cell.reads[0], cell.reads[1]].into_iter().find(conflicts);
        match purpose {
            Purpose::Read => cell.reads[usize::from(!order.precedes(&cell.reads[0], thread))] = new,
            _ => cell.write = new,
        }
        rival
    }
}
