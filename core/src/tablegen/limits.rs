//! The bounds on what one evaluation may ask for.

use alloc::{format, string::String};

/// Includes within includes.
pub const MAX_INCLUDE_DEPTH: usize = 100;
/// Includes in all, counting each time that a file is read again.
pub const MAX_INCLUDES: u32 = 100_000;
/// Brackets and statements within each other, as written.
pub const MAX_NESTING: u32 = 200;
/// Levels of evaluation in [`Options::default`](super::Options). It fits the 500 KiB of stack that a browser gives a worker.
pub const MAX_DEPTH: u32 = 1_250;
/// A computed value may have one level for this many of evaluation.
pub const DEPTH_PER_VALUE_LEVEL: u32 = 5;
/// Anonymous records that one `Class<...>` leads to.
pub const MAX_NESTED_RECORDS: u32 = 1 << 18;
/// Template arguments of a class or multiclass.
pub const MAX_PARAMETERS: usize = 256;
/// Parts of a computed value, counting a shared part each time that it occurs.
pub const MAX_VALUE_PARTS: u32 = 1 << 24;
/// Elements of a list or a range.
pub const MAX_ELEMENTS: usize = 1 << 20;
/// The `n` of `bits<n>`.
pub const MAX_BITS: u32 = 1 << 16;
/// Bytes of a string.
pub const MAX_STRING_BYTES: usize = 16 << 20;
/// Superclasses of a record, counting each path to one.
pub const MAX_SUPERCLASSES: usize = 4_096;
/// Records, counting those in multiclasses and loops.
pub const MAX_RECORDS: u32 = 1 << 21;
/// Bytes held by values and records.
pub const MAX_MEMORY_BYTES: usize = 768 << 20;
/// Steps of one statement, with all the rounds or records that it makes. AMDGPU's largest takes a fifth of these.
pub const MAX_STATEMENT_STEPS: u64 = 1 << 26;
/// Steps in all, unless the options differ. AMDGPU takes a sixth of these.
pub const MAX_STEPS: u64 = 1 << 29;
/// Errors after which evaluation stops.
pub const MAX_ERRORS: u32 = 100;
/// Bytes of the text of an error or a `dump`.
pub const MAX_MESSAGE_BYTES: usize = 256 << 10;
/// States of a regular expression, with its counted repeats written out.
pub const MAX_REGEX_STATES: usize = 10_000;

/// Bits of an `Inst` that counts as an instruction.
pub const MAX_INSTRUCTION_BITS: usize = 1_024;
/// Bits of an operand that can be encoded: those of an `i128`, with room for a sign.
pub const MAX_OPERAND_BITS: u32 = 126;
/// Overlapping pairs of instructions that are listed.
pub const MAX_OVERLAPS: usize = 300;
/// Steps of the search for overlaps. Most pairs of instructions take one, or none.
pub const MAX_OVERLAP_STEPS: usize = 20_000_000;
/// Bytes of an export from the page.
pub const MAX_EXPORT_BYTES: usize = 256 << 20;

/// A bound that was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    Depth,
    NestedRecords,
    Parameters,
    ValueHeight,
    ValueParts,
    Elements,
    Bits,
    StringBytes,
    Superclasses,
    Records,
    Memory,
    StatementSteps,
    Steps,
}

impl Limit {
    /// Passes if the amount is `within` this limit.
    #[inline]
    pub fn require(self, within: bool) -> Result<(), Self> {
        if within { Ok(()) } else { Err(self) }
    }

    /// Whether reaching it takes so much time or memory that evaluation should not go on and reach it again.
    pub fn is_total(self) -> bool {
        matches!(
            self,
            Self::Depth | Self::NestedRecords | Self::Records | Self::Memory | Self::StatementSteps | Self::Steps
        )
    }

    pub fn message(self, max_depth: u32, max_steps: u64) -> String {
        let (what, limit, unit) = match self {
            Self::Depth => ("the recursion does not end within", max_depth.into(), "levels"),
            Self::ValueHeight => {
                ("a value is nested deeper than", (max_depth / DEPTH_PER_VALUE_LEVEL).into(), "levels")
            }
            Self::NestedRecords => {
                ("the recursion does not end within", MAX_NESTED_RECORDS.into(), "anonymous records")
            }
            Self::Parameters => ("there are more template arguments than", MAX_PARAMETERS as u64, "for one class"),
            Self::ValueParts => ("a value grows past", MAX_VALUE_PARTS.into(), "parts"),
            Self::Elements => ("a list or range is longer than", MAX_ELEMENTS as u64, "elements"),
            Self::Bits => ("a value is wider than", MAX_BITS.into(), "bits"),
            Self::StringBytes => ("a string is longer than", MAX_STRING_BYTES as u64 >> 20, "MiB"),
            Self::Superclasses => ("a record has more than", MAX_SUPERCLASSES as u64, "superclasses"),
            Self::Records => ("there are more than", MAX_RECORDS.into(), "records"),
            Self::Memory => ("the records need more than", MAX_MEMORY_BYTES as u64 >> 20, "MiB"),
            Self::StatementSteps => ("one statement does not end within", MAX_STATEMENT_STEPS, "steps"),
            Self::Steps => ("the evaluation does not end within", max_steps, "steps"),
        };
        format!("{what} the limit of {limit} {unit}")
    }
}
