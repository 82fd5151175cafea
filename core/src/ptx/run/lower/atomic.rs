//! `atom` and `red`.

use super::{
    Lowering,
    formats::{is_float, narrow, widen},
    instruction::{Instr, Lowered, is_signed, unpacked},
    memory::{Ordering, element_address, width},
    operands::elementwise,
    word::Word,
};
use crate::{
    kernel::{self as ir, Address, AtomicOp, Op, Rounding},
    ptx::Type,
};
use alloc::vec::Vec;

/// Takes the name of an operation that combines two values of a type.
pub fn combining_op(i: &mut Instr, ty: Type) -> Option<Op> {
    let (add, min, max) = match (is_float(ty), is_signed(ty)) {
        (true, _) => (Op::FAdd, Op::FMin, Op::FMax),
        (_, true) => (Op::Add, Op::SMin, Op::SMax),
        _ => (Op::Add, Op::UMin, Op::UMax),
    };
    i.choice(&[("add", add), ("min", min), ("max", max), ("and", Op::And), ("or", Op::Or), ("xor", Op::Xor)])
}

/// Changes 16 bits in one step, by way of the word that they are in, and gives the old ones.
fn update_half<'a>(address: Address, like: Word<'a>, change: impl FnOnce(Word<'a>) -> Word<'a>) -> Word<'a> {
    let offset = like.code.word(address.offset) + address.displacement;
    // Bit 0 stays, so that an odd address is still misaligned.
    let (word, shift) = (Address::new(address.space, (offset & !2).value), (offset & 2) * 8);
    let old = like.code.update(ir::Type::B32, word, |old| {
        let half = (old >> shift) & 0xffff;
        old ^ ((half ^ change(half)) << shift)
    });
    old >> shift
}

impl<'a> Lowering<'a> {
    pub(super) fn atomic(&mut self, i: &mut Instr) -> Lowered {
        use AtomicOp::*;
        let (code, ty, count, ordering) = (self.code, i.ty()?, i.vector_length(), Ordering::take(i));
        let others = [("exch", Exchange), ("cas", CompareExchange), ("inc", IncrementWrap), ("dec", DecrementWrap)];
        let op = combining_op(i, ty).map_or_else(|| i.required(&others), |op| Ok(Apply(op)))?;
        let element = unpacked(ty).0;
        if ty.bits() > 64 || (ty.bits() < 32 && !is_float(ty) && op != CompareExchange) || i.take("async") {
            return i.unsupported();
        }
        i.take("noftz");
        let first = usize::from(i.opcode == "atom");
        let address = self.address(i.operand(first)?, i.space())?;
        let operands = self.read_vector(i.operand(first + 1)?, ty, count)?;
        let replacement = if op == CompareExchange { self.source(i, first + 2, ty)? } else { operands[0] };

        let apply = |(index, &operand): (usize, &Word<'a>)| {
            let address = element_address(address, width(ty.bits()), index, count);
            let change = |old| match op {
                Apply(op) => elementwise(ty, &[old, operand], |x| {
                    narrow(widen(x[0], element).binary(op, widen(x[1], element)), element, Rounding::Nearest.into())
                }),
                _ => old.eq(operand).select(replacement, old),
            };
            match op {
                _ if ty.bits() == 16 => update_half(address, operand, change),
                _ if element != ty => code.update(ir::Type::B32, address, change),
                CompareExchange => code.define(|b| b.compare_exchange(address, operand.value, replacement.value)),
                _ => code.atomic(op, address, operand),
            }
        };
        let old: Vec<_> = ordering.around(code, || operands.iter().enumerate().map(apply).collect());
        if i.opcode == "atom" { self.write_vector(i.operand(0)?, ty, &old) } else { Ok(()) }
    }
}
