//! Where each field sits in its token. Names are those of Mesa's `p_shader_tokens.h`.

use crate::{bits::Field, tgsi::Dialect};

const fn field(name: &'static str, lsb: u8, width: u8) -> Field {
    Field { name, lsb, width }
}

/// A field that a dialect lacks.
const ABSENT: Field = field("", 0, 0);

pub const HEADER_WORDS: usize = 2;
pub const HEADER_SIZE: Field = field("HeaderSize", 0, 8);
pub const BODY_SIZE: Field = field("BodySize", 8, 24);
pub const PROCESSOR: Field = field("Processor", 0, 4);

/// The first field of a statement's first token, which holds the `TYPE` of one of the modules below.
pub const TYPE: Field = field("Type", 0, 4);

pub mod declaration {
    use super::{Field, field};
    pub const TYPE: u32 = 0;
    pub const COUNT: Field = field("NrTokens", 4, 8);
    pub const FILE: Field = field("File", 12, 4);
    pub const MASK: Field = field("UsageMask", 16, 4);
    pub const DIMENSION: Field = field("Dimension", 20, 1);
    pub const SEMANTIC: Field = field("Semantic", 21, 1);
    pub const INTERPOLATE: Field = field("Interpolate", 22, 1);
    pub const INVARIANT: Field = field("Invariant", 23, 1);
    pub const LOCAL: Field = field("Local", 24, 1);
    pub const ARRAY: Field = field("Array", 25, 1);
    pub const ATOMIC: Field = field("Atomic", 26, 1);

    pub const FIRST: Field = field("First", 0, 16);
    pub const LAST: Field = field("Last", 16, 16);

    pub const INDEX_2D: Field = field("Index2D", 0, 16);

    pub const MODE: Field = field("Interpolate", 0, 4);
    pub const LOCATION: Field = field("Location", 4, 2);

    pub const NAME: Field = field("Name", 0, 8);
    pub const NAME_INDEX: Field = field("Index", 8, 16);

    pub const RESOURCE: Field = field("Resource", 0, 8);
    pub const RAW: Field = field("Raw", 8, 1);
    pub const WRITABLE: Field = field("Writable", 9, 1);
    pub const FORMAT: Field = field("Format", 10, 10);
    pub const RETURN_TYPES: [Field; 4] = [
        field("ReturnTypeX", 8, 6),
        field("ReturnTypeY", 14, 6),
        field("ReturnTypeZ", 20, 6),
        field("ReturnTypeW", 26, 6),
    ];

    pub const ARRAY_ID: Field = field("ArrayID", 0, 10);
}

pub mod immediate {
    use super::{Field, field};
    pub const TYPE: u32 = 1;
    pub const COUNT: Field = field("NrTokens", 4, 14);
    pub const DATA_TYPE: Field = field("DataType", 18, 4);
}

pub mod instruction {
    use super::{Field, field};
    pub const TYPE: u32 = 2;
    pub const LABEL: Field = field("Label", 0, 24);
    pub const TARGET: Field = field("Texture", 0, 8);
    pub const OFFSETS: Field = field("NumOffsets", 8, 4);
    /// What text always puts in a texture token's `ReturnType`.
    pub const RETURN_TYPE_UNKNOWN: u32 = 5;
}

pub mod property {
    use super::{Field, field};
    pub const TYPE: u32 = 3;
    pub const COUNT: Field = field("NrTokens", 4, 8);
    pub const NAME: Field = field("PropertyName", 12, 8);
}

pub mod predicate {
    use super::{Field, field};
    pub const INDEX: Field = field("Index", 0, 16);
    pub const SWIZZLE: Field = field("Swizzle", 16, 8);
    pub const NEGATE: Field = field("Negate", 24, 1);
}

pub mod offset {
    use super::{Field, field};
    pub const INDEX: Field = field("Index", 0, 16);
    pub const FILE: Field = field("File", 16, 4);
    pub const SWIZZLE: Field = field("Swizzle", 20, 6);
}

