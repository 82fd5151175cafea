//! Float arithmetic. Halves are computed as `.f32`, which has the bits to round their sums and products twice.

use super::{
    Lowering,
    formats::{before_narrowing, exponent_mask, flush, narrow, sign_bit, widen},
    instruction::{Instr, Lowered, unpacked},
    operands::elementwise,
    word::Word,
};
use crate::{kernel::Op, ptx::Type};
use alloc::vec::Vec;
use core::f32::consts::LOG2_E;

/// What `.sat` and `.relu` do to a result.
#[derive(Clone, Copy)]
pub struct Clamp {
    saturates: bool,
    rectifies: bool,
}

impl Clamp {
    pub fn take(i: &mut Instr) -> Self {
        Self { saturates: i.take("sat"), rectifies: i.take("relu") }
    }

    pub fn apply(self, x: Word) -> Word {
        match self {
            Self { saturates: true, .. } => x.binary(Op::FMax, 0.0).binary(Op::FMin, 1.0),
            Self { rectifies: true, .. } => x.binary(Op::FLe, 0.0).select(0.0, x),
            _ => x,
        }
    }
}

/// The NaN that NVIDIA's hardware gives.
pub fn canonical_nan(like: Word) -> Word {
    like.like(u64::MAX >> (65 - like.bits()))
}

fn with_sign_of<'a>(magnitude: Word<'a>, sign: Word<'a>, ty: Type) -> Word<'a> {
    (magnitude & magnitude.like(sign_bit(ty) - 1)) | (sign & sign.like(sign_bit(ty)))
}

fn one(like: Word) -> Word {
    like.like(if like.bits() == 64 { 1f64.to_bits() } else { 1f32.to_bits().into() })
}

fn tanh<'a>(x: Word<'a>) -> Word<'a> {
    let magnitude = x.unary(Op::FAbs);
    // From 10 on the result rounds to 1; stopping there keeps the power finite.
    let power = magnitude.binary(Op::FMin, 10.0).binary(Op::FMul, 2.0 * LOG2_E).unary(Op::Exp2);
    let far = one(x).binary(Op::FSub, x.code.word(2f32).binary(Op::FDiv, power.binary(Op::FAdd, 1.0)));
    // That subtraction cancels near 0, where the series serves.
    let square = x.binary(Op::FMul, x);
    let horner = |sum: Word<'a>, term| sum.binary(Op::FMul, square).binary(Op::FAdd, term);
    let series = [2.0 / 15.0, -1.0 / 3.0, 1f32].into_iter().fold(x.code.word(-17f32 / 315.0), horner);
    x.code.word(0.25f32).binary(Op::FLe, magnitude).select(with_sign_of(far, x, Type::F32), series.binary(Op::FMul, x))
}

/// What the modifiers of `min` and `max` ask for.
#[derive(Clone, Copy)]
struct Extremum {
    keeps_nan: bool,
    of_magnitudes: bool,
    xors_signs: bool,
}

impl Extremum {
    fn apply<'a>(self, op: Op, x: &[Word<'a>]) -> Word<'a> {
        let operand = |x: Word<'a>| if self.of_magnitudes { x.unary(Op::FAbs) } else { x };
        let mut value = x[1..].iter().fold(operand(x[0]), |value, &next| value.binary(op, operand(next)));
        if self.xors_signs {
            value = value.is_nan().select(canonical_nan(value), with_sign_of(value, x[0] ^ x[1], Type::F32));
        }
        if self.keeps_nan {
            value = x.iter().fold(value, |value, x| x.is_nan().select(canonical_nan(value), value));
        }
        value
    }
}

impl<'a> Lowering<'a> {
    /// Takes `.ftz`, which goes without saying for `.f32` before `sm_20`.
    pub(super) fn flushes(&self, i: &mut Instr, ty: Type) -> bool {
        i.take("ftz") || (ty == Type::F32 && self.module.header.target.is_some_and(|(target, _)| target.number < 20))
    }

