//! Cuts text into tokens. The parser drives it piece by piece; the formatter and the editor take whole tokens.

use crate::source::Span;

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// A directive or modifier, such as `.L2::128B`.
    Dotted,
    Number,
    /// Text in quotes, or between `.source_begin` and `.source_end`.
    String,
    /// A comment, or a line marker that a preprocessor left.
    Comment,
    /// Any other character.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

const SPACE: u8 = 1;
const FOLLOWS: u8 = 2;
const STARTS: u8 = 4;
const DOT: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' | 0x0c | 0x1a => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => STARTS | FOLLOWS,
            b'0'..=b'9' => FOLLOWS,
            b'%' => STARTS,
            b'.' => DOT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

const fn is(byte: u8, class: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

pub(super) const fn continues_name(byte: u8) -> bool {
    is(byte, FOLLOWS)
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 } }
    }

    /// The tokens within `span`, which starts between two tokens.
    pub fn within(text: &'a str, span: Span) -> Self {
        let whole = Self::new(&text[..span.end as usize]);
        Self { at: whole.at.max(span.start as usize), ..whole }
    }

    /// The byte at an offset, or 0 past the end.
    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    fn past(&self, mut at: usize, class: u8) -> usize {
        while is(self.byte(at), class) {
            at += 1;
        }
        at
    }

    /// Moves past white space and comments.
    #[inline]
    pub fn skip_trivia(&mut self) {
        self.at = self.past(self.at, SPACE);
        if matches!(self.peek(), b'/' | b'#') {
            self.at = self.comments_end();
        }
    }

    /// It takes a copy, so that the caller's lexer can stay in registers.
    #[inline(never)]
    fn comments_end(mut self) -> usize {
        while let Some(end) = self.comment_end() {
            self.at = self.past(end, SPACE);
        }
        self.at
    }

    /// The end of the comment that starts here. One that is never closed is no comment.
    fn comment_end(&self) -> Option<usize> {
        let rest = &self.text.as_bytes()[self.at..];
        match rest {
            [b'/', b'/', ..] => Some(self.line_end()),
            [b'/', b'*', body @ ..] => {
                let slash = memchr::memchr_iter(b'/', body).find(|&slash| body[..slash].ends_with(b"*"));
                Some(self.at + 3 + slash?)
            }
            [b'#', marker @ ..] => {
                let number = marker.strip_prefix(b"line").unwrap_or(marker).trim_ascii_start();
                number.first()?.is_ascii_digit().then(|| self.line_end())
            }
            _ => None,
        }
    }

    pub fn line_end(&self) -> usize {
        let rest = &self.text.as_bytes()[self.at..];
        self.at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    #[inline]
    pub fn at_name(&self) -> bool {
        let first = self.peek();
        first.is_ascii_alphabetic() || (is(first, STARTS) && is(self.byte(self.at + 1), FOLLOWS))
    }

    /// The end of the name that starts here.
    #[inline]
    pub fn name_end(&self) -> usize {
        self.past(self.at + 1, FOLLOWS)
    }

    #[inline]
    pub fn at_dotted(&self) -> bool {
        self.peek() == b'.' && is(self.byte(self.at + 1), FOLLOWS)
    }

    /// The end of the dotted word that starts here.
    pub fn dotted_end(&self) -> usize {
        self.past_qualified(self.at + 1, FOLLOWS)
    }

    /// The end of the opcode that starts here, with the dotted words that touch it.
    #[inline]
    pub fn mnemonic_end(&self) -> usize {
        self.past_qualified(self.at + 1, FOLLOWS | DOT)
    }

    #[inline]
    fn past_qualified(&self, from: usize, class: u8) -> usize {
        let mut end = self.past(from, class);
        while self.byte(end) == b':' && self.byte(end + 1) == b':' {
            end = self.past(end + 2, class);
            // A ratio, as in `.sp::2:4`.
            if self.byte(end) == b':' && self.byte(end + 1).is_ascii_digit() {
                end = self.past(end + 1, class);
            }
        }
        end
    }

    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || (self.peek() == b'.' && self.byte(self.at + 1).is_ascii_digit())
    }

    /// The end of the number that starts here, with any letters that stick to it.
    pub fn number_end(&self) -> usize {
        let end = self.past(self.at, FOLLOWS | DOT);
        let has_exponent = matches!(self.byte(end - 1), b'e' | b'E')
            && matches!(self.byte(end), b'+' | b'-')
            && !matches!(self.byte(self.at + 1) | 0x20, b'x' | b'f' | b'd');
        if has_exponent { self.past(end + 1, FOLLOWS) } else { end }
    }

    /// The end of the string that starts here, if it closes on its line.
    fn string_end(&self) -> Option<usize> {
        let body = &self.text.as_bytes()[self.at + 1..];
        memchr::memchr3(b'"', b'\n', b'\r', body).filter(|&end| body[end] == b'"').map(|end| self.at + end + 2)
    }

    /// The end of the foreign source that starts here: a line that holds only `.source_end`.
    fn foreign_source_end(&self) -> Option<usize> {
        const END: &str = "\n.source_end";
        let mut ends = self.text[self.at..].match_indices(END).map(|(at, _)| self.at + at + END.len());
        ends.find(|&end| end == self.text.len() || matches!(self.byte(end), b'\n' | b'\r'))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let follows_word = self.at > 0 && is(self.byte(self.at - 1), FOLLOWS) && self.peek() == b'.';
        self.at = self.past(self.at, SPACE);
        let first = self.text[self.at..].chars().next()?;
        let (kind, end) = if self.at_name() {
            (Kind::Name, self.name_end())
        } else if self.at_number() && !follows_word {
            (Kind::Number, self.number_end())
        } else if self.at_dotted() {
            match &self.text[self.at..self.dotted_end()] {
                ".source_begin" => {
                    self.foreign_source_end().map_or((Kind::Mark, self.text.len()), |end| (Kind::String, end))
                }
                word => (Kind::Dotted, self.at + word.len()),
            }
        } else if let Some(end) = self.comment_end() {
            (Kind::Comment, end)
        } else if self.text[self.at..].starts_with("/*") {
            (Kind::Mark, self.text.len())
        } else if let Some(end) = (first == '"').then(|| self.string_end()).flatten() {
            (Kind::String, end)
        } else {
            (Kind::Mark, self.at + first.len_utf8())
        };
        Some(Token { kind, span: Span::new(core::mem::replace(&mut self.at, end), end) })
    }
}

pub(super) fn has_line_break(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'\n' | b'\r'))
}

/// The span of a mnemonic's opcode, then of each dotted word.
pub(super) fn word_spans(text: &str, mnemonic: Span) -> impl Iterator<Item = Span> {
    Lexer::within(text, mnemonic).filter(|token| token.kind != Kind::Comment).map(|token| token.span)
}
