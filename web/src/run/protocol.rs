//! The messages between a page and the `run` worker.

use crate::analysis::EditorRange;
use opscope_core::{
    analysis::{Block, Image, Settings},
    languages::LanguageId,
};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// What the keys of a run's settings start with.
pub const PREFIX: &str = "run.";

/// A button that sets this key gives its value as an [`Update::command`]. No setting changes.
pub const COMMAND_KEY: &str = "run.command";

/// The command to run from the start, for however long it takes.
pub const RUN: &str = "run";

/// The command to stop whatever is under way.
pub const STOP: &str = "stop";

/// What a page can ask.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The Run view's next moment.
    Update(Update),
    /// The picture that a TGSI text draws on the CPU, given the settings that a link would hold.
    Render(String, Settings),
}

/// All that the worker has yet to hear. It then works for a moment at most, so an empty update lets it go on.
#[derive(Default, Serialize, Deserialize)]
pub struct Update {
    pub source: Option<(LanguageId, String)>,
    pub settings: Option<Settings>,
    pub command: Option<String>,
    /// The lines that have breakpoints, from 1.
    pub breakpoints: Vec<u32>,
}

/// The worker's reply.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// To [`Request::Update`].
    Moment(Moment),
    /// To [`Request::Render`]: the picture, or a sentence on why there is none.
    Rendered(Result<Image, String>),
}

/// How things stand.
#[derive(Default, Serialize, Deserialize)]
pub struct Moment {
    /// What to draw, if that has changed.
    pub screen: Option<Screen>,
    /// What is under way, or which engine ran and why.
    pub status: String,
    pub next: Next,
    /// Settings for the page to keep, such as the time at which an animation was paused.
    pub settings: Vec<(String, String)>,
}

/// When to send another update although nothing has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Next {
    #[default]
    Never,
    Now,
    /// When the browser is ready for an animation's next frame.
    Frame,
}

/// What the Run view shows.
#[derive(Default, Serialize, Deserialize)]
pub struct Screen {
    pub bar: Vec<Rc<Block>>,
    pub main: Vec<Rc<Block>>,
    /// A narrower column, which may be empty.
    pub side: Vec<Rc<Block>>,
    /// The instruction that the debugger runs next.
    pub line: Option<EditorRange>,
}
