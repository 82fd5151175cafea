//! Reads the table's notation.
//!
//! ```text
//! $rnd = rn* rz rm rp          a set of words; `*` marks the one that applies when none is written
//! [add sub]                    the names that the next lines are for
//! ; f16: 4.2 sm_53             a rule for all signatures of those names
//! {.$rnd}.f32|f64 d, a, b ; rm,rp: sm_20       a signature: slots (`.` for none), operands, its own rules
//! ```
//!
//! An operand is `name<count>:type/flags=values?condition`, and all but the name may be left out. It can also be
//! `[name:space]` (an address), `[a, b]` (a handle with coordinates), `a|b`, `(name)` (a call's list) or `_`.
//!
//! | part | meaning |
//! | --- | --- |
//! | name | `d`, `p`, `q`, `indices`, `reduced`, `report` and `results` are written; the glossary explains each |
//! | count | a vector's length: a number, or letters that stand for numbers in the words (see [`Count`]) |
//! | type | a type; the n-th type of the instruction (the first by default); `*n` for that type packed in registers; `wide`, `half` or `quarter` of the first; or one of the [`Kind`]s |
//! | space | the n-th state space of the instruction, or `tensor` |
//! | flags | see [`Flags`] |
//! | values | what a constant may be: `4,8,16`, `0..15`, or `0..256%8` for multiples of 8 |
//! | condition | the words that call for the operand; a bare `?` makes it optional |
//!
//! A rule is `condition: effect`, or just an effect. A condition joins terms with `,` (or) and `&` (and), and `!`
//! negates a group. A term is a word, a set, `2=f32` (the second type is `.f32`) or `+name` (the operand is there).
//! An effect is `7.0 sm_80` (the least version and target), `either 8.1 sm_90`, `until 6.4 sm_70`,
//! `with terms`, `not terms` or `never`.

use super::{
    Flags, Kind, Need, Signature, Slot,
    need::{Count, Pattern, Presence, TypeRule},
    rule::{Effect, Group, Limit, Rule},
};
use crate::ptx::{Reach, Target, Type, Version};
use alloc::vec::Vec;
use hashbrown::HashMap;

const RESULT_NAMES: [&str; 7] = ["d", "p", "q", "indices", "reduced", "report", "results"];

/// The members of each set, as written.
#[derive(Default)]
pub(super) struct Sets(HashMap<&'static str, &'static str>);

/// Notes the sets of one part of the table, and gives `found` each name with the lines under its heading.
pub(super) fn index(text: &'static str, sets: &mut Sets, mut found: impl FnMut(&'static str, &'static str)) {
    for paragraph in paragraphs(text) {
        if let Some((names, block)) = paragraph.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            names.split(' ').for_each(|name| found(name, block));
        } else {
            sets.0.extend(paragraph.lines().filter_map(|line| cut(line, " = ")));
        }
    }
}

fn paragraphs(text: &'static str) -> impl Iterator<Item = &'static str> {
    let is_blank = |&end: &usize| matches!(text.as_bytes()[end + 1..], [b'\n', ..] | [b'\r', b'\n', ..] | []);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).filter(is_blank);
    ends.scan(0, |start, end| Some(text[core::mem::replace(start, end)..end].trim_ascii()))
}

/// As `split_once`, without the cost of setting up a search for a string.
fn cut(text: &'static str, mark: &str) -> Option<(&'static str, &'static str)> {
    let at = text.as_bytes().windows(mark.len()).position(|window| window.iter().eq(mark.as_bytes()))?;
    Some((&text[..at], &text[at + mark.len()..]))
}

