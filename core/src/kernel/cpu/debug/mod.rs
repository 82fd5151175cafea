//! The debugger: the interpreter, stopping at each source instruction of one workgroup.
//!
//! A run always takes the same course, so going back means going forward again from a checkpoint.

#[cfg(test)]
mod tests;
mod view;

pub use view::{LaneState, LaneView, VariableView, View};

use super::{
    Checks, Run,
    buffers::{Buffers, Words},
    machine::{Machine, Pause, Thread, World},
    program::Program,
    registers::{Active, Masks, Slot},
};
use crate::{
    kernel::{Buffer, Fault, Kernel, Launch, WARP_SIZE},
    source::Span,
};
use alloc::{format, string::String, vec, vec::Vec};
use serde::{Deserialize, Serialize};

const MAX_CHECKPOINTS: usize = 32;
const CHECKPOINT_BYTES: usize = 128 << 20;

/// The least work between two checkpoints.
const MIN_INTERVAL: u64 = 20_000;

/// On the way forward, a checkpoint is taken each time the work has grown by one part in so many.
const GROWTH_PARTS: u64 = 32;

/// Whose instructions the debugger stops at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Those of the followed invocation.
    #[default]
    Invocation,
    /// Those of any lane in its warp, so that both sides of a branch are seen.
    Warp,
    /// Those of any invocation in the workgroup.
    Group,
}

/// Where to go. All but the last two also stop at a breakpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// To the next instruction.
    Step,
    /// To the next instruction that is not in a function called from here.
    Over,
    /// To the previous instruction.
    Back,
    /// To the end.
    Continue,
    /// To the start.
    Reverse,
    /// To just after the next instruction that gives a NaN.
    FirstNan,
    /// To the first instruction.
    Restart,
}

/// Why the debugger stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// It is at the instruction that was asked for.
    Step,
    /// It is at a breakpoint.
    Breakpoint,
    /// The instruction with this span has just given a NaN, in the invocation that is now followed.
    Nan(Span),
    /// It is at the first instruction.
    Start,
    /// Every invocation has exited.
    End,
    /// The workgroup has ended with [`View::fault`].
    Fault,
}

#[derive(Clone, Copy)]
enum Task {
    /// Stops at an instruction that is at most `depth` calls deep, if that is given, and reports `stop`.
    Forward {
        depth: Option<u64>,
        stop: Stop,
    },
    FindNan,
    /// Replays from a checkpoint to find the last place to stop before a time.
    Search {
        from: usize,
        before: u64,
        any_instruction: bool,
        found: Option<(u64, Stop)>,
    },
    Seek(u64, Stop),
}

#[derive(Clone)]
struct State {
    machine: Machine,
    buffers: Buffers,
    /// How the machine last came back.
    pause: Result<Pause, Fault>,
}

impl State {
    fn time(&self) -> u64 {
        self.machine.watch.as_ref().map_or(0, |watch| watch.time)
    }
}

/// One workgroup of a launch, run alone on the launch's buffers and watched by the sanitizer.
///
/// [`start`](Self::start) sets a goal, and [`advance`](Self::advance) works towards it in slices.
pub struct Debugger {
    program: Program,
    functions: Vec<String>,
    call_depth: Slot,
    state: State,
    checkpoints: Vec<State>,
    max_checkpoints: usize,
    interval: u64,
    followed: Thread,
    scope: Scope,
    breakpoints: Vec<Span>,
    task: Task,
}

