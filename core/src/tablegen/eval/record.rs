//! Passes over a whole record, of which the last makes it a def.

use super::{
    Evaluator, Outcome, Stop,
    fold::Context,
    report::{Focus, Frame},
    substitute::Pass,
};
use crate::tablegen::{
    Dialect,
    limits::{Limit, MAX_RECORDS},
    model::{Def, DefId, Draft, Field, Health, Kind, ShapeId, Symbol, Type, Value},
};
use alloc::format;

pub fn frame(draft: &Draft) -> Frame {
    Frame { name: draft.name, trail: draft.trail, focus: Focus::Whole }
}

impl Evaluator {
    pub(super) fn count_record(&mut self, fields: usize) -> Outcome {
        self.record_count += 1;
        Limit::Records.require(self.record_count <= MAX_RECORDS)?;
        self.spend(16 + fields / 4)
    }

    pub(super) fn next_anonymous_text(&mut self) -> Symbol {
        let mut name = b"anonymous_".to_vec();
        crate::tablegen::output::put_int(&mut name, self.anonymous_count.into());
        self.anonymous_count += 1;
        self.records.symbols.intern(&name)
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

    /// Gives a draft its place among the defs and its last pass. It has no entry under its name yet.
    pub(super) fn complete(&mut self, draft: &mut Draft, name: Symbol, old_name: Value) -> Outcome<DefId> {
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
    pub(super) fn run_checks(&mut self, def: DefId, draft: &mut Draft) -> Outcome {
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
}
