//! How each register is used.

use crate::kernel::ir::*;
use alloc::{vec, vec::Vec};

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub writes: u32,
    /// Whether some block reads it before writing it.
    pub crosses_blocks: bool,
}

pub fn usage(kernel: &Kernel) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); kernel.registers.len()];
    let mut written_in = vec![u32::MAX; usage.len()];
    for (block, mark) in kernel.blocks.iter().zip(0..) {
        block.for_each_input(&mut written_in, mark, |reg| usage[reg.index()].crosses_blocks = true);
        block.insts.iter().filter_map(|inst| inst.dst()).for_each(|dst| usage[dst.index()].writes += 1);
    }
    usage
}

/// Which registers have one write, and no read that can come before it.
pub fn stable_registers(kernel: &Kernel) -> Vec<bool> {
    usage(kernel).iter().zip(written_first(kernel)).map(|(usage, written)| usage.writes == 1 && written).collect()
}

/// Which registers have a first write that comes before every read, on every path.
pub fn written_first(kernel: &Kernel) -> Vec<bool> {
    let (mut written, mut home) = (vec![false; kernel.registers.len()], vec![0; kernel.registers.len()]);
    for (index, block) in kernel.blocks.iter().enumerate().rev() {
        for dst in block.insts.iter().filter_map(|inst| inst.dst()) {
            (written[dst.index()], home[dst.index()]) = (true, index);
        }
    }
    let (subtrees, mut written_in) = (dominator_subtrees(&kernel.blocks), vec![u32::MAX; home.len()]);
    for (index, block) in kernel.blocks.iter().enumerate() {
        block.for_each_input(&mut written_in, index as u32, |reg| {
            let (first, size) = subtrees[home[reg.index()]];
            written[reg.index()] &= (first + 1..first + size).contains(&subtrees[index].0);
        });
    }
    written
}

/// For each block, its place in a preorder of the dominator tree and the number of blocks that it dominates.
fn dominator_subtrees(blocks: &[Block]) -> Vec<(usize, usize)> {
    let (search, mut parent) = (Search::new(blocks), vec![0; blocks.len()]);
    for (&block, dominator) in search.blocks.iter().zip(search.dominators()) {
        parent[block] = search.blocks[dominator];
    }
    let mut subtrees = vec![(0, 1); blocks.len()];
    for block in (1..blocks.len()).rev() {
        subtrees[block].0 = subtrees[parent[block]].1;
        subtrees[parent[block]].1 += subtrees[block].1;
    }
    (1..blocks.len()).for_each(|block| subtrees[block].0 += subtrees[parent[block]].0);
    subtrees
}
