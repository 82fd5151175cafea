//! Which declaration a name refers to.

use super::Parser;
use crate::{
    ptx::{
        Space, Special, abridged,
        lexer::continues_name,
        syntax::{Name, OperandKind, Symbol, VariableId},
    },
    source::{Diagnostic, Span},
};
use alloc::{format, vec::Vec};
use hashbrown::HashMap;

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The innermost binding of each plain name, and of each stem of a numbered set.
    tables: [HashMap<&'a [u8], u32>; 2],
    /// How many plain names in scope look like `%r1`. Compilers declare few, which saves most uses a look-up.
    register_like_names: u32,
    /// The first few sets of registers that were used since a name like theirs was last declared or went out of scope.
    recent_sets: Vec<RecentSet>,
    bindings: Vec<Binding<'a>>,
    blocks: Vec<Block>,
    /// The operands that may name a label further on.
    pending: Vec<Pending>,
}

#[derive(Clone, Copy)]
struct Pending {
    operand: u32,
    name: Span,
    /// What follows the name, for one label of a set such as `L<4>`.
    number: Option<u32>,
}

#[derive(Clone, Copy)]
struct RecentSet {
    /// The letters after the `%`, a byte each.
    letters: u32,
    count: u32,
    variable: VariableId,
}

const MOST_RECENT_SETS: usize = 12;

const PLAIN: usize = 0;
const NUMBERED: usize = 1;

struct Binding<'a> {
    key: &'a [u8],
    name: Name,
    /// The size of a numbered set.
    count: Option<u32>,
    shadowed: Option<u32>,
}

/// How long the lists were when a block opened.
#[derive(Clone, Copy, Default)]
struct Block {
    bindings: usize,
    pending: usize,
}

/// Cuts `%r12` into `%r` and 12.
#[inline]
fn split_number(name: &[u8]) -> Option<(&[u8], u32)> {
    let (mut stem, mut number, mut weight) = (name, 0u64, 1u64);
    while let [rest @ .., digit @ b'0'..=b'9'] = stem {
        number = number.saturating_add(weight.saturating_mul(u64::from(digit - b'0')));
        weight = weight.saturating_mul(10);
        stem = rest;
    }
    (weight > 1).then_some((stem, number.try_into().unwrap_or(u32::MAX)))
}

#[inline]
fn is_register_like(name: &[u8]) -> bool {
    matches!(name, [b'%', .., b'0'..=b'9'])
}

impl<'a> Scopes<'a> {
    pub fn with_capacity(names: usize) -> Self {
        Self { tables: [names, 7].map(HashMap::with_capacity), bindings: Vec::with_capacity(names), ..Self::default() }
    }

    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn open(&mut self) {
        self.blocks.push(Block { bindings: self.bindings.len(), pending: self.pending.len() });
    }

    /// Notes an operand to look up again as each block around it closes.
    pub fn defer(&mut self, operand: usize, name: Span, number: Option<u32>) {
        self.pending.push(Pending { operand: operand as u32, name, number });
    }

    fn is_innermost(&self, binding: u32) -> bool {
        binding as usize >= self.blocks.last().map_or(0, |block| block.bindings)
    }

    #[inline]
    fn numbered(&self, name: &[u8]) -> Option<(u32, Name)> {
        let (stem, index) = split_number(name)?;
        let mut at = *self.tables[NUMBERED].get(stem)?;
        loop {
            let binding = &self.bindings[at as usize];
            match binding.name {
                _ if Some(index) >= binding.count => at = binding.shadowed?,
                Name::Register(symbol) => return Some((at, Name::Register(Symbol { index, ..symbol }))),
                Name::Variable(symbol) => return Some((at, Name::Variable(Symbol { index, ..symbol }))),
                _ => return None,
            }
        }
    }

    /// The register that a text starts with and the length of its name, if that is like `%rd12` and in a numbered set.
    /// Most of a compiler's output is such names, so this reads each in one pass and hashes nothing.
    #[inline(always)]
    pub fn numbered_register(&mut self, text: &[u8]) -> Option<(Symbol, usize)> {
        const MOST_LETTERS: usize = 3;
        const MOST_DIGITS: usize = 8;
        let window @ [b'%', ..] = text.first_chunk::<{ 1 + MOST_LETTERS + MOST_DIGITS + 1 }>()? else { return None };
        let (mut stem, mut letters) = (1, 0);
        while stem <= MOST_LETTERS && window[stem].is_ascii_lowercase() {
            letters = letters << 8 | u32::from(window[stem]);
            stem += 1;
        }
        let (mut end, mut index) = (stem, 0);
        while end < stem + MOST_DIGITS && window[end].is_ascii_digit() {
            index = index * 10 + u32::from(window[end] - b'0');
            end += 1;
        }
        if end == stem || continues_name(window[end]) {
            return None;
        }
        let set = match self.recent_sets.iter().find(|set| set.letters == letters) {
            Some(&set) => set,
            None => self.remember_set(&text[..stem], letters)?,
        };
        (index < set.count).then_some((Symbol { variable: set.variable, index }, end))
    }

    #[cold]
    fn remember_set(&mut self, stem: &[u8], letters: u32) -> Option<RecentSet> {
        if self.register_like_names > 0 || self.recent_sets.len() == MOST_RECENT_SETS {
            return None;
        }
        let binding = &self.bindings[*self.tables[NUMBERED].get(stem)? as usize];
        let Name::Register(Symbol { variable, .. }) = binding.name else { return None };
        let set = RecentSet { letters, count: binding.count?, variable };
        self.recent_sets.push(set);
        Some(set)
    }

