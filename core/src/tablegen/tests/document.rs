//! What the page is told.

use super::*;
use crate::{
    analysis::{Block, Cell, Document, Files, Input, Settings},
    source::{Action, FileId, Span},
    tablegen::LANGUAGE,
};
use alloc::{boxed::Box, format};

fn settings(pairs: &[(&str, &str)]) -> Settings {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

fn open(text: &str, pairs: &[(&str, &str)]) -> Box<dyn Document> {
    (LANGUAGE.open)(Input { text: text.into(), settings: settings(pairs), files: Files::new() })
}

fn names(document: &dyn Document) -> String {
    document.rows(0..99).into_iter().map(|row| row.code).collect::<Vec<_>>().join(" ")
}

/// Each row of the tables among some blocks, and each block of code.
fn lines(blocks: &[Block]) -> Vec<String> {
    let text = |cell: &Cell| match cell {
        Cell::Text(text) | Cell::Code(text) | Cell::Link(text, _) => text.clone(),
    };
    let lines = blocks.iter().flat_map(|block| match block {
        Block::Table(table) => {
            table.rows.iter().map(|row| row.cells.iter().map(text).collect::<Vec<_>>().join(" | ")).collect()
        }
        Block::Code(code) | Block::Notice(_, code) => Vec::from([code.clone()]),
        _ => Vec::new(),
    });
    lines.collect()
}

fn offset(text: &str, part: &str) -> u32 {
    text.find(part).unwrap() as u32
}

#[test]
fn filters_need_no_new_evaluation() {
    let mut document = open(ORIGINS, &[]);
    for (pairs, expected) in [
        (&[("search", "mul1")][..], "MUL16_r MUL16_m"),
        (&[("class", "FromMemory"), ("search", "bytes")], ""),
        (&[("class", "FromMemory"), ("search", "Bytes=4")], "ADD32_m MUL32_m"),
        (&[("show", "classes"), ("class", "nonsense")], "Operation FromMemory"),
    ] {
        assert!(document.reconfigure(&settings(pairs)));
        assert_eq!(names(&*document), expected);
    }
    assert!(!document.reconfigure(&settings(&[("dialect", "dxc")])));
}

#[test]
fn a_value_is_followed_through_classes_defms_and_loops() {
    let shown = lines(&open(ORIGINS, &[("search", "ADD32_m"), ("field", "Latency")]).inspect(0));
    assert_eq!(
        shown[2..7],
        [
            "Latency | int | 5 | let in FromMemory",
            "↳ | let | Latency = !add(3, !logtwo(bytes)) | line 13",
            "↳ | class | FromMemory:bytes = !div(BothForms::width, 8) | line 20",
            "↳ | defm | BothForms::width = width | line 24",
            "↳ | foreach | width = 32 | line 23",
        ]
    );
    assert_eq!(
        lines(&open(ORIGINS, &[("search", "MUL32_m")]).inspect(0))[2],
        "Latency | int | 6 | let ... in, line 27"
    );
}

#[test]
fn an_instruction_is_drawn_with_its_scattered_operand_and_encoded() {
    let mut document = open(TINY_ISA, &[]);
    let row = document.locate(offset(TINY_ISA, "BEQ :")).unwrap().row;
    let Block::Diagram(diagram) = &document.inspect(row)[2] else { panic!() };
    let fields: Vec<_> = diagram.fields.iter().map(|field| format!("{}@{}", field.name, field.lsb)).collect();
    assert_eq!(fields, ["opcode@0", "offset[5:3]@4", "ra@7", "rb@10", "offset[2:1]@13", "offset[6]@15"]);
    assert_eq!(diagram.bits.iter().rev().map(|bit| bit.symbol()).collect::<String>(), "????????????1000");
    assert!(document.reconfigure(&settings(&[("operand.ra", "R2"), ("operand.rb", "3"), ("operand.offset", "-36")])));
    assert_eq!(lines(&document.inspect(row))[0], "0xcd38");
}

#[test]
fn a_word_is_decoded_and_a_clash_is_pointed_out() {
    let document = open(&TINY_ISA.replace("<0b0100", "<0b0010"), &[("word", "38 cd")]);
    let shown = lines(&document.tab("decode", None));
    assert_eq!(shown[..2], ["BEQ | offset=92 rb=3 ra=2 | beq $ra, $rb, $offset", "ADDI | overlaps | LOAD | 0x0002"]);
    assert_eq!(document.summary().diagnostics[0].message, "`ADDI` and `LOAD` overlap: `0x0002` matches both");
    assert_eq!(document.set_word(0, 9), Ok(Action::set("word", "0x0009")));
}

#[test]
fn names_have_help_and_definitions() {
    let document = open(ORIGINS, &[]);
    let hover = document.hover(offset(ORIGINS, "BothForms<\"add")).unwrap();
    assert_eq!(hover.title, "multiclass BothForms<string name, int width>");
    assert!(hover.text.starts_with("Each `defm` of this makes two records"));
    assert_eq!(document.hover(offset(ORIGINS, "logtwo")).unwrap().title, "!logtwo(a)");
    let (file, span) = document.definition(offset(ORIGINS, "Latency = 6")).unwrap();
    assert_eq!((file, span.start), (FileId::MAIN, offset(ORIGINS, "Latency = 1")));
}

#[test]
fn completion_suits_a_line_that_is_half_typed() {
    let offered = |marked: &str| {
        let text = format!("class R {{ int Num; }} def r0 : R; {}", marked.replace('|', ""));
        let at = text.len() - marked.split_once('|').unwrap().1.len();
        open(&text, &[])
            .complete(at as u32)
            .map(|found| found.items.into_iter().map(|item| item.text).collect::<Vec<_>>())
    };
    assert_eq!(offered("def r1 : R { let | }").unwrap(), ["Num"]);
    assert_eq!(offered("class C<R reg> { int n = reg.| }").unwrap(), ["Num"]);
    assert_eq!(offered("def X { int n = r0.N| }").unwrap(), ["Num"]);
    assert!(offered("defvar a = !list|").unwrap().contains(&"!listconcat".into()));
    assert!(offered("def X : |").unwrap().contains(&"R".into()));
    assert_eq!(offered("// let |"), None);
}

#[test]
fn all_missing_files_are_reported_at_once_and_nothing_else() {
    let files: Files = [("t/lib.td".into(), "include \"llvm/B.td\"".into())].into();
    let text = "include \"llvm/A.td\"\ndef X : FromA;\ninclude \"lib.td\"".into();
    let summary = (LANGUAGE.open)(Input { text, settings: settings(&[("path", "t/main.td")]), files }).summary();
    assert_eq!(
        (summary.missing_files, summary.files),
        (["llvm/A.td", "llvm/B.td"].map(String::from).into(), ["t/main.td", "t/lib.td"].map(String::from).into())
    );
    assert_eq!(summary.diagnostics.len(), 2);
    assert!(summary.diagnostics[0].notes[0].contains("drop a folder"));
}

#[test]
fn mangled_text_never_panics() {
    let corners = include_str!("corners.txt").split("===\n").skip(1).map(|case| case.split_once("---\n").unwrap().0);
    let texts: Vec<_> = corners.chain([TINY_ISA, ORIGINS, OPERATORS, DXC].repeat(5)).collect();
    let mut random = fastrand::Rng::with_seed(6);
    for round in 0..1000 {
        let mut text = String::from(texts[random.usize(..texts.len())]);
        for _ in 0..random.usize(1..3) {
            let other =
                if random.bool() { text.clone() } else { format!("{} é?", texts[random.usize(..texts.len())]) };
            let [hole, patch] = [&text, &other].map(|text| {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                start..text.floor_char_boundary(start + random.usize(..6))
            });
            text.replace_range(hole, &other[patch]);
        }
        let document = open(
            &text,
            &[("dialect", ["llvm", "dxc"][round % 2]), ("field", "Inst"), ("word", "2"), ("operand.ra", "1")],
        );
        let summary = document.summary();
        assert!(summary.diagnostics.iter().all(|problem| text.get(problem.span.range()).is_some()), "{text}");
        assert_eq!(document.export("json").is_err(), summary.diagnostics.has_errors());
        assert_eq!(document.rows(0..u32::MAX).len(), summary.row_count as usize);
        let at = random.u32(..text.len() as u32 + 2);
        let _ = (document.hover(at), document.complete(at), document.definition(at), document.locate(at));
        let _ = (
            document.inspect(random.u32(..=summary.row_count)),
            document.tab("decode", None),
            document.highlights(Span::new(0, 999)),
        );
    }
}
