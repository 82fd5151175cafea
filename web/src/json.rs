//! JSON by the browser's own parser, which costs no download.

use js_sys::{JSON, JsString};
use serde::{Serialize, de::DeserializeOwned};
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

/// A value as the objects and arrays of its JSON.
pub fn to_js(value: &(impl Serialize + ?Sized)) -> JsValue {
    value.serialize(&Serializer::json_compatible()).expect("plain data")
}

pub fn write(value: &impl Serialize) -> JsString {
    JSON::stringify(&to_js(value)).expect("plain data")
}

pub fn read<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_wasm_bindgen::from_value(JSON::parse(json).ok()?).ok()
}
