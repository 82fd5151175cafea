//! Making use of what all the workgroups of a launch have in common.

use super::usage::stable_registers;
use crate::kernel::{Launch, build::compute, ir::*};
use alloc::{vec, vec::Vec};

/// The most instructions in a prelude. Each may take a register for the whole launch.
const MAX_PRELUDE: usize = 128;

/// Replaces the built-ins that are alike in all invocations with constants.
pub fn fix_sizes(kernel: &mut Kernel, launch: &Launch) {
    for inst in kernel.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Inst::Builtin { dst, builtin } = *inst
            && let Some(word) = launch.constant(builtin)
        {
            *inst = compute(dst, Op::Copy, &[word.into()]);
        }
    }
}

/// Moves what depends only on an invocation's place in its workgroup to a new first block, the *prelude*.
/// No other block writes its registers, so it need not run again for the next workgroup.
pub fn add_prelude(kernel: &mut Kernel) {
    let (stable, mut moved) = (stable_registers(kernel), vec![false; kernel.registers.len()]);
    let mut insts = Vec::new();
    for block in &mut kernel.blocks {
        block.end.retarget(|to| BlockId(to.0 + 1));
        block.insts.retain(|&inst| {
            let mut moves = insts.len() < MAX_PRELUDE
                && matches!(
                    inst,
                    Inst::Compute { .. } | Inst::Builtin { builtin: Builtin::LocalId(_) | Builtin::LocalIndex, .. }
                );
            inst.for_each_read(|reg| moves &= moved[reg.index()]);
            let Some(dst) = inst.dst().filter(|dst| moves && stable[dst.index()]) else { return true };
            moved[dst.index()] = true;
            insts.push(inst);
            false
        });
    }
    kernel.blocks.insert(0, Block { insts, end: Terminator::Jump(BlockId(1)), ..kernel.blocks[0] });
}
