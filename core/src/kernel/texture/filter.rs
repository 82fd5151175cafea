//! Code that filters: it wraps coordinates, reads the texels around them, compares and blends.

use super::{Compare, Filter, Lod, MipFilter, Number, Sampler, Shape, View, Wrap, cube::Face, lod::clamp, view::Level};
use crate::kernel::{Address, Builder, Type, Value};
use alloc::{vec, vec::Vec};

type Color = [Value; 4];

/// The operands of one filtered read. All but the offsets are floats.
#[derive(Clone, Debug)]
pub struct Lookup {
    /// As many coordinates as [`Shape::coordinates`] says.
    pub place: [Value; 3],
    /// The layer, or the cube, of an array.
    pub layer: Option<Value>,
    /// What a shadow lookup compares each texel's red with.
    pub reference: Option<Value>,
    /// Whole texels to add on each axis: none, one set, or for a gather one set for each result.
    pub offsets: Vec<[Value; 3]>,
    /// Where the level of detail comes from.
    pub lod: Lod,
}

/// A lookup that has found its layer.
struct Filtering<'a> {
    view: &'a View,
    sampler: &'a Sampler,
    lookup: &'a Lookup,
    place: [Value; 3],
    /// In a cube, that of its first face.
    layer: Value,
    face: Option<Face>,
}

/// One texel along one axis.
#[derive(Clone, Copy)]
struct Tap {
    /// A whole float, before wrapping.
    whole: Value,
    wrapped: Value,
    /// Set only where it matters.
    is_outside: Option<Value>,
}

impl View {
    /// A filtered colour. A shadow lookup gives the share of texels that pass in red, green and blue.
    pub fn sample(&self, b: &mut Builder, sampler: &Sampler, lookup: &Lookup) -> Color {
        let mut sampler = *sampler;
        if self.layout.levels == 1 {
            sampler.mip = MipFilter::None;
        }
        if self.layout.format.is_integer() {
            (sampler.min, sampler.mag) = (Filter::Nearest, Filter::Nearest);
            if sampler.mip == MipFilter::Linear {
                sampler.mip = MipFilter::Nearest;
            }
        }
        let filtering = Filtering::new(b, self, &sampler, lookup);
        let color = filtering.blend_levels(b);
        if lookup.reference.is_some() { [color[0], color[0], color[0], 1f32.into()] } else { color }
    }

    /// One component of the four texels that a linear filter would read in the first level, in the order
    /// (low x, high y), (high x, high y), (high x, low y), (low x, low y). The shape has two axes.
    pub fn gather(&self, b: &mut Builder, sampler: &Sampler, lookup: &Lookup, component: Value) -> Color {
        if let [first, second, third, fourth] = lookup.offsets[..] {
            let with = |offset| Lookup { offsets: vec![offset], ..*lookup };
            return [first, second, third, fourth].map(|offset| self.gather(b, sampler, &with(offset), component)[3]);
        }
        let filtering = Filtering::new(b, self, sampler, lookup);
        let (texels, _) = filtering.footprint(b, 0.into(), true.into());
        let component = if lookup.reference.is_some() { 0.into() } else { component };
        [2, 3, 1, 0].map(|corner| {
            (1..4).fold(texels[corner][0], |chosen, other| {
                let is_wanted = b.eq(component, other as u32);
                b.select(is_wanted, texels[corner][other], chosen)
            })
        })
    }
}

impl<'a> Filtering<'a> {
    fn new(b: &mut Builder, view: &'a View, sampler: &'a Sampler, lookup: &'a Lookup) -> Self {
        let faces = if view.shape == Shape::Cube { 6 } else { 1 };
        let layer = lookup.layer.map_or(0.into(), |layer| {
            let raised = b.fadd(layer, 0.5f32);
            let nearest = b.f_to_u(raised);
            let existing = b.umin(nearest, (view.layout.layers / faces).max(1) - 1);
            b.mul(existing, faces)
        });
        let face = (view.shape == Shape::Cube).then(|| Face::of(b, lookup.place));
        let mut place = lookup.place;
        if let Some(face) = &face {
            [place[0], place[1]] = face.place(b, lookup.place);
        }
        Self { view, sampler, lookup, place, layer, face }
    }

