//! What there is to run, whatever its language, and the launches that each thing asked of it takes.

use super::{
    engines::{Choice, Engine, Engines},
    form::Form,
    numbers::Item,
};
use opscope_core::{
    kernel::{
        Buffer, FaultKind, Invocation, Kernel, Launch, Outcome,
        cpu::Checks,
        limits::DEFAULT_FUEL,
        raster::{Frame, Picture},
    },
    source::{Diagnostics, Severity},
    tgsi::run::{Drawing, Probe, ProbedFragment, Task},
};
use std::rc::Rc;

/// A text that has been read.
pub trait Runnable {
    /// What is doubtful about it, but does not stop a run.
    fn warnings(&self) -> Diagnostics {
        Diagnostics::default()
    }

    /// Reads its inputs.
    fn configure(&self, form: &mut Form) -> Result<Work, Diagnostics>;
}

/// A text with its inputs.
pub enum Work {
    Compute(Box<dyn Compute>),
    Picture { drawing: Box<Drawing>, size: [u32; 2], has_fragment_shader: bool },
}

/// One kernel that changes buffers.
pub trait Compute {
    fn kernel(&self) -> &Kernel;

    /// Whether the launch depends on the time.
    fn is_animated(&self) -> bool {
        false
    }

    fn launch(&self, seconds: f32) -> Launch;

    /// The user's data among a launch's buffers.
    fn sheets(&self, buffers: &[Buffer]) -> Vec<Sheet>;
}

/// A buffer to show.
pub struct Sheet {
    /// What its settings are named after.
    pub name: String,
    pub title: String,
    pub item: Item,
    pub bytes: Vec<u8>,
    /// Whether each four items are x, y, z and w.
    pub is_vectors: bool,
    /// Its texels, if it is an image.
    pub picture: Option<Picture>,
    /// The items that nothing has written, as far as that is known.
    pub unwritten: Vec<bool>,
}

/// What a run left.
#[derive(Default)]
pub struct Output {
    pub picture: Option<Picture>,
    pub sheets: Vec<Sheet>,
    pub printed: String,
    pub faults: Diagnostics,
    /// Where it ran and for how many milliseconds.
    pub account: Option<(Engine, f64)>,
}

/// What the shader made of one pixel.
pub struct Reading {
    pub pixel: [u32; 2],
    /// One for each triangle that covers it, the visible one first.
    pub fragments: Vec<ProbedFragment>,
    pub findings: Diagnostics,
}

/// Work at one time, with the engines for it.
#[derive(Clone)]
pub struct Job {
    pub work: Rc<Work>,
    pub seconds: f32,
    /// The fuel for each launch.
    pub fuel: u64,
    pub engines: Rc<Engines>,
}

impl Sheet {
    pub fn new(name: String, title: String, item: Item, bytes: Vec<u8>) -> Self {
        Self { name, title, item, bytes, is_vectors: false, picture: None, unwritten: Vec::new() }
    }
}

impl Work {
    pub fn is_animated(&self) -> bool {
        match self {
            Self::Compute(compute) => compute.is_animated(),
            Self::Picture { drawing, .. } => drawing.is_animated(),
        }
    }

    /// The user's kernels in the order that they run, each with a launch of its shape and, if it has one, its stage.
    pub fn kernels(&self) -> Vec<(Option<&'static str>, &Kernel, Launch)> {
        match self {
            Self::Compute(compute) => vec![(None, compute.kernel(), compute.launch(0.0))],
            Self::Picture { drawing, has_fragment_shader, .. } => {
                let vertex = drawing.vertex_task().map(|task| (Some("vertex"), task.kernel(), task.launch()));
                let launch = drawing.launch(&Frame::new([1, 1], &[], &[], &[]));
                let fragment = has_fragment_shader.then(|| (Some("fragment"), drawing.kernel(), launch));
                vertex.into_iter().chain(fragment).collect()
            }
        }
    }
}

impl Job {
    pub async fn run(self, choice: Choice) -> Result<Output, Diagnostics> {
        let start = self.engines.host.now();
        let (mut output, engine) = match &*self.work {
            Work::Compute(compute) => self.compute(&**compute, choice).await?,
            Work::Picture { drawing, .. } => self.draw(&self.at_time(drawing), choice).await?,
        };
        output.account = Some((engine, self.engines.host.now() - start));
        Ok(output)
    }

