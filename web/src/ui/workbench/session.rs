//! Keeps a language's analysis in step with the editor, and starts it again when it must.

use crate::{
    analysis::{Answer, Changes, EditorEdit, Question, Request, Resident},
    worker::{Client, Stopped},
};
use futures_util::future::{Either, ready};
use opscope_core::languages::LanguageId;
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Session {
    language: Cell<LanguageId>,
    host: RefCell<Host>,
    unsent: RefCell<Changes>,
    revision: Cell<u32>,
}

/// Where the analysis runs.
enum Host {
    Page(Resident),
    Worker(Client<Request, Answer>),
    Nowhere(Stopped),
}

impl Default for Host {
    fn default() -> Self {
        Self::Nowhere(Stopped::Ended)
    }
}

impl Session {
    /// Starts on a whole new state. A worker that is running for this language is kept, unless none is needed.
    pub fn start(&self, language: LanguageId, everything: Changes) {
        let resident = Resident::new(language, everything.text.as_deref().unwrap_or_default());
        let is_same_language = self.language.replace(language) == language;
        self.host.replace(match (resident, self.host.take()) {
            (Some(resident), _) => Host::Page(resident),
            (None, worker @ Host::Worker(_)) if is_same_language => worker,
            (None, _) => Host::Worker(Client::spawn(language.name())),
        });
        self.change(|unsent| *unsent = everything);
    }

    /// Ends the worker, whatever it is doing.
    pub fn stop(&self) {
        self.host.take();
    }

    pub fn has_worker(&self) -> bool {
        matches!(*self.host.borrow(), Host::Worker(_))
    }

    /// Counts the changes. An answer holds only for the revision at which it was asked.
    pub fn revision(&self) -> u32 {
        self.revision.get()
    }

    pub fn edit(&self, step: Vec<EditorEdit>) {
        self.change(|unsent| unsent.steps.push(step));
    }

    pub fn change(&self, record: impl FnOnce(&mut Changes)) {
        record(&mut self.unsent.borrow_mut());
        self.revision.update(|revision| revision + 1);
    }

    pub fn ask(&self, question: Question) -> impl Future<Output = Result<Answer, Stopped>> + use<> {
        let mut request = Request { changes: self.unsent.take(), question };
        let mut host = self.host.take();
        if let Host::Page(resident) = &host
            && !resident.can_answer(&request)
        {
            resident.hand_over(&mut request.changes);
            host = Host::Worker(Client::spawn(self.language.get().name()));
        }
        let (host, answer) = match host {
            Host::Page(resident) => match resident.answer(request) {
                Ok((resident, answer)) => (Host::Page(resident), Either::Left(ready(Ok(answer)))),
                Err(why) => (Host::Nowhere(why), Either::Left(ready(Err(why)))),
            },
            Host::Worker(client) => {
                let call = client.call(&request);
                (Host::Worker(client), Either::Right(call))
            }
            Host::Nowhere(why) => (Host::Nowhere(why), Either::Left(ready(Err(why)))),
        };
        self.host.replace(host);
        answer
    }
}
