//! Sets of names, with look-ups by name and by number that are built at compile time.

use super::Dialect;

/// In a table, the number of a name that the dialect lacks.
pub(super) const NO: u16 = u16::MAX;

/// One row of a [`Vocabulary`].
#[derive(Debug)]
pub struct Entry {
    /// The name in text.
    pub name: &'static str,
    /// What it means.
    pub help: &'static str,
    numbers: [u16; 3],
    key: u64,
}

impl Entry {
    pub(super) const fn new(name: &'static str, numbers: [u16; 3], help: &'static str) -> Self {
        Self { name, help, numbers, key: key_of(name.as_bytes()) }
    }

    /// Its number in tokens, if the dialect has it.
    #[inline]
    pub fn number(&self, dialect: Dialect) -> Option<u32> {
        let number = self.numbers[dialect as usize];
        (number != NO).then_some(number.into())
    }

    #[inline]
    fn is(&self, word: Word<'_>) -> bool {
        self.key == word.key
            && self.name.len() == word.bytes.len()
            && (word.bytes.len() <= 8 || self.name.as_bytes() == word.bytes || word.is(self.name))
    }
}

/// A run of letters, digits and underscores, ready to be looked up.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub(crate) bytes: &'a [u8],
    /// As [`key_of`] gives it.
    pub(crate) key: u64,
}

impl<'a> Word<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, key: key_of(bytes) }
    }

    /// Whether it is this keyword, in any letter case.
    #[inline]
    pub(crate) fn is(self, keyword: &str) -> bool {
        self.bytes.eq_ignore_ascii_case(keyword.as_bytes())
    }
}

pub(crate) const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The first eight bytes of a word, each without the bit that tells letter case.
pub(crate) const fn key_of(word: &[u8]) -> u64 {
    if let Some(&start) = word.first_chunk() {
        return u64::from_le_bytes(start) & !u64::from_le_bytes([0x20; 8]);
    }
    let (mut key, mut at) = (0, 0);
    while at < word.len() {
        key |= ((word[at] & !0x20) as u64) << (8 * at);
        at += 1;
    }
    key
}

/// A set of names that stand for numbers in tokens. The variants are the same in every dialect.
pub trait Vocabulary: Copy + 'static {
    /// What one of them is called, such as "opcode".
    const WHAT: &'static str;
    /// Every variant, in any dialect.
    const ALL: &'static [Self];
    /// The row of each variant.
    const ENTRIES: &'static [Entry];
    /// An open hash table of indices into [`Self::ALL`].
    #[doc(hidden)]
    const BY_NAME: &'static [u16];
    /// For each number, its index into [`Self::ALL`] in each dialect.
    #[doc(hidden)]
    const BY_NUMBER: &'static [[u16; 3]];

    /// Its row.
    fn entry(self) -> &'static Entry;

    /// Its name in text.
    #[inline]
    fn name(self) -> &'static str {
        self.entry().name
    }

    /// Its number in tokens, if the dialect has it.
    #[inline]
    fn number(self, dialect: Dialect) -> Option<u32> {
        self.entry().number(dialect)
    }

    /// What a number in a token stands for.
    #[inline]
    fn from_number(number: u32, dialect: Dialect) -> Option<Self> {
        Self::ALL.get(usize::from(Self::BY_NUMBER.get(number as usize)?[dialect as usize])).copied()
    }

    /// The variant of that name, in any letter case and any dialect.
    fn from_name(name: &str) -> Option<Self> {
        name.bytes().all(is_word_byte).then(|| Self::from_word(Word::new(name.as_bytes())))?
    }

    /// The same, for a word that has been scanned.
    #[doc(hidden)]
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn from_word(word: Word<'_>) -> Option<Self> {
        let mut slot = first_slot(word.key);
        loop {
            let index = usize::from(Self::BY_NAME[slot % Self::BY_NAME.len()]);
            if Self::ENTRIES.get(index)?.is(word) {
                return Some(Self::ALL[index]);
            }
            slot += 1;
        }
    }
}

#[inline]
const fn first_slot(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 50) as usize
}

pub(super) const fn by_name<const SLOTS: usize>(entries: &[Entry]) -> [u16; SLOTS] {
    let (mut table, mut index) = ([NO; SLOTS], 0);
    while index < entries.len() {
        let mut slot = first_slot(entries[index].key);
        while table[slot % SLOTS] != NO {
            slot += 1;
        }
        table[slot % SLOTS] = index as u16;
        index += 1;
    }
    table
}

pub(super) const fn by_number<const NUMBERS: usize>(entries: &[Entry]) -> [[u16; 3]; NUMBERS] {
    let (mut table, mut cell) = ([[NO; 3]; NUMBERS], 0);
    while cell < entries.len() * 3 {
        let number = entries[cell / 3].numbers[cell % 3];
        if number != NO {
            table[number as usize][cell % 3] = (cell / 3) as u16;
        }
        cell += 1;
    }
    table
}

macro_rules! vocabulary {
    ($(#[$doc:meta])* $set:ident $what:literal: $($variant:ident $name:literal $numbers:tt $help:literal)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $set {
            $(#[doc = $help] $variant,)*
        }

        const _: () = {
            use $crate::tgsi::isa::vocabulary::{Entry, Vocabulary, by_name, by_number};
            const COUNT: usize = [$($name),*].len();
            static ENTRIES: [Entry; COUNT] = [$(Entry::new($name, $numbers, $help)),*];

            impl Vocabulary for $set {
                const WHAT: &'static str = $what;
                const ALL: &'static [Self] = &[$(Self::$variant),*];
                const ENTRIES: &'static [Entry] = &ENTRIES;
                const BY_NAME: &'static [u16] = &by_name::<{ (4 * COUNT).next_power_of_two() }>(&ENTRIES);
                const BY_NUMBER: &'static [[u16; 3]] = &by_number::<COUNT>(&ENTRIES);

                #[inline]
                fn entry(self) -> &'static Entry {
                    &ENTRIES[self as usize]
                }
            }

            impl core::fmt::Display for $set {
                fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                    out.write_str(self.name())
                }
            }
        };
    };
}
pub(super) use vocabulary;
