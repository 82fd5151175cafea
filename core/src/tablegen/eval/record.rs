//! What happens to one record: it inherits, has fields set, and is completed.

use super::{
    Evaluator, Outcome, Stop,
    fold::Context,
    lower::Given,
    report::{Focus, Frame},
    substitute::Pass,
};
use crate::{
    source::Severity,
    tablegen::{
        Dialect,
        limits::{Limit, MAX_NESTED_RECORDS, MAX_RECORDS},
        model::{
            Check, ClassId, Def, DefId, Draft, Event, Field, Health, Kind, Lineage, Parameter, ShapeId, Symbol, Target,
            Trail, Type, Value,
        },
        sources::Site,
        syntax::ast::{Name, Reference},
    },
};
use alloc::{format, vec::Vec};

/// A `let` with its value worked out.
#[derive(Clone)]
pub struct Let {
    pub name: Name,
    /// The bits that it sets, for the lowest bit of the value first. With none it sets the whole field.
    pub bits: Vec<i64>,
    pub value: Value,
    /// Where its value is written.
    pub site: Site,
    pub is_applied: bool,
}

/// A class with its arguments.
pub struct Parent {
    class: ClassId,
    /// Each parameter's variable and value.
    pairs: Vec<[Value; 2]>,
    /// The same, as the history keeps them.
    arguments: Value,
    site: Site,
}

/// Each parameter's variable with its argument or else its default.
pub fn bind(parameters: &[Parameter], given: impl IntoIterator<Item = Given>) -> Vec<[Value; 2]> {
    let mut pairs = Vec::with_capacity(parameters.len() + 1);
    pairs.extend(parameters.iter().map(|parameter| [parameter.variable, parameter.default]));
    given.into_iter().for_each(|given| pairs[given.index][1] = given.value);
    pairs
}

fn frame(draft: &Draft) -> Frame {
    Frame { name: draft.name, trail: draft.trail, focus: Focus::Whole }
}

impl Evaluator {
    pub(super) fn count_record(&mut self, fields: usize) -> Outcome {
        self.record_count += 1;
        Limit::Records.require(self.record_count <= MAX_RECORDS)?;
        self.spend(8 + fields / 4)
    }

    pub(super) fn next_anonymous_text(&mut self) -> Symbol {
        let mut name = b"anonymous_".to_vec();
        crate::tablegen::output::put_int(&mut name, self.anonymous_count.into());
        self.anonymous_count += 1;
        self.records.symbols.intern(&name)
    }

    pub(super) fn argument_list(&mut self, pairs: &[[Value; 2]]) -> Outcome<Value> {
        Ok(self.records.node(Kind::List, Type::UNKNOWN, 0, pairs.as_flattened())?)
    }

    pub(super) fn parent(&mut self, reference: &Reference) -> Outcome<Parent> {
        let class = self.class_named(reference.name)?;
        let parameters = self.records.class(class).parameters.clone();
        let pairs = bind(&parameters, self.given(reference, &parameters, true)?);
        Ok(Parent { class, arguments: self.argument_list(&pairs)?, pairs, site: reference.site })
    }

    /// Gives a record a parent's fields. `name` is what the parent's `NAME` stands for.
    pub(super) fn inherit(&mut self, draft: &mut Draft, parent: &Parent, name: Value) -> Outcome {
        let (class, site) = (parent.class, parent.site);
        self.site = site;
        if self.records.superclasses(draft.lineage).contains(&class) {
            let (record, class) = (self.records.show_name(draft.name), self.text(self.records.class(class).name));
            return Err(self.fail_at(site, format!("`{record}` inherits from `{class}` already")));
        }
        let lineage = self.records.with_parent(draft.lineage, class)?;
        self.take_fields(draft, class, site)?;
        let body = &self.records.class(class).body;
        draft.checks.extend(&body.checks);
        draft.health = draft.health.max(body.health);
        draft.lineage = lineage;
        draft.trail =
            self.records.history.push(draft.trail, Event::Inherited { class, arguments: parent.arguments }, site);
        self.spend(draft.values.len() / 4 + draft.checks.len() * 4)?;
        let pairs = [&parent.pairs[..], &[[self.records.class(class).name_variable, name]]].concat();
        self.substitute_in(draft, &pairs)
    }

