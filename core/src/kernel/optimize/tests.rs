//! The optimiser, and the interpreter's vector code, against a plain evaluation of random kernels.

use crate::kernel::{
    cpu::{Checks, run, tests::*},
    math::Operation,
    *,
};
use alloc::{vec, vec::Vec};
use fastrand::Rng;

const TYPES: [Type; 3] = [Type::Bool, Type::B32, Type::B64];

#[rustfmt::skip]
const OPS: &[Op] = { use Op::*; &[
    Copy, Copy, Copy, Copy, Select, Select, Not, And, Or, Xor, Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SDiv, URem, SRem,
    UMin, SMin, UMax, SMax, Shl, UShr, SShr, CountOnes, LeadingZeros, ReverseBits, Eq, Ne, ULt, ULe, SLt, SLe, FEq, FNe,
    FLt, FLe, FNeg, FAbs, FAdd, FSub, FMul, FDiv, Fma, Sqrt, FMin, FMax, Round, Exp2, Log2, Sin, Cos, Low, High, Pack,
    UToF, SToF, FToU, FToS, FToF, FToHalf, HalfToF,
]};

fn operand(random: &mut Rng, pool: &[Reg], ty: Type) -> Value {
    let constants = [0, 1, 4, !0, 1 << 31, 1.5f32.to_bits().into(), (-2.5f64).to_bits(), random.u64(..)];
    let regs: Vec<_> = pool.iter().filter(|reg| reg.ty() == ty).collect();
    if random.u8(..4) == 0 {
        Value::constant(ty, random.choice(constants).unwrap())
    } else {
        (*random.choice(regs).unwrap()).into()
    }
}

fn instruction(b: &mut Builder, random: &mut Rng, pool: &mut Vec<Reg>) {
    let op = *random.choice(OPS).unwrap();
    let mut any_type = || random.choice(TYPES).unwrap();
    let mut signatures = core::iter::repeat_with(|| ([any_type(), any_type(), any_type()], any_type()));
    let (types, result) = signatures.find(|&(types, result)| op.accepts(types, result)).unwrap();
    let args = super::super::build::padded(&types.map(|ty| operand(random, pool, ty))[..op.arity()]);
    let roundings = [Rounding::Nearest, Rounding::Nearest, Rounding::Zero, Rounding::Down, Rounding::Up];
    let rounding = if op.rounds() { random.choice(roundings).unwrap() } else { Rounding::Nearest };
    let dst = b.reg(result);
    b.push(Inst::Compute { dst, op, rounding, args });
    let mut value = dst.into();
    if op.gives_float() {
        let is_nan = b.fne(dst, dst);
        value = b.select(is_nan, Value::constant(result, !0), dst);
    }
    match operand(random, pool, result) {
        Value::Reg(old) => b.set(old, value),
        Value::Const(..) => pool.extend(value.reg()),
    }
}

/// Blocks that jump anywhere, a bounded number of times, and then a digest of every register.
fn random_body(b: &mut Builder, index: Value, random: &mut Rng) -> Value {
    let mut pool: Vec<_> = TYPES.iter().cycle().take(7).map(|&ty| b.reg(ty)).collect();
    let (seed, turns) = (b.mul(index, 0x9e37_79b9u32), b.reg(Type::B32));
    b.set(pool[1], seed);
    let blocks: Vec<_> = (0..6).map(|_| b.block()).collect();
    for (place, &block) in blocks.iter().enumerate() {
        b.fall_into(block);
        (0..random.u8(..10)).for_each(|_| instruction(b, random, &mut pool));
        let (target, mut condition) = (random.usize(..blocks.len()), operand(random, &pool, Type::Bool));
        if target <= place {
            let turn = b.add(turns, 1);
            b.set(turns, turn);
            let may_loop = b.ult(turn, 5);
            condition = b.and(condition, may_loop);
        }
        b.jump_if(condition, blocks[target]);
    }
    pool.into_iter().fold(0.into(), |digest, reg| {
        let words = match reg.ty() {
            Type::Bool => [b.select(reg, 3, 7), 0.into()],
            Type::B32 => [reg.into(), 0.into()],
            Type::B64 => [b.low(reg), b.high(reg)],
        };
        words.into_iter().fold(digest, |digest, word| {
            let spread = b.mul(digest, 31);
            b.add(spread, word)
        })
    })
}

