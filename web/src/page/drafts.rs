//! The visitor's texts, kept in IndexedDB.
//!
//! A tab writes only to drafts that it made since it was loaded, so no other tab, link or example can
//! overwrite one. It remembers the draft that it shows in session storage, which survives a reload.
//! Draft `ID` is three entries: `draft:ID` (its [`Draft`] as JSON), `text:ID` and `files:ID` (JSON).

use js_sys::{Array, Date, JSON, JsString, Math, Object, Promise};
use opscope_core::{analysis::Settings, languages::LanguageId, share::Link};
use opscope_web::{
    json,
    ui::{
        editor::{Snapshot, whole_text},
        workbench::Live,
    },
};
use serde::Serialize;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// Past these counts the oldest go.
const KEPT_EDITED: usize = 100;
const KEPT_UNEDITED: usize = 10;

const SHOWN_KEY: &str = "opscope.draft";
const RESCUED_PREFIX: &str = "opscope.unsaved.";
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
#[derive(Clone, PartialEq, Serialize)]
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

/// A workbench's state at one moment.
pub struct Content {
    live: Live,
    text: Snapshot,
}

/// What one write puts in storage.
pub struct Entries {
    id: String,
    pairs: Array,
}

pub fn new_id() -> String {
    format!("{}-{}", Date::now() as u64, (Math::random() * 1e9) as u32)
}

impl Content {
    pub fn of(live: &Live) -> Self {
        Self { live: live.clone(), text: live.editor.snapshot() }
    }

    fn has_files_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.live.files, &other.live.files)
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.text.equals(&other.text) && self.live.settings == other.live.settings && self.has_files_of(other)
    }
}

impl Entries {
    /// Files can be large and seldom change, so they are left out if `stored` has them.
    pub fn new(id: &str, content: &Content, edited: bool, stored: Option<&Content>) -> Self {
        let (live, text) = (&content.live, whole_text(&content.text));
        let (preview, settings) = (text.slice(0, PREVIEW_UNITS).into(), (*live.settings).clone());
        let draft = Draft { id: id.into(), language: live.language, settings, preview, saved: Date::now(), edited };
        let pair = |kind, value: &JsString| Array::of2(&key(kind, id), value);
        let pairs = Array::of2(&pair("draft", &json::write(&draft)), &pair("text", &text));
        if !stored.is_some_and(|stored| stored.has_files_of(content)) {
            pairs.push(&pair("files", &json::write(&live.files)));
        }
        Self { id: id.into(), pairs }
    }

    /// Starts the write at once, and makes this the draft that a reload shows.
    pub fn write(self) -> impl Future<Output = Result<(), NoStorage>> {
        remember_shown(&self.id);
        let written = set_many(self.pairs);
        async { finish(written).await.map(drop) }
    }

    /// Puts the entries in local storage, for the next [`list`] to move. A closing page's writes to IndexedDB may be lost.
    pub fn rescue(&self) -> bool {
        let json = JSON::stringify(&self.pairs).map(String::from).unwrap_or_default();
        local().is_some_and(|local| local.set_item(&format!("{RESCUED_PREFIX}{}", self.id), &json).is_ok())
    }
}

pub fn drop_rescued(id: &str) {
    let _ = local().map(|local| local.remove_item(&format!("{RESCUED_PREFIX}{id}")));
}

async fn move_rescued() -> Option<()> {
    let local = local()?;
    for name in Object::keys(&local).iter().filter_map(|name| name.as_string()) {
        if let Some(id) = name.strip_prefix(RESCUED_PREFIX) {
            let pairs = JSON::parse(&local.get_item(&name).ok()??).ok()?;
            finish(set_many(pairs.unchecked_into())).await.ok()?;
            drop_rescued(id);
        }
    }
    Some(())
}

impl Draft {
    fn from_js(stored: JsValue) -> Option<Self> {
        let member = |key| json::member(&stored, key);
        Some(Self {
            id: member("id").as_string()?,
            language: LanguageId::from_name(&member("lang").as_string()?)?,
            settings: json::strings(&member("settings")),
            preview: member("preview").as_string()?,
            saved: member("saved").as_f64()?,
            edited: member("edited").as_bool()?,
        })
    }

    /// Reads the text, and makes this the draft that a reload shows.
    pub async fn open(self) -> Result<Link, NoStorage> {
        let found = Array::from(&finish(get_many(Array::of2(&key("text", &self.id), &key("files", &self.id)))).await?);
        let text = found.get(0).as_string().ok_or(NoStorage)?;
        remember_shown(&self.id);
        Ok(Link { language: self.language, settings: self.settings, text, files: json::strings(&parse(found.get(1))) })
    }
}

/// Every draft, newest first.
pub async fn list() -> Result<Vec<Draft>, NoStorage> {
    move_rescued().await;
    let all = Array::from(&finish(keys()).await?);
    let wanted = all.iter().filter(|key| key.as_string().is_some_and(|key| key.starts_with("draft:")));
    let found = Array::from(&finish(get_many(wanted.collect())).await?);
    let mut drafts: Vec<Draft> = Vec::new();
    for draft in found.iter().map(parse).filter_map(Draft::from_js) {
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

fn parse(stored: JsValue) -> JsValue {
    json::read(&stored.as_string().unwrap_or_default())
}

async fn finish(started: Result<Promise, JsValue>) -> Result<JsValue, NoStorage> {
    JsFuture::from(started.map_err(|_| NoStorage)?).await.map_err(|_| NoStorage)
}

fn local() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}

fn session() -> Option<web_sys::Storage> {
    gloo::utils::window().session_storage().ok()?
}

/// Without session storage a reload shows the newest draft, so a failure needs no message.
fn remember_shown(id: &str) {
    let _ = session().map(|session| session.set_item(SHOWN_KEY, id));
}
