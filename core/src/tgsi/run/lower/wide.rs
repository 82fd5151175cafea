//! Opcodes on doubles and 64-bit integers, which take the pairs `xy` and `zw` of a register.

use super::{Kind, Lowerer, Lowering, Step, Vector, ZERO, arithmetic::comparison, math, try_vector};
use crate::{
    kernel::{Op, Rounding, Type, Value},
    tgsi::{Family, Mask, Opcode},
};

impl Lowerer<'_> {
    pub(super) fn wide_arithmetic(&mut self, step: Step) -> Lowering {
        if step.opcode == Opcode::Dfracexp {
            return self.split_doubles(step);
        }
        if comparison(step.opcode).is_none() {
            let values = self.pairs(step, |this, pair| this.compute_pair(step, pair))?;
            return self.write_bits(step, &step.dst[0], Mask::ALL, values);
        }
        // A pair's answer goes to the first of its two components that the mask has.
        let (mut values, mut only) = ([ZERO; 4], 0);
        for pair in 0..2 {
            if let Some(place) = step.dst[0].mask.components().find(|place| place / 2 == pair) {
                values[place] = self.compute_pair(step, pair)?;
                only |= 1 << place;
            }
        }
        self.write_bits(step, &step.dst[0], Mask(only), values)
    }

    fn compute_pair(&mut self, step: Step, pair: usize) -> Lowering<Value> {
        use Opcode::*;
        let kind = if step.opcode.shape().family == Family::Double { Kind::Float } else { Kind::Integer };
        let sources = try_vector(|number| match (step.src.get(number), step.opcode) {
            (None, _) => Ok(ZERO),
            (Some(count), Dldexp | U64shl | I64shr | U64shr) if number == 1 => {
                self.read(count, 2 * pair, Kind::Integer)
            }
            (Some(source), _) => self.read_wide(source, pair, kind),
        })?;
        self.compute(step.opcode, sources)
    }

    /// The halves of a result for each pair that the first destination has a part of.
    fn pairs(&mut self, step: Step, mut result: impl FnMut(&mut Self, usize) -> Lowering<Value>) -> Lowering<Vector> {
        let mut values = [ZERO; 4];
        for pair in (0..2).filter(|pair| step.dst[0].mask.0 >> (2 * pair) & 3 != 0) {
            let mut value = result(self, pair)?;
            if step.instruction.saturate {
                value = math::saturate(&mut self.b, value);
            }
            (values[2 * pair], values[2 * pair + 1]) = (self.b.low(value), self.b.high(value));
        }
        Ok(values)
    }

    fn split_doubles(&mut self, step: Step) -> Lowering {
        let (mut exponents, mut only) = ([ZERO; 4], 0);
        let (mut places, mut place) = (step.dst[1].mask.components(), 0);
        let fractions = self.pairs(step, |this, pair| {
            let double = this.read_wide(&step.src[0], pair, Kind::Float)?;
            let [fraction, exponent] = math::split_float(&mut this.b, double);
            place = places.next().unwrap_or(place);
            exponents[place] = exponent;
            only |= 1 << place;
            Ok(fraction)
        })?;
        self.write_bits(step, &step.dst[0], Mask::ALL, fractions)?;
        self.write_bits(step, &step.dst[1], Mask(only), exponents)
    }

    pub(super) fn wide_conversion(&mut self, step: Step) -> Lowering {
        use Opcode::*;
        let (op, kind) = match step.opcode {
            F2d | D2f => (Some(Op::FToF), Kind::Float),
            D2i | F2i64 | D2i64 => (Some(Op::FToS), Kind::Float),
            D2u | F2u64 | D2u64 => (Some(Op::FToU), Kind::Float),
            I2d | I642f | I642d => (Some(Op::SToF), Kind::Integer),
            U2d | U642f | U642d => (Some(Op::UToF), Kind::Integer),
            _ => (None, Kind::Integer),
        };
        let from_wide = !matches!(step.opcode, F2d | I2d | U2d | F2i64 | F2u64 | I2i64 | U2i64);
        let convert = |this: &mut Self, pair, to| {
            let source = &step.src[0];
            let value = if from_wide { this.read_wide(source, pair, kind)? } else { this.read(source, pair, kind)? };
            Ok(match op {
                Some(op) => this.b.convert(op, to, Rounding::Nearest, value),
                None => this.b.widen(value, step.opcode == I2i64),
            })
        };
        if !matches!(step.opcode, D2f | D2i | D2u | I642f | U642f) {
            let values = self.pairs(step, |this, pair| convert(this, pair, Type::B64))?;
            return self.write_bits(step, &step.dst[0], Mask::ALL, values);
        }
        // The two narrow results go to the first two components that the mask has.
        let mut dst = step.dst[0];
        dst.mask = Mask(dst.mask.components().take(2).map(|place| 1 << place).sum());
        let pair_for = |place| usize::from(dst.mask.components().next() != Some(place));
        self.write_each(Step { dst: &[dst], ..step }, |this, place| convert(this, pair_for(place), Type::B32))
    }
}
