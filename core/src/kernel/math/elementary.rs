//! Functions of an `f32` with no branches, so that loops over lanes become vector instructions.
//!
//! They sum short Taylor series in `f64` and fuse nothing, so every machine gives the same bits.

use core::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this rounds to a whole number, which is then in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Up to this size, the first part of pi times a count of half turns is exact.
pub const NEAR_ANGLE: f32 = 1e6;

const PI_HEAD: f64 = f64::from_bits(core::f64::consts::PI.to_bits() & !0xff_ffff);
const PI_TAIL: f64 = (core::f64::consts::PI - PI_HEAD) + 1.224_646_799_147_353_2e-16;

#[inline(always)]
fn polynomial<const N: usize>(x: f64, highest_first: [f64; N]) -> f64 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// The sine or cosine of any angle.
pub fn sine<const COSINE: bool>(angle: f32) -> f32 {
    match angle.abs() <= NEAR_ANGLE {
        true => near_sine::<COSINE>(angle),
        false if COSINE => libm::cosf(angle),
        false => libm::sinf(angle),
    }
}

/// The sine or cosine of an angle up to [`NEAR_ANGLE`].
#[inline(always)]
pub fn near_sine<const COSINE: bool>(angle: f32) -> f32 {
    let x = f64::from(angle.abs());
    let rounded = if COSINE { x * FRAC_1_PI + 0.5 } else { x * FRAC_1_PI } + ROUNDER;
    let half_turns = if COSINE { rounded - ROUNDER - 0.5 } else { rounded - ROUNDER };
    let rest = x - half_turns * PI_HEAD - half_turns * PI_TAIL;
    let series = [1.0 / 6227020800.0, -1.0 / 39916800.0, 1.0 / 362880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let sine = f64::from_bits((rest * polynomial(rest * rest, series)).to_bits() ^ rounded.to_bits() << 63) as f32;
    f32::from_bits(sine.to_bits() ^ if COSINE { 0 } else { angle.to_bits() & 1 << 31 })
}

#[inline(always)]
pub fn exp2(power: f32) -> f32 {
    let x = f64::from(power.clamp(-200.0, 200.0));
    let rounded = x + ROUNDER;
    let series = [1.0 / 40320.0, 1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let scale = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    (polynomial((x - (rounded - ROUNDER)) * LN_2, series) * scale) as f32
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    // This splits x into a power of two and a factor between the roots of 1/2 and 2.
    let bits = f64::from(x).to_bits();
    let biased = bits.wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let factor = f64::from_bits(bits.wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    let exponent = f64::from_bits(ROUNDER.to_bits() | biased) - (ROUNDER + 1023.0);
    let ratio = (factor - 1.0) / (factor + 1.0);
    let series = [2.0 / 11.0, 2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    let logarithm = (exponent + ratio * polynomial(ratio * ratio, series) * LOG2_E) as f32;
    let of_zero_or_less = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let of_more = if x == f32::INFINITY { x } else { logarithm };
    if x > 0.0 { of_more } else { of_zero_or_less }
}

/// The bits of the nearest `f16`.
#[inline(always)]
pub fn to_half(x: f32) -> u32 {
    let size = x.abs().to_bits();
    // Beside 0.5, the last place of an f32 is that of a subnormal f16.
    let subnormal = (x.abs() + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let normal = (size.wrapping_sub(112 << 23).wrapping_add(0xfff + (size >> 13 & 1)) >> 13).min(0x7c00);
    let half = x.to_bits() >> 16 & 0x8000 | if size < 113 << 23 { subnormal } else { normal };
    if x.is_nan() { 0x7fff } else { half }
}

#[inline(always)]
pub fn from_half(half: u32) -> u32 {
    let size = half & 0x7fff;
    let subnormal = (size as i32 as f32 / (1 << 24) as f32).to_bits();
    let normal = (size << 13) + if size < 0x7c00 { 112 << 23 } else { 224 << 23 };
    (half & 0x8000) << 16 | if size < 0x400 { subnormal } else { normal }
}
