//! The shaders of a text that run together, and the way from their inputs to work for an engine.

use super::{
    Choices, Drawing, Input, Job, Program, Setting, Task, defaults,
    inputs::Derived,
    job, link,
    lower::{Plumbing, Usage, lower},
};
use crate::{
    kernel::{
        job::{JobError, Node},
        raster::{MAX_PICTURE_SIDE, Mesh},
    },
    source::{Diagnostic, Diagnostics, Parsed},
    tgsi::{self, Dialect, Found, Shader, Stage},
};
use alloc::{boxed::Box, format, vec::Vec};

/// A program that is known to lower.
#[derive(Clone, Debug)]
pub(super) struct Surveyed {
    pub program: Program,
    pub usage: Usage,
}

impl Surveyed {
    fn new(shader: &Shader) -> Result<Self, Diagnostic> {
        let program = Program::new(shader)?;
        let usage = lower(&program, &Job::new(&program), Plumbing::Arrays)?.usage;
        Ok(Self { program, usage })
    }
}

/// A compute shader; or a vertex shader, a fragment shader or the two, in that order.
#[derive(Clone, Debug)]
pub struct Pipeline {
    stages: Vec<Surveyed>,
    warnings: Diagnostics,
}

/// All the data for a pipeline.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The width and height of the picture.
    pub size: [u32; 2],
    pub(super) mesh: Mesh,
    /// A job for each of the pipeline's programs, with the constants in it that follow the time or the size.
    stages: Vec<(Job, Vec<Derived>)>,
}

/// What a pipeline does.
#[derive(Clone, Debug)]
pub enum Work {
    /// It runs a compute shader.
    Compute(Box<Task>),
    /// It draws a picture.
    Picture(Box<Drawing>),
}

impl Job {
    /// Adds a default for each texture and image that a program uses and the job lacks.
    pub fn add_missing_textures(&mut self, program: &Program) -> Result<(), Diagnostic> {
        let alone = Pipeline { stages: [Surveyed::new(program.shader())?].into(), warnings: Diagnostics::default() };
        let (defaults, _) = alone.scene(&Choices::new())?.stages.remove(0);
        for (own, others) in [(&mut self.textures, defaults.textures), (&mut self.images, defaults.images)] {
            others.into_iter().for_each(|(unit, texture)| _ = own.entry(unit).or_insert(texture));
        }
        Ok(())
    }
}

impl Pipeline {
    /// Takes shader `number`, from 1, of a pasted text, and links it with its partner there if it has one.
    ///
    /// A vertex shader takes the next fragment shader, and a fragment shader the last vertex shader before it.
    /// Failing that, each looks the other way. Every span points into the text.
    pub fn open(pasted: &str, dialect: Dialect, number: usize) -> Result<Self, Diagnostics> {
        let chosen = tgsi::load(pasted, dialect, number);
        let all = tgsi::find(pasted);
        let (before, after) = all.split_at(number.min(all.len()));
        let (before, after) = (before.iter().rev().skip(1), after.iter());
        let read_if = |stage, found: &Found| {
            let mut parsed = Some(found.read(pasted, dialect)).filter(|parsed| parsed.value.stage == stage)?;
            found.relocate_shader(&mut parsed.value);
            Some(parsed)
        };
        let partner = match chosen.value.stage {
            Stage::Vertex => after.chain(before).find_map(|found| read_if(Stage::Fragment, found)),
            Stage::Fragment => before.chain(after).find_map(|found| read_if(Stage::Vertex, found)),
            _ => None,
        };
        let mut stages = Vec::new();
        for Parsed { value: shader, diagnostics } in [chosen].into_iter().chain(partner) {
            if diagnostics.has_errors() {
                return Err(diagnostics);
            }
            stages.push(Surveyed::new(&shader)?);
        }
        stages.sort_by_key(|stage| stage.program.stage());
        let mut problems = Diagnostics::default();
        if stages[0].program.stage() == Stage::Vertex {
            link::check(&stages[0], stages.get(1), &mut problems);
        }
        if problems.has_errors() { Err(problems) } else { Ok(Self { stages, warnings: problems }) }
    }

