//! What each field of each token means, and which part of the text decides it.

use crate::{
    bits::{DiagramField, Field, NamedValue},
    tgsi::{
        parse::{Role, Slot},
        tokens::{
            Token,
            layout::{self, Layout},
        },
        *,
    },
};
use alloc::{format, string::String, vec::Vec};

/// How a field's number is to be read.
#[derive(Clone, Copy)]
pub enum Values {
    Number,
    Signed,
    Names(&'static [Entry]),
    /// These names, for the numbers from 0.
    List(&'static [&'static str]),
    Formats,
    Qualifiers,
    /// A word of an immediate, and whether it is the high one of a pair.
    Data(DataType, bool),
    Padding,
}

const TYPES: Values = Values::List(&["declaration", "immediate", "instruction", "property"]);
const COMPONENTS: Values = Values::List(&["x", "y", "z", "w"]);
const MASKS: Values =
    Values::List(&["none", "x", "y", "xy", "z", "xz", "yz", "xyz", "w", "xw", "yw", "xyw", "zw", "xzw", "yzw", "xyzw"]);

/// One field of one kind of token.
#[derive(Clone, Copy)]
pub struct Spec {
    pub field: Field,
    values: Values,
    /// The part of the text that decides it, within the token's slot.
    pub role: Option<Role>,
    /// Which letter of that part, for a swizzle.
    pub letter: Option<u32>,
    meaning: &'static str,
}

/// The fields of one token, lowest first.
#[derive(Default)]
struct Specs(Vec<Spec>);

impl Specs {
    /// Adds a field, unless the dialect lacks it.
    #[inline(never)]
    fn add(&mut self, &field: &Field, &values: &Values, role: Option<Role>, meaning: &'static str) -> &mut Self {
        self.insert(Spec { field, values, role, letter: None, meaning })
    }

    fn insert(&mut self, spec: Spec) -> &mut Self {
        if spec.field.width > 0 {
            self.0.insert(self.0.iter().take_while(|lower| lower.field.lsb < spec.field.lsb).count(), spec);
        }
        self
    }

    fn number(&mut self, field: &Field, role: Option<Role>, meaning: &'static str) -> &mut Self {
        self.add(field, &Values::Number, role, meaning)
    }

    fn signed(&mut self, field: &Field, role: Role, meaning: &'static str) -> &mut Self {
        self.add(field, &Values::Signed, Some(role), meaning)
    }

    fn flag(&mut self, field: &Field, role: Option<Role>, meaning: &'static str) -> &mut Self {
        self.add(field, &Values::List(&["no", "yes"]), role, meaning)
    }

    fn names(&mut self, field: &Field, entries: &'static [Entry], role: Role, meaning: &'static str) -> &mut Self {
        self.add(field, &Values::Names(entries), Some(role), meaning)
    }

    fn kind(&mut self) -> &mut Self {
        self.add(&layout::TYPE, &TYPES, Some(Role::Keyword), "The kind of statement that starts here.")
    }

    fn length(&mut self, field: &Field) -> &mut Self {
        self.number(field, None, "How many tokens the statement has, this one included.")
    }

    fn file(&mut self, field: &Field) -> &mut Self {
        self.names(field, File::ENTRIES, Role::File, "The register file.")
    }

    fn index(&mut self, field: &Field) -> &mut Self {
        self.signed(field, Role::Index, "The register's number, or what is added to an indirect index.")
    }

    fn is_indirect(&mut self, field: &Field) -> &mut Self {
        self.flag(
            field,
            Some(Role::Indirect),
            "Whether an indirect token follows, with a register to add to the index.",
        )
    }

    fn is_2d(&mut self, field: &Field) -> &mut Self {
        self.flag(field, None, "Whether a dimension token follows, with the first of two indices.")
    }

    fn format(&mut self, field: &Field) -> &mut Self {
        self.add(field, &Values::Formats, Some(Role::Format), "The format of the image's texels.")
    }

    fn target(&mut self, field: &Field) -> &mut Self {
        self.names(field, Target::ENTRIES, Role::Target, "The texture target.")
    }

    fn swizzle(&mut self, places: &Field) -> &mut Self {
        const PLACES: [(&str, &str); 4] = [
            ("SwizzleX", "The component that is read in the place of `x`."),
            ("SwizzleY", "The component that is read in the place of `y`."),
            ("SwizzleZ", "The component that is read in the place of `z`."),
            ("SwizzleW", "The component that is read in the place of `w`."),
        ];
        (0..places.width / 2).fold(self, |specs, place| {
            let (name, meaning) = PLACES[usize::from(place)];
            let (field, letter) = (Field { name, lsb: places.lsb + 2 * place, width: 2 }, Some(place.into()));
            specs.insert(Spec { field, values: COMPONENTS, role: Some(Role::Swizzle), letter, meaning })
        })
    }

