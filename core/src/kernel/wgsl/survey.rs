//! What a kernel needs of a device, and what it has that no device can do.

use super::{Target, limits::*, refusal};
use crate::{
    kernel::{ir::*, limits::MAX_GROUP_SIZE},
    source::{Diagnostic, Span},
};
use alloc::{collections::BTreeSet, format, vec, vec::Vec};

/// Where an access goes, as far as is known before the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Memory {
    /// A buffer that nothing writes.
    Constant(u32),
    Buffer(Value),
    Shared,
    Local,
    Generic(Value),
}

#[derive(Default)]
pub(super) struct Survey {
    /// A bit for each buffer that is read as [`Memory::Constant`].
    pub constant_buffers: u32,
    /// The words of those buffers that the host passes as uniforms, by buffer and offset, in order.
    pub fixed_words: Vec<(u32, u32)>,
    /// Some access works out its buffer at run time.
    pub has_pointers: bool,
    /// A bad access is a fault.
    pub faults: bool,
    pub writes_buffers: bool,
    /// The words of the buffers must be `atomic`.
    pub atomic_buffers: bool,
    pub atomic_shared: bool,
    pub has_atomics: bool,
    pub has_fence: bool,
    pub has_barrier: bool,
    pub has_warps: bool,
    pub has_ballot: bool,
}

/// Bit 31 of [`Survey::constant_buffers`] stands for all later buffers, and is never set.
const CONSTANT_CANDIDATES: u32 = 31;

impl Survey {
    pub(super) fn new(kernel: &Kernel, target: &Target) -> Result<Self, Diagnostic> {
        let over = |what: &str| Err(refusal(Span::default(), what));
        if kernel.operations() > MAX_INSTRUCTIONS {
            return over(&format!("a kernel of more than {MAX_INSTRUCTIONS} operations"));
        } else if target.buffers > MAX_BUFFERS {
            return over(&format!("a launch with more than {MAX_BUFFERS} buffers"));
        } else if !(1..=MAX_GROUP_SIZE).contains(&target.group_size()) {
            return over(&format!("a block of {:?}: it must have 1 to {MAX_GROUP_SIZE} threads", target.block));
        }
        let mut survey = Self { faults: kernel.bad_access == BadAccess::Fault, ..Self::default() };
        let (mut read, mut written) = (0, 0);
        for block in &kernel.blocks {
            for inst in block.insts.iter().filter(|inst| impossible(inst).is_none()) {
                match *inst {
                    Inst::Load { address, .. } => read |= survey.note_access(address.space, false, false),
                    Inst::Store { address, width, .. } => {
                        written |= survey.note_access(address.space, true, width.bytes() < 4);
                    }
                    Inst::Atomic { address, .. } => {
                        survey.has_atomics = true;
                        written |= survey.note_access(address.space, true, true);
                    }
                    Inst::Barrier => survey.has_barrier = true,
                    Inst::Fence => survey.has_fence = true,
                    Inst::Warp { op, .. } => {
                        survey.has_warps = true;
                        survey.has_ballot |= op == WarpOp::Ballot;
                    }
                    _ => {}
                }
            }
        }
        survey.atomic_buffers |= survey.has_fence;
        survey.atomic_shared |= survey.has_fence;
        if let Some((span, what)) = survey.unavoidable(kernel) {
            return Err(refusal(span, what));
        }
        if target.presume_constants {
            survey.constant_buffers = read & !written & ((1 << target.buffers.min(CONSTANT_CANDIDATES)) - 1);
        }
        let insts = kernel.blocks.iter().flat_map(|block| &block.insts);
        survey.fixed_words = insts.flat_map(|inst| survey.words_loaded(inst)).collect();
        survey.fixed_words.sort_unstable();
        survey.fixed_words.dedup();
        survey.fixed_words.truncate(MAX_FIXED_WORDS);
        Ok(survey)
    }

