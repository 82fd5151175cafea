//! The page's end of a call.

use super::{pack, unpack};
use futures_channel::oneshot;
use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use serde::{Serialize, de::DeserializeOwned};
use std::{cell::RefCell, collections::VecDeque, marker::PhantomData, rc::Rc};
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

/// Why a worker gave no answer. It will give no other either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    /// Its code could not be downloaded.
    NotLoaded,
    /// It ran out of memory or stack, or panicked.
    Crashed,
    /// Its [`Client`] was dropped.
    Ended,
}

/// A running worker. Dropping it ends the worker, whatever that is doing.
pub struct Client<Request, Answer> {
    line: Rc<RefCell<Line>>,
    _listeners: [EventListener; 2],
    _types: PhantomData<fn(Request) -> Answer>,
}

struct Line {
    worker: Worker,
    state: State,
    waiting: VecDeque<oneshot::Sender<Result<MessageEvent, Stopped>>>,
}

enum State {
    Loading { held: Vec<(Uint8Array, Array)> },
    Ready,
    Stopped(Stopped),
}

impl<Request: Serialize, Answer: DeserializeOwned> Client<Request, Answer> {
    /// Downloads and starts the binary of this name.
    pub fn spawn(name: &str) -> Self {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(name);
        let worker = Worker::new_with_options(&crate::fetch::url("worker.js"), &options).expect("the path is valid");
        let state = State::Loading { held: Vec::new() };
        let line = Rc::new(RefCell::new(Line { worker: worker.clone(), state, waiting: VecDeque::new() }));
        let listen = |kind, handle: fn(&mut Line, &web_sys::Event)| {
            let line = line.clone();
            EventListener::new(&worker, kind, move |event| handle(&mut line.borrow_mut(), event))
        };
        let listeners = [listen("message", Line::receive), listen("error", |line, _| line.fail())];
        Self { line, _listeners: listeners, _types: PhantomData }
    }

    /// Sends a request now, whether or not the answer is awaited.
    pub fn call(&self, request: &Request) -> impl Future<Output = Result<Answer, Stopped>> + use<Request, Answer> {
        let answer = self.line.borrow_mut().send(pack(request));
        async { unpack(&answer.await.unwrap_or(Err(Stopped::Ended))?).ok_or(Stopped::Crashed) }
    }
}

impl Line {
    fn send(&mut self, message: (Uint8Array, Array)) -> oneshot::Receiver<Result<MessageEvent, Stopped>> {
        let (sender, receiver) = oneshot::channel();
        self.waiting.push_back(sender);
        match &mut self.state {
            State::Loading { held } => held.push(message),
            State::Ready => self.post(&message),
            State::Stopped(_) => self.fail(),
        }
        receiver
    }

    fn post(&self, (bytes, moved): &(Uint8Array, Array)) {
        self.worker.post_message_with_transfer(bytes, moved).expect("bytes can be sent");
    }

    fn receive(&mut self, event: &web_sys::Event) {
        if let State::Loading { held } = &self.state {
            held.iter().for_each(|message| self.post(message));
            self.state = State::Ready;
        } else if let Some(caller) = self.waiting.pop_front() {
            let _ = caller.send(Ok(event.clone().unchecked_into()));
        }
    }

    fn fail(&mut self) {
        let why = match self.state {
            State::Loading { .. } => Stopped::NotLoaded,
            State::Ready => Stopped::Crashed,
            State::Stopped(why) => why,
        };
        self.state = State::Stopped(why);
        self.worker.terminate();
        for caller in self.waiting.drain(..) {
            let _ = caller.send(Err(why));
        }
    }
}

impl<Request, Answer> Drop for Client<Request, Answer> {
    fn drop(&mut self) {
        self.line.borrow().worker.terminate();
    }
}
