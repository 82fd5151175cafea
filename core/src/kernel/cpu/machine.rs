//! Runs a batch of workgroups, taking each step for all the lanes that are at it.

use super::{
    buffers::Buffers,
    memory::Scratch,
    print::Printed,
    program::{Branch, Program, Step},
    registers::{Active, Masks, Registers, Row, lanes},
    schedule::{Edge, Schedule, combine, is_empty},
    watch::Watch,
};
use crate::kernel::{
    Fault, FaultKind, Invocation, WARP_SIZE,
    math::lanes::{level, with_simd},
    wording,
};
use alloc::{boxed::Box, string::String};
use core::{
    ops::Range,
    sync::atomic::{Ordering, fence},
};
use fearless_simd::Simd;

/// What a branch costs in fuel, in steps.
const BRANCH_COST: usize = 4;

/// Why the machine came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It has done the work that it was given.
    Tired,
    /// The running lanes are about to start a source instruction, whose step is the one before `pc`.
    Source,
    /// Every lane has exited.
    Done,
}

pub type Faulty<T = ()> = Result<T, Box<Fault>>;

/// What a machine runs against.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub program: &'a Program,
    pub buffers: &'a Buffers,
}

/// One lane of the batch.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Thread {
    pub warp: usize,
    pub lane: usize,
}

impl Thread {
    pub fn first_of(masks: &Masks) -> Option<Self> {
        masks.iter().position(|&mask| mask != 0).map(|warp| Active { warp, mask: masks[warp] }.first())
    }

    /// Its place in the batch.
    pub fn index(self) -> usize {
        self.warp * WARP_SIZE + self.lane
    }
}

impl Active {
    pub fn first(self) -> Thread {
        Thread { warp: self.warp, lane: self.mask.trailing_zeros() as usize }
    }
}

#[derive(Clone)]
pub struct Machine {
    pub registers: Registers,
    pub scratch: Scratch,
    pub schedule: Schedule,
    pub printed: Printed,
    pub watch: Option<Box<Watch>>,
    /// The step that the running lanes are at.
    pub pc: usize,
    pub first_group: u64,
    /// The work done since the machine was made, in steps times warps.
    pub work: u64,
    /// The value of `work` at which the batch is out of fuel.
    work_limit: u64,
    /// The condition of the latest branch.
    truth: Masks,
}

impl Machine {
    pub fn new(program: &Program) -> Self {
        let (schedule, printed) = Default::default();
        Self {
            registers: program.registers(),
            scratch: Scratch::new(program),
            schedule,
            printed,
            watch: program.symbols.as_ref().map(|symbols| Box::new(Watch::new(program, symbols))),
            pc: 0,
            first_group: 0,
            work: 0,
            work_limit: 0,
            truth: Masks::default(),
        }
    }

