//! `opscope ptx run`, `ptx job` and `ptx wgsl`.

use crate::{
    failure::{Failure, Outcome},
    input::Source,
    output,
    report::{self, or_report},
    run::{RunOptions, job::JobOption},
};
use opscope_core::{
    kernel::{Invocation, Launch, wgsl},
    ptx::{
        self,
        run::{JobResult, Program, find_kernel, job_kernel},
        syntax::Module,
    },
};
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a kernel and print its buffers as JSON
    Run {
        #[command(flatten)]
        job: JobOption,
        #[command(flatten)]
        options: RunOptions,
        /// The PTX file, or - for standard input
        file: PathBuf,
    },
    /// Print the WGSL that runs a kernel on a GPU; the job gives the kernel and the size of a block
    Wgsl {
        #[command(flatten)]
        job: JobOption,
        /// The PTX file, or - for standard input
        file: PathBuf,
    },
    /// Print a job that suits a kernel, to edit and give to `run`
    Job {
        /// The kernel's name, if the module has several
        #[arg(long, value_name = "NAME")]
        kernel: Option<String>,
        /// The PTX file, or - for standard input
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Run { job, options, file } => {
                let (source, module) = read(&file)?;
                let (program, launch, positions) = prepare(&source, &module, &job)?;
                let buffers = options.launch(&source, &program.kernel, launch, &Invocation::to_string)?;
                output::json(&JobResult::new(&positions, &buffers))
            }
            Self::Wgsl { job, file } => {
                let (source, module) = read(&file)?;
                let (program, launch, _) = prepare(&source, &module, &job)?;
                let written = wgsl::write(&program.kernel, &wgsl::Target::of(&launch), Some(&source.text));
                let text = or_report(&source, written)?.text;
                output::write(None, |out| out.write_all(text.as_bytes()))
            }
            Self::Job { kernel, file } => {
                let (source, module) = read(&file)?;
                let kernel = find_kernel(kernel.as_deref(), &source.text, &module).map_err(Failure::Input)?;
                let program = or_report(&source, Program::new(&source.text, &module, kernel))?;
                output::json(&program.suggested_job(&program.suggestion()))
            }
        }
    }
}

fn read(file: &Path) -> Outcome<(Source, Module)> {
    let source = Source::read(file)?;
    let parsed = ptx::check(&source.text);
    report::diagnostics(&source, &parsed.diagnostics)?;
    Ok((source, parsed.value.module))
}

fn prepare(source: &Source, module: &Module, job: &JobOption) -> Outcome<(Program, Launch, Vec<usize>)> {
    let job = job.read()?;
    let kernel = job.with(|root| job_kernel(&root, &source.text, module))?;
    let program = or_report(source, Program::new(&source.text, module, kernel))?;
    let (launch, positions) = job.with(|root| program.read_job(&root))?;
    Ok((program, launch, positions))
}
