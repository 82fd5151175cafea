//! Instructions and their operands.

use super::{Parser, Step, directive::DIRECTIVES};
use crate::{
    ptx::{
        abridged,
        lexer::word_spans,
        syntax::{Constant, Guard, Instruction, MnemonicId, Name, Operand, OperandKind, Prefix, Run, Selector},
    },
    source::Span,
};
use alloc::{format, string::String};

impl Parser<'_> {
    pub(super) fn guarded_instruction(&mut self) -> Step {
        let start = self.lexer.at;
        self.expect(b'@')?;
        let is_negated = self.eat(b'!');
        let span = self.name("a predicate")?;
        let guard = Guard { predicate: self.look_up(span), is_negated, span };
        if !self.lexer.at_name() {
            return Err(self.unexpected("an instruction"));
        }
        let mnemonic = self.take(self.lexer.mnemonic_end());
        self.instruction(start, Some(guard), mnemonic)
    }

    /// The rest of an instruction, after the opcode and the dotted words that touch it.
    #[inline]
    pub(super) fn instruction(&mut self, start: usize, guard: Option<Guard>, mut mnemonic_span: Span) -> Step {
        // After a half-typed line, a directive starts the next statement.
        while self.lexer.at_dotted() && !(self.is_on_new_line() && DIRECTIVES.contains(&self.dotted())) {
            mnemonic_span = mnemonic_span.to(self.take_dotted());
        }
        let written = &self.lexer.text.as_bytes()[mnemonic_span.range()];
        let mnemonic = match self.mnemonics.get(written) {
            Some(&known) => known,
            None => self.intern(mnemonic_span),
        };
        if self.lexer.peek() != b';' {
            let is_call = written.starts_with(b"call");
            while !self.plain_registers() {
                if is_call {
                    self.call_operand()?
                } else {
                    self.operand()?
                }
                if !self.eat(b',') {
                    break;
                }
            }
        }
        if !self.eat(b';') {
            let is_same_line = !self.is_on_new_line() && !self.lexer.is_done();
            return Err(if is_same_line { self.unexpected("`,` or `;`") } else { self.missing(b';') });
        }
        let operands = self.close_operands(0);
        self.module.instructions.push(Instruction {
            span: self.since(start),
            guard,
            mnemonic,
            mnemonic_span,
            operands,
        });
        Ok(())
    }

    /// Reads the operands like `%r1` that come next, each with its comma. Tells whether the last has the `;` instead.
    #[inline(always)]
    fn plain_registers(&mut self) -> bool {
        let mut lexer = self.lexer;
        let is_closed = loop {
            let rest = &lexer.text.as_bytes()[lexer.at..];
            let Some((symbol, len)) = self.scopes.numbered_register(rest) else { break false };
            let (span, next) = (Span::new(lexer.at, lexer.at + len), rest[len]);
            if next != b',' && next != b';' {
                break false;
            }
            let kind =
                OperandKind::Name { name: Name::Register(symbol), prefix: Prefix::None, selector: Selector::None };
            self.open_operands.push(Operand { span, kind });
            lexer.at += len + usize::from(next != b';');
            self.end = lexer.at;
            if next == b';' {
                break true;
            }
            lexer.skip_trivia();
        };
        self.lexer.at = lexer.at;
        is_closed
    }

    #[cold]
    fn intern(&mut self, span: Span) -> MnemonicId {
        let id = MnemonicId(self.module.mnemonics.len() as u32);
        let is_spaced = self.slice(span).bytes().any(|byte| byte <= b' ' || byte == b'/');
        let joined = || word_spans(self.lexer.text, span).map(|word| self.slice(word)).collect::<String>().into();
        self.module.mnemonics.push(if is_spaced { joined() } else { self.slice(span).into() });
        self.mnemonics.insert(self.slice(span).as_bytes(), id);
        id
    }

    /// Moves the open operands from `first` on into the module.
    #[inline]
    fn close_operands(&mut self, first: usize) -> Run<Operand> {
        let start = self.module.operands.len();
        for (operand, at) in self.open_operands[first..].iter().zip(start..) {
            if let OperandKind::Name { name: Name::Unknown | Name::Label(_), .. } = operand.kind {
                self.scopes.defer(at, operand.span, None);
            }
        }
        self.module.operands.extend_from_slice(&self.open_operands[first..]);
        self.open_operands.truncate(first);
        Run::new(start, self.module.operands.len())
    }

    #[inline]
    fn push_operand(&mut self, start: usize, kind: OperandKind) -> Step {
        self.open_operands.push(Operand { span: Span::new(start, self.end), kind });
        Ok(())
    }

    fn call_operand(&mut self) -> Step {
        let start = self.lexer.at;
        if !self.eat(b'(') {
            return self.operand();
        }
        let first = self.open_operands.len();
        if self.lexer.peek() != b')' {
            self.separated(Self::vector_or_scalar)?;
        }
        self.expect(b')')?;
        let list = self.close_operands(first);
        self.push_operand(start, OperandKind::List(list))
    }

    #[inline]
    fn operand(&mut self) -> Step {
        let start = self.lexer.at;
        if self.eat(b'[') {
            return self.bracketed(start);
        }
        self.vector_or_scalar()?;
        if self.eat(b'|') {
            self.scalar()?;
            let pair = self.close_operands(self.open_operands.len() - 2);
            self.push_operand(start, OperandKind::Pair(pair))?;
        }
        Ok(())
    }

    #[inline]
    fn vector_or_scalar(&mut self) -> Step {
        if self.lexer.peek() == b'{' { self.vector() } else { self.scalar() }
    }

    fn vector(&mut self) -> Step {
        let (start, first) = (self.lexer.at, self.open_operands.len());
        self.expect(b'{')?;
        self.separated(Self::scalar)?;
        self.expect(b'}')?;
        let elements = self.close_operands(first);
        self.push_operand(start, OperandKind::Vector(elements))
    }

    /// An address, or a handle with its coordinates, after the `[`.
    fn bracketed(&mut self, start: usize) -> Step {
        let first = self.open_operands.len();
        self.separated(Self::vector_or_scalar)?;
        if self.lexer.peek() == b'-' {
            return Err(self.error(Span::new(self.lexer.at, self.lexer.at + 1), "write a negative offset as `+-`"));
        }
        self.expect(b']')?;
        self.eat_dotted("unified");
        let kind = match self.open_operands[first..] {
            [Operand { kind, span }] => match kind {
                OperandKind::Name { name, prefix: Prefix::None, selector: Selector::None } => {
                    OperandKind::Address(Some(name), 0)
                }
                OperandKind::Offset(name, offset) => OperandKind::Address(Some(name), offset),
                OperandKind::Constant(Constant::Integer { bits, .. }) => OperandKind::Address(None, bits as i64),
                _ => return Err(self.error(span, "an address is a name, a name plus a constant, or an integer")),
            },
            _ => OperandKind::Indexed(self.close_operands(first)),
        };
        self.open_operands.truncate(first);
        self.push_operand(start, kind)
    }

    #[inline]
    fn scalar(&mut self) -> Step {
        let start = self.lexer.at;
        if !self.lexer.at_name() || self.at_warp_size() {
            return self.unnamed_scalar(start);
        }
        let (name, end) = match self.scopes.numbered_register(&self.lexer.text.as_bytes()[start..]) {
            Some((symbol, len)) => (Name::Register(symbol), start + len),
            None => {
                let end = self.lexer.name_end();
                (self.look_up(Span::new(start, end)), end)
            }
        };
        self.advance_to(end);
        let kind = match self.lexer.peek() {
            b'.' | b'+' | b'[' => self.suffixed(name)?,
            _ => OperandKind::Name { name, prefix: Prefix::None, selector: Selector::None },
        };
        self.push_operand(start, kind)
    }

    fn suffixed(&mut self, name: Name) -> Step<OperandKind> {
        if self.eat(b'+') {
            return Ok(OperandKind::Offset(name, self.integer_expression()?));
        }
        if self.eat(b'[') {
            self.nested(Self::scalar)?;
            self.expect(b']')?;
            return Ok(OperandKind::Element(name, self.close_operands(self.open_operands.len() - 1)));
        }
        Ok(OperandKind::Name { name, prefix: Prefix::None, selector: self.selector()? })
    }

    fn selector(&mut self) -> Step<Selector> {
        let word = self.dotted();
        if word.is_empty() || (self.is_on_new_line() && Selector::named(word).is_none()) {
            return Ok(Selector::None);
        }
        let span = self.take_dotted();
        Selector::named(word).ok_or_else(|| {
            let word = abridged(word);
            self.error(
                span,
                format!("`.{word}` selects nothing: a vector has `.x` to `.w`, a video operand `.b0` or `.h0`"),
            )
        })
    }

    /// `_`, a constant, or a name with a sign.
    fn unnamed_scalar(&mut self, start: usize) -> Step {
        let prefix = match self.lexer.peek() {
            b'_' => {
                self.eat(b'_');
                return self.push_operand(start, OperandKind::Sink);
            }
            b'!' => Prefix::Not,
            b'-' => Prefix::Minus,
            b'0'..=b'9' | b'.' | b'(' | b'+' | b'~' | b'W' => Prefix::None,
            _ => return Err(self.unexpected("an operand")),
        };
        if prefix != Prefix::None {
            self.advance_to(start + 1);
            if self.lexer.at_name() && !self.at_warp_size() {
                let span = self.take(self.lexer.name_end());
                let kind = OperandKind::Name { name: self.look_up(span), prefix, selector: self.selector()? };
                return self.push_operand(start, kind);
            }
            self.lexer.at = start;
        }
        let value = self.expression()?;
        self.push_operand(start, OperandKind::Constant(value))
    }
}
