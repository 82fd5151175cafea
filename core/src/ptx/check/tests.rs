//! Tests of what the checker accepts and says. ptxas 13.5 gives the same verdict on each.

use crate::source::{Action, TextEdit};
use alloc::{format, string::String, vec::Vec};

fn kernel(header: &str, code: &str) -> String {
    let registers =
        ".reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<4>; .reg .pred %p<2>; .reg .u32 u; .reg .v2 .f32 v;";
    format!(
        "{header}\n.global .u32 g[4];\n.func (.reg .u32 r) f(.reg .u32 x) {{ ret; }}\n.entry k(.param .u64 p) {{ {registers}\n{code}\n}}"
    )
}

/// The text at fault, the message and the fixes. Each fix must give a module with no problem.
fn problems(text: &str) -> String {
    let describe = |problem: crate::source::Diagnostic| {
        for fix in &problem.fixes {
            let Action::Edit(edits) = &fix.action else { panic!("{fix:?}") };
            assert_eq!(*crate::ptx::check(&TextEdit::apply(text, edits)).diagnostics, [], "{}", fix.title);
        }
        let fixes: String = problem.fixes.iter().map(|fix| format!(" [{}]", fix.title)).collect();
        format!("{} <- {}{fixes}", &text[problem.span.range()], problem.message)
    };
    crate::ptx::check(text).diagnostics.into_iter().map(describe).collect::<Vec<_>>().join("\n")
}

fn check(code: &str, expected: &str) {
    assert_eq!(problems(&kernel(".version 7.0\n.target sm_75", code)), expected);
}

#[test]
fn accepts_what_ptxas_does_beyond_the_manual() {
    check("cvt.f32.s32.rn %f1, %r1; subc.sat.s32 u, u, 1; mov.f32 v.z, v.y; add.u64 %rd1, g+4, 1;", "");
    assert_eq!(problems(".version 1.4\n.target sm_10\n.entry k { .reg .f64 d; add.f64 d, d, d; }"), "");
    assert_eq!(problems(&kernel(".version 7.8\n.target sm_90", ".reg .b16 h; set.nan.bf16.bf16 h, h, h;")), "");
    check("ld.global.u8 %rd1, g[u+1]; st.v2.b32 [%rd1+-8], {%f1, %r1}; setp.eq.u32 _|%p1, u, WARP_SZ;", "");
}

#[test]
fn names_the_operand_its_type_and_the_conversion() {
    check(
        "add.s64 %rd2, %rd1, %r1;",
        "%r1 <- operand 3 of `add.s64` needs 64 bits (`.s64`), but `%r1` is 32 bits wide (`.b32`) [convert it with `cvt.s64.s32`]",
    );
    check(
        "@%p0 add.f32 u, %f1, %f2;",
        "u <- operand 1 of `add.f32` must be a `.f32` register, but `u` is `.u32` [convert it with `cvt.rzi.u32.f32`]",
    );
    check(
        "mul.f32 %f1, %f1, 2;",
        "2 <- operand 3 of `mul.f32` must be a `.f32` register or constant, but `2` is an integer [write `2.0`]",
    );
    check("bar.sync 16;", "16 <- operand 1 of `bar.sync` must be a `.u32` register or constant from 0 to 15, not `16`");
    check("ld.shared.u32 u, [g];", "[g] <- operand 2 of `ld.shared.u32` is in `.shared`, but `[g]` is in `.global`");
    check("ld.v4.f32 v, [g];", "v <- operand 1 of `ld.v4.f32` must be a vector of 4 `.f32`, but `v` has 2 elements");
    check(
        "add.u32 u, %tid.x, 1;",
        "%tid.x <- operand 2 of `add.u32`: only `mov` and an integer `cvt` can read a special register",
    );
    check("@u ret;", "u <- a guard must be a `.pred` register, but `u` is `.u32`");
    check("abs.f32 %f1;", "abs.f32 %f1; <- `abs.f32` takes 2 operands, not 1");
}

#[test]
fn offers_the_nearest_valid_mnemonics() {
    check(
        "mul.s32 u, u, u;",
        "mul.s32 <- there is no `mul.s32`: with these words the instruction is `mul.lo` or `mul.hi` [write `mul.lo.s32`] [write `mul.hi.s32`]",
    );
    check("ld.globl.u32 u, [g];", ".globl <- `ld` has no modifier `.globl` [write `ld.global.u32`] [write `ld.u32`]");
    check("add.ftz.s32 u, u, u;", ".ftz <- `.ftz` does not go with `add.s32` [write `add.s32`]");
    check(
        "cvt.f32.s32 %f1, u;",
        "cvt.f32.s32 <- `cvt.f32.s32` needs a further modifier: `.rn`, `.rz`, `.rm` or `.rp` [write `cvt.rn.f32.s32`] [write `cvt.rz.f32.s32`] [write `cvt.rm.f32.s32`]",
    );
    check(
        "popc.u32 u, u;",
        ".u32 <- `popc` has no form for `.u32`; its types are `.b32` and `.b64` [write `popc.b32`]",
    );
    check("MOV.U32 u, 1;", "MOV <- there is no instruction `MOV` [write `mov.u32`]");
}

