//! What the debugger shows, as plain data.

use super::{
    super::{
        machine::{Pause, Thread},
        print::Printed,
    },
    Debugger,
};
use crate::{
    kernel::{Fault, Format, Home, Invocation, Type, WARP_SIZE},
    source::Span,
};
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// The workgroup at one moment, seen from the followed invocation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// How many times some invocations have started an instruction.
    pub steps: u64,
    /// The followed invocation's local index. Its lane is the low five bits.
    pub followed: u32,
    /// Its place in the grid.
    pub invocation: Invocation,
    /// The instruction that the [running](LaneState::Running) lanes are about to start, or that has faulted.
    pub span: Option<Span>,
    /// The function that the followed invocation is in.
    pub function: String,
    /// Every invocation of the workgroup, by local index.
    pub lanes: Vec<LaneView>,
    /// A bit for each running lane of the followed warp.
    pub active_mask: u32,
    /// The variables of that function and of the entry function.
    pub variables: Vec<VariableView>,
    /// The text that has been printed.
    pub printed: String,
    /// What the sanitizer has seen.
    pub findings: Vec<Fault>,
    /// What ended the workgroup early.
    pub fault: Option<Fault>,
}

/// Where one invocation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneView {
    /// What it is doing.
    pub state: LaneState,
    /// The instruction that it will run next or waits at, unless it has exited.
    pub span: Option<Span>,
}

/// What an invocation is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LaneState {
    /// It takes part in the next instruction.
    Running,
    /// It has taken another path, and waits for its turn.
    Diverged,
    /// It waits at a barrier.
    AtBarrier,
    /// It waits for other lanes of its warp, at a shuffle or a vote.
    AtExchange,
    /// It has ended.
    Exited,
}

/// A variable in each lane of the followed warp.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VariableView {
    /// Its name in the source.
    pub name: String,
    /// Its size.
    pub ty: Type,
    /// How the source means its bits.
    pub format: Format,
    /// Its bits in each lane that has written it. A `Bool` is 0 or 1.
    pub values: Vec<Option<u64>>,
    /// A bit for each lane that has written no variable since the instruction that wrote this one.
    pub last_written: u32,
}

impl Debugger {
    /// What there is to see now.
    pub fn view(&self) -> View {
        let (machine, program) = (&self.state.machine, &self.program);
        let threads =
            (0..program.launch.group_size() as usize).map(|at| Thread { warp: at / WARP_SIZE, lane: at % WARP_SIZE });
        let places: Vec<_> = threads.map(|thread| self.place(thread)).collect();
        let function = places[self.followed.index()].1.map_or(0, |pc| program.functions[pc]);
        let warp = places.iter().skip(self.followed.warp * WARP_SIZE).take(WARP_SIZE);
        View {
            steps: self.state.time(),
            followed: self.followed.index() as u32,
            invocation: machine.invocation(program, self.followed),
            span: (self.state.pause != Ok(Pause::Done)).then(|| program.spans[self.current_step()]),
            function: self.functions[function as usize].clone(),
            lanes: places.iter().map(|&(state, pc)| LaneView { state, span: pc.map(|pc| program.spans[pc]) }).collect(),
            active_mask: warp.clone().rfold(0, |mask, place| mask << 1 | u32::from(place.0 == LaneState::Running)),
            variables: self.variables(function, warp.len()),
            printed: Printed::join([&machine.printed]),
            findings: machine.watch.iter().flat_map(|watch| watch.findings.clone()).collect(),
            fault: self.state.pause.clone().err(),
        }
    }

    /// The words of shared memory; `None` for one that nothing has written.
    pub fn shared(&self) -> Vec<Option<u32>> {
        let machine = &self.state.machine;
        let written = machine.watch.iter().flat_map(|watch| &watch.shared_written);
        machine.scratch.shared.iter().zip(written).map(|(&word, &bytes)| (bytes != 0).then_some(word)).collect()
    }

    fn current_step(&self) -> usize {
        self.state.machine.pc - usize::from(self.state.pause == Ok(Pause::Source))
    }

    /// What a thread is doing, and at which step.
    fn place(&self, Thread { warp, lane }: Thread) -> (LaneState, Option<usize>) {
        let (machine, schedule) = (&self.state.machine, &self.state.machine.schedule);
        let queues = [
            (LaneState::Diverged, &schedule.ready),
            (LaneState::Diverged, &schedule.resting),
            (LaneState::AtBarrier, &schedule.at_barrier),
            (LaneState::AtExchange, &schedule.at_exchange),
        ];
        let queued = queues.into_iter().find_map(|(state, queue)| {
            let (edge, _) = queue.0.iter().find(|(_, masks)| masks[warp] >> lane & 1 == 1)?;
            Some((state, Some(edge.pc as usize)))
        });
        queued.unwrap_or(match machine.schedule.live[warp] >> lane & 1 {
            1 => (LaneState::Running, Some(self.current_step())),
            _ => (LaneState::Exited, None),
        })
    }

    fn variables(&self, function: u32, lanes: usize) -> Vec<VariableView> {
        let (machine, warp) = (&self.state.machine, self.followed.warp);
        let (Some(watch), Some(symbols)) = (&machine.watch, &self.program.symbols) else { return Vec::new() };
        let shown = symbols.variables.iter().enumerate().filter(|(_, it)| it.function == 0 || it.function == function);
        let latest: [u32; WARP_SIZE] = core::array::from_fn(|lane| {
            // A stamp of 1 is from before the first instruction, when the inputs are loaded.
            shown.clone().fold(2, |time, (index, _)| time.max(watch.stamps(index, warp).0[lane]))
        });
        let view = |(index, variable): (usize, &crate::kernel::Variable)| {
            let stamps = watch.stamps(index, warp).0;
            let ty = if let Home::Reg(reg) = variable.home { reg.ty() } else { Type::B32 };
            let bits = |lane| match variable.home {
                Home::Reg(reg) => self.program.slots.of(reg).get(machine.registers.file(warp), lane),
                Home::Local(offset) => {
                    machine.scratch.local[machine.scratch.local_index(Thread { warp, lane }, offset)].into()
                }
            };
            let value =
                |lane: usize| (stamps[lane] != 0).then(|| if ty == Type::Bool { bits(lane) & 1 } else { bits(lane) });
            VariableView {
                name: variable.name.clone(),
                ty,
                format: variable.format,
                values: (0..lanes).map(value).collect(),
                last_written: (0..lanes).fold(0, |mask, lane| mask | u32::from(stamps[lane] == latest[lane]) << lane),
            }
        };
        shown.clone().map(view).collect()
    }
}
