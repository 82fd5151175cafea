//! Inputs whose values live in a worker.

use super::Intent;
use opscope_core::{
    analysis::{Control, ControlKind},
    source::Action,
};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[wasm_bindgen(js_name = fileAsSetting)]
    async fn file_as_setting(input: &HtmlInputElement) -> JsValue;

    #[wasm_bindgen(js_name = followNumber)]
    fn follow_number(field: &Element, min: &str, max: &str, step: &str, value: &str);
}

/// Each control sets its key.
pub fn controls(controls: &[Control], on_intent: &Callback<Intent>) -> Html {
    let view = |control: &Control| {
        let key = control.key.clone();
        let on_value = on_intent.reform(move |value: String| Intent::Act(Action::set(&key, value)));
        html! {
            <label key={format!("{} {}", control.key, control.label)}>
                <span>{&control.label}</span>
                <Input name={control.key.clone()} kind={control.kind.clone()} value={control.value.clone()} {on_value} />
            </label>
        }
    };
    controls.iter().map(view).collect()
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: AttrValue,
    /// For an input that no `<label>` holds.
    #[prop_or_default]
    pub label: Option<AttrValue>,
    pub kind: ControlKind,
    pub value: String,
    pub on_value: Callback<String>,
}

#[component]
pub fn Input(Props { name, label, kind, value, on_value }: &Props) -> Html {
    let node = use_node_ref();
    let (shown, shown_kind, wanted) = (node.clone(), kind.clone(), value.clone());
    use_effect(move || shown.cast().into_iter().for_each(|element| show(element, &shown_kind, &wanted)));
    let oninput = on_value.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    match kind {
        ControlKind::Slider(_) => html! {
            <>
                <input ref={node} {name} aria-label={label} oninput={&oninput} autocomplete="off" />
                <input type="range" aria-label={name} {oninput} />
            </>
        },
        ControlKind::File | ControlKind::Image => {
            let on_value = on_value.clone();
            let onchange = move |event: Event| {
                let on_value = on_value.clone();
                wasm_bindgen_futures::spawn_local(async move {
                    let setting = file_as_setting(&event.target_unchecked_into()).await;
                    setting.as_string().into_iter().for_each(|setting| on_value.emit(setting));
                });
            };
            html! { <input type="file" accept={(*kind == ControlKind::Image).then_some("image/*")} {onchange} /> }
        }
        ControlKind::Text(hint) => {
            html! {
                <input ref={node} {name} aria-label={label} placeholder={hint.clone()} {oninput}
                    spellcheck="false" autocomplete="off" autocapitalize="off" />
            }
        }
        ControlKind::Toggle => {
            let checked = |event: Event| event.target_unchecked_into::<HtmlInputElement>().checked().to_string();
            html! {
                <input ref={node} {name} aria-label={label} type="checkbox" checked={value == "true"}
                    onchange={on_value.reform(checked)} />
            }
        }
        ControlKind::Select(options) => {
            let onchange = on_value.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
            html! {
                <select ref={node} {name} aria-label={label} {onchange}>
                    {for options.iter().map(|option| html! { <option value={option.id.clone()}>{&option.title}</option> })}
                </select>
            }
        }
    }
}

/// The worker's value lags behind typing, so it is not written into a field that has the focus.
fn show(element: Element, kind: &ControlKind, value: &str) {
    if let ControlKind::Slider([min, max, step]) = kind {
        follow_number(&element, min, max, step, value);
    }
    if let Some(select) = element.dyn_ref::<HtmlSelectElement>() {
        select.set_value(value);
    } else if gloo::utils::document().active_element().as_ref() != Some(&element) {
        element.unchecked_into::<HtmlInputElement>().set_value(value);
    }
}
