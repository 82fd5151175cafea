//! What the sanitizer and the debugger keep track of, and the steps that feed it.

use super::{
    machine::{Machine, Thread, World},
    memory::{Region, Target},
    program::Program,
    races::{Hazard, Races, Use},
    registers::{Active, Masks, Row, lanes},
    slots::Slots,
};
use crate::{
    kernel::{Fault, FaultKind, ir::*, limits::*, wording, wording::Purpose},
    source::Span,
};
use alloc::{format, string::String, vec, vec::Vec};
use hashbrown::HashMap;

/// A step that only tells the watch something.
#[derive(Clone, Copy)]
pub enum Note {
    /// The variable is read, by the lanes where a row holds a word, if that is given.
    Read {
        variable: u32,
        only_where: Option<(u32, u32)>,
    },
    Write {
        variable: u32,
    },
    /// The row holds an `f32`, or the high half of an `f64`, that the source can see.
    Float {
        row: u32,
        double: bool,
    },
}

/// What a watched program knows of its source.
pub struct Symbols {
    pub variables: Vec<Variable>,
    of_register: Vec<Option<u32>>,
    of_local_word: HashMap<u32, u32>,
    /// For each register, whether it was last given a float, and if so whether a double.
    floats: Vec<Option<bool>>,
    pub hidden_shared: Vec<core::ops::Range<u32>>,
    barrier_rule: BarrierRule,
}

impl Symbols {
    pub fn new(kernel: &Kernel) -> Self {
        let (mut of_register, mut of_local_word) = (vec![None; kernel.registers.len()], HashMap::new());
        for (variable, index) in kernel.variables.iter().zip(0..) {
            match variable.home {
                Home::Reg(reg) => of_register[reg.index()] = Some(index),
                Home::Local(offset) => _ = of_local_word.insert(offset / 4, index),
            }
        }
        Self {
            variables: kernel.variables.clone(),
            floats: vec![None; of_register.len()],
            of_register,
            of_local_word,
            hidden_shared: kernel.hidden_shared.clone(),
            barrier_rule: kernel.barrier_rule,
        }
    }

    /// The notes to take before a value is read.
    pub fn read(&self, value: Value, only_where: Option<(u32, u32)>) -> Option<Note> {
        Some(Note::Read { variable: self.of_register[value.reg()?.index()]?, only_where })
    }

    /// The notes to take before an instruction.
    pub fn before(&self, mut inst: Inst, slots: &mut Slots) -> Vec<Note> {
        let mut notes = Vec::new();
        match inst {
            Inst::Compute { op: Op::Select, args: [condition, yes, no], .. } => {
                let row = slots.read(condition).low;
                notes.extend([
                    self.read(condition, None),
                    self.read(yes, Some((row, !0))),
                    self.read(no, Some((row, 0))),
                ]);
            }
            // A recursive call saves registers whether or not they have been written.
            Inst::Store { address: Address { space: Space::Local, .. }, value: Value::Reg(reg), .. }
                if self.of_register[reg.index()].is_some() => {}
            _ => inst.for_each_operand_mut(|value| notes.push(self.read(*value, None))),
        }
        if let Inst::Store { value, .. } = inst {
            notes.push(self.float_note(value, slots));
        }
        notes.into_iter().flatten().collect()
    }

    /// The notes to take after an instruction.
    pub fn after(&mut self, inst: Inst, slots: &mut Slots) -> Vec<Note> {
        let Some(dst) = inst.dst() else { return Vec::new() };
        let float = |value: Value| value.reg().and_then(|reg| self.floats[reg.index()]);
        let variable = self.of_register[dst.index()];
        let declared_float = variable.is_some_and(|index| self.variables[index as usize].format == Format::Float);
        self.floats[dst.index()] = match inst {
            _ if declared_float => Some(dst.ty() == Type::B64),
            Inst::Compute { op, .. } if op.gives_float() => Some(dst.ty() == Type::B64),
            Inst::Compute { op: Op::Copy | Op::FNeg | Op::FAbs | Op::High, args, .. } => float(args[0]),
            Inst::Compute { op: Op::Select, args, .. } => float(args[1]).or(float(args[2])),
            _ => None,
        };
        let Some(variable) = variable else { return Vec::new() };
        let notes = self.float_note(dst.into(), slots).into_iter().chain([Note::Write { variable }]).collect();
        // What an untyped variable holds when it is next read depends on the path taken.
        self.floats[dst.index()] = self.floats[dst.index()].filter(|_| declared_float);
        notes
    }

