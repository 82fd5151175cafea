//! Analyses a short TGSI text on the page's own thread.
//!
//! A worker's answer comes too late for the frame that shows the key, and its code is a second download.
//! TGSI needs no worker that can be ended: it has no includes, and its time is bounded by the text's length.

use super::{Analyser, Answer, Changes, Question, Request};
use crate::worker::Stopped;
use opscope_core::{languages::LanguageId, tgsi};
use std::sync::atomic::{AtomicBool, Ordering};
use wasm_bindgen::prelude::*;

/// A longer text could take more than a frame.
const MAX_BYTES: usize = 128 << 10;

/// After a crash, only workers are used.
static HAS_CRASHED: AtomicBool = AtomicBool::new(false);

#[wasm_bindgen]
extern "C" {
    /// A panic is a trap, which only JavaScript can catch.
    #[wasm_bindgen(catch, js_namespace = Reflect, js_name = apply)]
    fn catch_trap(work: &mut dyn FnMut(), this: JsValue, arguments: js_sys::Array) -> Result<(), JsValue>;
}

pub struct Resident(Box<Analyser>);

impl Resident {
    /// None if the text needs a worker.
    pub fn new(language: LanguageId, text: &str) -> Option<Self> {
        let fits = language == LanguageId::Tgsi && text.len() <= MAX_BYTES && !HAS_CRASHED.load(Ordering::Relaxed);
        fits.then(|| Self(Box::new(Analyser::new(tgsi::LANGUAGE))))
    }

    pub fn can_answer(&self, Request { changes, question }: &Request) -> bool {
        let text = changes.text.as_ref().unwrap_or(&self.0.input().text).len();
        let inserted: usize = changes.steps.iter().flatten().map(|(_, text)| text.len()).sum();
        let imported = if let Question::Import(bytes) = question { bytes.len() } else { 0 };
        text + inserted + imported <= MAX_BYTES
    }

    /// Adds to `changes` all that a new worker must hear first.
    pub fn hand_over(&self, changes: &mut Changes) {
        let input = self.0.input();
        changes.text.get_or_insert_with(|| input.text.clone());
        changes.settings.get_or_insert_with(|| input.settings.clone());
    }

    /// Answers, and gives itself back unless it crashed.
    pub fn answer(mut self, request: Request) -> Result<(Self, Answer), Stopped> {
        let (mut request, mut answer) = (Some(request), None);
        let mut work = || {
            answer = request.take().map(|Request { changes, question }| {
                self.0.apply(changes);
                self.0.answer(question)
            });
        };
        let _ = catch_trap(&mut work, JsValue::NULL, js_sys::Array::new());
        let Some(answer) = answer else {
            // It may be half changed, which makes it unfit even to be dropped.
            std::mem::forget(self);
            HAS_CRASHED.store(true, Ordering::Relaxed);
            return Err(Stopped::Crashed);
        };
        Ok((self, answer))
    }
}
