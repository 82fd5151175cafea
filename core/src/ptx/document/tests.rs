//! Tests of what the page is told.

use super::{LANGUAGE, Pasted, resemblance};
use crate::{
    analysis::{Block, Cell, Document, Input, Style},
    source::{Severity, Span},
};
use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    vec::Vec,
};

const MODULE: &str = ".version 8.0\n.target sm_80\n.shared .u32 tile[8];\n.extern .shared .b8 more[];\n\
    .func touch() { st.shared.u32 [tile], 1; }\n\
    .entry k(.param .u64 out) { // é\n.reg .u32 %r<3>; .reg .pred p;\n\
    again:\n  add.u32 %r1, %r1, 1;\n  setp.lt.u32 p, %r1, 4;\n  @p bra again;\n  call touch;\n  st.u32 [more], %r1;\n}\n";

const STEPS: &str = "# squares\nkernel k\nparam out u64\npush out\npush %tid.x\ndup\nop mul.lo\nstore global\n";

fn open(text: &str) -> Box<dyn Document> {
    (LANGUAGE.open)(Input { text: text.into(), ..Input::default() })
}

fn offset(text: &str, needle: &str) -> u32 {
    text.find(needle).unwrap() as u32
}

fn table(blocks: &[Block]) -> Vec<String> {
    let cell = |(Cell::Text(text) | Cell::Code(text) | Cell::Link(text, _)): &Cell| text.clone();
    let rows = blocks.iter().find_map(|block| if let Block::Table(table) = block { Some(&table.rows) } else { None });
    rows.unwrap().iter().map(|row| row.cells.iter().map(cell).collect::<Vec<_>>().join(" | ")).collect()
}

fn completions(text: &str) -> Vec<String> {
    open(text).complete(text.len() as u32).unwrap().items.into_iter().map(|item| item.text).collect()
}

#[test]
fn the_cursor_finds_its_part() {
    let document = open(MODULE);
    let focus = document.locate(offset(MODULE, "lt.u32")).unwrap();
    assert_eq!((focus.row, &MODULE[focus.span.range()]), (2, ".lt"));
    assert_eq!(document.locate(offset(MODULE, "  @p")).unwrap().row, 3);
    assert_eq!(document.locate(3), None);
    let Block::Parts(parts) = &document.inspect(3)[0] else { panic!() };
    let parts: Vec<_> = parts.iter().map(|part| format!("{} {}", part.text, part.label)).collect();
    assert_eq!(parts, ["@p guard", "bra opcode", "again target", "no .uni convergence"]);
}

#[test]
fn names_have_a_hover_and_a_definition() {
    let document = open(MODULE);
    assert_eq!(document.hover(offset(MODULE, "%r1")).unwrap().title, ".reg .u32 %r<3>");
    assert_eq!(document.hover(offset(MODULE, "tile]")).unwrap().title, ".shared .u32 tile[8]");
    assert_eq!(document.definition(offset(MODULE, "again;")).unwrap().1.start, offset(MODULE, "again:"));
    assert_eq!(document.definition(offset(MODULE, "touch;")).unwrap().1.start, offset(MODULE, "touch("));
}

#[test]
fn completion_offers_only_what_is_valid_next() {
    assert_eq!(completions("mul.wide."), ["u16", "u32", "s16", "s32"]);
    assert_eq!(completions("@p add.rn.f64."), [""; 0]);
    assert_eq!(completions("shf."), ["l", "r"]);
    let after_shared = completions("ld.shared.");
    assert!(after_shared.contains(&"v4".into()) && !after_shared.contains(&"L2::128B".into()));
    assert_eq!(completions(".reg .b32 %q<2>;\nmov.b32 %q"), ["%q0", "%q1"]);
}

#[test]
fn kernels_count_the_shared_memory_of_what_they_call() {
    let rows = table(&open(MODULE).tab("kernels", None));
    assert_eq!(rows[0], "k | kernel | 1 | 5 | 1 `.pred`, 3 `.u32` | 32 bytes, and more given at launch | none");
}

#[test]
fn a_loop_is_an_edge_back() {
    let Block::Graph(graph) = &open(MODULE).tab("flow", Some(2))[1] else { panic!() };
    let edges: Vec<_> = graph.edges.iter().map(|edge| (edge.from, edge.to, &*edge.label)).collect();
    assert_eq!((&*graph.nodes[0].title, &edges[..]), ("again", &[(0, 0, "p"), (0, 1, "")][..]));
}

