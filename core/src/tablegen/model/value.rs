//! Values as 32-bit handles. Small ones are the handle itself; the rest are nodes, of which equal ones are one.

use super::{DefId, Records, Symbol, Type, spread};
use crate::tablegen::{
    limits::{Limit, MAX_BITS, MAX_ELEMENTS, MAX_VALUE_PARTS},
    operators::Op,
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashTable};

/// Three bits of tag above a payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(u32);

const PAYLOAD_BITS: u32 = 29;
const SMALL_INT: u32 = 1;
const WIDE_INT: u32 = 2;
const STRING: u32 = 3;
const CODE: u32 = 4;
const DEF: u32 = 5;
const SETTLED_NODE: u32 = 6;
const OPEN_NODE: u32 = 7;

/// Nothing in the node waits for a value.
const CONCRETE: u8 = 1;
/// The node can serve as a parameter's default, which a value with a `?` in it cannot.
const COMPLETE: u8 = 2;

/// What a node is, and so what its parts and its detail mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Not a node: `?`, a bit, an integer, a string or a def.
    Atom,
    /// The bits, lowest first.
    Bits,
    List,
    /// Each argument and its name or `?`; last come the operator and its name.
    Dag,
    /// A field, parameter or loop variable; the detail is its name.
    Variable,
    /// The name of an anonymous record, which may yet be changed; the detail is its text.
    AnonymousName,
    /// One bit of the part; the detail is its index.
    BitOf,
    /// A field of the part; the detail is its name.
    Member,
    /// `Class<arguments>`, as a key (an index or a name) and a value for each; the detail is the class.
    Instance,
    /// An operator that cannot be worked out yet; the detail is the type that `!isa` and its kin ask about.
    Call(Op),
}

/// A summary of what could change a value: a substitution leaves alone whatever it shares no bit with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u32);

impl Needs {
    pub const NOTHING: Self = Self(0);
    /// Any substitution, even an empty one.
    pub const ANY_PASS: Self = Self(1);
    /// The last pass over a record, when all names can be looked up.
    pub const LAST_PASS: Self = Self(2);
    pub const ANY_VARIABLE: Self = Self(!3);

    /// The parameters of one class, which are bound together, share a bit. Other names use other bits.
    pub fn variable(name: &[u8]) -> Self {
        let owner = name.split(|&byte| byte == b':').next().unwrap_or(name);
        let hash = owner.iter().fold(0u32, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into())) % 15;
        Self(if owner.len() < name.len() { 1 << (17 + hash) } else { 1 << (2 + hash) })
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    flags: u8,
    height: u16,
    pub ty: Type,
    pub detail: u32,
    pub needs: Needs,
    /// A number that the evaluator keeps here, which is 0 at first.
    pub note: u32,
    /// Its size when written out.
    weight: u32,
    start: u32,
    len: u32,
}

#[derive(Default)]
pub struct Values {
    nodes: Vec<Node>,
    parts: Vec<Value>,
    table: HashTable<(u32, Value)>,
    pub max_height: u16,
    wide_ints: Vec<i64>,
    wide_int_handles: HashMap<i64, Value>,
}

impl Value {
    pub const UNSET: Self = Self(0);
    pub const ZERO_BIT: Self = Self(1);
    pub const ONE_BIT: Self = Self(2);

    #[inline]
    const fn tagged(tag: u32, payload: u32) -> Self {
        Self(tag << PAYLOAD_BITS | payload)
    }

    #[inline]
    const fn tag(self) -> u32 {
        self.0 >> PAYLOAD_BITS
    }

    #[inline]
    const fn payload(self) -> u32 {
        self.0 & ((1 << PAYLOAD_BITS) - 1)
    }

    #[inline]
    pub const fn bit(is_set: bool) -> Self {
        Self(1 + is_set as u32)
    }

    /// An integer below 2^28.
    #[inline]
    pub const fn small(value: u32) -> Self {
        Self::tagged(SMALL_INT, value)
    }

    #[inline]
    pub const fn string(text: Symbol) -> Self {
        Self::tagged(STRING, text.0)
    }

