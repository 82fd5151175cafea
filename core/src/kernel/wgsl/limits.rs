//! The limits on kernels that are written as WGSL.

/// The most instructions. Drivers take minutes to compile more.
pub const MAX_INSTRUCTIONS: usize = 50_000;

/// The most loops inside each other. With [`MAX_NESTING`] it keeps within WGSL's 127 levels of statements.
pub const MAX_LOOP_NESTING: usize = 16;

/// Past this depth, blocks are guarded one after another instead of being nested.
pub const MAX_NESTING: usize = 20;

/// The most buffers. Their table must fit in the 16 KiB that every device has for a uniform buffer.
pub const MAX_BUFFERS: u32 = 1000;

/// The most local memory that is kept in registers. More goes in a storage buffer.
pub const MAX_PRIVATE_BYTES: u32 = 512;

/// The most fuel, which leaves an `i32` room to count below 0.
pub const MAX_FUEL: u64 = i32::MAX as u64;
