//! One pass over a value, which puts values in the place of variables and works out what that makes known.

use super::{
    Evaluator, Outcome,
    fold::{Call, Context},
};
use crate::tablegen::{
    model::{DefId, Kind, Needs, Symbol, Type, Value},
    operators::Op,
};
use alloc::format;

/// How far a variable's own value has been substituted in. That happens when it is first asked for.
#[derive(Clone, Copy)]
pub enum Progress {
    Fresh,
    /// Met again in this state, the variable stays as it is.
    Busy,
    Done(Value),
}

pub struct Binding {
    name: Symbol,
    value: Value,
    progress: Progress,
}

/// Where a pass gets the values of variables.
#[derive(Clone, Copy)]
enum Source {
    /// A range of [`Evaluator::bindings`].
    Bindings(u32, u32),
    /// The fields of a def, with their progress from `slots` on in [`Evaluator::slots`].
    Fields { def: DefId, slots: u32, old_name: Value },
}

#[derive(Clone, Copy)]
pub struct Pass {
    source: Source,
    needs: Needs,
    pub context: Context,
    /// Where this pass's part of [`Evaluator::shadows`] starts.
    shadows: u32,
    /// Whether it is within the arguments of a `Class<...>`, which becomes a record once no variable is left in them.
    in_arguments: bool,
    /// Within arguments: how many shadows lie outside the outermost variable that stayed, counting its own.
    stray: u32,
}

impl Evaluator {
    /// Does work with a pass that binds variables, each of which is followed by its value in `pairs`.
    #[inline]
    pub(super) fn with_bindings<T>(
        &mut self,
        pairs: &[[Value; 2]],
        context: Context,
        work: impl FnOnce(&mut Self, &mut Pass) -> Outcome<T>,
    ) -> Outcome<T> {
        let (start, mut needs) = (self.bindings.len(), Needs::ANY_PASS);
        self.spend(pairs.len() / 2)?;
        for &[variable, value] in pairs {
            let variable = self.records.values.node(variable);
            needs = needs.and(variable.needs);
            // A parameter's default may use the other parameters.
            let progress = if value.is_open() && pairs.len() > 1 { Progress::Fresh } else { Progress::Done(value) };
            self.bindings.push(Binding { name: variable.name(), value, progress });
        }
        let mut pass = self.pass(Source::Bindings(start as u32, self.bindings.len() as u32), needs, context);
        let result = work(self, &mut pass);
        self.bindings.truncate(start);
        result
    }

    pub(super) fn substitute_pairs(&mut self, value: Value, pairs: &[[Value; 2]], context: Context) -> Outcome<Value> {
        self.with_bindings(pairs, context, |this, pass| this.substitute(value, pass))
    }

    /// Does work with the last pass over a def, in which its fields stand for their values.
    /// An anonymous def may have had another name, `old_name`, until now.
    #[inline]
    pub(super) fn with_fields<T>(
        &mut self,
        def: DefId,
        old_name: Value,
        work: impl FnOnce(&mut Self, &mut Pass) -> Outcome<T>,
    ) -> Outcome<T> {
        let start = self.slots.len();
        let source = Source::Fields { def, slots: start as u32, old_name };
        let context = Context { in_record: true, is_last: true, def: Some(def) };
        self.slots.resize(start + self.records.shapes[self.records.def(def).shape].fields.len(), Progress::Fresh);
        let mut pass = self.pass(source, Needs::ANY_PASS.and(Needs::ANY_VARIABLE), context);
        let result = work(self, &mut pass);
        self.slots.truncate(start);
        result
    }

    #[inline]
    fn pass(&self, source: Source, needs: Needs, context: Context) -> Pass {
        let needs = if context.is_last { needs.and(Needs::LAST_PASS) } else { needs };
        Pass { source, needs, context, shadows: self.shadows.len() as u32, in_arguments: false, stray: u32::MAX }
    }

    /// Whether a variable in the value is bound by nothing within it.
    pub(super) fn has_variables(&mut self, value: Value) -> Outcome<bool> {
        if !self.records.values.needs(value).meets(Needs::ANY_VARIABLE) {
            return Ok(false);
        }
        self.with_bindings(&[], Context::default(), |this, pass| {
            pass.in_arguments = true;
            this.substitute(value, pass).map(|_| pass.stray == 0)
        })
    }

