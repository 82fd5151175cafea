//! The limits on kernels that are written as WGSL.

/// The most instructions. Drivers take minutes to compile more.
pub const MAX_INSTRUCTIONS: usize = 50_000;

/// The most loops inside each other. With [`MAX_NESTING`] it keeps within WGSL's 127 levels of statements.
pub const MAX_LOOP_NESTING: usize = 16;

/// Past this depth, blocks are guarded one after another instead of being nested.
pub const MAX_NESTING: usize = 20;

/// The most `return`s, and `continue`s in a loop; others skip what follows by way of `next`. Mesa's drivers nest the
/// code after each one a level deeper, and lavapipe silently ignores conditions that are more than 80 deep.
pub const MAX_EARLY_EXITS: usize = 4;

/// The most buffers. Their table and the fixed words must fit in the 16 KiB that every device has for uniforms.
pub const MAX_BUFFERS: u32 = 700;

/// The most words of constant buffers that are passed as uniforms. Others are read from storage.
pub const MAX_FIXED_WORDS: usize = 1024;

/// The most invocations in a dispatch, whose number shares a word of the report with a byte.
pub const MAX_DISPATCH_INVOCATIONS: u64 = 1 << 23;

/// The most local memory that is kept in registers. More goes in a storage buffer.
pub const MAX_PRIVATE_BYTES: u32 = 512;

/// The most fuel, which leaves an `i32` room to count below 0.
pub const MAX_FUEL: u64 = i32::MAX as u64;
