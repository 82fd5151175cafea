//! The bar at the top: languages, examples, recent texts and sharing.

use crate::{
    drafts::{self, Draft},
    examples::{self, Example},
};
use opscope_core::languages::LanguageId;
use opscope_web::ui::menu::Menu;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub enum Choice {
    Language(LanguageId),
    Example(Example),
    Blank,
    Draft(Draft),
    Share,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub language: LanguageId,
    pub on_choice: Callback<Choice>,
}

#[component]
pub fn Header(Props { language, on_choice }: &Props) -> Html {
    let examples = use_state(Vec::new);
    let found = examples.clone();
    use_effect_with(*language, move |&language| spawn_local(async move { found.set(examples::list(language).await) }));

    let drafts = use_state(Vec::new);
    let found = drafts.setter();
    let list_drafts = move |()| {
        let found = found.clone();
        spawn_local(async move { found.set(drafts::list().await.unwrap_or_default()) });
    };

    let language_button = |id: LanguageId| {
        let onclick = on_choice.reform(move |_| Choice::Language(id));
        html! { <button aria-pressed={(id == *language).to_string()} {onclick}>{id.title()}</button> }
    };
    let example_button = |example: &Example| {
        let chosen = example.clone();
        html! { <button onclick={on_choice.reform(move |_| Choice::Example(chosen.clone()))}>{&example.title}</button> }
    };
    let draft_button = |draft: &Draft| {
        let chosen = draft.clone();
        let saved = js_sys::Date::new(&draft.saved.into()).to_locale_string("default", &Default::default());
        html! {
            <button onclick={on_choice.reform(move |_| Choice::Draft(chosen.clone()))}>
                <small>{format!("{}, {}", draft.language.title(), String::from(saved))}</small>
                <code>{&draft.preview}</code>
            </button>
        }
    };
    let edited: Vec<_> = drafts.iter().filter(|draft| draft.edited).map(draft_button).collect();
    html! {
        <header>
            <h1><img src={opscope_web::fetch::url("icon.svg")} alt="" width="22" height="22" />{"opscope"}</h1>
            <nav class="languages" aria-label="Language">{for LanguageId::ALL.map(language_button)}</nav>
            <div class="actions">
                <a class="quiet" href="learn.html">{"Learn"}</a>
                <Menu title="Examples">
                    {for examples.iter().map(example_button)}
                    <button class="apart" onclick={on_choice.reform(|_| Choice::Blank)}>{"Empty text"}</button>
                </Menu>
                <Menu title="Recent" on_open={list_drafts}>
                    if edited.is_empty() { <p>{"What you type is kept here, in this browser."}</p> }
                    {for edited}
                </Menu>
                <button class="primary" data-testid="share" onclick={on_choice.reform(|_| Choice::Share)}>{"Share"}</button>
            </div>
        </header>
    }
}
