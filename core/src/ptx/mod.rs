//! NVIDIA's PTX: parser, instruction set, checker, formatter and emitter.
//!
//! [`check`] reads a module or a few bare lines. It gives the [`syntax`] tree, the problems, and the [`State`] of each
//! instruction. [`emit`] builds modules.
//!
//! ```
//! use opscope_core::ptx::{self, Type, isa::Role};
//!
//! let text = "add.sat.f32 %f1, %f2, 1.5;";
//! let state = ptx::check(text).value.state(text, 0).unwrap();
//! assert_eq!(state.signature.to_string(), "add{.rnd}{.ftz}{.sat}.f32 d, a, b");
//! assert_eq!(state.words(Role::Rounding).collect::<Vec<_>>(), ["rn"]);
//! assert_eq!(state.destination().unwrap().ty, Some(Type::F32));
//!
//! let problems = ptx::check(".reg .b64 big; popc.b32 big, 7;").diagnostics;
//! assert!(problems.iter().any(|problem| problem.message.contains("`big` is 64 bits wide")));
//! ```

mod check;
mod document;
pub mod emit;
mod fields;
mod format;
pub mod isa;
mod lexer;
mod limits;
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
pub(crate) use document::resemblance;
pub use document::{LANGUAGE, Pasted};
pub use fields::Fields;
pub use format::format;
pub use parse::parse;
pub use special::Special;
pub use state::{Affix, Modifier, OperandState, Presence, State};
pub use target::{Reach, Target, Version};
pub use types::{Class, Space, Type};

use alloc::{string::String, vec::Vec};
use core::fmt::Display;

const COLOUR_CODE: &str = "a terminal's colour code stands here; save the text without colours";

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
