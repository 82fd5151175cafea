//! The PTX that a text on the page stands for: the text itself, a part of it, or what its emitter steps build.

use crate::{
    analysis::Settings,
    ptx::{Checked, check, emit, lexer::Lexer, syntax::Module},
    source::{
        Diagnostic, Diagnostics, Parsed, Severity, Span,
        embedded::{self, Embedded},
    },
};
use alloc::{string::String, vec::Vec};

/// A sound module, with the way back to the text that it came from.
#[doc(hidden)]
pub struct Pasted {
    text: String,
    module: Module,
    origin: Origin,
}

enum Origin {
    Within(Embedded),
    /// Where each step's code starts in the module, and the step. The first step stands for the declarations.
    Steps(Vec<(u32, Span)>),
}

impl Pasted {
    /// Reads a text as the page does with these settings; or gives its problems, if any is an error.
    pub fn read(pasted: &str, settings: &Settings) -> Result<Self, Diagnostics> {
        if !super::is_for_emitter(pasted, settings) {
            let (embedded, Parsed { value, diagnostics }) = read_module(pasted);
            let read =
                || Self { text: embedded.text(pasted).into(), module: value.module, origin: Origin::Within(embedded) };
            return if diagnostics.has_errors() { Err(diagnostics) } else { Ok(read()) };
        }
        let Parsed { value: script, diagnostics } = emit::run(pasted);
        let text = script.module.ok_or(diagnostics)?;
        let mut steps = Vec::from_iter(script.steps.first().map(|first| (0, first.span)));
        let mut end = 0;
        for step in script.steps.iter().filter(|step| step.code.ends_with(';')) {
            let start = end + text[end..].find(&step.code).unwrap_or(0);
            steps.push((start as u32, step.span));
            end = text.floor_char_boundary(start + step.code.len());
        }
        Ok(Self { module: crate::ptx::parse(&text).value, text, origin: Origin::Steps(steps) })
    }

    /// The PTX.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its syntax tree, with spans into [`text`](Self::text).
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Where a span of the PTX is in the text that was read. For emitted code, that is the step that wrote it.
    pub fn outer(&self, span: Span) -> Span {
        match &self.origin {
            Origin::Within(embedded) => embedded.to_pasted(span),
            Origin::Steps(steps) => {
                let before = &steps[..steps.partition_point(|&(start, _)| start <= span.start)];
                before.last().map_or(Span::at(0), |&(_, step)| step)
            }
        }
    }
}

/// Checks a text, or the PTX inside it if that has fewer errors. The problems are placed in the whole text.
pub(super) fn read_module(pasted: &str) -> (Embedded, Parsed<Checked>) {
    let mut embedded = Embedded::plain(Span::new(0, pasted.len()));
    let mut parsed = check(pasted);
    if let Some(inner) = parsed.diagnostics.has_errors().then(|| find_inside(pasted)).flatten() {
        let mut alone = check(inner.text(pasted));
        if alone.diagnostics.error_count() < parsed.diagnostics.error_count() {
            let notice = "the PTX starts here; the text around it is not read";
            alone.diagnostics.push(Diagnostic::new(Severity::Note, Span::at(0), notice));
            inner.relocate(&mut alone.diagnostics);
            (embedded, parsed) = (inner, alone);
        }
    }
    (embedded, parsed)
}

/// The PTX within a log, a string literal or Markdown.
fn find_inside(pasted: &str) -> Option<Embedded> {
    let mut lexer = Lexer::new(pasted);
    lexer.skip_trivia();
    if lexer.at_dotted() {
        return None;
    }
    if let Some(found) = embedded::find(pasted, version_directive).first() {
        let text = found.text(pasted);
        let start = version_directive(text)?;
        return Some(
            found.slice(Span::new(start, text.rfind('}').filter(|&end| end > start).map_or(text.len(), |end| end + 1))),
        );
    }
    let is_whole = |found: &Embedded| found.span().len() == pasted.len();
    embedded::find(pasted, instruction_start).into_iter().find(|found| !is_whole(found))
}

/// Where `.version` and a number stand.
fn version_directive(text: &str) -> Option<usize> {
    memchr::memmem::find_iter(text.as_bytes(), ".version").find(|&at| super::starts_version(&text.as_bytes()[at..]))
}

/// Where the first line starts that looks like an instruction.
fn instruction_start(text: &str) -> Option<usize> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    loop {
        let mark = end + memchr::memchr(b';', &bytes[end..])?;
        let start = memchr::memrchr(b'\n', &bytes[..mark]).map_or(0, |at| at + 1);
        end = memchr::memchr(b'\n', &bytes[mark..]).map_or(bytes.len(), |len| mark + len);
        if super::is_instruction(&text[start..end]) {
            return Some(start);
        }
    }
}
