//! Barriers.
//!
//! The IR has one barrier, for all threads that have not exited. A kernel whose barriers wait for fewer runs in
//! rounds instead: every thread goes on until it must wait, all meet, and those whose wait is over leave the loop.

use super::{
    Lowering,
    bits::trailing_zeros,
    instruction::{Instr, Lowered},
    word::{Code, Word},
};
use crate::{
    kernel::{self as ir, Address, AtomicOp, Inst, Op, Reg, WARP_SIZE, WarpOp},
    ptx::{Type, run::usage::Usage, syntax::Module},
};

const NAMED_BARRIERS: u32 = 16;

/// A word at the start of shared memory that only goes up.
#[derive(Clone, Copy)]
struct Counter {
    address: Address,
    /// What this thread last read there.
    seen: Reg,
}

impl Counter {
    fn add<'a>(self, amount: Word<'a>) -> Word<'a> {
        amount.code.atomic(AtomicOp::Apply(Op::Add), self.address, amount)
    }

    /// How far it has gone since this thread last looked.
    fn gain(self, code: Code) -> Word {
        let now = self.add(code.word(0));
        let gain = now - code.word(self.seen);
        code.set(self.seen, now);
        gain
    }
}

/// What the barriers of a kernel keep in shared memory.
pub struct Barriers {
    reduces: bool,
    runs_in_rounds: bool,
    /// The true predicates of `bar.red`.
    votes: Counter,
    /// How often a thread has spent a round at a barrier with a thread count.
    apart: Counter,
    /// How often a thread has started or stopped waiting.
    moves: Counter,
}

/// Where the states of the named barriers are: the times completed in the high half, the arrivals in the low.
const STATES: u32 = 16;

impl Barriers {
    pub fn new(code: Code, module: &Module, usage: &Usage) -> Self {
        let (mut reduces, mut runs_in_rounds) = (false, false);
        for instruction in usage.instructions(module).filter(|it| matches!(module.opcode(it), "bar" | "barrier")) {
            let is_reduction = module.words(instruction).any(|word| word == "red");
            reduces |= is_reduction;
            runs_in_rounds |= !is_reduction && module[instruction.operands].len() > 1;
        }
        let [votes, apart, moves] = [0, 4, 8]
            .map(|offset| Counter { address: Address::new(ir::Space::Shared, offset), seen: code.reg(ir::Type::B32) });
        Self { reduces, runs_in_rounds, votes, apart, moves }
    }

    pub fn shared_bytes(&self) -> u32 {
        if self.runs_in_rounds { STATES + 4 * NAMED_BARRIERS } else { 4 * u32::from(self.reduces) }
    }

    fn wait_for_all(&self, code: Code) {
        if self.runs_in_rounds { self.wait_in_rounds(code, None) } else { meet(code) }
    }

    /// Waits until the state of a named barrier has left a generation, or else until no thread waits at such a one.
    fn wait_in_rounds<'a>(&self, code: Code<'a>, named: Option<(Address, Word<'a>)>) {
        self.moves.add(code.word(1));
        code.until(|| {
            self.apart.add(code.word(u32::from(named.is_some())));
            meet(code);
            let (apart, moves) = (self.apart.gain(code), self.moves.gain(code));
            let is_over = named.map_or(apart.eq(0), |(state, generation)| {
                (code.atomic(AtomicOp::Apply(Op::Or), state, 0) >> 16).ne(generation)
            });
            meet(code);
            let message = "this barrier is stuck: the threads that it waits for have exited or wait elsewhere";
            (moves.eq(0) & !is_over).then(|| code.with(|b| b.trap(message)));
            is_over
        });
        self.moves.add(code.word(1));
    }
}

fn meet(code: Code) {
    code.with(|b| b.push(Inst::Barrier));
}

/// Counts the warp in at a named barrier, and gives the generation that it arrived in.
fn arrive<'a>(state: Address, threads: Word<'a>) -> Word<'a> {
    let (code, warp) = (threads.code, Some(threads.like(u64::MAX)));
    let leader = trailing_zeros(code.word(true).warp(WarpOp::Ballot, warp));
    let before = code.reg(ir::Type::B32);
    code.lane().eq(leader).then(|| {
        let old = code.update(state, |old| {
            let counted = old + WARP_SIZE as u32;
            (counted & 0xffff).below(threads).select(counted, (old | 0xffff) + 1)
        });
        code.set(before, old);
    });
    code.word(before).shuffle(leader, warp) >> 16
}

impl Lowering<'_> {
    pub(super) fn barrier(&mut self, i: &mut Instr) -> Lowered {
        let code = self.code;
        i.ignore(&["cta", "aligned"]);
        match (i.take_one_of(&["warp", "cluster"]), i.take_one_of(&["sync", "arrive", "red"]), i.operands.len()) {
            (Some("warp"), ..) => {
                code.word(true).warp(WarpOp::Ballot, Some(self.source(i, 0, Type::B32)?));
            }
            (None, Some("sync"), 1) => self.barriers.wait_for_all(code),
            (None, Some(action @ ("sync" | "arrive")), 2) => {
                let offset = (self.source(i, 0, Type::U32)? & (NAMED_BARRIERS - 1)) * 4 + STATES;
                let state = Address::new(ir::Space::Shared, offset.value);
                let generation = arrive(state, self.source(i, 1, Type::U32)?);
                if action == "sync" {
                    self.barriers.wait_in_rounds(code, Some((state, generation)));
                }
            }
            (None, Some("red"), 3) => return self.reducing_barrier(i),
            _ => return i.unsupported(),
        }
        Ok(())
    }

    fn reducing_barrier(&mut self, i: &mut Instr) -> Lowered {
        let (ty, op) = (i.ty()?, i.take_one_of(&["popc", "and", "or"]));
        let predicate = self.source(i, 2, Type::Pred)?;
        // The first wait lets the slowest thread read the last count before it changes.
        self.barriers.wait_for_all(self.code);
        self.barriers.votes.add((if op == Some("and") { !predicate } else { predicate }).select(1, 0));
        self.barriers.wait_for_all(self.code);
        let count = self.barriers.votes.gain(self.code);
        let value = match op {
            Some("and") => count.eq(0),
            Some("or") => count.ne(0),
            _ => count,
        };
        self.result(i, ty, value)
    }
}
