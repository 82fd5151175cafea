//! Decides when the open text is saved. It works outside Yew's queue, which may not run again once the page is closing.

use crate::drafts::{self, Content, Entries};
use gloo::{
    events::{EventListener, EventListenerOptions},
    timers::callback::Timeout,
    utils::{document, window},
};
use opscope_web::ui::workbench::Live;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use web_sys::{Event, EventTarget};
use yew::Callback;

/// Keystrokes within this time share one write.
const SAVE_DELAY_MS: u32 = 300;

/// Writing a longer text holds up the page, so it waits for a pause in the typing.
const LONG_TEXT_UNITS: u32 = 1 << 20;
const PAUSE_MS: u32 = 1000;

pub struct Keeper {
    draft: RefCell<Option<Rc<OpenDraft>>>,
    timer: Cell<Option<Timeout>>,
    is_failing: Cell<bool>,
    on_failure: Callback<()>,
}

struct OpenDraft {
    id: String,
    live: RefCell<Live>,
    /// What was opened, unless that is the visitor's own and kept nowhere else.
    opened: Option<Content>,
    /// What storage is known to hold under `id`.
    stored: RefCell<Option<Content>>,
}

/// Where a text came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A link or a draft, which can be opened again as it is.
    Kept,
    Example,
    /// A file, or text moved to another language.
    Own,
}

impl Keeper {
    /// Calls `on_failure` when storage starts to fail.
    pub fn new(on_failure: Callback<()>) -> Rc<Self> {
        let keeper = Rc::new(Self { draft: None.into(), timer: None.into(), is_failing: false.into(), on_failure });
        let listen = |target: &EventTarget, kind| {
            let (keeper, cancellable) = (keeper.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(target, kind, cancellable, move |event| keeper.leave(event)).forget();
        };
        listen(&window(), "beforeunload");
        listen(&document(), "visibilitychange");
        keeper
    }

    /// Saves the open text for the last time. The editor is about to get another.
    pub fn close(self: &Rc<Self>) {
        self.save();
        self.draft.take();
    }

    pub fn open(self: &Rc<Self>, live: Live, origin: Origin) {
        let opened = (origin != Origin::Own).then(|| Content::of(&live));
        let draft = Rc::new(OpenDraft { id: drafts::new_id(), live: live.into(), opened, stored: None.into() });
        self.draft.replace(Some(draft.clone()));
        if origin != Origin::Kept {
            self.write(draft.clone(), Content::of(&draft.live.borrow()));
        }
    }

    pub fn changed(self: &Rc<Self>, live: Live) {
        let is_long = live.editor.snapshot().length() > LONG_TEXT_UNITS;
        if let Some(draft) = &*self.draft.borrow() {
            draft.live.replace(live);
        }
        let keeper = self.clone();
        let start = || Timeout::new(if is_long { PAUSE_MS } else { SAVE_DELAY_MS }, move || keeper.save());
        let timer = self.timer.take().filter(|_| !is_long).unwrap_or_else(start);
        self.timer.set(Some(timer));
    }

    pub fn save(self: &Rc<Self>) {
        self.timer.take();
        if let Some((draft, content)) = self.unsaved() {
            self.write(draft, content);
        }
    }

    fn unsaved(&self) -> Option<(Rc<OpenDraft>, Content)> {
        let draft = self.draft.borrow().clone()?;
        let content = Content::of(&draft.live.borrow());
        let is_safe = draft.stored.borrow().as_ref().or(draft.opened.as_ref()) == Some(&content);
        (!is_safe).then_some((draft, content))
    }

    fn write(self: &Rc<Self>, draft: Rc<OpenDraft>, content: Content) {
        let (keeper, writing) = (self.clone(), draft.entries(&content).write());
        wasm_bindgen_futures::spawn_local(async move {
            if writing.await.is_ok() {
                draft.stored.replace(Some(content));
                keeper.is_failing.set(false);
                if keeper.unsaved().is_none_or(|(open, _)| !Rc::ptr_eq(&open, &draft)) {
                    drafts::drop_rescued(&draft.id);
                }
            } else if draft.is_edited(&content) && !keeper.is_failing.replace(true) {
                keeper.on_failure.emit(());
            }
        });
    }

    /// If the text cannot be put anywhere at once, the browser asks before it closes the page.
    fn leave(self: &Rc<Self>, event: &Event) {
        let Some((draft, content)) = self.unsaved() else { return };
        if !draft.entries(&content).rescue() || self.is_failing.get() {
            event.prevent_default();
        }
        self.write(draft, content);
    }
}

impl OpenDraft {
    fn is_edited(&self, content: &Content) -> bool {
        self.opened.as_ref() != Some(content)
    }

    fn entries(&self, content: &Content) -> Entries {
        Entries::new(&self.id, content, self.is_edited(content), self.stored.borrow().as_ref())
    }
}
