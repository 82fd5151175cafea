//! TGSI, the token IR of Mesa's Gallium drivers and the shader language of virtio-gpu.
//!
//! ```
//! use opscope_core::tgsi::{self, Dialect, Precision};
//!
//! let parsed = tgsi::parse("VERT\nMOV OUT[0], -IN[0]\nEND", Dialect::Virgl);
//! assert!(parsed.diagnostics.is_empty());
//! let words = tgsi::encode(&parsed.value);
//! let decoded = tgsi::decode(&words, Dialect::Virgl).value;
//! assert_eq!(tgsi::print(&decoded, Precision::Exact), "VERT\n  0: MOV OUT[0], -IN[0]\n  1: END\n");
//! ```

mod check;
mod document;
pub mod export;
mod isa;
mod limits;
mod parse;
mod paste;
mod print;
#[cfg(feature = "kernel")]
pub mod run;
mod shader;
mod tokens;

pub use check::check;
pub use document::LANGUAGE;
pub use isa::*;
pub use limits::*;
pub use parse::parse;
pub use paste::{Found, find, import, load, resemblance};
pub use print::{Precision, print};
pub use shader::*;
pub use tokens::{decode, encode};

#[cfg(test)]
mod tests;
