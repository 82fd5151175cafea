//! Built-in textures.

use super::{Layout, Texture};
use alloc::string::String;
use serde::{Deserialize, Serialize};

/// A texture that is computed, at any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Eight by eight squares, tinted by position and layer.
    Checker,
    /// Red, green and blue rise along x, y and z (or the layers).
    Gradient,
    /// Each channel of each texel is pseudo-random.
    Noise,
    /// Rings about the centre.
    Rings,
}

impl Pattern {
    /// Every pattern, with its name in jobs and links.
    pub const ALL: [(Self, &str); 4] =
        [(Self::Checker, "checker"), (Self::Gradient, "gradient"), (Self::Noise, "noise"), (Self::Rings, "rings")];

    /// The pattern at a layout, as [`Texture::painted`] makes it.
    pub fn texture(self, layout: Layout) -> Result<Texture, String> {
        let [width, height, depth] = layout.size;
        let centre = |at: u32, side: u32| (at as f32 + 0.5) / side as f32;
        Texture::painted(layout, |[x, y, slice]| {
            let place = [centre(x, width), centre(y, height), centre(slice, depth * layout.layers)];
            self.texel((slice * height + y) * width + x, place)
        })
    }

    fn texel(self, index: u32, [x, y, z]: [f32; 3]) -> [u8; 4] {
        let colour = match self {
            Self::Checker if ((x * 8.0) as u32 + (y * 8.0) as u32).is_multiple_of(2) => [0.95, 0.95, 0.9, 1.0],
            Self::Checker => [0.1 + 0.8 * x, 0.1 + 0.5 * y, 1.0 - 0.9 * z, 1.0],
            Self::Gradient => [x, y, z, 1.0],
            Self::Noise => return scramble(index).to_le_bytes(),
            Self::Rings => {
                let wave = 0.5 + 0.5 * libm::cosf(libm::hypotf(x - 0.5, y - 0.5) * 60.0);
                [wave, wave * z, 1.0 - wave, 1.0]
            }
        };
        colour.map(|channel: f32| (channel * 255.0 + 0.5) as u8)
    }
}

/// A word that looks random, the same for the same index everywhere.
pub fn scramble(index: u32) -> u32 {
    (0..3).fold(index.wrapping_add(1), |bits, _| {
        let spread = bits.wrapping_mul(0x9e37_79b1);
        spread ^ (spread >> 15)
    })
}
