//! What an opcode takes.

use super::{Dialect, Opcode};
use core::fmt;

/// The operands of an opcode, which are the same in every dialect that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// How many registers it writes.
    pub destinations: u8,
    /// How many registers it reads.
    pub sources: u8,
    /// The group that it belongs to.
    pub family: Family,
    /// Which components of its sources it reads.
    pub components: Components,
}

/// A group of opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Arithmetic on 32-bit floats.
    Float,
    /// From one type to another.
    Conversion,
    /// Arithmetic on 32-bit integers, and bit operations.
    Integer,
    /// Arithmetic on doubles.
    Double,
    /// Arithmetic on 64-bit integers.
    Int64,
    /// Only for fragment shaders.
    Fragment,
    /// Only for geometry shaders.
    Geometry,
    /// Blocks, loops and calls.
    Flow,
    /// Texture access that names its target.
    Texture,
    /// Texture access through a sampler view.
    Sample,
    /// Questions about views and the machine.
    Query,
    /// Loads, stores and barriers.
    Memory,
    /// Indivisible updates of memory.
    Atomic,
    /// Exchanges between invocations that run together.
    Subgroup,
}

/// How components flow from sources to the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Components {
    /// Each component of the result comes from the same component of the sources.
    Each,
    /// In some other way.
    Mixed,
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count| if count == 1 { "" } else { "s" };
        match (self.destinations, self.sources) {
            (0, 0) => write!(out, "no operands"),
            (0, from) => write!(out, "{from} source{}", plural(from)),
            (to, 0) => write!(out, "{to} destination{}", plural(to)),
            (to, from) => write!(out, "{to} destination{} and {from} source{}", plural(to), plural(from)),
        }
    }
}

impl Opcode {
    /// Whether a texture target follows its operands.
    #[inline]
    pub fn has_target(self) -> bool {
        self.shape().family == Family::Texture
    }

    /// Whether it has a texture token, and so may have texel offsets.
    #[inline]
    pub fn has_texture_token(self) -> bool {
        matches!(self.shape().family, Family::Texture | Family::Sample)
    }

    /// Whether it has a memory token even where the text gives no qualifier.
    #[inline]
    pub fn has_memory_token(self, dialect: Dialect) -> bool {
        match self {
            Self::Barrier => dialect != Dialect::Virgl,
            Self::Membar | Self::Atomfadd | Self::AtomincWrap | Self::AtomdecWrap => false,
            Self::Samp2hnd => true,
            _ => matches!(self.shape().family, Family::Memory | Family::Atomic),
        }
    }

    /// Whether it may have memory qualifiers.
    #[inline]
    pub fn takes_qualifiers(self, dialect: Dialect) -> bool {
        self.shape().family == Family::Atomic || self.has_memory_token(dialect)
    }

    /// Whether it may end in `:N`.
    #[inline]
    pub fn takes_label(self) -> bool {
        matches!(self, Self::If | Self::Uif | Self::Else | Self::Bgnloop | Self::Endloop | Self::Cal | Self::Bgnsub)
    }
}

macro_rules! opcodes {
    ($($variant:ident $name:literal $numbers:tt $destinations:literal $sources:literal $family:ident $components:ident
        $help:literal)*) => {
        vocabulary! {
            /// What an instruction does.
            Opcode "opcode": $($variant $name $numbers $help)*
        }

        static SHAPES: [Shape; [$($name),*].len()] = [$(Shape {
            destinations: $destinations,
            sources: $sources,
            family: Family::$family,
            components: Components::$components,
        }),*];

        impl Opcode {
            /// The operands that it takes.
            #[inline]
            pub fn shape(self) -> Shape {
                SHAPES[self as usize]
            }
        }
    };
}
pub(super) use opcodes;
