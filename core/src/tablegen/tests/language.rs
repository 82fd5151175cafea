//! The language, against what `llvm-tblgen` 22 and DXC give.

use super::*;
use crate::source::{Action, LineIndex, Severity};
use alloc::format;

#[test]
fn corner_cases_agree_with_llvm() {
    for case in include_str!("corners.txt").split("===\n").skip(1) {
        let (text, expected) = case.split_once("---\n").unwrap();
        let Parsed { value: records, diagnostics } = run(text);
        let Some(place) = expected.trim_end().strip_prefix("error") else {
            assert!(!diagnostics.has_errors(), "{text}{diagnostics:?}");
            assert_eq!(printed(&records), expected, "{text}");
            continue;
        };
        // Our error is at the cause, and LLVM's place may be a link of its chain.
        let (lines, errors) =
            (LineIndex::new(text), diagnostics.iter().filter(|problem| problem.severity == Severity::Error));
        let mut spans = errors.flat_map(|error| error.labels.iter().map(|label| label.span).chain([error.span]));
        assert!(
            spans.any(|span| place.is_empty() || place == format!(" at line {}", lines.line(span.start))),
            "{text}"
        );
    }
}

#[test]
fn json_is_llvms() {
    let mut bytes = Vec::new();
    run(include_str!("json.td")).value.write_json(&mut |piece| std::io::Write::write_all(&mut bytes, piece)).unwrap();
    assert_eq!(String::from_utf8(bytes).unwrap(), include_str!("json.json"));
}

#[test]
fn a_def_named_as_a_json_key_does_not_double_it() {
    let (records, mut bytes) = (run(r#"def "!instanceof"; def "!tablegen_json_version";"#).value, Vec::new());
    records.write_json(&mut |piece| std::io::Write::write_all(&mut bytes, piece)).unwrap();
    assert!(bytes.starts_with(br#"{"!instanceof":{},"!tablegen_json_version":{"!anonymous":false,"#));
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let saved =
        format!("\u{feff}#ifndef GUARD\n#define GUARD\n{TINY_ISA}#endif").replace('\n', "\r\n").replace("  ", "\t");
    let Parsed { value, diagnostics } = run(&saved);
    assert!(diagnostics.is_empty(), "{diagnostics:?}");
    assert_eq!(printed(&value), printed(&run(TINY_ISA).value));
}

#[test]
fn a_guard_ends_an_include_cycle() {
    let Parsed { value, diagnostics } =
        run("#ifndef G\n#define G\ninclude \"self.td\"\ndef A;\n#else\ndef B;\n#endif\n");
    assert!(diagnostics.is_empty(), "{diagnostics:?}");
    assert_eq!(printed(&value), "def A {\n}\ndef B {\n}\n");
}

#[test]
fn the_examples_have_no_problems() {
    for (dialect, text) in
        [(Dialect::Llvm, TINY_ISA), (Dialect::Llvm, ORIGINS), (Dialect::Llvm, OPERATORS), (Dialect::Dxc, DXC)]
    {
        assert_eq!(*run_in(dialect, text).diagnostics, []);
    }
}

#[test]
fn the_older_dialect_differs_in_four_ways() {
    let records = printed(&run_in(Dialect::Dxc, &format!("{DXC} def true {{ int if = 1; }}")).value);
    for part in
        ["def float16 ", "[\"dx.op.sin\", \"dx.op.cos\"]", "def OpSqrt ", "def Root_half ", "def true {\n  int if = 1;"]
    {
        assert!(records.contains(part), "{part}");
    }
}

#[test]
fn the_older_foreach_does_not_wait_for_later_arguments() {
    let class = |parameters| {
        format!(
            "def D {{ string s; }} class C<{parameters}> {{ list<string> L = !foreach(D.s, l, !strconcat(D.s, t)); }}"
        )
    };
    let early = run_in(Dialect::Dxc, &(class("string t, list<string> l") + "def x : C<\"!\", [\"a\"]>;"));
    assert!(printed(&early.value).contains("L = [\"a!\"]") && early.diagnostics.is_empty());
    let late = run_in(Dialect::Dxc, &(class("list<string> l, string t") + "def x : C<[\"a\"], \"!\">;"));
    assert!(printed(&late.value).contains("L = [\"a\"]") && late.diagnostics[0].severity == Severity::Warning);
}

#[test]
fn text_in_the_older_dialect_gets_a_hint() {
    for text in [
        "def a##b;",
        "def D { int n; } def X { list<int> l = !foreach(D.n, [1], !add(D.n, 1)); }",
        "def X { int defvar; }",
        "def true;",
    ] {
        assert_eq!(run(text).diagnostics[0].fixes.last().unwrap().action, Action::set("dialect", "dxc"), "{text}");
        assert_eq!(*run_in(Dialect::Dxc, text).diagnostics, []);
    }
}

#[test]
fn a_long_record_is_handed_on_in_short_pieces() {
    let records =
        run(r#"class A<int n> { dag d = (? !listsplat("a\"b", 100000)); int N = n; } def X : A<1>; def Y : A<2>;"#)
            .value;
    let (mut json, mut longest) = (Vec::new(), 0);
    let written = records.write_json::<()>(&mut |piece| {
        longest = piece.len().max(longest);
        json.extend_from_slice(piece);
        Ok(())
    });
    assert!(written.is_ok() && longest < 500_000, "{longest}");
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    assert_eq!(json["X"]["d"]["printable"], format!("(? [{}])", ["\"a\"b\""; 100_000].join(", ")));
    assert!(json["X"]["d"] == json["Y"]["d"] && json["Y"]["N"] == 2);

    let mut calls = 0;
    let mut refuse = |_: &[u8]| {
        calls += 1;
        Err(calls)
    };
    assert_eq!(records.write_text(&mut refuse), Err(1));
}
