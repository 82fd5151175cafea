//! A text as the page sees it: one row for each name in it.

use super::{
    Fault, Fields, Name, builder, demangle,
    describe::shifted,
    find::{find, rewrite, version},
    inspect,
    limits::MAX_NOTES,
    notes,
};
use crate::{
    analysis::{
        Block, Document, Export, Focus, Highlight, Hover, Input, Language, Named, Part, Row, Settings, Style, Summary,
        Tone,
    },
    source::{Action, Diagnostic, Diagnostics, LineIndex, Severity, Span},
};
use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::{cell::OnceCell, ops::Range};

/// Vector function ABI names, in any text.
pub const LANGUAGE: Language = Language { open: |input| Box::new(Names::new(input)), import: |_| None };

const BUILD_TAB: &str = "build";

/// How much of a symbol a row shows.
const ROW_BYTES: usize = 200;

struct Names {
    text: String,
    settings: Settings,
    /// The symbols, in order. Decoding is quick, so it is done again on demand.
    symbols: Vec<Span>,
    guard_count: usize,
    diagnostics: Diagnostics,
    lines: OnceCell<LineIndex>,
}

impl Names {
    fn new(Input { text, settings, .. }: Input) -> Self {
        let (mut symbols, mut diagnostics) = (Vec::new(), Diagnostics::default());
        let (mut guard_count, mut note_count) = (0, 0);
        for found in find(text.as_bytes()) {
            symbols.push(found.span());
            let decoded = demangle(found.text);
            let is_guard = decoded.is_err_and(|fault| fault.is_guard_variable());
            guard_count += usize::from(is_guard);
            let problems = match decoded {
                Ok(name) if note_count < MAX_NOTES => notes(&name),
                Err(fault) if is_guard && note_count < MAX_NOTES => vec![problem(fault, found.text)],
                Err(fault) if !is_guard => {
                    let is_only_counted = diagnostics.is_full() && diagnostics.has_errors();
                    let error =
                        if is_only_counted { Diagnostic::error(fault.span, "") } else { problem(fault, found.text) };
                    diagnostics.push(placed(error, found.span()));
                    continue;
                }
                _ => continue,
            };
            note_count += problems.len();
            diagnostics.extend(problems.into_iter().map(|note| placed(note, found.span())));
        }
        if symbols.is_empty() {
            diagnostics.extend(why_none(&text));
        }
        Self { text, settings, symbols, guard_count, diagnostics, lines: OnceCell::new() }
    }

    fn symbol(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    fn name(&self, row: u32) -> Option<(Span, Name<'_>)> {
        let span = *self.symbols.get(row as usize)?;
        Some((span, demangle(self.symbol(span)).ok()?))
    }

    fn row(&self, span: Span) -> Row {
        let symbol = self.symbol(span);
        let (kind, text, tone) = match demangle(symbol) {
            Ok(name) => (name.isa.title(), name.to_string(), Tone::Plain),
            Err(fault) if fault.is_guard_variable() => {
                ("guard variable", fault.diagnostic(symbol).message, Tone::Muted)
            }
            Err(fault) => ("bad name", fault.diagnostic(symbol).message, Tone::Error),
        };
        let number = self.lines.get_or_init(|| LineIndex::new(&self.text)).line(span.start).to_string();
        Row { number, code: shortened(symbol), kind: kind.into(), text, span: Some(span), tone, ..Row::default() }
    }
}

impl Document for Names {
    fn summary(&self) -> Summary {
        let bad_count = if self.symbols.is_empty() { 0 } else { self.diagnostics.error_count() as usize };
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let mut facts = vec![count(self.symbols.len() - self.guard_count - bad_count, "name")];
        facts.extend((bad_count > 0).then(|| count(bad_count, "bad name")));
        facts.extend((self.guard_count > 0).then(|| count(self.guard_count, "guard variable")));
        Summary {
            diagnostics: self.diagnostics.clone(),
            facts,
            listing_title: "Names".into(),
            row_count: self.symbols.len() as u32,
            tabs: vec![Named::new(BUILD_TAB, "Build a name")],
            exports: vec![
                Named::new("text", "Text with names decoded"),
                Named::new("json", "JSON, a line for each name"),
            ],
            ..Summary::default()
        }
    }

    fn highlights(&self, visible: Span) -> Vec<Highlight> {
        let first = self.symbols.partition_point(|span| span.end <= visible.start);
        let mut highlights = Vec::new();
        for &span in self.symbols[first..].iter().take_while(|span| span.start < visible.end) {
            match demangle(self.symbol(span)) {
                Ok(name) => highlights.extend(
                    name.pieces()
                        .iter()
                        .map(|piece| Highlight { span: shifted(piece.span, span.start), style: piece.style }),
                ),
                Err(fault) if fault.is_guard_variable() => highlights.push(Highlight { span, style: Style::Comment }),
                Err(_) => {}
            }
        }
        highlights
    }

