//! Code that maps directions to the faces of a cube, and texels across its edges.

use crate::kernel::{Builder, Type, Value};

/// The face that a direction points at.
pub(super) struct Face {
    is_y: Value,
    is_z: Value,
    is_negative: Value,
    /// 1.0 or -1.0.
    sign: Value,
}

impl Face {
    /// Where two axes tie, z wins over y, and y over x.
    pub fn of(b: &mut Builder, direction: [Value; 3]) -> Self {
        let [x, y, z] = direction.map(|component| b.fabs(component));
        let larger = b.fmax(x, y);
        let (is_y, is_z) = (b.fle(x, y), b.fle(larger, z));
        let major = choose(b, is_y, is_z, direction);
        let is_negative = b.flt(major, 0f32);
        Self { is_y, is_z, is_negative, sign: b.select(is_negative, -1f32, 1f32) }
    }

    /// Its layer among the six.
    pub fn number(&self, b: &mut Builder) -> Value {
        let pair = self.choose(b, [0, 2, 4].map(Value::from));
        let second = b.select(self.is_negative, 1, 0);
        b.add(pair, second)
    }

    /// A vector along the face's own axes: across, down and outward.
    pub fn turn(&self, b: &mut Builder, vector @ [x, y, z]: [Value; 3]) -> [Value; 3] {
        let (signed_x, signed_z) = (b.fmul(x, self.sign), b.fmul(z, self.sign));
        let (against_y, against_z) = (b.fneg(y), b.fneg(signed_z));
        let major = self.choose(b, vector);
        let across = self.choose(b, [against_z, x, signed_x]);
        [across, self.choose(b, [against_y, signed_z, against_y]), b.fmul(major, self.sign)]
    }

    /// Where a direction meets the face, from 0 to 1.
    pub fn place(&self, b: &mut Builder, direction: [Value; 3]) -> [Value; 2] {
        let [across, down, outward] = self.turn(b, direction);
        [across, down].map(|along| {
            let ratio = b.fdiv(along, outward);
            let half = b.fmul(ratio, 0.5f32);
            b.fadd(half, 0.5f32)
        })
    }

    /// The texel and face that stand for a texel of this face, which may be just beyond an edge.
    /// `texel` and `side` are whole floats; the results are integers.
    pub fn cross_edge(&self, b: &mut Builder, texel: [Value; 2], side: Value, is_beyond: Value) -> [Value; 3] {
        let results = [b.f_to_u(texel[0]), b.f_to_u(texel[1]), self.number(b)].map(|value| {
            let result = b.reg(Type::B32);
            b.set(result, value);
            result
        });
        b.if_then(is_beyond, |b| {
            let half = b.fmul(side, 0.5f32);
            let [across, down] = texel.map(|whole| {
                let centre = b.fadd(whole, 0.5f32);
                b.fsub(centre, half)
            });
            let direction = self.turn_back(b, [across, down, half]);
            let next = Self::of(b, direction);
            let last = b.fsub(side, 1f32);
            for (result, place) in results.into_iter().zip(next.place(b, direction)) {
                let scaled = b.fmul(place, side);
                let inside = b.fmin(scaled, last);
                let whole = b.f_to_u(inside);
                b.set(result, whole);
            }
            let number = next.number(b);
            b.set(results[2], number);
        });
        results.map(Value::from)
    }

    fn turn_back(&self, b: &mut Builder, vector: [Value; 3]) -> [Value; 3] {
        let [signed_across, signed_down, major] = vector.map(|along| b.fmul(along, self.sign));
        let (up, against) = (b.fneg(vector[1]), b.fneg(signed_across));
        [[major, vector[0], signed_across], [up, major, up], [against, signed_down, major]]
            .map(|all| self.choose(b, all))
    }

    fn choose(&self, b: &mut Builder, by_axis: [Value; 3]) -> Value {
        choose(b, self.is_y, self.is_z, by_axis)
    }
}

fn choose(b: &mut Builder, is_y: Value, is_z: Value, [x, y, z]: [Value; 3]) -> Value {
    let x_or_y = b.select(is_y, y, x);
    b.select(is_z, z, x_or_y)
}
