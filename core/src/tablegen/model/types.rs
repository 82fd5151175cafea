//! Interned types, and how they relate.

use super::{ClassId, Records};
use alloc::{rc::Rc, vec::Vec};
use hashbrown::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(in crate::tablegen) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Unknown,
    Bit,
    Int,
    String,
    Dag,
    /// A record that has all these classes, which are sorted by name.
    Record(Rc<[ClassId]>),
    Bits(u32),
    List(Type),
}

impl Type {
    /// The type of `?`.
    pub const UNKNOWN: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    pub const ANY_RECORD: Self = Self(5);
    pub const INT_LIST: Self = Self(6);
    pub const STRING_LIST: Self = Self(7);
    pub const BIT_LIST: Self = Self(8);
}

pub struct Types {
    kinds: Vec<TypeKind>,
    known: HashMap<TypeKind, Type>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Self { kinds: Vec::new(), known: HashMap::new() };
        let lists = [Type::INT, Type::STRING, Type::BIT].map(List);
        for kind in [Unknown, Bit, Int, String, Dag, Record(Rc::default())].into_iter().chain(lists) {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    fn intern(&mut self, kind: TypeKind) -> Type {
        *self.known.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            Type(self.kinds.len() as u32 - 1)
        })
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.0 as usize]
    }

    pub fn bits(&mut self, width: u32) -> Type {
        self.intern(TypeKind::Bits(width))
    }

    pub fn list(&mut self, element: Type) -> Type {
        self.intern(TypeKind::List(element))
    }

    #[inline]
    pub fn width(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Bits(width) = *self.kind(ty) { Some(width) } else { None }
    }

    #[inline]
    pub fn element(&self, ty: Type) -> Option<Type> {
        if let TypeKind::List(element) = *self.kind(ty) { Some(element) } else { None }
    }

    #[inline]
    pub fn classes(&self, ty: Type) -> Option<&Rc<[ClassId]>> {
        if let TypeKind::Record(classes) = self.kind(ty) { Some(classes) } else { None }
    }

    /// Takes off the `list<...>` that both types have, and counts them.
    #[inline]
    fn peel(&self, mut first: Type, mut second: Type) -> (Type, Type, u32) {
        let mut lists = 0;
        while let (Some(inner_first), Some(inner_second)) = (self.element(first), self.element(second)) {
            (first, second, lists) = (inner_first, inner_second, lists + 1);
        }
        (first, second, lists)
    }
}

impl Records {
    pub(in crate::tablegen) fn record_type(&mut self, classes: &[ClassId]) -> Type {
        let mut sorted = classes.to_vec();
        sorted.sort_by_key(|&class| self.symbols.bytes(self.class(class).name));
        self.types.intern(TypeKind::Record(sorted.into()))
    }

    /// Whether a value of type `from` is one of type `to` as it stands.
    #[inline]
    pub(in crate::tablegen) fn is_a(&self, from: Type, to: Type) -> bool {
        from == to || self.is_subtype(from, to)
    }

    fn is_subtype(&self, from: Type, to: Type) -> bool {
        let (from, to, _) = self.types.peel(from, to);
        let (Some(held), Some(wanted)) = (self.types.classes(from), self.types.classes(to)) else { return false };
        wanted.iter().all(|&class| self.any_derives(held, class))
    }

    fn any_derives(&self, classes: &[ClassId], base: ClassId) -> bool {
        classes.iter().any(|&class| class == base || self.superclasses(self.class(class).body.lineage).contains(&base))
    }

    /// Whether some values of type `from` can be made into values of type `to`.
    pub(in crate::tablegen) fn converts(&self, from: Type, to: Type) -> bool {
        use TypeKind::{Bit, Bits, Int};
        let (inner_from, inner_to, _) = self.types.peel(from, to);
        match (self.types.kind(inner_from), self.types.kind(inner_to)) {
            (Bit | Bits(_), Int) | (Int, Bit | Bits(_)) | (Bit, Bits(1)) | (Bits(1), Bit) => true,
            _ => self.is_a(inner_from, inner_to),
        }
    }

    /// The type that holds values of both types.
    pub(in crate::tablegen) fn common_type(&mut self, first: Type, second: Type) -> Option<Type> {
        if first == second {
            return Some(first);
        }
        if self.types.classes(first).is_none() {
            if self.converts(first, second) {
                return Some(second);
            } else if self.converts(second, first) {
                return Some(first);
            }
        }
        let (first, second, lists) = self.types.peel(first, second);
        let (mut pending, others) = (self.types.classes(first)?.to_vec(), self.types.classes(second)?);
        let mut shared = Vec::new();
        while let Some(class) = pending.pop() {
            match self.any_derives(others, class) {
                true => shared.push(class),
                false => pending.extend(self.parents(self.class(class).body.lineage)),
            }
        }
        let record = self.record_type(&shared);
        Some((0..lists).fold(record, |element, _| self.types.list(element)))
    }
}
