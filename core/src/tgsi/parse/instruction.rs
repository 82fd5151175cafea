//! Instructions.

use super::{Fault, Outcome, Parser, Role, Slot, advice};
use crate::{
    source::{Action, Diagnostic, Span},
    tgsi::{
        tokens::layout::{self, Layout},
        *,
    },
};
use alloc::{format, string::String, vec::Vec};

const SATURATE: &str = "_SAT";
const PRECISE: &str = "_PRECISE";

/// Opcodes that Mesa renamed before any of our dialects, with today's names.
const RENAMED: [(&str, &str); 2] = [("KIL", "KILL_IF"), ("KILP", "KILL")];

fn split_suffixes(word: &[u8]) -> (&[u8], bool, bool) {
    fn strip<'a>(word: &'a [u8], suffix: &str) -> (&'a [u8], bool) {
        let (stem, end) = word.split_at(word.len().saturating_sub(suffix.len()));
        if end.eq_ignore_ascii_case(suffix.as_bytes()) { (stem, true) } else { (word, false) }
    }
    let (word, precise) = strip(word, PRECISE);
    let (word, saturate) = strip(word, SATURATE);
    (word, saturate, precise)
}

/// The opcode of a word, and whether it has `_SAT` and `_PRECISE`.
pub fn split_mnemonic(word: &[u8]) -> Option<(Opcode, bool, bool)> {
    let (stem, saturate, precise) = split_suffixes(word);
    Some((Opcode::from_word(Word::new(stem))?, saturate, precise))
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn instruction(&mut self, mut word: Word<'a>) -> Outcome {
        self.instructions += 1;
        let mut predicate = None;
        if self.byte == b'(' {
            predicate = Some(self.predicate()?);
            word = self.word();
        }
        let (opcode, saturate, precise) = match Opcode::from_word(word) {
            Some(opcode) if opcode.number(self.shader.dialect).is_some() => {
                self.take(word, Role::Opcode).opcode = Some(opcode);
                (opcode, false, false)
            }
            _ => self.rare_mnemonic(word)?,
        };
        let it = Instruction { saturate, precise, predicate, ..Instruction::new(opcode, &self.shader) };
        self.add(Statement::Instruction(it))?;
        self.operands(opcode)?;
        if it.target.is_some() || self.byte == b',' || self.byte == b':' {
            self.extend_last()?;
        }
        match opcode {
            Opcode::End => (self.seen_end, self.may_end) = (true, true),
            Opcode::Bgnsub => self.may_end = false,
            Opcode::Endsub => self.may_end = self.seen_end,
            _ => {}
        }
        Ok(())
    }

    /// Few instructions have extensions, so the others are written straight into the list.
    #[inline(never)]
    fn extend_last(&mut self) -> Outcome {
        let Some(Statement::Instruction(mut it)) = self.shader.statements.pop() else { return Ok(()) };
        self.extensions(&mut it)?;
        self.add(Statement::Instruction(it))
    }

    /// An opcode with suffixes, or a faulty one.
    fn rare_mnemonic(&mut self, word: Word<'a>) -> Outcome<(Opcode, bool, bool)> {
        let Some((opcode, saturate, precise)) = split_mnemonic(word.bytes) else {
            return Err(self.unknown_opcode(word));
        };
        self.opcode = Some(opcode);
        let (name, end) = (Span::new(self.at, self.at + opcode.name().len()), self.at + word.bytes.len());
        self.advance(word.bytes.len());
        self.mark_span(Role::Opcode, name);
        if saturate {
            self.mark_span(Role::Saturate, Span::new(name.end as usize, name.end as usize + SATURATE.len()));
        }
        if opcode.number(self.shader.dialect).is_none() {
            return Err(self.foreign_opcode(opcode, name));
        }
        if precise {
            let span = Span::new(end - PRECISE.len(), end);
            self.mark_span(Role::Precise, span);
            if self.layout.precise.width == 0 {
                let error = self.foreign(span, "`_PRECISE`", &|other| Layout::of(other).precise.width > 0);
                return Err(self.fail(error.with_fix("remove it", Action::replace(span, ""))));
            }
        }
        Ok((opcode, saturate, precise))
    }

    #[cold]
    fn foreign_opcode(&mut self, opcode: Opcode, name: Span) -> Fault {
        let mut error = self.foreign(name, &format!("opcode `{opcode}`"), &|other| opcode.number(other).is_some());
        if let Ok(last_start) = self.operands(opcode)
            && let Some(last) = self.shader.operands.last().filter(|_| last_start < self.end)
        {
            error = self.with_rewrite(error, name, last, Span::new(last_start, self.end));
        }
        self.fail(error)
    }

    #[cold]
    fn unknown_opcode(&mut self, word: Word<'a>) -> Fault {
        let (stem, ..) = split_suffixes(word.bytes);
        let span = Span::new(self.at, self.at + stem.len());
        let error = || Diagnostic::error(span, format!("no opcode {}", self.quote(span)));
        if let Some((_, now)) = RENAMED.iter().find(|(old, _)| Word::new(stem).is(old)) {
            return self.fail(advice::write_instead(error().with_note(format!("Mesa renamed it to `{now}`")), now));
        }
        if let Some(stage) = Stage::from_word(word) {
            return self.fail(error().with_note(format!("`{stage}` starts a shader, so it must come first")));
        }
        if !stem.is_empty() && stem.len() < word.bytes.len() && self.may_guess() {
            let meant =
                crate::source::closest(&self.text[span.range()], Opcode::ENTRIES.iter().map(|entry| entry.name));
            return self.fail(meant.into_iter().fold(error(), advice::did_you_mean));
        }
        self.bad_name(Opcode::WHAT, &[Opcode::ENTRIES], &["DCL", "IMM", "PROPERTY"])
    }

    fn predicate(&mut self) -> Outcome<Predicate> {
        let start = self.at;
        self.slot = Slot::Predicate;
        self.advance(1);
        let negate = self.sign(b'!', Role::Negate);
        let word = self.word();
        if !word.is(File::Predicate.name()) {
            return Err(self.expected("`PRED`"));
        }
        self.take(word, Role::File).expect(b'[')?;
        let index = self.plain_index(Role::Index, false)?;
        self.expect(b']')?;
        let swizzle = if self.byte == b'.' { Swizzle(self.swizzle(4, Role::Swizzle)?) } else { Swizzle::IDENTITY };
        self.expect(b')')?;
        self.mark(Role::Operand, start);
        self.slot = Slot::Statement;
        if self.layout.has_predicate.width == 0 {
            let has = |other| Layout::of(other).has_predicate.width > 0;
            return Err(self.fail(self.foreign(Span::new(start, self.end), "predicate on an instruction", &has)));
        }
        if index != 0 {
            self.warn(start, "takes every predicate as `PRED[0]`");
        }
        Ok(Predicate { index, swizzle, negate })
    }

    /// Reads destinations and sources, and returns where the last one starts.
    #[inline]
    fn operands(&mut self, opcode: Opcode) -> Outcome<usize> {
        let shape = opcode.shape();
        let mut start = self.at;
        if self.at == self.end && matches!(self.byte, b'-' | b'|') {
            self.warn(self.end - 1, "needs white space after the opcode");
        }
        for number in 0..shape.destinations + shape.sources {
            if number > 0 && !self.eat(b',') {
                return Err(self.missing_operand(opcode, number));
            }
            (start, self.slot) = (self.at, Slot::Operand(number));
            let operand = if number < shape.destinations { self.destination() } else { self.source() }?;
            self.shader.operands.push(operand);
            self.mark(Role::Operand, start);
        }
        self.slot = Slot::Statement;
        Ok(start)
    }

    #[cold]
    fn missing_operand(&mut self, opcode: Opcode, found: u8) -> Fault {
        if self.byte == 0 && self.at == self.end || !self.is_on_new_line() {
            return self.missing(b',');
        }
        let shape = opcode.shape();
        let count = shape.destinations + shape.sources;
        let message = format!("too few operands: `{opcode}` takes {shape}, but has only {found} of the {count}");
        let error = Diagnostic::error(Span::new(self.statement_start, self.end), message);
        let added: String = (found..count).map(|_| ", TEMP[0]").collect();
        let action = Action::replace(Span::at(self.end), added);
        self.fail(error.with_fix("add `TEMP[0]` for what is missing", action))
    }

    /// What follows the operands: a target, texel offsets, memory qualifiers, a label.
    fn extensions(&mut self, it: &mut Instruction) -> Outcome {
        let (shape, dialect) = (it.opcode.shape(), self.shader.dialect);
        if it.opcode.has_target() {
            if !self.eat(b',') {
                return Err(self.expected("`,` and a texture target, such as `2D`"));
            }
            it.target = Some(self.name(Role::Target)?);
        }
        while (it.target.is_some() || it.opcode.takes_qualifiers(dialect)) && self.eat(b',') {
            let start = self.at;
            let is_register = self.byte_at(start + self.word().bytes.len()) == b'[';
            if it.target.is_none() || it.memory.is_some() && !is_register {
                self.qualifier(it.memory.get_or_insert(Memory::PLAIN))?;
                if it.target.is_some() || !it.opcode.has_memory_token(dialect) {
                    self.warn(start, &format!("refuses this on `{}`", it.opcode));
                }
            } else if it.offset_count < MAX_TEXEL_OFFSETS {
                self.slot = Slot::Operand(shape.destinations + shape.sources + it.offset_count);
                let offset = self.texel_offset()?;
                self.shader.operands.push(offset);
                self.mark(Role::Operand, start);
                (self.slot, it.offset_count) = (Slot::Statement, it.offset_count + 1);
            } else {
                let message = format!("an instruction has at most {MAX_TEXEL_OFFSETS} texel offsets");
                return Err(self.fail(Diagnostic::error(self.next_span(), message)));
            }
        }
        if it.memory == Some(Memory::PLAIN) && !it.opcode.has_memory_token(dialect) {
            it.memory = None;
        }
        if self.byte == b':' {
            let start = self.at;
            if !it.opcode.takes_label() {
                return Err(self.trailing());
            }
            self.advance(1);
            it.label = Some(self.last_unsigned(layout::instruction::LABEL, Role::Label)?);
            if it.opcode == Opcode::Bgnsub {
                self.warn(start, "refuses a label on `BGNSUB`");
            }
        }
        Ok(())
    }

    fn qualifier(&mut self, memory: &mut Memory) -> Outcome {
        let (word, span) = (self.word(), self.next_span());
        let (target, is_format) = (Target::from_word(word), self.is_at_format());
        if (target.is_some() || is_format) && self.layout.memory_target.width == 0 {
            let has = |other| Layout::of(other).memory_target.width > 0;
            return Err(self.fail(self.foreign(span, "target or format on a memory opcode", &has)));
        }
        if let Some(target) = target {
            self.take(word, Role::Target);
            memory.target = target;
        } else if is_format {
            memory.format = self.format()?;
        } else {
            memory.qualifiers |= 1 << self.name::<Qualifier>(Role::Qualifier)? as u8;
        }
        Ok(())
    }

    pub(super) fn is_at_format(&self) -> bool {
        self.word().bytes.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"PIPE_"))
    }

    pub(super) fn format(&mut self) -> Outcome<Format> {
        let (word, span, dialect) = (self.word(), self.next_span(), self.shader.dialect);
        let Some(format) = Format::from_name(&self.text[span.range()]) else {
            let wanted =
                Format::all().take_while(|_| self.may_guess()).filter(|format| format.number(dialect).is_some());
            let names: Vec<_> = wanted.map(|format| [Format::PREFIX, format.short_name()].concat()).collect();
            return Err(self.bad_name("format", &[], &names.iter().map(String::as_str).collect::<Vec<_>>()));
        };
        if format.number(dialect).is_none() {
            return Err(self.fail(self.foreign(span, &format!("`{format}`"), &|other| format.number(other).is_some())));
        }
        self.take(word, Role::Format);
        if format.short_name().contains('x') {
            self.warn(span.start as usize, "cannot read a format with a lower-case `x` in its name");
        }
        Ok(format)
    }
}
