//! What each [`Op`] computes, written once for single values and for whole warps.

pub(super) mod elementary;
mod rounding;
#[cfg(test)]
mod tests;

use super::{Op, Rounding, Type};

/// A Rust type that stands for a lane's operand or result.
pub(super) trait Lane: Copy + 'static {
    /// How many 32-bit words it takes.
    const WORDS: usize;

    fn from_words(low: u32, high: u32) -> Self;

    fn to_words(self) -> (u32, u32);
}

macro_rules! lanes {
    ($($ty:ty: $words:literal, $from:expr, $to:expr;)*) => {$(
        impl Lane for $ty {
            const WORDS: usize = $words;

            #[inline(always)]
            fn from_words(low: u32, high: u32) -> Self {
                $from(join(low, high) as _)
            }

            #[inline(always)]
            fn to_words(self) -> (u32, u32) {
                let bits = $to(self) as u64;
                (bits as u32, (bits >> 32) as u32)
            }
        }
    )*};
}

lanes! {
    (): 0, |_: u32| (), |()| 0;
    // A true lane is all ones, so that vector code can select by its sign.
    bool: 1, i32::is_negative, |truth: bool| u32::from(truth).wrapping_neg();
    u32: 1, i32::cast_unsigned, u32::cast_signed;
    i32: 1, u32::cast_signed, i32::cast_unsigned;
    f32: 1, f32::from_bits, f32::to_bits;
    u64: 2, i64::cast_unsigned, u64::cast_signed;
    i64: 2, u64::cast_signed, i64::cast_unsigned;
    f64: 2, f64::from_bits, f64::to_bits;
}

#[inline(always)]
pub(super) fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Something to do with the function that an operation stands for.
pub(super) trait Apply: Sized {
    type Output;

    fn three<A: Lane, B: Lane, C: Lane, R: Lane>(self, f: impl Fn(A, B, C) -> R + Shareable) -> Self::Output;

    fn two<A: Lane, B: Lane, R: Lane>(self, f: impl Fn(A, B) -> R + Shareable) -> Self::Output {
        self.three(
            #[inline(always)]
            move |a, b, ()| f(a, b),
        )
    }

    fn one<A: Lane, R: Lane>(self, f: impl Fn(A) -> R + Shareable) -> Self::Output {
        self.three(
            #[inline(always)]
            move |a, (), ()| f(a),
        )
    }

    /// For a function that vector instructions cannot speed up. It takes and gives bits.
    fn slow(self, f: impl Fn([u64; 3]) -> u64 + Shareable) -> Self::Output;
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

struct Once([u64; 3]);

impl Apply for Once {
    type Output = u64;

    fn three<A: Lane, B: Lane, C: Lane, R: Lane>(self, f: impl Fn(A, B, C) -> R + Shareable) -> u64 {
        let [a, b, c] = self.0.map(u64::to_words);
        let (low, high) = f(A::from_words(a.0, a.1), B::from_words(b.0, b.1), C::from_words(c.0, c.1)).to_words();
        join(low, if R::WORDS == 2 { high } else { 0 })
    }