    /// What the sanitizer finds in a whole compute launch, or in the vertices of a picture.
    pub async fn check(self) -> Result<Diagnostics, Diagnostics> {
        let checked = async |compute: &dyn Compute| {
            self.engines.on_cpu(compute.kernel(), self.fuelled(compute.launch(self.seconds)), Checks::On).await
        };
        Ok(match &*self.work {
            Work::Compute(compute) => findings(&checked(&**compute).await?, &Invocation::to_string),
            Work::Picture { drawing, .. } => match drawing.vertex_task() {
                Some(task) => findings(&checked(task).await?, &|invocation| task.describe(invocation)),
                None => Diagnostics::default(),
            },
        })
    }

    /// Runs one pixel alone on the CPU, under the sanitizer.
    pub async fn read(self, pixel: [u32; 2]) -> Result<Reading, Diagnostics> {
        let probe = self.probe(pixel).await?;
        let outcome = self.engines.on_cpu(probe.kernel(), self.fuelled(probe.launch()), Checks::On).await?;
        let describe = |invocation: &Invocation| probe.describe(invocation);
        let mut findings = findings(&outcome, &describe);
        findings.append(self.faults(&outcome, &describe));
        let fragments = if outcome.fault.is_none() { probe.fragments(&outcome.buffers) } else { Vec::new() };
        Ok(Reading { pixel, fragments, findings })
    }

    pub async fn probe(&self, pixel: [u32; 2]) -> Result<Probe, Diagnostics> {
        let Work::Picture { drawing, .. } = &*self.work else { unreachable!("only a picture has pixels") };
        let drawing = self.at_time(drawing);
        let (frame, _) = self.frame(&drawing).await?;
        Ok(drawing.probe(&frame, pixel)?)
    }

    fn fuelled(&self, launch: Launch) -> Launch {
        Launch { fuel: self.fuel, ..launch }
    }

    fn faults(&self, outcome: &Outcome, describe: &dyn Fn(&Invocation) -> String) -> Diagnostics {
        let Some(fault) = &outcome.fault else { return Diagnostics::default() };
        let error = fault.diagnostic(Severity::Error, describe);
        let could_go_on = fault.kind == FaultKind::OutOfFuel && self.fuel < DEFAULT_FUEL;
        if could_go_on { error.with_note("pressing Run allows far more steps") } else { error }.into()
    }

    fn at_time(&self, drawing: &Drawing) -> Drawing {
        let mut drawing = drawing.clone();
        drawing.set_time(self.seconds);
        drawing
    }

    async fn compute(&self, compute: &dyn Compute, choice: Choice) -> Result<(Output, Engine), Diagnostics> {
        let launch = self.fuelled(compute.launch(self.seconds));
        let before = compute.sheets(&launch.buffers);
        let (outcome, engine) = self.engines.launch(compute.kernel(), launch, choice, false).await?;
        let after = compute.sheets(&outcome.buffers).into_iter().zip(before);
        let (same, changed): (Vec<_>, Vec<_>) = after.partition(|(after, before)| after.bytes == before.bytes);
        let same = same.into_iter().map(|(sheet, _)| Sheet { title: format!("{} (unchanged)", sheet.title), ..sheet });
        let sheets = changed.into_iter().map(|(sheet, _)| sheet).chain(same).collect();
        let faults = self.faults(&outcome, &Invocation::to_string);
        Ok((Output { sheets, faults, printed: outcome.printed, ..Output::default() }, engine))
    }

    async fn draw(&self, drawing: &Drawing, choice: Choice) -> Result<(Output, Engine), Diagnostics> {
        let (frame, sheets) = self.frame(drawing).await?;
        let (outcome, engine) =
            self.engines.launch(drawing.kernel(), self.fuelled(drawing.launch(&frame)), choice, true).await?;
        let faults = self.faults(&outcome, &|invocation| Drawing::describe(&frame, invocation));
        let picture = Some(drawing.picture(&frame, &outcome.buffers));
        Ok((Output { picture, sheets, faults, ..Output::default() }, engine))
    }

    /// A mesh has so few vertices that the trip to the GPU would take longer than they do here.
    async fn frame(&self, drawing: &Drawing) -> Result<(Frame, Vec<Sheet>), Diagnostics> {
        let Some(task) = drawing.vertex_task() else { return Ok((drawing.frame(&[]), Vec::new())) };
        let outcome = self.engines.on_cpu(task.kernel(), self.fuelled(Task::launch(task)), Checks::Off).await?;
        match outcome.fault {
            Some(_) => Err(self.faults(&outcome, &|invocation| task.describe(invocation))),
            None => Ok((drawing.frame(&outcome.buffers), task.sheets(&outcome.buffers))),
        }
    }
}

fn findings(outcome: &Outcome, describe: &dyn Fn(&Invocation) -> String) -> Diagnostics {
    let mut all = Diagnostics::default();
    all.extend(outcome.findings.iter().map(|finding| finding.diagnostic(Severity::Warning, describe)));
    all
}