impl Debugger {
    /// Prepares the workgroup with this number, counted with x changing fastest. The goal is [`Goal::Restart`].
    pub fn new(kernel: &Kernel, launch: Launch, group: u64) -> Result<Self, String> {
        if group >= launch.groups() {
            return Err(format!("there is no workgroup {group} in a grid of {}", launch.groups()));
        }
        let Run { program, buffers, .. } = Run::new(kernel, launch, Checks::On)?;
        let mut machine = Machine::new(&program);
        machine.start(&program, group..group + 1);
        let words =
            buffers.list.iter().map(|buffer| buffer.bytes as usize / 4).sum::<usize>() + machine.scratch.local.len();
        let bytes = 4 * words + 2 * size_of_val(&*machine.registers.rows) + 16 * program.shared_bytes as usize;
        let state = State { machine, buffers, pause: Ok(Pause::Tired) };
        Ok(Self {
            functions: kernel.functions.clone(),
            call_depth: program.slots.of(kernel.call_depth),
            program,
            checkpoints: vec![state.clone()],
            state,
            max_checkpoints: (CHECKPOINT_BYTES / bytes).clamp(1, MAX_CHECKPOINTS),
            interval: MIN_INTERVAL.max(bytes as u64 / 64),
            followed: Thread::default(),
            scope: Scope::default(),
            breakpoints: Vec::new(),
            task: Task::Forward { depth: Some(u64::MAX), stop: Stop::Start },
        })
    }

    /// Follows the invocation with this local index, or the last if there is none. The position stays.
    pub fn follow(&mut self, local_index: u32, scope: Scope) {
        let index = u64::from(local_index).min(self.program.launch.group_size() - 1) as usize;
        (self.followed, self.scope) = (Thread { warp: index / WARP_SIZE, lane: index % WARP_SIZE }, scope);
    }

    /// Sets a goal. A breakpoint stops at each instruction that starts inside it.
    pub fn start(&mut self, goal: Goal, breakpoints: &[Span]) {
        self.breakpoints = breakpoints.to_vec();
        let forward = |depth| Task::Forward { depth, stop: Stop::Step };
        match goal {
            Goal::Step => self.task = forward(Some(u64::MAX)),
            Goal::Over => self.task = forward(Some(self.depth(self.running_in_scope().unwrap_or(self.followed)))),
            Goal::Continue => self.task = forward(None),
            Goal::FirstNan => self.task = Task::FindNan,
            Goal::Restart => self.search(0, true),
            Goal::Back | Goal::Reverse => {
                self.search(self.state.time() + u64::from(self.state.pause != Ok(Pause::Source)), goal == Goal::Back);
            }
        }
        let nan_lanes = if goal == Goal::FirstNan { self.lanes_in_scope() } else { Masks::default() };
        self.state.machine.watch.iter_mut().for_each(|watch| (watch.nan_lanes, watch.nan) = (nan_lanes, None));
    }

    /// Works towards the goal for about as long as [`Worker::advance`](super::Worker::advance) would.
    /// With `None` it is not there yet: call this again, look at the view, or set another goal.
    pub fn advance(&mut self, work: u64) -> Option<Stop> {
        let mut left = self.program.affordable(work);
        while left > 0 {
            let before = self.state.machine.work;
            self.run(before.saturating_add(left));
            left = left.saturating_sub((self.state.machine.work - before).max(1));
            if let stop @ Some(_) = self.consider() {
                return stop;
            }
        }
        None
    }

    /// The buffers as they are now.
    pub fn buffers(&self) -> Vec<Buffer> {
        self.state.buffers.list.iter().cloned().map(Words::into_buffer).collect()
    }

    fn run(&mut self, until: u64) {
        if matches!(self.state.pause, Ok(Pause::Done) | Err(_)) {
            return;
        }
        self.checkpoint_if_due();
        let world = World { program: &self.program, buffers: &self.state.buffers };
        self.state.pause = self.state.machine.run(world, until).map_err(|fault| *fault);
    }

