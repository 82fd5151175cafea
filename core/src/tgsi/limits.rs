//! The limits of the TGSI reader.

/// The most tokens after the header: `BodySize` has 24 bits.
pub const MAX_BODY_TOKENS: usize = (1 << 24) - 1;

/// The most texel offsets that an instruction has, as in Mesa.
pub const MAX_TEXEL_OFFSETS: u8 = 4;

/// Printing indents no further than this many blocks, so that its size stays linear.
pub const MAX_INDENT: i32 = 100;

/// Only this many problems of a shader get a guess at the name that was meant, which takes a search.
pub const MAX_GUESSES: usize = 100;

/// The most shaders that the page's picker lists at once.
pub const MAX_LISTED_SHADERS: usize = 500;

/// The most rows in the view of what changes between two dialects.
pub const MAX_COMPARED_WORDS: usize = 300;

/// The longest token stream whose problem list and header token offer to turn it into text, or into words.
pub const MAX_WORDS_IN_FIX: usize = 1 << 12;
