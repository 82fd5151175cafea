//! A text for the emitter as a document: a row for each step, with the stack after it.

use super::{
    MOST_ROWS,
    complete::{item, special_registers},
    counted, reference, text_export,
};
use crate::{
    analysis::{
        Block, Cell, Completions, Document, Export, Focus, Highlight, Hover, Named, Part, Row, Settings, Style,
        Summary, Table, TableRow, Tone,
    },
    ptx::{
        Space, Type, abridged, check,
        emit::{self, COMMANDS, Script, Step, words},
        isa::{self, glossary},
    },
    source::{Diagnostics, FileId, LineIndex, Parsed, Span},
};
use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::ops::Range;

const NOT_FINISHED: &str = "there is no module until the problems are mended";
const DECLARING: [&str; 7] = ["param", "local", "shared", "global", "func", "prototype", "targets"];

pub(super) struct View {
    text: String,
    script: Script,
    diagnostics: Diagnostics,
    lines: LineIndex,
    settings: Settings,
}

impl View {
    pub fn new(text: String, settings: Settings) -> Self {
        let Parsed { value: script, diagnostics } = emit::run(&text);
        Self { lines: LineIndex::new(&text), text, script, diagnostics, settings }
    }

    fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The words of the line that holds an offset.
    fn words_at(&self, offset: u32) -> Vec<Span> {
        words(&self.text, self.lines.line_span(self.lines.line(offset)).unwrap_or_default().start as usize).0
    }

    /// Each name that is declared or placed, with its step.
    fn declarations(&self) -> impl Iterator<Item = (Span, &Step)> {
        self.script.steps.iter().filter_map(|step| match self.words_at(step.span.start)[..] {
            [label] if self.slice(label).ends_with(':') => Some((Span { end: label.end - 1, ..label }, step)),
            [command, name, ..] if DECLARING.contains(&self.slice(command)) => Some((name, step)),
            _ => None,
        })
    }
}

/// The parts and forms of the instruction that a step wrote.
fn explain(code: &str) -> Vec<Block> {
    let checked = check(code).value;
    let Some(state) = checked.state(code, 0) else { return Vec::new() };
    // The spans are in the generated code, so they light nothing up; an empty one still marks a part as written.
    let parts = state
        .parts(code, &checked.module, 0)
        .into_iter()
        .map(|part| Part { span: part.span.map(|_| Span::at(0)), ..part });
    let mut blocks = vec![Block::Parts(parts.collect())];
    blocks.extend(reference::siblings(&checked.module.mnemonics[0], Some(state.signature)));
    blocks
}

impl Document for View {
    fn summary(&self) -> Summary {
        let steps = &self.script.steps;
        Summary {
            diagnostics: self.diagnostics.clone(),
            facts: vec![
                counted(steps.len(), "emitter step"),
                counted(steps.iter().filter(|step| step.code.ends_with(';')).count(), "instruction"),
            ],
            listing_title: "Stack".into(),
            row_count: steps.len() as u32,
            controls: vec![super::mode_control(&self.settings)],
            tabs: vec![
                Named::new("module", "Module"),
                Named::new("commands", "Commands"),
                Named::new("reference", "Reference"),
            ],
            exports: vec![Named::new("ptx", "The PTX module")],
            ..Summary::default()
        }
    }

