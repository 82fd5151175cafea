//! The limits of the TGSI reader.

/// The most tokens after the header: `BodySize` has 24 bits.
pub const MAX_BODY_TOKENS: usize = (1 << 24) - 1;

/// The most texel offsets that an instruction has, as in Mesa.
pub const MAX_TEXEL_OFFSETS: u8 = 4;

/// Printing indents no further than this many blocks, so that its size stays linear.
pub const MAX_INDENT: i32 = 100;
