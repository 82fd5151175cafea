//! Cuts one text into lexemes, for the parser and for the editor's colours.

use crate::tablegen::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Assert,
    Bit,
    Bits,
    Class,
    Code,
    Dag,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Dump,
    Else,
    False,
    Field,
    Foreach,
    If,
    In,
    Include,
    Int,
    Let,
    List,
    Multiclass,
    String,
    Then,
    True,
}

/// Each keyword with its spelling and what it is for.
#[rustfmt::skip]
pub static KEYWORDS: [(Keyword, &str, &str); 26] = [
    (Keyword::Def, "def", "Defines a record."),
    (Keyword::Let, "let", "Gives a new value to a field that exists: in one record, or with `in` in all that follow."),
    (Keyword::In, "in", "Starts the statements that a `let` or `foreach` covers."),
    (Keyword::Defm, "defm", "Defines all the records of a multiclass, with its name in front of theirs."),
    (Keyword::String, "string", "The type of text."),
    (Keyword::Int, "int", "The type of signed 64-bit integers."),
    (Keyword::Bit, "bit", "The type of 0 and 1."),
    (Keyword::Bits, "bits", "`bits<n>` is the type of `n` bits, each of which can be set on its own."),
    (Keyword::List, "list", "`list<type>` is the type of sequences."),
    (Keyword::Dag, "dag", "The type of `(operator argument:$name, ...)`."),
    (Keyword::Class, "class", "Defines fields for records to inherit, with template arguments."),
    (Keyword::Multiclass, "multiclass", "Defines a group of records for `defm` to make."),
    (Keyword::Foreach, "foreach", "Repeats statements for each element of a list or range."),
    (Keyword::Code, "code", "Another name for `string`."),
    (Keyword::Field, "field", "Lets a field keep a value that is not fully known."),
    (Keyword::Include, "include", "Reads another file at this place."),
    (Keyword::Defvar, "defvar", "Names a value, which cannot change."),
    (Keyword::True, "true", "The integer 1."),
    (Keyword::False, "false", "The integer 0."),
    (Keyword::If, "if", "Takes statements only where a test holds."),
    (Keyword::Then, "then", "Starts the statements for a test that holds."),
    (Keyword::Else, "else", "Starts the statements for a test that fails."),
    (Keyword::Assert, "assert", "Reports a message unless a test holds."),
    (Keyword::Defset, "defset", "Collects the records defined within it into a list."),
    (Keyword::Deftype, "deftype", "Names a type."),
    (Keyword::Dump, "dump", "Prints a message, for debugging."),
];

impl Keyword {
    fn of(word: &[u8], dialect: Dialect) -> Option<Self> {
        let same = |name: &str| name.len() == word.len() && name.as_bytes()[0] == word[0] && name.as_bytes() == word;
        let found = word[0].is_ascii_lowercase().then(|| KEYWORDS.iter().find(|(_, name, _)| same(name)))??;
        Some(found.0).filter(|keyword| keyword.is_in(dialect))
    }

    pub fn is_in(self, dialect: Dialect) -> bool {
        use Keyword::*;
        dialect == Dialect::Llvm
            || !matches!(self, If | Then | Else | Assert | Dump | Defset | Defvar | Deftype | True | False)
    }

    pub fn starts_type(self) -> bool {
        matches!(self, Self::Bit | Self::Bits | Self::Code | Self::Dag | Self::Int | Self::List | Self::String)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Word,
    Keyword(Keyword),
    Decimal,
    Hex,
    Binary,
    String,
    /// `[{ ... }]`
    Code,
    /// `$name`
    Label,
    /// `!name`
    Bang,
    Mark(u8),
    Ellipsis,
    /// `#ifdef` and its kin, which the scanner itself gives as `#` and a word.
    Directive,
    Comment,
    Bad(Flaw),
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Character,
    TwoDots,
    OpenString,
    OpenCode,
    OpenComment,
}

#[derive(Clone)]
pub struct Scanner {
    pub at: usize,
    /// Whether only blanks and comments lie between the start of the line and the last lexeme.
    pub starts_line: bool,
    after_token: bool,
    dialect: Dialect,
}

pub fn is_word_byte(byte: u8) -> bool {
    static WORD_BYTES: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}

/// The first offset from `at` on whose byte fails the test.
pub fn skip(text: &[u8], at: usize, test: impl Fn(u8) -> bool) -> usize {
    at + text[at..].iter().take_while(|&&byte| test(byte)).count()
}

pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |found| at + found)
}

impl Scanner {
    pub fn new(text: &str, dialect: Dialect) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { at, starts_line: true, after_token: false, dialect }
    }

    /// The next lexeme and where it starts. It ends at `self.at`.
    #[inline]
    pub fn next(&mut self, text: &str) -> (Lexeme, usize) {
        let bytes = text.as_bytes();
        self.starts_line &= !self.after_token;
        loop {
            match bytes.get(self.at) {
                Some(b' ' | b'\t') => {}
                Some(b'\n' | b'\r') => self.starts_line = true,
                Some(_) => break,
                None => return (Lexeme::End, self.at),
            }
            self.at += 1;
        }
        let start = self.at;
        let (lexeme, end) = lexeme_at(bytes, start, self.dialect);
        self.at = text.ceil_char_boundary(end);
        self.after_token = lexeme != Lexeme::Comment;
        (lexeme, start)
    }
}

