//! The limits on launches that do not come from the adapter.

use std::time::Duration;

/// The most compiled kernels that a device keeps.
pub const MAX_PIPELINES: usize = 16;

/// The most workgroups of a kernel with fences, each of which takes a dispatch of its own.
pub const MAX_FENCED_GROUPS: u64 = 4096;

/// The invocations in a kernel's first dispatch: enough to fill a large device.
pub const FIRST_DISPATCH_INVOCATIONS: u64 = 1 << 16;

/// How long later dispatches aim to take. Systems reset a device that is busy for a few seconds.
pub const DISPATCH_TIME: Duration = Duration::from_millis(100);

/// The most local memory that a dispatch has in storage, unless one workgroup needs more.
pub const MAX_DISPATCH_LOCAL_BYTES: u64 = 64 << 20;
