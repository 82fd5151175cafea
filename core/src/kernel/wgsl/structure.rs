//! Turns any control-flow graph into `if`, `loop`, `break` and `continue`, copying no block.
//!
//! Blocks are placed in topological order, a loop counting as one block. A block goes inside an arm when every edge
//! to it comes from that arm. Where control may be on its way to one of several blocks, the variable `next` says
//! which; that also serves jumps out of several loops and loops with several entries.

use super::{
    components::components,
    limits::{MAX_EARLY_EXITS, MAX_LOOP_NESTING, MAX_NESTING},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec,
    vec::Vec,
};

/// Where control goes after a block.
#[derive(Clone, Debug)]
pub(super) enum Edges {
    /// Nowhere: the code returns.
    None,
    One(usize),
    /// To the first if the block's condition holds, else to the second.
    Two(usize, usize),
    /// To whichever of these the block has put in `next`.
    Many(Vec<usize>),
}

impl Edges {
    pub(super) fn targets(&self) -> Vec<usize> {
        match self {
            Self::None => Vec::new(),
            Self::One(target) => vec![*target],
            Self::Two(then, otherwise) => vec![*then, *otherwise],
            Self::Many(targets) => targets.clone(),
        }
    }
}

#[derive(Debug)]
pub(super) enum Statement {
    Block(usize),
    /// Tests the condition of a block.
    If(usize, Vec<Statement>, Vec<Statement>),
    /// `next = block`.
    Aim(usize),
    /// Runs if `next` is one of these blocks.
    When(Vec<usize>, Vec<Statement>),
    /// A loop, and its first block.
    Loop(usize, Vec<Statement>),
    Break,
    Continue,
    Return,
}

/// The loop that starts at this block is nested too deeply.
#[derive(Debug)]
pub(super) struct TooDeep(pub usize);

/// Structures the graph that control enters at one of `entries`; with several, `next` says which.
/// Every block must be reachable.
pub(super) fn structure(graph: &[Edges], entries: &[usize]) -> Result<Vec<Statement>, TooDeep> {
    let mut structurer = Structurer { graph, tested: vec![false; graph.len() + 1] };
    let blocks: Vec<usize> = (0..graph.len()).collect();
    let mut region = Region::new(graph, &blocks, entries, 0);
    let mut body = Vec::new();
    structurer.sequence(&mut region, entries.iter().map(|&entry| (entry, 1)).collect(), 0, &mut body)?;
    drop_needless(&mut body, &structurer.tested, Some(Tail::Function));
    Ok(body)
}

/// The blocks that control may be on its way to, each with the number of its edges placed so far.
type Pending = BTreeMap<usize, usize>;

fn merge(into: &mut Pending, from: Pending) {
    from.into_iter().for_each(|(block, edges)| *into.entry(block).or_default() += edges);
}

/// A block, or a whole loop.
struct Unit {
    blocks: Vec<usize>,
    is_loop: bool,
    edges_in: usize,
}

/// The whole graph, or the body of one loop without its back edges.
struct Region {
    /// In topological order.
    units: Vec<Unit>,
    unit_of: BTreeMap<usize, usize>,
    /// The loop's entries; an edge to one is a `continue`.
    headers: BTreeSet<usize>,
    /// Where the `break`s placed so far lead.
    exits: Pending,
    loops_around: usize,
    continues_left: usize,
}

impl Region {
    /// `blocks` is sorted.
    fn new(graph: &[Edges], blocks: &[usize], entries: &[usize], loops_around: usize) -> Self {
        let headers = if loops_around == 0 { BTreeSet::new() } else { entries.iter().copied().collect() };
        let forward = |block: usize| {
            let targets = graph[block].targets().into_iter().filter(|target| !headers.contains(target));
            targets.filter_map(|target| blocks.binary_search(&target).ok()).collect()
        };
        let successors: Vec<Vec<usize>> = blocks.iter().map(|&block| forward(block)).collect();
        let mut units = Vec::new();
        let mut unit_of = BTreeMap::new();
        for members in components(&successors) {
            let is_loop = members.len() > 1 || successors[members[0]].contains(&members[0]);
            let members: Vec<usize> = members.into_iter().map(|member| blocks[member]).collect();
            unit_of.extend(members.iter().map(|&block| (block, units.len())));
            units.push(Unit { blocks: members, is_loop, edges_in: 0 });
        }
        entries.iter().for_each(|entry| units[unit_of[entry]].edges_in += 1);
        for (from, targets) in blocks.iter().zip(&successors) {
            let crossing = targets.iter().map(|&to| unit_of[&blocks[to]]).filter(|&to| to != unit_of[from]);
            crossing.for_each(|to| units[to].edges_in += 1);
        }
        // A block past the last stands for the end of the loop's body. It is never ready.
        unit_of.insert(graph.len(), units.len());
        units.push(Unit { blocks: Vec::new(), is_loop: false, edges_in: usize::MAX });
        let continues_left = MAX_EARLY_EXITS.saturating_sub(loops_around / 2);
        Self { units, unit_of, headers, exits: Pending::new(), loops_around, continues_left }
    }

