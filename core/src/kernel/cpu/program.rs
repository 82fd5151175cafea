//! A kernel made ready for one launch: a flat list of steps whose operands are rows.

use super::{
    Checks,
    gather::Shape,
    registers::{MAX_WARPS, Masks, Row, Slot, ZEROS},
    schedule::Edge,
    slots::Slots,
    vector::{self, Routine},
    watch::{Note, Symbols},
};
use crate::{
    kernel::{Launch, ir::*, limits::MAX_GROUP_STATE_BYTES, math::Operation},
    source::Span,
};
use alloc::{boxed::Box, format, string::String, vec, vec::Vec};

/// Small workgroups run side by side until they fill this many warps, which share the cost of each step.
const BATCH_WARPS: usize = 8;

/// The size of a batch's registers up to which more workgroups join it.
const BATCH_BYTES: usize = 256 << 10;

/// A batch of few registers grows past that, up to this size, while the launch still has so many batches for its threads.
const SMALL_BATCH_BYTES: usize = 192 << 10;
const ENOUGH_BATCHES: u64 = 64;

/// The turns of a loop that reads memory after which other lanes get to run, as they may hold a lock.
/// The longer wait is for kernels that can tell which lanes run together.
const PATIENCE: [u32; 2] = [200, 50_000];

/// How many times slower a step is when it is watched.
const WATCHED_SLOWDOWN: u64 = 8;

pub enum Step {
    /// A source instruction starts. Only a watched program has these and notes.
    Source,
    Note(Note),
    Compute(Routine),
    Load(Box<Access>),
    Store(Box<Access>),
    Atomic(Box<(Access, Update)>),
    Exchange(Box<Exchange>),
    Print(Box<[Slot; 3]>),
    Fence,
    Barrier,
    Jump(Edge),
    Branch(Box<Branch>),
    /// The cases are sorted.
    Switch(u32, Box<(Vec<(u32, Edge)>, Edge)>),
    Exit,
    Trap(Box<str>),
}

pub struct Branch {
    pub condition: u32,
    /// The lanes where `condition` is true, if those never change.
    pub truth: Option<Box<Masks>>,
    /// For true and for false.
    pub edges: [Edge; 2],
}

#[derive(Clone, Copy)]
pub struct Access {
    /// The row that says which memory it is in, as for [`Space::Generic`].
    pub segment: u32,
    /// Whether `segment` can only be a buffer's index.
    pub buffers_only: bool,
    /// What `segment` holds, if it is a constant.
    pub known_segment: Option<u32>,
    pub offset: u32,
    /// What `offset` holds, if it is a constant.
    pub known_offset: Option<u32>,
    /// The shape of `offset` in every warp, if that never changes.
    pub shape: Option<Shape>,
    pub displacement: u32,
    pub align: u32,
    pub width: Width,
    /// Where a load or an atomic puts its result, or what a store writes.
    pub data: Slot,
    /// Whether it must go lane by lane.
    pub by_lane: bool,
}

pub struct Update {
    pub op: AtomicOp,
    pub value: Slot,
    pub expected: Slot,
}

pub struct Exchange {
    pub op: WarpOp,
    pub dst: Slot,
    pub value: u32,
    pub lane: u32,
    pub members: Option<u32>,
}

pub struct Program {
    pub steps: Vec<Step>,
    /// The step that workgroups start at. Those before it are the prelude.
    pub entry: usize,
    /// The source instruction of each step.
    pub spans: Vec<Span>,
    /// The function that each step came from.
    pub functions: Vec<u32>,
    /// Set if the program is watched.
    pub symbols: Option<Symbols>,
    pub slots: Slots,
    /// The first of three rows where lanes that wait at an exchange leave its operands.
    pub exchange_rows: usize,
    /// The row of the workgroup's place on each axis, if it is read.
    pub group_id_rows: [Option<u32>; 3],

