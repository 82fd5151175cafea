//! Comparison and selection.

use super::{
    Lowering,
    formats::{flush, is_float, widen},
    instruction::{Instr, Lowered, is_signed, unpacked},
    word::Word,
};
use crate::{kernel::Op, ptx::Type};
use alloc::vec::Vec;

pub const RELATIONS: [&str; 18] = [
    "eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan",
];

pub fn compare_integers<'a>(relation: &str, signed: bool, a: Word<'a>, b: Word<'a>) -> Word<'a> {
    let (less, at_most) = if signed { (Op::SLt, Op::SLe) } else { (Op::ULt, Op::ULe) };
    match relation {
        "lt" | "lo" => a.binary(less, b),
        "le" | "ls" => a.binary(at_most, b),
        "gt" | "hi" => b.binary(less, a),
        "ge" | "hs" => b.binary(at_most, a),
        "eq" => a.eq(b),
        _ => a.ne(b),
    }
}

fn compare_floats<'a>(relation: &str, a: Word<'a>, b: Word<'a>) -> Word<'a> {
    let unless = |opposite| !compare_floats(opposite, a, b);
    match relation {
        "eq" => a.binary(Op::FEq, b),
        "ne" => a.binary(Op::FLt, b) | b.binary(Op::FLt, a),
        "lt" => a.binary(Op::FLt, b),
        "le" => a.binary(Op::FLe, b),
        "gt" => b.binary(Op::FLt, a),
        "ge" => b.binary(Op::FLe, a),
        "neu" => a.binary(Op::FNe, b),
        "equ" => unless("ne"),
        "ltu" => unless("ge"),
        "leu" => unless("gt"),
        "gtu" => unless("le"),
        "geu" => unless("lt"),
        "num" => unless("nan"),
        _ => a.is_nan() | b.is_nan(),
    }
}

impl<'a> Lowering<'a> {
    /// Compares two sources: one `Bool` for each value of a packed type, else the outcome and its opposite.
    /// Each is then combined with the third source, if there is one.
    fn comparisons(&mut self, i: &mut Instr, ty: Type) -> Lowered<[Word<'a>; 2]> {
        let Some(relation) = i.take_one_of(&RELATIONS) else { return i.unsupported() };
        let ((element, count), ftz) = (unpacked(ty), self.flushes(i, ty));
        let [a, b] = self.sources(i, ty)?;
        let compare = |index| {
            if !is_float(ty) {
                return compare_integers(relation, is_signed(ty), a, b);
            }
            let [a, b] = [a, b].map(|x| widen(flush(x.part(index, element.bits(), false), element, ftz), element));
            compare_floats(relation, a, b)
        };
        let first = compare(0);
        let outcomes = [first, if count > 1 { compare(1) } else { !first }];
        let Some(op) = i.choice(&[("and", Op::And), ("or", Op::Or), ("xor", Op::Xor)]) else { return Ok(outcomes) };
        let other = self.source(i, 3, Type::Pred)?;
        Ok(outcomes.map(|outcome| outcome.binary(op, other)))
    }

    pub(super) fn setp(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let [p, q] = self.comparisons(i, ty)?;
        self.result_pair(i, Type::Pred, p, q)
    }

    pub(super) fn set(&mut self, i: &mut Instr) -> Lowered {
        let (to, from) = (i.ty()?, i.ty()?);
        let truth = match unpacked(to).0 {
            Type::F32 => 1f32.to_bits(),
            Type::F16 => 0x3c00,
            Type::Bf16 => 0x3f80,
            _ => u32::MAX,
        };
        let outcomes = self.comparisons(i, from)?.into_iter().take(unpacked(from).1 as usize);
        let values: Vec<_> = outcomes.map(|outcome| outcome.select(truth, 0)).collect();
        self.result(i, to, Word::join(&values, 16))
    }

    pub(super) fn select(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let [a, b] = self.sources(i, ty)?;
        let by = if i.opcode == "selp" { Type::Pred } else { i.ty()? };
        let c = self.source(i, 3, by)?;
        let takes_first = match by {
            Type::Pred => c,
            Type::F32 => compare_floats("ge", flush(c, by, self.flushes(i, by)), c.like(0)),
            _ => !c.is_negative(),
        };
        self.result(i, ty, takes_first.select(a, b))
    }
}
