//! Asks the worker for what is on screen, one frame at a time, and paints the answer into the editor.

use super::{Live, Message, Workbench, WorkbenchEvent};
use crate::ui::editor::{Editor, EditorEvent};
use crate::{
    analysis::{Answer, Changes, EditorRange, Question, Target, View},
    worker::Stopped,
};
use gloo::timers::callback::Timeout;
use opscope_core::source::Span;
use std::rc::Rc;
use yew::prelude::*;

/// A worker that has spent this long on a frame is shown as busy, and is ended if the text changes.
const PATIENCE_MS: u32 = 1500;

/// The state of the last request for a frame.
#[derive(Default)]
pub struct Asked {
    last: Option<(u32, View)>,
    /// Runs while the answer is awaited.
    timer: Option<Timeout>,
    pub overdue: bool,
    /// Whether this worker has answered yet. Until then it may only be downloading.
    has_answered: bool,
    /// The revision that the results on screen are of.
    shown: u32,
    /// The tab that the blocks on screen are of.
    pub shown_tab: Option<String>,
}

impl Workbench {
    pub(super) fn mount_editor(&self, context: &Context<Self>) -> Editor {
        let (session, scope) = (self.session.clone(), context.link().clone());
        let notify = move |mut event| {
            // Recorded at once, so that no question can be asked about text that the worker lacks.
            if let EditorEvent::Edited(step) = &mut event {
                session.edit(std::mem::take(step));
            }
            scope.send_message(Message::Editor(event));
        };
        let session = self.session.clone();
        let ask = Rc::new(move |question| {
            let answer = session.ask(question);
            Box::pin(async { answer.await.unwrap_or(Answer::Nothing) }) as _
        });
        Editor::mount(&self.editor_node.cast().expect("the layout has it"), notify, ask)
    }

    pub(super) fn load(&mut self, context: &Context<Self>, editor: Editor) {
        let work = &context.props().work;
        editor.load(&work.text);
        self.counts.load();
        let (settings, files) = (Rc::new(work.settings.clone()), Rc::new(work.files.clone()));
        let live = Live { language: work.language, settings, files, editor };
        if self.live.replace(live.clone()).is_none_or(|old| old.language != live.language) {
            (self.frame, self.report, self.view.tab) = Default::default();
        }
        if self.asked.timer.is_some() {
            self.session.stop();
        }
        self.start(&live);
        (self.view.selected, self.view.pointed, self.lit, self.notice) = (None, None, None, None);
        context.props().on_event.emit(WorkbenchEvent::Loaded(live));
    }

    pub(super) fn restart(&mut self, live: &Live) {
        self.session.stop();
        self.start(live);
    }

    fn start(&mut self, live: &Live) {
        self.session.start(live.language, everything(live));
        (self.asked, self.stopped) = Default::default();
    }

    /// Whether the spans on screen are those of the text in the editor.
    pub(super) fn is_current(&self) -> bool {
        self.asked.shown == self.session.revision()
    }

    pub(super) fn range(&self, span: Span) -> EditorRange {
        EditorRange::of(span, &self.report.offsets)
    }

    pub(super) fn request_frame(&mut self, context: &Context<Self>) {
        let is_stale = self.asked.last.as_ref().is_some_and(|&(revision, _)| revision != self.session.revision());
        let is_stuck = self.asked.overdue && self.asked.has_answered;
        if let Some(live) = self.live.clone().filter(|_| is_stale && (is_stuck || self.stopped.is_some())) {
            self.restart(&live);
        }
        let wanted = Some((self.session.revision(), self.view.clone()));
        if self.asked.timer.is_some() || self.asked.last == wanted || self.stopped.is_some() {
            return;
        }
        let (scope, revision) = (context.link().clone(), self.session.revision());
        let answer = self.session.ask(Question::Frame(self.view.clone()));
        scope.send_future(async move { Message::Framed(revision, answer.await) });
        self.asked.timer = Some(Timeout::new(PATIENCE_MS, move || scope.send_message(Message::Overdue)));
        self.asked.last = wanted;
    }

    pub(super) fn take_frame(&mut self, live: &Live, revision: u32, answer: Result<Answer, Stopped>) -> bool {
        let Some((_, view)) = self.asked.last.clone().filter(|&(asked, _)| asked == revision) else { return false };
        (self.asked.timer, self.asked.overdue, self.asked.has_answered) = (None, false, self.session.has_worker());
        match answer {
            Ok(Answer::Frame(frame, report)) if revision == self.session.revision() => {
                if let Some(report) = report {
                    live.editor.set_problems(&report.summary.diagnostics, &report.offsets);
                    self.report = report.into();
                    self.view.tab.take_if(|open| !self.report.summary.tabs.iter().any(|tab| tab.id == *open));
                }
                if !self.is_current() || frame.highlights != self.frame.highlights {
                    live.editor.paint("syntax", &frame.highlights);
                }
                if let (Some(Target::Row(_)), Some(focus)) = (view.selected, frame.selected)
                    && frame.selected != self.frame.selected
                    && !focus.span.is_empty()
                {
                    live.editor.scroll_to(self.range(focus.span));
                }
                (self.frame, self.asked.shown, self.asked.shown_tab) = (frame.into(), revision, view.tab);
                self.paint_links(live);
                true
            }
            // An answer to text that has since changed.
            Ok(_) => false,
            Err(why) => {
                self.session.stop();
                self.stopped = Some(why);
                (self.frame, self.report) = Default::default();
                true
            }
        }
    }

    /// Marks the source of what is pointed at, and of the row that a click picked.
    pub(super) fn paint_links(&self, live: &Live) {
        let lit = self.lit.or(self.frame.pointed.map(|focus| focus.span));
        let picked = self.frame.selected.filter(|_| matches!(self.view.selected, Some(Target::Row(_))));
        let marks = [(lit, "lit"), (picked.map(|focus| focus.span), "picked")];
        let marks: Vec<_> = marks.into_iter().filter_map(|(span, style)| Some((self.range(span?), style))).collect();
        live.editor.paint("source", if self.is_current() { &marks } else { &[] });
    }
}

fn everything(live: &Live) -> Changes {
    let link = live.to_link();
    Changes { text: Some(link.text), steps: Vec::new(), settings: Some(link.settings), files: Some(link.files) }
}
