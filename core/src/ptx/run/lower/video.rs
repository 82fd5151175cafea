//! The video instructions, which work on bytes and half-words that their operands select.

use super::{
    Lowering,
    compare::{RELATIONS, compare_integers},
    instruction::{Instr, Lowered, is_signed},
    word::Word,
};
use crate::ptx::{
    Type,
    syntax::{Operand, OperandKind, Prefix, Selector},
};
use alloc::vec::Vec;

/// The size of the parts that an operand's selector counts in, and their numbers, the lowest first.
fn selection(operand: Operand) -> Option<(u32, Vec<u32>)> {
    let OperandKind::Name { selector, .. } = operand.kind else { return None };
    let (bits, lanes) = match selector {
        Selector::Bytes(lanes) => (8, lanes),
        Selector::Halves(lanes) => (16, lanes),
        _ => return None,
    };
    Some((bits, lanes.digits().iter().rev().map(|&digit| digit.into()).collect()))
}

/// The size and number of the one part that an operand of a scalar instruction selects.
fn selected_part(operand: Operand) -> (u32, u32) {
    selection(operand).map_or((32, 0), |(bits, parts)| (bits, parts[0] % (32 / bits)))
}

/// Takes what the instruction's first step needs, and whether the result and the two sources have signs.
fn take_types<'a>(i: &mut Instr<'a>) -> Lowered<(Option<&'a str>, [bool; 3])> {
    let relation = if i.opcode.starts_with("vset") { i.take_one_of(&RELATIONS) } else { None };
    let result = if relation.is_some() { Type::U32 } else { i.ty()? };
    Ok((relation, [result, i.ty()?, i.ty()?].map(is_signed)))
}

/// The first step, on signed numbers with bits to spare.
fn operate<'a>(opcode: &str, relation: Option<&str>, a: Word<'a>, b: Word<'a>) -> Word<'a> {
    match (opcode.trim_end_matches(['2', '4']), relation) {
        (_, Some(relation)) => compare_integers(relation, true, a, b).select(a.like(1), 0),
        ("vadd", _) => a + b,
        ("vsub", _) => a - b,
        ("vabsdiff", _) => (a - b).abs(),
        ("vavrg", _) => (a + b + (a + b).is_negative().select(a.like(0), 1)).shift_right(1, true),
        ("vmin", _) => a.min(b, true),
        ("vshr", _) => a.shift_right(b.low(), true),
        // The result has 34 bits.
        ("vshl", _) => (a << b.low() << 30).shift_right(30, true),
        _ => a.max(b, true),
    }
}

impl<'a> Lowering<'a> {
    /// The selected part of a source as 64 bits, and whether a minus stands before it.
    fn video_source(&mut self, i: &Instr, index: usize, signed: bool) -> Lowered<(Word<'a>, bool)> {
        let mut operand = i.operand(index)?;
        let mut is_negated = false;
        if let OperandKind::Name { prefix: prefix @ Prefix::Minus, .. } = &mut operand.kind {
            (*prefix, is_negated) = (Prefix::None, true);
        }
        let (bits, part) = selected_part(operand);
        Ok((self.read(operand, Type::B32)?.part(part, bits, signed).widen(signed), is_negated))
    }

    pub(super) fn scalar_video(&mut self, i: &mut Instr) -> Lowered {
        let (relation, [signed, a_signed, b_signed]) = take_types(i)?;
        let (a, b) = (self.video_source(i, 1, a_signed)?.0, self.video_source(i, 2, b_signed)?.0);
        let b = match i.take_one_of(&["clamp", "wrap"]) {
            Some("clamp") => b.min(32, false),
            Some(_) => b & 31,
            None => b,
        };
        let (bits, part) = selected_part(i.operand(0)?);
        let mut value = operate(i.opcode, relation, a, b);
        if i.take("sat") {
            value = value.saturate(true, bits, signed);
        }
        if i.operands.len() > 3 {
            let c = self.video_source(i, 3, signed)?.0;
            let field = (u32::MAX >> (32 - bits)) << (part * bits);
            value = match i.take_one_of(&["add", "min", "max"]) {
                Some("add") => value + c,
                Some("min") => value.min(c, true),
                Some(_) => value.max(c, true),
                None => (c & !field) | ((value << (part * bits)) & field),
            };
        }
        self.result(i, Type::B32, value)
    }

    pub(super) fn vmad(&mut self, i: &mut Instr) -> Lowered {
        let [_, a_signed, b_signed] = take_types(i)?.1;
        let ((a, a_negated), (b, b_negated)) = (self.video_source(i, 1, a_signed)?, self.video_source(i, 2, b_signed)?);
        let c_negated = self.video_source(i, 3, false)?.1;
        let signed = a_signed || b_signed || a_negated != b_negated || c_negated;
        let c = self.video_source(i, 3, signed)?.0;
        let (shift, saturates) = (i.choice(&[("shr7", 7), ("shr15", 15)]).unwrap_or(0), i.take("sat"));
        let mut product = a * b;
        if saturates && !a_signed && !b_signed {
            // An unsigned product can fill all 64 bits; it saturates just the same from here.
            product = product.min(product.like(1 << 62), false);
        }
        let sum = (if a_negated == b_negated { product } else { -product }) + (if c_negated { -c } else { c });
        let scaled = (sum + u32::from(i.take("po"))).shift_right(shift, true);
        self.result(i, Type::B32, if saturates { scaled.saturate(true, 32, signed) } else { scaled })
    }

    pub(super) fn packed_video(&mut self, i: &mut Instr, count: u32) -> Lowered {
        let (relation, [signed, a_signed, b_signed]) = take_types(i)?;
        let [a, b, c] = self.sources(i, Type::B32)?;
        let (bits, saturates) = (32 / count, i.take("sat"));
        let parts = |index: usize, first: u32| {
            selection(i.operands[index]).map_or_else(|| (first..first + count).collect(), |(_, parts)| parts)
        };
        // The parts of `b` are numbered on from those of `a`.
        let pick = |part: u32, signed| (if part < count { a } else { b }).part(part % count, bits, signed);
        let (written, mut results) = (parts(0, 0), Vec::new());
        for (lane, (x, y)) in (0..count).zip(parts(1, 0).into_iter().zip(parts(2, count))) {
            let value = operate(i.opcode, relation, pick(x, a_signed), pick(y, b_signed));
            let value = if saturates { value.saturate(true, bits, signed) } else { value };
            results.push(written.contains(&lane).then_some(value));
        }
        let value = if i.take("add") {
            results.into_iter().flatten().fold(c, |sum, value| sum + value)
        } else {
            let merged = results.into_iter().zip(0..).map(|(value, lane)| value.unwrap_or(c.part(lane, bits, false)));
            Word::join(&merged.collect::<Vec<_>>(), bits)
        };
        self.result(i, Type::B32, value)
    }
}
