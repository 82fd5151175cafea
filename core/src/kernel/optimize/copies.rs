//! Splitting registers whose values are unrelated, and joining those that a copy links.

use super::usage::usage;
use crate::kernel::ir::*;
use alloc::{vec, vec::Vec};

/// Gives a new register to each write whose value cannot leave its block.
pub fn split(kernel: &mut Kernel) {
    let mut usage = usage(kernel);
    let mut variable_of = vec![None; usage.len()];
    for (index, variable) in kernel.variables.iter().enumerate() {
        if let Home::Reg(reg) = variable.home {
            variable_of[reg.index()] = Some(index);
        }
    }
    let (mut renamed, mut last_write) = (vec![None; usage.len()], vec![0; usage.len()]);
    let mut touched = Vec::new();
    for block in &mut kernel.blocks {
        note_last_writes(block, &mut last_write);
        for (index, inst) in block.insts.iter_mut().enumerate() {
            inst.for_each_operand_mut(|value| rename(value, &renamed));
            let Some(dst) = inst.dst_mut() else { continue };
            let (old, usage) = (dst.index(), &mut usage[dst.index()]);
            let keeps_name = if usage.crosses_blocks { last_write[old] == index } else { usage.writes == 1 };
            renamed[old] = None;
            if !keeps_name {
                usage.writes -= 1;
                dst.index = kernel.registers.len() as u32;
                kernel.registers.push(dst.ty);
                renamed[old] = Some(*dst);
                touched.push(old);
                let variable = variable_of[old].map(|index| kernel.variables[index].clone());
                kernel.variables.extend(variable.map(|variable| Variable { home: Home::Reg(*dst), ..variable }));
            }
        }
        block.end.operand_mut().into_iter().for_each(|value| rename(value, &renamed));
        touched.drain(..).for_each(|old| renamed[old] = None);
    }
}

/// Turns `t = op(...); x = t` into `x = op(...)` wherever `x` is not in use while `t` is.
pub fn coalesce(kernel: &mut Kernel) {
    let usage = usage(kernel);
    let count = usage.len();
    let (mut last_write, mut last_read, mut written_at) = (vec![0; count], vec![0; count], vec![None; count]);
    let (mut busy_until, mut renamed, mut start) = (vec![0; count], vec![None; count], 0);
    for block in &mut kernel.blocks {
        note_last_writes(block, &mut last_write);
        for (index, inst) in block.insts.iter().enumerate() {
            inst.for_each_read(|reg| last_read[reg.index()] = index);
        }
        if let Some(reg) = block.end.operand().and_then(Value::reg) {
            last_read[reg.index()] = block.insts.len();
        }
        for index in 0..block.insts.len() {
            let inst = block.insts[index];
            let mut is_joined = false;
            if let Inst::Compute { dst, op: Op::Copy, args: [Value::Reg(source), ..], .. } = inst
                && let Some(at) = written_at[source.index()]
                && busy_until[dst.index()] <= start + at
                && (last_write[dst.index()] == index || last_read[source.index()] == index)
            {
                (renamed[source.index()], written_at[source.index()], is_joined) = (Some(dst), None, true);
                block.insts[index] = crate::kernel::build::compute(source, Op::Copy, &[source.into()]);
            }
            inst.for_each_read(|reg| busy_until[reg.index()] = start + index);
            if let Some(dst) = inst.dst() {
                let is_temporary = usage[dst.index()].writes == 1 && !usage[dst.index()].crosses_blocks;
                written_at[dst.index()] = (is_temporary && !is_joined).then_some(index);
                busy_until[dst.index()] = start + index + 1;
            }
        }
        start += block.insts.len();
        block.insts.retain_mut(|inst| {
            inst.for_each_operand_mut(|value| rename(value, &renamed));
            inst.dst_mut().into_iter().for_each(|dst| *dst = renamed[dst.index()].unwrap_or(*dst));
            !matches!(*inst, Inst::Compute { dst, op: Op::Copy, args, .. } if args[0] == dst.into())
        });
        block.end.operand_mut().into_iter().for_each(|value| rename(value, &renamed));
    }
}

fn note_last_writes(block: &Block, last_write: &mut [usize]) {
    for (index, inst) in block.insts.iter().enumerate() {
        inst.dst().into_iter().for_each(|dst| last_write[dst.index()] = index);
    }
}

fn rename(value: &mut Value, renamed: &[Option<Reg>]) {
    if let Some(new) = value.reg().and_then(|reg| renamed[reg.index()]) {
        *value = new.into();
    }
}
