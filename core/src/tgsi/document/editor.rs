//! Colours, help, completions and definitions within the text.

use super::{Document, listing::last_started, reference};
use crate::{
    analysis::{Completion, Completions, Highlight, Hover, Style},
    source::{Span, embedded::Embedded},
    tgsi::{
        parse::{Mark, Role, Slot},
        tokens::Token,
        *,
    },
};
use alloc::{format, string::String, vec::Vec};

/// The words that are in no table, with their help.
const KEYWORDS: [(&str, &str); 12] = [
    ("DCL", "Declares a register, or a range of them, with what it stands for."),
    ("IMM", "Defines the next `IMM` register: four 32-bit values or two 64-bit ones."),
    ("PROPERTY", "Sets something for the whole shader."),
    ("_SAT", "Clamps the result to the range 0 to 1. NaN becomes 0."),
    ("_PRECISE", "Forbids optimisations that would change the result."),
    ("ARRAY", "Makes the range an array, which an indirect operand names as in `TEMP[ADDR[0].x](1)`."),
    ("LOCAL", "The registers need not keep their values across a call."),
    ("INVARIANT", "Every shader that computes this output in the same way gets the same bits."),
    ("STREAM", "The vertex stream that each component goes to."),
    ("ATOMIC", "The buffer holds atomic counters."),
    ("WR", "The shader may write the image."),
    ("RAW", "Texels are read and written as bits, with no conversion."),
];

fn style(role: Role) -> Option<Style> {
    use Role::*;
    Some(match role {
        Comment | Ordinal => Style::Comment,
        Stage | Keyword => Style::Keyword,
        Opcode => Style::Opcode,
        File | IndirectFile => Style::Register,
        Index | IndirectIndex | ArrayId | Last | SemanticIndex | Stream(_) | Value(_) => Style::Number,
        Label => Style::Label,
        Target | Format | DataType | ReturnType(_) | Semantic | Property => Style::Type,
        Operand | Brackets | Indirect | Negate | Absolute => return None,
        _ => Style::Modifier,
    })
}

impl Document {
    fn embedded(&self) -> Option<(&Embedded, &str)> {
        let Found::Text(embedded) = &self.found else { return None };
        Some((embedded, embedded.text(&self.pasted)))
    }

    /// The marks of the statements, sound or faulty, that touch a span of the shader's own text.
    fn marks(&self, text: &str, span: Span) -> Vec<Mark> {
        let (shader, end) = (&self.shader, self.text_end());
        let before = span.start.saturating_sub(1);
        let sound = last_started(&shader.spans, before, |it| it.end).map(|at| shader.spans[at].end);
        let faulty = last_started(&shader.gaps, before, |it| it.span.end).map(|at| shader.gaps[at].span.end);
        let start = sound.max(faulty).unwrap_or(0);
        let mut marks = Mark::all(text, Span { start, end: span.end.saturating_add(1).min(end) }, shader);
        marks.retain(|mark| mark.span.end <= end);
        crate::order::sort_by_key(&mut marks, |mark| (mark.span.start, 0));
        // The parser meets a comment again when it backs up.
        marks.dedup_by(|later, earlier| earlier.role == Role::Comment && later.span.start < earlier.span.end);
        marks
    }

    pub(super) fn colours(&self, visible: Span) -> Vec<Highlight> {
        let mut coloured = Vec::new();
        let read = match &self.found {
            Found::Text(embedded) => {
                let inner = Span { start: embedded.from_pasted(visible.start), end: embedded.from_pasted(visible.end) };
                for mark in self.marks(embedded.text(&self.pasted), inner) {
                    let Some(style) = style(mark.role) else { continue };
                    coloured.extend(embedded.legible(mark.span).map(|span| Highlight { span, style }));
                }
                Span { start: 0, end: self.text_end() }
            }
            Found::Tokens(hex) => {
                let first = hex.spans.partition_point(|span| span.end <= visible.start);
                for (word, &span) in (first..).zip(&hex.spans[first..]).take_while(|(_, span)| span.start < visible.end)
                {
                    let style = match self.unit(word).token(word) {
                        Token::Instruction => Style::Opcode,
                        Token::Header | Token::Declaration | Token::Immediate | Token::Property => Style::Keyword,
                        Token::Destination(_) | Token::Source(_) => Style::Register,
                        _ => Style::Number,
                    };
                    coloured.push(Highlight { span, style });
                }
                Span::new(0, hex.words.len())
            }
        };
        let read = self.found.to_pasted(read);
        let unread = |start, end| Highlight { span: Span { start, end }, style: Style::Comment };
        let mut all = Vec::from([unread(0, read.start)]);
        all.extend(coloured);
        all.push(unread(read.end, self.pasted.len() as u32));
        all.retain(|highlight| highlight.span.overlaps(visible) && !highlight.span.is_empty());
        all
    }

