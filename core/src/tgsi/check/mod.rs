//! What is wrong with a shader that assembles.
//!
//! - `registers`: undeclared and twice-declared registers, writes to read-only files, reads before any write.
//! - `flow`: unbalanced blocks, labels that miss, no `END`, code after it.
//! - here: opcodes and properties in the wrong stage.
//! - `virgl`: what virglrenderer refuses or drops after parsing.
//!
//! A rule that a faulty statement could set off wrongly is left out while there is one.

mod flow;
mod registers;
mod virgl;

use super::{
    parse::{Mark, Role, Slot},
    *,
};
use crate::source::{Action, Diagnostic, Diagnostics, Severity, Span};
use alloc::{format, string::String};

/// Finds the faults of a shader that the parser lets through. An excerpt has none.
pub fn check(shader: &Shader) -> Diagnostics {
    check_in(shader, None)
}

/// The same with narrower spans and with fixes, given the text that the shader was parsed from.
pub(super) fn check_in(shader: &Shader, text: Option<&str>) -> Diagnostics {
    let mut checker = Checker { shader, text, diagnostics: Diagnostics::default() };
    if shader.header.is_some() {
        flow::check(&mut checker);
        checker.stages();
        if shader.dialect == Dialect::Virgl {
            virgl::check(&mut checker);
        }
        registers::check(&mut checker);
    }
    checker.diagnostics.sort();
    checker.diagnostics
}

struct Checker<'a> {
    shader: &'a Shader,
    text: Option<&'a str>,
    diagnostics: Diagnostics,
}

/// A part of the statement with this span.
#[derive(Clone, Copy)]
struct Place(Span, Slot, Role);

impl Place {
    fn operand(statement: Span, number: usize) -> Self {
        Self(statement, Slot::Operand(number as u8), Role::Operand)
    }

    fn part(statement: Span, role: Role) -> Self {
        Self(statement, Slot::Statement, role)
    }
}

impl Checker<'_> {
    /// The span of a part, if there is text and the problem will be shown.
    fn narrow(&self, Place(statement, slot, role): Place) -> Option<Span> {
        let marks = Mark::all(self.text.filter(|_| !self.diagnostics.is_full())?, statement, self.shader);
        marks.iter().find(|mark| (mark.slot, mark.role) == (slot, role)).map(|mark| mark.span)
    }

    fn problem(&self, severity: Severity, place: Place, message: String) -> Diagnostic {
        Diagnostic::new(severity, self.narrow(place).unwrap_or(place.0), message)
    }

    fn report(&mut self, severity: Severity, place: Place, message: String) {
        self.diagnostics.push(self.problem(severity, place, message));
    }

    /// Offers to put a new line after the statement at `after`.
    fn with_line(&self, diagnostic: Diagnostic, after: Span, line: &str) -> Diagnostic {
        let action = Action::replace(Span::at(after.end as usize), format!("\n{line}"));
        if self.text.is_some() { diagnostic.with_fix(format!("add `{line}`"), action) } else { diagnostic }
    }

    fn stages(&mut self) {
        use Stage::*;
        let shader = self.shader;
        for (statement, &span) in shader.statements.iter().zip(&shader.spans) {
            let (severity, role, name, stages): (_, _, _, &[Stage]) = match *statement {
                Statement::Instruction(Instruction { opcode, .. }) => {
                    let stages: &[Stage] = match (opcode.shape().family, opcode.shape().components) {
                        (Family::Fragment, Components::Each) => &[Fragment, Compute],
                        (Family::Fragment, _) => &[Fragment],
                        (Family::Geometry, _) => &[Geometry],
                        _ if opcode == Opcode::Barrier => &[Compute, TessControl],
                        _ => continue,
                    };
                    (Severity::Error, Role::Opcode, opcode.name(), stages)
                }
                Statement::Property(Property { name, .. }) => {
                    let stages: &[Stage] = match name.name().split('_').next() {
                        Some("FS") => &[Fragment],
                        Some("GS") => &[Geometry],
                        Some("VS") => &[Vertex],
                        Some("CS") => &[Compute],
                        Some("TCS" | "TES") => &[TessControl, TessEvaluation],
                        _ => continue,
                    };
                    (Severity::Warning, Role::Property, name.name(), stages)
                }
                _ => continue,
            };
            if !stages.contains(&shader.stage) {
                let right =
                    stages.iter().map(|stage| format!("`{stage}`")).collect::<alloc::vec::Vec<_>>().join(" and ");
                let message = format!("`{name}` is for {right} shaders, and this is a `{}` shader", shader.stage);
                self.report(severity, Place::part(span, role), message);
            }
        }
    }
}

#[cfg(test)]
mod tests;