/// What one invocation stores, found one instruction at a time.
fn evaluate(kernel: &Kernel, index: u64) -> u32 {
    let (mut regs, mut block) = (vec![0; kernel.registers.len()], &kernel.blocks[0]);
    let read = |regs: &[u64], value| match value {
        Value::Reg(reg) => regs[reg.index()],
        Value::Const(Type::Bool, bits) => bits * 0xffff_ffff,
        Value::Const(_, bits) => bits,
    };
    loop {
        for &inst in &block.insts {
            match inst {
                Inst::Compute { dst, op, rounding, args } => {
                    let operation = Operation { op, rounding, from: args[0].ty(), to: dst.ty() };
                    regs[dst.index()] = operation.evaluate(args.map(|arg| read(&regs, arg)));
                }
                Inst::Builtin { dst, .. } => regs[dst.index()] = index,
                Inst::Store { value, .. } => return read(&regs, value) as u32,
                _ => {}
            }
        }
        let skipped = block.end.operand().map_or(0, |condition| usize::from(read(&regs, condition) == 0));
        block = &kernel.blocks[block.end.successors().nth(skipped).unwrap().index()];
    }
}

#[test]
fn random_kernels_give_what_their_instructions_say() {
    for seed in 0..60 {
        let kernel = kernel(|b, index| random_body(b, index, &mut Rng::with_seed(seed)));
        assert_eq!(kernel.optimized().validate(), Ok(()));
        let outcome = run(&kernel, launch(1, 12), if seed % 4 == 0 { Checks::On } else { Checks::Off }).unwrap();
        let expected: Vec<_> = (0..12).map(|index| evaluate(&kernel, index)).collect();
        assert_eq!(outcome.buffers[0].words().collect::<Vec<_>>(), expected, "seed {seed}");
    }
}

/// A loop with a constant counter, which lanes may skip part of or leave early.
fn counted_loop(b: &mut Builder, index: Value, random: &mut Rng) -> Value {
    let mut pool: Vec<_> = TYPES.iter().cycle().take(7).map(|&ty| b.reg(ty)).collect();
    let (counter, turns) = (b.reg(Type::B32), random.u32(1..6));
    b.set(pool[1], index);
    b.set(counter, 0);
    b.repeat(|b, after| {
        let (head, next, done) = (b.current_block(), b.add(counter, 1), b.eq(counter, turns));
        b.set(counter, next);
        b.jump_if(done, after);
        b.set(pool[4], counter);
        for target in [head, after] {
            (0..random.u8(..4)).for_each(|_| instruction(b, random, &mut pool));
            let leaves = b.ult(pool[1], pool[4]);
            b.jump_if(leaves, target);
        }
    });
    let mixed = b.mul(pool[1], 31);
    let mixed = b.add(mixed, pool[4]);
    b.xor(mixed, counter)
}

#[test]
fn unrolled_loops_give_what_their_instructions_say() {
    for seed in 0..100 {
        let (kernel, launch) = (kernel(|b, index| counted_loop(b, index, &mut Rng::with_seed(seed))), launch(1, 12));
        assert!(kernel.specialized(&launch).loop_ends().iter().all(Option::is_none), "seed {seed}");
        let expected: Vec<_> = (0..12).map(|index| evaluate(&kernel, index)).collect();
        assert!(run(&kernel, launch, Checks::Off).unwrap().buffers[0].words().eq(expected), "seed {seed}");
    }
}

#[test]
fn what_all_workgroups_share_is_in_the_prelude() {
    let kernel = kernel(|b, index| {
        let size = b.builtin(Builtin::GroupSize(0));
        b.sub(size, index)
    });
    let prelude = &kernel.specialized(&launch(40, 12)).blocks[0].insts;
    assert!(matches!(prelude[..], [Inst::Builtin { .. }, Inst::Compute { op: Op::Sub, .. }]));
    let found = run(&kernel, launch(40, 12), Checks::Off).unwrap().buffers.remove(0);
    assert!(found.words().eq((0..480).map(|place| 12 - place % 12)));
}

#[test]
fn moves_repeats_and_constant_branches_cost_nothing() {
    let plain = kernel(|b, index| b.add(index, index));
    let wordy = kernel(|b, index| {
        let (result, wide) = (b.reg(Type::B32), b.widen(index, true));
        let (same, five) = (b.low(wide), b.add(2, 3));
        let (always, sum) = (b.ult(4, five), b.add(index, index));
        b.set(result, sum);
        b.if_then(always, |b| {
            let again = b.add(same, index);
            b.set(result, again);
        });
        result.into()
    });
    let size = |kernel: &Kernel| kernel.optimized().blocks.iter().map(|block| block.insts.len()).collect::<Vec<_>>();
    assert_eq!(size(&wordy), size(&plain));
}
