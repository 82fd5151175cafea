//! Draws the [`Block`]s that a language builds its views from.

mod buttons;
mod controls;
mod diagram;
mod graph;
mod image;
mod lines;
mod parts;
mod table;

pub use controls::{Input, controls};
pub use diagram::{DiagramView, strip};
pub use image::ImageView;

use opscope_core::{
    analysis::{Block, Tone},
    source::{Action, Span},
};
use std::rc::Rc;
use yew::prelude::*;

/// What the user does in a view.
pub enum Intent {
    /// Points at something with this source, or at nothing.
    Light(Option<Span>),
    Act(Action),
    /// Gives the inspected word a new value.
    SetWord(u64),
    Copy(String),
}

/// Ties a view to the source.
#[derive(Clone, PartialEq)]
pub struct Wiring {
    /// Whatever has this source is lit.
    pub lit: Option<Span>,
    pub on_intent: Callback<Intent>,
}

impl Wiring {
    pub fn lit_class(&self, span: Option<Span>) -> Option<&'static str> {
        (span.is_some() && span == self.lit).then_some("lit")
    }

    pub fn light<E>(&self, span: Option<Span>) -> Callback<E> {
        self.on_intent.reform(move |_| Intent::Light(span))
    }

    pub fn act<E>(&self, action: &Action) -> Callback<E> {
        let action = action.clone();
        self.on_intent.reform(move |_| Intent::Act(action.clone()))
    }

    fn copy_button(&self, text: String) -> Html {
        html! { <button onclick={self.on_intent.reform(move |_| Intent::Copy(text.clone()))}>{"Copy"}</button> }
    }
}

/// Blocks keep their keys as a view changes, so whatever has the keyboard's focus keeps it.
pub fn blocks(blocks: &[Rc<Block>], wiring: &Wiring) -> Html {
    let mut counts = [0; 5];
    let view = |block: &Rc<Block>| {
        let kind = match **block {
            Block::Form(_) => 0,
            Block::Buttons(_) => 1,
            Block::Image(_) => 2,
            Block::Table(_) => 3,
            _ => 4,
        };
        counts[kind] += counts.len();
        let key = counts[kind] + kind;
        html! { <BlockView {key} block={block.clone()} wiring={wiring.clone()} /> }
    };
    blocks.iter().map(view).collect()
}

#[derive(Properties, PartialEq)]
struct Props {
    block: Rc<Block>,
    wiring: Wiring,
}

#[component]
fn BlockView(Props { block, wiring }: &Props) -> Html {
    match &**block {
        Block::Heading(text) => html! { <h2>{prose(text)}</h2> },
        Block::Text(text) => html! { <p>{prose(text)}</p> },
        Block::Notice(tone, text) => {
            html! { <p class={classes!("notice", tone_class(*tone))}><span>{prose(text)}</span></p> }
        }
        Block::Code(code) => {
            html! { <div class="code"><pre tabindex="0">{code}</pre>{wiring.copy_button(code.clone())}</div> }
        }
        Block::Diagram(word) => html! { <DiagramView diagram={word.clone()} wiring={wiring.clone()} /> },
        Block::Parts(parts) => parts::view(parts, wiring),
        Block::Table(table) => table::view(table, wiring),
        Block::Form(form) => html! { <div class="form">{controls(form, &wiring.on_intent)}</div> },
        Block::Button(title, action) => html! { <button onclick={wiring.act(action)}>{prose(title)}</button> },
        Block::Graph(graph) => graph::view(graph, wiring),
        Block::Image(image) => html! { <ImageView image={image.clone()} on_intent={&wiring.on_intent} /> },
        Block::Buttons(group) => buttons::view(group, wiring),
        Block::Lines(lines) => lines::view(lines, wiring),
    }
}

/// A sentence in which backticks mark code.
pub fn prose(text: &str) -> Html {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => Html::from(piece),
        _ => html! { <code>{piece}</code> },
    };
    text.split('`').enumerate().map(piece).collect()
}

pub fn tone_class(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Muted => Some("muted"),
        Tone::Marked => Some("marked"),
        Tone::Warning => Some("warning"),
        Tone::Error => Some("error"),
    }
}

/// The class that gives the nth field or part its colour.
fn hue_class(index: usize) -> &'static str {
    const HUES: [&str; 6] = ["hue-0", "hue-1", "hue-2", "hue-3", "hue-4", "hue-5"];
    HUES[index % HUES.len()]
}

/// A table, which scrolls sideways where it does not fit.
fn table_of<'a>(columns: impl IntoIterator<Item = &'a str>, rows: Html, onmouseleave: Callback<MouseEvent>) -> Html {
    let heading = |column: &str| match column {
        "" => html! { <td /> },
        _ => html! { <th scope="col">{column}</th> },
    };
    html! {
        <div class="table" tabindex="0">
            <table><thead><tr>{for columns.into_iter().map(heading)}</tr></thead><tbody {onmouseleave}>{rows}</tbody></table>
        </div>
    }
}
