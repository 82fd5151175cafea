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
        " 9  \"GO\\n\"\n10  \"a b\\n\"",
        "out << \"GO\" << std::endl\n  << \"a b\\n\";",
        "x = (b'GO\\n'\n  b'a b\\n')",
        "puts(\"GO\");\nputs(\"a b\\n\");\nlog(\"other\");",
        "a.c:9:  \"GO\\n\"\na.c-10-  \"a b\\n\"",
        "{\"log\":\"GO\\n\",\"at\":1}\n{\"log\":\"a b\\n\",\"at\":2}",
        "@@ -1,2 +1,2 @@\n  \"GO\\n\"\n- \"old\\n\"\n+ \"a b\\n\";",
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
fn additions_and_changing_prefixes_leave_the_same_words() {
    for pasted in [
        "\x1b[0;31mGO\x1b[0m\na b\x1b[K",
        "GO<br />a&nbsp;b",
        "&quot;GO\\n&quot;\n&quot;a b&quot;",
        "[1.0] gpu: GO\n[1.1] usb: no\n[1.2] gpu: a b\n",
        "GO#012a b#012",
        "GO \\\r\na\\nb",
        "Jan 31 23:59 E gpu: GO\nFeb 01 00:00 W gpu: a b\n",
        "2024-01-02T09:59 [7f9a] GO\n2024-01-02T10:00 [a01c] a b\n",
        "@@ -1,2 +0,0 @@\n-GO\n-a b\n",
    ] {
        assert_eq!(texts(pasted).concat().split_whitespace().collect::<Vec<_>>(), ["GO", "a", "b"], "{pasted}");
    }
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
fn the_dumps_of_common_tools_give_the_same_words() {
    for dump in [
        "$ xxd a.bin\n00000000: 0201 0000 0400 0000  ..12 ...\n00000008: 0250 0700            12\n",
        "00000000  02 01 00 00 04 00 00 00  02 50 07 00  |.........P..|\n0000000c\n",
        "0000000 0102 0000 0004 0000 5002 0007\n000000c\n",
        "0000000 00000102 00000004 00075002\n0000014\n",
        "0x601040 <tokens>:\t0x00000102\t0x00000004\n0x601048 <tokens+8>:\t0x00075002\n",
    ] {
        assert_eq!(HexWords::all(dump)[0].words, [0x102, 4, 0x75002], "{dump}");
    }
}

#[test]
fn any_text_is_survived() {
    let parts =
        ["GO", "\"", "'", "\\", "\n", "é", "R\"(", "r#", "#", "/*", "*/", "```", "> ", "0x4f47", ",", "u{", "x", " "];
    let parts = [&parts[..], &["\n@@ -", "\n-", "\n+", "\x1b[", "m", "<br>", "&quot;", "#012", "\u{feff}"]].concat();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let pasted: String = (0..random.usize(..14)).map(|_| parts[random.usize(..parts.len())]).collect();
        for found in find(&pasted, start) {
            let whole = found.to_pasted(Span::new(0, found.text(&pasted).len()));
            assert!(pasted.get(whole.range()).is_some(), "{pasted:?}");
        }
    }
}
