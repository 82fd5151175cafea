//! The fused multiply-add of `f32`s, which SSE2 and WebAssembly have no instruction for.

use super::lanes::{Vector, has_fma, to_doubles, to_singles};
use fearless_simd::{f32x8, i32x8, prelude::*};

/// The bits of an `f64`'s fraction that an `f32` has no room for.
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

/// In `f64` the product is exact, and rounding the sum twice goes wrong only if the first lands halfway between two
/// `f32`s. The library's own test for that is slower, and takes each zero for a doubtful result.
#[inline(always)]
pub fn multiply_add<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>) -> f32x8<S> {
    if has_fma(a.simd) {
        return a.mul_add_precise(b, c);
    }
    let sum = to_doubles(a) * to_doubles(b) + to_doubles(c);
    let result = to_singles(sum);
    let is_halfway = (sum.to_words().0 << (32 - DROPPED_BITS)).simd_eq(1 << 31);
    // A subnormal has its halfway point elsewhere. A sum that rounds to zero was exact, or had no term but the product.
    let size = (result.to_bits() << 1).bitcast::<i32x8<S>>() + i32::MAX;
    let is_tiny = size.simd_lt(i32::MIN + (f32::MIN_POSITIVE.to_bits() << 1).cast_signed());
    if (is_halfway | is_tiny).any_true() { with_care(a, b, c) } else { result }
}

#[cold]
#[inline(never)]
fn with_care<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>) -> f32x8<S> {
    a.mul_add_precise(b, c)
}
