//! Data types and state spaces.

use super::Version;
use core::fmt;

/// How the bits of a [`Type`] are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Untyped bits.
    Bits,
    /// One unsigned integer.
    Unsigned,
    /// One two's complement integer.
    Signed,
    /// One IEEE 754 number: `.f16`, `.f32` or `.f64`.
    Float,
    /// A format that lives in an untyped register: packed values and the other floats.
    Packed,
    /// True or false.
    Predicate,
    /// A handle to a texture, sampler or surface.
    Opaque,
}

macro_rules! types {
    ($($variant:ident $name:literal $class:ident $bits:literal $meaning:literal,)*) => {
        /// The type of a variable, or a type that an instruction names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Type {
            $(#[doc = $meaning] $variant,)*
        }

        impl Type {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The type that is spelt so, without its dot.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            const fn row(self) -> (&'static str, Class, u32, &'static str) {
                const ROWS: &[(&str, Class, u32, &str)] = &[$(($name, Class::$class, $bits, $meaning),)*];
                ROWS[self as usize]
            }
        }
    };
}

types! {
    Pred "pred" Predicate 1 "a predicate: true or false",
    B8 "b8" Bits 8 "8 untyped bits",
    B16 "b16" Bits 16 "16 untyped bits",
    B32 "b32" Bits 32 "32 untyped bits",
    B64 "b64" Bits 64 "64 untyped bits",
    B128 "b128" Bits 128 "128 untyped bits",
    U8 "u8" Unsigned 8 "an unsigned 8-bit integer",
    U16 "u16" Unsigned 16 "an unsigned 16-bit integer",
    U32 "u32" Unsigned 32 "an unsigned 32-bit integer",
    U64 "u64" Unsigned 64 "an unsigned 64-bit integer",
    S8 "s8" Signed 8 "a signed 8-bit integer",
    S16 "s16" Signed 16 "a signed 16-bit integer",
    S32 "s32" Signed 32 "a signed 32-bit integer",
    S64 "s64" Signed 64 "a signed 64-bit integer",
    F16 "f16" Float 16 "an IEEE 754 half-precision float",
    F32 "f32" Float 32 "an IEEE 754 single-precision float",
    F64 "f64" Float 64 "an IEEE 754 double-precision float",
    F16x2 "f16x2" Packed 32 "two half-precision floats in 32 bits",
    TexRef "texref" Opaque 64 "a handle to a texture",
    SamplerRef "samplerref" Opaque 64 "a handle to a sampler",
    SurfRef "surfref" Opaque 64 "a handle to a surface",
    Bf16 "bf16" Packed 16 "a bfloat16: 8 exponent bits and 7 fraction bits",
    Bf16x2 "bf16x2" Packed 32 "two bfloat16 values in 32 bits",
    Tf32 "tf32" Packed 32 "a TensorFloat-32: the range of `.f32` with 10 fraction bits",
    F32x2 "f32x2" Packed 64 "two single-precision floats in 64 bits",
    U16x2 "u16x2" Packed 32 "two unsigned 16-bit integers in 32 bits",
    S16x2 "s16x2" Packed 32 "two signed 16-bit integers in 32 bits",
    U8x4 "u8x4" Packed 32 "four unsigned bytes in 32 bits",
    S8x4 "s8x4" Packed 32 "four signed bytes in 32 bits",
    B1 "b1" Packed 1 "single bits",
    B2 "b2" Packed 2 "2 untyped bits",
    B4 "b4" Packed 4 "4 untyped bits",
    U2 "u2" Packed 2 "unsigned 2-bit integers",
    S2 "s2" Packed 2 "signed 2-bit integers",
    U4 "u4" Packed 4 "unsigned 4-bit integers",
    S4 "s4" Packed 4 "signed 4-bit integers",
    E4m3 "e4m3" Packed 8 "an 8-bit float with 4 exponent bits and 3 fraction bits",
    E5m2 "e5m2" Packed 8 "an 8-bit float with 5 exponent bits and 2 fraction bits",
    E3m2 "e3m2" Packed 8 "a 6-bit float with 3 exponent bits and 2 fraction bits, in a byte",
    E2m3 "e2m3" Packed 8 "a 6-bit float with 2 exponent bits and 3 fraction bits, in a byte",
    E2m1 "e2m1" Packed 4 "a 4-bit float with 2 exponent bits and 1 fraction bit",
    Ue8m0 "ue8m0" Packed 8 "an unsigned 8-bit power of two, used as a scale",
    Ue4m3 "ue4m3" Packed 8 "an unsigned float with 4 exponent bits and 3 fraction bits, used as a scale",
    E4m3x2 "e4m3x2" Packed 16 "two `.e4m3` floats in 16 bits",
    E5m2x2 "e5m2x2" Packed 16 "two `.e5m2` floats in 16 bits",
    E3m2x2 "e3m2x2" Packed 16 "two `.e3m2` floats in 16 bits",
    E2m3x2 "e2m3x2" Packed 16 "two `.e2m3` floats in 16 bits",
    E2m1x2 "e2m1x2" Packed 8 "two `.e2m1` floats in 8 bits",
    Ue8m0x2 "ue8m0x2" Packed 16 "two `.ue8m0` scales in 16 bits",
    Ue5m3x2 "ue5m3x2" Packed 16 "two unsigned floats with 5 exponent bits and 3 fraction bits, in 16 bits",
    S2f6x2 "s2f6x2" Packed 16 "two signed fixed-point numbers with 6 fraction bits, in 16 bits",
    E4m3x4 "e4m3x4" Packed 32 "four `.e4m3` floats in 32 bits",
    E5m2x4 "e5m2x4" Packed 32 "four `.e5m2` floats in 32 bits",
    E3m2x4 "e3m2x4" Packed 32 "four `.e3m2` floats in 32 bits",
    E2m3x4 "e2m3x4" Packed 32 "four `.e2m3` floats in 32 bits",
    E2m1x4 "e2m1x4" Packed 16 "four `.e2m1` floats in 16 bits",
    E2m1p4x4 "e2m1p4x4" Packed 32 "four `.e2m1` floats, each in the low half of a byte",
    Ue8m0x4 "ue8m0x4" Packed 32 "four `.ue8m0` scales in 32 bits",
}

