//! From a [`Shader`] to its tokens.

use super::layout::{self, Layout, destination, dimension, immediate, indirect, offset, predicate, property, source};
use crate::tgsi::{Declaration, Dialect, Format, Index, Instruction, Operand, Resource, Shader, Statement, Vocabulary};
use alloc::vec::Vec;

/// The tokens of a shader, header first.
pub fn encode(shader: &Shader) -> Vec<u32> {
    encode_with(shader, |_| {})
}

/// The same, telling `starts` where each statement begins.
pub(in crate::tgsi) fn encode_with(shader: &Shader, mut starts: impl FnMut(usize)) -> Vec<u32> {
    let words = Vec::with_capacity(shader.operands.len() + 2 * shader.statements.len() + 32);
    let mut encoder = Encoder { words, dialect: shader.dialect, layout: Layout::of(shader.dialect) };
    encoder.words.extend([0, layout::PROCESSOR.put(encoder.number(shader.stage))]);
    for statement in &shader.statements {
        starts(encoder.words.len());
        encoder.statement(shader, statement);
    }
    let mut words = encoder.words;
    let body = words.len() - layout::HEADER_WORDS;
    words[0] = layout::HEADER_SIZE.put(layout::HEADER_WORDS as u32) | layout::BODY_SIZE.put(body as u32);
    words
}

struct Encoder {
    words: Vec<u32>,
    dialect: Dialect,
    layout: &'static Layout,
}

impl Encoder {
    #[inline]
    fn number(&self, name: impl Vocabulary) -> u32 {
        name.number(self.dialect).unwrap_or_default()
    }

