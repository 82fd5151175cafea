//! The `--job` option.

use crate::{
    failure::{Failure, Outcome},
    input::Source,
};
use opscope_core::kernel::job::{Job, JobError, Node};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct JobOption {
    /// A JSON file with the sizes and data of the run; what it leaves out is zero
    #[arg(long, value_name = "JOB")]
    job: Option<PathBuf>,
}

/// A job with the name that messages give it.
pub struct JobFile {
    name: String,
    job: Job,
}

impl JobOption {
    /// Reads the job. Without the option it is the empty object.
    pub fn read(&self) -> Outcome<JobFile> {
        let Source { name, text } = match &self.job {
            Some(path) => Source::read(path)?,
            None => Source { name: "with no `--job`".into(), text: "{}".into() },
        };
        let job = Job::parse(&text).map_err(|error| Failure::Input(format!("{name}: {error}")))?;
        Ok(JobFile { name, job })
    }
}

impl JobFile {
    /// Reads from the job, and puts the file's name before any error.
    pub fn with<T>(&self, read: impl FnOnce(Node) -> Result<T, JobError>) -> Outcome<T> {
        read(self.job.root()).map_err(|error| Failure::Input(format!("{}: {error}", self.name)))
    }
}
