//! The host's side of a picture: which fragments to shade, and which of them are seen.

use super::{
    Interpolation, Vertex,
    fragment::PLACE_BITS,
    triangle::{Plane, Triangle},
};
use crate::kernel::Buffer;
use alloc::{vec, vec::Vec};
use core::ops::Range;
use serde::{Deserialize, Serialize};

/// The most pixels along a side of a picture.
pub const MAX_PICTURE_SIDE: u32 = 4096;

const QUADS_IN_GROUP: usize = 16;
const PLACE_MASK: u32 = (1 << PLACE_BITS) - 1;
const COVERAGE_SHIFT: u32 = 2 * PLACE_BITS;

/// Pixels in rows from the top. Where nothing was drawn they are transparent black.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    /// The pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// Four bytes for each pixel, with alpha not multiplied in.
    pub rgba: Vec<u8>,
}

/// What one invocation left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shaded {
    /// Red, green, blue and alpha.
    pub color: [u8; 4],
    /// From 0 to 1. The lowest is seen, and of equals the last.
    pub depth: f32,
}

impl Shaded {
    /// What the invocation with this index left in the buffer, unless it was discarded.
    pub fn read(buffer: &Buffer, index: usize) -> Option<Self> {
        Self::from_bytes(*buffer.bytes.as_chunks().0.get(index)?)
    }

    fn from_bytes([red, green, blue, alpha, depth @ ..]: [u8; 8]) -> Option<Self> {
        let marked = f32::from_le_bytes(depth);
        marked.is_sign_negative().then_some(Self { color: [red, green, blue, alpha], depth: -marked })
    }
}

/// The fragments of one picture, in workgroups that each belong to one triangle.
#[derive(Clone, Debug)]
pub struct Frame {
    size: [u32; 2],
    records: Vec<u32>,
    groups: Vec<u32>,
    quads_in_group: usize,
}

impl Frame {
    /// Rasterises triangles in a window whose sides are from 1 to [`MAX_PICTURE_SIDE`]. Every vertex has a varying
    /// for each of `interpolations`, and as many distances as the others.
    pub fn new(
        size: [u32; 2],
        vertices: &[Vertex],
        triangles: &[[usize; 3]],
        interpolations: &[Interpolation],
    ) -> Self {
        let mut frame = Self { size, records: Vec::new(), groups: Vec::new(), quads_in_group: QUADS_IN_GROUP };
        for (corners, primitive) in triangles.iter().zip(0..) {
            let Some(triangle) = Triangle::new(corners.map(|corner| &vertices[corner]), size) else { continue };
            let quads = quads(&triangle, size);
            for group in quads.chunks(QUADS_IN_GROUP) {
                // A short group is filled up with copies of a quad that cover nothing.
                let filler = core::iter::repeat(group[0] & ((1 << COVERAGE_SHIFT) - 1));
                frame.groups.push(frame.records.len() as u32 * 4);
                frame.groups.extend(group.iter().copied().chain(filler).take(QUADS_IN_GROUP));
            }
            if let Some(&middle) = quads.get(quads.len() / 2) {
                frame.add_record(&triangle, primitive, pixel(middle, 0), interpolations);
            }
        }
        frame
    }

    /// The frame with only the quads that cover one pixel, each in a workgroup of its own.
    pub fn around(&self, [x, y]: [u32; 2]) -> Self {
        let corner = Self::lane_of([x, y]);
        let covers = |&&quad: &&u32| pixel(quad, corner) == [x, y] && quad >> (COVERAGE_SHIFT + corner) & 1 == 1;
        let found = self.each_group().filter_map(|group| Some([group[0], *group[1..].iter().find(covers)?]));
        Self { size: self.size, records: self.records.clone(), groups: found.flatten().collect(), quads_in_group: 1 }
    }

    /// A pixel's place in its quad.
    pub fn lane_of([x, y]: [u32; 2]) -> u32 {
        y % 2 * 2 + x % 2
    }

    /// The pixel of an invocation.
    pub fn pixel_of(&self, group: u32, lane: u32) -> Option<[u32; 2]> {
        Some(pixel(*self.each_group().nth(group as usize)?.get(1 + lane as usize / 4)?, lane % 4))
    }

    /// The number of workgroups to launch, along x.
    pub fn group_count(&self) -> u32 {
        self.each_group().len() as u32
    }

    /// The number of invocations in each, along x.
    pub fn group_size(&self) -> u32 {
        self.quads_in_group as u32 * 4
    }

    /// The buffer of triangles that [`Fragment::new`](super::Fragment::new) reads.
    pub fn triangles(&self) -> Buffer {
        Buffer::from_words("the triangles", self.records.iter().copied())
    }

    /// The buffer of quads that [`Fragment::new`](super::Fragment::new) reads.
    pub fn quads(&self) -> Buffer {
        Buffer::from_words("the quads", self.groups.iter().copied())
    }

