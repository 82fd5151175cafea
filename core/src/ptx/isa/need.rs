//! What a signature asks of an operand.

use crate::ptx::{Class, Space, Type};
use alloc::{vec, vec::Vec};

/// What sort of thing an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ptx) enum Kind {
    /// A register or a constant, or a vector of them.
    Value,
    /// `[a]`.
    Address,
    /// `[handle, coordinates]`.
    Indexed,
    /// `a|b`.
    Pair,
    /// `(a, b)`.
    List,
    /// `_` and nothing else.
    Sink,
    /// `address`: an integer of 32 or 64 bits.
    Pointer,
    /// `map`: the address of a tensor map.
    Map,
    /// `label`.
    Label,
    /// `function`.
    Function,
    /// `targets`: the label of a `.branchtargets`.
    Targets,
    /// `prototype`: what an indirect call may reach.
    Prototype,
    /// `tensor`, which stands in brackets and becomes an [`Address`](Self::Address).
    Tensor,
}

impl Kind {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "address" => Self::Pointer,
            "map" => Self::Map,
            "label" => Self::Label,
            "function" => Self::Function,
            "targets" => Self::Targets,
            "prototype" => Self::Prototype,
            "tensor" => Self::Tensor,
            _ => {
                debug_assert!(Type::named(name).is_some(), "{name}");
                Self::Value
            }
        }
    }
}

/// What else an operand may or must be. Each has a character in the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::ptx) struct Flags(u16);

impl Flags {
    const CHARACTERS: &str = "+_%&#!-^wshbxam";
    /// `+`: the register may be wider than the type.
    pub const WIDER: Self = Self(1);
    /// `_`: the result may be thrown away; or lanes of a 256-bit vector that is stored may be left out.
    pub const SINK: Self = Self(1 << 1);
    /// `%`: it may be a special register.
    pub const SPECIAL: Self = Self(1 << 2);
    /// `&`: it may be a variable, for its address.
    pub const VARIABLE: Self = Self(1 << 3);
    /// `#`: it must be a constant.
    pub const CONSTANT: Self = Self(1 << 4);
    /// `!`: it must be a register. A vector must have one, and no `_`.
    pub const REGISTER: Self = Self(1 << 5);
    /// `-`: it may be negated.
    pub const MINUS: Self = Self(1 << 6);
    /// `^`: coordinates, which may be padded to four.
    pub const COORDINATES: Self = Self(1 << 7);
    /// `w`: the memory at the address is written.
    pub const STORED: Self = Self(1 << 8);
    /// `s`: it may select one byte or half-word.
    pub const PART: Self = Self(1 << 9);
    /// `h`: it may select half-words.
    pub const HALVES: Self = Self(1 << 10);
    /// `b`: it may select bytes.
    pub const BYTES: Self = Self(1 << 11);
    /// `x`: its register must have exactly that type.
    pub const EXACT: Self = Self(1 << 12);
    /// `a`: an address of 32 or 64 bits. ptxas widens narrower ones only in the instructions that the GPU has.
    pub const FULL_ADDRESS: Self = Self(1 << 13);
    /// `m`: the address of an mbarrier, which is in shared memory even if the address is generic.
    pub const MBARRIER: Self = Self(1 << 14);

    pub(super) fn named(characters: &str) -> Self {
        Self(characters.chars().filter_map(|flag| Self::CHARACTERS.find(flag)).fold(0, |bits, at| bits | 1 << at))
    }

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

/// What one form of an instruction asks of one operand.
#[derive(Clone, Debug)]
pub(in crate::ptx) struct Need {
    pub name: &'static str,
    pub kind: Kind,
    /// The type of a value, or of each of its lanes.
    pub ty: Type,
    /// Which of the instruction's types gives `ty`, from 0.
    pub type_slot: Option<u8>,
    /// The length of a vector, or 0.
    pub lanes: u16,
    /// Whether it needs braces even with one lane.
    pub is_braced: bool,
    /// Whether its first lane is an array's index, and so an integer whatever the others are.
    pub starts_with_index: bool,
    /// The state space of an address, unless it is generic.
    pub space: Option<Space>,
    pub flags: Flags,
    /// What a constant may be, in the table's notation; empty for anything.
    pub values: &'static str,
    pub is_result: bool,
    pub parts: Vec<Need>,
}

impl Need {
    pub fn new(name: &'static str, kind: Kind) -> Self {
        let (type_slot, lanes, is_braced, starts_with_index, space, flags, values, is_result, parts) =
            Default::default();
        Self {
            name,
            kind,
            ty: Type::U64,
            type_slot,
            lanes,
            is_braced,
            starts_with_index,
            space,
            flags,
            values,
            is_result,
            parts,
        }
    }

