//! Asks a [`Document`] all that the page can ask, and asserts what must hold of every answer.

mod answers;

use answers::Answers;
use opscope_core::{
    analysis::{Document, Input, Language},
    source::{Action, Span, TextEdit},
};

/// How many places, rows and actions are tried for one input. More would slow the fuzzer for little gain.
const PLACES: usize = 6;
const ROWS: u32 = 12;
const ACTIONS: usize = 2;

/// [`exercise`] for a text with default settings and no other files.
pub fn exercise_text(language: Language, text: &str) {
    exercise(language, &Input { text: text.into(), ..Input::default() });
}

/// Opens `input` and asks everything. Then it clicks a few of the fixes, links and controls on offer, and asks again.
pub fn exercise(language: Language, input: &Input) {
    // Seeded by the length alone, so that most mutations keep the places that are tried.
    let mut random = fastrand::Rng::with_seed(input.text.len() as u64);
    let mut document = (language.open)(input.clone());
    let mut actions = ask_everything(&*document, input, &mut random);
    random.shuffle(&mut actions);
    // New settings build on each other, since some controls appear only once another is set.
    let mut reconfigured = input.clone();
    for _ in 0..ACTIONS {
        match actions.pop() {
            Some(Action::Edit(edits)) => {
                let edited = Input { text: TextEdit::apply(&input.text, &edits), ..input.clone() };
                ask_everything(&*(language.open)(edited.clone()), &edited, &mut random);
            }
            Some(Action::Set { key, value }) => {
                reconfigured.settings.insert(key, value);
                let opened = (language.open)(reconfigured.clone());
                if document.reconfigure(&reconfigured.settings) {
                    assert_eq!(document.summary(), opened.summary(), "reconfiguring differs from opening");
                } else {
                    document = opened;
                }
                let offered = ask_everything(&*document, &reconfigured, &mut random);
                actions.extend(random.choice(offered));
            }
            _ => {}
        }
    }
}

/// Returns the edits and settings that the answers offer.
fn ask_everything(document: &dyn Document, input: &Input, random: &mut fastrand::Rng) -> Vec<Action> {
    let summary = document.summary();
    let mut answers = Answers::new(input, &summary, random.fork());
    let len = input.text.len() as u32;

    answers.highlights(&document.highlights(Span { start: 0, end: len }));
    let start = random.u32(..=len);
    answers.highlights(&document.highlights(Span { start, end: start + random.u32(..200) }));

    let places: Vec<_> = (0..PLACES).map(|_| random.u32(..=len)).chain([len, len + 1, u32::MAX]).collect();
    for offset in places {
        if let Some(focus) = document.locate(offset) {
            answers.action(&Action::Select(focus.row));
            answers.span(focus.span);
        }
        if let Some(hover) = document.hover(offset) {
            answers.span(hover.span);
        }
        if let Some(completions) = document.complete(offset) {
            assert!(completions.start <= offset, "a completion starts after the cursor");
            answers.span(Span::at(completions.start as usize));
        }
        if let Some((file, span)) = document.definition(offset) {
            answers.action(&Action::Reveal(file, span));
        }
    }

    let count = summary.row_count;
    let first = random.u32(..count.max(1));
    let rows = document.rows(first..first + ROWS);
    assert_eq!(rows.len() as u32, ROWS.min(count - first), "rows from {first} of {count}");
    rows.iter().for_each(|row| answers.row(row));
    assert!(document.rows(count..u32::MAX).is_empty());
    for row in [first, random.u32(..=count), u32::MAX] {
        answers.blocks(&document.inspect(row));
    }

    let bits = rows.first().and_then(|row| row.diagram.as_ref()).map(|diagram| &diagram.bits[..]);
    let word = bits.and_then(opscope_core::bits::Bit::value).unwrap_or(0);
    for (row, word) in [(first, word ^ 1 << random.u32(..32)), (first, random.u64(..)), (count, 0)] {
        if let Ok(action) = document.set_word(row, word) {
            answers.action(&action);
        }
    }

    if let Some(tab) = random.choice(&summary.tabs) {
        answers.blocks(&document.tab(&tab.id, random.choice([None, Some(first), Some(u32::MAX)]).flatten()));
    }
    document.tab("no such tab", None);
    for format in &summary.exports {
        if let Ok(export) = document.export(&format.id) {
            assert!(!export.is_text || str::from_utf8(&export.bytes).is_ok(), "`{}` is not text", format.id);
            if export.file_name.ends_with(".json") {
                serde_json::from_slice::<serde::de::IgnoredAny>(&export.bytes).expect("JSON");
            }
        }
    }
    assert!(document.export("no such format").is_err());
    answers.into_actions()
}
