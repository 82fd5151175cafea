//! The list beside the editor: tokens, instructions, records or names.

use super::Tone;
use crate::{bits::Diagram, source::Span};
use alloc::string::String;
use serde::{Deserialize, Serialize};

/// One line of the listing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The margin: a word's index or a line number.
    pub number: String,
    /// The thing itself: a word in hex, an opcode, a record's name.
    pub code: String,
    /// What kind of thing it is, in a word or two.
    pub kind: String,
    /// What it says.
    pub text: String,
    /// Its source in the main text.
    pub span: Option<Span>,
    /// Whether it belongs with the row above, as an operand token does with its instruction.
    pub continues: bool,
    /// Whether it is at fault.
    pub tone: Tone,
    /// Its bits, drawn small. Fields need no `meaning` or `choices` here.
    pub diagram: Option<Diagram>,
}

/// What a place in the source stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    /// The row.
    pub row: u32,
    /// The narrowest piece of source there. Fields, parts and table rows that have this very span light up.
    pub span: Span,
}
