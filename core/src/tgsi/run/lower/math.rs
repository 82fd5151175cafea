//! Arithmetic that takes several operations of the IR. Unless one says otherwise, it works at either width.

use crate::kernel::{Builder, Op, Rounding, Type, Value};

/// A float as wide as `like`.
pub(super) fn float(like: Value, number: f32) -> Value {
    if like.ty() == Type::B64 { f64::from(number).into() } else { number.into() }
}

/// An integer as wide as `like`.
fn integer(like: Value, number: i64) -> Value {
    Value::constant(like.ty(), number.cast_unsigned())
}

/// The bits of a float's fraction, and its exponent's bias.
fn float_layout(like: Value) -> (i32, i32) {
    if like.ty() == Type::B64 { (52, 1023) } else { (23, 127) }
}

pub(super) fn negate(b: &mut Builder, a: Value) -> Value {
    b.sub(integer(a, 0), a)
}

pub(super) fn absolute(b: &mut Builder, a: Value) -> Value {
    let negated = negate(b, a);
    b.smax(a, negated)
}

pub(super) fn integer_sign(b: &mut Builder, a: Value) -> Value {
    let not_above = b.smin(a, integer(a, 1));
    b.smax(not_above, integer(a, -1))
}

/// Unlike the other divisions, this gives 0 for a divisor of 0, as `tgsi_exec` does.
pub(super) fn signed_quotient(b: &mut Builder, a: Value, divisor: Value) -> Value {
    let (quotient, by_zero) = (b.sdiv(a, divisor), b.eq(divisor, integer(a, 0)));
    b.select(by_zero, integer(a, 0), quotient)
}

/// A `Bool` as 32 ones or zeros.
pub(super) fn all_bits(b: &mut Builder, condition: Value) -> Value {
    b.select(condition, u32::MAX, 0)
}

pub(super) fn saturate(b: &mut Builder, a: Value) -> Value {
    let raised = b.fmax(a, float(a, 0.0));
    b.fmin(raised, float(a, 1.0))
}

pub(super) fn float_sign(b: &mut Builder, a: Value) -> Value {
    let (is_negative, is_positive) = (b.flt(a, float(a, 0.0)), b.flt(float(a, 0.0), a));
    let otherwise = b.select(is_positive, float(a, 1.0), float(a, 0.0));
    b.select(is_negative, float(a, -1.0), otherwise)
}

pub(super) fn round(b: &mut Builder, rounding: Rounding, a: Value) -> Value {
    b.rounded(Op::Round, rounding, &[a])
}

pub(super) fn fraction(b: &mut Builder, a: Value) -> Value {
    let whole = b.floor(a);
    b.fsub(a, whole)
}

pub(super) fn reciprocal(b: &mut Builder, a: Value) -> Value {
    b.fdiv(float(a, 1.0), a)
}

pub(super) fn reciprocal_root(b: &mut Builder, a: Value) -> Value {
    let root = b.sqrt(a);
    reciprocal(b, root)
}

/// C's `powf`.
pub(super) fn power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    let size = b.fabs(base);
    let logarithm = b.log2(size);
    let scaled = b.fmul(logarithm, exponent);
    let approximate = b.exp2(scaled);
    let (is_unit, is_zeroth) = (b.feq(size, 1f32), b.feq(exponent, 0f32));
    let is_one = b.or(is_unit, is_zeroth);
    let magnitude = b.select(is_one, 1f32, approximate);

    let half = b.fmul(exponent, 0.5f32);
    let rest = fraction(b, half);
    let is_odd = b.feq(rest, 0.5f32);
    let kept_sign = b.select(is_odd, 1u32 << 31, 0);
    let sign = b.and(base, kept_sign);
    let signed = b.or(magnitude, sign);

    let whole = b.floor(exponent);
    let (is_root, is_negative, is_finite) = (b.fne(whole, exponent), b.flt(base, 0f32), b.fle(size, f32::MAX));
    let has_no_root = b.and(is_negative, is_finite);
    let is_undefined = b.and(is_root, has_no_root);
    b.select(is_undefined, f32::NAN, signed)
}

