//! Code for derivatives, and for the level of detail that follows from them.

use super::{Lookup, MipFilter, Sampler, Shape, View, cube::Face};
use crate::kernel::{Builder, Builtin, Op, Rounding, Value};

/// A direction in the window. Its value is the distance between the lanes of a quad that lie that way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// To the right.
    X = 1,
    /// Down.
    Y = 2,
}

/// Where a lookup's level of detail comes from.
#[derive(Clone, Copy, Debug)]
pub enum Lod {
    /// This float.
    Level(Value),
    /// How the coordinates change within the quad, plus this bias.
    Implicit(Value),
    /// How the coordinates change along x and along y.
    Gradients([[Value; 3]; 2]),
}

/// How much a float changes from one pixel of the quad to the next: in this pixel's own row or column if `fine`,
/// else in the bottom row or left column.
pub fn derivative(b: &mut Builder, value: Value, axis: Axis, fine: bool) -> Value {
    let step = axis as u32;
    let lane = b.builtin(Builtin::LocalIndex);
    let start = b.and(lane, if fine { !step } else { !3 });
    let first = if !fine && axis == Axis::X { b.or(start, 2) } else { start };
    let second = b.or(first, step);
    let (from, to) = (b.shuffle(value, first, None), b.shuffle(value, second, None));
    b.fsub(to, from)
}

impl View {
    /// The level that a lookup would read, and its level of detail before any clamp.
    pub fn query_lod(&self, b: &mut Builder, sampler: &Sampler, lookup: &Lookup) -> [Value; 2] {
        let lod = self.biased_lod(b, sampler, lookup);
        let limited = clamp(b, lod, sampler.min_lod, sampler.max_lod);
        [self.level_for(b, sampler, limited), lod]
    }

    /// The level as a float: whole, unless two levels are blended.
    pub(super) fn level_for(&self, b: &mut Builder, sampler: &Sampler, lod: Value) -> Value {
        let level = match sampler.mip {
            MipFilter::None => return 0f32.into(),
            MipFilter::Linear => lod,
            MipFilter::Nearest => {
                let lowered = b.fsub(lod, 0.5f32);
                b.rounded(Op::Round, Rounding::Up, &[lowered])
            }
        };
        clamp(b, level, 0.0, (self.layout.levels - 1) as f32)
    }

    pub(super) fn biased_lod(&self, b: &mut Builder, sampler: &Sampler, lookup: &Lookup) -> Value {
        let lod = match lookup.lod {
            Lod::Level(level) => level,
            Lod::Gradients(gradients) => self.lod_of(b, lookup.place, gradients),
            Lod::Implicit(bias) => {
                let mut gradients = [[0f32.into(); 3]; 2];
                for (gradient, axis) in gradients.iter_mut().zip([Axis::X, Axis::Y]) {
                    for (change, value) in gradient.iter_mut().zip(lookup.place).take(self.shape.coordinates()) {
                        *change = derivative(b, value, axis, false);
                    }
                }
                let lod = self.lod_of(b, lookup.place, gradients);
                b.fadd(lod, bias)
            }
        };
        b.fadd(lod, sampler.lod_bias)
    }

    /// The logarithm of the longer gradient, in texels.
    fn lod_of(&self, b: &mut Builder, place: [Value; 3], gradients: [[Value; 3]; 2]) -> Value {
        let gradients = if self.shape == Shape::Cube { on_face(b, place, gradients) } else { gradients };
        let [along_x, along_y] = gradients.map(|gradient| {
            (0..self.shape.axes()).fold(0f32.into(), |sum, axis| {
                let side = if self.shape == Shape::Rectangle { 1 } else { self.layout.size[axis] };
                let texels = b.fmul(gradient[axis], side as f32);
                let square = b.fmul(texels, texels);
                b.fadd(sum, square)
            })
        });
        let longer = b.fmax(along_x, along_y);
        let logarithm = b.log2(longer);
        b.fmul(logarithm, 0.5f32)
    }
}

/// How the place on a cube's face changes when the direction does.
fn on_face(b: &mut Builder, direction: [Value; 3], gradients: [[Value; 3]; 2]) -> [[Value; 3]; 2] {
    let face = Face::of(b, direction);
    let turned = face.turn(b, direction);
    let scale = b.fdiv(0.5f32, turned[2]);
    gradients.map(|gradient| {
        let change = face.turn(b, gradient);
        let growth = b.fdiv(change[2], turned[2]);
        [0, 1, 2].map(|axis| {
            let outward = b.fmul(turned[axis], growth);
            let sideways = b.fsub(change[axis], outward);
            b.fmul(sideways, scale)
        })
    })
}

pub(super) fn clamp(b: &mut Builder, value: Value, low: f32, high: f32) -> Value {
    let raised = b.fmax(value, low);
    b.fmin(raised, high)
}
