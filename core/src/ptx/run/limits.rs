//! The limits on running PTX. Those of the engines are in [`kernel::limits`](crate::kernel::limits).

/// The most bytes of parameters that a kernel or function takes, or that a function returns.
pub const MAX_PARAMETER_BYTES: u32 = 32 << 10;

/// The memory that `alloca` can hand out to each thread.
pub const ALLOCA_BYTES: u32 = 4 << 10;