    fn highlights(&self, visible: Span) -> Vec<Highlight> {
        let mut highlights = Vec::new();
        for line in (self.lines.line(visible.start)..=self.lines.line(visible.end))
            .filter_map(|line| self.lines.line_span(line))
        {
            let (spans, comment) = words(&self.text, line.start as usize);
            let style = |at: usize, word: &str| match (at, self.slice(spans[0])) {
                (0, _) if word.ends_with(':') => Style::Label,
                (0, _) => Style::Keyword,
                (1, "op") => Style::Opcode,
                (_, "kernel" | "branch" | "targets") => Style::Label,
                _ if word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) => Style::Number,
                _ if Type::named(word.trim_start_matches('.')).is_some() => Style::Type,
                (_, "load" | "store" | "target") => Style::Modifier,
                _ => Style::Register,
            };
            highlights.extend(
                spans.iter().enumerate().map(|(at, &span)| Highlight { span, style: style(at, self.slice(span)) }),
            );
            highlights.extend((!comment.is_empty()).then_some(Highlight { span: comment, style: Style::Comment }));
        }
        highlights
    }

    fn rows(&self, range: Range<u32>) -> Vec<Row> {
        let row = |step: &Step| {
            let has_failed =
                self.diagnostics.has_errors() && self.diagnostics.iter().any(|fault| fault.span.overlaps(step.span));
            Row {
                number: self.lines.line(step.span.start).to_string(),
                code: abridged(self.slice(step.span)).into(),
                text: step.stack.clone().unwrap_or_else(|| if has_failed { "failed" } else { "not run" }.into()),
                span: Some(step.span),
                tone: if has_failed {
                    Tone::Error
                } else if step.stack.is_none() {
                    Tone::Muted
                } else {
                    Tone::Plain
                },
                ..Row::default()
            }
        };
        self.script.steps.iter().skip(range.start as usize).take(range.len()).map(row).collect()
    }

    fn locate(&self, offset: u32) -> Option<Focus> {
        let start = self.words_at(offset).first()?.start;
        let row = self.script.steps.binary_search_by_key(&start, |step| step.span.start).ok()?;
        Some(Focus { row: row as u32, span: self.script.steps[row].span })
    }

    fn inspect(&self, row: u32) -> Vec<Block> {
        let Some(step) = self.script.steps.get(row as usize) else { return Vec::new() };
        let mut blocks = Vec::from_iter(
            self.hover(step.span.start).map(|hover| Block::Text(format!("`{}` {}.", hover.title, hover.text))),
        );
        let before = row.checked_sub(1).map_or(Some("[]"), |row| self.script.steps[row as usize].stack.as_deref());
        let stacks = [("before", before), ("after", step.stack.as_deref())].into_iter();
        let rows = stacks
            .filter_map(|(when, stack)| Some(TableRow::new([Cell::Text(when.into()), Cell::Code(stack?.into())])));
        blocks.push(Block::Table(Table::new(&["When", "The stack, with its top last"], rows)));
        blocks.extend(explain(&step.code));
        blocks
    }

    fn tab(&self, id: &str, _row: Option<u32>) -> Vec<Block> {
        match (id, &self.script.module) {
            ("module", Some(module)) => match module.match_indices('\n').nth(MOST_ROWS * 10) {
                Some((end, _)) => vec![
                    Block::Code(module[..end].into()),
                    Block::Text("That is its start. Export it for the rest.".into()),
                ],
                None => vec![Block::Code(module.clone())],
            },
            ("module", None) => vec![Block::Notice(Tone::Warning, NOT_FINISHED.into())],
            ("commands", _) => {
                let rows = COMMANDS.map(|(name, arguments, meaning)| {
                    TableRow::new([Cell::Code(format!("{name} {arguments}")), Cell::Text(meaning.into())])
                });
                vec![Block::Table(Table::new(&["Command", "What it does"], rows))]
            }
            ("reference", _) => reference::tab(&self.settings),
            _ => Vec::new(),
        }
    }

    fn hover(&self, offset: u32) -> Option<Hover> {
        let spans = self.words_at(offset);
        let at = spans.iter().position(|span| span.touches(offset))?;
        let (span, command) = (spans[at], self.slice(spans[0]));
        if let (1, "op") = (at, command) {
            let name = isa::name_of(self.slice(span))?;
            let code = &self.script.steps[self.locate(offset)?.row as usize].code;
            return Some(Hover {
                span,
                title: if code.is_empty() { name.into() } else { code.clone() },
                text: glossary::instruction(name).into(),
            });
        }
        let (name, arguments, meaning) = COMMANDS.into_iter().find(|row| row.0 == command && at == 0)?;
        Some(Hover { span, title: format!("{name} {arguments}").trim_end().into(), text: meaning.into() })
    }

    fn complete(&self, offset: u32) -> Option<Completions> {
        let offset = self.text.floor_char_boundary(offset as usize) as u32;
        let line = self.lines.line_span(self.lines.line(offset))?;
        let (spans, comment) = words(&self.text[..offset as usize], line.start as usize);
        let at = spans.partition_point(|span| span.end < offset);
        let start = spans.get(at).map_or(offset, |span| span.start);
        let declared = || {
            self.declarations()
                .take(MOST_ROWS)
                .map(|(name, step)| item(self.slice(name), abridged(self.slice(step.span))))
        };
        let types = Type::ALL.iter().map(|ty| item(ty.name(), ty.meaning()));
        let items = match (at, spans.first().map(|&command| self.slice(command))) {
            _ if !comment.is_empty() => return None,
            (0, _) => COMMANDS.map(|(name, _, meaning)| item(name, meaning)).into(),
            (1, Some("op")) => {
                return reference::complete_mnemonic(&self.text[start as usize..offset as usize], start as usize);
            }
            (1, Some("push")) => declared().chain(special_registers()).collect(),
            (1, Some("set" | "branch")) => declared().collect(),
            (1, Some("load" | "store")) => [Space::Global, Space::Shared, Space::Local, Space::Const]
                .map(|space| item(space.name(), "a state space"))
                .into(),
            (1, _) => return None,
            _ => types.collect(),
        };
        Some(Completions { start, items })
    }

    fn definition(&self, offset: u32) -> Option<(FileId, Span)> {
        let name = self.slice(self.words_at(offset).into_iter().skip(1).find(|span| span.touches(offset))?);
        let spans = self.declarations().map(|(span, _)| span).filter(|&span| self.slice(span) == name);
        spans.min_by_key(|span| (span.start > offset, span.start.abs_diff(offset))).map(|span| (FileId::MAIN, span))
    }

    fn export(&self, format: &str) -> Result<Export, String> {
        match format {
            "ptx" => {
                self.script.module.clone().map(|module| text_export("module.ptx", module)).ok_or(NOT_FINISHED.into())
            }
            _ => Err(format!("no format `{format}`")),
        }
    }

    fn reconfigure(&mut self, settings: &Settings) -> bool {
        super::reconfigure(&mut self.settings, settings)
    }
}
