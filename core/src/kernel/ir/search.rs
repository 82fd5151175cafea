//! A depth-first search of the blocks, and the loops and dominators that follow from it, in about linear time.

use super::{Block, BlockId};
use alloc::{vec, vec::Vec};
use core::mem;

const NONE: usize = usize::MAX;

/// Blocks are numbered in the order in which the search first comes to them. Those that block 0 cannot reach have
/// no number.
pub struct Search {
    /// The block with each number.
    pub blocks: Vec<usize>,
    /// The numbers, in the order in which the search leaves them.
    pub postorder: Vec<usize>,
    parents: Vec<usize>,
    /// Each edge's start and end, listed under the nearest common ancestor of the two.
    edges: Vec<Vec<(usize, usize)>>,
}

impl Search {
    pub fn new(blocks: &[Block]) -> Self {
        let mut search = Self { blocks: vec![0], postorder: Vec::new(), parents: vec![0], edges: vec![Vec::new()] };
        let mut numbers = vec![NONE; blocks.len()];
        numbers[0] = 0;
        // Later blocks are entered first, which keeps the source's order where there is a choice.
        let successors = |block: usize| {
            let mut all: Vec<_> = blocks[block].end.successors().map(BlockId::index).collect();
            all.sort_unstable();
            all
        };
        let mut path = vec![(0, successors(0))];
        while let Some(&mut (from, ref mut left)) = path.last_mut() {
            let Some(next) = left.pop() else {
                search.postorder.push(from);
                path.pop();
                continue;
            };
            let is_new = numbers[next] == NONE;
            let to = if is_new { search.blocks.len() } else { numbers[next] };
            let (ancestor, _) = path[path.partition_point(|&(number, _)| number <= to) - 1];
            search.edges[ancestor].push((from, to));
            if is_new {
                numbers[next] = to;
                search.blocks.push(next);
                search.parents.push(from);
                search.edges.push(Vec::new());
                path.push((to, successors(next)));
            }
        }
        search
    }

    /// For each number, the header of the innermost loop around it; for a header, that of the next loop out.
    pub fn loop_headers(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let (mut headers, mut predecessors) = (vec![NONE; count], vec![Vec::new(); count]);
        // Union-find: an inner loop, once found, stands for all of its blocks.
        let mut outermost: Vec<usize> = (0..count).collect();
        let find = |outermost: &mut [usize], mut member: usize| {
            while outermost[member] != member {
                outermost[member] = outermost[outermost[member]];
                member = outermost[member];
            }
            member
        };
        for head in (0..count).rev() {
            self.edges[head].iter().for_each(|&(from, to)| predecessors[find(&mut outermost, to)].push(from));
            let mut pending = mem::take(&mut predecessors[head]);
            while let Some(from) = pending.pop() {
                let member = find(&mut outermost, from);
                if member != head {
                    (headers[member], outermost[member]) = (head, head);
                    pending.extend(mem::take(&mut predecessors[member]));
                }
            }
        }
        headers
    }

    /// For each number, its immediate dominator, by the method of Lengauer and Tarjan.
    pub fn dominators(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let (mut predecessors, mut waiting) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        self.edges.iter().flatten().for_each(|&(from, to)| predecessors[to].push(from));
        let mut forest = Forest { above: vec![NONE; count], least: (0..count).map(|it| (it, it)).collect() };
        let mut relative: Vec<_> = forest.least.clone();
        for node in (1..count).rev() {
            let semi = predecessors[node].iter().map(|&from| forest.least_above(from).0).fold(node, usize::min);
            let parent = self.parents[node];
            (forest.above[node], forest.least[node]) = (parent, (semi, node));
            waiting[semi].push(node);
            mem::take(&mut waiting[parent]).into_iter().for_each(|it| {
                let (least, holder) = forest.least_above(it);
                relative[it] = (parent, if least < parent { holder } else { NONE });
            });
        }
        let mut dominators = vec![0; count];
        for (node, &(semi, same_as)) in relative.iter().enumerate().skip(1) {
            dominators[node] = if same_as == NONE { semi } else { dominators[same_as] };
        }
        dominators
    }
}

/// The part of the search's tree whose semidominators are known.
struct Forest {
    above: Vec<usize>,
    /// The least semidominator from a node up to, but without, the one `above` it, and whose that is.
    least: Vec<(usize, usize)>,
}

impl Forest {
    /// The least on the way from a node to its root. It halves that way for the next time.
    fn least_above(&mut self, mut node: usize) -> (usize, usize) {
        let mut least = self.least[node];
        while let up @ ..NONE = self.above[node] {
            if self.above[up] != NONE {
                (self.least[node], self.above[node]) = (self.least[node].min(self.least[up]), self.above[up]);
            }
            (least, node) = (least.min(self.least[node]), self.above[node]);
        }
        least
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Terminator, *};

    #[test]
    fn a_dominator_is_a_block_without_which_another_cannot_be_reached() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let size = random.u32(1..14);
            let block = |_| {
                let [then, otherwise] = [(); 2].map(|()| BlockId(random.u32(..size)));
                let end = Terminator::Branch { condition: true.into(), then, otherwise };
                Block { span: Default::default(), function: 0, insts: Vec::new(), end }
            };
            let blocks: Vec<_> = (0..size).map(block).collect();
            let search = Search::new(&blocks);
            let dominators = search.dominators();
            for (number, &block) in search.blocks.iter().enumerate() {
                let mut cut = blocks.clone();
                cut[block].end = Terminator::Exit;
                let reached = Search::new(&cut).blocks;
                for (other, block) in search.blocks.iter().enumerate().skip(1) {
                    let mut above =
                        core::iter::successors(Some(dominators[other]), |&it| (it > 0).then(|| dominators[it]));
                    assert_eq!(above.any(|it| it == number), !reached.contains(block), "{blocks:?}");
                }
            }
        }
    }
}
