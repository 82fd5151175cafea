//! The examples under `static/examples/`, each language's listed in its `index.json`.

use opscope_core::{analysis::Settings, languages::LanguageId, share::Link};
use opscope_web::{fetch, json};
use wasm_bindgen::JsValue;

#[derive(Clone, PartialEq)]
pub struct Example {
    pub title: String,
    file: String,
    settings: Settings,
}

pub async fn list(language: LanguageId) -> Vec<Example> {
    let index = fetch::text(&format!("examples/{}/index.json", language.name())).await.unwrap_or_default();
    json::items(&json::read(&index)).iter().filter_map(Example::from_js).collect()
}

impl Example {
    fn from_js(entry: &JsValue) -> Option<Self> {
        let member = |key| json::member(entry, key);
        let settings = json::strings(&member("settings"));
        Some(Self { title: member("title").as_string()?, file: member("file").as_string()?, settings })
    }

    pub async fn open(self, language: LanguageId) -> Option<Link> {
        let text = fetch::text(&format!("examples/{}/{}", language.name(), self.file)).await?;
        Some(Link { language, settings: self.settings, text, files: Default::default() })
    }
}

/// The language's first example, or an empty text if that cannot be had.
pub async fn first(language: LanguageId) -> Link {
    let opened = async { list(language).await.into_iter().next()?.open(language).await };
    opened.await.unwrap_or(Link { language, ..Link::default() })
}