    /// A string, which prints as `[{...}]` if it is code.
    #[inline]
    pub const fn text(text: Symbol, is_code: bool) -> Self {
        Self::tagged(if is_code { CODE } else { STRING }, text.0)
    }

    #[inline]
    pub const fn def(def: DefId) -> Self {
        Self::tagged(DEF, def.0)
    }

    #[inline]
    pub fn as_bit(self) -> Option<bool> {
        (self == Self::ZERO_BIT || self == Self::ONE_BIT).then_some(self == Self::ONE_BIT)
    }

    #[inline]
    pub fn as_text(self) -> Option<Symbol> {
        matches!(self.tag(), STRING | CODE).then(|| Symbol(self.payload()))
    }

    #[inline]
    pub fn is_code(self) -> bool {
        self.tag() == CODE
    }

    #[inline]
    pub fn as_def(self) -> Option<DefId> {
        (self.tag() == DEF).then(|| DefId(self.payload()))
    }

    #[inline]
    pub fn is_node(self) -> bool {
        self.tag() >= SETTLED_NODE
    }

    /// Whether some substitution could change it.
    #[inline]
    pub fn is_open(self) -> bool {
        self.tag() == OPEN_NODE
    }
}

impl Node {
    /// The detail of a variable, an anonymous name or a member.
    #[inline]
    pub fn name(&self) -> Symbol {
        Symbol(self.detail)
    }

    /// Where its parts are, for [`Values::part`].
    #[inline]
    pub fn places(&self) -> core::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl Values {
    #[inline]
    pub fn int(&mut self, value: i64) -> Value {
        match (-(1 << (PAYLOAD_BITS - 1))..1 << (PAYLOAD_BITS - 1)).contains(&value) {
            true => Value::small(Value(value as u32).payload()),
            false => self.wide_int(value),
        }
    }

    fn wide_int(&mut self, value: i64) -> Value {
        *self.wide_int_handles.entry(value).or_insert_with(|| {
            self.wide_ints.push(value);
            Value::tagged(WIDE_INT, self.wide_ints.len() as u32 - 1)
        })
    }

    /// The value of an `int`, but not of a bit or bits.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        match value.tag() {
            SMALL_INT => Some(((value.0 << (32 - PAYLOAD_BITS)) as i32 >> (32 - PAYLOAD_BITS)).into()),
            WIDE_INT => Some(self.wide_ints[value.payload() as usize]),
            _ => None,
        }
    }

    /// The number that an `int`, a bit or known bits stand for. Past 64, bits wrap around as they do in LLVM.
    #[inline]
    pub fn as_number(&self, value: Value) -> Option<i64> {
        if !value.is_node() {
            return self.as_int(value).or(value.as_bit().map(i64::from));
        }
        let mut bits = self.parts_if(Kind::Bits, value)?.iter().zip(0..);
        bits.try_fold(0, |number, (bit, index)| Some(number | i64::from(bit.as_bit()?).wrapping_shl(index)))
    }

    /// The node of a value that is one.
    #[inline]
    pub fn node(&self, value: Value) -> &Node {
        &self.nodes[value.payload() as usize]
    }

    pub fn set_note(&mut self, node: Value, note: u32) {
        self.nodes[node.payload() as usize].note = note;
    }

    #[inline]
    pub fn kind(&self, value: Value) -> Kind {
        if value.is_node() { self.node(value).kind } else { Kind::Atom }
    }

    #[inline]
    pub fn part(&self, place: usize) -> Value {
        self.parts[place]
    }

    #[inline]
    pub fn parts(&self, value: Value) -> &[Value] {
        if value.is_node() { &self.parts[self.node(value).places()] } else { &[] }
    }

    #[inline]
    pub fn parts_if(&self, kind: Kind, value: Value) -> Option<&[Value]> {
        (self.kind(value) == kind).then(|| self.parts(value))
    }

    #[inline]
    pub fn as_list(&self, value: Value) -> Option<&[Value]> {
        self.parts_if(Kind::List, value)
    }

    /// A dag's operator with its name, and its arguments with theirs.
    pub fn as_dag(&self, value: Value) -> Option<(&[Value; 2], &[[Value; 2]])> {
        self.parts_if(Kind::Dag, value)?.as_chunks().0.split_last()
    }

    pub fn as_variable(&self, value: Value) -> Option<Symbol> {
        (self.kind(value) == Kind::Variable).then(|| self.node(value).name())
    }

    /// The variable and the index in `variable{index}`.
    pub fn as_bit_of_variable(&self, value: Value) -> Option<(Symbol, u32)> {
        Some((self.as_variable(self.parts_if(Kind::BitOf, value)?[0])?, self.node(value).detail))
    }

    #[inline]
    pub fn needs(&self, value: Value) -> Needs {
        if value.is_open() { self.node(value).needs } else { Needs::NOTHING }
    }

    /// Whether a variable of the same name as this one occurs in a value.
    pub fn holds(&self, value: Value, variable: Value) -> bool {
        self.needs(value).meets(self.needs(variable))
            && (self.as_variable(value) == self.as_variable(variable)
                || self.parts(value).iter().any(|&part| self.holds(part, variable)))
    }

    #[inline]
    pub fn is_concrete(&self, value: Value) -> bool {
        !value.is_node() || self.node(value).flags & CONCRETE != 0
    }

    pub fn is_complete(&self, value: Value) -> bool {
        if value.is_node() { self.node(value).flags & COMPLETE != 0 } else { value != Value::UNSET }
    }

    pub fn memory(&self) -> usize {
        self.nodes.len() * (size_of::<Node>() + 16) + size_of_val(&self.parts[..]) + self.wide_ints.len() * 32
    }
}

