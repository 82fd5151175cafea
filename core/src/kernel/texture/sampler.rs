//! Sampler state.

use serde::{Deserialize, Serialize};

/// How texels, or levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A blend of the two on each axis.
    Linear,
}

/// How mipmap levels are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MipFilter {
    /// Always the first.
    None,
    /// The closest.
    Nearest,
    /// A blend of the closest two.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The last texel.
    ClampToEdge,
    /// The border colour.
    ClampToBorder,
    /// The texture again, every other time mirrored.
    MirrorRepeat,
    /// One mirror image below zero, then the last texel.
    MirrorClampToEdge,
}

/// When a shadow lookup gives 1: the reference is on the left, the texel on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LEqual,
    Greater,
    NotEqual,
    GEqual,
    Always,
}

/// How a texture is filtered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sampler {
    /// The filter where texels are smaller than pixels.
    pub min: Filter,
    /// The filter where they are larger.
    pub mag: Filter,
    /// The filter between levels.
    pub mip: MipFilter,
    /// The wrap mode of each axis that has none of its own.
    pub wrap: Wrap,
    /// The wrap mode of y.
    pub wrap_t: Option<Wrap>,
    /// The wrap mode of z.
    pub wrap_r: Option<Wrap>,
    /// The colour for [`Wrap::ClampToBorder`].
    pub border: [f32; 4],
    /// The test of shadow lookups.
    pub compare: Compare,
    /// Added to every level of detail.
    pub lod_bias: f32,
    /// The lowest level of detail.
    pub min_lod: f32,
    /// The highest level of detail.
    pub max_lod: f32,
    /// Whether filtering crosses from one face of a cube to the next, rather than wraps.
    pub seamless: bool,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            min: Filter::Linear,
            mag: Filter::Linear,
            mip: MipFilter::Linear,
            wrap: Wrap::Repeat,
            wrap_t: None,
            wrap_r: None,
            border: [0.0; 4],
            compare: Compare::LEqual,
            lod_bias: 0.0,
            min_lod: -1000.0,
            max_lod: 1000.0,
            seamless: true,
        }
    }
}

impl Sampler {
    pub(super) fn wrap_of(&self, axis: usize) -> Wrap {
        [None, self.wrap_t, self.wrap_r][axis].unwrap_or(self.wrap)
    }
}
