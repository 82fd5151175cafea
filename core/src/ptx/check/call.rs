//! The arguments and results of a call, against the function's parameters.

use super::Checker;
use crate::{
    ptx::{
        Space, abridged,
        isa::{Kind, Need},
        syntax::{Function, Instruction, LabelKind, Name, Operand, OperandKind, Prototype, Run, Variable},
    },
    source::{Diagnostic, Span},
};
use alloc::format;

impl Checker<'_> {
    pub(super) fn call(&mut self, function: &Function, instruction: &Instruction) {
        let operands = &self.module[instruction.operands];
        let Some((prototype, declaration)) = operands.iter().rev().find_map(|operand| self.prototype(operand)) else {
            return;
        };
        let list = |operands: &[Operand]| {
            operands
                .iter()
                .find(|operand| matches!(operand.kind, OperandKind::List(_)))
                .map_or(Run::default(), |list| list.kind.elements())
        };
        let lists = [
            (list(&operands[..1]), prototype.results, "result"),
            (list(&operands[1..]), prototype.parameters, "argument"),
        ];
        for (given, declared, noun) in lists {
            let (given, declared) = (&self.module[given], &self.module[declared]);
            let is_variadic = declared.last().is_some_and(|last| last.dimensions == [0]);
            if given.len() != declared.len() && !(is_variadic && given.len() + 1 == declared.len()) {
                let message =
                    format!("the {noun}s of this call number {}, and the function has {}", given.len(), declared.len());
                self.diagnostics
                    .push(Diagnostic::error(instruction.span, message).with_label(declaration, "declared here"));
                continue;
            }
            for (at, (operand, parameter)) in given.iter().zip(declared).enumerate() {
                let lanes = if parameter.lanes > 1 { parameter.lanes.into() } else { 0 };
                let need = Need { ty: parameter.ty, lanes, is_result: noun == "result", ..Need::new("", Kind::Value) };
                let role = || format!("{noun} {}", at + 1);
                if let Some(Name::Variable(symbol)) = operand.kind.name() {
                    let is_own = function.prototype.parameters.range().contains(&(symbol.variable.0 as usize));
                    let own = is_own.then_some("is a parameter of this function; copy it to a `.param` for the call");
                    let Some(problem) = own.or(passing_problem(&self.module[symbol.variable], parameter)) else {
                        continue;
                    };
                    let message = format!("{}, `{}`, {problem}", role(), abridged(&self.text[operand.span.range()]));
                    self.diagnostics.push(
                        Diagnostic::error(operand.span, message).with_label(parameter.specifiers, "the parameter"),
                    );
                } else if !parameter.dimensions.is_empty() && operand.kind.name() != Some(Name::Unknown) {
                    self.diagnostics
                        .push(Diagnostic::error(operand.span, format!("{} must be an array in `.param`", role())));
                } else if let Err(misfit) = self.fitter(function).operand(&need, operand)
                    && !(need.is_result && operand.kind == OperandKind::Sink)
                {
                    self.report(|checker| checker.explain_misfit(function, instruction, &role(), &need, misfit));
                }
            }
        }
    }

    /// Arguments and results are passed whatever a guard says, so ptxas takes no guard on a load or store of one.
    pub(super) fn guarded_access(&mut self, function: &Function, operands: &[Operand]) {
        for operand in operands {
            if let OperandKind::Address(Some(Name::Variable(symbol)), _) = operand.kind
                && self.fitter(function).is_for_call(symbol)
            {
                let message = "a load or store of a call's `.param` cannot have a guard";
                self.diagnostics.push(Diagnostic::error(operand.span, message));
            }
        }
    }

    /// The prototype that an operand of a call names, and where it is declared.
    fn prototype(&self, operand: &Operand) -> Option<(Prototype, Span)> {
        match operand.kind.name()? {
            Name::Function(id) => Some((self.module[id].prototype, self.module[id].name)),
            Name::Label(id) => match self.module[id].kind {
                LabelKind::Prototype(prototype) => Some((prototype, self.module[id].name)),
                LabelKind::CallTargets(targets) => self.module[targets]
                    .first()
                    .filter(|first| matches!(first.kind.name(), Some(Name::Function(_))))
                    .and_then(|first| self.prototype(first)),
                _ => None,
            },
            _ => None,
        }
    }
}

fn passing_problem(given: &Variable, parameter: &Variable) -> Option<&'static str> {
    if given.space != Space::Param {
        Some("is neither a register nor in `.param`")
    } else if given.bytes() != parameter.bytes() && parameter.dimensions != [0] {
        Some("is not the size of the parameter")
    } else if !given.dimensions.is_empty() && !parameter.dimensions.is_empty() {
        (given.alignment() != parameter.alignment() && parameter.dimensions != [0])
            .then_some("is not aligned as the parameter is")
    } else if given.dimensions.len() != parameter.dimensions.len()
        || !super::accepts_register(parameter.ty, given.ty, false)
    {
        Some("is not of the parameter's type")
    } else {
        None
    }
}
