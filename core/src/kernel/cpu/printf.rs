//! C's `printf` conversions, for a machine with 32-bit `int` and 64-bit `long` and pointers.

use alloc::{format, string::String, vec::Vec};

/// The largest width or precision that is obeyed.
const MAX_FIELD: usize = 4096;

/// Where the values for a format come from.
pub trait Arguments {
    type Error;

    /// The bits of the next argument, which has 4 bytes or, if `wide`, 8.
    fn next(&mut self, wide: bool) -> Result<u64, Self::Error>;

    /// The bytes at a pointer, up to a NUL or the limit.
    fn string(&mut self, pointer: u64, limit: usize) -> Result<Vec<u8>, Self::Error>;
}

#[derive(Default)]
struct Spec<'a> {
    flags: &'a [u8],
    left: bool,
    width: usize,
    precision: Option<usize>,
    length: &'a [u8],
}

/// Appends the text for a format, and stops early once `out` is longer than `limit`.
pub fn write<A: Arguments>(
    mut format: &[u8],
    arguments: &mut A,
    out: &mut Vec<u8>,
    limit: usize,
) -> Result<(), A::Error> {
    while !format.is_empty() && out.len() <= limit {
        out.extend(take_while(&mut format, |byte| byte != b'%'));
        let start = format;
        if format.split_off_first().is_none() {
            break;
        }
        let spec = Spec::parse(&mut format, arguments)?;
        let (prefix, body, pads_with_zeros) = match format.split_off_first().copied().unwrap_or(0) {
            b'%' => (String::new(), b"%".to_vec(), false),
            b'c' => (String::new(), [arguments.next(false)? as u8].to_vec(), false),
            b's' => match arguments.next(true)? {
                0 => (String::new(), b"(null)".to_vec(), false),
                pointer => (String::new(), arguments.string(pointer, spec.precision.unwrap_or(limit))?, false),
            },
            b'p' => match arguments.next(true)? {
                0 => (String::new(), b"(nil)".to_vec(), false),
                pointer => (String::new(), format!("{pointer:#x}").into_bytes(), false),
            },
            letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => {
                let (prefix, digits) = spec.integer(letter, arguments.next(spec.bits() == 64)?);
                (prefix, digits.into_bytes(), spec.precision.is_none())
            }
            letter if b"fegaFEGA".contains(&letter) => {
                let number = f64::from_bits(arguments.next(true)?);
                let (mut prefix, mut digits) = spec.float(letter.to_ascii_lowercase(), number);
                if letter.is_ascii_uppercase() {
                    prefix.make_ascii_uppercase();
                    digits.make_ascii_uppercase();
                }
                (prefix, digits.into_bytes(), number.is_finite())
            }
            _ => {
                out.extend(&start[..start.len() - format.len()]);
                continue;
            }
        };
        let padding = spec.width.saturating_sub(prefix.len() + body.len());
        let place = if spec.left { 2 } else { usize::from(pads_with_zeros && spec.has(b'0')) };
        for (index, (filler, part)) in b" 0 ".iter().zip([prefix.as_bytes(), &body, &[]]).enumerate() {
            out.extend(core::iter::repeat_n(filler, if index == place { padding } else { 0 }).chain(part));
        }
    }
    Ok(())
}

fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|&&byte| wanted(byte)).count());
    *text = rest;
    taken
}

fn number<A: Arguments>(format: &mut &[u8], arguments: &mut A) -> Result<isize, A::Error> {
    let limit = MAX_FIELD as isize;
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return Ok((arguments.next(false)? as i32 as isize).clamp(-limit, limit));
    }
    let digits = take_while(format, |byte| byte.is_ascii_digit());
    Ok(digits.iter().fold(0, |number, digit| (number * 10 + isize::from(digit - b'0')).min(limit)))
}

