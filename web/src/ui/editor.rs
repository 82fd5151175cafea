//! The Rust side of `js/editor.ts`. Every offset is in UTF-16 units.

use crate::analysis::{Answer, EditorEdit, EditorRange, Question};
use crate::json::{self, to_js};
use futures_util::future::LocalBoxFuture;
use js_sys::{JsString, Promise};
use opscope_core::source::{Diagnostic, FileId, Severity, Utf16Map, Utf16Offset};
use serde::Serialize;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Editor;

    #[wasm_bindgen(constructor)]
    fn new(parent: &web_sys::Element, notify: JsValue, hover: JsValue, complete: JsValue) -> Editor;

    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &str);

    #[wasm_bindgen(method)]
    pub fn text(this: &Editor) -> String;

    #[wasm_bindgen(method)]
    pub fn snapshot(this: &Editor) -> Snapshot;

    #[wasm_bindgen(method, js_name = edit)]
    fn js_edit(this: &Editor, edits: JsValue);

    #[wasm_bindgen(method)]
    pub fn undo(this: &Editor);

    #[wasm_bindgen(method)]
    pub fn redo(this: &Editor);

    #[wasm_bindgen(method, js_name = reveal)]
    fn js_reveal(this: &Editor, range: JsValue, select: bool);

    #[wasm_bindgen(method, js_name = paint)]
    fn js_paint(this: &Editor, layer: &str, marks: JsValue);

    /// Sets or clears a breakpoint on the line at an offset.
    #[wasm_bindgen(method, js_name = toggleBreakpoint)]
    pub fn toggle_breakpoint(this: &Editor, offset: u32);

    /// The lines that have breakpoints, from 1. They move with the text.
    #[wasm_bindgen(method)]
    pub fn breakpoints(this: &Editor) -> Vec<u32>;

    #[wasm_bindgen(method, js_name = setProblems)]
    fn js_set_problems(this: &Editor, problems: JsValue);

    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    /// The text at one moment. It costs nothing to take, and little to compare with another of the same editor.
    pub type Snapshot;

    #[wasm_bindgen(method, js_name = eq)]
    pub fn equals(this: &Snapshot, other: &Snapshot) -> bool;

    #[wasm_bindgen(method, getter)]
    pub fn length(this: &Snapshot) -> u32;

    #[wasm_bindgen(js_name = wholeText)]
    pub fn whole_text(snapshot: &Snapshot) -> JsString;
}

/// What the user did in the editor.
pub enum EditorEvent {
    Edited(Vec<EditorEdit>),
    CursorAt(Utf16Offset),
    PointerAt(Option<Utf16Offset>),
    Shows(EditorRange),
    Definition(Utf16Offset),
    GutterClick(Utf16Offset),
    /// Picked a fix, by its problem's index among those of the main file and its own index.
    Fix(usize, usize),
}

impl EditorEvent {
    fn from_js(event: &JsValue) -> Option<Self> {
        let number = |object: &JsValue, key| json::member(object, key).as_f64().map(|number| number as u32);
        let range = |object: &JsValue| {
            Some(EditorRange { from: Utf16Offset(number(object, "from")?), to: Utf16Offset(number(object, "to")?) })
        };
        let edit = |edit: &JsValue| Some((range(edit)?, json::member(edit, "text").as_string()?));
        let offset = number(event, "offset").map(Utf16Offset);
        Some(match json::member(event, "kind").as_string()?.as_str() {
            "edited" => {
                Self::Edited(json::items(&json::member(event, "edits")).iter().map(edit).collect::<Option<_>>()?)
            }
            "cursor" => Self::CursorAt(offset?),
            "pointer" => Self::PointerAt(offset),
            "shows" => Self::Shows(range(event)?),
            "definition" => Self::Definition(offset?),
            "gutter" => Self::GutterClick(offset?),
            "fix" => Self::Fix(number(event, "problem")? as usize, number(event, "fix")? as usize),
            _ => return None,
        })
    }
}

#[derive(Serialize)]
struct Problem<'a> {
    range: EditorRange,
    severity: Severity,
    message: &'a str,
    fixes: Vec<&'a str>,
}

pub type Ask = Rc<dyn Fn(Question) -> LocalBoxFuture<'static, Answer>>;

impl Editor {
    pub fn mount(parent: &web_sys::Element, notify: impl Fn(EditorEvent) + 'static, ask: Ask) -> Self {
        let notify = Closure::<dyn Fn(JsValue)>::new(move |event| {
            notify(EditorEvent::from_js(&event).expect("editor.ts mirrors EditorEvent"));
        });
        let asker = |question: fn(Utf16Offset) -> Question| {
            let ask = ask.clone();
            let ask_at = move |offset| promise(ask(question(Utf16Offset(offset))));
            Closure::<dyn Fn(u32) -> Promise>::new(ask_at).into_js_value()
        };
        Self::new(parent, notify.into_js_value(), asker(Question::Hover), asker(Question::Complete))
    }

    /// Changes the text, as one step that can be undone.
    pub fn edit(&self, edits: &[EditorEdit]) {
        self.js_edit(to_js(edits));
    }

    /// Moves the cursor to a range.
    pub fn select(&self, range: EditorRange) {
        self.js_reveal(to_js(&range), true);
    }

    pub fn scroll_to(&self, range: EditorRange) {
        self.js_reveal(to_js(&range), false);
    }

    /// Replaces a layer's marks. Each gets the CSS class `LAYER-STYLE`; a layer named `line-...` marks whole lines.
    pub fn paint(&self, layer: &str, marks: &[(EditorRange, impl Serialize)]) {
        self.js_paint(layer, to_js(marks));
    }

    pub fn set_problems(&self, diagnostics: &[Diagnostic], offsets: &Utf16Map) {
        let problems = in_editor(diagnostics).map(|diagnostic| Problem {
            range: EditorRange::of(diagnostic.span, offsets),
            severity: diagnostic.severity,
            message: &diagnostic.message,
            fixes: diagnostic.fixes.iter().map(|fix| fix.title.as_str()).collect(),
        });
        self.js_set_problems(to_js(&problems.collect::<Vec<_>>()));
    }
}

/// The problems that the editor marks, as [`EditorEvent::Fix`] counts them.
pub fn in_editor(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    diagnostics.iter().filter(|diagnostic| diagnostic.file == FileId::MAIN)
}

fn promise(answer: LocalBoxFuture<'static, Answer>) -> Promise {
    wasm_bindgen_futures::future_to_promise(async {
        Ok(match answer.await {
            Answer::Hover(range, title, text) => to_js(&(range, title, text)),
            Answer::Completions(start, items) => to_js(&(start, items)),
            _ => JsValue::NULL,
        })
    })
}
