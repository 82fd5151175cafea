//! The bang operators: one row feeds the parser, the printer, hover text and completion.

use core::ops::{Range, RangeInclusive};

/// An operator. Those with a name stand in the order of [`OPERATORS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    And,
    Cast,
    Con,
    Cond,
    Dag,
    Div,
    Empty,
    Eq,
    Exists,
    Filter,
    Find,
    Foldl,
    Foreach,
    Ge,
    GetDagArg,
    GetDagName,
    GetDagOperator,
    GetDagOperatorName,
    Gt,
    Head,
    If,
    Initialized,
    Instances,
    Interleave,
    Isa,
    Le,
    ListConcat,
    ListFlatten,
    ListRemove,
    ListSplat,
    LogTwo,
    Lt,
    Match,
    Mul,
    Ne,
    Not,
    Or,
    Range,
    Repr,
    SetDagArg,
    SetDagName,
    SetDagOperator,
    SetDagOperatorName,
    Shl,
    Size,
    Sra,
    Srl,
    StrConcat,
    Sub,
    Subst,
    Substr,
    Tail,
    ToLower,
    ToUpper,
    Xor,
    /// `list[index]`
    Element,
    /// `list[indices]`
    Slice,
    /// `first...last`, within a slice.
    Through,
}

/// Whether `<type>` follows an operator's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeArgument {
    Never,
    Optional,
    Required,
}

pub struct Operator {
    pub op: Op,
    /// Without the `!`.
    pub name: &'static str,
    pub operands: RangeInclusive<usize>,
    pub type_argument: TypeArgument,
    pub signature: &'static str,
    pub help: &'static str,
}

impl Op {
    pub fn named(name: &[u8]) -> Option<Self> {
        let found = OPERATORS.binary_search_by(|row| row.name.bytes().cmp(name.iter().copied()));
        found.ok().map(|index| OPERATORS[index].op)
    }

    /// The operands that name variables, which the last operand may use.
    pub fn variables(self) -> Range<usize> {
        match self {
            Self::Foreach | Self::Filter => 0..1,
            Self::Foldl => 2..4,
            _ => 0..0,
        }
    }

    /// The row of an operator that has a name.
    pub fn row(self) -> &'static Operator {
        &OPERATORS[self as usize]
    }
}

const fn row(
    op: Op,
    name: &'static str,
    operands: RangeInclusive<usize>,
    type_argument: TypeArgument,
    signature: &'static str,
    help: &'static str,
) -> Operator {
    Operator { op, name, operands, type_argument, signature, help }
}

const MANY: usize = usize::MAX;
use TypeArgument::{Never, Optional, Required};

