//! The searchable opcode reference, and the sentences that hover help shares with it.

use crate::{
    analysis::{Block, Cell, Control, ControlKind, Table, TableRow, Tone},
    tgsi::{Dialect, Entry, Family, Opcode, Vocabulary},
};
use alloc::{format, string::String, vec, vec::Vec};

/// A family's heading, and what holds for all its opcodes.
fn describe(family: Family) -> (&'static str, &'static str) {
    match family {
        Family::Float => ("Floats", ""),
        Family::Conversion => ("Conversions", ""),
        Family::Integer => ("Integers and bits", ""),
        Family::Double => ("Doubles", "A register holds two doubles, in `xy` and `zw`."),
        Family::Int64 => ("64-bit integers", "A register holds two 64-bit integers, in `xy` and `zw`."),
        Family::Fragment => ("Fragment shaders", ""),
        Family::Geometry => ("Geometry shaders", ""),
        Family::Flow => ("Control flow", ""),
        Family::Texture => ("Textures", ""),
        Family::Sample => ("Sampler views", ""),
        Family::Query => ("Queries", ""),
        Family::Memory => ("Memory", ""),
        Family::Atomic => ("Atomics", "The update is indivisible, and the result is the old value."),
        Family::Subgroup => ("Subgroups", ""),
    }
}

/// Such as `MAD dst, a, b, c`.
pub fn signature(opcode: Opcode) -> String {
    let shape = opcode.shape();
    let destinations = ["dst", "dst2"].into_iter().take(shape.destinations.into());
    let sources = ["a", "b", "c", "d", "e"].into_iter().take(shape.sources.into());
    let operands: Vec<_> = destinations.chain(sources).chain(opcode.has_target().then_some("target")).collect();
    let (space, label) = (if operands.is_empty() { "" } else { " " }, opcode.takes_label() && opcode != Opcode::Bgnsub);
    format!("{opcode}{space}{}{}", operands.join(", "), if label { " :label" } else { "" })
}

pub fn meaning(opcode: Opcode) -> String {
    format!("{} {}", opcode.entry().help, describe(opcode.shape().family).1).trim_end().into()
}

/// A sentence on a name's number in each dialect, the given one first.
pub fn numbers(entry: &Entry, first: Dialect) -> String {
    let dialects = [first].into_iter().chain(Dialect::ALL.into_iter().filter(|&other| other != first));
    let numbers =
        dialects.map(|it| entry.number(it).map_or(format!("none in `{it}`"), |number| format!("{number} in `{it}`")));
    format!("Its number is {}.", numbers.collect::<Vec<_>>().join(", "))
}

pub fn opcodes(search: &str, dialect: Dialect) -> Vec<Block> {
    let kind = ControlKind::Text("a name, a number or a word, such as dot product".into());
    let mut blocks =
        vec![Block::Form(vec![Control { key: "opcode".into(), label: "Search".into(), value: search.into(), kind }])];
    let search = search.to_ascii_lowercase();
    let is_wanted = |opcode: &&Opcode| {
        let text =
            format!("{opcode} {} {}", opcode.entry().help, describe(opcode.shape().family).0).to_ascii_lowercase();
        search
            .split_whitespace()
            .all(|word| word.parse().map_or(text.contains(word), |it| opcode.number(dialect) == Some(it)))
    };
    let found: Vec<Opcode> = Opcode::ALL.iter().filter(is_wanted).copied().collect();
    for family in found.chunk_by(|a, b| a.shape().family == b.shape().family) {
        let rows = family.iter().map(|&opcode| {
            let numbers =
                Dialect::ALL.map(|it| Cell::Code(opcode.number(it).map_or("–".into(), |number| format!("{number}"))));
            let cells =
                [Cell::Code(signature(opcode)), Cell::Text(opcode.entry().help.into())].into_iter().chain(numbers);
            let tone = if opcode.number(dialect).is_some() { Tone::Plain } else { Tone::Muted };
            TableRow { cells: cells.collect(), span: None, tone }
        });
        let (heading, note) = describe(family[0].shape().family);
        blocks.push(Block::Heading(heading.into()));
        blocks.extend((!note.is_empty()).then(|| Block::Text(note.into())));
        blocks.push(Block::Table(Table::new(&["Opcode", "What it does", "mesa", "mesa-11", "virgl"], rows)));
    }
    if found.is_empty() {
        blocks.push(Block::Text("No opcode matches.".into()));
    }
    blocks
}
