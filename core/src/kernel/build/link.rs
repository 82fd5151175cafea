//! Turns calls into jumps, so that no engine needs a call stack.
//!
//! A function is copied into each caller while that keeps the kernel small. Otherwise its callers share one body,
//! which returns through a switch. A recursive function also keeps its frame and registers on a stack in local memory.

use super::{Builder, ENTRY, FunctionId, Link, allocate, compute};
use crate::kernel::{ir::*, limits::STACK_BYTES};
use alloc::{format, vec, vec::Vec};

/// How many instructions copying may add to a kernel.
const INLINE_BUDGET: usize = 50_000;

const FRAME_ALIGN: u32 = 16;

/// What is known of a function before any block is placed.
#[derive(Default)]
struct Plan {
    /// The drafts that its entry reaches, the entry first.
    drafts: Vec<usize>,
    callees: Vec<usize>,
    /// Functions with the same number call each other.
    cycle: usize,
    recursive: bool,
    /// Set if its callers share one body.
    shared: Option<Shared>,
    /// What it keeps in its frame while it may be called again.
    saved: Vec<(Reg, u32)>,
    /// Where its frame is, unless it is recursive.
    frame_offset: u32,
}

struct Shared {
    /// The caller puts its number in the first, and the function keeps it in the second.
    caller: [Reg; 2],
    entry: Option<BlockId>,
    /// The block that goes back to the caller.
    exit: BlockId,
    callers: Vec<(u32, BlockId)>,
}

struct Linker<'a> {
    builder: &'a mut Builder,
    plans: Vec<Plan>,
    blocks: Vec<Block>,
    stack_top: Reg,
    stack_start: u32,
    /// Bodies that have their blocks but are not yet filled in: function, first block, and where it returns to.
    pending: Vec<(usize, BlockId, Option<BlockId>)>,
}

impl Builder {
    pub(super) fn link(&mut self) -> Vec<Block> {
        let mut place = vec![u32::MAX; self.drafts.len()];
        let mut plans: Vec<_> = self.functions.iter().map(|function| self.survey(function.entry, &mut place)).collect();
        let callers_first = find_cycles(&mut plans);
        let stack_top = self.new_reg(Type::B32, None);
        let (blocks, pending) = Default::default();
        let mut linker = Linker { builder: self, plans, blocks, stack_top, stack_start: 0, pending };
        linker.reserve(ENTRY.0 as usize, None);
        linker.choose_shared(&callers_first);
        linker.lay_out_frames(&callers_first);
        while let Some((function, first, after)) = linker.pending.pop() {
            linker.fill(function, first, after, &place);
        }
        for shared in linker.plans.into_iter().filter_map(|plan| plan.shared) {
            let mut cases = shared.callers;
            if let Some((_, default)) = cases.pop() {
                linker.blocks[shared.exit.index()].end =
                    Terminator::Switch { value: shared.caller[1].into(), cases, default };
            }
        }
        linker.blocks
    }

    /// Lists a function's drafts and callees, and notes each draft's place in the list.
    fn survey(&self, entry: BlockId, place: &mut [u32]) -> Plan {
        let mut plan = Plan::default();
        let mut pending = vec![entry.index()];
        while let Some(index) = pending.pop() {
            if core::mem::replace(&mut place[index], 0) == u32::MAX {
                plan.drafts.push(index);
                pending.extend(self.drafts[index].block.end.successors().map(BlockId::index));
                if let Link::Call(callee) = self.drafts[index].link {
                    plan.callees.push(callee.0 as usize);
                }
            }
        }
        plan.drafts.sort_unstable();
        plan.drafts.iter().zip(0..).for_each(|(&index, position)| place[index] = position);
        plan
    }
}

/// Marks the cycles of the call graph (Kosaraju's algorithm), and lists the functions in use, callers first.
fn find_cycles(plans: &mut [Plan]) -> Vec<usize> {
    let mut callers = vec![Vec::new(); plans.len()];
    let (mut path, mut order) = (vec![(0, 0)], Vec::new());
    while let Some((function, next)) = path.pop() {
        let Some(&callee) = plans[function].callees.get(next) else {
            order.push(function);
            continue;
        };
        path.push((function, next + 1));
        callers[callee].push(function);
        if callers[callee].len() == 1 {
            path.push((callee, 0));
        }
    }
    order.reverse();
    for (&root, cycle) in order.iter().zip(1..) {
        let mut pending = vec![root];
        while let Some(function) = pending.pop() {
            if plans[function].cycle == 0 {
                plans[function].cycle = cycle;
                pending.extend(&callers[function]);
            }
        }
    }
    for &function in &order {
        let plan = &plans[function];
        plans[function].recursive = plan.callees.iter().any(|&callee| plans[callee].cycle == plan.cycle);
    }
    order
}

