//! What operators compute: numbers, tests, casts and questions about records.

use super::{Evaluator, Outcome};
use crate::tablegen::{
    model::{DefId, Kind, Symbol, Type, Value},
    operators::Op,
};
use alloc::format;
use core::cmp::Ordering;

/// An operator with its types.
#[derive(Clone, Copy)]
pub struct Call {
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    /// The type that `!isa`, `!exists` or `!instances` asks about.
    pub asked: Type,
}

impl Call {
    pub fn new(op: Op, ty: Type) -> Self {
        Self { op, ty, asked: Type::UNKNOWN }
    }
}

/// When a value is being worked out.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub in_record: bool,
    /// Whether this is the last chance, so that a name which is not defined now never will be.
    pub is_last: bool,
    /// The def that is being completed.
    pub def: Option<DefId>,
}

impl Context {
    pub const RECORD: Self = Self { in_record: true, is_last: false, def: None };
    pub const LAST: Self = Self { in_record: false, is_last: true, def: None };
}

/// An operator's result, or `None` while its operands are not known well enough.
pub type Folded = Outcome<Option<Value>>;

impl Evaluator {
    /// An operator's result, or the node that stands for it until there is one.
    #[inline(never)]
    pub(super) fn fold(&mut self, call: Call, operands: &[Value], context: Context) -> Outcome<Value> {
        use Op::*;
        let (op, first) = (call.op, operands[0]);
        if !matches!(op, Size | Empty | Head | Element | Eq | Ne | If | Isa | Initialized | StrConcat | Substr) {
            self.spend(operands.iter().map(|&operand| self.steps_to_read(operand)).sum())?;
        }
        let folded = match op {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => self.arithmetic(op, first, operands[1])?,
            Eq | Ne | Lt | Le | Gt | Ge => self.compare(op, first, operands[1]).map(Value::bit),
            If => self.records.values.as_number(first).map(|test| operands[if test != 0 { 1 } else { 2 }]),
            Not => self.records.values.as_number(first).map(|number| truth(number == 0)),
            Initialized => self.records.values.is_concrete(first).then(|| truth(first != Value::UNSET)),
            Size => self.size(first).map(|size| self.records.values.int(size as i64)),
            Empty => self.size(first).map(|size| truth(size == 0)),
            LogTwo => self.logarithm(first)?,
            Cond => self.first_that_holds(operands, call.ty)?,
            Cast => self.cast(first, call.ty, context)?,
            Isa => self.is_a(first, call.asked).map(truth),
            Exists => self.exists(first, call.asked, context).map(truth),
            StrConcat => return self.join_strings(operands),
            Find | Instances | Interleave | Match | Repr | Subst | Substr | ToLower | ToUpper => {
                self.fold_text(call, operands, context)?
            }
            Foreach | Filter | Foldl => self.iterate(call, operands, Context { is_last: false, ..context })?,
            Element | Head | ListConcat | ListFlatten | ListRemove | ListSplat | Range | Slice | Tail | Through => {
                self.fold_list(op, operands)?
            }
            Con | Dag | GetDagArg | GetDagName | GetDagOperator | GetDagOperatorName | SetDagArg | SetDagName
            | SetDagOperator | SetDagOperatorName => self.fold_dag(call, operands)?,
        };
        match folded {
            Some(value) => Ok(value),
            None => Ok(self.records.node(Kind::Call(op), call.ty, call.asked.0, operands)?),
        }
    }

    /// What one look through an operand costs, even if it leads to no result.
    fn steps_to_read(&self, operand: Value) -> usize {
        let bytes = operand.as_text().map_or(0, |text| self.records.symbols.bytes(text).len());
        bytes / 64 + self.records.values.parts(operand).len() / 4
    }

    fn arithmetic(&mut self, op: Op, left: Value, right: Value) -> Folded {
        let values = &self.records.values;
        let (Some(left), Some(right)) = (values.as_number(left), values.as_number(right)) else { return Ok(None) };
        let result = match op {
            Op::Add => Some(left.wrapping_add(right)),
            Op::Sub => Some(left.wrapping_sub(right)),
            Op::Mul => Some(left.wrapping_mul(right)),
            Op::Div => left.checked_div(right),
            Op::And => Some(left & right),
            Op::Or => Some(left | right),
            Op::Xor => Some(left ^ right),
            _ if !(0..64).contains(&right) => None,
            Op::Shl => Some(left << right),
            Op::Sra => Some(left >> right),
            _ => Some((left as u64 >> right) as i64),
        };
        match result {
            Some(result) => Ok(Some(self.records.values.int(result))),
            None => Err(self.fail_arithmetic(op, left, right)),
        }
    }

