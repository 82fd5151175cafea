//! Taking statements in turn, and those that make records or stand around others.

use super::{
    Evaluator, Open, Outcome, Stop,
    expand::{Entry, Loop},
    lower::Mode,
    names::Role,
};
use crate::tablegen::{
    model::{Draft, Event, Kind, Symbol, Target, Trail, Type, Value},
    operators::Op,
    sources::Site,
    syntax::ast::{Assignment, Body, Expr, ExprKind, Name, Reference, Sequence, Statement, StatementKind},
};
use alloc::{format, vec::Vec};
use core::mem;

impl Evaluator {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        self.outer_depth += 2;
        for statement in statements {
            if self.must_stop() {
                break;
            }
            self.depth = self.outer_depth;
            let outcome = self.statement(statement);
            if !self.recover(outcome) {
                self.names.broken.extend(defined_name(statement));
            }
        }
        self.outer_depth -= 2;
        self.depth = self.outer_depth;
    }

    fn statement(&mut self, statement: &Statement) -> Outcome {
        (self.site, self.statement_start) = (statement.keyword, self.records.steps);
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
