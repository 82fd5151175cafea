//! The statements that name a value or a type: `defvar`, `defset` and `deftype`.

use super::{Evaluator, Outcome, names::Role};
use crate::tablegen::{
    model::{DefId, Target, Type, Value},
    sources::Site,
    syntax::ast::{Expr, Name, Statement, TypeName},
};
use alloc::{format, vec::Vec};

pub struct Defset {
    element: Type,
    defs: Vec<Value>,
    site: Site,
}

impl Evaluator {
    fn check_new_global(&mut self, name: Name) -> Outcome {
        let first = match self.global(name.symbol) {
            Some((_, Target::Def(def))) => self.records.history.origin(self.records.def(def).trail),
            Some((_, Target::Variable(site, _))) => site,
            _ => return Ok(()),
        };
        Err(self.fail_taken(name, "a def or a global variable", first))
    }

    fn declare_global(&mut self, name: Name, value: Value) {
        self.records.declare(name.symbol, name.site, Target::Variable(name.site, value));
        self.names.global_names.push(name.symbol);
        self.names.globals.entry(name.symbol).or_insert((value, name.site));
    }

    pub(super) fn defvar(&mut self, name: Name, expr: &Expr) -> Outcome {
        let field = self.open_draft().and_then(|draft| self.records.shapes[draft.shape].field(name.symbol));
        if let Some(first) = self.names.in_this_scope(name.symbol).or(field.map(|field| field.site)) {
            return Err(self.fail_taken(name, "a variable or a field", first));
        }
        if self.names.is_global_scope() {
            self.check_new_global(name)?;
            self.value(expr, None).map(|value| self.declare_global(name, value))
        } else {
            self.value(expr, None).map(|value| self.declare_local(name, value, Role::Other))
        }
    }

    pub(super) fn defset(&mut self, ty: &TypeName, name: Name, body: &[Statement]) -> Outcome {
        let list = self.type_named(ty)?;
        let Some(element) = self.records.types.element(list) else {
            return Err(self.fail_at(ty.site, "a `defset` needs a list type, such as `list<Class>`"));
        };
        self.check_new_global(name)?;
        self.defsets.push(Defset { element, defs: Vec::new(), site: ty.site });
        self.statements(body);
        let defs = self.defsets.pop().map(|defset| defset.defs).unwrap_or_default();
        let list = self.records.list(element, &defs)?;
        self.declare_global(name, list);
        Ok(())
    }

    pub(super) fn join_defsets(&mut self, def: DefId) -> Outcome {
        let def_type = self.records.def(def).ty;
        if let Some(misfit) = self.defsets.iter().find(|defset| !self.records.is_a(def_type, defset.element)) {
            let (site, element) =
                (self.records.history.origin(self.records.def(def).trail), self.records.show_type(misfit.element));
            let mut error = self.records.sources.error(
                site,
                format!("`{}` is no `{element}`, as its `defset` needs", self.text(self.records.def(def).name)),
            );
            error.labels.push(self.records.sources.label(misfit.site, "the `defset` is here"));
            return Err(self.report(site, error));
        }
        self.defsets.iter_mut().for_each(|defset| defset.defs.push(Value::def(def)));
        Ok(())
    }

    pub(super) fn deftype(&mut self, name: Name, ty: &TypeName, whole: Site) -> Outcome {
        if self.names.aliases.contains_key(&name.symbol) || self.records.class_names.contains_key(&name.symbol) {
            return Err(self.fail_at(name.site, format!("there is a type `{}` already", self.text(name.symbol))));
        }
        let (aliased, target) = (self.type_named(ty)?, Target::Declared(name.site, whole));
        if self.records.types.classes(aliased).is_some() {
            return Err(self.fail_at(ty.site, "`deftype` cannot name a class"));
        }
        self.records.declare(name.symbol, name.site, target);
        self.names.aliases.insert(name.symbol, (aliased, target));
        Ok(())
    }
}