    /// The least and greatest constant and the step between them, if the values are a range.
    pub fn range(&self) -> Option<(i64, i64, i64)> {
        let (least, rest) = self.values.split_once('.')?;
        let (greatest, step) = rest[1..].split_once('%').unwrap_or((&rest[1..], "1"));
        Some((least.parse().ok()?, greatest.parse().ok()?, step.parse().ok()?))
    }

    pub fn allows(&self, value: i64) -> bool {
        match self.range() {
            Some((least, greatest, step)) => (least..=greatest).contains(&value) && value % step == 0,
            None => self.values.is_empty() || self.values.split(',').any(|allowed| allowed.parse() == Ok(value)),
        }
    }

    /// Itself if it has no parts, else its parts.
    pub fn leaves(&self) -> &[Self] {
        if self.parts.is_empty() { core::slice::from_ref(self) } else { &self.parts }
    }
}

/// Where an operand's type comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum TypeRule {
    Fixed,
    Nth(u8),
    /// The count is of elements of the n-th type, which are packed into 32-bit registers.
    Packed(u8),
    /// Twice as wide as the first type.
    Wide,
    /// This fraction of the first type.
    Piece(u32),
}

#[derive(Clone, Debug)]
pub(super) enum Presence {
    Always,
    Optional,
    With(Vec<&'static str>),
}

/// A vector's length: a product, then maybe `*`, `/` or `-` and a number.
///
/// In the product, `v` is the vector size, `x` the repeat count, `m`, `n` and `k` the shape, `c` the size of the
/// block group, `g` the number of dimensions, `t` the texture coordinates and `o` the texel offsets. For sparse
/// data, `e` is the width of an element and `i` that of an index, and `s` of every `f` elements are kept.
/// `u` is one value that may stand in braces, as `v` is without a vector size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Count(pub &'static str);

impl Count {
    fn factor(letter: char, word: &str) -> Option<u32> {
        let number =
            |digits: &str| digits[..digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len())].parse().ok();
        match (letter, word) {
            ('v' | 'x', _) => number(word.strip_prefix(letter)?),
            ('m' | 'n' | 'k', _) => number(word.strip_prefix('m')?).and(number(word.split_once(letter)?.1)),
            ('c', _) => number(word.strip_prefix("cta_group::")?),
            ('e', "b8" | "b16") | ('i', "b2" | "b4") => number(&word[1..]),
            ('s', _) => number(word.strip_prefix("sp::")?),
            ('f', _) => number(word.strip_prefix("sp::")?.split_once(':')?.1),
            ('g', _) => number(word.strip_suffix('d')?),
            ('t' | 'o', "1d") | ('o', "a1d") => Some(1),
            ('t' | 'o', "2d") | ('t', "a1d") | ('o', "a2d" | "2dms" | "a2dms") => Some(2),
            ('t' | 'o', "3d" | "a2d" | "cube" | "acube" | "2dms" | "a2dms") => Some(4),
            _ => None,
        }
    }

    fn value(self, words: &[&str]) -> u32 {
        let (product, rest) = self.0.split_at(self.0.find(['*', '/', '-']).unwrap_or(self.0.len()));
        let factor = |letter| words.iter().find_map(|word| Self::factor(letter, word)).unwrap_or(1);
        let product = product.parse().unwrap_or_else(|_| product.chars().map(factor).product());
        match rest.split_at_checked(1).map(|(operator, number)| (operator, number.parse().unwrap_or(1))) {
            Some(("*", number)) => product * number,
            Some(("/", number)) => u32::div_ceil(product, number),
            Some((_, number)) => u32::saturating_sub(product, number),
            None => product,
        }
    }
}

