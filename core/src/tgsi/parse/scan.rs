//! Words, numbers and punctuation, and the white space between them.

use super::{Outcome, Parser, Role};
use crate::{
    bits::Field,
    source::{Diagnostic, Severity, Span},
    tgsi::{Vocabulary, Word, is_word_byte, key_of},
};
use alloc::format;
use core::ops::RangeInclusive;

/// The first place of each thing that we skip as white space and the real parsers refuse.
#[derive(Default)]
pub(super) struct Oddities {
    comment: Option<Span>,
    carriage_return: Option<Span>,
    wide_space: Option<Span>,
    /// Set once a search for `*/` has failed, so that it is not made again.
    no_comment_end: bool,
}

/// Whether white space or a comment may start with a byte.
static MAY_SKIP: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'\t'..=b'\r' | b' ' | b'/' | b'#' | b';' | 0x80..);
        byte += 1;
    }
    table
};

impl<'a> Parser<'a> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn byte_at(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// Consumes a token of `len` bytes, and the white space after it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn advance(&mut self, len: usize) {
        self.end = self.at + len;
        let (mut at, mut byte) = (self.end, self.byte_at(self.end));
        if MAY_SKIP[usize::from(byte)] {
            while byte == b' ' || byte == b'\n' {
                at += 1;
                byte = self.byte_at(at);
            }
            if MAY_SKIP[usize::from(byte)] {
                at = self.skip_rare(at);
                byte = self.byte_at(at);
            }
        }
        (self.at, self.byte) = (at, byte);
    }

    #[cold]
    fn skip_rare(&mut self, mut at: usize) -> usize {
        while let Some(next) = self.text[at..].chars().next() {
            let mut span = Span::new(at, at + next.len_utf8());
            if next == '\r' {
                self.oddities.carriage_return.get_or_insert(span);
            } else if next.is_whitespace() || matches!(next, '\u{200b}' | '\u{feff}') {
                if !matches!(next, ' ' | '\t' | '\n') && at > 0 {
                    self.oddities.wide_space.get_or_insert(span);
                }
            } else if let Some(end) = self.comment_end(at) {
                span.end = end as u32;
                if self.shader.header.is_some() {
                    self.oddities.comment.get_or_insert(span);
                }
                self.mark_span(Role::Comment, span);
            } else {
                break;
            }
            at = span.end as usize;
        }
        at
    }

    fn comment_end(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        if rest.starts_with("/*") && !self.oddities.no_comment_end {
            let end = rest[2..].find("*/").map(|len| at + len + 4);
            self.oddities.no_comment_end = end.is_none();
            return end;
        }
        // Straight after a token, `;` is a stray terminator.
        let is_comment = rest.starts_with("//") || rest.starts_with('#') || rest.starts_with(';') && at > self.end;
        is_comment.then(|| at + rest.find(['\n', '\r']).unwrap_or(rest.len()))
    }

    pub(super) fn report_oddities(&mut self) {
        let Oddities { comment, carriage_return, wide_space, .. } = self.oddities;
        let end = self.shader.spans.last().map_or(0, |span| span.end);
        let found = [
            (comment, Severity::Warning, "comments"),
            (wide_space, Severity::Warning, "white space other than spaces, tabs and line feeds"),
            (carriage_return, Severity::Note, "the carriage returns of CRLF or CR line ends"),
        ];
        for (span, severity, what) in found {
            if let Some(span) = span.filter(|span| span.start < end) {
                let warning = self.caveat(span, &format!("refuses {what}"));
                self.diagnostics.push(Diagnostic { severity, ..warning });
            }
        }
    }

    /// Whether the next token is on a later line than the last, or there is none.
    pub(super) fn is_on_new_line(&self) -> bool {
        self.byte == 0 || self.is_after_line_end()
    }

    pub(super) fn is_after_line_end(&self) -> bool {
        self.text[self.end..self.at].contains(['\n', '\r'])
    }

    /// The end of the next token's line, but no further than `limit`.
    pub(super) fn line_end(&self, limit: usize) -> usize {
        let rest = &self.text[self.at..self.text.floor_char_boundary(limit)];
        self.at + rest.find(['\n', '\r', '\0']).unwrap_or(rest.len())
    }

    /// The word that comes next, which may be empty.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn word(&self) -> Word<'a> {
        let rest = &self.text.as_bytes()[self.at..];
        if let Some(&chunk) = rest.first_chunk() {
            let chunk = u64::from_le_bytes(chunk);
            let len = word_len(chunk);
            if len < 8 {
                const CASELESS: u64 = key_of(&[0xff; 8]);
                return Word { bytes: &rest[..len], key: chunk & CASELESS & ((1 << (8 * len)) - 1) };
            }
        }
        long_word(rest)
    }

    /// The word that comes next, or else the one character.
    pub(super) fn next_span(&self) -> Span {
        let character = self.text[self.at..].chars().next().map_or(0, char::len_utf8);
        Span::new(self.at, self.at + self.word().bytes.len().max(character))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn take(&mut self, word: Word<'_>, role: Role) -> &mut Self {
        self.take_bytes(word.bytes.len(), role);
        self
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn take_bytes(&mut self, len: usize, role: Role) {
        let start = self.at;
        self.advance(len);
        self.mark(role, start);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn expect(&mut self, byte: u8) -> Outcome {
        if self.eat(byte) { Ok(()) } else { Err(self.missing(byte)) }
    }

    /// A name that the dialect has.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn name<V: Vocabulary>(&mut self, role: Role) -> Outcome<V> {
        let word = self.word();
        match V::from_word(word) {
            Some(name) if name.number(self.shader.dialect).is_some() => {
                self.take(word, role);
                Ok(name)
            }
            _ => Err(self.bad_name(V::WHAT, &[V::ENTRIES], &[])),
        }
    }

    /// The value and length of the digits that come next. The value stops growing once it is past 32 bits.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn digits(&self) -> Option<(u64, usize)> {
        self.digits_at(self.at)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn digits_at(&self, start: usize) -> Option<(u64, usize)> {
        let (mut value, mut at) = (0, start);
        while let digit @ b'0'..=b'9' = self.byte_at(at) {
            value = (value * 10 + u64::from(digit - b'0')).min(1 << 40);
            at += 1;
        }
        (at > start).then_some((value, at - start))
    }

    /// A decimal number within `range`, with a sign if that allows one.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn integer(&mut self, range: RangeInclusive<i64>, role: Role) -> Outcome<i64> {
        let sign = usize::from(matches!(self.byte, b'-' | b'+') && *range.start() < 0);
        let Some((magnitude, len)) = self.digits_at(self.at + sign) else { return Err(self.bad_number(range)) };
        let value = if self.byte == b'-' { -(magnitude as i64) } else { magnitude as i64 };
        if !range.contains(&value) || is_word_byte(self.byte_at(self.at + sign + len)) {
            return Err(self.bad_number(range));
        }
        self.take_bytes(sign + len, role);
        Ok(value)
    }

    /// A number that fits a field.
    #[inline]
    pub(super) fn unsigned(&mut self, field: Field, role: Role) -> Outcome<u32> {
        Ok(self.integer(0..=field.max().into(), role)? as u32)
    }

    /// The same at the end of a statement, where the next line's number must not stand in for it.
    pub(super) fn last_unsigned(&mut self, field: Field, role: Role) -> Outcome<u32> {
        if self.digits().is_some_and(|(_, len)| self.byte_at(self.at + len) == b':') && self.is_on_new_line() {
            return Err(self.expected("a number"));
        }
        self.unsigned(field, role)
    }
}

/// How many of eight bytes, from the lowest, are letters, digits or underscores.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn word_len(chunk: u64) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const HIGH: u64 = ONES * 0x80;
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + ONES * u64::from(0x80 - low)) & !(bytes + ONES * u64::from(0x7f - high))
    };
    let ascii = chunk & !HIGH;
    let is_word = within(ascii | (ONES * 0x20), b'a', b'z') | within(ascii, b'0', b'9') | within(ascii, b'_', b'_');
    (((!is_word | chunk) & HIGH).trailing_zeros() / 8) as usize
}

fn long_word(rest: &[u8]) -> Word<'_> {
    let mut len = 0;
    while let Some(&chunk) = rest[len..].first_chunk() {
        match word_len(u64::from_le_bytes(chunk)) {
            8 => len += 8,
            last => return Word::new(&rest[..len + last]),
        }
    }
    Word::new(&rest[..len + rest[len..].iter().take_while(|&&byte| is_word_byte(byte)).count()])
}
