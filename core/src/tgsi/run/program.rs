//! A shader as its tokens have it, with its declarations ready to look up.

use super::limits::{MAX_INTERFACE_REGISTERS, MAX_UNITS};
use crate::{
    kernel::raster,
    source::{Diagnostic, Span},
    tgsi::{
        Declaration, File, Interpolation, Opcode, PropertyName, Resource, Semantic, Shader, Stage, Target, Vocabulary,
        decode, encode,
    },
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::{fmt, ops::RangeInclusive};

/// One register of four components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register {
    /// Its file.
    pub file: File,
    /// For a constant, its buffer; else 0.
    pub buffer: u32,
    /// Its index.
    pub index: u32,
}

impl Register {
    /// A register outside any buffer but the first.
    pub fn new(file: File, index: u32) -> Self {
        Self { file, buffer: 0, index }
    }

    /// The register for an operand's index, if that is within the limits.
    pub(super) fn checked(file: File, index: i16) -> Result<Self, String> {
        let checked = u32::try_from(index).ok().filter(|&index| limit(file).is_none_or(|limit| index < limit));
        checked.map(|index| Self::new(file, index)).ok_or_else(|| out_of_limits(file, index.into()))
    }

    pub(super) fn component_name(self, component: usize) -> String {
        format!("{self}.{}", &"xyzw"[component..=component])
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file {
            File::Constant => write!(out, "CONST[{}][{}]", self.buffer, self.index),
            file => write!(out, "{}[{}]", file.name(), self.index),
        }
    }
}

impl serde::Serialize for Register {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The registers of files that have a limit are listed one by one.
pub(super) fn limit(file: File) -> Option<u32> {
    match file {
        File::Input | File::Output | File::SystemValue => Some(MAX_INTERFACE_REGISTERS),
        File::Sampler | File::SamplerView | File::Image | File::Buffer | File::Memory => Some(MAX_UNITS),
        _ => None,
    }
}

fn out_of_limits(file: File, index: i32) -> String {
    match limit(file) {
        Some(limit) => format!("`{}[{index}]` cannot be run: the limit is 0 to {}", file.name(), limit - 1),
        None => format!("`{}[{index}]` has a negative index", file.name()),
    }
}

/// The number of a buffer of constants or of counters, if it is within the limit.
pub(super) fn checked_buffer(file: File, number: i32) -> Result<u32, String> {
    let unit = u32::try_from(number).ok().filter(|&unit| unit < MAX_UNITS);
    unit.ok_or_else(|| {
        format!("buffer {number} of `{}` cannot be run: the limit is 0 to {}", file.name(), MAX_UNITS - 1)
    })
}

/// A vertex, fragment or compute shader, decoded from its own tokens.
#[derive(Clone, Debug)]
pub struct Program {
    shader: Shader,
    immediates: Vec<[u32; 4]>,
    declared: BTreeMap<Register, (Declaration, Span)>,
    /// The registers of each `ARRAY`, and under 0 those of the whole file.
    reaches: BTreeMap<(File, u16), RangeInclusive<u32>>,
    /// How many constants or counters each of their buffers is declared to have, and where.
    lengths: BTreeMap<(File, u32), (u32, Span)>,
}

impl Program {
    /// Encodes a shader and decodes it again, so that what runs is what a driver would get. Spans stay as they are.
    pub fn new(source: &Shader) -> Result<Self, Diagnostic> {
        let refuse = |span, message: &str| Err(Diagnostic::error(span, message));
        let Some(header) = source.header else {
            let first = source.spans.first().copied().unwrap_or_default();
            return refuse(first, "this is an excerpt: to run it, start it with `VERT`, `FRAG` or `COMP`");
        };
        match source.stage {
            Stage::Vertex | Stage::Fragment | Stage::Compute => {}
            Stage::Geometry => return refuse(header, "geometry shaders (`GEOM`) cannot be run"),
            other => return refuse(header, &format!("tessellation shaders (`{}`) cannot be run", other.name())),
        }
        if let Some(gap) = source.gaps.first() {
            return refuse(gap.span, "the shader cannot be run while this statement is at fault");
        }
        let mut shader = decode(&encode(source), source.dialect).value;
        if shader.statements.len() != source.statements.len() {
            return refuse(header, "the shader cannot be run, because its tokens do not decode");
        }
        (shader.header, shader.spans) = (source.header, source.spans.clone());
        let immediates: Vec<_> = shader.immediates().map(|immediate| immediate.words).collect();
        let last_immediate = (immediates.len() as u32).checked_sub(1);
        let reaches = last_immediate.map(|last| ((File::Immediate, 0), 0..=last)).into_iter().collect();
        let declarations: Vec<_> = shader.declarations().map(|(&declaration, span)| (declaration, span)).collect();
        let mut program = Self { shader, immediates, declared: BTreeMap::new(), reaches, lengths: BTreeMap::new() };
        for (declaration, span) in declarations {
            program.declare(declaration, span).map_err(|message| Diagnostic::error(span, message))?;
        }
        Ok(program)
    }

