//! Reading the files that are hosted beside the page.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The global of that name, which a window and a worker both have.
    #[wasm_bindgen(catch)]
    async fn fetch(url: &str) -> Result<JsValue, JsValue>;
}

/// The text at a path relative to the page, unless the download fails.
pub async fn text(path: &str) -> Option<String> {
    let response = Some(fetch(path).await.ok()?.unchecked_into()).filter(web_sys::Response::ok)?;
    wasm_bindgen_futures::JsFuture::from(response.text().ok()?).await.ok()?.as_string()
}

/// The JSON at a path relative to the page, unless the download fails.
pub async fn json<T: serde::de::DeserializeOwned>(path: &str) -> Option<T> {
    serde_json::from_str(&text(path).await?).ok()
}
