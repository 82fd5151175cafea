//! `IMM` and its numbers.

use super::{Fault, Outcome, Parser, Role, advice};
use crate::{
    source::{Action, Diagnostic, Span},
    tgsi::{DataType, Dialect, Immediate, Statement},
};
use alloc::format;
use core::num::IntErrorKind;

impl Parser<'_> {
    pub(super) fn immediate(&mut self) -> Outcome {
        let number = self.immediates;
        self.immediates = number.map(|number| number + 1);
        if self.byte == b'[' {
            self.immediate_index(number)?;
        }
        let data_type: DataType = self.name(Role::DataType)?;
        self.expect(b'{')?;
        let (mut words, mut at) = ([0; 4], 0);
        let mut first_caveat = None;
        while at < words.len() {
            if at > 0 && !self.eat(b',') {
                return Err(self.wrong_count(data_type, b','));
            }
            let role = Role::Value(at as u8);
            let (bits, len) = match data_type {
                DataType::Uint32 => (self.whole(0, u32::MAX.into(), role)?, 1),
                DataType::Int32 => (self.whole(i32::MIN.into(), i32::MAX.into(), role)?, 1),
                DataType::Uint64 | DataType::Int64 => (self.wide_integer(data_type, role)?, 2),
                DataType::Float32 | DataType::Float64 => self.float(data_type, at, &mut first_caveat)?,
            };
            words[at] = bits as u32;
            if len == 2 {
                words[at + 1] = (bits >> 32) as u32;
            }
            at += len;
        }
        if !self.eat(b'}') {
            return Err(self.wrong_count(data_type, b'}'));
        }
        if let Some(caveat) = first_caveat {
            self.diagnostics.push(caveat);
        }
        self.add(Statement::Immediate(Immediate { data_type, words }))
    }

    fn immediate_index(&mut self, number: Option<u32>) -> Outcome {
        if self.at > self.end {
            self.warn(self.end - 3, "refuses white space between `IMM` and `[`");
        }
        self.advance(1);
        let start = self.at;
        let written = self.integer(0..=u32::MAX.into(), Role::Index)?;
        if let Some(number) = number.filter(|&number| i64::from(number) != written && self.shader.header.is_some()) {
            let message = format!("immediates are numbered in order, and this is number {number}");
            let error = Diagnostic::error(Span::new(start, self.end), message);
            self.diagnostics.push(advice::write_instead(error, &format!("{number}")));
        }
        self.expect(b']')?;
        if self.at == self.end && self.byte.is_ascii_alphabetic() {
            self.warn(self.end - 1, "needs white space before the type");
        }
        Ok(())
    }

    #[cold]
    fn wrong_count(&mut self, data_type: DataType, due: u8) -> Fault {
        if !matches!(self.byte, b',' | b'}') {
            return self.missing(due);
        }
        let count = if data_type.is_wide() { "two" } else { "four" };
        let error =
            Diagnostic::error(self.next_span(), format!("an immediate of type `{data_type}` has {count} values"));
        self.fail(if due == b',' {
            error.with_fix("add a zero", Action::replace(Span::at(self.end), ", 0"))
        } else {
            error
        })
    }

    fn whole(&mut self, low: i64, high: i64, role: Role) -> Outcome<u64> {
        let start = self.at;
        let value = self.integer(low..=high, role)?;
        if self.byte == b'.' {
            let span = Span::new(start, self.number_span().end as usize);
            return Err(self.fail(Diagnostic::error(span, format!("{} is not a whole number", self.quote(span)))));
        }
        Ok(value as u64)
    }

    /// A 64-bit integer, in decimal, hex or octal as C has them.
    fn wide_integer(&mut self, data_type: DataType, role: Role) -> Outcome<u64> {
        let span = self.number_span();
        let text = &self.text[span.range()];
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, radix) =
            hex_digits(digits).map_or((digits, if digits.starts_with('0') { 8 } else { 10 }), |it| (it, 16));
        let magnitude = match u64::from_str_radix(digits, radix) {
            Err(error) if *error.kind() != IntErrorKind::PosOverflow => {
                return Err(self.bad_value(span, "a whole number"));
            }
            magnitude => magnitude.ok(),
        };
        let is_negative = text.starts_with('-');
        let most = match data_type {
            DataType::Int64 => i64::MAX as u64 + u64::from(is_negative),
            _ if is_negative => 0,
            _ => u64::MAX,
        };
        let Some(magnitude) = magnitude.filter(|&magnitude| magnitude <= most) else {
            return Err(self.fail(Diagnostic::error(span, format!("{} does not fit `{data_type}`", self.quote(span)))));
        };
        self.take_bytes(span.len(), role);
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// The bits of a float that starts at word `at`, and how many words they fill.
    fn float(&mut self, data_type: DataType, at: usize, caveat: &mut Option<Diagnostic>) -> Outcome<(u64, usize)> {
        if let Some((bits, len)) = self.short_decimal().filter(|_| data_type == DataType::Float32) {
            self.take_bytes(len, Role::Value(at as u8));
            return Ok((bits.into(), 1));
        }
        self.any_float(data_type, at, caveat)
    }

    /// The bits and length of a number as dumps print it, such as `-0.5000`.
    ///
    /// Both sides of its division are exact floats, so the result is rounded correctly. A quotient of such small
    /// numbers is never so near a tie that going through a double would round it otherwise.
    #[inline]
    fn short_decimal(&self) -> Option<(u32, usize)> {
        let sign = usize::from(self.byte == b'-');
        let (whole, len) = self.digits_at(self.at + sign)?;
        let point = self.at + sign + len;
        let (fraction, places) = self.digits_at(point + 1).filter(|_| self.byte_at(point) == b'.')?;
        let unit = *[10, 100, 1000, 10_000].get(places - 1)?;
        let (scaled, end) = (whole * unit + fraction, point + 1 + places);
        let bits = (scaled as i32 as f32 / unit as i32 as f32).to_bits() | (sign as u32) << 31;
        (scaled < 1 << 24 && matches!(self.byte_at(end), b',' | b'}')).then_some((bits, end - self.at))
    }

    fn any_float(&mut self, data_type: DataType, at: usize, caveat: &mut Option<Diagnostic>) -> Outcome<(u64, usize)> {
        let (span, dialect, is_wide) = (self.number_span(), self.shader.dialect, data_type.is_wide());
        let text = &self.text[span.range()];
        let raw = hex_digits(text).filter(|digits| digits.len() == 8).and_then(|it| u32::from_str_radix(it, 16).ok());
        if let Some(bits) = raw {
            if (dialect == Dialect::Mesa || is_wide && dialect != Dialect::Virgl) && caveat.is_none() {
                let warning = self.caveat(span, &format!("reads `{text}` as the number {bits}, not as a float's bits"));
                *caveat = Some(advice::switch_to(warning, Dialect::Virgl));
            }
            self.take_bytes(span.len(), Role::Value(at as u8));
            return Ok((bits.into(), 1));
        }
        let hex = || hex_float(text).filter(|_| dialect == Dialect::Mesa || is_wide && dialect == Dialect::Mesa11);
        // Mesa rounds once; the others go through a double.
        let value =
            if dialect == Dialect::Mesa && !is_wide { text.parse::<f32>().map(f64::from) } else { text.parse() };
        let Some(value) = value.ok().or_else(hex).filter(|_| !is_wide || at.is_multiple_of(2)) else {
            return Err(self.bad_value(span, "a number, or `0x` and eight hex digits"));
        };
        if !(if is_wide { value.is_finite() } else { (value as f32).is_finite() }) {
            if text.contains(|c: char| c.is_ascii_digit()) {
                let message = format!("{} is too large for `{data_type}` and becomes infinity", self.quote(span));
                self.diagnostics.push(Diagnostic::warning(span, message));
            } else if dialect != Dialect::Mesa && !is_wide {
                let warning = self.caveat(span, &format!("refuses `{text}`"));
                self.diagnostics.push(advice::write_instead(warning, &format!("{:#010x}", narrow(value, text))));
            }
        }
        self.take_bytes(span.len(), Role::Value(at as u8));
        let sign = u64::from(text.starts_with('-')) << 63;
        let wide = if value.is_nan() { 0x7ff8 << 48 | sign } else { value.to_bits() };
        Ok(if is_wide { (wide, 2) } else { (narrow(value, text).into(), 1) })
    }

    #[cold]
    fn bad_value(&mut self, span: Span, what: &str) -> Fault {
        let text = &self.text[span.range()];
        if span.is_empty() || self.is_on_new_line() {
            return self.expected("a number");
        }
        let error = Diagnostic::error(span, format!("expected {what}, found {}", self.quote(span)));
        let meant = text.strip_suffix(['f', 'F']).filter(|bare| bare.parse::<f64>().is_ok());
        self.fail(meant.into_iter().fold(error, advice::write_instead))
    }
}

/// The bits of the nearest float. A cast may give any NaN, so those are built here.
fn narrow(value: f64, text: &str) -> u32 {
    if value.is_nan() { 0x7fc0_0000 | u32::from(text.starts_with('-')) << 31 } else { (value as f32).to_bits() }
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X")).filter(|digits| !digits.starts_with('+'))
}

/// A number as C's `%a` prints it, such as `-0x1.8p3`.
fn hex_float(text: &str) -> Option<f64> {
    let number = hex_digits(text.strip_prefix(['-', '+']).unwrap_or(text))?;
    let (digits, exponent) = number.split_once(['p', 'P']).unwrap_or((number, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::from(u16::try_from(fraction.len()).ok()?);
    let magnitude = libm::scalbn(mantissa as f64, exponent);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}
