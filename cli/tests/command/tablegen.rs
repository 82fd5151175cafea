//! `opscope tablegen` in the place of `llvm-tblgen`.

use crate::Shell;

#[test]
fn includes_and_macros_give_records_and_a_make_rule() {
    let shell = Shell::new();
    let script = r#"mkdir inc; printf '#ifdef ON\nclass C<int n> { int N = n; }\n#endif\n' > inc/c.td
        echo 'include "c.td" def X : C<7>;' | opscope tablegen -Iinc -D ON -print-records -o=x.txt -d x.d
        cat x.d; tail -n 3 x.txt"#;
    assert_eq!(shell.output(script), "x.txt: inc/c.td\ndef X {\t// C\n  int N = 7;\n}\n");
    shell.refuses(r#"echo 'include "c.td"' | opscope tablegen"#, 1, "`-I`");
    shell.refuses("opscope tablegen -gen-emitter Isa.td", 2, "`--gen-emitter` needs llvm-tblgen");
}

#[test]
fn a_file_that_would_not_change_is_left_alone() {
    let shell = Shell::new();
    let is_rewritten = |change| {
        let write = "opscope tablegen Isa.td --write-if-changed -o out";
        let script = format!("{write}; {change}; touch -t 200001010000 out old; {write}; find out -newer old");
        !shell.output(&script).is_empty()
    };
    assert_eq!(["true", "echo >> out", ": > out"].map(is_rewritten), [false, true, true]);
}

#[test]
fn instructions_are_encoded_and_decoded() {
    let shell = Shell::new();
    assert_eq!(shell.output("opscope tablegen Isa.td --encode 'BEQ ra=R2 rb=3 offset=-36'"), "0xcd38\n");
    let lines = shell.output("opscope tablegen Isa.td --decode '38 cd' --decode 0x0002");
    assert_eq!(lines, "BEQ offset=92 rb=3 ra=2\nNOP | ADDI imm=0 ra=0 rd=0\n");
    shell.refuses("opscope tablegen Isa.td --decode 0xffff", 1, "no instruction matches");
}

#[test]
fn endless_recursion_is_refused_on_a_small_stack() {
    let text = "class F<int n> { int w = 0; int v = F<!add(n, 1)>.w; } def X : F<0>;";
    Shell::new().refuses(&format!("ulimit -s 1024; echo '{text}' | opscope tablegen"), 1, "recursion does not end");
}
