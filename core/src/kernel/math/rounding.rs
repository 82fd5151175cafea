//! Float arithmetic in any rounding mode, done in software.

use super::{Op, Operation, Rounding, Type};
use rustc_apfloat::{
    Float, FloatConvert, Round,
    ieee::{Double, Half, Single},
};

/// Evaluates an operation that [`Op::rounds`].
pub(super) fn evaluate(Operation { op, rounding, from, to }: Operation, args: [u64; 3]) -> u64 {
    let round = match rounding {
        Rounding::Nearest => Round::NearestTiesToEven,
        Rounding::Zero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
    };
    let a = args[0];
    match (op, to) {
        (Op::FToHalf, _) if f32::from_bits(a as u32).is_nan() => 0x7fff,
        (Op::FToHalf, _) => convert::<Single, Half>(a, round),
        (Op::FToF, Type::B64) => convert::<Single, Double>(a, round),
        (Op::FToF, _) => convert::<Double, Single>(a, round),
        (Op::Sqrt, _) => square_root(a, from, rounding == Rounding::Up),
        (_, Type::B64) => arithmetic::<Double>(op, from, args, round),
        _ => arithmetic::<Single>(op, from, args, round),
    }
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u64, round: Round) -> u64 {
    From::from_bits(bits.into()).convert_r(round, &mut false).value.to_bits() as u64
}

fn arithmetic<F: Float>(op: Op, from: Type, args: [u64; 3], round: Round) -> u64 {
    let float = |index: usize| F::from_bits(args[index].into());
    let result = match op {
        Op::UToF => F::from_u128_r(args[0].into(), round),
        Op::SToF if from == Type::B64 => F::from_i128_r((args[0] as i64).into(), round),
        Op::SToF => F::from_i128_r((args[0] as i32).into(), round),
        Op::FAdd => float(0).add_r(float(1), round),
        Op::FSub => float(0).sub_r(float(1), round),
        Op::FMul => float(0).mul_r(float(1), round),
        Op::FDiv => float(0).div_r(float(1), round),
        _ => float(0).mul_add_r(float(1), float(2), round),
    };
    result.value.to_bits() as u64
}

/// Takes the nearest root, and moves to its neighbour if its square shows it to be on the wrong side.
fn square_root(bits: u64, ty: Type, up: bool) -> u64 {
    let (root, excess) = if ty == Type::B64 {
        let (square, root) = (f64::from_bits(bits), libm::sqrt(f64::from_bits(bits)));
        // Scaling keeps the difference from underflowing.
        let scale = if square < 1.0 { libm::scalbn(1.0, 300) } else { 1.0 };
        (root.to_bits(), libm::fma(root * scale, root * scale, -square * scale * scale))
    } else {
        let (square, root) = (f32::from_bits(bits as u32), libm::sqrtf(f32::from_bits(bits as u32)));
        (root.to_bits().into(), f64::from(root) * f64::from(root) - f64::from(square))
    };
    root + u64::from(up && excess < 0.0) - u64::from(!up && excess > 0.0)
}
