//! The `run` worker: it turns a text and its settings into launches, runs or debugs them, and describes the Run view.
//!
//! Only [`gpu`] and `browser` use a browser's API.

mod browser;
mod data;
mod debugging;
mod engines;
mod form;
pub mod gpu;
mod limits;
mod numbers;
mod protocol;
mod ptx;
mod runner;
#[cfg(test)]
mod tests;
mod tgsi;
mod view;
mod work;

pub use protocol::*;

use futures_util::FutureExt;
use opscope_core::analysis::{Image, Settings};
use runner::Runner;
use std::rc::Rc;

/// The whole of the worker.
pub fn serve() {
    let mut runner = Runner::new(Rc::new(browser::Browser::default()));
    crate::worker::serve(async move |request| match request {
        Request::Update(update) => Answer::Moment(runner.update(update).await),
        Request::Render(text, settings) => Answer::Rendered(render(text, settings)),
    });
}

/// The picture that a TGSI text draws on the CPU, given the settings that a link would hold, or why there is none.
/// It gives up after some seconds' worth of work.
pub fn render(text: String, settings: Settings) -> Result<Image, String> {
    let runner = Runner::new(Rc::new(engines::Alone::default()));
    runner.render(text, settings).now_or_never().expect("only a GPU is ever waited for")
}