    /// The mismatches between the stages that do not stop a picture.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Its programs, in order.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.stages.iter().map(|stage| &stage.program)
    }

    /// What its shaders ask for, each with a default that shows something.
    pub fn inputs(&self) -> Vec<Input> {
        defaults::inputs(&self.stages)
    }

    /// The data for these choices, with defaults for the rest. A choice that fits no input is ignored.
    pub fn scene(&self, choices: &Choices) -> Result<Scene, Diagnostic> {
        let inputs = self.inputs();
        let mesh = inputs.iter().find_map(|input| match input.chosen(choices) {
            &Setting::Mesh(mesh) => Some(mesh),
            _ => None,
        });
        let mesh = mesh.unwrap_or_default();
        let stage = |surveyed: &Surveyed| {
            let (mut job, mut derived) = (defaults::job(surveyed, mesh), Vec::new());
            for input in inputs.iter().filter(|input| input.stage == surveyed.program.stage()) {
                let failed = |message| Diagnostic::error(input.span, format!("`{}`: {message}", input.name));
                input.apply(input.chosen(choices), mesh, &mut job, &mut derived).map_err(failed)?;
            }
            Ok((job, derived))
        };
        Ok(Scene { size: [512; 2], mesh, stages: self.stages.iter().map(stage).collect::<Result<_, Diagnostic>>()? })
    }

    /// The choice of mesh that a picture's job makes, to give to [`Self::scene`].
    pub fn read_mesh(root: &Node, choices: &mut Choices) -> Result<(), JobError> {
        if let Some(node) = root.get("mesh") {
            choices.entry(defaults::MESH.into()).or_insert(Setting::Mesh(job::parse(&node)?));
        }
        Ok(())
    }

    /// Reads the rest of a picture's job over a scene.
    pub fn read_job(&self, root: &Node, scene: &mut Scene) -> Result<(), JobError> {
        let key = |program: &Program| if program.stage() == Stage::Vertex { "vertex" } else { "fragment" };
        let mesh = self.programs().any(|program| program.stage() == Stage::Vertex).then_some("mesh");
        root.only_keys(&self.programs().map(key).chain(["size"]).chain(mesh).collect::<Vec<_>>())?;
        if let Some(node) = root.get("size") {
            scene.size = job::parse(&node)?;
        }
        for (program, (job, derived)) in self.programs().zip(&mut scene.stages) {
            let Some(node) = root.get(key(program)) else { continue };
            job.read_for_mesh(program, scene.mesh, &node)?;
            let is_given =
                |buffer: u32| node.get("constants").is_some_and(|all| all.get(&format!("{buffer}")).is_some());
            derived.retain(|constant| !is_given(constant.first.buffer));
        }
        Ok(())
    }

    /// Lowers the shaders for a scene that this pipeline made, at time 0.
    pub fn work(&self, scene: Scene) -> Result<Work, Diagnostic> {
        let mut tasks = Vec::new();
        for (program, (mut job, derived)) in self.programs().zip(scene.stages) {
            derived.iter().for_each(|constant| constant.set_size(&mut job, scene.size));
            let plumbing = if program.stage() == Stage::Fragment { Plumbing::Pixels } else { Plumbing::Arrays };
            let mut task = Task::with_plumbing(program, job, plumbing)?;
            task.derived = derived;
            task.set_time(0.0);
            if program.stage() == Stage::Compute {
                return Ok(Work::Compute(task.into()));
            }
            tasks.push((program.clone(), task));
        }
        if !scene.size.iter().all(|side| (1..=MAX_PICTURE_SIDE).contains(side)) {
            let message = format!("a picture's `size` is from 1 to {MAX_PICTURE_SIDE} each way, not {:?}", scene.size);
            return Err(Diagnostic::error(self.stages[0].program.header(), message));
        }
        Ok(Work::Picture(Drawing::new(tasks, scene.mesh, scene.size)?.into()))
    }
}
