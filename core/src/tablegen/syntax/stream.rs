//! The tokens of all files as one stream, with includes followed and `#ifdef` regions left out.

use super::scan::{self, Directive, Flaw, Lexeme, Scanner};
use crate::{
    source::{Diagnostic, Diagnostics, FileId, MAX_SOURCE_BYTES, Severity, closest},
    tablegen::{
        Dialect, Includes, Options,
        limits::{MAX_ERRORS, MAX_INCLUDE_DEPTH, MAX_INCLUDES},
        model::{Records, Symbol, Target},
        operators::{OPERATORS, Op},
        sources::Site,
    },
};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use hashbrown::HashSet;
use scan::Keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Name(Symbol),
    Keyword(Keyword),
    Int(i64),
    /// A value and its number of digits.
    Binary(i64, u32),
    String(Symbol),
    Code(Symbol),
    Label(Symbol),
    Operator(Op),
    Mark(u8),
    Ellipsis,
    /// Something that has been reported.
    Bad,
    End,
}

/// A file that is being read.
struct Reader {
    file: FileId,
    text: Arc<str>,
    origin: u32,
    scanner: Scanner,
    conditions: Vec<Condition>,
}

/// An `#ifdef` or `#ifndef` that is still open.
struct Condition {
    site: Site,
    holds: bool,
    in_else: bool,
}

pub struct Stream<'a> {
    pub records: Records,
    pub diagnostics: Diagnostics,
    pub dialect: Dialect,
    reader: Reader,
    includers: Vec<Reader>,
    includes: &'a mut Includes<'a>,
    macros: HashSet<Symbol>,
    include_count: u32,
    bytes_read: usize,
    /// Whether the rest of the input was lost to a reported fault, so that its early end is no news.
    pub cut_short: bool,
}

impl Reader {
    fn new(records: &Records, file: FileId, dialect: Dialect) -> Self {
        let text = records.sources.file(file).text.clone();
        let scanner = Scanner::new(&text, dialect);
        Self { file, origin: records.sources.start(file), text, scanner, conditions: Vec::new() }
    }

    /// From `start` to where the scanner is.
    fn site(&self, start: usize) -> Site {
        Site { start: self.origin + start as u32, end: self.origin + self.scanner.at as u32 }
    }

    fn next_but_comments(&mut self) -> (Lexeme, usize) {
        loop {
            let next = self.scanner.next(&self.text);
            if next.0 != Lexeme::Comment {
                return next;
            }
        }
    }
}

impl<'a> Stream<'a> {
    /// Starts on the main file of `records`.
    pub fn new(mut records: Records, options: &Options, includes: &'a mut Includes<'a>) -> Self {
        let reader = Reader::new(&records, FileId::MAIN, options.dialect);
        Self {
            macros: options.macros.iter().map(|name| records.symbols.intern(name.as_bytes())).collect(),
            bytes_read: reader.text.len(),
            records,
            diagnostics: Diagnostics::default(),
            dialect: options.dialect,
            reader,
            includers: Vec::new(),
            includes,
            include_count: 0,
            cut_short: false,
        }
    }

