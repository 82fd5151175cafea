//! The kernel's side of a frame, and the layout of the buffers that the two share.

use crate::kernel::{Address, Builder, Builtin, Value, Width, texture::Format};

/// The words that start a triangle's record. Planes follow: that of 1/w, that of depth, and one for each varying.
#[derive(Clone, Copy)]
pub(super) enum Header {
    /// The pixel that the planes count from, as floats.
    OriginX,
    OriginY,
    IsFront,
    Primitive,
    /// The window's height, as a float.
    Height,
    /// The first plane: a base, then the change along x, the change along y, and the value at the origin.
    Planes,
}

/// The bits for each of the column and row of a quad, which are followed by one for each pixel that is covered.
pub(super) const PLACE_BITS: u32 = 14;

/// How a value varies between the corners of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The last corner's bits hold everywhere.
    Flat,
    /// Linearly in the window.
    Linear,
    /// Linearly in clip space.
    Perspective,
}

/// The pixel that an invocation shades.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    /// The float x and y of its centre, from the window's top left.
    pub centre: [Value; 2],
    /// Whether the triangle covers it. If not, it runs only for the derivatives of its quad.
    pub is_covered: Value,
    record: Address,
    /// Its centre, from the triangle's origin.
    place: [Value; 2],
    w: Value,
}

impl Fragment {
    /// Starts a kernel that a [`Frame`](super::Frame) launches, given the buffers for its triangles and quads.
    pub fn new(b: &mut Builder, triangles: u32, quads: u32) -> Self {
        // Each workgroup has the offset of its triangle's record, then a word for each four invocations.
        let [lane, lanes, group] =
            [Builtin::LocalIndex, Builtin::GroupSize(0), Builtin::GroupId(0)].map(|fact| b.builtin(fact));
        let stride = b.add(lanes, 4);
        let list = b.mul(group, stride);
        let record = Address::buffer(triangles, b.load(Width::B32, Address::buffer(quads, list)));
        let (within, corner) = (b.and(lane, !3), b.and(lane, 3));
        let entry = b.add(list, within);
        let quad = b.load(Width::B32, Address::buffer(quads, entry).plus(4));
        let coverage = b.shl(1 << (2 * PLACE_BITS), corner);
        let covered = b.and(quad, coverage);
        let centre = [0, 1].map(|axis| {
            let (packed, side) = (b.ushr(quad, axis * PLACE_BITS), b.ushr(corner, axis));
            let (even, odd) = (b.and(packed, (1u32 << PLACE_BITS) - 1), b.and(side, 1));
            let pixel = b.or(even, odd);
            let whole = b.s_to_f(pixel);
            b.fadd(whole, 0.5f32)
        });
        let unplaced = Self { centre, is_covered: b.ne(covered, 0), record, place: centre, w: Value::UNUSED };
        let back = [Header::OriginX, Header::OriginY].map(|word| {
            let origin = unplaced.header(b, word);
            b.fneg(origin)
        });
        unplaced.moved(b, back)
    }

    /// The same fragment, interpolated this many pixels to the right and down.
    pub fn moved(&self, b: &mut Builder, by: [Value; 2]) -> Self {
        let mut moved = Self { place: [0, 1].map(|axis| b.fadd(self.place[axis], by[axis])), ..*self };
        let inverse = moved.inverse_w(b);
        moved.w = b.fdiv(1f32, inverse);
        moved
    }

    /// Whether the triangle's corners are counter-clockwise.
    pub fn is_front(&self, b: &mut Builder) -> Value {
        let word = self.header(b, Header::IsFront);
        b.ne(word, 0)
    }

    /// The number of the triangle.
    pub fn primitive(&self, b: &mut Builder) -> Value {
        self.header(b, Header::Primitive)
    }

    /// The window's height, as a float.
    pub fn height(&self, b: &mut Builder) -> Value {
        self.header(b, Header::Height)
    }

    /// One over the clip-space w.
    pub fn inverse_w(&self, b: &mut Builder) -> Value {
        self.plane(b, 0, Interpolation::Linear)
    }

    /// The depth, from 0 at the near plane to 1 at the far one.
    pub fn depth(&self, b: &mut Builder) -> Value {
        self.plane(b, 1, Interpolation::Linear)
    }

    /// One of [`Vertex::varyings`](super::Vertex::varyings). The frame is told the same interpolation.
    pub fn varying(&self, b: &mut Builder, index: u32, interpolation: Interpolation) -> Value {
        self.plane(b, 2 + index, interpolation)
    }

    /// Leaves a colour and a depth in the buffer for [`Frame::blank`](super::Frame::blank), at the invocation's
    /// index in the launch. A fragment that does not do so is discarded.
    pub fn finish(b: &mut Builder, buffer: u32, index: Value, color: [Value; 4], depth: Value) {
        let address = Address::buffer(buffer, b.shl(index, 3));
        let color = Format::RGBA8.encode(b, color)[0];
        let raised = b.fmax(depth, 0f32);
        let depth = b.fmin(raised, 1f32);
        let marked = b.or(depth, 1u32 << 31);
        b.store(Width::B32, address, color);
        b.store(Width::B32, address.plus(4), marked);
    }

    fn header(&self, b: &mut Builder, word: Header) -> Value {
        b.load(Width::B32, self.record.plus(4 * word as u32))
    }

    fn plane(&self, b: &mut Builder, index: u32, interpolation: Interpolation) -> Value {
        let first = self.record.plus(4 * Header::Planes as u32 + 16 * index);
        let base = b.load(Width::B32, first);
        if interpolation == Interpolation::Flat {
            return base;
        }
        let [along_x, along_y, at_origin] = [4, 8, 12].map(|offset| b.load(Width::B32, first.plus(offset)));
        let (across, down) = (b.fmul(along_x, self.place[0]), b.fmul(along_y, self.place[1]));
        let moved = b.fadd(across, down);
        let mut change = b.fadd(moved, at_origin);
        if interpolation == Interpolation::Perspective {
            change = b.fmul(change, self.w);
        }
        b.fadd(base, change)
    }
}
