//! Writing out each turn of a short loop whose counter is a constant in every turn.

use super::simplify::{Expression, sure_successor};
use crate::kernel::{build::compute, ir::*};
use alloc::{collections::BTreeMap, vec, vec::Vec};

/// The most operations that one loop may become.
const MAX_UNROLLED: usize = 400;

/// The most operations that are written out in one pass, for loops that prove too long as well.
const MAX_EFFORT: usize = 4000;

/// The registers that hold constants at some place.
type Constants = BTreeMap<Reg, Value>;

/// Unrolls loops that have none inside them, and says whether there were any. The blocks are then out of order.
pub fn unroll(kernel: &mut Kernel) -> bool {
    let (ends, blocks) = (kernel.loop_ends(), &mut kernel.blocks);
    let mut entries = vec![Vec::new(); blocks.len()];
    for (from, block) in blocks.iter().enumerate() {
        block.end.successors().filter(|to| to.index() > from).for_each(|to| entries[to.index()].push(from));
    }
    let mut effort = 0;
    for (header, &end) in ends.iter().enumerate() {
        let (Some(last), &[before], ..MAX_EFFORT) = (end, &entries[header][..], effort) else { continue };
        let is_plain = |index: usize| ends[index].is_none() && entries[index].iter().all(|&from| from >= header);
        if !(header + 1..=last).all(is_plain) {
            continue;
        }
        let mut unrolled = Unrolled { body: &blocks[header..=last], header, first: blocks.len(), turns: Vec::new() };
        let is_complete = unrolled.write_turns(&blocks[before], &mut effort);
        if let (true, Unrolled { first, mut turns, .. }) = (is_complete, unrolled) {
            blocks[before].end.retarget(|to| if to.index() == header { BlockId(first as u32) } else { to });
            blocks.append(&mut turns);
        }
    }
    blocks.len() > ends.len()
}

struct Unrolled<'a> {
    body: &'a [Block],
    /// The index of the body's first block.
    header: usize,
    /// The index that the first block of `turns` will have.
    first: usize,
    /// A copy of the body for each turn.
    turns: Vec<Block>,
}

impl Unrolled<'_> {
    /// Says whether it got to a turn that no other can follow.
    fn write_turns(&mut self, before: &Block, effort: &mut usize) -> bool {
        let mut start = Constants::new();
        before.insts.iter().for_each(|&(mut inst)| fold(&mut inst, &mut start));
        let limit = *effort + MAX_UNROLLED;
        while *effort <= limit {
            match self.write_turn(start.clone(), effort) {
                Some(next) if next == start => break,
                Some(next) => start = next,
                None => return *effort <= limit,
            }
        }
        false
    }

    /// Gives the constants at the start of the next turn, if there can be one.
    fn write_turn(&mut self, start: Constants, effort: &mut usize) -> Option<Constants> {
        let (length, first) = (self.body.len(), self.first + self.turns.len());
        // The last place stands for the next turn's first block.
        let mut arriving = vec![None; length + 1];
        arriving[0] = Some(start);
        for (place, block) in self.body.iter().enumerate() {
            *effort += 1;
            let Some(mut known) = arriving[place].take() else {
                self.turns.push(Block { insts: Vec::new(), end: Terminator::Exit, ..*block });
                continue;
            };
            let mut block = block.clone();
            block.insts.iter_mut().for_each(|inst| fold(inst, &mut known));
            *effort += operations(&block.insts);
            block.end.operand_mut().into_iter().for_each(|value| substitute(value, &known));
            block.end = sure_successor(&block.end).map_or(block.end, Terminator::Jump);
            block.end.retarget(|to| {
                let Some(place) = to.index().checked_sub(self.header).filter(|&place| place < length) else {
                    return to;
                };
                let place = if place == 0 { length } else { place };
                let common = arriving[place].get_or_insert_with(|| known.clone());
                common.retain(|reg, value| known.get(reg) == Some(value));
                BlockId((first + place) as u32)
            });
            self.turns.push(block);
        }
        arriving[length].take()
    }
}

fn substitute(value: &mut Value, known: &Constants) {
    *value = value.reg().and_then(|reg| known.get(&reg).copied()).unwrap_or(*value);
}

/// Puts the known constants into an instruction, and notes what it leaves in its register.
fn fold(inst: &mut Inst, known: &mut Constants) {
    inst.for_each_operand_mut(|value| substitute(value, known));
    if let Inst::Compute { dst, op, rounding, args } = *inst
        && let Some(constant) = (Expression { op, rounding, ty: dst.ty(), args }).fold()
    {
        *inst = compute(dst, Op::Copy, &[constant]);
        known.insert(dst, constant);
    } else if let Some(dst) = inst.dst() {
        known.remove(&dst);
    }
}