    /// Checkpoints lie thickest near the present, so that one step back after another replays little.
    fn checkpoint_if_due(&mut self) {
        let (now, time) = (self.state.machine.work, self.state.time());
        let place = self.checkpoints.partition_point(|checkpoint| checkpoint.machine.work <= now);
        let (last, since) = (&self.checkpoints[place - 1], now - self.checkpoints[place - 1].machine.work);
        let is_due = match self.task {
            Task::Seek(wanted, _) => time - last.time() >= wanted - time,
            Task::Search { .. } => false,
            Task::Forward { .. } | Task::FindNan => since >= now / GROWTH_PARTS,
        };
        if !is_due || since < self.interval {
            return;
        }
        self.checkpoints.insert(place, self.state.clone());
        if self.checkpoints.len() > self.max_checkpoints {
            let work =
                |index: usize| self.checkpoints.get(index).map_or(u64::MAX, |checkpoint| checkpoint.machine.work);
            let gap = |index: usize| work(index + 1) - work(index - 1);
            let loss = |&index: &usize| gap(index).saturating_mul(256) / (work(index).abs_diff(now) + self.interval);
            self.checkpoints.remove((1..self.checkpoints.len()).min_by_key(loss).unwrap_or(place));
        }
    }

    /// Decides what the machine's latest pause means for the task.
    fn consider(&mut self) -> Option<Stop> {
        let end = match self.state.pause {
            Ok(Pause::Tired) => return None,
            Ok(Pause::Source) => None,
            Ok(Pause::Done) => Some(Stop::End),
            Err(_) => Some(Stop::Fault),
        };
        let (time, running) = (self.state.time(), self.running_in_scope());
        let span = running.map(|_| self.program.spans[self.state.machine.pc - 1]);
        let is_breakpoint = |span: Span| self.breakpoints.iter().any(|it| it.range().contains(&(span.start as usize)));
        let breakpoint = span.is_some_and(is_breakpoint).then_some(Stop::Breakpoint);
        match self.task {
            Task::Forward { depth, stop } => {
                let arrived = running.zip(depth).is_some_and(|(thread, depth)| self.depth(thread) <= depth);
                end.or(arrived.then_some(stop)).or(breakpoint)
            }
            Task::FindNan => {
                let Some((span, thread)) = self.state.machine.watch.as_mut()?.nan.take() else { return end };
                self.followed = thread;
                Some(Stop::Nan(span))
            }
            Task::Seek(wanted, stop) => end.or((time == wanted).then_some(stop)),
            Task::Search { from, before, any_instruction, found } => {
                if end.is_none() && time < before {
                    let stop = if any_instruction { running.map(|_| Stop::Step) } else { breakpoint };
                    let found = stop.map(|stop| (time, stop)).or(found);
                    self.task = Task::Search { from, before, any_instruction, found };
                } else if let Some((time, stop)) = found {
                    (self.state, self.task) = (self.checkpoints[from].clone(), Task::Seek(time, stop));
                } else {
                    self.search(self.checkpoints[from].time() + 1, any_instruction);
                }
                None
            }
        }
    }

    /// Starts to look for the last place to stop before a time, or else for the first instruction.
    fn search(&mut self, before: u64, any_instruction: bool) {
        let from = self.checkpoints.iter().rposition(|checkpoint| checkpoint.time() + 1 < before);
        self.state = self.checkpoints[from.unwrap_or(0)].clone();
        self.task = match from {
            Some(from) => Task::Search { from, before, any_instruction, found: None },
            None => Task::Forward { depth: Some(u64::MAX), stop: Stop::Start },
        };
    }

    fn lanes_in_scope(&self) -> Masks {
        core::array::from_fn(|warp| self.warp_in_scope(warp))
    }

    fn warp_in_scope(&self, warp: usize) -> u32 {
        match self.scope {
            Scope::Group => !0,
            _ if warp != self.followed.warp => 0,
            Scope::Warp => !0,
            Scope::Invocation => 1 << self.followed.lane,
        }
    }

    /// A lane in scope that is about to start a source instruction.
    fn running_in_scope(&self) -> Option<Thread> {
        let in_scope = |Active { warp, mask }| Active { warp, mask: mask & self.warp_in_scope(warp) };
        let running = self.state.machine.registers.active().map(in_scope).find(|active| active.mask != 0);
        running.filter(|_| self.state.pause == Ok(Pause::Source)).map(Active::first)
    }

    fn depth(&self, thread: Thread) -> u64 {
        self.call_depth.get(self.state.machine.registers.file(thread.warp), thread.lane)
    }
}
