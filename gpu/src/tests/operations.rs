//! Each operation, on edge values and random ones.

use super::*;
use opscope_core::kernel::{
    BadAccess, Buffer, Op,
    Op::*,
    Rounding, Type, Width,
    wgsl::{self, Floats, Target},
};
use std::ops::ControlFlow;

const ROUNDINGS: [Rounding; 4] = [Rounding::Nearest, Rounding::Zero, Rounding::Down, Rounding::Up];

const EDGES: [u32; 22] = [
    0,
    1,
    2,
    31,
    32,
    63,
    0x7fff,
    0x007f_ffff,
    0x0080_0000,
    0x3300_0000,
    0x3380_0001,
    0x3f00_0000,
    0x3f80_0000,
    0x3f80_0001,
    0x4020_0000,
    0x477f_f000,
    0x4f00_0000,
    0x4f80_0000,
    0x5f00_0000,
    0x7f7f_ffff,
    0x7f80_0000,
    0x7fff_ffff,
];

#[derive(Clone, Copy, Debug)]
struct Case {
    op: Op,
    rounding: Rounding,
    operands: Type,
    result: Type,
    /// A constant in place of the second operand.
    factor: Option<f32>,
}

fn cases(ops: &[Op], roundings: &[Rounding], operands: Type) -> Vec<Case> {
    let case = |op: Op, rounding| Case { op, rounding, operands, result: op.result([operands; 3]), factor: None };
    ops.iter().flat_map(|&op| roundings.iter().map(move |&rounding| case(op, rounding))).collect()
}

fn giving(result: Type, cases: Vec<Case>) -> Vec<Case> {
    cases.into_iter().map(|case| Case { result, ..case }).collect()
}

/// Every pair of edge words, then words whose runs of ones and zeros make carries and ties likely.
fn samples(fit: fn(u32) -> u32) -> Vec<[u64; 3]> {
    let mut random = fastrand::Rng::with_seed(7);
    let edges: Vec<u32> = EDGES.into_iter().flat_map(|edge| [edge, edge | 1 << 31]).collect();
    let mut word = || match random.u8(..5) {
        0 => edges[random.usize(..edges.len())],
        1 => random.u32(..) & !0 << random.u32(..32),
        2 => random.u32(..) >> random.u32(..32),
        3 => random.u32(..) & 0x8380_0000 | 0x3c00_0000 | ((1 << random.u32(..23)) - random.u32(..2)),
        _ => random.u32(..),
    };
    let mut lows: Vec<[u32; 3]> = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b, 0])).collect();
    lows.iter_mut().for_each(|low| low[2] = word());
    while lows.len() < 8192 {
        let [a, b, c] = [word(), word(), word()];
        let near_product = (-f32::from_bits(fit(a)) * f32::from_bits(fit(b))).to_bits() ^ c & 3;
        lows.push([a, b, if lows.len().is_multiple_of(4) { near_product } else { c }]);
    }
    lows.into_iter().map(|low| low.map(|low| u64::from(fit(low)) | u64::from(word()) << 32)).collect()
}

/// A kernel that leaves two words for each case and sample.
fn kernel(cases: &[Case]) -> Kernel {
    let mut b = Builder::new("operations", BadAccess::Fault);
    let (input, output) = (own(&mut b, 0, 24), own(&mut b, 1, 8 * cases.len() as u32));
    let wide = [0, 8, 16].map(|offset| b.load(Width::B64, input.plus(offset)));
    let narrow = wide.map(|value| b.low(value));
    for (case, offset) in cases.iter().zip((0..).step_by(8)) {
        let mut args = if case.operands == Type::B64 { wide } else { narrow };
        if matches!(case.op, Shl | UShr | SShr) {
            args[1] = narrow[1];
        }
        if let Some(factor) = case.factor {
            args[1] = factor.into();
        }
        let result = match case.op.arity() {
            1 => b.convert(case.op, case.result, case.rounding, args[0]),
            arity => b.rounded(case.op, case.rounding, &args[..arity]),
        };
        let result = if case.result == Type::Bool { b.select(result, 1, 0) } else { result };
        b.store(if case.result == Type::B64 { Width::B64 } else { Width::B32 }, output.plus(offset), result);
    }
    b.finish().unwrap()
}

