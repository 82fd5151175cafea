//! `assert` and `dump`.

use super::{Evaluator, Outcome, expand::Entry, fold::Context, report::Focus, substitute::Pass};
use crate::{
    source::Severity,
    tablegen::{
        model::{Check, Type},
        operators::Op,
        syntax::ast,
    },
};
use alloc::{format, string::String};

impl Evaluator {
    pub(super) fn check(&mut self, check: &ast::Check) -> Outcome<Check> {
        let condition = check.condition.as_ref().map(|condition| self.value(condition, None)).transpose()?;
        let (mut message, site) =
            (self.value(&check.message, None)?, check.condition.as_ref().unwrap_or(&check.message).site);
        if condition.is_none() && message.as_def().is_some() {
            message = self.apply(Op::Repr, Type::STRING, &[message], site)?;
        }
        Ok(Check { condition, message, site })
    }

    pub(super) fn outer_check(&mut self, check: &ast::Check) -> Outcome {
        let mut check = self.check(check)?;
        if check.condition.is_none() {
            check.message = self.substitute_pairs(check.message, &[], Context::LAST)?;
        }
        self.emit(Entry::Check(check))
    }

    pub(super) fn substitute_checks(&mut self, checks: &mut [Check], pass: &mut Pass) -> Outcome {
        for check in checks {
            self.focus(Focus::Site(check.site));
            check.condition = check.condition.map(|condition| self.substitute(condition, pass)).transpose()?;
            check.message = self.substitute(check.message, pass)?;
        }
        Ok(())
    }

    /// Reports a failed `assert`, or shows a `dump`. Evaluation goes on in any case.
    pub(super) fn run_check(&mut self, check: Check) {
        let (severity, message) = match (check.condition, check.message.as_text()) {
            (None, Some(_)) if self.diagnostics.is_full() => (Severity::Note, String::new()),
            (None, Some(text)) => (Severity::Note, self.text(text).into_owned()),
            (None, None) => (Severity::Error, format!("`dump` needs a string, not {}", self.described(check.message))),
            (Some(condition), text) => match self.records.values.as_number(condition) {
                Some(0) => {
                    let text = text.map_or_else(|| self.records.show(check.message).into(), |text| self.text(text));
                    (Severity::Error, format!("assertion failed: {text}"))
                }
                Some(_) => return,
                None => (Severity::Error, format!("`assert` needs a known number, not {}", self.described(condition))),
            },
        };
        self.records.steps += message.len() as u64 / 8;
        self.report(check.site, self.records.sources.diagnostic(severity, check.site, message));
    }
}
