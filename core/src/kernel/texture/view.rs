//! Code that finds, reads and writes single texels.

use super::Layout;
use crate::kernel::{Address, Builder, Value, Width};
use alloc::vec::Vec;

/// An address that no texture reaches, so that an access does nothing and the sanitizer sees it.
const NOWHERE: u32 = 0xffff_ff00;

/// How coordinates address a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// By x, from 0 to 1.
    Line,
    /// By x and y, from 0 to 1.
    Plane,
    /// By x and y, in texels.
    Rectangle,
    /// By x, y and z, from 0 to 1.
    Volume,
    /// By a direction from the centre of six faces.
    Cube,
}

impl Shape {
    /// How many coordinates a lookup takes, without the layer.
    pub fn coordinates(self) -> usize {
        if self == Self::Cube { 3 } else { self.axes() }
    }

    /// How many axes a layer has.
    pub fn axes(self) -> usize {
        match self {
            Self::Line => 1,
            Self::Plane | Self::Rectangle | Self::Cube => 2,
            Self::Volume => 3,
        }
    }
}

/// A texture as a kernel sees it.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The buffer that holds [`Texture::to_memory`](super::Texture::to_memory).
    pub buffer: u32,
    /// The texture's layout.
    pub layout: Layout,
    /// How it is addressed.
    pub shape: Shape,
}

/// The integer coordinates of one texel. Those that a texture lacks are 0.
#[derive(Clone, Copy, Debug)]
pub struct Texel {
    /// x, y and z.
    pub place: [Value; 3],
    /// The layer; in a cube, the face counts too.
    pub layer: Value,
    /// The mipmap level.
    pub level: Value,
    /// The sample.
    pub sample: Value,
}

/// One mipmap level, chosen at run time.
pub(super) struct Level {
    pub size: [Value; 3],
    start: Value,
}

impl View {
    /// The width, height and depth of a level; zeros if there is no such level.
    pub fn size(&self, b: &mut Builder, level: Value) -> [Value; 3] {
        let exists = b.ult(level, self.layout.levels);
        self.level_size(b, level).map(|side| b.select(exists, side, 0))
    }

    /// Reads a texel. Outside the texture, its bits are zeros.
    pub fn fetch(&self, b: &mut Builder, texel: &Texel) -> [Value; 4] {
        let address = self.address(b, texel);
        self.read(b, address)
    }

    /// Writes a texel, unless it is outside the texture.
    pub fn store(&self, b: &mut Builder, texel: &Texel, color: [Value; 4]) {
        let address = self.address(b, texel);
        for (word, offset) in self.layout.format.encode(b, color).into_iter().zip((0..).step_by(4)) {
            b.store(Width::B32, address.plus(offset), word);
        }
    }

    /// Where a texel's words are; out of range if it is outside the texture.
    pub fn address(&self, b: &mut Builder, texel: &Texel) -> Address {
        let Layout { layers, levels, samples, .. } = self.layout;
        let number = b.umin(texel.level, levels - 1);
        let level = self.level(b, if levels == 1 { 0.into() } else { number });
        let others = [(texel.layer, layers), (texel.level, levels), (texel.sample, samples)];
        let bounds = others.into_iter().map(|(at, count)| (at, count.into()));
        let inside = bounds.chain(texel.place.into_iter().zip(level.size)).fold(true.into(), |all, (at, count)| {
            let fits = b.ult(at, count);
            b.and(all, fits)
        });
        let first = self.offset(b, &level, texel.place, texel.layer);
        let within = b.mul(texel.sample, self.layout.format.words() * 4);
        let offset = b.add(first, within);
        Address::buffer(self.buffer, b.select(inside, offset, NOWHERE))
    }

    /// A level that exists.
    pub(super) fn level(&self, b: &mut Builder, number: Value) -> Level {
        let start = match number.bits() {
            Some(number) => self.layout.level_address(number as u32).into(),
            None => {
                let entry = Address::buffer(self.buffer, b.shl(number, 2));
                b.load(Width::B32, entry.plus(self.layout.level_address(self.layout.levels)))
            }
        };
        Level { size: self.level_size(b, number), start }
    }

    fn level_size(&self, b: &mut Builder, number: Value) -> [Value; 3] {
        self.layout.size.map(|side| {
            if side == 1 {
                return 1.into();
            }
            let halved = b.ushr(side, number);
            b.umax(halved, 1)
        })
    }

    /// The byte offset of the first sample of a texel that exists.
    pub(super) fn offset(&self, b: &mut Builder, level: &Level, place: [Value; 3], layer: Value) -> Value {
        let index = (0..3).rev().fold(layer, |outer, axis| {
            let before = b.mul(outer, level.size[axis]);
            b.add(before, place[axis])
        });
        let bytes = b.mul(index, self.layout.samples * self.layout.format.words() * 4);
        b.add(level.start, bytes)
    }

    pub(super) fn read(&self, b: &mut Builder, address: Address) -> [Value; 4] {
        let format = self.layout.format;
        let words: Vec<_> = (0..format.words()).map(|word| b.load(Width::B32, address.plus(4 * word))).collect();
        format.decode(b, &words)
    }
}
