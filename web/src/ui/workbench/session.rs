//! Keeps a language's worker in step with the editor, and starts it again when it must.

use crate::{
    analysis::{Answer, Changes, EditorEdit, Question, Request},
    worker::{Client, Stopped},
};
use opscope_core::languages::LanguageId;
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Session {
    client: RefCell<Option<Client<Request, Answer>>>,
    unsent: RefCell<Changes>,
    revision: Cell<u32>,
}

impl Session {
    /// Ends the worker, whatever it is doing, and gives a new one the whole state.
    pub fn start(&self, language: LanguageId, everything: Changes) {
        self.client.replace(Some(Client::spawn(language.name())));
        self.change(|unsent| *unsent = everything);
    }

    pub fn stop(&self) {
        self.client.take();
    }

    pub fn is_running(&self) -> bool {
        self.client.borrow().is_some()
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
        let request = Request { changes: self.unsent.take(), question };
        let call = self.client.borrow().as_ref().map(|client| client.call(&request));
        async { call.ok_or(Stopped::Ended)?.await }
    }
}
