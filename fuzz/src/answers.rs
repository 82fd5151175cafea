//! What the page relies on in each kind of answer.

use opscope_core::{
    analysis::{Block, Cell, Control, ControlKind, Highlight, Input, Row, Summary},
    bits::Diagram,
    source::{Action, FileId, MAX_DIAGNOSTICS, Span},
};

/// Checks the answers about one input, and collects the changes that they offer.
pub struct Answers<'a> {
    input: &'a Input,
    summary: &'a Summary,
    random: fastrand::Rng,
    actions: Vec<Action>,
}

impl<'a> Answers<'a> {
    pub fn new(input: &'a Input, summary: &'a Summary, random: fastrand::Rng) -> Self {
        let mut answers = Self { input, summary, random, actions: Vec::new() };
        assert!(summary.diagnostics.len() <= MAX_DIAGNOSTICS + 1);
        for problem in summary.diagnostics.iter() {
            assert!(!problem.message.is_empty());
            answers.place(problem.file, problem.span);
            problem.labels.iter().for_each(|label| answers.place(label.file, label.span));
            problem.fixes.iter().for_each(|fix| answers.action(&fix.action));
        }
        summary.controls.iter().chain(&summary.filters).for_each(|control| answers.control(control));
        answers
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }

    #[track_caller]
    pub fn span(&self, span: Span) {
        self.place(FileId::MAIN, span);
    }

    #[track_caller]
    fn place(&self, file: FileId, span: Span) {
        let text: &str = match file {
            FileId::MAIN => &self.input.text,
            FileId(index) => &self.input.files[&self.summary.files[index as usize]],
        };
        assert!(text.get(span.range()).is_some(), "{span:?} is not whole characters of {} bytes", text.len());
    }

    pub fn highlights(&self, highlights: &[Highlight]) {
        highlights.iter().for_each(|piece| self.span(piece.span));
        for [before, after] in highlights.array_windows() {
            assert!(before.span.end <= after.span.start, "{before:?} is not before {after:?}");
        }
    }

    pub fn row(&self, row: &Row) {
        row.span.iter().for_each(|&span| self.span(span));
        row.diagram.iter().for_each(|diagram| self.diagram(diagram));
    }

    pub fn action(&mut self, action: &Action) {
        match action {
            Action::Edit(edits) => {
                let mut spans: Vec<_> = edits.iter().map(|edit| edit.span).collect();
                spans.sort();
                spans.iter().for_each(|&span| self.span(span));
                assert!(spans.array_windows().all(|[before, after]| before.end <= after.start), "edits overlap");
                self.actions.push(action.clone());
            }
            Action::Set { .. } => self.actions.push(action.clone()),
            &Action::Reveal(file, span) => self.place(file, span),
            &Action::Select(row) => assert!(row < self.summary.row_count, "there is no row {row}"),
        }
    }

    pub fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Heading(_) | Block::Text(_) | Block::Notice(..) | Block::Code(_) => {}
                Block::Diagram(diagram) => self.diagram(diagram),
                Block::Parts(parts) => parts.iter().filter_map(|part| part.span).for_each(|span| self.span(span)),
                Block::Table(table) => {
                    for row in &table.rows {
                        assert_eq!(row.cells.len(), table.columns.len(), "cells under {:?}", table.columns);
                        row.span.iter().for_each(|&span| self.span(span));
                        for cell in &row.cells {
                            if let Cell::Link(_, action) = cell {
                                self.action(action);
                            }
                        }
                    }
                }
                Block::Form(controls) => controls.iter().for_each(|control| self.control(control)),
                Block::Button(_, action) => self.action(action),
                Block::Buttons(group) => group.buttons.iter().for_each(|button| self.action(&button.action)),
                Block::Graph(graph) => {
                    graph.nodes.iter().for_each(|node| self.span(node.span));
                    assert!(graph.edges.iter().all(|edge| (edge.from.max(edge.to) as usize) < graph.nodes.len()));
                }
                Block::Image(image) => assert_eq!(image.rgba.len(), (4 * image.size[0] * image.size[1]) as usize),
                Block::Lines(runs) => runs.iter().filter_map(|run| run.1).for_each(|span| self.span(span)),
            }
        }
    }

    fn diagram(&self, diagram: &Diagram) {
        let mut covered = 0;
        for field in &diagram.fields {
            assert!(field.lsb == covered && field.width > 0, "`{}` does not follow bit {covered}", field.name);
            covered += field.width;
            field.span.iter().for_each(|&span| self.span(span));
            let fits = |raw: u64| raw.checked_shr(field.width).unwrap_or(0) == 0;
            assert!(field.choices.iter().all(|choice| fits(choice.raw)), "a choice for `{}` is too wide", field.name);
        }
        assert_eq!(covered as usize, diagram.bits.len(), "the fields of `{}` miss some bits", diagram.title);
    }

    /// Offers a value that the control can give, or a piece of the text, since a link can hold any value.
    fn control(&mut self, control: &Control) {
        let text = &self.input.text;
        let start = text.floor_char_boundary(self.random.usize(..=text.len()));
        let piece = &text[start..text.floor_char_boundary(start + self.random.usize(..24))];
        let value = match &control.kind {
            _ if self.random.u8(..8) == 0 => piece,
            ControlKind::Select(choices) => self.random.choice(choices).map_or(piece, |choice| &choice.id),
            ControlKind::Toggle if control.value == "true" => "false",
            ControlKind::Toggle => "true",
            _ => piece,
        };
        self.actions.push(Action::set(&control.key, value));
    }
}
