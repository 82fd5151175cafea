//! How a command fails, and the exit status for it.

use annotate_snippets::{Group, Level};
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The input is at fault, and its diagnostics have been printed.
    Reported,
    /// The input, or a file, is at fault.
    Input(String),
    /// The command line is at fault.
    Usage(String),
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::FAILURE,
        Err(Failure::Input(message)) => (message, 1),
        Err(Failure::Usage(message)) => (message, 2),
    };
    crate::report::print(&[Group::with_title(Level::ERROR.primary_title(message))]);
    ExitCode::from(status)
}
