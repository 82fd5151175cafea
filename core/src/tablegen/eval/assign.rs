//! Setting a field, or some of its bits.

use super::{Evaluator, Outcome, Stop, record::frame};
use crate::tablegen::{
    model::{Draft, Field, Health, Kind, ShapeId, Target, Value},
    sources::Site,
    syntax::ast::Name,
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

impl Evaluator {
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
}