impl Linker<'_> {
    fn choose_shared(&mut self, callers_first: &[usize]) {
        let mut calls = vec![0usize; self.plans.len()];
        let mut budget = INLINE_BUDGET;
        for &function in callers_first {
            let plan = &self.plans[function];
            let size: usize = plan.drafts.iter().map(|&draft| self.builder.drafts[draft].block.insts.len() + 1).sum();
            let mut copies = calls[function].max(1);
            match budget.checked_sub(size.saturating_mul(copies - 1)) {
                Some(left) if !plan.recursive => budget = left,
                _ => {
                    copies = 1;
                    let caller = [None, Some(FunctionId(function as u32))];
                    let caller = caller.map(|owner| self.builder.new_reg(Type::B32, owner));
                    let exit = self.add_block(function, Vec::new(), Terminator::Exit);
                    self.plans[function].shared = Some(Shared { caller, entry: None, exit, callers: Vec::new() });
                }
            }
            self.plans[function].callees.iter().for_each(|&callee| calls[callee] += copies);
        }
    }

    fn lay_out_frames(&mut self, functions: &[usize]) {
        let Builder { kernel, owners, drafts, functions: declared, .. } = &mut *self.builder;
        let mut written_in = vec![u32::MAX; owners.len()];
        for &function in functions {
            let (plan, frame_bytes) = (&mut self.plans[function], &mut declared[function].frame_bytes);
            if !plan.recursive {
                plan.frame_offset = allocate(&mut kernel.local_bytes, *frame_bytes, FRAME_ALIGN);
                continue;
            }
            let mut kept: Vec<Reg> = plan.shared.iter().map(|shared| shared.caller[1]).collect();
            for &draft in &plan.drafts {
                drafts[draft].block.for_each_input(&mut written_in, draft as u32, |reg| kept.push(reg));
            }
            kept.retain(|reg| owners[reg.index()] == Some(FunctionId(function as u32)));
            kept.sort_unstable();
            kept.dedup();
            let slot = |reg: Reg| (reg, allocate(frame_bytes, width(reg).bytes(), width(reg).bytes()));
            plan.saved = kept.into_iter().map(slot).collect();
            allocate(frame_bytes, 0, FRAME_ALIGN);
        }
        if functions.iter().any(|&function| self.plans[function].recursive) {
            self.stack_start = allocate(&mut kernel.local_bytes, STACK_BYTES, FRAME_ALIGN);
        }
    }

    /// Makes room for one copy of a function's body and returns its first block.
    fn reserve(&mut self, function: usize, after: Option<BlockId>) -> BlockId {
        let first = BlockId(self.blocks.len() as u32);
        let drafts = &self.builder.drafts;
        self.blocks.extend(self.plans[function].drafts.iter().map(|&draft| drafts[draft].block.clone()));
        self.pending.push((function, first, after));
        first
    }

    fn fill(&mut self, function: usize, first: BlockId, after: Option<BlockId>, place: &[u32]) {
        for position in 0..self.plans[function].drafts.len() {
            let index = first.index() + position;
            self.blocks[index].end.retarget(|draft| BlockId(first.0 + place[draft.index()]));
            match (self.builder.drafts[self.plans[function].drafts[position]].link, &self.blocks[index].end, after) {
                (Link::Return, _, Some(after)) => self.blocks[index].end = Terminator::Jump(after),
                (Link::Call(callee), &Terminator::Jump(next), _) => self.call(index, callee.0 as usize, next),
                _ => {}
            }
        }
    }

    /// Ends a block with a call of `callee` that comes back to `next`.
    fn call(&mut self, block: usize, callee: usize, next: BlockId) {
        let caller = self.blocks[block].function as usize;
        let (depth, top) = (self.builder.kernel.call_depth, self.stack_top);
        let [(caller_frame, caller_bytes), (frame, bytes)] =
            [caller, callee].map(|index| &self.builder.functions[index]).map(|it| (it.frame, it.frame_bytes));
        let mut before = vec![compute(depth, Op::Add, &[depth.into(), 1.into()])];
        let mut after = vec![compute(depth, Op::Sub, &[depth.into(), 1.into()])];
        if self.plans[callee].recursive {
            after.push(compute(top, Op::Sub, &[top.into(), bytes.into()]));
        }
        if self.plans[caller].cycle == self.plans[callee].cycle {
            let below_top = self.stack_start.wrapping_sub(caller_bytes);
            after.push(compute(caller_frame, Op::Add, &[top.into(), below_top.into()]));
            self.save(caller, &mut before, &mut after);
        }
        let span = self.blocks[next.index()].span;
        let resume = self.add_block(caller, after, Terminator::Jump(next));
        self.blocks[resume.index()].span = span;
        let entry = self.enter(callee, resume, &mut before);
        self.blocks[block].end = if self.plans[callee].recursive {
            let condition = self.builder.new_reg(Type::Bool, None);
            before.push(compute(frame, Op::Add, &[top.into(), self.stack_start.into()]));
            before.push(compute(top, Op::Add, &[top.into(), bytes.min(STACK_BYTES + 1).into()]));
            before.push(compute(condition, Op::ULe, &[top.into(), STACK_BYTES.into()]));
            let message = format!("the calls are nested too deeply for the stack of {} KiB", STACK_BYTES >> 10);
            let otherwise = self.add_block(caller, Vec::new(), Terminator::Trap(message));
            self.blocks[otherwise.index()].span = span;
            Terminator::Branch { condition: condition.into(), then: entry, otherwise }
        } else {
            before.push(compute(frame, Op::Copy, &[self.plans[callee].frame_offset.into()]));
            Terminator::Jump(entry)
        };
        self.blocks[block].insts.append(&mut before);
    }

    /// The first block of a body of `callee` that returns to `resume`.
    fn enter(&mut self, callee: usize, resume: BlockId, before: &mut Vec<Inst>) -> BlockId {
        let Some(mut shared) = self.plans[callee].shared.take() else { return self.reserve(callee, Some(resume)) };
        let number = shared.callers.len() as u32;
        shared.callers.push((number, resume));
        before.push(compute(shared.caller[0], Op::Copy, &[number.into()]));
        let entry = *shared.entry.get_or_insert_with(|| {
            let body = self.reserve(callee, Some(shared.exit));
            let keep_caller = compute(shared.caller[1], Op::Copy, &[shared.caller[0].into()]);
            self.add_block(callee, vec![keep_caller], Terminator::Jump(body))
        });
        self.plans[callee].shared = Some(shared);
        entry
    }

    /// Stores a function's registers in its frame before a call, and loads them after it.
    fn save(&mut self, function: usize, before: &mut Vec<Inst>, after: &mut Vec<Inst>) {
        self.builder.size = self.builder.size.saturating_add(2 * self.plans[function].saved.len());
        if self.builder.is_too_large() {
            return;
        }
        let frame = Address::new(Space::Local, self.builder.functions[function].frame);
        for &(reg, offset) in &self.plans[function].saved {
            let (width, address) = (width(reg), frame.plus(offset));
            let word = if reg.ty == Type::Bool { self.builder.new_reg(Type::B32, None) } else { reg };
            after.push(Inst::Load { dst: word, width, address });
            if reg.ty == Type::Bool {
                before.push(compute(word, Op::Select, &[reg.into(), 1.into(), 0.into()]));
                after.push(compute(reg, Op::Ne, &[word.into(), 0.into()]));
            }
            before.push(Inst::Store { width, address, value: word.into() });
        }
    }

    fn add_block(&mut self, function: usize, insts: Vec<Inst>, end: Terminator) -> BlockId {
        let span = self.builder.drafts[self.plans[function].drafts[0]].block.span;
        self.blocks.push(Block { span, function: function as u32, insts, end });
        BlockId(self.blocks.len() as u32 - 1)
    }
}

fn width(reg: Reg) -> Width {
    if reg.ty == Type::B64 { Width::B64 } else { Width::B32 }
}
