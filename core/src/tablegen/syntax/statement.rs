//! The grammar of statements and record bodies.

use super::{
    ast::{
        Assignment, Body, Check, Declaration, Expr, ExprKind, Item, Name, Range, Reference, Sequence, Statement,
        StatementKind,
    },
    parser::{Broken, Parse, Parser},
    scan::Keyword,
    stream::Token,
};
use crate::{
    source::{Action, Span},
    tablegen::sources::Site,
};
use alloc::{format, vec, vec::Vec};

/// Whether a keyword starts a statement that has no place in a record's body.
fn starts_definition(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Class | Def | Defm | Defset | Deftype | Foreach | Multiclass)
}

impl Parser<'_> {
    /// The next top-level statement.
    pub fn next_statement(&mut self) -> Option<Statement> {
        (self.token != Token::End).then(|| self.statement())
    }

    fn statement(&mut self) -> Statement {
        let (keyword, braces, nesting) = (self.site, self.braces, self.nesting);
        self.defining = None;
        let kind = self.descend().and_then(|()| self.statement_kind()).unwrap_or_else(|Broken| {
            if self.site == keyword && self.token != Token::End && !(self.at(b'}') && braces > 0) {
                self.advance();
            }
            self.recover(braces, |next, is_inside| !is_inside && (starts_definition(next) || next == Keyword::Let));
            StatementKind::Broken(self.defining)
        });
        self.nesting = nesting;
        Statement { kind, keyword, site: keyword.to(self.previous) }
    }

    fn statement_kind(&mut self) -> Parse<StatementKind> {
        let rest: fn(&mut Self) -> Parse<StatementKind> = match self.token {
            Token::Keyword(Keyword::Def) => Self::def,
            Token::Keyword(Keyword::Defm) => Self::defm,
            Token::Keyword(Keyword::Class) => Self::class,
            Token::Keyword(Keyword::Multiclass) => Self::multiclass,
            Token::Keyword(Keyword::Let) => Self::outer_let,
            Token::Keyword(Keyword::Foreach) => Self::foreach,
            Token::Keyword(Keyword::If) => Self::conditional,
            Token::Keyword(Keyword::Defset) => Self::defset,
            Token::Keyword(Keyword::Deftype) => Self::deftype,
            Token::Keyword(Keyword::Defvar) => {
                |this| this.defvar().map(|(name, value)| StatementKind::Defvar(name, value))
            }
            Token::Keyword(Keyword::Assert) => |this| this.check(true).map(StatementKind::Check),
            Token::Keyword(Keyword::Dump) => |this| this.check(false).map(StatementKind::Check),
            Token::Keyword(keyword) if keyword.starts_type() || keyword == Keyword::Field => {
                return Err(self.outside_body(self.site, "a field's declaration", None));
            }
            _ => return Err(self.unexpected("a statement, such as `class`, `def` or `let`")),
        };
        self.advance();
        rest(self)
    }

    /// Reports a line that was copied out of a record.
    fn outside_body(&mut self, site: Site, what: &str, note: Option<&str>) -> Broken {
        let mut error = self.error(site, format!("{what} belongs inside the braces of a `class` or `def`"));
        error.notes.extend(note.map(Into::into));
        let sources = &self.stream.records.sources;
        if let Some(span) = sources.in_main(site) {
            let text = &sources.files[0].text;
            if self.stream.records.is_empty() && self.stream.diagnostics.is_empty() {
                let line_start = text[..span.start as usize].trim_end_matches([' ', '\t']).len();
                let wrapped = format!("class Excerpt {{\n{}\n}}\n", text[line_start..].trim_end());
                let action = Action::replace(Span::new(line_start, text.len()), wrapped);
                error = error.with_fix("put these lines in a class", action);
            }
        }
        self.stream.report(error);
        Broken
    }

    fn defined_name(&mut self, what: &str) -> Parse<Name> {
        self.name(what).inspect(|name| self.defining = Some(name.symbol))
    }

    fn def(&mut self) -> Parse<StatementKind> {
        let name = self.record_name()?;
        if let Some(Expr { kind: ExprKind::Name(symbol), .. }) = name {
            self.defining = Some(symbol);
        }
        Ok(StatementKind::Def(name, self.body()?))
    }

    fn defm(&mut self) -> Parse<StatementKind> {
        let name = self.record_name()?;
        self.expect(b':')?;
        let parents = self.separated(Self::reference)?;
        self.expect(b';')?;
        Ok(StatementKind::Defm(name, parents))
    }

    fn class(&mut self) -> Parse<StatementKind> {
        Ok(StatementKind::Class(self.defined_name("a class's name")?, self.parameters()?, self.body()?))
    }

    fn multiclass(&mut self) -> Parse<StatementKind> {
        let (name, parameters, parents) =
            (self.defined_name("a multiclass's name")?, self.parameters()?, self.parents()?);
        let mut statements = Vec::new();
        if parents.is_empty() || !self.take_mark(b';') {
            statements = self.block()?;
            if statements.is_empty() {
                self.reject(self.previous, "a multiclass must hold at least one `def`");
            }
            self.refuse_semicolon();
        }
        Ok(StatementKind::Multiclass(name, parameters, parents, statements))
    }

    fn outer_let(&mut self) -> Parse<StatementKind> {
        let keyword = self.previous;
        let assignments = self.separated(Self::outer_assignment)?;
        if self.at(b';') {
            return Err(self.outside_body(keyword.to(self.site), "a `let` without `in`", None));
        }
        self.keyword(Keyword::In, "`in`")?;
        let has_braces = self.at(b'{');
        Ok(StatementKind::Let(assignments, self.statement_or_block()?, has_braces))
    }

    fn outer_assignment(&mut self) -> Parse<Assignment> {
        let (keyword, name) = (self.previous, self.name("a field's name")?);
        if self.at(b'{') {
            let note = "around other statements, bits are set with angle brackets: `let Inst<3-0> = 5 in ...`";
            return Err(self.outside_body(keyword.to(name.site), "a `let` with bits in `{}`", Some(note)));
        }
        let bits = if self.at(b'<') { self.ranges(b'>')? } else { Vec::new() };
        self.expect(b'=')?;
        Ok(Assignment { name, bits, value: self.value()? })
    }

    fn foreach(&mut self) -> Parse<StatementKind> {
        let name = self.name("a variable's name")?;
        self.expect(b'=')?;
        let sequence = match self.at(b'{') {
            true => Sequence::Ranges(self.ranges(b'}')?),
            false => match self.range()? {
                Range { first, last: None } => Sequence::Value(first),
                range => Sequence::Ranges(vec![range]),
            },
        };
        self.keyword(Keyword::In, "`in`")?;
        Ok(StatementKind::Foreach(name, sequence, self.statement_or_block()?))
    }

    fn conditional(&mut self) -> Parse<StatementKind> {
        let condition = self.value()?;
        self.keyword(Keyword::Then, "`then`")?;
        let then = self.statement_or_block()?;
        let otherwise = if self.take(Token::Keyword(Keyword::Else)) { self.statement_or_block()? } else { Vec::new() };
        Ok(StatementKind::If(condition, then, otherwise))
    }

    fn defset(&mut self) -> Parse<StatementKind> {
        let (ty, name) = (self.type_name()?, self.defined_name("the list's name")?);
        self.expect(b'=')?;
        Ok(StatementKind::Defset(ty, name, self.block()?))
    }

    fn deftype(&mut self) -> Parse<StatementKind> {
        let name = self.defined_name("a type's name")?;
        self.expect(b'=')?;
        let ty = self.type_name()?;
        self.expect(b';')?;
        Ok(StatementKind::Deftype(name, ty))
    }

    fn defvar(&mut self) -> Parse<(Name, Expr)> {
        let name = self.defined_name("a variable's name")?;
        self.expect(b'=')?;
        let value = self.value()?;
        self.expect(b';')?;
        Ok((name, value))
    }

    fn check(&mut self, has_condition: bool) -> Parse<Check> {
        let condition = has_condition.then(|| self.value()).transpose()?;
        if has_condition {
            self.expect(b',')?;
        }
        let message = self.value()?;
        self.expect(b';')?;
        Ok(Check { condition, message })
    }

    fn keyword(&mut self, keyword: Keyword, spelling: &str) -> Parse<()> {
        if self.take(Token::Keyword(keyword)) { Ok(()) } else { Err(self.unexpected(spelling)) }
    }

    fn statement_or_block(&mut self) -> Parse<Vec<Statement>> {
        if self.at(b'{') { self.block() } else { Ok(vec![self.statement()]) }
    }

    fn block(&mut self) -> Parse<Vec<Statement>> {
        let opening = self.site;
        self.expect(b'{')?;
        let mut statements = Vec::new();
        while !matches!(self.token, Token::Mark(b'}') | Token::End) {
            statements.push(self.statement());
        }
        // Without its brace the block still stands, so that the faults within it are found.
        let _ = self.close(b'}', opening);
        Ok(statements)
    }

    fn parameters(&mut self) -> Parse<Vec<Declaration>> {
        let opening = self.site;
        if !self.take_mark(b'<') {
            return Ok(Vec::new());
        }
        let parameters = self.separated(Self::declaration)?;
        self.close(b'>', opening)?;
        Ok(parameters)
    }

    fn parents(&mut self) -> Parse<Vec<Reference>> {
        if self.take_mark(b':') { self.separated(Self::reference) } else { Ok(Vec::new()) }
    }

    fn declaration(&mut self) -> Parse<Declaration> {
        let has_field_keyword = self.take(Token::Keyword(Keyword::Field));
        let (ty, name) = (self.type_name()?, self.name("a name")?);
        let value = self.take_mark(b'=').then(|| self.value()).transpose()?;
        Ok(Declaration { has_field_keyword, ty, name, value })
    }

    fn body(&mut self) -> Parse<Body> {
        let mut body = Body { parents: self.parents()?, items: Vec::new() };
        let opening = self.site;
        if !self.take_mark(b'{') {
            return if self.take_mark(b';') { Ok(body) } else { Err(self.unexpected("`;` or a body in `{}`")) };
        }
        let (braces, nesting) = (self.braces, self.nesting);
        loop {
            match self.token {
                Token::Mark(b'}') | Token::End => break,
                Token::Keyword(keyword) if starts_definition(keyword) => break,
                _ => {}
            }
            let item = self.item().unwrap_or_else(|Broken| {
                self.nesting = nesting;
                self.recover(braces, |next, _| starts_definition(next) || next == Keyword::Let);
                Item::Broken
            });
            body.items.push(item);
        }
        match self.close(b'}', opening) {
            Ok(()) => self.refuse_semicolon(),
            Err(Broken) => self.braces = braces - 1,
        }
        Ok(body)
    }

    fn refuse_semicolon(&mut self) {
        if self.take_mark(b';') {
            let mut error = self.error(self.previous, "no `;` follows a body in braces");
            if let Some(span) = self.stream.records.sources.in_main(self.previous) {
                error = error.with_fix("remove the `;`", Action::replace(span, ""));
            }
            self.stream.report(error);
        }
    }

    fn item(&mut self) -> Parse<Item> {
        let item = if self.take(Token::Keyword(Keyword::Let)) {
            let name = self.name("a field's name")?;
            let bits = if self.at(b'{') { self.ranges(b'}')? } else { Vec::new() };
            self.expect(b'=')?;
            Item::Let(Assignment { name, bits, value: self.value()? })
        } else if self.take(Token::Keyword(Keyword::Defvar)) {
            return self.defvar().map(|(name, value)| Item::Defvar(name, value));
        } else if let Token::Keyword(keyword @ (Keyword::Assert | Keyword::Dump)) = self.token {
            self.advance();
            return self.check(keyword == Keyword::Assert).map(Item::Check);
        } else {
            Item::Field(self.declaration()?)
        };
        // With only its `;` missing, the item still counts.
        if self.expect(b';').is_err() && !matches!(self.token, Token::Keyword(_) | Token::Mark(b'}')) {
            return Err(Broken);
        }
        Ok(item)
    }
}
