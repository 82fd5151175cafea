//! Running PTX: a kernel is lowered to the [kernel IR](crate::kernel), which both engines and the debugger take.
//!
//! ```
//! use opscope_core::kernel::cpu::{self, Checks};
//! use opscope_core::ptx::{self, run::{Argument, Program, kernels}};
//!
//! let text = ".version 8.0 .target sm_75 .address_size 64
//!     .entry lanes(.param .u64 out) {
//!         .reg .u32 %lane; .reg .u64 %out;
//!         mov.u32 %lane, %laneid;
//!         ld.param.u64 %out, [out];
//!         mad.wide.u32 %out, %lane, 1, %out;
//!         st.global.u8 [%out], %lane;
//!     }";
//! let module = ptx::check(text).value.module;
//! let (kernel, _name) = kernels(text, &module).next().unwrap();
//! let program = Program::new(text, &module, kernel).unwrap();
//! let launch = program.launch([1, 1, 1], [4, 1, 1], 0, vec![Argument::Buffer(vec![0; 4])]).unwrap();
//! let outcome = cpu::run(&program.kernel, launch, Checks::Off).unwrap();
//! assert_eq!(outcome.buffers[Program::buffer_index(0)].bytes, [0, 1, 2, 3]);
//! ```

mod job;
mod layout;
pub mod limits;
mod lower;
mod signature;
mod suggest;

#[cfg(test)]
mod tests;

pub use job::{JobResult, find_kernel, job_kernel};
pub use signature::{Item, Parameter, Role};
pub use suggest::{Suggested, Suggestion};

use super::{
    abridged,
    syntax::{FunctionId, Module, Symbol, Usage, VariableId},
};
use crate::{
    kernel::{Buffer, Inst, Kernel, Launch},
    source::{Diagnostic, Diagnostics, Span},
};
use alloc::{format, string::String, vec, vec::Vec};
use layout::{FIRST_ARGUMENT, start_of};
use limits::MAX_PARAMETER_BYTES;

/// The kernels that a module defines, with their names.
pub fn kernels<'a>(text: &'a str, module: &Module) -> impl Iterator<Item = (FunctionId, &'a str)> {
    let defined = (0..).zip(&module.functions).filter(|(_, function)| function.is_kernel && function.body.is_some());
    defined.map(|(index, function)| (FunctionId(index), &text[function.name.range()]))
}

/// What a launch passes for one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The parameter's own bytes, little-endian.
    Value(Vec<u8>),
    /// The contents of a buffer, which the parameter points to.
    Buffer(Vec<u8>),
}

/// One kernel of a module, ready to launch.
#[derive(Clone, Debug)]
pub struct Program {
    /// The code, with the source's spans, functions and register names.
    pub kernel: Kernel,
    /// What it takes.
    pub parameters: Vec<Parameter>,
    /// The block size that `.reqntid` demands.
    pub required_block: Option<[u32; 3]>,
    /// The most threads that `.maxntid` allows in a block.
    pub most_threads: Option<u64>,
    habits: suggest::Habits,
    parameter_offsets: Vec<u32>,
    parameter_bytes: u32,
    globals: Vec<u8>,
    constants: Vec<u8>,
}

