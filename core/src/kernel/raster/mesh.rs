//! The shapes that can be drawn, and their vertex attributes.

use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// A shape. Seen from outside, with y up, its triangles are counter-clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mesh {
    /// Three vertices at z = 0: bottom left, bottom right, top.
    Triangle,
    /// Four vertices from -1 to 1 at z = 0: bottom left, bottom right, top left, top right.
    #[default]
    Quad,
    /// Six such quads from -0.5 to 0.5, facing +z, -z, +x, -x, +y and -y.
    Cube,
}

/// Something that every vertex of a mesh has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attribute {
    /// (x, y, z, 1).
    Position,
    /// Red, green, blue and yellow at a face's corners.
    Color,
    /// (u, v, 0, 1), from 0 at a face's top left to 1 at its bottom right.
    Texcoord,
    /// The face's outward direction, with w = 0.
    Normal,
}

/// Each face's directions: to the right, up and outward.
const FACES: [[[f32; 3]; 3]; 6] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, -1.0]],
    [[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]],
    [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]],
];
const COLORS: [[f32; 4]; 4] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0, 1.0, 0.0, 1.0]];

impl Mesh {
    /// Every mesh, with its name in jobs and links.
    pub const ALL: [(Self, &str); 3] = [(Self::Triangle, "triangle"), (Self::Quad, "quad"), (Self::Cube, "cube")];

    /// How many vertices it has.
    pub fn vertex_count(self) -> usize {
        match self {
            Self::Triangle => 3,
            Self::Quad => 4,
            Self::Cube => 24,
        }
    }

    /// The vertices of each triangle.
    pub fn triangles(self) -> Vec<[usize; 3]> {
        let both = (0..self.vertex_count()).step_by(4).flat_map(|at| [[at, at + 1, at + 2], [at + 2, at + 1, at + 3]]);
        both.filter(|corners| corners[2] < self.vertex_count()).collect()
    }

    /// One attribute of one vertex.
    pub fn attribute(self, attribute: Attribute, vertex: usize) -> [f32; 4] {
        let [right, up, out] = FACES[vertex / 4];
        let (x, y) = match (self, vertex % 4) {
            (Self::Triangle, 2) => (0.0, 1.0),
            (_, corner) => ((corner % 2 * 2) as f32 - 1.0, (corner / 2 * 2) as f32 - 1.0),
        };
        let (scale, z) = match self {
            Self::Triangle => (0.8, 0.0),
            Self::Quad => (1.0, 0.0),
            Self::Cube => (0.5, 1.0),
        };
        let along = |axis: usize| scale * (x * right[axis] + y * up[axis] + z * out[axis]);
        match attribute {
            Attribute::Position => [along(0), along(1), along(2), 1.0],
            Attribute::Color => COLORS[vertex % 4],
            Attribute::Texcoord => [(1.0 + x) / 2.0, (1.0 - y) / 2.0, 0.0, 1.0],
            Attribute::Normal => [out[0], out[1], out[2], 0.0],
        }
    }
}

impl Attribute {
    /// Every attribute, with its name in jobs and links.
    pub const ALL: [(Self, &str); 4] =
        [(Self::Position, "position"), (Self::Color, "color"), (Self::Texcoord, "texcoord"), (Self::Normal, "normal")];
}

/// The rows of a matrix that turns a mesh for `seconds` and shows it in perspective.
pub fn turntable(seconds: f32) -> [[f32; 4]; 4] {
    const DISTANCE: f32 = 3.0;
    const ZOOM: f32 = 2.6;
    const NEAR: f32 = 0.5;
    const FAR: f32 = 10.0;
    let (sin_turn, cos_turn) = libm::sincosf(0.6 * seconds);
    let (sin_tilt, cos_tilt) = libm::sincosf(0.5);
    let x = [cos_turn, 0.0, sin_turn, 0.0];
    let y = [sin_tilt * sin_turn, cos_tilt, -sin_tilt * cos_turn, 0.0];
    let ahead = [cos_tilt * sin_turn, -sin_tilt, -cos_tilt * cos_turn, DISTANCE];
    let mut z = ahead.map(|term| term * (FAR + NEAR) / (FAR - NEAR));
    z[3] -= 2.0 * FAR * NEAR / (FAR - NEAR);
    [x.map(|term| term * ZOOM), y.map(|term| term * ZOOM), z, ahead]
}
