// Operations on the bits of an f32 that use the device's arithmetic.

const INFINITY = 0x7f800000u;

const NAN = 0x7fffffffu;

const SMALLEST_NORMAL = 0x00800000u;

fn bits(a: f32) -> u32 { return bitcast<u32>(a); }

// The driver cannot see that `launch.zero` is 0, so it cannot fuse or reorder arithmetic across this.
fn float(a: u32) -> f32 { return bitcast<f32>(a ^ launch.zero); }

fn fneg(a: u32) -> u32 { return a ^ SIGN; }

fn fabs(a: u32) -> u32 { return a & ~SIGN; }

fn fneg64(a: vec2u) -> vec2u { return vec2(a.x, fneg(a.y)); }

fn fabs64(a: vec2u) -> vec2u { return vec2(a.x, fabs(a.y)); }

fn is_nan(a: u32) -> bool { return i32(fabs(a)) > i32(INFINITY); }

fn is_finite(a: u32) -> bool { return is_below(a, INFINITY); }

fn is_zero(a: u32) -> bool { return fabs(a) == 0u; }

fn is_below(a: u32, bound: u32) -> bool { return i32(fabs(a)) < i32(bound); }

fn power_of_two(exponent: i32) -> u32 { return u32(exponent + 127) << 23u; }

fn fadd(a: u32, b: u32) -> u32 { return bits(float(a) + float(b)); }

fn fsub(a: u32, b: u32) -> u32 { return bits(float(a) + float(fneg(b))); }

fn fmul(a: u32, b: u32) -> u32 { return bits(float(a) * float(b)); }

fn fdiv(a: u32, b: u32) -> u32 { return bits(float(a) / float(b)); }

fn ffma(a: u32, b: u32, c: u32) -> u32 { return bits(fma(float(a), float(b), float(c))); }

fn fsqrt(a: u32) -> u32 { return bits(sqrt(float(a))); }

// Comparisons are made on integers, because WGSL may assume that no float is NaN or subnormal.
fn rank(a: u32) -> i32 { return select(i32(a), -i32(fabs(a)), i32(a) < 0); }

fn are_ordered(a: u32, b: u32) -> bool { return !is_nan(max(fabs(a), fabs(b))); }

fn feq(a: u32, b: u32) -> bool { return are_ordered(a, b) & (rank(a) == rank(b)); }

fn fne(a: u32, b: u32) -> bool { return !feq(a, b); }

fn flt(a: u32, b: u32) -> bool { return are_ordered(a, b) & (rank(a) < rank(b)); }

fn fle(a: u32, b: u32) -> bool { return are_ordered(a, b) & (rank(a) <= rank(b)); }

// Like `rank`, but with -0 below +0.
fn strict_rank(a: u32) -> i32 { return i32(a ^ (u32(i32(a) >> 31u) >> 1u)); }

fn fmin(a: u32, b: u32) -> u32 { return select(b, a, is_nan(b) | (!is_nan(a) & (strict_rank(a) < strict_rank(b)))); }

fn fmax(a: u32, b: u32) -> u32 { return select(b, a, is_nan(b) | (!is_nan(a) & (strict_rank(a) > strict_rank(b)))); }

// A float that rounds to the same whole number as `a`, and is not subnormal.
fn not_subnormal(a: u32) -> f32 { return float(a | select(0u, SMALLEST_NORMAL, is_tiny(a, SMALLEST_NORMAL))); }

fn whole(a: u32, rounded: f32) -> u32 { return select(a, bits(rounded) | (a & SIGN), is_below(a, power_of_two(23))); }

fn fround(a: u32) -> u32 { return whole(a, round(float(a))); }

fn ftrunc(a: u32) -> u32 { return whole(a, trunc(float(a))); }

fn ffloor(a: u32) -> u32 { return whole(a, floor(not_subnormal(a))); }

fn fceil(a: u32) -> u32 { return whole(a, ceil(not_subnormal(a))); }

fn fexp2(a: u32) -> u32 {
  if is_nan(a) { return NAN; }
  if rank(a) >= rank(bits(128.0)) { return INFINITY; }
  // A subnormal result is a count of the smallest one.
  let subnormal = rank(a) < rank(bits(-126.0));
  let power = exp2(float(fmax(a, bits(-160.0))) + select(0.0, 149.0, subnormal));
  return select(bits(power), u32(round(power)), subnormal);
}

fn flog2(a: u32) -> u32 {
  if is_zero(a) { return fneg(INFINITY); }
  if a >= INFINITY { return select(NAN, a, a == INFINITY); }
  let subnormal = a < SMALLEST_NORMAL;
  return bits(log2(select(float(a), f32(i32(a)), subnormal)) - select(0.0, 149.0, subnormal));
}

fn fsin(a: u32) -> u32 { return select(NAN, bits(sin(float(a))), is_finite(a)); }

fn fcos(a: u32) -> u32 { return select(NAN, bits(cos(float(a))), is_finite(a)); }

// Both halves convert exactly, so only the sum rounds.
fn from_halves(high: i32, low: u32) -> u32 { return fadd(bits(f32(high) * 65536.0), bits(f32(i32(low & 0xffffu)))); }

