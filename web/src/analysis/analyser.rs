//! Keeps a text in step with the editor and puts the page's questions to its language. No browser API is used here.

use super::protocol::*;
use opscope_core::{
    analysis::{Document, Files, Focus, Input, Language, Summary},
    languages::LanguageId,
    source::{Action, FileId, LineColumn, LineIndex, Span, TextEdit, Utf16Map},
};
use std::rc::Rc;

/// Lines shown on each side of a place in an included file.
const EXCERPT_LINES: u32 = 200;

pub struct Analyser {
    language: Language,
    input: Input,
    hosted: Files,
    offsets: Utf16Map,
    /// Made when first needed after a change, so a burst of edits is analysed once.
    document: Option<Box<dyn Document>>,
    summary: Option<Summary>,
    reported: bool,
    /// Stays selected while the cursor is on text that has no row, so that the listing does not jump.
    selected_row: u32,
}

impl Analyser {
    pub fn new(language: Language) -> Self {
        let (input, hosted, offsets) = Default::default();
        Self { language, input, hosted, offsets, document: None, summary: None, reported: false, selected_row: 0 }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    pub fn apply(&mut self, changes: Changes) {
        if let Some(text) = changes.text {
            self.set_text(text);
            self.selected_row = 0;
        }
        for step in changes.steps {
            let in_bytes = |(range, text): EditorEdit| TextEdit { span: range.span(&self.offsets), text };
            let edits: Vec<_> = step.into_iter().map(in_bytes).collect();
            self.set_text(TextEdit::apply(&self.input.text, &edits));
        }
        if let Some(files) = changes.files {
            self.input.files = files;
            self.close();
        }
        if let Some(settings) = changes.settings {
            self.document.take_if(|document| !document.reconfigure(&settings));
            self.summary = None;
            self.input.settings = settings;
        }
    }

    pub fn missing_files(&mut self) -> &[String] {
        &self.analyse().missing_files
    }

    pub fn add_hosted_files(&mut self, files: Files) {
        self.hosted.extend(files);
        self.close();
    }

    pub fn answer(&mut self, question: Question) -> Answer {
        self.analyse();
        let (document, offsets) = (self.document.as_deref().expect("just analysed"), &self.offsets);
        let answer = match question {
            Question::Frame(view) => {
                let frame = Box::new(frame(document, offsets, view, self.selected_row));
                self.selected_row = frame.selected.map_or(0, |focus| focus.row);
                let is_news = !std::mem::replace(&mut self.reported, true);
                Some(Answer::Frame(frame, is_news.then(|| Box::new(self.report()))))
            }
            Question::Hover(at) => (document.hover(offsets.to_byte(at)))
                .map(|hover| Answer::Hover(EditorRange::of(hover.span, offsets), hover.title, hover.text)),
            Question::Complete(at) => (document.complete(offsets.to_byte(at)))
                .map(|found| Answer::Completions(offsets.to_utf16(found.start), found.items)),
            Question::Definition(at) => {
                document.definition(offsets.to_byte(at)).map(|(file, span)| Answer::Act(Action::Reveal(file, span)))
            }
            Question::SetWord(row, word) => {
                Some(document.set_word(row, word).map_or_else(Answer::Refused, Answer::Act))
            }
            Question::Export(format) => Some(document.export(&format).map_or_else(Answer::Refused, Answer::Export)),
            Question::Import(bytes) => (self.language.import)(&bytes).map(Answer::Imported),
            Question::Study => Some(Answer::Study(Study::of(document))),
            Question::Excerpt(file, span) => self.excerpt(file, span).map(Answer::Excerpt),
        };
        answer.unwrap_or(Answer::Nothing)
    }

    fn set_text(&mut self, text: String) {
        self.offsets = Utf16Map::new(&text);
        self.input.text = text;
        self.close();
    }

    fn close(&mut self) {
        (self.document, self.summary) = (None, None);
    }

    fn analyse(&mut self) -> &Summary {
        let document = self.document.get_or_insert_with(|| {
            // The user's own files win over hosted ones.
            let mut files = self.hosted.clone();
            files.extend(self.input.files.clone());
            (self.language.open)(Input { text: self.input.text.clone(), settings: self.input.settings.clone(), files })
        });
        self.reported &= self.summary.is_some();
        self.summary.get_or_insert_with(|| document.summary())
    }

    /// A file's text, and what stands before `line:column` to name it.
    fn file(&self, file: FileId) -> Option<(String, &str)> {
        if file == FileId::MAIN {
            return Some((String::new(), &self.input.text));
        }
        let path = self.summary.as_ref()?.files.get(file.0 as usize)?;
        Some((format!("{path}:"), self.input.files.get(path).or(self.hosted.get(path))?))
    }

    fn report(&self) -> Report {
        let summary = self.summary.clone().unwrap_or_default();
        let mut indexes: Vec<Option<LineIndex>> = vec![None; summary.files.len() + 1];
        let mut place = |(file, span): (FileId, Span)| {
            let Some((name, text)) = self.file(file) else { return String::new() };
            place_name(
                &name,
                indexes[file.0 as usize].get_or_insert_with(|| LineIndex::new(text)).line_column(text, span.start),
            )
        };
        let places = summary.diagnostics.iter().map(|problem| {
            let labels = problem.labels.iter().map(|label| (label.file, label.span));
            [(problem.file, problem.span)].into_iter().chain(labels).map(&mut place).collect()
        });
        let places = places.collect();
        Report { summary, places, offsets: self.offsets.clone(), resembles: LanguageId::guess(&self.input.text) }
    }

    fn excerpt(&self, file: FileId, span: Span) -> Option<Excerpt> {
        let (name, text) = self.file(file)?;
        let marked = text.get(span.range())?.into();
        let lines = LineIndex::new(text);
        let first = lines.line_span(lines.line(span.start).saturating_sub(EXCERPT_LINES));
        let last = lines.line_span(lines.line(span.end) + EXCERPT_LINES);
        Some(Excerpt {
            place: place_name(&name, lines.line_column(text, span.start)),
            before: text[first.map_or(0, |line| line.start as usize)..span.start as usize].into(),
            marked,
            after: text[span.end as usize..last.map_or(text.len(), |line| line.end as usize)].into(),
        })
    }
}

fn place_name(file: &str, LineColumn { line, column }: LineColumn) -> String {
    format!("{file}{line}:{column}")
}

fn frame(document: &dyn Document, offsets: &Utf16Map, view: View, last_row: u32) -> Frame {
    let focus = |target| match target {
        Target::Source(at) => document.locate(offsets.to_byte(at)),
        Target::Row(row) => {
            document.rows(row..row + 1).pop().map(|found| Focus { row, span: found.span.unwrap_or_default() })
        }
    };
    let highlights = document.highlights(view.visible.span(offsets));
    let mut frame = Frame {
        highlights: highlights.iter().map(|piece| (EditorRange::of(piece.span, offsets), piece.style)).collect(),
        first_row: view.rows.start,
        rows: document.rows(view.rows).into_iter().map(Rc::new).collect(),
        selected: view.selected.into_iter().chain([last_row, 0].map(Target::Row)).find_map(focus),
        pointed: view.pointed.and_then(focus),
        blocks: Vec::new(),
    };
    let blocks = match view.tab {
        Some(tab) => document.tab(&tab, frame.selected.map(|focus| focus.row)),
        None => frame.inspected().map(|focus| document.inspect(focus.row)).unwrap_or_default(),
    };
    frame.blocks = blocks.into_iter().map(Rc::new).collect();
    frame
}

#[cfg(test)]
mod tests {
    use super::*;
    use opscope_core::source::Utf16Offset;