impl Type {
    /// Its spelling, without the dot.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// How its bits are read.
    pub const fn class(self) -> Class {
        self.row().1
    }

    /// Its width.
    pub const fn bits(self) -> u32 {
        self.row().2
    }

    /// What it is, as a noun phrase.
    pub const fn meaning(self) -> &'static str {
        self.row().3
    }

    /// Whether it is one signed or unsigned integer.
    pub const fn is_integer(self) -> bool {
        matches!(self.class(), Class::Signed | Class::Unsigned)
    }

    /// Whether it is an integer or untyped, and so can hold an address.
    pub(super) const fn is_integer_or_bits(self) -> bool {
        self.is_integer() || matches!(self.class(), Class::Bits)
    }

    /// Whether a variable can have it. The others exist only in instructions.
    pub const fn is_declarable(self) -> bool {
        self as u8 <= Self::SurfRef as u8
    }

    /// The first version and target whose variables can have it, unless all can.
    pub(super) fn since(self) -> Option<(Version, u16)> {
        match self {
            Self::F16x2 => Some((Version(4, 2), 53)),
            Self::B128 => Some((Version(8, 3), 70)),
            _ => None,
        }
    }

    /// The type of a register that holds it.
    pub fn register(self) -> Self {
        match self.class() {
            Class::Opaque => Self::U64,
            _ if self.is_declarable() => self,
            _ => Self::of(Class::Bits, self.bits().max(8)).unwrap_or(Self::B32),
        }
    }

    /// The type of this class and width, if a variable can have it.
    pub fn of(class: Class, bits: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|ty| ty.is_declarable() && ty.class() == class && ty.bits() == bits)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, ".{}", self.name())
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Registers.
    Reg,
    /// Read-only memory.
    Const,
    /// Memory that all threads see.
    Global,
    /// Memory of one thread.
    Local,
    /// Parameters of kernels and functions.
    Param,
    /// Memory of one block.
    Shared,
    /// Textures, before PTX 1.5.
    Tex,
}

impl Space {
    const NAMES: [(Self, &str); 7] = [
        (Self::Reg, "reg"),
        (Self::Const, "const"),
        (Self::Global, "global"),
        (Self::Local, "local"),
        (Self::Param, "param"),
        (Self::Shared, "shared"),
        (Self::Tex, "tex"),
    ];

    /// The space that is spelt so, without its dot. A suffix such as `::cta` makes no difference.
    pub fn named(name: &str) -> Option<Self> {
        let stem = name.split(':').next()?;
        Self::NAMES.iter().find(|row| row.1 == stem).map(|row| row.0)
    }

    /// Its spelling, without the dot.
    pub const fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, ".{}", self.name())
    }
}
