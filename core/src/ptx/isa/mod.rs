//! The instruction set: a table of signatures, and the forms that a mnemonic can stand for.
//!
//! The table is text, in `table/`. A text uses few of its instructions, so each is read when first asked for.
//!
//! ```
//! let forms = opscope_core::ptx::isa::signatures("brev");
//! assert_eq!(forms[0].to_string(), "brev.bits32or64 d, a");
//! assert_eq!(forms[0].slots[0].words, ["b32", "b64"]);
//! ```

mod form;
pub(super) mod glossary;
mod need;
mod notation;
mod rule;
mod signature;

pub(super) use form::{Form, Placement};
pub use glossary::Role;
pub(super) use need::{Flags, Kind, Need};
pub use rule::Requirement;
pub(super) use rule::{Broken, Gate, Limit};
pub use signature::{Signature, Slot};

use alloc::{boxed::Box, vec::Vec};
use hashbrown::HashMap;
use notation::Sets;
use once_cell::race::OnceBox;
use rule::Rule;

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

struct Table {
    sets: Sets,
    entries: HashMap<&'static str, Entry>,
    common_rules: Vec<Rule>,
    repeatable_words: Vec<&'static str>,
}

#[derive(Default)]
struct Entry {
    family: &'static str,
    /// The lines under each heading that has its name.
    blocks: Vec<&'static str>,
    rules: OnceBox<Vec<Rule>>,
    signatures: OnceBox<Vec<Signature>>,
}

fn table() -> &'static Table {
    static TABLE: OnceBox<Table> = OnceBox::new();
    TABLE.get_or_init(|| {
        let (mut sets, mut entries) = (Sets::default(), HashMap::with_capacity(300));
        for (family, text) in FAMILIES {
            notation::index(text, &mut sets, |name, block| {
                entries.entry(name).or_insert(Entry { family, ..Entry::default() }).blocks.push(block)
            });
        }
        let common_rules = sets.block_rules(&entries.remove(EVERY_NAME).unwrap_or_default().blocks);
        Box::new(Table { repeatable_words: sets.words("$repeatable"), sets, entries, common_rules })
    })
}

/// The names of all instructions, in order. A name is an opcode and the dotted words that must follow it directly,
/// such as `add` or `cp.async.bulk`.
pub fn names() -> &'static [&'static str] {
    static NAMES: OnceBox<Vec<&str>> = OnceBox::new();
    NAMES.get_or_init(|| {
        let mut names: Vec<_> = table().entries.keys().copied().collect();
        names.sort_unstable();
        Box::new(names)
    })
}

/// The signatures of one name; none if there is no such instruction.
pub fn signatures(name: &str) -> &'static [Signature] {
    let Table { sets, entries, common_rules, .. } = table();
    let Some((&name, entry)) = entries.get_key_value(name) else { return &[] };
    entry.signatures.get_or_init(|| {
        let rules = entry.rules.get_or_init(|| Box::new(sets.block_rules(&entry.blocks)));
        let lines = entry.blocks.iter().flat_map(|block| block.lines()).filter(|line| line.starts_with(['.', '{']));
        Box::new(lines.map(|line| sets.signature(name, entry.family, line, [rules, common_rules])).collect())
    })
}

/// The longest name that a mnemonic starts with.
pub(super) fn name_of(mnemonic: &str) -> Option<&'static str> {
    const MOST_WORDS: usize = 6;
    let ends = mnemonic.match_indices('.').map(|(at, _)| at).chain([mnemonic.len()]).take(MOST_WORDS);
    ends.filter_map(|end| table().entries.get_key_value(&mnemonic[..end])).last().map(|(&name, _)| name)
}

/// The word before the first dot of a name or a mnemonic.
pub(super) fn opcode(mnemonic: &str) -> &str {
    mnemonic.split('.').next().unwrap_or(mnemonic)
}

/// The names that start with the opcode of a mnemonic.
pub(super) fn siblings(mnemonic: &str) -> Vec<&'static str> {
    let own = opcode(mnemonic);
    let from_own = &names()[names().partition_point(|&name| name < own)..];
    from_own.iter().copied().take_while(|name| opcode(name) == own).collect()
}

/// Sets the dotted words of a mnemonic against each signature of its name.
pub(super) fn placements(mnemonic: &str) -> Vec<Placement> {
    let Some(name) = name_of(mnemonic) else { return Vec::new() };
    let words = words_after(name, mnemonic);
    signatures(name).iter().map(|signature| Placement::new(signature, &words, &table().repeatable_words)).collect()
}

/// Every form that a mnemonic can stand for; its operands then pick one.
pub(super) fn forms(mnemonic: &str) -> Vec<Form> {
    placements(mnemonic).iter().flat_map(Placement::forms).collect()
}

/// The dotted words of a mnemonic that follow its name.
pub(super) fn words_after<'a>(name: &str, mnemonic: &'a str) -> Vec<&'a str> {
    mnemonic[name.len()..].split('.').skip(1).collect()
}

#[cfg(test)]
mod tests;
