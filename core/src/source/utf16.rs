//! Conversion between byte offsets and the UTF-16 offsets that a browser's editor counts.

use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// An offset in UTF-16 code units. It exists only at the editor's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Utf16Offset(pub u32);

/// Converts the offsets of one text without holding the text. It is empty for ASCII.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Utf16Map {
    /// Both offsets at the end of each character that is not ASCII.
    marks: Vec<(u32, Utf16Offset)>,
}

impl Utf16Map {
    /// Indexes `text`.
    pub fn new(text: &str) -> Self {
        if text.is_ascii() {
            return Self::default();
        }
        let mut saved = 0;
        let marks = text.char_indices().filter(|(_, c)| !c.is_ascii()).map(|(at, c)| {
            saved += c.len_utf8() - c.len_utf16();
            let end = at + c.len_utf8();
            (end as u32, Utf16Offset((end - saved) as u32))
        });
        Self { marks: marks.collect() }
    }

    /// The UTF-16 offset of a byte offset.
    pub fn to_utf16(&self, offset: u32) -> Utf16Offset {
        let (bytes, units) = self.last_mark(|&(bytes, _)| bytes <= offset);
        Utf16Offset(units.0 + (offset - bytes))
    }

    /// The byte offset of a UTF-16 offset.
    pub fn to_byte(&self, offset: Utf16Offset) -> u32 {
        let (bytes, units) = self.last_mark(|&(_, units)| units <= offset);
        bytes + (offset.0 - units.0)
    }

    fn last_mark(&self, reached: impl Fn(&(u32, Utf16Offset)) -> bool) -> (u32, Utf16Offset) {
        self.marks[..self.marks.partition_point(reached)].last().copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_encode_utf16_at_every_character() {
        let text = "aé→😀b\u{feff}c";
        let map = Utf16Map::new(text);
        for at in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
            let units = Utf16Offset(text[..at].encode_utf16().count() as u32);
            assert_eq!(map.to_utf16(at as u32), units);
            assert_eq!(map.to_byte(units), at as u32);
        }
    }
}
