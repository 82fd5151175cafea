//! `opscope ptx`.

#[cfg(feature = "run")]
mod run;

use crate::{failure::Outcome, input::Source, report};
use opscope_core::ptx;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a module as ptxas does; print nothing if it is sound
    Check {
        /// The PTX file, or - for standard input
        file: PathBuf,
    },
    #[cfg(feature = "run")]
    #[command(flatten)]
    Run(run::Command),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            #[cfg(feature = "run")]
            Self::Run(command) => command.run(),
            Self::Check { file } => {
                let source = Source::read(&file)?;
                report::diagnostics(&source, &ptx::check(&source.text).diagnostics)
            }
        }
    }
}
