//! `opscope tgsi run` and `tgsi wgsl`.

use super::Input;
use crate::{
    failure::Outcome,
    input::Source,
    output,
    report::or_report,
    run::{RunOptions, job::JobOption},
};
use opscope_core::{
    kernel::wgsl,
    tgsi::run::{Job, Program, Task},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a vertex, fragment or compute shader and print its results as JSON
    Run {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        job: JobOption,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Print the WGSL that runs a shader on a GPU
    Wgsl {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        job: JobOption,
    },
    /// Draw a fragment shader, a vertex shader or a pair of them to a PNG file
    Render(super::render::Render),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Run { input, job, options } => {
                let (source, program, job) = prepare(&input, &job)?;
                let task = or_report(&source, Task::new(&program, job))?;
                let buffers = options.launch(&source, task.kernel(), task.launch(), &|it| task.describe(it))?;
                output::json(&task.results(&buffers))
            }
            Self::Wgsl { input, job } => {
                let (source, program, mut job) = prepare(&input, &job)?;
                // Without a texture there would be no filtering to read.
                let task = job.add_missing_textures(&program).and_then(|()| Task::new(&program, job));
                let task = or_report(&source, task)?;
                let written = wgsl::write(task.kernel(), &wgsl::Target::of(&task.launch()), Some(&source.text));
                let text = or_report(&source, written)?.text;
                output::write(None, |out| out.write_all(text.as_bytes()))
            }
            Self::Render(render) => render.run(),
        }
    }
}

fn prepare(input: &Input, job: &JobOption) -> Outcome<(Source, Program, Job)> {
    let (source, shader) = input.load()?;
    let program = or_report(&source, Program::new(&shader))?;
    let job = job.read()?.with(|root| Job::read(&program, &root))?;
    Ok((source, program, job))
}
