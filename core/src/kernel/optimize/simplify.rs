//! Rules that replace an operation with a cheaper one.

use super::propagate::Facts;
use crate::kernel::{build::padded, ir::*, math::Operation};

/// An operation with its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expression {
    pub op: Op,
    pub rounding: Rounding,
    /// The type of the result.
    pub ty: Type,
    pub args: [Value; 3],
}

impl Expression {
    pub fn copy(value: Value) -> Self {
        Self { op: Op::Copy, rounding: Rounding::Nearest, ty: value.ty(), args: padded(&[value]) }
    }

    fn with(self, op: Op, args: &[Value]) -> Self {
        Self { op, args: padded(args), ..self }
    }

    /// Its value, if every operand is a constant.
    pub fn fold(self) -> Option<Value> {
        let bits = |arg: Value| arg.bits().map(|bits| if arg.ty() == Type::Bool { bits * 0xffff_ffff } else { bits });
        let [a, b, c] = self.args.map(bits);
        let operation = Operation { op: self.op, rounding: self.rounding, from: self.args[0].ty(), to: self.ty };
        Some(Value::constant(self.ty, operation.evaluate([a?, b?, c?])))
    }
}

/// Where a block is sure to go, because its choice is a constant.
pub fn sure_successor(end: &Terminator) -> Option<BlockId> {
    match *end {
        Terminator::Branch { condition: Value::Const(_, bits), then, otherwise } => {
            Some(if bits == 0 { otherwise } else { then })
        }
        Terminator::Switch { value: Value::Const(_, bits), ref cases, default } => {
            Some(cases.iter().find(|case| u64::from(case.0) == bits).map_or(default, |case| case.1))
        }
        _ => None,
    }
}

pub fn simplify(mut expression: Expression, facts: &Facts) -> Expression {
    while expression.op != Op::Copy
        && let Some(simpler) = expression.fold().map(Expression::copy).or_else(|| rewrite(expression, facts))
    {
        expression = simpler;
    }
    expression
}

fn rewrite(it: Expression, facts: &Facts) -> Option<Expression> {
    use Op::*;
    let [a, b, c] = it.args;
    let made_by = |value, op| facts.definition(value).filter(|inner| inner.op == op).map(|inner| inner.args);
    let ones = Value::constant(it.ty, !0);
    let power = b.bits().filter(|bits| bits.is_power_of_two()).map(u64::trailing_zeros);
    let width: u32 = if it.ty == Type::B64 { 64 } else { 32 };
    Some(match (it.op, b.bits(), power) {
        (Add | Mul | And | Or | Xor | UMulHigh | SMulHigh | Eq | Ne | FMin | FMax, None, _) if a.bits().is_some() => {
            it.with(it.op, &[b, a])
        }
        (Add | Sub | Or | Xor | Shl | UShr | SShr, Some(0), _) | (Mul | UDiv | SDiv, Some(1), _) => Expression::copy(a),
        (Mul | And | UMulHigh | SMulHigh, Some(0), _) => Expression::copy(b),
        (And, ..) if b == ones => Expression::copy(a),
        (Or, ..) if b == ones => Expression::copy(b),
        (And | Or, ..) if a == b => Expression::copy(a),
        (UDiv, _, Some(power)) => it.with(UShr, &[a, power.into()]),
        (URem, _, Some(power)) => it.with(And, &[a, Value::constant(it.ty, (1 << power) - 1)]),
        (Mul, _, Some(power)) if it.ty == Type::B64 => it.with(Shl, &[a, power.into()]),
        (UMulHigh, _, Some(power @ 1..)) => it.with(UShr, &[a, (width - power).into()]),
        (SMulHigh, _, Some(power @ 1..)) if power < width - 1 => it.with(SShr, &[a, (width - power).into()]),
        (Select, ..) => match (a.bits(), made_by(a, Not)) {
            (Some(truth), _) => Expression::copy(if truth == 1 { b } else { c }),
            _ if b == c => Expression::copy(b),
            (_, Some([opposite, ..])) => it.with(Select, &[opposite, c, b]),
            _ if (b, c) == (true.into(), false.into()) => Expression::copy(a),
            _ if (b, c) == (false.into(), true.into()) => it.with(Not, &[a]),
            _ => return None,
        },
        (Not | FNeg, ..) if let Some([inner, ..]) = made_by(a, it.op) => Expression::copy(inner),
        (Low | High, ..) if let Some(halves) = made_by(a, Pack) => Expression::copy(halves[usize::from(it.op == High)]),
        (Pack, ..) if let Some([whole, ..]) = made_by(a, Low).filter(|low| Some(*low) == made_by(b, High)) => {
            Expression::copy(whole)
        }
        (FAdd, ..) if let Some([negated, ..]) = made_by(b, FNeg) => it.with(FSub, &[a, negated]),
        // An operation on a choice of constants is a choice of results: this undoes a truth value's trip through a word.
        _ => {
            let [condition, yes, no] = made_by(a, Select)?;
            let [yes, no] = [yes, no].map(|choice| it.with(it.op, &[choice, b, c]).fold());
            Expression { rounding: Rounding::Nearest, ..it.with(Select, &[condition, yes?, no?]) }
        }
    })
}
