//! What errors say, and that bad input ends.

use super::*;
use crate::source::{Action, Diagnostics, LineIndex, TextEdit};
use alloc::format;

/// Compares all problems, each as `line: message`, with its labels, notes and fixes below it.
fn check(text: &str, expected: &str) {
    let (lines, mut shown) = (LineIndex::new(text), Vec::new());
    for problem in run(text).diagnostics {
        shown.push(format!("{}: {}", lines.line(problem.span.start), problem.message));
        shown.extend(
            problem.labels.iter().map(|label| format!("  {}: {}", lines.line(label.span.start), label.message)),
        );
        shown.extend(
            problem.notes.iter().chain(problem.fixes.iter().map(|fix| &fix.title)).map(|note| format!("  {note}")),
        );
    }
    assert_eq!(shown.join("\n"), expected);
}

#[test]
fn an_error_is_at_its_cause_with_the_chain_that_led_there() {
    check(
        "class A<int n> {\n int v = !div(8, n); }\nmulticlass M<int n> {\n foreach i = [1, 2] in\n def x#i\n : A<!sub(n, i)>; }\ndefm m : M<2>;",
        "2: `!div(8, 0)` divides by zero
  6: through the class `A`
  5: in `mx2`
  4: with `i` = `2`
  7: in this use of the multiclass `M`",
    );
}

#[test]
fn a_value_that_is_stuck_says_why() {
    let stuck = |why| format!("1: the value of `b` in `X` cannot be worked out\n  1: in `X`\n  {why}");
    check("def X { int a; int b = !add(a, 1); }", &stuck("`a` has no value, or one that depends on itself"));
    check("def X { bits<2> b = 4; }", &stuck("`4` of type `int` does not fit the type `bits<2>`"));
    check("defvar l = [1]; def X { int b = l[1]; }", &stuck("`[1][1]` reaches outside the list"));
}

#[test]
fn each_fault_is_reported_once_and_its_consequences_not_at_all() {
    check(
        "class A<int n> { int v = n int w = 2; }\ndef X : B { let q = r; }\ndefvar z = 1 +;\ndef Y : A<z> { int u = X.q; }\ndef Z : A<1> { let w = \"s\"; let u = 1; }",
        "1: expected `;`, found the keyword `int`
  add `;`
2: there is no class `B`
3: expected `;`, found `+`
  add `;`
5: `w` has the type `int`, and cannot take `\"s\"` of type `string`
5: `Z` has no field `u`
  `let` only overrides a field that exists; a new one is declared with its type",
    );
}

#[test]
fn fixes_mend_the_text() {
    for text in [
        "class U { int Lanes; } def W : U { let Lane = 8; }",
        "def X { int a = !mull(1, 2); }",
        "def X {};",
        "  bits<3> dst;\n",
    ] {
        let Action::Edit(edits) = &run(text).diagnostics[0].fixes[0].action else { panic!("{text}") };
        assert_eq!(*run(&TextEdit::apply(text, edits)).diagnostics, [], "{text}");
    }
}

#[test]
fn the_first_of_equally_near_names_is_suggested() {
    let names: String = ('a'..='y').map(|last| format!("defvar list_{last} = 1;")).collect();
    check(&(names + "defvar b = list_z;"), "1: `list_z` is not defined\n  write `list_a`");
}

#[test]
fn lines_from_a_body_are_told_where_they_belong() {
    check(
        "bit b;\nlet a = b;",
        "1: a field's declaration belongs inside the braces of a `class` or `def`
  put these lines in a class
2: a `let` without `in` belongs inside the braces of a `class` or `def`",
    );
}

