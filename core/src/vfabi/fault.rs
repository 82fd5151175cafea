//! Why a text is no name, and how to say so.

use super::{
    itanium,
    limits::{MAX_NAME_BYTES, MAX_PARAMETERS},
    name::PREFIX,
};
use crate::source::{Diagnostic, Span};
use alloc::{format, string::String};

const ISAS: &str = "`b`, `c`, `d`, `e` (x86), `n`, `s` (AArch64), `r` (RISC-V) or `_LLVM_`";
const KINDS: &str = "`v`, `u`, `l`, `R`, `L`, `U`";

/// The first thing wrong with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What is wrong, or the empty span where something else was expected.
    pub(super) span: Span,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    GuardVariable,
    TooLong,
    Prefix,
    Isa,
    Mask,
    Length,
    NoLanes,
    Parameter,
    NoParameters,
    TooManyParameters,
    Step,
    Position,
    Alignment,
    OddAlignment,
    /// A number that needs more than this many bits.
    TooLarge(u8),
    ScalarName,
    VectorName,
    Unclosed,
    TrailingText,
    RedirectionRequired,
}

impl Fault {
    /// Whether the text is a C++ guard variable, which shares the prefix.
    pub fn is_guard_variable(&self) -> bool {
        self.cause == Cause::GuardVariable
    }

    /// The error to show, given the text that was refused. Its span counts from the start of that text.
    pub fn diagnostic(&self, text: &str) -> Diagnostic {
        let start = self.span.start as usize;
        let next = text[start..].chars().next();
        let found = next.map_or("the end of the name".into(), |next| format!("`{}`", next.escape_debug()));
        let expected = |what: &str| format!("expected {what}, found {found}");
        let message = match self.cause {
            Cause::GuardVariable => match itanium::guarded_variable(text) {
                Some(variable) => format!("this is the C++ guard variable for `{variable}`, not a vector function"),
                None => "this is a C++ guard variable, not a vector function".into(),
            },
            Cause::TooLong => format!("the name is over the limit of {} KiB", MAX_NAME_BYTES >> 10),
            Cause::Prefix => expected("the prefix `_ZGV`"),
            Cause::Isa => expected(&format!("an instruction set: {ISAS}")),
            Cause::Mask => expected("`M` (masked) or `N` (unmasked)"),
            Cause::Length => expected("the number of lanes, or `x` for a scalable length"),
            Cause::NoLanes => "a vector needs at least one lane".into(),
            Cause::Parameter => {
                expected(&format!("{}a parameter ({KINDS}) or `_` before the scalar name", suffixes(&text[..start])))
            }
            Cause::NoParameters => expected(&format!("a parameter ({KINDS})")),
            Cause::TooManyParameters => format!("the name is over the limit of {MAX_PARAMETERS} parameters"),
            Cause::Step => expected("the size of the step"),
            Cause::Position => expected("the position, from 0, of the parameter that holds the step"),
            Cause::Alignment => expected("the alignment in bytes"),
            Cause::OddAlignment => "an alignment must be a power of two below 2^64".into(),
            Cause::TooLarge(bits) => format!("this number is too large: the most is {}", (1u64 << bits) - 1),
            Cause::ScalarName => expected("the name of the scalar function"),
            Cause::VectorName => expected("the name of the vector function"),
            Cause::Unclosed => expected("`)`"),
            Cause::TrailingText => "nothing may follow the `)`".into(),
            Cause::RedirectionRequired => expected("the vector function's name in parentheses, which `_LLVM_` needs"),
        };
        let span =
            if self.span.is_empty() { Span::new(start, start + next.map_or(0, char::len_utf8)) } else { self.span };
        Diagnostic { notes: self.hint(text).into_iter().collect(), ..Diagnostic::error(span, message) }
    }

