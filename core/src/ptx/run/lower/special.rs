//! The special registers.

use super::{Lowering, instruction::Lowered, word::Word};
use crate::{
    kernel::Builtin,
    ptx::{
        Special,
        syntax::{Operand, Selector},
    },
};

/// How far the clocks advance with each reading, so that code which waits for them gets on.
const TICKS_PER_READING: u32 = 1000;

/// The most warps that one multiprocessor holds.
const WARP_SLOTS: u32 = 64;

impl<'a> Lowering<'a> {
    pub(super) fn special(&mut self, operand: Operand, special: Special, selector: Selector) -> Lowered<Word<'a>> {
        let code = self.code;
        let on_axis = |builtin: fn(u8) -> Builtin| match selector {
            Selector::Component(axis @ 0..3) => code.builtin(builtin(axis)),
            _ => code.word(0),
        };
        let clock = || {
            code.set(self.clock, code.word(self.clock) + TICKS_PER_READING);
            code.word(self.clock).snapshot()
        };
        let from_lane = |bits: u32| code.word(bits) << code.lane();
        Ok(match special.name() {
            "%tid" => on_axis(Builtin::LocalId),
            "%ntid" => on_axis(Builtin::GroupSize),
            "%ctaid" => on_axis(Builtin::GroupId),
            "%nctaid" => on_axis(Builtin::GroupCount),
            "%laneid" => code.lane(),
            "%warpid" => code.builtin(Builtin::LocalIndex) >> 5,
            "%nwarpid" => code.word(WARP_SLOTS),
            "%smid" | "%gridid" | "%envreg#" => code.word(0),
            "%nsmid" => code.word(1),
            "%lanemask_eq" => from_lane(1),
            "%lanemask_ge" => from_lane(!0),
            "%lanemask_gt" => from_lane(!1),
            "%lanemask_lt" => !from_lane(!0),
            "%lanemask_le" => !from_lane(!1),
            "%clock64" | "%globaltimer" => clock(),
            "%clock" | "%globaltimer_lo" => clock().low(),
            "%clock_hi" | "%globaltimer_hi" => clock().high(),
            "%dynamic_smem_size" => code.builtin(Builtin::LaunchSharedBytes),
            "%total_smem_size" => code.builtin(Builtin::LaunchSharedBytes) + self.layout.shared_bytes,
            _ => return self.bad_operand(operand),
        })
    }
}
