//! The kernel IR that languages lower to, and the engines that run it.
//!
//! A lowering drives a [`Builder`] and gets a checked [`Kernel`]. An engine takes that and a [`Launch`], and
//! gives an [`Outcome`]. Nothing here knows a source language.

mod build;
mod ir;
mod launch;
mod math;
mod optimize;
mod wording;

pub mod cpu;
pub mod job;
pub mod limits;
pub mod raster;
pub mod texture;
pub mod wgsl;

pub use build::{Builder, FunctionId};
pub use ir::*;
pub use launch::{Buffer, Fault, FaultKind, Invocation, Launch, Outcome};
