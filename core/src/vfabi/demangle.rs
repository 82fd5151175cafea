//! Reads a name: `_ZGV <isa> <mask> <vlen> <parameter>* _ <scalar name> [ ( <vector name> ) ]`.

use super::{
    Fault, Isa, Kind, Length, Name, Parameter, Spans,
    fault::Cause,
    itanium,
    limits::{MAX_NAME_BYTES, MAX_PARAMETERS},
    name::PREFIX,
};
use crate::source::Span;

/// The ISA that each character stands for.
const ISA_OF_BYTE: [Isa; 128] = {
    let mut table = [Isa::Unknown; 128];
    let mut index = 0;
    while index < Isa::KNOWN.len() {
        if let [letter] = Isa::KNOWN[index].token().as_bytes() {
            table[*letter as usize] = Isa::KNOWN[index];
        }
        index += 1;
    }
    table
};

/// Decodes a whole name, in any form that LLVM 10 to 22, GCC or Clang has read or written.
#[inline]
pub fn demangle(text: &str) -> Result<Name<'_>, Fault> {
    let result = read(text);
    if matches!(&result, Ok(name) if name.isa != Isa::Unknown) || !is_guard_variable(text, result.is_ok()) {
        return result;
    }
    Err(Fault { span: Span::new(0, text.len()), cause: Cause::GuardVariable })
}

/// A text that fits the grammar needs stronger proof: `_ZGVZN2ls4_getEvE1x` does, yet it guards `ls::_get()::x`.
#[cold]
fn is_guard_variable(text: &str, fits_grammar: bool) -> bool {
    if fits_grammar { itanium::guarded_variable(text).is_some() } else { itanium::looks_like_guard(text) }
}

impl<'a> Name<'a> {
    /// The parameters in order. The mask is not one of them.
    #[inline]
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> + use<'a> {
        let mut reader = Reader { bytes: self.text.as_bytes(), at: self.spans.parameters.start as usize };
        (0..self.parameter_count).map_while(move |_| reader.parameter().ok())
    }
}

#[inline]
fn read(text: &str) -> Result<Name<'_>, Fault> {
    let mut reader = Reader { bytes: text.as_bytes(), at: PREFIX.len() };
    if text.len() > MAX_NAME_BYTES {
        return Err(reader.here(Cause::TooLong));
    }
    if !text.starts_with(PREFIX) {
        reader.at = text.bytes().zip(PREFIX.bytes()).take_while(|(found, wanted)| found == wanted).count();
        return Err(reader.here(Cause::Prefix));
    }
    let isa = reader.isa()?;
    let mask_at = reader.at;
    let masked = reader.eat(b'M');
    if !masked && !reader.eat(b'N') {
        return Err(reader.here(Cause::Mask));
    }
    let vlen = reader.length()?;
    let parameters_at = reader.at;
    let parameter_count = reader.parameter_list(isa)?;
    let parameters = reader.since(parameters_at);
    reader.at += 1;
    let (scalar_name, redirection) = reader.names()?;
    if isa == Isa::Llvm && redirection.is_none() {
        return Err(reader.here(Cause::RedirectionRequired));
    }
    let spans = Spans {
        isa: Span::new(PREFIX.len(), mask_at),
        mask: Span::new(mask_at, mask_at + 1),
        vlen: Span::new(mask_at + 1, parameters_at),
        parameters,
        scalar_name,
        redirection,
    };
    Ok(Name { text, isa, masked, vlen, parameter_count, spans })
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

