//! A word's bits, with labelled fields.

use super::{Intent, Wiring, controls::Input, hue_class, prose, table_of};
use crate::ui::browser;
use opscope_core::{
    analysis::{ControlKind, Named},
    bits::{Bit, Diagram, DiagramField},
};
use std::ops::Range;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement};
use yew::prelude::*;

/// How many bits a line has at most, and about how many letters fit under it.
const WIDE_LINE: (u32, usize) = (32, 80);
const NARROW_LINE: (u32, usize) = (16, 44);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub diagram: Diagram,
    pub wiring: Wiring,
    /// Leaves out the table of fields, which would give an exercise away.
    #[prop_or_default]
    pub bits_only: bool,
}

#[component]
pub fn DiagramView(Props { diagram, wiring, bits_only }: &Props) -> Html {
    let pointed = use_state_eq(|| None);
    let tab_stop = use_state_eq(|| u32::MAX);
    let width = diagram.bits.len() as u32;
    let (most_bits, letters) = if browser::is_narrow() { NARROW_LINE } else { WIDE_LINE };
    let drawing = Drawing {
        letters,
        diagram,
        wiring,
        word: Bit::value(&diagram.bits).filter(|_| diagram.editable),
        hues: diagram.hues(),
        pointed,
        tab_stop: (*tab_stop).min(width.saturating_sub(1)),
    };
    let line_width = most_bits.min(width.max(1));
    let lines = (0..width).step_by(line_width as usize).rev().map(|lsb| drawing.line(lsb..lsb + line_width));
    let rows = (0..diagram.fields.len()).rev().map(|index| drawing.table_row(index));
    let onkeydown = move |event| {
        if let Some(bit) = move_focus(&event, width) {
            tab_stop.set(bit);
        }
    };
    let saved = diagram.clone();
    let save_svg = move |_| browser::download("word.svg", saved.to_svg().as_bytes());
    let spoken = diagram.fields.iter().rev().map(|field| format!("{} {}", field.name, digits(diagram.bits_of(field))));
    html! {
        <>
            <div class="caption">
                <h2>{prose(&diagram.title)}</h2>
                if let Some(word) = Bit::value(&diagram.bits) {
                    <code>{format!("0x{word:0digits$x}", digits = width.div_ceil(4) as usize)}</code>
                }
                if !bits_only {
                    <small>{drawing.word.map(|_| "Click a bit to flip it")}</small>
                    <button class="link" onclick={save_svg}>{"Save as SVG"}</button>
                }
            </div>
            <div class="diagram" role={if drawing.word.is_some() { "toolbar" } else { "img" }}
                aria-label={format!("{}: {}", diagram.title, spoken.collect::<Vec<_>>().join(", "))}
                {onkeydown} onmouseleave={drawing.point(None)} onfocusout={drawing.point(None)}>
                {for lines}
            </div>
            if !bits_only {
                {table_of(["Bits", "Field", "Raw", "Value", "Meaning"], rows.collect(), drawing.point(None))}
            }
        </>
    }
}

/// The bits alone, small enough for a row of the listing.
pub fn strip(diagram: &Diagram, wiring: Option<&Wiring>) -> Html {
    let field = |(field, hue): (&DiagramField, Option<usize>)| {
        let lit = wiring.and_then(|wiring| wiring.lit_class(field.span));
        html! { <span class={classes!(hue.map(hue_class), lit)}>{digits(diagram.bits_of(field))}</span> }
    };
    diagram.fields.iter().zip(diagram.hues()).rev().map(field).collect()
}

struct Drawing<'a> {
    diagram: &'a Diagram,
    wiring: &'a Wiring,
    /// The word's value, if it can be edited.
    word: Option<u64>,
    hues: Vec<Option<usize>>,
    letters: usize,
    pointed: UseStateHandle<Option<usize>>,
    /// The one bit that Tab stops at; the arrow keys reach the others.
    tab_stop: u32,
}

