//! Statements and expressions as written. A tree lives only until its top-level statement has been evaluated.

use crate::tablegen::{model::Symbol, operators::Op, sources::Site};
use alloc::{boxed::Box, vec::Vec};

#[derive(Clone, Copy)]
pub struct Name {
    pub symbol: Symbol,
    pub site: Site,
}

pub struct TypeName {
    /// How many `list<...>` stand around the base.
    pub lists: u32,
    pub base: BaseType,
    pub site: Site,
}

pub enum BaseType {
    Bit,
    Bits(i64),
    Int,
    String,
    Dag,
    Named(Name),
}

pub struct Expr {
    pub kind: ExprKind,
    pub site: Site,
}

pub enum ExprKind {
    Unset,
    Int(i64),
    /// A value and its number of digits.
    Binary(i64, u32),
    String(Symbol),
    Code(Symbol),
    Name(Symbol),
    /// `Class<arguments>`
    Instance(Box<Reference>),
    Bits(Vec<Expr>),
    List(Vec<Expr>, Option<Box<TypeName>>),
    /// The operator and then the arguments, each with its `$name`.
    Dag(Vec<(Expr, Option<Symbol>)>),
    Call(Op, Option<Box<TypeName>>, Vec<Expr>),
    /// `value{ranges}`
    BitsOf(Box<Expr>, Vec<Range>),
    /// `value[ranges]`, and whether a comma stands in the brackets.
    Slice(Box<Expr>, Vec<Range>, bool),
    Member(Box<Expr>, Name),
    /// The operands of a chain of `#`, and whether one more `#` ends it.
    Paste(Vec<Expr>, bool),
}

/// One value, or `first...last`.
pub struct Range {
    pub first: Expr,
    pub last: Option<Expr>,
}

/// A class or multiclass with its arguments.
pub struct Reference {
    pub name: Name,
    pub arguments: Vec<Argument>,
    pub site: Site,
}

pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

/// A field or a template parameter.
pub struct Declaration {
    pub has_field_keyword: bool,
    pub ty: TypeName,
    pub name: Name,
    pub value: Option<Expr>,
}

/// What follows `let`.
pub struct Assignment {
    pub name: Name,
    pub bits: Vec<Range>,
    pub value: Expr,
}

/// An `assert`, or without a condition a `dump`.
pub struct Check {
    pub condition: Option<Expr>,
    pub message: Expr,
}

pub enum Item {
    Field(Declaration),
    Let(Assignment),
    Defvar(Name, Expr),
    Check(Check),
    /// Something that did not parse.
    Broken,
}

pub struct Body {
    pub parents: Vec<Reference>,
    pub items: Vec<Item>,
}

pub enum Sequence {
    /// A list, or one integer.
    Value(Expr),
    Ranges(Vec<Range>),
}

pub struct Statement {
    pub kind: StatementKind,
    pub keyword: Site,
    pub site: Site,
}

pub enum StatementKind {
    Class(Name, Vec<Declaration>, Body),
    Def(Option<Expr>, Body),
    Multiclass(Name, Vec<Declaration>, Vec<Reference>, Vec<Statement>),
    Defm(Option<Expr>, Vec<Reference>),
    Defset(TypeName, Name, Vec<Statement>),
    Deftype(Name, TypeName),
    Defvar(Name, Expr),
    Foreach(Name, Sequence, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// The flag says whether braces stand around the statements, which makes them a scope.
    Let(Vec<Assignment>, Vec<Statement>, bool),
    Check(Check),
    /// Something that did not parse, with the name that it would have defined.
    Broken(Option<Symbol>),
}