impl Program {
    /// Lowers a kernel of a module that has no errors. Whatever the kernel can reach and we cannot run is refused
    /// here, each kind at its first place.
    pub fn new(text: &str, module: &Module, kernel: FunctionId) -> Result<Self, Diagnostics> {
        let function = &module[kernel];
        let declared = function.prototype.parameters;
        let mut parameter_bytes = 0;
        let parameter_offsets: Vec<_> =
            module[declared].iter().map(|it| layout::place(&mut parameter_bytes, it)).collect();
        if parameter_bytes > MAX_PARAMETER_BYTES {
            let message = format!("cannot run a kernel with over {MAX_PARAMETER_BYTES} bytes of parameters");
            return Err(Diagnostic::error(function.name, message).into());
        }
        let symbols = (declared.start..).map(|index| Symbol { variable: VariableId(index), index: 0 });
        let usage = Usage::of(module, kernel);
        let (lowered, layout) =
            lower::lower(text, module, kernel, &usage, symbols.zip(parameter_offsets.iter().copied()))?;
        let sizes = |name: &str| {
            let directive = function.directives.iter().find(|directive| text[directive.name.range()] == *name)?;
            Some(
                [0, 1, 2].map(|axis| directive.values.get(axis).map_or(1, |&size| size.try_into().unwrap_or(u32::MAX))),
            )
        };
        Ok(Self {
            kernel: lowered,
            parameters: signature::parameters(text, module, kernel, &usage),
            required_block: sizes(".reqntid"),
            most_threads: sizes(".maxntid").map(volume),
            habits: suggest::Habits::of(module, &usage),
            parameter_offsets,
            parameter_bytes,
            globals: layout.globals,
            constants: layout.constants,
        })
    }

    /// Moves every span, for a module that was made from another text or found inside one.
    pub fn relocate(&mut self, outer: impl Fn(Span) -> Span) {
        for block in &mut self.kernel.blocks {
            block.span = outer(block.span);
            for inst in &mut block.insts {
                if let Inst::Source(span) = inst {
                    *span = outer(*span);
                }
            }
        }
        self.parameters.iter_mut().for_each(|parameter| parameter.span = outer(parameter.span));
    }

    /// Which of a launch's or an outcome's buffers the argument at a position is.
    pub const fn buffer_index(position: usize) -> usize {
        FIRST_ARGUMENT as usize + position
    }

    /// A launch with one argument for each parameter. The error says what does not fit the kernel.
    pub fn launch(
        &self,
        grid: [u32; 3],
        block: [u32; 3],
        shared_bytes: u32,
        arguments: Vec<Argument>,
    ) -> Result<Launch, String> {
        if arguments.len() != self.parameters.len() {
            return Err(format!("the kernel takes {} arguments, not {}", self.parameters.len(), arguments.len()));
        } else if let Some(required) = self.required_block.filter(|&required| required != block) {
            return Err(format!("`block` is {block:?}, but the kernel's `.reqntid` demands {required:?}"));
        } else if let Some(most) = self.most_threads.filter(|&most| volume(block) > most) {
            return Err(format!("`block` is {block:?}, but the kernel's `.maxntid` allows {most} threads"));
        }
        let mut buffers = vec![
            Buffer::new("what a null pointer points to", Vec::new()),
            Buffer::new("the kernel's parameters", vec![0; self.parameter_bytes.next_multiple_of(4) as usize]),
            Buffer::new("the module's global variables", self.globals.clone()),
            Buffer::new("the module's constants", self.constants.clone()),
        ];
        for (position, (argument, parameter)) in arguments.into_iter().zip(&self.parameters).enumerate() {
            let name = format!("argument {position} (`{}`)", abridged(&parameter.name));
            let (bytes, contents, given) = match argument {
                Argument::Value(bytes) => (bytes, Vec::new(), "its value"),
                Argument::Buffer(contents) => (
                    start_of(Self::buffer_index(position) as u32).to_le_bytes().into(),
                    contents,
                    "a pointer to a buffer",
                ),
            };
            if bytes.len() != parameter.bytes as usize {
                return Err(format!("{name} has {} bytes, but {given} has {}", parameter.bytes, bytes.len()));
            }
            let offset = self.parameter_offsets[position] as usize;
            buffers[layout::PARAMETERS as usize].bytes[offset..][..bytes.len()].copy_from_slice(&bytes);
            buffers.push(Buffer::new(name, contents));
        }
        let launch = Launch { shared_bytes, ..Launch::new(grid, block, buffers) };
        launch.check(&self.kernel).map(|()| launch)
    }
}

fn volume(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}