#[inline]
fn lexeme_at(text: &[u8], at: usize, dialect: Dialect) -> (Lexeme, usize) {
    match text[at..] {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let end = skip(text, at, is_word_byte);
            (Keyword::of(&text[at..end], dialect).map_or(Lexeme::Word, Lexeme::Keyword), end)
        }
        [b'0'..=b'9', ..] => number_or_word(text, at),
        [b'-' | b'+', b'0'..=b'9', ..] => (Lexeme::Decimal, skip(text, at + 1, |byte| byte.is_ascii_digit())),
        [b'"', ..] => string(text, at + 1),
        [b'[', b'{', ..] => code(text, at + 2),
        [b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Lexeme::Label, skip(text, at + 1, is_word_byte)),
        [b'!', b'a'..=b'z' | b'A'..=b'Z', ..] => (Lexeme::Bang, skip(text, at + 1, |byte| byte.is_ascii_alphabetic())),
        [b'/', b'/', ..] => (Lexeme::Comment, line_end(text, at)),
        [b'/', b'*', ..] => block_comment(text, at + 2),
        [b'.', b'.', b'.', ..] => (Lexeme::Ellipsis, at + 3),
        [b'.', b'.', ..] => (Lexeme::Bad(Flaw::TwoDots), at + 2),
        [b'#', b'#', ..] if dialect == Dialect::Dxc => (Lexeme::Mark(b'#'), at + 2),
        [mark @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>'), ..]
        | [mark @ (b',' | b';' | b':' | b'.' | b'=' | b'?' | b'#' | b'-' | b'+'), ..] => (Lexeme::Mark(mark), at + 1),
        _ => (Lexeme::Bad(Flaw::Character), skip(text, at, |byte| byte == text[at])),
    }
}

/// A name may start with digits, unless what follows them looks like a radix prefix.
fn number_or_word(text: &[u8], at: usize) -> (Lexeme, usize) {
    let digits_end = skip(text, at, |byte| byte.is_ascii_digit());
    let is_zero = &text[at..digits_end] == b"0";
    let (lexeme, is_digit): (_, fn(u8) -> bool) = match text[digits_end..] {
        [b'x', next, ..] if next.is_ascii_hexdigit() => (Lexeme::Hex, |byte| byte.is_ascii_hexdigit()),
        [b'b', b'0' | b'1', ..] => (Lexeme::Binary, |byte| matches!(byte, b'0' | b'1')),
        [next, ..] if is_word_byte(next) => return (Lexeme::Word, skip(text, digits_end, is_word_byte)),
        _ => return (Lexeme::Decimal, digits_end),
    };
    if is_zero { (lexeme, skip(text, digits_end + 1, is_digit)) } else { (Lexeme::Decimal, digits_end) }
}

fn string(text: &[u8], mut at: usize) -> (Lexeme, usize) {
    loop {
        match text[at..] {
            [b'"', ..] => return (Lexeme::String, at + 1),
            [] | [b'\n' | b'\r', ..] => return (Lexeme::Bad(Flaw::OpenString), at),
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn code(text: &[u8], mut at: usize) -> (Lexeme, usize) {
    while let Some(brace) = text.get(at..).and_then(|rest| memchr::memchr(b'}', rest)) {
        // The byte after a brace is never a closing brace itself, so `}}]` goes on, as it does in LLVM.
        at += brace + 2;
        if text.get(at - 1) == Some(&b']') {
            return (Lexeme::Code, at);
        }
    }
    (Lexeme::Bad(Flaw::OpenCode), text.len())
}

fn block_comment(text: &[u8], mut at: usize) -> (Lexeme, usize) {
    let mut open = 1u32;
    while open > 0 {
        (open, at) = match text[at..] {
            [b'/', b'*', ..] => (open + 1, at + 2),
            [b'*', b'/', ..] => (open - 1, at + 2),
            [] => return (Lexeme::Bad(Flaw::OpenComment), at),
            _ => (open, at + 1),
        };
    }
    (Lexeme::Comment, at)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    Ifdef,
    Ifndef,
    Else,
    Endif,
    Define,
}

/// The directive whose name starts at `at`, after a `#` that starts a line, and the end of the name.
pub fn directive(text: &[u8], at: usize) -> Option<(Directive, usize)> {
    let end = skip(text, at, is_word_byte);
    let directive = match &text[at..end] {
        b"ifdef" => Directive::Ifdef,
        b"ifndef" => Directive::Ifndef,
        b"else" => Directive::Else,
        b"endif" => Directive::Endif,
        b"define" => Directive::Define,
        _ => return None,
    };
    matches!(text[end..], [] | [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/' | b'*', ..]).then_some((directive, end))
}