impl<'a> Spec<'a> {
    fn parse<A: Arguments>(format: &mut &'a [u8], arguments: &mut A) -> Result<Self, A::Error> {
        let flags = take_while(format, |byte| b"-+ #0".contains(&byte));
        let width = number(format, arguments)?;
        let mut spec =
            Self { flags, left: width < 0 || flags.contains(&b'-'), width: width.unsigned_abs(), ..Self::default() };
        if let Some(rest) = format.strip_prefix(b".") {
            *format = rest;
            spec.precision = number(format, arguments)?.try_into().ok();
        }
        spec.length = take_while(format, |byte| b"hlLzjt".contains(&byte));
        Ok(spec)
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn bits(&self) -> u32 {
        match self.length {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            _ => 64,
        }
    }

    fn sign(&self, negative: bool) -> String {
        let signs = [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find_map(|(wanted, sign)| wanted.then_some(sign)).unwrap_or("").into()
    }

    fn integer(&self, letter: u8, bits: u64) -> (String, String) {
        let unused = 64 - self.bits();
        let (unsigned, signed) = (bits << unused >> unused, (bits << unused).cast_signed() >> unused);
        let marked = |mark: &str| if self.has(b'#') && unsigned != 0 { mark.into() } else { String::new() };
        let (prefix, digits) = match letter {
            b'u' => (String::new(), format!("{unsigned}")),
            b'o' => (String::new(), format!("{}{unsigned:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ => (self.sign(signed < 0), format!("{}", signed.unsigned_abs())),
        };
        let (digits, least) = (if unsigned == 0 { "" } else { &digits }, self.precision.unwrap_or(1));
        (prefix, format!("{digits:0>least$}"))
    }

    fn float(&self, letter: u8, number: f64) -> (String, String) {
        let (sign, size, precision) = (self.sign(number.is_sign_negative()), number.abs(), self.precision.unwrap_or(6));
        let scientific = |precision: usize| {
            let mut digits = format!("{size:.precision$e}");
            let exponent = digits.split_off(digits.find('e').unwrap_or(0));
            (digits, exponent[1..].parse::<isize>().unwrap_or(0))
        };
        let with_suffix = |(digits, exponent): (String, isize)| (digits, format!("e{exponent:+03}"));
        let (mut digits, suffix) = match letter {
            _ if !number.is_finite() => return (sign, if number.is_nan() { "nan" } else { "inf" }.into()),
            b'a' => return (sign + "0x", self.hexadecimal(size)),
            b'f' => (format!("{size:.precision$}"), String::new()),
            b'e' => with_suffix(scientific(precision)),
            _ => match (precision.max(1) as isize, scientific(precision.max(1) - 1)) {
                (significant, (_, exponent)) if (-4..significant).contains(&exponent) => {
                    (format!("{size:.*}", (significant - 1 - exponent) as usize), String::new())
                }
                (_, parts) => with_suffix(parts),
            },
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        } else if letter == b'g' && !self.has(b'#') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        (sign, digits + &suffix)
    }

    fn hexadecimal(&self, size: f64) -> String {
        const DIGITS: usize = 13;
        let (biased, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & (u64::MAX >> 12));
        let exponent = if size == 0.0 { 0 } else { biased.max(1) - 1023 };
        let mut significand = u64::from(biased != 0) << 52 | fraction;
        if let Some(dropped @ 1..) = self.precision.map(|precision| 4 * DIGITS.saturating_sub(precision)) {
            significand += (1 << (dropped - 1)) - 1 + (significand >> dropped & 1);
        }
        let all = format!("{:013x}", significand & (u64::MAX >> 12));
        let digits = match self.precision {
            Some(precision) => format!("{all:0<precision$.precision$}"),
            None => all.trim_end_matches('0').into(),
        };
        let point = if digits.is_empty() && !self.has(b'#') { "" } else { "." };
        format!("{}{point}{digits}p{exponent:+}", significand >> 52)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Arguments for core::slice::Iter<'_, u64> {
        type Error = ();

        fn next(&mut self, _: bool) -> Result<u64, ()> {
            Iterator::next(self).copied().ok_or(())
        }

        fn string(&mut self, _: u64, limit: usize) -> Result<Vec<u8>, ()> {
            Ok(b"text".iter().copied().take(limit).collect())
        }
    }

    fn check(format: &str, arguments: &[u64], expected: &str) {
        let mut out = Vec::new();
        write(format.as_bytes(), &mut arguments.iter(), &mut out, 1000).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }

    #[test]
    fn integers_and_strings_print_as_in_c() {
        check(
            "%d|%5u|%-4x|%#06X|%+.3i|%hhd|%lld",
            &[!0, 7, 255, 255, 5, 0x180, 1 << 40],
            "-1|    7|ff  |0X00FF|+005|-128|1099511627776",
        );
        check(
            "%c%*s|%.2s|%s|%p|%#o|%.0d|100%% %y%",
            &[65, 6, 1, 1, 0, 16, 8, 0],
            "A  text|te|(null)|0x10|010||100% %y%",
        );
    }

    #[test]
    fn floats_print_as_in_c() {
        let numbers =
            [1.5, -2.5, 12345.678, 0.0001, 1e-5, 100000.0, 1e6, 0.1, 1.96875, f64::INFINITY].map(f64::to_bits);
        let expected = "1.500000|-0002|1.23E+04|0.0001|1e-05|100000|1e+06|0x1.999999999999ap-4|0x2.0p+0|  inf";
        check("%f|%05.0f|%.2E|%g|%g|%g|%g|%a|%.1a|%05f", &numbers, expected);
    }
}
