//! Editing from the bits: the smallest change of the text that gives a word a new value.

use super::{Document, listing::Unit};
use crate::{
    source::{
        Action, Span, TextEdit,
        embedded::{Embedded, HexWords, Host, Notation},
    },
    tgsi::{
        export,
        parse::{Mark, Role, Slot, parse_excerpt},
        print::operand_text,
        tokens::{Token, layout::Layout},
        *,
    },
};
use alloc::{format, string::String, vec, vec::Vec};

impl Document {
    pub(super) fn rewrite(&self, word: usize, value: u32) -> Result<Action, String> {
        let embedded = match &self.found {
            Found::Text(text) => text,
            Found::Tokens(hex) => return Ok(self.rewrite_hex(hex, word, value)),
        };
        let (text, unit, dialect) = (embedded.text(&self.pasted), self.unit(word), self.shader.dialect);
        let mut words = self.words.clone();
        words[word] = value;
        let decoded = decode(&words, dialect);
        let gives_words = |edit: &TextEdit| {
            encode(&parse_excerpt(&TextEdit::apply(text, core::slice::from_ref(edit)), dialect).value) == words
        };
        let edit = if decoded.diagnostics.is_empty() {
            self.candidates(text, &unit, &decoded.value).into_iter().map(|edit| narrowed(text, edit)).find(gives_words)
        } else {
            None
        };
        if let Some(edit) = edit.or_else(|| self.with_other_opcode(&unit, word, value).map(|edit| narrowed(text, edit)))
        {
            let edits = embedded
                .edits(&[edit])
                .ok_or("text that is packed into words cannot be edited; turn it into text first")?;
            return Ok(Action::Edit(edits));
        }
        if self.is_all_there_is(embedded) {
            let span = embedded.to_pasted(Span { start: 0, end: self.text_end() });
            return Ok(Action::replace(span, export::hex(&words).trim_end()));
        }
        let reason = decoded.diagnostics.first().map_or("", |problem| &problem.message);
        Err(format!(
            "no text gives that token ({reason}). To flip any bit, turn the shader into hex words at its processor token."
        ))
    }

    /// Whether turning the text into words would lose nothing but its layout.
    fn is_all_there_is(&self, embedded: &Embedded) -> bool {
        let (start, end) = (embedded.span().start as usize, (embedded.span().start + self.text_end()) as usize);
        embedded.host() == Host::Plain
            && self.is_whole
            && self.shader.header.is_some()
            && self.pasted[..start].lines().all(|line| line.trim().is_empty() || line.starts_with("//"))
            && self.pasted[end..].trim().is_empty()
    }

    fn rewrite_hex(&self, hex: &HexWords, word: usize, value: u32) -> Action {
        let span = hex.spans[word];
        let old = &self.pasted[span.range()];
        let prefix = if old.starts_with("0x") || old.starts_with("0X") { "0x" } else { "" };
        let text = match hex.notation {
            Notation::Words => format!("{prefix}{value:08x}"),
            Notation::Decimal => format!("{value}"),
            Notation::Bytes => {
                let separator = if old.contains(',') { ", " } else { " " };
                value.to_le_bytes().map(|byte| format!("{prefix}{byte:02x}")).join(separator)
            }
        };
        Action::replace(span, text)
    }

    /// Edits that may turn a unit's text into that of the same unit of `new`, smallest first.
    fn candidates(&self, text: &str, unit: &Unit, new: &Shader) -> Vec<TextEdit> {
        let Some(whole) = unit.span else { return Vec::new() };
        let Some(index) = unit.statement else { return vec![TextEdit { span: whole, text: new.stage.name().into() }] };
        if new.statements.len() != self.shader.statements.len() {
            return Vec::new();
        }
        let (before, after) = (self.printed(&self.shader, index), self.printed(new, index));
        let parts = |printed: &str| parts(printed, Mark::all(printed, Span::new(0, printed.len()), &self.shader));
        let (parts_before, parts_after) = (parts(&before), parts(&after));
        let part = |parts: &[Mark], like: &Mark| {
            parts.iter().find(|it| (it.slot, it.role) == (like.slot, like.role)).map(|it| it.span.range())
        };
        let mut edits: Vec<_> = (self::parts(text, unit.marks.clone()).iter())
            .filter_map(|mark| {
                let new_part = &after[part(&parts_after, mark)?];
                let is_changed = part(&parts_before, mark).is_none_or(|old| &before[old] != new_part);
                is_changed.then(|| TextEdit { span: mark.span, text: new_part.into() })
            })
            .collect();
        crate::order::sort_by_key(&mut edits, |edit| (edit.span.len() as u32, 0));
        edits.push(TextEdit { span: whole, text: after });
        edits
    }

    /// For a new opcode that takes other operands: the instruction with as many as it needs.
    fn with_other_opcode(&self, unit: &Unit, word: usize, value: u32) -> Option<TextEdit> {
        let (shader, field) = (&self.shader, Layout::of(self.shader.dialect).opcode);
        let only_opcode = unit.token(word) == Token::Instruction && (value ^ self.words[word]) & !field.mask() == 0;
        let opcode = Opcode::from_number(field.get(value), shader.dialect).filter(|_| only_opcode)?;
        let Statement::Instruction(old) = &shader.statements[unit.statement?] else { return None };
        let fitted = |operands: &[Operand], count: u8| -> Vec<String> {
            let kept = operands.iter().map(|operand| operand_text(shader, operand));
            kept.chain(core::iter::repeat("TEMP[0]".into())).take(count.into()).collect()
        };
        let mut operands = fitted(shader.destinations(old), opcode.shape().destinations);
        operands.extend(fitted(shader.sources(old), opcode.shape().sources));
        operands.extend(opcode.has_target().then(|| old.target.unwrap_or(Target::D2).name().into()));
        let suffixes = [if old.saturate { "_SAT" } else { "" }, if old.precise { "_PRECISE" } else { "" }].concat();
        let start = unit.marks.iter().find(|mark| mark.role == Role::Opcode)?.span.start;
        let text = format!("{opcode}{suffixes} {}", operands.join(", ")).trim_end().into();
        Some(TextEdit { span: Span { start, end: unit.span?.end }, text })
    }
}

/// The marks of a statement, with the opcode's widened to take in its suffixes.
fn parts(text: &str, mut marks: Vec<Mark>) -> Vec<Mark> {
    for mark in marks.iter_mut().filter(|mark| (mark.slot, mark.role) == (Slot::Statement, Role::Opcode)) {
        mark.span.end += text[mark.span.end as usize..].bytes().take_while(|&byte| is_word_byte(byte)).count() as u32;
    }
    marks
}

/// The same edit without the start and end that it leaves as they are. New text is ASCII, so no character is cut.
fn narrowed(text: &str, edit: TextEdit) -> TextEdit {
    let (old, new) = (text[edit.span.range()].as_bytes(), edit.text.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let span = Span::new(edit.span.start as usize + start, edit.span.end as usize - end);
    TextEdit { span, text: edit.text[start..new.len() - end].into() }
}