    /// Whether these are all of a unit's edges.
    fn is_ready(&self, unit: usize, edges: &Pending) -> bool {
        edges.values().sum::<usize>() == self.units[unit].edges_in
    }

    /// Whether getting to `target` takes a `break` or a `continue`.
    fn is_left_for(&self, target: usize) -> bool {
        self.headers.contains(&target) || !self.unit_of.contains_key(&target)
    }
}

struct Structurer<'a> {
    graph: &'a [Edges],
    /// The blocks that control may be on its way to at some test of `next`.
    tested: Vec<bool>,
}

impl Structurer<'_> {
    /// Places every unit that is ready or becomes so, and returns what is still pending.
    fn sequence(
        &mut self,
        region: &mut Region,
        mut pending: Pending,
        depth: usize,
        out: &mut Vec<Statement>,
    ) -> Result<Pending, TooDeep> {
        let mut by_unit: BTreeMap<usize, Pending> = BTreeMap::new();
        let mut untested = Vec::new();
        loop {
            for (block, edges) in pending {
                *by_unit.entry(region.unit_of[&block]).or_default().entry(block).or_default() += edges;
                untested.push(block);
            }
            let Some((&unit, edges)) = by_unit.iter().find(|&(&unit, edges)| region.is_ready(unit, edges)) else {
                return Ok(by_unit.into_values().flatten().collect());
            };
            let entries: Vec<usize> = edges.keys().copied().collect();
            by_unit.remove(&unit);
            if by_unit.is_empty() {
                untested.clear();
                pending = self.unit(region, unit, &entries, depth, out)?;
            } else {
                untested.drain(..).for_each(|block| self.tested[block] = true);
                let mut guarded = Vec::new();
                let after = self.unit(region, unit, &entries, depth + 1, &mut guarded)?;
                pending = self.nested(region, after, depth + 1, &mut guarded)?;
                out.push(Statement::When(entries, guarded));
            }
        }
    }

    /// Like `sequence`, but past the nesting limit it leaves the units to an outer sequence.
    fn nested(
        &mut self,
        region: &mut Region,
        pending: Pending,
        depth: usize,
        out: &mut Vec<Statement>,
    ) -> Result<Pending, TooDeep> {
        if depth < MAX_NESTING { self.sequence(region, pending, depth, out) } else { Ok(pending) }
    }

    fn unit(
        &mut self,
        region: &mut Region,
        unit: usize,
        entries: &[usize],
        depth: usize,
        out: &mut Vec<Statement>,
    ) -> Result<Pending, TooDeep> {
        let block = entries[0];
        if region.units[unit].is_loop {
            if region.loops_around == MAX_LOOP_NESTING {
                return Err(TooDeep(block));
            }
            let mut inner = Region::new(self.graph, &region.units[unit].blocks, entries, region.loops_around + 1);
            let mut body = Vec::new();
            self.sequence(&mut inner, entries.iter().map(|&entry| (entry, 1)).collect(), depth + 1, &mut body)?;
            out.push(Statement::Loop(block, body));
            if inner.exits.is_empty() {
                // Running out of fuel ends even a loop with no way out.
                out.push(Statement::Return);
            }
            return Ok(self.arrive(region, inner.exits, out));
        }
        out.push(Statement::Block(block));
        match self.graph[block] {
            Edges::None => {
                out.push(Statement::Return);
                Ok(Pending::new())
            }
            Edges::One(target) => Ok(self.jump(region, target, out)),
            Edges::Two(then, otherwise) => self.branch(region, block, [then, otherwise], depth, out),
            Edges::Many(ref targets) => {
                let mut pending = Pending::new();
                targets.iter().for_each(|&target| *pending.entry(target).or_default() += 1);
                Ok(self.arrive(region, pending, out))
            }
        }
    }

    fn branch(
        &mut self,
        region: &mut Region,
        block: usize,
        targets: [usize; 2],
        depth: usize,
        out: &mut Vec<Statement>,
    ) -> Result<Pending, TooDeep> {
        let mut arms = [Vec::new(), Vec::new()];
        let mut pending = [0, 1].map(|arm| self.jump(region, targets[arm], &mut arms[arm]));
        // An arm that leaves at once needs no `else`, so chains of early exits stay flat.
        let returns = |arm: usize| matches!(self.graph[targets[arm]], Edges::None);
        let falls_on = |arm: usize| !pending[arm].is_empty() && !returns(arm);
        let continues = |arm: usize| matches!(arms[arm].last(), Some(Statement::Continue));
        let first = usize::from((falls_on(1), continues(1)) < (falls_on(0), continues(0)));
        let second = 1 - first;
        let mut after = self.nested(region, core::mem::take(&mut pending[first]), depth + 1, &mut arms[first])?;
        let mut rest = Vec::new();
        let second_pending = core::mem::take(&mut pending[second]);
        if after.is_empty() {
            rest = core::mem::take(&mut arms[second]);
            after = second_pending;
        } else {
            merge(&mut after, self.nested(region, second_pending, depth + 1, &mut arms[second])?);
        }
        let [then, otherwise] = arms;
        out.push(Statement::If(block, then, otherwise));
        out.append(&mut rest);
        Ok(after)
    }

    fn jump(&mut self, region: &mut Region, target: usize, out: &mut Vec<Statement>) -> Pending {
        out.push(Statement::Aim(target));
        self.arrive(region, Pending::from([(target, 1)]), out)
    }

    /// With `next` set to one of `targets`, leaves the loop body for those that need it, and returns the others.
    fn arrive(&mut self, region: &mut Region, targets: Pending, out: &mut Vec<Statement>) -> Pending {
        let (leaving, mut staying): (Pending, Pending) =
            targets.into_iter().partition(|&(to, _)| region.is_left_for(to));
        let (mut continuing, breaking): (Pending, Pending) =
            leaving.into_iter().partition(|(to, _)| region.headers.contains(to));
        if !continuing.is_empty() {
            if region.continues_left == 0 {
                core::mem::take(&mut continuing).into_keys().for_each(|header| self.tested[header] = true);
                staying.insert(self.graph.len(), 1);
            }
            region.continues_left = region.continues_left.saturating_sub(1);
        }
        let mut remaining = staying.len() + continuing.len() + breaking.len();
        for (taken, statement) in [(&breaking, Statement::Break), (&continuing, Statement::Continue)] {
            if taken.is_empty() {
                continue;
            }
            remaining -= taken.len();
            if remaining == 0 {
                out.push(statement);
            } else {
                [&staying, &continuing, &breaking].into_iter().flatten().for_each(|(&to, _)| self.tested[to] = true);
                out.push(Statement::When(taken.keys().copied().collect(), vec![statement]));
            }
        }
        merge(&mut region.exits, breaking);
        staying
    }
}

