//! Diagnostics on standard error, with their source lines.

use crate::{
    failure::{Failure, Outcome},
    input::Source,
};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use opscope_core::source::{Diagnostic, Diagnostics, FileId, LineIndex, Severity, Span};
use std::{collections::BTreeMap, io::Write};

/// Prints the problems of one text, and fails if any is an error.
pub fn diagnostics(source: &Source, diagnostics: &Diagnostics) -> Outcome {
    in_files(&|_| (&source.name, &source.text), diagnostics)
}

/// Prints problems that span files, given each file's name and text, and fails if any is an error.
pub fn in_files<'a>(file: &dyn Fn(FileId) -> (&'a str, &'a str), diagnostics: &'a Diagnostics) -> Outcome {
    let mut quoter = Quoter { file, lines: BTreeMap::new() };
    for diagnostic in diagnostics.iter() {
        print(&[quoter.group(diagnostic)]);
    }
    if diagnostics.omitted() > 0 {
        let message = format!("{} more problems are not shown", diagnostics.omitted());
        print(&[Group::with_title(Level::NOTE.primary_title(message))]);
    }
    if diagnostics.has_errors() { Err(Failure::Reported) } else { Ok(()) }
}

pub fn print(report: &[Group]) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(report));
}

struct Quoter<'a, 'f> {
    file: &'f dyn Fn(FileId) -> (&'a str, &'a str),
    lines: BTreeMap<FileId, LineIndex>,
}

impl<'a> Quoter<'a, '_> {
    fn group(&mut self, diagnostic: &'a Diagnostic) -> Group<'a> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let cause = self.quote(diagnostic.file, diagnostic.span, AnnotationKind::Primary, None);
        let labels = (diagnostic.labels.iter())
            .map(|label| self.quote(label.file, label.span, AnnotationKind::Context, Some(&label.message)));
        (level.primary_title(&diagnostic.message).element(cause).elements(labels))
            .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(diagnostic.fixes.iter().map(|fix| Level::HELP.message(&fix.title)))
    }

    /// Hands the renderer only the line where the span starts: it scans all the text that it is given.
    fn quote(
        &mut self,
        file: FileId,
        span: Span,
        kind: AnnotationKind,
        label: Option<&'a str>,
    ) -> Snippet<'a, Annotation<'a>> {
        let (name, text) = (self.file)(file);
        let lines = self.lines.entry(file).or_insert_with(|| LineIndex::new(text));
        let number = lines.line(span.start);
        let line = lines.line_span(number).unwrap_or_default();
        let quoted = text[line.range()].trim_end_matches('\r');
        let within = |offset: u32| quoted.floor_char_boundary((offset - line.start) as usize);
        let mark = kind.span(within(span.start)..within(span.end)).label(label);
        Snippet::source(quoted).path(name).line_start(number as usize).annotation(mark)
    }
}
