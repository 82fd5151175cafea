//! One row of the table.

use super::{
    Kind, Requirement,
    need::{Pattern, Presence},
    rule::{Choice, Rule},
};
use crate::ptx::{Space, Type};
use alloc::vec::Vec;
use core::fmt;

/// One way to write an instruction. It prints as `add{.rnd}{.ftz}{.sat}.f32 d, a, b`.
#[derive(Debug)]
pub struct Signature {
    /// The opcode, with the dotted words that must follow it directly.
    pub name: &'static str,
    /// The family of instructions that it belongs to.
    pub family: &'static str,
    /// The places for its other dotted words. Types and state spaces keep their order; the rest come in any.
    pub slots: Vec<Slot>,
    pub(super) operands: Vec<Pattern>,
    pub(super) rules: Vec<Rule>,
    /// The rules for its name, and those for every instruction.
    pub(super) shared_rules: [&'static [Rule]; 2],
}

/// A place for one dotted word.
#[derive(Debug)]
pub struct Slot {
    label: &'static str,
    /// The words that can stand there, without their dots.
    pub words: Vec<&'static str>,
    /// The word that applies when it is left empty.
    pub default: Option<&'static str>,
    /// Whether it may be left empty.
    pub is_optional: bool,
    pub(super) sequence: Option<Sequence>,
}

/// The kinds of word whose order among themselves has meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sequence {
    Type,
    Space,
    Layout,
}

impl Sequence {
    pub fn of(word: &str) -> Option<Self> {
        match word {
            "row" | "col" => Some(Self::Layout),
            _ => Type::named(word).map(|_| Self::Type).or_else(|| Space::named(word).map(|_| Self::Space)),
        }
    }
}

impl Slot {
    pub(super) fn new(
        label: &'static str,
        words: Vec<&'static str>,
        default: Option<&'static str>,
        is_optional: bool,
    ) -> Self {
        Self { label, sequence: Sequence::of(words[0]), words, default, is_optional }
    }

    /// Whether it prints as the name of a set, rather than as its words.
    pub(in crate::ptx) fn is_abbreviated(&self) -> bool {
        self.label.contains('$') && self.words.len() > 1
    }

    /// Whether it holds a type.
    pub fn is_type(&self) -> bool {
        self.sequence == Some(Sequence::Type)
    }
}

impl Signature {
    pub(super) fn all_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().chain(self.shared_rules.into_iter().flatten())
    }

    /// The rules that still hold whatever words are added.
    pub(super) fn settled_rules(&self) -> impl Iterator<Item = &Rule> {
        self.all_rules().filter(|rule| rule.condition.iter().all(|group| !group.is_negated))
    }

    /// The oldest header that has it. Some of its words may need a newer one.
    pub fn requirement(&'static self) -> Requirement {
        let required = self.slots.iter().filter(|slot| !slot.is_optional);
        let words: Vec<_> = required.map(|slot| slot.words[0]).collect();
        let choice = Choice { words: &words, operands: &[] };
        let rules = self.settled_rules();
        let gates: Vec<_> = rules.flat_map(|rule| choice.judge([rule].into_iter()).unwrap_or_default()).collect();
        Requirement::of(gates.iter())
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = match self.words[..] {
            [only] => only.into(),
            _ => self.label.replace(['$', '*'], ""),
        };
        match (self.is_optional, label.contains('|')) {
            (true, _) => write!(f, "{{.{label}}}"),
            (false, true) => write!(f, ".({label})"),
            (false, false) => write!(f, ".{label}"),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)?;
        self.slots.iter().try_for_each(|slot| slot.fmt(f))?;
        if !self.operands.is_empty() {
            f.write_str(" ")?;
        }
        write_patterns(f, &self.operands, ", ")
    }
}

fn write_patterns(f: &mut fmt::Formatter, patterns: &[Pattern], between: &str) -> fmt::Result {
    let mut is_first = true;
    for pattern in patterns {
        let is_optional = !matches!(pattern.presence, Presence::Always);
        let (open, close) = if is_optional { ("{", "}") } else { ("", "") };
        let (before, after) = match (is_first, is_optional) {
            (true, true) => ("", between),
            (true, false) => ("", ""),
            (false, _) => (between, ""),
        };
        is_first &= is_optional;
        write!(f, "{open}{before}")?;
        let name = pattern.need.name;
        match pattern.need.kind {
            Kind::Pair => write_patterns(f, &pattern.parts, "|")?,
            Kind::Indexed => f.write_str("[").and(write_patterns(f, &pattern.parts, ", ")).and(f.write_str("]"))?,
            Kind::Address => write!(f, "[{name}]")?,
            Kind::List => write!(f, "({name})")?,
            _ => match pattern.count.map(|count| count.0.parse::<u32>()) {
                Some(Ok(lanes)) if pattern.counts_registers() => write!(f, "{name}[{lanes}]")?,
                _ => f.write_str(name)?,
            },
        }
        write!(f, "{after}{close}")?;
    }
    Ok(())
}
