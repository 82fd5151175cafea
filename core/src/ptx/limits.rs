//! The limits on PTX text. `docs/limits.md` lists them.

/// How deep `{ }` blocks nest in a function.
pub const MAX_BLOCK_DEPTH: usize = 256;

/// How many values the emitter's stack holds.
pub const MAX_EMITTER_STACK: usize = 1024;

/// How deep a constant expression or an initialiser nests.
pub const MAX_EXPRESSION_DEPTH: u32 = 100;