impl Drawing<'_> {
    fn point<E>(&self, index: Option<usize>) -> Callback<E> {
        let pointed = self.pointed.setter();
        let light = self.wiring.light(index.and_then(|index| self.diagram.fields[index].span));
        Callback::from(move |_| {
            pointed.set(index);
            light.emit(());
        })
    }

    fn class(&self, index: usize) -> Classes {
        let lit = match *self.pointed {
            Some(pointed) => (pointed == index).then_some("lit"),
            None => self.wiring.lit_class(self.diagram.fields[index].span),
        };
        classes!(self.hues[index].map_or("padding", hue_class), lit)
    }

    fn line(&self, line: Range<u32>) -> Html {
        let segment = |(index, field): (usize, &DiagramField)| {
            let bits = field.lsb.max(line.start)..(field.lsb + field.width).min(line.end);
            let upright = (field.name.len() > bits.len() * self.letters / line.len()).then_some("upright");
            (!bits.is_empty()).then(|| html! {
                <div class={self.class(index)} ~style={format!("width: calc({} * 100% / {})", bits.len(), line.len())}
                    onmouseenter={self.point(Some(index))} onfocusin={self.point(Some(index))}>
                    <div class="numbers" aria-hidden="true">
                        <span>{bits.end - 1}</span>
                        if bits.len() > 1 { <span>{bits.start}</span> }
                    </div>
                    <div class="bits">{for bits.rev().map(|bit| self.bit(bit, field))}</div>
                    <div class={classes!("name", upright)} aria-hidden="true">{&field.name}</div>
                </div>
            })
        };
        html! { <div class="line">{for self.diagram.fields.iter().enumerate().rev().filter_map(segment)}</div> }
    }

    fn bit(&self, number: u32, field: &DiagramField) -> Html {
        let bit = self.diagram.bits[number as usize];
        let class = (bit == Bit::One).then_some("one");
        let Some(word) = self.word else { return html! { <span {class}>{bit.symbol()}</span> } };
        html! {
            <button {class} data-bit={number.to_string()} aria-pressed={(bit == Bit::One).to_string()}
                aria-label={format!("Bit {number}, {}", field.name)}
                tabindex={if number == self.tab_stop { "0" } else { "-1" }}
                onclick={self.wiring.on_intent.reform(move |_| Intent::SetWord(word ^ 1 << number))}>
                {bit.symbol()}
            </button>
        }
    }

    fn table_row(&self, index: usize) -> Html {
        let field = &self.diagram.fields[index];
        let bits = match field.width {
            1 => field.lsb.to_string(),
            width => format!("{}:{}", field.lsb + width - 1, field.lsb),
        };
        let raw = self.diagram.raw(field);
        let value = match self.word.zip(raw) {
            Some((word, raw)) if !field.padding => self.field_editor(field, word, raw),
            _ => Html::from(&field.value),
        };
        html! {
            <tr class={self.class(index)} onmouseenter={self.point(Some(index))} onfocusin={self.point(Some(index))}>
                <td class="mono raw swatch">{bits}</td>
                <th scope="row">{&field.name}</th>
                <td class="mono raw">{raw.map_or_else(|| digits(self.diagram.bits_of(field)), |raw| raw.to_string())}</td>
                <td class="mono value">{value}</td>
                <td class="meaning">{prose(&field.meaning)}</td>
            </tr>
        }
    }

    fn field_editor(&self, field: &DiagramField, word: u64, raw: u64) -> Html {
        let (lsb, max) = (field.lsb, u64::MAX >> (64 - field.width));
        let set = self.wiring.on_intent.filter_reform(move |text: String| {
            let new = text.parse::<u64>().ok().filter(|&new| new <= max)?;
            Some(Intent::SetWord(word & !(max << lsb) | new << lsb))
        });
        let on_value = Callback::from(move |text| {
            set.emit(text);
        });
        if field.choices.is_empty() {
            let entered = |event: Event| {
                let input: HtmlInputElement = event.target_unchecked_into();
                input.report_validity();
                input.value()
            };
            return html! {
                <>
                    <input type="number" min="0" max={max.to_string()} required=true value={raw.to_string()}
                        aria-label={format!("{}, raw", field.name)} onchange={on_value.reform(entered)} />
                    if field.value != raw.to_string() { {&field.value} }
                </>
            };
        }
        let mut options: Vec<_> =
            field.choices.iter().map(|choice| Named::new(choice.raw.to_string(), &choice.name)).collect();
        if !field.choices.iter().any(|choice| choice.raw == raw) {
            options.push(Named::new(raw.to_string(), format!("({raw})")));
        }
        let name = AttrValue::from(field.name.clone());
        html! { <Input label={&name} name={&name} kind={ControlKind::Select(options)} value={raw.to_string()} {on_value} /> }
    }
}

/// Moves the focus among a diagram's bits, if the key is one that does so.
fn move_focus(event: &KeyboardEvent, width: u32) -> Option<u32> {
    let from: Element = event.target_dyn_into()?;
    let bit: u32 = from.get_attribute("data-bit")?.parse().ok()?;
    let to = match event.key().as_str() {
        "ArrowLeft" => (bit + 1) % width,
        "ArrowRight" => (bit + width - 1) % width,
        "Home" => width - 1,
        "End" => 0,
        _ => return None,
    };
    event.prevent_default();
    let button = from.closest(".diagram").ok()??.query_selector(&format!("[data-bit='{to}']")).ok()??;
    button.unchecked_into::<HtmlElement>().focus().ok().map(|()| to)
}

fn digits(bits: &[Bit]) -> String {
    bits.iter().rev().map(|bit| bit.symbol()).collect()
}
