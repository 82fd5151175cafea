//! `opscope tablegen`, which takes the flags of `llvm-tblgen`.

mod includes;
mod spelling;

pub use spelling::respell;

use crate::{
    failure::{Failure, Outcome},
    input::Source,
    output, report,
};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use opscope_core::tablegen::{self, Dialect, File, InstructionSet, Options, Records};
use std::{
    cell::LazyCell,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// How many times deeper than on the page evaluation may go, which is deeper than in `llvm-tblgen`.
const DEPTH_FACTOR: u32 = 32;
/// The stack for that. Frames are several times larger in a build that is not optimised.
const STACK_BYTES: usize = DEPTH_FACTOR as usize * if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };

#[derive(clap::Args)]
pub struct Command {
    /// The .td file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Define a macro for #ifdef
    #[arg(short = 'D', value_name = "NAME", value_parser = macro_name)]
    macros: Vec<String>,

    /// Write to this file, not to standard output
    #[arg(short, value_name = "FILE", overrides_with = "output")]
    output: Option<PathBuf>,

    /// Write a make rule with the included files to this file
    #[arg(short, value_name = "FILE", requires = "output")]
    dependencies: Option<PathBuf>,

    /// Leave the output file untouched if it would not change
    #[arg(long)]
    write_if_changed: bool,

    /// The version of the language
    #[arg(long, default_value = "llvm", value_parser = dialects())]
    dialect: Dialect,

    /// Do not warn of template arguments that are never used
    #[arg(long)]
    no_warn_on_unused_template_args: bool,

    #[command(flatten)]
    action: Action,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct Action {
    /// Print all classes and defs (the default)
    #[arg(long)]
    print_records: bool,

    /// Print all defs as JSON
    #[arg(long)]
    dump_json: bool,

    /// Only check the input
    #[arg(long)]
    null_backend: bool,

    /// Print the word for an instruction, such as "ADDI rd=1 rs1=2 imm12=-1"; may be repeated
    #[arg(long, value_name = "INSTRUCTION")]
    encode: Vec<String>,

    /// Print the instructions that match a word: hex, 0b binary, or its bytes from the lowest; may be repeated
    #[arg(long, value_name = "WORD")]
    decode: Vec<String>,
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    let names = Dialect::ALL.map(|(_, name, title)| PossibleValue::new(name).help(title));
    PossibleValuesParser::new(names).map(|name| Dialect::named(&name).unwrap_or_default())
}

fn macro_name(text: &str) -> Result<String, &'static str> {
    let is_name = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_name { Ok(text.into()) } else { Err("a macro is a name, and has no value") }
}

impl Command {
    pub fn run(self) -> Outcome {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || self.evaluate());
        let thread = thread.map_err(|error| Failure::Input(format!("cannot start the evaluation: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn evaluate(&self) -> Outcome {
        let Source { name, text } = Source::read(&self.file)?;
        let options = Options {
            dialect: self.dialect,
            macros: self.macros.clone(),
            warns_of_unused_parameters: !self.no_warn_on_unused_template_args,
            max_depth: Options::default().max_depth * DEPTH_FACTOR,
            ..Options::default()
        };
        let mut finder = includes::Finder::new(&self.folders);
        let parsed = tablegen::evaluate(File { name, text: text.into() }, &options, &mut |path, _| finder.find(path));
        // The process is about to end, which frees all this faster.
        let records = &*Box::leak(Box::new(parsed.value));
        report::in_files(&|id| (&records.file(id).name, &records.file(id).text), &parsed.diagnostics)?;
        let answers = self.action.encode_or_decode(records).map_err(Failure::Input)?;
        let print = |out: &mut dyn Write| match self.action {
            _ if !answers.is_empty() => answers.iter().try_for_each(|line| writeln!(out, "{line}")),
            Action { null_backend: true, .. } => Ok(()),
            Action { dump_json: true, .. } => records.write_json(&mut |piece| out.write_all(piece)),
            _ => records.write_text(&mut |piece| out.write_all(piece)),
        };
        let Some(path) = &self.output else { return output::write(None, print) };
        if !(self.write_if_changed && output::is_in_file(path, print)) {
            output::write(Some(path), print)?;
        }
        self.dependencies
            .as_ref()
            .map_or(Ok(()), |rule| output::write(Some(rule), |out| write_rule(out, path, records)))
    }
}

impl Action {
    /// A line for each `--encode` or `--decode`.
    fn encode_or_decode(&self, records: &Records) -> Result<Vec<String>, String> {
        let set = LazyCell::new(|| InstructionSet::new(records));
        let words = self.encode.iter().map(|line| set.encode(records, line));
        words.chain(self.decode.iter().map(|word| set.decode(records, word).map(|lines| lines.join(" | ")))).collect()
    }
}

fn write_rule(out: &mut dyn Write, target: &Path, records: &Records) -> io::Result<()> {
    let mut names: Vec<_> = records.files()[1..].iter().map(|file| &file.name).collect();
    names.sort();
    write!(out, "{}:", target.display())?;
    names.iter().try_for_each(|name| write!(out, " {name}"))?;
    writeln!(out)
}
