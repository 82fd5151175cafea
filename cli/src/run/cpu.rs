//! Running a launch on every core, with a progress bar.

use super::progress::Progress;
use opscope_core::kernel::{
    Kernel, Launch, Outcome,
    cpu::{Checks, Run, SLICE},
};
use std::{num::NonZero, thread};

pub fn run(
    kernel: &Kernel,
    launch: Launch,
    checks: Checks,
    threads: Option<NonZero<usize>>,
) -> Result<Outcome, String> {
    let run = Run::new(kernel, launch, checks)?;
    let mut first = run.worker();
    // Many runs are over before a thread could start.
    if !first.advance(&run, SLICE / 10) {
        return Ok(run.finish([first]));
    }
    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let progress = Progress::new(run.progress().1);
    let work = |mut worker: opscope_core::kernel::cpu::Worker| {
        while worker.advance(&run, SLICE) {
            progress.show(run.progress().0);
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
    Ok(run.finish(workers))
}
