//! Stands in for fences, which WGSL lacks.

use super::survey::Survey;
use crate::kernel::ir::*;

/// Makes the lanes of a warp meet at each fence. That orders their accesses, and keeps code right that counts on a
/// warp running in step, which a device's narrower subgroups do not.
pub(super) fn meet_at_fences(kernel: &mut Kernel) {
    let dst = Reg { index: kernel.registers.len() as u32, ty: Type::B32 };
    let meeting = Inst::Warp { dst, op: WarpOp::Ballot, value: false.into(), lane: Value::UNUSED, members: None };
    kernel.registers.push(dst.ty);
    for block in kernel.blocks.iter_mut().filter(|block| block.insts.contains(&Inst::Fence)) {
        let insts = core::mem::take(&mut block.insts);
        for (index, &inst) in insts.iter().enumerate() {
            block.insts.push(inst);
            let next = || insts[index + 1..].iter().find(|next| !matches!(next, Inst::Source(_)));
            if inst == Inst::Fence && !matches!(next(), Some(Inst::Fence | Inst::Barrier)) {
                block.insts.push(meeting);
            }
        }
    }
}

/// Whether a fence can follow a write to a buffer, which is how one workgroup hands data to another.
pub(super) fn publishes(kernel: &Kernel, survey: &Survey) -> bool {
    let writes = |inst: &Inst| survey.writes_buffer(inst);
    let Some(first) = kernel.blocks.iter().position(|block| block.insts.iter().any(writes)) else { return false };
    // In a loop, the write also comes before the blocks above it.
    let outermost_loop = kernel.loop_ends().into_iter().position(|end| end >= Some(first)).filter(|&at| at <= first);
    let insts = kernel.blocks[outermost_loop.unwrap_or(first)..].iter().flat_map(|block| &block.insts);
    insts.skip_while(|inst| outermost_loop.is_none() && !writes(inst)).any(|inst| *inst == Inst::Fence)
}