/// C's `ldexp`. It scales in three steps, of which only one can round.
pub(super) fn scale_by_power_of_two(b: &mut Builder, a: Value, mut exponent: Value) -> Value {
    let (fraction_bits, bias) = float_layout(a);
    let mut scaled = a;
    for is_last in [false, false, true] {
        let step = if is_last {
            let not_above = b.smin(exponent, bias);
            b.smax(not_above, 1 - bias)
        } else {
            let (is_high, is_low) = (b.slt(bias, exponent), b.slt(exponent, 1 - bias));
            let down = b.select(is_low, 2 - bias + fraction_bits, 0);
            b.select(is_high, bias, down)
        };
        exponent = b.sub(exponent, step);
        let biased = b.add(step, bias);
        let high = b.shl(biased, fraction_bits % 32);
        let factor = if a.ty() == Type::B64 { b.pack(0, high) } else { high };
        scaled = b.fmul(scaled, factor);
    }
    scaled
}

/// C's `frexp`: a fraction from 0.5 up to 1, and a 32-bit exponent. Zero, infinity and NaN give themselves and 0.
pub(super) fn split_float(b: &mut Builder, a: Value) -> [Value; 2] {
    let (fraction_bits, bias) = float_layout(a);
    let field = integer(a, i64::from(2 * bias + 1) << fraction_bits);
    let field_bits = b.and(a, field);
    let (is_subnormal, is_finite) = (b.eq(field_bits, integer(a, 0)), b.ne(field_bits, field));
    let enlarged = b.fmul(a, float(a, (1u64 << 60) as f32));
    let normal = b.select(is_subnormal, enlarged, a);

    let exponent_bits = b.and(normal, field);
    let others = b.xor(normal, exponent_bits);
    let fraction = b.or(others, float(a, 0.5));
    let high = if a.ty() == Type::B64 { b.high(exponent_bits) } else { exponent_bits };
    let (biased, excess) = (b.ushr(high, fraction_bits % 32), b.select(is_subnormal, bias + 59, bias - 1));
    let exponent = b.sub(biased, excess);

    let is_not_zero = b.fne(a, float(a, 0.0));
    let splits = b.and(is_finite, is_not_zero);
    [b.select(splits, fraction, a), b.select(splits, exponent, 0)]
}

/// The position of the highest one in 32 bits, or -1.
pub(super) fn highest_bit(b: &mut Builder, a: Value) -> Value {
    let above = b.leading_zeros(a);
    b.sub(31, above)
}

/// The position of the lowest one in 32 bits, or -1.
pub(super) fn lowest_bit(b: &mut Builder, a: Value) -> Value {
    let negated = negate(b, a);
    let alone = b.and(a, negated);
    highest_bit(b, alone)
}

/// A field of 32 bits, cut off at the top of the word. `shift` brings it down with its sign or with zeros.
pub(super) fn extract_field(b: &mut Builder, shift: Op, [a, offset, bits]: [Value; 3]) -> Value {
    let (offset, masked) = (b.and(offset, 31), b.and(bits, 31));
    let (room, is_all, is_from_bottom) = (b.sub(32, offset), b.eq(bits, 32), b.eq(offset, 0));
    let (is_whole, fitting) = (b.and(is_all, is_from_bottom), b.umin(masked, room));
    let width = b.select(is_whole, 32, fitting);
    let (above, rest, is_empty) = (b.sub(room, width), b.sub(32, width), b.eq(width, 0));
    let at_top = b.shl(a, above);
    let field = b.op(shift, &[at_top, rest]);
    b.select(is_empty, 0, field)
}

pub(super) fn insert_field(b: &mut Builder, [base, field, offset, bits]: [Value; 4]) -> Value {
    let past = b.shl(1, bits);
    let ones = b.sub(past, 1);
    let (mask, placed) = (b.shl(ones, offset), b.shl(field, offset));
    let difference = b.xor(base, placed);
    let change = b.and(difference, mask);
    let (inserted, is_all) = (b.xor(base, change), b.eq(bits, 32));
    b.select(is_all, field, inserted)
}
