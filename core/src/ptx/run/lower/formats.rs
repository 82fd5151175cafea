//! The float formats that are smaller than `.f32`, and conversions between them and `.f32`.

use super::{instruction::unpacked, word::Word};
use crate::{
    kernel::{Op, Rounding},
    ptx::Type,
};

const F32_FRACTION_BITS: u32 = 23;
const F32_INFINITY: u32 = 0x7f80_0000;

/// The step between two values of `.s2f6`.
const S2F6_UNIT: f32 = 1.0 / 64.0;

/// A binary format with subnormals.
#[derive(Clone, Copy)]
struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
    /// How many of the highest codes are infinity or NaN.
    non_finite: u32,
}

impl Format {
    fn of(ty: Type) -> Option<Self> {
        let (exponent_bits, fraction_bits, non_finite) = match ty {
            Type::F16 => (5, 10, 1 << 10),
            Type::Bf16 => (8, 7, 1 << 7),
            Type::Tf32 => (8, 10, 1 << 10),
            Type::E5m2 => (5, 2, 1 << 2),
            Type::Ue5m3x2 => (5, 3, 1),
            Type::E4m3 => (4, 3, 1),
            Type::E3m2 => (3, 2, 0),
            Type::E2m3 => (2, 3, 0),
            Type::E2m1 => (2, 1, 0),
            _ => return None,
        };
        Some(Self { exponent_bits, fraction_bits, non_finite })
    }

    fn sign_position(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }

    /// The code that a NaN becomes: all ones but the sign.
    fn highest_code(self) -> u32 {
        (1 << self.sign_position()) - 1
    }

    fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }
}

/// Whether it is a float that we can convert, or packs such floats.
pub fn is_float(ty: Type) -> bool {
    let element = unpacked(ty).0;
    matches!(element, Type::F32 | Type::F64 | Type::Ue8m0 | Type::S2f6x2) || Format::of(element).is_some()
}

/// The format, number and size of the values in a type. A pair whose values have no type stands for their format.
pub fn elements(ty: Type) -> (Type, u32, u32) {
    let (element, count) = if matches!(ty, Type::Ue5m3x2 | Type::S2f6x2) { (ty, 2) } else { unpacked(ty) };
    (element, count, ty.bits() / count)
}

/// A float of any format as an `.f32`, which is exact. An `.f64` stays as it is.
pub fn widen(x: Word, ty: Type) -> Word {
    match (ty, Format::of(ty)) {
        (Type::F16, _) => x.unary(Op::HalfToF),
        (Type::E5m2, _) => (x << 8).unary(Op::HalfToF),
        (Type::Bf16, _) => x << 16,
        (Type::Tf32, _) => x & !0x1fff,
        (Type::Ue8m0, _) => x.eq(0xff).select(f32::NAN, (x << F32_FRACTION_BITS).max(1 << 22, false)),
        (Type::S2f6x2, _) => x.part(0, 8, true).unary(Op::SToF).binary(Op::FMul, S2F6_UNIT),
        (Type::Ue5m3x2, _) => {
            // A half has the same exponents, but keeps the highest for infinity.
            let (is_highest, fraction) = (!x.below(0xf8), (x & 7) << (F32_FRACTION_BITS - 3));
            x.eq(0xff).select(f32::NAN, is_highest.select(fraction | 65536f32.to_bits(), widen(x << 7, Type::F16)))
        }
        (_, Some(format)) => {
            // Read as a half, the fields give the value times a power of two.
            let magnitude = x & format.highest_code();
            let half = (x >> format.sign_position() << 15) | (magnitude << (10 - format.fraction_bits));
            let value = (half & 0xffff).unary(Op::HalfToF).binary(Op::FMul, (1 << (15 - format.bias())) as f32);
            magnitude.below(format.highest_code() + 1 - format.non_finite).select(value, f32::NAN)
        }
        (_, None) => x,
    }
}

/// How a float is made to fit a smaller format.
#[derive(Clone, Copy, Default)]
pub struct Narrowing<'a> {
    pub rounding: Rounding,
    /// Whether a tie goes away from zero, rather than to even.
    pub ties_away: bool,
    /// Whether what is too large becomes the largest finite value.
    pub stays_finite: bool,
    /// For stochastic rounding, what is added to the bits that a normal number drops.
    pub random: Option<Word<'a>>,
}

impl From<Rounding> for Narrowing<'_> {
    fn from(rounding: Rounding) -> Self {
        Self { rounding, ..Self::default() }
    }
}