    fn take_fields(&mut self, draft: &mut Draft, class: ClassId, site: Site) -> Outcome {
        let inherited = self.records.class(class).body.shape;
        if draft.values.is_empty() {
            draft.shape = self.records.shapes.share(inherited);
            draft.values.clone_from(&self.records.class(class).body.values);
            return Ok(());
        }
        let (merged, own_count) = (self.records.shapes.merge(draft.shape, inherited), draft.values.len());
        draft.values.resize(self.records.shapes[merged].fields.len(), Value::UNSET);
        draft.shape = merged;
        let mut next_new = own_count;
        for index in 0..self.records.shapes[inherited].fields.len() {
            let (field, value) =
                (self.records.shapes[inherited].fields[index], self.records.class(class).body.values[index]);
            let shape = &self.records.shapes[merged];
            if shape.fields.get(next_new).is_some_and(|new| new.name == field.name) {
                draft.values[next_new] = value;
                next_new += 1;
            } else if let Some(slot) = shape.slot(field.name) {
                draft.values[slot] = self.redeclared(shape.fields[slot], field.ty, value, site)?;
            }
        }
        Ok(())
    }

    /// The value for a field that is declared again, perhaps with another type.
    pub(super) fn redeclared(&mut self, field: Field, ty: Type, value: Value, site: Site) -> Outcome<Value> {
        self.records.store(value, field.ty)?.ok_or_else(|| {
            let (name, old, new) =
                (self.text(field.name), self.records.show_type(field.ty), self.records.show_type(ty));
            self.fail_twice(
                site,
                format!("`{name}` is a field of type `{old}`, and cannot become one of type `{new}`"),
                field.site,
            )
        })
    }

    /// Where a record keeps the field that a `let` names.
    pub(super) fn slot_for_let(&mut self, name: Name, record: Value, shape: ShapeId, health: Health) -> Outcome<usize> {
        let shape = &self.records.shapes[shape];
        if let Some(slot) = shape.slot(name.symbol) {
            return Ok(slot);
        } else if health == Health::Partial {
            return Err(Stop::Reported);
        }
        let message = format!("`{}` has no field `{}`", self.records.show_name(record), self.text(name.symbol));
        let error = self.unknown_error(name, message, shape.fields.iter().map(|field| field.name));
        Err(self.unknown(
            name,
            error.with_note("`let` only overrides a field that exists; a new one is declared with its type"),
        ))
    }

    /// A field's value after a `let`.
    pub(super) fn assigned(&mut self, field: Field, old: Value, set: &Let) -> Outcome<Value> {
        if !set.bits.is_empty() {
            self.with_bits(field, old, set)
        } else if self.records.values.as_variable(set.value) == Some(field.name) {
            Err(self.fail_at(set.site, format!("`{}` cannot be set to itself", self.text(field.name))))
        } else {
            self.stored(field, set.value, set.name.site, set.site)
        }
    }

    /// A value as a field holds it, given where the field is named and where the value is written.
    pub(super) fn stored(&mut self, field: Field, value: Value, name: Site, site: Site) -> Outcome<Value> {
        self.records.store(value, field.ty)?.ok_or_else(|| {
            let (text, ty) = (self.text(field.name), self.records.show_type(field.ty));
            let message = format!("`{text}` has the type `{ty}`, and cannot take {}", self.described(value));
            self.fail_within(site, name.to(site), message)
        })
    }

