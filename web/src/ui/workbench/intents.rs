//! Carries out what the user does in the editor and in the results.

use super::{Live, Message, Workbench, WorkbenchEvent};
use crate::analysis::{Answer, Question, Target};
use crate::ui::{
    blocks::Intent,
    browser,
    editor::{self, EditorEvent},
    notice::Notice,
    run,
};
use opscope_core::{
    analysis::Tone,
    source::{Action, FileId},
};
use std::rc::Rc;
use yew::prelude::*;

impl Workbench {
    pub(super) fn editor_event(&mut self, context: &Context<Self>, live: &Live, event: EditorEvent) -> bool {
        match event {
            EditorEvent::Edited(_) => {
                context.props().on_event.emit(WorkbenchEvent::Changed(live.clone()));
                (self.view.pointed, self.lit) = (None, None);
                self.counts.edits += 1;
                return self.notice.take().is_some() || live.shows_run();
            }
            EditorEvent::GutterClick(offset) if live.shows_run() => live.editor.toggle_breakpoint(offset.0),
            EditorEvent::CursorAt(offset) | EditorEvent::GutterClick(offset) => {
                (self.view.selected, self.view.pointed) = (Some(Target::Source(offset)), None);
            }
            EditorEvent::PointerAt(offset) => self.view.pointed = offset.map(Target::Source),
            EditorEvent::Shows(range) => self.view.visible = range,
            EditorEvent::Definition(offset) => self.ask(context, Question::Definition(offset)),
            EditorEvent::Fix(problem, fix) => {
                let report = self.report.clone();
                let fix = editor::in_editor(&report.summary.diagnostics).nth(problem).and_then(|at| at.fixes.get(fix));
                return fix.is_some_and(|fix| self.intend(context, live, Intent::Act(fix.action.clone())));
            }
        }
        false
    }

    pub(super) fn intend(&mut self, context: &Context<Self>, live: &Live, intent: Intent) -> bool {
        match intent {
            Intent::Light(span) => {
                self.lit = span;
                self.paint_links(live);
            }
            Intent::Copy(text) => {
                context.link().send_future(async { Message::Notify(Some(Notice::of_copying("the text", text).await)) });
            }
            Intent::Act(Action::Set { key, value }) => self.set(context, live, key, value),
            // The rest refer to places in the text that was on screen.
            _ if !self.is_current() => {}
            Intent::SetWord(word) => {
                if let Some(focus) = self.frame.inspected() {
                    self.view.selected = Some(Target::Row(focus.row));
                    self.ask(context, Question::SetWord(focus.row, word));
                }
            }
            Intent::Act(Action::Edit(edits)) => {
                live.editor.edit(&edits.into_iter().map(|edit| (self.range(edit.span), edit.text)).collect::<Vec<_>>());
            }
            Intent::Act(Action::Reveal(FileId::MAIN, span)) => live.editor.select(self.range(span)),
            Intent::Act(Action::Reveal(file, span)) => self.ask(context, Question::Excerpt(file, span)),
            Intent::Act(Action::Select(row)) => {
                (self.view.selected, self.view.pointed, self.view.tab) = (Some(Target::Row(row)), None, None);
            }
        }
        true
    }

    pub(super) fn take_answer(&mut self, context: &Context<Self>, live: &Live, revision: u32, answer: Answer) -> bool {
        match answer {
            _ if revision != self.session.revision() => return false,
            Answer::Act(action) => return self.intend(context, live, Intent::Act(action)),
            Answer::Excerpt(excerpt) => self.excerpt = Some(Rc::new(excerpt)),
            Answer::Refused(why) => self.notice = Some(refusal(&why)),
            _ => return false,
        }
        true
    }

    pub(super) fn export(&self, context: &Context<Self>, format: String, copy: bool) {
        let answer = self.session.ask(Question::Export(format));
        context.link().send_future(async move {
            Message::Notify(match answer.await {
                Ok(Answer::Export(export)) if copy && export.is_text => {
                    Some(Notice::of_copying("the text", String::from_utf8_lossy(&export.bytes).into()).await)
                }
                Ok(Answer::Export(export)) => {
                    browser::download(&export.file_name, &export.bytes);
                    copy.then(|| Notice::new(Tone::Plain, "The clipboard holds only text, so this was downloaded."))
                }
                Ok(Answer::Refused(why)) => Some(refusal(&why)),
                _ => Some(refusal("the analysis stopped")),
            })
        });
    }

    pub(super) fn show_run(&mut self, context: &Context<Self>, live: &Live, shown: bool) {
        if shown != live.shows_run() {
            self.set(context, live, run::VIEW_KEY.into(), if shown { run::VIEW } else { "" }.into());
        }
    }

    fn set(&mut self, context: &Context<Self>, live: &Live, key: String, value: String) {
        let mut live = live.clone();
        let is_for_analysis = !run::owns(&key);
        match Rc::make_mut(&mut live.settings) {
            settings if value.is_empty() && !is_for_analysis => settings.remove(&key),
            settings => settings.insert(key, value),
        };
        if is_for_analysis {
            self.session.change(|unsent| unsent.settings = Some((*live.settings).clone()));
        }
        self.live = Some(live.clone());
        context.props().on_event.emit(WorkbenchEvent::Changed(live));
    }

    fn ask(&self, context: &Context<Self>, question: Question) {
        let (revision, answer) = (self.session.revision(), self.session.ask(question));
        context.link().send_future(async move { Message::Answered(revision, answer.await.unwrap_or(Answer::Nothing)) });
    }
}

fn refusal(why: &str) -> Notice {
    Notice::new(Tone::Warning, format!("Not done: {why}"))
}
