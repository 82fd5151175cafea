//! The interpreter. Each step works on whole warps with vector instructions, for a batch of workgroups at a time.
//!
//! [`run`] does a launch from start to end. To show progress, stay responsive or use several threads, make a [`Run`]
//! and advance its [`Worker`]s.

pub mod debug;

mod buffers;
mod exchange;
mod gather;
mod machine;
mod memory;
mod order;
mod prelude;
mod print;
mod printf;
mod program;
mod races;
mod registers;
mod schedule;
mod slots;
#[cfg(test)]
pub(super) mod tests;
mod vector;
mod watch;

use super::{Fault, Kernel, Launch, Outcome};
use alloc::{string::String, vec::Vec};
use buffers::{Buffers, Words};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use machine::{Machine, Pause, World};
use print::Printed;
use program::Program;

/// An amount of work for [`Worker::advance`] that takes a few milliseconds.
pub const SLICE: u64 = 500_000;

/// Whether the sanitizer watches a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// It runs at full speed.
    Off,
    /// It runs slowly, on one worker, and gives [`Outcome::findings`].
    On,
}

/// Does a launch on this thread. The error says which limit it is over.
pub fn run(kernel: &Kernel, launch: Launch, checks: Checks) -> Result<Outcome, String> {
    let run = Run::new(kernel, launch, checks)?;
    let mut worker = run.worker();
    while worker.advance(&run, SLICE) {}
    Ok(run.finish([worker]))
}

/// A launch that is under way: what all of its workers share.
pub struct Run {
    program: Program,
    buffers: Buffers,
    next_group: AtomicU64,
    groups_done: AtomicU64,
    /// No workgroup from this one on need run: it is the end of the grid, or has faulted.
    end_group: AtomicU64,
}

impl Run {
    /// Prepares a launch. The error says which limit it is over.
    pub fn new(kernel: &Kernel, mut launch: Launch, checks: Checks) -> Result<Self, String> {
        launch.check(kernel)?;
        let (buffers, end_group) = (Buffers::new(core::mem::take(&mut launch.buffers)), launch.groups().into());
        let program = Program::new(kernel, launch, checks)?;
        Ok(Self { program, buffers, next_group: 0.into(), groups_done: 0.into(), end_group })
    }

    /// The most workers that can be of use.
    pub fn max_workers(&self) -> u64 {
        if self.program.symbols.is_some() {
            return 1;
        }
        self.program.launch.groups().div_ceil(self.program.batch_groups as u64).max(1)
    }

    /// A new worker. Its memory is that of one batch, however many workgroups it runs.
    pub fn worker(&self) -> Worker {
        Worker { machine: Machine::new(&self.program), groups: 0, fault: None }
    }

    /// The workgroups that are done, and all that there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.groups_done.load(Relaxed), self.program.launch.groups())
    }

    /// Collects the results. Of several faults, it gives that of the earliest workgroup.
    pub fn finish(self, workers: impl IntoIterator<Item = Worker>) -> Outcome {
        let mut workers: Vec<_> = workers.into_iter().collect();
        workers.sort_by_key(|worker| worker.machine.first_group);
        Outcome {
            buffers: self.buffers.list.into_iter().map(Words::into_buffer).collect(),
            printed: Printed::join(workers.iter().map(|worker| &worker.machine.printed)),
            findings: workers
                .iter()
                .flat_map(|worker| &worker.machine.watch)
                .flat_map(|watch| watch.findings.clone())
                .collect(),
            fault: workers.into_iter().find_map(|worker| worker.fault),
        }
    }
}

/// One thread's part in a [`Run`].
pub struct Worker {
    machine: Machine,
    /// How many workgroups the machine is in the middle of.
    groups: u64,
    fault: Option<Fault>,
}

impl Worker {
    /// Does about this much `work`, in instructions times warps, and says whether there is more to do.
    pub fn advance(&mut self, run: &Run, work: u64) -> bool {
        let work = run.program.affordable(work);
        let (world, until) =
            (World { program: &run.program, buffers: &run.buffers }, self.machine.work.saturating_add(work));
        loop {
            let end = run.end_group.load(Relaxed);
            if self.groups == 0 {
                let first = run.next_group.fetch_add(run.program.batch_groups as u64, Relaxed);
                if first >= end {
                    return false;
                }
                self.groups = (end - first).min(run.program.batch_groups as u64);
                self.machine.start(&run.program, first..first + self.groups);
            } else if self.machine.first_group >= end {
                return false;
            }
            match self.machine.run(world, until) {
                Ok(Pause::Done) => _ = run.groups_done.fetch_add(core::mem::take(&mut self.groups), Relaxed),
                Ok(Pause::Source) => {}
                Ok(Pause::Tired) => return true,
                Err(fault) => {
                    run.end_group.fetch_min(self.machine.first_group, Relaxed);
                    self.fault = Some(*fault);
                    return false;
                }
            }
        }
    }
}
