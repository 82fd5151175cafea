//! The IR: one graph of basic blocks over mutable, typed registers.
//!
//! - Every invocation has its own registers and local memory, and every workgroup its own shared memory.
//!   All three start as zeros.
//! - There are no calls: [`Builder::finish`](super::Builder::finish) turns them into jumps.
//! - A workgroup is cut into warps of [`WARP_SIZE`] lanes by [`Builtin::LocalIndex`]. The lanes of a warp that
//!   are at the earliest block run first, and together; those that jump back wait for the rest of the loop's turn.
//!   Blocks are ordered so that lanes which part meet again where their paths do.

mod op;
mod order;
mod search;
mod validate;
mod value;

pub use op::{Op, Rounding};
pub use value::{Reg, Type, Value};

pub(super) use {order::in_running_order, search::Search};

use crate::source::Span;
use alloc::{string::String, vec::Vec};
use core::ops::Range;
use serde::{Deserialize, Serialize};

/// The lanes in a warp, on every engine.
pub const WARP_SIZE: usize = 32;

/// The value of [`Space::Generic`] that means shared memory.
pub const SHARED_SEGMENT: u32 = 0x7f00;

/// The value of [`Space::Generic`] that means local memory.
pub const LOCAL_SEGMENT: u32 = 0x7f01;

/// A bit that a generic pointer's low half may have on top of its offset, so that a pointer to just before a buffer
/// keeps its high half. [`Inst::Print`] ignores it; an [`Address`] takes it off in its displacement.
pub const POINTER_BIAS: u32 = 1 << 31;

/// A checked program. Only a [`Builder`](super::Builder) makes one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The code. Block 0 is the entry and every block can be reached. Only the edge that closes a cycle leads to
    /// an earlier block, and the blocks of a loop are adjacent.
    pub blocks: Vec<Block>,
    /// Each register's type, by [`Reg::index`]. Some may be unused.
    pub registers: Vec<Type>,
    /// What the source calls its registers.
    pub variables: Vec<Variable>,
    /// The names of the source's functions, the entry first.
    pub functions: Vec<String>,
    /// Counts the calls that are under way, for the debugger alone.
    pub call_depth: Reg,
    /// The size of shared memory, before [`Launch::shared_bytes`](super::Launch::shared_bytes) is added.
    pub shared_bytes: u32,
    /// The size of each invocation's local memory.
    pub local_bytes: u32,
    /// What a bad address does.
    pub bad_access: BadAccess,
    /// The shared memory that the lowering uses for itself, and that the sanitizer leaves alone.
    pub hidden_shared: Vec<Range<u32>>,
    /// What the sanitizer expects of barriers.
    pub barrier_rule: BarrierRule,
}

/// What happens when an access is out of range or misaligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BadAccess {
    /// The address is rounded down to a multiple of the width. If it is then out of range, a load or an atomic
    /// gives 0 and nothing is stored. Only the sanitizer reports it.
    Ignore,
    /// The launch ends with a fault.
    Fault,
}

/// Which invocations of a workgroup a language wants at the same barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BarrierRule {
    /// All of them.
    All,
    /// Those that have not exited.
    Live,
    /// None: they may wait at different barriers.
    Any,
}

/// A register or memory cell as the source names it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// Such as `%r1` or `TEMP[0].x`. Names that differ only after the last dot are parts of one vector.
    pub name: String,
    /// Where its value is.
    pub home: Home,
    /// How to show it.
    pub format: Format,
    /// The index in [`Kernel::functions`] of the function that declares it.
    pub function: u32,
}

/// Where a [`Variable`] is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Home {
    /// In a register.
    Reg(Reg),
    /// In the word of local memory at this offset, as registers that are indexed at run time must be.
    Local(u32),
}

/// How the source means a variable's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// It does not say.
    Bits,
    /// As an unsigned integer.
    Unsigned,
    /// As a signed integer.
    Signed,
    /// As a float of the register's size.
    Float,
}

/// An index into [`Kernel::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(pub u32);

