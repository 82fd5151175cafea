//! A name in words: short for a filter, part by part for the page, and as a sentence.

use super::{Isa, Kind, Length, Name, Parameter, itanium, name::PREFIX};
use crate::{
    analysis::{Part, Style},
    source::Span,
};
use alloc::{format, string::String, vec::Vec};
use core::fmt::{self, Write};

impl Isa {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Sse => "SSE2",
            Self::Avx => "AVX",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            Self::Advsimd => "Advanced SIMD",
            Self::Sve => "SVE",
            Self::Rvv => "RVV",
            Self::Llvm => "LLVM",
            Self::Unknown => "unknown ISA",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Sse => "x86 SSE2, with 128-bit XMM registers.",
            Self::Avx => "x86 AVX, with 256-bit YMM registers for floating point and 128-bit ones for integers.",
            Self::Avx2 => "x86 AVX2, with 256-bit YMM registers.",
            Self::Avx512 => "x86 AVX-512, with 512-bit ZMM registers.",
            Self::Advsimd => "AArch64 Advanced SIMD (Neon), with 64-bit and 128-bit vectors.",
            Self::Sve => "AArch64 SVE, whose registers are 128 to 2,048 bits wide.",
            Self::Rvv => "The RISC-V vector extension.",
            Self::Llvm => "No instruction set: LLVM's own record that maps a scalar function to a vector one.",
            Self::Unknown => "An instruction set that opscope does not know.",
        }
    }
}

impl Kind {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::Uniform => "uniform",
            Self::Linear | Self::LinearPos => "linear",
            Self::LinearRef | Self::LinearRefPos => "linear ref",
            Self::LinearVal | Self::LinearValPos => "linear val",
            Self::LinearUval | Self::LinearUvalPos => "linear uval",
        }
    }
}

/// The short form, such as `cosf[AVX2, 8 lanes, unmasked](vector)`.
impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        self.write_short(&mut text);
        out.write_str(&text)
    }
}

/// One part of a name with its colour. The span counts from the start of the name.
pub(super) struct Piece {
    pub span: Span,
    pub style: Style,
    role: Role,
}

enum Role {
    Prefix,
    Isa,
    Mask,
    Length,
    Parameter(usize, Parameter),
    Alignment(usize, u64),
    Separator,
    ScalarName,
    Redirection,
}

