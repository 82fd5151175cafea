//! Tries out a device's `f32` arithmetic, since WebGPU has no way to ask about it.

use crate::{Error, device::Device, dispatch};
use opscope_core::kernel::{
    Address, BadAccess, Buffer, Builder, Builtin, Launch, Op, Width,
    wgsl::{self, Floats, Target},
};
use std::ops::ControlFlow;

/// A device that rounds a quotient twice gets about one in four wrong, so this many cannot all be luck.
const SAMPLES: u32 = 256;

/// In this many of the first samples, some operands are subnormal.
const SUBNORMAL_SAMPLES: u32 = 32;

type Reference = fn([f32; 3]) -> f32;

/// Each operation, and what IEEE 754 makes of it.
const OPERATIONS: [(Op, Reference); 5] = [
    (Op::FAdd, |[a, b, _]| a + b),
    (Op::FMul, |[a, b, _]| a * b),
    (Op::Fma, |[a, b, c]| a.mul_add(b, c)),
    (Op::FDiv, |[a, b, _]| a / b),
    (Op::Sqrt, |[a, _, _]| a.sqrt()),
];

/// Operands with scrambled fractions.
fn operands(sample: u32) -> [f32; 3] {
    [0, 1, 2].map(|operand| {
        let fraction = (3 * sample + operand + 1).pow(2).wrapping_mul(0x9e37_79b9) >> 9;
        let is_subnormal = sample < SUBNORMAL_SAMPLES && sample >> operand & 1 == 1;
        f32::from_bits(fraction | if is_subnormal { 0 } else { (126 + sample % 3) << 23 })
    })
}

pub async fn floats(device: &mut Device) -> Result<Floats, Error> {
    let mut b = Builder::new("probe", BadAccess::Ignore);
    let sample = b.builtin(Builtin::GroupId(0));
    let (input, output) = (b.mul(sample, 12), b.mul(sample, 4 * OPERATIONS.len() as u32));
    let values = [0, 4, 8].map(|offset| b.load(Width::B32, Address::buffer(0, input).plus(offset)));
    for ((op, _), offset) in OPERATIONS.into_iter().zip((0..).step_by(4)) {
        let result = b.op(op, &values[..op.arity()]);
        b.store(Width::B32, Address::buffer(1, output).plus(offset), result);
    }
    let inputs = Buffer::from_words("operands", (0..SAMPLES).flat_map(operands).map(f32::to_bits));
    let outputs = Buffer::new("results", vec![0; 4 * OPERATIONS.len() * SAMPLES as usize]);
    let launch = Launch::new([SAMPLES, 1, 1], [1; 3], vec![inputs, outputs]);
    let target = Target { floats: Floats::TRUSTED, ..Target::of(&launch) };
    let shader = b.finish().and_then(|kernel| wgsl::write(&kernel, &target, None)).map_err(Error::refused)?;
    let Some(outcome) = dispatch::run(device, &shader, &launch, &mut |_, _| ControlFlow::Continue(())).await? else {
        return Ok(Floats::UNKNOWN);
    };

    let results: Vec<u32> = outcome.buffers[1].words().collect();
    let is_right = |operation: usize, first_sample: u32| {
        let expected = (first_sample..SAMPLES).map(|sample| OPERATIONS[operation].1(operands(sample)).to_bits());
        let found = results.iter().skip(operation).step_by(OPERATIONS.len()).skip(first_sample as usize);
        expected.eq(found.copied())
    };
    let keeps_subnormals = is_right(0, 0) && is_right(1, 0);
    Ok(Floats {
        keeps_subnormals,
        fuses: is_right(2, if keeps_subnormals { 0 } else { SUBNORMAL_SAMPLES }),
        rounds_quotients: is_right(3, 0) && is_right(4, 0),
    })
}
