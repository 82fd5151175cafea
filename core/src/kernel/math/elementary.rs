//! Elementary functions and half floats, on vectors.
//!
//! The functions sum short Taylor series and fuse nothing, so every machine gives the same bits.

use super::lanes::{to_doubles, to_singles};
use core::{
    f32::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E},
    f64::consts::FRAC_PI_2,
};
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};

/// Adding this rounds to a whole number, which is then in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// A right angle in parts. Up to an angle of `NEAR`, all but the last give exact products with a count of right angles.
const RIGHT_ANGLE: [f32; 4] = {
    let (mut parts, mut left, mut index) = ([0.0; 4], FRAC_PI_2, 0);
    while index < 3 {
        let unit = 1.0 / (1u64 << (11 + 12 * index)) as f64;
        parts[index] = ((left / unit) as u32 as f64 * unit) as f32;
        (left, index) = (left - parts[index] as f64, index + 1);
    }
    parts[3] = (left + RIGHT_ANGLE_ERROR) as f32;
    parts
};
const NEAR: f32 = 6000.0;

/// Likewise in two `f64`, up to an angle of `FAR`.
const RIGHT_ANGLE_HEAD: f64 = f64::from_bits(FRAC_PI_2.to_bits() & !0xf_ffff);
const RIGHT_ANGLE_TAIL: f64 = (FRAC_PI_2 - RIGHT_ANGLE_HEAD) + RIGHT_ANGLE_ERROR;
const FAR: f32 = 4e5;

/// By how much a right angle is more than `FRAC_PI_2`.
const RIGHT_ANGLE_ERROR: f64 = 6.123_233_995_736_766e-17;

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x8<S>, highest_first: [f32; N]) -> f32x8<S> {
    let mut sum = f32x8::splat(x.simd, highest_first[0]);
    for &coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[inline(always)]
pub fn sine<S: Simd, const COSINE: bool>(angle: f32x8<S>) -> f32x8<S> {
    let size = angle.abs();
    let rounded = size * FRAC_2_PI + ROUNDER;
    let (count, is_far) = (rounded - ROUNDER, size.simd_gt(NEAR).any_true());
    let mut rest =
        size - count * RIGHT_ANGLE[0] - count * RIGHT_ANGLE[1] - count * RIGHT_ANGLE[2] - count * RIGHT_ANGLE[3];
    if is_far {
        let count = to_doubles(count);
        let precise = to_doubles(size) - count * RIGHT_ANGLE_HEAD - count * RIGHT_ANGLE_TAIL;
        rest = size.simd_gt(NEAR).select(to_singles(precise), rest);
    }
    let square = rest * rest;
    let sine = rest + rest * square * polynomial(square, [1.0 / 362880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0]);
    let cosine = polynomial(square, [1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    let quadrant = rounded.to_bits() + u32::from(COSINE);
    let sign = if COSINE { quadrant << 30 } else { quadrant << 30 ^ angle.to_bits() } & (1 << 31);
    let near = ((quadrant & 1).simd_eq(0).select(sine, cosine).to_bits() ^ sign).bitcast::<f32x8<S>>();
    if is_far && size.simd_gt(FAR).any_true() {
        return f32x8::load_array(
            angle.simd,
            mend_far_lanes(*angle, *near, if COSINE { libm::cosf } else { libm::sinf }),
        );
    }
    near
}

#[cold]
fn mend_far_lanes(angles: [f32; 8], near: [f32; 8], exact: fn(f32) -> f32) -> [f32; 8] {
    core::array::from_fn(|lane| if angles[lane].abs() > FAR { exact(angles[lane]) } else { near[lane] })
}

#[inline(always)]
pub fn exp2<S: Simd>(power: f32x8<S>) -> f32x8<S> {
    let x = power.max(-200.0).min(200.0);
    let rounded = x + ROUNDER;
    let series = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let factor = polynomial((x - (rounded - ROUNDER)) * LN_2, series);
    // The power of two comes in two steps, as a float cannot hold all of it.
    let whole = rounded.bitcast::<i32x8<S>>() - ROUNDER.to_bits().cast_signed();
    let (first, second) = (((whole >> 1) + 127) << 23, (whole - (whole >> 1) + 127) << 23);
    power.is_nan().select(power, factor * first.bitcast::<f32x8<S>>() * second.bitcast::<f32x8<S>>())
}

#[inline(always)]
pub fn log2<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let is_tiny = x.simd_lt(f32::MIN_POSITIVE);
    // This splits x into a power of two and a factor between the roots of 1/2 and 2.
    let bits = is_tiny.select(x * (1 << 24) as f32, x).bitcast::<i32x8<S>>();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits().cast_signed()) >> 23;
    let excess = (bits - (exponent << 23)).bitcast::<f32x8<S>>() - 1.0;
    // The logarithm is a series in `ratio` whose first term, `2 * ratio`, is also `excess - excess * ratio`.
    let ratio = excess / (excess + 2.0);
    let rest = ratio * ratio * polynomial(ratio * ratio, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]);
    let logarithm =
        f32x8::float_from(exponent - (is_tiny.to_vector() & 24)) + (excess - ratio * (excess - rest)) * LOG2_E;
    let of_zero_or_less =
        x.simd_eq(0.0).select(f32x8::splat(x.simd, f32::NEG_INFINITY), f32x8::splat(x.simd, f32::NAN));
    x.simd_gt(0.0).select(x.simd_eq(f32::INFINITY).select(x, logarithm), of_zero_or_less)
}

/// The bits of the nearest `f16`.
#[inline(always)]
pub fn to_half<S: Simd>(x: f32x8<S>) -> u32x8<S> {
    let size = x.abs().to_bits();
    // Beside 0.5, the last place of an f32 is that of a subnormal f16.
    let subnormal = (x.abs() + 0.5).to_bits() - 0.5f32.to_bits();
    let normal = ((size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13).min(0x7c00);
    let half = x.to_bits() >> 16 & 0x8000 | size.simd_lt(113 << 23).select(subnormal, normal);
    x.is_nan().select(u32x8::splat(x.simd, 0x7fff), half)
}

#[inline(always)]
pub fn from_half<S: Simd>(half: u32x8<S>) -> u32x8<S> {
    let size = half & 0x7fff;
    let subnormal = (f32x8::float_from(size.bitcast::<i32x8<S>>()) * (1.0 / (1 << 24) as f32)).to_bits();
    let finite = (size << 13) + (112 << 23);
    let normal = size.simd_lt(0x7c00).select(finite, finite + (112 << 23));
    (half & 0x8000) << 16 | size.simd_lt(0x400).select(subnormal, normal)
}
