//! Words and operand values as people write them.

use crate::bits::Bit;
use alloc::{format, string::String, vec::Vec};

pub fn bit(is_set: bool) -> Bit {
    if is_set { Bit::One } else { Bit::Zero }
}

/// A word of any width, lowest bit first, in hex. Open bits count as 0.
pub fn hex(word: &[Bit]) -> String {
    let digit = |bits: &[Bit]| bits.iter().rev().fold(0, |digit, &bit| digit << 1 | u32::from(bit == Bit::One));
    "0x".chars().chain(word.chunks(4).rev().filter_map(|bits| char::from_digit(digit(bits), 16))).collect()
}

/// The digits of a number with the radix that their prefix gives, if they have one.
fn without_prefix(text: &str) -> (&str, Option<u32>) {
    match text.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (&text[2..], Some(16)),
        [b'0', b'b' | b'B', rest @ ..] if !rest.is_empty() && rest.iter().all(|digit| b"01".contains(digit)) => {
            (&text[2..], Some(2))
        }
        _ => (text, None),
    }
}

/// An operand's value: decimal, `0x` or `0b`, with or without a sign.
pub fn number(text: &str) -> Option<i128> {
    let text = text.trim().replace('_', "");
    let (magnitude, sign) = text.strip_prefix('-').map_or((&*text, 1), |rest| (rest, -1));
    let (digits, radix) = without_prefix(magnitude);
    i128::try_from(u128::from_str_radix(digits, radix.unwrap_or(10)).ok()?).ok().map(|magnitude| sign * magnitude)
}

/// A word to decode.
pub struct Given {
    /// Lowest first, up to the highest that is set.
    pub bits: Vec<bool>,
    /// How many bytes were given, which tells its size.
    size: Option<usize>,
}

impl Given {
    /// Reads hex, binary, or bytes from the lowest, as `llvm-mc` and `objdump` show them. Digits without a prefix are
    /// hex, unless they are all 0 and 1 and too many for the `widest` instruction.
    pub fn parse(text: &str, widest: usize) -> Result<Self, String> {
        let pieces: Vec<_> = text
            .split(|mark: char| mark.is_whitespace() || ",[]_".contains(mark))
            .filter(|piece| !piece.is_empty())
            .collect();
        let joined = pieces.concat();
        let is_byte = |piece: &&str| piece.strip_prefix("0x").unwrap_or(piece).len() == 2;
        let is_binary = joined.len() > widest.div_ceil(4) && joined.bytes().all(|digit| b"01".contains(&digit));
        let is_sized = pieces.len() > 1 && pieces.iter().all(is_byte) && !is_binary;
        let (digits, radix) = match without_prefix(&joined) {
            _ if is_sized => (pieces.iter().rev().map(|byte| byte.trim_start_matches("0x")).collect(), 16u32),
            // `0b010001` is also eight hex digits, but who writes `0b` most likely means binary.
            (digits, radix) => (String::from(digits), radix.unwrap_or(if is_binary { 2 } else { 16 })),
        };
        let values: Option<Vec<_>> = digits.chars().rev().map(|digit| digit.to_digit(radix)).collect();
        let Some(values) = values.filter(|values| !values.is_empty()) else {
            return Err(format!("`{}` is no word: write it as `0x1f03`, `0b0101` or as bytes, `03 1f`", text.trim()));
        };
        let bits = values.into_iter().flat_map(|value| (0..radix.ilog2()).map(move |index| value >> index & 1 == 1));
        let mut bits: Vec<_> = bits.collect();
        bits.truncate(bits.iter().rposition(|&is_set| is_set).map_or(0, |highest| highest + 1));
        Ok(Self { bits, size: is_sized.then_some(pieces.len()) })
    }

    pub fn word(&self, width: usize) -> Vec<Bit> {
        (0..width).map(|place| bit(self.bits.get(place) == Some(&true))).collect()
    }

    /// Whether it can be an instruction of this width.
    pub fn suits(&self, width: usize) -> bool {
        self.bits.len() <= width && self.size.is_none_or(|size| size == width.div_ceil(8))
    }
}
