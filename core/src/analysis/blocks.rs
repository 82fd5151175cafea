//! The pieces that a language builds its views from.

use super::Named;
use crate::{
    bits::Diagram,
    source::{Action, Span},
};
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// One piece of a view. Views are drawn whole, so a language cuts long ones to a few hundred rows and says so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    /// A heading.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// A paragraph that stands out.
    Notice(Tone, String),
    /// Lines of code, with a button that copies them.
    Code(String),
    /// A word's bits, with a table of its fields.
    Diagram(Diagram),
    /// A line of code cut into labelled parts, with a table of their meanings.
    Parts(Vec<Part>),
    /// A table.
    Table(Table),
    /// A line of controls.
    Form(Vec<Control>),
    /// A button with its title.
    Button(String, Action),
    /// Boxes and arrows.
    Graph(Graph),
    /// Pixels.
    Image(Image),
    /// Buttons that belong together.
    Buttons(Buttons),
    /// Generated code in runs of lines, each with the source that it came from.
    Lines(Vec<(String, Option<Span>)>),
}

/// How something should strike the reader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// As usual.
    #[default]
    Plain,
    /// Of little weight: unchanged, implied or inherited.
    Muted,
    /// The one that matters: changed, or matched.
    Marked,
    /// Doubtful.
    Warning,
    /// Wrong.
    Error,
}

/// One labelled part of a line of code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// Its text.
    pub text: String,
    /// Its role, in a word or two.
    pub label: String,
    /// A sentence on what it means.
    pub meaning: String,
    /// Its source. A default that was left out has none.
    pub span: Option<Span>,
}

/// A table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The column headings.
    pub columns: Vec<String>,
    /// The rows.
    pub rows: Vec<TableRow>,
}

/// One row of a [`Table`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    /// One cell for each column.
    pub cells: Vec<Cell>,
    /// The source that lights up with it.
    pub span: Option<Span>,
    /// How it stands out.
    pub tone: Tone,
}

/// One cell of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    /// Prose.
    Text(String),
    /// Code, shown as it is.
    Code(String),
    /// Code that acts on a click.
    Link(String, Action),
}

/// An input that holds one setting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    /// The key in [`Settings`](super::Settings).
    pub key: String,
    /// Its label.
    pub label: String,
    /// The value in force, which is the default where the key is missing.
    pub value: String,
    /// How it is entered.
    pub kind: ControlKind,
}

/// How a [`Control`] is entered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    /// A line of text, with the hint shown while it is empty.
    Text(String),
    /// One of a list.
    Select(Vec<Named>),
    /// `true` or `false`.
    Toggle,
    /// A number as text, with a slider that has this least value, greatest value and step.
    Slider([String; 3]),
    /// A file to choose or drop, which becomes `file:BASE64`.
    File,
    /// An image to choose or drop, which becomes `file:WIDTH:BASE64` with four bytes a pixel.
    Image,
}

/// Pixels in rows from the top.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// What it shows, for those who cannot see it.
    pub label: String,
    /// Its width and height.
    pub size: [u32; 2],
    /// Four bytes for each pixel, with alpha not multiplied in.
    #[serde(with = "serde_bytes")]
    pub rgba: Vec<u8>,
    /// The setting that a click gives a pixel's `X Y`.
    pub key: Option<String>,
    /// The pixel that is marked.
    pub picked: Option<[u32; 2]>,
}

/// Buttons that belong together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buttons {
    /// What they are, as a group.
    pub label: String,
    /// How they are drawn.
    pub arrangement: Arrangement,
    /// The buttons.
    pub buttons: Vec<Button>,
}

/// How [`Buttons`] are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arrangement {
    /// Side by side.
    Row,
    /// As one switch, of which one part is pressed.
    Switch,
    /// As tiles, eight to a row.
    Tiles,
}

/// One of [`Buttons`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    /// Its text.
    pub title: String,
    /// Smaller text after that.
    pub detail: Option<String>,
    /// A sentence for its tooltip.
    pub hint: Option<String>,
    /// The key that presses it.
    pub shortcut: Option<String>,
    /// How it stands out.
    pub tone: Tone,
    /// Whether it is pressed, if it can stay so.
    pub pressed: Option<bool>,
    /// What it does.
    pub action: Action,
}

/// A directed graph. Nodes are drawn top to bottom in their order here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    /// The boxes.
    pub nodes: Vec<Node>,
    /// The arrows.
    pub edges: Vec<Edge>,
}

/// One box of a [`Graph`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Its first line.
    pub title: String,
    /// Its second line.
    pub text: String,
    /// Its source.
    pub span: Span,
}

/// One arrow of a [`Graph`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// The index of the node that it leaves.
    pub from: u32,
    /// The index of the node that it reaches.
    pub to: u32,
    /// When it is taken, or empty.
    pub label: String,
}

impl Table {
    /// A table with these headings.
    pub fn new(columns: &[&str], rows: impl IntoIterator<Item = TableRow>) -> Self {
        Self { columns: columns.iter().map(|&column| column.into()).collect(), rows: rows.into_iter().collect() }
    }
}

impl Button {
    /// A plain button.
    pub fn new(title: impl Into<String>, action: Action) -> Self {
        Self { title: title.into(), detail: None, hint: None, shortcut: None, tone: Tone::Plain, pressed: None, action }
    }
}

impl TableRow {
    /// A plain row that has no source.
    pub fn new(cells: impl Into<Vec<Cell>>) -> Self {
        Self { cells: cells.into(), ..Self::default() }
    }
}
