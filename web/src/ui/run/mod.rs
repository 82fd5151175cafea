//! The Run view. It keeps the `run` worker going and draws its answers, which hold every button and form.

use crate::{
    run::{Answer, COMMAND_KEY, Moment, Next, PREFIX, RUN, Request, STOP, Screen, Update},
    ui::{
        blocks::{Intent, Wiring, blocks, prose},
        notice::Notice,
        workbench::Live,
    },
    worker::{Client, Stopped},
};
use gloo::{
    render::{AnimationFrame, request_animation_frame},
    timers::callback::Timeout,
};
use opscope_core::{analysis::Settings, source::Action};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

/// The setting that holds [`VIEW`] while this view is open.
pub const VIEW_KEY: &str = "view";
pub const VIEW: &str = "run";

/// A worker that has been silent for this long is ended if the user wants something else of it.
const PATIENCE_MS: u32 = 2000;

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[wasm_bindgen(js_name = dropOnInput)]
    fn drop_on_input(event: &Event, view: &Element);
    #[wasm_bindgen(js_name = pressShortcut)]
    fn press_shortcut(event: &Event, view: &Element);
    #[wasm_bindgen(js_name = showLit)]
    fn show_lit(view: &Element);
}

/// Whether a setting matters to this view alone.
pub fn owns(key: &str) -> bool {
    key == VIEW_KEY || key.starts_with(PREFIX)
}

/// How often each thing has happened in a workbench.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub loads: u32,
    pub edits: u32,
    /// Presses of Run since the last load.
    pub presses: u32,
}

impl Counts {
    pub fn load(&mut self) {
        (self.loads, self.presses) = (self.loads + 1, 0);
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub live: Live,
    pub counts: Counts,
    pub wiring: Wiring,
}

#[derive(Default)]
pub struct RunView {
    node: NodeRef,
    worker: Option<Worker>,
    commands: Vec<String>,
    screen: Screen,
    status: String,
    next: Next,
    stopped: Option<Stopped>,
    on_intent: Callback<Intent>,
    frame: Option<AnimationFrame>,
}

/// A worker, and what it has been told.
struct Worker {
    client: Client<Request, Answer>,
    edits: Option<u32>,
    settings: Option<Rc<Settings>>,
    /// Runs while an answer is awaited.
    timer: Option<Timeout>,
    overdue: bool,
    /// Until it has, it may only be downloading.
    has_answered: bool,
}

pub enum Message {
    Command(String),
    Answered(Result<Answer, Stopped>),
    Overdue,
    FrameDue,
}

impl Component for RunView {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (scope, workbench) = (context.link().clone(), context.props().wiring.on_intent.clone());
        let on_intent = Callback::from(move |intent| match intent {
            Intent::Act(Action::Set { key, value }) if key == COMMAND_KEY => {
                scope.send_message(Message::Command(value))
            }
            intent => workbench.emit(intent),
        });
        // Without a command the worker gives up after a while, as it must for a link.
        let commands = Vec::from_iter((context.props().counts.presses > 0).then(|| RUN.into()));
        let mut view = Self { commands, on_intent, status: "Loading…".into(), ..Self::default() };
        view.ask(context);
        view
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let Props { live, counts, .. } = context.props();
        if counts.presses != old.counts.presses {
            self.commands.push(RUN.into());
        }
        if *counts != old.counts || !Rc::ptr_eq(&live.settings, &old.live.settings) {
            self.worker.take_if(|worker| worker.overdue && worker.has_answered);
            self.stopped = None;
            self.ask(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Command(command) if command == STOP && self.is_overdue() => self.end(Stopped::Ended),
            Message::Command(command) => {
                self.commands.push(command);
                self.stopped = None;
            }
            Message::Answered(Ok(Answer::Moment(moment))) => self.take(context, moment),
            Message::Answered(Err(why)) if why != Stopped::Ended => self.end(why),
            Message::Answered(_) => {}
            Message::Overdue => self.worker.iter_mut().for_each(|worker| worker.overdue = true),
            Message::FrameDue => self.frame = None,
        }
        self.ask(context);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let wiring = Wiring { lit: context.props().wiring.lit, on_intent: self.on_intent.clone() };
        let command = |command: &'static str| context.link().callback(move |_| Message::Command(command.into()));
        let in_view = |handle: fn(&Event, &Element)| {
            let node = self.node.clone();
            Callback::from(move |event: Event| node.cast().iter().for_each(|view| handle(&event, view)))
        };
        let notice = self.stopped.map(|why| {
            let text = match why {
                Stopped::NotLoaded => "The engine could not be downloaded. Check your connection.",
                Stopped::Crashed => "The engine stopped, perhaps for lack of memory. It starts again when you type.",
                Stopped::Ended => "The run was stopped.",
            };
            Notice::error(text).with(html! { <button onclick={command(RUN)}>{"Run again"}</button> }).view(None)
        });
        let is_busy = self.next != Next::Never || self.is_overdue();
        html! {
            <div class="run" ref={&self.node}
                ondrop={in_view(drop_on_input).reform(JsCast::unchecked_into)}
                onkeydown={in_view(press_shortcut).reform(JsCast::unchecked_into)}>
                <div class="bar">
                    {blocks(&self.screen.bar, &wiring)}
                    <button disabled={!is_busy} onclick={command(STOP)}>{"Stop"}</button>
                    <p data-testid="engine">{prose(&self.status)}</p>
                </div>
                <div role="status">{for notice}</div>
                <div class="columns">
                    <div class="blocks" data-testid="result" tabindex="0">{blocks(&self.screen.main, &wiring)}</div>
                    <div class="blocks" data-testid="side" tabindex="0">{blocks(&self.screen.side, &wiring)}</div>
                </div>
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.node.cast().iter().for_each(show_lit);
    }

    fn destroy(&mut self, context: &Context<Self>) {
        self.show(context, Screen::default());
    }
}

impl RunView {
    fn is_overdue(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| worker.overdue)
    }

