//! Runs every snippet of every lesson, and checks every number that a lesson quotes.

use crate::{
    exercise::tests::{open, solve},
    lesson::{self, EXERCISE_KEY},
};
use opscope_core::{
    analysis::{Block, Document},
    bits::Bit,
    source::Severity,
};
use opscope_web::analysis::Study;
use pulldown_cmark::{CodeBlockKind, Event, Tag};
use std::fs;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../static/lessons");

/// Names that have digits and are no numbers.
const NAMES: [&str; 3] = ["IEEE 754", "Mesa 11", "x86"];

fn read(name: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{name}.md")).expect(name)
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// What is untrue, or unchecked, in a lesson.
fn faults(markdown: &str) -> Vec<String> {
    let (mut faults, mut code_spans, mut said, mut document) = (Vec::new(), Vec::new(), String::new(), None);
    let mut events = lesson::events(markdown);
    while let Some(event) = events.next() {
        let mut content = || -> String {
            let text =
                |event| if let Event::Text(text) | Event::Code(text) = event { Some(text.to_string()) } else { None };
            events.by_ref().map_while(text).collect()
        };
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let link = lesson::snippet(&info, &content()).expect("every fence names a language");
                let study = Study::of(&**document.insert(open(&link)));
                let problem = study.diagnostics.iter().find(|problem| problem.severity > Severity::Note);
                if problem.is_some() != link.settings.contains_key("faulty") {
                    faults.push(format!("{problem:?} in\n{}", link.text));
                } else if link.settings.contains_key(EXERCISE_KEY) {
                    solve(&link);
                }
                said += &format!("{info} {} {:?}", link.text, study.rows);
            }
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.contains(':') && !dest_url.starts_with("http") => {
                let number = content();
                if document.as_deref().and_then(|document| holds(document, &dest_url, &number)) != Some(true) {
                    faults.push(format!("[{number}]({dest_url}) does not hold"));
                }
            }
            Event::Text(text)
                if has_digit(&NAMES.iter().fold(text.to_string(), |text, name| text.replace(name, ""))) =>
            {
                faults.push(format!("a number is no claim in: {text}"));
            }
            Event::Code(code) if has_digit(&code) => code_spans.push(code),
            _ => {}
        }
    }
    faults.extend(
        code_spans.iter().filter(|code| !said.contains(&***code)).map(|code| format!("`{code}` is in no snippet")),
    );
    faults
}

fn holds(document: &dyn Document, claim: &str, number: &str) -> Option<bool> {
    let is_in = |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == number);
    let (kind, path) = claim.split_once(':')?;
    let value = match kind {
        "facts" => return Some(is_in(&document.summary().facts.join(" "))),
        "sum" => {
            path.split('+').map(|term| term.split('*').map(parse).product::<Option<u64>>()).sum::<Option<u64>>()?
        }
        "row" => {
            let path: Vec<_> = path.split('/').collect();
            let row = path[0].parse().ok()?;
            let blocks = document.inspect(row);
            let word = blocks.iter().find_map(|block| if let Block::Diagram(word) = block { Some(word) } else { None });
            let field = |name: &str| word?.fields.iter().find(|field| field.name == name);
            match path[1..] {
                ["says"] => return Some(is_in(&format!("{blocks:?}"))),
                ["number"] => parse(&document.rows(row..row + 1).pop()?.number)?,
                [] => Bit::value(&word?.bits)?,
                ["width"] => word?.bits.len() as u64,
                [name] => word?.raw(field(name)?)?,
                [name, "lsb"] => field(name)?.lsb.into(),
                [name, "msb"] => (field(name)?.lsb + field(name)?.width - 1).into(),
                [name, "width"] => field(name)?.width.into(),
                [name, "count"] => 1 << field(name)?.width,
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(parse(number)? == value)
}

fn parse(number: &str) -> Option<u64> {
    let (digits, radix) = match number.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (number, 10),
    };
    u64::from_str_radix(&digits.replace(',', ""), radix).ok()
}

#[test]
fn every_lesson_is_listed_and_true() {
    let contents = lesson::contents(&read("index"));
    assert_eq!(contents.len() + 1, fs::read_dir(FOLDER).unwrap().count(), "index.md lists every lesson");
    let of_lesson =
        |name: &str| faults(&read(name)).into_iter().map(|fault| format!("{name}: {fault}\n")).collect::<String>();
    let all: String = contents.iter().map(|entry| entry.name.as_str()).chain(["index"]).map(of_lesson).collect();
    assert!(all.is_empty(), "{all}");
}

#[test]
fn a_wrong_or_unchecked_number_is_caught() {
    let lesson = |prose| faults(&format!("```tgsi\nFRAG\nEND\n```\n{prose}"));
    assert_eq!(lesson("[117](row:2/Opcode) in [3](facts:) words"), [""; 0]);
    for prose in ["[118](row:2/Opcode)", "[4](facts:)", "[8](row:2/Nothing/width)", "opcode 117", "`TEMP[9]`"] {
        assert_eq!(lesson(prose).len(), 1, "{prose}");
    }
}