/// What a signature asks of one operand, before its words are chosen.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub need: Need,
    pub ty: TypeRule,
    pub count: Option<Count>,
    pub presence: Presence,
    pub parts: Vec<Pattern>,
}

impl Pattern {
    pub fn new(need: Need) -> Self {
        Self { need, ty: TypeRule::Fixed, count: None, presence: Presence::Always, parts: Vec::new() }
    }

    pub fn counts_registers(&self) -> bool {
        !matches!(self.ty, TypeRule::Packed(_))
    }

    /// Each list of operands that these patterns allow with these words; first the one with no optional operand.
    pub fn lists(patterns: &[Self], words: &[&str]) -> Vec<Vec<Need>> {
        let mut lists = vec![Vec::with_capacity(patterns.len())];
        for pattern in patterns {
            let without = match &pattern.presence {
                Presence::With(causes) if !causes.iter().any(|cause| words.contains(cause)) => continue,
                Presence::Optional => lists.clone(),
                _ => Vec::new(),
            };
            let before = core::mem::replace(&mut lists, without);
            for choice in pattern.choices(words) {
                lists.extend(before.iter().map(|list| list.iter().cloned().chain([choice.clone()]).collect()));
            }
        }
        lists
    }

    fn choices(&self, words: &[&str]) -> Vec<Need> {
        if self.parts.is_empty() {
            return vec![self.need_for(words)];
        }
        let join = |mut parts: Vec<Need>| match (self.need.kind, parts.len()) {
            (Kind::Pair, 1) => parts.remove(0),
            _ => Need { name: parts[0].name, is_result: parts[0].is_result, parts, ..self.need.clone() },
        };
        Self::lists(&self.parts, words).into_iter().map(join).collect()
    }

    fn need_for(&self, words: &[&str]) -> Need {
        let mut need = self.need.clone();
        let nth = |n: u8| words.iter().filter_map(|word| Type::named(word)).nth(n.into()).unwrap_or(need.ty);
        let space = |n: u8| words.iter().filter_map(|word| Space::named(word)).nth(n.into());
        let mut lanes = self.count.map_or(0, |count| count.value(words));
        (need.ty, need.space) = match self.ty {
            TypeRule::Fixed if need.kind == Kind::Address => (Type::B32, None),
            TypeRule::Fixed => (need.ty, None),
            TypeRule::Nth(n) if need.kind == Kind::Address => (Type::U64, space(n)),
            TypeRule::Nth(n) => (nth(n), space(0)),
            TypeRule::Packed(n) => {
                lanes = lanes * nth(n).bits().min(32) / 32;
                (register_for(nth(n)), None)
            }
            TypeRule::Wide => (Type::of(nth(0).class(), nth(0).bits() * 2).unwrap_or(need.ty), None),
            TypeRule::Piece(pieces) => (Type::of(Class::Bits, nth(0).bits() / pieces).unwrap_or(need.ty), None),
        };
        if let (Kind::Value, TypeRule::Nth(n) | TypeRule::Packed(n)) = (need.kind, self.ty) {
            need.type_slot = Some(n);
        }
        need.lanes = lanes as u16;
        need.is_braced = lanes > 1 || self.count.is_some_and(|count| !matches!(count.0, "v" | "u"));
        need.starts_with_index = self.count.is_some_and(|count| count.0 == "t")
            && words.iter().any(|word| matches!(*word, "a1d" | "a2d" | "acube" | "2dms" | "a2dms"));
        need
    }
}

/// The type of a register that holds matrix elements of this type.
fn register_for(element: Type) -> Type {
    match element {
        Type::F16 => Type::F16x2,
        Type::Bf16 => Type::Bf16x2,
        _ if element.bits() < 32 => Type::B32,
        _ => element,
    }
}