#[test]
fn the_reference_is_searched_by_modifier() {
    let mut document = open(MODULE);
    assert!(document.reconfigure(&[("search".into(), ".shiftamt".into())].into()));
    assert_eq!(table(&document.tab("reference", None)), ["bfind{.shiftamt}.int32or64 d, a | PTX 2.0, sm_20"]);
}

#[test]
fn ptx_is_found_in_a_log_markdown_or_a_literal() {
    let literal = MODULE.lines().map(|line| format!("\"{line}\\n\"\n")).collect::<String>();
    let logged = MODULE.lines().map(|line| format!("[jit] {line}\n")).collect::<String>();
    for pasted in [format!("It fails:\n```ptx\n{MODULE}```\nWhy?"), format!("const char *ptx =\n{literal};"), logged] {
        let document = open(&pasted);
        let severities: Vec<_> = document.summary().diagnostics.iter().map(|one| one.severity).collect();
        assert_eq!(severities, [Severity::Note], "{pasted}");
        assert_eq!(&pasted[document.rows(1..2)[0].span.unwrap().range()], "add.u32 %r1, %r1, 1;");
    }
    let inline = open("asm(\"add.s32 %0, %1, %2;\" : \"=r\"(d) : \"r\"(a), \"r\"(b));");
    assert_eq!(inline.rows(0..9).iter().map(|row| &*row.text).collect::<Vec<_>>(), ["%0, %1, %2"]);
    assert_eq!(inline.complete(2), None);
}

#[test]
fn highlights_start_within_a_comment() {
    let text = "ret; /* a\nb */ ld.global.u32 %r1, [x];";
    let styles: Vec<_> = open(text).highlights(Span::new(10, text.len())).iter().map(|one| one.style).collect();
    assert_eq!(styles, [Style::Comment, Style::Opcode, Style::Modifier, Style::Type, Style::Register, Style::Register]);
}

#[test]
fn emitter_steps_show_the_stack_and_export_the_module() {
    let document = open(STEPS);
    let stacks: Vec<_> = document.rows(4..7).into_iter().map(|row| row.text).collect();
    assert_eq!(stacks, ["[%u64_0: u64, %u32_0: u32, %u32_0: u32]", "[%u64_0: u64, %u32_1: u32]", "[]"]);
    let module = String::from_utf8(document.export("ptx").unwrap().bytes).unwrap();
    assert_eq!(open(&module).summary().facts, ["5 instructions", "1 kernel", "PTX 7.0", "sm_80"]);
}

#[test]
fn emitted_code_leads_back_to_its_step() {
    let pasted = Pasted::read(STEPS, &Default::default()).unwrap();
    let steps: Vec<_> = pasted.module().instructions.iter().map(|one| &STEPS[pasted.outer(one.span).range()]).collect();
    assert_eq!(steps, ["push out", "push %tid.x", "op mul.lo", "store global", "store global"]);
    assert!(Pasted::read("kernel k\nop add", &Default::default()).is_err());
}

#[test]
fn resembles_ptx_and_nothing_else() {
    assert!([MODULE, STEPS, "fma.rn.f32 %f1, %f2, %f3, %f4;"].iter().all(|text| resemblance(text) >= 40));
    assert!(
        ["VERT\nDCL IN[0]\n", "def A : B<1> { let x.y = 1; }", "_ZGVdN8v_cosf"]
            .iter()
            .all(|text| resemblance(text) == 0)
    );
}

#[test]
fn mutated_texts_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = [
        "{", "}", "(", ")", "[", "]", ";", ",", ".", "::", "\n", "\r", "é", "\"", "/*", "//", "@", "|", "=", "<", "-",
        "_", "0", " .func ", ".entry", ".section", "\u{feff}",
    ];
    for round in 0..100 {
        let mut text = if round % 4 == 0 { STEPS } else { MODULE }.to_string();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..[4, 4, 200][round % 3]));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        let document = open(&text);
        let summary = document.summary();
        let spans = document.highlights(Span::new(0, text.len() + 9)).into_iter().map(|one| one.span);
        assert!(
            spans.chain(summary.diagnostics.iter().map(|one| one.span)).all(|span| text.get(span.range()).is_some()),
            "{text}"
        );
        assert_eq!(document.rows(0..u32::MAX).len(), summary.row_count as usize);
        let (at, row) = (random.u32(..text.len() as u32 + 9), random.u32(..9));
        let _ = (document.locate(at), document.hover(at), document.complete(at), document.definition(at));
        let _ = (
            document.inspect(row),
            document.tab("flow", Some(row)),
            document.tab("kernels", None),
            document.export("ptx"),
        );
    }
}