    fn end(&mut self, why: Stopped) {
        (self.worker, self.stopped, self.next) = (None, Some(why), Next::Never);
        self.commands.clear();
        self.status.clear();
    }

    /// Sends whatever is new, unless an answer is still awaited.
    fn ask(&mut self, context: &Context<Self>) {
        if self.stopped.is_some() {
            return;
        }
        let worker = self.worker.get_or_insert_with(|| {
            let client = Client::spawn("run");
            Worker { client, edits: None, settings: None, timer: None, overdue: false, has_answered: false }
        });
        let Props { live, counts, .. } = context.props();
        let has_text = worker.edits == Some(counts.edits);
        let has_settings = worker.settings.as_ref().is_some_and(|sent| Rc::ptr_eq(sent, &live.settings));
        let is_due = self.next != Next::Never && self.frame.is_none();
        if worker.timer.is_some() || (has_text && has_settings && self.commands.is_empty() && !is_due) {
            return;
        }
        let answer = worker.client.call(&Request::Update(Update {
            source: (!has_text).then(|| (live.language, live.editor.text())),
            settings: (!has_settings).then(|| (*live.settings).clone()),
            command: (!self.commands.is_empty()).then(|| self.commands.remove(0)),
            breakpoints: live.editor.breakpoints(),
        }));
        (worker.edits, worker.settings) = (Some(counts.edits), Some(live.settings.clone()));
        let scope = context.link().clone();
        scope.send_future(async { Message::Answered(answer.await) });
        worker.timer = Some(Timeout::new(PATIENCE_MS, move || scope.send_message(Message::Overdue)));
    }

    fn take(&mut self, context: &Context<Self>, moment: Moment) {
        let Some(worker) = &mut self.worker else { return };
        (worker.timer, worker.overdue, worker.has_answered) = (None, false, true);
        if worker.edits != Some(context.props().counts.edits) {
            return;
        }
        (self.status, self.next) = (moment.status, moment.next);
        let scope = context.link().clone();
        self.frame =
            (self.next == Next::Frame).then(|| request_animation_frame(move |_| scope.send_message(Message::FrameDue)));
        if let Some(screen) = moment.screen {
            self.show(context, screen);
        }
        for (key, value) in moment.settings {
            self.on_intent.emit(Intent::Act(Action::Set { key, value }));
        }
    }

    fn show(&mut self, context: &Context<Self>, screen: Screen) {
        let editor = &context.props().live.editor;
        if screen.line.is_some() || self.screen.line.is_some() {
            editor.paint("line-debugger", screen.line.map(|line| (line, "next")).as_slice());
        }
        if let Some(line) = screen.line.filter(|_| screen.line != self.screen.line) {
            editor.scroll_to(line);
        }
        self.screen = screen;
    }
}