    pub(super) fn float_arithmetic(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let (element, count) = unpacked(ty);
        let arity = match i.opcode {
            "mad" | "fma" => 3,
            "min" | "max" => i.operands.len().clamp(3, 4) - 1,
            "add" | "sub" | "mul" | "div" => 2,
            _ => 1,
        };
        // In mixed precision, all sources but the last have a second, smaller type.
        let smaller = if count == 1 { i.take_with(Type::named).unwrap_or(ty) } else { ty };
        let type_of = |index| if index + 1 < arity { smaller } else { ty };
        let sources: Vec<_> = (0..arity).map(|at| self.source(i, at + 1, type_of(at))).collect::<Lowered<_>>()?;
        let (ftz, rounding, clamp) = (self.flushes(i, ty), i.rounding(), Clamp::take(i));
        let is_approximate = i.take_one_of(&["approx", "full"]) == Some("approx");
        let extremum =
            Extremum { keeps_nan: i.take("NaN"), of_magnitudes: i.take("abs"), xors_signs: i.take("xorsign") };
        // The gross approximations of `.f64` read and write only the high word.
        let coarse = |x: Word<'a>| if ftz && ty == Type::F64 { x & x.like(u64::MAX << 32) } else { x };

        let value = elementwise(ty, &sources, |x| {
            let formats = (0..).map(|at| unpacked(type_of(at)).0);
            let x: Vec<_> = x.iter().zip(formats).map(|(&x, ty)| widen(flush(coarse(x), ty, ftz), ty)).collect();
            let rounded = |op| x[0].rounded(op, rounding, &x[1..]);
            let value = match i.opcode {
                "add" => rounded(Op::FAdd),
                "sub" => rounded(Op::FSub),
                "mul" => rounded(Op::FMul),
                "mad" | "fma" if element.bits() == 16 => {
                    before_narrowing(rounding, |rounding| x[0].rounded(Op::Fma, rounding, &x[1..]))
                }
                "mad" | "fma" => rounded(Op::Fma),
                "div" if is_approximate => {
                    // It multiplies by the reciprocal, which is flushed to zero for a divisor over 2 to the 126.
                    let is_huge = x[1].code.word(1.0 / f32::MIN_POSITIVE).binary(Op::FLt, x[1].unary(Op::FAbs));
                    let zero = x[1] & x[1].like(sign_bit(element));
                    is_huge.select(x[0].binary(Op::FMul, zero), rounded(Op::FDiv))
                }
                "div" => rounded(Op::FDiv),
                "rcp" => one(x[0]).rounded(Op::FDiv, rounding, &x),
                "sqrt" => rounded(Op::Sqrt),
                "rsqrt" => one(x[0]).binary(Op::FDiv, rounded(Op::Sqrt)),
                "sin" => x[0].unary(Op::Sin),
                "cos" => x[0].unary(Op::Cos),
                "lg2" => x[0].unary(Op::Log2),
                "ex2" => x[0].unary(Op::Exp2),
                "tanh" => tanh(x[0]),
                "min" => extremum.apply(Op::FMin, &x),
                _ => extremum.apply(Op::FMax, &x),
            };
            coarse(flush(narrow(clamp.apply(value), element, rounding.into()), element, ftz))
        });
        self.result(i, ty, value)
    }

    pub(super) fn float_sign(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let (element, ftz) = (unpacked(ty).0, self.flushes(i, ty));
        let a = self.source(i, 1, ty)?;
        if i.opcode == "copysign" {
            let magnitude = self.source(i, 2, ty)?;
            return self.result(i, ty, with_sign_of(magnitude, a, ty));
        }
        let value = elementwise(ty, &[a], |x| {
            let x = flush(x[0], element, ftz);
            match (i.opcode, element.bits()) {
                ("neg", 16) => x ^ 0x8000,
                (_, 16) => x & 0x7fff,
                ("neg", _) => x.unary(Op::FNeg),
                _ => x.unary(Op::FAbs),
            }
        });
        self.result(i, ty, value)
    }

    pub(super) fn testp(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let a = self.source(i, 1, ty)?;
        let (magnitude, infinity) = (a & a.like(sign_bit(ty) - 1), a.like(exponent_mask(ty)));
        let (is_finite, is_nan) = (magnitude.below(infinity), infinity.below(magnitude));
        let is_subnormal = (a & infinity).eq(0) & magnitude.ne(0);
        let value = i.required(&[
            ("finite", is_finite),
            ("infinite", magnitude.eq(infinity)),
            ("number", !is_nan),
            ("notanumber", is_nan),
            // PTX counts zero as normal.
            ("normal", is_finite & !is_subnormal),
            ("subnormal", is_subnormal),
        ])?;
        self.result(i, Type::Pred, value)
    }
}
