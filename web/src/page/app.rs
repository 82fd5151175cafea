//! The playground: which text is open, where it came from, and keeping it safe.

use crate::{
    drafts::{self, Draft, NoStorage, Writer},
    examples,
    header::{Choice, Header},
    sharing,
};
use futures_util::future::OptionFuture;
use gloo::{
    events::{EventListener, EventListenerOptions},
    timers::callback::Timeout,
    utils::{document, window},
};
use opscope_core::{analysis::Tone, languages::LanguageId, share::Link};
use opscope_web::links;
use opscope_web::ui::{
    browser,
    notice::Notice,
    workbench::{Live, Workbench, WorkbenchEvent},
};
use std::rc::Rc;
use yew::prelude::*;

/// Keystrokes that follow a save within this time share the next one.
const SAVE_INTERVAL_MS: u32 = 400;

pub struct App {
    opened: Option<(Rc<Link>, Origin)>,
    live: Option<Live>,
    writer: Writer,
    edited: bool,
    unsaved: bool,
    save_timer: Option<Timeout>,
    /// While storage fails, this asks before the tab is closed.
    close_guard: Option<EventListener>,
    notice: Option<Notice>,
    _listeners: [EventListener; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A link or a draft, which can be opened again as it is.
    Kept,
    Example,
    /// A file, or text moved to another language.
    Own,
}

pub enum Message {
    ReadAddress,
    Open(Link, Origin, Option<Notice>),
    Chose(Choice),
    Workbench(WorkbenchEvent),
    Save,
    Saved(Result<(), NoStorage>),
    Notify(Option<Notice>),
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let listen = |target: &web_sys::EventTarget, kind, message: fn() -> Message| {
            let scope = context.link().clone();
            EventListener::new(target, kind, move |_| scope.send_message(message()))
        };
        context.link().send_message(Message::ReadAddress);
        Self {
            opened: None,
            live: None,
            writer: Writer::new(),
            edited: false,
            unsaved: false,
            save_timer: None,
            close_guard: None,
            notice: None,
            _listeners: [
                listen(&window(), "hashchange", || Message::ReadAddress),
                listen(&window(), "beforeunload", || Message::Save),
                listen(&document(), "visibilitychange", || Message::Save),
            ],
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let scope = context.link();
        match message {
            Message::ReadAddress => {
                self.save(context);
                let on_choice = scope.callback(Message::Chose);
                scope.send_future_batch(open_address(self.opened.is_some(), on_choice));
            }
            Message::Open(link, origin, notice) => {
                self.save(context);
                if self.edited {
                    self.writer = Writer::new();
                }
                (self.opened, self.edited, self.live) = (Some((Rc::new(link), origin)), false, None);
                self.notice = notice;
                return true;
            }
            Message::Chose(choice) => self.choose(context, choice),
            Message::Workbench(WorkbenchEvent::Loaded(live)) => match self.opened {
                Some((_, Origin::Kept)) | None => self.live = Some(live),
                Some((_, origin)) => self.changed(context, live, origin == Origin::Own),
            },
            Message::Workbench(WorkbenchEvent::Changed(live)) => self.changed(context, live, true),
            Message::Workbench(WorkbenchEvent::Open(link)) => {
                scope.send_message(Message::Open(link, Origin::Own, None))
            }
            Message::Save => {
                self.save_timer = None;
                self.save(context);
            }
            Message::Saved(Ok(())) => self.close_guard = None,
            Message::Saved(Err(NoStorage)) => self.warn_of_storage(context),
            Message::Notify(notice) => {
                self.notice = notice;
                return true;
            }
        }
        false
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Some((link, _)) = &self.opened else { return Html::default() };
        let scope = context.link();
        let dismiss = scope.callback(|_| Message::Notify(None));
        html! {
            <>
                <Header language={link.language} on_choice={scope.callback(Message::Chose)} />
                <div role="status">{for self.notice.iter().map(|notice| notice.view(Some(dismiss.clone())))}</div>
                <main><Workbench work={link.clone()} on_event={scope.callback(Message::Workbench)} /></main>
            </>
        }
    }
}

impl App {
    fn changed(&mut self, context: &Context<Self>, live: Live, edited: bool) {
        leave_link();
        (self.live, self.edited, self.unsaved) = (Some(live), edited, true);
        if self.save_timer.is_none() {
            self.save(context);
        }
    }

