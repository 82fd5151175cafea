//! Reading and writing operands.

use super::{
    Lowering,
    instruction::{Instr, Lowered, is_signed, refuse, unpacked},
    word::Word,
};
use crate::{
    kernel::{self as ir, Format, Reg, Value},
    ptx::{
        Class, Type, abridged,
        run::layout::{constant_bits, function_address},
        syntax::{Name, Operand, OperandKind, Prefix, Selector, Symbol},
    },
};
use alloc::{format, string::String, vec, vec::Vec};
use core::fmt::Write;

/// The type of the IR registers that hold a PTX type.
pub fn container(ty: Type) -> ir::Type {
    match ty.bits() {
        _ if ty == Type::Pred => ir::Type::Bool,
        ..=32 => ir::Type::B32,
        _ => ir::Type::B64,
    }
}

/// A `.b128` is handled as a vector of two `.b64`.
pub fn without_b128(ty: Type, count: usize) -> (Type, usize) {
    if ty == Type::B128 { (Type::B64, count * 2) } else { (ty, count) }
}

impl<'a> Lowering<'a> {
    pub(super) fn bad_operand<T>(&self, operand: Operand) -> Lowered<T> {
        refuse(
            operand.span,
            format_args!("an instruction with the operand `{}`", abridged(&self.text[operand.span.range()])),
        )
    }

    /// The type of each lane of a register, and how many it has.
    fn shape(&self, symbol: Symbol) -> (Type, usize) {
        let variable = &self.module[symbol.variable];
        without_b128(variable.ty, variable.lanes.into())
    }

    /// The IR register for a scalar register or one lane of a vector, with the type that it was declared with.
    fn register(&mut self, operand: Operand, symbol: Symbol, selector: Selector) -> Lowered<(Reg, Type)> {
        let variable = &self.module[symbol.variable];
        let (ty, lanes) = self.shape(symbol);
        let lane = match selector {
            _ if variable.owner.is_none() || !variable.dimensions.is_empty() => return self.bad_operand(operand),
            Selector::Component(lane) => lane,
            _ if lanes == 1 => 0,
            _ => return self.bad_operand(operand),
        };
        let reg = self.frame.registers.entry((symbol, lane.into())).or_insert_with(|| {
            let mut name = String::from(&self.text[variable.name.range()]);
            if variable.count.is_some() {
                let _ = write!(name, "{}", symbol.index);
            }
            if lanes > 1 {
                name = format!("{name}.{}", ["x", "y", "z", "w"][usize::from(lane % 4)]);
            }
            let format = match ty {
                Type::F32 | Type::F64 => Format::Float,
                Type::S32 | Type::S64 => Format::Signed,
                _ if ty.class() == Class::Unsigned => Format::Unsigned,
                _ => Format::Bits,
            };
            self.code.with(|b| b.variable(name, container(ty), format))
        });
        Ok((*reg, ty))
    }

    /// The value of a name at the size that it was declared with.
    pub(super) fn value_of(&mut self, operand: Operand, name: Name, selector: Selector) -> Lowered<(Word<'a>, u32)> {
        let word = match name {
            Name::Register(symbol) => {
                let (reg, ty) = self.register(operand, symbol, selector)?;
                return Ok((self.code.word(reg), ty.bits()));
            }
            Name::Special(special) => self.special(operand, special, selector)?,
            Name::Variable(symbol) => self.address_of(operand, symbol)?,
            Name::Function(id) => self.code.word(function_address(self.module, id)),
            Name::Label(_) | Name::Unknown => return self.bad_operand(operand),
        };
        Ok((word, word.bits()))
    }

