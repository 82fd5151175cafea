//! What each [`Op`] computes. It is written once, on vectors; a single value is one lane of one.

mod elementary;
mod fused;
mod integer;
pub(super) mod lanes;
mod rounding;
#[cfg(test)]
mod tests;

use super::{Op, Rounding, Type};
use fearless_simd::{f32x8, f64x8, i32x8, i64x8, prelude::*, u32x8, u64x8};
use lanes::{Absent, Halves, Vector, to_doubles, to_singles, with_baseline};

pub(super) fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Something to do with the function that an operation stands for.
pub(super) trait Apply<S: Simd> {
    type Output;

    fn vector<A: Vector<S>, B: Vector<S>, C: Vector<S>, R: Vector<S>>(
        self,
        f: impl Fn(A, B, C) -> R + Shareable,
    ) -> Self::Output;

    /// For a function that goes lane by lane. It takes and gives bits.
    fn scalar(self, f: impl Fn([u64; 3]) -> u64 + Shareable) -> Self::Output;
}

pub(super) trait Shareable: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Shareable for T {}

/// An operation at given types.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub op: Op,
    pub rounding: Rounding,
    /// The type of the first operand.
    pub from: Type,
    pub to: Type,
}

struct Once<S>(S, [u64; 3]);

impl<S: Simd> Apply<S> for Once<S> {
    type Output = u64;

    fn vector<A: Vector<S>, B: Vector<S>, C: Vector<S>, R: Vector<S>>(
        self,
        f: impl Fn(A, B, C) -> R + Shareable,
    ) -> u64 {
        let [a, b, c] =
            self.1.map(|bits| (u32x8::splat(self.0, bits as u32), u32x8::splat(self.0, (bits >> 32) as u32)));
        let (low, high) = f(A::from_words(a), B::from_words(b), C::from_words(c)).to_words();
        join(low[0], if R::WORDS == 2 { high[0] } else { 0 })
    }

    fn scalar(self, f: impl Fn([u64; 3]) -> u64 + Shareable) -> u64 {
        f(self.1)
    }
}

