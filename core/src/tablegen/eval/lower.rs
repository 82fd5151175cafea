//! From an expression to its value. `want` is the type that the place asks for, which gives `[]` its type.

use super::{
    Evaluator, Open, Outcome, Stop,
    fold::{Call, Context},
    fold_list::through,
};
use crate::tablegen::{
    Dialect,
    limits::{Limit, MAX_ELEMENTS},
    model::{Field, Health, Kind, Symbol, Target, Type, Value},
    operators::Op,
    sources::Site,
    syntax::ast::{Expr, ExprKind, Name, Range, TypeName},
};
use alloc::{format, vec::Vec};

/// What a name means that is neither a variable nor a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A def or a global variable.
    Value,
    /// Its own text, as in a def's name and after `#`.
    Text,
}

impl Evaluator {
    pub(super) fn value(&mut self, expr: &Expr, want: Option<Type>) -> Outcome<Value> {
        self.lower(expr, want, Mode::Value)
    }

    pub(super) fn context(&self) -> Context {
        Context { in_record: self.open != Open::Nothing || self.enclosures > 0, ..Context::default() }
    }

    /// Applies an operator that is written at `site`.
    pub(super) fn apply(&mut self, op: Op, ty: Type, operands: &[Value], site: Site) -> Outcome<Value> {
        self.site = site;
        self.fold(Call::new(op, ty), operands, self.context())
    }

    pub(super) fn lower(&mut self, expr: &Expr, want: Option<Type>, mode: Mode) -> Outcome<Value> {
        self.deeper(3, |this| this.lower_at_depth(expr, want, mode))
    }

    #[inline]
    fn lower_at_depth(&mut self, expr: &Expr, want: Option<Type>, mode: Mode) -> Outcome<Value> {
        let site = expr.site;
        self.site = site;
        self.spend(1)?;
        match &expr.kind {
            ExprKind::Unset => Ok(Value::UNSET),
            &ExprKind::Int(number) => Ok(self.records.values.int(number)),
            &ExprKind::String(text) => Ok(Value::string(text)),
            &ExprKind::Code(text) => Ok(Value::text(text, true)),
            &ExprKind::Binary(number, digits) => self.bits_of_int(number, 0..digits),
            &ExprKind::Name(symbol) if mode == Mode::Value => self.look_up(Name { symbol, site }),
            &ExprKind::Name(symbol) => Ok(self.local(Name { symbol, site })?.unwrap_or(Value::string(symbol))),
            ExprKind::Instance(reference) => self.class_value(reference),
            ExprKind::Bits(elements) => self.bits_literal(elements, site),
            ExprKind::List(elements, ty) => self.list_literal(elements, ty.as_deref(), want, site),
            ExprKind::Dag(parts) => self.dag_literal(parts),
            ExprKind::Call(op, ty, operands) => self.operator(*op, ty.as_deref(), operands, want, site),
            ExprKind::Paste(operands, trails) => self.paste(operands, *trails, want, mode, site),
            ExprKind::BitsOf(whole, ranges) => {
                let whole = self.lower(whole, want, mode)?;
                self.pick_bits(whole, ranges, site)
            }
            ExprKind::Slice(list, ranges, has_comma) => {
                let list = self.lower(list, want, mode)?;
                self.slice(list, ranges, *has_comma, site)
            }
            ExprKind::Member(record, name) => {
                if self.dialect == Dialect::Dxc
                    && let Some(variable) =
                        self.field_as_variable(expr).and_then(|name| self.names.iteration_variable(name))
                {
                    return Ok(variable);
                }
                let record = self.lower(record, want, mode)?;
                let field = self.field_in(record, *name)?;
                self.member(record, name.symbol, field.ty, self.context())
            }
        }
    }

    /// The name under which `Def.field` serves as the variable of a `!foreach` in the older dialect.
    pub(super) fn field_as_variable(&mut self, expr: &Expr) -> Option<Symbol> {
        let ExprKind::Member(record, field) = &expr.kind else { return None };
        let ExprKind::Name(record) = record.kind else { return None };
        let name = format!("{}.{}", self.text(record), self.text(field.symbol));
        Some(self.records.symbols.intern(name.as_bytes()))
    }

    fn field_in(&mut self, record: Value, name: Name) -> Outcome<Field> {
        let records = &self.records;
        let def = record.as_def().map(|def| records.def(def)).map(|def| (def.shape, def.health));
        let classes = records.types.classes(records.type_of(record)).filter(|_| def.is_none());
        let bodies = classes.iter().flat_map(|classes| classes.iter()).map(|&class| &records.class(class).body);
        let mut shapes = def.into_iter().chain(bodies.map(|body| (body.shape, body.health)));
        if let Some(field) = shapes.clone().find_map(|(shape, _)| records.shapes[shape].field(name.symbol)) {
            self.records.mention(name.site, Target::Field(field));
            return Ok(field);
        }
        let known = shapes.clone().flat_map(|(shape, _)| &records.shapes[shape].fields).map(|field| field.name);
        if shapes.any(|(_, health)| health == Health::Partial) {
            return Err(Stop::Reported);
        }
        let message = format!("{} has no field `{}`", self.described(record), self.text(name.symbol));
        Err(self.unknown(name, self.unknown_error(name, message, known)))
    }

