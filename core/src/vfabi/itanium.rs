//! The little of C++ name mangling that is needed here: guard variables, and functions of simple types.

use super::{limits::MAX_PROTOTYPE_BYTES, name::PREFIX};
use alloc::{format, string::String, vec::Vec};

/// Whether a text has the outline of a guard variable's name, templates and all.
pub fn looks_like_guard(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(PREFIX) else { return false };
    match rest.as_bytes() {
        [b'Z', rest @ ..] => rest.windows(2).any(|pair| matches!(pair, [b'E', b'1'..=b'9'])),
        [b'N', b'1'..=b'9' | b'S' | b'L' | b'W', ..] => rest.split('.').next().is_some_and(|name| name.ends_with('E')),
        _ => {
            let mut reader = Reader::new(rest.strip_prefix("St").unwrap_or(rest));
            reader.identifier().is_some() && matches!(reader.rest.as_bytes(), [] | [b'I' | b'B' | b'.', ..])
        }
    }
}

/// The variable that a guard variable guards, if its name is simple.
pub fn guarded_variable(text: &str) -> Option<String> {
    let mut reader = Reader::within_limit(text.strip_prefix(PREFIX)?)?;
    let is_local = reader.eat('Z');
    let mut name = reader.name()?;
    if is_local {
        while !reader.eat('E') {
            reader.parameter_type()?;
        }
        name = format!("{name}::{}", reader.identifier()?);
    }
    // A `_` starts the number that tells locals of one name apart.
    (reader.rest.is_empty() || (is_local && reader.rest.starts_with('_'))).then_some(name)
}

/// A function's name and parameters, such as `ns::f(char *, long &)`, if its types are simple.
pub fn function(symbol: &str) -> Option<String> {
    let mut reader = Reader::within_limit(symbol.strip_prefix("_Z")?)?;
    let name = reader.name()?;
    let mut types = Vec::from([reader.parameter_type()?]);
    while !reader.rest.is_empty() {
        types.push(reader.parameter_type()?);
    }
    Some(format!("{name}({})", types.join(", ")))
}

struct Reader<'a> {
    rest: &'a str,
    /// What `S_`, `S0_` and so on stand for.
    substitutions: Vec<String>,
    /// How many more bytes may be remembered. Substitutions can make a short name stand for a long one.
    budget: usize,
}

impl<'a> Reader<'a> {
    fn new(rest: &'a str) -> Self {
        Self { rest, substitutions: Vec::new(), budget: MAX_PROTOTYPE_BYTES }
    }

    fn within_limit(rest: &'a str) -> Option<Self> {
        (rest.len() <= MAX_PROTOTYPE_BYTES).then(|| Self::new(rest))
    }

    fn eat(&mut self, letter: char) -> bool {
        self.rest.strip_prefix(letter).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, len: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(len)?;
        self.rest = rest;
        Some(taken)
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> Option<&'a str> {
        self.take(self.rest.bytes().take_while(wanted).count())
    }

    fn remember(&mut self, text: &str) -> Option<()> {
        self.budget = self.budget.checked_sub(text.len())?;
        self.substitutions.push(text.into());
        Some(())
    }

    fn identifier(&mut self) -> Option<&'a str> {
        // Marks internal linkage.
        self.eat('L');
        let len = self.take_while(u8::is_ascii_digit)?.parse().ok().filter(|&len| len > 0)?;
        self.take(len)
    }

    fn name(&mut self) -> Option<String> {
        if !self.eat('N') {
            return self.identifier().map(String::from);
        }
        self.eat('K');
        let mut name = String::from(self.identifier()?);
        while !self.eat('E') {
            self.remember(&name)?;
            name = format!("{name}::{}", self.identifier()?);
        }
        Some(name)
    }

    fn parameter_type(&mut self) -> Option<String> {
        let wrappers = self.take_while(|byte| b"PRK".contains(byte))?;
        let mut spelling = self.base_type()?;
        for wrapper in wrappers.bytes().rev() {
            spelling += match wrapper {
                b'P' => " *",
                b'R' => " &",
                _ => " const",
            };
            self.remember(&spelling)?;
        }
        Some(spelling)
    }

    fn base_type(&mut self) -> Option<String> {
        if self.eat('S') {
            let digits = self.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())?;
            let index = if digits.is_empty() { 0 } else { usize::from(u8::from_str_radix(digits, 36).ok()?) + 1 };
            return self.eat('_').then(|| self.substitutions.get(index).cloned())?;
        }
        if self.rest.starts_with(|c: char| c == 'N' || c.is_ascii_digit()) {
            let name = self.name()?;
            self.remember(&name)?;
            return Some(name);
        }
        let builtin = match self.take(1)? {
            "v" => "void",
            "b" => "bool",
            "c" => "char",
            "a" => "signed char",
            "h" => "unsigned char",
            "s" => "short",
            "t" => "unsigned short",
            "i" => "int",
            "j" => "unsigned",
            "l" => "long",
            "m" => "unsigned long",
            "x" => "long long",
            "y" => "unsigned long long",
            "f" => "float",
            "d" => "double",
            "e" => "long double",
            _ => return None,
        };
        Some(builtin.into())
    }
}

#[cfg(test)]
mod tests {
    use super::function;

    #[test]
    fn reads_simple_functions_and_declines_the_rest() {
        assert_eq!(function("_Z3foov").unwrap(), "foo(void)");
        assert_eq!(function("_ZN2ns1fEPcS0_Rl").unwrap(), "ns::f(char *, char *, long &)");
        assert_eq!(function("_Z1fPK3VecS_S1_").unwrap(), "f(Vec const *, Vec, Vec const *)");
        assert_eq!(function("_Z1fIiEvT_"), None);
        assert_eq!(function("cosf"), None);
    }
}
