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
use opscope_core::tablegen::{self, Dialect, File, InstructionSet, Options, Records, limits::MAX_DEPTH};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// The size of the evaluator's stack. It lets classes recurse deeper than `llvm-tblgen` does.
const STACK_MIB: u32 = 32;

#[derive(clap::Args)]
#[command(after_help = "As with llvm-tblgen, a long flag may start with one dash.")]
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
        let thread = std::thread::Builder::new().stack_size((STACK_MIB as usize) << 20).spawn(move || self.evaluate());
        let thread = thread.map_err(|error| Failure::Input(format!("cannot start the evaluation: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn evaluate(&self) -> Outcome {
        let Source { name, text } = Source::read(&self.file)?;
        let options = Options {
            dialect: self.dialect,
            macros: self.macros.clone(),
            warns_of_unused_parameters: !self.no_warn_on_unused_template_args,
            max_depth: MAX_DEPTH * STACK_MIB,
        };
        let mut finder = includes::Finder::new(&self.folders);
        let parsed = tablegen::evaluate(File { name, text: text.into() }, &options, &mut |path, _| finder.find(path));
        // The process is about to end, which frees all this faster.
        let records = &*Box::leak(Box::new(parsed.value));
        report::in_files(&|id| (&records.file(id).name, &records.file(id).text), &parsed.diagnostics)?;
        if let (Some(rule), Some(output)) = (&self.dependencies, &self.output) {
            write_rule(rule, output, records)?;
        }
        if !self.action.encode.is_empty() || !self.action.decode.is_empty() {
            return self.encode_or_decode(records);
        }
        match &self.output {
            Some(path) if self.write_if_changed && self.is_up_to_date(path, records) => Ok(()),
            path => output::write(path.as_deref(), |out| self.print(records, &mut |piece| out.write_all(piece))),
        }
    }

    fn encode_or_decode(&self, records: &Records) -> Outcome {
        let set = InstructionSet::new(records);
        let words = self.action.encode.iter().map(|line| set.encode(records, line));
        let matches = self.action.decode.iter().map(|word| set.decode(records, word).map(|lines| lines.join(" | ")));
        let lines: Vec<_> = words.chain(matches).collect::<Result<_, _>>().map_err(Failure::Input)?;
        output::write(self.output.as_deref(), |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
    }

    fn print(&self, records: &Records, sink: &mut tablegen::Sink<io::Error>) -> io::Result<()> {
        match self.action {
            Action { null_backend: true, .. } => Ok(()),
            Action { dump_json: true, .. } => records.write_json(sink),
            _ => records.write_text(sink),
        }
    }

    fn is_up_to_date(&self, path: &Path, records: &Records) -> bool {
        use io::Read;
        let Ok(mut file) = fs::File::open(path) else { return false };
        let mut old = Vec::new();
        let compared = self.print(records, &mut |piece| {
            old.resize(piece.len(), 0);
            file.read_exact(&mut old)?;
            if old == piece { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
        });
        compared.is_ok() && file.read(&mut [0]).is_ok_and(|more| more == 0)
    }
}

fn write_rule(path: &Path, target: &Path, records: &Records) -> Outcome {
    let mut names: Vec<_> = records.files()[1..].iter().map(|file| &file.name).collect();
    names.sort();
    output::write(Some(path), |out| {
        write!(out, "{}:", target.display())?;
        names.iter().try_for_each(|name| write!(out, " {name}"))?;
        writeln!(out)
    })
}
