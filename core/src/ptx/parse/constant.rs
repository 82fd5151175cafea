//! Numbers, and the constant expressions that are built from them as in C.

use super::{Parser, Step};
use crate::{
    ptx::{abridged, limits::MAX_EXPRESSION_DEPTH, syntax::Constant},
    source::Span,
};
use alloc::format;
use core::cmp::Ordering;

const WARP_SIZE_NAME: &str = "WARP_SZ";

/// The binary operators with their precedence. One that starts another comes after it.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 18] = [
    ("||", 1), ("&&", 2), ("==", 6), ("!=", 6), ("<=", 7), (">=", 7), ("<<", 8), (">>", 8), ("|", 3), ("^", 4),
    ("&", 5), ("<", 7), (">", 7), ("+", 9), ("-", 9), ("*", 10), ("/", 10), ("%", 10),
];

const fn signed(bits: u64) -> Constant {
    Constant::Integer { bits, is_unsigned: false }
}

impl Constant {
    /// Reads a literal such as `42`, `0x2aU`, `1.5e3` or `0f3F800000`; else says what is wrong with it.
    pub fn from_literal(literal: &str) -> Result<Self, &'static str> {
        let exact = |digits: usize, hint| match literal.len() == digits + 2 {
            true => u64::from_str_radix(&literal[2..], 16).map_err(|_| hint),
            false => Err(hint),
        };
        let digits = literal.strip_suffix('U').unwrap_or(literal);
        let (body, radix) = match digits.as_bytes() {
            [b'0', b'f' | b'F', ..] => return Ok(Self::F32(exact(8, "`0f` takes exactly 8 hex digits")? as u32)),
            [b'0', b'd' | b'D', ..] => return Ok(Self::F64(exact(16, "`0d` takes exactly 16 hex digits")?)),
            [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
            [b'0', b'b' | b'B', ..] => (&digits[2..], 2),
            bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
                let value: f64 =
                    literal.parse().map_err(|_| "a decimal float has only digits, a point and an exponent")?;
                return if value.is_finite() {
                    Ok(Self::F64(value.to_bits()))
                } else {
                    Err("it is too large for `.f64`")
                };
            }
            [b'0', ..] => (digits, 8),
            _ => (digits, 10),
        };
        let bits = u64::from_str_radix(body, radix).map_err(|error| match error.kind() {
            core::num::IntErrorKind::PosOverflow => "it does not fit in 64 bits",
            _ if radix == 8 => "a leading 0 makes it octal",
            _ => "it has a character that is no digit",
        })?;
        Ok(Self::Integer { bits, is_unsigned: digits.len() < literal.len() || bits >> 63 == 1 })
    }
}

fn compare(operator: &str, order: Option<Ordering>) -> Option<Constant> {
    let holds = match operator {
        "==" => order.is_some_and(Ordering::is_eq),
        "!=" => order.is_none_or(Ordering::is_ne),
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => return None,
    };
    Some(signed(holds.into()))
}

fn apply(operator: &str, left: Constant, right: Constant) -> Result<Constant, &'static str> {
    use Constant::{F32, F64, Integer};
    match (left, right) {
        (F32(_), _) | (_, F32(_)) => Err("a `0f` literal cannot be part of an expression"),
        (F64(a), F64(b)) => {
            let (a, b) = (f64::from_bits(a), f64::from_bits(b));
            let value = match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" if b == 0.0 => return Err("this divides by zero"),
                "/" => a / b,
                _ => return compare(operator, a.partial_cmp(&b)).ok_or("this operator takes integers"),
            };
            Ok(F64(value.to_bits()))
        }
        (Integer { bits: a, is_unsigned: left_unsigned }, Integer { bits: b, is_unsigned: right_unsigned }) => {
            let either = left_unsigned || right_unsigned;
            let (bits, is_unsigned) = match operator {
                "+" => (a.wrapping_add(b), either),
                "-" => (a.wrapping_sub(b), either),
                "*" => (a.wrapping_mul(b), either),
                "/" | "%" if b == 0 => return Err("this divides by zero"),
                "/" if either => (a / b, true),
                "/" => ((a as i64).wrapping_div(b as i64) as u64, false),
                "%" => (a % b, false),
                "<<" => (a.wrapping_shl(b as u32), left_unsigned),
                ">>" if left_unsigned => (a.wrapping_shr(b as u32), true),
                ">>" => ((a as i64).wrapping_shr(b as u32) as u64, false),
                "&" => (a & b, true),
                "|" => (a | b, true),
                "^" => (a ^ b, true),
                "&&" => ((a != 0 && b != 0).into(), false),
                "||" => ((a != 0 || b != 0).into(), false),
                _ => {
                    let order = if either { a.cmp(&b) } else { (a as i64).cmp(&(b as i64)) };
                    return compare(operator, Some(order)).ok_or("this is no operator");
                }
            };
            Ok(Integer { bits, is_unsigned })
        }
        _ => Err("an expression cannot mix integers and floats"),
    }
}

