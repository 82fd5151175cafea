//! From tokens to a [`Shader`]. Spans here count words.

use super::{
    encode::encode_with,
    layout::{
        self, HEADER_WORDS, Layout, destination, dimension, immediate, indirect, offset, predicate, property, source,
    },
};
use crate::{
    bits::Field,
    source::{Diagnostic, Diagnostics, Parsed, Span},
    tgsi::*,
};
use alloc::{format, string::String, vec::Vec};

/// What a word of a statement is. An operand's number counts destinations, sources and then texel offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tgsi) enum Token {
    Header,
    Processor,
    Declaration,
    Range,
    DeclaredDimension,
    Interpolate,
    Semantic,
    Image,
    View,
    Array,
    Immediate,
    Value(DataType, u8),
    Property,
    PropertyValue(Option<PropertyName>),
    Instruction,
    Predicate,
    Label,
    Texture,
    Offset(u8),
    Memory,
    Destination(u8),
    Source(u8),
    Indirect(u8),
    Dimension(u8),
    DimensionIndirect(u8),
    /// The first word of no known kind of statement, or a word that nothing announced.
    Unknown,
}

/// Decodes as much of a token stream as it can. Each span, of a statement or a problem, is a range of words.
///
/// Bits that text cannot express are left out of the shader, with a warning.
pub fn decode(words: &[u32], dialect: Dialect) -> Parsed<Shader> {
    let mut reader = Reader::new(words, 0, dialect, Stage::Fragment);
    let mut diagnostics = Diagnostics::default();
    reader.header(&mut diagnostics);
    reader.shader.make_room(words.len() / 3, words.len() * 3 / 4);
    while reader.at < reader.words.len() {
        reader.next_statement(&mut diagnostics);
    }
    report_lost_bits(&reader.shader, words, &mut diagnostics);
    diagnostics.sort();
    Parsed { value: reader.shader, diagnostics }
}

/// What each word of one statement is, as the decoder itself takes it.
pub(in crate::tgsi) fn trace(statement: &[u32], dialect: Dialect, stage: Stage) -> Vec<Token> {
    let mut reader = Reader::new(statement, 0, dialect, stage);
    reader.trace = Some(Vec::new());
    reader.statement();
    let mut tokens = reader.trace.unwrap_or_default();
    tokens.resize(statement.len(), Token::Unknown);
    tokens
}

/// A shader holds only what text can say, so whatever encodes differently was lost.
fn report_lost_bits(shader: &Shader, words: &[u32], diagnostics: &mut Diagnostics) {
    if shader.header.is_none() || (shader.gaps.is_empty() && encode(shader) == words) {
        return;
    }
    let mut starts = Vec::new();
    let again = encode_with(shader, |start| starts.push(start));
    starts.push(again.len());
    let processor = (Span::new(1, 2), &again[1..2]);
    let statements = shader.spans.iter().zip(starts.windows(2)).map(|(&span, ends)| (span, &again[ends[0]..ends[1]]));
    diagnostics.sort();
    let faults = diagnostics.len();
    for (span, again) in core::iter::once(processor).chain(statements) {
        let Some((at, (was, is))) = span.range().zip(words[span.range()].iter().zip(again)).find(|(_, (a, b))| a != b)
        else {
            continue;
        };
        if diagnostics[..faults].binary_search_by_key(&(at as u32), |fault| fault.span.start).is_err() {
            let message = format!("word {at} (`{was:08x}`): text cannot express this token");
            let note = format!("printed and assembled again, it becomes `{is:08x}`");
            diagnostics.push(Diagnostic::warning(Span::new(at, at + 1), message).with_note(note));
        }
    }
}

struct Reader<'a> {
    words: &'a [u32],
    /// The next word. It runs past the end where a statement is cut off.
    at: usize,
    layout: &'static Layout,
    shader: Shader,
    /// The first fault of the current statement, which is read to its end all the same.
    fault: Option<Diagnostic>,
    trace: Option<Vec<Token>>,
}

impl<'a> Reader<'a> {
    fn new(words: &'a [u32], at: usize, dialect: Dialect, stage: Stage) -> Self {
        Self { words, at, layout: Layout::of(dialect), shader: Shader::new(dialect, stage), fault: None, trace: None }
    }

    #[inline]
    fn take(&mut self, token: Token) -> u32 {
        if let Some(trace) = &mut self.trace {
            trace.push(token);
        }
        self.at += 1;
        self.words.get(self.at - 1).copied().unwrap_or_default()
    }

    #[cold]
    fn error(&self, at: usize, problem: String) -> Diagnostic {
        let word = self.words.get(at).copied().unwrap_or_default();
        Diagnostic::error(Span::new(at, at + 1), format!("word {at} (`{word:08x}`): {problem}"))
    }

