//! A module or an excerpt as a document. Offsets are into the PTX itself until they leave this file.

use super::{complete, counted, flow, highlight, kernels, names, reference, text_export};
use crate::{
    analysis::{
        Block, Completions, Document, Export, Focus, Highlight, Hover, Named, Part, Row, Settings, Summary, Tone,
    },
    ptx::{Checked, Fields, abridged, lexer::Lexer, syntax::Function},
    source::{Diagnostic, Diagnostics, FileId, LineIndex, Parsed, Severity, Span, embedded::Embedded},
};
use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::{cell::OnceCell, ops::Range};

pub(super) struct View {
    pasted: String,
    /// Where the PTX is in the pasted text.
    embedded: Embedded,
    pub checked: Checked,
    diagnostics: Diagnostics,
    lines: OnceCell<LineIndex>,
    settings: Settings,
}

impl View {
    pub fn new(pasted: String, settings: Settings) -> Self {
        let (embedded, parsed) = super::pasted::read_module(&pasted);
        let Parsed { value: checked, diagnostics } = parsed;
        Self { pasted, embedded, checked, diagnostics, lines: OnceCell::new(), settings }
    }

    pub fn text(&self) -> &str {
        self.embedded.text(&self.pasted)
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text()[span.range()]
    }

    pub fn outer(&self, span: Span) -> Span {
        self.embedded.to_pasted(span)
    }

    fn inner(&self, offset: u32) -> u32 {
        self.text().floor_char_boundary(self.embedded.from_pasted(offset) as usize) as u32
    }

    /// The line of the pasted text.
    pub fn line(&self, span: Span) -> u32 {
        self.lines.get_or_init(|| LineIndex::new(&self.pasted)).line(self.outer(span).start)
    }

    /// The code in a span on one line, without comments, and cut short if it is long.
    pub fn condensed(&self, span: Span) -> String {
        const MOST_TOKENS: usize = 100;
        let (mut line, mut end) = (String::new(), span.start);
        let tokens = Lexer::within(self.text(), span).filter(|token| token.kind != crate::ptx::lexer::Kind::Comment);
        for (count, token) in tokens.enumerate() {
            if count == MOST_TOKENS {
                return line + " …";
            }
            line.extend((token.span.start > end && count > 0).then_some(' '));
            line += abridged(self.slice(token.span));
            end = token.span.end;
        }
        line
    }

    /// The index of the instruction that holds an offset.
    pub fn instruction_at(&self, offset: u32) -> Option<usize> {
        let instructions = &self.checked.module.instructions;
        let index = instructions.partition_point(|instruction| instruction.span.start <= offset).checked_sub(1)?;
        instructions[index].span.touches(offset).then_some(index)
    }

    /// The function whose body holds an offset, or else the last one before it.
    pub fn function_near(&self, offset: u32) -> Option<&Function> {
        let defined = || self.checked.module.functions.iter().filter(|function| function.body.is_some());
        defined().take_while(|function| function.name.start <= offset).last().or_else(|| defined().next())
    }

    fn parts(&self, index: usize) -> Vec<Part> {
        let state = self.checked.state(self.text(), index);
        state.map_or_else(Vec::new, |state| state.parts(self.text(), &self.checked.module, index))
    }

    fn part_at(&self, index: usize, offset: u32) -> Option<Part> {
        self.parts(index).into_iter().rfind(|part| part.span.is_some_and(|span| span.touches(offset)))
    }

    fn faults(&self, span: Span) -> impl Iterator<Item = &Diagnostic> {
        let span = self.outer(span);
        self.diagnostics.iter().filter(move |one| one.severity == Severity::Error && one.span.overlaps(span))
    }
}

impl Document for View {
    fn summary(&self) -> Summary {
        let module = &self.checked.module;
        let defined =
            |is_kernel| module.functions.iter().filter(|one| one.body.is_some() && one.is_kernel == is_kernel).count();
        let mut facts = vec![counted(module.instructions.len(), "instruction")];
        if module.is_excerpt {
            facts.push("an excerpt".into());
        } else {
            facts.push(counted(defined(true), "kernel"));
            facts.extend(Some(defined(false)).filter(|&count| count > 0).map(|count| counted(count, "function")));
        }
        facts.extend(module.header.version.map(|(version, _)| format!("PTX {version}")));
        facts.extend(module.header.target.map(|(target, _)| target.to_string()));
        Summary {
            diagnostics: self.diagnostics.clone(),
            facts,
            listing_title: "Instructions".into(),
            row_count: module.instructions.len() as u32,
            controls: vec![super::mode_control(&self.settings)],
            tabs: vec![
                Named::new("kernels", "Kernels"),
                Named::new("flow", "Control flow"),
                Named::new("reference", "Reference"),
            ],
            exports: vec![Named::new("ptx", "Formatted PTX"), Named::new("json", "Fields as JSON")],
            ..Summary::default()
        }
    }

    fn highlights(&self, visible: Span) -> Vec<Highlight> {
        let inner = highlight::within(self, Span { start: self.inner(visible.start), end: self.inner(visible.end) });
        let pieces = |Highlight { span, style }| self.embedded.legible(span).map(move |span| Highlight { span, style });
        inner.into_iter().flat_map(pieces).collect()
    }