// Every step is inlined so that the cursor stays in a register.
impl Reader<'_> {
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn since(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    #[inline(always)]
    fn here(&self, cause: Cause) -> Fault {
        Fault { span: Span::at(self.at), cause }
    }

    /// A run of digits that is at most `max`.
    #[inline(always)]
    fn number(&mut self, max: u64) -> Result<Option<u64>, Fault> {
        if !self.peek().is_ascii_digit() {
            return Ok(None);
        }
        let start = self.at;
        let mut value = 0u64;
        while self.peek().is_ascii_digit() {
            value = value.saturating_mul(10).saturating_add(u64::from(self.peek() - b'0'));
            self.at += 1;
        }
        if value > max {
            return Err(Fault { span: self.since(start), cause: Cause::TooLarge(max.count_ones() as u8) });
        }
        Ok(Some(value))
    }

    #[inline(always)]
    fn isa(&mut self) -> Result<Isa, Fault> {
        if self.bytes[self.at..].starts_with(Isa::Llvm.token().as_bytes()) {
            self.at += Isa::Llvm.token().len();
            return Ok(Isa::Llvm);
        }
        let letter = self.peek();
        if !letter.is_ascii_graphic() {
            return Err(self.here(Cause::Isa));
        }
        self.at += 1;
        Ok(ISA_OF_BYTE[usize::from(letter)])
    }

    #[inline(always)]
    fn length(&mut self) -> Result<Length, Fault> {
        let start = self.at;
        match self.number(u32::MAX.into())? {
            Some(0) => Err(Fault { span: self.since(start), cause: Cause::NoLanes }),
            Some(lanes) => Ok(Length::Fixed(lanes as u32)),
            None if self.eat(b'x') => Ok(Length::Scalable),
            None => Err(self.here(Cause::Length)),
        }
    }

    /// Checks and counts the parameters, and stops at the `_` after them.
    #[inline(always)]
    fn parameter_list(&mut self, isa: Isa) -> Result<usize, Fault> {
        let mut count = 0;
        while self.peek() != b'_' {
            if count == MAX_PARAMETERS {
                return Err(self.here(Cause::TooManyParameters));
            }
            self.parameter()?;
            count += 1;
        }
        if count == 0 && isa == Isa::Unknown {
            return Err(self.here(Cause::NoParameters));
        }
        Ok(count)
    }

    #[inline(always)]
    fn parameter(&mut self) -> Result<Parameter, Fault> {
        let start = self.at;
        let letter = self.peek();
        self.at += 1;
        let (kind, step_or_position) = match letter {
            b'v' => (Kind::Vector, 0),
            b'u' => (Kind::Uniform, self.number(i32::MAX as u64)?.unwrap_or(0) as i64),
            b's' => (Kind::LinearPos, self.position()?),
            b'l' => self.linear(Kind::Linear, Kind::LinearPos)?,
            b'R' => self.linear(Kind::LinearRef, Kind::LinearRefPos)?,
            b'L' => self.linear(Kind::LinearVal, Kind::LinearValPos)?,
            b'U' => self.linear(Kind::LinearUval, Kind::LinearUvalPos)?,
            _ => return Err(Fault { span: Span::at(start), cause: Cause::Parameter }),
        };
        let span = self.since(start);
        let alignment = if self.eat(b'a') { self.alignment()? } else { 0 };
        Ok(Parameter { kind, step_or_position, alignment, span, alignment_span: self.since(span.end as usize) })
    }

    #[inline(always)]
    fn linear(&mut self, constant: Kind, run_time: Kind) -> Result<(Kind, i64), Fault> {
        if self.eat(b's') {
            return Ok((run_time, self.position()?));
        }
        let minus = self.eat(b'-');
        let negative = minus || self.eat(b'n');
        let size = match self.number(i64::MAX as u64)? {
            None if minus => return Err(self.here(Cause::Step)),
            size => size.unwrap_or(1) as i64,
        };
        Ok((constant, if negative { -size } else { size }))
    }

    #[inline(always)]
    fn position(&mut self) -> Result<i64, Fault> {
        let position = self.number(i32::MAX as u64)?;
        position.map(|position| position as i64).ok_or(self.here(Cause::Position))
    }

    #[inline(always)]
    fn alignment(&mut self) -> Result<u64, Fault> {
        let start = self.at;
        match self.number(u64::MAX)? {
            Some(bytes) if bytes.is_power_of_two() => Ok(bytes),
            Some(_) => Err(Fault { span: self.since(start), cause: Cause::OddAlignment }),
            None => Err(self.here(Cause::Alignment)),
        }
    }

    /// The scalar name and the redirection, which take up the rest.
    #[inline(always)]
    fn names(&mut self) -> Result<(Span, Option<Span>), Fault> {
        let (start, end) = (self.at, self.bytes.len());
        self.at = open_parenthesis(self.bytes, start);
        let scalar_name = self.since(start);
        if scalar_name.is_empty() {
            return Err(self.here(Cause::ScalarName));
        }
        if !self.eat(b'(') {
            return Ok((scalar_name, None));
        }
        match &self.bytes[self.at..] {
            [] | [b')'] => Err(self.here(Cause::VectorName)),
            [.., b')'] => Ok((scalar_name, Some(Span::new(self.at, end - 1)))),
            rest => Err(match memchr::memrchr(b')', rest) {
                Some(close) => Fault { span: Span::new(self.at + close + 1, end), cause: Cause::TrailingText },
                None => Fault { span: Span::at(end), cause: Cause::Unclosed },
            }),
        }
    }
}