impl BlockId {
    /// The index.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Instructions that run in order, then a choice of where to go.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// The source instruction that is under way until the first [`Inst::Source`].
    pub span: Span,
    /// The index in [`Kernel::functions`] of the function that it came from.
    pub function: u32,
    /// The instructions.
    pub insts: Vec<Inst>,
    /// Where to go next.
    pub end: Terminator,
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Terminator {
    /// Goes to a block.
    Jump(BlockId),
    /// Goes to one of two blocks.
    Branch {
        /// A `Bool`.
        condition: Value,
        /// Where to go if it is true.
        then: BlockId,
        /// Where to go if it is false.
        otherwise: BlockId,
    },
    /// Goes to the block for a value.
    Switch {
        /// A `B32`.
        value: Value,
        /// Values, each at most once, and their blocks.
        cases: Vec<(u32, BlockId)>,
        /// Where to go for any other value.
        default: BlockId,
    },
    /// Ends this invocation. It no longer holds up a barrier or a warp instruction.
    Exit,
    /// Ends the launch with a fault that has this message.
    Trap(String),
}

/// One step of a block. It reads all of its operands before it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Inst {
    /// Does nothing, but says that a source instruction starts here.
    Source(Span),
    /// `dst = op(args)`. Arguments past [`Op::arity`] are [`Value::UNUSED`].
    Compute { dst: Reg, op: Op, rounding: Rounding, args: [Value; 3] },
    /// Reads a fact about the launch or the invocation into a `B32`.
    Builtin { dst: Reg, builtin: Builtin },
    /// Reads little-endian memory. `dst` is a `B64` for [`Width::B64`]; otherwise a `B32`, filled up with zeros.
    Load { dst: Reg, width: Width, address: Address },
    /// Writes the low bytes of `value`, whose type is as for a load.
    Store { width: Width, address: Address, value: Value },
    /// Changes a `B32` or `B64` in memory in one step and gives the old value. Only
    /// [`AtomicOp::CompareExchange`] uses `expected`.
    Atomic { dst: Reg, op: AtomicOp, address: Address, value: Value, expected: Value },
    /// Waits until every invocation of the workgroup that has not exited is at a barrier, this one or another.
    Barrier,
    /// Makes this invocation's earlier accesses to buffers visible to other workgroups before its later ones.
    Fence,
    /// Exchanges values among the lanes of a warp that *take part*. Without `members`, those are the lanes that
    /// run it together. With `members`, a `B32` with a bit for each lane, a lane first waits for those of them that
    /// have not exited, and only they take part. Only [`WarpOp::Shuffle`] uses `lane`.
    Warp { dst: Reg, op: WarpOp, value: Value, lane: Value, members: Option<Value> },
    /// C's `vprintf`, on the CPU only. `format` and `arguments` are `B64` generic pointers, and each argument is
    /// aligned to its size. `dst`, a `B32`, gets the number of arguments used.
    Print { dst: Reg, format: Value, arguments: Value },
}

/// A fact that an invocation can ask for. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Builtin {
    /// Its place in the workgroup on an axis.
    LocalId(u8),
    /// Its place in the workgroup as one number, with x changing fastest. The low five bits are its lane.
    LocalIndex,
    /// The workgroup's place in the grid on an axis.
    GroupId(u8),
    /// [`Launch::block`](super::Launch::block) on an axis.
    GroupSize(u8),
    /// [`Launch::grid`](super::Launch::grid) on an axis.
    GroupCount(u8),
    /// The size of shared memory that the launch adds.
    LaunchSharedBytes,
}

/// The size of an access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Width {
    /// One byte.
    B8 = 1,
    /// Two bytes.
    B16 = 2,
    /// Four bytes.
    B32 = 4,
    /// Eight bytes.
    B64 = 8,
}

impl Width {
    /// The number of bytes.
    pub const fn bytes(self) -> u32 {
        self as u32
    }

    /// The type of the register that holds such a value.
    pub const fn ty(self) -> Type {
        if matches!(self, Self::B64) { Type::B64 } else { Type::B32 }
    }
}

/// Which memory an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    /// The launch's buffer with this `B32` index. An index past the last buffer acts as an empty buffer.
    Buffer(Value),
    /// The workgroup's memory.
    Shared,
    /// The invocation's own memory.
    Local,
    /// Chosen at run time by a `B32`: [`SHARED_SEGMENT`], [`LOCAL_SEGMENT`], or else a buffer's index.
    /// A *generic pointer* is a `B64` with this in its high half and the offset in its low half.
    Generic(Value),
}

/// A place in memory: `offset + displacement` bytes, wrapping at 32 bits, into a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// Which memory.
    pub space: Space,
    /// A `B32`.
    pub offset: Value,
    /// A constant to add.
    pub displacement: u32,
    /// A power of two that the sum must be a multiple of, as it must be of the width in any case.
    pub align: u8,
}

impl Address {
    /// `offset` bytes into a space.
    pub fn new(space: Space, offset: impl Into<Value>) -> Self {
        Self { space, offset: offset.into(), displacement: 0, align: 1 }
    }

    /// `offset` bytes into a buffer.
    pub fn buffer(index: impl Into<Value>, offset: impl Into<Value>) -> Self {
        Self::new(Space::Buffer(index.into()), offset)
    }

    /// The address `bytes` further on.
    pub fn plus(self, bytes: u32) -> Self {
        Self { displacement: self.displacement.wrapping_add(bytes), ..self }
    }

    /// Demands a stricter alignment, as the first element of a vector does.
    pub fn aligned(self, align: u8) -> Self {
        Self { align, ..self }
    }
}

/// What an atomic stores, given the `old` contents and its `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AtomicOp {
    /// `op(old, value)`, for an op with [`Op::combines`].
    Apply(Op),
    /// `value`.
    Exchange,
    /// `value` if `old` has the bits of `expected`, else `old`.
    CompareExchange,
    /// 0 if `old >= value`, unsigned, else `old + 1`.
    IncrementWrap,
    /// `value` if `old == 0` or `old > value`, unsigned, else `old - 1`.
    DecrementWrap,
}

