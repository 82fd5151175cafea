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

/// The most findings that the sanitizer keeps for a launch.
pub const MAX_FINDINGS: usize = 100;

/// How many instructions a warp may run unless the launch says otherwise.
pub const DEFAULT_FUEL: u64 = 200_000_000;
