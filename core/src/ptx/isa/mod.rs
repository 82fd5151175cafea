//! The instruction set: a table of signatures, and the forms that a mnemonic can stand for.
//!
//! The table is text, in `table/`. A text uses few of its instructions, so each is read when first asked for.

mod form;
mod glossary;
mod need;
mod notation;
mod rule;
mod signature;

pub(super) use form::{Form, Placement};
pub(super) use glossary::Glossary;
pub use glossary::Role;
pub(super) use need::{Flags, Kind, Need};
pub use rule::Requirement;
pub(super) use rule::{Broken, Gate, Limit};
pub use signature::{Signature, Slot};

use alloc::{rc::Rc, sync::Arc, vec::Vec};
use core::cell::OnceCell;
use hashbrown::HashMap;
use notation::Sets;

/// The parts of the table, each with the name of its family.
const FAMILIES: [(&str, &str); 9] = [
    ("", include_str!("table/common.txt")),
    ("arithmetic and logic", include_str!("table/arithmetic.txt")),
    ("moves and conversions", include_str!("table/conversion.txt")),
    ("memory", include_str!("table/memory.txt")),
    ("control and synchronisation", include_str!("table/control.txt")),
    ("asynchronous copies", include_str!("table/async.txt")),
    ("matrices and tensors", include_str!("table/matrix.txt")),
    ("textures and surfaces", include_str!("table/image.txt")),
    ("video", include_str!("table/video.txt")),
];

/// The heading of the rules that hold for every instruction.
const EVERY_NAME: &str = "*";

/// All PTX instructions. Its clones share what has been read of the table.
#[derive(Clone)]
pub struct InstructionSet {
    sets: Rc<Sets>,
    entries: Rc<HashMap<&'static str, Entry>>,
    common_rules: Arc<[rule::Rule]>,
}

struct Entry {
    family: &'static str,
    /// The lines under each heading that has its name.
    blocks: Vec<&'static str>,
    signatures: OnceCell<Arc<[Arc<Signature>]>>,
}

impl Default for InstructionSet {
    fn default() -> Self {
        let mut sets = Sets::default();
        let mut entries = HashMap::with_capacity(300);
        for (family, text) in FAMILIES {
            notation::index(text, &mut sets, |name, block| {
                entries
                    .entry(name)
                    .or_insert(Entry { family, blocks: Vec::new(), signatures: OnceCell::new() })
                    .blocks
                    .push(block)
            });
        }
        let common = entries.remove(EVERY_NAME).map(|entry| entry.blocks).unwrap_or_default();
        Self { common_rules: sets.block_rules(&common), sets: sets.into(), entries: entries.into() }
    }
}

impl InstructionSet {
    /// The names of all instructions, in order. A name is an opcode and the dotted words that must follow it
    /// directly, such as `add` or `cp.async.bulk`.
    pub fn names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.entries.keys().copied().collect();
        names.sort_unstable();
        names
    }

    /// The longest name that a mnemonic starts with.
    pub fn name_of(&self, mnemonic: &str) -> Option<&'static str> {
        const MOST_WORDS: usize = 6;
        let ends = mnemonic.match_indices('.').map(|(at, _)| at).chain([mnemonic.len()]).take(MOST_WORDS);
        ends.filter_map(|end| self.entries.get_key_value(&mnemonic[..end])).last().map(|(&name, _)| name)
    }

    /// The signatures of one name.
    pub fn signatures(&self, name: &str) -> Arc<[Arc<Signature>]> {
        let Some((&name, entry)) = self.entries.get_key_value(name) else { return Arc::default() };
        let read = || {
            let shared = [self.common_rules.clone(), self.sets.block_rules(&entry.blocks)];
            let lines = entry.blocks.iter().flat_map(|block| block.lines()).filter(|line| line.starts_with(['.', '{']));
            lines.map(|line| Arc::new(self.sets.signature(name, entry.family, line, shared.clone()))).collect()
        };
        entry.signatures.get_or_init(read).clone()
    }

    /// Sets the dotted words of a mnemonic against each signature of its name.
    pub(super) fn placements(&self, mnemonic: &str) -> Vec<Placement> {
        let Some(name) = self.name_of(mnemonic) else { return Vec::new() };
        let words = words_after(name, mnemonic);
        let repeatable = self.sets.words("$repeatable");
        self.signatures(name).iter().map(|signature| Placement::new(signature, &words, &repeatable)).collect()
    }

    /// Every form that a mnemonic can stand for; its operands then pick one.
    pub(super) fn forms(&self, mnemonic: &str) -> Vec<Form> {
        self.placements(mnemonic).iter().flat_map(Placement::forms).collect()
    }
}

/// The dotted words of a mnemonic that follow its name.
pub(super) fn words_after<'a>(name: &str, mnemonic: &'a str) -> Vec<&'a str> {
    mnemonic[name.len()..].split('.').skip(1).collect()
}

#[cfg(test)]
mod tests;
