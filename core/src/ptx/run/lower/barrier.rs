//! Barriers.
//!
//! The IR has one barrier, for all threads that have not exited. A kernel whose barriers wait for fewer, or have
//! several names, runs in rounds instead: every thread goes on until it must wait, all meet, and those whose wait is
//! over leave the loop.

use super::{
    Lowering,
    bits::trailing_zeros,
    instruction::{Instr, Lowered},
    word::{Code, Word},
};
use crate::{
    kernel::{
        self as ir, Address, AtomicOp, BarrierRule, Builtin, Inst, Op, Reg, WARP_SIZE, WarpOp, Width,
        limits::MAX_GROUP_SIZE,
    },
    ptx::{
        Type,
        syntax::{Module, OperandKind, Usage},
    },
};

const NAMED_BARRIERS: u32 = 16;

/// A word of shared memory that only goes up.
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

/// What the barriers of a kernel keep at the start of shared memory.
pub struct Barriers {
    /// How much that is.
    pub shared_bytes: u32,
    runs_in_rounds: bool,
    /// The true predicates of `bar.red`.
    votes: Counter,
    /// How often a thread has started or stopped waiting.
    moves: Counter,
    /// 0 in even rounds and 4 in odd ones.
    round: Reg,
}

/// Where the two words are that have a bit for each barrier waited at, in even rounds and in odd ones.
const OCCUPIED: u32 = 8;

/// Where the states of the named barriers are: the times completed in the high half, the arrivals in the low.
const STATES: u32 = 16;

/// Where each warp that waits at a `bar.red` with a thread count has a word: the barrier, its generation, and in the
/// low byte the warp's votes.
const BALLOTS: u32 = STATES + 4 * NAMED_BARRIERS;
const BALLOT_BYTES: u32 = 4 * MAX_GROUP_SIZE / WARP_SIZE as u32;

fn shared_word(offset: Word) -> Address {
    Address::new(ir::Space::Shared, offset.value)
}

impl Barriers {
    pub fn new(code: Code, module: &Module, usage: &Usage) -> Self {
        let (mut reduces, mut runs_in_rounds, mut only_name) = (false, false, None);
        for instruction in usage.instructions(module).filter(|it| matches!(module.opcode(it), "bar" | "barrier")) {
            let has = |wanted| module.words(instruction).any(|word| word == wanted);
            let name = match (has("red"), &module[instruction.operands]) {
                _ if has("warp") => continue,
                (false, [name]) | (true, [_, name, _]) => name.kind,
                _ => OperandKind::Sink,
            };
            reduces |= has("red");
            runs_in_rounds |= !matches!(name, OperandKind::Constant(_)) || *only_name.get_or_insert(name) != name;
        }
        let shared_bytes =
            if runs_in_rounds { BALLOTS + BALLOT_BYTES * u32::from(reduces) } else { 4 * u32::from(reduces) };
        code.with(|b| {
            b.set_barrier_rule(if runs_in_rounds { BarrierRule::Any } else { BarrierRule::Live });
            b.allocate_hidden_shared(shared_bytes, 4);
        });
        let counter = |offset| Counter { address: shared_word(code.word(offset)), seen: code.reg(ir::Type::B32) };
        Self { shared_bytes, runs_in_rounds, votes: counter(0), moves: counter(4), round: code.reg(ir::Type::B32) }
    }

    fn wait_for_all(&self, name: Word) {
        if !self.runs_in_rounds {
            return meet(name.code);
        }
        let own = name.like(1) << name;
        self.wait_in_rounds(own, |occupied| occupied.eq(own));
    }

    /// Waits for all threads, and counts those whose `vote` is true.
    fn count_all<'a>(&self, name: Word<'a>, vote: Word<'a>) -> Word<'a> {
        // The first wait lets the slowest thread read the last count before it changes.
        self.wait_for_all(name);
        self.votes.add(vote.select(1, 0));
        self.wait_for_all(name);
        self.votes.gain(name.code)
    }

