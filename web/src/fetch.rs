//! Reading the files of this release, which all lie in one folder with its scripts.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The global of that name, which a window and a worker both have.
    #[wasm_bindgen(catch)]
    async fn fetch(url: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static SCRIPT_URL: String;
}

/// The URL of a path in this release's folder.
pub fn url(path: &str) -> String {
    SCRIPT_URL.with(|script| format!("{}/{path}", script.rsplit_once('/').unwrap_or_default().0))
}

/// The text at a path in this release's folder, unless the download fails.
pub async fn text(path: &str) -> Option<String> {
    let response = Some(fetch(&url(path)).await.ok()?.unchecked_into()).filter(web_sys::Response::ok)?;
    wasm_bindgen_futures::JsFuture::from(response.text().ok()?).await.ok()?.as_string()
}