    /// Past 64, the indices wrap around as they do in LLVM.
    fn bits_of_int(&mut self, number: i64, indices: impl Iterator<Item = u32>) -> Outcome<Value> {
        let bits: Vec<_> = indices.map(|index| Value::bit(number.wrapping_shr(index) & 1 == 1)).collect();
        Ok(self.records.bits(&bits)?)
    }

    #[inline(never)]
    fn bits_literal(&mut self, elements: &[Expr], site: Site) -> Outcome<Value> {
        let mut bits = Vec::new();
        for element in elements {
            let value = self.value(element, None)?;
            let width = self.records.types.width(self.records.type_of(value));
            if let (Kind::Bits | Kind::Variable, Some(width)) = (self.records.values.kind(value), width) {
                for index in (0..width).rev() {
                    bits.push(self.records.bit_of(value, index)?);
                }
                Limit::Elements.require(bits.len() <= MAX_ELEMENTS)?;
            } else if let Some(bit) = self.records.cast(value, Type::BIT)? {
                bits.push(bit);
            } else {
                let advice = width.map(|width| format!("; name its bits, as in `{{{}...0}}`", width.saturating_sub(1)));
                let message = format!("expected a bit, found {}{}", self.described(value), advice.unwrap_or_default());
                return Err(self.fail_within(element.site, site, message));
            }
        }
        bits.reverse();
        Ok(self.records.bits(&bits)?)
    }

    #[inline(never)]
    fn list_literal(
        &mut self,
        elements: &[Expr],
        named: Option<&TypeName>,
        want: Option<Type>,
        site: Site,
    ) -> Outcome<Value> {
        let wanted = want.and_then(|want| self.records.types.element(want));
        if let (Some(want), None) = (want, wanted) {
            return Err(self
                .fail_at(site, format!("expected a value of type `{}`, found a list", self.records.show_type(want))));
        }
        let (start, mut found) = (self.parts.len(), None);
        for element in elements {
            let value = self.value(element, wanted)?;
            self.parts.push(value);
            found = self.widen(found, value, "the elements before it", element.site, site)?;
        }
        let named = named.map(|named| self.type_named(named)).transpose()?;
        for (from, to) in [(found, named), (named.or(found), wanted)] {
            if let Some((from, to)) = from.zip(to).filter(|&(from, to)| !self.records.converts(from, to)) {
                let (from, to) = (self.records.show_type(from), self.records.show_type(to));
                return Err(self.fail_within(site, site, format!("expected a list of `{to}`, found one of `{from}`")));
            }
        }
        let Some(element) = named.or(found).or(wanted) else {
            return Err(self.fail_at(site, "nothing here gives this list a type; name one, as in `[]<int>`"));
        };
        let ty = self.records.types.list(element);
        self.site = site;
        self.node_from_parts(Kind::List, ty, 0, start)
    }

    /// The type that holds a value as well as some `others`, whose type is `so_far`.
    pub(super) fn widen(
        &mut self,
        so_far: Option<Type>,
        value: Value,
        others: &str,
        site: Site,
        whole: Site,
    ) -> Outcome<Option<Type>> {
        match (so_far, self.records.type_of(value)) {
            (_, Type::UNKNOWN) => Ok(so_far),
            (None, ty) => Ok(Some(ty)),
            (Some(so_far), ty) => self.records.common_type(so_far, ty).map(Some).ok_or_else(|| {
                let message = format!(
                    "{} does not go with {others}, of type `{}`",
                    self.described(value),
                    self.records.show_type(so_far)
                );
                self.fail_within(site, whole, message)
            }),
        }
    }

    fn dag_literal(&mut self, parts: &[(Expr, Option<Symbol>)]) -> Outcome<Value> {
        let start = self.parts.len();
        for (expr, name) in parts {
            let value = self.value(expr, None)?;
            self.parts.extend([value, name.map_or(Value::UNSET, Value::string)]);
        }
        self.parts[start..].rotate_left(2);
        self.node_from_parts(Kind::Dag, Type::DAG, 0, start)
    }

    /// The integers in ranges whose ends must be known now, in the order written.
    pub(super) fn indices(&mut self, ranges: &[Range]) -> Outcome<Vec<i64>> {
        let mut indices = Vec::new();
        for Range { first, last } in ranges {
            let start = self.value(first, None).and_then(|value| self.index(value, first.site))?;
            let end = last.as_ref().map(|last| self.value(last, None).and_then(|value| self.index(value, last.site)));
            self.site = first.site.to(self.site);
            indices.extend(through(start, end.unwrap_or(Ok(start))?)?);
            Limit::Elements.require(indices.len() <= MAX_ELEMENTS)?;
        }
        self.spend(indices.len())?;
        Ok(indices)
    }

