//! JSON by the browser's own parser, which costs no download.
//!
//! Values are read without serde: its error messages would add float formatting and Unicode tables to the first load.

use js_sys::{Array, JSON, JsString, Object, Reflect};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use std::collections::BTreeMap;
use wasm_bindgen::{JsCast, JsValue};

/// A value as the objects and arrays of its JSON.
pub fn to_js(value: &(impl Serialize + ?Sized)) -> JsValue {
    value.serialize(&Serializer::json_compatible()).expect("plain data")
}

pub fn write(value: &impl Serialize) -> JsString {
    JSON::stringify(&to_js(value)).expect("plain data")
}

/// Undefined if the text is no JSON.
pub fn read(json: &str) -> JsValue {
    JSON::parse(json).unwrap_or_default()
}

/// Undefined if there is none.
pub fn member(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

/// The items of an array. Anything else has none.
pub fn items(array: &JsValue) -> Vec<JsValue> {
    array.dyn_ref().map(Array::to_vec).unwrap_or_default()
}

/// Those members of an object that are strings.
pub fn strings<T: From<String>>(object: &JsValue) -> BTreeMap<String, T> {
    let keys = object.dyn_ref::<Object>().map(Object::keys).unwrap_or_default();
    let mut strings = BTreeMap::new();
    for key in keys.iter().filter_map(|key| key.as_string()) {
        if let Some(text) = member(object, &key).as_string() {
            strings.insert(key, text.into());
        }
    }
    strings
}
