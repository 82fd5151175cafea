//! The rows: each word with its fields and the text that it comes from.

use super::{Document, fields::Spec};
use crate::{
    analysis::{Block, Row, Tone},
    bits::{Bit, Diagram},
    source::{Severity, Span, embedded::Host},
    tgsi::{
        export,
        parse::{Mark, Role, Slot},
        print::{float_text, operand_text, statement_text},
        tokens::{Token, layout::HEADER_WORDS, trace},
        *,
    },
};
use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

/// The header, one statement, or words that are neither.
pub struct Unit {
    pub words: Range<usize>,
    pub tokens: Vec<Token>,
    /// Which statement it is, if it is a sound one.
    pub statement: Option<usize>,
    /// Its place and parts in the shader's own text.
    pub span: Option<Span>,
    pub marks: Vec<Mark>,
}

impl Unit {
    pub fn token(&self, word: usize) -> Token {
        self.tokens[word - self.words.start]
    }

    fn mark(&self, slot: Slot, role: Role) -> Option<Span> {
        let matching = self.marks.iter().filter(|mark| (mark.slot, mark.role) == (slot, role));
        matching.map(|mark| mark.span).reduce(Span::to)
    }

    fn field_span(&self, token: Token, spec: &Spec) -> Option<Span> {
        let (slot, role) = (token.describe().1, spec.role?);
        let span = self.mark(slot, role).or_else(|| match (token, role) {
            (Token::Declaration, Role::File | Role::Mask) => self.mark(Slot::Operand(0), role),
            // These are written once where they are the same.
            (_, Role::Last) => self.mark(slot, Role::Index),
            (_, Role::ReturnType(_)) => self.mark(slot, Role::ReturnType(0)),
            _ => None,
        })?;
        Some(spec.letter.map_or(span, |letter| Span { start: span.start + letter, end: span.start + letter + 1 }))
    }

    fn token_span(&self, token: Token, dialect: Dialect) -> Option<Span> {
        let slot = token.describe().1;
        match token {
            Token::Destination(_) | Token::Source(_) | Token::Offset(_) | Token::Predicate => {
                self.mark(slot, Role::Operand)
            }
            Token::Range | Token::DeclaredDimension | Token::Dimension(_) => self.mark(slot, Role::Brackets),
            Token::Indirect(_) | Token::DimensionIndirect(_) => self.mark(slot, Role::Indirect),
            _ if self.tokens[0] == token => None,
            _ => token.specs(dialect).iter().filter_map(|spec| self.field_span(token, spec)).reduce(Span::to),
        }
        .or(self.span)
    }
}

/// The index of the last span that starts at or before `offset`.
pub fn last_started<T>(items: &[T], offset: u32, start: impl Fn(&T) -> u32) -> Option<usize> {
    items.partition_point(|item| start(item) <= offset).checked_sub(1)
}

impl Document {
    pub(super) fn word_of(&self, row: u32) -> Option<usize> {
        ((row as usize) < self.shown_words().len()).then(|| row as usize + self.first_word)
    }

    /// The unit that holds a word.
    pub(super) fn unit(&self, word: usize) -> Unit {
        let shader = &self.shader;
        let (words, statement, span) = if word < HEADER_WORDS {
            (0..HEADER_WORDS.min(self.words.len()), None, shader.header)
        } else if self.text().is_some() {
            let index = last_started(&self.starts, word as u32, |&start| start).unwrap_or_default();
            (self.starts[index] as usize..self.starts[index + 1] as usize, Some(index), Some(shader.spans[index]))
        } else {
            let holds = |span: &Span| span.range().contains(&word);
            let index =
                last_started(&shader.spans, word as u32, |span| span.start).filter(|&at| holds(&shader.spans[at]));
            let gap = last_started(&shader.gaps, word as u32, |gap| gap.span.start).map(|at| shader.gaps[at].span);
            let Some(words) = index.map(|at| shader.spans[at]).or(gap.filter(holds)) else {
                let (statement, span, marks) = Default::default();
                return Unit { words: word..word + 1, tokens: vec![Token::Unknown], statement, span, marks };
            };
            (words.range(), index, None)
        };
        let tokens = match words.start {
            0 => vec![Token::Header, Token::Processor],
            _ => trace(&self.words[words.clone()], shader.dialect, shader.stage),
        };
        let span = span.filter(|_| self.text().is_some());
        let marks = self.text().zip(span).map(|(text, span)| Mark::all(text, span, shader)).unwrap_or_default();
        Unit { words, tokens, statement, span, marks }
    }

    /// Where a word comes from in the pasted text, given the part of the shader's own text if it has one.
    fn place(&self, word: usize, span: Option<Span>) -> Option<Span> {
        span.or(self.text().is_none().then(|| Span::new(word, word + 1))).map(|span| self.found.to_pasted(span))
    }

    fn diagram(&self, unit: &Unit, word: usize, in_full: bool) -> Diagram {
        let (token, value, dialect) = (unit.token(word), self.words[word], self.shader.dialect);
        let fields = token.specs(dialect).into_iter().map(|spec| {
            let span = unit.field_span(token, &spec).map(|span| self.found.to_pasted(span));
            crate::bits::DiagramField { span, ..spec.read(value, dialect, in_full) }
        });
        let title = format!("{} token", token.describe().0);
        Diagram { title, bits: Bit::of_word(value.into(), 32), fields: fields.collect(), editable: true }
    }

    pub(super) fn printed(&self, shader: &Shader, statement: usize) -> String {
        statement_text(shader, statement, self.immediates.partition_point(|&before| before < statement))
    }