    fn declare(&mut self, declaration: Declaration, span: Span) -> Result<(), String> {
        let (file, first, last) = (declaration.file, u32::from(declaration.first), u32::from(declaration.last));
        match limit(file) {
            Some(limit) if last >= limit => return Err(out_of_limits(file, declaration.last.into())),
            Some(_) => self.declared.extend((first..=last).map(|at| (Register::new(file, at), (declaration, span)))),
            None if matches!(file, File::Constant | File::HardwareAtomic) => {
                let buffer = checked_buffer(file, declaration.dimension.unwrap_or(0).into())?;
                let (length, _) = self.lengths.entry((file, buffer)).or_insert((0, span));
                *length = (last + 1).max(*length);
            }
            None => {}
        }
        let whole = self.reaches.entry((file, 0)).or_insert(first..=last);
        *whole = first.min(*whole.start())..=last.max(*whole.end());
        self.reaches.extend(declaration.array.filter(|&array| array != 0).map(|array| ((file, array), first..=last)));
        Ok(())
    }

    /// The decoded shader.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.shader.stage
    }

    pub(super) fn header(&self) -> Span {
        self.shader.header.unwrap_or_default()
    }

    pub(super) fn uses(&self, is_wanted: impl Fn(Opcode) -> bool) -> bool {
        self.shader.instructions().any(|(instruction, _)| is_wanted(instruction.opcode))
    }

    pub(super) fn immediate(&self, index: u32) -> Option<[u32; 4]> {
        self.immediates.get(index as usize).copied()
    }

    /// The size of a workgroup, if the shader fixes it.
    pub(super) fn fixed_block(&self) -> Option<[u32; 3]> {
        use PropertyName::{CsFixedBlockDepth, CsFixedBlockHeight, CsFixedBlockWidth};
        let sides = [CsFixedBlockWidth, CsFixedBlockHeight, CsFixedBlockDepth];
        let sides = sides.map(|side| self.shader.property(side).unwrap_or(0));
        (sides != [0; 3]).then(|| sides.map(|side| side.max(1)))
    }

    /// The registers that an indirect index can reach, given its `ARRAY` or 0.
    pub(super) fn reach(&self, file: File, array: u16) -> Option<RangeInclusive<u32>> {
        self.reaches.get(&(file, array)).or_else(|| self.reaches.get(&(file, 0))).cloned()
    }

    /// The declared buffers of constants or counters; for other files, the declared registers.
    pub(super) fn units(&self, file: File) -> Vec<u32> {
        let buffers = self.lengths.range((file, 0)..(file, MAX_UNITS)).map(|(&(_, buffer), _)| buffer);
        buffers.chain(self.registers(file).map(|register| register.index)).collect()
    }

    /// How many constants or counters a buffer is declared to have, and where.
    pub(super) fn length(&self, file: File, buffer: u32) -> (u32, Span) {
        self.lengths.get(&(file, buffer)).copied().unwrap_or((0, self.header()))
    }

    /// The declared registers of a file that has a limit.
    pub(super) fn registers(&self, file: File) -> impl Iterator<Item = Register> {
        self.declared.range(Register::new(file, 0)..Register::new(file, u32::MAX)).map(|(&register, _)| register)
    }

    pub(super) fn declaration(&self, register: Register) -> Option<&(Declaration, Span)> {
        self.declared.get(&register)
    }

    /// Where a register is declared, or else the header.
    pub(super) fn span_of(&self, register: Register) -> Span {
        self.declaration(register).map_or(self.header(), |&(_, span)| span)
    }

    /// A register's semantic and its index, which rises along a declared range.
    pub(super) fn semantic(&self, register: Register) -> Option<(Semantic, u32)> {
        let (declaration, _) = self.declaration(register)?;
        let semantic = declaration.semantic?;
        Some((semantic.name, u32::from(semantic.index) + register.index - u32::from(declaration.first)))
    }

    pub(super) fn find(&self, file: File, semantic: Semantic, index: u32) -> Option<Register> {
        self.registers(file).find(|&register| self.semantic(register) == Some((semantic, index)))
    }

    /// The declared target of a view or image.
    pub(super) fn target(&self, register: Register) -> Option<Target> {
        match self.declaration(register)?.0.resource {
            Resource::View { target, .. } | Resource::Image { target, .. } => Some(target),
            _ => None,
        }
    }

    /// An input that names no mode has `CONSTANT` in its tokens. Flat shading is off, so `COLOR` is in perspective.
    pub(super) fn interpolation(&self, input: Register) -> raster::Interpolation {
        match self.declaration(input).map(|(declaration, _)| declaration.interpolate.map(|how| how.mode)) {
            Some(None | Some(Interpolation::Constant)) => raster::Interpolation::Flat,
            Some(Some(Interpolation::Linear)) => raster::Interpolation::Linear,
            _ => raster::Interpolation::Perspective,
        }
    }
}