#[test]
fn what_would_not_end_is_refused_by_its_limit() {
    let diamonds: String =
        (0..20).map(|n| format!("class B{n} : A{n}; class C{n} : A{n}; class A{} : B{n}, C{n};", n + 1)).collect();
    let cases = [
        ("class F<int n> { int w = 0; int v = F<!add(n, 1)>.w; } def X : F<0>;", "recursion does not end"),
        ("class F<int n> { list<F> v = !foreach(x, [n], F<x>); } def X : F<0>;", "recursion does not end"),
        ("include \"self.td\"", "levels deep"),
        ("class A; class B : A; class A : B;", "inherit from itself"),
        ("foreach i = 0...4000000000 in def X#i;", "longer than"),
        ("foreach i = 0...9999 in foreach j = 0...9999 in def X#i#j;", "records"),
        (
            r#"defvar s = !foldl("x", !range(22), t, i, t # t); foreach i = 0...9999 in def { int n = !find(s, "x", i); }"#,
            "one statement",
        ),
        ("def X { bits<4000000000> a; }", "wider than"),
        ("def X { dag a = !foldl((? 1), !range(60), s, i, (? s, s)); }", "parts"),
        ("def X { dag a = !foldl((? 1), !range(9999), s, i, (? s)); }", "nested deeper"),
        ("defvar a = !subst(\"\", \"a\", \"b\");", "empty string"),
        (&format!("class A; def {0} : A; defvar l = !listsplat({0}, 999999);", "N".repeat(999)), "parts"),
        (&format!("defvar a = {};", "[".repeat(9999)), "nested deeper"),
        (&"if 1 then ".repeat(9999), "nested deeper"),
        (&format!("class A0; {diamonds}"), "superclasses"),
    ];
    for (text, part) in cases {
        let diagnostics = run_deep(text);
        assert!(diagnostics.first().is_some_and(|error| error.message.contains(part)), "{text:.99}: {diagnostics:?}");
    }
}

/// AMDGPU builds its register tuples in this way, 32 calls deep.
#[test]
fn the_limit_on_recursion_is_above_real_use() {
    let text = "class Names<int n> {
          int next = !add(n, 1);
          list<string> all = !if(!le(n, 280), !listconcat([\"v\" # n], Names<next>.all), []);
        }
        def X { list<string> names = Names<0>.all; }";
    assert_eq!(*run_deep(text), []);
    // What stands around a recursion shares its stack.
    let in_brackets = text.replace("Names<0>.all", &format!("{}Names<0>.all{}", "!tail(".repeat(99), ")".repeat(99)));
    for nested in [in_brackets, text.replace("def X", &format!("{}def X", "if 1 then ".repeat(150)))] {
        assert!(run_deep(&nested)[0].message.contains("recursion does not end"));
    }
}

#[test]
fn a_loop_that_a_test_keeps_short_is_not_taken_for_a_long_one() {
    let text = "foreach i = 0...9999 in if !eq(i, 0) then foreach j = 0...999 in def X#j;";
    assert_eq!(run(text).value.listed.len(), 1000);
}

#[test]
fn a_search_that_runs_out_of_steps_gives_no_answer() {
    let text = format!("def X {{ bit b = !match(\"{}y\", \"x*y\"); }}", "x".repeat(2000));
    let (main, options) =
        (File { name: "a.td".into(), text: text.into() }, Options { max_steps: 1000, ..Options::default() });
    let diagnostics = evaluate(main, &options, &mut |_, _| unreachable!()).diagnostics;
    assert_eq!(diagnostics[0].message, "the evaluation does not end within the limit of 1000 steps");
}

/// Unoptimised frames are several times the size of the page's.
fn run_deep(text: &str) -> Diagnostics {
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, || run(text).diagnostics).unwrap().join().unwrap())
}

#[test]
fn a_flood_of_errors_stops_early() {
    for line in ["def X : Nope;\n", "include \"nope.td\"\n", "#endif\n", "def X {};"] {
        let diagnostics = run(&line.repeat(10_000)).diagnostics;
        assert!(diagnostics.len() < 110 && diagnostics.last().unwrap().message.starts_with("the rest is not read"));
    }
}
