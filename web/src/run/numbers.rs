//! Numbers of every size, to and from text.

use half::f16;
use opscope_core::kernel::Format;

/// A type of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// With [`Format::Bits`], a number is a float if it is written as one, or if its bits look like one.
    pub format: Format,
    pub bytes: usize,
}

impl Item {
    pub const F32: Self = Self::new(Format::Float, 4);
    pub const I32: Self = Self::new(Format::Signed, 4);
    pub const U32: Self = Self::new(Format::Unsigned, 4);

    /// The types that a buffer can be filled with.
    pub const ALL: [(Self, &str); 11] = [
        (Self::F32, "f32"),
        (Self::I32, "i32"),
        (Self::U32, "u32"),
        (Self::new(Format::Float, 8), "f64"),
        (Self::new(Format::Signed, 8), "i64"),
        (Self::new(Format::Unsigned, 8), "u64"),
        (Self::new(Format::Float, 2), "f16"),
        (Self::new(Format::Signed, 2), "i16"),
        (Self::new(Format::Unsigned, 2), "u16"),
        (Self::new(Format::Signed, 1), "i8"),
        (Self::new(Format::Unsigned, 1), "u8"),
    ];

    pub const fn new(format: Format, bytes: usize) -> Self {
        Self { format, bytes }
    }

    fn spare_bits(self) -> usize {
        64 - 8 * self.bytes
    }

    /// The bits of the nearest float, or of the whole part, wrapped.
    pub fn bits_of(self, number: f64) -> u64 {
        match (self.format, self.bytes) {
            (Format::Float, 2) => f16::from_f64(number).to_bits().into(),
            (Format::Float, 4) => (number as f32).to_bits().into(),
            (Format::Float, _) => number.to_bits(),
            _ => (number as i64 as u64) & (u64::MAX >> self.spare_bits()),
        }
    }

    pub fn number(self, bits: u64) -> f64 {
        match (self.format, self.bytes) {
            (Format::Float, 2) => f16::from_bits(bits as u16).into(),
            (Format::Float, 4) => f32::from_bits(bits as u32).into(),
            (Format::Float, _) => f64::from_bits(bits),
            (Format::Signed, _) => self.signed(bits) as f64,
            _ => bits as f64,
        }
    }

    fn signed(self, bits: u64) -> i64 {
        (bits << self.spare_bits()) as i64 >> self.spare_bits()
    }

    /// Whether the bits, as a float, are of a size that shaders work with, or are what their arithmetic overflows to.
    pub fn looks_like_float(self, bits: u64) -> bool {
        let size = Self::new(Format::Float, self.bytes).number(bits).abs();
        let is_usual_nan = self.bytes == 4 && matches!(bits, 0x7fc0_0000 | 0xffc0_0000);
        self.bytes >= 4 && ((1e-12..1e12).contains(&size) || size.is_infinite() || is_usual_nan)
    }

    /// A float always has a point, an exponent or a name, and an integer never has.
    pub fn text(self, bits: u64) -> String {
        match self.format {
            Format::Float if self.bytes == 8 => format!("{:?}", self.number(bits)),
            Format::Float => format!("{:?}", self.number(bits) as f32),
            Format::Unsigned => bits.to_string(),
            Format::Bits if self.looks_like_float(bits) => Self::new(Format::Float, self.bytes).text(bits),
            Format::Bits if self.signed(bits).unsigned_abs() >> 30 != 0 => format!("{bits:#x}"),
            Format::Signed | Format::Bits => self.signed(bits).to_string(),
        }
    }

    pub fn hex(self, bits: u64) -> String {
        format!("{bits:0digits$x}", digits = 2 * self.bytes)
    }

