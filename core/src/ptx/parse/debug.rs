//! What a module holds for debuggers and profilers. It is read for its syntax, and not kept.

use super::{Parser, Step};
use crate::ptx::syntax::StatementKind;

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Step {
        self.take_dotted();
        let start = self.lexer.at;
        let number = self.integer("the file's number")?;
        if !self.files.insert(number) {
            self.error(self.since(start), "an earlier `.file` has this number");
        }
        self.string()?;
        if self.lexer.peek() == b'"' {
            self.string()?;
        }
        while self.eat(b',') {
            self.integer("the file's time or size")?;
        }
        Ok(())
    }

    pub(super) fn location(&mut self) -> Step {
        let place = |parser: &mut Self| {
            ["a file's number", "a line", "a column"].into_iter().try_for_each(|what| parser.integer(what).map(drop))
        };
        self.take_dotted();
        place(self)?;
        while self.eat(b',') {
            let key = self.name("`function_name` or `inlined_at`")?;
            if self.slice(key) == "inlined_at" { place(self)? } else { self.datum()? }
        }
        Ok(())
    }

    pub(super) fn section(&mut self) -> Step {
        let start = self.lexer.at;
        self.take_dotted();
        self.datum()?;
        self.lines(start, Self::section_line)
    }

    /// A directive with nothing but braces after it.
    pub(super) fn braced(&mut self, line: fn(&mut Self) -> Step) -> Step {
        let start = self.take_dotted().start as usize;
        self.lines(start, line)
    }

    /// The lines in the braces that follow the directive at `start`.
    fn lines(&mut self, start: usize, line: fn(&mut Self) -> Step) -> Step {
        self.record(start, StatementKind::Directive);
        let open = self.lexer.at;
        self.expect(b'{')?;
        self.record(open, StatementKind::Open);
        while !self.lexer.is_done() && self.lexer.peek() != b'}' {
            let start = self.lexer.at;
            if let Err(fault) = line(self) {
                self.recover(start, fault);
            }
        }
        let close = self.lexer.at;
        self.expect(b'}')?;
        self.record(close, StatementKind::Close);
        Ok(())
    }

    fn section_line(&mut self) -> Step {
        let start = self.lexer.at;
        let kind = if matches!(self.dotted(), "b8" | "b16" | "b32" | "b64") {
            self.take_dotted();
            self.separated(Self::datum).map(|()| StatementKind::Directive)?
        } else {
            self.name("a label, or data after `.b8`, `.b16`, `.b32` or `.b64`")?;
            self.expect(b':').map(|()| StatementKind::Label)?
        };
        self.record(start, kind);
        Ok(())
    }

    pub(super) fn metadata_line(&mut self) -> Step {
        let start = self.lexer.at;
        let is_element = self.eat_dotted("metadata").is_some();
        if !is_element && self.eat_dotted("metadata_domain").is_none() {
            return Err(self.unexpected("`.metadata_domain` or `.metadata`"));
        }
        self.integer("a number")?;
        if is_element {
            self.expect(b'{')?;
            self.separated(|parser| {
                if parser.eat_dotted("b32").or_else(|| parser.eat_dotted("metadata_index")).is_some() {
                    return parser.integer("a number").map(drop);
                }
                parser.eat_dotted("metadata_label");
                parser.string().map(drop)
            })?;
            self.expect(b'}')?;
        }
        self.record(start, StatementKind::Directive);
        Ok(())
    }

    pub(super) fn source_section_line(&mut self) -> Step {
        match self.dotted() {
            "code_block" => self.braced(Self::code_block_line),
            _ => Err(self.unexpected("`.code_block`")),
        }
    }

    fn code_block_line(&mut self) -> Step {
        let (start, word) = (self.lexer.at, self.dotted());
        if matches!(word, "ir_name" | "sourceFileName") {
            self.take_dotted();
            self.expect(b':')?;
        }
        match word {
            "ir_name" | "source_begin" => self.string().map(drop)?,
            "sourceFileName" => self.integer("a file's number").map(drop)?,
            _ => return Err(self.unexpected("`.ir_name:`, `.sourceFileName:` or `.source_begin`")),
        }
        self.record(start, StatementKind::Directive);
        Ok(())
    }

    /// A sum of numbers, labels and section names.
    fn datum(&mut self) -> Step {
        self.eat(b'-');
        loop {
            if self.lexer.at_name() {
                self.take(self.lexer.name_end());
            } else if self.lexer.at_dotted() {
                self.take_dotted();
            } else {
                self.integer("a number or a label")?;
            }
            if !(self.eat(b'+') | self.eat(b'-')) {
                return Ok(());
            }
        }
    }
}
