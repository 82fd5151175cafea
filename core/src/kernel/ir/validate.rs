//! Checks that each instruction's operands have the types that it needs.
//!
//! The builder sees to the rest: every register and block exists, and every block ends.

use super::*;
use crate::source::Diagnostic;
use alloc::format;

impl Kernel {
    /// Finds the first instruction that a lowering got wrong.
    pub(in crate::kernel) fn validate(&self) -> Result<(), Diagnostic> {
        let ill_typed = |span, what: &dyn core::fmt::Debug| {
            Err(Diagnostic::error(span, format!("internal error: this was lowered to the ill-typed {what:?}")))
        };
        for block in &self.blocks {
            let mut span = block.span;
            for inst in &block.insts {
                if let Inst::Source(next) = *inst {
                    span = next;
                } else if !is_well_typed(inst) {
                    return ill_typed(span, inst);
                }
            }
            let wanted = if matches!(block.end, Terminator::Branch { .. }) { Type::Bool } else { Type::B32 };
            if block.end.operand().is_some_and(|value| value.ty() != wanted) {
                return ill_typed(span, &block.end);
            }
        }
        Ok(())
    }
}

fn is_well_typed(inst: &Inst) -> bool {
    use Type::*;
    match *inst {
        Inst::Source(_) | Inst::Barrier | Inst::Fence => true,
        Inst::Compute { dst, op, rounding, args } => {
            op.accepts(args.map(Value::ty), dst.ty) && (op.rounds() || rounding == Rounding::Nearest)
        }
        Inst::Builtin { dst, builtin } => {
            use Builtin::*;
            dst.ty == B32 && !matches!(builtin, LocalId(3..) | GroupId(3..) | GroupSize(3..) | GroupCount(3..))
        }
        Inst::Load { dst, width, address } => is_address(address) && dst.ty == width.ty(),
        Inst::Store { width, address, value } => is_address(address) && value.ty() == width.ty(),
        Inst::Atomic { dst, op, address, value, expected } => {
            let op_fits = match op {
                AtomicOp::Apply(op) => op.combines(),
                AtomicOp::CompareExchange => expected.ty() == dst.ty,
                _ => true,
            };
            op_fits && is_address(address) && dst.ty != Bool && value.ty() == dst.ty
        }
        Inst::Warp { dst, op, value, lane, members } => {
            !matches!(op, WarpOp::Reduce(op) if !op.combines())
                && value.ty() == if op == WarpOp::Ballot { Bool } else { B32 }
                && [dst.into(), lane].into_iter().chain(members).all(|word| word.ty() == B32)
        }
        Inst::Print { dst, format, arguments } => (dst.ty, format.ty(), arguments.ty()) == (B32, B64, B64),
    }
}

fn is_address(address: Address) -> bool {
    !matches!(address.space, Space::Buffer(segment) | Space::Generic(segment) if segment.ty() != Type::B32)
        && address.offset.ty() == Type::B32
        && address.align.is_power_of_two()
}
