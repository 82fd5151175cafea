//! Steps that write no instruction, but change how the top of the stack is written as an operand.

use super::{
    Emitter, Outcome,
    value::{Marks, Sort},
};
use crate::ptx::{Type, syntax::Selector};

pub(super) const NO_VIDEO_SELECTOR: &str = "a selector names bytes or half-words, as `b0` and `h10` do";

impl Emitter {
    /// Has the top value read negated: a predicate as `!p`, or an integer as `-a`, which `vmad` takes.
    pub fn negate(&mut self) -> Outcome {
        let refusal = "only a predicate or a 32-bit integer in a register can be read negated; use `op neg`";
        self.mark(refusal, |ty, marks| {
            (ty == Type::Pred || (ty.is_integer_or_bits() && ty.bits() == 32 && marks.offset == 0))
                .then_some(Marks { is_negated: !marks.is_negated, ..marks })
        })
    }

    /// Has a video instruction read only these bytes or half-words of the top value.
    pub fn select(&mut self, selector: Selector) -> Outcome {
        self.require(matches!(selector, Selector::Bytes(_) | Selector::Halves(_)), || NO_VIDEO_SELECTOR.into())?;
        self.mark("a selector needs a 32-bit integer in a register, with no selector or offset yet", |ty, marks| {
            (ty.is_integer_or_bits() && ty.bits() == 32 && marks.offset == 0 && marks.selector == Selector::None)
                .then_some(Marks { selector, ..marks })
        })
    }

    /// Adds a constant to the address on top, as in `[a+8]`.
    pub fn offset(&mut self, bytes: i32) -> Outcome {
        self.mark("an offset needs an address in a register, and all its offsets must fit in 32 bits", |ty, marks| {
            let is_address = ty.is_integer_or_bits() && !marks.is_negated && marks.selector == Selector::None;
            marks.offset.checked_add(bytes).filter(|_| is_address).map(|offset| Marks { offset, ..marks })
        })
    }

    fn mark(&mut self, refusal: &str, change: impl FnOnce(Type, Marks) -> Option<Marks>) -> Outcome {
        let top = &self.top(1)?[0];
        let marks = if let Sort::Typed(ty) = top.sort { change(ty, top.marks) } else { None };
        let (marks, at) = (marks.ok_or_else(|| self.error(refusal.into()))?, self.stack.len() - 1);
        self.stack[at].marks = marks;
        Ok(())
    }
}