    #[inline]
    pub(super) fn substitute(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        if self.may_change(value, pass) { self.substitute_node(value, pass) } else { Ok(value) }
    }

    #[inline]
    pub(super) fn may_change(&self, value: Value, pass: &Pass) -> bool {
        value.is_open() && (pass.in_arguments || self.records.values.node(value).needs.meets(pass.needs))
    }

    /// The frames of this and of the functions that it calls are kept small and apart: a browser's stack is short.
    #[inline(never)]
    fn substitute_node(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        type Work = fn(&mut Evaluator, Value, &mut Pass) -> Outcome<Value>;
        let (work, levels): (Work, _) = match self.records.values.node(value).kind {
            Kind::Variable => return self.variable(value, pass),
            Kind::Atom | Kind::AnonymousName => return Ok(self.anonymous_name(value, pass)),
            Kind::Bits => (Self::bits, 2),
            Kind::List | Kind::Dag => (Self::collection, 2),
            Kind::BitOf | Kind::Member => (Self::selection, 1),
            Kind::Instance => (Self::instance, 1),
            Kind::Call(Op::Foreach | Op::Filter | Op::Foldl | Op::Cond) => (Self::long_call, 3),
            Kind::Call(Op::StrConcat) => (Self::concatenation, 1),
            Kind::Call(_) => (Self::call, 1),
        };
        self.spend(2)?;
        self.deeper(levels, |this| work(this, value, pass))
    }

    #[inline(never)]
    fn collection(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        let start = self.parts.len();
        if !self.push_parts(value, pass)? {
            return Ok(value);
        }
        let node = self.records.values.node(value);
        self.node_from_parts(node.kind, node.ty, 0, start)
    }

    /// A bit or a field of something.
    #[inline(never)]
    fn selection(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        let old = self.records.values.part(self.records.values.node(value).places().start);
        let new = self.substitute(old, pass)?;
        let node = self.records.values.node(value);
        match node.kind {
            _ if new == old => Ok(value),
            Kind::BitOf => Ok(self.records.bit_of(new, node.detail)?),
            _ => self.member(new, node.name(), node.ty, pass.context),
        }
    }

    /// Pushes a node's new parts, if any has changed.
    #[inline]
    fn push_parts(&mut self, value: Value, pass: &mut Pass) -> Outcome<bool> {
        let (start, mut has_changed) = (self.parts.len(), false);
        self.spend(self.records.values.parts(value).len())?;
        for place in self.records.values.node(value).places() {
            let old = self.records.values.part(place);
            let new = self.substitute(old, pass)?;
            has_changed |= new != old;
            self.parts.push(new);
        }
        if !has_changed {
            self.parts.truncate(start);
        }
        Ok(has_changed)
    }

    #[inline(never)]
    pub(super) fn node_from_parts(&mut self, kind: Kind, ty: Type, detail: u32, start: usize) -> Outcome<Value> {
        let node = self.records.node(kind, ty, detail, &self.parts[start..]);
        self.parts.truncate(start);
        Ok(node?)
    }

    #[inline(never)]
    fn variable(&mut self, variable: Value, pass: &mut Pass) -> Outcome<Value> {
        let name = self.records.values.node(variable).name();
        if let Some(shadow) = self.shadows[pass.shadows as usize..].iter().rposition(|&shadow| shadow == name) {
            pass.stray = pass.stray.min(pass.shadows + shadow as u32 + 1);
            return Ok(variable);
        }
        let found = match pass.source {
            Source::Bindings(start, end) => {
                let bindings = &self.bindings[start as usize..end as usize];
                match bindings.iter().rposition(|binding| binding.name == name) {
                    Some(index) if let Progress::Done(value) = bindings[index].progress => Some(value),
                    Some(index) => self.prepare_binding(start as usize + index, pass)?,
                    None => None,
                }
            }
            Source::Fields { def, slots, .. } => self.field(def, slots as usize, name, pass)?,
        };
        if pass.in_arguments && pass.stray > 0 && found.map_or(Ok(true), |value| self.has_variables(value))? {
            pass.stray = 0;
        }
        Ok(found.unwrap_or(variable))
    }

    #[inline(never)]
    fn prepare_binding(&mut self, index: usize, pass: &Pass) -> Outcome<Option<Value>> {
        let Progress::Fresh = self.bindings[index].progress else { return Ok(None) };
        self.bindings[index].progress = Progress::Busy;
        let value = self.substitute_afresh(self.bindings[index].value, pass)?;
        self.bindings[index].progress = Progress::Done(value);
        Ok(Some(value))
    }

