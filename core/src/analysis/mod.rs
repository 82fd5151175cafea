//! What every language answers about a text, as plain data.
//!
//! The page and the CLI draw these answers and know no language's rules. The page shows the editor, a
//! listing of [`Row`]s beside it, the [`Block`]s that explain the selected row, and the language's own tabs.
//! In every sentence here, backticks mark code.

mod blocks;
mod editing;
mod listing;
mod summary;

pub use blocks::{
    Arrangement, Block, Button, Buttons, Cell, Control, ControlKind, Edge, Graph, Image, Node, Part, Table, TableRow,
    Tone,
};
pub use editing::{Completion, Completions, Highlight, Hover, Style};
pub use listing::{Focus, Row};
pub use summary::{Export, Named, Summary};

use crate::source::{Action, FileId, Span};
use alloc::{boxed::Box, collections::BTreeMap, string::String, sync::Arc, vec::Vec};
use core::ops::Range;

/// Named choices such as `dialect`, and the values of a language's forms. They travel in a link, so
/// any key may be missing or hold nonsense.
pub type Settings = BTreeMap<String, String>;

/// Further files that a text may include, by path.
pub type Files = BTreeMap<String, Arc<str>>;

/// All that the user gave.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The text in the editor.
    pub text: String,
    /// The user's choices.
    pub settings: Settings,
    /// The files that were dropped or fetched.
    pub files: Files,
}

/// A language's entry points. Each language module has one, named `LANGUAGE`.
#[derive(Clone, Copy)]
pub struct Language {
    /// Analyses a text. It runs on every keystroke, so whatever only a visible row needs waits until asked for.
    pub open: fn(Input) -> Box<dyn Document>,
    /// Turns a dropped file into text, if it is in a binary form of this language.
    pub import: fn(&[u8]) -> Option<String>,
}

/// One analysed text. Offsets are bytes into [`Input::text`]; any offset or index may be out of range.
pub trait Document {
    /// The problems, counts and controls of the whole text.
    fn summary(&self) -> Summary;

    /// How to colour the text in `visible`, in order and without overlaps.
    fn highlights(&self, visible: Span) -> Vec<Highlight>;

    /// Some rows of the listing.
    fn rows(&self, range: Range<u32>) -> Vec<Row>;

    /// The row, and the part of it, that the text at `offset` stands for.
    fn locate(&self, offset: u32) -> Option<Focus>;

    /// Everything about one row.
    fn inspect(&self, row: u32) -> Vec<Block>;

    /// The content of one of [`Summary::tabs`], given the selected row.
    fn tab(&self, _id: &str, _row: Option<u32>) -> Vec<Block> {
        Vec::new()
    }

    /// Help for the text at `offset`.
    fn hover(&self, _offset: u32) -> Option<Hover> {
        None
    }

    /// What could be typed at `offset`.
    fn complete(&self, _offset: u32) -> Option<Completions> {
        None
    }

    /// Where the name at `offset` is defined.
    fn definition(&self, _offset: u32) -> Option<(FileId, Span)> {
        None
    }

    /// The change that gives a row's editable diagram a new value, or why there is none.
    fn set_word(&self, _row: u32, _word: u64) -> Result<Action, String> {
        Err("this word cannot be edited".into())
    }

    /// The text in one of [`Summary::exports`], or why it has no such form.
    fn export(&self, format: &str) -> Result<Export, String> {
        Err(alloc::format!("no format `{format}`"))
    }

    /// Takes new settings if they need no new analysis, as a search box does. On `false` the text is opened again.
    fn reconfigure(&mut self, _settings: &Settings) -> bool {
        false
    }
}
