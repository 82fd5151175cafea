//! `opscope ptx`.

mod fields;
#[cfg(feature = "run")]
mod run;

use crate::{
    failure::{Failure, Outcome},
    input::Source,
    output, report,
};
use opscope_core::ptx;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a module as ptxas does; print nothing if it is sound
    Check {
        /// The PTX file, or - for standard input
        file: PathBuf,
    },
    /// Explain each part of each instruction
    Fields {
        /// The PTX file or a few lines of one, or - for standard input
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Explain only the instructions on this line
        #[arg(long)]
        line: Option<u32>,
    },
    /// Print a module in one layout, with its comments
    Fmt(Translation),
    /// Build a module from steps for the typed stack machine
    Emit {
        #[command(flatten)]
        files: Translation,
        /// Print the stack after each line, not the module
        #[arg(long)]
        trace: bool,
    },
    #[cfg(feature = "run")]
    #[command(flatten)]
    Run(run::Command),
}

#[derive(clap::Args)]
pub struct Translation {
    /// The input file, or - for standard input
    file: PathBuf,
    /// Write to this file, not to standard output
    #[arg(short, long)]
    output: Option<PathBuf>,
}

impl Translation {
    fn write(&self, text: &str) -> Outcome {
        output::write(self.output.as_deref(), |out| out.write_all(text.as_bytes()))
    }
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
            Self::Fields { file, json, line } => explain(&Source::read(&file)?, json, line),
            Self::Fmt(files) => {
                let source = Source::read(&files.file)?;
                ptx::format(&source.text)
                    .map_or_else(|faults| report::diagnostics(&source, &faults), |text| files.write(&text))
            }
            Self::Emit { files, trace } => emit(&files, trace),
        }
    }
}

fn explain(source: &Source, as_json: bool, line: Option<u32>) -> Outcome {
    let checked = ptx::check(&source.text);
    let fields = ptx::Fields { text: &source.text, checked: &checked.value, line };
    if as_json {
        output::json(&fields)?
    } else {
        output::write(None, |out| fields::write(out, &fields))?
    }
    report::diagnostics(source, &checked.diagnostics)?;
    match line {
        Some(line) if fields.states().next().is_none() => {
            Err(Failure::Input(format!("line {line} of {} has no instruction", source.name)))
        }
        _ => Ok(()),
    }
}

fn emit(files: &Translation, trace: bool) -> Outcome {
    let source = Source::read(&files.file)?;
    let script = ptx::emit::run(&source.text);
    // The steps up to an error help on the screen, but must not replace a good file.
    if trace && (files.output.is_none() || !script.diagnostics.has_errors()) {
        output::write(files.output.as_deref(), |out| {
            let mut steps = script
                .value
                .steps
                .iter()
                .map_while(|step| Some((&source.text[step.span.range()], step.stack.as_ref()?)));
            steps.try_for_each(|(line, stack)| writeln!(out, "{line:28} {stack}"))
        })?;
    }
    report::diagnostics(&source, &script.diagnostics)?;
    script.value.module.filter(|_| !trace).map_or(Ok(()), |module| files.write(&module))
}
