//! Runs vertex, fragment and compute shaders, by lowering them to the kernel IR.
//!
//! Nothing here runs a kernel. Each step hands out a kernel with its launch, for either engine, and takes back the
//! buffers that the engine left.
//!
//! - A [`Task`] runs one [`Program`] on a [`Job`].
//! - A [`Pipeline`] is a compute shader, or what draws a picture. It lists the [`Input`]s that its shaders ask
//!   for, and makes a [`Task`] or a [`Drawing`] of them.
//!
//! ```
//! use opscope_core::kernel::{self, cpu};
//! use opscope_core::tgsi::{self, Dialect, run::{Job, Program, Task}};
//!
//! let shader = tgsi::parse("VERT\nUADD OUT[0].x, IN[0], IN[0].yyyy\nEND", Dialect::Mesa).value;
//! let program = Program::new(&shader).unwrap();
//! let json = kernel::job::Job::parse(r#"{"inputs": {"IN[0]": {"u32": [2, 3]}}}"#).unwrap();
//! let task = Task::new(&program, Job::read(&program, &json.root()).unwrap()).unwrap();
//! let outcome = cpu::run(task.kernel(), task.launch(), cpu::Checks::Off).unwrap();
//! assert_eq!(task.results(&outcome.buffers).outputs.unwrap().into_values().next().unwrap(), [5, 0, 0, 0]);
//! ```

mod defaults;
mod drawing;
mod inputs;
mod job;
pub mod limits;
mod link;
mod lower;
mod pipeline;
mod program;
mod task;
#[cfg(test)]
mod tests;

pub use drawing::{Drawing, Probe, ProbedFragment};
pub use inputs::{Choices, Fill, Input, Matrix, Setting, Source};
pub use job::Job;
pub use pipeline::{Pipeline, Scene, Work};
pub use program::{Program, Register};
pub use task::{Results, Task};