    fn rows(&self, range: Range<u32>) -> Vec<Row> {
        let module = &self.checked.module;
        let instructions = module.instructions.iter().skip(range.start as usize).take(range.len());
        let row = |instruction: &crate::ptx::syntax::Instruction| Row {
            number: self.line(instruction.span).to_string(),
            code: abridged(&module[instruction.mnemonic]).into(),
            kind: self.condensed(Span { end: instruction.mnemonic_span.start, ..instruction.span }),
            text: self.condensed(Span { start: instruction.mnemonic_span.end, end: instruction.span.end - 1 }),
            span: Some(self.outer(instruction.span)),
            tone: if self.faults(instruction.span).next().is_some() { Tone::Error } else { Tone::Plain },
            ..Row::default()
        };
        instructions.map(row).collect()
    }

    fn locate(&self, offset: u32) -> Option<Focus> {
        let offset = self.inner(offset);
        let instructions = &self.checked.module.instructions;
        // The indentation before an instruction, and what follows it on its line, stand for it too.
        let next = instructions.partition_point(|instruction| instruction.span.end < offset);
        let is_on_line = |&index: &usize| {
            let span = instructions[index].span;
            !self
                .slice(Span { start: offset.min(span.end), end: offset.max(span.start).max(offset.min(span.end)) })
                .contains(['\n', '\r'])
        };
        let neighbours = (next.saturating_sub(1)..instructions.len().min(next + 1)).rev();
        let index = self.instruction_at(offset).or_else(|| neighbours.into_iter().find(is_on_line))?;
        let span = self.part_at(index, offset).and_then(|part| part.span).unwrap_or(instructions[index].span);
        Some(Focus { row: index as u32, span: self.outer(span) })
    }

    fn inspect(&self, row: u32) -> Vec<Block> {
        let (index, module) = (row as usize, &self.checked.module);
        let Some(instruction) = module.instructions.get(index) else { return Vec::new() };
        let mut blocks: Vec<_> =
            self.faults(instruction.span).map(|fault| Block::Notice(Tone::Error, fault.message.clone())).collect();
        let form = self.checked.form(index);
        if let Some(form) = form {
            let parts = self.parts(index).into_iter().map(|part| match part.span {
                Some(span) => Part { text: self.condensed(span), span: Some(self.outer(span)), ..part },
                None => part,
            });
            blocks.push(Block::Parts(parts.collect()));
            blocks.push(Block::Text(format!("It matches `{}`, and needs {}.", form.signature, form.requirement())));
            blocks.extend(reference::legend(core::slice::from_ref(form.signature)));
        }
        blocks.extend(reference::siblings(&module[instruction.mnemonic], form.map(|form| form.signature)));
        blocks
    }

    fn tab(&self, id: &str, row: Option<u32>) -> Vec<Block> {
        match id {
            "kernels" => kernels::tab(self),
            "flow" => flow::tab(self, row.unwrap_or(0)),
            "reference" => reference::tab(&self.settings),
            _ => Vec::new(),
        }
    }

    fn hover(&self, offset: u32) -> Option<Hover> {
        let offset = self.inner(offset);
        let index = self.instruction_at(offset);
        let part = index.and_then(|index| self.part_at(index, offset));
        let hover = match (names::hover(self, offset), part) {
            (Some(hover), Some(part)) => Hover { text: format!("{}\nHere: {}", hover.text, part.meaning), ..hover },
            (Some(hover), None) => hover,
            (None, Some(part)) => {
                let title = self.checked.form(index?)?.signature.to_string();
                Hover {
                    span: part.span?,
                    title,
                    text: format!("`{}` ({}): {}", abridged(&part.text), part.label, part.meaning),
                }
            }
            (None, None) => complete::directive_hover(self.text(), offset)?,
        };
        Some(Hover { span: self.outer(hover.span), ..hover })
    }

    fn complete(&self, offset: u32) -> Option<Completions> {
        let completions = complete::at(self, self.inner(offset) as usize)?;
        let start = self.outer(Span::at(completions.start as usize)).start;
        // In the text before the PTX, nothing is completed.
        (start <= offset).then_some(Completions { start, ..completions })
    }

    fn definition(&self, offset: u32) -> Option<(FileId, Span)> {
        let (_, name) = names::at(self, self.inner(offset))?;
        Some((FileId::MAIN, self.outer(self.checked.module.declaration_of(name)?)))
    }

    fn export(&self, format: &str) -> Result<Export, String> {
        match format {
            "ptx" => crate::ptx::format(self.text())
                .map(|text| text_export("module.ptx", text))
                .map_err(|_| "mend the faults of syntax first".into()),
            "json" => {
                let json = serde_json::to_string(&Fields { text: self.text(), checked: &self.checked, line: None });
                json.map(|json| text_export("fields.json", json)).map_err(|error| error.to_string())
            }
            _ => Err(format!("no format `{format}`")),
        }
    }

    fn reconfigure(&mut self, settings: &Settings) -> bool {
        super::reconfigure(&mut self.settings, settings)
    }
}
