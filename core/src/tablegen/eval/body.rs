//! The parents and the body of a class or def.

use super::{Evaluator, Open, Outcome, Stop, assign::Let};
use crate::source::Severity;
use crate::tablegen::{
    model::{Draft, Event, Field, Health, Symbol, Target, Type, Value},
    operators::Op,
    sources::Site,
    syntax::ast::{Assignment, Body, Declaration, Expr, ExprKind, Item, Reference},
};
use alloc::vec::Vec;
use core::mem;

impl Evaluator {
    pub(super) fn declared_type(&mut self, declaration: &Declaration) -> Outcome<Type> {
        let ty = self.type_named(&declaration.ty)?;
        if declaration.name.symbol == Symbol::NAME {
            return Err(self.fail_at(declaration.name.site, "`NAME` is reserved for the name of the record"));
        }
        Ok(ty)
    }

    /// Reads the parents and the body of a record. A class has a variable to stand for its defs' names.
    pub(super) fn body(&mut self, open: Open, body: &Body, name_variable: Option<Value>) {
        self.open = open;
        self.names.body_start = self.names.start_body();
        for reference in &body.parents {
            self.part_of_body(Health::Partial, |this| {
                let parent = this.parent(reference)?;
                this.check_no_cycle(reference)?;
                this.change_open_draft(|this, draft| this.inherit(draft, &parent, name_variable.unwrap_or(draft.name)))
            });
        }
        if !self.lets.is_empty() {
            self.part_of_body(Health::Faulty, |this| this.change_open_draft(Self::apply_lets));
        }
        for item in &body.items {
            match item {
                Item::Let(assignment) => self.part_of_body(Health::Faulty, |this| this.inner_let(assignment)),
                Item::Field(declaration) => self.declare_field(declaration),
                Item::Defvar(name, value) => self.part_of_body(Health::Partial, |this| this.defvar(*name, value)),
                Item::Check(check) => self.part_of_body(Health::Faulty, |this| {
                    this.check(check).map(|check| this.open_draft_mut().checks.push(check))
                }),
                Item::Broken => self.open_draft_mut().health = Health::Partial,
            }
        }
        self.open = Open::Nothing;
    }

    /// Does work for the open record, whose health sinks to `harm` if the work fails.
    fn part_of_body(&mut self, harm: Health, work: impl FnOnce(&mut Self) -> Outcome) {
        let outcome = if self.must_stop() { Err(Stop::Reported) } else { self.spend(1).and_then(|()| work(self)) };
        if !self.recover(outcome) {
            let draft = self.open_draft_mut();
            draft.health = draft.health.max(harm);
        }
    }

    fn change_open_draft(&mut self, change: impl FnOnce(&mut Self, &mut Draft) -> Outcome) -> Outcome {
        // A class stays in its place meanwhile, since values in it may have its type.
        let is_class = self.open != Open::Def;
        let mut draft = if is_class { self.open_draft_mut().clone() } else { mem::take(&mut self.draft) };
        let outcome = change(self, &mut draft);
        *self.open_draft_mut() = draft;
        outcome
    }

    fn check_no_cycle(&mut self, parent: &Reference) -> Outcome {
        let (Open::Class(own), Some(&class)) = (self.open, self.records.class_names.get(&parent.name.symbol)) else {
            return Ok(());
        };
        match self.records.is_a(self.records.class(class).ty, self.records.class(own).ty) {
            true => Err(self.fail_at(parent.site, "with this parent, the class would inherit from itself")),
            false => Ok(()),
        }
    }

    fn declare_field(&mut self, declaration: &Declaration) {
        let (name, mut slot) = (declaration.name, None);
        self.part_of_body(Health::Partial, |this| this.add_field(declaration).map(|added| slot = Some(added)));
        let (Some(slot), mut value) = (slot, Value::UNSET) else { return };
        if let Some(expr) = &declaration.value {
            self.part_of_body(Health::Faulty, |this| {
                let ty = this.type_named(&declaration.ty)?;
                value = this.initial_value(expr, ty)?;
                this.set_field(slot, &Let { name, bits: Vec::new(), value, site: expr.site, is_applied: true })
            });
        }
        let site = declaration.ty.site.to(declaration.value.as_ref().map_or(name.site, |expr| expr.site));
        self.note(Event::Declared { field: name.symbol, value }, site);
    }