/// Where the first `(` from `start` is, or else the length. `start` is at least 8, after `_ZGVbN4_`.
///
/// Most scalar names are too short for `memchr`, which would go byte by byte, so this tests eight bytes at a time.
#[inline(always)]
fn open_parenthesis(bytes: &[u8], start: usize) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut from = start;
    while from < bytes.len() {
        let window_start = from.min(bytes.len() - 8);
        let window = bytes[window_start..].first_chunk().map_or(0, |&window| u64::from_le_bytes(window));
        let differences = (window >> (8 * (from - window_start))) ^ (ONES * u64::from(b'('));
        let zero_bytes = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zero_bytes != 0 {
            return from + zero_bytes.trailing_zeros() as usize / 8;
        }
        from += 8;
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    #[test]
    fn every_part_has_its_value_and_span() {
        let name = demangle("_ZGV_LLVM_M16ua16ln2Rs0_foo(bar)").unwrap();
        let Spans { isa, mask, vlen, parameters, scalar_name, redirection } = name.spans();
        let parts = [isa, mask, vlen, parameters, scalar_name, redirection.unwrap()].map(|span| name.slice(span));
        assert_eq!(parts, ["_LLVM_", "M", "16", "ua16ln2Rs0", "foo", "bar"]);
        assert_eq!((name.isa(), name.masked(), name.vlen()), (Isa::Llvm, true, Length::Fixed(16)));
        let texts: Vec<_> = name.parameters().map(|p| (name.slice(p.span), name.slice(p.alignment_span))).collect();
        assert_eq!(texts, [("u", "a16"), ("ln2", ""), ("Rs0", "")]);
    }

    #[test]
    fn reads_every_spelling_of_a_parameter() {
        for (token, kind, number) in [
            ("u3", Kind::Uniform, 3),
            ("l", Kind::Linear, 1),
            ("l-2", Kind::Linear, -2),
            ("l4294967295", Kind::Linear, 4294967295),
            ("Rn", Kind::LinearRef, -1),
            ("L0", Kind::LinearVal, 0),
            ("Un7", Kind::LinearUval, -7),
            ("s2", Kind::LinearPos, 2),
            ("Ls1", Kind::LinearValPos, 1),
            ("Us10", Kind::LinearUvalPos, 10),
        ] {
            let text = alloc::format!("_ZGVbN4{token}_f");
            let read: Vec<_> = demangle(&text).unwrap().parameters().map(|p| (p.kind, p.step_or_position)).collect();
            assert_eq!(read, [(kind, number)], "{token}");
        }
    }

    #[test]
    fn the_redirection_is_found_at_any_distance() {
        for len in 1..40 {
            let scalar = &"f)'".repeat(len)[..len];
            for redirection in ["", "(g)", "(a(long)one)"] {
                assert_eq!(demangle(&alloc::format!("_ZGV(N4v_{scalar}{redirection}")).unwrap().scalar_name(), scalar);
            }
        }
    }

    #[test]
    fn limits_are_exact() {
        let with = |count| alloc::format!("_ZGVbN4{}_f", "v".repeat(count));
        assert_eq!(demangle(&with(MAX_PARAMETERS)).unwrap().parameters().count(), MAX_PARAMETERS);
        assert_eq!(demangle(&with(MAX_PARAMETERS + 1)).unwrap_err().cause, Cause::TooManyParameters);
        assert_eq!(demangle(&with(MAX_NAME_BYTES)).unwrap_err().cause, Cause::TooLong);
    }
}
