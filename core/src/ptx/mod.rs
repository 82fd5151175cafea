//! NVIDIA's PTX: parser, instruction set, checker, formatter and emitter.

mod check;
mod document;
pub mod emit;
mod fields;
mod format;
pub mod isa;
mod lexer;
pub mod limits;
mod parse;
#[cfg(feature = "kernel")]
pub mod run;
mod special;
mod state;
pub mod syntax;
mod target;
#[cfg(test)]
mod tests;
mod types;

pub use check::{Checked, check};
pub use document::{LANGUAGE, Pasted, resemblance};
pub use fields::Fields;
pub use format::format;
pub use parse::parse;
pub use special::Special;
pub use state::{Affix, Describer, Modifier, OperandState, Presence, State};
pub use target::{Reach, Target, Version};
pub use types::{Class, Space, Type};

use alloc::{string::String, vec::Vec};
use core::fmt::Display;

/// The start of a piece of the user's text, short enough for a message.
fn abridged(text: &str) -> &str {
    &text[..text.floor_char_boundary(120)]
}

/// Lists code for a message, as in "`.a`, `.b` or `.c`". A long list is cut short.
fn listed(items: impl IntoIterator<Item = impl Display>, prefix: &str, joint: &str) -> String {
    const MOST: usize = 20;
    let items: Vec<_> = items.into_iter().take(MOST + 1).map(|item| alloc::format!("`{prefix}{item}`")).collect();
    match &items[..] {
        [first @ .., _] if items.len() > MOST => alloc::format!("{} {joint} others", first.join(", ")),
        [first @ .., last] if !first.is_empty() => alloc::format!("{} {joint} {last}", first.join(", ")),
        _ => items.concat(),
    }
}