    /// The bits of a number. After `0x` come the bits themselves, and an integer may be signed or not.
    pub fn parse(self, text: &str) -> Result<u64, String> {
        let (text, all) = (text.to_ascii_lowercase(), u64::MAX >> self.spare_bits());
        let integer = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).map(i128::from).ok(),
            None => text.parse().ok().filter(|_| self.format != Format::Float),
        };
        let bits = match (integer, self.format, self.bytes) {
            (Some(whole), ..) => {
                (-1 - i128::from(all >> 1)..=all.into()).contains(&whole).then_some(whole as u64 & all)
            }
            (None, Format::Signed | Format::Unsigned, _) => None,
            (None, _, 4) => text.parse().ok().map(|number: f32| number.to_bits().into()),
            (None, _, bytes) => text.parse().ok().map(|number| Self::new(Format::Float, bytes).bits_of(number)),
        };
        let kind = if matches!(self.format, Format::Float | Format::Bits) { "number" } else { "whole number" };
        bits.ok_or_else(|| format!("`{}` is no {kind} of {} bits", abridged(&text), 8 * self.bytes))
    }

    /// The bytes of a list of numbers, repeated to give `count` of them.
    pub fn parse_repeated(self, text: &str, count: usize) -> Result<Vec<u8>, String> {
        let values = words(text).map(|word| self.parse(word)).collect::<Result<Vec<_>, _>>()?;
        match values.len() {
            0 => Err("there is no number".into()),
            given if given > count => Err(format!("there are {given} numbers, and room for {count}")),
            _ => Ok(self.pack(values.into_iter().cycle().take(count))),
        }
    }

    pub fn pack(self, values: impl Iterator<Item = u64>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(values.size_hint().0 * self.bytes);
        values.for_each(|bits| bytes.extend_from_slice(&bits.to_le_bytes()[..self.bytes]));
        bytes
    }

    /// The last item is filled up with zeros.
    pub fn unpack(self, bytes: &[u8]) -> impl ExactSizeIterator<Item = u64> + Clone {
        bytes.chunks(self.bytes).map(|item| item.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }
}

/// The items of a list as people write or paste one.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;[](){}".contains(c)).filter(|word| !word.is_empty())
}

pub fn whole(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("`{}` is no whole number from 0 to {}", abridged(text), u32::MAX))
}

/// Up to `N` whole numbers, such as `16 16` or `16x16`. Those that are left out are `rest`.
pub fn axes<const N: usize>(text: &str, rest: u32) -> Result<[u32; N], String> {
    let mut axes = [rest; N];
    for (index, word) in words(&text.replace(['x', '×'], " ")).enumerate() {
        *axes.get_mut(index).ok_or_else(|| format!("there are at most {N} axes"))? = whole(word)?;
    }
    Ok(axes)
}

pub fn axes_text(axes: &[u32]) -> String {
    axes.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}

fn abridged(text: &str) -> String {
    text.chars().filter(|&c| c != '`').take(30).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_reads_back_from_its_text() {
        let mixed = [4, 8].map(|bytes| Item::new(Format::Bits, bytes));
        for item in Item::ALL.map(|(item, _)| item).into_iter().chain(mixed) {
            let mut random = fastrand::Rng::with_seed(1);
            for round in 0..2000 {
                let bits = random.u64(..) >> item.spare_bits() >> (round % 8 * item.bytes);
                if !item.text(bits).contains("NaN") {
                    assert_eq!(item.parse(&item.text(bits)), Ok(bits), "{item:?}");
                }
            }
        }
    }

    #[test]
    fn a_number_that_does_not_fit_is_refused() {
        let byte = Item::new(Format::Unsigned, 1);
        assert_eq!(byte.parse_repeated("[255, -128]", 3), Ok(vec![255, 128, 255]));
        assert_eq!(byte.parse("256").unwrap_err(), "`256` is no whole number of 8 bits");
        assert!(byte.parse("-129").is_err() && Item::I32.parse("1.5").is_err());
        assert_eq!(Item::F32.parse("0X7F800000"), Item::F32.parse("inf"));
    }
}