    /// The launch, without its buffers.
    pub launch: Launch,
    pub bad_access: BadAccess,
    pub shared_bytes: u32,
    pub local_bytes: u32,
    pub group_warps: usize,
    pub batch_groups: usize,
    pub patience: u32,
}

impl Program {
    pub fn new(kernel: &Kernel, launch: Launch, checks: Checks) -> Result<Self, String> {
        let watched = checks == Checks::On;
        let kernel = &if watched { kernel.pruned() } else { kernel.specialized(&launch) };
        let insts = || kernel.blocks.iter().flat_map(|block| &block.insts);
        let mut slots = Slots::new(kernel, kernel.shown_registers().filter(|_| watched));
        let mut program = Self {
            steps: Vec::new(),
            entry: 0,
            group_id_rows: [None; 3],
            spans: Vec::new(),
            exchange_rows: slots.reserve(3) as usize,
            functions: Vec::new(),
            symbols: watched.then(|| Symbols::new(kernel)),
            slots,

            bad_access: kernel.bad_access,
            shared_bytes: kernel.shared_bytes + launch.shared_bytes,
            local_bytes: kernel.local_bytes,
            group_warps: (launch.group_size() as usize).div_ceil(WARP_SIZE),
            batch_groups: 1,
            patience: PATIENCE[usize::from(insts().any(|inst| matches!(inst, Inst::Warp { members: None, .. })))],
            launch,
        };
        program.translate(kernel, insts().any(|inst| *inst == Inst::Fence));
        program.group_id_rows = [0, 1, 2].map(|axis| program.slots.builtins.get(&Builtin::GroupId(axis)).copied());
        // With an even count, the same row of different warps tends to fall in the same set of the cache.
        program.slots.rows |= 1;
        let rows = u64::from(program.slots.rows) + u64::from(program.local_bytes / 4);
        let bytes = rows * (program.group_warps * size_of::<Row>()) as u64;
        if bytes > MAX_GROUP_STATE_BYTES as u64 {
            let limit = MAX_GROUP_STATE_BYTES >> 20;
            return Err(format!("a workgroup's registers and local memory are over the limit of {limit} MiB"));
        }
        if !watched {
            program.batch_groups = program.groups_in_batch(bytes as usize);
            program.foresee(kernel);
        }
        Ok(program)
    }

    /// How many workgroups with so many `bytes` of registers run side by side.
    fn groups_in_batch(&self, bytes: usize) -> usize {
        let fitting =
            |warps: usize, room: usize, most: u64| ((warps / self.group_warps).min(room / bytes) as u64).min(most);
        let usual = fitting(BATCH_WARPS, BATCH_BYTES, self.launch.groups());
        usual.max(fitting(MAX_WARPS, SMALL_BATCH_BYTES, self.launch.groups() / ENOUGH_BATCHES)).max(1) as usize
    }

    /// The work that takes as long as `work` does at full speed.
    pub fn affordable(&self, work: u64) -> u64 {
        work.div_ceil(if self.symbols.is_some() { WATCHED_SLOWDOWN } else { 1 })
    }

    pub fn batch_warps(&self) -> usize {
        self.batch_groups * self.group_warps
    }

