//! The rows beside the editor. Only those on screen exist.

use super::Message;
use crate::analysis::Frame;
use crate::ui::blocks::{Intent, Wiring, strip, tone_class};
use opscope_core::{analysis::Row, source::Action};
use std::{
    rc::Rc,
    sync::atomic::{AtomicU32, Ordering},
};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

/// As `.row` has it in the style sheet.
const ROW_HEIGHT: f64 = 24.0;
/// Browsers cap an element's height, so a longer listing scrolls by more than a pixel for each pixel.
const MAX_HEIGHT: f64 = 8_000_000.0;
const SPARE_ROWS: u32 = 6;

static LISTINGS: AtomicU32 = AtomicU32::new(0);

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[wasm_bindgen(js_name = onResize)]
    fn on_resize(element: &Element, resized: JsValue);
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    pub row_count: u32,
    pub frame: Rc<Frame>,
    pub wiring: Wiring,
    pub on_message: Callback<Message>,
}

pub struct Listing {
    /// Keeps the ids of its rows apart from those of other listings on the page.
    number: u32,
    node: NodeRef,
    scroll_top: f64,
    height: f64,
    /// The last selected row, which was scrolled into view.
    followed: Option<u32>,
}

impl Component for Listing {
    /// It scrolled or changed size.
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self {
            number: LISTINGS.fetch_add(1, Ordering::Relaxed),
            node: NodeRef::default(),
            scroll_top: 0.0,
            height: 0.0,
            followed: None,
        }
    }

    fn update(&mut self, context: &Context<Self>, (): ()) -> bool {
        let Some(element) = self.node.cast::<Element>() else { return false };
        (self.scroll_top, self.height) = (element.scroll_top().into(), element.client_height().into());
        let top = self.top_row(context.props()) as u32;
        let end = top + (self.height / ROW_HEIGHT) as u32 + SPARE_ROWS;
        context.props().on_message.emit(Message::ShowRows(top.saturating_sub(SPARE_ROWS)..end));
        true
    }

    fn rendered(&mut self, context: &Context<Self>, first_render: bool) {
        let props = context.props();
        let selected = props.frame.selected.map(|focus| focus.row);
        if let Some(element) = self.node.cast().filter(|_| first_render) {
            let scope = context.link().clone();
            on_resize(&element, Closure::<dyn Fn()>::new(move || scope.send_message(())).into_js_value());
        } else if let Some(row) = selected.filter(|_| selected != self.followed && self.height > 0.0) {
            self.followed = selected;
            let (row, top, rows_in_view) = (f64::from(row), self.top_row(props), self.height / ROW_HEIGHT);
            let wanted_top = match row - top {
                below if (0.0..=rows_in_view - 1.0).contains(&below) => return,
                below if (0.0..=rows_in_view + 1.0).contains(&below) => row + 1.0 - rows_in_view,
                -2.0..0.0 => row,
                _ => row - rows_in_view / 3.0,
            };
            if let Some(element) = self.node.cast::<Element>() {
                element.set_scroll_top((wanted_top * self.pixels_per_row(props)).round() as i32);
            }
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let props @ Props { frame, wiring, on_message, .. } = context.props();
        let selected = frame.selected.map(|focus| focus.row);
        let inspected = frame.inspected().map(|focus| focus.row);
        let rows = (frame.first_row..).zip(&frame.rows).map(|(index, row)| {
            html! {
                <RowView key={index} listing={self.number} {index} row={row.clone()} selected={Some(index) == selected}
                    wiring={(Some(index) == inspected).then(|| wiring.clone())} on_message={on_message.clone()} />
            }
        });
        let offset = self.scroll_top + (f64::from(frame.first_row) - self.top_row(props)) * ROW_HEIGHT;
        let (page, last, on_intent) =
            ((self.height / ROW_HEIGHT) as u32, props.row_count.saturating_sub(1), wiring.on_intent.clone());
        let onkeydown = move |event: KeyboardEvent| {
            if let Some(row) = row_for_key(&event.key(), selected.unwrap_or(0), page) {
                event.prevent_default();
                on_intent.emit(Intent::Act(Action::Select(row.min(last))));
            }
        };
        let drawn = frame.first_row..frame.first_row + frame.rows.len() as u32;
        html! {
            <div ref={&self.node} class="listing" data-testid="tokens" tabindex="0" aria-label={&props.title}
                role={if frame.rows.is_empty() { "group" } else { "listbox" }}
                aria-activedescendant={selected.filter(|row| drawn.contains(row)).map(|row| row_id(self.number, row))}
                onscroll={context.link().callback(drop)} {onkeydown}
                onmouseleave={on_message.reform(|_| Message::PointAtRow(None))}>
                <div class="extent" ~style={format!("height: {}px", full_height(props) as u32)}>
                    <div ~style={format!("top: {}px", offset as i32)}>{for rows}</div>
                </div>
            </div>
        }
    }
}

impl Listing {
    fn pixels_per_row(&self, props: &Props) -> f64 {
        let true_height = f64::from(props.row_count) * ROW_HEIGHT;
        let squeeze =
            if true_height > MAX_HEIGHT { (MAX_HEIGHT - self.height) / (true_height - self.height) } else { 1.0 };
        ROW_HEIGHT * squeeze
    }

    fn top_row(&self, props: &Props) -> f64 {
        self.scroll_top / self.pixels_per_row(props)
    }
}

fn full_height(props: &Props) -> f64 {
    (f64::from(props.row_count) * ROW_HEIGHT).min(MAX_HEIGHT)
}

fn row_for_key(key: &str, row: u32, page: u32) -> Option<u32> {
    match key {
        "ArrowDown" => Some(row + 1),
        "ArrowUp" => Some(row.saturating_sub(1)),
        "PageDown" => Some(row + page),
        "PageUp" => Some(row.saturating_sub(page)),
        "Home" => Some(0),
        "End" => Some(u32::MAX),
        _ => None,
    }
}

fn row_id(listing: u32, row: u32) -> String {
    format!("row-{listing}-{row}")
}

#[derive(Properties, PartialEq)]
struct RowProps {
    listing: u32,
    index: u32,
    row: Rc<Row>,
    selected: bool,
    /// Only the inspected row has fields that light up.
    wiring: Option<Wiring>,
    on_message: Callback<Message>,
}

#[component]
fn RowView(&RowProps { listing, index, ref row, selected, ref wiring, ref on_message }: &RowProps) -> Html {
    let class =
        classes!("row", row.continues.then_some("continues"), wiring.as_ref().map(|_| "lit"), tone_class(row.tone));
    // Not `onmouseenter`, which would explain every row that scrolls by under a resting mouse.
    html! {
        <div {class} id={row_id(listing, index)} role="option" aria-selected={selected.to_string()}
            onmousemove={on_message.reform(move |_| Message::PointAtRow(Some(index)))}
            onclick={on_message.reform(move |_| Message::Intent(Intent::Act(Action::Select(index))))}>
            <span class="number">{&row.number}</span>
            <span class="word">{&row.code}</span>
            if let Some(diagram) = &row.diagram {
                <span class="strip" aria-hidden="true">{strip(diagram, wiring.as_ref())}</span>
            }
            <span class="kind">{&row.kind}</span>
            <span class="text">{&row.text}</span>
        </div>
    }
}
