//! A kernel's parameters, with a guess at what each is for.
//!
//! PTX rarely says which parameters are pointers, and never what they point to. So each parameter is followed through
//! the registers, calls and stack slots that it is copied to, in any order, to see how it is used.

use crate::{
    ptx::{
        Class, Space, Type,
        syntax::{FunctionId, Instruction, Module, Name, Operand, OperandKind, Symbol, Usage, VariableId},
    },
    source::Span,
};
use alloc::{format, string::String, vec, vec::Vec};
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

/// How many holders a parameter is followed to. The nearest tell enough.
const HOLDERS_FOLLOWED: usize = 2000;

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Where that is.
    pub span: Span,
    /// Its type as declared, such as `.u64` or `.b8[24]`.
    pub declared: String,
    /// Its size.
    pub bytes: u32,
    /// What it seems to be.
    pub role: Role,
    /// What the value, or each item of the buffer, seems to be.
    pub item: Item,
}

/// What a [`Parameter`] seems to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A number, or the bytes of a struct.
    Value,
    /// A pointer to a buffer that is only read.
    Input,
    /// A pointer to a buffer that is only written, or changed only by atomics.
    Output,
    /// A pointer to a buffer that is read and written, or whose use is unknown.
    InputOutput,
}

/// A type of number, named as a job's typed arrays are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names are Rust's")]
pub enum Item {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Item {
    fn of(ty: Type) -> Self {
        match ty {
            Type::S8 => Self::I8,
            Type::S16 => Self::I16,
            Type::S32 => Self::I32,
            Type::S64 => Self::I64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
            _ => [Self::U8, Self::U16, Self::U32, Self::U64][ty.bits().clamp(8, 64).ilog2() as usize - 3],
        }
    }

    /// The size of one.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

/// Something that holds a value: a register or parameter, or the memory at an offset from one.
type Holder = (Symbol, Option<i64>);

/// What is done with the value in a holder.
#[derive(Clone, Copy)]
enum Use {
    CopiedTo(Holder),
    /// Memory is read through it, as this type, into this holder.
    Read(Type, Option<Holder>),
    Written(Type, Option<Holder>),
    /// It is converted as only pointers are.
    AsPointer,
    /// It is computed with as no pointer is.
    AsNumber,
}

#[derive(Default)]
struct Uses {
    of: HashMap<Holder, Vec<Use>>,
    /// The holders that take part in float arithmetic.
    floats: HashSet<Holder>,
}

fn holder(module: &Module, operand: &Operand) -> Option<Holder> {
    match (operand.kind, operand.kind.name()) {
        (OperandKind::Address(_, offset), Some(Name::Register(symbol))) => Some((symbol, Some(offset))),
        (_, Some(Name::Register(symbol) | Name::Variable(symbol))) => Some((symbol, None)),
        (kind, _) => holder(module, module[kind.elements()].first()?),
    }
}

fn declared(index: u32) -> Holder {
    (Symbol { variable: VariableId(index), index: 0 }, None)
}

impl Uses {
    fn note(&mut self, holder: Option<Holder>, how: Use) {
        holder.into_iter().for_each(|holder| self.of.entry(holder).or_default().push(how));
    }

    fn copy(&mut self, from: Option<Holder>, to: Option<Holder>) {
        to.into_iter().for_each(|to| self.note(from, Use::CopiedTo(to)));
    }

