//! Random programs with any branches, every memory, barriers and warp instructions, and no races.

use super::*;
use crate::Arithmetic;
use fastrand::Rng;
use opscope_core::kernel::*;

const REGISTERS: usize = 4;

/// The most blocks that an invocation runs.
const STEPS: u32 = 12;

/// How the invocations of a program wait for each other. A mixture could deadlock.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Waits {
    Never,
    AtBarriers,
    ForLanesInStep,
    ForMembers(WarpOp),
}

struct Generator {
    b: Builder,
    random: Rng,
    waits: Waits,
    /// The first differs between workgroups only.
    registers: [Reg; REGISTERS],
    local_bytes: u32,
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn value(&mut self) -> Value {
        match self.random.usize(..=REGISTERS) {
            REGISTERS => (self.random.u32(..) >> self.random.u32(..32)).into(),
            index => self.registers[index].into(),
        }
    }

    fn warp_op(&mut self) -> WarpOp {
        self.pick(&[WarpOp::Ballot, WarpOp::Shuffle, WarpOp::Match, WarpOp::Reduce(Op::Add), WarpOp::Reduce(Op::SMin)])
    }

    fn statement(&mut self) {
        let (x, y) = (self.value(), self.value());
        let result = match self.random.u8(..7) {
            0 => {
                let op = self.pick(&[Op::Add, Op::Sub, Op::Mul, Op::SDiv, Op::URem, Op::SMax, Op::Shl, Op::SShr]);
                self.b.op(op, &[x, y])
            }
            1 => {
                let op = self.pick(&[Op::FAdd, Op::FMul, Op::Fma, Op::FMin]);
                let floats = [x, y, x].map(|value| self.b.s_to_f(value));
                self.b.op(op, &floats[..op.arity()])
            }
            2 => self.store_and_load(x, y),
            3 => {
                let (op, offset) = self.pick(&[(Op::Add, 0), (Op::SMax, 4), (Op::Xor, 8)]);
                self.b.atomic(AtomicOp::Apply(op), Address::buffer(1, offset), x);
                y
            }
            _ => self.exchange(x, y),
        };
        let dst = self.registers[self.random.usize(1..REGISTERS)];
        let mixed = self.b.xor(dst, result);
        self.b.set(dst, mixed);
    }

    /// Uses two bytes that are the invocation's own, in a memory that `choice` picks.
    fn store_and_load(&mut self, choice: Value, value: Value) -> Value {
        let b = &mut self.b;
        let (lane, global) = (b.builtin(Builtin::LocalIndex), global_index(b));
        let [low_bit, is_local, is_shared] = [1, 2, 4].map(|bit| b.and(choice, bit));
        let [is_local, is_shared] = [is_local, is_shared].map(|bit| b.ne(bit, 0));
        let (slot, segment) = (b.urem(choice, self.local_bytes / 2), b.select(is_shared, SHARED_SEGMENT, 2));
        let other_slot = b.select(is_shared, lane, global);
        let (slot, segment) = (b.select(is_local, slot, other_slot), b.select(is_local, LOCAL_SEGMENT, segment));
        let pair = Address::new(Space::Generic(segment), b.mul(slot, 2));
        let byte = Address { offset: b.add(pair.offset, low_bit), ..pair };
        b.store(Width::B8, byte, value);
        b.load(Width::B16, pair)
    }

    fn exchange(&mut self, value: Value, lane: Value) -> Value {
        let (op, members) = match self.waits {
            Waits::Never => return self.b.add(value, lane),
            Waits::AtBarriers => {
                let b = &mut self.b;
                let (own, size) = (b.builtin(Builtin::LocalIndex), b.builtin(Builtin::GroupSize(0)));
                let [own, other] = [own, b.urem(lane, size)].map(|index| Address::new(Space::Shared, b.mul(index, 4)));
                b.store(Width::B32, own.plus(128), value);
                b.push(Inst::Barrier);
                let found = b.load(Width::B32, other.plus(128));
                b.push(Inst::Barrier);
                return found;
            }
            Waits::ForLanesInStep => (self.warp_op(), None),
            Waits::ForMembers(op) => {
                let index = self.b.builtin(Builtin::LocalIndex);
                let half = self.b.and(index, 16);
                (op, Some(self.b.shl(0xffff, half)))
            }
        };
        match op {
            WarpOp::Shuffle => self.b.shuffle(value, lane, members),
            WarpOp::Ballot => {
                let vote = self.b.slt(value, lane);
                self.b.warp(op, vote, members)
            }
            _ => {
                let few_values = self.b.urem(value, 5);
                self.b.warp(op, few_values, members)
            }
        }
    }
}

