//! Operands, as written.

use super::{FunctionId, LabelId, Run, VariableId};
use crate::{ptx::Special, source::Span};
use core::fmt;

/// One operand, or one element of an operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    /// All of it.
    pub span: Span,
    /// What it is.
    pub kind: OperandKind,
}

/// What an [`Operand`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OperandKind {
    /// `%r1`, `!%p1`, `%tid.x`, `-%r1.b0`, a variable, a function or a label.
    Name {
        /// What it names.
        name: Name,
        /// The sign before it.
        prefix: Prefix,
        /// The dotted part after it.
        selector: Selector,
    },
    /// A number, or a constant expression's value.
    Constant(Constant),
    /// `name+4`: a variable's address, or a register's value, plus a constant.
    Offset(Name, i64),
    /// `[name+4]`, `[name]`, or `[4]` with no name. The offset is in bytes.
    Address(Option<Name>, i64),
    /// `array[4]` or `array[%r1+4]`, with the one operand between the brackets. It counts elements.
    Element(Name, Run<Operand>),
    /// `{a, b}`.
    Vector(Run<Operand>),
    /// `a|b`.
    Pair(Run<Operand>),
    /// `(a, b)`, in a call.
    List(Run<Operand>),
    /// `[handle, {x, y}]`: a texture, surface or tensor map with its coordinates.
    Indexed(Run<Operand>),
    /// `_`: a result that is thrown away.
    Sink,
}

impl OperandKind {
    /// The name that it is or starts from.
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Name { name, .. } | Self::Offset(name, _) | Self::Element(name, _) => Some(name),
            Self::Address(name, _) => name,
            _ => None,
        }
    }

    /// The operands inside it.
    pub fn elements(self) -> Run<Operand> {
        match self {
            Self::Element(_, run) | Self::Vector(run) | Self::Pair(run) | Self::List(run) | Self::Indexed(run) => run,
            _ => Run::default(),
        }
    }
}

/// What a name stands for in its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// A variable in `.reg`.
    Register(Symbol),
    /// A variable in any other state space.
    Variable(Symbol),
    /// A special register.
    Special(Special),
    /// A kernel or function, by its first declaration. See [`Module::definition`](super::Module::definition).
    Function(FunctionId),
    /// A label.
    Label(LabelId),
    /// Nothing that is declared.
    Unknown,
}

/// One variable of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    /// The declaration.
    pub variable: VariableId,
    /// Which of a numbered set: 7 for `%r7` of `%r<10>`. Else 0.
    pub index: u32,
}

/// The sign before a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// None.
    None,
    /// `!`.
    Not,
    /// `-`.
    Minus,
}

/// The dotted part after a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selector {
    /// None.
    #[default]
    None,
    /// `.x` to `.w`, or `.r` to `.a`, as 0 to 3.
    Component(u8),
    /// `.b0`, `.b3210`: bytes, in a video instruction.
    Bytes(Lanes),
    /// `.h0`, `.h10`: half-words, in a video instruction.
    Halves(Lanes),
}

impl Selector {
    /// Reads `x` or `b3210`.
    pub fn named(word: &str) -> Option<Self> {
        let lanes = |written: &[u8]| {
            let mut lanes = Lanes { count: written.len() as u8, digits: [0; 4] };
            for (at, digit) in written.iter().enumerate() {
                *lanes.digits.get_mut(at)? = char::from(*digit).to_digit(8)? as u8;
            }
            (!written.is_empty()).then_some(lanes)
        };
        match word.as_bytes() {
            [letter] => b"xyzwrgba".iter().position(|known| known == letter).map(|at| Self::Component(at as u8 % 4)),
            [b'b', digits @ ..] => lanes(digits).map(Self::Bytes),
            [b'h', digits @ ..] => lanes(digits).map(Self::Halves),
            _ => None,
        }
    }
}

/// Prints as in PTX, with its dot.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (letter, digits) = match self {
            Self::None => return Ok(()),
            Self::Component(lane) => (['x', 'y', 'z', 'w'][usize::from(lane % 4)], &[][..]),
            Self::Bytes(lanes) => ('b', lanes.digits()),
            Self::Halves(lanes) => ('h', lanes.digits()),
        };
        write!(f, ".{letter}").and(digits.iter().try_for_each(|digit| write!(f, "{digit}")))
    }
}

/// The digits of a video selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    count: u8,
    digits: [u8; 4],
}

impl Lanes {
    /// The digits, in the order written.
    pub fn digits(&self) -> &[u8] {
        &self.digits[..usize::from(self.count)]
    }
}

/// A number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// An integer, signed unless it needs all 64 bits or has the suffix `U`.
    Integer {
        /// Its two's complement.
        bits: u64,
        /// Whether it is a `.u64` rather than an `.s64`.
        is_unsigned: bool,
    },
    /// The bits of a `0f` literal.
    F32(u32),
    /// The bits of a decimal or `0d` literal. An instruction rounds it to its own type.
    F64(u64),
}

/// `@p` or `@!p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    /// The predicate.
    pub predicate: Name,
    /// Whether the instruction runs when it is false.
    pub is_negated: bool,
    /// The predicate's name.
    pub span: Span,
}