    /// A kernel that is `fenced` may watch a `B64` that another thread is writing, and must not see half of it.
    fn translate(&mut self, kernel: &Kernel, fenced: bool) {
        let mut starts = Vec::with_capacity(kernel.blocks.len() + 1);
        let mut operands = Vec::with_capacity(kernel.blocks.len());
        for block in &kernel.blocks {
            starts.push(self.steps.len() as u32);
            self.slots.enter(block);
            let mut span = block.span;
            let mut insts = block.insts.iter().enumerate();
            while let Some((index, &inst)) = insts.next() {
                if let Some(step) = self.sum_of_product(index, &block.insts[index..]) {
                    self.steps.push(step);
                    self.spans.push(span);
                    insts.next();
                    continue;
                }
                if let Inst::Source(next) = inst {
                    span = next;
                }
                self.steps.extend(self.symbols.iter().flat_map(|it| it.before(inst, &mut self.slots)).map(Step::Note));
                let step = self.step(index, inst, fenced);
                self.steps.extend(step);
                self.steps
                    .extend(self.symbols.iter_mut().flat_map(|it| it.after(inst, &mut self.slots)).map(Step::Note));
                self.spans.resize(self.steps.len(), span);
            }
            operands.push(block.end.operand().map_or(0, |value| self.slots.read(value).low));
            self.slots.leave();
            let note =
                self.symbols.as_ref().zip(block.end.operand()).and_then(|(symbols, value)| symbols.read(value, None));
            self.steps.extend(note.map(Step::Note).into_iter().chain([Step::Exit]));
            self.spans.resize(self.steps.len(), span);
            self.functions.resize(self.steps.len(), block.function);
        }
        starts.push(self.steps.len() as u32);
        self.entry = if self.symbols.is_some() { 0 } else { starts[1] as usize };
        let loops = find_loops(kernel);
        // The edge that a forward edge to each block amounts to, once blocks that only jump are passed over.
        let mut shortcuts: Vec<_> = (0..kernel.blocks.len()).map(|index| (0, index)).collect();
        for (index, block) in kernel.blocks.iter().enumerate().rev() {
            if let (Terminator::Jump(to), 1) = (&block.end, starts[index + 1] - starts[index]) {
                shortcuts[index] = if to.index() > index { shortcuts[to.index()] } else { (index, to.index()) };
            }
        }
        for (from, (block, row)) in kernel.blocks.iter().zip(operands).enumerate() {
            let edge = |to: BlockId| {
                let (from, to) = if to.index() > from { shortcuts[to.index()] } else { (from, to.index()) };
                let (last, polls) = loops[to];
                if to <= from { Edge::back(starts[to], starts[last + 1] - 1, polls) } else { Edge::forward(starts[to]) }
            };
            self.steps[starts[from + 1] as usize - 1] = match &block.end {
                Terminator::Jump(to) => Step::Jump(edge(*to)),
                Terminator::Branch { then, otherwise, .. } => {
                    Step::Branch(Box::new(Branch { condition: row, truth: None, edges: [*then, *otherwise].map(edge) }))
                }
                Terminator::Switch { cases, default, .. } => {
                    let mut cases: Vec<_> = cases.iter().map(|&(value, to)| (value, edge(to))).collect();
                    cases.sort_by_key(|&(value, _)| value);
                    Step::Switch(row, Box::new((cases, edge(*default))))
                }
                Terminator::Exit => Step::Exit,
                Terminator::Trap(message) => Step::Trap(message.as_str().into()),
            };
        }
    }

    /// One step for the first two instructions, if the second adds something to a product that only it needs.
    fn sum_of_product(&mut self, index: usize, insts: &[Inst]) -> Option<Step> {
        use {Inst::Compute, Rounding::Nearest};
        let &[
            Compute { dst: product, op: times, rounding: Nearest, args: [a, b, _] },
            Compute { dst, op, rounding: Nearest, args: [c, d, _] },
            ..,
        ] = insts
        else {
            return None;
        };
        let term = if c == product.into() { d } else { c };
        let fits = matches!((times, op, dst.ty()), (Op::Mul, Op::Add, Type::B32) | (Op::FMul, Op::FAdd, Type::B32))
            && self.symbols.is_none()
            && ![a, b, term].contains(&product.into());
        (fits && self.slots.forgo(product, index + 1)).then(|| {
            let rows = [a, b, term].map(|arg| self.slots.read(arg));
            Step::Compute(vector::sum_of_product(
                Operation::plain(op, Type::B32),
                self.slots.write(index + 1, dst),
                rows,
            ))
        })
    }

