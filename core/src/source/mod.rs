//! Places in source text, and what we have to say about them.

mod diagnostic;
#[doc(hidden)]
pub mod embedded;
mod lines;
mod span;
mod suggest;
mod utf16;

pub use diagnostic::{Action, Diagnostic, Diagnostics, Fix, Label, Parsed, Severity, TextEdit};
pub use lines::{LineColumn, LineIndex};
pub use span::{FileId, Span};
#[doc(hidden)]
pub use suggest::closest;
pub use utf16::{Utf16Map, Utf16Offset};

/// The longest text that any language reads. It keeps every offset within a `u32`.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// The most problems kept for one text. Past it they are only counted.
pub const MAX_DIAGNOSTICS: usize = 1000;