    /// Starts on some workgroups, at most [`Program::batch_groups`].
    pub fn start(&mut self, program: &Program, groups: Range<u64>) {
        (self.pc, self.first_group) = (program.entry, groups.start);
        self.work_limit = self.work.saturating_add(program.launch.fuel);
        self.scratch.clear();
        self.watch.iter_mut().for_each(|watch| watch.start(groups.start));
        with_simd!(level(), simd => simd.vectorize(#[inline(always)] || self.start_lanes(simd, program, groups)));
    }

    #[inline(always)]
    fn start_lanes<S: Simd>(&mut self, simd: S, program: &Program, groups: Range<u64>) {
        self.schedule.live = Masks::default();
        for (group, first_warp) in groups.zip((0..).step_by(program.group_warps)) {
            let warps = first_warp..first_warp + program.group_warps;
            self.schedule.live[warps.clone()].fill(!0);
            self.schedule.live[warps.end - 1] >>= program.launch.group_size().wrapping_neg() % WARP_SIZE as u64;
            for (row, id) in program.group_id_rows.into_iter().zip(program.launch.invocation(group, 0).group) {
                let Some(row) = row else { continue };
                for warp in warps.clone() {
                    self.registers.file_mut(warp)[row as usize] = Row::splat(id);
                }
            }
        }
        self.registers.activate(simd, &self.schedule.live);
        for &row in &program.slots.zeroed_rows {
            self.registers.for_each_active(
                #[inline(always)]
                |file, _| file[row as usize] = Row::default(),
            );
        }
    }

    /// Runs until [`work`](Self::work) has reached `until`, or something else ends it.
    pub fn run(&mut self, world: World, until: u64) -> Faulty<Pause> {
        with_simd!(level(), simd => simd.vectorize(#[inline(always)] || self.run_with(simd, world, until)))
    }

    #[inline(always)]
    fn run_with<S: Simd>(&mut self, simd: S, world: World, until: u64) -> Faulty<Pause> {
        let program = world.program;
        loop {
            if self.work >= self.work_limit {
                let message = wording::OUT_OF_FUEL.into();
                return Err(self.fault(program, FaultKind::OutOfFuel, self.first_running(), message));
            }
            if self.work >= until {
                return Ok(Pause::Tired);
            }
            let entered = self.pc;
            let end = loop {
                match &program.steps[self.pc] {
                    Step::Compute(routine) => routine(&mut self.registers),
                    Step::Load(access) => self.load(simd, world, access)?,
                    Step::Store(access) => self.store(simd, world, access)?,
                    Step::Atomic(atomic) => self.atomic(world, &atomic.0, &atomic.1)?,
                    Step::Exchange(exchange) if self.exchange_now(simd, exchange) => {}
                    Step::Print(slots) => self.print(world, slots)?,
                    Step::Fence => {
                        fence(Ordering::SeqCst);
                        self.watch.iter_mut().for_each(|watch| watch.races.order.fence(&self.registers.masks));
                    }
                    Step::Note(note) => self.note(program, *note),
                    Step::Barrier if self.schedule.is_converged() && self.watch.is_none() => {}
                    end => break end,
                }
                self.pc += 1;
            };
            self.work += ((self.pc - entered + BRANCH_COST) * (self.registers.warps.count_ones() as usize + 1)) as u64;
            self.work += core::mem::take(&mut self.registers.single_lanes);
            let together = match end {
                Step::Source => {
                    self.watch.iter_mut().for_each(|watch| watch.time += 1);
                    self.pc += 1;
                    return Ok(Pause::Source);
                }
                Step::Jump(edge) => Some(*edge),
                Step::Branch(branch) => Some(self.branch(simd, program, branch)),
                _ => self.leave(program, end).map(|()| None)?,
            };
            if together.is_some_and(|edge| self.follow(program, edge)) {
                continue;
            }
            if self.schedule.ready.0.is_empty() {
                self.wake(program)?;
            }
            let Some((edge, masks)) = self.schedule.ready.0.last() else { break };
            self.pc = edge.pc as usize;
            self.registers.activate(simd, masks);
            self.schedule.ready.0.pop();
        }
        Ok(Pause::Done)
    }

    /// Gives the edge that the running lanes take, once those for a later one have been queued.
    #[inline(always)]
    fn branch<S: Simd>(&mut self, simd: S, program: &Program, Branch { condition, truth, edges }: &Branch) -> Edge {
        if truth.is_none() {
            let (mut any_taken, mut any_left) = (0, 0);
            self.registers.for_each_active(
                #[inline(always)]
                |file, Active { warp, mask }| {
                    let truth = file[*condition as usize].true_lanes(simd);
                    self.truth[warp] = truth;
                    (any_taken, any_left) = (any_taken | mask & truth, any_left | mask & !truth);
                },
            );
            if any_taken == 0 || any_left == 0 {
                return edges[usize::from(any_taken == 0)];
            }
        }
        // The lanes that would run next in any case stay where they are.
        let later = usize::from(edges[1].rank > edges[0].rank);
        let (running, truth) = (&self.registers.masks, truth.as_deref().unwrap_or(&self.truth));
        let leaving = combine(running, truth, |mask, truth| mask & (truth ^ (later as u32).wrapping_neg()));
        let staying = combine(running, &leaving, |mask, leaving| mask ^ leaving);
        if is_empty(&staying) {
            return edges[later];
        } else if !is_empty(&leaving) {
            self.schedule.queue_for(edges[later], program.patience).add(edges[later], &leaving);
            self.registers.activate(simd, &staying);
        }
        edges[1 - later]
    }

    /// Takes all the running lanes along an edge. If others must run first, it queues them and returns false.
    #[inline(always)]
    fn follow(&mut self, program: &Program, edge: Edge) -> bool {
        let schedule = &mut self.schedule;
        if schedule.must_rest(edge, program.patience) {
            schedule.resting.add(edge, &self.registers.masks);
        } else if schedule.ready.0.last().is_some_and(|(next, _)| next.rank <= edge.rank) {
            schedule.ready.add(edge, &self.registers.masks);
        } else {
            self.pc = edge.pc as usize;
            return true;
        }
        false
    }

    /// Takes a step after which no lane is running.
    fn leave(&mut self, program: &Program, step: &Step) -> Faulty {
        let here = Edge::forward(self.pc as u32);
        match step {
            Step::Barrier => self.schedule.at_barrier.add(here, &self.registers.masks),
            Step::Exchange(exchange) => self.wait_at_exchange(program, exchange),
            Step::Switch(row, table) => self.switch(program, *row, &table.0, table.1),
            Step::Trap(message) => {
                return Err(self.fault(program, FaultKind::Trap, self.first_running(), (**message).into()));
            }
            _ => self.schedule.live = combine(&self.schedule.live, &self.registers.masks, |live, gone| live & !gone),
        }
        Ok(())
    }

    fn switch(&mut self, program: &Program, row: u32, cases: &[(u32, Edge)], default: Edge) {
        let schedule = &mut self.schedule;
        self.registers.for_each_active(|file, Active { warp, mut mask }| {
            let values = &file[row as usize];
            while let Some(lane) = lanes(mask).next() {
                let case = cases.binary_search_by_key(&values.0[lane], |&(value, _)| value);
                let edge = case.map_or(default, |index| cases[index].1);
                let alike = values.lanes_with(values.0[lane]) & mask;
                schedule.queue_for(edge, program.patience).at(edge)[warp] |= alike;
                mask ^= alike;
            }
        });
    }

    /// With no lane ready, readies those that need wait no longer.
    fn wake(&mut self, program: &Program) -> Faulty {
        self.release_exchanges(program);
        let schedule = &mut self.schedule;
        if !schedule.at_barrier.0.is_empty() {
            let mut arrived = Masks::default();
            for first in (0..program.batch_warps()).step_by(program.group_warps) {
                let warps = first..first + program.group_warps;
                if warps.clone().all(|warp| schedule.at_barrier.lanes(warp) == schedule.live[warp]) {
                    arrived[warps.clone()].copy_from_slice(&schedule.live[warps]);
                }
            }
            if !is_empty(&arrived) {
                self.observe_barrier(program);
            }
            self.schedule.at_barrier.release(&arrived, &mut self.schedule.ready);
        }
        let schedule = &mut self.schedule;
        for (edge, masks) in schedule.resting.0.drain(..) {
            schedule.ready.add(edge, &masks);
        }
        if schedule.ready.0.is_empty() && !is_empty(&schedule.live) { Err(self.deadlock(program)) } else { Ok(()) }
    }

    /// Some lanes wait at an exchange for others of their warp, which wait at a barrier for them.
    fn deadlock(&mut self, program: &Program) -> Box<Fault> {
        let (edge, masks) = self.schedule.at_exchange.0[0];
        let thread @ Thread { warp, .. } = Thread::first_of(&masks).unwrap_or_default();
        self.pc = edge.pc as usize;
        let message = wording::DEADLOCK.into();
        let mut fault = self.fault(program, FaultKind::Deadlock, thread, message);
        fault.other = self.schedule.at_barrier.0.iter().find(|(_, masks)| masks[warp] != 0).map(|(edge, masks)| {
            (program.spans[edge.pc as usize], self.invocation(program, Active { warp, mask: masks[warp] }.first()))
        });
        fault
    }

    fn first_running(&self) -> Thread {
        Thread::first_of(&self.registers.masks).unwrap_or_default()
    }

    pub fn group(&self, program: &Program, warp: usize) -> u64 {
        self.first_group + (warp / program.group_warps) as u64
    }

    pub fn invocation(&self, program: &Program, Thread { warp, lane }: Thread) -> Invocation {
        program.launch.invocation(self.group(program, warp), (warp % program.group_warps * WARP_SIZE + lane) as u32)
    }

    /// A fault at the current step.
    #[cold]
    pub fn fault(&self, program: &Program, kind: FaultKind, thread: Thread, message: String) -> Box<Fault> {
        let invocation = Some(self.invocation(program, thread));
        Box::new(Fault { kind, message, span: program.spans[self.pc], invocation, other: None })
    }
}