/// Returns what `$with` makes of the function in the first row that matches. A function must be inlined to get the
/// vector instructions of its caller.
macro_rules! table {
    ($with:ident, $key:expr; $($pattern:pat => |$($name:ident: $ty:ident),*| $body:expr,)*) => {
        match $key {
            $($pattern => return table!(@row $with, $body, $($name: $ty,)* _absent: Absent, _unused: Absent,),)*
            _ => {}
        }
    };
    (@row $with:ident, $body:expr, $a:ident: $A:ident, $b:ident: $B:ident, $c:ident: $C:ident, $($rest:tt)*) => {
        $with.vector(#[inline(always)] move |$a: $A<S>, $b: $B<S>, $c: $C<S>| $body)
    };
}

/// The rows that are alike for both sizes.
macro_rules! sized_table {
    ($with:ident, $key:expr, $bits:literal, $U:ident $I:ident $F:ident) => {
        table! { $with, $key;
            (Op::Sub, ..) => |a: $U, b: $U| a - b,
            (Op::Mul, ..) => |a: $U, b: $U| a * b,
            (Op::UMin, ..) => |a: $U, b: $U| a.min(b),
            (Op::SMin, ..) => |a: $I, b: $I| a.min(b),
            (Op::UMax, ..) => |a: $U, b: $U| a.max(b),
            (Op::SMax, ..) => |a: $I, b: $I| a.max(b),
            // Few machines can shift each lane by its own count.
            (Op::Shl, _, Some(count)) => |a: $U| a << (count % $bits),
            (Op::UShr, _, Some(count)) => |a: $U| a >> (count % $bits),
            (Op::SShr, _, Some(count)) => |a: $I| a >> (count % $bits),
            (Op::Shl, ..) => |a: $U, count: $U| a << (count & ($bits - 1)),
            (Op::UShr, ..) => |a: $U, count: $U| a >> (count & ($bits - 1)),
            (Op::SShr, ..) => |a: $I, count: $I| a >> (count & ($bits - 1)),
            (Op::Eq, ..) => |a: $U, b: $U| a.simd_eq(b),
            (Op::Ne, ..) => |a: $U, b: $U| a.simd_ne(b),
            (Op::ULt, ..) => |a: $U, b: $U| a.simd_lt(b),
            (Op::ULe, ..) => |a: $U, b: $U| a.simd_le(b),
            (Op::SLt, ..) => |a: $I, b: $I| a.simd_lt(b),
            (Op::SLe, ..) => |a: $I, b: $I| a.simd_le(b),
            (Op::FEq, ..) => |a: $F, b: $F| a.simd_eq(b),
            (Op::FNe, ..) => |a: $F, b: $F| !a.simd_eq(b),
            (Op::FLt, ..) => |a: $F, b: $F| a.simd_lt(b),
            (Op::FLe, ..) => |a: $F, b: $F| a.simd_le(b),
            (Op::FNeg, ..) => |a: $U| a ^ (1 << ($bits - 1)),
            (Op::FAbs, ..) => |a: $F| a.abs(),
            (Op::FAdd, Rounding::Nearest, _) => |a: $F, b: $F| a + b,
            (Op::FSub, Rounding::Nearest, _) => |a: $F, b: $F| a - b,
            (Op::FMul, Rounding::Nearest, _) => |a: $F, b: $F| a * b,
            (Op::FDiv, Rounding::Nearest, _) => |a: $F, b: $F| a / b,
            (Op::Sqrt, Rounding::Nearest, _) => |a: $F| a.sqrt(),
            (Op::Round, Rounding::Nearest, _) => |a: $F| a.round_ties_even(),
            (Op::Round, Rounding::Zero, _) => |a: $F| a.trunc(),
            (Op::Round, Rounding::Down, _) => |a: $F| a.floor(),
            (Op::Round, Rounding::Up, _) => |a: $F| a.ceil(),
            // Equal floats differ at most in the sign of a zero.
            (Op::FMin, ..) => |a: $F, b: $F| {
                let least = (a.simd_lt(b) | b.is_nan()).select(a, b).bitcast::<$I<S>>();
                least | (a.simd_eq(b).to_vector() & a.bitcast::<$I<S>>())
            },
            (Op::FMax, ..) => |a: $F, b: $F| {
                let greatest = (a.simd_gt(b) | b.is_nan()).select(a, b).bitcast::<$I<S>>();
                greatest & (!a.simd_eq(b).to_vector() | a.bitcast::<$I<S>>())
            },
        }
    };
}

impl Operation {
    /// An operation that rounds to nearest and keeps its operands' type.
    pub fn plain(op: Op, ty: Type) -> Self {
        Self { op, rounding: Rounding::Nearest, from: ty, to: ty }
    }

    /// The result for one set of operands. A true `Bool` is 32 ones.
    pub fn evaluate(self, args: [u64; 3]) -> u64 {
        with_baseline!(simd => self.apply(Once(simd, args), Some(args[1] as u32)))
    }

    /// Hands `with` the function for this operation. `second` is the second operand, if that is a constant.
    /// A `B32` that a function reads as 64 bits must have zeros above it.
    pub fn apply<S: Simd, W: Apply<S>>(self, with: W, second: Option<u32>) -> W::Output {
        let size = if self.op == Op::Select { self.to } else { self.from };
        if size == Type::B64 { self.apply_wide(with, second) } else { self.apply_narrow(with, second) }
    }

    /// Hands `with` the function for `a * b + c`, where this is a `B32` `Add` or `FAdd`. The product is rounded too.
    pub fn apply_to_product<S: Simd, W: Apply<S>>(self, with: W) -> W::Output {
        table! { with, self.op;
            Op::FAdd => |a: f32x8, b: f32x8, c: f32x8| a * b + c,
        }
        table!(@row with, a * b + c, a: u32x8, b: u32x8, c: u32x8,)
    }

    fn apply_narrow<S: Simd, W: Apply<S>>(self, with: W, second: Option<u32>) -> W::Output {
        use {Op::*, Rounding::Nearest, Type::*};
        // A bound that is neither NaN nor -0, as in a clamp, makes the special cases come out right by themselves.
        table! { with, (self.op, second.is_some_and(|bits| bits != 1 << 31 && !f32::from_bits(bits).is_nan()));
            (FMin, true) => |a: f32x8, b: f32x8| a.simd_le(b).select(a, b),
            (FMax, true) => |a: f32x8, b: f32x8| a.simd_gt(b).select(a, b),
        }
        sized_table!(with, (self.op, self.rounding, second), 32, u32x8 i32x8 f32x8);
        table! { with, (self.op, self.rounding, self.to);
            (Copy, ..) => |a: u32x8| a,
            (Select, ..) => |a: u32x8, b: u32x8, c: u32x8| a & b | !a & c,
            (Not, ..) => |a: u32x8| !a,
            (And, ..) => |a: u32x8, b: u32x8| a & b,
            (Or, ..) => |a: u32x8, b: u32x8| a | b,
            (Xor, ..) => |a: u32x8, b: u32x8| a ^ b,
            (Add, ..) => |a: u32x8, b: u32x8| a + b,
            (UMulHigh, ..) => |a: u32x8, b: u32x8| integer::high_product(a, b),
            (SMulHigh, ..) => |a: i32x8, b: i32x8| integer::signed_high_product(a, b),
            (UDiv, ..) => |a: u32x8, b: u32x8| integer::divide(a, b).0,
            (URem, ..) => |a: u32x8, b: u32x8| integer::divide(a, b).1,
            (SDiv, ..) => |a: i32x8, b: i32x8| integer::divide_signed(a, b).0,
            (SRem, ..) => |a: i32x8, b: i32x8| integer::divide_signed(a, b).1,
            (CountOnes, ..) => |a: u32x8| a.count_ones(),
            (LeadingZeros, ..) => |a: u32x8| integer::leading_zeros(a),
            (ReverseBits, ..) => |a: u32x8| a.reverse_bits(),
            (Fma, Nearest, _) => |a: f32x8, b: f32x8, c: f32x8| fused::multiply_add(a, b, c),
            (Exp2, ..) => |a: f32x8| elementary::exp2(a),
            (Log2, ..) => |a: f32x8| elementary::log2(a),
            (Sin, ..) => |a: f32x8| elementary::sine::<S, false>(a),
            (Cos, ..) => |a: f32x8| elementary::sine::<S, true>(a),
            (Pack, ..) => |a: u32x8, b: u32x8| (a, b),
            (UToF, Nearest, B32) => |a: u32x8| f32x8::float_from(a),
            (SToF, Nearest, B32) => |a: i32x8| f32x8::float_from(a),
            (UToF, _, B64) => |a: u32x8| integer::to_double(a),
            (SToF, _, B64) => |a: u32x8| integer::to_double(a ^ (1 << 31)) + f64::from(i32::MIN),
            (FToU, _, B32) => |a: f32x8| u32x8::truncate_from_precise(a),
            (FToS, _, B32) => |a: f32x8| i32x8::truncate_from_precise(a),
            (FToF, ..) => |a: f32x8| to_doubles(a),
            (FToHalf, Nearest, _) => |a: f32x8| elementary::to_half(a),
            (HalfToF, ..) => |a: u32x8| elementary::from_half(a),
        }
        with.scalar(move |args| self.evaluate_rarely(args))
    }

    fn apply_wide<S: Simd, W: Apply<S>>(self, with: W, second: Option<u32>) -> W::Output {
        use {Op::*, Rounding::Nearest};
        sized_table!(with, (self.op, self.rounding, second), 64, u64x8 i64x8 f64x8);
        table! { with, (self.op, self.rounding);
            (Copy, _) => |a: Halves| a,
            (Select, _) => |a: u32x8, b: Halves, c: Halves| (a & b.0 | !a & c.0, a & b.1 | !a & c.1),
            (Not, _) => |a: Halves| (!a.0, !a.1),
            (And, _) => |a: Halves, b: Halves| (a.0 & b.0, a.1 & b.1),
            (Or, _) => |a: Halves, b: Halves| (a.0 | b.0, a.1 | b.1),
            (Xor, _) => |a: Halves, b: Halves| (a.0 ^ b.0, a.1 ^ b.1),
            // A true comparison is -1, so taking it away adds the carry.
            (Add, _) => |a: Halves, b: Halves| (a.0 + b.0, a.1 + b.1 - (a.0 + b.0).simd_lt(a.0).to_words().0),
            (Low, _) => |a: Halves| a.0,
            (High, _) => |a: Halves| a.1,
            (Fma, Nearest) => |a: f64x8, b: f64x8, c: f64x8| a.mul_add_precise(b, c),
            (FToF, Nearest) => |a: f64x8| to_singles(a),
        }
        with.scalar(move |args| self.evaluate_rarely(args))
    }

    /// The operations that have no good vector form.
    #[inline(always)]
    fn evaluate_rarely(self, args @ [a, b, _]: [u64; 3]) -> u64 {
        use {Op::*, Type::*};
        let float = || if self.from == B64 { f64::from_bits(a) } else { f32::from_bits(a as u32).into() };
        match (self.op, self.to) {
            (UDiv | SDiv | URem | SRem, _) if b == 0 => !0,
            (UDiv, _) => a / b,
            (URem, _) => a % b,
            (SDiv, _) => (a as i64).wrapping_div(b as i64) as u64,
            (SRem, _) => (a as i64).wrapping_rem(b as i64) as u64,
            (UMulHigh, _) => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            (SMulHigh, _) => ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64,
            (FToU, B64) => float() as u64,
            (FToS, B64) => float() as i64 as u64,
            (FToU, _) => (float() as u32).into(),
            (FToS, _) => (float() as i32 as u32).into(),
            _ if self.rounding != Rounding::Nearest => rounding::evaluate(self, args),
            (UToF, B64) => (a as f64).to_bits(),
            (SToF, B64) => (a as i64 as f64).to_bits(),
            (UToF, _) => (a as f32).to_bits().into(),
            _ => (a as i64 as f32).to_bits().into(),
        }
    }
}
