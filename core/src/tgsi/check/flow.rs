//! Blocks, labels and the end of the program.

use super::{Checker, Place, Role};
use crate::{
    source::{Action, Diagnostic, Severity, Span},
    tgsi::{Dialect, Family, Instruction, Opcode},
};
use alloc::{format, string::String, vec::Vec};

/// An instruction with its number and its source.
#[derive(Clone, Copy)]
struct Step<'a> {
    it: &'a Instruction,
    number: u32,
    span: Span,
    /// The opcode and source of its block's start: the `IF` of an `ELSE`, or else its own.
    start: (Opcode, Span),
}

struct Flow<'a, 'c> {
    checker: &'c mut Checker<'a>,
    open: Vec<Step<'a>>,
    open_loops: usize,
    open_switches: usize,
    /// Whether instruction numbers can be trusted.
    is_whole: bool,
    has_noted_no_label: bool,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let shader = checker.shader;
    if shader.gaps.iter().any(|gap| gap.opcode.is_some_and(|opcode| opcode.shape().family == Family::Flow)) {
        return;
    }
    let is_whole = shader.gaps.is_empty();
    let mut flow =
        Flow { checker, open: Vec::new(), open_loops: 0, open_switches: 0, is_whole, has_noted_no_label: false };
    let (mut end, mut is_reported) = (None, false);
    let (mut calls, mut subroutines) = (Vec::new(), Vec::new());
    for (number, (it, span)) in (0..).zip(shader.instructions()) {
        let step = Step { it, number, span, start: (it.opcode, span) };
        if let Some(end) = end.filter(|_| flow.open.is_empty() && it.opcode != Opcode::Bgnsub && !is_reported) {
            let warning = Diagnostic::warning(span, "this never runs: only subroutines may follow `END`");
            flow.checker.diagnostics.push(warning.with_label(end, "the program ends here"));
            is_reported = true;
        }
        match it.opcode {
            Opcode::End => {
                flow.close_all();
                end = end.or(Some(span));
            }
            Opcode::Cal => calls.push(step),
            Opcode::Bgnsub => subroutines.push(number),
            _ => {}
        }
        flow.step(step);
    }
    flow.close_all();
    for call in calls.into_iter().filter(|_| is_whole) {
        let message = match call.it.label {
            None => "`CAL` needs the number of a `BGNSUB` as its label".into(),
            Some(label) if subroutines.binary_search(&label).is_err() => format!("instruction {label} is no `BGNSUB`"),
            _ => continue,
        };
        checker.report(Severity::Error, Place::part(call.span, Role::Label), message);
    }
    if end.is_none() {
        let last = shader.spans.last().into_iter().chain(shader.gaps.last().map(|gap| &gap.span)).chain(&shader.header);
        let last = last.max().copied().unwrap_or_default();
        let error = Diagnostic::error(last, "the shader has no `END`; it may be cut off");
        checker.diagnostics.push(checker.with_line(error, last, "END"));
    }
}

fn closer_of(opener: Opcode) -> Opcode {
    match opener {
        Opcode::Bgnloop => Opcode::Endloop,
        Opcode::Switch => Opcode::Endswitch,
        Opcode::Bgnsub => Opcode::Endsub,
        _ => Opcode::Endif,
    }
}