/// Panics on a wrong result. `tolerance` is relative, but absolute below 1.
fn compare(gpu: &mut Gpu, cases: &[Case], samples: &[[u64; 3]], floats: Floats, tolerance: f32) -> Result<(), Error> {
    let input = Buffer::new("operands", samples.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect());
    let output = Buffer::new("results", vec![0; 8 * cases.len() * samples.len()]);
    let block = samples.len().min(64) as u32;
    let launch = Launch::new([samples.len() as u32 / block, 1, 1], [block, 1, 1], vec![input, output]);
    let kernel = kernel(cases);
    let shader = wgsl::write(&kernel, &Target { floats, ..Target::of(&launch) }, None).unwrap();
    let found = block_on(gpu.run_shader(&shader, &launch, &mut |_, _| ControlFlow::Continue(())))?.unwrap();
    let expected = on_cpu(&kernel, &launch);
    assert_eq!(found.fault, None);
    for (index, (found, expected)) in found.buffers[1].words().zip(expected.buffers[1].words()).enumerate() {
        let (case, sample) = (cases[index / 2 % cases.len()], samples[index / 2 / cases.len()]);
        let [a, b] = [found, expected].map(f32::from_bits);
        let is_near = (a.is_nan() && b.is_nan()) || (a - b).abs() < tolerance * b.abs().clamp(1.0, f32::MAX);
        let is_right = found == expected || (case.op.gives_float() && is_near);
        assert!(is_right, "{case:?} of {sample:x?} gives {found:#x}, not {expected:#x}");
    }
    Ok(())
}

fn check(cases: &[Case]) {
    let Some(mut gpu) = gpu() else { return };
    compare(&mut gpu, cases, &samples(|word| word), Floats::UNKNOWN, 0.0).unwrap();
}

#[test]
fn integer_operations_agree() {
    let either_size = [
        Not, And, Or, Xor, Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SDiv, URem, SRem, UMin, SMin, UMax, SMax, Shl,
        UShr, SShr, Eq, Ne, ULt, ULe, SLt, SLe, FNeg, FAbs,
    ];
    let mut all = cases(&[CountOnes, LeadingZeros, ReverseBits, Pack], &ROUNDINGS[..1], Type::B32);
    all.extend([Type::B32, Type::B64].into_iter().flat_map(|ty| cases(&either_size, &ROUNDINGS[..1], ty)));
    check(&all);
}

#[test]
fn comparisons_and_conversions_agree() {
    check(
        &[
            cases(&[FEq, FNe, FLt, FLe, FMin, FMax, FToU, FToS, HalfToF], &ROUNDINGS[..1], Type::B32),
            cases(&[Round, UToF, SToF, FToHalf], &ROUNDINGS, Type::B32),
            giving(Type::B32, cases(&[UToF, SToF], &ROUNDINGS, Type::B64)),
            giving(Type::B64, cases(&[FToU, FToS], &ROUNDINGS[..1], Type::B32)),
        ]
        .concat(),
    );
}

#[test]
fn arithmetic_on_integers_agrees_in_every_rounding_direction() {
    check(
        &[cases(&[FAdd, FSub, FMul, Fma], &ROUNDINGS[1..], Type::B32), cases(&[FDiv, Sqrt], &ROUNDINGS, Type::B32)]
            .concat(),
    );
}

#[test]
fn the_devices_arithmetic_is_exact_or_refused() {
    let Some(mut gpu) = gpu() else { return };
    let mut cases = cases(&[Fma, FAdd, FSub, FMul, FDiv, Sqrt], &ROUNDINGS[..1], Type::B32);
    cases.extend([2.0, -0.125].map(|factor| Case { factor: Some(factor), ..cases[0] }));
    let ordinary = samples(|word| if word << 1 == 0 { word } else { word & 0x8fff_ffff | 0x3000_0000 });
    let extreme = samples(|word| word);
    for floats in [Floats::UNKNOWN, block_on(gpu.floats()).unwrap()] {
        compare(&mut gpu, &cases, &ordinary, floats, 0.0).unwrap();
        // One at a time, as a refusal of one would hide a wrong answer from another.
        for case in cases.chunks(1) {
            for sample in extreme.chunks(1).step_by(149) {
                let result = compare(&mut gpu, case, sample, floats, 0.0);
                assert!(matches!(result, Ok(()) | Err(Error::Refused(_))), "{result:?}");
            }
        }
    }
}

#[test]
fn a_device_that_may_flush_subnormals_is_refused_them() {
    let Some(mut gpu) = gpu() else { return };
    let refused = compare(&mut gpu, &cases(&[FAdd], &ROUNDINGS[..1], Type::B32), &[[1, 2, 0]], Floats::UNKNOWN, 0.0);
    assert!(refused.unwrap_err().to_string().contains("subnormals"));
}

#[test]
fn approximations_are_near_and_keep_their_special_values() {
    let Some(mut gpu) = gpu() else { return };
    let all = samples(|word| word);
    compare(&mut gpu, &cases(&[Exp2, Log2], &ROUNDINGS[..1], Type::B32), &all, Floats::UNKNOWN, 1e-4).unwrap();
    let angles =
        samples(
            |word| if (4.0..f32::INFINITY).contains(&f32::from_bits(word).abs()) { word & !(1 << 30) } else { word },
        );
    compare(&mut gpu, &cases(&[Sin, Cos], &ROUNDINGS[..1], Type::B32), &angles, Floats::UNKNOWN, 1e-3).unwrap();
}
