//! What both engines say of the same fault.

use super::{FaultKind, Width, math::join};
use alloc::{format, string::String};

pub const OUT_OF_FUEL: &str = "the fuel ran out here; the loop may never end";
pub const DEADLOCK: &str = "this waits for lanes of its warp that are stuck at a barrier";
pub const SHARED_MEMORY: &str = "shared memory";
pub const LOCAL_MEMORY: &str = "local memory";

/// What an access to memory is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Read,
    Write,
    Atomic,
}

impl Purpose {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic => "atomic",
        }
    }
}

/// Such as "this 4-byte read at offset 16 of shared memory".
pub fn access(purpose: Purpose, width: Width, offset: u32, memory: &str) -> String {
    format!("this {}-byte {} at offset {} of {memory}", width.bytes(), purpose.noun(), offset.cast_signed())
}

/// Says what is wrong with an access. `memory` is the name and size of what the segment stands for, if anything.
pub fn bad_access(
    purpose: Purpose,
    width: Width,
    align: u32,
    (segment, offset): (u32, u32),
    memory: Option<(&str, u32)>,
) -> (FaultKind, String) {
    let Some((name, bytes)) = memory else {
        return (FaultKind::OutOfRange, format!("the address {:#x} is in no buffer", join(offset, segment)));
    };
    let access = access(purpose, width, offset, name);
    if offset.checked_add(width.bytes()).is_some_and(|end| end <= bytes) {
        (FaultKind::Misaligned, format!("{access} is not aligned to {align} bytes"))
    } else {
        (FaultKind::OutOfRange, format!("{access} is outside its {bytes} bytes"))
    }
}