#[test]
fn says_which_header_an_instruction_needs() {
    check(
        "ld.global.L2::128B.u32 u, [g];",
        ".L2::128B <- `.L2::128B` on `ld` needs `.version 7.4` or later [write `.version 7.4`]",
    );
    check(
        "wgmma.fence.sync.aligned;",
        "wgmma.fence.sync.aligned <- `wgmma.fence.sync.aligned` needs `.version 8.0` or later and `.target` `sm_90a` [write `.version 8.0` and `.target sm_90a`]",
    );
    check("vote.all.pred %p0, %p1;", "vote.all.pred <- `vote.all.pred` was withdrawn in PTX 6.4 for `sm_70` and later");
    assert_eq!(
        problems(&kernel(".version 7.0\n.target sm_90", "")),
        "sm_90 <- `sm_90` needs `.version 7.8` or later [write `.version 7.8`]"
    );
}

#[test]
fn undeclared_names_get_a_declaration() {
    check("mov.b32 %r7, 1;", "%r7 <- `%r7` is not declared [declare `%r<8>`]");
    check("mov.u32 u, %tidd.x;", "%tidd <- `%tidd` is not declared [write `%tid`]");
    check("mov.f64 total, 1.0;", "total <- `total` is not declared [add `.reg .f64 total;`]");
}

#[test]
fn calls_and_declarations() {
    check("call (u), f, (1);", "");
    check(
        "call (u), f, (u, u);",
        "call (u), f, (u, u); <- the arguments of this call number 2, and the function has 1",
    );
    check("call (u), f, (%rd1);", "%rd1 <- argument 1 needs 32 bits (`.u32`), but `%rd1` is 64 bits wide (`.b64`)");
    check(".local .u32 a = 1;", "a <- `a` cannot have an initial value: only `.global` and `.const` can");
    check(
        ".reg .bf16 h;",
        ".bf16 <- `.bf16` exists only in instructions, not as the type of a variable [write `.b16`]",
    );
}

#[test]
fn bare_lines_are_an_excerpt_but_a_bare_kernel_is_not() {
    assert!(!crate::ptx::check("sqrt.approx.f32.ftz %f4, %f3;\n@%p1 bra END;").diagnostics.has_errors());
    assert!(problems(".entry k() { ret; }").starts_with(" <- a module starts with `.version` and `.target` [add"));
    assert_eq!(problems(""), " <- there is no PTX here: a module starts with `.version`");
}

#[test]
fn reads_what_the_newest_compilers_write() {
    let text = r#".version 9.5
        .target sm_107a
        .file 1 "k.tile"
        .entry k() .language "tile ir", 3 .minperctamemory 64 {
            .reg .b32 %r<9>; .reg .b64 a; .reg .f32 f;
            table: .branchtargets done, case<2>;
            .loc 1 1 1 .loc_intermediate 1 2 3
            case0: mov.u32 %r0, %perctamemorysize; brx.idx %r0, table;
            case1: spcompress.b8.b2.sp::2:4.x2 {%r0}, {%r1, %r2}, {%r3, %r4, %r5, %r6}, %r7;
            spdecompress.b16.b4.sp::1:4.x2 {%r0, %r1, %r2, %r3}, {%r4}, {%r5};
            st.global.v8.f32 [a], {f, _, f, f, f, f, f, f};
            mma.sp.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {f, f, f, f}, {%r0, %r1}, {%r2, %r3}, {f, f, f, f}, {%r4}, 0;
            done: trace.mark 1;
        }
        .metadata_section { .metadata_domain 1 .metadata 1 { "event", .b32 0 } }
        .nv_intermediate_source_section { .code_block { .ir_name: "TileIR" .sourceFileName: 1 .source_begin"#;
    let text = format!("{text}\n  # not PTX: {{ \" /*\n.source_end\n}} }}\n");
    assert_eq!(problems(&text), "");
    assert!(crate::ptx::format(&text).unwrap().contains(".source_begin\n  # not PTX: { \" /*\n.source_end\n\t}"));
    let changed = |from, to| problems(&text.replace(from, to));
    assert_eq!(changed("<2>", "<3>"), "case<3> <- `case<3>` stands for a label that this function does not have");
    assert!(changed(".minperctamemory 64", "").ends_with("a kernel needs `.minperctamemory` to read this register"));
    assert!(
        changed("{%r4}, {%r5}", "{%r4}, {%r5, %r6}").ends_with("a vector of 1 `.b32`, but `{%r5, %r6}` has 2 elements")
    );
    let unended = crate::ptx::check(&text.replace(".source_end", "")).diagnostics;
    assert_eq!(unended[0].message, "no line after this holds only `.source_end`");
}

#[test]
fn declarations_of_one_function_must_agree() {
    let module = |code| problems(&format!(".version 8.0 .target sm_80 {code}"));
    assert_eq!(module(".visible .func f(); .func g(); .alias g, f; .func f() { ret; }"), "");
    assert_eq!(module(".extern .func f(); .func f() { ret; }"), "f <- this function was declared with another linkage");
    assert_eq!(module(".func f() { ret; } .func f();"), "f <- `f` is declared twice");
    assert_eq!(
        module(".func f(.reg .b32 a) { ret; } .func g(); .alias g, f;"),
        "g <- this alias does not take and return what its function does"
    );
    assert_eq!(
        module(".entry k(.param .b8 a, .param .b64 b[544]) { ret; }"),
        "k <- a kernel with over 4352 bytes of parameters needs `.version 8.1` or later [write `.version 8.1`]"
    );
}
