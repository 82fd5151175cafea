//! The kernel's blocks as the writer sees them: whole, or cut at each place where invocations wait for each other.

use super::{limits::MAX_EARLY_EXITS, structure::Edges};
use crate::{kernel::ir::*, source::Span};
use alloc::{vec, vec::Vec};

pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    /// By node.
    pub edges: Vec<Edges>,
    /// Node 0, and each node that an invocation goes on at after waiting.
    pub entries: Vec<usize>,
}

pub(super) struct Node<'a> {
    /// The source instruction that is under way at the start.
    pub span: Span,
    /// In a cut graph, only the first can be a warp instruction, and its lanes have been waited for.
    pub insts: &'a [Inst],
    pub end: End<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum End<'a> {
    Kernel(&'a Terminator),
    /// Waits for what a barrier or a warp instruction needs, or else for earlier lanes, and goes on at a node.
    Wait(Option<&'a Inst>, usize),
}

impl<'a> Graph<'a> {
    pub(super) fn whole(kernel: &'a Kernel) -> Self {
        let node = |block: &'a Block| Node { span: block.span, insts: &block.insts, end: End::Kernel(&block.end) };
        let edges = kernel.blocks.iter().map(|block| edges(&block.end, BlockId::index)).collect();
        Self { nodes: kernel.blocks.iter().map(node).collect(), edges, entries: vec![0] }.with_few_exits()
    }

    /// Nodes keep the order of their blocks, which is the order that a warp's lanes run in.
    pub(super) fn cut(kernel: &'a Kernel) -> Self {
        let waits = |inst: &Inst| matches!(inst, Inst::Barrier | Inst::Warp { .. });
        let pauses = pauses(kernel);
        let (mut first_node, mut pause_node) = (vec![0], vec![None; kernel.blocks.len()]);
        for (index, block) in kernel.blocks.iter().enumerate() {
            let first_pause = first_node[index] + 1 + block.insts.iter().filter(|inst| waits(inst)).count();
            pauses[index].iter().zip(first_pause..).for_each(|(&header, node)| pause_node[header] = Some(node));
            first_node.push(first_pause + pauses[index].len());
        }
        let mut graph = Self { nodes: Vec::new(), edges: Vec::new(), entries: vec![0] };
        for (from, block) in kernel.blocks.iter().enumerate() {
            let (mut start, mut start_span, mut span) = (0, block.span, block.span);
            for (index, inst) in block.insts.iter().enumerate() {
                if let Inst::Source(next) = *inst {
                    span = next;
                } else if waits(inst) {
                    graph.push_wait(start_span, &block.insts[start..index], Some(inst), graph.nodes.len() + 1);
                    (start, start_span) = (index + usize::from(*inst == Inst::Barrier), span);
                }
            }
            graph.nodes.push(Node { span: start_span, insts: &block.insts[start..], end: End::Kernel(&block.end) });
            let node = |to: usize| pause_node[to].filter(|_| to <= from).unwrap_or(first_node[to]);
            graph.edges.push(edges(&block.end, |to| node(to.index())));
            pauses[from].iter().for_each(|&header| graph.push_wait(span, &[], None, first_node[header]));
        }
        graph.entries.sort_unstable();
        graph.entries.dedup();
        graph.with_few_exits()
    }

    fn with_few_exits(mut self) -> Self {
        let exits: Vec<&mut Edges> = self.edges.iter_mut().filter(|edges| matches!(edges, Edges::None)).collect();
        if exits.len() > MAX_EARLY_EXITS {
            exits.into_iter().for_each(|exit| *exit = Edges::One(self.nodes.len()));
            self.nodes.push(Node { span: Span::default(), insts: &[], end: End::Kernel(&Terminator::Exit) });
            self.edges.push(Edges::None);
        }
        self
    }

    fn push_wait(&mut self, span: Span, insts: &'a [Inst], reason: Option<&'a Inst>, resume: usize) {
        self.nodes.push(Node { span, insts, end: End::Wait(reason, resume) });
        self.edges.push(Edges::None);
        self.entries.push(resume);
    }
}

impl Node<'_> {
    /// Visits each register that the end reads.
    pub(super) fn for_each_final_read(&self, visit: impl FnMut(Reg)) {
        match self.end {
            End::Kernel(end) => end.operand().and_then(Value::reg).into_iter().for_each(visit),
            End::Wait(Some(inst), _) => inst.for_each_read(visit),
            End::Wait(None, _) => {}
        }
    }

    /// The source instruction that does its first work.
    pub(super) fn first_span(&self) -> Span {
        if let Some(Inst::Source(span)) = self.insts.first() { *span } else { self.span }
    }
}

/// For each block, the headers of the loops that end with it and have a warp instruction without members, inner loops
/// first. A lane pauses there before each turn, or it would run that instruction without the lanes behind it.
fn pauses(kernel: &Kernel) -> Vec<Vec<usize>> {
    let mut pauses = vec![Vec::new(); kernel.blocks.len()];
    let mut next_in_step = usize::MAX;
    for (header, end) in kernel.loop_ends().into_iter().enumerate().rev() {
        if kernel.blocks[header].insts.iter().any(|inst| matches!(inst, Inst::Warp { members: None, .. })) {
            next_in_step = header;
        }
        if let Some(end) = end.filter(|&end| next_in_step <= end) {
            pauses[end].push(header);
        }
    }
    pauses
}

fn edges(end: &Terminator, node: impl Fn(BlockId) -> usize) -> Edges {
    match *end {
        Terminator::Jump(target) => Edges::One(node(target)),
        Terminator::Branch { then, otherwise, .. } => Edges::Two(node(then), node(otherwise)),
        Terminator::Switch { .. } => Edges::Many(end.successors().map(node).collect()),
        Terminator::Exit | Terminator::Trap(_) => Edges::None,
    }
}
