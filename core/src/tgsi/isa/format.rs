//! Pixel formats, which every dialect numbers in its own way.

use super::{Dialect, format_table::FORMATS, vocabulary::NO};
use core::fmt;

/// The format of an image's texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format(u16);

impl Format {
    /// What every format's name starts with.
    pub const PREFIX: &'static str = "PIPE_FORMAT_";

    /// `PIPE_FORMAT_NONE`, which is 0 in every dialect.
    pub const NONE: Self = {
        let mut index = 0;
        while FORMATS[index].1[0] != 0 {
            index += 1;
        }
        Self(index as u16)
    };

    /// Every format, in any dialect.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FORMATS.len() as u16).map(Self)
    }

    /// Its name without [`Self::PREFIX`].
    pub fn short_name(self) -> &'static str {
        FORMATS[usize::from(self.0)].0
    }

    /// Its number in tokens, if the dialect has it.
    pub fn number(self, dialect: Dialect) -> Option<u32> {
        let number = FORMATS[usize::from(self.0)].1[dialect as usize];
        (number != NO).then_some(number.into())
    }

    /// What a number in a token stands for.
    pub fn from_number(number: u32, dialect: Dialect) -> Option<Self> {
        Self::all().find(|format| format.number(dialect) == Some(number))
    }

    /// The format of that full name, in any letter case and any dialect.
    pub fn from_name(name: &str) -> Option<Self> {
        let (prefix, short) = name.split_at_checked(Self::PREFIX.len())?;
        let upper = |byte: u8| byte.to_ascii_uppercase();
        let index = FORMATS.binary_search_by(|(known, _)| known.bytes().map(upper).cmp(short.bytes().map(upper)));
        index.ok().filter(|_| prefix.eq_ignore_ascii_case(Self::PREFIX)).map(|index| Self(index as u16))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", Self::PREFIX, self.short_name())
    }
}