    fn add(&mut self, module: &Module, instruction: &Instruction) {
        let operands = &module[instruction.operands];
        let at = |index: usize| holder(module, operands.get(index)?);
        let base = |index| at(index).filter(|holder| holder.1.is_some()).map(|(symbol, _)| (symbol, None));
        let mut types = module.words(instruction).filter_map(Type::named);
        let ty = types.next().unwrap_or(Type::B32);
        let source_type = types.next().unwrap_or(ty);
        for index in 0..operands.len() {
            let is_float = (if index == 0 { ty } else { source_type }).class() == Class::Float;
            self.floats.extend(at(index).filter(|_| is_float));
        }
        match module.opcode(instruction) {
            "ld" | "ldu" => {
                self.note(base(1), Use::Read(ty, at(0)));
                self.copy(at(1), at(0));
            }
            "st" => {
                self.note(base(0), Use::Written(ty, at(1)));
                self.copy(at(1), at(0));
            }
            "atom" => self.note(base(1), Use::Written(ty, None)),
            "red" => self.note(base(0), Use::Written(ty, None)),
            "cp" => self.note(base(1), Use::Read(Type::B32, None)),
            "cvta" => {
                self.note(at(1), Use::AsPointer);
                self.copy(at(1), at(0));
            }
            "mov" | "add" | "selp" => [1, 2].into_iter().for_each(|index| self.copy(at(index), at(0))),
            "sub" => self.copy(at(1), at(0)),
            "mad" | "mul" | "shl" | "div" | "rem" | "setp" | "cvt" | "xor" => {
                [1, 2].into_iter().for_each(|index| self.note(at(index), Use::AsNumber));
                self.copy(at(3), at(0));
            }
            "call" => {
                let callee = operands.iter().position(|operand| !matches!(operand.kind, OperandKind::List(_)));
                if let Some([callee, arguments, ..]) = callee.map(|index| &operands[index..])
                    && let Some(Name::Function(id)) = callee.kind.name()
                {
                    let formals = module[module.definition(id)].prototype.parameters;
                    for (argument, formal) in module[arguments.kind.elements()].iter().zip(formals.start..formals.end) {
                        self.copy(holder(module, argument), Some(declared(formal)));
                    }
                }
            }
            _ => {}
        }
    }

    /// The holders that a value may be copied to, the nearest first.
    fn copies(&self, first: Holder) -> Vec<Holder> {
        let (mut found, mut seen, mut next) = (vec![first], HashSet::<_>::from([first]), 0);
        while next < found.len() && found.len() < HOLDERS_FOLLOWED {
            for &how in self.of.get(&found[next]).into_iter().flatten() {
                if let Use::CopiedTo(copy) = how {
                    found.extend(seen.insert(copy).then_some(copy));
                }
            }
            next += 1;
        }
        found
    }

    /// Compilers load and store floats as plain bits; what is done with them next tells.
    fn refined(&self, ty: Type, data: Option<Holder>) -> Type {
        let is_float =
            !ty.is_integer() && data.is_some_and(|data| self.copies(data).iter().any(|it| self.floats.contains(it)));
        Type::of(Class::Float, ty.bits()).filter(|_| is_float).unwrap_or(ty)
    }

    /// The role and item type of a pointer, unless the holder seems to hold a number.
    fn as_pointer(&self, parameter: Holder, is_declared_so: bool) -> Option<(Role, Type)> {
        let (mut read, mut written, mut is_pointer, mut is_number) = (None, None, is_declared_so, false);
        for &how in self.copies(parameter).iter().filter_map(|holder| self.of.get(holder)).flatten() {
            match how {
                Use::Read(ty, data) => read = read.or(Some((ty, data))),
                Use::Written(ty, data) => written = written.or(Some((ty, data))),
                Use::AsPointer => is_pointer = true,
                Use::AsNumber => is_number = true,
                Use::CopiedTo(_) => {}
            }
        }
        let role = match (read, written) {
            (None, None) if is_number && !is_pointer => return None,
            (Some(_), None) => Role::Input,
            (None, Some(_)) => Role::Output,
            _ => Role::InputOutput,
        };
        Some((role, read.or(written).map_or(Type::U32, |(ty, data)| self.refined(ty, data))))
    }
}

pub(super) fn parameters(text: &str, module: &Module, kernel: FunctionId, usage: &Usage) -> Vec<Parameter> {
    let mut uses = Uses::default();
    usage.instructions(module).for_each(|instruction| uses.add(module, instruction));
    let formals = module[kernel].prototype.parameters;
    let describe = |index| {
        let variable = &module[VariableId(index)];
        let is_scalar = variable.dimensions.is_empty() && variable.lanes == 1;
        let could_point = is_scalar && variable.space == Space::Param && matches!(variable.ty, Type::U64 | Type::B64);
        let pointer = could_point.then(|| uses.as_pointer(declared(index), variable.pointer.is_some())).flatten();
        let (role, ty) = pointer.unwrap_or_else(|| (Role::Value, uses.refined(variable.ty, Some(declared(index)))));
        Parameter {
            name: text[variable.name.range()].into(),
            span: variable.name,
            declared: variable
                .dimensions
                .iter()
                .fold(format!("{}", variable.ty), |ty, extent| format!("{ty}[{extent}]")),
            bytes: variable.bytes() as u32,
            role,
            item: Item::of(ty),
        }
    };
    (formals.start..formals.end).map(describe).collect()
}