    /// Blames the word that was taken last.
    #[cold]
    fn fail(&mut self, problem: String) {
        if self.fault.is_none() && self.at <= self.words.len() {
            self.fault = Some(self.error(self.at - 1, problem));
        }
    }

    #[cold]
    fn fail_unknown(&mut self, field: Field, word: u32, what: &str) {
        let dialect = self.shader.dialect;
        self.fail(format!("`{}` is {}, which is no {what} in `{dialect}`", field.name, field.get(word)));
    }

    #[inline]
    fn name<V: Vocabulary>(&mut self, field: Field, word: u32) -> V {
        V::from_number(field.get(word), self.shader.dialect).unwrap_or_else(|| {
            self.fail_unknown(field, word, V::WHAT);
            V::ALL[0]
        })
    }

    fn format(&mut self, field: Field, word: u32) -> Format {
        Format::from_number(field.get(word), self.shader.dialect).unwrap_or_else(|| {
            self.fail_unknown(field, word, "format");
            Format::NONE
        })
    }

    fn header(&mut self, diagnostics: &mut Diagnostics) {
        let (header, processor) = (self.take(Token::Header), self.take(Token::Processor));
        let Some(found) = self.words.len().checked_sub(HEADER_WORDS) else {
            let message = "the stream is cut off: a shader starts with a header token and a processor token";
            return diagnostics.push(Diagnostic::error(Span::new(0, self.words.len()), message));
        };
        self.shader.stage = self.name(layout::PROCESSOR, processor);
        self.shader.header = Some(Span::new(1, 2));
        diagnostics.extend(self.fault.take());
        let (size, body) = (layout::HEADER_SIZE.get(header), layout::BODY_SIZE.get(header) as usize);
        if size as usize != HEADER_WORDS {
            let error = self.error(0, format!("`HeaderSize` is {size}, but a header has 2 words"));
            let swapped = layout::HEADER_SIZE.get(header.swap_bytes()) as usize == HEADER_WORDS;
            diagnostics.push(if swapped { error.with_note("its bytes may be in the wrong order") } else { error });
        } else if body > found {
            diagnostics.push(self.error(0, format!("`BodySize` is {body}, but the stream is cut off after {found}")));
        } else if body < found {
            let end = HEADER_WORDS + body;
            let error = self.error(end, format!("this is past the end of the shader, whose `BodySize` is {body}"));
            diagnostics.push(error.with_label(Span::new(0, 1), "the header"));
            self.words = &self.words[..end];
        }
    }

    #[inline]
    fn next_statement(&mut self, diagnostics: &mut Diagnostics) {
        let start = self.at;
        let (statement, announced) = self.statement();
        if self.fault.is_some() || self.at - start != announced || self.at > self.words.len() {
            return self.faulty_statement(statement, Span::new(start, start + announced), diagnostics);
        }
        self.shader.statements.extend(statement);
        self.shader.spans.push(Span::new(start, self.at));
    }

    #[cold]
    fn faulty_statement(&mut self, statement: Option<Statement>, announced: Span, diagnostics: &mut Diagnostics) {
        let (start, len) = (announced.start as usize, self.words.len());
        let fault = self.fault.take();
        if fault.is_none() && self.at <= len {
            // Mesa goes by the flags too, so the statement stands.
            let problem = format!(
                "`NrTokens` makes it {} words long, but its fields make it {}",
                announced.len(),
                self.at - start
            );
            diagnostics.push(self.error(start, problem));
            self.shader.statements.extend(statement);
            return self.shader.spans.push(Span::new(start, self.at));
        }
        let cut_off = || self.error(start, format!("the stream is cut off {} words into this statement", len - start));
        diagnostics.push(fault.unwrap_or_else(cut_off));
        self.at = (announced.end as usize).clamp(start + 1, len);
        let opcode = match statement {
            Some(Statement::Instruction(instruction)) => Some(instruction.opcode),
            _ => None,
        };
        let may_declare = layout::TYPE.get(self.words[start]) != layout::instruction::TYPE;
        self.shader.gaps.push(Gap { span: Span::new(start, self.at), opcode, may_declare });
    }

