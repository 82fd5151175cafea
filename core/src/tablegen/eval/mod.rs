//! From statements to records.
//!
//! An expression is checked and turned into a value once, with variables for what is not known yet ([`lower`]).
//! Inheriting a class, expanding a multiclass, going round a loop and completing a def are then all one
//! operation: substituting for variables ([`substitute`]) and working out what can be ([`fold`]).
//! The order of this work shows in the numbers of anonymous records, so it is part of the language.

mod arguments;
mod assign;
mod body;
mod check;
mod class;
mod declare;
mod dxc;
mod expand;
mod fold;
mod fold_dag;
mod fold_list;
mod fold_text;
mod inherit;
mod lower;
mod names;
mod record;
mod report;
mod signature;
mod statement;
mod substitute;

use super::{
    Dialect, Options,
    limits::{Limit, MAX_ERRORS, MAX_MEMORY_BYTES, MAX_STATEMENT_STEPS},
    model::{ClassId, DefId, Draft, Records, Symbol, Trail, Type, Value},
    regex::Regex,
    sources::Site,
    syntax::Parser,
};
use crate::source::{Diagnostics, Parsed};
use alloc::vec::Vec;
use core::mem;
use hashbrown::{HashMap, HashSet};

/// Steps between two looks at the totals.
const AUDIT_INTERVAL: u64 = 1 << 16;

/// Why a piece of work was given up.
#[derive(Clone, Copy, Debug)]
enum Stop {
    Reported,
    /// This is reported where work resumes, until when the stacks stay as they were.
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

type Outcome<T = ()> = Result<T, Stop>;

/// The record whose parents and body are being read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Open {
    #[default]
    Nothing,
    Class(ClassId),
    /// The one in [`Evaluator::draft`].
    Def,
}

#[derive(Default)]
struct Evaluator {
    records: Records,
    diagnostics: Diagnostics,
    dialect: Dialect,
    max_depth: u32,
    max_steps: u64,
    warns_of_unused_parameters: bool,

    names: names::Names,
    multiclasses: Vec<expand::Multiclass>,
    /// The note in an instance's node is the place after its entry.
    instances: Vec<arguments::Instance>,
    anonymous_count: u32,
    last_regex: Option<(Symbol, Regex)>,
    /// For each type that `!instances` asked about, how many defs were looked at and which have it.
    members: HashMap<Type, (usize, Vec<DefId>)>,

    // What stands around the current statement.
    open: Open,
    draft: Draft,
    open_multiclass: Option<usize>,
    /// The entries so far of each open `foreach` and `if`.
    loops: Vec<Vec<expand::Entry>>,
    lets: Vec<assign::Let>,
    let_trail: Trail,
    defsets: Vec<declare::Defset>,
    /// How many bodies of `!foreach` and its kin, and parents of a multiclass, are open. They count as records.
    enclosures: u32,
    /// Whether the last `!cond` that was worked out picked a value that needs a `!cast`.
    cond_needed_cast: bool,

    // Stacks that are empty between statements.
    /// The parts of the nodes that are being built.
    parts: Vec<Value>,
    bindings: Vec<substitute::Binding>,
    /// The variables of the `!foreach` and its kin that a substitution is within.
    shadows: Vec<Symbol>,
    slots: Vec<substitute::Progress>,
    frames: Vec<report::Frame>,
    depth: u32,
    /// The part of `depth` that the statements around the current one take.
    outer_depth: u32,

    /// The expression or statement that was reached last.
    site: Site,
    reported: HashSet<(Site, alloc::string::String)>,
    next_audit: u64,
    /// The count of steps when the last statement was begun.
    statement_start: u64,
    record_count: u32,
    /// The count of records when the outermost `Class<...>` that is under way was begun.
    outermost_instance: Option<u32>,
    /// Bytes in the records that wait in multiclasses and loops.
    draft_bytes: usize,
    is_exhausted: bool,
}

/// Evaluates all that a parser reads.
pub(super) fn run(mut parser: Parser, options: &Options) -> Parsed<Records> {
    let mut evaluator = Evaluator {
        dialect: options.dialect,
        max_depth: options.max_depth,
        max_steps: options.max_steps,
        warns_of_unused_parameters: options.warns_of_unused_parameters,
        ..Evaluator::default()
    };
    while let Some(statement) = parser.next_statement() {
        evaluator.trade(&mut parser);
        // Without a file that it includes, a text has errors that are none. It is still read, to find all such files.
        if evaluator.records.missing_files.is_empty() {
            evaluator.statements(&[statement]);
        }
        let must_stop = evaluator.must_stop();
        evaluator.trade(&mut parser);
        if must_stop {
            break;
        }
    }
    evaluator.trade(&mut parser);
    evaluator.note_early_stop();
    Parsed { value: evaluator.records, diagnostics: evaluator.diagnostics }
}

impl Evaluator {
    /// Takes the records from the parser, or hands them back.
    fn trade(&mut self, parser: &mut Parser) {
        let (records, diagnostics) = parser.shared();
        mem::swap(records, &mut self.records);
        mem::swap(diagnostics, &mut self.diagnostics);
    }

    fn must_stop(&self) -> bool {
        self.is_exhausted || self.diagnostics.error_count() >= MAX_ERRORS
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Outcome {
        self.records.steps += steps as u64;
        if self.records.steps < self.next_audit { Ok(()) } else { self.audit() }
    }

    fn steps_left(&self) -> u64 {
        self.max_steps.min(self.statement_start + MAX_STATEMENT_STEPS).saturating_sub(self.records.steps)
    }

    #[cold]
    fn audit(&mut self) -> Outcome {
        Limit::Steps.require(self.records.steps <= self.max_steps)?;
        Limit::StatementSteps.require(self.records.steps - self.statement_start <= MAX_STATEMENT_STEPS)?;
        Limit::Memory.require(self.records.memory() + self.draft_bytes <= MAX_MEMORY_BYTES)?;
        self.next_audit = self.records.steps + AUDIT_INTERVAL.min(self.steps_left());
        Ok(())
    }

    /// Does work whose own frames on the machine's stack count for `levels`.
    #[inline]
    fn deeper<T>(&mut self, levels: u32, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.depth += levels;
        Limit::Depth.require(self.depth <= self.max_depth)?;
        let result = work(self);
        self.depth -= levels;
        result
    }

    fn open_draft(&self) -> Option<&Draft> {
        match self.open {
            Open::Nothing => None,
            Open::Class(class) => Some(&self.records.class(class).body),
            Open::Def => Some(&self.draft),
        }
    }

    /// The open record, of which there must be one.
    fn open_draft_mut(&mut self) -> &mut Draft {
        match self.open {
            Open::Class(class) => &mut self.records.classes[class.0 as usize].body,
            _ => &mut self.draft,
        }
    }

    fn text(&self, symbol: Symbol) -> alloc::borrow::Cow<'_, str> {
        self.records.symbols.text(symbol)
    }
}
