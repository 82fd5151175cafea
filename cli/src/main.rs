//! The `opscope` command.

// A build with few features leaves some of the shared plumbing unused.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

mod draw;
mod failure;
mod help;
mod input;
mod output;
mod report;

#[cfg(feature = "link")]
mod link;

#[cfg(feature = "ptx")]
mod ptx;

#[cfg(feature = "run")]
mod run;

#[cfg(feature = "tablegen")]
mod tablegen;

#[cfg(feature = "tgsi")]
mod tgsi;

#[cfg(feature = "vfabi")]
mod vfabi;

use clap::{CommandFactory, FromArgMatches, Parser};
use failure::Outcome;
use std::process::ExitCode;

/// See every bit of a shader: assemble, check, explain and run it.
#[derive(Parser)]
#[command(name = "opscope", version)]
enum Command {
    /// Mesa's TGSI, the shader language of Gallium and virgl
    #[cfg(feature = "tgsi")]
    #[command(subcommand)]
    Tgsi(tgsi::Command),

    /// NVIDIA's PTX
    #[cfg(feature = "ptx")]
    #[command(subcommand)]
    Ptx(ptx::Command),

    /// LLVM's TableGen, with the flags of llvm-tblgen; a long one may start with one dash
    #[cfg(feature = "tablegen")]
    Tablegen(tablegen::Command),

    /// Vector function ABI names, such as _ZGVdN8v_cosf
    #[cfg(feature = "vfabi")]
    #[command(subcommand)]
    Vfabi(vfabi::Command),

    /// Print a link that opens a file in the playground
    #[cfg(feature = "link")]
    Link(link::Command),

    /// Print a completion script for a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let arguments = std::env::args_os();
    #[cfg(feature = "tablegen")]
    let arguments = match tablegen::respell(arguments) {
        Ok(arguments) => arguments,
        Err(failure) => return failure::exit_code(Err(failure)),
    };
    let matches = help::with_examples(Command::command()).get_matches_from(arguments);
    failure::exit_code(run(Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())))
}

fn run(command: Command) -> Outcome {
    match command {
        #[cfg(feature = "tgsi")]
        Command::Tgsi(command) => command.run(),

        #[cfg(feature = "ptx")]
        Command::Ptx(command) => command.run(),

        #[cfg(feature = "tablegen")]
        Command::Tablegen(command) => command.run(),

        #[cfg(feature = "vfabi")]
        Command::Vfabi(command) => command.run(),

        #[cfg(feature = "link")]
        Command::Link(command) => command.run(),

        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "opscope", &mut script);
            output::write(None, |out| out.write_all(&script))
        }
    }
}
