//! A shader, as both text and tokens describe it. It holds just what text can say.

use super::{
    DataType, Dialect, File, Format, Interpolation, Location, MemoryType, Opcode, PropertyName, ReturnType, Semantic,
    Stage, Target,
};
use crate::source::Span;
use alloc::vec::Vec;

/// One shader. Every name in it exists in its dialect.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    /// The dialect that it was read in.
    pub dialect: Dialect,
    /// Its stage. An excerpt counts as a fragment shader.
    pub stage: Stage,
    /// Where its stage is named. An excerpt has no such place.
    pub header: Option<Span>,
    /// The statements that were understood, in order.
    pub statements: Vec<Statement>,
    /// The source of each statement, without the number before an instruction: bytes of text, or words of tokens.
    pub spans: Vec<Span>,
    /// The statements that were not understood.
    pub gaps: Vec<Gap>,
    /// The operands of all instructions.
    pub(super) operands: Vec<Operand>,
}

/// One line of a shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statement {
    /// `PROPERTY`.
    Property(Property),
    /// `DCL`.
    Declaration(Declaration),
    /// `IMM`. Immediates are numbered in order, from 0.
    Immediate(Immediate),
    /// An instruction. Labels count instructions only, from 0.
    Instruction(Instruction),
}

/// A statement that was left out because it is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// Its source.
    pub span: Span,
    /// Its opcode, if it is an instruction and was read that far.
    pub opcode: Option<Opcode>,
    /// Whether it may have declared a register.
    pub may_declare: bool,
}

/// A setting of the whole shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    /// Which one.
    pub name: PropertyName,
    /// Its value, as the dialect numbers it.
    pub value: u32,
}

/// A range of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// Their file.
    pub file: File,
    /// The first index.
    pub first: u16,
    /// The last index, which is not below the first.
    pub last: u16,
    /// The `b` of `CONST[b][i]`.
    pub dimension: Option<u16>,
    /// The components in use.
    pub mask: Mask,
    /// `ARRAY(n)`.
    pub array: Option<u16>,
    /// `LOCAL`.
    pub local: bool,
    /// `INVARIANT`.
    pub invariant: bool,
    /// What they stand for.
    pub semantic: Option<SemanticUse>,
    /// How they are interpolated.
    pub interpolate: Option<Interpolate>,
    /// What only their file has.
    pub resource: Resource,
}

/// A semantic with its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemanticUse {
    /// The semantic.
    pub name: Semantic,
    /// The `n` of `GENERIC[n]`.
    pub index: u16,
    /// The vertex stream of each component.
    pub streams: [u8; 4],
}

/// How an input is interpolated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interpolate {
    /// By what rule.
    pub mode: Interpolation,
    /// Where in the pixel.
    pub location: Location,
    /// The components that wrap round, as `CYLWRAP_` lists them.
    pub wrap: Mask,
}

/// The part of a declaration that depends on its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// For the other files.
    None,
    /// For `IMAGE`.
    Image {
        /// Its shape.
        target: Target,
        /// Its texels.
        format: Format,
        /// `WR`.
        writable: bool,
        /// `RAW`.
        raw: bool,
    },
    /// For `SVIEW`.
    View {
        /// Its shape.
        target: Target,
        /// The type of each component.
        types: [ReturnType; 4],
    },
    /// For `BUFFER`.
    Buffer {
        /// `ATOMIC`.
        atomic: bool,
    },
    /// For `MEMORY`.
    Memory(MemoryType),
}

/// Four words of constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Immediate {
    /// How they are written.
    pub data_type: DataType,
    /// Their bits. A 64-bit value has its low word first.
    pub words: [u32; 4],
}

/// One instruction. Its operands are in the shader: see [`Shader::destinations`] and [`Shader::sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// `_SAT`.
    pub saturate: bool,
    /// `_PRECISE`.
    pub precise: bool,
    /// `(!PRED[0].xyzw)`.
    pub predicate: Option<Predicate>,
    /// `:N`.
    pub label: Option<u32>,
    /// The target, if the opcode has a texture token; `UNKNOWN` for the `SAMPLE` family.
    pub target: Option<Target>,
    /// The memory token.
    pub memory: Option<Memory>,
    pub(super) offset_count: u8,
    pub(super) first_operand: u32,
}

/// The condition on an instruction's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    /// The `PRED` register.
    pub index: i16,
    /// Which of its components decides each of the destination's.
    pub swizzle: Swizzle,
    /// `!`.
    pub negate: bool,
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// One bit for each [`Qualifier`](super::Qualifier).
    pub qualifiers: u8,
    /// The image's shape; `BUFFER` where the text gives none.
    pub target: Target,
    /// The image's texels.
    pub format: Format,
}

/// A register that an instruction writes or reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Its file.
    pub file: File,
    /// The last pair of brackets.
    pub index: Index,
    /// The first of two pairs of brackets.
    pub dimension: Option<Index>,
    /// The components written. A source has all.
    pub mask: Mask,
    /// The components read. A destination has `xyzw`, and a texel offset has `w` last.
    pub swizzle: Swizzle,
    /// `-`, applied after `absolute`.
    pub negate: bool,
    /// `|…|`.
    pub absolute: bool,
}

/// What stands in a pair of brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    /// The constant part.
    pub offset: i16,
    /// The register that is added to it.
    pub indirect: Option<Indirect>,
}

/// One component of a register, used as an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indirect {
    /// The register's file.
    pub file: File,
    /// The register.
    pub index: i16,
    /// The component, from 0 for `x`.
    pub component: u8,
    /// The declared `ARRAY` that the access stays in, or 0.
    pub array: u16,
}

/// A set of components; `x` is bit 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(pub u8);

