//! Running a launch on wgpu.

use super::progress::Progress;
use crate::{
    failure::{Failure, Outcome},
    input::Source,
    report,
};
use opscope_core::kernel::{self, Kernel, Launch};
use opscope_gpu::{Arithmetic, Error, Gpu};
use std::ops::ControlFlow;

const ADVICE: &str = "`--backend cpu` needs no GPU and runs every kernel";

pub fn run(source: &Source, kernel: &Kernel, launch: &Launch) -> Outcome<kernel::Outcome> {
    let progress = Progress::new(launch.groups());
    let mut show = |done, _| {
        progress.show(done);
        ControlFlow::Continue(())
    };
    let outcome = pollster::block_on(Gpu::new().run_with_progress(kernel, launch, Arithmetic::Exact, &mut show));
    drop(progress);
    outcome.map_err(|error| match error {
        Error::BadLaunch(message) => Failure::Input(message),
        Error::Refused(refusal) if !refusal.span.is_empty() => {
            report::diagnostics(source, &refusal.with_note(ADVICE).into()).err().unwrap_or(Failure::Reported)
        }
        _ => Failure::Input(format!("{error}; {ADVICE}")),
    })
}
