//! What the operators on dags compute.

use super::{
    Evaluator, Outcome,
    fold::{Call, Folded},
};
use crate::tablegen::{
    model::{Kind, Type, Value},
    operators::Op,
};
use alloc::{format, vec::Vec};

/// A string stays a name, and anything else leaves a part unnamed.
fn as_name(value: Value) -> Value {
    if value.as_text().is_some() { value } else { Value::UNSET }
}

impl Evaluator {
    fn new_dag(&mut self, parts: &[Value]) -> Folded {
        self.spend(parts.len())?;
        Ok(Some(self.records.node(Kind::Dag, Type::DAG, 0, parts)?))
    }

    #[inline(never)]
    pub(super) fn fold_dag(&mut self, call: Call, operands: &[Value]) -> Folded {
        let dag = operands[0];
        if call.op == Op::Dag {
            return self.zip_into_dag(dag, operands[1], operands[2]);
        }
        let Some((&[operator, name], arguments)) = self.records.values.as_dag(dag) else { return Ok(None) };
        let operator_place = 2 * arguments.len();
        let changes = match call.op {
            Op::Con => return self.join_dags(dag, operands[1]),
            Op::GetDagOperatorName => return Ok(Some(name)),
            Op::GetDagOperator if self.records.is_a(self.records.type_of(operator), call.ty) => {
                return Ok(Some(operator));
            }
            Op::GetDagOperator => {
                let (found, ty) = (self.described(operator), self.records.show_type(call.ty));
                return Err(self.fail(format!("`!getdagop` finds {found}, and needs a record of type `{ty}`")));
            }
            Op::SetDagOperator if operands[1].as_def().is_some() => {
                &[(operator_place, operands[1]), (operator_place + 1, Value::UNSET)][..]
            }
            Op::SetDagOperatorName if operands[1].as_text().is_some() => &[(operator_place + 1, operands[1])],
            Op::SetDagOperator | Op::SetDagOperatorName => return Ok(None),
            _ => {
                let Some(place) = self.argument_place(call.op, dag, operands[1])? else { return Ok(None) };
                let (argument, name) =
                    (self.records.values.parts(dag)[place], self.records.values.parts(dag)[place + 1]);
                match call.op {
                    Op::GetDagName => return Ok(Some(name)),
                    Op::GetDagArg if self.records.converts(self.records.type_of(argument), call.ty) => {
                        return Ok(Some(argument));
                    }
                    Op::GetDagArg => return Ok(Some(Value::UNSET)),
                    Op::SetDagArg => &[(place, operands[2])],
                    _ => &[(place + 1, as_name(operands[2]))],
                }
            }
        };
        let mut parts = self.records.values.parts(dag).to_vec();
        changes.iter().for_each(|&(place, part)| parts[place] = part);
        self.new_dag(&parts)
    }

    /// Where in a dag's parts the argument with this index or name is, once the key is known.
    fn argument_place(&mut self, op: Op, dag: Value, key: Value) -> Outcome<Option<usize>> {
        let arguments = self.records.values.as_dag(dag).map_or(&[][..], |(_, arguments)| arguments);
        let found = match (self.records.values.as_int(key), key.as_text()) {
            (Some(index), _) => usize::try_from(index).ok().filter(|&index| index < arguments.len()),
            (_, Some(name)) => arguments.iter().position(|argument| argument[1].as_text() == Some(name)),
            _ => return Ok(None),
        };
        found.map(|index| Some(2 * index)).ok_or_else(|| {
            let (key, dag) = (self.records.show(key), self.records.show(dag));
            self.fail(format!("`!{}` finds no argument {key} in `{dag}`", op.row().name))
        })
    }

    fn join_dags(&mut self, left: Value, right: Value) -> Folded {
        let dags = [left, right].map(|dag| {
            self.records
                .values
                .as_dag(dag)
                .filter(|([operator, _], _)| *operator == Value::UNSET || operator.as_def().is_some())
        });
        let [Some((left_head, left_arguments)), Some((right_head, right_arguments))] = dags else { return Ok(None) };
        let head =
            [0, 1].map(|index| if left_head[index] == Value::UNSET { right_head[index] } else { left_head[index] });
        if right_head[0] != Value::UNSET && right_head[0] != head[0] {
            let (left, right) = (self.records.show(left), self.records.show(right));
            return Err(self.fail(format!("`!con` cannot join `{left}` and `{right}`, whose operators differ")));
        }
        self.new_dag([left_arguments, right_arguments, &[head]].concat().as_flattened())
    }

    fn zip_into_dag(&mut self, operator: Value, arguments: Value, names: Value) -> Folded {
        let (count, arguments, names) = match [arguments, names].map(|list| self.records.values.as_list(list)) {
            [Some(arguments), Some(names)] if arguments.len() == names.len() => (names.len(), arguments, names),
            [Some(list), None] if names == Value::UNSET => (list.len(), list, &[][..]),
            [None, Some(list)] if arguments == Value::UNSET => (list.len(), &[][..], list),
            _ => return Ok(None),
        };
        if names.iter().any(|&name| as_name(name) != name) {
            return Ok(None);
        }
        let pairs =
            (0..count).flat_map(|index| [arguments, names].map(|list| list.get(index).copied().unwrap_or_default()));
        self.new_dag(&pairs.chain([operator, Value::UNSET]).collect::<Vec<_>>())
    }
}