fn u_to_f(a: u32) -> u32 { return from_halves(i32(a >> 16u), a); }

fn s_to_f(a: u32) -> u32 { return from_halves(i32(a) >> 16u, a); }

fn f_to_u(a: u32) -> u32 {
  return select(select(ALL_ONES, u32(float(a)), a < power_of_two(32)), 0u, a > INFINITY);
}

fn f_to_s(a: u32) -> u32 {
  let limit = select(~SIGN + (a >> 31u), 0u, is_nan(a));
  return select(limit, u32(i32(float(a))), is_below(a, power_of_two(31)));
}

fn half_to_f(a: u32) -> u32 {
  let size = a & 0x7fffu;
  let normal = (size << 13u) + select(112u << 23u, 224u << 23u, size >= 0x7c00u);
  return select(normal, bits(f32(i32(size)) * 0x1p-24f), size < 0x400u) | ((a << 16u) & SIGN);
}

fn is_tiny(a: u32, bound: u32) -> bool { return !is_zero(a) & is_below(a, bound); }

// The `_checked` operations are for a device that flushes subnormals: they notice when that could show.
fn fadd_checked(a: u32, b: u32) -> u32 {
  let sum = fadd(a, b);
  doubt_if(is_below(sum, power_of_two(-100)) & ((fabs(a) != fabs(b)) | is_tiny(a, SMALLEST_NORMAL)), OUT_OF_FLOAT_RANGE);
  return sum;
}

fn fsub_checked(a: u32, b: u32) -> u32 { return fadd_checked(a, fneg(b)); }

fn fmul_checked(a: u32, b: u32) -> u32 {
  let product = fmul(a, b);
  doubt_if(!is_zero(a) & !is_zero(b) & (is_zero(product) | (is_nan(product) & are_ordered(a, b))), OUT_OF_FLOAT_RANGE);
  return product;
}

// Notices when bits of a * b that count towards a * b + c are too small for the device.
fn check_fma(a: u32, b: u32, c: u32) {
  let least = select(-100, -78, FLUSHES_SUBNORMALS);
  let small_product = !is_zero(a) & !is_zero(b) & is_below(fmul(a, b), power_of_two(least));
  var lost = small_product & is_below(c, power_of_two(least + 28));
  if FLUSHES_SUBNORMALS {
    let bound = power_of_two(-100);
    lost |= is_tiny(a, bound) | is_tiny(b, bound) | is_tiny(c, bound);
  }
  doubt_if(lost, OUT_OF_FLOAT_RANGE);
}

fn ffma_checked(a: u32, b: u32, c: u32) -> u32 {
  check_fma(a, b, c);
  return ffma(a, b, c);
}

// a * b + c where b is a power of two, so that the product is exact unless it leaves the range.
fn ffma_scaled(a: u32, b: u32, c: u32) -> u32 {
  let product = fmul(a, b);
  let is_normal = fabs(product) - 2u * SMALLEST_NORMAL < INFINITY - 2u * SMALLEST_NORMAL;
  doubt_if(!is_normal & is_tiny(a, INFINITY), OUT_OF_FLOAT_RANGE);
  if FLUSHES_SUBNORMALS { return fadd_checked(product, c); }
  return fadd(product, c);
}

// What `sum`, the rounded a + b, leaves out (Knuth).
fn sum_error(a: u32, b: u32, sum: u32) -> u32 {
  let b_in_sum = float(bits(float(sum) - float(a)));
  let a_in_sum = float(bits(float(sum) - b_in_sum));
  return fadd(bits(float(a) - a_in_sum), bits(float(b) - b_in_sum));
}

// What `product`, the rounded a * b, leaves out (Dekker). Halves of 12 bits multiply exactly.
fn product_error(a: u32, b: u32, product: u32) -> u32 {
  let high = vec2(float(a & 0xfffff000u), float(b & 0xfffff000u));
  let low = vec2(float(bits(float(a) - high.x)), float(bits(float(b) - high.y)));
  var error = float(bits(high.x * high.y - float(product)));
  error = float(bits(error + high.x * low.y));
  error = float(bits(error + low.x * high.y));
  return bits(error + low.x * low.y);
}

// a * b + c with one rounding, for a device whose `fma` rounds twice (Boldo and Melquiond).
fn ffma_emulated(a: u32, b: u32, c: u32) -> u32 {
  check_fma(a, b, c);
  let product = fmul(a, b);
  let sum = fadd(product, c);
  let errors = vec2(sum_error(product, c, sum), product_error(a, b, product));
  let rest = fadd(errors.x, errors.y);
  let lost = sum_error(errors.x, errors.y, rest);
  // Rounding the rest to an odd number keeps the last addition from seeing a false tie.
  let odd_rest = select((rest - ((rest ^ lost) >> 31u)) | 1u, rest, is_zero(lost));
  let finite = is_finite(rest);
  doubt_if(!finite & is_finite(max(fabs(a), fabs(b))) & (is_finite(c) | !is_finite(product)), OUT_OF_FLOAT_RANGE);
  return select(sum, fadd(sum, odd_rest), finite & !is_zero(rest));
}