    fn save(&mut self, context: &Context<Self>) {
        let Some(live) = self.live.as_ref().filter(|_| self.unsaved) else { return };
        let saving = self.writer.save(live, self.edited);
        let scope = context.link().clone();
        scope.send_future(async { Message::Saved(saving.await) });
        self.save_timer = Some(Timeout::new(SAVE_INTERVAL_MS, move || scope.send_message(Message::Save)));
        self.unsaved = false;
    }

    fn warn_of_storage(&mut self, context: &Context<Self>) {
        self.writer.forget_saved();
        if self.edited && self.close_guard.is_none() {
            let cancellable = EventListenerOptions::enable_prevent_default();
            let guard = EventListener::new_with_options(&window(), "beforeunload", cancellable, Event::prevent_default);
            self.close_guard = Some(guard);
            let text = "Your text cannot be saved: the browser's storage is full or forbidden. Share it to keep it.";
            context.link().send_message(Message::Notify(Some(Notice::new(Tone::Warning, text))));
        }
    }

    fn choose(&mut self, context: &Context<Self>, choice: Choice) {
        let Some(live) = self.live.clone() else { return };
        self.save(context);
        let language = live.language;
        let notify = context.link().callback(|notice| Message::Notify(Some(notice)));
        let replace = |opening: Message| {
            leave_link();
            opening
        };
        context.link().send_future_batch(async move {
            Some(match choice {
                Choice::Language(wanted) if wanted == language => return None,
                Choice::Language(wanted) => replace(resume(wanted).await),
                Choice::Blank => Message::Open(Link { language, ..Link::default() }, Origin::Example, None),
                Choice::Example(example) => match example.open(language).await {
                    Some(link) => Message::Open(link, Origin::Example, None),
                    None => Message::Notify(Some(Notice::error("The example could not be downloaded."))),
                },
                Choice::Draft(draft) => match draft.open().await {
                    Ok(link) => replace(Message::Open(link, Origin::Kept, None)),
                    Err(NoStorage) => Message::Notify(Some(Notice::error("That text is no longer in storage."))),
                },
                Choice::Share => Message::Notify(Some(sharing::share(live.to_link(), notify).await)),
            })
        });
    }
}

/// A link stays in the address only while it is what the page shows, or a reload would bring it back.
fn leave_link() {
    if browser::fragment().is_some() {
        browser::show_address(&browser::site());
    }
}

/// Opens the link in the address. With none, or a damaged one, a first load opens the visitor's last text.
async fn open_address(has_text: bool, on_choice: Callback<Choice>) -> Option<Message> {
    let drafts = drafts::list().await.unwrap_or_default();
    let last = drafts::last_shown(&drafts).cloned();
    let message = match OptionFuture::from(browser::fragment().map(links::open)).await {
        Some(Ok(link)) => {
            let notice = last.filter(|draft| draft.edited).map(|draft| {
                let back = on_choice.reform(move |_| Choice::Draft(draft.clone()));
                Notice::new(Tone::Plain, "This text came from a link. Your own is kept under Recent.")
                    .with(html! { <button onclick={back}>{"Back to my text"}</button> })
            });
            Some(Message::Open(link, Origin::Kept, notice))
        }
        unopened => {
            let notice = unopened.and_then(Result::err).map(|error| sharing::unopened(&error));
            match has_text {
                true => notice.map(|notice| Message::Notify(Some(notice))),
                false => Some(Message::Open(restore(last, LanguageId::default()).await, Origin::Kept, notice)),
            }
        }
    };
    // A failure here shows at the next save, where it matters.
    let _ = drafts::drop_oldest(&drafts).await;
    message
}

async fn resume(language: LanguageId) -> Message {
    let drafts = drafts::list().await.unwrap_or_default();
    let newest = drafts.into_iter().find(|draft| draft.language == language && draft.edited);
    let origin = if newest.is_some() { Origin::Kept } else { Origin::Example };
    Message::Open(restore(newest, language).await, origin, None)
}

async fn restore(draft: Option<Draft>, otherwise: LanguageId) -> Link {
    match async { draft?.open().await.ok() }.await {
        Some(link) => link,
        None => examples::first(otherwise).await,
    }
}