    fn float_note(&self, value: Value, slots: &mut Slots) -> Option<Note> {
        let (double, slot) = (self.floats[value.reg()?.index()]?, slots.read(value));
        Some(Note::Float { row: if value.ty() == Type::B64 { slot.high } else { slot.low }, double })
    }
}

/// The watch over one workgroup at a time.
#[derive(Clone)]
pub struct Watch {
    /// How many times some lanes have started a source instruction.
    pub time: u64,
    /// For each variable and warp, one more than the time of each lane's last write; 0 for none.
    stamps: Vec<Row>,
    warps: usize,
    /// For each word of shared memory, a bit for each byte that has been written.
    pub shared_written: Vec<u8>,
    pub races: Races,
    pub findings: Vec<Fault>,
    /// The lanes whose NaNs matter, and the first of those.
    pub nan_lanes: Masks,
    pub nan: Option<(Span, Thread)>,
}

impl Watch {
    pub fn new(program: &Program, symbols: &Symbols) -> Self {
        Self {
            time: 0,
            stamps: vec![Row::default(); symbols.variables.len() * program.group_warps],
            warps: program.group_warps,
            shared_written: vec![0; program.shared_bytes.div_ceil(4) as usize],
            races: Races::new(program),
            findings: Vec::new(),
            nan_lanes: Masks::default(),
            nan: None,
        }
    }

    pub fn start(&mut self, group: u64) {
        self.time = 0;
        self.stamps.fill(Row::default());
        self.shared_written.fill(0);
        self.races.start(group);
    }

    pub fn stamps(&self, variable: usize, warp: usize) -> &Row {
        &self.stamps[variable * self.warps + warp]
    }

    fn stamp(&mut self, variable: u32, warp: usize, mask: u32) {
        let now = Row::splat((self.time + 1).min(u32::MAX.into()) as u32);
        self.stamps[variable as usize * self.warps + warp].blend(&now, mask);
    }
}

impl Machine {
    #[inline(never)]
    pub fn note(&mut self, program: &Program, note: Note) {
        for warp in lanes(self.registers.warps) {
            let (mask, Some(watch)) = (self.registers.masks[warp], &mut self.watch) else { return };
            let file = self.registers.file(warp);
            match note {
                Note::Write { variable } => watch.stamp(variable, warp, mask),
                Note::Read { variable, only_where } => {
                    let readers = only_where.map_or(!0, |(row, word)| file[row as usize].lanes_with(word));
                    self.check_written(program, variable, Active { warp, mask: mask & readers });
                }
                Note::Float { row, double } => {
                    let infinity = if double { 0x7ff0_0000 } else { f32::INFINITY.to_bits() };
                    let is_nan = |&lane: &usize| file[row as usize].0[lane] << 1 > infinity << 1;
                    let lane = lanes(mask & watch.nan_lanes[warp]).find(is_nan);
                    watch.nan = watch.nan.or(lane.map(|lane| (program.spans[self.pc], Thread { warp, lane })));
                }
            }
        }
    }

    fn check_written(&mut self, program: &Program, variable: u32, Active { warp, mask }: Active) {
        let (Some(watch), Some(symbols)) = (&self.watch, &program.symbols) else { return };
        if let Some(lane) = lanes(watch.stamps(variable as usize, warp).lanes_with(0) & mask).next() {
            let message = || format!("`{}` is read before it is written", symbols.variables[variable as usize].name);
            self.report(program, FaultKind::Unwritten, Thread { warp, lane }, None, message);
        }
    }

