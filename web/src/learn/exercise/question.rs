//! Turns what a language says of a text into questions. No language's rules are known here.

use super::{Kind, random::Random};
use crate::lesson::EXERCISE_KEY;
use opscope_core::{
    analysis::{Block, Part},
    bits::{Bit, Diagram},
    share::Link,
    source::{LineIndex, Span, TextEdit},
};
use opscope_web::analysis::Study;
use std::ops::RangeInclusive;

const LINES_KEY: &str = "lines";

/// The settings that belong to an exercise rather than to its text.
pub const KEYS: [&str; 2] = [EXERCISE_KEY, LINES_KEY];

/// A longer text gives its first questions only.
const MAX_QUESTIONS: usize = 12;

/// A row of the listing with the rows that continue it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    pub span: Option<Span>,
    /// The name of its first row.
    pub name: String,
    pub kind: String,
    pub words: Vec<Diagram>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub task: Task,
    pub statement: Statement,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Encode,
    Decode,
    /// This bit of this word has been flipped.
    FindFlip(usize, u32),
    NameParts,
}

impl Question {
    /// The text with what the student typed in place of the statement, and where that is.
    pub fn answered(&self, link: &Link, typed: String) -> (Link, Span) {
        let span = Span { start: self.span.start, end: self.span.start + typed.len() as u32 };
        let text = TextEdit::apply(&link.text, &[TextEdit { span: self.span, text: typed }]);
        (Link { text, ..link.clone() }, span)
    }
}

pub fn statements(study: &Study) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    for (row, blocks) in &study.rows {
        if !row.continues || statements.is_empty() {
            statements.push(Statement { name: row.code.clone(), kind: row.kind.clone(), ..Statement::default() });
        }
        let statement = statements.last_mut().expect("just pushed");
        statement.span = [statement.span, row.span].into_iter().flatten().reduce(Span::to);
        statement.words.extend(blocks.iter().find_map(|block| match block {
            Block::Diagram(word) if word.bits.len() <= 64 => Some(word.clone()),
            _ => None,
        }));
        if let Some(Block::Parts(parts)) = blocks.iter().find(|block| matches!(block, Block::Parts(_))) {
            statement.parts = parts.iter().filter(|part| part.span.is_some()).cloned().collect();
        }
    }
    // The last may have lost rows to the limit.
    statements.truncate(statements.len() - usize::from(study.rows.len() == Study::MAX_ROWS as usize));
    statements
}

/// The questions on the statements that start in the link's `lines`, or on all but a header of the whole text.
pub fn questions(link: &Link, kind: Kind, study: &Study) -> Vec<Question> {
    let (index, lines) = (LineIndex::new(&link.text), chosen_lines(link));
    let mut random = Random::from_text(&link.text);
    let mut questions = Vec::new();
    for (position, statement) in statements(study).into_iter().enumerate() {
        let Some(span) = statement.span else { continue };
        let is_header = position == 0 && statement.words.iter().any(|word| word.editable);
        if lines.as_ref().map_or(is_header, |lines| !lines.contains(&index.line(span.start))) {
            continue;
        }
        let kind =
            if kind == Kind::Mixed { [Kind::Flip, Kind::Decode, Kind::Encode][questions.len() % 3] } else { kind };
        questions.extend(task(kind, &statement, &mut random).map(|task| Question { task, statement, span }));
    }
    questions.truncate(MAX_QUESTIONS);
    questions
}

/// The text without the link's `lines`. By default those hold the statements of the same kind as the last, which stays.
pub fn unfinished_text(link: &Link, study: &Study) -> String {
    let (index, statements) = (LineIndex::new(&link.text), statements(study));
    let body = statements.split_last().and_then(|(last, others)| {
        let spans = others.iter().filter(|other| other.kind == last.kind).filter_map(|other| other.span);
        spans.reduce(Span::to).map(|span| index.line(span.start)..=index.line(span.end))
    });
    let gone = chosen_lines(link).or(body);
    let kept = (1..).zip(link.text.split_inclusive('\n'));
    kept.filter(|(number, _)| !gone.as_ref().is_some_and(|gone| gone.contains(number))).map(|(_, line)| line).collect()
}

fn task(kind: Kind, statement: &Statement, random: &mut Random) -> Option<Task> {
    let fixed = fixed_bits(&statement.words);
    match kind {
        Kind::Parts => (statement.parts.len() > 1).then_some(Task::NameParts),
        _ if fixed.is_empty() => None,
        Kind::Encode => Some(Task::Encode),
        Kind::Decode => Some(Task::Decode),
        Kind::Flip => Some(random.pick(&fixed)).map(|(word, bit)| Task::FindFlip(word, bit)),
        Kind::Mixed | Kind::Picture => None,
    }
}

/// The bits that mean something and that the text decides.
fn fixed_bits(words: &[Diagram]) -> Vec<(usize, u32)> {
    let mut bits = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let fields = word.fields.iter().filter(|field| !field.padding && !word.bits_of(field).contains(&Bit::Open));
        bits.extend(fields.flat_map(|field| field.lsb..field.lsb + field.width).map(|bit| (index, bit)));
    }
    bits
}

/// `3` or `3-5`.
fn chosen_lines(link: &Link) -> Option<RangeInclusive<u32>> {
    let text = link.settings.get(LINES_KEY)?;
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?)
}