    /// The marks that the pasted text at `offset` is in, narrowest first.
    fn marks_at(&self, offset: u32) -> Vec<Mark> {
        let Some((embedded, text)) = self.embedded() else { return Vec::new() };
        let inner = embedded.from_pasted(offset);
        let mut marks = self.marks(text, Span::at(inner as usize));
        marks.retain(|mark| mark.span.touches(inner) && embedded.to_pasted(mark.span).touches(offset));
        crate::order::sort_by_key(&mut marks, |mark| ((mark.span.end == inner).into(), mark.span.len() as u32));
        marks
    }

    pub(super) fn help(&self, offset: u32) -> Option<Hover> {
        let Some((embedded, text)) = self.embedded() else {
            let (word, span) = self.word_at(offset)?;
            let row = self.rows_of(word..word + 1).pop()?;
            return Some(Hover { span, title: row.text, text: format!("Word {word}: {} token.", row.kind) });
        };
        let (mark, dialect) = (*self.marks_at(offset).first()?, self.shader.dialect);
        let (word, span) = (&text[mark.span.range()], embedded.to_pasted(mark.span));
        let entries = match mark.role {
            Role::Opcode => {
                let opcode = Opcode::from_name(word)?;
                let text = format!("{}\n{}", reference::meaning(opcode), reference::numbers(opcode.entry(), dialect));
                return Some(Hover { span, title: reference::signature(opcode), text });
            }
            Role::Format => {
                let format = Format::from_name(word)?;
                let text =
                    format!("The format of the image's texels.\nNumber {} in `{dialect}`.", format.number(dialect)?);
                return Some(Hover { span, title: format!("{format}"), text });
            }
            Role::Stage => Stage::ENTRIES,
            Role::File | Role::IndirectFile => File::ENTRIES,
            Role::Semantic => Semantic::ENTRIES,
            Role::Property => PropertyName::ENTRIES,
            Role::Target => Target::ENTRIES,
            Role::Qualifier => Qualifier::ENTRIES,
            Role::Interpolation => Interpolation::ENTRIES,
            Role::Location => Location::ENTRIES,
            Role::MemoryType => MemoryType::ENTRIES,
            Role::ReturnType(_) => ReturnType::ENTRIES,
            Role::DataType => DataType::ENTRIES,
            Role::Value(_) => {
                PropertyName::from_name(text[..mark.span.start as usize].split_whitespace().next_back()?)?.values()
            }
            _ => {
                let (name, help) = KEYWORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
                return Some(Hover { span, title: (*name).into(), text: (*help).into() });
            }
        };
        let entry = entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(word))?;
        let declaration = self.statement_declaring(offset).map(|index| self.printed(&self.shader, index));
        let text = format!("{}\n{}", entry.help, reference::numbers(entry, dialect));
        Some(Hover { span, title: declaration.unwrap_or(entry.name.into()), text })
    }

    /// The declaration or immediate of the operand at `offset`.
    fn statement_declaring(&self, offset: u32) -> Option<usize> {
        let (shader, mark) = (&self.shader, *self.marks_at(offset).first()?);
        let index = last_started(&shader.spans, mark.span.start, |span| span.start)
            .filter(|&at| shader.spans[at].end >= mark.span.end)?;
        let (Statement::Instruction(it), Slot::Operand(number) | Slot::Dimension(number)) =
            (&shader.statements[index], mark.slot)
        else {
            return None;
        };
        let operand = shader.operands(it).get(usize::from(number))?;
        let bracket = if mark.slot == Slot::Operand(number) { operand.index } else { operand.dimension? };
        let (file, dimension, index) = match (mark.role, bracket.indirect) {
            (Role::IndirectFile | Role::IndirectIndex, Some(by)) => (by.file, None, by.index),
            _ => (
                operand.file,
                operand.dimension.filter(|_| !shader.stage.has_vertex_index(operand.file)),
                operand.index.offset,
            ),
        };
        let (index, dimension) = (u16::try_from(index).ok()?, dimension.map_or(0, |it| it.offset as u16));
        if file == File::Immediate {
            return self.immediates.get(usize::from(index)).copied();
        }
        shader.statements.iter().position(|statement| {
            matches!(statement, Statement::Declaration(it)
                if it.file == file && it.dimension.unwrap_or(0) == dimension && (it.first..=it.last).contains(&index))
        })
    }

    pub(super) fn declaration_of(&self, offset: u32) -> Option<Span> {
        self.statement_declaring(offset).map(|index| self.found.to_pasted(self.shader.spans[index]))
    }

    pub(super) fn completions(&self, offset: u32) -> Option<Completions> {
        let (embedded, text) = self.embedded().filter(|(embedded, _)| embedded.span().touches(offset))?;
        let typed = text.get(..embedded.from_pasted(offset) as usize)?;
        let before = typed.trim_end_matches(|c: char| c.is_ascii() && is_word_byte(c as u8));
        let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let is_number = typed[before.len()..].bytes().all(|byte| byte.is_ascii_digit()) && typed.len() > before.len();
        if line.ends_with(['.', '{']) || is_number && !line.trim_end().ends_with(',') {
            return None;
        }
        let mut offer = Offer { dialect: self.shader.dialect, items: Vec::new() };
        offer.after(line.rsplit(':').next().unwrap_or(line).trim_start(), before.trim().is_empty());
        let start = offset.checked_sub((typed.len() - before.len()) as u32)?;
        // The cursor may be between the shader's lines, or the word may have an escape in it.
        let is_in_place = self.pasted.get(start as usize..offset as usize) == Some(&typed[before.len()..]);
        (is_in_place && !offer.items.is_empty()).then_some(Completions { start, items: offer.items })
    }
}

