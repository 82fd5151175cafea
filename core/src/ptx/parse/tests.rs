//! Tests of the parser.

use super::parse;
use crate::ptx::syntax::{Constant, InitialValue, LabelKind, Module, Name, OperandKind};
use alloc::{format, string::String, vec::Vec};

fn clean(text: &str) -> Module {
    let parsed = parse(text);
    assert_eq!(*parsed.diagnostics, []);
    parsed.value
}

/// For each name among the operands, the text from its declaration to the end of that line.
fn declarations(text: &str) -> Vec<String> {
    let module = clean(text);
    let declaration = |name| module.declaration_of(name).and_then(|span| text[span.start as usize..].lines().next());
    let names = module.operands.iter().filter_map(|operand| operand.kind.name());
    names.map(|name| declaration(name).unwrap_or("?").into()).collect()
}

#[test]
fn names_resolve_to_the_innermost_declaration() {
    let text = ".reg .b32 %r<9>;\n{ .reg .f32 %r<2>, %r7;\nadd.f32 %r1, %r5, %r7; }\nmov.b32 %r1, %r9;";
    assert_eq!(declarations(text), ["%r<2>, %r7;", "%r<9>;", "%r7;", "%r<9>;", "?"]);
}

#[test]
fn a_set_of_registers_that_was_just_used_can_be_hidden() {
    let line = "add.b32 %r1, %r2, %r10; // far enough from the end\n";
    let text =
        format!(".reg .b32 %r<11>;\n{line}{{ .reg .b32 %r<2>;\n{line}}} {line}{{ .reg .b32 %r2;\n{line}}} {line}");
    let outer = ["%r<11>;"; 3];
    let expected = [outer, ["%r<2>;", outer[1], outer[2]], outer, [outer[0], "%r2;", outer[2]], outer];
    assert_eq!(declarations(&text), expected.concat());
}

#[test]
fn a_label_further_on_hides_an_outer_one() {
    let text = "a: // outer\n{ bra a; bra b;\na: // inner\n} bra a;\nb: // last";
    assert_eq!(declarations(text), ["a: // inner", "b: // last", "a: // outer"]);
}

#[test]
fn constant_expressions_follow_c() {
    for (expression, value) in
        [("1+2*3", 7), ("-7/2", -3), ("1<<4|010", 24), ("-1>0U ? WARP_SZ : 0b1", 32), ("0xe+1", 15)]
    {
        let module = clean(&format!("mov.u32 a, {expression};"));
        let OperandKind::Constant(Constant::Integer { bits, .. }) = module.operands[1].kind else { panic!() };
        assert_eq!(bits as i64, value, "{expression}");
    }
}

#[test]
fn initialisers_know_the_position_of_each_scalar() {
    let module = clean(".global .u8 x; .global .u8 a[][3] = {{1}, {0xff00(generic(x)+4), 0xff00(0x1234)}};");
    let values = module.variables[1].initialiser.as_ref().unwrap();
    assert_eq!(module.variables[1].dimensions, [2, 3]);
    assert_eq!(values.iter().map(|value| value.position).collect::<Vec<_>>(), [0, 3, 4]);
    assert!(matches!(
        values[1].value,
        InitialValue::Address { name: Name::Variable(_), offset: 4, is_generic: true, byte: Some(1) }
    ));
    assert!(matches!(values[2].value, InitialValue::Constant(Constant::Integer { bits: 0x12, .. })));
}

#[test]
fn a_call_reaches_the_later_definition() {
    let text = ".func f();\n.entry k() { p: .callprototype _ (); call f; }\n.func f() { ret; }";
    assert_eq!(declarations(text), ["f() { ret; }"]);
    let aliased = ".func f(); .func g(); .alias g, f;\n.entry k() { call g; }\n.func f() { ret; }";
    assert_eq!(declarations(aliased), ["f() { ret; }"]);
    assert!(matches!(clean(text).labels[0].kind, LabelKind::Prototype(_)));
}

#[test]
fn a_half_typed_line_costs_only_itself() {
    for broken in ["add.s32 a,", "add.s32 a, b", "ld.u32 a, [b", "add.", "@", ".reg .b32", "mov.b64 a, {b, 1x};", "é"]
    {
        for line_end in ["\n", "\r\n", "\r"] {
            let parsed =
                parse(&[".entry k() {", "mov.u32 a, 1;", broken, "mul.lo.u32 a, a, a;", "ret;", "}"].join(line_end));
            let module = &parsed.value;
            let opcodes: Vec<_> = module.instructions.iter().map(|instruction| module.opcode(instruction)).collect();
            assert_eq!((parsed.diagnostics.len(), &opcodes[..]), (1, &["mov", "mul", "ret"][..]), "{broken}");
        }
    }
}

#[test]
fn each_limit_is_named() {
    for (start, repeated) in
        [("", "{"), ("mov.b32 a, ", "("), (".global .b8 a", "[1]"), (".entry k() {", "t: .branchtargets L<999>; {}")]
    {
        let problems = parse(&format!("{start}{}", repeated.repeat(300))).diagnostics;
        assert!(problems.iter().any(|problem| problem.message.contains("the limit of")), "{repeated}");
    }
}