    #[cold]
    fn fail_arithmetic(&mut self, op: Op, left: i64, right: i64) -> super::Stop {
        let fault = match (op, right) {
            (Op::Div, 0) => "divides by zero",
            (Op::Div, _) => "does not fit in 64 bits",
            _ => "shifts by a count outside 0 to 63",
        };
        self.fail(format!("`!{}({left}, {right})` {fault}", op.row().name))
    }

    #[inline(never)]
    fn logarithm(&mut self, value: Value) -> Folded {
        match self.records.values.as_number(value) {
            Some(number @ ..=0) => Err(self.fail(format!("`!logtwo({number})` needs a number above 0"))),
            number => Ok(number.map(|number| Value::small(number.ilog2()))),
        }
    }

    pub(super) fn compare(&self, op: Op, left: Value, right: Value) -> Option<bool> {
        let (values, symbols) = (&self.records.values, &self.records.symbols);
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let order = match (left.as_text(), right.as_text()) {
            (Some(left), Some(right)) if is_equality => return Some((left == right) == (op == Op::Eq)),
            (Some(left), Some(right)) => symbols.bytes(left).cmp(symbols.bytes(right)),
            _ if is_equality && left.as_def().is_some() => right.as_def()?.0.cmp(&left.as_def()?.0),
            _ => values.as_number(left)?.cmp(&values.as_number(right)?),
        };
        Some(match order {
            Ordering::Less => matches!(op, Op::Ne | Op::Lt | Op::Le),
            Ordering::Equal => matches!(op, Op::Eq | Op::Le | Op::Ge),
            Ordering::Greater => matches!(op, Op::Ne | Op::Gt | Op::Ge),
        })
    }

    fn size(&self, value: Value) -> Option<usize> {
        let values = &self.records.values;
        (value.as_text().map(|text| self.records.symbols.bytes(text).len()))
            .or_else(|| values.as_list(value).map(<[_]>::len))
            .or_else(|| values.as_dag(value).map(|(_, arguments)| arguments.len()))
    }

    #[inline(never)]
    fn first_that_holds(&mut self, operands: &[Value], ty: Type) -> Folded {
        self.cond_needed_cast = false;
        for &[test, value] in operands.as_chunks().0 {
            match self.records.values.as_number(test) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) if let Some(converted) = self.records.convert(value, ty)? => return Ok(Some(converted)),
                Some(_) => {
                    self.cond_needed_cast = true;
                    return Ok(self.records.cast(value, ty)?);
                }
            }
        }
        Err(self.fail("no test of this `!cond` holds; end it with `true: ...`"))
    }

    /// The def of this name. The one that is being completed is found only in its last pass.
    fn def_named(&self, name: Symbol, context: Context) -> Option<DefId> {
        let own = || context.def.filter(|&def| context.is_last && self.records.def(def).name == name);
        self.records.def_by_symbol(name).or_else(own)
    }

    #[inline(never)]
    fn cast(&mut self, value: Value, to: Type, context: Context) -> Folded {
        if to == Type::STRING {
            if let Some(def) = value.as_def() {
                return Ok(Some(Value::string(self.records.def(def).name)));
            } else if let Some(number) = self.records.values.as_number(value) {
                return Ok(Some(self.decimal(number)));
            }
        } else if let (Some(name), Some(_)) = (value.as_text(), self.records.types.classes(to)) {
            return match self.def_named(name, context).map(Value::def) {
                Some(def) if self.records.is_a(self.records.type_of(def), to) => Ok(Some(def)),
                Some(def) => {
                    let (found, to) = (self.described(def), self.records.show_type(to));
                    Err(self.fail(format!("`!cast<{to}>` finds {found}, which is no `{to}`")))
                }
                None if context.is_last => Err(self.fail(format!("`!cast` finds no record `{}`", self.text(name)))),
                None => Ok(None),
            };
        }
        Ok(self.records.convert(value, to)?)
    }

    fn is_a(&self, value: Value, asked: Type) -> Option<bool> {
        let ty = Some(self.records.type_of(value)).filter(|&ty| ty != Type::UNKNOWN)?;
        if self.records.converts(ty, asked) {
            return Some(true);
        }
        // A record that is not known yet may turn out to have more classes.
        let is_certain = self.records.types.classes(asked).is_none()
            || value.as_def().is_some()
            || (self.records.values.is_concrete(value) && !self.records.converts(asked, ty));
        is_certain.then_some(false)
    }

    fn exists(&self, name: Value, asked: Type, context: Context) -> Option<bool> {
        match self.def_named(name.as_text()?, context) {
            Some(def) => Some(self.records.is_a(self.records.def(def).ty, asked)),
            None => context.is_last.then_some(false),
        }
    }
}

fn truth(holds: bool) -> Value {
    Value::small(holds.into())
}
