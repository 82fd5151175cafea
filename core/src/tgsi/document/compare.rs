//! What changes in a shader's tokens between two dialects.

use super::{Document, dialect_control};
use crate::{
    analysis::{Block, Cell, Table, TableRow, Tone},
    source::{Action, Severity},
    tgsi::{
        parse::parse_excerpt,
        print::exact_text,
        tokens::{Token, encode_with, trace},
        *,
    },
};
use alloc::{format, string::String, vec, vec::Vec};

/// Problems of the other dialect past this many are only counted.
const MAX_NOTICES: usize = 5;

impl Document {
    pub(super) fn compare(&self, wanted: Option<Dialect>) -> Vec<Block> {
        let dialect = self.shader.dialect;
        let usual = if dialect == Dialect::Mesa { Dialect::Virgl } else { Dialect::Mesa };
        let other = wanted.filter(|&other| other != dialect).unwrap_or(usual);
        let mut blocks = vec![Block::Form(vec![dialect_control("compare", "Compare with", other, Some(dialect))])];

        // Both sides are read from one text, so that their statements pair up by place.
        let printed = self.text().is_none().then(|| exact_text(&self.shader));
        let text = printed.as_deref().or(self.text()).unwrap_or_default();
        let (ours, theirs) = (parse_excerpt(text, dialect), parse_excerpt(text, other));
        let is_new = |span| !ours.diagnostics.iter().any(|old| old.span == span);
        let problems: Vec<_> =
            theirs.diagnostics.iter().filter(|it| it.severity > Severity::Note && is_new(it.span)).collect();
        blocks.extend(problems.iter().take(MAX_NOTICES).map(|problem| {
            Block::Notice(
                if problem.severity == Severity::Error { Tone::Error } else { Tone::Warning },
                problem.message.clone(),
            )
        }));
        if problems.len() > MAX_NOTICES {
            blocks.push(Block::Text(format!("`{other}` has {} more problems with it.", problems.len() - MAX_NOTICES)));
        }

        let (ours, theirs) = (Side::new(ours.value), Side::new(theirs.value));
        if printed.is_some() && (!self.is_whole || ours.words.len() != self.words.len()) {
            blocks.push(Block::Text("Some of these words have no text, so they cannot be compared.".into()));
            return blocks;
        }
        let (mut rows, mut changed) = (Vec::new(), 0);
        let mut add = |word: usize, token: Token, here: Option<u32>, there: Option<u32>| {
            changed += usize::from(here != there);
            if here != there && rows.len() < MAX_COMPARED_WORDS {
                let hex = |value: Option<u32>| Cell::Code(value.map_or("–".into(), |value| format!("{value:08x}")));
                let change = match (here, there) {
                    (Some(here), Some(there)) => changes(token, (here, dialect), (there, other)),
                    _ => "only one of the two has this token".into(),
                };
                let row = self.rows_of(word..self.words.len().min(word + 1)).pop().unwrap_or_default();
                let link = Cell::Link(
                    format!("{} {}", row.number, token.describe().0),
                    Action::Select((word - self.first_word) as u32),
                );
                rows.push(TableRow {
                    span: row.span,
                    ..TableRow::new([link, hex(here), hex(there), Cell::Text(change)])
                });
            }
        };
        for (word, token) in [Token::Header, Token::Processor].into_iter().enumerate().skip(self.first_word) {
            add(word, token, Some(ours.words[word]), Some(theirs.words[word]));
        }
        for (index, span) in ours.shader.spans.iter().enumerate() {
            let Ok(partner) = theirs.shader.spans.binary_search(span) else { continue };
            let (here, there, start) = (ours.tokens(index), theirs.tokens(partner), ours.starts[index]);
            let value = |tokens: &[(Token, u32)], token| tokens.iter().find(|it| it.0 == token).map(|it| it.1);
            here.iter()
                .zip(start..)
                .for_each(|(&(token, bits), word)| add(word, token, Some(bits), value(&there, token)));
            there
                .iter()
                .filter(|it| value(&here, it.0).is_none())
                .for_each(|&(token, bits)| add(start, token, None, Some(bits)));
        }
        let cut = if changed > rows.len() { format!(" The first {} are listed.", rows.len()) } else { String::new() };
        blocks.push(Block::Text(format!(
            "{changed} of the {} tokens are different in `{other}`.{cut}",
            self.shown_words().len()
        )));
        blocks.extend(
            (changed > 0)
                .then(|| Block::Table(Table::new(&["Token", dialect.name(), other.name(), "What changes"], rows))),
        );
        blocks
    }
}

struct Side {
    shader: Shader,
    words: Vec<u32>,
    starts: Vec<usize>,
}

impl Side {
    fn new(shader: Shader) -> Self {
        let mut starts = Vec::new();
        let words = encode_with(&shader, |start| starts.push(start));
        starts.push(words.len());
        Self { shader, words, starts }
    }

    fn tokens(&self, statement: usize) -> Vec<(Token, u32)> {
        let words = &self.words[self.starts[statement]..self.starts[statement + 1]];
        trace(words, self.shader.dialect, self.shader.stage).into_iter().zip(words.iter().copied()).collect()
    }
}

/// Which fields of a token have other numbers or other places.
fn changes(token: Token, (here, ours): (u32, Dialect), (there, theirs): (u32, Dialect)) -> String {
    let (our_specs, their_specs) = (token.specs(ours), token.specs(theirs));
    let (mut said, mut moved) = (Vec::new(), Vec::new());
    for spec in &our_specs {
        let (name, raw) = (spec.field.name, spec.field.get(here));
        match their_specs.iter().find(|it| it.field.name == name).map(|it| it.field) {
            Some(field) if field.get(there) != raw => {
                let value = spec.read(here, ours, false).value;
                let subject = if value.is_empty() { format!("`{name}`") } else { format!("`{name}` `{value}`") };
                said.push(format!("{subject} goes from {raw} to {}", field.get(there)));
            }
            Some(field) if field.lsb != spec.field.lsb && raw != 0 => moved.push(name),
            None if raw != 0 => said.push(format!("`{name}` is gone")),
            _ => {}
        }
    }
    let added =
        their_specs.iter().map(|it| it.field).filter(|field| our_specs.iter().all(|it| it.field.name != field.name));
    said.extend(added.filter(|field| field.get(there) != 0).map(|field| format!("`{}` is new", field.name)));
    if !moved.is_empty() {
        said.push(format!("other bits hold `{}`", moved.join("`, `")));
    }
    said.join("; ")
}
