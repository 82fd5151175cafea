//! Carries what is known of each register forward to where it is read.

use super::{
    simplify::{Expression, simplify, sure_successor},
    usage::stable_registers,
};
use crate::kernel::ir::*;
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// What the instructions so far say. Time counts instructions, in the order of the blocks.
pub struct Facts {
    stable: Vec<bool>,
    /// When each register was last written, and with what.
    writes: Vec<(u32, Option<Expression>)>,
    block_start: u32,
}

impl Facts {
    /// An expression that has the value of `value` now.
    pub fn definition(&self, value: Value) -> Option<Expression> {
        let reg = value.reg()?;
        let (time, expression) = self.writes[reg.index()];
        expression.filter(|it| (self.stable[reg.index()] || time >= self.block_start) && self.still_holds(it, time))
    }

    fn still_holds(&self, expression: &Expression, since: u32) -> bool {
        let mut regs = expression.args.iter().filter_map(|arg| arg.reg());
        regs.all(|reg| self.stable[reg.index()] || (since >= self.block_start && self.writes[reg.index()].0 < since))
    }

    fn resolve(&self, value: &mut Value) {
        if let Some(Expression { op: Op::Copy, args, .. }) = self.definition(*value) {
            *value = args[0];
        }
    }

    fn simplify_address(&self, address: &mut Address) {
        while let Some(Expression { op: Op::Add, args: [base, Value::Const(_, more), _], .. }) =
            self.definition(address.offset)
        {
            *address = Address { offset: base, ..address.plus(more as u32) };
        }
        if let Space::Generic(segment @ Value::Const(_, bits)) = address.space {
            address.space = match bits as u32 {
                SHARED_SEGMENT => Space::Shared,
                LOCAL_SEGMENT => Space::Local,
                _ => Space::Buffer(segment),
            };
        }
    }

    fn simplify_end(&self, end: &mut Terminator) {
        end.operand_mut().into_iter().for_each(|value| self.resolve(value));
        if let Some(target) = sure_successor(end) {
            *end = Terminator::Jump(target);
        } else if let Terminator::Branch { condition, then, otherwise } = *end
            && let Some(Expression { op: Op::Not, args: [condition, ..], .. }) = self.definition(condition)
        {
            *end = Terminator::Branch { condition, then: otherwise, otherwise: then };
        }
    }
}

pub fn propagate(kernel: &mut Kernel) {
    let mut facts =
        Facts { stable: stable_registers(kernel), writes: vec![(0, None); kernel.registers.len()], block_start: 0 };
    let mut time = 1;
    for block in &mut kernel.blocks {
        facts.block_start = time;
        let mut computed: HashMap<Expression, Reg> = HashMap::new();
        for inst in &mut block.insts {
            inst.for_each_operand_mut(|value| facts.resolve(value));
            let mut written = None;
            match inst {
                Inst::Compute { dst, op, rounding, args } => {
                    let mut new =
                        simplify(Expression { op: *op, rounding: *rounding, ty: dst.ty, args: *args }, &facts);
                    if new.op != Op::Copy {
                        let holder = computed.entry(new).or_insert(*dst);
                        match facts.definition((*holder).into()) == Some(new) {
                            true => new = Expression::copy((*holder).into()),
                            false => *holder = *dst,
                        }
                    }
                    (*op, *rounding, *args, written) = (new.op, new.rounding, new.args, Some(new));
                }
                Inst::Load { address, .. } | Inst::Store { address, .. } | Inst::Atomic { address, .. } => {
                    facts.simplify_address(address);
                }
                _ => {}
            }
            if let Some(dst) = inst.dst() {
                facts.writes[dst.index()] = (time, written);
            }
            time += 1;
        }
        facts.simplify_end(&mut block.end);
    }
}