    /// Takes note of an access that has been made. `changed` says whether it left other bits than it found.
    #[inline(never)]
    pub fn observe(&mut self, world: World, target: Target, changed: bool) {
        let (program, Target { thread, region, offset, width, purpose, .. }) = (world.program, target);
        let (Some(watch), Some(symbols)) = (&mut self.watch, &program.symbols) else { return };
        if region == Region::Local {
            let lane = Active { warp: thread.warp, mask: 1 << thread.lane };
            match (symbols.of_local_word.get(&(offset / 4)), purpose) {
                (Some(&variable), Purpose::Write) => watch.stamp(variable, lane.warp, lane.mask),
                (Some(&variable), _) => self.check_written(program, variable, lane),
                (None, _) => {}
            }
            return;
        }
        if region == Region::Shared && symbols.hidden_shared.iter().any(|range| range.contains(&offset)) {
            return;
        }
        let bytes = (0xf >> (4 - width.bytes().min(4))) << (offset % 4);
        let (mut hazard, mut unwritten) = (None, false);
        for word in (offset / 4..).take(width.bytes().div_ceil(4) as usize) {
            hazard = hazard.or(watch.races.access(target, word, bytes, changed, self.pc));
            if region == Region::Shared {
                let written = &mut watch.shared_written[word as usize];
                unwritten |= purpose != Purpose::Write && *written & bytes != bytes;
                *written |= if purpose == Purpose::Read { 0 } else { bytes };
            }
        }
        let access = || wording::access(purpose, width, offset, region.name(world).unwrap_or_default());
        match hazard {
            Some(Hazard::Rival(Use { moment, pc, purpose, .. })) => {
                let other = program.launch.invocation(moment.group.into(), moment.thread.into());
                let message = || format!("{} races with another thread's {}", access(), purpose.noun());
                return self.report(
                    program,
                    FaultKind::Race,
                    thread,
                    Some((program.spans[pc as usize], other)),
                    message,
                );
            }
            Some(Hazard::TooMuchMemory) => self.report(program, FaultKind::Unwatched, thread, None, || {
                let limit = MAX_WATCHED_BYTES >> 20;
                format!("the sanitizer looks for races in {limit} MiB of the buffers, and {} is past that", access())
            }),
            Some(Hazard::TooManySignals) => self.report(program, FaultKind::Unwatched, thread, None, || {
                "the sanitizer cannot follow so many fences and atomics, and looks for no races from here on".into()
            }),
            None => {}
        }
        if unwritten {
            self.report(program, FaultKind::Unwritten, thread, None, || format!("{} comes before any write", access()));
        }
    }

    /// Takes note of a barrier that is about to let its lanes go.
    pub fn observe_barrier(&mut self, program: &Program) {
        let (Some(watch), Some(symbols)) = (&mut self.watch, &program.symbols) else { return };
        watch.races.order.barrier();
        let places = &self.schedule.at_barrier.0;
        let [(edge, masks), ..] = places[..] else { return };
        let first = |masks: &Masks| Thread::first_of(masks).unwrap_or_default();
        let (here, all) = (masks.iter().map(|mask| mask.count_ones()).sum::<u32>(), program.launch.group_size());
        let other = places
            .get(1)
            .map(|(edge, masks)| (program.spans[edge.pc as usize], self.invocation(program, first(masks))));
        let is_wrong = match symbols.barrier_rule {
            BarrierRule::All => u64::from(here) < all,
            BarrierRule::Live => other.is_some(),
            BarrierRule::Any => false,
        };
        if is_wrong {
            let rest = if other.is_some() { "others wait at another" } else { "the others have exited" };
            self.pc = edge.pc as usize;
            let message = || format!("only {here} of {all} threads reach this barrier; {rest}");
            self.report(program, FaultKind::DivergentBarrier, first(&masks), other, message);
        }
    }

    /// Records a finding at the current step, unless there is one of its kind there.
    pub fn report(
        &mut self,
        program: &Program,
        kind: FaultKind,
        thread: Thread,
        other: Option<(Span, crate::kernel::Invocation)>,
        message: impl FnOnce() -> String,
    ) {
        let is_same =
            |old: &Fault| old.kind == kind && (old.span == program.spans[self.pc] || kind == FaultKind::Unwatched);
        let is_new = |all: &[Fault]| all.len() < MAX_FINDINGS && !all.iter().any(is_same);
        if self.watch.as_ref().is_some_and(|watch| is_new(&watch.findings)) {
            let finding = Fault { other, ..*self.fault(program, kind, thread, message()) };
            self.watch.iter_mut().for_each(|watch| watch.findings.push(finding.clone()));
        }
    }
}
