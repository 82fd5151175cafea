//! What an evaluation builds: interned names, types and values, and the records made of them.
//!
//! Equal things are one number, so comparing and copying them is free, and a record is a row of such numbers.

mod convert;
mod history;
mod record;
mod symbols;
mod types;
mod value;

pub use history::{Event, History, Step, Trail};
pub use record::{
    Check, Class, ClassId, Def, DefId, Draft, Field, Health, Lineage, Lineages, Parameter, ShapeId, Shapes,
};
pub use symbols::{Symbol, Symbols};
pub use types::{Type, TypeKind, Types};
pub use value::{Kind, Needs, Value, Values};

use super::sources::{File, Site, Sources};
use crate::source::FileId;
use alloc::{string::String, vec::Vec};
use hashbrown::HashMap;

/// The classes and defs of a TableGen program, and the files that they came from.
#[derive(Default)]
pub struct Records {
    pub(super) sources: Sources,
    pub(super) symbols: Symbols,
    pub(super) types: Types,
    pub(super) values: Values,
    pub(super) shapes: Shapes,
    pub(super) lineages: Lineages,
    pub(super) history: History,
    pub(super) classes: Vec<Class>,
    pub(super) class_names: HashMap<Symbol, ClassId>,
    /// Every def that was begun.
    pub(super) defs: Vec<Def>,
    /// The defs that were completed, in that order.
    pub(super) listed: Vec<DefId>,
    /// For each symbol, the place in `listed` after the def of that name, or 0.
    def_names: Vec<u32>,
    /// The field values of all defs, end to end.
    pub(super) field_values: Vec<Value>,
    /// The work done so far.
    pub(super) steps: u64,
    pub(super) missing_files: Vec<String>,
    /// Kept only for an editor.
    pub(super) index: Option<Index>,
}

/// What an editor needs to know of the main file.
#[derive(Default)]
pub struct Index {
    /// Its names, with what they stand for.
    pub mentions: Vec<(Site, Target)>,
    /// Its `class`, `def` and `defm` statements.
    pub statements: Vec<Site>,
    /// The multiclasses, aliases and global variables of all files.
    pub names: Vec<(Symbol, Target)>,
}

/// What a name in the source stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Class(ClassId),
    Def(DefId),
    Field(Field),
    /// A variable or template parameter, with where it is declared.
    Variable(Site, Value),
    /// A multiclass or a type's alias, with where its name and its heading are.
    Declared(Site, Site),
    File(FileId),
}

impl Records {
    /// A file that a diagnostic names.
    pub fn file(&self, id: FileId) -> &File {
        self.sources.file(id)
    }

    /// The main file, and then the included ones.
    pub fn files(&self) -> &[File] {
        &self.sources.files
    }

    /// No records yet, with an index for an editor.
    pub(super) fn indexed() -> Self {
        Self { index: Some(Index::default()), ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.defs.is_empty()
    }

    #[inline]
    pub(super) fn mention(&mut self, site: Site, target: Target) {
        if let Some(index) = self.index.as_mut().filter(|_| self.sources.is_in_main(site)) {
            index.mentions.push((site, target));
        }
    }

    /// Notes the declaration of a name that holds everywhere and is no record's.
    pub(super) fn declare(&mut self, name: Symbol, site: Site, target: Target) {
        self.index.iter_mut().for_each(|index| index.names.push((name, target)));
        self.mention(site, target);
    }

    pub(super) fn note_statement(&mut self, site: Site) {
        if let Some(index) = self.index.as_mut().filter(|_| self.sources.is_in_main(site)) {
            index.statements.push(site);
        }
    }

    /// A variable's name without its owner's.
    pub(super) fn plain_name(&self, variable: Symbol) -> String {
        self.symbols.text(variable).rsplit(':').next().unwrap_or_default().into()
    }

    /// Roughly the bytes in use.
    pub(super) fn memory(&self) -> usize {
        self.symbols.memory()
            + self.values.memory()
            + self.shapes.memory()
            + self.lineages.memory()
            + self.history.memory()
            + size_of_val(&self.field_values[..])
    }
}

/// Spreads a 32-bit hash, which tables keep beside each entry, over the 64 bits that they look at.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