    fn with_bits(&mut self, field: Field, old: Value, set: &Let) -> Outcome<Value> {
        let ty = self.records.types.bits(set.bits.len() as u32);
        let fault = 'fault: {
            let Some(width) = self.records.types.width(field.ty) else {
                break 'fault format!("has the type `{}`, so it has no bits to set", self.records.show_type(field.ty));
            };
            let Some(source) = self.records.cast(set.value, ty)? else {
                break 'fault format!(
                    "has {} bits set here, which cannot take {}",
                    set.bits.len(),
                    self.described(set.value)
                );
            };
            let (mut bits, mut is_set) = (self.records.values.parts(old).to_vec(), alloc::vec![false; width as usize]);
            bits.resize(width as usize, Value::UNSET);
            for (&bit, index) in set.bits.iter().zip(0..) {
                if bit >= width.into() {
                    break 'fault format!("has {width} bits, so there is no bit {bit}");
                } else if core::mem::replace(&mut is_set[bit as usize], true) {
                    break 'fault format!("has its bit {bit} set twice here");
                }
                bits[bit as usize] = self.records.bit_of(source, index)?;
            }
            self.spend(bits.len())?;
            return Ok(self.records.node(Kind::Bits, field.ty, 0, &bits)?);
        };
        Err(self.fail_at(set.name.site.to(set.site), format!("`{}` {fault}", self.text(field.name))))
    }

    /// Applies the `let`s that stand around the current statement.
    pub(super) fn apply_lets(&mut self, draft: &mut Draft) -> Outcome {
        let mut lets = core::mem::take(&mut self.lets);
        let outcome = self.framed(frame(draft), |this| {
            lets.iter_mut().try_for_each(|set| {
                let slot = this.slot_for_let(set.name, draft.name, draft.shape, draft.health)?;
                let field = this.records.shapes[draft.shape].fields[slot];
                if !core::mem::replace(&mut set.is_applied, true) {
                    this.records.mention(set.name.site, Target::Field(field));
                }
                this.assigned(field, draft.values[slot], set).map(|value| draft.values[slot] = value)
            })
        });
        self.lets = lets;
        draft.trail = self.records.history.push_shared(draft.trail, self.let_trail);
        outcome.and_then(|()| self.spend(self.lets.len()))
    }

    /// Substitutes for variables throughout a record.
    pub(super) fn substitute_in(&mut self, draft: &mut Draft, pairs: &[[Value; 2]]) -> Outcome {
        match self.dialect {
            Dialect::Llvm => self.substitute_at_once(draft, pairs),
            Dialect::Dxc => self.substitute_one_at_a_time(draft, pairs),
        }
    }

    pub(super) fn substitute_at_once(&mut self, draft: &mut Draft, pairs: &[[Value; 2]]) -> Outcome {
        self.framed(frame(draft), |this| {
            this.with_bindings(pairs, Context::RECORD, |this, pass| {
                draft.name = this.substitute(draft.name, pass)?;
                this.frames.last_mut().into_iter().for_each(|frame| frame.name = draft.name);
                for (slot, value) in draft.values.iter_mut().enumerate() {
                    if this.may_change(*value, pass) {
                        *value = this.substitute_field(draft.shape, slot, *value, pass)?;
                    }
                }
                this.substitute_checks(&mut draft.checks, pass)
            })
        })
    }

    #[inline]
    fn substitute_field(&mut self, shape: ShapeId, slot: usize, old: Value, pass: &mut Pass) -> Outcome<Value> {
        let Field { name, ty, .. } = self.records.shapes[shape].fields[slot];
        self.focus(Focus::Field(name));
        match self.substitute(old, pass)? {
            new if new == old => Ok(old),
            new => self.records.store(new, ty)?.ok_or_else(|| self.fail_to_store(name, ty, new)),
        }
    }

    #[cold]
    fn fail_to_store(&mut self, name: Symbol, ty: Type, value: Value) -> Stop {
        let (name, ty) = (self.text(name), self.records.show_type(ty));
        self.fail(format!("`{name}` has the type `{ty}`, but comes to {}", self.described(value)))
    }

    pub(super) fn substitute_checks(&mut self, checks: &mut [Check], pass: &mut Pass) -> Outcome {
        for check in checks {
            self.focus(Focus::Site(check.site));
            check.condition = check.condition.map(|condition| self.substitute(condition, pass)).transpose()?;
            check.message = self.substitute(check.message, pass)?;
        }
        Ok(())
    }

    /// Reports a failed `assert`, or shows a `dump`. Evaluation goes on in any case.
    pub(super) fn run_check(&mut self, check: Check) {
        let text = check.message.as_text().map(|text| self.text(text).into_owned());
        let (severity, message) = match (check.condition, text) {
            (None, Some(text)) => (Severity::Note, text),
            (None, None) => (Severity::Error, format!("`dump` needs a string, not {}", self.described(check.message))),
            (Some(condition), text) => match self.records.values.as_number(condition) {
                Some(0) => (
                    Severity::Error,
                    format!("assertion failed: {}", text.unwrap_or_else(|| self.records.show(check.message))),
                ),
                Some(_) => return,
                None => (Severity::Error, format!("`assert` needs a known number, not {}", self.described(condition))),
            },
        };
        let diagnostic = self.records.sources.diagnostic(severity, check.site, message);
        if self.diagnostics.is_full() {
            self.diagnostics.push(diagnostic)
        } else {
            _ = self.report(check.site, diagnostic)
        }
    }

    /// Gives a draft its place among the defs and its last pass. It has no entry under its name yet.
    fn complete(&mut self, draft: &mut Draft, name: Symbol, old_name: Value) -> Outcome<DefId> {
        let (def, start) = (DefId(self.records.defs.len() as u32), self.records.field_values.len());
        let Draft { shape, lineage, trail, is_anonymous, health, .. } = *draft;
        let ty = self.records.type_of_lineage(lineage);
        self.records.defs.push(Def { name, ty, shape, lineage, start: start as u32, trail, is_anonymous, health });
        self.records.field_values.extend_from_slice(&draft.values);
        self.with_fields(def, old_name, |this, pass| {
            if draft.name.as_text().is_none() {
                draft.name = this.substitute(draft.name, pass)?;
                this.records.defs[def.0 as usize].name = draft.name.as_text().unwrap_or(name);
            }
            for (slot, value) in draft.values.iter_mut().enumerate().filter(|(_, value)| value.is_open()) {
                *value = this.substitute_field(shape, slot, *value, pass)?;
                this.records.field_values[start + slot] = *value;
            }
            this.substitute_checks(&mut draft.checks, pass)
        })?;
        Ok(def)
    }

    #[inline(never)]
    fn run_checks(&mut self, def: DefId, draft: &mut Draft) -> Outcome {
        if !draft.checks.is_empty() && draft.health == Health::Sound {
            self.with_fields(def, Value::UNSET, |this, pass| this.substitute_checks(&mut draft.checks, pass))?;
            self.focus(Focus::Whole);
            draft.checks.iter().for_each(|&check| self.run_check(check));
        }
        Ok(())
    }

    /// Makes a def of a draft.
    pub(super) fn define(&mut self, mut draft: Draft) -> Outcome {
        let name = draft.name;
        let outcome = self.framed(frame(&draft), |this| this.define_framed(&mut draft));
        if outcome.is_err() {
            self.names.broken.extend(name.as_text());
        }
        outcome
    }

    fn define_framed(&mut self, draft: &mut Draft) -> Outcome {
        let (mut name, mut old_name) = (draft.name.as_text(), Value::UNSET);
        if draft.is_anonymous {
            // A def in a loop or multiclass had one name for all its copies, which only the first can keep.
            let first = self.records.values.node(draft.name).name();
            let is_taken = self.records.def_by_symbol(first).is_some();
            let text = if is_taken { self.next_anonymous_text() } else { first };
            old_name = if is_taken { draft.name } else { Value::UNSET };
            (name, draft.name) = (Some(text), Value::string(text));
        } else if let Some(first) = name.and_then(|name| self.records.def_by_symbol(name)) {
            let [site, first] =
                [draft.trail, self.records.def(first).trail].map(|trail| self.records.history.origin(trail));
            return Err(self.fail_twice(
                site,
                format!("there is a def `{}` already", self.records.show_name(draft.name)),
                first,
            ));
        }
        let name = name.unwrap_or(Symbol::EMPTY);
        let def = self.complete(draft, name, old_name)?;
        self.focus(Focus::Whole);
        if draft.name.as_text().is_none() {
            let message = format!("the name `{}` cannot be worked out", self.records.show(draft.name));
            return Err(self.fail_with(message, Some(self.why_stuck(draft.name))));
        }
        if draft.health == Health::Sound && draft.values.iter().any(|&value| !self.records.values.is_concrete(value)) {
            self.report_open_fields(draft);
        }
        self.run_checks(def, draft)?;
        // A name that only the last pass worked out may be taken. LLVM keeps the first of such defs, without a word.
        self.records.list_def(def);
        self.join_defsets(def)
    }

    fn report_open_fields(&mut self, draft: &Draft) {
        for (slot, &value) in draft.values.iter().enumerate() {
            let (values, shape) = (&self.records.values, &self.records.shapes[draft.shape]);
            if values.is_concrete(value) || shape.fields[slot].may_stay_open {
                continue;
            }
            // A bit may go on naming another field.
            let is_stuck = |&&bit: &&Value| {
                let of_field = values.as_bit_of_variable(bit).is_some_and(|(name, _)| shape.slot(name).is_some());
                !(values.is_concrete(bit) || of_field || values.kind(bit) == Kind::Variable)
            };
            let stuck =
                values.parts_if(Kind::Bits, value).map_or(Some(value), |bits| bits.iter().find(is_stuck).copied());
            if let Some(stuck) = stuck {
                let name = shape.fields[slot].name;
                let message = format!(
                    "the value of `{}` in `{}` cannot be worked out",
                    self.text(name),
                    self.records.show_name(draft.name)
                );
                self.focus(Focus::Field(name));
                self.fail_with(message, Some(self.why_stuck(stuck)));
            }
        }
    }

    /// Makes the anonymous def for a `Class<arguments>` whose arguments are known.
    #[inline(never)]
    pub(super) fn instantiate(&mut self, instance: Value, site: Site) -> Outcome<Value> {
        let outer = self.outermost_instance;
        Limit::NestedRecords.require(
            self.record_count - *self.outermost_instance.get_or_insert(self.record_count) < MAX_NESTED_RECORDS,
        )?;
        let (mut draft, pairs, name) = self.draft_instance(instance, site)?;
        let def = self.deeper(1, |this| {
            this.substitute_in(&mut draft, &pairs)?;
            this.framed(frame(&draft), |this| {
                let def = this.complete(&mut draft, name, Value::UNSET)?;
                this.records.list_def(def);
                this.run_checks(def, &mut draft).map(|()| def)
            })
        })?;
        self.note_instance(instance, site).def = Some(def);
        self.outermost_instance = outer;
        Ok(Value::def(def))
    }

    #[inline(never)]
    fn draft_instance(&mut self, instance: Value, site: Site) -> Outcome<(Draft, Vec<[Value; 2]>, Symbol)> {
        let (class, name) = (ClassId(self.records.values.node(instance).detail), self.next_anonymous_text());
        let pairs = self.records.arguments_of(instance);
        let trail = self.records.history.push(Trail::default(), Event::Defined, site);
        let draft = Draft {
            name: Value::string(name),
            lineage: self.records.with_parent(Lineage::default(), class)?,
            trail: self.records.history.push(trail, Event::Inherited { class, arguments: instance }, site),
            is_anonymous: true,
            ..self.records.class(class).body.clone()
        };
        self.records.shapes.share(draft.shape);
        self.count_record(draft.values.len())?;
        Ok((draft, pairs, name))
    }
}
