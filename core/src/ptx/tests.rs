//! Pins the whole state of an instruction from each family.

use super::{Presence, check};
use alloc::{format, string::String, vec::Vec};

/// Guard, opcode and modifiers; affixes, with defaults in brackets; operands, with `>` before those written;
/// destination; signature; requirement.
fn state(code: &str) -> String {
    let checked = check(code);
    assert!(!checked.diagnostics.has_errors(), "{:?}", checked.diagnostics);
    let state = checked.value.state(code, 0).unwrap();
    let guard = state.guard.map(|guard| format!("{}={} ", &code[guard.span.range()], !guard.is_negated));
    let modifiers: String = state.modifiers.iter().map(|modifier| format!("+{}", modifier.letters)).collect();
    let affixes = state.affixes.iter().map(|affix| match affix.presence {
        Presence::Written(_) => format!("{}: {}", affix.role.name(), affix.word),
        Presence::Default => format!("({}: {})", affix.role.name(), affix.word),
        Presence::Absent => format!("(no {})", affix.word),
    });
    let operands = state.operands.iter().map(|operand| {
        let ty = operand.ty.map(|ty| format!("{ty}")).or(operand.space.map(|space| format!("{space}")));
        let lanes = if operand.lanes > 1 { format!("*{}", operand.lanes) } else { String::new() };
        format!("{}{}{}{lanes}", if operand.is_written { ">" } else { "" }, operand.role, ty.unwrap_or_default())
    });
    [
        format!("{}{}{modifiers}", guard.unwrap_or_default(), state.opcode),
        affixes.collect::<Vec<_>>().join(", "),
        operands.collect::<Vec<_>>().join(" "),
        state.destination().map_or("none", |operand| &code[operand.syntax.span.range()]).into(),
        format!("{}", state.signature),
        format!("{}", state.requirement),
    ]
    .join("\n")
}

#[test]
fn the_state_of_each_family() {
    for case in include_str!("states.txt").replace('\r', "").split("\n\n") {
        let (code, expected) = case.trim_end().split_once('\n').unwrap();
        assert_eq!(state(code), expected, "{code}");
    }
}

#[test]
fn the_sentence_on_an_operand_has_its_sign_and_selector() {
    let code = "vmad.s32.u32.u32 d, -a.b1, b, c;";
    let checked = check(code).value;
    let parts = checked.state(code, 0).unwrap().parts(code, &checked.module, 0);
    assert_eq!(parts[5].meaning, "the first source, read as `.u32`, only byte 1, negated");
}