    /// What a word says, in the words of the text where it has any.
    fn gist(&self, unit: &Unit, word: usize, diagram: &Diagram) -> String {
        let (shader, value) = (&self.shader, self.words[word]);
        match (unit.token(word), unit.statement.map(|index| (index, &shader.statements[index]))) {
            (_, Some((index, _))) if word == unit.words.start => self.printed(shader, index),
            (Token::Destination(number) | Token::Source(number), Some((_, Statement::Instruction(it)))) => {
                operand_text(shader, &shader.operands(it)[usize::from(number)])
            }
            (Token::Value(DataType::Float32, _), _) => float_text(f32::from_bits(value)),
            (Token::Value(data_type, at), _) if data_type.is_wide() && at % 2 == 1 => {
                let bits = u64::from(value) << 32 | u64::from(self.words[word - 1]);
                match data_type {
                    DataType::Float64 => format!("high half of {}", float_text(f64::from_bits(bits))),
                    DataType::Int64 => format!("high half of {}", bits as i64),
                    _ => format!("high half of {bits}"),
                }
            }
            (Token::Value(data_type, _), _) if data_type.is_wide() => "low half".into(),
            _ => {
                let fields: Vec<_> = diagram.fields.iter().filter(|field| !field.padding).collect();
                let said = fields.iter().enumerate().filter_map(|(at, field)| {
                    let raw = diagram.raw(field)?;
                    let is_named = field.value.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit());
                    let value = if field.value.is_empty() { format!("{raw}") } else { field.value.clone() };
                    let is_default = raw == 0 && (at > 1 || field.width == 1 || is_named && at > 0);
                    (!is_default)
                        .then(|| if is_named || fields.len() == 1 { value } else { format!("{} {value}", field.name) })
                });
                said.collect::<Vec<_>>().join(", ")
            }
        }
    }

    /// The problems of a word that was pasted in hex.
    fn problems(&self, word: usize) -> impl Iterator<Item = &crate::source::Diagnostic> {
        let place = self.place(word, None);
        self.diagnostics.iter().filter(move |problem| Some(problem.span) == place && problem.severity > Severity::Note)
    }

    pub(super) fn rows_of(&self, words: Range<usize>) -> Vec<Row> {
        let mut rows = Vec::with_capacity(words.len());
        while let Some(first) = words.clone().nth(rows.len()) {
            let unit = self.unit(first);
            rows.extend((first..unit.words.end.min(words.end)).map(|word| self.row(&unit, word)));
        }
        rows
    }

    fn row(&self, unit: &Unit, word: usize) -> Row {
        let (token, diagram) = (unit.token(word), self.diagram(unit, word, false));
        let worst = self.text().is_none().then(|| self.problems(word).map(|problem| problem.severity).max()).flatten();
        Row {
            number: format!("{}", word - self.first_word),
            code: format!("{:08x}", self.words[word]),
            kind: token.describe().0.into(),
            text: self.gist(unit, word, &diagram),
            span: self.place(word, unit.token_span(token, self.shader.dialect)),
            continues: word > unit.words.start,
            tone: worst
                .map_or(Tone::Plain, |severity| if severity == Severity::Error { Tone::Error } else { Tone::Warning }),
            diagram: Some(diagram),
        }
    }

    pub(super) fn explain(&self, word: usize) -> Vec<Block> {
        let tone = |severity| if severity == Severity::Error { Tone::Error } else { Tone::Warning };
        let mut blocks: Vec<_> =
            self.problems(word).map(|it| Block::Notice(tone(it.severity), it.message.clone())).collect();
        blocks.push(Block::Diagram(self.diagram(&self.unit(word), word, true)));
        // The button holds the whole shader, and the first row is explained whenever no other is.
        if word == 1 || word == 0 && self.words.len() <= MAX_WORDS_IN_FIX {
            let is_legible = matches!(&self.found, Found::Text(text) if text.host() != Host::Packed);
            if !is_legible {
                blocks.extend(self.to_text().map(|action| Block::Button("Turn the words into text".into(), action)));
            } else if self.is_whole {
                blocks.push(Block::Button(
                    "Turn the text into hex words".into(),
                    self.replace_all(export::hex(&self.words)),
                ));
            }
        }
        blocks
    }

    /// The word that the pasted text at `offset` stands for, and the narrowest piece of that text.
    pub(super) fn word_at(&self, offset: u32) -> Option<(usize, Span)> {
        let text = match &self.found {
            Found::Text(text) => text,
            Found::Tokens(hex) => {
                let word = last_started(&hex.spans, offset, |span| span.start)?;
                return hex.spans[word].touches(offset).then_some((word, hex.spans[word]));
            }
        };
        let (inner, dialect) = (text.from_pasted(offset), self.shader.dialect);
        let index = last_started(&self.shader.spans, inner, |span| span.start);
        let unit = self.unit(index.map_or(0, |index| self.starts[index] as usize));
        let places = unit.words.clone().flat_map(|word| {
            let (token, unit) = (unit.token(word), &unit);
            let fields = token.specs(dialect).into_iter().filter_map(move |spec| unit.field_span(token, &spec));
            fields.chain(unit.token_span(token, dialect)).map(move |span| (word, span))
        });
        // Where a flag and the token that it announces have the same text, the token wins.
        let best = places
            .filter(|(_, span)| span.touches(inner))
            .min_by_key(|&(word, span)| (span.len(), span.end == inner, !word));
        best.map(|(word, span)| (word, text.to_pasted(span))).filter(|(_, span)| span.touches(offset))
    }
}
