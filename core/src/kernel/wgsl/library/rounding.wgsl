// Float operations done on integers, exact for all operands and in each rounding direction.

const NEAREST = 0u;

const TO_ZERO = 1u;

const DOWN = 2u;

const UP = 3u;

// The size of a finite float: significand * 2^exponent, where a significand that is not 0 has 24 bits.
struct Parts { significand: u32, exponent: i32 }

fn parts(a: u32) -> Parts {
  let field = fabs(a) >> 23u;
  let significand = (a & 0x7fffffu) | select(SMALLEST_NORMAL, 0u, field == 0u);
  let shift = countLeadingZeros(significand) - 8u;
  return Parts(significand << shift, select(i32(max(field, 1u)) - 150 - i32(shift), -9999, significand == 0u));
}

// Shifts right, and sets the lowest bit if a one falls out.
fn shift_sticky(a: u32, count: u32) -> u32 {
  let n = min(count, 31u);
  return (a >> n) | u32(((a >> n) << n) != a);
}

fn shift_sticky64(a: vec2u, count: u32) -> vec2u {
  let n = min(count, 63u);
  let shifted = ushr64(a, n);
  return shifted | vec2(u32(ne64(shl64(shifted, n), a)), 0u);
}

// Rounds significand * 2^exponent to a float with these field widths. An inexact significand has a sticky lowest bit.
fn round_to(exponent_bits: u32, fraction_bits: u32, negative: bool, significand: u32, exponent: i32, mode: u32) -> u32 {
  let top_field = (1i << exponent_bits) - 1;
  let zeros = countLeadingZeros(significand);
  let field = exponent + 31 - i32(zeros) + (top_field >> 1u);
  let with_two_spare = shift_sticky(significand << (zeros & 31u), 29u - fraction_bits + u32(max(1 - field, 0)));
  let away = mode == select(UP, DOWN, negative);
  let nudge = select(select(0u, 3u, away), 1u + ((with_two_spare >> 2u) & 1u), mode == NEAREST);
  let size = (u32(clamp(field, 1, top_field) - 1) << fraction_bits) + ((with_two_spare + nudge) >> 2u);
  let largest = (u32(top_field) << fraction_bits) - u32(!away & (mode != NEAREST));
  return select(min(size, largest), 0u, significand == 0u) | (u32(negative) << (exponent_bits + fraction_bits));
}

fn round_single(negative: bool, significand: u32, exponent: i32, mode: u32) -> u32 {
  return round_to(8u, 23u, negative, significand, exponent, mode);
}

fn round_wide(negative: bool, significand: vec2u, exponent: i32, mode: u32) -> u32 {
  let excess = 32u - countLeadingZeros(significand.y);
  return round_single(negative, shift_sticky64(significand, excess).x, exponent + i32(excess), mode);
}

fn ffma_rounded(a: u32, b: u32, c: u32, mode: u32) -> u32 {
  let sign = (a ^ b) & SIGN;
  let opposed = (sign ^ c) >= SIGN;
  if !is_finite(a) | !is_finite(b) {
    let invalid = !are_ordered(a, b) | is_zero(a) | is_zero(b) | is_nan(c) | (opposed & !is_finite(c));
    return select(INFINITY | sign, NAN, invalid);
  }
  if !is_finite(c) { return c; }
  let x = parts(a);
  let y = parts(b);
  let z = parts(c);
  // Both terms start with their top bit at 60 or 61.
  let exponents = vec2(x.exponent + y.exponent - 14, z.exponent - 38);
  let exponent = max(exponents.x, exponents.y);
  let product = shift_sticky64(widening_mul(x.significand << 7u, y.significand << 7u), u32(exponent - exponents.x));
  let addend = shift_sticky64(vec2(0u, z.significand << 6u), u32(exponent - exponents.y));
  let sum = add64(product, negate_if64(opposed, addend));
  let negative = select((sign ^ sum.y) >= SIGN, mode == DOWN, opposed & eq64(sum, vec2u()));
  return round_wide(negative, magnitude64(sum), exponent, mode);
}

fn fadd_rounded(a: u32, b: u32, mode: u32) -> u32 { return ffma_rounded(a, bits(1.0), b, mode); }

fn fsub_rounded(a: u32, b: u32, mode: u32) -> u32 { return fadd_rounded(a, fneg(b), mode); }

fn fmul_rounded(a: u32, b: u32, mode: u32) -> u32 { return ffma_rounded(a, b, (a ^ b) & SIGN, mode); }

fn fdiv_rounded(a: u32, b: u32, mode: u32) -> u32 {
  let sign = (a ^ b) & SIGN;
  if !are_ordered(a, b) | ((fabs(a) == fabs(b)) & (is_zero(a) | !is_finite(a))) { return NAN; }
  if !is_finite(a) | is_zero(b) { return INFINITY | sign; }
  if is_zero(a) | !is_finite(b) { return sign; }
  let x = parts(a);
  let y = parts(b);
  // The device's quotient is so close that the remainder of one a little below it fits in a word.
  let guess = u32(f32(x.significand) / f32(y.significand) * 0x1p25f) - 64u;
  let remainder = (x.significand << 25u) - guess * y.significand;
  let quotient = ((guess + remainder / y.significand) << 1u) | u32(remainder % y.significand != 0u);
  return round_single(sign != 0u, quotient, x.exponent - y.exponent - 26, mode);
}

fn fsqrt_rounded(a: u32, mode: u32) -> u32 {
  if is_zero(a) | (a == INFINITY) { return a; }
  if a > INFINITY { return NAN; }
  let x = parts(a);
  let shift = 26u - u32(x.exponent & 1);
  // Only the low word of the square is kept, which is enough for its distance from a near square.
  let square = i32(x.significand << shift);
  var root = i32(sqrt(f32(x.significand) * f32(1u << shift)));
  root += (square - root * root) / (2 * root);
  let remainder = square - root * root;
  root += i32(remainder > 2 * root) - i32(remainder < 0);
  return round_single(false, u32(2 * root) | u32(square != root * root), ((x.exponent - i32(shift)) >> 1u) - 1, mode);
}

fn u_to_f_rounded(a: u32, mode: u32) -> u32 { return round_single(false, a, 0, mode); }

fn s_to_f_rounded(a: u32, mode: u32) -> u32 { return round_single(a >= SIGN, magnitude(a), 0, mode); }

fn u64_to_f_rounded(a: vec2u, mode: u32) -> u32 { return round_wide(false, a, 0, mode); }

fn s64_to_f_rounded(a: vec2u, mode: u32) -> u32 { return round_wide(a.y >= SIGN, magnitude64(a), 0, mode); }

fn f_to_half_rounded(a: u32, mode: u32) -> u32 {
  if !is_finite(a) { return select(((a & SIGN) >> 16u) | 0x7c00u, 0x7fffu, is_nan(a)); }
  let x = parts(a);
  return round_to(5u, 10u, a >= SIGN, x.significand, x.exponent, mode);
}

fn f_to_u64(a: u32) -> vec2u {
  if (a > INFINITY) | (a < bits(1.0)) { return vec2u(); }
  if a >= power_of_two(64) { return vec2(ALL_ONES); }
  return ushr64(vec2(0u, (a << 8u) | SIGN), 190u - (a >> 23u));
}

fn f_to_s64(a: u32) -> vec2u {
  let largest = select(vec2(ALL_ONES, ~SIGN), vec2(0u, SIGN), a >= SIGN);
  return negate_if64(a >= SIGN, umin64(f_to_u64(fabs(a)), largest));
}