pub mod destination {
    use super::{Field, field};
    pub const FILE: Field = field("File", 0, 4);
    pub const MASK: Field = field("WriteMask", 4, 4);
    pub const INDIRECT: Field = field("Indirect", 8, 1);
    pub const DIMENSION: Field = field("Dimension", 9, 1);
    pub const INDEX: Field = field("Index", 10, 16);
}

pub mod source {
    use super::{Field, field};
    pub const FILE: Field = field("File", 0, 4);
    pub const INDIRECT: Field = field("Indirect", 4, 1);
    pub const DIMENSION: Field = field("Dimension", 5, 1);
    pub const INDEX: Field = field("Index", 6, 16);
    pub const SWIZZLE: Field = field("Swizzle", 22, 8);
    pub const ABSOLUTE: Field = field("Absolute", 30, 1);
    pub const NEGATE: Field = field("Negate", 31, 1);
}

pub mod indirect {
    use super::{Field, field};
    pub const FILE: Field = field("File", 0, 4);
    pub const INDEX: Field = field("Index", 4, 16);
    pub const COMPONENT: Field = field("Swizzle", 20, 2);
    pub const ARRAY_ID: Field = field("ArrayID", 22, 10);
}

pub mod dimension {
    use super::{Field, field};
    pub const INDIRECT: Field = field("Indirect", 0, 1);
    pub const DIMENSION: Field = field("Dimension", 1, 1);
    pub const INDEX: Field = field("Index", 16, 16);
}

/// The fields that differ between dialects.
pub struct Layout {
    pub memory_type: Field,
    pub wrap: Field,
    pub streams: [Field; 4],

    pub count: Field,
    pub opcode: Field,
    pub saturate: Field,
    pub destinations: Field,
    pub sources: Field,
    pub has_predicate: Field,
    pub has_label: Field,
    pub has_texture: Field,
    pub has_memory: Field,
    pub precise: Field,

    pub return_type: Field,

    pub qualifiers: Field,
    pub memory_target: Field,
    pub memory_format: Field,
}

const MESA: Layout = Layout {
    memory_type: field("MemType", 27, 2),
    wrap: ABSENT,
    streams: [field("StreamX", 24, 2), field("StreamY", 26, 2), field("StreamZ", 28, 2), field("StreamW", 30, 2)],
    count: field("NrTokens", 4, 8),
    opcode: field("Opcode", 12, 8),
    saturate: field("Saturate", 20, 1),
    destinations: field("NumDstRegs", 21, 2),
    sources: field("NumSrcRegs", 23, 4),
    has_predicate: ABSENT,
    has_label: field("Label", 27, 1),
    has_texture: field("Texture", 28, 1),
    has_memory: field("Memory", 29, 1),
    precise: field("Precise", 30, 1),
    return_type: field("ReturnType", 12, 3),
    qualifiers: field("Qualifier", 0, 4),
    memory_target: field("Texture", 4, 8),
    memory_format: field("Format", 12, 10),
};

const MESA_11: Layout = Layout {
    memory_type: field("Shared", 27, 1),
    wrap: field("CylindricalWrap", 6, 4),
    streams: [ABSENT; 4],
    has_predicate: field("Predicate", 27, 1),
    has_label: field("Label", 28, 1),
    has_texture: field("Texture", 29, 1),
    has_memory: field("Memory", 30, 1),
    precise: ABSENT,
    return_type: ABSENT,
    qualifiers: field("Qualifier", 0, 3),
    memory_target: ABSENT,
    memory_format: ABSENT,
    ..MESA
};

const VIRGL: Layout = Layout {
    memory_type: MESA.memory_type,
    streams: MESA.streams,
    count: field("NrTokens", 4, 9),
    opcode: field("Opcode", 13, 8),
    saturate: field("Saturate", 21, 1),
    destinations: field("NumDstRegs", 22, 2),
    sources: field("NumSrcRegs", 24, 4),
    has_predicate: ABSENT,
    precise: field("Precise", 31, 1),
    memory_target: field("Texture", 3, 8),
    memory_format: field("Format", 11, 10),
    ..MESA_11
};

impl Layout {
    #[inline]
    pub fn of(dialect: Dialect) -> &'static Self {
        &[MESA, MESA_11, VIRGL][dialect as usize]
    }
}
