//! A signature with its words chosen.

use super::{Broken, Gate, Need, Requirement, Signature, need::Pattern, rule::Choice, signature::Sequence};
use crate::ptx::Version;
use alloc::{string::String, vec, vec::Vec};

/// Written words set against one signature, whether or not they fit.
#[derive(Clone, Debug)]
pub(in crate::ptx) struct Placement {
    pub signature: &'static Signature,
    /// The word in each slot.
    pub filled: Vec<Option<&'static str>>,
    /// The index of each written word that has no place.
    pub strays: Vec<usize>,
}

impl Placement {
    pub fn new(signature: &'static Signature, words: &[&str], repeatable: &[&str]) -> Self {
        let mut filled = vec![None; signature.slots.len()];
        let mut strays = Vec::new();
        let mut seen = [0; 3];
        for (index, word) in words.iter().enumerate() {
            let sequence = Sequence::of(word);
            let slots = signature.slots.iter().enumerate().filter(|(_, slot)| slot.sequence == sequence);
            let (skipped, tried) = sequence.map_or((0, usize::MAX), |sequence| {
                seen[sequence as usize] += 1;
                (seen[sequence as usize] - 1, 1)
            });
            let mut open = slots.skip(skipped).take(tried).filter(|&(at, _)| filled[at].is_none());
            match open.find_map(|(at, slot)| Some((at, *slot.words.iter().find(|known| *known == word)?))) {
                Some((at, word)) => filled[at] = Some(word),
                None if repeatable.contains(word) && filled.contains(&Some(word)) => {}
                None => strays.push(index),
            }
        }
        Self { signature, filled, strays }
    }

    /// The indices of the slots that need a word and have none.
    pub fn missing(&self) -> impl Iterator<Item = usize> {
        (0..self.filled.len()).filter(|&at| self.filled[at].is_none() && !self.signature.slots[at].is_optional)
    }

    /// A form for each choice of optional operands, or the rule that it breaks. None unless the words fit the slots.
    pub fn outcomes(&self) -> Vec<Result<Form, Broken>> {
        if !self.strays.is_empty() || self.missing().next().is_some() {
            return Vec::new();
        }
        let words: Vec<_> = self.filled.iter().flatten().copied().collect();
        let form = |operands: Vec<Need>| {
            let names: Vec<_> = operands.iter().flat_map(Need::leaves).map(|need| need.name).collect();
            let gates = Choice { words: &words, operands: &names }.judge(self.signature.all_rules())?;
            Ok(Form { signature: self.signature, filled: self.filled.clone(), operands, gates })
        };
        Pattern::lists(&self.signature.operands, &words).into_iter().map(form).collect()
    }

    /// The words that can be added and leave it on the way to a valid form.
    pub fn next_words(&self) -> Vec<&'static str> {
        let slots = &self.signature.slots;
        let is_open = |at: usize| self.filled[at].is_none() && self.strays.is_empty();
        let is_next = |at: usize| {
            slots[at].sequence.is_none()
                || !(0..at).any(|earlier| is_open(earlier) && slots[earlier].sequence == slots[at].sequence)
        };
        let written: Vec<_> = self.filled.iter().flatten().copied().collect();
        let clashes = |word| {
            let choice = Choice { words: &[&written[..], &[word]].concat(), operands: &[] };
            self.signature.settled_rules().any(|rule| matches!(choice.judge([rule].into_iter()), Err(Broken::Clash(_))))
        };
        let open = (0..slots.len()).filter(|&at| is_open(at) && is_next(at));
        open.flat_map(|at| &slots[at].words).copied().filter(|&word| !clashes(word)).collect()
    }

    pub fn forms(&self) -> impl Iterator<Item = Form> + use<> {
        self.outcomes().into_iter().flatten()
    }
}

/// A signature with its words and its optional operands chosen, so that each operand's type is known.
#[derive(Clone, Debug)]
pub(in crate::ptx) struct Form {
    pub signature: &'static Signature,
    /// The word in each slot.
    pub filled: Vec<Option<&'static str>>,
    pub operands: Vec<Need>,
    pub gates: Vec<Gate>,
}

impl Form {
    /// The name and the words, in the signature's order.
    pub fn mnemonic(&self) -> String {
        self.filled.iter().flatten().fold(self.signature.name.into(), |mnemonic, word| mnemonic + "." + word)
    }

    /// The lowest version that has it.
    pub fn version(&self) -> Version {
        Requirement::version(self.gates.iter())
    }

    pub fn requirement(&self) -> Requirement {
        Requirement::of(self.gates.iter())
    }
}
