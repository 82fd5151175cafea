//! Giving a record the fields of a parent class.

use super::{Evaluator, Outcome, arguments::bind};
use crate::tablegen::{
    model::{ClassId, Draft, Event, Field, Type, Value},
    sources::Site,
    syntax::ast::Reference,
};
use alloc::{format, vec::Vec};

/// A class with its arguments.
pub struct Parent {
    class: ClassId,
    /// Each parameter's variable and value.
    pairs: Vec<[Value; 2]>,
    /// The same, as the history keeps them.
    arguments: Value,
    site: Site,
}

impl Evaluator {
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
}
