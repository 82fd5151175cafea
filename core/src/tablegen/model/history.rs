//! How each record came to be, as lists of steps that share their tails.
//!
//! Only statements are noted, never single fields as they change. Where a value came from is worked out on demand.

use super::{ClassId, Kind, Records, Symbol, Value};
use crate::tablegen::sources::Site;
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

/// A list of steps, newest first. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trail(u32);

/// Arguments are as [`Records::arguments_of`] takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The `def`, `class` or `Class<...>` itself.
    Defined,
    Inherited {
        class: ClassId,
        arguments: Value,
    },
    Declared {
        field: Symbol,
        value: Value,
    },
    /// `bits` lists the bits that it sets, or is `?` for the whole field.
    Let {
        field: Symbol,
        value: Value,
        bits: Value,
        is_outer: bool,
    },
    Looped {
        variable: Symbol,
        value: Value,
    },
    Expanded {
        multiclass: Symbol,
        arguments: Value,
    },
    /// Steps that many records took alike: the `let`s around them, or the loops and the `defm` that made them.
    Shared(Trail),
    /// A `defm` that `!locs` lists.
    Listed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub event: Event,
    pub site: Site,
}

#[derive(Default)]
pub struct History {
    steps: Vec<(Step, Trail)>,
}

impl History {
    pub fn push(&mut self, trail: Trail, event: Event, site: Site) -> Trail {
        self.steps.push((Step { event, site }, trail));
        Trail(self.steps.len() as u32)
    }

    pub fn push_shared(&mut self, trail: Trail, shared: Trail) -> Trail {
        if shared == Trail::default() { trail } else { self.push(trail, Event::Shared(shared), Site::default()) }
    }

    /// The steps themselves, newest first.
    pub fn own_steps(&self, mut trail: Trail) -> impl Iterator<Item = Step> {
        core::iter::from_fn(move || {
            let (step, before) = self.steps[trail.0.checked_sub(1)? as usize];
            trail = before;
            Some(step)
        })
    }

    /// The steps with the shared ones spelled out, newest first.
    pub fn steps(&self, trail: Trail) -> impl Iterator<Item = Step> {
        let (mut own, mut shared) = (self.own_steps(trail), Vec::new());
        core::iter::from_fn(move || {
            while shared.is_empty() {
                match own.next()? {
                    Step { event: Event::Listed, .. } => {}
                    Step { event: Event::Shared(trail), .. } => shared.extend(self.own_steps(trail)),
                    step => return Some(step),
                }
                // These are taken from the end. That suits loops, which act on a record from the inside.
                if let Some(Step { event: Event::Let { .. }, .. }) = shared.first() {
                    shared.reverse();
                }
            }
            shared.pop()
        })
    }

    /// Where the record is defined.
    pub fn origin(&self, trail: Trail) -> Site {
        self.own_steps(trail).last().map(|step| step.site).unwrap_or_default()
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.steps[..])
    }
}

impl Records {
    /// How a field got its value, newest first. Each path starts with a step that set the field, or some of its
    /// bits, and goes on with the inheritances, loops and `defm`s that carried the value into the record.
    pub(in crate::tablegen) fn explain(&self, trail: Trail, name: Symbol) -> Vec<Vec<Step>> {
        // The steps passed so far that carry whatever is found further on, and the bits that newer `let`s have set.
        let (mut paths, mut carriers, mut settled) = (Vec::new(), Vec::new(), HashSet::new());
        let mut steps = self.history.steps(trail);
        while let Some(step) = steps.next() {
            match step.event {
                Event::Declared { field, .. } | Event::Let { field, .. } if field == name => {
                    let bits = if let Event::Let { bits, .. } = step.event { bits } else { Value::UNSET };
                    let before = settled.len();
                    settled.extend(self.values.parts(bits).iter().copied());
                    if bits == Value::UNSET || settled.len() > before {
                        paths.push([step].into_iter().chain(carriers.iter().rev().copied()).collect());
                    }
                    if bits == Value::UNSET {
                        break;
                    }
                }
                Event::Inherited { class, .. } if self.shapes[self.class(class).body.shape].slot(name).is_some() => {
                    carriers.push(step);
                    steps = self.history.steps(self.class(class).body.trail);
                }
                _ => carriers.extend(step.repeats().then_some(step)),
            }
        }
        paths
    }

    /// Each parameter's variable with its value, from a `Class<arguments>` or from a list of such pairs.
    pub(in crate::tablegen) fn arguments_of(&self, arguments: Value) -> Vec<[Value; 2]> {
        let (node, given) = (self.values.node(arguments), self.values.parts(arguments).as_chunks().0);
        if node.kind != Kind::Instance {
            return given.to_vec();
        }
        let parameters = &self.class(ClassId(node.detail)).parameters;
        let mut pairs: Vec<_> = parameters.iter().map(|parameter| [parameter.variable, parameter.default]).collect();
        for &[key, value] in given {
            let by_name = || pairs.iter().position(|pair| self.values.as_variable(pair[0]) == key.as_text());
            if let Some(index) = self.values.as_int(key).map(|index| index as usize).or_else(by_name) {
                pairs[index][1] = value;
            }
        }
        pairs
    }

    /// The variables that a step binds, each with its value.
    pub(in crate::tablegen) fn bound_by(&self, step: Step) -> Vec<(Symbol, Value)> {
        match step.event {
            Event::Looped { variable, value } => vec![(variable, value)],
            Event::Inherited { arguments, .. } | Event::Expanded { arguments, .. } => {
                let pairs = self.arguments_of(arguments).into_iter();
                pairs.map(|[variable, value]| (self.values.node(variable).name(), value)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Adds the names of the variables in a value to a set.
    pub(in crate::tablegen) fn collect_variables(&self, value: Value, names: &mut HashSet<Symbol>) {
        let (mut pending, mut seen) = (vec![value], HashSet::new());
        while let Some(value) = pending.pop() {
            if self.values.kind(value) == Kind::Variable {
                names.insert(self.values.node(value).name());
            }
            pending.extend(self.values.parts(value).iter().filter(|&&part| part.is_open() && seen.insert(part)));
        }
    }
}

impl Step {
    /// Whether it is a loop's round or a multiclass's expansion.
    pub fn repeats(self) -> bool {
        matches!(self.event, Event::Looped { .. } | Event::Expanded { .. })
    }
}
