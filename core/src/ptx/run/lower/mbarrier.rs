//! Barriers that live in a kernel's own shared memory, and the bulk copies that report to them.
//!
//! A barrier's 64 bits hold, from the lowest: the arrivals still to come, the arrivals in each phase, and the bytes
//! still to be copied, in 21 bits each; then the parity of its phase.

use super::{
    Lowering,
    instruction::{Instr, Lowered},
    memory::{HINTS, advanced},
    word::Word,
};
use crate::{
    kernel::{self as ir, Address, AtomicOp, Op, Width},
    ptx::Type,
};

const FIELD_BITS: u32 = 21;
const FIELD_MASK: u32 = (1 << FIELD_BITS) - 1;
const PHASE_BIT: u32 = 63;

/// What bulk copies are aligned to, and their sizes are a multiple of.
const BULK_ALIGN: u8 = 16;

fn field(state: Word, index: u32) -> Word {
    (state >> (index * FIELD_BITS)).low() & FIELD_MASK
}

fn state<'a>(fields: [Word<'a>; 3], phase: Word<'a>) -> Word<'a> {
    let placed =
        fields.into_iter().zip(0..).map(|(field, index)| (field & FIELD_MASK).widen(false) << (index * FIELD_BITS));
    placed.fold(phase << PHASE_BIT, |state, field| state | field)
}

/// Takes amounts off a barrier's three counts, starts its next phase if nothing is left, and gives its old state.
fn count_down<'a>(barrier: Address, amounts: [Word<'a>; 3]) -> Word<'a> {
    let code = amounts[0].code;
    code.fence();
    code.update(ir::Type::B64, barrier, |old| {
        let [pending, expected, bytes] = [0, 1, 2].map(|index| field(old, index) - amounts[index as usize]);
        let is_complete = ((pending | bytes) & FIELD_MASK).eq(0);
        state(
            [is_complete.select(expected, pending), expected, bytes],
            (old >> PHASE_BIT) ^ is_complete.select(old.like(1), 0),
        )
    })
}

impl<'a> Lowering<'a> {
    pub(super) fn mbarrier(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["b64", "cta", "cluster", "relaxed", "acquire", "release", "noComplete"]);
        let (code, space, zero) = (self.code, i.space(), self.code.word(0));
        if i.take("pending_count") {
            let state = self.source(i, 1, Type::B64)?;
            return self.result(i, Type::U32, field(state, 0));
        }
        let with_result = i.take_one_of(&["arrive", "arrive_drop", "test_wait", "try_wait"]);
        let first = usize::from(with_result.is_some());
        let barrier = self.address(i.operand(first)?, space)?;
        let count = i.operands.get(first + 1).map_or(Ok(code.word(1)), |&count| self.read(count, Type::U32))?;
        match with_result.or_else(|| i.take_one_of(&["init", "inval", "expect_tx", "complete_tx"])) {
            Some("init") => code.store(Width::B64, barrier, state([count, count, zero], code.word(0u64))),
            Some("inval") => {}
            Some(action @ ("expect_tx" | "complete_tx")) => {
                count_down(barrier, [zero, zero, if action == "expect_tx" { -count } else { count }]);
            }
            Some(action @ ("arrive" | "arrive_drop")) => {
                let (arrivals, bytes) = if i.take("expect_tx") { (code.word(1), -count) } else { (count, zero) };
                let old = count_down(barrier, [arrivals, if action == "arrive" { zero } else { arrivals }, bytes]);
                self.result(i, Type::B64, old)?;
            }
            Some(_) => {
                let phase =
                    if i.take("parity") { count & 1 } else { (self.source(i, 2, Type::B64)? >> PHASE_BIT).low() };
                let now = code.atomic(AtomicOp::Apply(Op::Or), barrier, code.word(0u64));
                code.fence();
                self.result(i, Type::Pred, (now >> PHASE_BIT).low().ne(phase))?;
            }
            None => return i.unsupported(),
        }
        Ok(())
    }

    /// The copies are done already. Without `.noinc` the arrival is one that it announces itself, so nothing changes.
    pub(super) fn cp_async_arrive(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["arrive", "b64"]);
        let barrier = self.address(i.operand(0)?, i.space())?;
        if i.take("noinc") {
            count_down(barrier, [1, 0, 0].map(|amount| self.code.word(amount)));
        }
        Ok(())
    }

    pub(super) fn cp_async_bulk(&mut self, i: &mut Instr) -> Lowered {
        let reports = i.take("mbarrier::complete_tx::bytes");
        let (code, to_space, from_space) = (self.code, i.space(), i.space());
        i.take("bulk_group");
        i.ignore(&HINTS);
        // What is left selects tensors, masks or other blocks.
        i.finish()?;
        let (to, from) = (self.address(i.operand(0)?, to_space)?, self.address(i.operand(1)?, from_space)?);
        let (bytes, done) = (self.source(i, 2, Type::U32)?, code.reg(ir::Type::B32));
        code.set(done, 0);
        bytes.ne(0).then(|| {
            code.until(|| {
                let [to, from] = [to, from].map(|start| advanced(start, code.word(done)));
                code.store(Width::B64, to.aligned(BULK_ALIGN), code.load(Width::B64, from.aligned(BULK_ALIGN)));
                code.store(Width::B64, to.plus(8), code.load(Width::B64, from.plus(8)));
                code.set(done, code.word(done) + u32::from(BULK_ALIGN));
                !code.word(done).below(bytes)
            });
        });
        if reports {
            count_down(self.address(i.operand(3)?, to_space)?, [code.word(0), code.word(0), bytes]);
        }
        Ok(())
    }
}
