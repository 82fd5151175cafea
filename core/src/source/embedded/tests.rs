use super::*;
use crate::source::TextEdit;
use alloc::{string::String, vec};

fn start(text: &str) -> Option<usize> {
    text.find("GO")
}

fn texts(pasted: &str) -> Vec<String> {
    find(pasted, start).iter().map(|found| found.text(pasted).into()).collect()
}

#[test]
fn literals_are_decoded_and_joined() {
    for pasted in [
        "x = \"GO\\n\" /* \"no\" */ \"a\" // it's \"no\"\n \" b\\n\"sv; f(\"other\");",
        "const X: &str = \"GO\\n\\\na b\\n\";",
        "auto x = R\"tgsi(GO\na b\n)tgsi\";",
        "let x = r#\"GO\na b\n\"#;",
        "x = '''GO\na b\n'''",
        "it's x = 'GO\\na b\\n'",
        "{\"log\": 1, \"text\": \"GO\\u000aa\\x20b\\012\"}",
        "#define X \"GO\\n\" \\\r\n  \"a b\\n\"",
        "lines = [\"GO\", \"a b\\n\"]",
        "+  \"GO\\n\"\n+  \"a b\\n\";",
    ] {
        assert_eq!(texts(pasted), ["GO\na b\n"], "{pasted}");
    }
}

#[test]
fn what_a_compiler_would_fill_in_is_kept() {
    assert_eq!(texts("\"GO \" STR(N) \" b\""), ["GO {STR(N)} b"]);
    assert_eq!(texts("\"GO\\n\"\n#if A\n\"a\\n\"\n#endif\n\"b\""), ["GO\n#if A\na\n#endif\nb"]);
}

#[test]
fn a_stray_quote_swallows_nothing() {
    let pasted = "a 5\" screen, it's so\nGO\na\nsaid \"so";
    assert_eq!(texts(pasted), [pasted]);
}

#[test]
fn fences_and_prefixes_are_cut_off() {
    assert_eq!(texts("prose\n```c\nGO\na\n```\nmore"), ["GO\na\n"]);
    assert_eq!(texts("> GO\n> a\nreply\n"), [" GO\n a\n"]);
    let log = "[ 9.5] gpu: dump: GO\n[10.1] gpu: a\n[10.2] usb: no\n[10.3] gpu:  3: b\n";
    assert_eq!(texts(log), [" dump: GO\n a\n  3: b\n"]);
}

#[test]
fn packed_text_ends_at_its_nul() {
    assert_eq!(texts("w[] = { 0x00000001, 0x610a4f47, 0x3f006220u };"), ["GO\na b"]);
    assert_eq!(texts("{0x47, 0x4f, 0x0a, 0x61, 0x20, 0x62, 0x0a, 0x63, 0x0a}"), ["GO\na b\nc\n"]);
}

#[test]
fn places_and_edits_lead_back_to_the_pasted_text() {
    let pasted = "s = \"GO\\n\"\n  \"ab\" \"cd\\n\";";
    let found = &find(pasted, start)[0];
    assert_eq!(&pasted[found.to_pasted(Span::new(3, 5)).range()], "ab");
    assert_eq!(found.from_pasted(pasted.find('d').unwrap() as u32), 6);
    let edits = found.edits(&[TextEdit { span: Span::new(4, 6), text: "\"\n".into() }]).unwrap();
    assert_eq!(TextEdit::apply(pasted, &edits), "s = \"GO\\n\"\n  \"a\\\"\\n\" \"d\\n\";");
}

#[test]
fn hex_words_skip_labels_and_comments() {
    let runs = HexWords::all("0000: 00000b02 4 // 5\n0008: 0xff, /* 6 */");
    assert_eq!((runs.len(), &runs[0].words, runs[0].is_whole_text), (1, &vec![0xb02, 4, 0xff], true));
}

#[test]
fn any_text_is_survived() {
    let parts =
        ["GO", "\"", "'", "\\", "\n", "é", "R\"(", "r#", "#", "/*", "*/", "```", "> ", "0x4f47", ",", "u{", "x", " "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let pasted: String = (0..random.usize(..14)).map(|_| parts[random.usize(..parts.len())]).collect();
        for found in find(&pasted, start) {
            let whole = found.to_pasted(Span::new(0, found.text(&pasted).len()));
            assert!(pasted.get(whole.range()).is_some(), "{pasted:?}");
        }
    }
}
