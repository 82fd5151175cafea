//! Checks a module as ptxas does, and finds the form of each instruction.

mod call;
mod declaration;
mod fit;
mod header;
mod mismatch;
mod mnemonic;

#[cfg(test)]
mod tests;

pub(super) use fit::{accepts_constant, accepts_negations, accepts_register, accepts_selector};
pub(super) use mnemonic::explain_mnemonic;

use super::{
    isa::{self, Form},
    syntax::{Function, Instruction, Module},
};
use crate::source::{Diagnostic, Diagnostics, Parsed};
use alloc::{vec, vec::Vec};
use core::ops::Range;
use fit::Fitter;
use header::Platform;

/// A module whose instructions have been matched against the instruction set.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The syntax tree.
    pub module: Module,
    forms: Vec<Form>,
    /// For each instruction, its index in `forms`.
    chosen: Vec<u32>,
}

/// Past so many problems, nobody reads suggestions, and looking for them would take most of the time.
const MOST_PROBLEMS_WITH_SUGGESTIONS: usize = 50;

const NO_FORM: u32 = u32::MAX;

impl Checked {
    /// The form that an instruction has, or comes nearest to if its operands are wrong.
    pub(super) fn form(&self, instruction: usize) -> Option<&Form> {
        self.forms.get(*self.chosen.get(instruction)? as usize)
    }
}

/// Parses a module, or an excerpt of one, and checks it.
pub fn check(text: &str) -> Parsed<Checked> {
    let Parsed { value: module, mut diagnostics } = super::parse(text);
    let platform = header::check(text, &module, &mut diagnostics);
    let mut checker = Checker {
        text,
        module: &module,
        platform,
        diagnostics,
        forms: Vec::new(),
        candidates: Vec::new(),
        is_allowed: Vec::new(),
    };
    checker.declarations();
    checker.candidates = module.mnemonics.iter().map(|mnemonic| checker.add_forms(mnemonic)).collect();
    let mut chosen = vec![NO_FORM; module.instructions.len()];
    for function in &module.functions {
        for at in function.body.map_or(0..0, |body| body.instructions.range()) {
            chosen[at] = checker.instruction(function, &module.instructions[at]);
        }
    }
    let Checker { forms, mut diagnostics, .. } = checker;
    diagnostics.sort();
    Parsed { value: Checked { module, forms, chosen }, diagnostics }
}

struct Checker<'a> {
    text: &'a str,
    module: &'a Module,
    platform: Platform,
    diagnostics: Diagnostics,
    forms: Vec<Form>,
    /// For each mnemonic, its forms.
    candidates: Vec<Range<usize>>,
    /// For each form, whether the module's version and target have it.
    is_allowed: Vec<bool>,
}

impl Checker<'_> {
    fn add_forms(&mut self, mnemonic: &str) -> Range<usize> {
        let (first, forms) = (self.forms.len(), isa::forms(mnemonic));
        self.is_allowed.extend(forms.iter().map(|form| self.platform.allows(form)));
        self.forms.extend(forms);
        first..self.forms.len()
    }

    fn fitter<'a>(&'a self, function: &'a Function) -> Fitter<'a> {
        Fitter { text: self.text, module: self.module, function, platform: &self.platform }
    }

    fn wants_suggestions(&self) -> bool {
        self.diagnostics.len() < MOST_PROBLEMS_WITH_SUGGESTIONS
    }

    /// Reports a problem. Past the limit on problems it is only counted, and not worked out.
    fn report(&mut self, diagnose: impl FnOnce(&mut Self) -> Diagnostic) {
        let is_wanted = !self.diagnostics.is_full() || !self.diagnostics.has_errors();
        let diagnostic = if is_wanted { diagnose(self) } else { Diagnostic::error(Default::default(), "") };
        self.diagnostics.push(diagnostic);
    }

    fn instruction(&mut self, function: &Function, instruction: &Instruction) -> u32 {
        let fitter = self.fitter(function);
        let (operands, candidates) =
            (&self.module[instruction.operands], self.candidates[instruction.mnemonic.0 as usize].clone());
        let found =
            candidates.clone().find(|&at| self.is_allowed[at] && fitter.operands(&self.forms[at], operands).is_ok());
        if let Some(Err(misfit)) = instruction.guard.map(|guard| fitter.guard(guard)) {
            self.report(|checker| checker.explain_guard(function, instruction, misfit));
        }
        match found {
            Some(at) => {
                if instruction.guard.is_some() {
                    self.guarded_access(function, operands);
                }
                if self.forms[at].signature.name == "call" {
                    self.call(function, instruction);
                }
                at as u32
            }
            None if candidates.is_empty() => {
                let mnemonic = &self.module[instruction.mnemonic];
                self.report(|checker| {
                    let fitter = checker.fitter(function);
                    let suits = |form: &Form| checker.platform.allows(form) && fitter.operands(form, operands).is_ok();
                    mnemonic::diagnose(
                        checker.text,
                        mnemonic,
                        instruction.mnemonic_span,
                        checker.wants_suggestions().then_some(&suits),
                    )
                });
                NO_FORM
            }
            None => self.nearest_form(function, instruction, candidates) as u32,
        }
    }
}