fn program(seed: u64) -> (Kernel, Launch) {
    let mut b = Builder::new("random", BadAccess::Fault);
    let mut random = Rng::with_seed(seed);
    let (size, local_bytes) = (random.u32(1..=64), if random.bool() { 16 } else { 1024 });
    b.allocate_shared(128 + 4 * size, 4);
    b.allocate_local(local_bytes, 4);
    let registers = [(); REGISTERS].map(|()| b.reg(Type::B32));
    let (group, output) = (b.builtin(Builtin::GroupId(0)), own(&mut b, 0, 4 * REGISTERS as u32));
    b.set(registers[0], group);
    for (&register, offset) in registers.iter().zip((0..).step_by(4)).skip(1) {
        let first = b.load(Width::B32, output.plus(offset));
        b.set(register, first);
    }
    let mut g = Generator { b, random, waits: Waits::Never, registers, local_bytes };
    g.waits =
        [Waits::Never, Waits::AtBarriers, Waits::ForLanesInStep, Waits::ForMembers(g.warp_op())][seed as usize % 4];
    let branches_on = if seed.is_multiple_of(3) { &registers[..1] } else { &registers[..] };

    let (steps, end) = (g.b.reg(Type::B32), g.b.block());
    let blocks: Vec<BlockId> = (0..g.random.usize(2..6)).map(|_| g.b.block()).collect();
    g.b.jump(blocks[0]);
    for (index, &block) in blocks.iter().enumerate() {
        g.b.switch_to(block);
        (0..2).for_each(|_| g.statement());
        let (taken, stirred) = (g.b.add(steps, 1), g.b.mul(registers[0], 0x2c92_77b5));
        let stirred = g.b.add(stirred, seed as u32);
        g.b.set(steps, taken);
        g.b.set(registers[0], stirred);
        let is_over = g.b.ule(STEPS, steps);
        g.b.jump_if(is_over, end);
        let (source, next, others) = (g.pick(branches_on), blocks.get(index + 1), [(); 2].map(|()| g.pick(&blocks)));
        let (value, default) = (g.b.urem(source, 3), next.copied().unwrap_or(end));
        let condition = g.b.eq(value, 0);
        g.b.end(match g.random.u8(..3) {
            0 => Terminator::Switch { value, cases: vec![(0, others[0]), (1, others[1])], default },
            _ => Terminator::Branch { condition, then: others[0], otherwise: default },
        });
    }
    g.b.switch_to(end);
    registers
        .iter()
        .zip((0..).step_by(4))
        .for_each(|(&register, offset)| g.b.store(Width::B32, output.plus(offset), register));

    let invocations = 3 * size as usize;
    let buffers = vec![
        Buffer::from_words("registers", (0..REGISTERS * invocations).map(|_| g.random.u32(..))),
        Buffer::from_words("totals", [0; 3]),
        Buffer::new("bytes", vec![0; 2 * invocations]),
    ];
    (g.b.finish().unwrap(), Launch::new([3, 1, 1], [size, 1, 1], buffers))
}

#[test]
fn both_engines_agree_on_random_programs() {
    let Some(mut gpu) = gpu() else { return };
    let count = std::env::var("OPSCOPE_PROGRAMS").map_or(12, |count| count.parse().unwrap());
    for seed in 0..count {
        let (kernel, launch) = program(seed);
        let (found, expected) = (block_on(gpu.run(&kernel, &launch, Arithmetic::Exact)), on_cpu(&kernel, &launch));
        assert_eq!(expected.fault, None);
        let shader = || wgsl::write(&kernel, &wgsl::Target::of(&launch), None).unwrap().text;
        assert!(found == Ok(expected), "seed {seed}: {:?}\n{}", found.map(|outcome| outcome.fault), shader());
    }
}