#[inline]
fn hash(kind: Kind, ty: Type, detail: u32, parts: &[Value]) -> u32 {
    let mix = |hash: u64, low: u32, high: u32| {
        (hash.rotate_left(26) ^ (u64::from(low) | u64::from(high) << 32)).wrapping_mul(0xf135_7aea_2e62_a9c5)
    };
    let op = if let Kind::Call(op) = kind { op as u32 + 1 } else { 0 };
    let (pairs, rest) = parts.as_chunks();
    let hash = pairs.iter().fold(mix(0, ty.0 ^ op << 24, detail), |hash, [low, high]| mix(hash, low.0, high.0));
    (mix(hash, rest.first().map_or(0, |last| last.0), parts.len() as u32) >> 32) as u32
}

impl Records {
    #[inline]
    pub(in crate::tablegen) fn type_of(&self, value: Value) -> Type {
        match value.tag() {
            SMALL_INT | WIDE_INT => Type::INT,
            STRING | CODE => Type::STRING,
            DEF => self.def(DefId(value.payload())).ty,
            SETTLED_NODE | OPEN_NODE => self.values.node(value).ty,
            _ if value == Value::UNSET => Type::UNKNOWN,
            _ => Type::BIT,
        }
    }

    /// The one node with these contents.
    pub(in crate::tablegen) fn node(
        &mut self,
        kind: Kind,
        ty: Type,
        detail: u32,
        parts: &[Value],
    ) -> Result<Value, Limit> {
        self.steps += parts.len() as u64;
        let hash = hash(kind, ty, detail, parts);
        let Values { nodes, parts: all_parts, table, .. } = &self.values;
        let is_same = |&(other, value): &(u32, Value)| {
            other == hash && {
                let node = &nodes[value.payload() as usize];
                node.kind == kind && node.ty == ty && node.detail == detail && all_parts[node.places()] == *parts
            }
        };
        if let Some(&(_, value)) = table.find(spread(hash), is_same) {
            return Ok(value);
        }
        let node = self.summarise(kind, ty, detail, parts)?;
        let tag = if node.needs == Needs::NOTHING { SETTLED_NODE } else { OPEN_NODE };
        let value = Value::tagged(tag, self.values.nodes.len() as u32);
        self.steps += 8;
        self.values.nodes.push(node);
        self.values.parts.extend_from_slice(parts);
        self.values.table.insert_unique(spread(hash), (hash, value), |entry| spread(entry.0));
        Ok(value)
    }

