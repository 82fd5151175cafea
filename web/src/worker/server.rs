//! The worker's end of a call.

use super::{pack, unpack};
use futures_util::StreamExt;
use gloo::events::EventListener;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

/// Answers each request in turn, for as long as the worker lives.
pub fn serve<Request: DeserializeOwned + 'static, Answer: Serialize>(
    mut answer: impl AsyncFnMut(Request) -> Answer + 'static,
) {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let (sender, mut requests) = futures_channel::mpsc::unbounded();
    EventListener::new(&scope, "message", move |event| {
        let request = unpack(event.unchecked_ref()).expect("the page is of the same release");
        sender.unbounded_send(request).expect("the loop below never ends");
    })
    .forget();
    scope.post_message(&JsValue::NULL).expect("null can be sent");
    wasm_bindgen_futures::spawn_local(async move {
        while let Some(request) = requests.next().await {
            let (bytes, moved) = pack(&answer(request).await);
            scope.post_message_with_transfer(&bytes, &moved).expect("bytes can be sent");
        }
    });
}