    fn rows(&self, range: Range<u32>) -> Vec<Row> {
        self.symbols.iter().skip(range.start as usize).take(range.len()).map(|&span| self.row(span)).collect()
    }

    fn locate(&self, offset: u32) -> Option<Focus> {
        let row = self.symbols.partition_point(|span| span.end < offset) as u32;
        let whole = *self.symbols.get(row as usize).filter(|span| span.touches(offset))?;
        let pieces = self.name(row).map(|(_, name)| name.pieces()).unwrap_or_default();
        let span = pieces.iter().map(|piece| shifted(piece.span, whole.start)).rfind(|span| span.start <= offset);
        Some(Focus { row, span: span.unwrap_or(whole) })
    }

    fn inspect(&self, row: u32) -> Vec<Block> {
        let Some(&span) = self.symbols.get(row as usize) else { return Vec::new() };
        let symbol = self.symbol(span);
        match demangle(symbol) {
            Ok(name) => {
                let mut parts = name.parts(Some(span.start));
                parts.extend(version(&self.text, span).map(|version| Part {
                    text: format!("@{}", shortened(self.symbol(version))),
                    label: "version".into(),
                    meaning: "The symbol's version in its shared library. It is not part of the name.".into(),
                    span: Some(version),
                }));
                inspect::explain(&name, parts, &self.settings)
            }
            Err(fault) => vec![Block::Code(shortened(symbol)), inspect::notice(&problem(fault, symbol))],
        }
    }

    fn tab(&self, id: &str, row: Option<u32>) -> Vec<Block> {
        if id != BUILD_TAB {
            return Vec::new();
        }
        builder::tab(&self.text, &self.settings, row.and_then(|row| self.name(row)).map(|(_, name)| name))
    }

    fn hover(&self, offset: u32) -> Option<Hover> {
        let focus = self.locate(offset)?;
        let (whole, name) = self.name(focus.row)?;
        let piece = name.pieces().into_iter().find(|piece| shifted(piece.span, whole.start) == focus.span)?;
        let part = name.part(&piece, None);
        Some(Hover { span: focus.span, title: name.to_string(), text: format!("`{}`: {}", part.text, part.meaning) })
    }

    fn export(&self, format: &str) -> Result<Export, String> {
        let mut bytes = Vec::new();
        let file_name = match format {
            "text" => {
                rewrite(self.text.as_bytes(), &mut bytes);
                "demangled.txt"
            }
            "json" => {
                for name in self.symbols.iter().filter_map(|&span| demangle(self.symbol(span)).ok()) {
                    bytes.extend(serde_json::to_vec(&Fields::from(&name)).map_err(|error| error.to_string())?);
                    bytes.push(b'\n');
                }
                "names.jsonl"
            }
            _ => return Err(format!("no format `{format}`")),
        };
        Ok(Export { file_name: file_name.into(), bytes, is_text: true })
    }

    fn reconfigure(&mut self, settings: &Settings) -> bool {
        self.settings.clone_from(settings);
        true
    }
}

/// In a log, a guard variable is nobody's mistake.
fn problem(fault: Fault, symbol: &str) -> Diagnostic {
    let severity = if fault.is_guard_variable() { Severity::Note } else { Severity::Error };
    Diagnostic { severity, ..fault.diagnostic(symbol) }
}

/// Moves a problem of a symbol, and its fixes, to the symbol's place in the text.
fn placed(mut diagnostic: Diagnostic, symbol: Span) -> Diagnostic {
    diagnostic.span = shifted(diagnostic.span, symbol.start);
    for fix in &mut diagnostic.fixes {
        if let Action::Edit(edits) = &mut fix.action {
            edits.iter_mut().for_each(|edit| edit.span = shifted(edit.span, symbol.start));
        }
    }
    diagnostic
}

/// What to say of a text without a symbol. A single word was meant as a name.
fn why_none(text: &str) -> Option<Diagnostic> {
    let rest = text.trim_start_matches('\u{feff}').trim_start();
    let (start, word) = (Span::at(text.len() - rest.len()), rest.trim_end());
    if word.contains(char::is_whitespace) {
        return Some(Diagnostic::new(Severity::Note, start, "no name was found: each starts with `_ZGV`"));
    }
    let fault = demangle(word).err().filter(|_| !word.is_empty())?;
    Some(placed(fault.diagnostic(word), start))
}

fn shortened(symbol: &str) -> String {
    if symbol.len() <= ROW_BYTES {
        symbol.into()
    } else {
        format!("{}…", &symbol[..symbol.floor_char_boundary(ROW_BYTES)])
    }
}

#[cfg(test)]
mod tests;
