//! Orders blocks so that running the earliest first brings lanes together again.

use super::{Block, BlockId, Kernel};
use alloc::{vec, vec::Vec};

const NONE: usize = usize::MAX;

/// Drops the blocks that block 0 cannot reach and sorts the others: forward edges point forward, and each loop is
/// finished before any block that it exits to.
pub(in crate::kernel) fn in_running_order(blocks: Vec<Block>) -> Vec<Block> {
    let search = Search::new(&blocks);
    let order = search.nest(&search.loop_headers(&blocks));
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

/// A depth-first search from block 0.
struct Search {
    preorder: Vec<usize>,
    postorder: Vec<usize>,
    /// For each block, the range of `preorder` that it and its descendants fill.
    subtree: Vec<(usize, usize)>,
}

impl Search {
    fn new(blocks: &[Block]) -> Self {
        let mut search = Self { preorder: vec![0], postorder: Vec::new(), subtree: vec![(NONE, NONE); blocks.len()] };
        search.subtree[0].0 = 0;
        // Later blocks are entered first, which keeps the source's order where there is a choice.
        let successors = |block: usize| {
            let mut all: Vec<_> = blocks[block].end.successors().map(BlockId::index).collect();
            all.sort_unstable();
            all
        };
        let mut path = vec![(0, successors(0))];
        while let Some((block, left)) = path.last_mut() {
            match left.pop() {
                Some(next) if search.subtree[next].0 == NONE => {
                    search.subtree[next].0 = search.preorder.len();
                    search.preorder.push(next);
                    path.push((next, successors(next)));
                }
                Some(_) => {}
                None => {
                    search.subtree[*block].1 = search.preorder.len();
                    search.postorder.push(*block);
                    path.pop();
                }
            }
        }
        search
    }

    fn is_under(&self, block: usize, root: usize) -> bool {
        (self.subtree[root].0..self.subtree[root].1).contains(&self.subtree[block].0)
    }

    /// For each block, the header of the innermost loop around it; for a header, that of the next loop out.
    fn loop_headers(&self, blocks: &[Block]) -> Vec<usize> {
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for &block in &self.preorder {
            blocks[block].end.successors().for_each(|next| predecessors[next.index()].push(block));
        }
        let mut header = vec![NONE; blocks.len()];
        // Union-find: an inner loop, once found, stands for all of its blocks.
        let mut outermost: Vec<usize> = (0..blocks.len()).collect();
        for &head in self.preorder.iter().rev() {
            let mut pending = core::mem::take(&mut predecessors[head]);
            while let Some(from) = pending.pop() {
                let mut member = from;
                while outermost[member] != member {
                    outermost[member] = outermost[outermost[member]];
                    member = outermost[member];
                }
                if !self.is_under(member, head) {
                    predecessors[head].push(from);
                } else if member != head {
                    (header[member], outermost[member]) = (head, head);
                    pending.append(&mut predecessors[member]);
                }
            }
        }
        header
    }

    /// Reverse postorder, with the blocks of each loop pulled up behind its header.
    fn nest(&self, header: &[usize]) -> Vec<usize> {
        let mut members = vec![Vec::new(); header.len()];
        let mut pending = Vec::new();
        for &block in &self.postorder {
            members.get_mut(header[block]).unwrap_or(&mut pending).push(block);
        }
        let mut order = Vec::with_capacity(self.postorder.len());
        while let Some(block) = pending.pop() {
            order.push(block);
            pending.append(&mut members[block]);
        }
        order
    }
}