    /// A scalar as a type. One of fewer than 32 bits comes filled up with its sign, if it is a signed integer.
    pub(super) fn read(&mut self, operand: Operand, ty: Type) -> Lowered<Word<'a>> {
        let (word, bits) = match operand.kind {
            OperandKind::Constant(constant) => {
                (self.code.word(Value::constant(container(ty), constant_bits(constant, ty))), 64)
            }
            OperandKind::Name { name, prefix, selector } => {
                let (word, bits) = self.value_of(operand, name, selector)?;
                match prefix {
                    Prefix::None => (word, bits),
                    Prefix::Not if word.ty() == ir::Type::Bool => (!word, bits),
                    _ => return self.bad_operand(operand),
                }
            }
            OperandKind::Offset(name, offset) if ty.class() != Class::Float => {
                let word = self.value_of(operand, name, Selector::None)?.0;
                (word + word.like(offset as u64), 64)
            }
            OperandKind::Element(name, _) => {
                let start = self.value_of(operand, name, Selector::None)?.0;
                (start + self.element_offset(operand)?.resize(start.bits(), true), 64)
            }
            _ => return self.bad_operand(operand),
        };
        if (ty == Type::Pred) != (word.ty() == ir::Type::Bool) {
            return self.bad_operand(operand);
        }
        let signed = ty.class() == Class::Signed;
        let word = word.resize(ty.bits(), signed);
        Ok(if ty != Type::Pred && (signed || bits > ty.bits()) { word.part(0, ty.bits(), signed) } else { word })
    }

    /// Writes the low bits of a value. A register that is wider than `ty` is filled up with the sign or zeros.
    pub(super) fn write(&mut self, operand: Operand, ty: Type, value: Word<'a>) -> Lowered {
        let (reg, declared) = match operand.kind {
            OperandKind::Name { name: Name::Register(symbol), selector, .. } => {
                self.register(operand, symbol, selector)?
            }
            OperandKind::Sink => return Ok(()),
            _ => return self.bad_operand(operand),
        };
        if (declared == Type::Pred) != (value.ty() == ir::Type::Bool) {
            return self.bad_operand(operand);
        }
        let signed = ty.class() == Class::Signed;
        let value = match declared.bits() {
            _ if declared == Type::Pred => value,
            bits if bits > ty.bits() => value.part(0, ty.bits(), signed).resize(bits, signed).part(0, bits, false),
            bits => value.resize(bits, signed).part(0, bits, false),
        };
        self.code.set(reg, value);
        Ok(())
    }

    /// The scalars of `{a, b}`, of `a|b` or of a vector register; else the operand alone.
    pub(super) fn scalars(&self, operand: Operand) -> Vec<Operand> {
        let lanes = match operand.kind {
            OperandKind::Vector(run) | OperandKind::Pair(run) => return self.module[run].to_vec(),
            OperandKind::Name { name: Name::Register(symbol), selector: Selector::None, .. } => self.shape(symbol).1,
            OperandKind::Name { name: Name::Special(special), selector: Selector::None, .. } => special.lanes().into(),
            _ => 1,
        };
        let OperandKind::Name { name, prefix, .. } = operand.kind else { return vec![operand] };
        let lane = |lane| OperandKind::Name { name, prefix, selector: Selector::Component(lane as u8) };
        (0..lanes).map(|index| if lanes == 1 { operand } else { Operand { kind: lane(index), ..operand } }).collect()
    }

    /// How many of an operand's scalars make up each of `count` values, and their type.
    fn split(&self, operand: Operand, scalars: usize, ty: Type, count: usize) -> Lowered<(usize, Type)> {
        let each = scalars / count;
        let part = if each > 1 { Type::of(Class::Bits, ty.bits() / each as u32) } else { Some(ty) };
        part.filter(|_| each * count == scalars).map_or_else(|| self.bad_operand(operand), |part| Ok((each, part)))
    }

    /// Reads `count` values. If the operand has more scalars than that, they are packed.
    pub(super) fn read_vector(&mut self, operand: Operand, ty: Type, count: usize) -> Lowered<Vec<Word<'a>>> {
        let scalars = self.scalars(operand);
        let (each, part) = self.split(operand, scalars.len(), ty, count)?;
        let parts: Vec<_> = scalars.into_iter().map(|scalar| self.read(scalar, part)).collect::<Lowered<_>>()?;
        Ok(parts.chunks(each).map(|parts| Word::join(parts, part.bits())).collect())
    }

    /// Writes values, which are unpacked if the operand has more scalars than that.
    pub(super) fn write_vector(&mut self, operand: Operand, ty: Type, values: &[Word<'a>]) -> Lowered {
        let scalars = self.scalars(operand);
        let (each, part) = self.split(operand, scalars.len(), ty, values.len())?;
        // A source may be one of the destinations.
        let values: Vec<_> =
            values.iter().map(|&value| if scalars.len() > 1 { value.snapshot() } else { value }).collect();
        for (index, scalar) in scalars.into_iter().enumerate() {
            let value = values[index / each];
            self.write(
                scalar,
                part,
                if each == 1 { value } else { value.part((index % each) as u32, part.bits(), false) },
            )?;
        }
        Ok(())
    }

    pub(super) fn source(&mut self, i: &Instr, index: usize, ty: Type) -> Lowered<Word<'a>> {
        self.read(i.operand(index)?, ty)
    }

    /// The `N` operands after the destination.
    pub(super) fn sources<const N: usize>(&mut self, i: &Instr, ty: Type) -> Lowered<[Word<'a>; N]> {
        let mut words = [self.code.word(0); N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.source(i, index + 1, ty)?;
        }
        Ok(words)
    }

    pub(super) fn result(&mut self, i: &Instr, ty: Type, value: Word<'a>) -> Lowered {
        self.write(i.operand(0)?, ty, value)
    }

    /// Writes `d`, and `p` if the destination is `d|p`.
    pub(super) fn result_pair(&mut self, i: &Instr, ty: Type, value: Word<'a>, predicate: Word<'a>) -> Lowered {
        let results = [(ty, value.snapshot()), (Type::Pred, predicate.snapshot())];
        let destinations = self.scalars(i.operand(0)?);
        destinations.into_iter().zip(results).try_for_each(|(operand, (ty, value))| self.write(operand, ty, value))
    }

    pub(super) fn mov(&mut self, i: &mut Instr) -> Lowered {
        let (ty, count) = without_b128(i.ty()?, i.vector_length());
        let values = self.read_vector(i.operand(1)?, ty, count)?;
        self.write_vector(i.operand(0)?, ty, &values)
    }
}

/// Applies `compute` to each value of a packed type, or to the one value of any other.
pub fn elementwise<'a>(ty: Type, sources: &[Word<'a>], mut compute: impl FnMut(&[Word<'a>]) -> Word<'a>) -> Word<'a> {
    let (element, count) = unpacked(ty);
    if count == 1 {
        return compute(sources);
    }
    let parts = |index| sources.iter().map(move |source| source.part(index, element.bits(), is_signed(element)));
    let results: Vec<_> = (0..count).map(|index| compute(&parts(index).collect::<Vec<_>>())).collect();
    Word::join(&results, element.bits())
}