    /// The word of an IEEE float that holds its sign.
    fn float(&mut self, fraction: u8, exponent: u8, role: Role) -> &mut Self {
        let (field, role) = (|name, lsb, width| Field { name, lsb, width }, Some(role));
        let bias = if exponent == 8 { "The power of two, plus 127." } else { "The power of two, plus 1023." };
        self.number(&field("Fraction", 0, fraction), role, "The binary digits after the leading 1.")
            .number(&field("Exponent", fraction, exponent), role, bias)
            .add(&field("Sign", 31, 1), &Values::List(&["+", "-"]), role, "Whether the value is negative.")
    }
}

impl Token {
    /// What it is called, and the part of the statement that it comes from.
    pub(super) fn describe(self) -> (&'static str, Slot) {
        let statement = |name| (name, Slot::Statement);
        match self {
            Self::Header => statement("header"),
            Self::Processor => statement("processor"),
            Self::Declaration => statement("declaration"),
            Self::Range => ("range", Slot::Operand(0)),
            Self::DeclaredDimension => ("dimension", Slot::Dimension(0)),
            Self::Interpolate => statement("interpolation"),
            Self::Semantic => statement("semantic"),
            Self::Image => statement("image"),
            Self::View => statement("sampler view"),
            Self::Array => statement("array"),
            Self::Immediate => statement("immediate"),
            Self::Value(..) | Self::PropertyValue(_) => statement("value"),
            Self::Property => statement("property"),
            Self::Instruction => statement("instruction"),
            Self::Predicate => ("predicate", Slot::Predicate),
            Self::Label => statement("label"),
            Self::Texture => statement("texture"),
            Self::Offset(number) => ("texel offset", Slot::Operand(number)),
            Self::Memory => statement("memory"),
            Self::Destination(number) => ("destination", Slot::Operand(number)),
            Self::Source(number) => ("source", Slot::Operand(number)),
            Self::Indirect(number) => ("indirect", Slot::Operand(number)),
            Self::Dimension(number) => ("dimension", Slot::Dimension(number)),
            Self::DimensionIndirect(number) => ("indirect", Slot::Dimension(number)),
            Self::Unknown => statement("unknown"),
        }
    }

    /// Its fields, lowest first, with padding wherever none lies.
    pub(super) fn specs(self, dialect: Dialect) -> Vec<Spec> {
        let mut specs = Specs::default();
        self.add_fields(&mut specs, Layout::of(dialect));
        let (mut end, mut higher) = (32, specs.0.len());
        while end > 0 {
            let below = specs.0[..higher].last().map(|spec| spec.field);
            let lsb = below.map_or(0, |field| field.lsb + field.width);
            specs.add(
                &Field { name: "Padding", lsb, width: end - lsb },
                &Values::Padding,
                None,
                "Unused; should be 0.",
            );
            (end, higher) = (below.map_or(0, |field| field.lsb), higher.saturating_sub(1));
        }
        specs.0
    }

