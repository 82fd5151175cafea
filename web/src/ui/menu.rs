//! A button that drops down a list of buttons.

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, Node};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    #[prop_or_default]
    pub on_open: Callback<()>,
    pub children: Html,
}

#[component]
pub fn Menu(props: &Props) -> Html {
    let open = use_state_eq(|| false);
    let (menu, button) = (use_node_ref(), use_node_ref());

    let (is_open, within) = (open.clone(), menu.clone());
    use_effect_with(*open, move |&listening| {
        let close_if_outside = move |event: &Event| {
            let target = event.target().and_then(|target| target.dyn_into::<Node>().ok());
            if !within.get().is_some_and(|menu| menu.contains(target.as_ref())) {
                is_open.set(false);
            }
        };
        let listen = |kind| EventListener::new(&gloo::utils::document(), kind, close_if_outside.clone());
        let listeners = listening.then(|| ["pointerdown", "focusin"].map(listen));
        move || drop(listeners)
    });

    let (is_open, opener) = (open.clone(), button.clone());
    let close = Callback::from(move |()| {
        is_open.set(false);
        let _ = opener.cast::<HtmlElement>().map(|button| button.focus());
    });
    let (is_open, on_open) = (open.clone(), props.on_open.clone());
    let toggle = move |_| {
        if !*is_open {
            on_open.emit(());
        }
        is_open.set(!*is_open);
    };
    let escape = close.filter_reform(|event: KeyboardEvent| (event.key() == "Escape").then_some(()));
    html! {
        <div class="menu" ref={menu} onkeydown={move |event| { escape.emit(event); }}>
            <button ref={button} aria-expanded={open.to_string()} onclick={toggle}>{&props.title}</button>
            if *open {
                <div class="menu-list" onclick={close.reform(drop)}>{props.children.clone()}</div>
            }
        </div>
    }
}