    fn summarise(&self, kind: Kind, ty: Type, detail: u32, parts: &[Value]) -> Result<Node, Limit> {
        let (start, len) = (self.values.parts.len() as u32, parts.len() as u32);
        let (flags, needs) = (CONCRETE | COMPLETE, Needs::NOTHING);
        let weight_of = |text: Symbol| self.symbols.bytes(text).len() as u32 / 8;
        let is_named = matches!(kind, Kind::Variable | Kind::Member);
        let weight = len + if is_named { weight_of(Symbol(detail)) } else { 0 };
        let mut node = Node { kind, flags, height: 0, ty, detail, needs, note: 0, weight, start, len };
        for &part in parts {
            if part.is_node() {
                let inner = self.values.node(part);
                node.flags &= inner.flags;
                node.height = node.height.max(inner.height + 1);
                node.weight = node.weight.saturating_add(inner.weight);
                node.needs = node.needs.and(inner.needs);
                if kind == Kind::Bits && matches!(inner.kind, Kind::Call(Op::Cond | Op::Foldl)) {
                    // The next pass turns such a bit into `bit{0}`.
                    node.needs = node.needs.and(Needs::ANY_PASS);
                }
            } else if let Some(text) = part.as_text().or(part.as_def().map(|def| self.def(def).name)) {
                node.weight = node.weight.saturating_add(weight_of(text));
            } else if part == Value::UNSET {
                node.flags &= !COMPLETE;
            }
        }
        node.needs = node.needs.and(match kind {
            Kind::Variable => Needs::variable(self.symbols.bytes(node.name())),
            Kind::AnonymousName => Needs::variable(self.symbols.bytes(node.name())).and(Needs::LAST_PASS),
            Kind::Call(Op::Cast | Op::Exists | Op::Instances) => Needs::LAST_PASS,
            Kind::Call(op) if op.is_decided_by(self.values.as_number(parts[0])) => Needs::ANY_PASS,
            _ => Needs::NOTHING,
        });
        node.flags = match kind {
            Kind::Bits | Kind::List | Kind::Call(Op::Cond) => node.flags,
            Kind::Dag => node.flags | COMPLETE,
            Kind::Call(Op::Foldl | Op::Isa | Op::Exists | Op::Instances) => 0,
            Kind::Call(_) if parts.len() == 3 => node.flags & COMPLETE,
            _ => COMPLETE,
        };
        Limit::Elements.require(parts.len() <= MAX_ELEMENTS)?;
        Limit::ValueHeight.require(node.height < self.values.max_height)?;
        Limit::ValueParts.require(node.weight <= MAX_VALUE_PARTS)?;
        Ok(node)
    }

    pub(in crate::tablegen) fn named_node(
        &mut self,
        kind: Kind,
        ty: Type,
        name: Symbol,
        parts: &[Value],
    ) -> Result<Value, Limit> {
        self.node(kind, ty, name.0, parts)
    }

    pub(in crate::tablegen) fn variable(&mut self, name: Symbol, ty: Type) -> Result<Value, Limit> {
        self.named_node(Kind::Variable, ty, name, &[])
    }

    pub(in crate::tablegen) fn list(&mut self, element: Type, elements: &[Value]) -> Result<Value, Limit> {
        let ty = self.types.list(element);
        self.node(Kind::List, ty, 0, elements)
    }

    pub(in crate::tablegen) fn bits(&mut self, bits: &[Value]) -> Result<Value, Limit> {
        Limit::Bits.require(bits.len() <= MAX_BITS as usize)?;
        let ty = self.types.bits(bits.len() as u32);
        self.node(Kind::Bits, ty, 0, bits)
    }
}

impl Op {
    /// Whether a first operand of this value leaves no need to look at the second.
    #[inline]
    pub fn is_decided_by(self, first: Option<i64>) -> bool {
        matches!((self, first), (Self::And, Some(0)) | (Self::Or, Some(-1)))
    }
}
