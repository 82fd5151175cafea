//! The parts of statements, which the parser records only when an editor asks for them.

use super::Parser;
use crate::{source::Span, tgsi::Shader};
use alloc::vec::Vec;

/// What a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Comment,
    Stage,
    /// The number before an instruction.
    Ordinal,
    /// `DCL`, `IMM` or `PROPERTY`.
    Keyword,
    Opcode,
    Saturate,
    Precise,
    Label,
    Target,
    Qualifier,
    Format,

    /// A whole operand, around its other marks.
    Operand,
    Negate,
    Absolute,
    File,
    /// A pair of brackets, around its other marks.
    Brackets,
    Index,
    /// A register that serves as an index, around its other marks.
    Indirect,
    IndirectFile,
    IndirectIndex,
    IndirectComponent,
    ArrayId,
    Mask,
    Swizzle,

    Last,
    Array,
    Local,
    Semantic,
    SemanticIndex,
    /// The word `STREAM`.
    Streams,
    Stream(u8),
    Interpolation,
    Location,
    Wrap,
    Invariant,
    Atomic,
    MemoryType,
    Writable,
    Raw,
    ReturnType(u8),

    DataType,
    /// The value of an immediate that starts at this word, or of a property.
    Value(u8),
    Property,
}

/// Which part of a statement a piece of text is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Statement,
    Predicate,
    /// An operand, but for the first of two pairs of brackets. A declaration's register is operand 0.
    Operand(u8),
    /// That first pair.
    Dimension(u8),
}

/// One piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub role: Role,
    pub slot: Slot,
    pub span: Span,
}

impl Mark {
    /// The marks of the statements of `shader` that start within `span` of its text, which starts between two.
    pub fn all(text: &str, span: Span, shader: &Shader) -> Vec<Self> {
        let mut parser = Parser { marks: Some(Vec::new()), ..Parser::resume(text, text.len(), shader) };
        parser.at = span.start as usize;
        parser.advance(0);
        if shader.header.is_some_and(|header| span.start <= header.start) {
            parser.header();
        }
        while parser.byte != 0 && parser.at < span.end as usize {
            parser.next_statement();
        }
        parser.marks.unwrap_or_default()
    }
}

impl Parser<'_> {
    /// Marks the text from `start` to the end of the last token.
    #[inline]
    pub(super) fn mark(&mut self, role: Role, start: usize) {
        if self.marks.is_some() {
            self.mark_span(role, Span::new(start, self.end));
        }
    }

    #[cold]
    pub(super) fn mark_span(&mut self, role: Role, span: Span) {
        if let Some(marks) = &mut self.marks {
            marks.push(Mark { role, slot: self.slot, span });
        }
    }

    /// Takes the brackets that began at `start` as a dimension, now that a second pair is known to follow.
    #[inline]
    pub(super) fn mark_dimension(&mut self, start: usize) {
        if let (Some(marks), Slot::Operand(number)) = (&mut self.marks, self.slot) {
            let within = marks.iter_mut().rev().take_while(|mark| mark.span.start as usize >= start);
            within.for_each(|mark| mark.slot = Slot::Dimension(number));
        }
    }
}
