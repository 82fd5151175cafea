//! NVIDIA's PTX: parser, instruction set, checker, formatter and emitter.

mod lexer;
pub mod limits;
mod parse;
mod special;
pub mod syntax;
mod target;
mod types;

pub use parse::parse;
pub use special::Special;
pub use target::{Reach, Target, Version};
pub use types::{Class, Space, Type};

/// The start of a piece of the user's text, short enough for a message.
fn abridged(text: &str) -> &str {
    &text[..text.floor_char_boundary(120)]
}