    fn blend_levels(&self, b: &mut Builder) -> Color {
        let Sampler { min, mag, mip, min_lod, max_lod, .. } = *self.sampler;
        let [min_linear, mag_linear] = [min, mag].map(|filter| Value::from(filter == Filter::Linear));
        if mip == MipFilter::None && min == mag {
            return self.blend_texels(b, 0.into(), min_linear);
        }
        let unlimited = self.view.biased_lod(b, self.sampler, self.lookup);
        let lod = clamp(b, unlimited, min_lod, max_lod);
        let minifies = b.flt(0f32, lod);
        let is_linear = if min == mag { min_linear } else { b.select(minifies, min_linear, mag_linear) };
        let level = self.view.level_for(b, self.sampler, lod);
        let first = if mip == MipFilter::None { 0.into() } else { b.f_to_u(level) };
        let color = self.blend_texels(b, first, is_linear);
        if mip != MipFilter::Linear {
            return color;
        }
        let blended = color.map(|value| {
            let result = b.reg(Type::B32);
            b.set(result, value);
            result
        });
        let whole = b.floor(level);
        let (share, is_between) = (b.fsub(level, whole), b.flt(whole, level));
        b.if_then(is_between, |b| {
            let second = b.add(first, 1);
            let smaller = self.blend_texels(b, second, min_linear);
            blended.into_iter().zip(mix(b, color, smaller, share)).for_each(|(result, value)| b.set(result, value));
        });
        blended.map(Value::from)
    }

    fn blend_texels(&self, b: &mut Builder, level: Value, is_linear: Value) -> Color {
        let (mut texels, shares) = self.footprint(b, level, is_linear);
        for share in shares {
            texels = texels.chunks(2).map(|pair| mix(b, pair[0], pair[1], share)).collect();
        }
        texels[0]
    }

    /// The texels around the place, x changing fastest, and on each axis the share of the second.
    fn footprint(&self, b: &mut Builder, level: Value, is_linear: Value) -> (Vec<Color>, Vec<Value>) {
        let level = self.view.level(b, level);
        let (mut corners, mut shares) = (vec![Vec::new()], Vec::new());
        for axis in 0..self.view.shape.axes() {
            let (taps, share) = self.taps(b, axis, level.size[axis], is_linear);
            let with = |tap| corners.iter().map(move |corner: &Vec<Tap>| [corner.as_slice(), &[tap]].concat());
            corners = taps.into_iter().flat_map(with).collect();
            shares.extend(share);
        }
        let mut texels: Vec<_> = corners.iter().map(|corner| self.read(b, &level, corner)).collect();
        if self.is_seamless() && texels.len() == 4 {
            fill_cube_corner(b, &corners, &mut texels);
        }
        (texels, shares)
    }

    fn taps(&self, b: &mut Builder, axis: usize, side: Value, is_linear: Value) -> (Vec<Tap>, Option<Value>) {
        let length = b.s_to_f(side);
        let mut at =
            if self.view.shape == Shape::Rectangle { self.place[axis] } else { b.fmul(self.place[axis], length) };
        if let Some(offset) = self.lookup.offsets.first() {
            let texels = b.s_to_f(offset[axis]);
            at = b.fadd(at, texels);
        }
        let mut nearest = b.floor(at);
        if self.is_seamless() {
            let last = b.fsub(length, 1f32);
            nearest = b.fmin(nearest, last);
        }
        if is_linear == false.into() {
            return (vec![self.tap(b, axis, nearest, side, length)], None);
        }
        // Where the filter is chosen at run time, nearest is linear at a texel's very centre.
        let from_centres = b.fsub(at, 0.5f32);
        let between = b.select(is_linear, from_centres, nearest);
        let first = b.floor(between);
        let second = b.fadd(first, 1f32);
        ([first, second].map(|whole| self.tap(b, axis, whole, side, length)).into(), Some(b.fsub(between, first)))
    }

