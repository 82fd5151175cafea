//! `opscope tgsi`.

mod explain;
#[cfg(feature = "run")]
mod render;
#[cfg(feature = "run")]
mod run;

use crate::{
    failure::{Failure, Outcome},
    input::{self, Source},
    output, report,
};
use clap::{ValueEnum, builder::TypedValueParser};
use opscope_core::{
    source::{Diagnostic, Diagnostics, Parsed, Severity, Span},
    tgsi::{self, Dialect, Found, Precision, Shader, export},
};
use std::{num::NonZeroUsize, path::PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Assemble text into tokens
    Asm {
        #[command(flatten)]
        input: Input,
        /// How to write the tokens
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Disassemble tokens, in hex or binary, into text
    Dis {
        #[command(flatten)]
        input: Input,
        /// Print as the dialect's tgsi_dump does, which rounds floats
        #[arg(long)]
        like_mesa: bool,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Report the faults of every shader in a file
    Check(Input),
    /// Show each token with its fields
    Explain(explain::Command),
    #[cfg(feature = "run")]
    #[command(flatten)]
    Run(run::Command),
}

/// A shader, as every command takes it.
#[derive(clap::Args)]
pub struct Input {
    /// The version of TGSI
    #[arg(long, default_value_t, value_parser = dialect_parser())]
    pub dialect: Dialect,
    /// Which of the file's shaders, from 1
    #[arg(long, value_name = "N")]
    shader: Option<NonZeroUsize>,
    /// Text, perhaps in a log or in source code, or tokens in hex or binary; - is standard input
    file: PathBuf,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    /// One word a line
    #[default]
    Hex,
    /// Little-endian words
    Bin,
    /// A C array
    C,
    /// A JSON object
    Json,
}

fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    let names = clap::builder::PossibleValuesParser::new(Dialect::ALL.map(Dialect::name));
    names.map(|name| Dialect::from_name(&name).unwrap_or_default())
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Asm { input, format, output } => {
                let words = tgsi::encode(&input.load()?.1);
                let bytes = match format {
                    Format::Hex => export::hex(&words).into(),
                    Format::Bin => export::binary(&words),
                    Format::C => export::c_array(&words).into(),
                    Format::Json => export::json(&words, input.dialect).into(),
                };
                output::write(output.as_deref(), |out| out.write_all(&bytes))
            }
            Self::Dis { input, like_mesa, output } => {
                let source = input.read()?;
                let (found, note) = input.pick(&source)?;
                let Parsed { value: shader, mut diagnostics } = found.read(&source.text, input.dialect);
                diagnostics.extend(note);
                let text = tgsi::print(&shader, if like_mesa { Precision::LikeMesa } else { Precision::Exact });
                // What could be decoded is shown, but does not replace a file.
                if output.is_none() || !diagnostics.has_errors() {
                    output::write(output.as_deref(), |out| out.write_all(text.as_bytes()))?;
                }
                report::diagnostics(&source, &diagnostics)
            }
            Self::Check(input) => {
                let source = input.read()?;
                let all = if input.shader.is_some() { vec![input.pick(&source)?.0] } else { tgsi::find(&source.text) };
                let mut diagnostics = Diagnostics::default();
                for found in all {
                    let parsed = found.read(&source.text, input.dialect);
                    diagnostics.append(parsed.diagnostics);
                    diagnostics.append(found.check(&source.text, &parsed.value));
                }
                diagnostics.sort();
                report::diagnostics(&source, &diagnostics)
            }
            Self::Explain(command) => command.run(),
            #[cfg(feature = "run")]
            Self::Run(command) => command.run(),
        }
    }
}

impl Input {
    /// Reads the shader, with spans into the file's text. It fails if it does not assemble; what the checker finds
    /// is printed as warnings.
    pub fn load(&self) -> Outcome<(Source, Shader)> {
        let source = self.read()?;
        let (found, note) = self.pick(&source)?;
        let Parsed { value: mut shader, mut diagnostics } = found.read(&source.text, self.dialect);
        let mut findings = found.check(&source.text, &shader);
        findings.downgrade_errors();
        diagnostics.append(findings);
        diagnostics.extend(note);
        diagnostics.sort();
        report::diagnostics(&source, &diagnostics)?;
        found.relocate_shader(&mut shader);
        Ok((source, shader))
    }

    /// A binary file is read as its words in hex, so that messages can quote them.
    fn read(&self) -> Outcome<Source> {
        let bytes = input::read_bytes(&self.file)?;
        let hex = tgsi::import(&bytes);
        Ok(Source::from_bytes(&self.file, hex.as_ref().map_or(&bytes, |hex| hex.as_bytes())))
    }

    /// The chosen shader, with a note if there were several and none was chosen.
    fn pick(&self, source: &Source) -> Outcome<(Found, Option<Diagnostic>)> {
        let mut all = tgsi::find(&source.text);
        let (count, number) = (all.len(), self.shader.map_or(1, NonZeroUsize::get));
        if number > count {
            return Err(Failure::Input(format!("no shader {number}: {} has {count}", source.name)));
        }
        let found = all.swap_remove(number - 1);
        let message = format!("this is the first of {count} shaders; `--shader N` picks another");
        let note = Diagnostic::new(Severity::Note, Span::at(found.start() as usize), message);
        Ok((found, (count > 1 && self.shader.is_none()).then_some(note)))
    }
}
