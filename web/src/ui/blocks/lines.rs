//! Generated code that lights up with its source.

use super::Wiring;
use opscope_core::source::{Action, FileId, Span};
use yew::prelude::*;

pub fn view(lines: &[(String, Option<Span>)], wiring: &Wiring) -> Html {
    let run = |(text, span): &(String, Option<Span>)| {
        let is_lit = span.zip(wiring.lit).is_some_and(|(span, lit)| span.overlaps(lit));
        let onclick = span.map(|span| wiring.act(&Action::Reveal(FileId::MAIN, span)));
        html! { <span class={is_lit.then_some("lit")} onmouseenter={wiring.light(*span)} {onclick}>{text}</span> }
    };
    html! {
        <div class="code lines">
            <pre tabindex="0" onmouseleave={wiring.light(None)}>{for lines.iter().map(run)}</pre>
            {wiring.copy_button(lines.iter().map(|(text, _)| text.as_str()).collect())}
        </div>
    }
}