    fn tap(&self, b: &mut Builder, axis: usize, whole: Value, side: Value, length: Value) -> Tap {
        let last = b.sub(side, 1);
        let wrap = if self.is_seamless() { Wrap::ClampToBorder } else { self.sampler.wrap_of(axis) };
        let folded = match wrap {
            Wrap::Repeat if self.view.layout.size[axis].is_power_of_two() => {
                let integer = b.f_to_s(whole);
                return Tap { whole, wrapped: b.and(integer, last), is_outside: None };
            }
            Wrap::Repeat => modulo(b, whole, length),
            Wrap::ClampToEdge | Wrap::ClampToBorder => whole,
            Wrap::MirrorRepeat => {
                let (period, shifted) = (b.fadd(length, length), b.fadd(whole, length));
                let within = modulo(b, shifted, period);
                let about_zero = b.fsub(within, length);
                mirror(b, about_zero)
            }
            Wrap::MirrorClampToEdge => mirror(b, whole),
        };
        let is_outside = (wrap == Wrap::ClampToBorder).then(|| {
            let (below, above) = (b.flt(whole, 0f32), b.fle(length, whole));
            b.or(below, above)
        });
        let not_negative = b.f_to_u(folded);
        Tap { whole, wrapped: b.umin(not_negative, last), is_outside }
    }

    fn read(&self, b: &mut Builder, level: &Level, corner: &[Tap]) -> Color {
        let mut place = [0, 1, 2].map(|axis| corner.get(axis).map_or(0.into(), |tap| tap.wrapped));
        let mut is_outside = corner.iter().filter_map(|tap| tap.is_outside).reduce(|any, this| b.or(any, this));
        let mut face_number = 0.into();
        if let Some(face) = &self.face {
            match is_outside.take_if(|_| self.is_seamless()) {
                Some(is_beyond) => {
                    let side = b.s_to_f(level.size[0]);
                    let texel = [corner[0].whole, corner[1].whole];
                    [place[0], place[1], face_number] = face.cross_edge(b, texel, side, is_beyond);
                }
                None => face_number = face.number(b),
            }
        }
        let layer = b.add(self.layer, face_number);
        let offset = self.view.offset(b, level, place, layer);
        let mut color = self.view.read(b, Address::buffer(self.view.buffer, offset));
        if let Some(is_outside) = is_outside {
            let border = self.view.layout.format.border(self.sampler.border);
            color = [0, 1, 2, 3].map(|component| b.select(is_outside, border[component], color[component]));
        }
        if let Some(reference) = self.lookup.reference {
            color[0] = self.compare(b, reference, color[0]);
        }
        color
    }

    fn compare(&self, b: &mut Builder, reference: Value, depth: Value) -> Value {
        let is_unorm = self.view.layout.format.number == Number::Unorm;
        let reference = if is_unorm { clamp(b, reference, 0.0, 1.0) } else { reference };
        let passes = match self.sampler.compare {
            Compare::Never => false.into(),
            Compare::Less => b.flt(reference, depth),
            Compare::Equal => b.feq(reference, depth),
            Compare::LEqual => b.fle(reference, depth),
            Compare::Greater => b.flt(depth, reference),
            Compare::NotEqual => b.fne(reference, depth),
            Compare::GEqual => b.fle(depth, reference),
            Compare::Always => true.into(),
        };
        b.select(passes, 1f32, 0f32)
    }

    fn is_seamless(&self) -> bool {
        self.face.is_some() && self.sampler.seamless
    }
}

/// Only three texels meet at a cube's corner. The fourth is their average.
fn fill_cube_corner(b: &mut Builder, corners: &[Vec<Tap>], texels: &mut [Color]) {
    let read = texels.to_vec();
    for (index, corner) in corners.iter().enumerate() {
        let is_missing = corner.iter().filter_map(|tap| tap.is_outside).fold(true.into(), |all, this| b.and(all, this));
        let two = mix(b, read[index ^ 1], read[index ^ 2], 0.5f32.into());
        let three = mix(b, two, read[index ^ 3], (1f32 / 3.0).into());
        texels[index] = [0, 1, 2, 3].map(|component| b.select(is_missing, three[component], read[index][component]));
    }
}

/// The remainder of whole floats, from 0 up. The half keeps an inexact division from changing it.
fn modulo(b: &mut Builder, whole: Value, period: Value) -> Value {
    let centre = b.fadd(whole, 0.5f32);
    let ratio = b.fdiv(centre, period);
    let periods = b.floor(ratio);
    let before = b.fmul(periods, period);
    b.fsub(whole, before)
}

fn mirror(b: &mut Builder, whole: Value) -> Value {
    let reflected = b.fsub(-1f32, whole);
    b.fmax(whole, reflected)
}

fn mix(b: &mut Builder, from: Color, to: Color, share: Value) -> Color {
    [0, 1, 2, 3].map(|component| {
        let difference = b.fsub(to[component], from[component]);
        let step = b.fmul(difference, share);
        b.fadd(from[component], step)
    })
}