    /// Waits for a generation of a barrier to end, and then does `at_end` before any thread can go on.
    fn wait_for_generation<'a>(&self, name: Word<'a>, generation: Word<'a>, at_end: impl FnOnce()) {
        self.wait_in_rounds(name.like(1 << NAMED_BARRIERS), |_| {
            let has_ended = (name.code.atomic(AtomicOp::Apply(Op::Or), state(name), 0) >> 16).ne(generation);
            has_ended.then(at_end);
            has_ended
        });
    }

    /// Waits for so many `threads`, and counts those of them whose `vote` is true.
    fn count_some<'a>(&self, name: Word<'a>, threads: Word<'a>, vote: Word<'a>) -> Word<'a> {
        let (code, votes) = (name.code, vote.warp(WarpOp::Ballot, Some(name.like(u64::MAX))).unary(Op::CountOnes));
        let generation = arrive(name, threads);
        let (own, label) = ((code.builtin(Builtin::LocalIndex) >> 5) * 4, (generation << 4) | name);
        code.store(Width::B32, shared_word(own).plus(BALLOTS), (label << 8) | votes);
        let [count, offset] = [(); 2].map(|()| code.reg(ir::Type::B32));
        self.wait_for_generation(name, generation, || {
            [count, offset].into_iter().for_each(|reg| code.set(reg, 0));
            code.until(|| {
                let ballot = code.load(Width::B32, shared_word(code.word(offset)).plus(BALLOTS));
                code.set(count, code.word(count) + (ballot >> 8).eq(label).select(ballot & 0xff, 0));
                code.set(offset, code.word(offset) + 4);
                code.word(offset).eq(BALLOT_BYTES)
            });
        });
        code.store(Width::B32, shared_word(own).plus(BALLOTS), 0);
        code.word(count)
    }

    /// Waits until `is_over`, which is given the bits `own` of all the threads that have not exited.
    fn wait_in_rounds<'a>(&self, own: Word<'a>, is_over: impl FnOnce(Word<'a>) -> Word<'a>) {
        let code = own.code;
        self.moves.add(code.word(1));
        code.until(|| {
            let occupied = |round: Word<'a>| shared_word(round).plus(OCCUPIED);
            let round = code.word(self.round);
            code.atomic(AtomicOp::Apply(Op::Or), occupied(round), own);
            meet(code);
            let is_over = is_over(code.atomic(AtomicOp::Apply(Op::Or), occupied(round), 0));
            let is_stuck = self.moves.gain(code).eq(0) & !is_over;
            code.set(self.round, round ^ 4);
            code.atomic(AtomicOp::Exchange, occupied(round), 0);
            meet(code);
            let message = "this barrier is stuck: the threads that it waits for have exited or wait at another";
            is_stuck.then(|| code.with(|b| b.trap(message)));
            is_over
        });
        self.moves.add(code.word(1));
    }
}

fn meet(code: Code) {
    code.with(|b| b.push(Inst::Barrier));
}

fn state(name: Word) -> Address {
    shared_word(name * 4).plus(STATES)
}

/// Counts the warp in at a named barrier, and gives the generation that it arrived in.
fn arrive<'a>(name: Word<'a>, threads: Word<'a>) -> Word<'a> {
    let (code, warp) = (threads.code, Some(threads.like(u64::MAX)));
    let leader = trailing_zeros(code.word(true).warp(WarpOp::Ballot, warp));
    let before = code.reg(ir::Type::B32);
    code.lane().eq(leader).then(|| {
        let old = code.update(ir::Type::B32, state(name), |old| {
            let counted = old + WARP_SIZE as u32;
            (counted & 0xffff).below(threads).select(counted, (old | 0xffff) + 1)
        });
        code.set(before, old);
    });
    code.word(before).shuffle(leader, warp) >> 16
}

impl<'a> Lowering<'a> {
    fn barrier_name(&mut self, i: &Instr, index: usize) -> Lowered<Word<'a>> {
        Ok(self.source(i, index, Type::U32)? & (NAMED_BARRIERS - 1))
    }

    pub(super) fn barrier(&mut self, i: &mut Instr) -> Lowered {
        let code = self.code;
        i.ignore(&["cta", "aligned"]);
        match (i.take_one_of(&["warp", "cluster"]), i.take_one_of(&["sync", "arrive", "red"]), i.operands.len()) {
            (Some("warp"), ..) => {
                code.word(true).warp(WarpOp::Ballot, Some(self.source(i, 0, Type::B32)?));
            }
            (None, Some("sync"), 1) => {
                let name = self.barrier_name(i, 0)?;
                self.barriers.wait_for_all(name);
            }
            (None, Some(action @ ("sync" | "arrive")), 2) => {
                let name = self.barrier_name(i, 0)?;
                let generation = arrive(name, self.source(i, 1, Type::U32)?);
                if action == "sync" {
                    self.barriers.wait_for_generation(name, generation, || {});
                }
            }
            (None, Some("red"), 3 | 4) => return self.reducing_barrier(i),
            _ => return i.unsupported(),
        }
        Ok(())
    }

    fn reducing_barrier(&mut self, i: &mut Instr) -> Lowered {
        let (ty, op) = (i.ty()?, i.take_one_of(&["popc", "and", "or"]));
        let (name, predicate) = (self.barrier_name(i, 1)?, self.source(i, i.operands.len() - 1, Type::Pred)?);
        let vote = if op == Some("and") { !predicate } else { predicate };
        let count = if i.operands.len() == 4 {
            let threads = self.source(i, 2, Type::U32)?;
            self.barriers.count_some(name, threads, vote)
        } else {
            self.barriers.count_all(name, vote)
        };
        let value = match op {
            Some("and") => count.eq(0),
            Some("or") => count.ne(0),
            _ => count,
        };
        self.result(i, ty, value)
    }
}
