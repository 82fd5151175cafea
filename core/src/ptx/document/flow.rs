//! The control-flow graph of one function.

use super::{counted, module::View};
use crate::{
    analysis::{Block, Edge, Graph, Node},
    ptx::syntax::{Body, Instruction, LabelId, LabelKind, Module, Name, Operand},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec,
    vec::Vec,
};

const MOST_BLOCKS: usize = 120;

/// The graph of the function that holds the instruction in `row`.
pub(super) fn tab(view: &View, row: u32) -> Vec<Block> {
    let module = &view.checked.module;
    let function =
        module.instructions.get(row as usize).and_then(|instruction| view.function_near(instruction.span.start));
    let Some((function, body)) = function.and_then(|function| Some((function, function.body?))) else {
        return vec![Block::Text("There are no instructions to draw.".into())];
    };
    let starts = block_starts(module, body);
    let first = starts
        .partition_point(|&start| start <= row)
        .saturating_sub(MOST_BLOCKS / 2)
        .min(starts.len().saturating_sub(MOST_BLOCKS));
    let shown = first..starts.len().min(first + MOST_BLOCKS);
    let code_labels = module[body.labels]
        .iter()
        .rev()
        .filter_map(|label| if let LabelKind::Code(at) = label.kind { Some((at, label.name)) } else { None });
    let labels: BTreeMap<_, _> = code_labels.collect();
    let mut graph = Graph::default();
    for block in shown.clone() {
        let (start, end) = (starts[block], starts.get(block + 1).copied().unwrap_or(body.instructions.end));
        let (head, last) = (module.instructions[start as usize].span, &module.instructions[end as usize - 1]);
        let title = labels.get(&start).map_or_else(
            || if block == 0 { "start".into() } else { format!("line {}", view.line(head)) },
            |&name| view.condensed(name),
        );
        let ending = if leaves(module, last) { format!(", then {}", module.opcode(last)) } else { String::new() };
        let text = counted((end - start) as usize - usize::from(!ending.is_empty()), "instruction") + &ending;
        graph.nodes.push(Node { title, text, span: view.outer(head.to(last.span)) });
        let mut connect = |target: u32, label: String| {
            let to = starts.binary_search(&target).ok().filter(|to| shown.contains(to));
            graph.edges.extend(to.map(|to| Edge { from: (block - first) as u32, to: (to - first) as u32, label }));
        };
        let condition = last
            .guard
            .map(|guard| format!("{}{}", if guard.is_negated { "!" } else { "" }, view.condensed(guard.span)));
        let targets = labels_in(&module[last.operands]).flat_map(|label| targets(module, label));
        let targets: Vec<_> = targets.take(MOST_BLOCKS).collect();
        for (case, &target) in targets.iter().enumerate() {
            connect(target, if targets.len() > 1 { format!("{case}") } else { condition.clone().unwrap_or_default() });
        }
        if last.guard.is_some() || !leaves(module, last) {
            connect(end, String::new());
        }
    }
    let name = if module.is_excerpt { "The excerpt".into() } else { format!("`{}`", view.condensed(function.name)) };
    let cut = if shown.len() < starts.len() {
        format!("; these are the {MOST_BLOCKS} around the cursor")
    } else {
        String::new()
    };
    vec![Block::Text(format!("{name} has {}{cut}.", counted(starts.len(), "basic block"))), Block::Graph(graph)]
}

/// Whether control does not go on to the next instruction, where this one runs.
fn leaves(module: &Module, instruction: &Instruction) -> bool {
    matches!(module.opcode(instruction), "bra" | "brx" | "ret" | "exit" | "trap")
}

fn labels_in(operands: &[Operand]) -> impl Iterator<Item = LabelId> {
    operands.iter().filter_map(|operand| if let Some(Name::Label(id)) = operand.kind.name() { Some(id) } else { None })
}

/// The instruction that a label marks, or those of the labels that it lists.
fn targets(module: &Module, label: LabelId) -> impl Iterator<Item = u32> {
    let listed = if let LabelKind::BranchTargets(list) = module[label].kind { &module[list] } else { &[] };
    let all = [label].into_iter().chain(labels_in(listed));
    all.filter_map(|label| if let LabelKind::Code(at) = module[label].kind { Some(at) } else { None })
}

/// The first instruction of each basic block, in order.
fn block_starts(module: &Module, body: Body) -> Vec<u32> {
    // Many branches can share one long list of targets, which is read once.
    let (mut starts, mut labels) = (vec![body.instructions.start], BTreeSet::new());
    for (instruction, next) in module[body.instructions].iter().zip(body.instructions.start + 1..) {
        if leaves(module, instruction) {
            starts.push(next);
            labels.extend(labels_in(&module[instruction.operands]));
        }
    }
    starts.extend(labels.into_iter().flat_map(|label| targets(module, label)));
    starts.retain(|&start| start < body.instructions.end);
    starts.sort_unstable();
    starts.dedup();
    starts
}
