//! The analysis model's rows and blocks as plain text, for any language.

use opscope_core::{
    analysis::{Block, Cell, Document, Row},
    bits::{Diagram, DiagramField},
};
use std::{
    io::{self, Write},
    ops::Range,
};

/// Rows are fetched this many at a time, so that a long listing is never whole in memory.
const BATCH: u32 = 1024;

pub fn each_row(document: &dyn Document, range: Range<u32>) -> impl Iterator<Item = Row> {
    let end = range.end;
    range.step_by(BATCH as usize).flat_map(move |start| document.rows(start..end.min(start.saturating_add(BATCH))))
}

/// One line for each row, and one under it for its fields if they are wanted.
pub fn rows(out: &mut dyn Write, document: &dyn Document, range: Range<u32>, with_fields: bool) -> io::Result<()> {
    let margin = range.end.to_string().len();
    for (at, row) in each_row(document, range).enumerate() {
        let gap = if at == 0 || row.continues || row.diagram.is_none() { "" } else { "\n" };
        let line = format!("{:>margin$}  {}  {:<13}  {}", row.number, row.code, row.kind, row.text);
        writeln!(out, "{gap}{}", line.trim_end())?;
        if let Some(diagram) = row.diagram.as_ref().filter(|_| with_fields) {
            let shown = diagram.fields.iter().filter(|field| !field.padding || diagram.raw(field) != Some(0));
            let fields: Vec<_> = shown.map(|field| format!("{}={}", field.name, value(diagram, field))).collect();
            writeln!(out, "{:1$}{2}", "", margin + row.code.len() + 6, fields.join(" "))?;
        }
    }
    Ok(())
}

fn bits(diagram: &Diagram, field: &DiagramField) -> String {
    diagram.bits_of(field).iter().rev().map(|bit| bit.symbol()).collect()
}

/// Such as `1(MOV)`. A single bit says it all.
fn value(diagram: &Diagram, field: &DiagramField) -> String {
    let raw = diagram.raw(field).map_or_else(|| bits(diagram, field), |raw| raw.to_string());
    if field.value.is_empty() || field.width == 1 { raw } else { format!("{raw}({})", field.value) }
}

/// Blocks with a blank line before each. Those that only take input are left out.
pub fn blocks(out: &mut dyn Write, blocks: &[Block]) -> io::Result<()> {
    for block in blocks {
        let lines: Vec<Vec<String>> = match block {
            Block::Heading(text) | Block::Text(text) | Block::Notice(_, text) | Block::Code(text) => {
                vec![vec![text.clone()]]
            }
            Block::Diagram(diagram) => diagram.fields.iter().rev().map(|field| field_line(diagram, field)).collect(),
            Block::Parts(parts) => {
                parts.iter().map(|it| vec![it.text.clone(), it.label.clone(), it.meaning.clone()]).collect()
            }
            Block::Table(table) => {
                let text = |(Cell::Text(text) | Cell::Code(text) | Cell::Link(text, _)): &Cell| text.clone();
                let rows = table.rows.iter().map(|row| row.cells.iter().map(text).collect());
                [table.columns.clone()].into_iter().chain(rows).collect()
            }
            Block::Graph(graph) => {
                let title = |node: u32| graph.nodes[node as usize].title.clone();
                graph
                    .edges
                    .iter()
                    .map(|edge| vec![title(edge.from), "->".into(), title(edge.to), edge.label.clone()])
                    .collect()
            }
            Block::Form(_) | Block::Button(..) | Block::Buttons(_) | Block::Image(_) | Block::Lines(_) => continue,
        };
        writeln!(out)?;
        columns(out, &lines)?;
    }
    Ok(())
}

fn field_line(diagram: &Diagram, field: &DiagramField) -> Vec<String> {
    let (lsb, msb) = (field.lsb, field.lsb + field.width - 1);
    let place = if msb == lsb { lsb.to_string() } else { format!("{msb}:{lsb}") };
    vec![place, field.name.clone(), bits(diagram, field), value(diagram, field), field.meaning.clone()]
}

fn columns(out: &mut dyn Write, lines: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| lines.iter().filter_map(|line| line.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    lines.iter().try_for_each(|line| {
        let padded =
            line.iter().zip(&widths).map(|(cell, &width)| cell.clone() + &" ".repeat(width - cell.chars().count() + 2));
        writeln!(out, "{}", padded.collect::<String>().trim_end())
    })
}