    fn step(&mut self, index: usize, inst: Inst, fenced: bool) -> Option<Step> {
        let (slots, watched) = (&mut self.slots, self.symbols.is_some());
        let access = |slots: &mut Slots, width: Width, address: Address| {
            let segment = match address.space {
                Space::Buffer(segment) | Space::Generic(segment) => segment,
                Space::Shared => SHARED_SEGMENT.into(),
                Space::Local => LOCAL_SEGMENT.into(),
            };
            Access {
                segment: slots.read(segment).low,
                buffers_only: matches!(address.space, Space::Buffer(_)),
                known_segment: segment.bits().map(|bits| bits as u32),
                offset: slots.read(address.offset).low,
                known_offset: address.offset.bits().map(|bits| bits as u32),
                shape: address.offset.bits().map(|_| Shape::Same),
                displacement: address.displacement,
                align: width.bytes().max(address.align.into()),
                width,
                data: Slot::default(),
                by_lane: watched
                    || (fenced && width == Width::B64 && !matches!(address.space, Space::Shared | Space::Local)),
            }
        };
        Some(match inst {
            Inst::Source(_) => watched.then_some(Step::Source)?,
            Inst::Compute { dst, op, rounding, args } => {
                let rows @ [a, b, _] = args.map(|arg| slots.read(arg));
                let moved = match op {
                    Op::Copy => Some([a.low, a.high]),
                    Op::Low => Some([a.low, ZEROS]),
                    Op::High => Some([a.high, ZEROS]),
                    Op::Pack => Some([a.low, b.low]),
                    _ => None,
                };
                if moved.is_some_and(|rows| slots.share(index, dst, rows)) {
                    return None;
                }
                let operation = Operation { op, rounding, from: args[0].ty(), to: dst.ty() };
                Step::Compute(vector::routine(operation, slots.write(index, dst), rows, args[1].bits()))
            }
            Inst::Builtin { dst, builtin } => {
                let (copy, source) = (Operation::plain(Op::Copy, Type::B32), slots.builtin(builtin));
                if slots.share(index, dst, [source.low, ZEROS]) {
                    return None;
                }
                Step::Compute(vector::routine(copy, slots.write(index, dst), [source; 3], None))
            }
            Inst::Load { dst, width, address } => {
                let access = access(slots, width, address);
                Step::Load(Box::new(Access { data: slots.write(index, dst), ..access }))
            }
            Inst::Store { width, address, value } => {
                Step::Store(Box::new(Access { data: slots.read(value), ..access(slots, width, address) }))
            }
            Inst::Atomic { dst, op, address, value, expected } => {
                let access = access(slots, if dst.ty() == Type::B64 { Width::B64 } else { Width::B32 }, address);
                let update = Update { op, value: slots.read(value), expected: slots.read(expected) };
                Step::Atomic(Box::new((Access { data: slots.write(index, dst), ..access }, update)))
            }
            Inst::Barrier => Step::Barrier,
            Inst::Fence => Step::Fence,
            Inst::Warp { dst, op, value, lane, members } => {
                let (value, lane) = (slots.read(value).low, slots.read(lane).low);
                let members = members.map(|members| slots.read(members).low);
                Step::Exchange(Box::new(Exchange { op, dst: slots.write(index, dst), value, lane, members }))
            }
            Inst::Print { dst, format, arguments } => {
                Step::Print(Box::new([slots.read(format), slots.read(arguments), slots.write(index, dst)]))
            }
        })
    }
}

/// For each block that starts a loop: the loop's last block, and whether it reads memory that others can write.
fn find_loops(kernel: &Kernel) -> Vec<(usize, bool)> {
    let polls = |inst: &Inst| matches!(inst, Inst::Load { address, .. } | Inst::Atomic { address, .. } if address.space != Space::Local);
    let (mut loops, mut next_polling) = (vec![(0, false); kernel.blocks.len()], usize::MAX);
    for (index, last) in kernel.loop_ends().into_iter().enumerate().rev() {
        if kernel.blocks[index].insts.iter().any(polls) {
            next_polling = index;
        }
        loops[index] = last.map_or((index, false), |last| (last, next_polling <= last));
    }
    loops
}
