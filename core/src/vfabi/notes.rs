//! What there is to say about a valid name: forms that LLVM refuses or misreads, and steps that make no sense.

use super::{Isa, Kind, Length, Name, Parameter};
use crate::source::{Action, Diagnostic, Severity, Span};
use alloc::{format, string::String, vec::Vec};
use core::cell::LazyCell;

/// The notes and warnings on a name. Their spans count from its start.
pub fn notes(name: &Name) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    if name.isa == Isa::Unknown {
        let letter = name.slice(name.spans.isa);
        notes.push(note(name.spans.isa, format!("`{letter}` is not an instruction set that LLVM 22 knows")));
    }
    if name.vlen == Length::Scalable && !matches!(name.isa, Isa::Sve | Isa::Rvv) {
        let message = "LLVM 22 refuses a scalable length except for SVE (`s`) and RISC-V (`r`); LLVM 14 accepted it";
        notes.push(note(name.spans.vlen, message));
    }
    if name.parameter_count == 0 {
        let message = "LLVM 22 refuses a name without parameters, though GCC and Clang emit it for `f(void)`";
        notes.push(note(name.spans.vlen, message));
    }
    // Made on first need: most names have no run-time step.
    let kinds = LazyCell::new(|| name.parameters().map(|parameter| parameter.kind).collect::<Vec<_>>());
    for parameter in name.parameters() {
        notes.extend(on_spelling(name.slice(parameter.span), parameter));
        if parameter.kind.has_position() {
            notes.extend(on_position(&kinds, parameter));
        }
    }
    notes
}

fn note(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Note, span, message)
}

fn on_spelling(token: &str, Parameter { kind, step_or_position, span, .. }: Parameter) -> Option<Diagnostic> {
    let (message, modern) = if kind == Kind::Uniform && token.len() > 1 {
        ("LLVM 22 refuses a position after `u`, which only LLVM 10 read", "u".into())
    } else if token.starts_with('s') {
        ("LLVM 22 refuses this run-time step, which Clang 14 wrote without its `l`", format!("l{token}"))
    } else if token.contains('-') {
        ("the ABI negates a step with `n`; Clang 14 wrote `-`, which LLVM 22 still reads", token.replace('-', "n"))
    } else if step_or_position.abs() > i32::MAX.into() {
        let message = format!("LLVM 22 misreads this step as {}: it overflows an `int`", step_or_position.signum());
        return Some(note(span, message).with_note("GCC writes a negative step of an unsigned type like this"));
    } else {
        return None;
    };
    Some(note(span, message).with_fix(format!("write `{modern}`"), Action::replace(span, modern)))
}

fn on_position(kinds: &[Kind], Parameter { step_or_position, span, .. }: Parameter) -> Option<Diagnostic> {
    let problem = match kinds.get(step_or_position as usize) {
        Some(Kind::Uniform) => return None,
        Some(_) => "which is not uniform",
        None => "which does not exist",
    };
    Some(Diagnostic::warning(span, format!("the step is in parameter {step_or_position} (from 0), {problem}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vfabi::demangle;

    #[test]
    fn each_doubtful_form_has_one_note_at_its_place() {
        for (text, place, words) in [
            ("_ZGVqN2v_f", "q", "not an instruction set"),
            ("_ZGVnNxv_f", "x", "refuses a scalable"),
            ("_ZGVbN4_f", "4", "without parameters"),
            ("_ZGVbN4u0_f", "u0", "only LLVM 10"),
            ("_ZGVbN4us0_f", "s0", "without its `l`"),
            ("_ZGVbN4l-2_f", "l-2", "negates a step with `n`"),
            ("_ZGVbN4ln2147483648_f", "ln2147483648", "misreads this step as -1"),
            ("_ZGVbN4vls0_f", "ls0", "not uniform"),
            ("_ZGVbN4ls1_f", "ls1", "does not exist"),
        ] {
            let [note] = &notes(&demangle(text).unwrap())[..] else { panic!("{text}") };
            assert_eq!(&text[note.span.range()], place);
            assert!(note.message.contains(words), "{}", note.message);
        }
        assert_eq!(notes(&demangle("_ZGVsMxul2147483647ls0_f").unwrap()), []);
    }
}
