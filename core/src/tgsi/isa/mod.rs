//! The instruction set as data: every name, with its number in each dialect.

mod dialect;
mod format;
mod format_table;
mod names;
mod opcode;
mod opcode_table;
mod vocabulary;

pub use dialect::Dialect;
pub use format::Format;
pub use names::{
    DataType, File, Interpolation, Location, MemoryType, Origin, PixelCenter, Primitive, PropertyName, Qualifier,
    ReturnType, Semantic, Stage, Target,
};
pub use opcode::{Components, Family, Shape};
pub use opcode_table::Opcode;
pub use vocabulary::{Entry, Vocabulary, Word};
pub(crate) use vocabulary::{is_word_byte, key_of};

impl PropertyName {
    /// The names of its values, if they have any.
    pub fn values(self) -> &'static [Entry] {
        match self {
            Self::GsInputPrimitive | Self::GsOutputPrimitive => Primitive::ENTRIES,
            Self::FsCoordOrigin => Origin::ENTRIES,
            Self::FsCoordPixelCenter => PixelCenter::ENTRIES,
            Self::NextShader => names::NextStage::ENTRIES,
            _ => &[],
        }
    }
}

impl Primitive {
    /// How many vertices a geometry shader sees of one.
    pub fn vertices(self) -> u16 {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineLoop | Self::LineStrip => 2,
            Self::LinesAdjacency | Self::LineStripAdjacency | Self::Quads | Self::QuadStrip => 4,
            Self::TrianglesAdjacency | Self::TriangleStripAdjacency => 6,
            _ => 3,
        }
    }
}

impl DataType {
    /// Whether a value takes two words.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Float64 | Self::Uint64 | Self::Int64)
    }
}

impl Stage {
    /// Whether registers of `file` have a first index, which picks a vertex and is not declared.
    pub fn has_vertex_index(self, file: File) -> bool {
        match self {
            Self::Geometry | Self::TessEvaluation => file == File::Input,
            Self::TessControl => matches!(file, File::Input | File::Output),
            _ => false,
        }
    }
}
