//! Diagnostics on standard error, with their source lines.

use crate::{
    failure::{Failure, Outcome},
    input::Source,
};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use opscope_core::source::{Diagnostic, Diagnostics, FileId, LineIndex, Severity, Span};
use std::{collections::BTreeMap, io::Write};

/// How many bytes of a line are quoted on either side of where a span starts.
const WINDOW: usize = 256;

/// Prints the problems of one text, and fails if any is an error.
pub fn diagnostics(source: &Source, diagnostics: &Diagnostics) -> Outcome {
    in_files(&|_| (&source.name, &source.text), diagnostics)
}

/// The value of a step that went well, or else its problems printed.
pub fn or_report<T>(source: &Source, result: Result<T, impl Into<Diagnostics>>) -> Outcome<T> {
    result.or_else(|problems| diagnostics(source, &problems.into()).and(Err(Failure::Reported)))
}

/// Prints problems that span files, given each file's name and text, and fails if any is an error.
pub fn in_files<'a>(file: &dyn Fn(FileId) -> (&'a str, &'a str), diagnostics: &'a Diagnostics) -> Outcome {
    let mut quoter = Quoter { file, lines: BTreeMap::new() };
    for diagnostic in diagnostics.iter() {
        print(&quoter.report(diagnostic));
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
    fn report(&mut self, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let labels = diagnostic.labels.iter().map(|label| (label.file, label.span, Some(&*label.message)));
        let (mut report, mut group) = (Vec::new(), Group::with_title(level.clone().primary_title(&diagnostic.message)));
        for (file, span, label) in [(diagnostic.file, diagnostic.span, None)].into_iter().chain(labels) {
            let (origin, snippet) = self.quote(file, span, label);
            if let Some(origin) = origin {
                // In the same group, the snippet would get an empty heading of its own.
                report.push(group.element(origin));
                group = Group::with_level(level.clone());
            }
            group = group.element(snippet);
        }
        let notes = diagnostic.notes.iter().map(|note| Level::NOTE.message(note));
        report.push(group.elements(notes).elements(diagnostic.fixes.iter().map(|fix| Level::HELP.message(&fix.title))));
        report
    }

    /// Hands the renderer only the start of the span and its surroundings: it scans all the text that it is given.
    fn quote(
        &mut self,
        file: FileId,
        span: Span,
        label: Option<&'a str>,
    ) -> (Option<Origin<'a>>, Snippet<'a, Annotation<'a>>) {
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        let (name, text) = (self.file)(file);
        let lines = self.lines.entry(file).or_insert_with(|| LineIndex::new(text));
        let number = lines.line(span.start);
        let line = lines.line_span(number).unwrap_or_default();
        let whole = text[line.range()].trim_end_matches('\r');
        let start = whole.floor_char_boundary((span.start - line.start) as usize);
        let cut = whole.floor_char_boundary(start.saturating_sub(WINDOW));
        let quoted = &whole[cut..whole.floor_char_boundary(start + WINDOW)];
        let within = |offset: u32| quoted.floor_char_boundary((offset - line.start) as usize - cut);
        let mark = kind.span(within(span.start)..within(span.end)).label(label);
        let snippet = Snippet::source(quoted).line_start(number as usize).annotation(mark);
        if cut == 0 {
            return (None, snippet.path(name));
        }
        // The renderer would count the column from the cut.
        let column = lines.line_column(text, span.start).column;
        (Some(Origin::path(name).line(number as usize).char_column(column as usize)), snippet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_quoted_in_part_with_its_true_column() {
        let text = format!("first\n{0} here {0}", "é".repeat(5000));
        let at = text.find("here").unwrap();
        let error = Diagnostic::error(Span::new(at, at + 4), "odd");
        let mut quoter = Quoter { file: &|_| ("a.txt", &text), lines: BTreeMap::new() };
        let shown = Renderer::plain().term_width(usize::MAX / 2).render(&quoter.report(&error));
        assert!(shown.contains("a.txt:2:5002") && shown.contains(" here ") && shown.len() < 1000, "{shown}");
    }
}
