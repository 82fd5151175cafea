//! The examples under `static/examples/`, each language's listed in its `index.json`.

use opscope_core::{analysis::Settings, languages::LanguageId, share::Link};
use opscope_web::fetch;
use serde::Deserialize;

#[derive(Clone, PartialEq, Deserialize)]
pub struct Example {
    pub title: String,
    file: String,
    #[serde(default)]
    settings: Settings,
}

pub async fn list(language: LanguageId) -> Vec<Example> {
    fetch::json(&format!("examples/{}/index.json", language.name())).await.unwrap_or_default()
}

impl Example {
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