    /// Reads one statement, and returns it with the number of words that its `NrTokens` stands for.
    #[inline]
    fn statement(&mut self) -> (Option<Statement>, usize) {
        let head = self.words.get(self.at).copied().unwrap_or_default();
        let (statement, announced) = match layout::TYPE.get(head) {
            layout::instruction::TYPE => (Statement::Instruction(self.instruction()), self.layout.count.get(head) + 1),
            layout::declaration::TYPE => {
                (Statement::Declaration(self.declaration()), layout::declaration::COUNT.get(head))
            }
            immediate::TYPE => (Statement::Immediate(self.immediate()), immediate::COUNT.get(head)),
            property::TYPE => (Statement::Property(self.property()), property::COUNT.get(head)),
            _ => {
                self.take(Token::Unknown);
                self.fail_unknown(layout::TYPE, head, "kind of statement");
                return (None, 1);
            }
        };
        (Some(statement), announced as usize)
    }

    fn property(&mut self) -> Property {
        let head = self.take(Token::Property);
        let name = self.name(property::NAME, head);
        let value = self.take(Token::PropertyValue(self.fault.is_none().then_some(name)));
        Property { name, value }
    }

    fn immediate(&mut self) -> Immediate {
        let head = self.take(Token::Immediate);
        let data_type = self.name(immediate::DATA_TYPE, head);
        let count = immediate::COUNT.get(head);
        if !(2..=5).contains(&count) {
            self.fail(format!("`NrTokens` is {count}, but an immediate has this token and 1 to 4 more"));
        }
        let mut words = [0; 4];
        for (at, word) in words.iter_mut().enumerate().take(count.saturating_sub(1) as usize) {
            *word = self.take(Token::Value(data_type, at as u8));
        }
        Immediate { data_type, words }
    }

    fn declaration(&mut self) -> Declaration {
        use layout::declaration::*;
        let head = self.take(Token::Declaration);
        let has = |flag: Field| flag.get(head) == 1;
        let file = self.name(FILE, head);
        let range = self.take(Token::Range);
        let mut it = Declaration::new(file, FIRST.get(range) as u16, LAST.get(range) as u16);
        if it.first > it.last {
            self.fail(format!("the range {}..{} runs backwards", it.first, it.last));
        }
        it.mask = Mask(MASK.get(head) as u8);
        it.invariant = has(INVARIANT);
        let dimension = has(DIMENSION).then(|| INDEX_2D.get(self.take(Token::DeclaredDimension)) as u16);
        it.dimension = dimension.filter(|_| !self.shader.stage.has_vertex_index(file));
        let interpolate = has(INTERPOLATE).then(|| {
            let word = self.take(Token::Interpolate);
            let wrap = Mask(self.layout.wrap.get(word) as u8);
            Interpolate { mode: self.name(MODE, word), location: self.name(LOCATION, word), wrap }
        });
        let semantic = has(SEMANTIC).then(|| {
            let word = self.take(Token::Semantic);
            let streams = self.layout.streams.map(|stream| stream.get(word) as u8);
            SemanticUse { name: self.name(NAME, word), index: NAME_INDEX.get(word) as u16, streams }
        });
        match &mut it.resource {
            Resource::None => (it.local, it.semantic) = (has(LOCAL), semantic),
            Resource::Image { target, format, writable, raw } => {
                let word = self.take(Token::Image);
                (*target, *format) = (self.name(RESOURCE, word), self.format(FORMAT, word));
                (*writable, *raw) = (WRITABLE.get(word) == 1, RAW.get(word) == 1);
            }
            Resource::View { target, types } => {
                let word = self.take(Token::View);
                (*target, *types) = (self.name(RESOURCE, word), RETURN_TYPES.map(|field| self.name(field, word)));
            }
            Resource::Buffer { atomic } => *atomic = has(ATOMIC),
            Resource::Memory(kind) => {
                *kind =
                    MemoryType::from_number(self.layout.memory_type.get(head), self.shader.dialect).unwrap_or(*kind);
            }
        }
        // With no semantic before it, the word `COLOR` would be read as one.
        let awaits_semantic = it.semantic.is_none() && it.resource == Resource::None;
        it.interpolate = interpolate.filter(|found| found.mode != Interpolation::Color || !awaits_semantic);
        it.array = has(ARRAY).then(|| ARRAY_ID.get(self.take(Token::Array)) as u16);
        it
    }

