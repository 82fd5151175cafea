//! Finds out whether WGSL will allow every barrier of structured code.
//!
//! This follows the uniformity analysis of the WGSL specification, and may only ever be stricter than it.

use super::{
    graph::Graph,
    structure::{Edges, Statement},
    survey::{Memory, Survey},
};
use crate::kernel::ir::*;
use alloc::{collections::BTreeMap, vec, vec::Vec};

/// If the whole workgroup is together at each barrier and warp instruction, says for each node whether it starts a
/// loop that the whole workgroup goes round together.
pub(super) fn uniform_loops(kernel: &Kernel, survey: &Survey, graph: &Graph, body: &[Statement]) -> Option<Vec<bool>> {
    let next = kernel.registers.len();
    let mut analysis = Analysis { survey, graph, next, heads: BTreeMap::new(), divergent_wait: false };
    analysis.statements(body, State { divergent: false, varying: vec![0; next / 64 + 1] });
    let is_uniform = |node| analysis.heads.get(&node).is_some_and(|head| !head.divergent);
    (!analysis.divergent_wait).then(|| (0..graph.nodes.len()).map(is_uniform).collect())
}

#[derive(Clone, PartialEq)]
struct State {
    /// Only some invocations may be here.
    divergent: bool,
    /// A bit for each register, and one for `next`, that may differ between invocations.
    varying: Vec<u64>,
}

impl State {
    fn varies(&self, variable: usize) -> bool {
        self.varying[variable / 64] >> (variable % 64) & 1 != 0
    }

    fn assign(&mut self, variable: usize, varies: bool) {
        let word = &mut self.varying[variable / 64];
        *word = *word & !(1 << (variable % 64)) | u64::from(varies || self.divergent) << (variable % 64);
    }
}

fn join(into: &mut Option<State>, other: Option<State>) {
    match (into.as_mut(), other) {
        (Some(state), Some(other)) => {
            state.divergent |= other.divergent;
            state.varying.iter_mut().zip(other.varying).for_each(|(word, other)| *word |= other);
        }
        (None, other) => *into = other,
        (Some(_), None) => {}
    }
}

/// The ways out of some statements.
#[derive(Default)]
struct Exits {
    onward: Option<State>,
    breaking: Option<State>,
    continuing: Option<State>,
    returns: bool,
}

impl Exits {
    fn join(&mut self, other: Self) {
        join(&mut self.onward, other.onward);
        join(&mut self.breaking, other.breaking);
        join(&mut self.continuing, other.continuing);
        self.returns |= other.returns;
    }

    /// Invocations that part in a statement meet after it only if they have no other way out.
    fn reconverge(mut self, divergent_before: bool, divergent_inside: bool) -> Self {
        let leaks = self.returns || self.breaking.is_some() || self.continuing.is_some();
        if let Some(onward) = &mut self.onward {
            onward.divergent = if leaks { divergent_inside } else { divergent_before };
        }
        self
    }
}

struct Analysis<'a> {
    survey: &'a Survey,
    graph: &'a Graph<'a>,
    /// The index of the variable `next`.
    next: usize,
    /// The state at the top of each loop. It only grows, so nested loops do not start their search afresh.
    heads: BTreeMap<usize, State>,
    divergent_wait: bool,
}

impl Analysis<'_> {
    /// Also says whether control diverges anywhere that it does not meet again.
    fn statements(&mut self, body: &[Statement], state: State) -> (Exits, bool) {
        let mut divergent = state.divergent;
        let mut exits = Exits { onward: Some(state), ..Exits::default() };
        for statement in body {
            let Some(state) = exits.onward.take() else { break };
            let (after, left_divergent) = self.statement(statement, state);
            divergent |= left_divergent;
            exits.join(after);
        }
        (exits, divergent)
    }

    fn statement(&mut self, statement: &Statement, mut state: State) -> (Exits, bool) {
        let divergent = state.divergent;
        let mut exits = Exits::default();
        match statement {
            Statement::Block(node) => {
                self.block(*node, &mut state);
                exits.onward = Some(state);
            }
            Statement::Aim(_) => {
                state.assign(self.next, false);
                exits.onward = Some(state);
            }
            Statement::If(node, then, otherwise) => {
                return self.choice(self.end_varies(*node, &state), [then, otherwise], state);
            }
            Statement::When(_, body) => return self.choice(state.varies(self.next), [body, &[]], state),
            Statement::Loop(header, body) => return self.repetition(*header, body, state),
            Statement::Break => exits.breaking = Some(state),
            Statement::Continue => exits.continuing = Some(state),
            Statement::Return => exits.returns = true,
        }
        (exits, divergent)
    }

    fn choice(&mut self, varies: bool, [first, second]: [&[Statement]; 2], mut state: State) -> (Exits, bool) {
        let before = state.divergent;
        state.divergent |= varies;
        let (mut exits, first_diverges) = self.statements(first, state.clone());
        let (second_exits, second_diverges) = self.statements(second, state);
        exits.join(second_exits);
        finish(exits.reconverge(before, first_diverges || second_diverges), first_diverges || second_diverges)
    }

    fn repetition(&mut self, header: usize, body: &[Statement], state: State) -> (Exits, bool) {
        let before = state.divergent;
        let mut head = Some(state);
        join(&mut head, self.heads.remove(&header));
        while let Some(top) = head.clone() {
            let (Exits { onward, breaking, mut continuing, returns }, diverges) = self.statements(body, top.clone());
            join(&mut continuing, onward);
            join(&mut head, continuing.clone());
            join(&mut head, Some(State { divergent: diverges, ..top.clone() }));
            if head.as_ref() == Some(&top) {
                // The test of the fuel is a way out too.
                join(&mut continuing, breaking);
                self.heads.insert(header, top);
                let exits = Exits { onward: continuing, returns, ..Exits::default() };
                return finish(exits.reconverge(before, diverges), diverges);
            }
        }
        unreachable!("a loop's head always has a state")
    }

    fn block(&mut self, node: usize, state: &mut State) {
        for inst in self.graph.nodes[node].insts {
            self.divergent_wait |= state.divergent && matches!(inst, Inst::Barrier | Inst::Warp { .. });
            let mut varies = match *inst {
                Inst::Compute { .. } => false,
                Inst::Builtin { builtin, .. } => matches!(builtin, Builtin::LocalId(_) | Builtin::LocalIndex),
                Inst::Load { address, .. } => !matches!(self.survey.memory(address.space), Memory::Constant(_)),
                _ => true,
            };
            inst.for_each_read(|reg| varies |= state.varies(reg.index()));
            if let Some(dst) = inst.dst() {
                state.assign(dst.index(), varies);
            }
        }
        if matches!(self.graph.edges[node], Edges::Many(_)) {
            state.assign(self.next, self.end_varies(node, state));
        }
    }

    fn end_varies(&self, node: usize, state: &State) -> bool {
        let mut varies = false;
        self.graph.nodes[node].for_each_final_read(|reg| varies |= state.varies(reg.index()));
        varies
    }
}

/// Pairs a compound statement's exits with whether control is divergent after it.
fn finish(exits: Exits, divergent_inside: bool) -> (Exits, bool) {
    let divergent = exits.onward.as_ref().map_or(divergent_inside, |state| state.divergent);
    (exits, divergent)
}
