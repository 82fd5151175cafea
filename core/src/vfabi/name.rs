//! A decoded name and its parts.

use crate::source::Span;
use serde::{Deserialize, Serialize};

/// What every name starts with.
pub(super) const PREFIX: &str = "_ZGV";

/// The instruction set that a vector function is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isa {
    /// x86 SSE2, `b`.
    Sse,
    /// x86 AVX, `c`.
    Avx,
    /// x86 AVX2, `d`.
    Avx2,
    /// x86 AVX-512, `e`.
    Avx512,
    /// AArch64 Advanced SIMD, `n`.
    Advsimd,
    /// AArch64 SVE, `s`.
    Sve,
    /// RISC-V vectors, `r`.
    Rvv,
    /// LLVM's own mapping, `_LLVM_`.
    Llvm,
    /// Any other character.
    Unknown,
}

impl Isa {
    pub(super) const KNOWN: [Self; 8] =
        [Self::Sse, Self::Avx, Self::Avx2, Self::Avx512, Self::Advsimd, Self::Sve, Self::Rvv, Self::Llvm];

    /// How a name spells it. An unknown one has no spelling of its own.
    pub(super) const fn token(self) -> &'static str {
        match self {
            Self::Sse => "b",
            Self::Avx => "c",
            Self::Avx2 => "d",
            Self::Avx512 => "e",
            Self::Advsimd => "n",
            Self::Sve => "s",
            Self::Rvv => "r",
            Self::Llvm => "_LLVM_",
            Self::Unknown => "",
        }
    }

    /// The width of an x86 register in bytes, for floating-point lanes or for the others.
    pub(super) fn x86_register_bytes(self, floating: bool) -> Option<u32> {
        match self {
            Self::Avx if floating => Some(32),
            Self::Sse | Self::Avx => Some(16),
            Self::Avx2 => Some(32),
            Self::Avx512 => Some(64),
            _ => None,
        }
    }
}

/// How many lanes a vector function has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", expecting = "`vlen` must be a number of lanes or \"scalable\"")]
pub enum Length {
    /// As many as the machine's registers hold, `x`.
    Scalable,
    /// This many.
    #[serde(untagged)]
    Fixed(u32),
}

/// How an argument varies from lane to lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Freely, `v`.
    Vector,
    /// Not at all, `u`.
    Uniform,
    /// By a constant step, `l`.
    Linear,
    /// A reference whose address steps, `R`.
    LinearRef,
    /// A reference whose value steps, `L`.
    LinearVal,
    /// A reference whose value steps and whose address does not, `U`.
    LinearUval,
    /// As `l`, with the step in another parameter, `ls`.
    LinearPos,
    /// As `R`, with the step in another parameter, `Rs`.
    LinearRefPos,
    /// As `L`, with the step in another parameter, `Ls`.
    LinearValPos,
    /// As `U`, with the step in another parameter, `Us`.
    LinearUvalPos,
}

impl Kind {
    pub(super) const ALL: [Self; 10] = [
        Self::Vector,
        Self::Uniform,
        Self::Linear,
        Self::LinearRef,
        Self::LinearVal,
        Self::LinearUval,
        Self::LinearPos,
        Self::LinearRefPos,
        Self::LinearValPos,
        Self::LinearUvalPos,
    ];

    /// How a name spells it.
    pub(super) fn token(self) -> &'static str {
        ["v", "u", "l", "R", "L", "U", "ls", "Rs", "Ls", "Us"][self as usize]
    }

    /// Whether its number is a constant step.
    pub(super) fn has_step(self) -> bool {
        matches!(self, Self::Linear | Self::LinearRef | Self::LinearVal | Self::LinearUval)
    }

    /// Whether its number is the position of the parameter that holds the step.
    pub(super) fn has_position(self) -> bool {
        matches!(self, Self::LinearPos | Self::LinearRefPos | Self::LinearValPos | Self::LinearUvalPos)
    }

    /// The modifier in OpenMP's `linear` clause. Only references have one.
    pub(super) fn modifier(self) -> Option<&'static str> {
        match self {
            Self::LinearRef | Self::LinearRefPos => Some("ref"),
            Self::LinearVal | Self::LinearValPos => Some("val"),
            Self::LinearUval | Self::LinearUvalPos => Some("uval"),
            _ => None,
        }
    }

    /// Whether the caller passes something for each lane.
    pub(super) fn is_passed_as_vector(self) -> bool {
        matches!(self, Self::Vector | Self::LinearVal | Self::LinearValPos)
    }
}

/// One parameter of a [`Name`]. Spans count from the start of the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// How it varies.
    pub kind: Kind,
    /// The constant step, or the position of a run-time step or of `u<pos>`, or else 0.
    pub step_or_position: i64,
    /// The alignment in bytes, or 0.
    pub alignment: u64,
    /// The kind with its step or position.
    pub span: Span,
    /// The alignment, which is empty where there is none.
    pub alignment_span: Span,
}

/// Where the parts of a [`Name`] are, counted from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spans {
    /// The instruction set.
    pub isa: Span,
    /// `M` or `N`.
    pub mask: Span,
    /// The length.
    pub vlen: Span,
    /// All parameters.
    pub parameters: Span,
    /// The scalar function's name.
    pub scalar_name: Span,
    /// The text within the parentheses.
    pub redirection: Option<Span>,
}

/// A valid name. It borrows its text and allocates nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) isa: Isa,
    pub(super) masked: bool,
    pub(super) vlen: Length,
    pub(super) parameter_count: usize,
    pub(super) spans: Spans,
}

impl<'a> Name<'a> {
    /// The whole name as it was written.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The instruction set.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Whether the function takes a mask after its parameters.
    pub fn masked(&self) -> bool {
        self.masked
    }

    /// The number of lanes.
    pub fn vlen(&self) -> Length {
        self.vlen
    }

    /// Where its parts are.
    pub fn spans(&self) -> Spans {
        self.spans
    }

    /// The name of the scalar function.
    #[inline]
    pub fn scalar_name(&self) -> &'a str {
        self.slice(self.spans.scalar_name)
    }

    /// The symbol of the vector function: the text in parentheses, or else the whole name.
    #[inline]
    pub fn vector_name(&self) -> &'a str {
        self.spans.redirection.map_or(self.text, |span| self.slice(span))
    }

    #[inline]
    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The name of the function that is really called: the redirection, if that is a name too.
    pub(super) fn callee(&self) -> Self {
        let target = super::demangle(self.vector_name()).ok();
        target.filter(|target| target.parameter_count == self.parameter_count).unwrap_or(*self)
    }
}