/// An `.f32` in a smaller format. For `.f32` and `.f64`, the value as it is.
pub fn narrow<'a>(x: Word<'a>, ty: Type, how: Narrowing<'a>) -> Word<'a> {
    match (ty, Format::of(ty)) {
        (Type::F16, _) if !how.stays_finite && how.random.is_none() => x.rounded(Op::FToHalf, how.rounding, &[]),
        (Type::Tf32, Some(format)) => encode(x, format, how) << 13,
        (Type::Ue8m0, _) => encode_scale(x, how),
        (Type::Ue5m3x2, Some(format)) => encode(x & (u32::MAX >> 1), format, how),
        (Type::S2f6x2, _) => {
            let steps = x.binary(Op::FMul, 1.0 / S2F6_UNIT).rounded(Op::Round, how.rounding, &[]).unary(Op::FToS);
            x.is_nan().select(0x7f, steps.saturate(true, 8, true))
        }
        (_, Some(format)) => encode(x, format, how),
        (_, None) => x,
    }
}

/// Works on the bits alone, so that a GPU's treatment of subnormals and NaN cannot matter.
fn encode<'a>(x: Word<'a>, format: Format, how: Narrowing<'a>) -> Word<'a> {
    let (magnitude, is_negative) = (x & (u32::MAX >> 1), x.is_negative());
    let exponent = (magnitude >> F32_FRACTION_BITS).max(1, false);
    let significand = magnitude - ((exponent - 1) << F32_FRACTION_BITS);
    let above_subnormal = exponent - (128 - format.bias());
    let (below_normal, always_dropped) = ((-above_subnormal).max(0, true), F32_FRACTION_BITS - format.fraction_bits);
    // Past 25 dropped bits, every significand is below half a unit alike.
    let dropped = (below_normal + always_dropped).min(25, false);
    let unit = x.like(1) << dropped;
    let goes_outwards = match how.rounding {
        Rounding::Up => !is_negative,
        Rounding::Down => is_negative,
        rounding => x.code.word(rounding == Rounding::Nearest),
    };
    let increment = match how.rounding {
        Rounding::Nearest if how.ties_away => unit >> 1,
        Rounding::Nearest => (unit >> 1) - 1 + ((significand >> dropped) & 1),
        _ => goes_outwards.select(unit - 1, 0),
    };
    let rounded = match how.random {
        Some(random) => {
            (significand.shift_right_far(below_normal, false) + (random & ((1 << always_dropped) - 1)))
                >> always_dropped
        }
        None => (significand + increment) >> dropped,
    };
    let code = rounded + (above_subnormal.max(0, true) << format.fraction_bits);
    let largest = format.highest_code() - format.non_finite;
    let limit = match how.stays_finite || format.non_finite == 0 {
        true => x.like(largest.into()),
        false => (goes_outwards | magnitude.eq(F32_INFINITY)).select(largest + 1, largest),
    };
    let signed = code.min(limit, false) | (x >> 31 << format.sign_position());
    magnitude.below(F32_INFINITY + 1).select(signed, format.highest_code())
}

/// The exponent alone, rounded towards zero or up. Code 0 is 2 to the -127.
fn encode_scale<'a>(x: Word<'a>, how: Narrowing) -> Word<'a> {
    let magnitude = x & (u32::MAX >> 1);
    let increment = if how.rounding == Rounding::Up { (1 << F32_FRACTION_BITS) - 1 } else { 0 };
    let exponent = magnitude.below((1 << 22) + 1).select(0, (magnitude + increment) >> F32_FRACTION_BITS);
    magnitude.below(F32_INFINITY + 1).select(exponent.min(if how.stays_finite { 0xfe } else { 0xff }, false), 0xff)
}

/// Computes an `.f32` that can be narrowed with `rounding` as if the exact result were.
///
/// Rounding twice in one direction does no harm. Rounding twice to nearest does, unless the first goes to odd.
pub fn before_narrowing<'a>(rounding: Rounding, compute: impl Fn(Rounding) -> Word<'a>) -> Word<'a> {
    if rounding != Rounding::Nearest {
        return compute(rounding);
    }
    let below = compute(Rounding::Down);
    (below & 1).ne(0).select(below, compute(Rounding::Up))
}

pub fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}

/// The exponent field of a float of 16, 32 or 64 bits, which is also its infinity.
pub fn exponent_mask(ty: Type) -> u64 {
    match ty {
        Type::F16 => 0x7c00,
        Type::Bf16 => 0x7f80,
        Type::F64 => f64::INFINITY.to_bits(),
        _ => F32_INFINITY.into(),
    }
}

/// With `.ftz`, a subnormal becomes a zero of its sign.
pub fn flush(x: Word, ty: Type, ftz: bool) -> Word {
    if ftz { (x & x.like(exponent_mask(ty))).eq(0).select(x & x.like(sign_bit(ty)), x) } else { x }
}