/// Candidates, as far as a dialect has them.
struct Offer {
    dialect: Dialect,
    items: Vec<Completion>,
}

impl Offer {
    fn add(&mut self, text: String, help: &str) -> &mut Self {
        self.items
            .push(Completion { text, detail: help.split_inclusive(". ").next().unwrap_or_default().trim_end().into() });
        self
    }

    fn names(&mut self, entries: &[Entry]) -> &mut Self {
        let dialect = self.dialect;
        entries
            .iter()
            .filter(|entry| entry.number(dialect).is_some())
            .fold(self, |offer, it| offer.add(it.name.into(), it.help))
    }

    fn keywords(&mut self, names: &[&str]) -> &mut Self {
        KEYWORDS
            .iter()
            .filter(|(name, _)| names.contains(name))
            .fold(self, |offer, &(name, help)| offer.add(name.into(), help))
    }

    fn formats(&mut self) -> &mut Self {
        let dialect = self.dialect;
        Format::all()
            .filter(|format| format.number(dialect).is_some())
            .fold(self, |offer, it| offer.add(format!("{it}"), ""))
    }

    /// What may follow the start of a statement.
    fn after(&mut self, start: &str, is_first: bool) -> &mut Self {
        let start = start
            .strip_prefix('(')
            .and_then(|it| it.split_once(')'))
            .map_or(start, |(_, rest)| rest)
            .to_ascii_uppercase();
        let mut words = start.split(|c: char| !c.is_ascii() || !is_word_byte(c as u8)).filter(|word| !word.is_empty());
        let (first, second, commas) = (words.next(), words.next(), start.matches(',').count());
        match (first, second, commas) {
            (None, ..) if is_first => self.names(Stage::ENTRIES).names(Opcode::ENTRIES),
            (None, ..) => self.keywords(&["DCL", "IMM", "PROPERTY"]).names(Opcode::ENTRIES),
            (Some("PROPERTY"), None, _) => self.names(PropertyName::ENTRIES),
            (Some("PROPERTY"), Some(name), _) => {
                self.names(PropertyName::from_name(name).map_or(&[], PropertyName::values))
            }
            (Some("IMM"), _, 0) if !start.contains('{') => self.names(DataType::ENTRIES),
            (Some("DCL"), None, _) => self.names(File::ENTRIES),
            (Some("DCL"), Some("IMAGE" | "SVIEW"), 1) => self.names(Target::ENTRIES),
            (Some("DCL"), Some("IMAGE"), 2..) => self.keywords(&["WR", "RAW"]).formats(),
            (Some("DCL"), Some("SVIEW"), 2..) => self.names(ReturnType::ENTRIES),
            (Some("DCL"), Some("BUFFER"), 1) => self.keywords(&["ATOMIC"]),
            (Some("DCL"), Some("MEMORY"), 1) => self.names(MemoryType::ENTRIES),
            (Some("DCL"), Some("IN" | "OUT" | "SV"), 1..) if commas == 1 + usize::from(start.contains("ARRAY")) => {
                self.names(Semantic::ENTRIES).keywords(&["ARRAY"])
            }
            (Some("DCL"), Some("IN" | "OUT"), 2..) => {
                self.names(Interpolation::ENTRIES).names(Location::ENTRIES).keywords(&["INVARIANT", "STREAM"])
            }
            (Some("DCL"), _, 1..) => self.keywords(&["ARRAY", "LOCAL"]),
            (Some(mnemonic), ..) => match parse::split_mnemonic(mnemonic.as_bytes()) {
                Some((opcode, ..)) => self.operand(opcode, commas),
                None => self,
            },
        }
    }

    fn operand(&mut self, opcode: Opcode, number: usize) -> &mut Self {
        let count = usize::from(opcode.shape().destinations + opcode.shape().sources);
        if number == count && opcode.has_target() {
            self.names(Target::ENTRIES)
        } else if number < count || opcode.has_texture_token() {
            self.names(File::ENTRIES)
        } else if opcode.takes_qualifiers(self.dialect) {
            self.names(Qualifier::ENTRIES).names(Target::ENTRIES).formats()
        } else {
            self
        }
    }
}
