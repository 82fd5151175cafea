//! The 32-bit integer operations that no vector instruction does. Most go through `f64`, which holds them exactly.

use super::lanes::Vector;
use fearless_simd::{f64x8, i32x8, prelude::*, u32x8};

/// Adding this to a whole number leaves that number in the low word.
const SHIFTER: f64 = (1u64 << 52) as f64;

#[inline(always)]
pub fn to_double<S: Simd>(a: u32x8<S>) -> f64x8<S> {
    f64x8::from_words((a, u32x8::splat(a.simd, (SHIFTER.to_bits() >> 32) as u32))) - SHIFTER
}

#[inline(always)]
pub fn leading_zeros<S: Simd>(a: u32x8<S>) -> u32x8<S> {
    let biased_exponent = to_double(a).to_words().1 >> 20;
    (u32x8::splat(a.simd, 1023 + 31) - biased_exponent).min(32)
}

#[inline(always)]
pub fn high_product<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    let (first, second) = a.widening_mul(b);
    first.combine(second).to_words().1
}

#[inline(always)]
pub fn signed_high_product<S: Simd>(a: i32x8<S>, b: i32x8<S>) -> i32x8<S> {
    high_product::<S>(a.bitcast(), b.bitcast()).bitcast::<i32x8<S>>() - (a >> 31 & b) - (b >> 31 & a)
}

/// The quotient and the remainder; all ones where `b` is 0.
#[inline(always)]
pub fn divide<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> (u32x8<S>, u32x8<S>) {
    let quotient = ((to_double(a) / to_double(b)).trunc() + SHIFTER).to_words().0;
    let by_zero = b.simd_eq(0).to_words().0;
    (quotient | by_zero, (a - quotient * b) | by_zero)
}

#[inline(always)]
pub fn divide_signed<S: Simd>(a: i32x8<S>, b: i32x8<S>) -> (i32x8<S>, i32x8<S>) {
    let size: i32x8<S> = divide::<S>(a.unsigned_abs(), b.unsigned_abs()).0.bitcast();
    let (sign, by_zero) = ((a ^ b) >> 31, b.simd_eq(0).to_vector());
    let quotient = (size ^ sign) - sign;
    (quotient | by_zero, (a - quotient * b) | by_zero)
}
