//! `opscope ptx fields` for people: each instruction, with a line for each of its parts.

use opscope_core::ptx::Fields;
use std::io::{self, Write};

/// Longer operands push their own line out, rather than all lines.
const WIDEST_COLUMN: usize = 28;

pub fn write(out: &mut dyn Write, fields: &Fields) -> io::Result<()> {
    let module = &fields.checked.module;
    let on_one_line = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    for (index, line, state) in fields.states() {
        writeln!(out, "{line}: {}", on_one_line(&fields.text[module.instructions[index].span.range()]))?;
        if let Some(state) = state {
            writeln!(out, "    {}  ({})", state.signature, state.requirement)?;
            let parts = state.parts(fields.text, module, index);
            let width = parts.iter().map(|part| part.text.len()).max().unwrap_or(0).min(WIDEST_COLUMN);
            for part in parts {
                writeln!(out, "    {:width$}  {:12}  {}", on_one_line(&part.text), part.label, part.meaning)?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