    #[rustfmt::skip]
    fn add_fields(self, specs: &mut Specs, varying: &Layout) {
        use layout::{declaration as dcl, destination as dst, instruction as inst, source as src, *};
        const DATA: Field = Field { name: "Data", lsb: 0, width: 32 };
        match self {
            Self::Header => specs
                .number(&HEADER_SIZE, None, "How many tokens the header has: this one and the processor.")
                .number(&BODY_SIZE, None, "How many tokens follow the header."),
            Self::Processor => specs.names(&PROCESSOR, Stage::ENTRIES, Role::Stage, "The shader's stage."),
            Self::Declaration => specs
                .kind().length(&dcl::COUNT).file(&dcl::FILE).is_2d(&dcl::DIMENSION)
                .add(&dcl::MASK, &MASKS, Some(Role::Mask), "The components in use; `x` is the lowest bit.")
                .flag(&dcl::SEMANTIC, Some(Role::Semantic), "Whether a semantic token follows.")
                .flag(&dcl::INTERPOLATE, Some(Role::Interpolation), "Whether an interpolation token follows.")
                .flag(&dcl::INVARIANT, Some(Role::Invariant), "Whether every shader that computes this output alike must get the same bits.")
                .flag(&dcl::LOCAL, Some(Role::Local), "Whether the registers need not keep their values across a call.")
                .flag(&dcl::ARRAY, Some(Role::Array), "Whether an array token follows.")
                .flag(&dcl::ATOMIC, Some(Role::Atomic), "Whether the buffer holds atomic counters.")
                .names(&varying.memory_type, MemoryType::ENTRIES, Role::MemoryType, "For the file `MEMORY` only: whose it is."),
            Self::Range => specs
                .number(&dcl::FIRST, Some(Role::Index), "The first register declared.")
                .number(&dcl::LAST, Some(Role::Last), "The last register declared."),
            Self::DeclaredDimension => specs.number(&dcl::INDEX_2D, Some(Role::Index), "The first of two indices, such as a constant buffer's number."),
            Self::Interpolate => specs
                .names(&dcl::MODE, Interpolation::ENTRIES, Role::Interpolation, "How the input varies across the primitive.")
                .names(&dcl::LOCATION, Location::ENTRIES, Role::Location, "Where in the pixel it is taken.")
                .add(&varying.wrap, &MASKS, Some(Role::Wrap), "The components that are blended the short way round from 1 to 0."),
            Self::Semantic => (0..4)
                .fold(specs, |specs, at| specs.number(&varying.streams[at], Some(Role::Stream(at as u8)), "The vertex stream that a geometry shader sends this component to."))
                .names(&dcl::NAME, Semantic::ENTRIES, Role::Semantic, "What the register stands for.")
                .number(&dcl::NAME_INDEX, Some(Role::SemanticIndex), "Which of the values with that semantic it is."),
            Self::Image => specs
                .target(&dcl::RESOURCE).format(&dcl::FORMAT)
                .flag(&dcl::RAW, Some(Role::Raw), "Whether texels are read and written as bits, with no conversion.")
                .flag(&dcl::WRITABLE, Some(Role::Writable), "Whether the shader may write the image."),
            Self::View => (0..4)
                .fold(specs, |specs, at| specs.names(&dcl::RETURN_TYPES[at], ReturnType::ENTRIES, Role::ReturnType(at as u8), "What sampling gives in this component."))
                .target(&dcl::RESOURCE),
            Self::Array => specs.number(&dcl::ARRAY_ID, Some(Role::ArrayId), "The number by which indirect operands name this range."),
            Self::Immediate => specs
                .kind().length(&immediate::COUNT)
                .names(&immediate::DATA_TYPE, DataType::ENTRIES, Role::DataType, "The type of the values that follow."),
            Self::Value(DataType::Float32, at) => specs.float(23, 8, Role::Value(at)),
            Self::Value(DataType::Float64, at) if at % 2 == 1 => specs.float(20, 11, Role::Value(at - 1)),
            Self::Value(data_type, at) if data_type.is_wide() => {
                let half = if at % 2 == 1 { "The high half of a 64-bit value." } else { "The low half of a 64-bit value." };
                specs.add(&DATA, &Values::Data(data_type, at % 2 == 1), Some(Role::Value(at & 2)), half)
            }
            Self::Value(data_type, at) => specs.add(&DATA, &Values::Data(data_type, false), Some(Role::Value(at)), "One component of the immediate."),
            Self::Property => specs
                .kind().length(&property::COUNT)
                .names(&property::NAME, PropertyName::ENTRIES, Role::Property, "The property that the next token sets."),
            Self::PropertyValue(name) => {
                let values = name.map(PropertyName::values).filter(|values| !values.is_empty()).map_or(Values::Number, Values::Names);
                specs.add(&DATA, &values, Some(Role::Value(0)), name.map_or("The property's value.", |name| name.entry().help))
            }
            Self::Instruction => specs
                .kind()
                .number(&varying.count, None, "How many tokens of the instruction follow this one.")
                .names(&varying.opcode, Opcode::ENTRIES, Role::Opcode, "The operation.")
                .flag(&varying.saturate, Some(Role::Saturate), "Whether the result is clamped to the range 0 to 1: `_SAT`.")
                .number(&varying.destinations, None, "How many destinations follow.")
                .number(&varying.sources, None, "How many sources follow.")
                .flag(&varying.has_predicate, None, "Whether a predicate token follows.")
                .flag(&varying.has_label, Some(Role::Label), "Whether a label token follows.")
                .flag(&varying.has_texture, Some(Role::Target), "Whether a texture token follows.")
                .flag(&varying.has_memory, None, "Whether a memory token follows.")
                .flag(&varying.precise, Some(Role::Precise), "Whether optimisations that change the result are forbidden: `_PRECISE`."),
            Self::Predicate => specs
                .swizzle(&predicate::SWIZZLE)
                .signed(&predicate::INDEX, Role::Index, "The `PRED` register that decides which components are written.")
                .flag(&predicate::NEGATE, Some(Role::Negate), "Whether components are written where the predicate is false instead: `!`."),
            Self::Label => specs.number(&inst::LABEL, Some(Role::Label), "The number of the instruction to jump to, counting from 0."),
            Self::Texture => specs
                .target(&inst::TARGET)
                .number(&inst::OFFSETS, None, "How many texel offset tokens follow.")
                .add(&varying.return_type, &Values::List(&["UNORM", "SNORM", "SINT", "UINT", "FLOAT", "UNKNOWN"]), None, "What the texture gives. Text cannot say, so from text it is always unknown."),
            Self::Offset(_) => specs
                .swizzle(&offset::SWIZZLE).file(&offset::FILE)
                .signed(&offset::INDEX, Role::Index, "The register whose integers are added to the texel's position."),
            Self::Memory => specs
                .target(&varying.memory_target).format(&varying.memory_format)
                .add(&varying.qualifiers, &Values::Qualifiers, Some(Role::Qualifier), "One bit for each memory qualifier, `COHERENT` lowest."),
            Self::Destination(_) => specs
                .file(&dst::FILE).is_indirect(&dst::INDIRECT).is_2d(&dst::DIMENSION).index(&dst::INDEX)
                .add(&dst::MASK, &MASKS, Some(Role::Mask), "The components that are written; `x` is the lowest bit."),
            Self::Source(_) => specs
                .file(&src::FILE).is_indirect(&src::INDIRECT).is_2d(&src::DIMENSION).index(&src::INDEX).swizzle(&src::SWIZZLE)
                .flag(&src::ABSOLUTE, Some(Role::Absolute), "Whether the sign is dropped, before any negation: `|…|`.")
                .flag(&src::NEGATE, Some(Role::Negate), "Whether the value is negated: `-`."),
            Self::Indirect(_) | Self::DimensionIndirect(_) => specs
                .names(&indirect::FILE, File::ENTRIES, Role::IndirectFile, "The file of the register that is added to the index.")
                .signed(&indirect::INDEX, Role::IndirectIndex, "That register's number.")
                .add(&indirect::COMPONENT, &COMPONENTS, Some(Role::IndirectComponent), "Which of its components is added.")
                .number(&indirect::ARRAY_ID, Some(Role::ArrayId), "The declared `ARRAY` that the access stays within, or 0 for any."),
            Self::Dimension(_) => specs
                .is_indirect(&dimension::INDIRECT)
                .flag(&dimension::DIMENSION, None, "Whether a further dimension follows. None ever does.")
                .signed(&dimension::INDEX, Role::Index, "The first of two indices: a constant buffer or a vertex."),
            Self::Unknown => specs.number(&DATA, None, "No statement accounts for this word."),
        };
    }
}

