//! The functions and declarations that shaders share. A shader gets only those that it names.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    string::String,
    vec::Vec,
};

const FILES: [&str; 5] = [
    include_str!("library/runtime.wgsl"),
    include_str!("library/warp.wgsl"),
    include_str!("library/integer.wgsl"),
    include_str!("library/float.wgsl"),
    include_str!("library/rounding.wgsl"),
];

#[derive(Default)]
pub(super) struct Library {
    items: Vec<String>,
    by_name: BTreeMap<String, usize>,
}

impl Library {
    pub(super) fn new() -> Self {
        let mut library = Self::default();
        FILES.into_iter().for_each(|file| library.add(file));
        library
    }

    /// Adds declarations, which blank lines separate. One whose name is taken is left out.
    pub(super) fn add(&mut self, text: &str) {
        for item in text.split("\n\n") {
            let mut words = words(item).skip_while(|word| !matches!(*word, "fn" | "const" | "struct" | "var"));
            let name = words.nth(1).into_iter().chain(words).find(|word| !is_address_space(word));
            if let Some(name) = name.filter(|name| !self.by_name.contains_key(*name)) {
                self.by_name.insert(name.into(), self.items.len());
                self.items.push(item.trim_end().into());
            }
        }
    }

    /// The declarations that `code` needs, and those that they need in turn, with the functions last.
    pub(super) fn needed_by(&self, code: &str) -> Vec<&str> {
        let mut needed = BTreeSet::new();
        let mut unread = alloc::vec![code];
        while let Some(text) = unread.pop() {
            let named = words(text).filter_map(|word| self.by_name.get(word));
            unread.extend(named.filter(|&&item| needed.insert(item)).map(|&item| self.items[item].as_str()));
        }
        let mut items: Vec<&str> = needed.into_iter().map(|item| self.items[item].as_str()).collect();
        items.sort_by_key(|item| is_function(item));
        items
    }
}

pub(super) fn is_function(item: &str) -> bool {
    words(item).next() == Some("fn")
}

fn is_address_space(word: &str) -> bool {
    matches!(word, "private" | "workgroup" | "uniform" | "storage" | "read" | "read_write")
}

/// The words outside comments, which always take whole lines.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).filter(|word| !word.is_empty())
}
