//! A debugger on the workgroup, pixel or vertex that the settings name.

use super::{
    engines::{Host, refusal},
    form::Form,
    numbers::axes,
    work::{Compute, Job, Sheet, Work},
};
use opscope_core::{
    kernel::{
        Invocation, Kernel, Launch,
        cpu::{
            SLICE,
            debug::{Debugger, Goal, Scope, Stop},
        },
    },
    source::{Diagnostics, Span},
    tgsi::run::Probe,
};
use std::rc::Rc;

/// Each goal with its command, its button's title, its key and a hint.
pub const GOALS: [(Goal, &str, &str, &str, &str); 7] = [
    (Goal::Step, "step", "Step", "s", "Run one instruction"),
    (Goal::Back, "back", "Back", "b", "Undo one instruction"),
    (Goal::Over, "over", "Over", "n", "Run one instruction, and all that it calls"),
    (Goal::Continue, "continue", "Continue", "c", "Run to a breakpoint, or to the end"),
    (Goal::Reverse, "reverse", "Reverse", "r", "Go back to a breakpoint, or to the start"),
    (Goal::FirstNan, "nan", "To NaN", "f", "Run until an instruction gives a NaN"),
    (Goal::Restart, "restart", "Restart", "0", "Go back to the start"),
];

/// What is debugged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Group([u32; 3]),
    Vertices,
    Pixel([u32; 2]),
}

pub struct Session {
    pub debugger: Debugger,
    pub place: Place,
    /// The size of the workgroup.
    pub block: [u32; 3],
    pub followed: u32,
    pub state: State,
    work: Rc<Work>,
    probe: Option<Probe>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Moving,
    Interrupted,
    At(Stop),
}

/// Reads the place. `pixel` is the picked one, or else the middle.
pub fn place(form: &mut Form, work: &Work, pixel: [u32; 2]) -> Place {
    match work {
        Work::Compute(_) => Place::Group(form.field("debug.block", "Block", "0 0 0", |text| axes(text, 0))),
        Work::Picture { has_fragment_shader: false, .. } => Place::Vertices,
        Work::Picture { drawing, .. } if drawing.vertex_task().is_none() => Place::Pixel(pixel),
        Work::Picture { .. } => {
            let stages = [(Place::Vertices, "vertex"), (Place::Pixel(pixel), "fragment")];
            form.select_named("stage", "Shader", &stages, Place::Pixel(pixel))
        }
    }
}

impl Session {
    pub async fn open(job: Job, place: Place) -> Result<Self, Diagnostics> {
        let new = |kernel: &Kernel, launch: Launch, group| -> Result<Self, Diagnostics> {
            let block = launch.block;
            let debugger = Debugger::new(kernel, launch, group).map_err(refusal)?;
            Ok(Self { debugger, place, block, followed: 0, state: State::Moving, work: job.work.clone(), probe: None })
        };
        if let Place::Pixel(pixel @ [x, y]) = place {
            let probe = job.probe(pixel).await?;
            let group = match probe.launch().groups() {
                0 => return Err(refusal(format!("no triangle covers pixel ({x}, {y}): pick another"))),
                1 => 0,
                _ => job.clone().read(pixel).await?.fragments.first().map_or(0, |visible| visible.group),
            };
            let session = new(probe.kernel(), probe.launch(), group.into())?;
            return Ok(Self { followed: probe.lane, probe: Some(probe), ..session });
        }
        let compute = compute(&job.work).expect("a place is read for its work");
        let launch = compute.launch(job.seconds);
        let group = if let Place::Group(group) = place { group } else { [0; 3] };
        let group = flatten(group, launch.grid, "grid").map_err(refusal)?;
        new(compute.kernel(), launch, group)
    }

    pub fn follow(&mut self, index: u32, scope: Scope) {
        self.followed = index;
        self.debugger.follow(index, scope);
    }

    pub fn start(&mut self, goal: Goal, breakpoints: &[Span]) {
        self.debugger.start(goal, breakpoints);
        self.state = State::Moving;
    }

    /// Works towards the goal until about a time, and says whether it is reached.
    pub fn advance(&mut self, host: &dyn Host, until: f64) -> bool {
        loop {
            if let Some(stop) = self.debugger.advance(SLICE) {
                (self.state, self.followed) = (State::At(stop), self.debugger.view().followed);
                return true;
            } else if host.now() >= until {
                return false;
            }
        }
    }

    /// The place in the workgroup of an invocation.
    pub fn local_id(&self, index: u32) -> [u32; 3] {
        Launch::new([1; 3], self.block, Vec::new()).invocation(0, index).local
    }

    /// What messages call an invocation.
    pub fn describe(&self, invocation: &Invocation) -> String {
        match (&self.probe, self.place) {
            (Some(probe), _) => probe.describe(invocation),
            (None, Place::Vertices) => format!("vertex {}", invocation.local[0]),
            (None, _) => invocation.to_string(),
        }
    }

    /// The buffers as they are now.
    pub fn sheets(&self) -> Vec<Sheet> {
        match &*self.work {
            Work::Compute(compute) => compute.sheets(&self.debugger.buffers()),
            Work::Picture { .. } => Vec::new(),
        }
    }
}

fn compute(work: &Work) -> Option<&dyn Compute> {
    match work {
        Work::Compute(compute) => Some(&**compute),
        Work::Picture { drawing, .. } => Some(drawing.vertex_task()?),
    }
}

/// The number of a place in a grid or block, with x changing fastest.
pub fn flatten(place: [u32; 3], sizes: [u32; 3], whole: &str) -> Result<u64, String> {
    if place.iter().zip(sizes).any(|(&at, size)| at >= size) {
        let ([x, y, z], [width, height, depth]) = (place, sizes);
        return Err(format!("({x}, {y}, {z}) is outside the {whole} of {width} × {height} × {depth}"));
    }
    Ok(place.into_iter().zip(sizes).rfold(0, |number, (at, size)| number * u64::from(size) + u64::from(at)))
}
