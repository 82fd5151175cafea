//! The values on the stack, and how well each suits an operand.

use crate::ptx::{
    Class, Type,
    check::{accepts_constant, accepts_register},
    isa::Kind,
    syntax::{Constant, Selector},
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::fmt;

/// How many values from the top a message or a row shows.
const MOST_SHOWN: usize = 12;

/// One entry of the stack. It prints as `%u32_0: u32`.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub(super) text: String,
    pub(super) sort: Sort,
    pub(super) marks: Marks,
    /// The number of the instruction that writes it, from 1; or 0.
    pub(super) made_at: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sort {
    /// A register, or a texture, sampler or surface.
    Typed(Type),
    Constant(Constant, Option<Type>),
    /// A label, or a list of them.
    Reference(Kind),
    /// A function or a prototype, with what it takes and returns.
    Callee(Kind, Vec<Type>, Vec<Type>),
}

/// What is written around a register, which only some operands allow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Marks {
    pub is_negated: bool,
    pub selector: Selector,
    pub offset: i32,
}

/// How far a value is from what an operand wants. The lowest sum picks among signatures.
pub(super) type Cost = u32;

const AS_BITS: Cost = 1;
const OTHER_SIGN: Cost = 2;
const CONVERTED: Cost = 3;
const NARROWED: Cost = 4;

impl Value {
    pub(super) fn new(text: &str, sort: Sort) -> Self {
        Self { text: text.into(), sort, marks: Marks::default(), made_at: 0 }
    }

    pub(super) fn callee(name: &str, kind: Kind, parameters: &[Type], results: &[Type]) -> Self {
        Self::new(name, Sort::Callee(kind, parameters.into(), results.into()))
    }

    pub(super) fn constant(constant: Constant, ty: Option<Type>) -> Self {
        let text = match constant {
            Constant::F32(bits) => format!("{:?}", f32::from_bits(bits)),
            Constant::F64(bits) => format!("{:?}", f64::from_bits(bits)),
            Constant::Integer { .. } => literal(constant),
        };
        Self::new(&text, Sort::Constant(constant, ty))
    }

    /// Its type, unless it is a label, a function or a constant that has none yet.
    pub fn ty(&self) -> Option<Type> {
        match self.sort {
            Sort::Typed(ty) => Some(ty),
            Sort::Constant(_, ty) => ty,
            Sort::Reference(_) | Sort::Callee(..) => None,
        }
    }

    /// Its text with its marks.
    pub(super) fn written(&self) -> String {
        let Marks { is_negated, selector, offset } = self.marks;
        let sign = if self.ty() == Some(Type::Pred) { "!" } else { "-" };
        match (self.marks == Marks::default(), offset) {
            (true, _) => self.text.clone(),
            (false, 0) => format!("{}{}{selector}", if is_negated { sign } else { "" }, self.text),
            (false, _) => format!("{}+{offset}", self.text),
        }
    }

    /// As [`as_operand`](Self::as_operand), where there can be no marks.
    pub(super) fn as_plain_operand(&self, wanted: Type) -> Option<(String, Cost)> {
        self.as_operand(wanted, false).filter(|_| self.marks == Marks::default())
    }

    /// How it is written as an operand of this type, and at what cost; unless it cannot be one.
    pub(super) fn as_operand(&self, wanted: Type, may_be_wider: bool) -> Option<(String, Cost)> {
        match self.sort {
            Sort::Typed(ty) => type_cost(wanted, ty, may_be_wider).map(|cost| (self.written(), cost)),
            Sort::Constant(constant, Some(ty)) => {
                let constant = converted(constant, ty).filter(|&constant| accepts_constant(wanted, constant))?;
                Some((literal(constant), type_cost(wanted, ty, false)?))
            }
            Sort::Constant(written, None) => {
                let constant = converted(written, wanted).filter(|&constant| accepts_constant(wanted, constant))?;
                let is_integer = matches!(written, Constant::Integer { .. });
                Some((literal(constant), if is_integer == (wanted.class() == Class::Float) { CONVERTED } else { 0 }))
            }
            Sort::Reference(_) | Sort::Callee(..) => None,
        }
    }
}

/// Stricter than ptxas: a packed value keeps its format, though its register has none.
fn type_cost(wanted: Type, found: Type, may_be_wider: bool) -> Option<Cost> {
    match (wanted.class(), found.class()) {
        _ if wanted == found => Some(0),
        (_, Class::Opaque) => None,
        (class, Class::Packed) if class != Class::Bits => None,
        _ if !accepts_register(wanted, found.register(), may_be_wider) => None,
        _ if wanted.bits() != found.bits() => Some(NARROWED),
        (Class::Bits, _) | (_, Class::Bits) => Some(AS_BITS),
        _ => Some(OTHER_SIGN),
    }
}

/// The constant as one of this type, unless it is out of the type's range.
pub(super) fn converted(constant: Constant, ty: Type) -> Option<Constant> {
    let value = match constant {
        Constant::Integer { bits, is_unsigned } => {
            let value = if is_unsigned { i128::from(bits) } else { i128::from(bits as i64) };
            if ty.class() != Class::Float {
                let bits = ty.bits().min(64);
                return (-(1 << (bits - 1))..1 << bits).contains(&value).then_some(constant);
            }
            value as f64
        }
        Constant::F32(bits) if ty == Type::F64 => f32::from_bits(bits).into(),
        Constant::F32(_) => return Some(constant),
        Constant::F64(bits) => f64::from_bits(bits),
    };
    match ty {
        Type::F32 => ((value as f32).is_finite() == value.is_finite()).then(|| Constant::F32((value as f32).to_bits())),
        _ => Some(Constant::F64(value.to_bits())),
    }
}

fn literal(constant: Constant) -> String {
    match constant {
        Constant::Integer { bits, is_unsigned: true } => bits.to_string(),
        Constant::Integer { bits, .. } => (bits as i64).to_string(),
        Constant::F32(bits) => format!("0f{bits:08X}"),
        Constant::F64(bits) => format!("0d{bits:016X}"),
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(crate::ptx::abridged(&self.written()))?;
        self.ty().map_or(Ok(()), |ty| write!(f, ": {}", ty.name()))
    }
}

/// A stack as `[a, b]`, with its top last.
pub(super) fn shown(stack: &[Value]) -> String {
    let hidden = stack.len().saturating_sub(MOST_SHOWN);
    let values = stack[hidden..].iter().map(Value::to_string);
    format!(
        "[{}]",
        (hidden > 0).then(|| format!("{hidden} more")).into_iter().chain(values).collect::<Vec<_>>().join(", ")
    )
}
