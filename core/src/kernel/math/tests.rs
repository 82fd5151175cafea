//! Operations against their definitions, and against other ways to compute them.

use super::{Op::*, Rounding::*, Type::*, *};
use alloc::vec::Vec;

fn singles() -> impl Iterator<Item = f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let edges = [0.0, 1.0, 0.5, 65504.0, 65520.0, 128.0, 149.5, 1e-45, 2.9802322e-8, f32::MAX, f32::INFINITY, f32::NAN];
    let any = (0..1500).map(move |n| {
        if n % 2 == 0 { f32::from_bits(random.u32(..)) } else { random.f32() * [2.0, 150.0, 4e5][n % 3] }
    });
    edges.into_iter().chain(any).flat_map(|x| [x, -x])
}

fn apply(op: Op, a: u64, b: u64) -> u64 {
    Operation::plain(op, B32).evaluate([a, b, 0])
}

#[test]
fn integer_operations_agree_with_rust() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut any = || [0, !0, 1 << 31, random.u32(..), random.u32(..) >> random.u32(..32)][random.usize(..5)];
    for (a, b) in (0..1000).map(|_| (any(), any())) {
        let (x, y) = (i64::from(a as i32), i64::from(b as i32));
        let expected = [
            (UDiv, a.checked_div(b)),
            (URem, a.checked_rem(b)),
            (SDiv, x.checked_div(y).map(|it| it as u32)),
            (SRem, x.checked_rem(y).map(|it| it as u32)),
            (UMulHigh, Some(((u64::from(a) * u64::from(b)) >> 32) as u32)),
            (SMulHigh, Some(((x * y) >> 32) as u32)),
            (LeadingZeros, Some(a.leading_zeros())),
        ];
        for (op, expected) in expected {
            assert_eq!(apply(op, a.into(), b.into()), u64::from(expected.unwrap_or(!0)), "{op:?} of {a} and {b}");
        }
    }
}

#[test]
fn elementary_functions_are_within_two_units_of_libm() {
    let exact = [libm::sin, libm::cos, libm::exp2, libm::log2];
    for (op, exact) in [Sin, Cos, Exp2, Log2].into_iter().zip(exact) {
        for x in singles() {
            let ours = f32::from_bits(apply(op, x.to_bits().into(), 0) as u32);
            let exact = exact(x.into()) as f32;
            let close = ours.to_bits().abs_diff(exact.to_bits()) <= if x == 0.0 { 0 } else { 2 };
            assert!(close || (ours.is_nan() && exact.is_nan()), "{op:?}({x:e}) = {ours:e}, not {exact:e}");
        }
    }
}

#[test]
fn a_fused_multiply_add_rounds_once() {
    let mut random = fastrand::Rng::with_seed(3);
    // Each product is a hair under half of the last place of its `c`, which an `f64` takes for a tie.
    let ties = [1.0, 1.5e-38, 3e-39, 1e-45, f32::MAX].map(|c: f32| {
        let c = f32::from_bits(c.to_bits() | 1);
        [
            (1.0 + f32::EPSILON) * 65536.0 * 65536.0 * (c - c.next_down()),
            (0.5 - f32::EPSILON / 2.0) / 65536.0 / 65536.0,
            c,
        ]
    });
    let values: Vec<_> = singles().collect();
    for [a, b, c] in ties.into_iter().chain((0..2000).map(|_| [(); 3].map(|()| values[random.usize(..values.len())]))) {
        let ours = Operation::plain(Fma, B32).evaluate([a, b, c].map(|x| x.to_bits().into())) as u32;
        let exact = libm::fmaf(a, b, c);
        assert!(ours == exact.to_bits() || (f32::from_bits(ours).is_nan() && exact.is_nan()), "{a:e} * {b:e} + {c:e}");
    }
}

#[test]
fn halves_agree_with_software_floats() {
    for x in singles() {
        let exact = rounding::evaluate(Operation::plain(FToHalf, B32), [x.to_bits().into(), 0, 0]);
        assert_eq!(apply(FToHalf, x.to_bits().into(), 0), exact, "{x:e}");
    }
    for half in (0..=0xffff).step_by(31).filter(|half| half & 0x7fff <= 0x7c00) {
        assert_eq!(apply(FToHalf, apply(HalfToF, half, 0), 0), half);
    }
}

#[test]
fn edge_cases_are_as_documented() {
    let bits = |x: f32| u64::from(x.to_bits());
    let check = |op, rounding, from, to, [a, b]: [u64; 2], expected| {
        assert_eq!(Operation { op, rounding, from, to }.evaluate([a, b, 0]), expected, "{op:?} {rounding:?}");
    };
    check(SDiv, Nearest, B32, B32, [1 << 31, 0xffff_ffff], 1 << 31);
    check(SRem, Nearest, B32, B32, [7, 0], 0xffff_ffff);
    check(Add, Nearest, B64, B64, [0xffff_ffff, 1], 1 << 32);
    check(SShr, Nearest, B64, B64, [1 << 63, 127], !0);
    check(SMulHigh, Nearest, B64, B64, [!0, 2], !0);
    check(FMin, Nearest, B32, B32, [bits(0.0), bits(-0.0)], bits(-0.0));
    check(FMax, Nearest, B32, B32, [bits(0.0), bits(-0.0)], bits(0.0));
    check(FMax, Nearest, B32, B32, [bits(-1.0), bits(f32::NAN)], bits(-1.0));
    check(FToS, Nearest, B32, B32, [bits(-3e9), 0], 1 << 31);
    check(FAdd, Up, B32, B32, [bits(1.0), bits(1e-30)], bits(1.0) + 1);
    check(FSub, Down, B32, B32, [bits(1.0), bits(1.0)], bits(-0.0));
    check(FMul, Zero, B32, B32, [bits(3e38), bits(2.0)], bits(f32::MAX));
    check(Sqrt, Up, B32, B32, [bits(2.0), 0], 0x3fb5_04f4);
    check(Sqrt, Zero, B64, B64, [2f64.to_bits(), 0], 0x3ff6_a09e_667f_3bcc);
    check(UToF, Zero, B64, B32, [!0, 0], 0x5f7f_ffff);
    check(FToHalf, Zero, B32, B32, [bits(1e9), 0], 0x7bff);
}