    pub(super) fn index(&mut self, value: Value, site: Site) -> Outcome<i64> {
        match self.records.values.as_int(value) {
            Some(index @ 0..) => Ok(index),
            Some(_) => Err(self.fail_at(site, "a range cannot hold a negative number")),
            None => {
                let message =
                    format!("expected an integer that is known at this point, found {}", self.described(value));
                Err(self.fail_at(site, message))
            }
        }
    }

    #[inline(never)]
    fn pick_bits(&mut self, whole: Value, ranges: &[Range], site: Site) -> Outcome<Value> {
        let indices = self.indices(ranges)?;
        let int = self.records.values.as_int(whole);
        let Some(width) = self.records.types.width(self.records.type_of(whole)).or(int.map(|_| 64)) else {
            return Err(self.fail_within(
                site,
                site,
                format!("only `bits` and known integers have bits to pick, not {}", self.described(whole)),
            ));
        };
        if let Some(index) = indices.iter().find(|&&index| index >= width.into()) {
            return Err(self.fail_within(site, site, format!("there is no bit {index} in a value of {width} bits")));
        }
        let indices = indices.iter().rev().map(|&index| index as u32);
        let bits: Result<Vec<_>, _> = indices.map(|index| self.records.bit_of(whole, index)).collect();
        Ok(self.records.bits(&bits?)?)
    }

    #[inline(never)]
    fn slice(&mut self, list: Value, ranges: &[Range], has_comma: bool, site: Site) -> Outcome<Value> {
        let ty = self.records.type_of(list);
        let Some(element) = self.records.types.element(ty) else {
            return Err(self.fail_at(site, format!("only a list has elements to pick, not {}", self.described(list))));
        };
        let (mut lists, mut singles) = (Vec::new(), Vec::new());
        for Range { first, last } in ranges {
            let mut piece = self.value(first, None)?;
            if let Some(last) = last {
                let ends = [piece, self.value(last, None)?];
                for (end, expr) in ends.into_iter().zip([first, last]) {
                    self.require(self.records.type_of(end) == Type::INT, "an `int`", end, expr.site, site)?;
                }
                piece = self.apply(Op::Through, Type::INT_LIST, &ends, site)?;
            }
            if self.records.type_of(piece) == Type::INT {
                singles.push(piece);
                continue;
            }
            self.require(
                self.records.type_of(piece) == Type::INT_LIST,
                "an `int` or a list of them",
                piece,
                first.site,
                site,
            )?;
            if !singles.is_empty() {
                lists.push(self.records.list(Type::INT, &core::mem::take(&mut singles))?);
            }
            lists.push(piece);
        }
        match singles[..] {
            [index] if !has_comma => return self.apply(Op::Element, element, &[list, index], site),
            [] => {}
            _ => lists.push(self.records.list(Type::INT, &singles)?),
        }
        let join = |left, &right| self.apply(Op::ListConcat, Type::INT_LIST, &[left, right], site);
        let indices = lists[1..].iter().try_fold(lists[0], join)?;
        self.apply(Op::Slice, ty, &[list, indices], site)
    }

    /// `#` joins lists, or else the text of its operands. It groups from the right.
    #[inline(never)]
    fn paste(
        &mut self,
        operands: &[Expr],
        trails: bool,
        mut want: Option<Type>,
        mut mode: Mode,
        site: Site,
    ) -> Outcome<Value> {
        let (start, mut after_text) = (self.parts.len(), false);
        for (index, expr) in operands.iter().enumerate() {
            let mut value = self.lower(expr, want, mode)?;
            let (ty, is_last) = (self.records.type_of(value), index + 1 == operands.len() && !trails);
            let is_list = self.records.types.element(ty).is_some();
            if ty == Type::UNKNOWN && (after_text || !is_last) {
                return Err(self.fail_within(expr.site, site, "`?` cannot be pasted".into()));
            }
            if !is_list && !is_last {
                value = self.apply(Op::Cast, Type::STRING, &[value], expr.site)?;
            }
            self.parts.push(value);
            after_text = !is_list;
            (want, mode) = if is_list { (want, Mode::Value) } else { (None, Mode::Text) };
        }
        if trails && after_text {
            self.parts.push(Value::string(Symbol::EMPTY));
        }
        self.join_last_lists(start)?;
        while let [.., left, right] = self.parts[start..] {
            let (last, ty) = (self.parts.len() - 1, self.records.type_of(left));
            let joined = if ty == Type::STRING {
                self.parts[last] = self.apply(Op::Cast, ty, &[right], site)?;
                let texts = self.parts[start..last].iter().rev().take_while(|&&part| self.records.type_of(part) == ty);
                self.join_parts(last - texts.count())?
            } else {
                self.parts.truncate(last - 1);
                self.apply(Op::ListConcat, ty, &[left, right], site)?
            };
            self.parts.push(joined);
        }
        Ok(self.parts.pop().unwrap_or_default())
    }
}
