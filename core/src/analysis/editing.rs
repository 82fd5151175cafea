//! What the editor shows within the text: colours, help and completions.

use crate::source::Span;
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// The role of a piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// A directive or reserved word.
    Keyword,
    /// An opcode or operator.
    Opcode,
    /// A register or variable.
    Register,
    /// A suffix, swizzle or named constant.
    Modifier,
    /// A type or class.
    Type,
    /// A number.
    Number,
    /// A string.
    String,
    /// A label or function.
    Label,
    /// A comment, or text around the program that is not read.
    Comment,
}

/// A coloured piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Highlight {
    /// The piece.
    pub span: Span,
    /// Its role.
    pub style: Style,
}

/// Help for a piece of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hover {
    /// The piece.
    pub span: Span,
    /// One line of code: its signature or declaration.
    pub title: String,
    /// What it means, with `\n` between paragraphs.
    pub text: String,
}

/// What could stand at the cursor. The editor narrows the list by what is typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completions {
    /// Where the word that they replace starts.
    pub start: u32,
    /// The candidates.
    pub items: Vec<Completion>,
}

/// One candidate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completion {
    /// The text to insert.
    pub text: String,
    /// A few words on it.
    pub detail: String,
}
