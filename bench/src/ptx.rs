//! Reading PTX: parsing beside ZLUDA's `ptx_parser`, `opscope ptx check` beside ptxas, and a keystroke on the page.

use crate::harness::{compare, peer_library, peer_path, shared_path, shared_text, suite};
use opscope_core::{analysis::Input, ptx, source::Span};
use std::{
    hint::black_box,
    process::Command,
    time::{Duration, Instant},
};

/// Calls `ptx_parser::parse_module_checked` on a text, and tells whether it parsed.
type Parses = unsafe extern "C" fn(text: *const u8, len: usize) -> bool;

const COMMAND_RUNS: usize = 30;

pub fn run() {
    let library = peer_library("OPSCOPE_PEER_ZLUDA");
    // SAFETY: docs/performance.md gives the peer this signature.
    let parses = library.as_ref().map(|library| *unsafe { library.get::<Parses>(b"ptx_parse") }.expect("peer"));
    let large = shared_text("bench/ptx/large.ptx");
    parsing("large.ptx", vec![large.clone()], parses);
    parsing("small.ptx", vec![shared_text("bench/ptx/small.ptx")], parses);
    let text = |case: &serde_json::Value| Some(case["files"].as_object()?.values().next()?.as_str()?.into());
    parsing("real modules", suite("ptx/modules").iter().filter_map(text).collect(), parses);
    let megabytes = (large.len() as f64 / 1e6, "MB");
    compare("check large.ptx", megabytes, &mut || _ = black_box(ptx::check(&large)), None);
    compare("format large.ptx", megabytes, &mut || _ = black_box(ptx::format(&large)), None);
    compare("keystroke in large.ptx", megabytes, &mut || keystroke(&large), None);
    ["large.ptx", "small.ptx"].into_iter().for_each(commands);
}

/// Times the texts that both read: the peer would give up on the others early.
fn parsing(title: &str, mut texts: Vec<String>, parses: Option<Parses>) {
    // SAFETY: the pointer and the length are those of a live string.
    let peer = |text: &String| parses.is_none_or(|parses| unsafe { parses(text.as_ptr(), text.len()) });
    texts.retain(peer);
    if texts.is_empty() {
        return println!("  (the peer cannot read {title})");
    }
    let mut ours = || texts.iter().for_each(|text| assert!(black_box(ptx::parse(text)).diagnostics.is_empty()));
    let mut theirs = || assert!(texts.iter().all(peer));
    let amount = (texts.iter().map(String::len).sum::<usize>() as f64 / 1e6, "MB");
    compare(&format!("parse {} {title}", texts.len()), amount, &mut ours, parses.map(|_| &mut theirs as _));
}

/// What the page asks for after an edit in the middle of a text.
fn keystroke(text: &str) {
    let document = (ptx::LANGUAGE.open)(Input { text: text.into(), ..Input::default() });
    let (middle, row) = (text.len() / 2, document.summary().row_count / 2);
    black_box((document.highlights(Span::new(middle, middle + 4000)), document.locate(middle as u32)));
    black_box((document.rows(row..row + 60), document.inspect(row)));
}

/// Times whole processes by the clock, best of several taken in turn.
fn commands(file: &str) {
    let (Some(opscope), Some(ptxas)) = (peer_path("OPSCOPE_BIN"), peer_path("PTXAS")) else { return };
    let (mut ours, mut theirs) = (Command::new(opscope), Command::new(ptxas));
    let path = shared_path(&format!("bench/ptx/{file}"));
    ours.args(["ptx", "check"]).arg(&path);
    // A virtual architecture makes ptxas stop after its checks.
    theirs.args(["-arch", "compute_80", "-o", "/dev/null"]).arg(&path);
    let mut best = [Duration::MAX; 2];
    for _ in 0..COMMAND_RUNS {
        for (command, best) in [&mut ours, &mut theirs].into_iter().zip(&mut best) {
            let start = Instant::now();
            assert!(command.status().expect("the command starts").success());
            *best = start.elapsed().min(*best);
        }
    }
    let [ours, theirs] = best;
    println!(
        "  opscope ptx check {file:<14}{ours:>10.2?}   ptxas {theirs:>10.2?}   {:.2}x",
        theirs.div_duration_f64(ours)
    );
}
