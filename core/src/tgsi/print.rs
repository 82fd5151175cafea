//! From a [`Shader`] to text.

use super::*;
use alloc::{string::String, vec::Vec};
use core::fmt::{self, Write};

/// How exact printed text is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// The text assembles back to the same tokens.
    #[default]
    Exact,
    /// As the dialect's `tgsi_dump` prints it: floats are rounded.
    LikeMesa,
}

/// The text of a shader, laid out as Mesa's dumps are.
pub fn print(shader: &Shader, precision: Precision) -> String {
    let round: Round = |printer, value, places| _ = printer.formatted(format_args!("{value:.places$}"));
    print_with(shader, (precision == Precision::LikeMesa).then_some(round))
}

/// [`print`] with [`Precision::Exact`]. A program that needs no more is spared the code that rounds.
pub(super) fn exact_text(shader: &Shader) -> String {
    print_with(shader, None)
}

/// The shortest decimal that reads back as `value`. The standard library does this with far more code to download.
pub(super) fn float_text(value: impl zmij::Float) -> String {
    zmij::Buffer::new().format(value).into()
}

/// `expect` would add the code that prints its error to the page's download.
pub(super) fn ascii_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|_| unreachable!())
}

/// Prints a number with so many decimal places.
type Round = fn(&mut Printer<'_>, f64, usize);

fn print_with(shader: &Shader, like_mesa: Option<Round>) -> String {
    let out = Vec::with_capacity(24 * shader.statements.len() + 16 * shader.operands.len() + 128);
    let mut printer = Printer { out, shader, like_mesa };
    if shader.header.is_some() {
        printer.name(shader.stage).put("\n");
    }
    let (mut instructions, mut immediates, mut depth) = (0, 0, 0);
    for statement in &shader.statements {
        if let Statement::Instruction(Instruction { opcode, .. }) = *statement {
            use Opcode::*;
            depth -= i32::from(matches!(opcode, Else | Endif | Endloop | Endsub));
            printer.spaces(usize::from(instructions < 10) + usize::from(instructions < 100));
            printer.unsigned(instructions).put(": ").spaces(2 * depth.clamp(0, MAX_INDENT) as usize);
            depth += i32::from(matches!(opcode, If | Uif | Else | Bgnloop | Bgnsub));
            instructions += 1;
        }
        printer.statement(statement, immediates).put("\n");
        immediates += u64::from(matches!(statement, Statement::Immediate(_)));
    }
    printer.finish()
}

/// One statement, without an instruction's number. An immediate has the given one.
pub(super) fn statement_text(shader: &Shader, index: usize, immediate_number: usize) -> String {
    let mut printer = Printer { out: Vec::new(), shader, like_mesa: None };
    printer.statement(&shader.statements[index], immediate_number as u64);
    printer.finish()
}

pub(super) fn operand_text(shader: &Shader, operand: &Operand) -> String {
    let mut printer = Printer { out: Vec::new(), shader, like_mesa: None };
    printer.operand(operand);
    printer.finish()
}

const COMPONENTS: [u8; 4] = *b"xyzw";

struct Printer<'a> {
    out: Vec<u8>,
    shader: &'a Shader,
    like_mesa: Option<Round>,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text);
        Ok(())
    }
}

