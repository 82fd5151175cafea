//! 32-bit opcodes that mix components: scalar functions, dot products, lighting and packing.

use super::{Kind, Lowerer, Lowering, ONE, Step, ZERO, math, try_vector};
use crate::{
    kernel::{
        Value,
        texture::{Format, Number},
    },
    tgsi::Opcode,
};

impl Lowerer<'_> {
    pub(super) fn vector(&mut self, step: Step) -> Lowering {
        use Opcode::*;
        let result = match step.opcode {
            Scs | Exp | Log | Xpd | Dst | Lit => return self.write_each(step, |this, place| this.part(step, place)),
            Dp2 => self.dot(step, 2)?,
            Dp3 => self.dot(step, 3)?,
            Dp4 => self.dot(step, 4)?,
            Dp2a | Dph => {
                let (count, source, place) = if step.opcode == Dph { (3, 1, 3) } else { (2, 2, 0) };
                let (sum, last) = (self.dot(step, count)?, self.float(step, source, place)?);
                self.b.fadd(sum, last)
            }
            scalar => {
                let sources = try_vector(|at| if at < step.src.len() { self.float(step, at, 0) } else { Ok(ZERO) })?;
                self.compute(scalar, sources)?
            }
        };
        self.write(step, [result; 4])
    }

    fn float(&mut self, step: Step, source: usize, place: usize) -> Lowering<Value> {
        self.read(&step.src[source], place, Kind::Float)
    }

    /// The product of a component of the first source and one of the second.
    fn term(&mut self, step: Step, first: usize, second: usize) -> Lowering<Value> {
        let (x, y) = (self.float(step, 0, first)?, self.float(step, 1, second)?);
        Ok(self.product(x, y))
    }

    fn dot(&mut self, step: Step, count: usize) -> Lowering<Value> {
        (1..count).try_fold(self.term(step, 0, 0)?, |sum, place| {
            let term = self.term(step, place, place)?;
            Ok(self.b.fadd(sum, term))
        })
    }

    /// One component of an opcode that has a formula for each.
    fn part(&mut self, step: Step, place: usize) -> Lowering<Value> {
        use Opcode::*;
        Ok(match (step.opcode, place) {
            (Dst, 1) => self.term(step, 1, 1)?,
            (Dst, 2 | 3) => self.float(step, place - 2, place)?,
            (Dst | Lit, 0) | (_, 3) => ONE,
            (Scs, 2) => ZERO,
            (Xpd, _) => {
                let (next, last) = ((place + 1) % 3, (place + 2) % 3);
                let (forward, backward) = (self.term(step, next, last)?, self.term(step, last, next)?);
                self.b.fsub(forward, backward)
            }
            (Lit, 2) => self.specular(step)?,
            (opcode, _) => {
                let x = self.float(step, 0, 0)?;
                let b = &mut self.b;
                match (opcode, place) {
                    (Lit, _) => b.fmax(x, 0f32),
                    (Scs, 0) => b.cos(x),
                    (Scs, _) => b.sin(x),
                    (Exp, 0) => {
                        let whole = b.floor(x);
                        b.exp2(whole)
                    }
                    (Exp, 1) => math::fraction(b, x),
                    (Exp, _) => b.exp2(x),
                    _ => self.logarithm_parts(x)[place],
                }
            }
        })
    }

    /// The exponent, the mantissa from 1 up to 2, and the logarithm.
    fn logarithm_parts(&mut self, x: Value) -> [Value; 3] {
        let b = &mut self.b;
        let size = b.fabs(x);
        let (logarithm, [fraction, exponent]) = (b.log2(size), math::split_float(b, size));
        let lower = b.sub(exponent, 1);
        let (whole, mantissa, distance) = (b.s_to_f(lower), b.fadd(fraction, fraction), b.fabs(logarithm));
        let is_finite = b.fle(distance, f32::MAX);
        [b.select(is_finite, whole, logarithm), b.select(is_finite, mantissa, f32::NAN), logarithm]
    }

    fn specular(&mut self, step: Step) -> Lowering<Value> {
        let [diffuse, base, exponent] = [self.float(step, 0, 0)?, self.float(step, 0, 1)?, self.float(step, 0, 3)?];
        let b = &mut self.b;
        let (base, not_above) = (b.fmax(base, 0f32), b.fmin(exponent, 128f32));
        let exponent = b.fmax(not_above, -128f32);
        let (shine, is_lit) = (math::power(b, base, exponent), b.flt(0f32, diffuse));
        Ok(b.select(is_lit, shine, ZERO))
    }

    /// A packed word is a texel.
    pub(super) fn packing(&mut self, step: Step) -> Lowering {
        use Opcode::*;
        let (format, count) = match step.opcode {
            Pk2h | Up2h => (Format::rg(16, Number::Float), 2),
            Pk2us | Up2us => (Format::rg(16, Number::Unorm), 2),
            Pk4b | Up4b => (Format::rgba(8, Number::Snorm), 4),
            _ => (Format::RGBA8, 4),
        };
        if matches!(step.opcode, Pk2h | Pk2us | Pk4b | Pk4ub) {
            let parts = self.read_first(&step.src[0], count, Kind::Float)?;
            let word = format.encode(&mut self.b, parts)[0];
            return self.write(step, [word; 4]);
        }
        let word = self.read(&step.src[0], 0, Kind::Integer)?;
        let parts = format.decode(&mut self.b, &[word]);
        self.write(step, [0, 1, 2, 3].map(|place| parts[place % count]))
    }
}