    #[inline]
    fn instruction(&mut self) -> Instruction {
        let (layout, head) = (self.layout, self.take(Token::Instruction));
        let opcode: Opcode = self.name(layout.opcode, head);
        let (destinations, sources) = (layout.destinations.get(head) as u8, layout.sources.get(head) as u8);
        let shape = opcode.shape();
        if (destinations, sources) != (shape.destinations, shape.sources) {
            self.fail(format!(
                "`{opcode}` takes {shape}, but `NumDstRegs` is {destinations} and `NumSrcRegs` {sources}"
            ));
        }
        let mut it = Instruction::new(opcode, &self.shader);
        (it.saturate, it.precise) = (layout.saturate.get(head) == 1, layout.precise.get(head) == 1);
        let flags = layout.has_predicate.mask()
            | layout.has_label.mask()
            | layout.has_texture.mask()
            | layout.has_memory.mask();
        let offsets = if head & flags != 0 { self.extensions(head, &mut it) } else { Vec::new() };
        for number in 0..destinations {
            use destination::*;
            let word = self.take(Token::Destination(number));
            let mut operand = self.register(word, [FILE, INDEX, INDIRECT, DIMENSION], number);
            operand.mask = Mask(MASK.get(word) as u8);
            self.shader.operands.push(operand);
        }
        for number in destinations..destinations + sources {
            use source::*;
            let word = self.take(Token::Source(number));
            let mut operand = self.register(word, [FILE, INDEX, INDIRECT, DIMENSION], number);
            operand.swizzle = Swizzle(SWIZZLE.get(word) as u8);
            (operand.absolute, operand.negate) = (ABSOLUTE.get(word) == 1, NEGATE.get(word) == 1);
            self.shader.operands.push(operand);
        }
        if it.offset_count > 0 {
            self.shader.operands.extend(offsets);
        }
        it
    }

    /// Reads the tokens between an instruction's first and its operands, and returns its texel offsets.
    fn extensions(&mut self, head: u32, it: &mut Instruction) -> Vec<Operand> {
        use layout::instruction::*;
        let (layout, mut offsets) = (self.layout, Vec::new());
        if layout.has_predicate.get(head) == 1 {
            let word = self.take(Token::Predicate);
            let (index, swizzle) = (predicate::INDEX.get(word) as i16, Swizzle(predicate::SWIZZLE.get(word) as u8));
            it.predicate = Some(Predicate { index, swizzle, negate: predicate::NEGATE.get(word) == 1 });
        }
        if layout.has_label.get(head) == 1 {
            it.label = Some(LABEL.get(self.take(Token::Label))).filter(|_| it.opcode.takes_label());
        }
        if layout.has_texture.get(head) == 1 {
            let word = self.take(Token::Texture);
            let (target, count) = (self.name(TARGET, word), OFFSETS.get(word) as u8);
            if count > MAX_TEXEL_OFFSETS {
                self.fail(format!("`NumOffsets` is {count}, but the limit is {MAX_TEXEL_OFFSETS}"));
            }
            let first = (layout.destinations.get(head) + layout.sources.get(head)) as u8;
            offsets.extend((first..first + count).map(|number| {
                let word = self.take(Token::Offset(number));
                let index = Index { offset: offset::INDEX.get(word) as i16, indirect: None };
                let swizzle = Swizzle::of_offset(offset::SWIZZLE.get(word) as u8);
                Operand { swizzle, ..Operand::new(self.name(offset::FILE, word), index) }
            }));
            it.offset_count = if it.opcode.has_texture_token() { count } else { 0 };
            it.target = if it.opcode.has_target() { Some(target) } else { it.target };
        }
        if layout.has_memory.get(head) == 1 {
            let word = self.take(Token::Memory);
            let (target, format) = (self.name(layout.memory_target, word), self.format(layout.memory_format, word));
            let memory = Memory { qualifiers: layout.qualifiers.get(word) as u8, target, format };
            if memory != Memory::PLAIN && it.opcode.takes_qualifiers(self.shader.dialect) {
                it.memory = Some(memory);
            }
        }
        offsets
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn register(&mut self, word: u32, [file, index, indirect, dimension]: [Field; 4], number: u8) -> Operand {
        let mut operand = Operand::new(self.name(file, word), Index { offset: index.get(word) as i16, indirect: None });
        if indirect.get(word) == 1 {
            operand.index.indirect = Some(self.indirect(Token::Indirect(number)));
        }
        if dimension.get(word) == 1 {
            operand.dimension = Some(self.dimension(number));
        }
        operand
    }

    fn dimension(&mut self, number: u8) -> Index {
        let word = self.take(Token::Dimension(number));
        if dimension::DIMENSION.get(word) == 1 {
            self.fail("`Dimension` asks for a third index, which no register has".into());
        }
        let indirect = (dimension::INDIRECT.get(word) == 1).then(|| self.indirect(Token::DimensionIndirect(number)));
        Index { offset: dimension::INDEX.get(word) as i16, indirect }
    }

    fn indirect(&mut self, token: Token) -> Indirect {
        use indirect::*;
        let word = self.take(token);
        let (index, component, array) = (INDEX.get(word) as i16, COMPONENT.get(word) as u8, ARRAY_ID.get(word) as u16);
        Indirect { file: self.name(FILE, word), index, component, array }
    }
}
