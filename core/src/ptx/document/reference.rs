//! The instruction set, as the page shows it: the searchable reference, sibling forms and valid next words.

use super::{complete::item, counted};
use crate::{
    analysis::{Block, Cell, Completion, Completions, Control, ControlKind, Settings, Table, TableRow, Tone},
    ptx::{
        isa::{self, Signature, glossary, opcode, words_after},
        listed,
    },
    source::Action,
};
use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};

const SEARCH: &str = "search";

/// A search that finds no more instructions than this shows each in full.
const MOST_IN_FULL: usize = 4;

fn forms_table(names: &[&str], matched: Option<&Signature>) -> Block {
    let row = |signature: &'static Signature| TableRow {
        tone: if matched.is_some_and(|matched| core::ptr::eq(matched, signature)) { Tone::Marked } else { Tone::Plain },
        ..TableRow::new([Cell::Code(signature.to_string()), Cell::Text(signature.requirement().to_string())])
    };
    Block::Table(Table::new(&["Signature", "Since"], names.iter().flat_map(|name| isa::signatures(name)).map(row)))
}

/// The signatures of a mnemonic's instruction; or, if it is only the start of a name, of all that start so.
pub fn siblings(mnemonic: &str, matched: Option<&Signature>) -> Vec<Block> {
    let name = isa::name_of(mnemonic);
    let names = name.map_or_else(|| isa::siblings(mnemonic), |name| vec![name]);
    if names.is_empty() {
        return Vec::new();
    }
    vec![Block::Heading(format!("Forms of `{}`", name.unwrap_or(opcode(mnemonic)))), forms_table(&names, matched)]
}

pub fn tab(settings: &Settings) -> Vec<Block> {
    let search = settings.get(SEARCH).cloned().unwrap_or_default();
    let query = search.trim().to_lowercase();
    let mut names = isa::names().to_vec();
    let exact = isa::name_of(&query);
    if !query.is_empty() {
        names.retain(|name| Some(*name) == exact || query.split_whitespace().take(8).all(|word| mentions(name, word)));
        names.sort_by_key(|name| (Some(*name) != exact, !name.starts_with(&query)));
    }
    let hint = ControlKind::Text("a name, a modifier such as .ftz, or a word".into());
    let mut blocks =
        vec![Block::Form(vec![Control { key: SEARCH.into(), label: "Search".into(), value: search, kind: hint }])];
    let in_full = if names.len() <= MOST_IN_FULL { names.len() } else { usize::from(exact.is_some()) };
    blocks.extend(names.drain(..in_full).flat_map(entry));
    if !names.is_empty() || in_full == 0 {
        let row = |name: &&str| {
            TableRow::new([
                Cell::Link((*name).into(), Action::set(SEARCH, *name)),
                Cell::Text(glossary::instruction(name).into()),
            ])
        };
        blocks
            .push(Block::Heading(counted(names.len(), if in_full > 0 { "other instruction" } else { "instruction" })));
        blocks.push(Block::Table(Table::new(&["Name", "What it does"], names.iter().map(row))));
    }
    blocks
}

fn mentions(name: &str, word: &str) -> bool {
    let has_modifier = |signature: &Signature| {
        let modifier = word.trim_start_matches('.');
        signature.family.contains(word)
            || signature.slots.iter().flat_map(|slot| &slot.words).any(|own| own.eq_ignore_ascii_case(modifier))
    };
    name.contains(word)
        || glossary::instruction(name).to_lowercase().contains(word)
        || isa::signatures(name).iter().any(has_modifier)
}

fn entry(name: &str) -> Vec<Block> {
    let summary = Block::Text(format!("`{name}` {}.", glossary::instruction(name)));
    let mut blocks = vec![Block::Heading(format!("`{name}`")), summary, forms_table(&[name], None)];
    blocks.extend(legend(isa::signatures(name)));
    blocks
}

/// What the sets in these signatures stand for, and what their other modifiers mean.
pub fn legend(signatures: &[Signature]) -> Option<Block> {
    let mut rows = Vec::new();
    for (signature, slot) in signatures.iter().flat_map(|one| one.slots.iter().map(move |slot| (one, slot))) {
        let (role, meaning) = glossary::word(slot.words[0], opcode(signature.name))?;
        let meaning = match slot.words[..] {
            _ if slot.is_abbreviated() => listed(&slot.words, ".", "or"),
            [_] if !slot.is_type() => meaning,
            _ => continue,
        };
        let default = slot.default.map(|word| format!("; `.{word}` if left out")).unwrap_or_default();
        let row = TableRow::new([
            Cell::Code(slot.to_string()),
            Cell::Text(role.name().into()),
            Cell::Text(meaning + &default),
        ]);
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    (!rows.is_empty()).then(|| Block::Table(Table::new(&["In the signature", "Role", "Stands for"], rows)))
}

/// The opcodes, or the dotted words that can come next in a mnemonic that starts at `start`.
pub fn complete_mnemonic(typed: &str, start: usize) -> Option<Completions> {
    let mut items: Vec<Completion> = Vec::new();
    let Some((so_far, _)) = typed.rsplit_once('.') else {
        items.extend(isa::names().iter().copied().map(|name| item(name, glossary::instruction(name))));
        return Some(Completions { start: start as u32, items });
    };
    let mut add = |word: &str, detail: String| {
        if !items.iter().any(|item| item.text == word) {
            items.push(item(word, detail));
        }
    };
    for name in
        isa::names().iter().copied().filter(|name| name.strip_prefix(so_far).is_some_and(|rest| rest.starts_with('.')))
    {
        add(words_after(so_far, name)[0], glossary::instruction(name).into());
    }
    let placements = isa::placements(so_far);
    for word in placements.iter().flat_map(|placement| placement.next_words()) {
        let (role, meaning) = glossary::word(word, opcode(so_far))?;
        add(word, format!("{}: {meaning}", role.name()));
    }
    Some(Completions { start: (start + so_far.len() + 1) as u32, items })
}
