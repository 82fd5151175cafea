//! Problems found in a text, and the fixes that one click applies.

use super::{FileId, MAX_DIAGNOSTICS, Span};
use crate::order;
use alloc::{string::String, vec, vec::Vec};
use serde::{Deserialize, Serialize};

/// How much a problem matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Accepted, but probably not what was meant.
    Warning,
    /// The input is wrong.
    Error,
}

/// One problem. Messages start in lower case and put code in backticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The file that `span` is in.
    pub file: FileId,
    /// Where the cause is.
    pub span: Span,
    /// Other places that explain it.
    pub labels: Vec<Label>,
    /// Further sentences.
    pub notes: Vec<String>,
    /// Ways to mend it.
    pub fixes: Vec<Fix>,
}

/// A second place that takes part in a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The file that `span` is in.
    pub file: FileId,
    /// The place.
    pub span: Span,
    /// What happens there.
    pub message: String,
}

/// A way to mend a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// What it does, such as "write `MOV`".
    pub title: String,
    /// The change.
    pub action: Action,
}

/// Something that a click asks the editor to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Changes the main text, as one step that can be undone. The edits do not overlap.
    Edit(Vec<TextEdit>),
    /// Changes a setting, such as `dialect`.
    Set {
        /// The setting's name.
        key: String,
        /// Its new value.
        value: String,
    },
    /// Shows a place.
    Reveal(FileId, Span),
    /// Selects a row of the listing.
    Select(u32),
}

/// Replaces one range of the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextEdit {
    /// What goes.
    pub span: Span,
    /// What comes in its place.
    pub text: String,
}

impl TextEdit {
    /// Applies edits that do not overlap, all with spans into `text`.
    pub fn apply(text: &str, edits: &[Self]) -> String {
        let mut in_order: Vec<_> = edits.iter().collect();
        order::sort_by_key(&mut in_order, |edit| (edit.span.start, edit.span.end));
        let mut edited = String::with_capacity(text.len());
        let mut copied = 0;
        for edit in in_order {
            edited.push_str(&text[copied..edit.span.start as usize]);
            edited.push_str(&edit.text);
            copied = edit.span.end as usize;
        }
        edited + &text[copied..]
    }
}

impl Action {
    /// Replaces one span of the text.
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self::Edit(vec![TextEdit { span, text: text.into() }])
    }

    /// Changes one setting.
    pub fn set(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self::Set { key: key.into(), value: value.into() }
    }
}

impl Diagnostic {
    /// A problem in the main file.
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let (labels, notes, fixes) = Default::default();
        Self { severity, message: message.into(), file: FileId::MAIN, span, labels, notes, fixes }
    }

    /// An error in the main file.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// A warning in the main file.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// Moves the problem to another file.
    pub fn in_file(mut self, file: FileId) -> Self {
        self.file = file;
        self
    }

    /// Points at a second place in the same file.
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { file: self.file, span, message: message.into() });
        self
    }

    /// Adds a sentence.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Offers a fix.
    pub fn with_fix(mut self, title: impl Into<String>, action: Action) -> Self {
        self.fixes.push(Fix { title: title.into(), action });
        self
    }
}

/// The problems of one text: the first [`MAX_DIAGNOSTICS`], the first error in any case, and a count of the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    omitted: u32,
    errors: u32,
}

impl Diagnostics {
    /// Records a problem.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        if !self.is_full() || (is_error && self.errors == 0) {
            self.kept.push(diagnostic);
        } else {
            self.omitted += 1;
        }
        self.errors += u32::from(is_error);
    }

    /// Takes over all that another list holds and has counted.
    pub fn append(&mut self, other: Self) {
        let errors = self.errors + other.errors;
        self.omitted += other.omitted;
        self.extend(other.kept);
        self.errors = errors;
    }

    /// Whether further problems are only counted, so that costly suggestions can be skipped.
    pub fn is_full(&self) -> bool {
        self.kept.len() >= MAX_DIAGNOSTICS
    }

    /// Whether any problem is an error.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// How many errors there are, omitted ones included.
    pub fn error_count(&self) -> u32 {
        self.errors
    }

    /// How many problems were only counted.
    pub fn omitted(&self) -> u32 {
        self.omitted
    }

    /// The kept problems, to move or reword. Their severities have been counted and must stay.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Diagnostic> {
        self.kept.iter_mut()
    }

    /// Makes every error a warning.
    pub fn downgrade_errors(&mut self) {
        self.kept.iter_mut().for_each(|diagnostic| diagnostic.severity = diagnostic.severity.min(Severity::Warning));
        self.errors = 0;
    }

    /// Orders the problems by file and place.
    pub fn sort(&mut self) {
        order::sort_by_key(&mut self.kept, |diagnostic| (diagnostic.file.0, diagnostic.span.start));
    }
}

impl core::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.kept
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.kept.into_iter()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut all = Self::default();
        all.push(diagnostic);
        all
    }
}

/// What a parser understood, with every problem that it met on the way.
#[derive(Clone, Debug)]
pub struct Parsed<T> {
    /// What was understood.
    pub value: T,
    /// What was not.
    pub diagnostics: Diagnostics,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_warnings_does_not_hide_the_first_error() {
        let mut all = Diagnostics::default();
        all.extend((0..MAX_DIAGNOSTICS + 5).map(|at| Diagnostic::warning(Span::at(at), "odd")));
        all.extend(["first", "second"].map(|message| Diagnostic::error(Span::at(0), message)));
        assert_eq!(all.last().unwrap().message, "first");
        assert_eq!((all.omitted(), all.error_count()), (6, 2));
    }

    #[test]
    fn edits_apply_in_any_order() {
        let edit = |start, end, text: &str| TextEdit { span: Span::new(start, end), text: text.into() };
        assert_eq!(TextEdit::apply("SUB a, b", &[edit(7, 7, "-"), edit(0, 3, "ADD")]), "ADD a, -b");
    }
}
