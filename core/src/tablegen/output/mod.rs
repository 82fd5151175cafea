//! Records as text and as JSON, byte for byte as `llvm-tblgen` prints them.

mod json;
mod out;
mod precedents;
mod text;

pub use out::Sink;
pub(super) use out::{Out, put_int};
