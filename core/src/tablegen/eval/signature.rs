//! The types that operators take and give.

use super::{Evaluator, Outcome, fold::Call, names::Role};
use crate::tablegen::{
    Dialect,
    model::{Type, TypeKind, Value},
    operators::Op,
    sources::Site,
    syntax::ast::{Expr, ExprKind, Name, TypeName},
};
use alloc::{format, vec::Vec};

/// What an operand must be.
#[derive(Clone, Copy)]
enum Rule {
    Any,
    /// Anything but `?`.
    Typed,
    /// Something that shares a type with this one, which is also what `[]` there is taken for.
    Like(Type),
    Exactly(Type),
    /// This type, or `?`.
    UnsetOr(Type),
    List,
    UnsetOrList,
    /// A list, a string or a dag.
    Sized,
    /// A number or a string.
    Ordered,
    /// A number, a string or a record.
    Comparable,
    /// An `int` or a string.
    Key,
    /// A list of numbers or strings.
    Joinable,
}

/// The rule for each operand, of which the last serves for all further ones, and the result's type where it is fixed.
fn signature(op: Op) -> (&'static [Rule], Option<Type>) {
    use {Op::*, Rule::*};
    const INT: Type = Type::INT;
    const STRING: Type = Type::STRING;
    const DAG: Type = Type::DAG;
    let (rules, result): (&[Rule], _) = match op {
        Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => (&[Like(INT)], INT),
        Eq | Ne => (&[Comparable], Type::BIT),
        Lt | Le | Gt | Ge => (&[Ordered], Type::BIT),
        Not | LogTwo | Initialized | Isa => (&[Any], INT),
        Size | Empty => (&[Sized], INT),
        Exists => (&[Exactly(STRING)], INT),
        Repr | ToLower | ToUpper | GetDagOperatorName => (&[Any], STRING),
        StrConcat => (&[Like(STRING)], STRING),
        Match => (&[Like(STRING)], Type::BIT),
        Interleave => (&[Joinable, Exactly(STRING)], STRING),
        Substr => (&[UnsetOr(STRING), UnsetOr(INT)], STRING),
        Find => (&[UnsetOr(STRING), UnsetOr(STRING), UnsetOr(INT)], INT),
        Con => (&[Like(DAG)], DAG),
        Dag => (&[Any, UnsetOrList, UnsetOr(Type::STRING_LIST)], DAG),
        GetDagName => (&[Like(DAG), Like(INT)], STRING),
        SetDagOperator => (&[Like(DAG), Like(Type::ANY_RECORD)], DAG),
        SetDagOperatorName => (&[Like(DAG), Like(STRING)], DAG),
        SetDagArg => (&[Any, Key, Any], DAG),
        SetDagName => (&[Any, Key, UnsetOr(STRING)], DAG),
        Range => (&[Typed, Exactly(INT)], Type::INT_LIST),
        GetDagArg => return (&[Like(DAG), Ordered], None),
        Instances => return (&[Exactly(STRING)], None),
        Head | Tail | ListFlatten | ListConcat | ListRemove => return (&[List], None),
        ListSplat => return (&[Typed, Exactly(INT)], None),
        Subst => return (&[Any, Any, Typed], None),
        Cast | GetDagOperator | If | Cond | Foreach | Filter | Foldl | Element | Slice | Through => {
            return (&[Any], None);
        }
    };
    (rules, Some(result))
}

/// Whether an operator's result must suit its place even where a field is then taken of it or it is pasted.
fn minds_its_place(op: Op) -> bool {
    let is_binary = *op.row().operands.start() == 2 && op != Op::Cond;
    is_binary && !matches!(op, Op::ListConcat | Op::ListRemove)
}

