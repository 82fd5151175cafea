//! Pixels on a canvas, one of which a click or the arrow keys can pick.

use super::Intent;
use opscope_core::{analysis::Image, source::Action};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[wasm_bindgen(js_name = drawPixels)]
    fn draw_pixels(canvas: &Element, width: u32, height: u32, rgba: &[u8], picked: Option<Vec<u32>>);

    #[wasm_bindgen(js_name = pickedPixel)]
    fn picked_pixel(event: &Event) -> Option<String>;
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub image: Image,
    #[prop_or_default]
    pub on_intent: Callback<Intent>,
}

#[component]
pub fn ImageView(Props { image, on_intent }: &Props) -> Html {
    let canvas = use_node_ref();
    let (node, Image { size: [width, height], rgba, picked, .. }) = (canvas.clone(), image.clone());
    use_effect(move || {
        node.cast().into_iter().for_each(|node| draw_pixels(&node, width, height, &rgba, picked.map(Vec::from)))
    });
    let key = image.key.clone();
    let on_intent = on_intent.clone();
    let pick = Callback::from(move |event: Event| {
        if let Some(key) = &key
            && let Some(pixel) = picked_pixel(&event)
        {
            on_intent.emit(Intent::Act(Action::set(key, pixel)));
        }
    });
    html! {
        <div class="image">
            <canvas ref={canvas} role="img" aria-label={image.label.clone()} tabindex={image.key.as_ref().map(|_| "0")}
                onclick={pick.reform(|event: MouseEvent| event.unchecked_into())}
                onkeydown={pick.reform(|event: KeyboardEvent| event.unchecked_into())} />
        </div>
    }
}