impl Parser<'_> {
    fn literal(&mut self, what: &str) -> Step<Constant> {
        if self.at_warp_size() {
            self.take(self.lexer.name_end());
            return Ok(signed(32));
        }
        if !self.lexer.at_number() {
            return Err(self.unexpected(what));
        }
        let span = self.take(self.lexer.number_end());
        let literal = self.slice(span);
        Constant::from_literal(literal)
            .map_err(|reason| self.error(span, format!("`{}` is not a number: {reason}", abridged(literal))))
    }

    /// A plain integer, where no expression is allowed.
    pub(super) fn integer(&mut self, what: &str) -> Step<u64> {
        let start = self.lexer.at;
        let value = self.literal(what)?;
        self.as_integer(value, start)
    }

    pub(super) fn integer_expression(&mut self) -> Step<i64> {
        let start = self.lexer.at;
        let value = self.expression()?;
        Ok(self.as_integer(value, start)? as i64)
    }

    fn as_integer(&mut self, value: Constant, start: usize) -> Step<u64> {
        match value {
            Constant::Integer { bits, .. } => Ok(bits),
            _ => Err(self.error(self.since(start), "expected an integer, found a float")),
        }
    }

    pub(super) fn expression(&mut self) -> Step<Constant> {
        let start = self.lexer.at;
        let condition = self.binary(1)?;
        if !self.eat(b'?') {
            return Ok(condition);
        }
        let condition = self.as_integer(condition, start)?;
        let when_true = self.nested(Self::expression)?;
        self.expect(b':')?;
        let when_false = self.nested(Self::expression)?;
        apply("+", when_true, when_false).map_err(|reason| self.error(self.since(start), reason))?;
        Ok(if condition != 0 { when_true } else { when_false })
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.expression_depth >= MAX_EXPRESSION_DEPTH {
            let message = format!("this nests deeper than the limit of {MAX_EXPRESSION_DEPTH}");
            return Err(self.error(Span::at(self.lexer.at), message));
        }
        self.expression_depth += 1;
        let value = inner(self)?;
        self.expression_depth -= 1;
        Ok(value)
    }

    fn operator(&self) -> Option<(&'static str, u8)> {
        if matches!(self.lexer.peek(), b',' | b';' | b']') || self.lexer.at_name() {
            return None;
        }
        let rest = &self.lexer.text[self.lexer.at..];
        OPERATORS.into_iter().find(|(operator, _)| rest.starts_with(operator) && !rest.starts_with("/*"))
    }

    fn binary(&mut self, lowest: u8) -> Step<Constant> {
        let start = self.lexer.at;
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = self.operator().filter(|&(_, precedence)| precedence >= lowest) {
            self.advance_to(self.lexer.at + operator.len());
            let right = self.nested(|parser| parser.binary(precedence + 1))?;
            left = apply(operator, left, right).map_err(|reason| self.error(self.since(start), reason))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Step<Constant> {
        let (start, sign) = (self.lexer.at, self.lexer.peek());
        if self.eat(b'(') {
            return self.parenthesised(start);
        }
        if !matches!(sign, b'-' | b'+' | b'!' | b'~') {
            return self.literal("a number");
        }
        self.eat(sign);
        match (sign, self.nested(Self::unary)?) {
            (_, Constant::F32(_)) => {
                Err(self.error(self.since(start), "a `0f` literal takes no sign; set its top bit"))
            }
            (b'+', value) => Ok(value),
            (b'-', Constant::F64(bits)) => Ok(Constant::F64(bits ^ (1 << 63))),
            (b'-', Constant::Integer { bits, is_unsigned }) => {
                Ok(Constant::Integer { bits: bits.wrapping_neg(), is_unsigned })
            }
            (b'!', value) => Ok(signed((self.as_integer(value, start)? == 0).into())),
            (_, value) => Ok(Constant::Integer { bits: !self.as_integer(value, start)?, is_unsigned: true }),
        }
    }

    pub(super) fn at_warp_size(&self) -> bool {
        self.lexer.peek() == b'W' && &self.lexer.text[self.lexer.at..self.lexer.name_end()] == WARP_SIZE_NAME
    }

    /// A cast or a bracketed expression, after its `(`.
    fn parenthesised(&mut self, start: usize) -> Step<Constant> {
        let cast = self.dotted();
        if !matches!(cast, "s64" | "u64") {
            let value = self.nested(Self::expression)?;
            return self.expect(b')').map(|()| value);
        }
        self.take_dotted();
        self.expect(b')')?;
        let value = self.nested(Self::unary)?;
        Ok(Constant::Integer { bits: self.as_integer(value, start)?, is_unsigned: cast == "u64" })
    }
}
