//! What names stand for: variables in their scopes, globals, classes and types.

use super::{Evaluator, Open, Outcome, Stop};
use crate::{
    source::Severity,
    tablegen::{
        limits::{Limit, MAX_BITS},
        model::{ClassId, Health, Kind, Symbol, Target, Type, Value},
        operators::Op,
        sources::Site,
        syntax::ast::{BaseType, Name, TypeName},
    },
};
use alloc::{format, vec::Vec};
use hashbrown::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Parameter,
    /// The variable of a `!foreach` or its kin.
    Iteration,
    Other,
}

struct Local {
    name: Name,
    value: Value,
    role: Role,
    is_used: bool,
    /// The local of the same name that this one hides.
    hidden: Option<usize>,
}

#[derive(Default)]
pub struct Names {
    locals: Vec<Local>,
    innermost: HashMap<Symbol, usize>,
    /// Where the `defvar`s of the current scope start in `locals`, unless it is the global one.
    scope: Option<usize>,
    /// Where the locals start that hide the open record's fields.
    pub body_start: usize,
    pub globals: HashMap<Symbol, (Value, Site)>,
    /// Their names in order, so that the same one is suggested each time.
    pub global_names: Vec<Symbol>,
    pub aliases: HashMap<Symbol, (Type, Target)>,
    pub multiclasses: HashMap<Symbol, usize>,
    /// Names whose definitions failed. A use of one fails without a word.
    pub broken: HashSet<Symbol>,
}

impl Names {
    pub fn declare(&mut self, name: Name, value: Value, role: Role) {
        let hidden = self.innermost.insert(name.symbol, self.locals.len());
        self.locals.push(Local { name, value, role, is_used: false, hidden });
    }

    /// Starts the part of a scope in which no name may be declared twice.
    pub fn start_body(&mut self) -> usize {
        *self.scope.insert(self.locals.len())
    }

    pub fn is_global_scope(&self) -> bool {
        self.scope.is_none()
    }

    pub fn in_this_scope(&self, name: Symbol) -> Option<Site> {
        let &index = self.innermost.get(&name)?;
        (index >= self.scope?).then(|| self.locals[index].name.site)
    }

    pub fn iteration_variable(&self, name: Symbol) -> Option<Value> {
        let local = &self.locals[*self.innermost.get(&name)?];
        (local.role == Role::Iteration).then_some(local.value)
    }
}

