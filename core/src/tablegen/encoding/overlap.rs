//! Pairs of instructions that one word can match.

use super::{Encoding, InstructionSet, Slot, hex, word};
use crate::{
    bits::Bit,
    tablegen::{
        limits::{MAX_OVERLAP_TESTS, MAX_OVERLAPS},
        model::{DefId, Records, Value},
    },
};
use alloc::{format, string::String, vec, vec::Vec};
use hashbrown::HashMap;

pub struct Overlap {
    /// The one with more fixed bits first.
    pub defs: [DefId; 2],
    /// Whether the first fixes all bits that the second does and more, which is how a special case is written.
    pub is_special_case: bool,
    /// A word that matches both, in hex.
    pub word: String,
}

impl Overlap {
    pub fn describe(&self, records: &Records) -> String {
        let ([first, second], word) = (self.defs.map(|def| records.def_name(def)), &self.word);
        match self.is_special_case {
            true => format!("`{first}` is a special case of `{second}`: `{word}` matches both"),
            false => format!("`{first}` and `{second}` overlap: `{word}` matches both"),
        }
    }
}

impl Encoding {
    fn fixed(&self, place: usize) -> Option<bool> {
        if let Slot::Fixed(is_set) = self.slots[place] { Some(is_set) } else { None }
    }

    /// Instructions are told apart only from those of their size in their decoder's table.
    fn table(&self, records: &Records) -> (usize, Option<Value>) {
        (self.slots.len(), records.field_named(self.def, "DecoderNamespace"))
    }

    /// Sets the open bits of a word that repeat known operand bits. Says whether it set any, unless two disagree.
    fn repeat_operands(&self, word: &mut [Bit]) -> Option<bool> {
        let (mut known, mut has_set) = (HashMap::new(), false);
        let places = || {
            self.slots.iter().enumerate().filter_map(|(place, slot)| match *slot {
                Slot::Operand(operand, index) => Some((place, (operand, index))),
                _ => None,
            })
        };
        for (place, key) in places().filter(|&(place, _)| word[place] != Bit::Open) {
            (*known.entry(key).or_insert(word[place]) == word[place]).then_some(())?;
        }
        for (place, key) in places() {
            if let (Bit::Open, Some(&bit)) = (word[place], known.get(&key)) {
                (word[place], has_set) = (bit, true);
            }
        }
        Some(has_set)
    }

    fn overlap(&self, other: &Self) -> Option<Overlap> {
        let places = 0..self.slots.len();
        if places
            .clone()
            .any(|place| self.fixed(place).zip(other.fixed(place)).is_some_and(|(own, others)| own != others))
        {
            return None;
        }
        let mut word: Vec<_> =
            places.clone().map(|place| self.fixed(place).or(other.fixed(place)).map_or(Bit::Open, word::bit)).collect();
        while self.repeat_operands(&mut word)? | other.repeat_operands(&mut word)? {}
        let (narrow, wide) = if other.fixed_count() > self.fixed_count() { (other, self) } else { (self, other) };
        let covers = places.into_iter().all(|place| wide.fixed(place).is_none() || narrow.fixed(place).is_some());
        Some(Overlap {
            defs: [narrow.def, wide.def],
            is_special_case: covers && narrow.fixed_count() > wide.fixed_count(),
            word: hex(&word),
        })
    }
}

impl InstructionSet {
    pub(in crate::tablegen) fn overlaps_of(&self, records: &Records, own: &Encoding) -> Vec<Overlap> {
        let table = own.table(records);
        let rivals = self
            .encodings
            .iter()
            .filter(|other| own.is_real && other.is_real && other.def != own.def && other.slots.len() == table.0);
        let overlaps = rivals.filter_map(|other| own.overlap(other).filter(|_| other.table(records) == table));
        overlaps.take(MAX_OVERLAPS).collect()
    }

    /// The pairs that overlap, and whether that is all of them.
    pub(in crate::tablegen) fn overlaps(&self, records: &Records) -> (Vec<Overlap>, bool) {
        let (mut groups, mut tables) = (Vec::<Vec<&Encoding>>::new(), HashMap::new());
        for encoding in self.encodings.iter().filter(|encoding| encoding.is_real) {
            let group = *tables.entry(encoding.table(records)).or_insert(groups.len());
            groups.resize(groups.len().max(group + 1), vec![]);
            groups[group].push(encoding);
        }
        let (mut found, mut tests) = (Vec::new(), 0);
        'search: while let Some(group) = groups.pop() {
            // A bit that all fix, and not all alike, parts a group in two that cannot overlap.
            let parts = |&place: &usize| {
                group.iter().all(|one| one.fixed(place).is_some())
                    && group.iter().any(|one| one.fixed(place) != group[0].fixed(place))
            };
            if let Some(place) = (0..group[0].slots.len()).find(parts) {
                let (ones, zeros) = group.iter().partition(|one| one.fixed(place) == Some(true));
                groups.extend([ones, zeros]);
                continue;
            }
            for (index, first) in group.iter().enumerate() {
                for second in &group[index + 1..] {
                    tests += 1;
                    found.extend(first.overlap(second));
                    if found.len() >= MAX_OVERLAPS || tests >= MAX_OVERLAP_TESTS {
                        break 'search;
                    }
                }
            }
        }
        found.sort_by_key(|overlap| (overlap.is_special_case, overlap.defs.map(|def| def.0)));
        let is_all = found.len() < MAX_OVERLAPS && tests < MAX_OVERLAP_TESTS;
        (found, is_all)
    }
}
