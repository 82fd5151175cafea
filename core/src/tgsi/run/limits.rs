//! The limits on running TGSI.

/// The most invocations in a vertex or fragment job.
pub const MAX_INVOCATIONS: u32 = 1 << 22;

/// Buffers, constant buffers, samplers, views and images are each numbered below this.
pub const MAX_UNITS: u32 = 128;

/// `IN`, `OUT` and `SV` registers are numbered below this.
pub const MAX_INTERFACE_REGISTERS: u32 = 256;

/// The shared memory of a workgroup, unless the job says otherwise.
pub const DEFAULT_SHARED_BYTES: u32 = 16 << 10;

/// The most words in a buffer that is filled with a pattern.
pub const MAX_FILLED_WORDS: u32 = 1 << 22;