    #[inline(never)]
    fn field(&mut self, def: DefId, slots: usize, name: Symbol, pass: &Pass) -> Outcome<Option<Value>> {
        let def = self.records.def(def);
        let Some(slot) = self.records.shapes[def.shape].slot(name) else { return Ok(None) };
        let value = self.records.field_values[def.start as usize + slot];
        match self.slots[slots + slot] {
            Progress::Done(value) => Ok(Some(value)),
            Progress::Busy => Ok(None),
            Progress::Fresh if !value.is_open() => Ok((value != Value::UNSET).then_some(value)),
            Progress::Fresh => {
                self.slots[slots + slot] = Progress::Busy;
                let value = self.substitute_afresh(value, pass)?;
                self.slots[slots + slot] = Progress::Done(value);
                Ok(Some(value))
            }
        }
    }

    /// Substitutes as the pass does outside all shadows and arguments.
    fn substitute_afresh(&mut self, value: Value, pass: &Pass) -> Outcome<Value> {
        let context = Context { is_last: pass.needs.meets(Needs::LAST_PASS), ..pass.context };
        let mut plain = self.pass(pass.source, pass.needs, context);
        self.deeper(2, |this| this.substitute(value, &mut plain))
    }

    #[inline(never)]
    fn anonymous_name(&mut self, value: Value, pass: &mut Pass) -> Value {
        match pass.source {
            Source::Fields { def, old_name, .. } if old_name == value => Value::string(self.records.def(def).name),
            _ if pass.context.is_last => Value::string(self.records.values.node(value).name()),
            _ => {
                pass.stray = 0;
                value
            }
        }
    }

    #[inline(never)]
    fn bits(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        // In a complete def, a bit that comes from an unset field goes on naming that field: so operands show.
        let keeps_unset = matches!(pass.source, Source::Fields { .. })
            && !pass.in_arguments
            && self.shadows.len() == pass.shadows as usize;
        let (start, mut has_changed) = (self.parts.len(), false);
        let (mut last_whole, mut last_result) = (Value::UNSET, Value::UNSET);
        self.parts.extend_from_slice(self.records.values.parts(value));
        self.spend(self.parts.len() - start)?;
        for place in start..self.parts.len() {
            let old = self.parts[place];
            if !old.is_node() {
                continue;
            }
            let node = self.records.values.node(old);
            let new = if node.kind == Kind::BitOf {
                let (whole, index) = (self.records.values.part(node.places().start), node.detail);
                if whole != last_whole {
                    (last_whole, last_result) = (whole, self.substitute(whole, pass)?);
                }
                if last_result == whole { old } else { self.records.bit_of(last_result, index)? }
            } else {
                let bit = self.substitute(old, pass)?;
                self.records.bit_of(bit, 0)?
            };
            if new != old && !(keeps_unset && new == Value::UNSET) {
                (self.parts[place], has_changed) = (new, true);
            }
        }
        if has_changed {
            return self.node_from_parts(Kind::Bits, self.records.type_of(value), 0, start);
        }
        self.parts.truncate(start);
        Ok(value)
    }

    #[inline(never)]
    fn call(&mut self, mut value: Value, pass: &mut Pass) -> Outcome<Value> {
        loop {
            let node = self.records.values.node(value);
            let (Kind::Call(op), places) = (node.kind, node.places()) else { return Ok(value) };
            let mut operands = [Value::UNSET; 3];
            operands[0] = self.substitute(self.records.values.part(places.start), pass)?;
            // What is not needed is not looked at: this is what ends a recursion.
            match matches!(op, Op::If | Op::And | Op::Or).then(|| self.records.values.as_number(operands[0])).flatten()
            {
                Some(test) if op == Op::If => {
                    value = self.records.values.part(places.start + if test != 0 { 1 } else { 2 });
                    match self.may_change(value, pass).then(|| self.records.values.node(value).kind) {
                        None => return Ok(value),
                        // The usual branches of a recursion are taken without a further level.
                        Some(Kind::Call(Op::If | Op::Add | Op::Mul | Op::ListConcat | Op::Con)) => self.spend(1)?,
                        Some(_) => return self.substitute_node(value, pass),
                    }
                    continue;
                }
                Some(number) if op.is_decided_by(Some(number)) => return Ok(self.records.values.int(number)),
                _ => {}
            }
            for (operand, place) in operands.iter_mut().zip(places).skip(1) {
                *operand = self.substitute(self.records.values.part(place), pass)?;
            }
            return self.call_with(value, &operands, pass.context);
        }
    }