    /// The first impossible instruction, if nothing can be written to a buffer without one. Otherwise they are
    /// refused only when a launch reaches them, as it seldom does the slow path of `sinf` or a failed `assert`.
    fn unavoidable(&self, kernel: &Kernel) -> Option<(Span, &'static str)> {
        let (mut first, mut seen, mut pending) = (None, vec![false; kernel.blocks.len()], BTreeSet::from([0]));
        'blocks: while let Some(index) = pending.pop_first() {
            seen[index] = true;
            let mut span = kernel.blocks[index].span;
            for inst in &kernel.blocks[index].insts {
                if let Inst::Source(next) = *inst {
                    span = next;
                } else if let Some(what) = impossible(inst) {
                    first = first.or(Some((span, what)));
                    continue 'blocks;
                } else if self.writes_buffer(inst) {
                    return None;
                }
            }
            pending.extend(kernel.blocks[index].end.successors().map(BlockId::index).filter(|&next| !seen[next]));
        }
        first
    }

    pub(super) fn writes_buffer(&self, inst: &Inst) -> bool {
        let (Inst::Store { address, .. } | Inst::Atomic { address, .. }) = *inst else { return false };
        matches!(self.memory(address.space), Memory::Buffer(_) | Memory::Generic(_))
    }

    /// The buffer and offset of each word that an instruction loads from a fixed, aligned place in a constant buffer.
    /// Where bad accesses give 0, both halves of 64 bits would have to, so those are left to the shader.
    pub(super) fn words_loaded(&self, inst: &Inst) -> Vec<(u32, u32)> {
        let Inst::Load { width, address, .. } = *inst else { return Vec::new() };
        let offset = address.offset.bits().map(|offset| (offset as u32).wrapping_add(address.displacement));
        match (self.memory(address.space), offset) {
            (Memory::Constant(buffer), Some(offset))
                if (self.faults || width == Width::B32)
                    && offset.is_multiple_of(address.align.into())
                    && offset.is_multiple_of(width.bytes()) =>
            {
                (0..width.bytes() / 4).map(|word| (buffer, offset + 4 * word)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the bit of the buffer, if the access names one.
    fn note_access(&mut self, space: Space, writes: bool, atomic: bool) -> u32 {
        let memory = self.memory(space);
        self.atomic_shared |= atomic && matches!(memory, Memory::Shared | Memory::Generic(_));
        let (Memory::Buffer(segment) | Memory::Generic(segment)) = memory else { return 0 };
        self.atomic_buffers |= atomic;
        self.writes_buffers |= writes;
        self.has_pointers |= segment.reg().is_some();
        segment.bits().map_or(0, |index| bit(index as u32))
    }

    pub(super) fn memory(&self, space: Space) -> Memory {
        match space {
            Space::Shared => Memory::Shared,
            Space::Local => Memory::Local,
            Space::Generic(segment) if segment == SHARED_SEGMENT.into() => Memory::Shared,
            Space::Generic(segment) if segment == LOCAL_SEGMENT.into() => Memory::Local,
            Space::Generic(segment @ Value::Reg(_)) => Memory::Generic(segment),
            Space::Generic(segment) | Space::Buffer(segment) => match segment.bits() {
                Some(index) if self.constant_buffers & bit(index as u32) != 0 => Memory::Constant(index as u32),
                _ => Memory::Buffer(segment),
            },
        }
    }

    /// Whether invocations ever wait for each other.
    pub(super) fn synchronizes(&self) -> bool {
        self.has_barrier || self.has_warps
    }
}

/// A buffer's bit in a set of buffers, or 0 if it is too late to have one.
pub(super) fn bit(index: u32) -> u32 {
    1u32.checked_shl(index).unwrap_or(0)
}

/// The operation that an instruction applies.
pub(super) fn operation(inst: &Inst) -> Option<Op> {
    match *inst {
        Inst::Compute { op, .. }
        | Inst::Atomic { op: AtomicOp::Apply(op), .. }
        | Inst::Warp { op: WarpOp::Reduce(op), .. } => Some(op),
        _ => None,
    }
}

/// What an instruction needs that WebGPU lacks.
pub(super) fn impossible(inst: &Inst) -> Option<&'static str> {
    use Op::*;
    match *inst {
        Inst::Print { .. } => Some("printf"),
        Inst::Atomic { dst, .. } if dst.ty() == Type::B64 => Some("64-bit atomics"),
        Inst::Compute { dst, op, args, .. } => {
            let reads_double = matches!(op, FEq | FNe | FLt | FLe | FToU | FToS | FToF) && args[0].ty() == Type::B64;
            (reads_double || (op.gives_float() && dst.ty() == Type::B64)).then_some("doubles: WebGPU has no f64")
        }
        _ => None,
    }
}
