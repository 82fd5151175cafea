//! A word of any width with its fields, as plain data to draw.

use crate::source::Span;
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// One bit of a diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bit {
    /// Clear.
    Zero,
    /// Set.
    One,
    /// Not fixed, as in an operand of an instruction format.
    Open,
}

/// A word cut into labelled fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagram {
    /// What kind of word it is.
    pub title: String,
    /// Its bits, lowest first.
    pub bits: Vec<Bit>,
    /// Its fields, lowest first. Together they cover every bit once: padding is a field too.
    pub fields: Vec<DiagramField>,
    /// Whether a click on a bit should go to [`Document::set_word`](crate::analysis::Document::set_word).
    pub editable: bool,
}

/// One field of a [`Diagram`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiagramField {
    /// Its name. The slices of a scattered value share what stands before `[` or `{`, and so share a colour.
    pub name: String,
    /// Its lowest bit.
    pub lsb: u32,
    /// Its size in bits.
    pub width: u32,
    /// The name of the value that it holds, such as `MOV`. Empty where the number says it all.
    pub value: String,
    /// A sentence on what it means.
    pub meaning: String,
    /// The source text that decides it.
    pub span: Option<Span>,
    /// The values to pick from, if they have names.
    pub choices: Vec<NamedValue>,
    /// Whether the format leaves these bits unused.
    pub padding: bool,
}

/// A value that a field can take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedValue {
    /// The number in the field.
    pub raw: u64,
    /// What it is called.
    pub name: String,
}

impl Bit {
    /// The lowest `width` bits of `word`, lowest first.
    pub fn of_word(word: u64, width: u32) -> Vec<Self> {
        (0..width).map(|bit| if word >> bit & 1 == 1 { Self::One } else { Self::Zero }).collect()
    }

    /// The number that these bits spell, lowest first, unless one is open or there are over 64.
    pub fn value(bits: &[Self]) -> Option<u64> {
        let known = bits.len() <= 64 && !bits.contains(&Self::Open);
        known.then(|| bits.iter().rev().fold(0, |value, &bit| value << 1 | u64::from(bit == Self::One)))
    }

    /// `0`, `1` or `?`.
    pub fn symbol(self) -> char {
        match self {
            Self::Zero => '0',
            Self::One => '1',
            Self::Open => '?',
        }
    }
}

impl Diagram {
    /// The bits of one of its fields, lowest first.
    pub fn bits_of(&self, field: &DiagramField) -> &[Bit] {
        &self.bits[field.lsb as usize..][..field.width as usize]
    }

    /// A colour number for each field: none for padding, and the same for all slices of one value.
    pub fn hues(&self) -> Vec<Option<usize>> {
        let mut names = Vec::new();
        let mut hue = |name| {
            names.iter().position(|&seen| seen == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            })
        };
        self.fields.iter().map(|field| (!field.padding).then(|| hue(field.name.split(['[', '{']).next()))).collect()
    }

    /// The number in one of its fields.
    pub fn raw(&self, field: &DiagramField) -> Option<u64> {
        Bit::value(self.bits_of(field))
    }
}
