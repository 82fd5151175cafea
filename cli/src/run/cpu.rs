//! Running a launch on every core, with a progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use opscope_core::kernel::{
    Kernel, Launch, Outcome,
    cpu::{Checks, Run, SLICE},
};
use std::{
    num::NonZero,
    thread,
    time::{Duration, Instant},
};

/// A run that is over sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);

pub fn run(
    kernel: &Kernel,
    launch: Launch,
    checks: Checks,
    threads: Option<NonZero<usize>>,
) -> Result<Outcome, String> {
    let (run, start) = (Run::new(kernel, launch, checks)?, Instant::now());
    let mut first = run.worker();
    // Many runs are over before a thread could start.
    if !first.advance(&run, SLICE / 10) {
        return Ok(run.finish([first]));
    }
    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let style = ProgressStyle::with_template("{elapsed} {wide_bar} {human_pos}/{human_len} workgroups, {eta} left");
    let bar = ProgressBar::new(run.progress().1).with_style(style.expect("the template is valid"));
    let work = |mut worker: opscope_core::kernel::cpu::Worker| {
        while worker.advance(&run, SLICE) {
            if start.elapsed() > QUIET_TIME {
                bar.set_position(run.progress().0);
            }
        }
        worker
    };
    let workers = thread::scope(|scope| {
        let others: Vec<_> = (1..run.max_workers().min(threads as u64))
            .map_while(|_| thread::Builder::new().spawn_scoped(scope, || work(run.worker())).ok())
            .collect();
        let mut workers = vec![work(first)];
        workers.extend(others.into_iter().map(|other| other.join().expect("workers do not panic")));
        workers
    });
    bar.finish_and_clear();
    Ok(run.finish(workers))
}
