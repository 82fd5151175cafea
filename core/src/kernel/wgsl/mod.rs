//! Writes a kernel as a WGSL compute shader that gives the interpreter's results, or says why it cannot.
//!
//! [`write()`] gives the text, and an [`Interface`] that tells a host what to bind and how to read what comes back.

mod components;
mod entry;
mod expression;
mod fences;
mod graph;
mod interface;
mod library;
mod memory;
mod names;
mod statements;
mod structure;
mod survey;
mod uniformity;

pub mod limits;

#[cfg(test)]
mod tests;

pub use interface::{Binding, Interface, Layout, Verdict};

use super::{Kernel, Launch};
use crate::source::{Diagnostic, Span};
use alloc::{format, string::String, vec::Vec};

/// What a shader is written for. The grid, the fuel and the buffers' sizes and contents may change without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// As [`Launch::block`].
    pub block: [u32; 3],
    /// As [`Launch::shared_bytes`].
    pub shared_bytes: u32,
    /// The number of buffers.
    pub buffers: u32,
    /// What the device's arithmetic is relied on for.
    pub floats: Floats,
    /// Takes a buffer that is named only by loads to be constant, and long enough for them, which is faster.
    /// [`Interface::layout`] and [`Verdict::ConstantWritten`] say when that was wrong.
    pub presume_constants: bool,
}

impl Target {
    /// Any device, with a number of buffers that suits most launches.
    pub fn new(block: [u32; 3]) -> Self {
        Self { block, shared_bytes: 0, buffers: 64, floats: Floats::UNKNOWN, presume_constants: true }
    }

    /// Any device, for one launch and others of its shape.
    pub fn of(launch: &Launch) -> Self {
        let buffers = u32::try_from(launch.buffers.len()).unwrap_or(u32::MAX);
        Self { shared_bytes: launch.shared_bytes, buffers, ..Self::new(launch.block) }
    }

    fn group_size(&self) -> u32 {
        self.block.into_iter().fold(1, u32::saturating_mul)
    }
}

/// Where a device's `f32` arithmetic follows IEEE 754 although WGSL does not promise it. The shader makes up the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floats {
    /// Sums and products may be, and may take, subnormal numbers.
    pub keeps_subnormals: bool,
    /// `fma` rounds once.
    pub fuses: bool,
    /// Quotients and square roots are correctly rounded.
    pub rounds_quotients: bool,
}

impl Floats {
    /// Relies on nothing.
    pub const UNKNOWN: Self = Self { keeps_subnormals: false, fuses: false, rounds_quotients: false };

    /// Takes the device's arithmetic as it comes.
    pub const TRUSTED: Self = Self { keeps_subnormals: true, fuses: true, rounds_quotients: true };

    /// Whether the shader for a kernel depends on these facts.
    pub fn matter_to(kernel: &Kernel) -> bool {
        kernel.blocks.iter().flat_map(|block| &block.insts).filter_map(survey::operation).any(expression::is_arithmetic)
    }
}

/// A compute shader whose entry point is `main`.
#[derive(Clone)]
pub struct Wgsl {
    /// The shader.
    pub text: String,
    /// For each line of the text, the source instruction that it belongs to.
    pub lines: Vec<Option<Span>>,
    /// How to run it.
    pub interface: Interface,
}

/// Writes a kernel as WGSL. Given the `source` that its spans point into, each instruction of that is a comment.
///
/// # Errors
/// Names what WebGPU cannot do, such as arithmetic on doubles. If a launch may well not reach it, the shader is
/// written all the same, and a launch that does reach it gets [`Verdict::Refused`].
pub fn write(kernel: &Kernel, target: &Target, source: Option<&str>) -> Result<Wgsl, Diagnostic> {
    let mut kernel = kernel.optimized();
    fences::meet_at_fences(&mut kernel);
    let survey = survey::Survey::new(&kernel, target)?;
    entry::shader(&kernel, target, &survey, source)
}

fn refusal(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the GPU cannot run {what}"))
}