/// What happens when control runs off the end of a list of statements.
#[derive(Clone, Copy)]
enum Tail {
    Function,
    Loop,
}

/// Drops each `Aim` that nothing tests, and each `continue` or `return` that would happen anyway.
fn drop_needless(body: &mut Vec<Statement>, tested: &[bool], tail: Option<Tail>) {
    body.retain(|statement| !matches!(statement, Statement::Aim(block) if !tested[*block]));
    if let (Some(Tail::Function), Some(Statement::Return)) | (Some(Tail::Loop), Some(Statement::Continue)) =
        (tail, body.last())
    {
        body.pop();
    }
    let last = body.len().wrapping_sub(1);
    for (index, statement) in body.iter_mut().enumerate() {
        let tail = tail.filter(|_| index == last);
        match statement {
            Statement::If(_, then, otherwise) => {
                drop_needless(then, tested, tail);
                drop_needless(otherwise, tested, tail);
            }
            Statement::When(_, body) => drop_needless(body, tested, tail),
            Statement::Loop(_, body) => drop_needless(body, tested, Some(Tail::Loop)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::components::post_order;
    use super::*;

    const STEPS: usize = 60;

    /// Runs statements, taking seeded choices, and records the blocks on the way.
    struct Walk<'a> {
        graph: &'a [Edges],
        choices: fastrand::Rng,
        path: Vec<usize>,
        next: usize,
        condition: bool,
    }

    impl Walk<'_> {
        /// Visits a block and says where the graph goes from it.
        fn visit(&mut self, block: usize) -> Option<usize> {
            self.path.push(block);
            let targets = self.graph[block].targets();
            let choice = self.choices.usize(..targets.len().max(1));
            self.condition = choice == 0;
            targets.get(choice).copied().filter(|_| self.path.len() < STEPS)
        }

        /// Returns the statement that left the list, if one did.
        fn run<'s>(&mut self, body: &'s [Statement]) -> Option<&'s Statement> {
            body.iter().find_map(|statement| match statement {
                Statement::Block(block) => {
                    let target = self.visit(*block);
                    if let (Edges::Many(_), Some(target)) = (&self.graph[*block], target) {
                        self.next = target;
                    }
                    (self.path.len() == STEPS).then_some(&Statement::Return)
                }
                Statement::If(_, then, otherwise) => self.run(if self.condition { then } else { otherwise }),
                Statement::Aim(block) => {
                    self.next = *block;
                    None
                }
                Statement::When(blocks, body) => blocks.contains(&self.next).then(|| self.run(body)).flatten(),
                Statement::Loop(_, body) => loop {
                    match self.run(body) {
                        Some(Statement::Break) => break None,
                        Some(Statement::Return) => break Some(&Statement::Return),
                        _ => {}
                    }
                },
                leave => Some(leave),
            })
        }
    }

    fn depth(body: &[Statement]) -> usize {
        let inner = body.iter().map(|statement| match statement {
            Statement::If(_, then, otherwise) => 1 + depth(then).max(depth(otherwise)),
            Statement::When(_, body) | Statement::Loop(_, body) => 1 + depth(body),
            _ => 0,
        });
        inner.max().unwrap_or(0)
    }

    fn check(graph: &[Edges], entries: &[usize]) -> Vec<Statement> {
        let body = structure(graph, entries).unwrap();
        for seed in 0..6 {
            let next = entries[seed % entries.len()];
            let choices = fastrand::Rng::with_seed(seed as u64);
            let walk = || Walk { graph, choices: choices.clone(), path: Vec::new(), next, condition: false };
            let (mut direct, mut structured) = (walk(), walk());
            let mut block = Some(next);
            while let Some(here) = block {
                block = direct.visit(here);
            }
            structured.run(&body);
            assert_eq!(structured.path, direct.path, "{graph:?}\n{body:#?}");
        }
        body
    }

    #[test]
    fn random_graphs_take_the_same_paths_once_structured() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1500 {
            let size = random.usize(1..16);
            let mut any = || random.usize(..size);
            let graph: Vec<Edges> = (0..size)
                .map(|block| match (any() + block) % 7 {
                    1 | 2 => Edges::One(any()),
                    3 => Edges::Many(vec![any(), any(), any()]),
                    6 => Edges::None,
                    _ => Edges::Two(any(), any()),
                })
                .collect();
            // Blocks that the first does not reach become further entries.
            let reached = post_order(&graph.iter().map(Edges::targets).collect::<Vec<_>>(), [0]);
            let entries: Vec<usize> = (0..size).filter(|block| *block == 0 || !reached.contains(block)).collect();
            check(&graph, &entries);
        }
    }

    #[test]
    fn a_long_chain_of_tests_stays_within_the_nesting_limit() {
        let mut graph: Vec<Edges> = (0..400).map(|block| Edges::Two(block + 1, 400)).collect();
        graph.push(Edges::None);
        assert!(depth(&check(&graph, &[0])) <= MAX_NESTING + 2);
    }

    #[test]
    fn a_while_loop_with_an_if_needs_no_next() {
        let graph = [Edges::Two(1, 4), Edges::Two(2, 3), Edges::One(3), Edges::One(0), Edges::None];
        assert_eq!(
            std::format!("{:?}", check(&graph, &[0])),
            "[Loop(0, [Block(0), If(0, [], [Break]), Block(1), If(1, [Block(2)], []), Block(3)]), Block(4)]"
        );
    }
}
