//! The limits on PTX text. `docs/limits.md` lists them.

use crate::source::{Diagnostic, MAX_SOURCE_BYTES, Parsed, Span};

/// How deep `{ }` blocks nest in a function.
pub const MAX_BLOCK_DEPTH: usize = 256;

/// The length of a name that the emitter declares.
pub const MAX_EMITTER_NAME_BYTES: usize = 1024;

/// How many parameters the emitter gives a kernel or a function. So many fit any target's room for them.
pub const MAX_EMITTER_PARAMETERS: usize = 256;

/// How many values the emitter's stack holds.
pub const MAX_EMITTER_STACK: usize = 1024;

/// The length of all the stems that a module's sets of labels stand for: `L<4>` in `.branchtargets` counts 4.
pub const MAX_NUMBERED_TARGET_BYTES: u64 = 256 << 10;

/// How deep a constant expression or an initialiser nests, and how many dimensions an array has.
pub const MAX_EXPRESSION_DEPTH: u32 = 100;

/// What reading a text gives if it is too long to be read.
pub fn refuse_oversized<T: Default>(text: &str) -> Option<Parsed<T>> {
    (text.len() > MAX_SOURCE_BYTES).then(|| {
        let message = alloc::format!("the text is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        Parsed { value: T::default(), diagnostics: Diagnostic::error(Span::at(0), message).into() }
    })
}
