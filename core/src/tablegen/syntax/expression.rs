//! The grammar of types and values.

use super::{
    ast::{Argument, BaseType, Expr, ExprKind, Name, Range, Reference, TypeName},
    parser::{Parse, Parser},
    scan::Keyword,
    stream::Token,
};
use crate::tablegen::{
    model::Symbol,
    operators::{Op, TypeArgument},
};
use alloc::{boxed::Box, format, vec, vec::Vec};

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Parse<TypeName> {
        let start = self.site;
        let mut lists = 0;
        while self.take(Token::Keyword(Keyword::List)) {
            self.expect(b'<')?;
            lists += 1;
        }
        let mut base = match self.token {
            Token::Keyword(Keyword::Bit | Keyword::Bits) => BaseType::Bit,
            Token::Keyword(Keyword::Int) => BaseType::Int,
            Token::Keyword(Keyword::String | Keyword::Code) => BaseType::String,
            Token::Keyword(Keyword::Dag) => BaseType::Dag,
            Token::Name(symbol) => BaseType::Named(Name { symbol, site: self.site }),
            _ => return Err(self.unexpected("a type")),
        };
        if self.take(Token::Keyword(Keyword::Bits)) {
            self.expect(b'<')?;
            let Token::Int(width) = self.token else { return Err(self.unexpected("a number of bits")) };
            self.advance();
            self.expect(b'>')?;
            base = BaseType::Bits(width);
        } else {
            self.advance();
        }
        (0..lists).try_for_each(|_| self.expect(b'>'))?;
        Ok(TypeName { lists, base, site: start.to(self.previous) })
    }

    pub(super) fn value(&mut self) -> Parse<Expr> {
        self.pasted(true)
    }

    /// The name of a `def` or `defm`, which a `{` ends.
    pub(super) fn record_name(&mut self) -> Parse<Option<Expr>> {
        match self.token {
            Token::Keyword(Keyword::True | Keyword::False) => Err(self.unexpected("a record's name")),
            _ if self.ends_name() => Ok(None),
            Token::Keyword(_) => Err(self.unexpected("a record's name")),
            _ => self.pasted(false).map(Some),
        }
    }

    fn ends_name(&self) -> bool {
        matches!(self.token, Token::Mark(b':' | b';' | b'{'))
    }

    fn pasted(&mut self, takes_bits: bool) -> Parse<Expr> {
        let first = self.suffixed(takes_bits)?;
        if !self.at(b'#') {
            return Ok(first);
        }
        let start = first.site;
        let (mut operands, mut trails) = (vec![first], false);
        while !trails && self.take_mark(b'#') {
            trails = self.ends_name();
            if !trails {
                operands.push(self.suffixed(false)?);
            }
        }
        Ok(Expr { kind: ExprKind::Paste(operands, trails), site: start.to(self.previous) })
    }

    fn suffixed(&mut self, takes_bits: bool) -> Parse<Expr> {
        let (start, nesting) = (self.site, self.nesting);
        self.descend()?;
        let mut kind = self.simple()?;
        loop {
            let expr = Expr { kind, site: start.to(self.previous) };
            kind = match self.token {
                Token::Mark(b'{') if takes_bits => ExprKind::BitsOf(Box::new(expr), self.ranges(b'}')?),
                Token::Mark(b'[') => self.slice(expr)?,
                Token::Mark(b'.') => {
                    self.advance();
                    ExprKind::Member(Box::new(expr), self.name("a field's name")?)
                }
                _ => {
                    self.nesting = nesting;
                    return Ok(expr);
                }
            };
            self.descend()?;
        }
    }

    fn simple(&mut self) -> Parse<ExprKind> {
        let kind = match self.token {
            Token::Name(symbol) => {
                let name = Name { symbol, site: self.advance() };
                return Ok(match self.at(b'<') {
                    true => ExprKind::Instance(Box::new(self.arguments_of(name)?)),
                    false => ExprKind::Name(symbol),
                });
            }
            Token::String(first) => return Ok(ExprKind::String(self.adjacent_strings(first))),
            Token::Operator(op) => return self.call(op),
            Token::Mark(b'(') => return self.dag(),
            Token::Mark(b'{') => return self.elements(b'}').map(ExprKind::Bits),
            Token::Mark(b'[') => return Ok(ExprKind::List(self.elements(b']')?, self.type_argument()?)),
            Token::Mark(b'?') => ExprKind::Unset,
            Token::Int(value) => ExprKind::Int(value),
            Token::Binary(value, digits) => ExprKind::Binary(value, digits),
            Token::Code(text) => ExprKind::Code(text),
            Token::Keyword(Keyword::True) => ExprKind::Int(1),
            Token::Keyword(Keyword::False) => ExprKind::Int(0),
            Token::Keyword(_) => return Err(self.unexpected("a value or a name")),
            _ => return Err(self.unexpected("a value")),
        };
        self.advance();
        Ok(kind)
    }

    fn adjacent_strings(&mut self, first: Symbol) -> Symbol {
        self.advance();
        if !matches!(self.token, Token::String(_)) {
            return first;
        }
        let mut joined = self.stream.records.symbols.bytes(first).to_vec();
        while let Token::String(next) = self.token {
            joined.extend_from_slice(self.stream.records.symbols.bytes(next));
            self.advance();
        }
        self.stream.records.symbols.intern(&joined)
    }

    fn elements(&mut self, closing: u8) -> Parse<Vec<Expr>> {
        let opening = self.advance();
        let mut elements = Vec::new();
        // Only a list may end in a comma.
        while !(self.at(closing) && (elements.is_empty() || closing == b']')) {
            elements.push(self.value()?);
            if !self.take_mark(b',') {
                break;
            }
        }
        self.close(closing, opening)?;
        Ok(elements)
    }

    fn type_argument(&mut self) -> Parse<Option<Box<TypeName>>> {
        if !self.take_mark(b'<') {
            return Ok(None);
        }
        let ty = self.type_name()?;
        self.expect(b'>')?;
        Ok(Some(Box::new(ty)))
    }

    fn dag(&mut self) -> Parse<ExprKind> {
        let opening = self.advance();
        if !matches!(
            self.token,
            Token::Name(_) | Token::Mark(b'?' | b'[') | Token::Operator(Op::Cast | Op::GetDagOperator)
        ) {
            return Err(self.unexpected("a dag's operator: a name, `?`, a list, `!cast` or `!getdagop`"));
        }
        let mut parts = Vec::with_capacity(4);
        parts.push(self.dag_part()?);
        let mut has_more = !self.at(b')');
        while has_more {
            parts.push(self.dag_part()?);
            has_more = self.take_mark(b',');
        }
        self.close(b')', opening)?;
        Ok(ExprKind::Dag(parts))
    }

    fn dag_part(&mut self) -> Parse<(Expr, Option<Symbol>)> {
        if let Token::Label(label) = self.token {
            return Ok((Expr { kind: ExprKind::Unset, site: self.advance() }, Some(label)));
        }
        let value = self.value()?;
        if !self.take_mark(b':') {
            return Ok((value, None));
        }
        let Token::Label(label) = self.token else { return Err(self.unexpected("a name that starts with `$`")) };
        self.advance();
        Ok((value, Some(label)))
    }

    fn call(&mut self, op: Op) -> Parse<ExprKind> {
        let (row, start) = (op.row(), self.advance());
        let ty = if row.type_argument == TypeArgument::Never { None } else { self.type_argument()? };
        match &ty {
            None if row.type_argument == TypeArgument::Required => {
                return Err(self.unexpected(&format!("a type, as in `{}`", row.signature)));
            }
            Some(ty) if self.stream.records.sources.text(ty.site) == "code" => {
                return Err(self.reject(ty.site, "an operator's type cannot be `code`; write `string`"));
            }
            _ => {}
        }
        let opening = self.site;
        self.expect(b'(')?;
        let mut operands = Vec::new();
        // Only `!cond` may end in a comma.
        while !(self.at(b')') && (operands.is_empty() || op == Op::Cond)) {
            operands.push(self.value()?);
            if op == Op::Cond {
                self.expect(b':')?;
                operands.push(self.value()?);
            }
            if !self.take_mark(b',') {
                break;
            }
        }
        self.close(b')', opening)?;
        if !row.operands.contains(&operands.len()) {
            let message =
                format!("`!{}` is written `{}`, not with {} operands", row.name, row.signature, operands.len());
            return Err(self.reject(start.to(self.previous), message));
        }
        Ok(ExprKind::Call(op, ty, operands))
    }

    fn slice(&mut self, list: Expr) -> Parse<ExprKind> {
        let opening = self.advance();
        let (mut ranges, mut has_comma) = (vec![self.range()?], false);
        while self.take_mark(b',') {
            has_comma = true;
            if self.at(b']') {
                break;
            }
            ranges.push(self.range()?);
        }
        self.close(b']', opening)?;
        Ok(ExprKind::Slice(Box::new(list), ranges, has_comma))
    }

    /// The ranges between the current token and `closing`.
    pub(super) fn ranges(&mut self, closing: u8) -> Parse<Vec<Range>> {
        let opening = self.advance();
        let ranges = self.separated(Self::range)?;
        self.close(closing, opening)?;
        Ok(ranges)
    }

    pub(super) fn range(&mut self) -> Parse<Range> {
        let first = self.value()?;
        let last = match self.token {
            Token::Ellipsis | Token::Mark(b'-') => {
                self.advance();
                Some(self.value()?)
            }
            // In `7-4` the hyphen has gone into the second number.
            Token::Int(negated @ ..=0) => {
                Some(Expr { kind: ExprKind::Int(negated.wrapping_neg()), site: self.advance() })
            }
            _ => None,
        };
        Ok(Range { first, last })
    }

    pub(super) fn reference(&mut self) -> Parse<Reference> {
        let name = self.name("a class's name")?;
        self.arguments_of(name)
    }

    fn arguments_of(&mut self, name: Name) -> Parse<Reference> {
        let (opening, mut arguments) = (self.site, Vec::new());
        if self.take_mark(b'<') {
            if !self.at(b'>') {
                arguments = self.separated(Self::argument)?;
            }
            self.close(b'>', opening)?;
        }
        Ok(Reference { name, arguments, site: name.site.to(self.previous) })
    }

    fn argument(&mut self) -> Parse<Argument> {
        let value = self.value()?;
        if !self.take_mark(b'=') {
            return Ok(Argument { name: None, value });
        }
        let (ExprKind::Name(symbol) | ExprKind::String(symbol)) = value.kind else {
            return Err(self.reject(value.site, "only a template argument's name can stand before `=`"));
        };
        Ok(Argument { name: Some(Name { symbol, site: value.site }), value: self.value()? })
    }
}
