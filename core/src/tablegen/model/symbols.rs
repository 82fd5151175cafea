//! Interned strings. They are bytes, because `!substr` may cut a character in two.

use super::spread;
use alloc::{borrow::Cow, string::String, vec, vec::Vec};
use core::hash::{BuildHasher, Hasher};
use hashbrown::HashTable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

impl Symbol {
    pub const EMPTY: Self = Self(0);
    pub const NAME: Self = Self(1);
}

pub struct Symbols {
    bytes: Vec<u8>,
    /// Where each string starts, and where the last ends.
    bounds: Vec<u32>,
    table: HashTable<(u32, Symbol)>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { bytes: Vec::new(), bounds: vec![0], table: HashTable::new() };
        symbols.intern(b"");
        symbols.intern(b"NAME");
        symbols
    }
}

fn hash(text: &[u8]) -> u32 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    hasher.write(text);
    let hash = hasher.finish();
    (hash ^ hash >> 32) as u32
}

impl Symbols {
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        &self.bytes[self.range(symbol)]
    }

    #[inline]
    fn range(&self, Symbol(index): Symbol) -> core::ops::Range<usize> {
        self.bounds[index as usize] as usize..self.bounds[index as usize + 1] as usize
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.find_hashed(hash(text), text)
    }

    #[inline]
    fn find_hashed(&self, hash: u32, text: &[u8]) -> Option<Symbol> {
        self.table
            .find(spread(hash), |&(other, symbol)| other == hash && self.bytes(symbol) == text)
            .map(|entry| entry.1)
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        let hash = hash(text);
        self.find_hashed(hash, text).unwrap_or_else(|| {
            self.bytes.extend_from_slice(text);
            self.keep_tail(hash)
        })
    }

    pub fn join(&mut self, pieces: impl Iterator<Item = Symbol>) -> Symbol {
        let start = self.bytes.len();
        pieces.for_each(|piece| self.bytes.extend_from_within(self.range(piece)));
        let hash = hash(&self.bytes[start..]);
        let known = self.find_hashed(hash, &self.bytes[start..]);
        known.inspect(|_| self.bytes.truncate(start)).unwrap_or_else(|| self.keep_tail(hash))
    }

    fn keep_tail(&mut self, hash: u32) -> Symbol {
        let symbol = Symbol(self.bounds.len() as u32 - 1);
        self.bounds.push(self.bytes.len() as u32);
        self.table.insert_unique(spread(hash), (hash, symbol), |entry| spread(entry.0));
        symbol
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + self.bounds.len() * 16
    }
}