    fn hint(&self, text: &str) -> Option<String> {
        let after_prefix = text.strip_prefix(PREFIX).unwrap_or_default();
        Some(match self.cause {
            Cause::GuardVariable => "it records whether a static variable has been initialised".into(),
            Cause::Prefix if text.starts_with("__ZGV") => "Mach-O adds a `_` to every symbol: leave it out".into(),
            Cause::Mask if after_prefix.starts_with(['M', 'N']) => format!("the instruction set comes first: {ISAS}"),
            Cause::Mask if after_prefix.starts_with('_') && !after_prefix.starts_with("_LLVM_") => {
                "LLVM's own instruction set is spelt `_LLVM_`".into()
            }
            Cause::NoParameters => "only a name with a known instruction set may have no parameters".into(),
            Cause::OddAlignment => "GCC copies any number from an `aligned` clause, but LLVM refuses it".into(),
            _ => return None,
        })
    }
}

/// What else could follow `before`, the text up to a bad parameter, as the start of a list.
fn suffixes(before: &str) -> &'static str {
    let letters = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_number = letters.len() < before.len();
    match letters.as_bytes().last() {
        Some(b'M' | b'N' | b'x' | b'a') => "",
        Some(b'l' | b'R' | b'L' | b'U') if !has_number => {
            "a step (such as `2`, `n2` or `s0`), an alignment (such as `a16`), "
        }
        _ => "an alignment (such as `a16`), ",
    }
}

#[cfg(test)]
mod tests {
    use crate::vfabi::demangle;

    #[track_caller]
    fn check(text: &str, at: u32, message_start: &str) {
        let diagnostic = demangle(text).unwrap_err().diagnostic(text);
        assert!(diagnostic.message.starts_with(message_start), "{}", diagnostic.message);
        assert_eq!(diagnostic.span.start, at);
    }

    #[test]
    fn says_where_and_what_could_stand_there() {
        check("", 0, "expected the prefix `_ZGV`, found the end of the name");
        check("_ZGVé", 4, "expected an instruction set");
        check("_ZGVN2v_foo", 5, "expected `M` (masked) or `N` (unmasked), found `2`");
        check("_ZGVbNv_f", 6, "expected the number of lanes");
        check("_ZGVbN0v_f", 6, "a vector needs at least one lane");
        check("_ZGVbN4294967296v_f", 6, "this number is too large: the most is 4294967295");
        check("_ZGVbN4V_f", 7, "expected a parameter");
        check("_ZGVbN4v2_f", 8, "expected an alignment");
        check("_ZGVbN4lX_f", 8, "expected a step");
        check("_ZGVbN4l-_f", 9, "expected the size of the step");
        check("_ZGVbN4ls_f", 9, "expected the position");
        check("_ZGVbN4va24_f", 9, "an alignment must be a power of two");
        check("_ZGVqN4_f", 7, "expected a parameter");
        check("_ZGVbN4v_", 9, "expected the name of the scalar function");
        check("_ZGVbN4v_f()", 11, "expected the name of the vector function");
        check("_ZGVbN4v_f(g", 12, "expected `)`");
        check("_ZGVbN4v_f(g)x", 13, "nothing may follow");
        check("_ZGV_LLVM_N4v_f", 15, "expected the vector function's name in parentheses");
    }

    #[test]
    fn names_guard_variables() {
        check("_ZGVZ4mainE5count", 0, "this is the C++ guard variable for `main::count`");
        check("_ZGVZN2ls4_getEvE1x", 0, "this is the C++ guard variable for `ls::_get()::x`");
        check("_ZGVZN9__gnu_cxx3fooEPcE1x_0", 0, "this is the C++ guard variable for `__gnu_cxx::foo(char*)::x`");
        check("_ZGVN2ns1xE", 0, "this is the C++ guard variable for `ns::x`");
        check("_ZGV1x", 0, "this is the C++ guard variable for `x`");
        check("_ZGVNSt7collateIcE2idE", 0, "this is the C++ guard variable for `std::collate<char>::id`");
        check("_ZGVZW3mod3getvE1s", 0, "this is a C++ guard variable");
        check("_ZGVrM", 6, "expected the number of lanes");
    }
}
