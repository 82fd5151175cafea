//! The `class` and `multiclass` statements, with their parameters.

use super::{Evaluator, Open, Outcome, expand::Multiclass, names::Role};
use crate::tablegen::{
    limits::{Limit, MAX_PARAMETERS},
    model::{Class, ClassId, Draft, Event, Field, Parameter, Symbol, Target, Trail, Type, Value},
    sources::Site,
    syntax::ast::{Body, Declaration, Name, Reference, Statement},
};
use alloc::{rc::Rc, vec::Vec};

impl Evaluator {
    #[inline(never)]
    pub(super) fn class(&mut self, name: Name, parameters: &[Declaration], body: &Body, keyword: Site) -> Outcome {
        let id = self.class_to_define(name)?;
        let was_declared = self.records.class(id).site != name.site;
        let trail = self.records.history.push(Trail::default(), Event::Defined, name.site);
        let class = &mut self.records.classes[id.0 as usize];
        (class.site, class.heading, class.body.trail) = (name.site, heading(keyword, name, parameters), trail);
        let name_variable = class.name_variable;
        self.records.mention(name.site, Target::Class(id));
        self.scoped(|this| {
            this.open = Open::Class(id);
            this.names.body_start = usize::MAX;
            let declared = this.parameters(name, ":", name_variable, parameters, |this| {
                &mut this.records.classes[id.0 as usize].parameters
            });
            if declared.is_ok() {
                this.body(Open::Class(id), body, Some(name_variable));
            }
            this.open = Open::Nothing;
            declared
        })
        .inspect_err(|_| _ = self.records.class_names.remove(&name.symbol))?;
        if was_declared && !body.parents.is_empty() {
            self.spend(self.records.lineages.memory() / 64)?;
            self.records.spread_parents_of(id)?;
            self.members.clear();
        }
        Ok(())
    }

    /// A new class, or one that has only been declared so far.
    fn class_to_define(&mut self, name: Name) -> Outcome<ClassId> {
        if let Some(&(_, Target::Declared(first, _))) = self.names.aliases.get(&name.symbol) {
            return Err(self.fail_taken(name, "a type", first));
        }
        if let Some(&id) = self.records.class_names.get(&name.symbol) {
            let Class { parameters, body, site, .. } = self.records.class(id);
            if parameters.is_empty() && body.values.is_empty() && self.records.parents(body.lineage).is_empty() {
                return Ok(id);
            }
            return Err(self.fail_taken(name, "a class", *site));
        }
        self.count_record(0)?;
        let id = ClassId(self.records.classes.len() as u32);
        let name_variable = self.qualified(name.symbol, ":", Symbol::NAME, Type::STRING)?;
        let body = Draft { name: Value::string(name.symbol), ..Draft::default() };
        let (site, ty) = (name.site, Type::UNKNOWN);
        self.records.classes.push(Class {
            name: name.symbol,
            site,
            heading: site,
            ty,
            parameters: Vec::new(),
            name_variable,
            body,
        });
        self.records.classes[id.0 as usize].ty = self.records.record_type(&[id]);
        self.records.class_names.insert(name.symbol, id);
        Ok(id)
    }

    #[inline(never)]
    pub(super) fn multiclass(
        &mut self,
        name: Name,
        parameters: &[Declaration],
        parents: &[Reference],
        body: &[Statement],
        keyword: Site,
    ) -> Outcome {
        let (index, target) =
            (self.multiclasses.len(), Target::Declared(name.site, heading(keyword, name, parameters)));
        if let Some(Target::Declared(first, _)) =
            self.names.multiclasses.get(&name.symbol).map(|&first| self.multiclasses[first].target)
        {
            return Err(self.fail_taken(name, "a multiclass", first));
        }
        let name_variable = self.qualified(name.symbol, "::", Symbol::NAME, Type::STRING)?;
        self.multiclasses.push(Multiclass {
            name: name.symbol,
            target,
            parameters: Vec::new(),
            name_variable,
            entries: Rc::default(),
        });
        self.records.declare(name.symbol, name.site, target);
        self.open_multiclass = Some(index);
        let outcome = self.scoped(|this| {
            this.parameters(name, "::", name_variable, parameters, |this| &mut this.multiclasses[index].parameters)?;
            this.names.multiclasses.insert(name.symbol, index);
            this.names.start_body();
            for parent in parents {
                let mut made = Vec::new();
                this.enclosures += 1;
                let outcome = this.expand_multiclass(parent, name_variable, false, &mut made);
                this.enclosures -= 1;
                this.recover(outcome);
                this.keep_in_multiclass(made);
            }
            this.statements(body);
            Ok(())
        });
        self.open_multiclass = None;
        outcome
    }

    /// The variable for a parameter, whose name has its owner's in front.
    fn qualified(&mut self, owner: Symbol, separator: &str, name: Symbol, ty: Type) -> Outcome<Value> {
        let name = [self.records.symbols.bytes(owner), separator.as_bytes(), self.records.symbols.bytes(name)].concat();
        let name = self.records.symbols.intern(&name);
        Ok(self.records.variable(name, ty)?)
    }

    /// Declares `NAME` and the parameters, and adds each to the list that `kept` finds.
    fn parameters(
        &mut self,
        owner: Name,
        separator: &str,
        name_variable: Value,
        declarations: &[Declaration],
        kept: impl Fn(&mut Self) -> &mut Vec<Parameter>,
    ) -> Outcome {
        self.names.declare(Name { symbol: Symbol::NAME, site: owner.site }, name_variable, Role::Other);
        Limit::Parameters.require(declarations.len() <= MAX_PARAMETERS)?;
        for declaration in declarations {
            let (name, ty) = (declaration.name, self.declared_type(declaration)?);
            if let Some(first) = self.names.in_this_scope(name.symbol) {
                return Err(self.fail_taken(name, "a template argument", first));
            }
            let variable = self.qualified(owner.symbol, separator, name.symbol, ty)?;
            let field = Field { name: name.symbol, ty, may_stay_open: false, site: name.site };
            let (value, site) = match &declaration.value {
                Some(expr) => (self.initial_value(expr, ty)?, expr.site),
                None => (Value::UNSET, name.site),
            };
            let default = self.stored(field, value, name.site, site)?;
            kept(self).push(Parameter { name: name.symbol, variable, default, site: name.site });
            self.declare_local(name, variable, Role::Parameter);
        }
        Ok(())
    }
}

/// From a keyword to the last parameter.
fn heading(keyword: Site, name: Name, parameters: &[Declaration]) -> Site {
    keyword
        .to(parameters.last().map_or(name.site, |last| last.value.as_ref().map_or(last.name.site, |value| value.site)))
}