    /// The buffer that [`Fragment::finish`](super::Fragment::finish) writes.
    pub fn blank(&self) -> Buffer {
        Buffer::new("the pixels", vec![0; self.group_count() as usize * self.group_size() as usize * 8])
    }

    /// The picture, from what became of [`Self::blank`].
    pub fn picture(&self, shaded: &Buffer) -> Picture {
        let [width, height] = self.size;
        let mut colors = vec![[0; 4]; (width * height) as usize];
        let mut depths = vec![1f32; colors.len()];
        let results = shaded.bytes.as_chunks().0.as_chunks::<4>().0.chunks(self.quads_in_group);
        for (group, results) in self.each_group().zip(results) {
            for (&quad, results) in group[1..].iter().zip(results) {
                let [x, y] = pixel(quad, 0);
                // A pixel that is not covered has left nothing.
                for (offset, &result) in [0, 1, width, width + 1].into_iter().zip(results) {
                    let at = (y * width + x + offset) as usize;
                    if let Some(seen) = Shaded::from_bytes(result).filter(|shaded| shaded.depth <= depths[at]) {
                        (colors[at], depths[at]) = (seen.color, seen.depth);
                    }
                }
            }
        }
        Picture { width, height, rgba: colors.into_flattened() }
    }

    fn each_group(&self) -> core::slice::ChunksExact<'_, u32> {
        self.groups.chunks_exact(1 + self.quads_in_group)
    }

    /// Planes count from a pixel in the triangle and from its last corner's value: floats are finest near zero,
    /// and a value that is the same at all corners stays exact.
    fn add_record(&mut self, triangle: &Triangle, primitive: u32, [x, y]: [u32; 2], interpolations: &[Interpolation]) {
        let float = |number: u32| (number as f32).to_bits();
        self.records.extend([float(x), float(y), triangle.is_front.into(), primitive, float(self.size[1])]);
        let mut add = |base: u32, plane: Plane| {
            self.records.push(base);
            let terms = [plane.0[0], plane.0[1], plane.at(x.into(), y.into())];
            self.records.extend(terms.map(|term| (term as f32).to_bits()));
        };
        let [z, w] = [2, 3].map(|axis| move |corner: &Vertex| f64::from(corner.position[axis]));
        add(0, triangle.over_w(|_| 1.0));
        add(0.5f32.to_bits(), triangle.over_w(|corner| z(corner) / 2.0));
        for (index, &interpolation) in interpolations.iter().enumerate() {
            let bits = |corner: &Vertex| corner.varyings[index][usize::from(!triangle.is_front)];
            let value = |corner: &Vertex| f64::from(f32::from_bits(bits(corner)));
            let weight = |corner: &Vertex| if interpolation == Interpolation::Linear { w(corner) } else { 1.0 };
            let last = triangle.corners[2];
            add(bits(last), triangle.over_w(|corner| (value(corner) - value(last)) * weight(corner)));
        }
    }
}

/// The quads in which a triangle covers a pixel.
fn quads(triangle: &Triangle, [width, height]: [u32; 2]) -> Vec<u32> {
    let mut quads = Vec::new();
    for y in (0..height).step_by(2) {
        let rows: [Range<u32>; 2] = [y, y + 1].map(|row| if row < height { triangle.span(row, width) } else { 0..0 });
        let start = rows.iter().filter(|row| !row.is_empty()).map(|row| row.start).min().unwrap_or(0);
        for x in (start & !1..rows[0].end.max(rows[1].end)).step_by(2) {
            let covers = |corner: u32| u32::from(rows[corner as usize / 2].contains(&(x + corner % 2))) << corner;
            let coverage: u32 = (0..4).map(covers).sum();
            if coverage != 0 {
                quads.push(x | y << PLACE_BITS | coverage << COVERAGE_SHIFT);
            }
        }
    }
    quads
}

fn pixel(quad: u32, corner: u32) -> [u32; 2] {
    [(quad & PLACE_MASK) + corner % 2, (quad >> PLACE_BITS & PLACE_MASK) + corner / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangles_that_tile_the_window_cover_each_pixel_once() {
        let mut random = fastrand::Rng::with_seed(3);
        for round in 0..200 {
            let size = [random.u32(1..14), random.u32(1..14)];
            // Every other fan has its hub on a pixel's centre, so that edges run through centres too.
            let hub = size.map(|side| match round % 2 {
                0 => (2 * random.u32(..side) + 1) as f32 / side as f32 - 1.0,
                _ => random.f32() * 1.8 - 0.9,
            });
            let vertices = [hub, [-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| {
                let w = (1 << random.u32(..4)) as f32;
                Vertex { position: [x * w, y * w, 0.0, w], ..Vertex::default() }
            });
            let frame = Frame::new(size, &vertices, &[[0, 1, 2], [0, 2, 3], [0, 4, 3], [0, 4, 1]], &[]);
            for at in 0..size[0] * size[1] {
                assert_eq!(frame.around([at % size[0], at / size[0]]).group_count(), 1, "round {round}, pixel {at}");
            }
        }
    }
}
