//! What the `run` commands of all languages share: their options, the choice of engine, and fault reports.

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
pub mod job;
mod progress;

use crate::{
    failure::{Failure, Outcome},
    input::Source,
    report,
};
use opscope_core::{
    kernel::{Buffer, FaultKind, Invocation, Kernel, Launch, cpu::Checks, limits::DEFAULT_FUEL},
    source::{Diagnostics, Severity},
};
use std::{io::Write, num::NonZero};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Backend {
    /// The interpreter
    Cpu,
    /// WGSL on wgpu
    Gpu,
}

#[derive(clap::Args)]
pub struct RunOptions {
    /// The engine to run on
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,

    /// Also report bad accesses, unwritten values, data races and barriers that only some reach (slow; CPU only)
    #[arg(long)]
    sanitize: bool,

    /// The steps that a workgroup may take before it is taken to loop for ever
    #[arg(long, value_name = "STEPS", default_value_t = DEFAULT_FUEL)]
    fuel: u64,

    /// The threads to run on [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

impl RunOptions {
    /// Does a launch and gives its buffers. What it prints goes to standard error, as do faults and findings,
    /// where `describe` names their invocations.
    pub fn launch(
        &self,
        source: &Source,
        kernel: &Kernel,
        launch: Launch,
        describe: &dyn Fn(&Invocation) -> String,
    ) -> Outcome<Vec<Buffer>> {
        let launch = Launch { fuel: self.fuel, ..launch };
        let checks = if self.sanitize { Checks::On } else { Checks::Off };
        let outcome = match self.backend {
            Backend::Cpu => cpu::run(kernel, launch, checks, self.threads).map_err(Failure::Input)?,
            Backend::Gpu if self.sanitize => return Err(Failure::Usage("`--sanitize` needs `--backend cpu`".into())),
            #[cfg(feature = "gpu")]
            Backend::Gpu => gpu::run(source, kernel, &launch)?,
            #[cfg(not(feature = "gpu"))]
            Backend::Gpu => return Err(Failure::Input("this opscope was built without the `gpu` feature".into())),
        };
        // With standard error closed there is nowhere for the text to go.
        let _ = anstream::stderr().write_all(outcome.printed.as_bytes());
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(outcome.findings.iter().chain(&outcome.fault).map(|fault| {
            let diagnostic = fault.diagnostic(Severity::Error, describe);
            if fault.kind == FaultKind::OutOfFuel { diagnostic.with_note("`--fuel` allows more") } else { diagnostic }
        }));
        report::diagnostics(source, &diagnostics)?;
        Ok(outcome.buffers)
    }
}
