//! Making a value into one of another type.

use super::{Kind, Records, Type, TypeKind, Value};
use crate::tablegen::{limits::Limit, operators::Op};
use alloc::vec::Vec;

/// Whether the bits hold the number, read as signed or as unsigned.
fn fits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1)
}

impl Records {
    /// The value as one of type `to`, if that can be done now.
    pub(in crate::tablegen) fn convert(&mut self, value: Value, to: Type) -> Result<Option<Value>, Limit> {
        let from = self.type_of(value);
        if value == Value::UNSET || from == to {
            return Ok(Some(value));
        }
        let int = self.values.as_int(value);
        Ok(match (self.values.kind(value), self.types.kind(to)) {
            (_, TypeKind::Int) => self.values.as_number(value).map(|number| self.values.int(number)),
            (_, TypeKind::Bits(1)) if from == Type::BIT => Some(self.bits(&[value])?),
            (Kind::Atom, TypeKind::Bit) => int.filter(|int| matches!(int, 0 | 1)).map(|int| Value::bit(int == 1)),
            (Kind::Atom, &TypeKind::Bits(width)) => match int.filter(|&int| fits(int, width)) {
                Some(int) => Some(self.bits_from(to, width, |_, at| Ok(Value::bit(at < 64 && int >> at & 1 == 1)))?),
                None => None,
            },
            (Kind::Bits, TypeKind::Bit) => <[Value; 1]>::try_from(self.values.parts(value)).ok().map(|[bit]| bit),
            (Kind::List, &TypeKind::List(element)) => return self.convert_elements(value, element),
            _ => self.is_a(from, to).then_some(value),
        })
    }

    /// A list whose elements all stay as they are keeps its type too.
    fn convert_elements(&mut self, list: Value, to: Type) -> Result<Option<Value>, Limit> {
        let mut elements = self.values.parts(list).to_vec();
        for element in &mut elements {
            let Some(converted) = self.convert(*element, to)? else { return Ok(None) };
            *element = converted;
        }
        if elements == self.values.parts(list) { Ok(Some(list)) } else { self.list(to, &elements).map(Some) }
    }

    /// The value as one of type `to`, or a `!cast` that may make it so later.
    #[inline]
    pub(in crate::tablegen) fn cast(&mut self, value: Value, to: Type) -> Result<Option<Value>, Limit> {
        let from = self.type_of(value);
        if self.is_a(from, to) {
            return Ok(Some(value));
        }
        match self.convert(value, to)? {
            None if self.converts(from, to) => self.node(Kind::Call(Op::Cast), to, 0, &[value]).map(Some),
            converted => Ok(converted),
        }
    }

    /// The value as a field of type `to` holds it: bits are spelled out one by one, so that `let` can set some.
    #[inline]
    pub(in crate::tablegen) fn store(&mut self, value: Value, to: Type) -> Result<Option<Value>, Limit> {
        match (self.cast(value, to)?, self.types.width(to)) {
            (Some(value), Some(width)) if self.values.kind(value) != Kind::Bits => {
                self.bits_from(to, width, |records, index| records.bit_of(value, index)).map(Some)
            }
            (cast, _) => Ok(cast),
        }
    }

    #[inline]
    fn bits_from(
        &mut self,
        ty: Type,
        width: u32,
        mut bit: impl FnMut(&mut Self, u32) -> Result<Value, Limit>,
    ) -> Result<Value, Limit> {
        let mut bits = Vec::with_capacity(width as usize);
        for index in 0..width {
            bits.push(bit(self, index)?);
        }
        self.node(Kind::Bits, ty, 0, &bits)
    }

    #[inline]
    pub(in crate::tablegen) fn bit_of(&mut self, value: Value, index: u32) -> Result<Value, Limit> {
        if !value.is_node() {
            return Ok(self.values.as_int(value).map_or(value, |int| Value::bit(int.wrapping_shr(index) & 1 == 1)));
        }
        let node = self.values.node(value);
        match node.kind {
            Kind::Bits if let Some(&bit) = self.values.parts(value).get(index as usize) => Ok(bit),
            Kind::Call(Op::Cond | Op::Foldl) => self.node(Kind::BitOf, Type::BIT, index, &[value]),
            _ if node.ty == Type::BIT => Ok(value),
            _ => self.node(Kind::BitOf, Type::BIT, index, &[value]),
        }
    }
}