    fn range(from: u32, to: u32) -> EditorRange {
        EditorRange { from: Utf16Offset(from), to: Utf16Offset(to) }
    }

    fn next_report(analyser: &mut Analyser) -> Option<Box<Report>> {
        let Answer::Frame(_, report) = analyser.answer(Question::Frame(View::default())) else { panic!("no frame") };
        report
    }

    #[test]
    fn edits_count_utf16_units_and_steps_build_on_each_other() {
        let mut analyser = Analyser::new(opscope_core::vfabi::LANGUAGE);
        let steps = vec![vec![(range(0, 0), "é".into()), (range(2, 3), "b".into())], vec![(range(3, 4), "c".into())]];
        analyser.apply(Changes { text: Some("😀a!".into()), steps, ..Changes::default() });
        assert_eq!(analyser.input.text, "é😀c!");
    }

    #[test]
    fn a_row_stays_selected_on_an_empty_line() {
        let mut analyser = Analyser::new(opscope_core::tgsi::LANGUAGE);
        analyser.apply(Changes { text: Some("VERT\nNOP\n\n\nEND".into()), ..Changes::default() });
        let rows = [6, 10].map(|at| {
            let view = View { selected: Some(Target::Source(Utf16Offset(at))), ..View::default() };
            let Answer::Frame(frame, _) = analyser.answer(Question::Frame(view)) else { panic!("no frame") };
            frame.selected.unwrap().row
        });
        assert_eq!(rows, [2, 2]);
    }

    #[test]
    fn a_report_is_sent_once_for_each_change() {
        let mut analyser = Analyser::new(opscope_core::vfabi::LANGUAGE);
        analyser.apply(Changes { text: Some("é\n _ZGVbN4v_f".into()), ..Changes::default() });
        assert_eq!(next_report(&mut analyser).unwrap().summary.row_count, 1);
        assert!(next_report(&mut analyser).is_none());
        analyser.apply(Changes { steps: vec![vec![(range(8, 9), "Q".into())]], ..Changes::default() });
        assert_eq!(next_report(&mut analyser).unwrap().places[0][0], "2:7");
    }
}