impl Printer<'_> {
    fn finish(self) -> String {
        ascii_string(self.out)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn put(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn put_if(&mut self, wanted: bool, text: &str) -> &mut Self {
        if wanted { self.put(text) } else { self }
    }

    fn formatted(&mut self, arguments: fmt::Arguments<'_>) -> &mut Self {
        _ = self.write_fmt(arguments);
        self
    }

    #[inline]
    fn spaces(&mut self, count: usize) -> &mut Self {
        (0..count).for_each(|_| self.out.push(b' '));
        self
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn name(&mut self, name: impl Vocabulary) -> &mut Self {
        self.put(name.name())
    }

    #[inline]
    fn unsigned(&mut self, number: u64) -> &mut Self {
        if number >= 10 {
            self.tens(number / 10);
        }
        self.out.push(b'0' + (number % 10) as u8);
        self
    }

    fn tens(&mut self, number: u64) {
        self.unsigned(number);
    }

    #[inline]
    fn signed(&mut self, number: i64) -> &mut Self {
        self.put_if(number < 0, "-").unsigned(number.unsigned_abs())
    }

    #[inline]
    fn statement(&mut self, statement: &Statement, immediate_number: u64) -> &mut Self {
        match statement {
            Statement::Instruction(instruction) => self.instruction(instruction),
            Statement::Declaration(declaration) => self.declaration(declaration),
            Statement::Immediate(immediate) => self.immediate(immediate, immediate_number),
            Statement::Property(property) => self.property(property),
        }
        self
    }

    fn property(&mut self, it: &Property) {
        self.put("PROPERTY ").name(it.name).put(" ");
        match it.name.values().iter().find(|value| value.number(self.shader.dialect) == Some(it.value)) {
            Some(value) => self.put(value.name),
            None if self.like_mesa.is_some() => self.signed((it.value as i32).into()),
            None => self.unsigned(it.value.into()),
        };
    }

    fn immediate(&mut self, it: &Immediate, number: u64) {
        self.put("IMM[").unsigned(number).put("] ").name(it.data_type).put(" {");
        let wide = |at: usize| u64::from(it.words[2 * at]) | u64::from(it.words[2 * at + 1]) << 32;
        // A double can be written as its two words only if the other is too.
        let is_plain = |bits: u64| !f64::from_bits(bits).is_nan() || bits << 13 == 0 && bits >> 51 & 1 == 1;
        let in_words = self.like_mesa.is_none() && !(is_plain(wide(0)) && is_plain(wide(1)));
        for at in 0..if it.data_type.is_wide() { 2 } else { 4 } {
            self.put_if(at > 0, ", ");
            match it.data_type {
                DataType::Float32 => self.float(f32::from_bits(it.words[at])),
                DataType::Uint32 => self.unsigned(it.words[at].into()),
                DataType::Int32 => self.signed((it.words[at] as i32).into()),
                DataType::Float64 if in_words => {
                    self.formatted(format_args!("{:#010x}, {:#010x}", it.words[2 * at], it.words[2 * at + 1]))
                }
                DataType::Float64 => self.double(f64::from_bits(wide(at))),
                DataType::Uint64 => self.unsigned(wide(at)),
                DataType::Int64 => self.signed(wide(at) as i64),
            };
        }
        self.put("}");
    }

    /// C's `%10.4f`, or a longer form where that would lose bits that are wanted.
    fn float(&mut self, value: f32) -> &mut Self {
        let (exact, negative) = (self.like_mesa.is_none(), value.is_sign_negative());
        if !value.is_finite() {
            // Only Mesa's parser reads the names, and only the others read the bits.
            let has_name = self.shader.dialect == Dialect::Mesa && value.to_bits() << 10 == 0;
            return if has_name || !exact {
                self.not_finite(value.is_nan(), negative)
            } else {
                self.formatted(format_args!("{:#010x}", value.to_bits()))
            };
        }
        // The product is exact in a double, and adding 2^52 rounds it to even as C does.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let scaled = f64::from(value.abs()) * 1e4 + ROUNDER - ROUNDER;
        if scaled < 1e15 && (!exact || (scaled / 1e4) as f32 == value.abs()) {
            let (whole, fraction) = (scaled as u64 / 10_000, scaled as u64 % 10_000);
            let width = whole.checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(negative);
            self.spaces(5usize.saturating_sub(width)).put_if(negative, "-").unsigned(whole).put(".");
            self.out.extend([1000, 100, 10, 1].map(|unit| b'0' + (fraction / unit % 10) as u8));
            self
        } else if let Some(round) = self.like_mesa {
            round(self, value.into(), 4);
            self
        } else if value.abs().to_bits() == 0x15ae_43fd {
            // The one float whose shortest form is misread by parsers that go through a double.
            self.put_if(negative, "-").put("7.03853069e-26")
        } else {
            let text = float_text(value);
            self.spaces(10usize.saturating_sub(text.len())).put(&text)
        }
    }

    /// C's `%10.8f`, or a longer form where that would lose bits that are wanted.
    fn double(&mut self, value: f64) -> &mut Self {
        if !value.is_finite() {
            return self.not_finite(value.is_nan(), value.is_sign_negative());
        }
        let in_256ths = value.abs() * 256.0;
        if in_256ths < 1e15 && in_256ths as u64 as f64 == in_256ths {
            // Eight decimals hold a multiple of 1/256 exactly.
            let (whole, fraction) = (in_256ths as u64 / 256, in_256ths as u64 % 256 * 390_625);
            self.put_if(value.is_sign_negative(), "-").unsigned(whole).put(".");
            self.out.extend((0..8).rev().map(|place| b'0' + (fraction / 10u64.pow(place) % 10) as u8));
            self
        } else if let Some(round) = self.like_mesa {
            round(self, value, 8);
            self
        } else {
            self.put(&float_text(value))
        }
    }

    fn not_finite(&mut self, is_nan: bool, negative: bool) -> &mut Self {
        self.spaces(7 - usize::from(negative)).put_if(negative, "-").put(if is_nan { "nan" } else { "inf" })
    }

    fn declaration(&mut self, it: &Declaration) {
        let stage = self.shader.stage;
        let per_vertex = stage.has_vertex_index(it.file) && (stage == Stage::Geometry || !it.is_per_patch());
        self.put("DCL ").name(it.file).put_if(per_vertex, "[]");
        if let Some(dimension) = it.dimension {
            self.put("[").unsigned(dimension.into()).put("]");
        }
        self.put("[").unsigned(it.first.into());
        if it.last != it.first {
            self.put("..").unsigned(it.last.into());
        }
        self.put("]").mask(it.mask);
        if let Some(array) = it.array {
            self.put(", ARRAY(").unsigned(array.into()).put(")");
        }
        self.put_if(it.local, ", LOCAL");
        if let Some(SemanticUse { name, index, streams }) = it.semantic {
            self.put(", ").name(name);
            if index != 0 || matches!(name, Semantic::Generic | Semantic::TexCoord) {
                self.put("[").unsigned(index.into()).put("]");
            }
            if let [x, y, z, w] = streams
                && streams != [0; 4]
            {
                self.formatted(format_args!(", STREAM({x}, {y}, {z}, {w})"));
            }
        }
        self.resource(it.resource);
        if let Some(Interpolate { mode, location, wrap }) = it.interpolate {
            self.put(", ").name(mode);
            if location != Location::Center {
                self.put(", ").name(location);
            }
            self.put_if(wrap.0 != 0, ", CYLWRAP_").out.extend(wrap.components().map(|at| b"XYZW"[at]));
        }
        self.put_if(it.invariant, ", INVARIANT");
    }

    fn resource(&mut self, resource: Resource) {
        match resource {
            Resource::None => {}
            Resource::Image { target, format, writable, raw } => {
                self.put(", ").name(target).format(format).put_if(writable, ", WR").put_if(raw, ", RAW");
            }
            Resource::View { target, types } => {
                self.put(", ").name(target);
                for &return_type in if types == [types[0]; 4] { &types[..1] } else { &types[..] } {
                    self.put(", ").name(return_type);
                }
            }
            Resource::Buffer { atomic } => _ = self.put_if(atomic, ", ATOMIC"),
            Resource::Memory(MemoryType::Global) if self.shader.dialect == Dialect::Mesa11 => {}
            Resource::Memory(kind) => _ = self.put(", ").name(kind),
        }
    }

    fn format(&mut self, format: Format) -> &mut Self {
        self.put(", ").put(Format::PREFIX).put(format.short_name())
    }

    #[inline]
    fn instruction(&mut self, it: &Instruction) {
        let shader = self.shader;
        if let Some(it) = it.predicate {
            self.put("(").put_if(it.negate, "!").put("PRED[").signed(it.index.into()).put("]");
            self.swizzle(it.swizzle).put(") ");
        }
        self.name(it.opcode).put_if(it.saturate, "_SAT").put_if(it.precise, "_PRECISE");
        let operands = shader.operands(it);
        let (operands, offsets) = operands.split_at(operands.len() - usize::from(it.offset_count));
        for (at, operand) in operands.iter().enumerate() {
            self.put_if(at > 0, ",").put(" ").operand(operand);
        }
        if let Some(target) = it.target {
            if it.opcode.has_target() {
                self.put(", ").name(target);
            }
            for offset in offsets {
                self.put(", ").name(offset.file).index(offset.index).put(".");
                self.out.extend([0, 1, 2].map(|place| COMPONENTS[offset.swizzle.component(place)]));
            }
        }
        if let Some(memory) = it.memory {
            self.memory(memory);
        }
        let implied = self.like_mesa.is_some() && shader.dialect == Dialect::Mesa11;
        if let Some(label) = it.label.or((implied && it.opcode.takes_label()).then_some(0)) {
            self.put(" :").unsigned(label.into());
        }
    }

    fn memory(&mut self, it: Memory) {
        for &qualifier in Qualifier::ALL.iter().filter(|&&qualifier| it.qualifiers >> qualifier as u8 & 1 == 1) {
            self.put(", ").name(qualifier);
        }
        if it.target != Target::Buffer {
            self.put(", ").name(it.target);
        }
        if it.format != Format::NONE {
            self.format(it.format);
        }
    }

    #[inline]
    fn operand(&mut self, it: &Operand) {
        self.put_if(it.negate, "-").put_if(it.absolute, "|").name(it.file);
        if let Some(dimension) = it.dimension {
            self.index(dimension);
        }
        self.index(it.index).mask(it.mask).swizzle(it.swizzle).put_if(it.absolute, "|");
    }

    #[inline]
    fn index(&mut self, index: Index) -> &mut Self {
        match index.indirect {
            None => self.put("[").signed(index.offset.into()).put("]"),
            Some(indirect) => self.indirect_index(indirect, index.offset),
        }
    }

    fn indirect_index(&mut self, it: Indirect, offset: i16) -> &mut Self {
        self.put("[").name(it.file).put("[").signed(it.index.into()).put("].");
        self.out.push(COMPONENTS[usize::from(it.component)]);
        if offset != 0 {
            self.put_if(offset > 0, "+").signed(offset.into());
        }
        self.put("]");
        if it.array != 0 {
            self.put("(").unsigned(it.array.into()).put(")");
        }
        self
    }

    #[inline]
    fn mask(&mut self, mask: Mask) -> &mut Self {
        if mask != Mask::ALL {
            self.put(".");
            mask.components().for_each(|at| self.out.push(COMPONENTS[at]));
        }
        self
    }

    #[inline]
    fn swizzle(&mut self, swizzle: Swizzle) -> &mut Self {
        if swizzle != Swizzle::IDENTITY {
            let letter = |place| COMPONENTS[swizzle.component(place)];
            self.out.extend_from_slice(&[b'.', letter(0), letter(1), letter(2), letter(3)]);
        }
        self
    }
}