/// Takes the part after `mark` off the end of `text`.
fn take_after(text: &mut &'static str, mark: char) -> Option<&'static str> {
    let (before, after) = text.split_once(mark)?;
    *text = before;
    Some(after)
}

impl Sets {
    /// The words that a list of words and sets stands for, with their `*` marks.
    fn expand(&self, list: &'static str, words: &mut Vec<&'static str>) {
        for item in list.split([' ', '|', ',']) {
            if item.starts_with('$') { self.expand(self.0[item], words) } else { words.push(item) }
        }
    }

    pub fn words(&self, list: &'static str) -> Vec<&'static str> {
        let mut words = Vec::new();
        self.expand(list, &mut words);
        words.iter_mut().for_each(|word| *word = word.trim_end_matches('*'));
        words
    }

    pub fn block_rules(&self, blocks: &[&'static str]) -> Vec<Rule> {
        let lines = blocks.iter().flat_map(|block| block.lines());
        lines.filter_map(|line| line.strip_prefix("; ")).map(|rule| self.rule(rule)).collect()
    }

    pub fn signature(
        &self,
        name: &'static str,
        family: &'static str,
        line: &'static str,
        shared_rules: [&'static [Rule]; 2],
    ) -> Signature {
        let mut parts = line.split(';').map(str::trim_ascii);
        let mut slots = parts.next().unwrap_or_default();
        let operands = take_after(&mut slots, ' ').map_or_else(Vec::new, |operands| self.operands(operands));
        let slots = slots.split('.').map(|slot| slot.trim_end_matches('{')).filter(|slot| !slot.is_empty());
        let (slots, rules) = (slots.map(|slot| self.slot(slot)).collect(), parts.map(|rule| self.rule(rule)).collect());
        Signature { name, family, slots, operands, rules, shared_rules }
    }

    fn slot(&self, written: &'static str) -> Slot {
        let label = written.trim_end_matches('}');
        let is_optional = label.len() < written.len();
        let mut words = Vec::new();
        self.expand(label, &mut words);
        let default = words.iter().find_map(|word| word.strip_suffix('*')).filter(|_| is_optional);
        words.iter_mut().for_each(|word| *word = word.trim_end_matches('*'));
        Slot::new(label, words, default, is_optional)
    }

    fn operands(&self, list: &'static str) -> Vec<Pattern> {
        let mut is_inside = false;
        let mut previous = ' ';
        let is_gap = |character| {
            is_inside = character == '[' || (is_inside && character != ']');
            core::mem::replace(&mut previous, character) == ',' && character == ' ' && !is_inside
        };
        list.split(is_gap).map(|operand| self.operand(operand.trim_end_matches(','))).collect()
    }

    fn operand(&self, written: &'static str) -> Pattern {
        let compound = |kind, parts: Vec<Pattern>| Pattern { parts, ..Pattern::new(Need::new("", kind)) };
        match written.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((inside, _)) if inside.contains(' ') => compound(Kind::Indexed, self.operands(inside)),
            Some((inside, after)) => {
                let mut pattern = Pattern { presence: self.presence(after.strip_prefix('?')), ..self.atom(inside) };
                if pattern.need.kind == Kind::Value && matches!(pattern.ty, TypeRule::Fixed) {
                    return compound(Kind::Indexed, alloc::vec![pattern]);
                }
                pattern.need.kind = Kind::Address;
                pattern
            }
            None if written.contains('|') => {
                compound(Kind::Pair, written.split('|').map(|part| self.atom(part)).collect())
            }
            None => self.atom(written),
        }
    }

    fn presence(&self, condition: Option<&'static str>) -> Presence {
        match condition {
            None => Presence::Always,
            Some("") => Presence::Optional,
            Some(words) => Presence::With(self.words(words)),
        }
    }

    fn atom(&self, mut written: &'static str) -> Pattern {
        let presence = self.presence(take_after(&mut written, '?'));
        let values = take_after(&mut written, '=').unwrap_or_default();
        let (count, name, mut rest) = match written.split_once('>') {
            Some((mut name, rest)) => (take_after(&mut name, '<'), name, rest),
            None => (None, &written[..written.find([':', '/']).unwrap_or(written.len())], written),
        };
        let flags = Flags::named(take_after(&mut rest, '/').unwrap_or_default());
        let ty = take_after(&mut rest, ':').unwrap_or("1");
        let (kind, rule) = match ty.as_bytes() {
            _ if name == "_" => (Kind::Sink, TypeRule::Fixed),
            _ if name.starts_with('(') => (Kind::List, TypeRule::Fixed),
            [digit @ b'1'..=b'9'] => (Kind::Value, TypeRule::Nth(digit - b'1')),
            [b'*', digit] => (Kind::Value, TypeRule::Packed(digit - b'1')),
            b"wide" => (Kind::Value, TypeRule::Wide),
            b"half" => (Kind::Value, TypeRule::Piece(2)),
            b"quarter" => (Kind::Value, TypeRule::Piece(4)),
            _ => (Kind::named(ty), TypeRule::Fixed),
        };
        let name = name.trim_matches(['(', ')']);
        let is_result = RESULT_NAMES.contains(&name);
        let need = Need { ty: Type::named(ty).unwrap_or(Type::U64), flags, values, is_result, ..Need::new(name, kind) };
        Pattern { ty: rule, count: count.map(Count), presence, ..Pattern::new(need) }
    }

    fn rule(&self, written: &'static str) -> Rule {
        let (condition, effect) = cut(written, ": ").unwrap_or(("", written));
        let group = |terms: &'static str| Group {
            is_negated: terms.starts_with('!'),
            terms: self.words(terms.trim_start_matches('!')),
        };
        let condition = condition.split('&').filter(|terms| !terms.is_empty()).map(group).collect();
        let effect = match effect.split_once(' ').unwrap_or((effect, "")) {
            ("never", _) => Effect::Never,
            ("with", terms) => Effect::With(self.words(terms)),
            ("not", terms) => Effect::Not(self.words(terms)),
            (word @ ("until" | "either"), bounds) => {
                let (version, target) = bounds.split_once(' ').unwrap_or((bounds, ""));
                let (version, target) = (Version::named(version).unwrap_or_default(), Target::named(target));
                let limit = if word == "until" {
                    Limit::Until(version, target)
                } else {
                    Limit::Either(version, target.unwrap_or_default().number)
                };
                Effect::Limits(alloc::vec![limit])
            }
            _ => Effect::Limits(self.limits(effect)),
        };
        Rule { condition, effect }
    }

    fn limits(&self, list: &'static str) -> Vec<Limit> {
        let words = self.words(list);
        let targets: Vec<_> = words.iter().filter_map(|word| Target::named(word)).collect();
        let version = Version::named(words[0]).map(Limit::Version);
        debug_assert_eq!(targets.len() + usize::from(version.is_some()), words.len(), "{list}");
        let target = match targets[..] {
            [] => None,
            [Target { number, reach: Reach::Onward }] => Some(Limit::Target(number)),
            _ => Some(Limit::Only(targets)),
        };
        version.into_iter().chain(target).collect()
    }
}
