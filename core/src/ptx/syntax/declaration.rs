//! Variables, functions and labels.

use super::{Constant, FunctionId, Instruction, Name, Operand, Run};
use crate::{
    ptx::{Space, Type},
    source::Span,
};
use alloc::vec::Vec;

/// Who else sees a variable or function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// Only this module.
    #[default]
    Internal,
    /// `.extern`: it is defined elsewhere.
    Extern,
    /// `.visible`.
    Visible,
    /// `.weak`.
    Weak,
    /// `.common`.
    Common,
}

/// One declared name, or one numbered set such as `%r<10>`.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name; `%r` for `%r<10>`.
    pub name: Span,
    /// The directives before the name, which give its space and type.
    pub specifiers: Span,
    /// The function that it is declared in or is a parameter of.
    pub owner: Option<FunctionId>,
    /// Who else sees it.
    pub linkage: Linkage,
    /// Where it lives.
    pub space: Space,
    /// The type of one scalar in it.
    pub ty: Type,
    /// 2 or 4 for `.v2` or `.v4`, else 1.
    pub lanes: u8,
    /// `.align`, in bytes.
    pub align: Option<u64>,
    /// The 10 of `%r<10>`.
    pub count: Option<u32>,
    /// An array's extents, outermost first. `[]` is 0, unless an initialiser gives the extent.
    pub dimensions: Vec<u64>,
    /// The values after `=`. Scalars that it leaves out are zero.
    pub initialiser: Option<Vec<Initial>>,
    /// The word in `.attribute(...)`.
    pub attribute: Option<Span>,
    /// The `.ptr` of a kernel's parameter.
    pub pointer: Option<Span>,
}

impl Variable {
    /// The size of one array element, or of the whole if it is no array.
    pub fn element_bytes(&self) -> u64 {
        u64::from(self.ty.bits().div_ceil(8)) * u64::from(self.lanes)
    }

    /// Its size; for a numbered set, the size of one of them.
    pub fn bytes(&self) -> u64 {
        self.dimensions.iter().fold(self.element_bytes(), |bytes, &extent| bytes.saturating_mul(extent))
    }

    /// What its address is a multiple of.
    pub fn alignment(&self) -> u64 {
        self.align.unwrap_or(1).max(self.element_bytes())
    }

    /// How much memory these take, each aligned after the one before.
    pub(in crate::ptx) fn total_bytes<'a>(variables: impl IntoIterator<Item = &'a Self>) -> u64 {
        variables.into_iter().fold(0, |end, variable| {
            end.checked_next_multiple_of(variable.alignment()).unwrap_or(end).saturating_add(variable.bytes())
        })
    }
}

/// One scalar of an initialiser.
#[derive(Clone, Copy, Debug)]
pub struct Initial {
    /// Which scalar of the variable it sets, counted in memory order.
    pub position: u64,
    /// Its value.
    pub value: InitialValue,
    /// Its source.
    pub span: Span,
}

/// The value of an [`Initial`].
#[derive(Clone, Copy, Debug)]
pub enum InitialValue {
    /// A number.
    Constant(Constant),
    /// The address of a variable or function.
    Address {
        /// Whose address.
        name: Name,
        /// Bytes added to it.
        offset: i64,
        /// Whether it is a generic address rather than one within the name's state space.
        is_generic: bool,
        /// The one byte of the address that a mask such as `0xFF00(...)` keeps, from 0.
        byte: Option<u8>,
    },
}

/// What a function takes and returns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prototype {
    /// What it returns.
    pub results: Run<Variable>,
    /// What it takes.
    pub parameters: Run<Variable>,
}

/// A kernel or a function.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its name, which is empty for an excerpt.
    pub name: Span,
    /// Whether it is an `.entry` rather than a `.func`.
    pub is_kernel: bool,
    /// Who else sees it.
    pub linkage: Linkage,
    /// What it takes and returns.
    pub prototype: Prototype,
    /// `.maxntid` and the like.
    pub directives: Vec<FunctionDirective>,
    /// Its code, unless it is only declared.
    pub body: Option<Body>,
    /// The first declaration of its name, if this is a later one.
    pub redeclares: Option<FunctionId>,
    /// For a first declaration, the later function that has its body, or the one that `.alias` gives it.
    pub definition: Option<FunctionId>,
}

impl Function {
    /// The directive after its parameters that has this name, with the dot, in the text that it was read from.
    pub fn directive(&self, text: &str, name: &str) -> Option<&FunctionDirective> {
        self.directives.iter().find(|directive| &text[directive.name.range()] == name)
    }
}

/// A directive between a function's parameters and its body.
#[derive(Clone, Debug)]
pub struct FunctionDirective {
    /// Its name, with the dot.
    pub name: Span,
    /// The numbers after it.
    pub values: Vec<u64>,
}

/// The code of a function. Its blocks leave no trace here, as names are already resolved.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    /// From `{` to `}`.
    pub span: Span,
    /// Its instructions.
    pub instructions: Run<Instruction>,
    /// The variables of all its blocks.
    pub variables: Run<Variable>,
    /// The labels of all its blocks.
    pub labels: Run<Label>,
}

/// A label.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// Its name.
    pub name: Span,
    /// What it marks.
    pub kind: LabelKind,
}

/// What a [`Label`] marks.
#[derive(Clone, Copy, Debug)]
pub enum LabelKind {
    /// The instruction with this index in the module, which may be the end of the body.
    Code(u32),
    /// `.branchtargets`.
    BranchTargets(Run<Operand>),
    /// `.calltargets`.
    CallTargets(Run<Operand>),
    /// `.callprototype`.
    Prototype(Prototype),
}
