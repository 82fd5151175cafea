//! An editor with its results and problems: all that one text needs.

mod excerpt;
mod files;
mod intents;
mod layout;
mod listing;
mod problems;
mod session;
mod sync;

use crate::ui::{
    blocks::Intent,
    editor::{Editor, EditorEvent},
    notice::Notice,
    run,
};
use crate::{
    analysis::{Answer, Excerpt, Frame, Report, Target, View},
    worker::Stopped,
};
use opscope_core::{
    analysis::{Files, Settings},
    languages::LanguageId,
    share::Link,
    source::Span,
};
use session::Session;
use std::{ops::Range, rc::Rc};
use yew::prelude::*;

#[derive(Properties)]
pub struct Props {
    /// The text to start from. Another `Rc` starts afresh.
    pub work: Rc<Link>,
    pub on_event: Callback<WorkbenchEvent>,
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.work, &other.work)
    }
}

pub enum WorkbenchEvent {
    /// [`Props::work`] is in the editor.
    Loaded(Live),
    /// The user changed the text or a setting.
    Changed(Live),
    /// The user wants this in its place.
    Open(Link),
}

/// The state of a workbench. The text stays in the editor until someone needs it.
#[derive(Clone, PartialEq)]
pub struct Live {
    pub language: LanguageId,
    pub settings: Rc<Settings>,
    pub files: Rc<Files>,
    pub editor: Editor,
}

impl Live {
    /// Whether the results are those of running the text.
    pub fn shows_run(&self) -> bool {
        self.language.runs() && self.settings.get(run::VIEW_KEY).is_some_and(|view| view == run::VIEW)
    }

    pub fn to_link(&self) -> Link {
        let (settings, files) = ((*self.settings).clone(), (*self.files).clone());
        Link { language: self.language, settings, text: self.editor.text(), files }
    }
}

pub struct Workbench {
    editor_node: NodeRef,
    /// None until the editor is mounted.
    live: Option<Live>,
    session: Rc<Session>,
    view: View,
    asked: sync::Asked,
    frame: Rc<Frame>,
    report: Rc<Report>,
    /// The source of what the mouse is over in the results.
    lit: Option<Span>,
    stopped: Option<Stopped>,
    notice: Option<Notice>,
    excerpt: Option<Rc<Excerpt>>,
    counts: run::Counts,
    on_intent: Callback<Intent>,
    on_message: Callback<Message>,
}

pub enum Message {
    Editor(EditorEvent),
    Intent(Intent),
    /// The answer to the frame that was asked for at this revision.
    Framed(u32, Result<Answer, Stopped>),
    /// The answer to any other question that was asked at this revision.
    Answered(u32, Answer),
    /// Comes after all the messages of one event, so that a keystroke asks for one frame and not one for each.
    Settled,
    Overdue,
    Restart,
    ShowRows(Range<u32>),
    PointAtRow(Option<u32>),
    ShowTab(Option<String>),
    Run,
    Export {
        format: String,
        copy: bool,
    },
    Dropped(js_sys::Promise),
    Open(Link),
    Notify(Option<Notice>),
    CloseExcerpt,
}

impl Component for Workbench {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self {
            editor_node: NodeRef::default(),
            live: None,
            session: Rc::default(),
            view: View::default(),
            asked: Default::default(),
            frame: Rc::default(),
            report: Rc::default(),
            lit: None,
            stopped: None,
            notice: None,
            excerpt: None,
            counts: run::Counts::default(),
            on_intent: context.link().callback(Message::Intent),
            on_message: context.link().callback(|message| message),
        }
    }

    fn rendered(&mut self, context: &Context<Self>, first_render: bool) {
        if first_render {
            self.load(context, self.mount_editor(context));
        }
    }

    fn changed(&mut self, context: &Context<Self>, _: &Props) -> bool {
        if let Some(live) = &self.live {
            self.load(context, live.editor.clone());
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Some(live) = self.live.clone() else { return false };
        if !matches!(message, Message::Settled) {
            context.link().send_message(Message::Settled);
        }
        self.handle(context, &live, message)
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.layout(context)
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.session.stop();
        self.live.iter().for_each(|live| live.editor.destroy());
    }
}

impl Workbench {
    /// Returns whether there is something new to draw. Most messages only change what the next frame asks for.
    fn handle(&mut self, context: &Context<Self>, live: &Live, message: Message) -> bool {
        match message {
            Message::Editor(event) => return self.editor_event(context, live, event),
            Message::Intent(intent) => return self.intend(context, live, intent),
            Message::Framed(revision, answer) => return self.take_frame(live, revision, answer),
            Message::Answered(revision, answer) => return self.take_answer(context, live, revision, answer),
            Message::Settled => {
                self.request_frame(context);
                return false;
            }
            Message::Overdue => self.asked.overdue = true,
            Message::Restart => self.restart(live),
            Message::ShowRows(rows) => {
                self.view.rows = rows;
                return false;
            }
            Message::PointAtRow(row) => {
                self.view.pointed = row.map(Target::Row);
                return false;
            }
            Message::ShowTab(tab) => {
                self.show_run(context, live, false);
                self.view.tab = tab;
            }
            Message::Run => {
                self.show_run(context, live, true);
                self.counts.presses += 1;
            }
            Message::Export { format, copy } => self.export(context, format, copy),
            Message::Dropped(found) => {
                context.link().send_future(files::open(found, live.clone(), self.session.clone()))
            }
            Message::Open(link) => context.props().on_event.emit(WorkbenchEvent::Open(link)),
            Message::Notify(notice) => self.notice = notice,
            Message::CloseExcerpt => self.excerpt = None,
        }
        true
    }
}
