//! The list of kernels and functions, with the registers and memory that each declares.

use super::{MOST_ROWS, module::View};
use crate::{
    analysis::{Block, Cell, Table, TableRow},
    ptx::{
        Space, Type,
        syntax::{Function, FunctionId, Module, Usage, Variable},
    },
    source::{Action, FileId},
};
use alloc::{
    collections::BTreeMap,
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};

pub(super) fn tab(view: &View) -> Vec<Block> {
    let module = &view.checked.module;
    let ids = (0..module.functions.len() as u32).map(FunctionId);
    let mut defined: Vec<_> = ids.filter(|&id| module[id].body.is_some() && !module.is_excerpt).collect();
    if defined.is_empty() {
        return vec![Block::Text("There is no `.entry` or `.func` with a body.".into())];
    }
    defined.sort_by_key(|&id| !module[id].is_kernel);
    let columns = ["Name", "Kind", "Parameters", "Instructions", "Registers", "Shared memory", "Local memory"];
    let mut blocks = vec![Block::Table(Table::new(&columns, defined.iter().take(MOST_ROWS).map(|&id| row(view, id))))];
    blocks.extend(
        (defined.len() > MOST_ROWS)
            .then(|| Block::Text(format!("These are the first {MOST_ROWS} of {}.", defined.len()))),
    );
    let note =
        "Registers are as declared; ptxas maps them to far fewer. Memory includes that of the functions it calls.";
    blocks.push(Block::Text(note.into()));
    blocks
}

fn row(view: &View, id: FunctionId) -> TableRow {
    let module = &view.checked.module;
    let (function, usage) = (&module[id], Usage::of(module, id));
    let used = || usage.variables.iter().map(|symbol| &module[symbol.variable]);
    let name = view.outer(function.name);
    let cells = [
        Cell::Link(view.condensed(function.name), Action::Reveal(FileId::MAIN, name)),
        Cell::Text(if function.is_kernel { "kernel" } else { "function" }.into()),
        Cell::Text(function.prototype.parameters.range().len().to_string()),
        Cell::Text(module.code(id).len().to_string()),
        Cell::Text(registers(module, function)),
        Cell::Text(memory(used(), Space::Shared)),
        Cell::Text(memory(used(), Space::Local)),
    ];
    TableRow { span: Some(name), ..TableRow::new(cells) }
}

fn registers(module: &Module, function: &Function) -> String {
    let mut counts = BTreeMap::<Type, u64>::new();
    for variable in function.body.iter().flat_map(|body| &module[body.variables]).filter(|one| one.space == Space::Reg)
    {
        *counts.entry(variable.ty).or_default() += u64::from(variable.count.unwrap_or(1)) * u64::from(variable.lanes);
    }
    let counts: Vec<_> = counts.iter().map(|(ty, count)| format!("{count} `{ty}`")).collect();
    if counts.is_empty() { "none".into() } else { counts.join(", ") }
}

fn memory<'a>(variables: impl Iterator<Item = &'a Variable>, space: Space) -> String {
    let (open, sized): (Vec<_>, Vec<_>) =
        variables.filter(|one| one.space == space).partition(|one| one.dimensions.first() == Some(&0));
    match (Variable::total_bytes(sized), open.is_empty()) {
        (0, true) => "none".into(),
        (0, false) => "given at launch".into(),
        (bytes, true) => format!("{bytes} bytes"),
        (bytes, false) => format!("{bytes} bytes, and more given at launch"),
    }
}
