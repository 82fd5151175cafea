//! The visitor's texts, kept in IndexedDB.
//!
//! A tab writes only to drafts that it made since it was loaded, so no other tab, link or example can
//! overwrite one. It remembers the draft that it shows in session storage, which survives a reload.
//! Draft `ID` is three entries: `draft:ID` (its [`Draft`] as JSON), `text:ID` and `files:ID` (JSON).

use js_sys::{Array, Date, Math, Promise};
use opscope_core::{
    analysis::{Files, Settings},
    languages::LanguageId,
    share::Link,
};
use opscope_web::{json, ui::workbench::Live};
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// Past these counts the oldest go.
const KEPT_EDITED: usize = 100;
const KEPT_UNEDITED: usize = 10;

const SHOWN_KEY: &str = "opscope.draft";
const PREVIEW_UNITS: u32 = 120;

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn keys() -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_name = getMany)]
    fn get_many(keys: Array) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_name = setMany)]
    fn set_many(entries: Array) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_name = delMany)]
    fn delete_many(keys: Array) -> Result<Promise, JsValue>;
}

/// The browser's storage is full or forbidden.
pub struct NoStorage;

/// All about a saved text but the text. Its JSON form is stored, so its keys are fixed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub id: String,
    #[serde(rename = "lang")]
    pub language: LanguageId,
    pub settings: Settings,
    pub preview: String,
    /// Milliseconds since 1970.
    pub saved: f64,
    /// Whether it holds the visitor's own work rather than an example.
    pub edited: bool,
}

/// Writes one draft, over and over.
pub struct Writer {
    id: String,
    saved_files: Option<Rc<Files>>,
}

impl Writer {
    pub fn new() -> Self {
        Self { id: format!("{}-{}", Date::now() as u64, (Math::random() * 1e9) as u32), saved_files: None }
    }

    /// Starts the write at once, since the page may be about to close.
    pub fn save(&mut self, live: &Live, edited: bool) -> impl Future<Output = Result<(), NoStorage>> + use<> {
        let (id, text) = (&self.id, live.editor.js_text());
        let start = String::from(text.slice(0, PREVIEW_UNITS));
        let draft = Draft {
            id: id.clone(),
            language: live.language,
            settings: (*live.settings).clone(),
            preview: start.split_whitespace().collect::<Vec<_>>().join(" "),
            saved: Date::now(),
            edited,
        };
        let entry = |kind, value: JsValue| Array::of2(&key(kind, id), &value);
        let entries = Array::of2(&entry("draft", json::write(&draft).into()), &entry("text", text.into()));
        if !self.saved_files.as_ref().is_some_and(|saved| Rc::ptr_eq(saved, &live.files)) {
            entries.push(&entry("files", json::write(&live.files).into()));
            self.saved_files = Some(live.files.clone());
        }
        remember_shown(id);
        let written = set_many(entries);
        async { finish(written).await.map(drop) }
    }

    /// After a failed write, nothing can be assumed to be there.
    pub fn forget_saved(&mut self) {
        self.saved_files = None;
    }
}

impl Draft {
    /// Reads the text, and makes this the draft that a reload shows.
    pub async fn open(self) -> Result<Link, NoStorage> {
        let found = Array::from(&finish(get_many(Array::of2(&key("text", &self.id), &key("files", &self.id)))).await?);
        let text = found.get(0).as_string().ok_or(NoStorage)?;
        remember_shown(&self.id);
        Ok(Link {
            language: self.language,
            settings: self.settings,
            text,
            files: from_json(found.get(1)).unwrap_or_default(),
        })
    }
}

/// Every draft, newest first.
pub async fn list() -> Result<Vec<Draft>, NoStorage> {
    let all = Array::from(&finish(keys()).await?);
    let wanted = all.iter().filter(|key| key.as_string().is_some_and(|key| key.starts_with("draft:")));
    let found = Array::from(&finish(get_many(wanted.collect())).await?);
    let mut drafts: Vec<Draft> = Vec::new();
    for draft in found.iter().filter_map(from_json::<Draft>) {
        drafts.insert(drafts.partition_point(|newer| newer.saved > draft.saved), draft);
    }
    Ok(drafts)
}

/// The draft that this tab showed before a reload, or else the newest.
pub fn last_shown(drafts: &[Draft]) -> Option<&Draft> {
    let shown = session().and_then(|session| session.get_item(SHOWN_KEY).ok()?);
    drafts.iter().find(|draft| Some(&draft.id) == shown.as_ref()).or(drafts.first())
}

pub async fn drop_oldest(drafts: &[Draft]) -> Result<(), NoStorage> {
    let past = |edited, kept| drafts.iter().filter(move |draft| draft.edited == edited).skip(kept);
    let oldest = past(true, KEPT_EDITED).chain(past(false, KEPT_UNEDITED));
    let keys = oldest.flat_map(|draft| ["draft", "text", "files"].map(|kind| key(kind, &draft.id)));
    finish(delete_many(keys.collect())).await.map(drop)
}

fn key(kind: &str, id: &str) -> JsValue {
    format!("{kind}:{id}").into()
}

fn from_json<T: serde::de::DeserializeOwned>(value: JsValue) -> Option<T> {
    json::read(&value.as_string()?)
}

async fn finish(started: Result<Promise, JsValue>) -> Result<JsValue, NoStorage> {
    JsFuture::from(started.map_err(|_| NoStorage)?).await.map_err(|_| NoStorage)
}

fn session() -> Option<web_sys::Storage> {
    gloo::utils::window().session_storage().ok()?
}

/// Without session storage a reload shows the newest draft, so a failure needs no message.
fn remember_shown(id: &str) {
    let _ = session().map(|session| session.set_item(SHOWN_KEY, id));
}