/// Sorted by name.
#[rustfmt::skip]
pub static OPERATORS: &[Operator] = &[
    row(Op::Add, "add", 2..=MANY, Never, "!add(a, b, ...)", "The sum of integers."),
    row(Op::And, "and", 2..=MANY, Never, "!and(a, b, ...)", "The bitwise AND of integers."),
    row(Op::Cast, "cast", 1..=1, Required, "!cast<type>(a)", "Converts a value; a string becomes the record of that name."),
    row(Op::Con, "con", 2..=MANY, Never, "!con(a, b, ...)", "Joins the arguments of dags that have the same operator."),
    row(Op::Cond, "cond", 2..=MANY, Never, "!cond(test: value, ...)", "The value after the first test that holds."),
    row(Op::Dag, "dag", 3..=3, Never, "!dag(operator, arguments, names)", "Builds a dag from two lists; either may be `?`."),
    row(Op::Div, "div", 2..=2, Never, "!div(a, b)", "Signed division, rounded towards zero."),
    row(Op::Empty, "empty", 1..=1, Never, "!empty(a)", "1 if a string, list or dag has nothing in it."),
    row(Op::Eq, "eq", 2..=2, Never, "!eq(a, b)", "1 if two numbers, strings or records are the same."),
    row(Op::Exists, "exists", 1..=1, Required, "!exists<class>(name)", "1 if a record of this name and class is defined."),
    row(Op::Filter, "filter", 3..=3, Never, "!filter(x, list, test)", "The elements `x` for which the test holds."),
    row(Op::Find, "find", 2..=3, Never, "!find(text, part[, start])", "Where a part first occurs in a string, or -1."),
    row(Op::Foldl, "foldl", 5..=5, Never, "!foldl(first, list, sum, x, next)", "Folds a list from the left: `sum` starts as `first` and becomes `next` for each `x`."),
    row(Op::Foreach, "foreach", 3..=3, Never, "!foreach(x, list, value)", "The value for each element `x` of a list or dag."),
    row(Op::Ge, "ge", 2..=2, Never, "!ge(a, b)", "1 if `a` is at least `b`, as numbers or strings."),
    row(Op::GetDagArg, "getdagarg", 2..=2, Required, "!getdagarg<type>(dag, key)", "A dag's argument by index or name; `?` if it has another type."),
    row(Op::GetDagName, "getdagname", 2..=2, Never, "!getdagname(dag, index)", "The name of a dag's argument, or `?`."),
    row(Op::GetDagOperator, "getdagop", 1..=1, Optional, "!getdagop[<class>](dag)", "A dag's operator."),
    row(Op::GetDagOperatorName, "getdagopname", 1..=1, Never, "!getdagopname(dag)", "The name of a dag's operator, or `?`."),
    row(Op::Gt, "gt", 2..=2, Never, "!gt(a, b)", "1 if `a` is above `b`, as numbers or strings."),
    row(Op::Head, "head", 1..=1, Never, "!head(list)", "The first element."),
    row(Op::If, "if", 3..=3, Never, "!if(test, yes, no)", "`yes` if the test is not 0, otherwise `no`."),
    row(Op::Initialized, "initialized", 1..=1, Never, "!initialized(a)", "0 for `?` and 1 for any other value."),
    row(Op::Instances, "instances", 0..=1, Required, "!instances<class>([regex])", "The records of a class so far, whose names match the expression."),
    row(Op::Interleave, "interleave", 2..=2, Never, "!interleave(list, separator)", "Joins strings or numbers into one string."),
    row(Op::Isa, "isa", 1..=1, Required, "!isa<type>(a)", "1 if the value has this type."),
    row(Op::Le, "le", 2..=2, Never, "!le(a, b)", "1 if `a` is at most `b`, as numbers or strings."),
    row(Op::ListConcat, "listconcat", 2..=MANY, Never, "!listconcat(a, b, ...)", "Joins lists."),
    row(Op::ListFlatten, "listflatten", 1..=1, Never, "!listflatten(lists)", "Joins the lists within a list."),
    row(Op::ListRemove, "listremove", 2..=2, Never, "!listremove(list, unwanted)", "A list without the elements of another."),
    row(Op::ListSplat, "listsplat", 2..=2, Never, "!listsplat(value, count)", "A list that repeats one value."),
    row(Op::LogTwo, "logtwo", 1..=1, Never, "!logtwo(a)", "The logarithm to base 2, rounded down."),
    row(Op::Lt, "lt", 2..=2, Never, "!lt(a, b)", "1 if `a` is below `b`, as numbers or strings."),
    row(Op::Match, "match", 2..=2, Never, "!match(text, regex)", "1 if a POSIX extended regular expression occurs in the string."),
    row(Op::Mul, "mul", 2..=MANY, Never, "!mul(a, b, ...)", "The product of integers."),
    row(Op::Ne, "ne", 2..=2, Never, "!ne(a, b)", "1 if two numbers, strings or records differ."),
    row(Op::Not, "not", 1..=1, Never, "!not(a)", "1 for 0, and 0 for any other number."),
    row(Op::Or, "or", 2..=MANY, Never, "!or(a, b, ...)", "The bitwise OR of integers."),
    row(Op::Range, "range", 1..=3, Never, "!range([start,] end[, step])", "The integers up to but without `end`; for a list, its indices."),
    row(Op::Repr, "repr", 1..=1, Never, "!repr(a)", "A value or a whole record as text, for debugging."),
    row(Op::SetDagArg, "setdagarg", 3..=3, Never, "!setdagarg(dag, key, value)", "A dag with one argument replaced."),
    row(Op::SetDagName, "setdagname", 3..=3, Never, "!setdagname(dag, key, name)", "A dag with one argument renamed."),
    row(Op::SetDagOperator, "setdagop", 2..=2, Never, "!setdagop(dag, operator)", "A dag with another operator."),
    row(Op::SetDagOperatorName, "setdagopname", 2..=2, Never, "!setdagopname(dag, name)", "A dag with its operator renamed."),
    row(Op::Shl, "shl", 2..=2, Never, "!shl(a, count)", "Shifts left by 0 to 63 bits."),
    row(Op::Size, "size", 1..=1, Never, "!size(a)", "The bytes of a string, elements of a list or arguments of a dag."),
    row(Op::Sra, "sra", 2..=2, Never, "!sra(a, count)", "Shifts right by 0 to 63 bits, keeping the sign."),
    row(Op::Srl, "srl", 2..=2, Never, "!srl(a, count)", "Shifts right by 0 to 63 bits, filling with zeros."),
    row(Op::StrConcat, "strconcat", 2..=MANY, Never, "!strconcat(a, b, ...)", "Joins strings."),
    row(Op::Sub, "sub", 2..=2, Never, "!sub(a, b)", "The difference of two integers."),
    row(Op::Subst, "subst", 3..=3, Never, "!subst(old, new, a)", "Replaces each `old` in a string, or a record that is `old`."),
    row(Op::Substr, "substr", 2..=3, Never, "!substr(text, start[, length])", "A part of a string, in bytes."),
    row(Op::Tail, "tail", 1..=1, Never, "!tail(list)", "All elements but the first."),
    row(Op::ToLower, "tolower", 1..=1, Never, "!tolower(text)", "A string in ASCII lower case."),
    row(Op::ToUpper, "toupper", 1..=1, Never, "!toupper(text)", "A string in ASCII upper case."),
    row(Op::Xor, "xor", 2..=MANY, Never, "!xor(a, b, ...)", "The bitwise exclusive OR of integers."),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_found_by_name_and_by_operator() {
        for row in OPERATORS {
            assert_eq!(Op::named(row.name.as_bytes()), Some(row.op));
            assert_eq!(row.op.row().name, row.name);
        }
    }
}
