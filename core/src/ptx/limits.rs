//! The limits on PTX text. `docs/limits.md` lists them.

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
