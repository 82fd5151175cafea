//! Does a launch on the GPU or the CPU, pausing often enough for the worker to answer.

use super::gpu::{Delivery, Order, failure};
use futures_util::future::{Either, LocalBoxFuture, select};
use opscope_core::{
    kernel::{
        Kernel, Launch, Outcome,
        cpu::{Checks, Run, SLICE},
    },
    source::{Diagnostic, Diagnostics},
};
use std::{
    cell::{Cell, RefCell},
    future::{poll_fn, ready},
    rc::Rc,
    task::Poll,
};

/// What a run needs of its surroundings.
pub trait Host {
    /// The time in milliseconds.
    fn now(&self) -> f64;
    /// Ends after a moment.
    fn tick(&self) -> LocalBoxFuture<'static, ()>;
    /// Dropping the future gives the launch up.
    fn gpu(&self, order: Order) -> LocalBoxFuture<'static, Delivery>;
}

/// Surroundings with no GPU, where time passes only as the CPU works.
#[derive(Default)]
pub struct Alone {
    clock: Cell<f64>,
}

impl Host for Alone {
    fn now(&self) -> f64 {
        // The clock is read after each slice of work, which takes about this long.
        const SLICE_MS: f64 = 4.0;
        self.clock.replace(self.clock.get() + SLICE_MS)
    }

    fn tick(&self) -> LocalBoxFuture<'static, ()> {
        Box::pin(ready(()))
    }

    fn gpu(&self, _: Order) -> LocalBoxFuture<'static, Delivery> {
        Box::pin(ready(Err(failure("there is no GPU"))))
    }
}

/// Where the user wants a launch to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// On the GPU, or if that fails on the CPU.
    Automatic,
    Gpu,
    Cpu,
}

/// Where a launch ran.
pub enum Engine {
    /// With the adapter's name, which may be empty.
    Gpu(String),
    /// With why the GPU did not, unless that was the choice.
    Cpu(Option<Box<Diagnostic>>),
}

pub struct Engines {
    pub host: Rc<dyn Host>,
    /// The workgroups that the CPU has done of the launch under way, and how many there are.
    pub progress: Cell<Option<(u64, u64)>>,
    /// Why the GPU did not do the last launch. Until it is cleared the GPU is not asked again, as by each frame.
    pub gpu_failure: RefCell<Option<Box<Diagnostic>>>,
    pause_at: Cell<f64>,
    has_paused: Cell<bool>,
}

/// A problem that has no place in the text.
pub fn refusal(why: impl Into<String>) -> Diagnostics {
    Diagnostic::error(Default::default(), why).into()
}

impl Engines {
    pub fn new(host: Rc<dyn Host>) -> Self {
        let (progress, gpu_failure, pause_at, has_paused) = Default::default();
        Self { host, progress, gpu_failure, pause_at, has_paused }
    }

    /// Lets a task that uses these engines go on until about a time. With `None` it has paused.
    pub async fn drive<T>(&self, task: &mut LocalBoxFuture<'static, T>, until: f64) -> Option<T> {
        self.pause_at.set(until);
        poll_fn(|context| match task.as_mut().poll(context) {
            Poll::Ready(done) => Poll::Ready(Some(done)),
            Poll::Pending if self.has_paused.take() => Poll::Ready(None),
            Poll::Pending => Poll::Pending,
        })
        .await
    }

    pub async fn launch(
        &self,
        kernel: &Kernel,
        launch: Launch,
        choice: Choice,
        is_picture: bool,
    ) -> Result<(Outcome, Engine), Diagnostics> {
        launch.check(kernel).map_err(refusal)?;
        let known = self.gpu_failure.borrow().clone();
        let why = match choice {
            Choice::Cpu => None,
            Choice::Automatic if known.is_some() => known,
            _ => match self.on_gpu(Order { kernel: kernel.clone(), launch: launch.clone(), is_picture }).await {
                Ok((outcome, adapter)) => return Ok((outcome, Engine::Gpu(adapter))),
                Err(why) if choice == Choice::Gpu => return Err(why.with_note("another engine can run it").into()),
                Err(why) => Some(why),
            },
        };
        self.gpu_failure.replace(why.clone());
        Ok((self.on_cpu(kernel, launch, Checks::Off).await?, Engine::Cpu(why)))
    }

    pub async fn on_cpu(&self, kernel: &Kernel, launch: Launch, checks: Checks) -> Result<Outcome, Diagnostics> {
        let run = Run::new(kernel, launch, checks).map_err(refusal)?;
        let mut worker = run.worker();
        while worker.advance(&run, SLICE) {
            if self.host.now() >= self.pause_at.get() {
                self.progress.set(Some(run.progress()));
                self.pause().await;
            }
        }
        Ok(run.finish([worker]))
    }

    async fn on_gpu(&self, order: Order) -> Delivery {
        let mut delivery = self.host.gpu(order);
        self.progress.set(None);
        loop {
            match select(&mut delivery, self.host.tick()).await {
                Either::Left((delivery, _)) => return delivery,
                Either::Right(_) => self.pause().await,
            }
        }
    }

    /// No waker is needed: the next [`drive`](Self::drive) polls the task in any case.
    async fn pause(&self) {
        self.has_paused.set(true);
        poll_fn(|_| if self.has_paused.get() { Poll::Pending } else { Poll::Ready(()) }).await;
    }
}
