//! Pixel formats, which every dialect numbers in its own way.

use super::{Dialect, format_table::FORMATS, vocabulary::NO};
use core::{cmp::Ordering, fmt};

/// The table without a pointer in each row, which would make a download larger: all names in one string, and for each
/// format where its name ends and its numbers.
static PACKED: (&str, [(u16, [u16; 3]); COUNT]) = {
    const ROWS: [(u16, [u16; 3]); COUNT] = {
        let (mut rows, mut end, mut index) = ([(0, [NO; 3]); COUNT], 0, 0);
        while index < COUNT {
            end += FORMATS[index].0.len() as u16;
            rows[index] = (end, FORMATS[index].1);
            index += 1;
        }
        rows
    };
    const NAMES: [u8; ROWS[COUNT - 1].0 as usize] = {
        let (mut names, mut index) = ([0; _], 0);
        while index < COUNT {
            let (name, end) = (FORMATS[index].0.as_bytes(), ROWS[index].0 as usize);
            names.split_at_mut(end).0.split_at_mut(end - name.len()).1.copy_from_slice(name);
            index += 1;
        }
        names
    };
    let Ok(names) = str::from_utf8(&NAMES) else { unreachable!() };
    (names, ROWS)
};

const COUNT: usize = FORMATS.len();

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
        (0..COUNT as u16).map(Self)
    }

    /// Its name without [`Self::PREFIX`].
    pub fn short_name(self) -> &'static str {
        let (names, rows) = &PACKED;
        let start = self.0.checked_sub(1).map_or(0, |before| rows[usize::from(before)].0);
        &names[start.into()..rows[usize::from(self.0)].0.into()]
    }

    /// Its number in tokens, if the dialect has it.
    pub fn number(self, dialect: Dialect) -> Option<u32> {
        let number = PACKED.1[usize::from(self.0)].1[dialect as usize];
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
        let (mut low, mut high) = (0, COUNT as u16);
        while low < high && prefix.eq_ignore_ascii_case(Self::PREFIX) {
            let middle = Self(low.midpoint(high));
            match middle.short_name().bytes().map(upper).cmp(short.bytes().map(upper)) {
                Ordering::Equal => return Some(middle),
                Ordering::Less => low = middle.0 + 1,
                Ordering::Greater => high = middle.0,
            }
        }
        None
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", Self::PREFIX, self.short_name())
    }
}
