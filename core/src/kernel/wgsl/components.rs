//! Strongly connected components of a graph: its loops, and its recursive functions.

use alloc::{vec, vec::Vec};

/// The components of the graph whose node `n` has edges to `successors[n]`, each before all that it leads to.
///
/// This is Kosaraju's algorithm, with explicit stacks because the browser's own is small.
pub(super) fn components(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&target| predecessors[target].push(node));
    }
    let mut taken = vec![false; successors.len()];
    let mut components = Vec::new();
    for root in post_order(successors, 0..successors.len()).into_iter().rev() {
        if core::mem::replace(&mut taken[root], true) {
            continue;
        }
        let mut members = vec![root];
        let mut visited = 0;
        while let Some(&node) = members.get(visited) {
            members.extend(predecessors[node].iter().filter(|&&from| !core::mem::replace(&mut taken[from], true)));
            visited += 1;
        }
        members.sort_unstable();
        components.push(members);
    }
    components
}

/// The nodes that `roots` reach, each after those that it was the first to reach.
pub(super) fn post_order(successors: &[Vec<usize>], roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    for root in roots {
        if core::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, successors[root].iter())];
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|&&target| !seen[target]) {
                Some(&target) => {
                    seen[target] = true;
                    path.push((target, successors[target].iter()));
                }
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_one_component_between_its_neighbours() {
        let graph = [vec![2], vec![], vec![3], vec![2, 1]];
        assert_eq!(components(&graph), [vec![0], vec![2, 3], vec![1]]);
    }
}
