//! Lines and columns for byte offsets.

use super::Span;
use alloc::{vec, vec::Vec};
use serde::{Deserialize, Serialize};

/// A place as people name it. Both count from 1, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineColumn {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// Where each line of a text starts. Build one only when a line number is needed.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
    text_len: u32,
}

impl LineIndex {
    /// Indexes `text`, whose lines may end in LF, CRLF or CR.
    pub fn new(text: &str) -> Self {
        let (bytes, mut starts) = (text.as_bytes(), vec![0]);
        for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if !bytes[at..].starts_with(b"\r\n") {
                starts.push(at as u32 + 1);
            }
        }
        Self { starts, text_len: text.len() as u32 }
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The span of a line, counted from 1, without the last byte of its line end.
    pub fn line_span(&self, line: u32) -> Option<Span> {
        let start = *self.starts.get(line.checked_sub(1)? as usize)?;
        let end = self.starts.get(line as usize).map_or(self.text_len, |next| next - 1);
        Some(Span { start, end })
    }

    /// The line and column of `offset` in the indexed `text`.
    pub fn line_column(&self, text: &str, offset: u32) -> LineColumn {
        let line = self.line(offset);
        let before = &text[self.starts[line as usize - 1] as usize..text.floor_char_boundary(offset as usize)];
        LineColumn { line, column: before.chars().count() as u32 + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let text = "a\r\néé x\n";
        let lines = LineIndex::new(text);
        assert_eq!(lines.line_column(text, 8), LineColumn { line: 2, column: 4 });
        assert_eq!(lines.line_column(text, 10), LineColumn { line: 3, column: 1 });
        assert_eq!(lines.line_span(2), Some(Span::new(3, 9)));
        assert_eq!(lines.line_span(4), None);
    }

    #[test]
    fn each_kind_of_line_end_counts_once() {
        let lines = LineIndex::new("a\rb\r\nc\n\rd");
        assert_eq!([0, 2, 5, 8].map(|offset| lines.line(offset)), [1, 2, 3, 5]);
    }
}
