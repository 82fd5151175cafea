//! The languages by name, and which of them a text is in.

use serde::{Deserialize, Serialize};

/// One of the languages, whether or not its feature is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LanguageId {
    /// Mesa's TGSI.
    #[default]
    Tgsi,
    /// NVIDIA's PTX.
    Ptx,
    /// LLVM's TableGen.
    Tablegen,
    /// Vector function ABI names.
    Vfabi,
}

impl LanguageId {
    /// Every language.
    pub const ALL: [Self; 4] = [Self::Tgsi, Self::Ptx, Self::Tablegen, Self::Vfabi];

    /// Its name in links, commands and cargo features.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tgsi => "tgsi",
            Self::Ptx => "ptx",
            Self::Tablegen => "tablegen",
            Self::Vfabi => "vfabi",
        }
    }

    /// Its name for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::Tgsi => "TGSI",
            Self::Ptx => "PTX",
            Self::Tablegen => "TableGen",
            Self::Vfabi => "Vector ABI",
        }
    }

    /// Whether its texts can be run.
    pub fn runs(self) -> bool {
        matches!(self, Self::Tgsi | Self::Ptx)
    }

    /// The language with this [`name`](Self::name), in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.name().eq_ignore_ascii_case(name))
    }

    /// The language that a file's extension stands for.
    pub fn from_file_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        if extension.eq_ignore_ascii_case("td") { Some(Self::Tablegen) } else { Self::from_name(extension) }
    }

    /// The enabled language that the start of `text` is clearly in.
    pub fn guess(text: &str) -> Option<Self> {
        const CLEAR: u32 = 40;
        let (mut best, mut to_beat) = (None, CLEAR - 1);
        for &(language, resemblance) in RESEMBLANCES {
            let score = if to_beat < 100 { resemblance(text) } else { break };
            if score > to_beat {
                (best, to_beat) = (Some(language), score);
            }
        }
        best
    }
}

/// Scores a text from 0 to 100.
type Resemblance = fn(&str) -> u32;

/// The first wins a tie: a TableGen file may quote much PTX.
const RESEMBLANCES: &[(LanguageId, Resemblance)] = &[
    #[cfg(feature = "tgsi")]
    (LanguageId::Tgsi, crate::tgsi::resemblance),
    #[cfg(feature = "vfabi")]
    (LanguageId::Vfabi, crate::vfabi::resemblance),
    #[cfg(feature = "tablegen")]
    (LanguageId::Tablegen, crate::tablegen::resemblance),
    #[cfg(feature = "ptx")]
    (LanguageId::Ptx, crate::ptx::resemblance),
];
