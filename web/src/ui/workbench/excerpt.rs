//! A dialog that shows a place in an included file.

use crate::analysis::Excerpt;
use std::rc::Rc;
use web_sys::{HtmlDialogElement, HtmlElement};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub excerpt: Rc<Excerpt>,
    pub on_close: Callback<Event>,
}

#[component]
pub fn ExcerptDialog(Props { excerpt, on_close }: &Props) -> Html {
    let (dialog, lines, mark) = (use_node_ref(), use_node_ref(), use_node_ref());
    use_effect_with((dialog.clone(), lines.clone(), mark.clone()), |(dialog, lines, mark)| {
        let _ = dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
        if let (Some(lines), Some(mark)) = (lines.cast::<HtmlElement>(), mark.cast::<HtmlElement>()) {
            lines.set_scroll_top(mark.offset_top() - lines.client_height() / 3);
        }
    });
    html! {
        <dialog ref={dialog} class="excerpt" aria-label={excerpt.place.clone()} onclose={on_close}>
            <form method="dialog" class="bar"><code>{&excerpt.place}</code><button class="push">{"Close"}</button></form>
            <pre ref={lines} tabindex="0">{&excerpt.before}<mark ref={mark}>{&excerpt.marked}</mark>{&excerpt.after}</pre>
        </dialog>
    }
}