    /// The value after the `=` of a declaration.
    pub(super) fn initial_value(&mut self, expr: &Expr, ty: Type) -> Outcome<Value> {
        let value = self.value(expr, Some(ty))?;
        if !(matches!(expr.kind, ExprKind::Call(Op::Cond, ..)) && self.cond_needed_cast) {
            return Ok(value);
        }
        let message = "LLVM drops this value and leaves `?`, since the result that `!cond` picks needs a `!cast`";
        self.diagnostics.push(self.records.sources.diagnostic(Severity::Warning, expr.site, message));
        Ok(Value::UNSET)
    }

    /// Adds a field with no value, or takes the value from one that is there, and gives its slot.
    fn add_field(&mut self, declaration: &Declaration) -> Outcome<usize> {
        let (name, ty) = (declaration.name, self.declared_type(declaration)?);
        if let Some(first) = self.names.in_this_scope(name.symbol) {
            return Err(self.fail_taken(name, "a variable", first));
        }
        let field = Field { name: name.symbol, ty, may_stay_open: declaration.has_field_keyword, site: name.site };
        self.records.mention(name.site, Target::Field(field));
        let (unset, shape) = (self.stored(field, Value::UNSET, name.site, name.site)?, self.open_draft_mut().shape);
        if let Some(slot) = self.records.shapes[shape].slot(name.symbol) {
            self.open_draft_mut().values[slot] =
                self.redeclared(self.records.shapes[shape].fields[slot], ty, unset, name.site)?;
            return Ok(slot);
        }
        let shape = self.records.shapes.with_field(shape, field);
        let draft = self.open_draft_mut();
        draft.shape = shape;
        draft.values.push(unset);
        Ok(draft.values.len() - 1)
    }

    fn set_field(&mut self, slot: usize, set: &Let) -> Outcome {
        let draft = self.open_draft_mut();
        let (shape, old) = (draft.shape, draft.values[slot]);
        self.open_draft_mut().values[slot] = self.assigned(self.records.shapes[shape].fields[slot], old, set)?;
        Ok(())
    }

    fn note(&mut self, event: Event, site: Site) {
        let trail = self.open_draft_mut().trail;
        self.open_draft_mut().trail = self.records.history.push(trail, event, site);
    }

    pub(super) fn assignment(&mut self, assignment: &Assignment, field: Option<Type>) -> Outcome<(Let, Event, Site)> {
        let mut bits = self.indices(&assignment.bits)?;
        bits.reverse();
        let want = match field {
            Some(ty) if !bits.is_empty() && self.records.types.width(ty).is_some() => {
                Some(self.records.types.bits(bits.len() as u32))
            }
            _ => field,
        };
        let (name, site, value) = (assignment.name, assignment.value.site, self.value(&assignment.value, want)?);
        let listed = if bits.is_empty() { Value::UNSET } else { self.int_list(bits.iter().copied())? };
        let event = Event::Let { field: name.symbol, value, bits: listed, is_outer: field.is_none() };
        Ok((Let { name, bits, value, site, is_applied: false }, event, name.site.to(site)))
    }

    fn inner_let(&mut self, assignment: &Assignment) -> Outcome {
        let Draft { name, shape, health, .. } = *self.open_draft_mut();
        let slot = self.slot_for_let(assignment.name, name, shape, health)?;
        let field = self.records.shapes[shape].fields[slot];
        self.records.mention(assignment.name.site, Target::Field(field));
        let (set, event, site) = self.assignment(assignment, Some(field.ty))?;
        self.set_field(slot, &set).map(|()| self.note(event, site))
    }
}
