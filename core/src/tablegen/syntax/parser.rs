//! The parser's cursor: taking tokens, reporting what was expected, and finding its feet after a fault.

use super::{
    ast::Name,
    scan::Keyword,
    stream::{Stream, Token},
};
use crate::{
    source::{Action, Diagnostic, Diagnostics, FileId, Span},
    tablegen::{
        Dialect, Includes, Options,
        limits::MAX_NESTING,
        model::{Records, Symbol},
        sources::Site,
    },
};
use alloc::{format, string::String, vec::Vec};

/// A syntax error that has been reported.
pub(super) struct Broken;
pub(super) type Parse<T> = Result<T, Broken>;

pub struct Parser<'a> {
    pub(super) stream: Stream<'a>,
    pub(super) token: Token,
    pub(super) site: Site,
    /// The site of the token before.
    pub(super) previous: Site,
    /// How many `{` are open.
    pub(super) braces: u32,
    pub(super) nesting: u32,
    /// The name that the current statement defines, once it has been read.
    pub(super) defining: Option<Symbol>,
}

impl<'a> Parser<'a> {
    /// Starts on the main file of `records`.
    pub fn new(records: Records, options: &Options, includes: &'a mut Includes<'a>) -> Self {
        let mut stream = Stream::new(records, options, includes);
        let (token, site) = stream.next();
        Self { stream, token, site, previous: Site::default(), braces: 0, nesting: 0, defining: None }
    }

    /// What the parser shares with the evaluator, which works between statements.
    pub fn shared(&mut self) -> (&mut Records, &mut Diagnostics) {
        (&mut self.stream.records, &mut self.stream.diagnostics)
    }

    pub(super) fn advance(&mut self) -> Site {
        match self.token {
            Token::Mark(b'{') => self.braces += 1,
            Token::Mark(b'}') => self.braces = self.braces.saturating_sub(1),
            _ => {}
        }
        self.previous = self.site;
        (self.token, self.site) = self.stream.next();
        self.previous
    }

    pub(super) fn at(&self, mark: u8) -> bool {
        self.token == Token::Mark(mark)
    }

    pub(super) fn take(&mut self, token: Token) -> bool {
        let is_there = self.token == token;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub(super) fn take_mark(&mut self, mark: u8) -> bool {
        self.take(Token::Mark(mark))
    }

    pub(super) fn expect(&mut self, mark: u8) -> Parse<()> {
        if self.take_mark(mark) {
            return Ok(());
        }
        let mut error = self.unexpected_error(&format!("`{}`", char::from(mark)));
        if let (b';', (FileId::MAIN, before)) = (mark, self.stream.records.sources.locate(self.previous)) {
            error = error.with_fix("add `;`", Action::replace(Span::at(before.end as usize), ";"));
        }
        Err(self.report_at_token(error))
    }

    /// Takes the bracket that matches the one at `opening`.
    pub(super) fn close(&mut self, mark: u8, opening: Site) -> Parse<()> {
        if self.take_mark(mark) {
            return Ok(());
        }
        let mut error = self.unexpected_error(&format!("`{}`", char::from(mark)));
        error.labels.push(self.stream.records.sources.label(opening, "to close this"));
        Err(self.report_at_token(error))
    }

    pub(super) fn name(&mut self, what: &str) -> Parse<Name> {
        match self.token {
            Token::Name(symbol) => Ok(Name { symbol, site: self.advance() }),
            _ => Err(self.unexpected(what)),
        }
    }

    pub(super) fn separated<T>(&mut self, mut one: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut all = Vec::new();
        loop {
            all.push(one(self)?);
            if !self.take_mark(b',') {
                return Ok(all);
            }
        }
    }

    /// Goes one level deeper. The caller puts `nesting` back.
    pub(super) fn descend(&mut self) -> Parse<()> {
        self.nesting += 1;
        if self.nesting <= MAX_NESTING {
            return Ok(());
        }
        let broken = self.reject(self.site, format!("this is nested deeper than the limit of {MAX_NESTING} levels"));
        self.stream.abandon();
        self.token = Token::End;
        Err(broken)
    }

    pub(super) fn error(&self, site: Site, message: impl Into<String>) -> Diagnostic {
        self.stream.records.sources.error(site, message)
    }

    pub(super) fn reject(&mut self, site: Site, message: impl Into<String>) -> Broken {
        self.stream.report(self.error(site, message));
        Broken
    }

    pub(super) fn unexpected(&mut self, expected: &str) -> Broken {
        self.report_at_token(self.unexpected_error(expected))
    }

    fn unexpected_error(&self, expected: &str) -> Diagnostic {
        let text = self.stream.records.sources.text(self.site);
        let found = match self.token {
            Token::End => "the end of the file".into(),
            Token::String(_) | Token::Code(_) => "a string".into(),
            Token::Keyword(_) => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        let error = self.error(self.site, format!("expected {expected}, found {found}"));
        match self.token {
            Token::Keyword(keyword) if !keyword.is_in(Dialect::Dxc) && expected.ends_with("name") => {
                Dialect::hint(error, &format!("`{text}` is a plain name"))
            }
            Token::Mark(b'#') if self.stream.records.sources.text(self.previous.to(self.site)) == "##" => {
                Dialect::hint(error, "`##` pastes as `#` does")
            }
            _ => error,
        }
    }

    /// Reports a complaint about the current token, unless the stream has explained that token.
    pub(super) fn report_at_token(&mut self, error: Diagnostic) -> Broken {
        if self.token != Token::Bad && !(self.token == Token::End && self.stream.cut_short) {
            self.stream.report(error);
        }
        Broken
    }

    /// Passes over tokens to the end of something that began with `braces` open: past its `;`, or up to
    /// the `}` around it or a keyword that `resumes`, given whether that keyword is within further braces.
    pub(super) fn recover(&mut self, braces: u32, resumes: impl Fn(Keyword, bool) -> bool) {
        loop {
            let is_inside = self.braces > braces;
            match self.token {
                Token::End => return,
                Token::Keyword(keyword) if resumes(keyword, is_inside) => return self.braces = braces,
                Token::Mark(b'}') if !is_inside && braces > 0 => return,
                Token::Mark(b';') if !is_inside => {
                    self.advance();
                    return;
                }
                _ => _ = self.advance(),
            }
        }
    }
}
