//! A line of code cut into labelled parts.

use super::{Wiring, hue_class, prose, table_of};
use opscope_core::analysis::Part;
use yew::prelude::*;

pub fn view(parts: &[Part], wiring: &Wiring) -> Html {
    let class = |index, part: &Part| {
        classes!(hue_class(index), part.span.is_none().then_some("implied"), wiring.lit_class(part.span))
    };
    let chip = |(index, part): (usize, &Part)| {
        html! {
            <div class={class(index, part)} onmouseenter={wiring.light(part.span)}>
                <code>{&part.text}</code><small>{&part.label}</small>
            </div>
        }
    };
    let row = |(index, part): (usize, &Part)| {
        html! {
            <tr class={class(index, part)} onmouseenter={wiring.light(part.span)}>
                <td class="mono swatch">{&part.text}</td><td>{&part.label}</td><td>{prose(&part.meaning)}</td>
            </tr>
        }
    };
    html! {
        <>
            <div class="parts" aria-hidden="true" onmouseleave={wiring.light(None)}>{for parts.iter().enumerate().map(chip)}</div>
            {table_of(["Part", "Role", "Meaning"], parts.iter().enumerate().map(row).collect(), wiring.light(None))}
        </>
    }
}
