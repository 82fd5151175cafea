//! How DirectXShaderCompiler's `!foreach` goes over a list.
//!
//! It binds template arguments one at a time, and applies the body as soon as the list is known. It puts the element
//! only in the place of the body's own operands, and an element for which that gives no result stays as it is.

use super::{
    Evaluator, Outcome,
    fold::{Call, Context},
};
use crate::{
    source::Severity,
    tablegen::model::{Draft, Kind, Type, Value},
};
use alloc::{format, vec::Vec};

impl Evaluator {
    pub(super) fn substitute_one_at_a_time(&mut self, draft: &mut Draft, pairs: &[[Value; 2]]) -> Outcome {
        (pairs.len().min(1)..=pairs.len()).try_for_each(|count| self.substitute_at_once(draft, &pairs[..count]))
    }

    pub(super) fn apply_as_dxc(
        &mut self,
        body: Value,
        variable: Value,
        element: Value,
        context: Context,
    ) -> Outcome<Value> {
        let values = &self.records.values;
        let Kind::Call(op) = values.kind(body) else {
            return self.substitute_pairs(body, &[[variable, element]], context);
        };
        let call = Call { op, ty: values.node(body).ty, asked: Type(values.node(body).detail) };
        let is_variable = |operand| values.as_variable(operand) == values.as_variable(variable);
        let operands: Vec<_> =
            values.parts(body).iter().map(|&operand| if is_variable(operand) { element } else { operand }).collect();
        let result = self.deeper(1, |this| this.fold(call, &operands, context))?;
        if self.records.values.parts_if(Kind::Call(op), result) != Some(&operands) {
            return Ok(result);
        }
        if !self.diagnostics.is_full() {
            let message = format!(
                "DXC's `!foreach` leaves an element as it is, since `{}` is not known yet",
                self.records.show(body)
            );
            let site = self.cause();
            self.report(site, self.records.sources.diagnostic(Severity::Warning, site, message));
        }
        Ok(element)
    }
}
