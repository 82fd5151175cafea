//! Logic, shifts and operations on single bits.

use super::{
    Lowering,
    instruction::{Instr, Lowered, is_signed},
    word::Word,
};
use crate::{kernel::Op, ptx::Type};

/// The selectors that each mode of `prmt` stands for, by the low two bits of its operand, the first lowest.
const PERMUTATIONS: [(&str, u64); 6] = [
    ("f4e", 0x6543_5432_4321_3210),
    ("b4e", 0x0123_7012_6701_5670),
    ("rc8", 0x3333_2222_1111_0000),
    ("ecl", 0x3333_3222_3211_3210),
    ("ecr", 0x3210_2210_1110_0000),
    ("rc16", 0x3232_1010_3232_1010),
];

pub fn count_ones(x: Word) -> Word {
    if x.bits() == 64 { count_ones(x.low()) + count_ones(x.high()) } else { x.unary(Op::CountOnes) }
}

fn leading_zeros(x: Word) -> Word {
    if x.bits() == 32 {
        return x.unary(Op::LeadingZeros);
    }
    x.high().eq(0).select(leading_zeros(x.low()) + 32, leading_zeros(x.high()))
}

fn reverse(x: Word) -> Word {
    if x.bits() == 64 { reverse(x.high()).pack(reverse(x.low())) } else { x.unary(Op::ReverseBits) }
}

/// The position of the lowest one of a `B32`.
pub fn trailing_zeros(x: Word) -> Word {
    leading_zeros(reverse(x))
}

/// `length` ones from bit `position` on, in a word of the size of `like`.
fn mask<'a>(like: Word<'a>, position: Word<'a>, length: Word<'a>) -> Word<'a> {
    (!like.like(u64::MAX).shift_left_far(length)).shift_left_far(position)
}

/// The low `length` bits, filled up with their sign or with zeros.
fn extend<'a>(x: Word<'a>, length: Word<'a>, signed: bool) -> Word<'a> {
    if !signed {
        return x & mask(x, length.like(0), length);
    }
    let dropped = length.like(x.bits().into()) - length.min(x.bits(), false);
    x.shift_left_far(dropped).shift_right(dropped, true)
}

fn permute<'a>(a: Word<'a>, b: Word<'a>, selectors: Word<'a>) -> Word<'a> {
    let bytes = [0, 1, 2, 3].map(|index| {
        let selector = selectors >> (4 * index);
        let byte = (selector & 4).eq(0).select(a, b) >> ((selector & 3) * 8);
        (selector & 8).eq(0).select(byte, (byte << 24).shift_right(31, true))
    });
    Word::join(&bytes, 8)
}

/// The position of the one that is number `offset` from bit `base`, upwards or downwards.
fn find_nth_one<'a>(bits: Word<'a>, base: Word<'a>, offset: Word<'a>) -> Word<'a> {
    let mirror = offset.is_negative().select(31, 0);
    let from_base =
        offset.is_negative().select(reverse(bits), bits) & bits.like(u64::MAX).shift_left_far(base ^ mirror);
    let candidates = offset.eq(0).select(from_base & (bits.like(1) << base), from_base);
    let wanted = offset.abs().max(1, false);
    // The highest position that has too few ones below it.
    let position = [16, 8, 4, 2, 1].into_iter().fold(bits.like(0), |position, step| {
        let below = count_ones(extend(candidates, position + step, false));
        below.below(wanted).select(position + step, position)
    });
    count_ones(candidates).below(wanted).select(u32::MAX, position ^ mirror)
}

/// The function of `inputs` with this truth table, in which the first input chooses the half.
fn look_up<'a>(table: u64, inputs: &[Word<'a>], zero: Word<'a>) -> Word<'a> {
    let Some((&first, rest)) = inputs.split_first() else { return zero.like(0u64.wrapping_sub(table & 1)) };
    let half = 1 << rest.len();
    let (if_clear, change) = (look_up(table, rest, zero), (table ^ table >> half) & ((1 << half) - 1));
    if change == 0 { if_clear } else { if_clear ^ (first & look_up(change, rest, zero)) }
}

impl<'a> Lowering<'a> {
    pub(super) fn bit_operation(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let signed = is_signed(ty);
        let a = self.source(i, 1, ty)?;
        let wraps = i.take_one_of(&["wrap", "clamp"]) == Some("wrap");
        let wrapped = |count: Word<'a>| if wraps { count & 31 } else { count };
        let mut count = |index| self.source(i, index, Type::U32);
        let value = match i.opcode {
            "and" => a & self.source(i, 2, ty)?,
            "or" => a | self.source(i, 2, ty)?,
            "xor" => a ^ self.source(i, 2, ty)?,
            "not" => !a,
            "cnot" => a.eq(0).select(a.like(1), 0),
            "shl" => a.shift_left_far(count(2)?),
            "shr" => a.shift_right_far(count(2)?, signed),
            "brev" => reverse(a),
            "popc" => return self.result(i, Type::U32, count_ones(a)),
            "clz" => return self.result(i, Type::U32, leading_zeros(a)),
            "bfind" => {
                let magnitude = if signed { a ^ a.shift_right(a.bits() - 1, true) } else { a };
                let found = leading_zeros(magnitude) ^ if i.take("shiftamt") { 0 } else { a.bits() - 1 };
                return self.result(i, Type::U32, magnitude.eq(0).select(u32::MAX, found));
            }
            "bfe" => extend(a.shift_right_far(count(2)? & 0xff, signed), count(3)? & 0xff, signed),
            "bfi" => {
                let position = count(3)? & 0xff;
                let field = mask(a, position, count(4)? & 0xff);
                (self.source(i, 2, ty)? & !field) | ((a << position) & field)
            }
            "szext" => extend(a, wrapped(count(2)?), signed),
            "bmsk" => mask(a, wrapped(a), wrapped(count(2)?)),
            "shf" => {
                let (b, shift) = (count(2)?, wrapped(count(3)?).min(32, false));
                let rest = shift.like(32) - shift;
                let (left, right) = i.required(&[("l", (shift, rest)), ("r", (rest, shift))])?;
                b.shift_left_far(left) | a.shift_right_far(right, false)
            }
            "prmt" => {
                let (b, c) = (count(2)?, count(3)?);
                let by_mode = i.choice(&PERMUTATIONS).map(|table| (self.code.word(table) >> ((c & 3) * 16)).low());
                permute(a, b, by_mode.unwrap_or(c))
            }
            _ => find_nth_one(a, count(2)?, count(3)?),
        };
        self.result(i, ty, value)
    }

    pub(super) fn lop3(&mut self, i: &mut Instr) -> Lowered {
        let ty = i.ty()?;
        let inputs: [_; 3] = self.sources(i, ty)?;
        let Some(table) = self.source(i, 4, ty)?.value.bits() else { return i.unsupported() };
        let value = look_up(table, &inputs, inputs[0].like(0));
        let Some(op) = i.choice(&[("and", Op::And), ("or", Op::Or)]) else { return self.result(i, ty, value) };
        let predicate = value.ne(0).binary(op, self.source(i, 5, Type::Pred)?);
        self.result_pair(i, ty, value, predicate)
    }
}
