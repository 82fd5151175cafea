//! The window: its clipboard, downloads and address bar.

use gloo::{timers::callback::Timeout, utils};
use js_sys::{Array, Uint8Array};
use opscope_core::share::Link;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, HtmlAnchorElement, Url};

/// Whether the text is now on the clipboard.
pub async fn copy(text: &str) -> bool {
    // Only a secure context has a clipboard.
    let clipboard = utils::window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn download(file_name: &str, bytes: &[u8]) {
    const TIME_TO_START_MS: u32 = 60_000;
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).expect("bytes make a blob");
    let url = Url::create_object_url_with_blob(&blob).expect("a blob has a URL");
    let anchor: HtmlAnchorElement = utils::document().create_element("a").expect("a valid tag").unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(file_name);
    anchor.click();
    Timeout::new(TIME_TO_START_MS, move || drop(Url::revoke_object_url(&url))).forget();
}

/// What follows `#` in the address, if anything.
pub fn fragment() -> Option<String> {
    address().split_once('#').map(|(_, fragment)| fragment.to_owned()).filter(|fragment| !fragment.is_empty())
}

/// The address of the folder that the pages are in, which is also the playground's.
pub fn site() -> String {
    Url::new_with_base(".", &address()).map(|url| url.href()).unwrap_or_default()
}

/// Opens a text in a new tab, unless it is too large for a link.
pub fn open_in_playground(link: Link) {
    spawn_local(async {
        if let Ok(fragment) = crate::links::pack(link).await {
            let address = format!("{}#{fragment}", site());
            let _ = utils::window().open_with_url_and_target_and_features(&address, "", "noopener");
        }
    });
}

/// Shows a component as the whole page.
pub fn mount<Page: yew::BaseComponent<Properties = ()>>() {
    let root = utils::document().get_element_by_id("app").expect("index.html has it");
    yew::Renderer::<Page>::with_root(root).render();
}

/// Changes the address without adding to the history. A browser may refuse, which loses nothing.
pub fn show_address(address: &str) {
    let _ = utils::history().replace_state_with_url(&JsValue::NULL, "", Some(address));
}

pub fn is_narrow() -> bool {
    const PHONE_WIDTH: f64 = 620.0;
    utils::window().inner_width().ok().and_then(|width| width.as_f64()).is_some_and(|width| width < PHONE_WIDTH)
}

fn address() -> String {
    utils::window().location().href().unwrap_or_default()
}
