//! The messages between the page and a language's worker.

use opscope_core::{
    analysis::{Block, Completion, Document, Export, Files, Focus, Row, Settings, Style, Summary},
    languages::LanguageId,
    source::{Action, Diagnostics, FileId, Span, Utf16Map, Utf16Offset},
};
use serde::{Deserialize, Serialize};
use std::{ops::Range, rc::Rc};

/// A question, with all that has changed since the last one.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// What to apply first.
    pub changes: Changes,
    /// What to answer.
    pub question: Question,
}

/// What the worker has yet to hear. A keystroke sends its edit, never the whole text.
#[derive(Default, Serialize, Deserialize)]
pub struct Changes {
    /// A new text.
    pub text: Option<String>,
    /// Steps to apply after that. The edits of one step all refer to the text before it.
    pub steps: Vec<Vec<EditorEdit>>,
    /// New settings.
    pub settings: Option<Settings>,
    /// New files.
    pub files: Option<Files>,
}

/// A range as the editor counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditorRange {
    /// Its start.
    pub from: Utf16Offset,
    /// Its end.
    pub to: Utf16Offset,
}

impl EditorRange {
    /// The range of a span in the text that `map` indexes.
    pub fn of(span: Span, map: &Utf16Map) -> Self {
        Self { from: map.to_utf16(span.start), to: map.to_utf16(span.end) }
    }

    /// The span of this range in the text that `map` indexes.
    pub fn span(self, map: &Utf16Map) -> Span {
        Span { start: map.to_byte(self.from), end: map.to_byte(self.to) }
    }
}

/// A range and its replacement.
pub type EditorEdit = (EditorRange, String);

/// What the page can ask.
#[derive(Serialize, Deserialize)]
pub enum Question {
    /// All that is on screen.
    Frame(View),
    /// Help for a place.
    Hover(Utf16Offset),
    /// What could be typed at a place.
    Complete(Utf16Offset),
    /// Where the name at a place is defined.
    Definition(Utf16Offset),
    /// How to give a row's word a new value.
    SetWord(u32, u64),
    /// The text in another format.
    Export(String),
    /// The text for a dropped file, if that is in the language's binary form.
    Import(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The lines around a place in an included file.
    Excerpt(FileId, Span),
    /// The first rows, each explained.
    Study,
}

/// The worker's reply.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// To [`Question::Frame`], with a report if the text was analysed since the last frame.
    Frame(Box<Frame>, Option<Box<Report>>),
    /// To [`Question::Hover`]: the range, title and text.
    Hover(EditorRange, String, String),
    /// To [`Question::Complete`]: where the word starts, and the candidates.
    Completions(Utf16Offset, Vec<Completion>),
    /// To [`Question::Definition`] and [`Question::SetWord`].
    Act(Action),
    /// To [`Question::Export`].
    Export(Export),
    /// To [`Question::Import`].
    Imported(String),
    /// To [`Question::Excerpt`].
    Excerpt(Excerpt),
    /// To [`Question::Study`].
    Study(Study),
    /// Why it cannot be done.
    Refused(String),
    /// There is nothing to say.
    Nothing,
}

/// A way to pick a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// By its source.
    Source(Utf16Offset),
    /// By its number.
    Row(u32),
}

/// What is on screen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// The text that is in sight.
    pub visible: EditorRange,
    /// The rows that the listing shows.
    pub rows: Range<u32>,
    /// What the cursor or a click picked. Where that has no row, the last one stays selected.
    pub selected: Option<Target>,
    /// What the mouse is over.
    pub pointed: Option<Target>,
    /// The language's tab that is open in place of the listing.
    pub tab: Option<String>,
}

/// What to draw for a [`View`].
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The colours of the visible text.
    pub highlights: Vec<(EditorRange, Style)>,
    /// The number of the first of `rows`.
    pub first_row: u32,
    /// The visible rows.
    pub rows: Vec<Rc<Row>>,
    /// The selected row.
    pub selected: Option<Focus>,
    /// The row under the mouse.
    pub pointed: Option<Focus>,
    /// The open tab, or else all about the pointed or selected row.
    pub blocks: Vec<Rc<Block>>,
}

impl Frame {
    /// The row that `blocks` explain.
    pub fn inspected(&self) -> Option<Focus> {
        self.pointed.or(self.selected)
    }
}

/// What holds for the whole text.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The language's own answer.
    pub summary: Summary,
    /// For each problem, its place and then its labels' places, as `line:column`.
    pub places: Vec<Vec<String>>,
    /// Converts the spans of this text for the editor.
    pub offsets: Utf16Map,
    /// The language that the text looks like.
    pub resembles: Option<LanguageId>,
}

/// All about a short text, to set and judge exercises by.
#[derive(Serialize, Deserialize)]
pub struct Study {
    /// Its problems.
    pub diagnostics: Diagnostics,
    /// Its first rows, each with its explanation.
    pub rows: Vec<(Row, Vec<Block>)>,
}

impl Study {
    /// No exercise needs more rows.
    pub const MAX_ROWS: u32 = 400;

    /// Asks a document.
    pub fn of(document: &dyn Document) -> Self {
        let rows = (0..).zip(document.rows(0..Self::MAX_ROWS)).map(|(index, row)| (row, document.inspect(index)));
        Self { diagnostics: document.summary().diagnostics, rows: rows.collect() }
    }
}

/// Some lines of an included file, cut at the place of interest.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The place, as `file:line:column`.
    pub place: String,
    /// The text before it.
    pub before: String,
    /// Its own text.
    pub marked: String,
    /// The text after it.
    pub after: String,
}
