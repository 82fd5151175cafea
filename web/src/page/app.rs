//! The playground: which text is open, and where it came from.

use crate::{
    drafts::{self, Draft, NoStorage},
    examples,
    header::{Choice, Header},
    keeper::{Keeper, Origin},
    sharing,
};
use futures_util::future::OptionFuture;
use gloo::events::EventListener;
use opscope_core::{analysis::Tone, languages::LanguageId, share::Link};
use opscope_web::{
    links,
    ui::{
        browser,
        notice::Notice,
        workbench::{Live, Workbench, WorkbenchEvent},
    },
};
use std::rc::Rc;
use yew::prelude::*;

const NO_STORAGE: &str = "Your text cannot be saved: the browser's storage is full or forbidden. Share it to keep it.";

pub struct App {
    opened: Option<(Rc<Link>, Origin)>,
    live: Option<Live>,
    keeper: Rc<Keeper>,
    /// The fragment that was last opened or shared. Any other in the address has yet to be read.
    fragment: Option<String>,
    notice: Option<Notice>,
    _address_listener: EventListener,
}

pub enum Message {
    ReadAddress,
    /// Opens what the address holds.
    Show(Link, Option<Notice>),
    /// Opens something else.
    Open(Link, Origin),
    Chose(Choice),
    Shared(Notice),
    Workbench(WorkbenchEvent),
    Notify(Option<Notice>),
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let scope = context.link().clone();
        scope.send_message(Message::ReadAddress);
        let keeper = Keeper::new(scope.callback(|()| Message::Notify(Some(Notice::new(Tone::Warning, NO_STORAGE)))));
        let read_address = move |_: &Event| scope.send_message(Message::ReadAddress);
        let listener = EventListener::new(&gloo::utils::window(), "hashchange", read_address);
        Self { opened: None, live: None, keeper, fragment: None, notice: None, _address_listener: listener }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::ReadAddress => {
                self.keeper.save();
                self.fragment = browser::fragment();
                let on_choice = context.link().callback(Message::Chose);
                context.link().send_future_batch(open_address(self.fragment.clone(), self.opened.is_some(), on_choice));
                return false;
            }
            Message::Show(link, notice) => self.open(link, Origin::Kept, notice),
            Message::Open(link, origin) => {
                self.leave_link();
                self.open(link, origin, None);
            }
            Message::Chose(choice) => {
                self.keeper.save();
                let notify = context.link().callback(|notice| Message::Notify(Some(notice)));
                if let Some(live) = self.live.clone() {
                    context.link().send_future_batch(choose(choice, live, notify));
                }
                return false;
            }
            Message::Shared(notice) => (self.fragment, self.notice) = (browser::fragment(), Some(notice)),
            Message::Workbench(WorkbenchEvent::Open(link)) => {
                return Component::update(self, context, Message::Open(link, Origin::Own));
            }
            Message::Workbench(WorkbenchEvent::Loaded(live)) => {
                self.live = Some(live.clone());
                self.keeper.open(live, self.opened.as_ref().map_or(Origin::Own, |&(_, origin)| origin));
                return false;
            }
            Message::Workbench(WorkbenchEvent::Changed(live)) => {
                self.live = Some(live.clone());
                self.keeper.changed(live);
                // A link that was just shared is no longer that of the text.
                return self.leave_link() && self.notice.take_if(|notice| notice.tone == Tone::Marked).is_some();
            }
            Message::Notify(notice) => self.notice = notice,
        }
        true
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
    fn open(&mut self, link: Link, origin: Origin, notice: Option<Notice>) {
        self.keeper.close();
        (self.opened, self.live, self.notice) = (Some((Rc::new(link), origin)), None, notice);
    }

    /// A link stays in the address only while it is what the page shows, or a reload would bring it back.
    fn leave_link(&mut self) -> bool {
        let is_shown = self.fragment.take().is_some_and(|fragment| Some(fragment) == browser::fragment());
        if is_shown {
            browser::show_address(&browser::site());
        }
        is_shown
    }
}

async fn choose(choice: Choice, live: Live, notify: Callback<Notice>) -> Option<Message> {
    let language = live.language;
    let failure = |text| Message::Notify(Some(Notice::error(text)));
    Some(match choice {
        Choice::Language(wanted) if wanted == language => return None,
        Choice::Language(wanted) => resume(wanted).await,
        Choice::Blank => Message::Open(Link { language, ..Link::default() }, Origin::Example),
        Choice::Example(example) => match example.open(language).await {
            Some(link) => Message::Open(link, Origin::Example),
            None => failure("The example could not be downloaded."),
        },
        Choice::Draft(draft) => match draft.open().await {
            Ok(link) => Message::Open(link, Origin::Kept),
            Err(NoStorage) => failure("That text is no longer in storage."),
        },
        Choice::Share => Message::Shared(sharing::share(live.to_link(), notify).await),
    })
}

/// Opens the link in the address. With none, or a damaged one, a first load opens the visitor's last text.
async fn open_address(fragment: Option<String>, has_text: bool, on_choice: Callback<Choice>) -> Option<Message> {
    let drafts = drafts::list().await.unwrap_or_default();
    let last = drafts::last_shown(&drafts).cloned();
    let message = match OptionFuture::from(fragment.map(links::open)).await {
        Some(Ok(link)) => {
            let notice = last.filter(|draft| draft.edited).map(|draft| {
                let back = on_choice.reform(move |_| Choice::Draft(draft.clone()));
                Notice::new(Tone::Plain, "This text came from a link. Your own is kept under Recent.")
                    .with(html! { <button onclick={back}>{"Back to my text"}</button> })
            });
            Some(Message::Show(link, notice))
        }
        unopened => {
            let notice = unopened.and_then(Result::err).map(|error| sharing::unopened(&error));
            match has_text {
                true => notice.map(|notice| Message::Notify(Some(notice))),
                false => Some(Message::Show(restore(last, LanguageId::default()).await, notice)),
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
    Message::Open(restore(newest, language).await, origin)
}

async fn restore(draft: Option<Draft>, otherwise: LanguageId) -> Link {
    match async { draft?.open().await.ok() }.await {
        Some(link) => link,
        None => examples::first(otherwise).await,
    }
}