impl Spec {
    /// The field as it is in `word`, with its meaning and choices only if `in_full`.
    pub fn read(&self, word: u32, dialect: Dialect, in_full: bool) -> DiagramField {
        let (Field { name, lsb, width }, raw) = (self.field, self.field.get(word));
        let entry = match self.values {
            Values::Names(entries) => entries.iter().find(|entry| entry.number(dialect) == Some(raw)),
            _ => None,
        };
        let value = match self.values {
            Values::Names(_) => entry.map_or("?", |entry| entry.name).into(),
            Values::List(names) => names.get(raw as usize).copied().unwrap_or("?").into(),
            Values::Formats => Format::from_number(raw, dialect).map_or("?", Format::short_name).into(),
            Values::Qualifiers => qualifiers(raw),
            Values::Signed if (raw as i16) < 0 => format!("{}", raw as i16),
            Values::Data(DataType::Int32, _) | Values::Data(DataType::Int64, true) if (raw as i32) < 0 => {
                format!("{}", raw as i32)
            }
            _ => String::new(),
        };
        let padding = matches!(self.values, Values::Padding);
        let mut field = DiagramField {
            name: name.into(),
            lsb: lsb.into(),
            width: width.into(),
            value,
            padding,
            ..Default::default()
        };
        if in_full {
            field.meaning =
                entry.map_or(self.meaning.into(), |entry| format!("{} `{}`: {}", self.meaning, entry.name, entry.help));
            field.choices = self.choices(dialect);
        }
        field
    }

    fn choices(&self, dialect: Dialect) -> Vec<NamedValue> {
        let named = |raw: u32, name: &str| NamedValue { raw: raw.into(), name: name.into() };
        match self.values {
            Values::Names(entries) => {
                let mut choices: Vec<_> =
                    entries.iter().filter_map(|entry| Some(named(entry.number(dialect)?, entry.name))).collect();
                crate::order::sort_by_key(&mut choices, |choice| {
                    let start = key_of(choice.name.as_bytes()).swap_bytes();
                    ((start >> 32) as u32, start as u32)
                });
                choices
            }
            Values::List(names) => (0..).zip(names).map(|(raw, name)| named(raw, name)).collect(),
            Values::Formats => {
                Format::all().filter_map(|it| Some(named(it.number(dialect)?, it.short_name()))).collect()
            }
            Values::Qualifiers => (0..=self.field.max()).map(|raw| named(raw, &qualifiers(raw))).collect(),
            _ => Vec::new(),
        }
    }
}

fn qualifiers(bits: u32) -> String {
    let names: Vec<_> = Qualifier::ALL.iter().filter(|&&it| bits >> it as u8 & 1 == 1).map(|it| it.name()).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