    fn slow(self, f: impl Fn([u64; 3]) -> u64 + Shareable) -> u64 {
        f(self.0)
    }
}

/// The arms that are alike for both sizes. `$rest` gets the other operations.
macro_rules! sized {
    ($op:expr, $with:ident, $u:ident $i:ident $f:ident, $rest:expr) => {
        match $op {
            Op::Copy => $with.one(|a: $u| a),
            Op::Not => $with.one(|a: $u| !a),
            Op::And => $with.two(|a: $u, b: $u| a & b),
            Op::Or => $with.two(|a: $u, b: $u| a | b),
            Op::Xor => $with.two(|a: $u, b: $u| a ^ b),
            Op::Sub => $with.two($u::wrapping_sub),
            Op::Mul => $with.two($u::wrapping_mul),
            Op::UDiv => $with.slow(|[a, b, _]| (a as $u).checked_div(b as $u).unwrap_or(!0).into()),
            Op::URem => $with.slow(|[a, b, _]| (a as $u).checked_rem(b as $u).unwrap_or(!0).into()),
            Op::SDiv => {
                $with.slow(|[a, b, _]| (if b == 0 { -1 } else { (a as $i).wrapping_div(b as $i) } as $u).into())
            }
            Op::SRem => {
                $with.slow(|[a, b, _]| (if b == 0 { -1 } else { (a as $i).wrapping_rem(b as $i) } as $u).into())
            }
            Op::UMin => $with.two($u::min),
            Op::SMin => $with.two($i::min),
            Op::UMax => $with.two($u::max),
            Op::SMax => $with.two($i::max),
            Op::Shl => $with.two($u::wrapping_shl),
            Op::UShr => $with.two($u::wrapping_shr),
            Op::SShr => $with.two($i::wrapping_shr),
            Op::Eq => $with.two(|a: $u, b: $u| a == b),
            Op::Ne => $with.two(|a: $u, b: $u| a != b),
            Op::ULt => $with.two(|a: $u, b: $u| a < b),
            Op::ULe => $with.two(|a: $u, b: $u| a <= b),
            Op::SLt => $with.two(|a: $i, b: $i| a < b),
            Op::SLe => $with.two(|a: $i, b: $i| a <= b),
            Op::FEq => $with.two(|a: $f, b: $f| a == b),
            Op::FNe => $with.two(|a: $f, b: $f| a != b),
            Op::FLt => $with.two(|a: $f, b: $f| a < b),
            Op::FLe => $with.two(|a: $f, b: $f| a <= b),
            Op::FNeg => $with.one(|a: $f| -a),
            Op::FAbs => $with.one($f::abs),
            Op::FAdd => $with.two(|a: $f, b: $f| a + b),
            Op::FSub => $with.two(|a: $f, b: $f| a - b),
            Op::FMul => $with.two(|a: $f, b: $f| a * b),
            Op::FDiv => $with.two(|a: $f, b: $f| a / b),
            // Equal floats differ at most in the sign of a zero.
            Op::FMin => $with.two(|a: $f, b: $f| {
                let least = if (a < b) | b.is_nan() { a } else { b };
                least.to_bits() | if a == b { a.to_bits() } else { 0 }
            }),
            Op::FMax => $with.two(|a: $f, b: $f| {
                let greatest = if (a > b) | b.is_nan() { a } else { b };
                greatest.to_bits() & if a == b { a.to_bits() } else { !0 }
            }),
            _ => $rest,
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
        self.apply(Once(args))
    }

    /// Hands `with` the function for this operation.
    pub fn apply<W: Apply>(self, with: W) -> W::Output {
        match (self.op, self.from, self.to) {
            _ if self.rounding != Rounding::Nearest => with.slow(move |args| self.evaluate_rarely(args)),
            (Op::Select, _, Type::B64) => with.three(|a: bool, b: u64, c: u64| if a { b } else { c }),
            (Op::Select, ..) => with.three(|a: u32, b: u32, c: u32| a & b | !a & c),
            (op, Type::B64, _) => sized!(op, with, u64 i64 f64, self.apply_wide(with)),
            (op, ..) => sized!(op, with, u32 i32 f32, self.apply_narrow(with)),
        }
    }

    fn apply_narrow<W: Apply>(self, with: W) -> W::Output {
        match (self.op, self.to) {
            (Op::Add, _) => with.two(u32::wrapping_add),
            (Op::UMulHigh, _) => with.two(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
            (Op::SMulHigh, _) => with.two(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
            (Op::CountOnes, _) => with.one(u32::count_ones),
            (Op::LeadingZeros, _) => with.one(u32::leading_zeros),
            (Op::ReverseBits, _) => with.one(u32::reverse_bits),
            (Op::Exp2, _) => with.one(elementary::exp2),
            (Op::Log2, _) => with.one(elementary::log2),
            (Op::Pack, _) => with.two(join),
            (Op::UToF, Type::B32) => with.one(|a: u32| a as f32),
            (Op::SToF, Type::B32) => with.one(|a: i32| a as f32),
            (Op::UToF, _) => with.one(|a: u32| f64::from(a)),
            (Op::SToF, _) => with.one(|a: i32| f64::from(a)),
            (Op::FToF, _) => with.one(|a: f32| f64::from(a)),
            (Op::FToHalf, _) => with.one(elementary::to_half),
            (Op::HalfToF, _) => with.one(elementary::from_half),
            _ => with.slow(move |args| self.evaluate_rarely(args)),
        }
    }

    fn apply_wide<W: Apply>(self, with: W) -> W::Output {
        match self.op {
            // Lanes keep their halves apart, so a carry is cheaper than putting them together.
            Op::Add => with.two(|a: u64, b: u64| {
                let ((a_low, a_high), (b_low, b_high)) = (a.to_words(), b.to_words());
                let low = a_low.wrapping_add(b_low);
                join(low, a_high.wrapping_add(b_high).wrapping_add(u32::from(low < a_low)))
            }),
            Op::Low => with.one(|a: u64| a.to_words().0),
            Op::High => with.one(|a: u64| a.to_words().1),
            Op::FToF => with.one(|a: f64| a as f32),
            _ => with.slow(move |args| self.evaluate_rarely(args)),
        }
    }

    /// The operations that a compiler does not turn into vector instructions by itself.
    fn evaluate_rarely(self, args @ [a, b, c]: [u64; 3]) -> u64 {
        let wide = self.from == Type::B64;
        let single = |bits: u64| f32::from_bits(bits as u32);
        let float = if wide { f64::from_bits(a) } else { single(a).into() };
        let from_float = |result: f64| if wide { result.to_bits() } else { (result as f32).to_bits().into() };
        match (self.op, self.rounding) {
            (Op::Round, Rounding::Nearest) => from_float(libm::rint(float)),
            (Op::Round, Rounding::Zero) => from_float(libm::trunc(float)),
            (Op::Round, Rounding::Down) => from_float(libm::floor(float)),
            (Op::Round, Rounding::Up) => from_float(libm::ceil(float)),
            (Op::Sqrt, Rounding::Nearest) => from_float(libm::sqrt(float)),
            (Op::Fma, Rounding::Nearest) if wide => libm::fma(float, f64::from_bits(b), f64::from_bits(c)).to_bits(),
            (Op::Fma, Rounding::Nearest) => libm::fmaf(single(a), single(b), single(c)).to_bits().into(),
            (Op::Sin, _) => elementary::sine::<false>(single(a)).to_bits().into(),
            (Op::Cos, _) => elementary::sine::<true>(single(a)).to_bits().into(),
            (Op::UMulHigh, _) => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            (Op::SMulHigh, _) => ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64,
            (Op::FToU, _) if self.to == Type::B64 => float as u64,
            (Op::FToS, _) if self.to == Type::B64 => float as i64 as u64,
            (Op::FToU, _) => (float as u32).into(),
            (Op::FToS, _) => (float as i32 as u32).into(),
            _ => rounding::evaluate(self, args),
        }
    }
}