impl Name<'_> {
    pub(super) fn write_short(&self, out: &mut String) {
        let number = |out: &mut String, before: &str, number: &dyn fmt::Display| {
            // Writing to a string cannot fail.
            let _ = write!(out, "{before}{number}");
        };
        out.extend([self.scalar_name(), "[", self.isa.title(), ", "]);
        match self.vlen {
            Length::Scalable => out.push_str("scalable"),
            Length::Fixed(lanes) => out.extend([self.vlen_digits(), if lanes == 1 { " lane" } else { " lanes" }]),
        }
        out.push_str(if self.masked { ", masked](" } else { ", unmasked](" });
        for (index, parameter) in self.parameters().enumerate() {
            out.extend([if index == 0 { "" } else { ", " }, parameter.kind.title()]);
            if parameter.kind.has_step() {
                number(out, " step ", &parameter.step_or_position);
            } else if parameter.kind.has_position() {
                number(out, " step in #", &parameter.step_or_position);
            }
            if parameter.alignment > 0 {
                number(out, " aligned ", &parameter.alignment);
            }
        }
        out.push(')');
        if self.spans.redirection.is_some() {
            out.extend([" -> ", self.vector_name()]);
        }
    }

    fn vlen_digits(&self) -> &str {
        self.slice(self.spans.vlen).trim_start_matches('0')
    }

    /// The scalar function as its author would write it.
    fn readable_scalar_name(&self) -> String {
        itanium::function(self.scalar_name()).unwrap_or_else(|| self.scalar_name().into())
    }

    /// What the function is, in plain words.
    pub(super) fn sentence(&self) -> String {
        let target = match self.isa {
            Isa::Llvm => "as LLVM records it".into(),
            Isa::Unknown => "for an unknown instruction set".into(),
            isa => format!("for {}", isa.title()),
        };
        let calls = match self.vlen {
            Length::Scalable => "as many calls at once as the machine's registers have lanes".into(),
            Length::Fixed(1) => "one call at a time".into(),
            Length::Fixed(lanes) => format!("{lanes} calls at once"),
        };
        let mask = if self.masked { "skipping the lanes that a mask turns off" } else { "with no mask" };
        let scalar = self.readable_scalar_name();
        let mut text = format!("The vector version of `{scalar}` {target}: it does the work of {calls}, {mask}.");
        match self.parameter_count {
            0 => text += " It has no parameters.",
            count if self.parameters().all(|parameter| parameter.kind == Kind::Vector) => {
                text += if count == 1 { " Its parameter has" } else { " Every parameter has" };
                text += " its own value in each lane.";
            }
            _ => text.extend(self.parameters().enumerate().map(|(i, p)| format!(" Parameter {i} {}.", behaviour(p)))),
        }
        if self.spans.redirection.is_some() {
            text += &format!(" The function that is called is `{}`.", self.vector_name());
        }
        text
    }

    /// The parts in order. Together they are the whole name.
    pub(super) fn pieces(&self) -> Vec<Piece> {
        let spans = self.spans;
        let mut pieces = Vec::new();
        let mut add =
            |span: Span, style, role| pieces.extend((!span.is_empty()).then_some(Piece { span, style, role }));
        add(Span::new(0, PREFIX.len()), Style::Keyword, Role::Prefix);
        add(spans.isa, Style::Type, Role::Isa);
        add(spans.mask, Style::Opcode, Role::Mask);
        add(spans.vlen, Style::Number, Role::Length);
        for (index, parameter) in self.parameters().enumerate() {
            add(parameter.span, Style::Register, Role::Parameter(index, parameter));
            add(parameter.alignment_span, Style::Modifier, Role::Alignment(index, parameter.alignment));
        }
        add(Span { start: spans.parameters.end, end: spans.scalar_name.start }, Style::Keyword, Role::Separator);
        add(spans.scalar_name, Style::Label, Role::ScalarName);
        add(Span::new(spans.scalar_name.end as usize, self.text.len()), Style::String, Role::Redirection);
        pieces
    }

    /// Labels and explains a piece. `origin` is where the name starts in the editor's text, if it is there.
    pub(super) fn part(&self, piece: &Piece, origin: Option<u32>) -> Part {
        let (label, meaning): (String, String) = match piece.role {
            Role::Prefix => ("prefix".into(), "Starts the name of every vector function.".into()),
            Role::Isa => ("ISA".into(), self.isa.meaning().into()),
            Role::Mask if self.masked => ("mask".into(), "Masked: a last argument says which lanes are active.".into()),
            Role::Mask => ("mask".into(), "Not masked: every lane is computed.".into()),
            Role::Length => ("lanes".into(), self.length_meaning()),
            Role::Parameter(index, parameter) => {
                (parameter.kind.title().into(), format!("Parameter {index} {}.", behaviour(parameter)))
            }
            Role::Alignment(index, bytes) => {
                ("alignment".into(), format!("Parameter {index} points to a multiple of {bytes} bytes."))
            }
            Role::Separator => ("separator".into(), "Ends the parameters.".into()),
            Role::ScalarName => {
                ("scalar name".into(), format!("The function that is vectorised, `{}`.", self.readable_scalar_name()))
            }
            Role::Redirection => ("redirection".into(), format!("Calls go to the symbol `{}`.", self.vector_name())),
        };
        Part { text: self.slice(piece.span).into(), label, meaning, span: origin.map(|at| shifted(piece.span, at)) }
    }

    /// Every piece as a [`part`](Self::part).
    pub(super) fn parts(&self, origin: Option<u32>) -> Vec<Part> {
        self.pieces().iter().map(|piece| self.part(piece, origin)).collect()
    }

    fn length_meaning(&self) -> String {
        match self.vlen {
            Length::Scalable => "Scalable: the number of lanes depends on the machine's registers.".into(),
            Length::Fixed(lanes) => format!("One call stands for {lanes} of the scalar function, one in each lane."),
        }
    }
}

/// A span within a name as a span of the text in which the name starts at `origin`.
pub(super) fn shifted(span: Span, origin: u32) -> Span {
    Span { start: span.start + origin, end: span.end + origin }
}

/// The rest of a sentence that starts with the parameter.
fn behaviour(Parameter { kind, step_or_position: number, .. }: Parameter) -> String {
    let step = if kind.has_position() { format!("the value of parameter {number}") } else { format!("{number}") };
    match kind {
        Kind::Vector => "has its own value in each lane".into(),
        Kind::Uniform => "is the same in all lanes, and is passed once".into(),
        Kind::Linear => format!("changes by {step} from lane to lane (in bytes, if it is a pointer)"),
        Kind::LinearPos => format!("changes by {step} from lane to lane"),
        Kind::LinearRef => format!("is a reference whose address changes by {step} bytes from lane to lane"),
        Kind::LinearRefPos => format!("is a reference whose address changes by {step}, in elements, from lane to lane"),
        Kind::LinearVal | Kind::LinearValPos => {
            format!("is a reference with an address for each lane, whose value changes by {step} from lane to lane")
        }
        Kind::LinearUval | Kind::LinearUvalPos => {
            format!("is a reference with one address, whose value changes by {step} from lane to lane")
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::vfabi::demangle;
    use alloc::string::ToString;

    #[test]
    fn the_short_form_shows_every_field() {
        assert_eq!(
            demangle("_ZGVsMxua16ln2Rs0_f(g)").unwrap().to_string(),
            "f[SVE, scalable, masked](uniform aligned 16, linear step -2, linear ref step in #0) -> g"
        );
    }

    #[test]
    fn the_sentence_is_plain() {
        assert_eq!(
            demangle("_ZGVdN8v_cosf").unwrap().sentence(),
            "The vector version of `cosf` for AVX2: it does the work of 8 calls at once, with no mask. \
             Its parameter has its own value in each lane."
        );
    }
}
