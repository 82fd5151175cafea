//! What each statement does.

use super::{
    Evaluator, Open, Outcome, Stop,
    expand::{Entry, Loop, Multiclass},
    fold::Context,
    lower::Mode,
    names::Role,
};
use crate::tablegen::{
    limits::{Limit, MAX_PARAMETERS},
    model::{Check, Class, ClassId, DefId, Draft, Event, Field, Kind, Parameter, Symbol, Target, Trail, Type, Value},
    operators::Op,
    sources::Site,
    syntax::ast::{
        self, Assignment, Body, Declaration, Expr, ExprKind, Name, Reference, Sequence, Statement, StatementKind,
        TypeName,
    },
};
use alloc::{format, rc::Rc, vec::Vec};
use core::mem;

pub struct Defset {
    element: Type,
    defs: Vec<Value>,
    site: Site,
}

impl Evaluator {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if self.must_stop() {
                return;
            }
            let outcome = self.statement(statement);
            if !self.recover(outcome) {
                self.names.broken.extend(defined_name(statement));
            }
        }
    }

    fn statement(&mut self, statement: &Statement) -> Outcome {
        self.site = statement.keyword;
        self.check_place(statement)?;
        if let StatementKind::Def(..) | StatementKind::Defm(..) | StatementKind::Class(..) = statement.kind {
            self.records.note_statement(statement.site);
        }
        match &statement.kind {
            StatementKind::Def(name, body) => self.def(name.as_ref(), body, statement),
            StatementKind::Defm(name, parents) => self.defm(name.as_ref(), parents),
            StatementKind::Class(name, parameters, body) => self.class(*name, parameters, body, statement.keyword),
            StatementKind::Multiclass(name, parameters, parents, body) => {
                self.multiclass(*name, parameters, parents, body, statement.keyword)
            }
            StatementKind::Let(assignments, body, is_scope) => self.outer_let(assignments, body, *is_scope),
            StatementKind::Foreach(name, sequence, body) => self.foreach(*name, sequence, body, statement.keyword),
            StatementKind::If(test, then, otherwise) => self.conditional(test, [then, otherwise], statement.keyword),
            StatementKind::Defset(ty, name, body) => self.defset(ty, *name, body),
            StatementKind::Deftype(name, ty) => self.deftype(*name, ty, statement.site),
            StatementKind::Defvar(name, value) => self.defvar(*name, value),
            StatementKind::Check(check) => self.outer_check(check),
            StatementKind::Broken(_) => Err(Stop::Reported),
        }
    }

    fn check_place(&mut self, statement: &Statement) -> Outcome {
        let place = match (&statement.kind, self.open_multiclass, self.loops.is_empty()) {
            (StatementKind::Class(..) | StatementKind::Multiclass(..) | StatementKind::Defset(..), Some(_), _) => {
                "a multiclass"
            }
            (StatementKind::Deftype(..), Some(_), true) => "a multiclass",
            (StatementKind::Class(..) | StatementKind::Multiclass(..), _, false) => "a `foreach` or an `if`",
            _ => return Ok(()),
        };
        let message = format!("a `{}` cannot stand in {place}", self.records.sources.text(statement.keyword));
        Err(self.fail_at(statement.keyword, message))
    }

    /// The name of a def or `defm`, unless it is anonymous.
    fn record_name(&mut self, name: Option<&Expr>) -> Outcome<Option<Value>> {
        let Some(expr) = name else { return Ok(None) };
        let name = self.lower(expr, Some(Type::STRING), Mode::Text)?;
        if name == Value::UNSET && self.open_multiclass.is_none() {
            return Ok(None);
        }
        self.prefixed(name).map(Some)
    }

    fn anonymous(&mut self) -> Outcome<Value> {
        let text = self.next_anonymous_text();
        Ok(self.records.named_node(Kind::AnonymousName, Type::STRING, text, &[])?)
    }

    #[inline(never)]
    fn def(&mut self, expr: Option<&Expr>, body: &Body, statement: &Statement) -> Outcome {
        let given = self.record_name(expr)?;
        let name = given.map_or_else(|| self.anonymous(), Ok)?;
        let starts_with_word = |expr: &&Expr| {
            self.records.sources.text(expr.site).starts_with(|first: char| first.is_alphanumeric() || first == '_')
        };
        let site = expr
            .filter(starts_with_word)
            .map_or(statement.keyword.to(expr.map_or(statement.keyword, |expr| expr.site)), |expr| expr.site);
        self.require(self.records.type_of(name) == Type::STRING, "a string as a def's name", name, site, site)?;
        self.count_record(0)?;
        let trail = self.records.history.push(Trail::default(), Event::Defined, site);
        self.draft = Draft { name, trail, is_anonymous: given.is_none(), ..Draft::default() };
        self.scoped(|this| this.body(Open::Def, body, None));
        let draft = mem::take(&mut self.draft);
        self.emit(Entry::Record(draft))?;
        if let Some(def) = name.as_text().and_then(|name| self.records.def_by_symbol(name)) {
            self.records.mention(site, Target::Def(def));
        }
        Ok(())
    }

    #[inline(never)]
    fn class(&mut self, name: Name, parameters: &[Declaration], body: &Body, keyword: Site) -> Outcome {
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
        if was_declared {
            self.spend(self.records.lineages.memory() / 64)?;
            self.records.spread_parents_of(id)?;
            self.members.clear();
        }
        Ok(())
    }

    /// A new class, or one that has only been declared so far.
    fn class_to_define(&mut self, name: Name) -> Outcome<ClassId> {
        if let Some(&(_, Target::Declared(first, _))) = self.names.aliases.get(&name.symbol) {
            return Err(self.fail_twice(
                name.site,
                format!("there is a type `{}` already", self.text(name.symbol)),
                first,
            ));
        }
        if let Some(&id) = self.records.class_names.get(&name.symbol) {
            let Class { parameters, body, site, .. } = self.records.class(id);
            if parameters.is_empty() && body.values.is_empty() && self.records.parents(body.lineage).is_empty() {
                return Ok(id);
            }
            return Err(self.fail_twice(
                name.site,
                format!("there is a class `{}` already", self.text(name.symbol)),
                *site,
            ));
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
                return Err(self.fail_twice(
                    name.site,
                    format!("there is a template argument `{}` already", self.text(name.symbol)),
                    first,
                ));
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

    fn outer_let(&mut self, assignments: &[Assignment], body: &[Statement], is_scope: bool) -> Outcome {
        let (outer_count, outer_trail) = (self.lets.len(), self.let_trail);
        for assignment in assignments {
            let outcome = self.assignment(assignment, None).map(|(set, event, site)| {
                self.let_trail = self.records.history.push(self.let_trail, event, site);
                self.lets.push(set);
            });
            self.recover(outcome);
        }
        if is_scope {
            self.scoped(|this| this.statements(body))
        } else {
            self.statements(body)
        }
        self.lets.truncate(outer_count);
        self.let_trail = outer_trail;
        Ok(())
    }

    #[inline(never)]
    fn multiclass(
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
            return Err(self.fail_twice(
                name.site,
                format!("there is a multiclass `{}` already", self.text(name.symbol)),
                first,
            ));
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

    #[inline(never)]
    fn defm(&mut self, name: Option<&Expr>, parents: &[Reference]) -> Outcome {
        let name = match (self.record_name(name)?, self.open_multiclass) {
            (Some(name), _) => name,
            (None, None) => self.anonymous()?,
            (None, Some(index)) => {
                let operands = [self.multiclasses[index].name_variable, self.anonymous()?];
                self.apply(Op::StrConcat, Type::STRING, &operands, self.site)?
            }
        };
        let is_class = |reference: &Reference| self.records.class_names.contains_key(&reference.name.symbol);
        let (multiclasses, classes) =
            parents.split_at(1 + parents[1..].iter().take_while(|parent| !is_class(parent)).count());
        let mut made = Vec::new();
        for reference in multiclasses {
            self.expand_multiclass(reference, name, true, &mut made)?;
        }
        for reference in classes {
            let parent = self.parent(reference)?;
            self.for_each_record(&mut made, &mut |this, draft| this.inherit(draft, &parent, draft.name))?;
        }
        for entry in made {
            let mut entry = [entry];
            if !self.lets.is_empty() {
                self.for_each_record(&mut entry, &mut Self::apply_lets)?;
            }
            entry.into_iter().try_for_each(|entry| self.emit(entry))?;
        }
        Ok(())
    }

    /// Reads statements into a loop's entries, and then goes round it or keeps it for later.
    fn repeat(&mut self, variable: Option<(Name, Value)>, list: Value, body: &[Statement], site: Site) -> Outcome {
        self.loops.push(Vec::new());
        self.scoped(|this| {
            variable.into_iter().for_each(|(name, variable)| this.declare_local(name, variable, Role::Other));
            this.names.start_body();
            this.statements(body);
        });
        let entries = self.loops.pop().unwrap_or_default();
        self.emit(Entry::Loop(Loop { variable: variable.map(|(_, variable)| variable), list, entries, site }))
    }

    fn foreach(&mut self, name: Name, sequence: &Sequence, body: &[Statement], keyword: Site) -> Outcome {
        let list = match sequence {
            Sequence::Ranges(ranges) => self.indices(ranges).and_then(|indices| self.int_list(indices.into_iter()))?,
            Sequence::Value(expr) => match self.value(expr, None)? {
                list if self.records.types.element(self.records.type_of(list)).is_some() => list,
                value => {
                    self.require(
                        self.records.type_of(value) == Type::INT,
                        "a list or a range",
                        value,
                        expr.site,
                        expr.site,
                    )?;
                    self.index(value, expr.site).and_then(|index| self.int_list([index].into_iter()))?
                }
            },
        };
        let element = self.records.types.element(self.records.type_of(list)).unwrap_or(Type::INT);
        let variable = self.records.variable(name.symbol, element)?;
        self.repeat(Some((name, variable)), list, body, keyword.to(name.site))
    }

    fn conditional(&mut self, test: &Expr, branches: [&[Statement]; 2], keyword: Site) -> Outcome {
        let (site, test) = (keyword.to(test.site), self.value(test, None)?);
        let (once, never) = (self.records.list(Type::BIT, &[Value::ONE_BIT])?, self.records.list(Type::BIT, &[])?);
        for (body, [then, otherwise]) in branches.into_iter().zip([[once, never], [never, once]]) {
            if !body.is_empty() || then == once {
                let list = self.apply(Op::If, Type::BIT_LIST, &[test, then, otherwise], site)?;
                self.repeat(None, list, body, site)?;
            }
        }
        Ok(())
    }

    fn check_new_global(&mut self, name: Name) -> Outcome {
        let first = match self.global(name.symbol) {
            Some((_, Target::Def(def))) => self.records.history.origin(self.records.def(def).trail),
            Some((_, Target::Variable(site, _))) => site,
            _ => return Ok(()),
        };
        Err(self.fail_twice(
            name.site,
            format!("there is a def or a global variable `{}` already", self.text(name.symbol)),
            first,
        ))
    }

    fn declare_global(&mut self, name: Name, value: Value) {
        self.records.declare(name.symbol, name.site, Target::Variable(name.site, value));
        self.names.globals.entry(name.symbol).or_insert((value, name.site));
    }

    pub(super) fn defvar(&mut self, name: Name, expr: &Expr) -> Outcome {
        let field = self.open_draft().and_then(|draft| self.records.shapes[draft.shape].field(name.symbol));
        if let Some(first) = self.names.in_this_scope(name.symbol).or(field.map(|field| field.site)) {
            return Err(self.fail_twice(
                name.site,
                format!("there is a variable or a field `{}` already", self.text(name.symbol)),
                first,
            ));
        }
        if self.names.is_global_scope() {
            self.check_new_global(name)?;
            self.value(expr, None).map(|value| self.declare_global(name, value))
        } else {
            self.value(expr, None).map(|value| self.declare_local(name, value, Role::Other))
        }
    }

    fn defset(&mut self, ty: &TypeName, name: Name, body: &[Statement]) -> Outcome {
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

    fn deftype(&mut self, name: Name, ty: &TypeName, whole: Site) -> Outcome {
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

    pub(super) fn check(&mut self, check: &ast::Check) -> Outcome<Check> {
        let condition = check.condition.as_ref().map(|condition| self.value(condition, None)).transpose()?;
        let (mut message, site) =
            (self.value(&check.message, None)?, check.condition.as_ref().unwrap_or(&check.message).site);
        if condition.is_none() && message.as_def().is_some() {
            message = self.apply(Op::Repr, Type::STRING, &[message], site)?;
        }
        Ok(Check { condition, message, site })
    }

    fn outer_check(&mut self, check: &ast::Check) -> Outcome {
        let mut check = self.check(check)?;
        if check.condition.is_none() {
            check.message = self.substitute_pairs(check.message, &[], Context::LAST)?;
        }
        self.emit(Entry::Check(check))
    }
}

/// From a keyword to the last parameter.
fn heading(keyword: Site, name: Name, parameters: &[Declaration]) -> Site {
    keyword
        .to(parameters.last().map_or(name.site, |last| last.value.as_ref().map_or(last.name.site, |value| value.site)))
}

fn defined_name(statement: &Statement) -> Option<Symbol> {
    use StatementKind::*;
    match statement.kind {
        Class(name, ..) | Multiclass(name, ..) | Defset(_, name, _) | Deftype(name, _) | Defvar(name, _) => {
            Some(name.symbol)
        }
        Def(Some(Expr { kind: ExprKind::Name(symbol), .. }), _) => Some(symbol),
        Broken(symbol) => symbol,
        _ => None,
    }
}
