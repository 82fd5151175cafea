//! A language's own tables.

use super::{Wiring, prose, table_of, tone_class};
use opscope_core::analysis::{Cell, Table, TableRow};
use yew::prelude::*;

pub fn view(table: &Table, wiring: &Wiring) -> Html {
    let cell = |cell: &Cell| match cell {
        Cell::Text(text) => html! { <td>{prose(text)}</td> },
        Cell::Code(code) => html! { <td class="mono">{code}</td> },
        Cell::Link(code, action) => {
            html! { <td class="mono"><button class="link" onclick={wiring.act(action)}>{code}</button></td> }
        }
    };
    let row = |row: &TableRow| {
        let class = classes!(tone_class(row.tone), wiring.lit_class(row.span));
        html! { <tr {class} onmouseenter={wiring.light(row.span)}>{for row.cells.iter().map(cell)}</tr> }
    };
    table_of(table.columns.iter().map(String::as_str), table.rows.iter().map(row).collect(), wiring.light(None))
}
