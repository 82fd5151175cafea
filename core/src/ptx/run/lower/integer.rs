//! Integer arithmetic.

use super::{
    Lowering,
    instruction::{Instr, Lowered, is_signed, unpacked},
    operands::elementwise,
    word::Word,
};
use crate::{
    kernel::{self as ir, Op, Reg},
    ptx::{Class, Type},
};

/// `a + b` or `a - b`, limited to the range of an integer type of up to 32 bits.
pub fn saturating<'a>(op: Op, ty: Type, a: Word<'a>, b: Word<'a>) -> Word<'a> {
    let [a, b] = [a, b].map(|word| word.resize(ty.bits() + 1, is_signed(ty)));
    a.binary(op, b).saturate(true, ty.bits(), is_signed(ty)).low()
}

/// The high half of a product of integers with `bits` bits.
fn high_product<'a>(a: Word<'a>, b: Word<'a>, bits: u32, signed: bool) -> Word<'a> {
    if bits < 32 { (a * b) >> bits } else { a.binary(if signed { Op::SMulHigh } else { Op::UMulHigh }, b) }
}

impl<'a> Lowering<'a> {
    fn carry(&mut self) -> Reg {
        *self.frame.carry.get_or_insert_with(|| self.code.reg(ir::Type::Bool))
    }

    /// Adds or subtracts, with `.sat`, `.cc` and the carry that an opcode ending in `c` takes.
    fn sum(&mut self, i: &mut Instr, op: Op, ty: Type, a: Word<'a>, b: Word<'a>) -> Lowered<Word<'a>> {
        let (takes_carry, gives_carry) = (i.opcode.ends_with('c'), i.take("cc"));
        if !takes_carry && !gives_carry {
            let element = unpacked(ty).0;
            let saturates = element.bits() <= 32 && i.take("sat");
            return Ok(elementwise(ty, &[a, b], |x| {
                if saturates { saturating(op, element, x[0], x[1]) } else { x[0].binary(op, x[1]) }
            }));
        }
        if ty.bits() < 32 || !ty.is_integer() {
            return i.unsupported();
        }
        // As in the hardware, a subtraction adds the complement, so its flag is set when it does not borrow.
        let b = if op == Op::Sub { !b } else { b };
        let flag = self.carry();
        let carry =
            if takes_carry { self.code.word(flag).select(a.like(1), 0) } else { a.like((op == Op::Sub).into()) };
        let partial = a + b;
        let sum = partial + carry;
        if gives_carry {
            self.code.set(flag, partial.below(a) | sum.below(partial));
        }
        Ok(sum)
    }

    pub(super) fn add(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let [a, b] = self.sources(i, ty)?;
        let sum = self.sum(i, if i.opcode.starts_with("add") { Op::Add } else { Op::Sub }, ty, a, b)?;
        self.result(i, ty, sum)
    }

    pub(super) fn multiply(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let signed = is_signed(ty);
        let [a, b] = self.sources(i, ty)?;
        let low_24 = |word: Word<'a>| (word << 8).shift_right(8, signed);
        let (product, result) = match (i.take_one_of(&["lo", "hi", "wide"]), i.opcode.ends_with("24")) {
            _ if !ty.is_integer() => return i.unsupported(),
            (Some("hi"), true) => (((low_24(a).widen(signed) * low_24(b).widen(signed)) >> 16).low(), ty),
            (_, true) => (low_24(a) * low_24(b), ty),
            (Some("hi"), _) => (high_product(a, b, ty.bits(), signed), ty),
            (Some("wide"), _) => {
                let Some(wide) = Type::of(ty.class(), ty.bits() * 2) else { return i.unsupported() };
                (a.resize(wide.bits(), signed) * b.resize(wide.bits(), signed), wide)
            }
            _ => (a * b, ty),
        };
        if i.opcode.starts_with("mul") {
            return self.result(i, result, product);
        }
        let addend = self.source(i, 3, result)?;
        let sum = self.sum(i, Op::Add, result, product, addend)?;
        self.result(i, result, sum)
    }

    pub(super) fn integer_arithmetic(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let signed = is_signed(ty);
        let a = self.source(i, 1, ty)?;
        let b = if matches!(i.opcode, "abs" | "neg") { a } else { self.source(i, 2, ty)? };
        let c = if i.opcode == "sad" { self.source(i, 3, ty)? } else { a };
        let is_rectified = i.take("relu");
        let value = elementwise(ty, &[a, b, c], |x| {
            let value = match i.opcode {
                "div" => x[0].binary(if signed { Op::SDiv } else { Op::UDiv }, x[1]),
                "rem" => x[0].binary(if signed { Op::SRem } else { Op::URem }, x[1]),
                "abs" => x[0].abs(),
                "neg" => -x[0],
                "min" => x[0].min(x[1], signed),
                "max" => x[0].max(x[1], signed),
                _ => x[0].max(x[1], signed) - x[0].min(x[1], signed) + x[2],
            };
            if is_rectified { value.max(0, true) } else { value }
        });
        self.result(i, ty, value)
    }

    pub(super) fn dot_product(&mut self, i: &mut Instr) -> Lowered {
        let [a_signed, b_signed] = [i.ty()?, i.ty()?].map(|ty| ty.class() == Class::Signed);
        let [a, b, c] = self.sources(i, Type::B32)?;
        let (terms, first_byte) = if i.opcode == "dp4a" { (4, 0) } else { (2, i.required(&[("lo", 0), ("hi", 2)])?) };
        let term = |index| a.part(index, 32 / terms, a_signed) * b.part(first_byte + index, 8, b_signed);
        self.result(i, Type::B32, (0..terms).fold(c, |sum, index| sum + term(index)))
    }
}
