//! Which accesses are ordered before which, for the sanitizer.
//!
//! An access comes before another if they are by the same thread, or if a chain of these leads from one to the other:
//! a barrier; an exchange with both threads as members; a *signal*. A signal is a fence, then an atomic that changes a
//! word, then another thread's atomic on that word.

use super::{
    memory::Region,
    registers::{Row, lanes},
};
use crate::kernel::WARP_SIZE;
use alloc::{collections::BTreeMap, sync::Arc, vec, vec::Vec};
use hashbrown::HashMap;

/// Stands for every thread of a workgroup.
const EVERYONE: u16 = u16::MAX;

/// When, and by whom, something was done.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub group: u32,
    pub thread: u16,
    clock: u32,
}

/// The signals that a thread has had: for each flag, those that were sent up to a time.
#[derive(Clone, Default)]
struct Heard(Arc<BTreeMap<u32, u32>>);

impl Heard {
    fn has(&self, flag: u32, sent: u32) -> bool {
        self.0.get(&flag).is_some_and(|&time| time >= sent)
    }

    fn add(&mut self, flag: u32, sent: u32) {
        if !self.has(flag, sent) {
            Arc::make_mut(&mut self.0).insert(flag, sent);
        }
    }

    fn join(&mut self, other: &Self) {
        if self.0.is_empty() {
            *self = other.clone();
        } else if !Arc::ptr_eq(&self.0, &other.0) {
            other.0.iter().for_each(|(&flag, &sent)| self.add(flag, sent));
        }
    }
}

/// A word through which signals have been sent.
#[derive(Clone)]
struct Flag {
    number: u32,
    /// All that its senders had heard, and their own signals.
    heard: Heard,
}

/// Tells those who hear it that a thread's accesses before `covers` are done.
#[derive(Clone, Copy)]
struct Signal {
    flag: u32,
    sent: u32,
    covers: u32,
}

#[derive(Clone, Default)]
struct ThreadOrder {
    /// Its last exchange with each lane of its warp.
    exchanges: Row,
    /// The last fence that is ordered before it, by itself or through an exchange.
    fence: u32,
    heard: Heard,
}

/// The times of the events that order accesses. The clock ticks at each.
#[derive(Clone, Default)]
pub struct Order {
    group: u32,
    clock: u32,
    barrier: u32,
    /// The last fence before that barrier, and what any thread had heard by then.
    fence: u32,
    heard: Heard,
    threads: Vec<ThreadOrder>,
    /// Whether a thread has passed a fence or heard a signal since that barrier.
    has_news: bool,
    /// Those in shared memory are listed with their workgroup.
    flags: HashMap<(Region, u32, u32), Flag>,
    /// By the workgroup and thread that they tell of, oldest first.
    signals: HashMap<(u32, u16), Vec<Signal>>,
    /// How many signals, and notes of having heard them, are kept.
    pub records: usize,
}

impl Order {
    pub fn new(warps: usize) -> Self {
        Self { threads: vec![ThreadOrder::default(); warps * WARP_SIZE], ..Self::default() }
    }

    pub fn start(&mut self, group: u64) {
        self.barrier();
        (self.group, self.fence, self.heard) = (group as u32, 0, Heard::default());
    }

    pub fn now(&self, thread: usize) -> Moment {
        Moment { group: self.group, thread: thread as u16, clock: self.clock }
    }

    fn tick(&mut self) -> u32 {
        self.clock = self.clock.saturating_add(1);
        self.clock
    }

    pub fn barrier(&mut self) {
        self.barrier = self.tick();
        if core::mem::take(&mut self.has_news) {
            for thread in &mut self.threads {
                self.fence = self.fence.max(core::mem::take(&mut thread.fence));
                self.heard.join(&core::mem::take(&mut thread.heard));
            }
        }
    }

    /// The lanes of each warp's mask pass a fence.
    pub fn fence(&mut self, masks: &[u32]) {
        let now = self.tick();
        self.has_news = true;
        for (threads, &mask) in self.threads.chunks_mut(WARP_SIZE).zip(masks) {
            lanes(mask).for_each(|lane| threads[lane].fence = now);
        }
    }

