// Integer operations whose WGSL namesakes differ or are missing. A 64-bit value is vec2(low, high).

const ALL_ONES = 0xffffffffu;

const SIGN = 0x80000000u;

// Keeps an operation on constants from being evaluated early, where overflow is a compile error.
fn at_run_time(a: u32) -> u32 { return a; }

fn negate_if(negate: bool, a: u32) -> u32 { return select(a, 0u - a, negate); }

fn magnitude(a: u32) -> u32 { return negate_if(a >= SIGN, a); }

fn udiv(a: u32, b: u32) -> u32 { return select(a / b, ALL_ONES, b == 0u); }

fn urem(a: u32, b: u32) -> u32 { return select(a % b, ALL_ONES, b == 0u); }

fn sdiv(a: u32, b: u32) -> u32 {
  return select(negate_if((a ^ b) >= SIGN, magnitude(a) / magnitude(b)), ALL_ONES, b == 0u);
}

fn srem(a: u32, b: u32) -> u32 {
  return select(negate_if(a >= SIGN, magnitude(a) % magnitude(b)), ALL_ONES, b == 0u);
}

fn umul_high(a: u32, b: u32) -> u32 {
  let low = (a & 0xffffu) * (b & 0xffffu);
  let middle = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
  let other_middle = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other_middle >> 16u);
}

fn smul_high(a: u32, b: u32) -> u32 {
  return umul_high(a, b) - select(0u, b, a >= SIGN) - select(0u, a, b >= SIGN);
}

fn add64(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2(low, a.y + b.y + u32(low < a.x));
}

fn sub64(a: vec2u, b: vec2u) -> vec2u { return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn widening_mul(a: u32, b: u32) -> vec2u { return vec2(a * b, umul_high(a, b)); }

fn mul64(a: vec2u, b: vec2u) -> vec2u { return widening_mul(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x); }

fn umul_high64(a: vec2u, b: vec2u) -> vec2u {
  let middle = add64(widening_mul(a.y, b.x), vec2(umul_high(a.x, b.x), 0u));
  let other_middle = add64(widening_mul(a.x, b.y), vec2(middle.x, 0u));
  return add64(add64(widening_mul(a.y, b.y), vec2(middle.y, 0u)), vec2(other_middle.y, 0u));
}

fn smul_high64(a: vec2u, b: vec2u) -> vec2u {
  return sub64(sub64(umul_high64(a, b), select(vec2u(), b, a.y >= SIGN)), select(vec2u(), a, b.y >= SIGN));
}

fn eq64(a: vec2u, b: vec2u) -> bool { return all(a == b); }

fn ne64(a: vec2u, b: vec2u) -> bool { return any(a != b); }

fn ult64(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }

fn ule64(a: vec2u, b: vec2u) -> bool { return !ult64(b, a); }

fn slt64(a: vec2u, b: vec2u) -> bool { return ult64(a ^ vec2(0u, SIGN), b ^ vec2(0u, SIGN)); }

fn sle64(a: vec2u, b: vec2u) -> bool { return !slt64(b, a); }

fn umin64(a: vec2u, b: vec2u) -> vec2u { return select(b, a, ult64(a, b)); }

fn umax64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, ult64(a, b)); }

fn smin64(a: vec2u, b: vec2u) -> vec2u { return select(b, a, slt64(a, b)); }

fn smax64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, slt64(a, b)); }

fn shl64(a: vec2u, count: u32) -> vec2u {
  let n = count & 31u;
  let shifted = vec2(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
  return select(shifted, vec2(0u, shifted.x), (count & 32u) != 0u);
}

fn ushr64(a: vec2u, count: u32) -> vec2u {
  let n = count & 31u;
  let shifted = vec2((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
  return select(shifted, vec2(shifted.y, 0u), (count & 32u) != 0u);
}

fn sshr64(a: vec2u, count: u32) -> vec2u {
  let fill = vec2(u32(i32(a.y) >> 31u));
  return ushr64(a ^ fill, count) ^ fill;
}

fn negate_if64(negate: bool, a: vec2u) -> vec2u { return select(a, sub64(vec2u(), a), negate); }

fn magnitude64(a: vec2u) -> vec2u { return negate_if64(a.y >= SIGN, a); }

fn leading_zeros64(a: vec2u) -> u32 { return countLeadingZeros(a.y) + select(0u, countLeadingZeros(a.x), a.y == 0u); }

// The quotient in xy and the remainder in zw.
fn long_division(a: vec2u, b: vec2u) -> vec4u {
  if (a.y | b.y) == 0u { return vec4(a.x / b.x, 0u, a.x % b.x, 0u); }
  var quotient = vec2u();
  var remainder = a;
  for (var bit = i32(leading_zeros64(b)) - i32(leading_zeros64(a)); bit >= 0; bit--) {
    let part = shl64(b, u32(bit));
    let fits = ule64(part, remainder);
    remainder = select(remainder, sub64(remainder, part), fits);
    quotient = shl64(quotient, 1u) | vec2(u32(fits), 0u);
  }
  return vec4(quotient, remainder);
}

fn unless_by_zero(result: vec2u, divisor: vec2u) -> vec2u {
  return select(result, vec2(ALL_ONES), eq64(divisor, vec2u()));
}

fn udiv64(a: vec2u, b: vec2u) -> vec2u { return unless_by_zero(long_division(a, b).xy, b); }

fn urem64(a: vec2u, b: vec2u) -> vec2u { return unless_by_zero(long_division(a, b).zw, b); }

fn sdiv64(a: vec2u, b: vec2u) -> vec2u {
  return unless_by_zero(negate_if64((a.y ^ b.y) >= SIGN, long_division(magnitude64(a), magnitude64(b)).xy), b);
}

fn srem64(a: vec2u, b: vec2u) -> vec2u {
  return unless_by_zero(negate_if64(a.y >= SIGN, long_division(magnitude64(a), magnitude64(b)).zw), b);
}