/// A choice of component for each of four places, two bits each; the first is lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub u8);

impl Mask {
    /// `xyzw`.
    pub const ALL: Self = Self(0xf);

    /// Whether it has a component, from 0 for `x`.
    pub fn has(self, component: usize) -> bool {
        self.0 >> component & 1 == 1
    }

    /// Its components, in order.
    pub fn components(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |&component| self.has(component))
    }
}

impl Swizzle {
    /// `xyzw`.
    pub const IDENTITY: Self = Self(0b11_10_01_00);

    /// The three places of a texel offset, with `w` in the fourth.
    pub(super) fn of_offset(places: u8) -> Self {
        Self(places | 0b11 << 6)
    }

    /// The component that is read at a place, both from 0 for `x`.
    pub fn component(self, place: usize) -> usize {
        usize::from(self.0 >> (2 * place) & 3)
    }
}

impl Memory {
    /// What an opcode with a memory token has where the text says nothing.
    pub const PLAIN: Self = Self { qualifiers: 0, target: Target::Buffer, format: Format::NONE };
}

impl Instruction {
    /// The opcode with nothing optional. Its operands are those that the shader gets next.
    #[inline]
    pub(super) fn new(opcode: Opcode, shader: &Shader) -> Self {
        let target = opcode.has_texture_token().then_some(Target::Unknown);
        let memory = opcode.has_memory_token(shader.dialect).then_some(Memory::PLAIN);
        let (saturate, precise, predicate, label, offset_count) = Default::default();
        let first_operand = shader.operands.len() as u32;
        Self { opcode, saturate, precise, predicate, label, target, memory, offset_count, first_operand }
    }
}

impl Operand {
    /// A whole register, as it is.
    #[inline]
    pub(super) fn new(file: File, index: Index) -> Self {
        let (mask, swizzle) = (Mask::ALL, Swizzle::IDENTITY);
        Self { file, index, dimension: None, mask, swizzle, negate: false, absolute: false }
    }
}

impl Declaration {
    /// Registers with no attribute.
    pub(super) fn new(file: File, first: u16, last: u16) -> Self {
        let resource = match file {
            File::Image => {
                Resource::Image { target: Target::Buffer, format: Format::NONE, writable: false, raw: false }
            }
            File::SamplerView => Resource::View { target: Target::Buffer, types: [ReturnType::Unorm; 4] },
            File::Buffer => Resource::Buffer { atomic: false },
            File::Memory => Resource::Memory(MemoryType::Global),
            _ => Resource::None,
        };
        let (dimension, array, local, invariant, semantic, interpolate) = Default::default();
        Self { file, first, last, dimension, mask: Mask::ALL, array, local, invariant, semantic, interpolate, resource }
    }

    /// Whether, in a tessellation shader, it belongs to the whole patch and so has no vertex index.
    pub fn is_per_patch(&self) -> bool {
        use Semantic::{Patch, PrimitiveId, TessInner, TessOuter};
        self.semantic.is_some_and(|semantic| matches!(semantic.name, Patch | TessInner | TessOuter | PrimitiveId))
    }
}

impl Shader {
    pub(super) fn new(dialect: Dialect, stage: Stage) -> Self {
        let (header, statements, spans, gaps, operands) = Default::default();
        Self { dialect, stage, header, statements, spans, gaps, operands }
    }

    /// Sizes the lists of a shader that is still empty.
    #[inline]
    pub(super) fn make_room(&mut self, statements: usize, operands: usize) {
        (self.statements, self.spans) = (Vec::with_capacity(statements), Vec::with_capacity(statements));
        self.operands = Vec::with_capacity(operands);
    }

    /// An instruction's destinations, sources and texel offsets, in that order.
    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Operand] {
        let shape = instruction.opcode.shape();
        let count = shape.destinations + shape.sources + instruction.offset_count;
        &self.operands[instruction.first_operand as usize..][..count.into()]
    }

    /// The registers that an instruction writes.
    #[inline]
    pub fn destinations(&self, instruction: &Instruction) -> &[Operand] {
        &self.operands(instruction)[..instruction.opcode.shape().destinations.into()]
    }

    /// The registers that an instruction reads.
    #[inline]
    pub fn sources(&self, instruction: &Instruction) -> &[Operand] {
        let shape = instruction.opcode.shape();
        &self.operands(instruction)[shape.destinations.into()..][..shape.sources.into()]
    }

    /// The texel offsets of a texture instruction.
    #[inline]
    pub fn offsets(&self, instruction: &Instruction) -> &[Operand] {
        let operands = self.operands(instruction);
        &operands[operands.len() - usize::from(instruction.offset_count)..]
    }

    /// The instructions, each with its source.
    pub fn instructions(&self) -> impl Iterator<Item = (&Instruction, Span)> {
        self.statements.iter().zip(&self.spans).filter_map(|(statement, &span)| match statement {
            Statement::Instruction(instruction) => Some((instruction, span)),
            _ => None,
        })
    }

    /// The declarations, each with its source.
    pub fn declarations(&self) -> impl Iterator<Item = (&Declaration, Span)> {
        self.statements.iter().zip(&self.spans).filter_map(|(statement, &span)| match statement {
            Statement::Declaration(declaration) => Some((declaration, span)),
            _ => None,
        })
    }

    /// The immediates, from `IMM[0]` on.
    pub fn immediates(&self) -> impl Iterator<Item = &Immediate> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Immediate(immediate) => Some(immediate),
            _ => None,
        })
    }

    /// The value that a property is last given.
    pub fn property(&self, name: PropertyName) -> Option<u32> {
        self.statements.iter().rev().find_map(|statement| match statement {
            Statement::Property(property) if property.name == name => Some(property.value),
            _ => None,
        })
    }
}
