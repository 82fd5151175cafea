//! Joining blocks that always run one after the other.

use crate::kernel::ir::*;
use alloc::vec;
use core::mem;

pub fn merge_blocks(kernel: &mut Kernel) {
    let mut blocks = in_running_order(mem::take(&mut kernel.blocks));
    let mut entries = vec![0; blocks.len()];
    entries[0] = 1;
    blocks.iter().flat_map(|block| block.end.successors()).for_each(|next| entries[next.index()] += 1);
    for index in 0..blocks.len() {
        let mut span = blocks[index].last_span();
        while let Terminator::Jump(next) = blocks[index].end
            && entries[next.index()] == 1
        {
            let next = &mut blocks[next.index()];
            let first_span = next.span;
            let needs_mark =
                first_span != span && next.insts.first().is_some_and(|inst| !matches!(inst, Inst::Source(_)));
            let ends_elsewhere =
                next.insts.is_empty() && first_span != span && !matches!(next.end, Terminator::Jump(_));
            if !next.insts.is_empty() || ends_elsewhere {
                span = next.last_span();
            }
            let (insts, end) = (mem::take(&mut next.insts), mem::replace(&mut next.end, Terminator::Exit));
            blocks[index].insts.extend((needs_mark || ends_elsewhere).then_some(Inst::Source(first_span)));
            blocks[index].insts.extend(insts);
            blocks[index].end = end;
        }
    }
    kernel.blocks = in_running_order(blocks);
}
