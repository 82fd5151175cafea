//! Textures and images. To an engine they are plain buffers: a [`View`] writes filtering and texel formats as IR.

mod cube;
mod filter;
mod format;
mod lod;
mod pattern;
mod sampler;
mod storage;
mod texel;
mod view;

pub use filter::Lookup;
pub use format::{Format, Number};
pub use lod::{Axis, Lod, derivative};
pub use pattern::{Pattern, scramble};
pub use sampler::{Compare, Filter, MipFilter, Sampler, Wrap};
pub use storage::{Layout, MAX_TEXTURE_BYTES, MAX_TEXTURE_SIDE, Texture};
pub use view::{Shape, Texel, View};
