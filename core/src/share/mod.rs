//! The link format. Everything is in the URL's fragment, so nothing reaches a server.
//!
//! ```
//! use opscope_core::share::Link;
//!
//! let link = Link::from_fragment("lang=tgsi&dialect=virgl&text=FRAG%0AEND").unwrap();
//! assert_eq!(link.text, "FRAG\nEND");
//! assert_eq!(Link::from_fragment(&link.to_fragment().unwrap()), Ok(link));
//! ```

mod packed;
mod plain;
#[cfg(test)]
mod tests;

use crate::{
    analysis::{Files, Settings},
    languages::LanguageId,
};
use alloc::string::String;
use core::fmt;
use serde::{Deserialize, Serialize};

/// The most that a link may hold once inflated.
pub const MAX_LINK_BYTES: usize = 32 << 20;

/// Chat programs may cut a link that is longer than this.
pub const SAFE_LINK_LENGTH: usize = 2000;

/// What a link holds. Its JSON form is the payload of a `v1` link, so its keys are fixed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// The language of the text.
    #[serde(rename = "lang")]
    pub language: LanguageId,
    /// The dialect, the inputs of a run, and the like.
    #[serde(default, skip_serializing_if = "Settings::is_empty")]
    pub settings: Settings,
    /// The text.
    pub text: String,
    /// Files that the text includes.
    #[serde(default, skip_serializing_if = "Files::is_empty")]
    pub files: Files,
}

/// Why a link cannot be made or opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// Its end is missing.
    Cut,
    /// Some of it was changed.
    Damaged,
    /// It holds more than [`MAX_LINK_BYTES`].
    TooLarge,
    /// It is in a later format.
    Newer,
    /// A plain link's `lang` is none of ours.
    UnknownLanguage(String),
}

impl Link {
    /// The compressed fragment, without `#`.
    pub fn to_fragment(&self) -> Result<String, LinkError> {
        Ok(alloc::format!("v1={}", packed::pack(self)?))
    }

    /// The fragment that scripts can write too, without `#`. It leaves out [`files`](Self::files).
    pub fn to_plain_fragment(&self) -> String {
        plain::write(self)
    }

    /// Opens a fragment of either form, given without `#`.
    pub fn from_fragment(fragment: &str) -> Result<Self, LinkError> {
        let (key, data) = fragment.split_once('=').ok_or(LinkError::Cut)?;
        match key.strip_prefix('v').and_then(|version| version.parse::<u32>().ok()) {
            Some(1) => packed::unpack(data),
            Some(_) => Err(LinkError::Newer),
            None => plain::read(fragment),
        }
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cut => f.write_str("the link is damaged: its end is cut off, as chat programs do to long links"),
            Self::Damaged => f.write_str("the link is damaged: part of it was changed or cut off on the way"),
            Self::TooLarge => write!(f, "a link holds at most {} MiB", MAX_LINK_BYTES >> 20),
            Self::Newer => f.write_str("the link was made by a later release of opscope"),
            Self::UnknownLanguage(name) => {
                write!(f, "the link's `lang` is `{name}`, not `tgsi`, `ptx`, `tablegen` or `vfabi`")
            }
        }
    }
}

impl core::error::Error for LinkError {}
