//! Multiclasses and loops: their statements are read once into entries, which are copied for each use and round.

use super::{
    Evaluator, Outcome,
    arguments::bind,
    fold::{Call, Context},
    report::{Focus, Frame},
};
use crate::tablegen::{
    Dialect,
    limits::{Limit, MAX_RECORDS},
    model::{Check, Draft, Event, Kind, Parameter, Symbol, Target, Trail, Type, Value},
    operators::Op,
    sources::Site,
    syntax::ast::Reference,
};
use alloc::{format, rc::Rc, vec::Vec};

#[derive(Clone)]
pub enum Entry {
    Record(Draft),
    Check(Check),
    Loop(Loop),
}

/// A `foreach`; or without a variable a branch of an `if`, whose list has one element or none.
#[derive(Clone)]
pub struct Loop {
    pub variable: Option<Value>,
    pub list: Value,
    pub entries: Vec<Entry>,
    pub site: Site,
}

pub struct Multiclass {
    pub name: Symbol,
    pub target: Target,
    pub parameters: Vec<Parameter>,
    /// What stands for `NAME`.
    pub name_variable: Value,
    pub entries: Rc<Vec<Entry>>,
}

/// The state of copying some entries.
struct Expansion {
    /// Each variable with its value, outermost first.
    pairs: Vec<[Value; 2]>,
    /// The `defm` and the rounds that are under way.
    trail: Trail,
    /// Whether nothing is around it that could bind further variables.
    is_last: bool,
}

/// Where copies go: into a list, or else straight to their end.
type Destination<'a> = Option<&'a mut Vec<Entry>>;

impl Evaluator {
    /// Hands an entry to the loop or multiclass that is open, or else carries it out.
    pub(super) fn emit(&mut self, entry: Entry) -> Outcome {
        if let Some(entries) = self.loops.last_mut() {
            entries.push(entry);
            return Ok(());
        }
        let is_last = self.open_multiclass.is_none();
        let mut kept = Vec::new();
        match entry {
            Entry::Loop(entry) => {
                self.site = entry.site;
                Limit::Records.require(self.least_copies(&entry) <= MAX_RECORDS.saturating_sub(self.record_count))?;
                let mut expansion = Expansion { pairs: Vec::new(), trail: Trail::default(), is_last };
                self.expand_loop(&entry, &mut expansion, (!is_last).then_some(&mut kept))?;
            }
            entry => self.deliver(entry, (!is_last).then_some(&mut kept))?,
        }
        self.keep_in_multiclass(kept);
        Ok(())
    }

    /// How many records and checks a loop is sure to make, so that too many are refused before any is made.
    fn least_copies(&self, source: &Loop) -> u32 {
        let copies = |entry: &Entry| if let Entry::Loop(inner) = entry { self.least_copies(inner) } else { 1 };
        let Some(list) = self.records.values.as_list(source.list) else { return 0 };
        source.entries.iter().map(copies).fold(0, u32::saturating_add).saturating_mul(list.len() as u32)
    }

    pub(super) fn keep_in_multiclass(&mut self, entries: Vec<Entry>) {
        if let Some(index) = self.open_multiclass {
            Rc::make_mut(&mut self.multiclasses[index].entries).extend(entries);
        }
    }

    fn deliver(&mut self, entry: Entry, destination: Destination) -> Outcome {
        match (entry, destination) {
            (Entry::Record(draft), None) => {
                self.draft_bytes = self.draft_bytes.saturating_sub(bytes_of(&draft));
                return self.define(draft);
            }
            (Entry::Check(check), None) => self.run_check(check),
            (entry, Some(entries)) => entries.push(entry),
            (Entry::Loop(_), None) => unreachable!("the last expansion leaves no loop"),
        }
        Ok(())
    }

    /// Adds copies of a multiclass's entries to `made`. In a `defm` its arguments are cast, and `!locs` lists it.
    pub(super) fn expand_multiclass(
        &mut self,
        reference: &Reference,
        name: Value,
        is_defm: bool,
        made: &mut Vec<Entry>,
    ) -> Outcome {
        let index = self.multiclass_named(reference.name)?;
        let parameters = self.multiclasses[index].parameters.clone();
        let mut pairs = bind(&parameters, self.given(reference, &parameters, is_defm)?);
        pairs.push([self.multiclasses[index].name_variable, name]);
        let event = Event::Expanded { multiclass: reference.name.symbol, arguments: self.argument_list(&pairs)? };
        let trail = self.records.history.push(Trail::default(), event, reference.site);
        let is_last = self.open_multiclass.is_none() && self.loops.is_empty();
        let (entries, start) = (self.multiclasses[index].entries.clone(), made.len());
        self.site = reference.site;
        let mut expansion = Expansion { pairs, trail, is_last };
        self.expand(&entries, &mut expansion, is_defm.then_some(reference.site), Some(made))?;
        if self.dialect == Dialect::Dxc {
            self.for_each_record(&mut made[start..], &mut |this, draft| {
                this.prefixed(draft.name).map(|name| draft.name = name)
            })?;
        }
        Ok(())
    }

