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
mod resemblance;
#[cfg(feature = "kernel")]
pub mod run;
mod shader;
mod tokens;

pub use check::check;
pub use document::LANGUAGE;
pub use isa::{
    Components, DataType, Dialect, Entry, Family, File, Format, Interpolation, Location, MemoryType, Opcode, Origin,
    PixelCenter, Primitive, PropertyName, Qualifier, ReturnType, Semantic, Shape, Stage, Target, Vocabulary,
};
pub use parse::parse;
pub use paste::{Found, find, import, load};
pub use print::{Precision, print};
pub use shader::{
    Declaration, Gap, Immediate, Index, Indirect, Instruction, Interpolate, Mask, Memory, Operand, Predicate, Property,
    Resource, SemanticUse, Shader, Statement, Swizzle,
};
pub use tokens::{decode, encode};

pub(crate) use resemblance::resemblance;
use {
    isa::{Word, is_word_byte, key_of},
    limits::*,
};

#[cfg(test)]
mod tests;
