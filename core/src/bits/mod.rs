//! Bit layouts: one description of a field drives encoding, decoding and the diagram.

mod diagram;
mod field;
mod svg;

pub use diagram::{Bit, Diagram, DiagramField, NamedValue};
#[doc(hidden)]
pub use field::Field;