impl Evaluator {
    /// Does work in a new scope, whose locals then go.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, errors) = (self.names.scope, self.diagnostics.error_count());
        let start = self.names.start_body();
        let result = work(self);
        self.names.scope = outer;
        if self.warns_of_unused_parameters && errors == self.diagnostics.error_count() {
            for local in
                self.names.locals[start..].iter().filter(|local| local.role == Role::Parameter && !local.is_used)
            {
                let message = format!("the template argument `{}` is never used", self.text(local.name.symbol));
                self.diagnostics.push(self.records.sources.diagnostic(Severity::Warning, local.name.site, message));
            }
        }
        for local in self.names.locals.drain(start..).rev() {
            match local.hidden {
                Some(hidden) => self.names.innermost.insert(local.name.symbol, hidden),
                None => self.names.innermost.remove(&local.name.symbol),
            };
        }
        result
    }

    pub(super) fn declare_local(&mut self, name: Name, value: Value, role: Role) {
        self.records.mention(name.site, Target::Variable(name.site, value));
        self.names.declare(name, value, role);
    }

    /// A variable, or a field of the open record.
    pub(super) fn local(&mut self, name: Name) -> Outcome<Option<Value>> {
        let index = self.names.innermost.get(&name.symbol).copied();
        if index.is_none_or(|index| index < self.names.body_start)
            && let Some(field) = self.open_draft().and_then(|draft| self.records.shapes[draft.shape].field(name.symbol))
        {
            self.records.mention(name.site, Target::Field(field));
            return Ok(Some(self.records.variable(field.name, field.ty)?));
        }
        let Some(mut index) = index else { return Ok(None) };
        // Within a `!foreach` and its kin, a class's parameter wins over a `defvar` of the same name.
        if let (Open::Class(_), 1.., Local { role: Role::Other, hidden: Some(hidden), .. }) =
            (self.open, self.enclosures, &self.names.locals[index])
            && self.names.locals[*hidden].role == Role::Parameter
        {
            index = *hidden;
        }
        let local = &mut self.names.locals[index];
        local.is_used = true;
        self.records.mention(name.site, Target::Variable(local.name.site, local.value));
        Ok(Some(local.value))
    }

    /// A def, or a variable of the outermost scope, with where it is defined.
    pub(super) fn global(&self, name: Symbol) -> Option<(Value, Target)> {
        match self.records.def_by_symbol(name) {
            Some(def) => Some((Value::def(def), Target::Def(def))),
            None => self.names.globals.get(&name).map(|&(value, site)| (value, Target::Variable(site, value))),
        }
    }

    pub(super) fn look_up(&mut self, name: Name) -> Outcome<Value> {
        if let Some(value) = self.local(name)? {
            return Ok(value);
        }
        if let Some((value, target)) = self.global(name.symbol) {
            self.records.mention(name.site, target);
            return Ok(value);
        }
        // A def may name itself, though it does not exist until it is complete.
        if self.open == Open::Def && self.open_multiclass.is_none() && self.draft.name == Value::string(name.symbol) {
            let ty = self.records.type_of_lineage(self.draft.lineage);
            return Ok(self.records.node(Kind::Call(Op::Cast), ty, 0, &[self.draft.name])?);
        }
        if self.open_draft().is_some_and(|draft| draft.health == Health::Partial) {
            return Err(Stop::Reported);
        }
        let text = self.text(name.symbol);
        let message = match self.records.class_names.contains_key(&name.symbol) {
            true => format!("`{text}` is a class, not a value; `{text}<>` makes a record of it"),
            false => format!("`{text}` is not defined"),
        };
        let fields = self.open_draft().into_iter().flat_map(|draft| &self.records.shapes[draft.shape].fields);
        let known = (self.names.locals.iter().rev().map(|local| local.name.symbol))
            .chain(fields.map(|field| field.name))
            .chain(self.records.defs.iter().map(|def| def.name))
            .chain(self.names.global_names.iter().copied());
        Err(self.unknown(name, self.unknown_error(name, message, known)))
    }

    pub(super) fn class_named(&mut self, name: Name) -> Outcome<ClassId> {
        if let Some(&class) = self.records.class_names.get(&name.symbol) {
            self.records.mention(name.site, Target::Class(class));
            return Ok(class);
        }
        let text = self.text(name.symbol);
        let message = match self.names.multiclasses.contains_key(&name.symbol) {
            true => format!("`{text}` is a multiclass, which only `defm` can use"),
            false => format!("there is no class `{text}`"),
        };
        Err(self.unknown(name, self.unknown_error(name, message, self.records.classes.iter().map(|class| class.name))))
    }

    pub(super) fn multiclass_named(&mut self, name: Name) -> Outcome<usize> {
        if let Some(&index) = self.names.multiclasses.get(&name.symbol) {
            self.records.mention(name.site, self.multiclasses[index].target);
            return Ok(index);
        }
        let text = self.text(name.symbol);
        let message = match self.records.class_names.contains_key(&name.symbol) {
            true => format!("`{text}` is a class, where a multiclass must stand; `def` makes a record of a class"),
            false => format!("there is no multiclass `{text}`"),
        };
        Err(self.unknown(name, self.unknown_error(name, message, self.multiclasses.iter().map(|known| known.name))))
    }

    pub(super) fn type_named(&mut self, name: &TypeName) -> Outcome<Type> {
        self.site = name.site;
        let base = match name.base {
            BaseType::Bit => Type::BIT,
            BaseType::Int => Type::INT,
            BaseType::String => Type::STRING,
            BaseType::Dag => Type::DAG,
            BaseType::Bits(..0) => return Err(self.fail_at(name.site, "a number of bits cannot be negative")),
            BaseType::Bits(width) => {
                Limit::Bits.require(width <= MAX_BITS.into())?;
                self.records.types.bits(width as u32)
            }
            BaseType::Named(name) => match self.names.aliases.get(&name.symbol) {
                Some(&(ty, target)) => {
                    self.records.mention(name.site, target);
                    ty
                }
                None => self.class_named(name).map(|class| self.records.class(class).ty)?,
            },
        };
        Ok((0..name.lists).fold(base, |element, _| self.records.types.list(element)))
    }
}
