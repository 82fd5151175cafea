//! Dropping instructions whose results nothing needs.

use crate::kernel::ir::*;
use alloc::{vec, vec::Vec};

/// Keeps what has an effect, what writes a register in `wanted`, and all that those read.
pub fn remove(kernel: &mut Kernel, wanted: impl IntoIterator<Item = Reg>) {
    let loads_can_fault = kernel.bad_access == BadAccess::Fault;
    let pure_result = |inst: &Inst| match inst {
        Inst::Compute { dst, .. } | Inst::Builtin { dst, .. } | Inst::Warp { dst, members: None, .. } => Some(*dst),
        Inst::Load { dst, .. } if !loads_can_fault => Some(*dst),
        _ => None,
    };
    let mut pending: Vec<Reg> = wanted.into_iter().collect();
    // The pure writes of each register, as a list linked through `writes`.
    let (mut latest, mut writes) = (vec![None; kernel.registers.len()], Vec::new());
    for block in &kernel.blocks {
        for inst in &block.insts {
            match pure_result(inst) {
                Some(dst) => writes.push((inst, latest[dst.index()].replace(writes.len()))),
                None => inst.for_each_read(|reg| pending.push(reg)),
            }
        }
        pending.extend(block.end.operand().and_then(Value::reg));
    }
    while let Some(reg) = pending.pop() {
        let mut next = latest[reg.index()].take();
        while let Some((inst, earlier)) = next.map(|index| writes[index]) {
            inst.for_each_read(|reg| pending.push(reg));
            next = earlier;
        }
    }
    for block in &mut kernel.blocks {
        block.insts.retain(|inst| pure_result(inst).is_none_or(|dst| latest[dst.index()].is_none()));
    }
}
