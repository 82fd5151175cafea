//! LLVM's TableGen: the language of LLVM 22, and the older one of DirectXShaderCompiler.
//!
//! [`evaluate`] turns a text into [`Records`], which print as `llvm-tblgen` prints them.
//!
//! ```
//! use opscope_core::tablegen::{File, Options, evaluate};
//!
//! let text = "class Reg<int n> { int Twice = !mul(n, 2); } def r : Reg<4>;";
//! let main = File { name: "regs.td".into(), text: text.into() };
//! let parsed = evaluate(main, &Options::default(), &mut |_, _| Err("no files here".into()));
//! assert!(parsed.diagnostics.is_empty());
//!
//! let mut printed = Vec::new();
//! parsed.value.write_text(&mut |piece| std::io::Write::write_all(&mut printed, piece)).unwrap();
//! assert!(printed.ends_with(b"def r {\t// Reg\n  int Twice = 8;\n}\n"));
//! ```

mod document;
mod encoding;
mod eval;
mod limits;
mod model;
mod operators;
mod output;
mod regex;
mod resemblance;
mod sources;
mod syntax;
#[cfg(test)]
mod tests;

pub use document::LANGUAGE;
pub use encoding::InstructionSet;
pub use model::Records;
pub use output::Sink;
pub(crate) use resemblance::resemblance;
pub use sources::{File, Includes};

use crate::source::{Action, Diagnostic, FileId, Parsed};
use alloc::{format, string::String, vec::Vec};

/// A version of the language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// That of LLVM 22.
    #[default]
    Llvm,
    /// That of DirectXShaderCompiler, which descends from LLVM 3.7.
    Dxc,
}

impl Dialect {
    /// Each dialect with its name and its title.
    pub const ALL: [(Self, &str, &str); 2] = [(Self::Llvm, "llvm", "LLVM 22"), (Self::Dxc, "dxc", "DXC (LLVM 3.7)")];

    /// The dialect of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// Adds to an error that the text would be right in the older dialect, where `difference` holds.
    fn hint(error: Diagnostic, difference: &str) -> Diagnostic {
        let note = format!("in the older TableGen of DirectXShaderCompiler, {difference}");
        error.with_note(note).with_fix("read it in the dialect `dxc` (`--dialect dxc`)", Action::set("dialect", "dxc"))
    }
}

/// How to read a text.
#[derive(Clone, Debug)]
pub struct Options {
    /// The version of the language.
    pub dialect: Dialect,
    /// The macros that `#ifdef` finds from the start.
    pub macros: Vec<String>,
    /// Whether a template argument that is never used gets a warning.
    pub warns_of_unused_parameters: bool,
    /// How deep evaluation may go. A caller with a larger stack may raise it in proportion: the default takes
    /// 500 KiB in an optimised build.
    pub max_depth: u32,
    /// How much work evaluation may do. The default takes a few seconds.
    pub max_steps: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: Dialect::default(),
            macros: Vec::new(),
            warns_of_unused_parameters: true,
            max_depth: limits::MAX_DEPTH,
            max_steps: limits::MAX_STEPS,
        }
    }
}

/// Evaluates a file and all that it includes. After an error it goes on, and gives the records that it could make.
pub fn evaluate(main: File, options: &Options, includes: &mut Includes) -> Parsed<Records> {
    evaluate_into(Records::default(), main, options, includes)
}

fn evaluate_into(mut records: Records, main: File, options: &Options, includes: &mut Includes) -> Parsed<Records> {
    records.sources.add(main);
    records.values.max_height = (options.max_depth / limits::DEPTH_PER_VALUE_LEVEL).try_into().unwrap_or(u16::MAX);
    eval::run(syntax::Parser::new(records, options, &mut |path, includer| includes(path, includer)), options)
}

/// Adds to an error the name that was probably meant, as a fix where the text can be edited.
fn suggest(error: Diagnostic, meant: Option<String>) -> Diagnostic {
    match meant {
        Some(name) if error.file == FileId::MAIN => {
            let span = error.span;
            error.with_fix(format!("write `{name}`"), Action::replace(span, name))
        }
        Some(name) => error.with_note(format!("did you mean `{name}`?")),
        None => error,
    }
}
