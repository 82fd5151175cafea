//! One triangle in window space: what it covers, and how values vary across it.
//!
//! Nothing is divided by w and no polygon is cut. A corner's weight, over w, is a linear function of the pixel, so
//! each edge and each clip plane is a half-plane of the window, and a row's pixels are where all of them hold.

use alloc::vec::Vec;
use core::ops::Range;

/// What the vertex stage made of one vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    /// The clip-space position. What is drawn lies within -w to w on each axis, with y up.
    pub position: [f32; 4],
    /// Nothing is drawn where one of these, interpolated, is negative.
    pub clip_distances: Vec<f32>,
    /// A triangle is dropped if one of these is negative at all its corners.
    pub cull_distances: Vec<f32>,
    /// The bits of each varying on a front face, and on a back face.
    pub varyings: Vec<[u32; 2]>,
}

/// The function `a * x + b * y + c` of a place in the window.
#[derive(Clone, Copy)]
pub(super) struct Plane(pub [f64; 3]);

impl Plane {
    pub fn at(self, x: f64, y: f64) -> f64 {
        self.0[0] * x + self.0[1] * y + self.0[2]
    }
}

pub(super) struct Triangle<'a> {
    pub corners: [&'a Vertex; 3],
    pub is_front: bool,
    /// Each corner's perspective weight, over w.
    weights: [Plane; 3],
    bounds: Vec<Plane>,
}

impl<'a> Triangle<'a> {
    /// Sets a triangle up, unless it is culled, has no area or is nowhere.
    pub fn new(corners: [&'a Vertex; 3], [width, height]: [u32; 2]) -> Option<Self> {
        let is_culled = |at: usize| corners.iter().all(|corner| corner.cull_distances[at] < 0.0);
        let placed = corners.map(|corner| {
            let [x, y, _, w] = corner.position.map(f64::from);
            [(w + x) * f64::from(width) / 2.0, (w - y) * f64::from(height) / 2.0, w]
        });
        // Two triangles that share an edge get exactly opposite planes for it, so no pixel is missed or hit twice.
        let edges = [0, 1, 2].map(|corner| cross(placed[(corner + 1) % 3], placed[(corner + 2) % 3]));
        let volume: f64 = (0..3).map(|axis| edges[0][axis] * placed[0][axis]).sum();
        if !volume.is_normal() || (0..corners[0].cull_distances.len()).any(is_culled) {
            return None;
        }
        let scaled = |factor: f64| edges.map(|edge| Plane(edge.map(|term| term * factor)));
        let (weights, bounds) = (scaled(1.0 / volume), scaled(volume.signum()).into());
        let mut triangle = Self { corners, is_front: volume < 0.0, weights, bounds };
        let near = triangle.over_w(|corner| f64::from(corner.position[3]) + f64::from(corner.position[2]));
        let far = triangle.over_w(|corner| f64::from(corner.position[3]) - f64::from(corner.position[2]));
        triangle.bounds.extend([near, far]);
        for at in 0..corners[0].clip_distances.len() {
            let plane = triangle.over_w(|corner| corner.clip_distances[at].into());
            triangle.bounds.push(plane);
        }
        triangle.bounds.iter().flat_map(|plane| plane.0).all(f64::is_finite).then_some(triangle)
    }

    /// A value of the corners, interpolated in perspective and divided by w.
    pub fn over_w(&self, value: impl Fn(&Vertex) -> f64) -> Plane {
        let values = self.corners.map(value);
        Plane([0, 1, 2].map(|term| (0..3).map(|corner| values[corner] * self.weights[corner].0[term]).sum()))
    }

    /// The pixels of a row whose centres are inside. A centre on a left or top edge is inside.
    pub fn span(&self, row: u32, width: u32) -> Range<u32> {
        let (mut start, mut end) = (0, width);
        for &Plane([a, b, c]) in &self.bounds {
            let at_left = b * (f64::from(row) + 0.5) + c;
            let first_past = || libm::ceil(-at_left / a - 0.5) as u32;
            if a > 0.0 {
                start = start.max(first_past());
            } else if a < 0.0 {
                end = end.min(first_past());
            } else if at_left < 0.0 || (at_left == 0.0 && b < 0.0) {
                return 0..0;
            }
        }
        if start < end { start..end } else { 0..0 }
    }
}

fn cross(p: [f64; 3], q: [f64; 3]) -> [f64; 3] {
    [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]]
}
