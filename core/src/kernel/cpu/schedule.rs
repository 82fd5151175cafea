//! Where the lanes that are not running will carry on.

use super::registers::Masks;
use alloc::vec::Vec;

/// A way to a step. Of all the lanes that can run, those on the edge of lowest rank go first.
#[derive(Clone, Copy)]
pub struct Edge {
    pub rank: u64,
    pub pc: u32,
    /// Whether it closes a loop that may be waiting for other lanes to write.
    pub polls: bool,
}

impl Edge {
    pub fn forward(pc: u32) -> Self {
        Self { rank: u64::from(pc) << 32, pc, polls: false }
    }

    /// Ranks after the loop's `last` step, inner loops first, so that all lanes start the next turn together.
    pub fn back(pc: u32, last: u32, polls: bool) -> Self {
        Self { rank: u64::from(last) << 32 | u64::from(!pc), pc, polls }
    }
}

/// Sets of lanes, each on its own edge, the lowest rank last.
#[derive(Clone, Default)]
pub struct Queue(pub Vec<(Edge, Masks)>);

impl Queue {
    /// The lanes on an edge, to add to.
    #[inline(always)]
    pub fn at(&mut self, edge: Edge) -> &mut Masks {
        let index = self.0.partition_point(|(other, _)| other.rank > edge.rank);
        if self.0.get(index).is_none_or(|(other, _)| other.rank != edge.rank) {
            self.0.insert(index, (edge, Masks::default()));
        }
        &mut self.0[index].1
    }

    #[inline(always)]
    pub fn add(&mut self, edge: Edge, masks: &Masks) {
        if self.0.last().is_none_or(|(next, _)| next.rank > edge.rank) {
            return self.0.push((edge, *masks));
        }
        let lanes = self.at(edge);
        *lanes = combine(lanes, masks, |old, more| old | more);
    }

    /// All of one warp's lanes that are here.
    pub fn lanes(&self, warp: usize) -> u32 {
        self.0.iter().fold(0, |lanes, (_, masks)| lanes | masks[warp])
    }

    /// Moves some lanes to another queue, each to the step after the one that it waits at.
    pub fn release(&mut self, lanes: &Masks, to: &mut Self) {
        self.0.retain_mut(|(edge, masks)| {
            let leaving = combine(masks, lanes, |here, wanted| here & wanted);
            *masks = combine(masks, lanes, |here, wanted| here & !wanted);
            if !is_empty(&leaving) {
                to.add(Edge::forward(edge.pc + 1), &leaving);
            }
            !is_empty(masks)
        });
    }
}

#[inline(always)]
pub fn combine(a: &Masks, b: &Masks, how: impl Fn(u32, u32) -> u32) -> Masks {
    let mut result = *a;
    result.iter_mut().zip(b).for_each(|(a, &b)| *a = how(*a, b));
    result
}

#[inline(always)]
pub fn is_empty(masks: &Masks) -> bool {
    masks.iter().fold(0, |any, mask| any | mask) == 0
}

#[derive(Clone, Default)]
pub struct Schedule {
    pub ready: Queue,
    /// Lanes that have looped for long, and run again once no others are ready.
    pub resting: Queue,
    pub at_barrier: Queue,
    pub at_exchange: Queue,
    /// The lanes that have not exited.
    pub live: Masks,
    /// The turns that polling loops have taken while others waited.
    pub spins: u32,
}

impl Schedule {
    /// Whether every live lane is running.
    #[inline(always)]
    pub fn is_converged(&self) -> bool {
        self.ready.0.len() | self.resting.0.len() | self.at_barrier.0.len() | self.at_exchange.0.len() == 0
    }

    /// Whether the lanes that take an edge have looped for so long that others should have a turn.
    #[inline(always)]
    pub fn must_rest(&mut self, edge: Edge, patience: u32) -> bool {
        if !edge.polls || self.is_converged() {
            return false;
        }
        self.spins = if self.spins < patience { self.spins + 1 } else { 0 };
        self.spins == 0
    }

    /// The queue for lanes that take an edge and run when their turn comes.
    #[inline(always)]
    pub fn queue_for(&mut self, edge: Edge, patience: u32) -> &mut Queue {
        if self.must_rest(edge, patience) { &mut self.resting } else { &mut self.ready }
    }
}