    /// The lanes of `mask` have each met their `members`.
    pub fn exchange(&mut self, warp: usize, mut mask: u32, members: &Row) {
        let (now, threads) = (Row::splat(self.tick()), &mut self.threads[warp * WARP_SIZE..]);
        while let Some(first) = lanes(mask).next() {
            let (met, alike) = (members.0[first], members.lanes_with(members.0[first]) & mask);
            let (mut fence, mut heard) = (threads[first].fence, threads[first].heard.clone());
            for thread in lanes(met | alike).map(|lane| &threads[lane]) {
                fence = fence.max(thread.fence);
                heard.join(&thread.heard);
            }
            for lane in lanes(alike) {
                threads[lane].exchanges.blend(&now, met);
                (threads[lane].fence, threads[lane].heard) = (fence, heard.clone());
            }
            mask ^= alike;
        }
    }

    /// An atomic on a word hears the signals that have been sent through it.
    pub fn listen(&mut self, thread: usize, region: Region, word: u32) {
        if let Some(flag) = self.flags.get(&self.place(region, word)) {
            self.threads[thread].heard.join(&flag.heard);
            self.has_news = true;
        }
    }

    /// An atomic that has changed a word tells of all that came before the last fence.
    pub fn signal(&mut self, thread: usize, region: Region, word: u32) {
        let fence = self.fence.max(self.threads[thread].fence);
        if fence == 0 {
            return;
        }
        let (sent, number, place) = (self.tick(), self.flags.len() as u32, self.place(region, word));
        let (flag, sender) =
            (self.flags.entry(place).or_insert(Flag { number, heard: Heard::default() }), &self.threads[thread]);
        self.records -= flag.heard.0.len();
        flag.heard.join(&self.heard);
        flag.heard.join(&sender.heard);
        flag.heard.add(flag.number, sent);
        self.records += flag.heard.0.len();

        let partners = (thread as u16 & !(WARP_SIZE as u16 - 1)..).zip(sender.exchanges.0);
        let since_barrier = partners.chain([(thread as u16, fence)]).filter(|&(_, met)| met > self.barrier);
        for (thread, met) in since_barrier.chain([(EVERYONE, self.barrier)]) {
            let signal = Signal { flag: flag.number, sent, covers: met.min(fence) };
            let signals = self.signals.entry((self.group, thread)).or_default();
            if signals.last().is_none_or(|last| last.flag != signal.flag || last.covers < signal.covers) {
                signals.push(signal);
                self.records += 1;
            }
        }
    }

    fn place(&self, region: Region, word: u32) -> (Region, u32, u32) {
        (region, word, if region == Region::Shared { self.group } else { 0 })
    }

    /// Whether a moment comes before what a thread does now, leaving signals aside.
    pub fn plainly_precedes(&self, old: Moment, thread: usize) -> bool {
        let theirs = usize::from(old.thread);
        let is_near = theirs / WARP_SIZE == thread / WARP_SIZE;
        let exchange = if is_near { self.threads[thread].exchanges.0[theirs % WARP_SIZE] } else { 0 };
        old.group == self.group && (theirs == thread || old.clock < self.barrier.max(exchange))
    }

    /// Whether a moment comes before what a thread does now.
    pub fn precedes(&self, old: Moment, thread: usize) -> bool {
        let is_heard = |&Signal { flag, sent, covers }: &Signal| {
            covers > old.clock && (self.heard.has(flag, sent) || self.threads[thread].heard.has(flag, sent))
        };
        let is_told = |about| {
            let signals = self.signals.get(&(old.group, about)).map_or(&[][..], Vec::as_slice);
            signals[signals.partition_point(|signal| signal.sent <= old.clock)..].iter().any(is_heard)
        };
        self.plainly_precedes(old, thread) || is_told(old.thread) || is_told(EVERYONE)
    }
}
