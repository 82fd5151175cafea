//! Pairs of instructions that one word can match.

use super::{Encoding, InstructionSet, Slot, hex, word};
use crate::{
    bits::Bit,
    tablegen::{
        limits::{MAX_OVERLAP_STEPS, MAX_OVERLAPS},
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

    /// Whether no bit is fixed one way here and the other way there.
    #[inline]
    fn agrees_with(&self, other: &Self) -> bool {
        self.fixed.iter().zip(&*other.fixed).all(|(own, other)| (own.ones ^ other.ones) & own.mask & other.mask == 0)
    }

    /// The overlap with an instruction that it [agrees with](Self::agrees_with), unless their operands rule it out.
    fn overlap(&self, other: &Self) -> Option<Overlap> {
        let places = 0..self.slots.len();
        let mut word: Vec<_> =
            places.map(|place| self.fixed(place).or(other.fixed(place)).map_or(Bit::Open, word::bit)).collect();
        while self.repeat_operands(&mut word)? | other.repeat_operands(&mut word)? {}
        let (narrow, wide) = if other.fixed_count() > self.fixed_count() { (other, self) } else { (self, other) };
        let covers = wide.fixed.iter().zip(&*narrow.fixed).all(|(wide, narrow)| wide.mask & !narrow.mask == 0);
        Some(Overlap {
            defs: [narrow.def, wide.def],
            is_special_case: covers && narrow.fixed_count() > wide.fixed_count(),
            word: hex(&word),
        })
    }
}

/// A bit that all of a group fix, and not all alike. It parts the group in two that cannot overlap.
fn parting_bit(group: &[&Encoding]) -> Option<usize> {
    group[0].fixed.iter().enumerate().find_map(|(index, first)| {
        let all = group.iter().map(|one| one.fixed[index]);
        let (shared, unlike) =
            all.fold((!0, 0), |(shared, unlike), one| (shared & one.mask, unlike | one.ones ^ first.ones));
        (shared & unlike != 0).then(|| 64 * index + u64::trailing_zeros(shared & unlike) as usize)
    })
}

impl InstructionSet {
    pub(in crate::tablegen) fn overlaps_of(&self, records: &Records, own: &Encoding) -> Vec<Overlap> {
        let table = own.table(records);
        let rivals = self.encodings.iter().filter(|other| own.is_real && other.is_real && other.def != own.def);
        let rivals = rivals.filter(|other| own.agrees_with(other) && other.table(records) == table);
        rivals.filter_map(|other| own.overlap(other)).take(MAX_OVERLAPS).collect()
    }

    /// The pairs that overlap, and whether that is all of them.
    pub(in crate::tablegen) fn overlaps(&self, records: &Records) -> (Vec<Overlap>, bool) {
        let (mut groups, mut tables) = (Vec::<Vec<&Encoding>>::new(), HashMap::new());
        for encoding in self.encodings.iter().filter(|encoding| encoding.is_real) {
            let group = *tables.entry(encoding.table(records)).or_insert(groups.len());
            groups.resize(groups.len().max(group + 1), vec![]);
            groups[group].push(encoding);
        }
        let (mut found, mut steps) = (Vec::new(), 0);
        'search: while let Some(group) = groups.pop() {
            if let Some(place) = parting_bit(&group) {
                let (ones, zeros) = group.iter().partition(|one| one.fixed(place) == Some(true));
                groups.extend([ones, zeros]);
                continue;
            }
            for (index, first) in group.iter().enumerate() {
                for second in &group[index + 1..] {
                    steps += first.fixed.len();
                    if first.agrees_with(second) {
                        steps += 16 * first.slots.len();
                        found.extend(first.overlap(second));
                    }
                    if found.len() >= MAX_OVERLAPS || steps >= MAX_OVERLAP_STEPS {
                        break 'search;
                    }
                }
            }
        }
        found.sort_by_key(|overlap| (overlap.is_special_case, overlap.defs.map(|def| def.0)));
        let is_all = found.len() < MAX_OVERLAPS && steps < MAX_OVERLAP_STEPS;
        (found, is_all)
    }
}