    /// The name of a def or `defm`, with the `NAME` of an open multiclass in front where the dialect puts it.
    pub(super) fn prefixed(&mut self, name: Value) -> Outcome<Value> {
        let Some(prefix) = self.open_multiclass.map(|index| self.multiclasses[index].name_variable) else {
            return Ok(name);
        };
        let goes_without = match self.dialect {
            Dialect::Dxc => name.as_text().is_none(),
            Dialect::Llvm => self.records.values.holds(name, prefix),
        };
        if goes_without { Ok(name) } else { self.apply(Op::StrConcat, Type::STRING, &[prefix, name], self.site) }
    }

    pub(super) fn for_each_record(
        &mut self,
        entries: &mut [Entry],
        act: &mut dyn FnMut(&mut Self, &mut Draft) -> Outcome,
    ) -> Outcome {
        entries.iter_mut().try_for_each(|entry| match entry {
            Entry::Record(draft) => act(self, draft),
            Entry::Loop(inner) => self.for_each_record(&mut inner.entries, act),
            Entry::Check(_) => Ok(()),
        })
    }

    fn expand(
        &mut self,
        entries: &[Entry],
        expansion: &mut Expansion,
        listed: Option<Site>,
        mut destination: Destination,
    ) -> Outcome {
        for entry in entries {
            let destination = destination.as_deref_mut();
            match entry {
                Entry::Loop(inner) => self.deeper(2, |this| this.expand_loop(inner, expansion, destination))?,
                Entry::Record(draft) => self.copy_record(draft, expansion, listed, destination)?,
                Entry::Check(check) => self.copy_check(*check, expansion, destination)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn copy_record(
        &mut self,
        draft: &Draft,
        expansion: &Expansion,
        listed: Option<Site>,
        destination: Destination,
    ) -> Outcome {
        self.count_record(draft.values.len())?;
        self.draft_bytes += bytes_of(draft);
        let (mut copy, history) = (draft.clone(), &mut self.records.history);
        copy.trail = history.push_shared(copy.trail, expansion.trail);
        copy.trail = listed.map_or(copy.trail, |site| history.push(copy.trail, Event::Listed, site));
        self.substitute_in(&mut copy, &expansion.pairs)?;
        self.deliver(Entry::Record(copy), destination)
    }

    #[inline(never)]
    fn copy_check(&mut self, check: Check, expansion: &Expansion, destination: Destination) -> Outcome {
        self.count_record(0)?;
        self.framed(expansion.frame(check.site), |this| {
            let mut checks = [check];
            this.with_bindings(&expansion.pairs, Context::default(), |this, pass| {
                this.substitute_checks(&mut checks, pass)
            })?;
            this.deliver(Entry::Check(checks[0]), destination)
        })
    }

    fn expand_loop(&mut self, source: &Loop, expansion: &mut Expansion, mut destination: Destination) -> Outcome {
        let list = self.framed(expansion.frame(source.site), |this| this.list_of(source, expansion))?;
        if self.records.values.kind(list) != Kind::List {
            self.count_record(0)?;
            let mut entries = Vec::new();
            self.expand(&source.entries, expansion, None, Some(&mut entries))?;
            return self.deliver(Entry::Loop(Loop { list, entries, ..*source }), destination);
        }
        let (outer_pairs, outer_trail) = (expansion.pairs.len(), expansion.trail);
        let places = self.records.values.node(list).places();
        self.site = source.site;
        for place in places.take_while(|_| !source.entries.is_empty()) {
            if let Some(variable) = source.variable {
                let value = self.records.values.part(place);
                let event = Event::Looped { variable: self.records.values.node(variable).name(), value };
                expansion.trail = self.records.history.push(outer_trail, event, source.site);
                expansion.pairs.push([variable, value]);
            }
            self.spend(4 + expansion.pairs.len())?;
            self.expand(&source.entries, expansion, None, destination.as_deref_mut())?;
            expansion.pairs.truncate(outer_pairs);
            if self.must_stop() {
                break;
            }
        }
        expansion.trail = outer_trail;
        Ok(())
    }

    /// What a loop goes over, which must be a list by the last expansion.
    #[inline(never)]
    fn list_of(&mut self, source: &Loop, expansion: &Expansion) -> Outcome<Value> {
        let mut list = self.substitute_pairs(source.list, &expansion.pairs, Context::default())?;
        if !expansion.is_last {
            return Ok(list);
        }
        if let Some(&[test, then, otherwise]) = self.records.values.parts_if(Kind::Call(Op::If), list) {
            let test = self.substitute_pairs(test, &expansion.pairs, Context::LAST)?;
            list =
                self.fold(Call::new(Op::If, self.records.type_of(list)), &[test, then, otherwise], Context::default())?;
        }
        if self.records.values.kind(list) == Kind::List {
            return Ok(list);
        }
        let (what, stuck) = match source.variable {
            Some(_) => ("list of this `foreach`", list),
            None => ("test of this `if`", self.records.values.parts(list)[0]),
        };
        let why = match self.records.values.is_concrete(stuck) {
            true => format!("it comes to {}", self.described(stuck)),
            false => self.why_stuck(stuck),
        };
        Err(self.fail_with(format!("the {what} cannot be worked out"), Some(why)))
    }
}

impl Expansion {
    fn frame(&self, site: Site) -> Frame {
        Frame { name: Value::UNSET, trail: self.trail, focus: Focus::Site(site) }
    }
}

fn bytes_of(draft: &Draft) -> usize {
    size_of::<Entry>() + size_of_val(&draft.values[..]) + size_of_val(&draft.checks[..])
}