    pub fn next(&mut self) -> (Token, Site) {
        loop {
            if self.diagnostics.error_count() >= MAX_ERRORS {
                self.abandon();
            }
            let (lexeme, start) = self.reader.next_but_comments();
            let site = self.reader.site(start);
            if lexeme == Lexeme::Mark(b'#') && self.reader.scanner.starts_line && self.follow_directive() {
                continue;
            }
            let text = &self.reader.text.as_bytes()[start..self.reader.scanner.at];
            let token = match lexeme {
                Lexeme::Word => Token::Name(self.records.symbols.intern(text)),
                Lexeme::Mark(mark) => Token::Mark(mark),
                Lexeme::Keyword(Keyword::Include) => {
                    self.include();
                    continue;
                }
                Lexeme::Keyword(keyword) => Token::Keyword(keyword),
                Lexeme::Decimal | Lexeme::Hex | Lexeme::Binary => self.number(lexeme, start),
                Lexeme::String => self.string(start),
                Lexeme::Code => Token::Code(self.records.symbols.intern(&text[2..text.len() - 2])),
                Lexeme::Label => Token::Label(self.records.symbols.intern(&text[1..])),
                Lexeme::Bang => match Op::named(&text[1..]) {
                    Some(op) => Token::Operator(op),
                    None => self.unknown_operator(site),
                },
                Lexeme::Ellipsis => Token::Ellipsis,
                Lexeme::Bad(flaw) => self.flaw(flaw, site),
                Lexeme::Comment | Lexeme::Directive => continue,
                Lexeme::End if self.leave_file(site) => continue,
                Lexeme::End => Token::End,
            };
            return (token, site);
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn reject(&mut self, site: Site, message: impl Into<String>) -> Token {
        self.report(self.records.sources.error(site, message));
        Token::Bad
    }

    /// Drops all input that is left.
    pub fn abandon(&mut self) {
        self.includers.clear();
        self.reader.conditions.clear();
        self.reader.scanner.at = self.reader.text.len();
        self.cut_short = true;
    }

    fn number(&mut self, lexeme: Lexeme, start: usize) -> Token {
        let text = &self.reader.text[start..self.reader.scanner.at];
        // Without a sign, a number may use all 64 bits.
        let unsigned = |digits, radix| u64::from_str_radix(digits, radix).map(|value| value as i64);
        let token = match lexeme {
            Lexeme::Hex => unsigned(&text[2..], 16).map(Token::Int),
            Lexeme::Binary => unsigned(&text[2..], 2).map(|value| Token::Binary(value, text.len() as u32 - 2)),
            _ if text.starts_with('-') => text.parse().map(Token::Int),
            _ => unsigned(text, 10).map(Token::Int),
        };
        token.unwrap_or_else(|_| self.reject(self.reader.site(start), "this number does not fit in 64 bits"))
    }

    fn string(&mut self, start: usize) -> Token {
        let quoted = &self.reader.text.as_bytes()[start + 1..self.reader.scanner.at - 1];
        if !quoted.contains(&b'\\') {
            return Token::String(self.records.symbols.intern(quoted));
        }
        let mut plain = Vec::with_capacity(quoted.len());
        let mut bytes = quoted.iter().copied();
        while let Some(byte) = bytes.next() {
            plain.push(match (byte == b'\\').then(|| bytes.next()) {
                None => byte,
                Some(Some(b'n')) => b'\n',
                Some(Some(b't')) => b'\t',
                Some(Some(same @ (b'\\' | b'\'' | b'"'))) => same,
                Some(_) => {
                    let message = r#"a string knows only the escapes `\\`, `\'`, `\"`, `\t` and `\n`"#;
                    return self.reject(self.reader.site(start), message);
                }
            });
        }
        Token::String(self.records.symbols.intern(&plain))
    }

    fn unknown_operator(&mut self, site: Site) -> Token {
        let name = &self.records.sources.text(site)[1..];
        let meant = match name {
            "setop" => Some("setdagop"),
            "getop" => Some("getdagop"),
            _ => closest(name, OPERATORS.iter().map(|row| row.name)),
        };
        let error = self.records.sources.error(site, format!("there is no operator `!{name}`"));
        self.report(crate::tablegen::suggest(error, meant.map(|name| format!("!{name}"))));
        Token::Bad
    }

    fn flaw(&mut self, flaw: Flaw, site: Site) -> Token {
        let opening = Site { start: site.start, end: site.start + 2 };
        self.cut_short |= matches!(flaw, Flaw::OpenCode | Flaw::OpenComment);
        match flaw {
            Flaw::Character if self.records.sources.text(site).starts_with("```") => {
                self.reject(site, "this is a Markdown fence; keep only the TableGen within it")
            }
            Flaw::Character if self.records.sources.text(site).starts_with('\x1b') => {
                self.reject(site, "this starts a terminal's colour code; copy the text without colours")
            }
            Flaw::Character => {
                let character = self.records.sources.text(site).chars().next().unwrap_or_default();
                let shown = character.escape_debug();
                self.reject(site, format!("`{shown}` (U+{:04X}) has no meaning here", u32::from(character)))
            }
            Flaw::TwoDots => self.reject(site, "a range is written with three dots, as in `0...3`"),
            Flaw::OpenString => self.reject(site, "this string has no closing `\"` on its line"),
            Flaw::OpenCode => self.reject(opening, "this code block has no closing `}]`"),
            Flaw::OpenComment => self.reject(opening, "this comment has no closing `*/`; comments nest"),
        }
    }

    fn include(&mut self) {
        let (lexeme, start) = self.reader.next_but_comments();
        let site = self.reader.site(start);
        let path = match lexeme {
            Lexeme::String => self.string(start),
            _ => self.reject(site, "expected a file's name in quotes after `include`"),
        };
        let Token::String(path) = path else { return };
        let path = self.records.symbols.text(path).into_owned();
        let file = match (self.includes)(&path, &self.records.sources.file(self.reader.file).name) {
            Ok(file) => file,
            Err(advice) => {
                self.report(self.records.sources.error(site, format!("cannot include `{path}`")).with_note(advice));
                self.records.missing_files.push(path);
                return;
            }
        };
        self.include_count += 1;
        self.bytes_read = self.bytes_read.saturating_add(file.text.len());
        let excess = if self.includers.len() >= MAX_INCLUDE_DEPTH {
            format!("`{path}` is included over {MAX_INCLUDE_DEPTH} levels deep; a cycle needs an `#ifndef` guard")
        } else if self.include_count > MAX_INCLUDES || self.bytes_read > MAX_SOURCE_BYTES {
            format!("the includes pass the limit of {MAX_INCLUDES} files or {} MiB", MAX_SOURCE_BYTES >> 20)
        } else {
            let file = self.records.sources.add(file);
            self.records.mention(site, Target::File(file));
            let inner = Reader::new(&self.records, file, self.dialect);
            self.includers.push(core::mem::replace(&mut self.reader, inner));
            return;
        };
        self.reject(site, excess);
        self.abandon();
    }

    /// Returns to the includer, if there is one.
    fn leave_file(&mut self, end: Site) -> bool {
        if let Some(open) = self.reader.conditions.pop() {
            let mut error = self.records.sources.error(open.site, "this has no `#endif`");
            error.labels.push(self.records.sources.label(end, "the file ends here"));
            self.report(error);
            self.reader.conditions.clear();
            self.cut_short = true;
        }
        self.includers.pop().map(|outer| self.reader = outer).is_some()
    }

    /// Obeys the directive after a `#`, if one is there, and passes over what it leaves out.
    fn follow_directive(&mut self) -> bool {
        let Some(directive) = self.directive() else { return false };
        self.obey(directive, true);
        let Some(Condition { holds: false, .. }) = self.reader.conditions.last() else { return true };
        let level = self.reader.conditions.len();
        while self.reader.conditions.get(level - 1).is_some_and(|condition| !condition.holds) {
            match self.next_directive() {
                Some((Directive::Define, _)) => {}
                Some(directive) => self.obey(directive, false),
                None => break,
            }
        }
        true
    }

    fn directive(&mut self) -> Option<(Directive, Site)> {
        let hash = self.reader.scanner.at - 1;
        let (directive, end) = scan::directive(self.reader.text.as_bytes(), hash + 1)?;
        self.reader.scanner.at = end;
        Some((directive, self.reader.site(hash)))
    }

    /// Finds the next directive in text that is left out, of which only the starts of lines are read.
    fn next_directive(&mut self) -> Option<(Directive, Site)> {
        loop {
            let Reader { text, scanner, .. } = &mut self.reader;
            scanner.at = scan::line_end(text.as_bytes(), scanner.at);
            loop {
                let Reader { text, scanner, .. } = &mut self.reader;
                scanner.at = scan::skip(text.as_bytes(), scanner.at, |byte| byte.is_ascii_whitespace());
                match text.as_bytes()[scanner.at..] {
                    [] => return None,
                    [b'/', b'*', ..] => {
                        if let (Lexeme::Bad(flaw), start) = scanner.next(text) {
                            self.flaw(flaw, self.reader.site(start));
                        }
                    }
                    [b'#', ..] => {
                        scanner.at += 1;
                        match self.directive() {
                            None => break,
                            found => return found,
                        }
                    }
                    _ => break,
                }
            }
        }
    }

    fn obey(&mut self, (directive, site): (Directive, Site), is_live: bool) {
        match directive {
            Directive::Ifdef | Directive::Ifndef => {
                let is_defined = self.macro_name(site).is_some_and(|name| self.macros.contains(&name));
                let holds = is_live && is_defined == (directive == Directive::Ifdef);
                self.reader.conditions.push(Condition { site, holds, in_else: false });
            }
            Directive::Define => {
                if self.macro_name(site).is_some_and(|name| !self.macros.insert(name)) {
                    self.report(self.records.sources.diagnostic(
                        Severity::Warning,
                        site,
                        "this macro is defined already",
                    ));
                }
            }
            Directive::Else => match self.reader.conditions.last_mut() {
                Some(open) if !open.in_else => *open = Condition { site, holds: !open.holds, in_else: true },
                Some(_) => _ = self.reject(site, "this is the second `#else` of its `#ifdef`"),
                None => _ = self.reject(site, "this `#else` has no `#ifdef` or `#ifndef`"),
            },
            Directive::Endif => {
                if self.reader.conditions.pop().is_none() {
                    self.reject(site, "this `#endif` has no `#ifdef` or `#ifndef`");
                }
            }
        }
        self.end_directive();
    }

    fn macro_name(&mut self, directive: Site) -> Option<Symbol> {
        let text = self.reader.text.as_bytes();
        let start = scan::skip(text, self.reader.scanner.at, |byte| matches!(byte, b' ' | b'\t'));
        self.reader.scanner.at = scan::skip(text, start, scan::is_word_byte);
        match &text[start..self.reader.scanner.at] {
            [] | [b'0'..=b'9', ..] => {
                self.reader.scanner.at = scan::line_end(text, start);
                self.reject(directive, "expected a macro's name after this");
                None
            }
            name => Some(self.records.symbols.intern(name)),
        }
    }

    fn end_directive(&mut self) {
        loop {
            let Reader { text, scanner, .. } = &mut self.reader;
            scanner.at = scan::skip(text.as_bytes(), scanner.at, |byte| matches!(byte, b' ' | b'\t'));
            if matches!(text.as_bytes().get(scanner.at), None | Some(b'\n' | b'\r')) {
                return;
            }
            match scanner.next(text) {
                (Lexeme::Comment, _) => {}
                (Lexeme::Bad(flaw @ Flaw::OpenComment), start) => _ = self.flaw(flaw, self.reader.site(start)),
                (_, start) => {
                    scanner.at = scan::line_end(text.as_bytes(), start);
                    self.reject(self.reader.site(start), "only a comment may follow a directive on its line");
                }
            }
        }
    }
}