/// What the lanes of a warp work out together. The result is a `B32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WarpOp {
    /// A bit for each lane that takes part and whose `Bool` value is true.
    Ballot,
    /// The `B32` value of lane `lane & 31`, or its own if that lane takes no part. A quad is four adjacent lanes.
    Shuffle,
    /// A bit for each lane that takes part and has the same `B32` value as this one.
    Match,
    /// The `B32` values of the lanes that take part, folded from the lowest lane by an op with [`Op::combines`].
    Reduce(Op),
}

impl Inst {
    /// The register that it writes.
    pub fn dst(mut self) -> Option<Reg> {
        self.dst_mut().copied()
    }

    /// The register that it writes, to change.
    pub fn dst_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Self::Compute { dst, .. }
            | Self::Builtin { dst, .. }
            | Self::Load { dst, .. }
            | Self::Atomic { dst, .. }
            | Self::Warp { dst, .. }
            | Self::Print { dst, .. } => Some(dst),
            Self::Source(_) | Self::Store { .. } | Self::Barrier | Self::Fence => None,
        }
    }

    /// Visits each operand, to change it.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        if let Self::Load { address, .. } | Self::Store { address, .. } | Self::Atomic { address, .. } = self {
            if let Space::Buffer(segment) | Space::Generic(segment) = &mut address.space {
                visit(segment);
            }
            visit(&mut address.offset);
        }
        match self {
            Self::Compute { op, args, .. } => args[..op.arity()].iter_mut().for_each(visit),
            Self::Store { value, .. } => visit(value),
            Self::Atomic { value, expected, .. } => [value, expected].into_iter().for_each(visit),
            Self::Warp { value, lane, members, .. } => [value, lane].into_iter().chain(members).for_each(visit),
            Self::Print { format, arguments, .. } => [format, arguments].into_iter().for_each(visit),
            Self::Source(_) | Self::Builtin { .. } | Self::Load { .. } | Self::Barrier | Self::Fence => {}
        }
    }

    /// Visits each register that it reads.
    pub fn for_each_read(mut self, mut visit: impl FnMut(Reg)) {
        self.for_each_operand_mut(|value| value.reg().into_iter().for_each(&mut visit));
    }
}

/// The number of instructions that do something.
pub(super) fn operations(insts: &[Inst]) -> usize {
    insts.iter().filter(|inst| !matches!(inst, Inst::Source(_))).count()
}

impl Terminator {
    /// The value that chooses the next block.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Jump(_) | Self::Exit | Self::Trap(_) => None,
        }
    }

    /// The value that chooses the next block, to change.
    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        if let Self::Branch { condition: value, .. } | Self::Switch { value, .. } = self { Some(value) } else { None }
    }

    /// The blocks that can come next, perhaps with repeats.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + '_ {
        let (cases, others): (&[_], _) = match self {
            Self::Jump(target) => (&[], [Some(*target), None]),
            Self::Branch { then, otherwise, .. } => (&[], [Some(*then), Some(*otherwise)]),
            Self::Switch { cases, default, .. } => (cases, [Some(*default), None]),
            Self::Exit | Self::Trap(_) => (&[], [None, None]),
        };
        cases.iter().map(|&(_, target)| target).chain(others.into_iter().flatten())
    }

    /// Replaces each block that can come next.
    pub fn retarget(&mut self, mut new: impl FnMut(BlockId) -> BlockId) {
        match self {
            Self::Jump(target) => *target = new(*target),
            Self::Branch { then, otherwise, .. } => (*then, *otherwise) = (new(*then), new(*otherwise)),
            Self::Switch { cases, default, .. } => {
                cases.iter_mut().for_each(|(_, target)| *target = new(*target));
                *default = new(*default);
            }
            Self::Exit | Self::Trap(_) => {}
        }
    }
}

impl Block {
    /// The source instruction that is under way at its end.
    pub fn last_span(&self) -> Span {
        let span = |inst: &Inst| if let Inst::Source(span) = inst { Some(*span) } else { None };
        self.insts.iter().rev().find_map(span).unwrap_or(self.span)
    }

    /// Visits each register that the block reads before it has written it.
    /// `written_in` is scratch with an entry for each register, none of which is `mark` yet.
    pub(super) fn for_each_input(&self, written_in: &mut [u32], mark: u32, mut visit: impl FnMut(Reg)) {
        for inst in &self.insts {
            inst.for_each_read(|reg| {
                if written_in[reg.index()] != mark {
                    visit(reg);
                }
            });
            if let Some(dst) = inst.dst() {
                written_in[dst.index()] = mark;
            }
        }
        self.end
            .operand()
            .and_then(Value::reg)
            .into_iter()
            .filter(|reg| written_in[reg.index()] != mark)
            .for_each(visit);
    }
}
