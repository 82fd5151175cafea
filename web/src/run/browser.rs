//! The worker's clock, and its line to the `gpu` worker, which is downloaded only if there is an adapter.

use super::{
    engines::Host,
    gpu::{Delivery, Order, failure},
    limits::{ABANDONED_MS, MOMENT_MS},
};
use crate::worker::{Client, Stopped};
use futures_channel::oneshot;
use futures_util::{
    FutureExt,
    future::{Either, LocalBoxFuture, select},
    lock::Mutex,
};
use gloo_timers::future::TimeoutFuture;
use std::{pin::pin, rc::Rc};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    #[wasm_bindgen(catch, js_namespace = ["navigator", "gpu"], js_name = requestAdapter)]
    async fn request_adapter() -> Result<JsValue, JsValue>;
}

#[derive(Default)]
pub struct Browser {
    /// Locked while the GPU works, so that launches which are no longer wanted are never sent.
    gpu: Rc<Mutex<Gpu>>,
}

#[derive(Default)]
enum Gpu {
    #[default]
    Unknown,
    Missing(&'static str),
    Started(Client<Order, Delivery>),
}

impl Host for Browser {
    fn now(&self) -> f64 {
        now()
    }

    fn tick(&self) -> LocalBoxFuture<'static, ()> {
        TimeoutFuture::new(2 * MOMENT_MS as u32).boxed_local()
    }

    fn gpu(&self, order: Order) -> LocalBoxFuture<'static, Delivery> {
        let (gpu, (mut sender, receiver)) = (self.gpu.clone(), oneshot::channel());
        wasm_bindgen_futures::spawn_local(async move {
            let mut gpu = gpu.lock().await;
            if sender.is_canceled() {
                return;
            }
            let abandoned = sender.cancellation().then(|()| TimeoutFuture::new(ABANDONED_MS));
            let delivery = match select(pin!(gpu.run(order)), abandoned).await {
                Either::Left((delivery, _)) => Some(delivery),
                Either::Right(_) => None,
            };
            match delivery {
                Some(delivery) => drop(sender.send(delivery)),
                None => *gpu = Gpu::Unknown,
            }
        });
        receiver.map(|delivery| delivery.expect("it is sent unless this future is dropped")).boxed_local()
    }
}

impl Gpu {
    async fn run(&mut self, order: Order) -> Delivery {
        let client = loop {
            *self = match self {
                Self::Started(client) => break client,
                Self::Missing(why) => return Err(failure(*why)),
                Self::Unknown => match request_adapter().await {
                    Ok(adapter) if adapter.is_null() => Self::Missing("this browser offers no WebGPU adapter"),
                    Ok(_) => Self::Started(Client::spawn("gpu")),
                    Err(_) => Self::Missing("this browser has no WebGPU"),
                },
            };
        };
        client.call(&order).await.unwrap_or_else(|why| {
            *self = Self::Unknown;
            Err(failure(match why {
                Stopped::NotLoaded => "the GPU's engine could not be downloaded",
                Stopped::Crashed | Stopped::Ended => "the GPU's engine stopped",
            }))
        })
    }
}
