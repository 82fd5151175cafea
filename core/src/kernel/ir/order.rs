//! Orders blocks so that running the earliest first brings lanes together again.

use super::{Block, BlockId, Kernel, Search};
use alloc::{vec, vec::Vec};

/// Drops the blocks that block 0 cannot reach and sorts the others: forward edges point forward, and each loop is
/// finished before any block that it exits to.
pub(in crate::kernel) fn in_running_order(blocks: Vec<Block>) -> Vec<Block> {
    let order = nest(&Search::new(&blocks));
    let mut new_id = vec![BlockId(0); blocks.len()];
    for (new, &old) in order.iter().enumerate() {
        new_id[old] = BlockId(new as u32);
    }
    let mut blocks: Vec<_> = blocks.into_iter().map(Some).collect();
    let mut sorted: Vec<Block> = order.iter().filter_map(|&old| blocks[old].take()).collect();
    sorted.iter_mut().for_each(|block| block.end.retarget(|old| new_id[old.index()]));
    sorted
}

impl Kernel {
    /// For each block that an edge leads back to, the last block of its loop, inner loops included.
    pub(in crate::kernel) fn loop_ends(&self) -> Vec<Option<usize>> {
        let mut ends = vec![None; self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate().rev() {
            for header in block.end.successors().map(BlockId::index).filter(|&to| to <= index) {
                ends[header].get_or_insert(index);
            }
            let mut reached = index;
            while ends[index].is_some_and(|end| reached < end) {
                reached = ends[reached + 1].unwrap_or(reached + 1);
                ends[index] = ends[index].max(Some(reached));
            }
        }
        ends
    }
}

/// Reverse postorder, with the blocks of each loop pulled up behind its header.
fn nest(search: &Search) -> Vec<usize> {
    let headers = search.loop_headers();
    let (mut members, mut pending) = (vec![Vec::new(); headers.len()], Vec::new());
    for &number in &search.postorder {
        members.get_mut(headers[number]).unwrap_or(&mut pending).push(number);
    }
    let mut order = Vec::with_capacity(headers.len());
    while let Some(number) = pending.pop() {
        order.push(search.blocks[number]);
        pending.append(&mut members[number]);
    }
    order
}
