//! What the operators on lists compute.

use super::{
    Evaluator, Outcome,
    fold::{Call, Context, Folded},
};
use crate::tablegen::{
    Dialect,
    limits::{Limit, MAX_ELEMENTS},
    model::{Kind, Type, Value},
    operators::Op,
};
use alloc::{format, vec, vec::Vec};
use hashbrown::HashSet;

/// The integers from `start` by `step`, up to but without `end`.
pub fn progression(start: i64, end: i128, step: i64) -> Result<impl Iterator<Item = i64>, Limit> {
    let (distance, stride) = ((end - i128::from(start)) * i128::from(step.signum()), i128::from(step).abs());
    let count = ((distance + stride - 1) / stride).max(0);
    Limit::Elements.require(count <= MAX_ELEMENTS as i128)?;
    Ok((0..count as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

/// The integers from `first` to `last`, upwards or downwards.
pub fn through(first: i64, last: i64) -> Result<impl Iterator<Item = i64>, Limit> {
    let step = if first <= last { 1 } else { -1 };
    progression(first, i128::from(last) + i128::from(step), step)
}

/// What `!eq` looks at in a value that it can compare.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Number(i64),
    Atom(Value),
}

impl Evaluator {
    fn new_list(&mut self, ty: Type, elements: &[Value]) -> Folded {
        self.spend(elements.len())?;
        Ok(Some(self.records.node(Kind::List, ty, 0, elements)?))
    }

    pub(super) fn int_list(&mut self, numbers: impl Iterator<Item = i64>) -> Outcome<Value> {
        let elements: Vec<_> = numbers.map(|number| self.records.values.int(number)).collect();
        self.spend(elements.len())?;
        Ok(self.records.node(Kind::List, Type::INT_LIST, 0, &elements)?)
    }

    #[inline(never)]
    pub(super) fn fold_list(&mut self, op: Op, operands: &[Value]) -> Folded {
        let (values, ty) = (&self.records.values, self.records.type_of(operands[0]));
        let list = |index: usize| operands.get(index).and_then(|&operand| values.as_list(operand));
        let int = |index: usize| operands.get(index).and_then(|&operand| values.as_int(operand));
        let pick = |elements: &[Value], index| elements.get(usize::try_from(values.as_int(index)?).ok()?).copied();
        let elements: Option<Vec<Value>> = match (op, list(0), list(1)) {
            (Op::Head | Op::Tail, Some([]), _) => {
                return Err(self.fail(format!("`!{}` needs a list that is not empty", op.row().name)));
            }
            (Op::Head, Some(elements), _) => return Ok(Some(elements[0])),
            (Op::Element, Some(elements), _) => return Ok(pick(elements, operands[1])),
            (Op::Tail, Some(elements), _) => Some(elements[1..].to_vec()),
            (Op::ListConcat, Some(left), Some(right)) => Some([left, right].concat()),
            (Op::Slice, Some(elements), Some(indices)) => indices.iter().map(|&index| pick(elements, index)).collect(),
            (Op::ListRemove, Some(elements), Some(unwanted)) => {
                let identity = |&value: &Value| match value.as_text() {
                    Some(text) => Some(Identity::Atom(Value::string(text))),
                    None => {
                        value.as_def().map(|_| Identity::Atom(value)).or(values.as_number(value).map(Identity::Number))
                    }
                };
                let (work, unwanted) =
                    (elements.len() + unwanted.len(), unwanted.iter().filter_map(identity).collect::<HashSet<_>>());
                let stays = |value: &&Value| identity(value).is_none_or(|identity| !unwanted.contains(&identity));
                let kept = elements.iter().filter(stays).copied().collect();
                self.spend(work)?;
                Some(kept)
            }
            (Op::ListFlatten, Some(lists), _) => {
                let inner_type =
                    self.records.types.element(ty).filter(|&inner| self.records.types.element(inner).is_some());
                let Some(inner_type) = inner_type else { return Ok(Some(operands[0])) };
                let lists: Option<Vec<_>> = lists.iter().map(|&inner| values.as_list(inner)).collect();
                return lists.map(|lists| lists.concat()).map_or(Ok(None), |flat| self.new_list(inner_type, &flat));
            }
            (Op::ListSplat, ..) if let (Some(count), false) = (int(1), ty == Type::UNKNOWN) => {
                return self.splat(operands[0], count);
            }
            (Op::Through, ..) if let (Some(first), Some(last)) = (int(0), int(1)) => {
                return self.int_list(through(first, last)?).map(Some);
            }
            (Op::Range, ..) if let (Some(start), Some(end), Some(step)) = (int(0), int(1), int(2)) => {
                if step == 0 {
                    return Err(self.fail("the step of `!range` cannot be 0"));
                }
                return self.int_list(progression(start, end.into(), step)?).map(Some);
            }
            _ => None,
        };
        elements.map_or(Ok(None), |elements| self.new_list(ty, &elements))
    }

    fn splat(&mut self, value: Value, count: i64) -> Folded {
        if count < 0 {
            return Err(self.fail(format!("`!listsplat` cannot make {count} elements")));
        }
        Limit::Elements.require(count <= MAX_ELEMENTS as i64)?;
        let ty = self.records.types.list(self.records.type_of(value));
        self.new_list(ty, &vec![value; count as usize])
    }

    /// `!foreach`, `!filter` and `!foldl`.
    #[inline(never)]
    pub(super) fn iterate(&mut self, call: Call, operands: &[Value], context: Context) -> Folded {
        let (sequence, body) = (operands[1], operands[operands.len() - 1]);
        let kind = self.records.values.kind(sequence);
        if kind != Kind::List && (kind, call.op) != (Kind::Dag, Op::Foreach) {
            return Ok(None);
        }
        // Variables are bound by name, so their types do not matter here.
        let mut variables = [Value::UNSET; 2];
        for (variable, name) in
            variables.iter_mut().zip(operands[call.op.variables()].iter().filter_map(|name| name.as_text()))
        {
            *variable = self.records.variable(name, Type::UNKNOWN)?;
        }
        if kind == Kind::Dag {
            return self.map_dag(sequence, variables[0], body, context).map(Some);
        }
        if call.op == Op::Foldl {
            return self.fold_left(operands[0], sequence, variables, body, context).map(Some);
        }
        let start = self.parts.len();
        for place in self.records.values.node(sequence).places() {
            let element = self.records.values.part(place);
            self.spend(1)?;

            let result = match (self.dialect, call.op) {
                (Dialect::Dxc, Op::Foreach) => self.apply_as_dxc(body, variables[0], element, context)?,
                _ => self.substitute_pairs(body, &[[variables[0], element]], context)?,
            };
            match self.records.values.as_number(result) {
                _ if call.op == Op::Foreach => self.parts.push(result),
                Some(0) => {}
                Some(_) => self.parts.push(element),
                None => {
                    self.parts.truncate(start);
                    return Ok(None);
                }
            }
        }
        // In the body of a `!foreach` over a dag, an element that passes for a dag may turn out to be a list.
        if self.records.types.element(call.ty).is_none() {
            self.parts.truncate(start);
            return Ok(None);
        }
        self.node_from_parts(Kind::List, call.ty, 0, start).map(Some)
    }

    fn fold_left(
        &mut self,
        mut sum: Value,
        list: Value,
        variables: [Value; 2],
        body: Value,
        context: Context,
    ) -> Outcome<Value> {
        let mut places = self.records.values.node(list).places();
        self.spend(places.len())?;
        // A body that only appends to the sum would take quadratic time and space. Its pieces are joined once instead.
        if let Some((op, piece)) = self.appended_piece(body, variables) {
            let (start, ty) = (self.parts.len(), self.records.type_of(body));
            let is_known = |this: &Self, value: Value| match op {
                Op::StrConcat => value.as_text().is_some(),
                _ => !value.is_open() && this.records.values.kind(value) == Kind::List,
            };
            let mut stuck = None;
            self.parts.push(sum);
            while is_known(self, sum)
                && stuck.is_none()
                && let Some(place) = places.next()
            {
                let pairs = [[variables[0], sum], [variables[1], self.records.values.part(place)]];
                match self.substitute_pairs(piece, &pairs, context)? {
                    piece if is_known(self, piece) => self.parts.push(piece),
                    piece => stuck = Some(piece),
                }
            }
            sum = if op == Op::StrConcat { self.join_parts(start)? } else { self.join_lists(start)? };
            sum = stuck.map_or(Ok(sum), |piece| self.fold(Call::new(op, ty), &[sum, piece], context))?;
        }
        for place in places {
            sum = self.substitute_pairs(
                body,
                &[[variables[0], sum], [variables[1], self.records.values.part(place)]],
                context,
            )?;
        }
        Ok(sum)
    }

    /// In a body of the form `sum # piece`, the operator and the piece, if that does not use the sum.
    fn appended_piece(&self, body: Value, [sum, element]: [Value; 2]) -> Option<(Op, Value)> {
        let values = &self.records.values;
        let (Kind::Call(op @ (Op::StrConcat | Op::ListConcat)), &[left, piece]) =
            (values.kind(body), values.parts(body))
        else {
            return None;
        };
        (sum != element && values.as_variable(left) == values.as_variable(sum) && !values.holds(piece, sum))
            .then_some((op, piece))
    }

    /// Joins the known lists at the end of [`Evaluator::parts`], from `start` on, so that the tails between are never made.
    pub(super) fn join_last_lists(&mut self, start: usize) -> Outcome {
        let known = self.parts[start..].iter().rev().take_while(|&&part| self.records.values.kind(part) == Kind::List);
        if let count @ 2.. = known.count() {
            let joined = self.join_lists(self.parts.len() - count)?;
            self.parts.push(joined);
        }
        Ok(())
    }

    /// Joins the lists from `start` on in [`Evaluator::parts`], and takes them off. One alone need not be known.
    fn join_lists(&mut self, start: usize) -> Outcome<Value> {
        let (lists, values) = (self.parts.split_off(start), &self.records.values);
        if let [only] = lists[..] {
            return Ok(only);
        }
        for &list in &lists {
            self.parts.extend_from_slice(values.parts(list));
            Limit::Elements.require(self.parts.len() - start <= MAX_ELEMENTS)?;
        }
        self.spend(self.parts.len() - start)?;
        self.node_from_parts(Kind::List, self.records.type_of(lists[0]), 0, start)
    }

    /// Applies the body to a dag's operator and then to its arguments, going down into those that are dags.
    fn map_dag(&mut self, dag: Value, variable: Value, body: Value, context: Context) -> Outcome<Value> {
        let mut parts = self.records.values.parts(dag).to_vec();
        let operator = parts.len() - 2;
        self.spend(parts.len())?;
        for place in [operator].into_iter().chain((0..operator).step_by(2)) {
            parts[place] = match place != operator && self.records.values.kind(parts[place]) == Kind::Dag {
                true => self.deeper(1, |this| this.map_dag(parts[place], variable, body, context))?,
                false => self.substitute_pairs(body, &[[variable, parts[place]]], context)?,
            };
        }
        Ok(self.records.node(Kind::Dag, Type::DAG, 0, &parts)?)
    }
}