impl Evaluator {
    #[inline(never)]
    pub(super) fn operator(
        &mut self,
        op: Op,
        named: Option<&TypeName>,
        exprs: &[Expr],
        want: Option<Type>,
        site: Site,
    ) -> Outcome<Value> {
        if !op.variables().is_empty() {
            return self.iteration(op, exprs, want, site);
        }
        let named = named.map(|named| self.type_named(named)).transpose()?;
        let (rules, fixed) = signature(op);
        // The type that the operands share, where they must.
        let mut shared = want.filter(|_| matches!(op, Op::ListConcat | Op::ListRemove));
        let mut operands = Vec::with_capacity(exprs.len().max(3));
        for (index, expr) in exprs.iter().enumerate() {
            let rule = rules[index.min(rules.len() - 1)];
            let (is_shared, hint) = match (op, rule) {
                (_, Rule::Like(ty)) => (false, Some(ty)),
                (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::ListConcat | Op::ListRemove, _) => {
                    (true, shared)
                }
                (Op::If, _) if index > 0 => (true, want),
                (Op::Cond, _) if index % 2 == 1 => (true, want),
                (Op::Subst, _) if index > 0 => (false, want),
                _ => (false, None),
            };
            let value = self.value(expr, hint)?;
            self.check_operand(rule, value, expr.site, site)?;
            if is_shared {
                shared = self.widen(shared, value, "what is needed here", expr.site, site)?;
            }
            operands.push(value);
        }
        self.fill_defaults(op, &mut operands, exprs, site)?;
        let ty = match fixed {
            Some(ty) => ty,
            None => self.result_type(op, &operands, named.or(shared), site)?,
        };
        if let Some(want) = want.filter(|&want| minds_its_place(op) && !self.records.converts(ty, want)) {
            let (want, ty) = (self.records.show_type(want), self.records.show_type(ty));
            return Err(self.fail_within(
                site,
                site,
                format!("expected a value of type `{want}`, but `!{}` gives `{ty}`", op.row().name),
            ));
        }
        let asked = named.filter(|_| matches!(op, Op::Isa | Op::Exists | Op::Instances)).unwrap_or(Type::UNKNOWN);
        self.site = site;
        let (call, context) = (Call { op, ty, asked }, self.context());
        if op == Op::ListConcat {
            let start = self.parts.len();
            self.parts.append(&mut operands);
            self.join_last_lists(start)?;
            operands = self.parts.split_off(start);
        }
        match operands[..] {
            [ref rest @ .., last]
                if *op.row().operands.end() == usize::MAX && !matches!(op, Op::Cond | Op::StrConcat) =>
            {
                rest.iter().rev().try_fold(last, |right, &left| self.fold(call, &[left, right], context))
            }
            _ => self.fold(call, &operands, context),
        }
    }

    fn check_operand(&mut self, rule: Rule, value: Value, part: Site, whole: Site) -> Outcome {
        let (records, ty) = (&self.records, self.records.type_of(value));
        let is_list = records.types.element(ty).is_some();
        let is_ordered = || ty == Type::STRING || records.converts(ty, Type::INT);
        let (is_fit, expects) = match rule {
            Rule::Any => return Ok(()),
            Rule::Typed => (ty != Type::UNKNOWN, "a value"),
            Rule::Like(wanted) if records.converts(ty, wanted) => return Ok(()),
            Rule::Exactly(wanted) | Rule::UnsetOr(wanted) if ty == wanted => return Ok(()),
            Rule::UnsetOr(_) | Rule::UnsetOrList if ty == Type::UNKNOWN => return Ok(()),
            Rule::Like(Type::ANY_RECORD) => (false, "a record"),
            Rule::Like(wanted) | Rule::Exactly(wanted) | Rule::UnsetOr(wanted) => {
                return self.require(
                    false,
                    &format!("a value of type `{}`", records.show_type(wanted)),
                    value,
                    part,
                    whole,
                );
            }
            Rule::List | Rule::UnsetOrList => (is_list, "a list"),
            Rule::Sized => (is_list || ty == Type::STRING || ty == Type::DAG, "a list, a string or a dag"),
            Rule::Ordered => (is_ordered(), "a number or a string"),
            Rule::Comparable => (is_ordered() || records.types.classes(ty).is_some(), "a number, a string or a record"),
            Rule::Key => (ty == Type::INT || ty == Type::STRING, "an index or a name"),
            Rule::Joinable => {
                (ty == Type::STRING_LIST || records.converts(ty, Type::INT_LIST), "a list of numbers or strings")
            }
        };
        self.require(is_fit, expects, value, part, whole)
    }

    /// Gives the operands that were left out their values.
    fn fill_defaults(&mut self, op: Op, operands: &mut Vec<Value>, exprs: &[Expr], site: Site) -> Outcome {
        match (op, &operands[..]) {
            (Op::Substr, [_, _]) => operands.push(self.records.values.int(i64::MAX)),
            (Op::Find, [_, _]) => operands.push(Value::small(0)),
            (Op::Instances, []) => operands.push(Value::string(self.records.symbols.intern(b".*"))),
            (Op::Dag, &[_, Value::UNSET, Value::UNSET]) => {
                return Err(self.fail_within(exprs[1].site, site, "`!dag` needs its arguments or their names".into()));
            }
            (Op::Range, &[first, ..]) => {
                let ty = self.records.type_of(first);
                if operands.len() == 1 && self.records.types.element(ty).is_some() {
                    operands[0] = self.apply(Op::Size, Type::INT, &[first], site)?;
                } else {
                    self.require(ty == Type::INT, "an `int`, or a list on its own", first, exprs[0].site, site)?;
                }
                if operands.len() == 1 {
                    operands.insert(0, Value::small(0));
                }
                operands.resize(3, Value::small(1));
            }
            _ => {}
        }
        Ok(())
    }

