//! A row, a switch or tiles of buttons.

use super::{Wiring, tone_class};
use opscope_core::analysis::{Arrangement, Button, Buttons};
use yew::prelude::*;

pub fn view(group: &Buttons, wiring: &Wiring) -> Html {
    let class = match group.arrangement {
        Arrangement::Row => "buttons",
        Arrangement::Switch => "switch",
        Arrangement::Tiles => "tiles",
    };
    let button = |button: &Button| {
        html! {
            <button class={tone_class(button.tone)} title={button.hint.clone()} onclick={wiring.act(&button.action)}
                aria-keyshortcuts={button.shortcut.clone()} aria-pressed={button.pressed.map(|is| is.to_string())}>
                {&button.title}
                if let Some(detail) = &button.detail { <small>{detail}</small> }
            </button>
        }
    };
    html! { <div {class} role="group" aria-label={group.label.clone()}>{for group.buttons.iter().map(button)}</div> }
}
