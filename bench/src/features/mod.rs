//! Every feature of every language at three sizes, through the library and the command, as a Markdown table.

mod subjects;

use crate::harness::{best_of_few, peer_path};
use opscope_core::{
    analysis::{Document, Input},
    share::Link,
    source::Span,
};
use std::{
    hint::black_box,
    io::{Seek, Write},
    path::Path,
    process::{Command, Stdio},
};
use subjects::{SUBJECTS, Subject};
use wait4::Wait4;

/// The sizes of a text in bytes: a small program, a large one, and ten times that.
const SIZES: [usize; 3] = [2_000, 200_000, 2_000_000];
const LOG_SIZES: [usize; 3] = [500_000, 5_000_000, 50_000_000];

/// Hover, completion and explaining are averaged over this many places, spread through the text.
const PLACES: u32 = 31;

pub fn run() {
    let command = peer_path("OPSCOPE_BIN");
    let titles: Vec<_> = SUBJECTS.iter().map(|subject| subject.id.title()).collect();
    println!("\n| ms for 2 KB / 200 KB / 2 MB | {} |\n|{}", titles.join(" | "), " --- |".repeat(titles.len() + 1));

    row("open and check", SIZES, |it, size| Some(open(it, &sound(it, size))));
    row("the same, all errors", SIZES, |it, size| Some(open(it, &it.all_errors(size))));
    row("the same, on one line", SIZES, |it, size| Some(open(it, &(it.program)(size).replace('\n', " "))));
    row("the same, all declarations", SIZES, |it, size| Some(open(it, &it.declarations?(size))));
    row("the same, deeply nested", SIZES, |it, size| Some(open(it, &it.nested?(size))));
    row("the same, many small programs", SIZES, |it, size| Some(open(it, &it.log(size, 0)?)));
    row("find in a log of 0.5 / 5 / 50 MB", LOG_SIZES, |it, size| Some(open(it, &it.log(size, 1000)?)));
    row("a screen of rows and colours", SIZES, |it, size| {
        ask(it, size, |document, offset, row| {
            let visible = Span { start: offset, end: offset + 3000 };
            black_box((document.locate(offset), document.rows(row..row + 60), document.highlights(visible)));
        })
    });
    row("explain a row", SIZES, |it, size| ask(it, size, |document, _, row| _ = black_box(document.inspect(row))));
    row("hover", SIZES, |it, size| ask(it, size, |document, offset, _| _ = black_box(document.hover(offset))));
    row("complete", SIZES, |it, size| ask(it, size, |document, offset, _| _ = black_box(document.complete(offset))));
    row("make a link", SIZES, |it, size| {
        let link = link(it, size);
        Some(best_of_few(&mut || _ = black_box(link.to_fragment())))
    });
    row("open a link", SIZES, |it, size| {
        let fragment = link(it, size).to_fragment().unwrap();
        Some(best_of_few(&mut || _ = black_box(Link::from_fragment(&fragment).unwrap())))
    });

    let Some(command) = command.as_deref() else { return };
    row("command: check", SIZES, |it, size| Some(process(command, it.check, &(it.program)(size))));
    row("command: all errors", SIZES, |it, size| Some(process(command, it.check, &it.all_errors(size))));
    row("command: the logs", LOG_SIZES, |it, size| Some(process(command, it.check, &it.log(size, 1000)?)));
    row("command: explain it all", SIZES, |it, size| Some(process(command, it.explain, &(it.program)(size))));
    row("command: link", SIZES, |it, size| Some(process(command, "link -", &(it.program)(size))));
}

/// `seconds` gives nothing where a language lacks the feature.
fn row(name: &str, sizes: [usize; 3], seconds: impl Fn(&Subject, usize) -> Option<f64>) {
    let cell = |subject| {
        let figures: Option<Vec<_>> = sizes.iter().map(|&size| seconds(subject, size).map(milliseconds)).collect();
        figures.map_or("–".into(), |figures| figures.join(" / "))
    };
    println!("| {name} | {} |", SUBJECTS.iter().map(cell).collect::<Vec<_>>().join(" | "));
}

/// Two significant digits, down to a microsecond.
fn milliseconds(seconds: f64) -> String {
    let value = 1e3 * seconds;
    format!("{value:.*}", (1.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

fn document(subject: &Subject, text: &str) -> Box<dyn Document> {
    (subject.language.open)(Input { text: text.into(), ..Input::default() })
}

fn sound(subject: &Subject, size: usize) -> String {
    let text = (subject.program)(size);
    let problems = document(subject, &text).summary().diagnostics;
    assert!(!problems.has_errors(), "{problems:?}");
    text
}

fn link(subject: &Subject, size: usize) -> Link {
    Link { language: subject.id, text: (subject.program)(size), ..Link::default() }
}

fn open(subject: &Subject, text: &str) -> f64 {
    best_of_few(&mut || _ = black_box(document(subject, text).summary()))
}

/// The mean time of a question about an offset or a row of an open document.
fn ask(subject: &Subject, size: usize, question: fn(&dyn Document, u32, u32)) -> Option<f64> {
    let text = (subject.program)(size);
    let document = document(subject, &text);
    let (len, rows) = (text.len() as u32, document.summary().row_count);
    let mut all = || (0..PLACES).for_each(|place| question(&*document, place * len / PLACES, place * rows / PLACES));
    Some(best_of_few(&mut all) / f64::from(PLACES))
}

/// The user and system time of one run, with the text on standard input and the output thrown away.
fn process(command: &Path, arguments: &str, text: &str) -> f64 {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).and_then(|()| file.rewind()).unwrap();
    let mut command = Command::new(command);
    command.args(arguments.split(' ')).stdin(file).stdout(Stdio::null()).stderr(Stdio::null());
    let used = command.spawn().and_then(|child| child.wait4()).expect("a run");
    assert!(matches!(used.status.code(), Some(0 | 1)), "{command:?}: {}", used.status);
    (used.rusage.utime + used.rusage.stime).as_secs_f64()
}