    /// The type of a result that depends on the operands, or on a type that was named or that they share.
    fn result_type(&mut self, op: Op, operands: &[Value], given: Option<Type>, site: Site) -> Outcome<Type> {
        let first = self.records.type_of(operands[0]);
        let fault = match (op, given) {
            (Op::Subst, _) => return Ok(self.records.type_of(operands[2])),
            (Op::ListSplat, _) => return Ok(self.records.types.list(first)),
            (Op::Instances, Some(class)) => return Ok(self.records.types.list(class)),
            (Op::GetDagOperator, None) => return Ok(Type::ANY_RECORD),
            (Op::GetDagOperator, Some(ty)) if self.records.types.classes(ty).is_none() => "its type must be a class",
            (_, Some(ty)) => return Ok(ty),
            (Op::If | Op::Cond, None) => "all its results are `?`",
            _ => {
                // Of a list that is spelled out, the first element counts and not the list's own type.
                let element = match self.records.values.as_list(operands[0]) {
                    Some(elements) => elements.first().map(|&first| self.records.type_of(first)),
                    None => self.records.types.element(first),
                };
                match element {
                    None => "its list is empty",
                    Some(Type::UNKNOWN) => "its list starts with `?`",
                    Some(ty) if op == Op::Head => return Ok(ty),
                    Some(ty) if op == Op::ListFlatten && self.records.types.element(ty).is_some() => return Ok(ty),
                    Some(ty) => return Ok(self.records.types.list(ty)),
                }
            }
        };
        Err(self.fail_within(site, site, format!("this `!{}` has no type: {fault}", op.row().name)))
    }

    /// `!foreach`, `!filter` and `!foldl`, whose last operand sees their variables.
    fn iteration(&mut self, op: Op, exprs: &[Expr], want: Option<Type>, site: Site) -> Outcome<Value> {
        let (mut operands, body) = (Vec::with_capacity(5), &exprs[exprs.len() - 1]);
        let mut names = Vec::new();
        for (index, expr) in exprs[..exprs.len() - 1].iter().enumerate() {
            if op.variables().contains(&index) {
                names.push(self.iteration_name(expr)?);
                operands.extend(names.last().map(|name| Value::string(name.symbol)));
            } else {
                operands.push(self.value(expr, None)?);
            }
        }
        let sequence = self.records.type_of(operands[1]);
        let element = match *self.records.types.kind(sequence) {
            TypeKind::List(element) => element,
            TypeKind::Dag if op == Op::Foreach => Type::DAG,
            _ => return self.check_operand(Rule::List, operands[1], exprs[1].site, site).map(|()| Value::UNSET),
        };
        let sum = self.records.type_of(operands[0]);
        self.check_operand(Rule::Typed, operands[0], exprs[0].site, site)?;
        let wanted_element = want.and_then(|want| self.records.types.element(want));
        let (types, hint) = match (op, want) {
            (Op::Foldl, _) => ([sum, element], None),
            (_, Some(want)) if if sequence == Type::DAG { want != Type::DAG } else { wanted_element.is_none() } => {
                let gives = if sequence == Type::DAG { "dag" } else { "list" };
                let message =
                    format!("expected a value of type `{}`, but this gives a {gives}", self.records.show_type(want));
                return Err(self.fail_within(site, site, message));
            }
            (Op::Foreach, _) => ([element; 2], wanted_element),
            _ => ([element; 2], want.map(|_| Type::INT)),
        };
        self.enclosures += 1;
        let result = self.scoped(|this| {
            for (name, ty) in names.into_iter().zip(types) {
                let variable = this.records.variable(name.symbol, ty)?;
                this.declare_local(name, variable, Role::Iteration);
            }
            this.value(body, hint)
        });
        self.enclosures -= 1;
        operands.push(result?);
        let ty = match op {
            Op::Foldl => self.check_operand(Rule::Exactly(sum), result?, body.site, site).map(|()| sum)?,
            Op::Foreach if sequence != Type::DAG => {
                self.check_operand(Rule::Typed, result?, body.site, site)?;
                self.records.types.list(self.records.type_of(result?))
            }
            _ => sequence,
        };
        self.apply(op, ty, &operands, site)
    }

    fn iteration_name(&mut self, expr: &Expr) -> Outcome<Name> {
        let site = expr.site;
        let symbol = match (&expr.kind, self.field_as_variable(expr)) {
            (&ExprKind::Name(symbol), _) => symbol,
            (_, Some(symbol)) if self.dialect == Dialect::Dxc => {
                return self.value(expr, None).map(|_| Name { symbol, site });
            }
            (_, field) => {
                let error = self.records.sources.error(site, "expected a new variable's name");
                let error =
                    if field.is_some() { Dialect::hint(error, "a def's field serves as this variable") } else { error };
                return Err(self.report(site, error));
            }
        };
        let is_field = self.open_draft().is_some_and(|draft| self.records.shapes[draft.shape].slot(symbol).is_some());
        if self.dialect == Dialect::Llvm && (is_field || self.names.iteration_variable(symbol).is_some()) {
            let message = format!("`{}` is a field or a variable here already; choose another name", self.text(symbol));
            return Err(self.fail_at(site, message));
        }
        Ok(Name { symbol, site })
    }
}
