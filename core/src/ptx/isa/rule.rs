//! Rules on a signature: which words go together, and the versions and targets that have them.

use crate::ptx::{Target, Type, Version};
use alloc::vec::Vec;
use core::fmt;

#[derive(Debug)]
pub(super) struct Rule {
    /// Every group must hold.
    pub condition: Vec<Group>,
    pub effect: Effect,
}

/// Holds if any term does; or, negated, if none does.
#[derive(Debug)]
pub(super) struct Group {
    pub is_negated: bool,
    pub terms: Vec<&'static str>,
}

#[derive(Debug)]
pub(super) enum Effect {
    Limits(Vec<Limit>),
    With(Vec<&'static str>),
    Not(Vec<&'static str>),
    Never,
}

/// A bound on a module's header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::ptx) enum Limit {
    Version(Version),
    Target(u16),
    Only(Vec<Target>),
    /// It needs this version, unless the target is this one or later.
    Either(Version, u16),
    /// It was withdrawn in this version, for this target and later ones or for all.
    Until(Version, Option<Target>),
}

impl Limit {
    /// The version that is enough to pass it.
    pub fn version(&self) -> Option<Version> {
        if let Self::Version(least) | Self::Either(least, _) = *self { Some(least) } else { None }
    }

    pub fn allows(&self, version: Version, target: Target) -> bool {
        match self {
            Self::Version(least) => version >= *least,
            Self::Target(least) => target.number >= *least,
            Self::Either(least, later) => version >= *least || target.number >= *later,
            Self::Only(targets) => targets.iter().any(|&one| target.includes(one)),
            Self::Until(last, from) => version < *last || from.is_some_and(|from| !target.includes(from)),
        }
    }
}

/// A limit, with the word or `+operand` that brings it; the empty string for the signature itself.
#[derive(Clone, Copy, Debug)]
pub(in crate::ptx) struct Gate {
    pub cause: &'static str,
    pub limit: &'static Limit,
}

/// A rule that a choice of words breaks. Its terms are as in the table.
#[derive(Clone, Debug)]
pub(in crate::ptx) enum Broken {
    /// The first terms need one of the second.
    Lacks(Vec<&'static str>, Vec<&'static str>),
    /// These terms cannot hold together.
    Clash(Vec<&'static str>),
}

/// The words of an instruction in the signature's order, and the names of its operands.
pub(super) struct Choice<'a> {
    pub words: &'a [&'static str],
    pub operands: &'a [&'static str],
}

impl Choice<'_> {
    fn holds(&self, term: &str) -> bool {
        match term.as_bytes() {
            [b'+', ..] => self.operands.contains(&&term[1..]),
            [digit, b'=', ..] => {
                let mut types = self.words.iter().filter(|word| Type::named(word).is_some());
                types.nth(usize::from(digit - b'1')) == Some(&&term[2..])
            }
            _ => self.words.contains(&term),
        }
    }

    fn first(&self, terms: &[&'static str]) -> Option<&'static str> {
        terms.iter().copied().find(|term| self.holds(term))
    }

    /// The gates that these rules put on the choice, or the first rule that it breaks.
    pub fn judge(&self, rules: impl Iterator<Item = &'static Rule>) -> Result<Vec<Gate>, Broken> {
        let mut gates = Vec::new();
        for rule in rules {
            if !rule.condition.iter().all(|group| self.first(&group.terms).is_some() != group.is_negated) {
                continue;
            }
            let mut causes = rule.condition.iter().filter_map(|group| self.first(&group.terms));
            match &rule.effect {
                Effect::Limits(limits) => {
                    let cause = causes.next().unwrap_or_default();
                    gates.extend(limits.iter().map(|limit| Gate { cause, limit }));
                }
                Effect::With(terms) if self.first(terms).is_none() => {
                    return Err(Broken::Lacks(causes.collect(), terms.clone()));
                }
                Effect::Not(terms) if self.first(terms).is_some() => {
                    return Err(Broken::Clash(causes.chain(self.first(terms)).collect()));
                }
                Effect::Never => return Err(Broken::Clash(causes.collect())),
                Effect::With(_) | Effect::Not(_) => {}
            }
        }
        Ok(gates)
    }
}

/// The oldest header that has an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// The lowest ISA version.
    pub version: Version,
    /// The lowest target.
    pub target: Target,
}

impl Requirement {
    pub(super) fn version<'a>(gates: impl Iterator<Item = &'a Gate>) -> Version {
        gates.filter_map(|gate| gate.limit.version()).max().unwrap_or(Version(1, 0))
    }

    /// The lowest version and target that pass all the gates, where there are any.
    pub(in crate::ptx) fn of<'a>(gates: impl Iterator<Item = &'a Gate> + Clone) -> Self {
        let version = Self::version(gates.clone());
        let target = Target::all().find(|&target| {
            gates.clone().all(|gate| matches!(gate.limit, Limit::Until(..)) || gate.limit.allows(version, target))
        });
        Self { version, target: target.unwrap_or(Target::plain(10)) }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "PTX {}, {}", self.version, self.target)
    }
}