impl<'a> Flow<'a, '_> {
    fn step(&mut self, step: Step<'a>) {
        use Opcode::*;
        let opcode = step.it.opcode;
        let innermost = self.open.last().map(|open| open.it.opcode);
        match opcode {
            If | Uif | Bgnloop | Switch => self.push(step),
            Bgnsub => {
                self.close_all();
                self.push(step);
            }
            Else if matches!(innermost, Some(If | Uif)) => {
                let start = self.open[self.open.len() - 1].start;
                self.close(step);
                self.push(Step { start, ..step });
            }
            Endif | Endloop | Endswitch | Endsub if innermost.map(closer_of) == Some(opcode) => self.close(step),
            Else | Endif => self.misplaced(step, "no `IF` to belong to"),
            Endloop => self.misplaced(step, "no `BGNLOOP` to close"),
            Endswitch => self.misplaced(step, "no `SWITCH` to close"),
            Endsub => self.misplaced(step, "no `BGNSUB` to close"),
            Case | Default if innermost != Some(Switch) => self.misplaced(step, "no `SWITCH` directly around it"),
            Cont if self.open_loops == 0 => self.misplaced(step, "no loop around it"),
            Brk | Breakc if self.open_loops + self.open_switches == 0 => {
                self.misplaced(step, "no loop or `SWITCH` to leave")
            }
            _ => {}
        }
    }

    fn push(&mut self, step: Step<'a>) {
        self.open_loops += usize::from(step.it.opcode == Opcode::Bgnloop);
        self.open_switches += usize::from(step.it.opcode == Opcode::Switch);
        self.open.push(step);
    }

    fn pop(&mut self) -> Option<Step<'a>> {
        let step = self.open.pop()?;
        self.open_loops -= usize::from(step.it.opcode == Opcode::Bgnloop);
        self.open_switches -= usize::from(step.it.opcode == Opcode::Switch);
        Some(step)
    }

    fn error(&self, step: Step<'_>, message: String) -> Diagnostic {
        self.checker.problem(Severity::Error, Place::part(step.span, Role::Opcode), message)
    }

    fn misplaced(&mut self, step: Step<'_>, lack: &str) {
        let mut error = self.error(step, format!("this `{}` has {lack}", step.it.opcode));
        if let Some(open) = self.open.last() {
            error = error.with_label(open.span, "the innermost open block");
        }
        self.checker.diagnostics.push(error);
    }

    fn close_all(&mut self) {
        while let Some(open) = self.pop() {
            let (opcode, span) = open.start;
            let error = self.error(
                Step { span, ..open },
                format!("this `{opcode}` is left open: it has no `{}`", closer_of(opcode)),
            );
            self.checker.diagnostics.push(error);
        }
    }

    fn close(&mut self, closer: Step<'_>) {
        let Some(opener) = self.pop().filter(|_| self.is_whole) else { return };
        match opener.it.opcode {
            Opcode::Bgnloop => {
                self.label(opener, closer, true);
                self.label(closer, opener, true);
            }
            Opcode::If | Opcode::Uif | Opcode::Else => self.label(opener, closer, false),
            _ => {}
        }
    }

    /// Mesa's interpreter jumps by the labels of `IF` and `ELSE`. Nothing reads those of loops, which Mesa leaves at 0
    /// or sets one past the partner, and the other dialects read neither.
    fn label(&mut self, from: Step<'_>, to: Step<'_>, is_loop: bool) {
        let (opcode, label, right) = (from.it.opcode, from.it.label.unwrap_or(0), to.number);
        let is_read = !is_loop && self.checker.shader.dialect == Dialect::Mesa;
        if label == right || is_loop && label == right + 1 || label == 0 && (!is_read || self.has_noted_no_label) {
            return;
        }
        let (severity, message) = if label == 0 {
            self.has_noted_no_label = true;
            (
                Severity::Note,
                format!("without the label `:{right}`, softpipe jumps from this `{opcode}` to instruction 0"),
            )
        } else {
            let severity = if is_read { Severity::Error } else { Severity::Warning };
            (severity, format!("the label is {label}, but the matching `{}` is instruction {right}", to.it.opcode))
        };
        let written = self.checker.narrow(Place::part(from.span, Role::Label));
        let mut problem = Diagnostic::new(severity, written.unwrap_or(from.span), message);
        let action = match written {
            Some(span) => Action::replace(span, format!("{right}")),
            None => Action::replace(Span::at(from.span.end as usize), format!(" :{right}")),
        };
        if self.checker.text.is_some() {
            problem = problem.with_fix(format!("write `:{right}`"), action);
        }
        self.checker.diagnostics.push(problem.with_label(to.span, format!("instruction {right}")));
    }
}
