//! What there is to say about a text as a whole.

use super::Control;
use crate::source::Diagnostics;
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// The answer to every keystroke. Its size does not grow with the text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The problems.
    pub diagnostics: Diagnostics,
    /// Short counts, such as "42 tokens" and "168 bytes".
    pub facts: Vec<String>,
    /// What the listing is called, such as "Tokens".
    pub listing_title: String,
    /// How many rows the listing has.
    pub row_count: u32,
    /// Choices on how to read the text, shown above the editor: the dialect, which of several shaders.
    pub controls: Vec<Control>,
    /// Controls that narrow the listing, shown above it.
    pub filters: Vec<Control>,
    /// Further views, drawn by [`Document::tab`](super::Document::tab).
    pub tabs: Vec<Named>,
    /// Forms to copy or download, made by [`Document::export`](super::Document::export).
    pub exports: Vec<Named>,
    /// The path of each [`FileId`](crate::source::FileId), as in [`Input::files`](super::Input::files).
    /// It may be empty where there is only the main text.
    pub files: Vec<String>,
    /// Included paths that were not found. The page fetches those that it hosts and opens the text again.
    pub missing_files: Vec<String>,
}

/// Something with a stable name for programs and a title for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    /// The stable name.
    pub id: String,
    /// The title.
    pub title: String,
}

impl Named {
    /// Pairs a name with its title.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into() }
    }
}

/// A file to copy or download.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Export {
    /// The name to save it under.
    pub file_name: String,
    /// Its content.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Whether it is UTF-8 text, which the clipboard can hold.
    pub is_text: bool,
}