    fn format(&self, format: Format) -> u32 {
        format.number(self.dialect).unwrap_or_default()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn statement(&mut self, shader: &Shader, statement: &Statement) {
        match statement {
            Statement::Instruction(instruction) => self.instruction(shader, instruction),
            Statement::Declaration(declaration) => self.declaration(declaration),
            Statement::Immediate(it) => {
                let data_type = immediate::DATA_TYPE.put(self.number(it.data_type));
                self.words.push(immediate::TYPE | immediate::COUNT.put(5) | data_type);
                self.words.extend(it.words);
            }
            Statement::Property(it) => {
                let name = property::NAME.put(self.number(it.name));
                self.words.extend([property::TYPE | property::COUNT.put(2) | name, it.value]);
            }
        }
    }

    fn declaration(&mut self, it: &Declaration) {
        use layout::declaration::*;
        let start = self.words.len();
        let mut head = TYPE
            | FILE.put(self.number(it.file))
            | MASK.put(it.mask.0.into())
            | DIMENSION.put(it.dimension.is_some().into())
            | SEMANTIC.put(it.semantic.is_some().into())
            | INTERPOLATE.put(it.interpolate.is_some().into())
            | INVARIANT.put(it.invariant.into())
            | LOCAL.put(it.local.into())
            | ARRAY.put(it.array.is_some().into());
        self.words.extend([0, FIRST.put(it.first.into()) | LAST.put(it.last.into())]);
        if let Some(dimension) = it.dimension {
            self.words.push(INDEX_2D.put(dimension.into()));
        }
        if let Some(it) = it.interpolate {
            let wrap = self.layout.wrap.put(it.wrap.0.into());
            self.words.push(MODE.put(self.number(it.mode)) | LOCATION.put(self.number(it.location)) | wrap);
        }
        if let Some(it) = it.semantic {
            let streams: u32 = (0..4).map(|at| self.layout.streams[at].put(it.streams[at].into())).sum();
            self.words.push(NAME.put(self.number(it.name)) | NAME_INDEX.put(it.index.into()) | streams);
        }
        match it.resource {
            Resource::None => {}
            Resource::Image { target, format, writable, raw } => {
                let access = RAW.put(raw.into()) | WRITABLE.put(writable.into());
                self.words.push(RESOURCE.put(self.number(target)) | access | FORMAT.put(self.format(format)));
            }
            Resource::View { target, types } => {
                let types: u32 = (0..4).map(|at| RETURN_TYPES[at].put(self.number(types[at]))).sum();
                self.words.push(RESOURCE.put(self.number(target)) | types);
            }
            Resource::Buffer { atomic } => head |= ATOMIC.put(atomic.into()),
            Resource::Memory(kind) => head |= self.layout.memory_type.put(self.number(kind)),
        }
        if let Some(array) = it.array {
            self.words.push(ARRAY_ID.put(array.into()));
        }
        self.words[start] = head | COUNT.put((self.words.len() - start) as u32);
    }

    #[inline]
    fn instruction(&mut self, shader: &Shader, it: &Instruction) {
        let (layout, shape, start) = (self.layout, it.opcode.shape(), self.words.len());
        let mut head = layout::instruction::TYPE
            | self.number(it.opcode) << layout.opcode.lsb
            | u32::from(it.saturate) << layout.saturate.lsb
            | u32::from(it.precise) << layout.precise.lsb
            | u32::from(shape.destinations) << layout.destinations.lsb
            | u32::from(shape.sources) << layout.sources.lsb;
        self.words.push(0);
        if it.predicate.is_some() | it.label.is_some() | it.target.is_some() | it.memory.is_some() {
            head |= self.extensions(shader, it);
        }
        let (destinations, sources) = shader.operands(it).split_at(shape.destinations.into());
        for operand in destinations {
            use destination::*;
            let flags = INDIRECT.put(operand.index.indirect.is_some().into())
                | DIMENSION.put(operand.dimension.is_some().into());
            let register = FILE.put(self.number(operand.file)) | INDEX.put(operand.index.offset as u32);
            self.operand(register | MASK.put(operand.mask.0.into()), flags, operand);
        }
        for operand in &sources[..shape.sources.into()] {
            use source::*;
            let flags = INDIRECT.put(operand.index.indirect.is_some().into())
                | DIMENSION.put(operand.dimension.is_some().into());
            let register = FILE.put(self.number(operand.file)) | INDEX.put(operand.index.offset as u32);
            let signs = ABSOLUTE.put(operand.absolute.into()) | NEGATE.put(operand.negate.into());
            self.operand(register | SWIZZLE.put(operand.swizzle.0.into()) | signs, flags, operand);
        }
        self.words[start] = head | ((self.words.len() - start - 1) as u32) << layout.count.lsb;
    }

    /// Writes the tokens between an instruction's first and its operands, and returns the flags that announce them.
    fn extensions(&mut self, shader: &Shader, it: &Instruction) -> u32 {
        use layout::instruction::*;
        let layout = self.layout;
        if let Some(it) = it.predicate {
            let swizzle = predicate::SWIZZLE.put(it.swizzle.0.into());
            self.words.push(predicate::INDEX.put(it.index as u32) | swizzle | predicate::NEGATE.put(it.negate.into()));
        }
        if let Some(label) = it.label {
            self.words.push(LABEL.put(label));
        }
        if let Some(target) = it.target {
            let return_type = layout.return_type.put(RETURN_TYPE_UNKNOWN);
            self.words.push(TARGET.put(self.number(target)) | OFFSETS.put(it.offset_count.into()) | return_type);
            for it in shader.offsets(it) {
                let register = offset::FILE.put(self.number(it.file)) | offset::INDEX.put(it.index.offset as u32);
                self.words.push(register | offset::SWIZZLE.put(it.swizzle.0.into()));
            }
        }
        if let Some(it) = it.memory {
            let image =
                layout.memory_target.put(self.number(it.target)) | layout.memory_format.put(self.format(it.format));
            self.words.push(layout.qualifiers.put(it.qualifiers.into()) | image);
        }
        layout.has_predicate.put(it.predicate.is_some().into())
            | layout.has_label.put(it.label.is_some().into())
            | layout.has_texture.put(it.target.is_some().into())
            | layout.has_memory.put(it.memory.is_some().into())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn operand(&mut self, register: u32, flags: u32, operand: &Operand) {
        self.words.push(register | flags);
        if flags != 0 {
            self.indices(operand);
        }
    }

    fn indices(&mut self, operand: &Operand) {
        self.indirect(operand.index);
        if let Some(it) = operand.dimension {
            let flag = dimension::INDIRECT.put(it.indirect.is_some().into());
            self.words.push(flag | dimension::INDEX.put(it.offset as u32));
            self.indirect(it);
        }
    }

    fn indirect(&mut self, index: Index) {
        use indirect::*;
        if let Some(it) = index.indirect {
            let register = FILE.put(self.number(it.file)) | INDEX.put(it.index as u32);
            self.words.push(register | COMPONENT.put(it.component.into()) | ARRAY_ID.put(it.array.into()));
        }
    }
}