    /// A call with new operands, worked out again if that can change it.
    #[inline(never)]
    fn call_with(&mut self, value: Value, operands: &[Value; 3], context: Context) -> Outcome<Value> {
        let (node, old) = (self.records.values.node(value), self.records.values.parts(value));
        let Kind::Call(op) = node.kind else { return Ok(value) };
        let looks_up = context.is_last && matches!(op, Op::Cast | Op::Exists | Op::Instances);
        match looks_up || old.iter().zip(operands).any(|(old, new)| old != new) {
            true => self.fold(Call { op, ty: node.ty, asked: Type(node.detail) }, &operands[..old.len()], context),
            false => Ok(value),
        }
    }

    /// A chain of `!strconcat`, taken as one.
    #[inline(never)]
    fn concatenation(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        let (start, mut rest, mut has_changed) = (self.parts.len(), value, false);
        loop {
            let (old, next) = match self.records.values.parts_if(Kind::Call(Op::StrConcat), rest) {
                Some(&[left, right]) if self.may_change(rest, pass) => (left, Some(right)),
                _ => (rest, None),
            };
            let new = self.substitute(old, pass)?;
            has_changed |= new != old;
            self.parts.push(new);
            let Some(next) = next else { break };
            rest = next;
        }
        self.spend(self.parts.len() - start)?;
        if has_changed {
            return self.join_parts(start);
        }
        self.parts.truncate(start);
        Ok(value)
    }

    /// A `!cond`, or an operator with variables of its own.
    #[inline(never)]
    fn long_call(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        let node = *self.records.values.node(value);
        let Kind::Call(op) = node.kind else { return Ok(value) };
        let (mut operands, shadows) = (self.records.values.parts(value).to_vec(), self.shadows.len());
        self.spend(operands.len())?;
        for index in 0..operands.len() {
            if index + 1 == operands.len() {
                self.shadows.extend(operands[op.variables()].iter().filter_map(|name| name.as_text()));
            }
            operands[index] = self.substitute(operands[index], pass)?;
        }
        self.shadows.truncate(shadows);
        match operands == self.records.values.parts(value) {
            true => Ok(value),
            false => self.deeper(1, |this| this.fold(Call::new(op, node.ty), &operands, pass.context)),
        }
    }

    #[inline(never)]
    fn instance(&mut self, value: Value, pass: &mut Pass) -> Outcome<Value> {
        let context = Context { is_last: false, ..pass.context };
        let (mut inner, start) = (Pass { context, in_arguments: true, stray: u32::MAX, ..*pass }, self.parts.len());
        let has_changed = self.push_parts(value, &mut inner)?;
        pass.stray = pass.stray.min(inner.stray);
        if !has_changed {
            return Ok(value);
        }
        let node = self.records.values.node(value);
        let new = self.node_from_parts(Kind::Instance, node.ty, node.detail, start)?;
        let site = self.note_instance(value, self.site).site;
        let known = *self.note_instance(new, site);
        match known.def {
            _ if inner.stray as usize <= self.shadows.len() => Ok(new),
            Some(def) => Ok(Value::def(def)),
            None => self.instantiate(new, known.site),
        }
    }

    /// A field of a value, whose type was `ty` as far as was known.
    #[inline(never)]
    pub(super) fn member(&mut self, record: Value, name: Symbol, mut ty: Type, context: Context) -> Outcome<Value> {
        if let Some(def) = record.as_def() {
            if context.def == Some(def) {
                return Err(self.fail_self_access(record, name));
            }
            match self.records.field_of(def, name) {
                Some((_, value)) if self.records.values.is_concrete(value) => return Ok(value),
                Some((field, _)) => ty = field.ty,
                None => {}
            }
        }
        Ok(self.records.named_node(Kind::Member, ty, name, &[record])?)
    }

    #[cold]
    fn fail_self_access(&mut self, record: Value, name: Symbol) -> super::Stop {
        let (record, name) = (self.records.show(record), self.text(name));
        self.fail(format!("`{record}` cannot read its own field as `{record}.{name}`; write `{name}`"))
    }
}
