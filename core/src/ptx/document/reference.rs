//! The instruction set, as the page shows it: the searchable reference, sibling forms and valid next words.

use super::{complete::item, counted};
use crate::{
    analysis::{Block, Cell, Completion, Completions, Control, ControlKind, Settings, Table, TableRow, Tone},
    ptx::{
        Describer,
        isa::{InstructionSet, Signature, words_after},
        listed,
    },
    source::Action,
};
use alloc::{
    format,
    string::{String, ToString},
    sync::Arc,
    vec,
    vec::Vec,
};
use core::cell::OnceCell;

const SEARCH: &str = "search";

/// A search that finds no more instructions than this shows each in full.
const MOST_IN_FULL: usize = 4;

#[derive(Default)]
pub(super) struct Reference {
    pub isa: InstructionSet,
    describer: OnceCell<Describer>,
}

fn opcode(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

impl Reference {
    pub fn describer(&self) -> &Describer {
        self.describer.get_or_init(Describer::default)
    }

    pub fn is_opcode(&self, word: &str) -> bool {
        self.isa.name_of(word).is_some()
    }

    fn names(&self) -> Vec<&'static str> {
        self.isa.names()
    }

    fn signatures(&self, name: &str) -> Arc<[Arc<Signature>]> {
        self.isa.signatures(name)
    }

    pub fn summary(&self, name: &str) -> &'static str {
        self.describer().glossary.instruction(name)
    }

    fn forms_table(&self, names: &[&str], matched: Option<&Arc<Signature>>) -> Block {
        let row = |signature: Arc<Signature>| TableRow {
            tone: if matched.is_some_and(|matched| Arc::ptr_eq(matched, &signature)) {
                Tone::Marked
            } else {
                Tone::Plain
            },
            ..TableRow::new([Cell::Code(signature.to_string()), Cell::Text(signature.requirement().to_string())])
        };
        Block::Table(Table::new(
            &["Signature", "Since"],
            names.iter().flat_map(|name| self.signatures(name).to_vec()).map(row),
        ))
    }

    /// The signatures of a mnemonic's instruction; or, if it is only the start of a name, of all that start so.
    pub fn siblings(&self, mnemonic: &str, matched: Option<&Arc<Signature>>) -> Vec<Block> {
        let name = self.isa.name_of(mnemonic);
        let names = name.map_or_else(
            || self.names().into_iter().filter(|name| opcode(name) == opcode(mnemonic)).collect(),
            |name| vec![name],
        );
        if names.is_empty() {
            return Vec::new();
        }
        vec![
            Block::Heading(format!("Forms of `{}`", name.unwrap_or(opcode(mnemonic)))),
            self.forms_table(&names, matched),
        ]
    }

    pub fn tab(&self, settings: &Settings) -> Vec<Block> {
        let search = settings.get(SEARCH).cloned().unwrap_or_default();
        let query = search.trim().to_lowercase();
        let mut names = self.names();
        let exact = self.isa.name_of(&query);
        if !query.is_empty() {
            names.retain(|name| {
                Some(*name) == exact || query.split_whitespace().take(8).all(|word| self.mentions(name, word))
            });
            names.sort_by_key(|name| (Some(*name) != exact, !name.starts_with(&query)));
        }
        let hint = ControlKind::Text("a name, a modifier such as .ftz, or a word".into());
        let mut blocks =
            vec![Block::Form(vec![Control { key: SEARCH.into(), label: "Search".into(), value: search, kind: hint }])];
        let in_full = if names.len() <= MOST_IN_FULL { names.len() } else { usize::from(exact.is_some()) };
        blocks.extend(names.drain(..in_full).flat_map(|name| self.entry(name)));
        if !names.is_empty() || in_full == 0 {
            let row = |name: &&str| {
                TableRow::new([
                    Cell::Link((*name).into(), Action::set(SEARCH, *name)),
                    Cell::Text(self.summary(name).into()),
                ])
            };
            blocks.push(Block::Heading(counted(
                names.len(),
                if in_full > 0 { "other instruction" } else { "instruction" },
            )));
            blocks.push(Block::Table(Table::new(&["Name", "What it does"], names.iter().map(row))));
        }
        blocks
    }

    fn mentions(&self, name: &str, word: &str) -> bool {
        let has_modifier = |signature: &Arc<Signature>| {
            let modifier = word.trim_start_matches('.');
            signature.family.contains(word)
                || signature.slots.iter().flat_map(|slot| &slot.words).any(|own| own.eq_ignore_ascii_case(modifier))
        };
        name.contains(word)
            || self.summary(name).to_lowercase().contains(word)
            || self.signatures(name).iter().any(has_modifier)
    }

    fn entry(&self, name: &str) -> Vec<Block> {
        let summary = Block::Text(format!("`{name}` {}.", self.summary(name)));
        let mut blocks = vec![Block::Heading(format!("`{name}`")), summary, self.forms_table(&[name], None)];
        blocks.extend(self.legend(&self.signatures(name)));
        blocks
    }

    /// What the sets in these signatures stand for, and what their other modifiers mean.
    pub fn legend(&self, signatures: &[Arc<Signature>]) -> Option<Block> {
        let mut rows = Vec::new();
        for (signature, slot) in signatures.iter().flat_map(|one| one.slots.iter().map(move |slot| (one, slot))) {
            let (role, meaning) = self.describer().glossary.word(slot.words[0], opcode(signature.name))?;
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
    pub fn complete_mnemonic(&self, typed: &str, start: usize) -> Option<Completions> {
        let mut items: Vec<Completion> = Vec::new();
        let Some((so_far, _)) = typed.rsplit_once('.') else {
            items.extend(self.names().into_iter().map(|name| item(name, self.summary(name))));
            return Some(Completions { start: start as u32, items });
        };
        let mut add = |word: &str, detail: String| {
            if !items.iter().any(|item| item.text == word) {
                items.push(item(word, detail));
            }
        };
        for name in
            self.names().into_iter().filter(|name| name.strip_prefix(so_far).is_some_and(|rest| rest.starts_with('.')))
        {
            add(words_after(so_far, name)[0], self.summary(name).into());
        }
        let placements = self.isa.placements(so_far);
        for word in placements.iter().flat_map(|placement| placement.next_words()) {
            let (role, meaning) = self.describer().glossary.word(word, opcode(so_far))?;
            add(word, format!("{}: {meaning}", role.name()));
        }
        Some(Completions { start: (start + so_far.len() + 1) as u32, items })
    }
}
