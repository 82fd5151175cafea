//! What an engine is given, and what it gives back.

use super::{Builtin, Kernel, limits::*};
use crate::source::{Diagnostic, Severity, Span};
use alloc::{format, string::String, vec::Vec};
use core::fmt;
use serde::{Deserialize, Serialize};

/// Memory that every invocation can reach: data, constants, parameters or texels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    /// What messages call it, such as "`BUFFER[0]`" or "argument 2".
    pub name: String,
    /// Its contents.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Buffer {
    /// A buffer of bytes.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes }
    }

    /// A buffer of little-endian words.
    pub fn from_words(name: impl Into<String>, words: impl IntoIterator<Item = u32>) -> Self {
        Self::new(name, words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened())
    }

    /// The contents as little-endian words, the last filled up with zeros.
    pub fn words(&self) -> impl Iterator<Item = u32> + '_ {
        let (whole, rest) = self.bytes.as_chunks();
        let last = (!rest.is_empty()).then(|| rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        whole.iter().copied().map(u32::from_le_bytes).chain(last)
    }
}

/// One run of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// The number of workgroups on each axis. With a 0, nothing runs.
    pub grid: [u32; 3],
    /// The number of invocations in a workgroup on each axis.
    pub block: [u32; 3],
    /// Shared memory on top of [`Kernel::shared_bytes`].
    pub shared_bytes: u32,
    /// The buffers, by index.
    pub buffers: Vec<Buffer>,
    /// About how many instructions the warps of a workgroup may run in all, before it is taken to loop for ever.
    pub fuel: u64,
}

impl Launch {
    /// A launch with no extra shared memory and the default fuel.
    pub fn new(grid: [u32; 3], block: [u32; 3], buffers: Vec<Buffer>) -> Self {
        Self { grid, block, shared_bytes: 0, buffers, fuel: DEFAULT_FUEL }
    }

    /// The number of workgroups.
    pub fn groups(&self) -> u64 {
        volume(self.grid)
    }

    /// The number of invocations in a workgroup.
    pub fn group_size(&self) -> u64 {
        volume(self.block)
    }

    /// The invocation with a [`LocalIndex`](Builtin::LocalIndex) in a workgroup that is numbered likewise.
    pub fn invocation(&self, group: u64, local_index: u32) -> Invocation {
        Invocation { group: unflatten(group, self.grid), local: unflatten(local_index.into(), self.block) }
    }

    /// The value of a built-in, if it is the same in every invocation.
    pub(super) fn constant(&self, builtin: Builtin) -> Option<u32> {
        match builtin {
            Builtin::LocalId(axis) => (self.block[usize::from(axis)] == 1).then_some(0),
            Builtin::LocalIndex => None,
            Builtin::GroupId(axis) => (self.grid[usize::from(axis)] == 1).then_some(0),
            Builtin::GroupSize(axis) => Some(self.block[usize::from(axis)]),
            Builtin::GroupCount(axis) => Some(self.grid[usize::from(axis)]),
            Builtin::LaunchSharedBytes => Some(self.shared_bytes),
        }
    }

    /// Checks the launch against the limits. Every engine starts with this.
    pub fn check(&self, kernel: &Kernel) -> Result<(), String> {
        let buffer_bytes: u64 = self.buffers.iter().map(|buffer| buffer.bytes.len() as u64).sum();
        if !(1..=MAX_GROUP_SIZE.into()).contains(&self.group_size()) {
            Err(format!("`block` is {:?}, but a workgroup has 1 to {MAX_GROUP_SIZE} invocations", self.block))
        } else if self.groups() > MAX_GROUPS {
            Err(format!("`grid` is {:?}, which is over the limit of {MAX_GROUPS} workgroups", self.grid))
        } else if kernel.shared_bytes.saturating_add(self.shared_bytes) > MAX_SHARED_BYTES {
            Err(format!("`shared_bytes` takes shared memory over the limit of {} KiB", MAX_SHARED_BYTES >> 10))
        } else if buffer_bytes > MAX_BUFFER_BYTES as u64 {
            Err(format!("the buffers are over the limit of {} MiB in all", MAX_BUFFER_BYTES >> 20))
        } else {
            Ok(())
        }
    }
}

fn volume(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

fn unflatten(index: u64, sizes: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = sizes.map(|size| u64::from(size.max(1)));
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

/// What a launch left behind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The launch's buffers. After a fault they hold whatever had been written by then.
    pub buffers: Vec<Buffer>,
    /// The text that was printed, in the order of the workgroups.
    pub printed: String,
    /// What ended the launch early.
    pub fault: Option<Fault>,
    /// What the sanitizer saw: the first of each kind at each place.
    pub findings: Vec<Fault>,
}

/// One invocation of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    /// Its workgroup's place in the grid.
    pub group: [u32; 3],
    /// Its place in the workgroup.
    pub local: [u32; 3],
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([x, y, z], [group_x, group_y, group_z]) = (self.local, self.group);
        write!(f, "thread ({x}, {y}, {z}) of block ({group_x}, {group_y}, {group_z})")
    }
}

/// The kinds of thing that go wrong while a kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// An access is outside its buffer or memory.
    OutOfRange,
    /// An address is not a multiple of its alignment.
    Misaligned,
    /// The kernel reached a [`Trap`](super::Terminator::Trap).
    Trap,
    /// The fuel ran out.
    OutOfFuel,
    /// Invocations wait for each other for ever.
    Deadlock,
    /// A variable or shared memory is read before it is written.
    Unwritten,
    /// Two invocations use the same memory, one of them writes, and nothing orders them.
    Race,
    /// Only some of a workgroup's invocations reach a barrier.
    DivergentBarrier,
    /// The sanitizer is past one of its limits, and may miss races from here on.
    Unwatched,
}

/// Something that went wrong in one invocation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// What kind of thing.
    pub kind: FaultKind,
    /// What happened, without the invocation.
    pub message: String,
    /// The source instruction.
    pub span: Span,
    /// Who ran it, if the engine can tell.
    pub invocation: Option<Invocation>,
    /// The other side of a race, or where others wait.
    pub other: Option<(Span, Invocation)>,
}

impl Fault {
    /// The fault as a diagnostic. `describe` names an invocation; [`Invocation`]'s `to_string` suits compute kernels.
    pub fn diagnostic(&self, severity: Severity, describe: &dyn Fn(&Invocation) -> String) -> Diagnostic {
        let place = self.invocation.map(|invocation| format!(", in {}", describe(&invocation))).unwrap_or_default();
        let diagnostic = Diagnostic::new(severity, self.span, format!("{}{place}", self.message));
        match self.other {
            Some((span, other)) => diagnostic.with_label(span, format!("{} is here", describe(&other))),
            None => diagnostic,
        }
    }
}
