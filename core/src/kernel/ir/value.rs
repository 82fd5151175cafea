//! Types, registers and constants.

use serde::{Deserialize, Serialize};

/// The size of a value. Whether bits are an integer or a float is up to the [`Op`](super::Op) that reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Type {
    /// True or false.
    Bool,
    /// 32 bits.
    B32,
    /// 64 bits.
    B64,
}

/// A mutable register, of which each invocation has its own copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reg {
    pub(in crate::kernel) index: u32,
    pub(in crate::kernel) ty: Type,
}

impl Reg {
    /// Its place in [`Kernel::registers`](super::Kernel::registers).
    pub const fn index(self) -> usize {
        self.index as usize
    }

    /// Its type.
    pub const fn ty(self) -> Type {
        self.ty
    }
}

/// An operand. Registers, `bool`, and Rust's 32- and 64-bit numbers convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// Whatever the register holds when the instruction runs.
    Reg(Reg),
    /// Bits, filled up with zeros. A `Bool` is 0 or 1.
    Const(Type, u64),
}

impl Value {
    /// Stands where an instruction takes no operand.
    pub const UNUSED: Self = Self::Const(Type::B32, 0);

    /// The constant with as many of the low `bits` as the type holds.
    pub const fn constant(ty: Type, bits: u64) -> Self {
        match ty {
            Type::Bool => Self::Const(ty, bits & 1),
            Type::B32 => Self::Const(ty, bits as u32 as u64),
            Type::B64 => Self::Const(ty, bits),
        }
    }

    /// Its type.
    pub const fn ty(self) -> Type {
        match self {
            Self::Reg(Reg { ty, .. }) | Self::Const(ty, _) => ty,
        }
    }

    /// The register, if it is one.
    pub const fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    /// The bits, if it is a constant.
    pub const fn bits(self) -> Option<u64> {
        if let Self::Const(_, bits) = self { Some(bits) } else { None }
    }
}

impl From<Reg> for Value {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

macro_rules! constants {
    ($($rust:ty: $ty:ident, $bits:expr;)*) => {$(
        impl From<$rust> for Value {
            fn from(number: $rust) -> Self {
                Self::Const(Type::$ty, u64::from($bits(number)))
            }
        }
    )*};
}

constants! {
    bool: Bool, core::convert::identity;
    u32: B32, core::convert::identity;
    i32: B32, i32::cast_unsigned;
    f32: B32, f32::to_bits;
    u64: B64, core::convert::identity;
    i64: B64, i64::cast_unsigned;
    f64: B64, f64::to_bits;
}
