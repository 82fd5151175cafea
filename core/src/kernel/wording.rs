//! What both engines say of the same fault.

use super::{FaultKind, POINTER_BIAS, Width, limits::MAX_BUFFER_BYTES, math::join};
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
    // An offset this far out comes from a pointer that never pointed into the segment.
    let Some((name, bytes)) = memory.filter(|_| offset.cast_signed().unsigned_abs() as usize <= MAX_BUFFER_BYTES)
    else {
        let (bytes, purpose, pointer) = (width.bytes(), purpose.noun(), join(offset ^ POINTER_BIAS, segment));
        let what = if pointer >> 16 == 0 {
            "through a null pointer".into()
        } else {
            format!("at address {pointer:#x}, in no buffer")
        };
        return (FaultKind::OutOfRange, format!("this {bytes}-byte {purpose} is {what}"));
    };
    let access = access(purpose, width, offset, name);
    if offset.checked_add(width.bytes()).is_some_and(|end| end <= bytes) {
        (FaultKind::Misaligned, format!("{access} is not aligned to {align} bytes"))
    } else {
        (FaultKind::OutOfRange, format!("{access} is outside its {bytes} bytes"))
    }
}
