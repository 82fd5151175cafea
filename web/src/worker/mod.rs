//! Typed calls from the page to a worker that can be ended at any time.
//!
//! A worker is a binary of this crate. It answers requests in order, and first says that it is ready,
//! because a message sent while its code is still loading would be lost.

mod client;
mod server;

pub use client::{Client, Stopped};
pub use server::serve;

use js_sys::{Array, Uint8Array};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsCast;

/// A message, and the list of buffers that move with it rather than being copied.
fn pack(message: &impl Serialize) -> (Uint8Array, Array) {
    let bytes = Uint8Array::from(&postcard::to_allocvec(message).expect("messages are plain data")[..]);
    let moved = Array::of1(&bytes.buffer());
    (bytes, moved)
}

fn unpack<T: DeserializeOwned>(event: &web_sys::MessageEvent) -> Option<T> {
    postcard::from_bytes(&event.data().dyn_into::<Uint8Array>().ok()?.to_vec()).ok()
}