    /// The innermost binding of a name, with its place among the bindings.
    #[inline]
    fn find(&self, name: &[u8]) -> Option<(u32, Name)> {
        let numbered = self.numbered(name);
        if self.register_like_names == 0 && is_register_like(name) {
            return numbered;
        }
        match self.tables[PLAIN].get(name) {
            Some(&at) if numbered.is_none_or(|(other, _)| other < at) => Some((at, self.bindings[at as usize].name)),
            _ => numbered,
        }
    }

    /// What a declaration would collide with in the innermost block.
    fn clash(&self, key: &[u8], count: Option<u32>) -> Option<Name> {
        let (at, name) = match count {
            None => self.find(key)?,
            Some(_) => self.tables[NUMBERED].get(key).map(|&at| (at, self.bindings[at as usize].name))?,
        };
        self.is_innermost(at).then_some(name)
    }

    fn bind(&mut self, key: &'a [u8], name: Name, count: Option<u32>) {
        let shadowed = self.tables[usize::from(count.is_some())].insert(key, self.bindings.len() as u32);
        self.register_like_names += u32::from(count.is_none() && is_register_like(key));
        if count.is_some() || is_register_like(key) {
            self.recent_sets.clear();
        }
        self.bindings.push(Binding { key, name, count, shadowed });
    }

    fn unbind_from(&mut self, first: usize) {
        for Binding { key, count, shadowed, .. } in self.bindings.drain(first..).rev() {
            let table = &mut self.tables[usize::from(count.is_some())];
            match shadowed {
                Some(outer) => table.insert(key, outer),
                None => table.remove(key),
            };
            if count.is_some() {
                self.recent_sets.clear();
            }
            self.register_like_names -= u32::from(count.is_none() && is_register_like(key));
        }
    }
}

impl<'a> Parser<'a> {
    #[inline]
    fn key(&self, name: Span) -> &'a [u8] {
        &self.lexer.text.as_bytes()[name.range()]
    }

    #[inline]
    pub(super) fn look_up(&self, name: Span) -> Name {
        match self.scopes.find(self.key(name)) {
            Some((_, name)) => name,
            None if self.key(name).starts_with(b"%") => {
                Special::named(self.slice(name)).map_or(Name::Unknown, Name::Special)
            }
            None => Name::Unknown,
        }
    }

    /// What the innermost block already calls so.
    pub(super) fn declared_here(&self, name: Span) -> Option<Name> {
        self.scopes.clash(self.key(name), None)
    }

    pub(super) fn declare(&mut self, span: Span, name: Name, count: Option<u32>) {
        match self.scopes.clash(self.key(span), count) {
            Some(first) => self.report_duplicate(span, first),
            None => self.scopes.bind(self.key(span), name, count),
        }
    }

    pub(super) fn declare_variable(&mut self, id: VariableId) {
        use crate::ptx::syntax::Linkage::{Extern, Internal};
        let variable = &self.module[id];
        let (span, count, symbol) = (variable.name, variable.count, Symbol { variable: id, index: 0 });
        let name = if variable.space == Space::Reg { Name::Register(symbol) } else { Name::Variable(symbol) };
        if let Some(Name::Variable(first)) = self.scopes.clash(self.key(span), count) {
            let first = &self.module[first.variable];
            let is_same = (first.space, first.ty, first.lanes) == (variable.space, variable.ty, variable.lanes);
            match (first.linkage, variable.linkage) {
                (Internal, _) | (_, Internal) => {}
                (_, Extern) if is_same => return,
                (Extern, _) if is_same => return self.scopes.bind(self.key(span), name, count),
                _ => {}
            }
        }
        self.declare(span, name, count);
    }

    #[cold]
    pub(super) fn report_duplicate(&mut self, span: Span, first: Name) {
        let mut diagnostic = Diagnostic::error(span, format!("`{}` is declared twice", abridged(self.slice(span))));
        if let Some(first) = self.module.declaration_of(first) {
            diagnostic = diagnostic.with_label(first, "first declared here");
        }
        self.diagnostics.push(diagnostic);
    }

    /// Closes the innermost block. Its labels are now all known, so earlier uses of them resolve.
    pub(super) fn close_scope(&mut self) {
        let block = self.scopes.blocks.pop().unwrap_or_default();
        if block.bindings == self.scopes.bindings.len() && self.scopes.depth() > 0 {
            return;
        }
        let mut kept = block.pending;
        for at in block.pending..self.scopes.pending.len() {
            let pending @ Pending { operand, name, number } = self.scopes.pending[at];
            let found = match number {
                Some(number) => self.scopes.find(format!("{}{number}", self.slice(name)).as_bytes()),
                None => self.scopes.find(self.key(name)),
            };
            match (found, &mut self.module.operands[operand as usize].kind) {
                (Some((binding, label @ Name::Label(_))), OperandKind::Name { name, .. })
                    if binding as usize >= block.bindings =>
                {
                    *name = label
                }
                _ if self.scopes.blocks.is_empty() => {}
                _ => {
                    self.scopes.pending[kept] = pending;
                    kept += 1;
                }
            }
        }
        self.scopes.pending.truncate(kept);
        self.scopes.unbind_from(block.bindings);
    }
}
