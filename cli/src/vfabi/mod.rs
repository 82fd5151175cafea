//! `opscope vfabi`.

mod demangle;
mod mangle;

use crate::failure::Outcome;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Decode names, or every name in standard input as c++filt does
    Demangle {
        /// Print the fields of each name as a line of JSON, and nothing else
        #[arg(long)]
        json: bool,

        /// Names such as _ZGVdN8v_cosf; without any, or with -, standard input is filtered
        names: Vec<String>,
    },

    /// Build names from the JSON that `demangle --json` prints
    Mangle {
        /// A file of JSON objects or arrays of them, - for standard input, or the JSON itself
        #[arg(default_value = "-")]
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Demangle { json, names } => demangle::run(&names, json),
            Self::Mangle { file } => mangle::run(&file),
        }
    }
}
