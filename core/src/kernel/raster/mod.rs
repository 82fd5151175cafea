//! Drawing triangles with a kernel as the fragment stage.
//!
//! A [`Frame`] lists the quads that each triangle touches. In the kernel, a [`Fragment`] finds its pixel in that
//! list, interpolates, and leaves a colour and a depth. The frame then keeps the nearest fragment of each pixel.

mod fragment;
mod frame;
mod mesh;
mod triangle;

pub use fragment::{Fragment, Interpolation};
pub use frame::{Frame, MAX_PICTURE_SIDE, Picture, Shaded};
pub use mesh::{Attribute, Mesh, turntable};
pub use triangle::Vertex;
