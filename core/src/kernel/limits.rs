//! The limits on kernels and launches.

/// The most instructions in a kernel, once calls are expanded.
pub const MAX_INSTRUCTIONS: usize = 4_000_000;

/// The most invocations in a workgroup.
pub const MAX_GROUP_SIZE: u32 = 1024;

/// The most workgroups in a launch.
pub const MAX_GROUPS: u64 = 1 << 32;

/// The most shared memory for a workgroup.
pub const MAX_SHARED_BYTES: u32 = 256 << 10;

/// The most local memory for an invocation, its stack included.
pub const MAX_LOCAL_BYTES: u32 = 512 << 10;

/// The stack that each invocation of a recursive kernel has.
pub const STACK_BYTES: u32 = 8 << 10;

/// The most bytes in all the buffers of a launch.
pub const MAX_BUFFER_BYTES: usize = 1 << 30;

/// The most text that a launch prints. The rest is dropped, and the text says so.
pub const MAX_PRINTED_BYTES: usize = 8 << 20;

/// How much of the buffers the sanitizer watches for races: the first pages that are used. It takes 15 times that.
pub const MAX_WATCHED_BYTES: usize = 32 << 20;

/// The most that the sanitizer remembers of who has told whom, by a fence and an atomic, that accesses are done.
pub const MAX_SIGNAL_RECORDS: usize = 4 << 20;

/// The most findings that the sanitizer keeps for a launch.
pub const MAX_FINDINGS: usize = 100;

/// The most bytes that the interpreter takes for the registers and local memory of a workgroup.
pub const MAX_GROUP_STATE_BYTES: usize = 512 << 20;

/// The usual [`Launch::fuel`](super::Launch::fuel): a few seconds of the interpreter's time.
pub const DEFAULT_FUEL: u64 = 1_000_000_000;
