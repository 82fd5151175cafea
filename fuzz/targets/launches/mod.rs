//! Turns a fuzzer's input into a kernel and a small launch.
//!
//! An input is TGSI or PTX, then a NUL and a job. If it starts with `0xff`, its bytes build a kernel directly.

mod built;

use opscope_core::{
    kernel::{Kernel, Launch, job::Job},
    ptx::{self, run::job_kernel},
    source::Diagnostics,
    tgsi::{self, Dialect},
};

const FUEL: u64 = 20_000;
const MAX_BUFFER_BYTES: usize = 1 << 20;

pub fn read(input: &[u8]) -> Option<(Kernel, Launch)> {
    let (kernel, mut launch) = match input {
        [0xff, choices @ ..] => built::kernel(choices),
        _ => {
            let text = str::from_utf8(input).ok()?;
            let (source, job) = text.split_once('\0').unwrap_or((text, "{}"));
            let job = Job::parse(job).ok()?;
            if source.contains(".entry") { lower_ptx(source, &job)? } else { lower_tgsi(source, &job)? }
        }
    };
    (launch.fuel, launch.grid) = (FUEL, launch.grid.map(|size| size.min(2)));
    let bytes: usize = launch.buffers.iter().map(|buffer| buffer.bytes.len()).sum();
    (bytes + kernel.local_bytes as usize * 64 <= MAX_BUFFER_BYTES).then_some((kernel, launch))
}

fn lowered<T>(result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
    let problems = result.map_err(Into::into);
    let is_ours = |problems: &Diagnostics| problems.iter().any(|it| it.message.starts_with("internal error"));
    assert!(!problems.as_ref().is_err_and(is_ours), "{:?}", problems.err());
    problems.ok()
}

fn lower_ptx(text: &str, job: &Job) -> Option<(Kernel, Launch)> {
    let module = Some(ptx::check(text)).filter(|checked| !checked.diagnostics.has_errors())?.value.module;
    let program = lowered(ptx::run::Program::new(text, &module, job_kernel(&job.root(), text, &module).ok()?))?;
    let (launch, _) = program.read_job(&job.root()).ok()?;
    Some((program.kernel, launch))
}

fn lower_tgsi(text: &str, job: &Job) -> Option<(Kernel, Launch)> {
    let parses = |dialect| Some(tgsi::parse(text, dialect)).filter(|parsed| !parsed.diagnostics.has_errors());
    let program = lowered(tgsi::run::Program::new(&Dialect::ALL.into_iter().find_map(parses)?.value))?;
    let mut job = tgsi::run::Job::read(&program, &job.root()).ok()?;
    job.invocations = job.invocations.min(128);
    let task = lowered(tgsi::run::Task::new(&program, job))?;
    Some((task.kernel().clone(), task.launch()))
}
