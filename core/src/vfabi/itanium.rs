//! C++ names: those of guard variables, which share our prefix, and those of scalar functions.

use super::{limits::MAX_PROTOTYPE_BYTES, name::PREFIX};
use alloc::string::String;
use core::fmt::{self, Write};
use cpp_demangle::{DemangleOptions, Symbol};

/// Whether a text is a guard variable's name, or has the outline of one in a mangling that is too new to be read.
pub fn looks_like_guard(text: &str) -> bool {
    let rest = text.strip_prefix(PREFIX).unwrap_or_default();
    match rest.as_bytes() {
        [b'Z', rest @ ..] => rest.windows(2).any(|pair| matches!(pair, [b'E', b'1'..=b'9'])),
        [b'N', b'1'..=b'9' | b'S' | b'L' | b'W', ..] => rest.split('.').next().is_some_and(|name| name.ends_with('E')),
        _ => guarded_variable(text).is_some(),
    }
}

/// The variable that a guard variable guards.
pub fn guarded_variable(text: &str) -> Option<String> {
    // A lower-case letter would start an operator's name, as `rM` does, and no variable has one.
    text.strip_prefix(PREFIX).filter(|rest| !rest.starts_with(|first: char| first.is_ascii_lowercase()))?;
    demangled(text)?.strip_prefix("guard variable for ").map(String::from)
}

/// A function's name and parameters, such as `ns::f(char*, long&)`.
pub fn function(symbol: &str) -> Option<String> {
    demangled(symbol).filter(|function| function.contains('('))
}

fn demangled(symbol: &str) -> Option<String> {
    let symbol = Some(symbol).filter(|symbol| symbol.starts_with("_Z") && symbol.len() <= MAX_PROTOTYPE_BYTES)?;
    let mut text = Bounded(String::new());
    Symbol::new(symbol).ok()?.structured_demangle(&mut text, &DemangleOptions::new().no_return_type()).ok()?;
    Some(text.0)
}

/// Substitutions can make a short name stand for a very long one.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.0.len() + piece.len() > MAX_PROTOTYPE_BYTES { Err(fmt::Error) } else { self.0.write_str(piece) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_functions_and_declines_the_rest() {
        assert_eq!(function("_ZN2ns1fEPcS0_Rl").unwrap(), "ns::f(char*, char*, long&)");
        assert_eq!(function("_Z1fIiEvT_").unwrap(), "f<int>(int)");
        assert_eq!(["cosf", "f", "_Z1x"].map(function), [None, None, None]);
        let doubling: String =
            (0..30).map(|at| alloc::format!("S_IS{0}_S{0}_E", char::from_digit(at, 36).unwrap())).collect();
        assert_eq!(function(&alloc::format!("_Z1f1AIiE{}", doubling.to_uppercase())), None);
    }
}
