//! The language through the page's eyes.

use super::*;
use crate::{source::TextEdit, vfabi::mangle::tests::random_name};

fn open(text: &str, settings: &[(&str, &str)]) -> Box<dyn Document> {
    let settings = settings.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    (LANGUAGE.open)(Input { text: text.into(), settings, ..Input::default() })
}

fn code(blocks: &[Block]) -> Vec<&str> {
    blocks.iter().filter_map(|block| if let Block::Code(code) = block { Some(&**code) } else { None }).collect()
}

fn applied(text: &str, action: &Action) -> String {
    let Action::Edit(edits) = action else { panic!("{action:?}") };
    TextEdit::apply(text, edits)
}

#[test]
fn a_log_has_a_row_for_each_symbol() {
    let text = "é `_ZGVdN8v_cosf'\r\n_ZGV1x\r\n_ZGVbK4v_f _ZGVbN4l-2_f";
    let document = open(text, &[]);
    let summary = document.summary();
    assert_eq!(summary.facts, ["2 names", "1 bad name", "1 guard variable"]);
    let problems: Vec<_> = summary.diagnostics.iter().map(|d| (d.severity, &text[d.span.range()])).collect();
    assert_eq!(problems, [(Severity::Note, "_ZGV1x"), (Severity::Error, "K"), (Severity::Note, "l-2")]);
    assert!(applied(text, &summary.diagnostics[2].fixes[0].action).ends_with("_ZGVbN4ln2_f"));
    let rows: Vec<_> = document.rows(0..9).iter().map(|row| format!("{} {}", row.number, row.kind)).collect();
    assert_eq!(rows, ["1 AVX2", "2 guard variable", "3 bad name", "3 SSE2"]);
}

#[test]
fn parts_hover_and_focus_agree() {
    let text = "U _ZGVbM4ua16l_f@V1";
    let document = open(text, &[]);
    let Block::Parts(parts) = &document.inspect(0)[0] else { panic!() };
    let texts: Vec<_> = parts.iter().map(|part| &text[part.span.unwrap().range()]).collect();
    assert_eq!(texts, ["_ZGV", "b", "M", "4", "u", "a16", "l", "_", "f", "V1"]);
    assert_eq!(document.locate(11), Some(Focus { row: 0, span: parts[5].span.unwrap() }));
    assert_eq!(document.hover(11).unwrap().text, "`a16`: Parameter 0 points to a multiple of 16 bytes.");
    assert_eq!(document.locate(0), None);
}

#[test]
fn a_maths_function_needs_no_typing() {
    assert_eq!(
        code(&open("_ZGVsMxv_cosf", &[]).inspect(0)),
        [
            "#pragma omp declare simd inbranch\nfloat cosf(float x);",
            "svfloat32_t _ZGVsMxv_cosf(svfloat32_t x, svbool_t mask);"
        ]
    );
}

#[test]
fn a_cxx_name_needs_only_its_return_type() {
    let blocks = open("_ZGVbN2l16v__Z1fPdl", &[("signature._Z1fPdl", "double")]).inspect(0);
    assert_eq!(
        code(&blocks),
        [
            "#pragma omp declare simd simdlen(2) notinbranch linear(p0:2)\ndouble f(double *p0, long p1);",
            "__m128d _ZGVbN2l16v__Z1fPdl(double *p0, __m128i p1);"
        ]
    );
}

#[test]
fn the_form_builds_and_inserts_a_name() {
    let with = |field: &str, value| {
        let key = format!("build._ZGVbM4ua16ln2_f.{field}");
        open("log", &[("build", "_ZGVbM4ua16ln2_f"), (&key, value)]).tab("build", None)
    };
    assert_eq!(code(&with("isa", "e"))[0], "_ZGVeM4ua16ln2_f");
    assert_eq!(code(&with("count", "3"))[0], "_ZGVbM4ua16ln2v_f");
    assert_eq!(code(&with("1.kind", "R"))[0], "_ZGVbM4ua16R_f");
    assert!(matches!(with("1.step", "two").last(), Some(Block::Notice(Tone::Error, text)) if text.contains("`two`")));
    let blocks = with("vlen", "8");
    let insert = blocks.iter().find_map(|block| if let Block::Button(_, action) = block { Some(action) } else { None });
    assert_eq!(applied("log", insert.unwrap()), "log\n_ZGVbM8ua16ln2_f\n");
}

#[test]
fn a_text_without_names_says_why() {
    let messages = |text| open(text, &[]).summary().diagnostics.iter().map(|d| d.message.clone()).collect::<Vec<_>>();
    assert_eq!(messages(" ZGVbN4v_f\n"), ["expected the prefix `_ZGV`, found `Z`"]);
    assert_eq!(messages("two words"), ["no name was found: each starts with `_ZGV`"]);
    assert!(messages("\n").is_empty());
}

#[test]
fn a_flood_of_guard_variables_leaves_room_for_errors() {
    let summary = open(&("_ZGV1x\n".repeat(2000) + &"_ZGVb\n".repeat(2000)), &[]).summary();
    assert_eq!(summary.facts, ["0 names", "2000 bad names", "2000 guard variables"]);
    assert_eq!(summary.diagnostics[MAX_NOTES].severity, Severity::Error);
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = fastrand::Rng::with_seed(11);
    let alphabet: Vec<_> = "_ZGVNMELSPxvlsnau0129()[]<>*&,@-. \n\"é’".chars().collect();
    for round in 0..1500 {
        let original = if round % 4 == 0 { "_ZGVZN2ns1fEPKcS1_E1x".into() } else { random_name(&mut rng) };
        let [text, signature] = [&*original, "const short f(struct s *a, double &b, char c[2])"].map(|text| {
            let mut chars: Vec<_> = text.chars().collect();
            for _ in 0..rng.usize(..3) {
                let at = rng.usize(..chars.len());
                chars.splice(at..at + rng.usize(..2), rng.choice(&alphabet).filter(|_| rng.bool()).copied());
            }
            String::from_iter(chars)
        });
        if let Err(fault) = demangle(&text) {
            assert!(text.get(fault.diagnostic(&text).span.range()).is_some(), "{text}");
        }
        let document = open(&text, &[("signature.f", &signature), ("build", &text)]);
        let rows = document.rows(0..u32::MAX);
        assert_eq!(rows.len() as u32, document.summary().row_count);
        let highlights = document.highlights(Span::new(0, text.len()));
        assert!(highlights.is_sorted_by(|a, b| a.span.end <= b.span.start), "{text}");
        assert_eq!(document.inspect(0).is_empty(), rows.is_empty());
        document.hover(rng.u32(..40));
        if round % 10 == 0 {
            document.tab("build", Some(0));
        }
    }
}
