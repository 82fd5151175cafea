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
use alloc::{format, string::String, vec, vec::Vec};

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

const FLAG: Values = Values::List(&["no", "yes"]);
const TYPES: Values = Values::List(&["declaration", "immediate", "instruction", "property"]);
const COMPONENTS: Values = Values::List(&["x", "y", "z", "w"]);
const MASKS: Values =
    Values::List(&["none", "x", "y", "xy", "z", "xz", "yz", "xyz", "w", "xw", "yw", "xyw", "zw", "xzw", "yzw", "xyzw"]);
const FILES: Values = Values::Names(File::ENTRIES);
const TARGETS: Values = Values::Names(Target::ENTRIES);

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

fn spec(field: Field, values: Values, role: impl Into<Option<Role>>, meaning: &'static str) -> Spec {
    Spec { field, values, role: role.into(), letter: None, meaning }
}

fn swizzle(places: Field) -> impl Iterator<Item = Spec> {
    const PLACES: [(&str, &str); 4] = [
        ("SwizzleX", "The component that is read in the place of `x`."),
        ("SwizzleY", "The component that is read in the place of `y`."),
        ("SwizzleZ", "The component that is read in the place of `z`."),
        ("SwizzleW", "The component that is read in the place of `w`."),
    ];
    (0..places.width / 2).zip(PLACES).map(move |(place, (name, meaning))| {
        let field = Field { name, lsb: places.lsb + 2 * place, width: 2 };
        Spec { letter: Some(place.into()), ..spec(field, COMPONENTS, Role::Swizzle, meaning) }
    })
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
        let mut used = self.used_fields(Layout::of(dialect));
        used.retain(|spec| spec.field.width > 0);
        crate::order::sort_by_key(&mut used, |spec| (spec.field.lsb.into(), 0));
        let (mut all, mut next) = (Vec::new(), 0);
        let padding = |lsb, end: u8| {
            let field = Field { name: "Padding", lsb, width: end - lsb };
            (end > lsb).then(|| spec(field, Values::Padding, None, "Unused; should be 0."))
        };
        for spec in used {
            all.extend(padding(next, spec.field.lsb).into_iter().chain([spec]));
            next = spec.field.lsb + spec.field.width;
        }
        all.extend(padding(next, 32));
        all
    }

    #[rustfmt::skip]
    fn used_fields(self, varying: &Layout) -> Vec<Spec> {
        use {Values::*, layout::{declaration as dcl, destination as dst, instruction as inst, source as src, *}};
        let kind = spec(TYPE, TYPES, Role::Keyword, "The kind of statement that starts here.");
        let length = |field| spec(field, Number, None, "How many tokens the statement has, this one included.");
        let data = Field { name: "Data", lsb: 0, width: 32 };
        let file = |field| spec(field, FILES, Role::File, "The register file.");
        let index = |field| spec(field, Signed, Role::Index, "The register's number, or what is added to an indirect index.");
        let is_indirect = |field| spec(field, FLAG, Role::Indirect, "Whether an indirect token follows, with a register to add to the index.");
        let is_2d = |field| spec(field, FLAG, None, "Whether a dimension token follows, with the first of two indices.");
        let format = |field| spec(field, Formats, Role::Format, "The format of the image's texels.");
        let target = |field| spec(field, TARGETS, Role::Target, "The texture target.");
        match self {
            Self::Header => vec![
                spec(HEADER_SIZE, Number, None, "How many tokens the header has: this one and the processor."),
                spec(BODY_SIZE, Number, None, "How many tokens follow the header."),
            ],
            Self::Processor => vec![spec(PROCESSOR, Names(Stage::ENTRIES), Role::Stage, "The shader's stage.")],
            Self::Declaration => vec![
                kind, length(dcl::COUNT), file(dcl::FILE), is_2d(dcl::DIMENSION),
                spec(dcl::MASK, MASKS, Role::Mask, "The components in use; `x` is the lowest bit."),
                spec(dcl::SEMANTIC, FLAG, Role::Semantic, "Whether a semantic token follows."),
                spec(dcl::INTERPOLATE, FLAG, Role::Interpolation, "Whether an interpolation token follows."),
                spec(dcl::INVARIANT, FLAG, Role::Invariant, "Whether every shader that computes this output alike must get the same bits."),
                spec(dcl::LOCAL, FLAG, Role::Local, "Whether the registers need not keep their values across a call."),
                spec(dcl::ARRAY, FLAG, Role::Array, "Whether an array token follows."),
                spec(dcl::ATOMIC, FLAG, Role::Atomic, "Whether the buffer holds atomic counters."),
                spec(varying.memory_type, Names(MemoryType::ENTRIES), Role::MemoryType, "For the file `MEMORY` only: whose it is."),
            ],
            Self::Range => vec![
                spec(dcl::FIRST, Number, Role::Index, "The first register declared."),
                spec(dcl::LAST, Number, Role::Last, "The last register declared."),
            ],
            Self::DeclaredDimension => vec![spec(dcl::INDEX_2D, Number, Role::Index, "The first of two indices, such as a constant buffer's number.")],
            Self::Interpolate => vec![
                spec(dcl::MODE, Names(Interpolation::ENTRIES), Role::Interpolation, "How the input varies across the primitive."),
                spec(dcl::LOCATION, Names(Location::ENTRIES), Role::Location, "Where in the pixel it is taken."),
                spec(varying.wrap, MASKS, Role::Wrap, "The components that are blended the short way round from 1 to 0."),
            ],
            Self::Semantic => [
                spec(dcl::NAME, Names(Semantic::ENTRIES), Role::Semantic, "What the register stands for."),
                spec(dcl::NAME_INDEX, Number, Role::SemanticIndex, "Which of the values with that semantic it is."),
            ].into_iter().chain((0..4).map(|at| {
                spec(varying.streams[at], Number, Role::Stream(at as u8), "The vertex stream that a geometry shader sends this component to.")
            })).collect(),
            Self::Image => vec![
                target(dcl::RESOURCE), format(dcl::FORMAT),
                spec(dcl::RAW, FLAG, Role::Raw, "Whether texels are read and written as bits, with no conversion."),
                spec(dcl::WRITABLE, FLAG, Role::Writable, "Whether the shader may write the image."),
            ],
            Self::View => [target(dcl::RESOURCE)].into_iter().chain((0..4).map(|at| {
                spec(dcl::RETURN_TYPES[at], Names(ReturnType::ENTRIES), Role::ReturnType(at as u8), "What sampling gives in this component.")
            })).collect(),
            Self::Array => vec![spec(dcl::ARRAY_ID, Number, Role::ArrayId, "The number by which indirect operands name this range.")],
            Self::Immediate => vec![
                kind, length(immediate::COUNT),
                spec(immediate::DATA_TYPE, Names(DataType::ENTRIES), Role::DataType, "The type of the values that follow."),
            ],
            Self::Value(DataType::Float32, at) => float_fields(23, 8, Role::Value(at)),
            Self::Value(DataType::Float64, at) if at % 2 == 1 => float_fields(20, 11, Role::Value(at - 1)),
            Self::Value(data_type, at) if data_type.is_wide() => {
                let half = if at % 2 == 1 { "The high half of a 64-bit value." } else { "The low half of a 64-bit value." };
                vec![spec(data, Data(data_type, at % 2 == 1), Role::Value(at & 2), half)]
            }
            Self::Value(data_type, at) => vec![spec(data, Data(data_type, false), Role::Value(at), "One component of the immediate.")],
            Self::Property => vec![
                kind, length(property::COUNT),
                spec(property::NAME, Names(PropertyName::ENTRIES), Role::Property, "The property that the next token sets."),
            ],
            Self::PropertyValue(name) => {
                let values = name.map(PropertyName::values).filter(|values| !values.is_empty()).map_or(Number, Names);
                vec![spec(data, values, Role::Value(0), name.map_or("The property's value.", |name| name.entry().help))]
            }
            Self::Instruction => vec![
                kind,
                spec(varying.count, Number, None, "How many tokens of the instruction follow this one."),
                spec(varying.opcode, Names(Opcode::ENTRIES), Role::Opcode, "The operation."),
                spec(varying.saturate, FLAG, Role::Saturate, "Whether the result is clamped to the range 0 to 1: `_SAT`."),
                spec(varying.destinations, Number, None, "How many destinations follow."),
                spec(varying.sources, Number, None, "How many sources follow."),
                spec(varying.has_predicate, FLAG, None, "Whether a predicate token follows."),
                spec(varying.has_label, FLAG, Role::Label, "Whether a label token follows."),
                spec(varying.has_texture, FLAG, Role::Target, "Whether a texture token follows."),
                spec(varying.has_memory, FLAG, None, "Whether a memory token follows."),
                spec(varying.precise, FLAG, Role::Precise, "Whether optimisations that change the result are forbidden: `_PRECISE`."),
            ],
            Self::Predicate => swizzle(predicate::SWIZZLE).chain([
                spec(predicate::INDEX, Signed, Role::Index, "The `PRED` register that decides which components are written."),
                spec(predicate::NEGATE, FLAG, Role::Negate, "Whether components are written where the predicate is false instead: `!`."),
            ]).collect(),
            Self::Label => vec![spec(inst::LABEL, Number, Role::Label, "The number of the instruction to jump to, counting from 0.")],
            Self::Texture => vec![
                target(inst::TARGET),
                spec(inst::OFFSETS, Number, None, "How many texel offset tokens follow."),
                spec(varying.return_type, List(&["UNORM", "SNORM", "SINT", "UINT", "FLOAT", "UNKNOWN"]), None, "What the texture gives. Text cannot say, so from text it is always unknown."),
            ],
            Self::Offset(_) => swizzle(offset::SWIZZLE).chain([
                spec(offset::INDEX, Signed, Role::Index, "The register whose integers are added to the texel's position."),
                file(offset::FILE),
            ]).collect(),
            Self::Memory => vec![
                spec(varying.qualifiers, Qualifiers, Role::Qualifier, "One bit for each memory qualifier, `COHERENT` lowest."),
                target(varying.memory_target), format(varying.memory_format),
            ],
            Self::Destination(_) => vec![
                file(dst::FILE), is_indirect(dst::INDIRECT), is_2d(dst::DIMENSION), index(dst::INDEX),
                spec(dst::MASK, MASKS, Role::Mask, "The components that are written; `x` is the lowest bit."),
            ],
            Self::Source(_) => swizzle(src::SWIZZLE).chain([
                file(src::FILE), is_indirect(src::INDIRECT), is_2d(src::DIMENSION), index(src::INDEX),
                spec(src::ABSOLUTE, FLAG, Role::Absolute, "Whether the sign is dropped, before any negation: `|…|`."),
                spec(src::NEGATE, FLAG, Role::Negate, "Whether the value is negated: `-`."),
            ]).collect(),
            Self::Indirect(_) | Self::DimensionIndirect(_) => vec![
                spec(indirect::FILE, FILES, Role::IndirectFile, "The file of the register that is added to the index."),
                spec(indirect::INDEX, Signed, Role::IndirectIndex, "That register's number."),
                spec(indirect::COMPONENT, COMPONENTS, Role::IndirectComponent, "Which of its components is added."),
                spec(indirect::ARRAY_ID, Number, Role::ArrayId, "The declared `ARRAY` that the access stays within, or 0 for any."),
            ],
            Self::Dimension(_) => vec![
                is_indirect(dimension::INDIRECT),
                spec(dimension::DIMENSION, FLAG, None, "Whether a further dimension follows. None ever does."),
                spec(dimension::INDEX, Signed, Role::Index, "The first of two indices: a constant buffer or a vertex."),
            ],
            Self::Unknown => vec![spec(data, Number, None, "No statement accounts for this word.")],
        }
    }
}

/// The word of an IEEE float that holds its sign.
fn float_fields(fraction: u8, exponent: u8, role: Role) -> Vec<Spec> {
    let field = |name, lsb, width| Field { name, lsb, width };
    let bias = if exponent == 8 { "The power of two, plus 127." } else { "The power of two, plus 1023." };
    vec![
        spec(field("Fraction", 0, fraction), Values::Number, role, "The binary digits after the leading 1."),
        spec(field("Exponent", fraction, exponent), Values::Number, role, bias),
        spec(field("Sign", 31, 1), Values::List(&["+", "-"]), role, "Whether the value is negative."),
    ]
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
