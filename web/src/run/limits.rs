//! The limits of the Run view.

/// How long the worker works before it answers, and so can be given something else to do.
pub const MOMENT_MS: f64 = 30.0;

/// How long a run goes on that only a link, an edit or a setting started.
pub const UNASKED_MS: f64 = 10_000.0;

/// The fuel of such a run. A loop that is half typed is named well before the time is up.
pub const UNASKED_FUEL: u64 = 20_000_000;

/// How long the GPU may go on with a launch that nobody waits for. Then its worker is ended.
pub const ABANDONED_MS: u32 = 1500;

/// The most bytes in all the buffers of a form.
pub const MAX_FORM_BYTES: usize = 64 << 20;

/// The most pixels along a side of a buffer that is shown as an image.
pub const MAX_IMAGE_SIDE: usize = 2048;

/// The most inputs, buffers, problems, registers, printed bytes and lines of WGSL that are shown at once.
pub const SHOWN_INPUTS: usize = 24;
pub const SHOWN_BUFFERS: usize = 32;
pub const SHOWN_PROBLEMS: usize = 20;
pub const SHOWN_REGISTERS: usize = 300;
pub const SHOWN_PRINTED_BYTES: usize = 64 << 10;
pub const SHOWN_WGSL_LINES: usize = 5000;
