//! The syntax tree of a module, with every name resolved.
//!
//! It is flat: a [`Module`] holds one list for each kind of node, in source order, and nodes refer to each other by
//! typed indices (`module[id]`, `module[run]`). Names are spans into the text, which the tree does not hold.

mod declaration;
mod operand;
mod usage;

pub use declaration::{
    Body, Function, FunctionDirective, Initial, InitialValue, Label, LabelKind, Linkage, Prototype, Variable,
};
pub use operand::{Constant, Guard, Lanes, Name, Operand, OperandKind, Prefix, Selector, Symbol};
pub use usage::Usage;

use super::{Target, Version};
use crate::source::Span;
use alloc::{boxed::Box, vec::Vec};
use core::{
    marker::PhantomData,
    ops::{Index, Range},
};

/// A parsed text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// `.version`, `.target` and `.address_size`.
    pub header: Header,
    /// Whether the text is a few bare lines. They are then the body of one nameless function, and names that are
    /// not declared are no fault.
    pub is_excerpt: bool,
    /// Kernels and functions. A declaration and a later definition are two entries.
    pub functions: Vec<Function>,
    /// The variables of all scopes, registers and parameters included.
    pub variables: Vec<Variable>,
    /// The labels of all functions.
    pub labels: Vec<Label>,
    /// The instructions of all functions.
    pub instructions: Vec<Instruction>,
    /// The operands of all instructions.
    pub operands: Vec<Operand>,
    /// Each distinct opcode with its dotted parts, such as `ld.global.u32`.
    pub mnemonics: Vec<Box<str>>,
    /// Everything that is not an instruction, a space or a comment.
    pub statements: Vec<Statement>,
}

/// The directives that open a module, each with the span of its value.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// `.version`.
    pub version: Option<(Version, Span)>,
    /// The architecture in `.target`.
    pub target: Option<(Target, Span)>,
    /// The other words in `.target`, such as `debug`.
    pub options: Vec<Span>,
    /// `.address_size`.
    pub address_size: Option<(u64, Span)>,
}

/// One instruction, as written.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// All of it, from the guard to the `;`.
    pub span: Span,
    /// The predicate that it runs under.
    pub guard: Option<Guard>,
    /// Its opcode and dotted parts.
    pub mnemonic: MnemonicId,
    /// Where they are.
    pub mnemonic_span: Span,
    /// Its operands.
    pub operands: Run<Operand>,
}

/// The extent of something other than an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    /// All of it.
    pub span: Span,
    /// What it is.
    pub kind: StatementKind,
}

/// What a [`Statement`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// A directive, a declaration of variables, or a line of a section.
    Directive,
    /// A function up to its body or its `;`.
    FunctionHead,
    /// A label with its colon.
    Label,
    /// `{`.
    Open,
    /// `}`.
    Close,
}

/// Neighbouring nodes in one of a [`Module`]'s lists.
#[derive(Debug, PartialEq, Eq)]
pub struct Run<T> {
    /// The index of the first.
    pub start: u32,
    /// The index past the last.
    pub end: u32,
    node: PhantomData<fn() -> T>,
}

impl<T> Run<T> {
    /// The nodes in `start..end`.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, node: PhantomData }
    }

    /// Their indices.
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<T> Clone for Run<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Run<T> {}

impl<T> Default for Run<T> {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

macro_rules! indices {
    ($($list:ident: $node:ty $(, $id:ident)?;)*) => {$(
        impl Index<Run<$node>> for Module {
            type Output = [$node];

            fn index(&self, run: Run<$node>) -> &[$node] {
                &self.$list[run.range()]
            }
        }
        $(
            #[doc = concat!("An index into [`Module::", stringify!($list), "`].")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(pub u32);

            impl Index<$id> for Module {
                type Output = $node;

                fn index(&self, id: $id) -> &$node {
                    &self.$list[id.0 as usize]
                }
            }
        )?
    )*};
}

indices! {
    functions: Function, FunctionId;
    variables: Variable, VariableId;
    labels: Label, LabelId;
    mnemonics: Box<str>, MnemonicId;
    instructions: Instruction;
    operands: Operand;
}

impl Module {
    /// The opcode of an instruction, then each dotted part without its dot.
    pub fn words(&self, instruction: &Instruction) -> core::str::Split<'_, char> {
        self[instruction.mnemonic].split('.')
    }

    /// The word before an instruction's first dot.
    pub fn opcode(&self, instruction: &Instruction) -> &str {
        super::isa::opcode(&self[instruction.mnemonic])
    }

    /// The function with a body that `id` declares or is an alias of; else that declaration.
    pub fn definition(&self, id: FunctionId) -> FunctionId {
        // An alias can be given before the body of its function.
        let next = |id: FunctionId| self[id].definition.unwrap_or(id);
        next(next(id))
    }

    /// The instructions of a function; none if it is only declared.
    pub fn code(&self, id: FunctionId) -> &[Instruction] {
        self[id].body.map_or(&[], |body| &self[body.instructions])
    }

    /// Where a name is declared.
    pub fn declaration_of(&self, name: Name) -> Option<Span> {
        match name {
            Name::Register(symbol) | Name::Variable(symbol) => Some(self[symbol.variable].name),
            Name::Function(id) => Some(self[self.definition(id)].name),
            Name::Label(id) => Some(self[id].name),
            Name::Special(_) | Name::Unknown => None,
        }
    }
}
