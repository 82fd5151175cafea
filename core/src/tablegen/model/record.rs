//! Records. What many of them have in common, the list of fields and the list of classes, is kept once.

use super::{Records, Symbol, Trail, Type, Value};
use crate::tablegen::{
    limits::{Limit, MAX_SUPERCLASSES},
    sources::Site,
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefId(pub u32);

/// A list of fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShapeId(pub u32);

/// A list of parent classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lineage(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Symbol,
    pub ty: Type,
    /// Whether it was declared with `field`, which lets it stay unresolved.
    pub may_stay_open: bool,
    pub site: Site,
}

#[derive(Clone, Default)]
pub struct Shape {
    pub fields: Vec<Field>,
    slots: HashMap<Symbol, u32>,
    /// Whether a second record may be using it, so that it must be copied to grow.
    is_shared: bool,
}

pub struct Shapes {
    all: Vec<Shape>,
    merged: HashMap<(ShapeId, ShapeId), ShapeId>,
    field_count: usize,
}

struct Ancestry {
    parents: Vec<ClassId>,
    /// Each parent after its own superclasses. A class that is reached twice is there twice.
    superclasses: Vec<ClassId>,
    ty: Type,
}

pub struct Lineages {
    all: Vec<Ancestry>,
    extended: HashMap<(Lineage, ClassId), Lineage>,
    class_count: usize,
}

/// What earlier errors did to a record, so that their consequences are not reported as well.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    #[default]
    Sound,
    /// Values may be missing.
    Faulty,
    /// Fields may be missing too.
    Partial,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub struct Check {
    pub condition: Option<Value>,
    pub message: Value,
    pub site: Site,
}

/// A record that may still hold variables: a class, or a def in a multiclass, in a loop or under way.
#[derive(Clone, Default)]
pub struct Draft {
    pub name: Value,
    pub shape: ShapeId,
    pub values: Vec<Value>,
    pub lineage: Lineage,
    pub checks: Vec<Check>,
    pub trail: Trail,
    pub is_anonymous: bool,
    pub health: Health,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    /// The name as written.
    pub name: Symbol,
    /// What stands for it in values, under a name that includes its owner's.
    pub variable: Value,
    pub default: Value,
    pub site: Site,
}

pub struct Class {
    pub name: Symbol,
    pub site: Site,
    /// From `class` to the last parameter.
    pub heading: Site,
    pub ty: Type,
    pub parameters: Vec<Parameter>,
    /// What stands for `NAME`.
    pub name_variable: Value,
    pub body: Draft,
}

#[derive(Clone, Copy)]
pub struct Def {
    pub name: Symbol,
    pub ty: Type,
    pub shape: ShapeId,
    pub lineage: Lineage,
    /// Where its values start in [`Records::field_values`].
    pub start: u32,
    pub trail: Trail,
    pub is_anonymous: bool,
    pub health: Health,
}

impl Shape {
    #[inline]
    pub fn slot(&self, name: Symbol) -> Option<usize> {
        self.slots.get(&name).map(|&slot| slot as usize)
    }

    pub fn field(&self, name: Symbol) -> Option<Field> {
        self.slot(name).map(|slot| self.fields[slot])
    }
}

impl Default for Shapes {
    fn default() -> Self {
        Self { all: vec![Shape { is_shared: true, ..Shape::default() }], merged: HashMap::new(), field_count: 0 }
    }
}

impl core::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.all[id.0 as usize]
    }
}

impl Shapes {
    pub fn share(&mut self, id: ShapeId) -> ShapeId {
        self.all[id.0 as usize].is_shared = true;
        id
    }

    pub fn with_field(&mut self, mut id: ShapeId, field: Field) -> ShapeId {
        if self[id].is_shared {
            self.field_count += self[id].fields.len();
            self.all.push(Shape { is_shared: false, ..self[id].clone() });
            id = ShapeId(self.all.len() as u32 - 1);
        }
        let shape = &mut self.all[id.0 as usize];
        shape.slots.insert(field.name, shape.fields.len() as u32);
        shape.fields.push(field);
        self.field_count += 1;
        id
    }

    /// The fields of `first`, and then those that only `second` has.
    pub fn merge(&mut self, first: ShapeId, second: ShapeId) -> ShapeId {
        let key = (self.share(first), self.share(second));
        if let Some(&merged) = self.merged.get(&key) {
            return merged;
        }
        let mut merged = first;
        for slot in 0..self[second].fields.len() {
            let field = self[second].fields[slot];
            if self[first].slot(field.name).is_none() {
                merged = self.with_field(merged, field);
            }
        }
        self.merged.insert(key, merged);
        self.share(merged)
    }

    pub fn memory(&self) -> usize {
        self.field_count * (size_of::<Field>() + 16)
    }
}

impl Default for Lineages {
    fn default() -> Self {
        let none = Ancestry { parents: Vec::new(), superclasses: Vec::new(), ty: Type::ANY_RECORD };
        Self { all: vec![none], extended: HashMap::new(), class_count: 0 }
    }
}

impl Lineages {
    pub fn memory(&self) -> usize {
        self.class_count * 3 * size_of::<ClassId>()
    }
}

impl Records {
    #[inline]
    pub(in crate::tablegen) fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    #[inline]
    pub(in crate::tablegen) fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    pub(in crate::tablegen) fn values_of(&self, def: &Def) -> &[Value] {
        &self.field_values[def.start as usize..][..self.shapes[def.shape].fields.len()]
    }

    #[inline]
    pub(in crate::tablegen) fn field_of(&self, def: DefId, name: Symbol) -> Option<(Field, Value)> {
        let def = self.def(def);
        let shape = &self.shapes[def.shape];
        shape.slot(name).map(|slot| (shape.fields[slot], self.field_values[def.start as usize + slot]))
    }

    pub(in crate::tablegen) fn parents(&self, lineage: Lineage) -> &[ClassId] {
        &self.lineages.all[lineage.0 as usize].parents
    }

    #[inline]
    pub(in crate::tablegen) fn superclasses(&self, lineage: Lineage) -> &[ClassId] {
        &self.lineages.all[lineage.0 as usize].superclasses
    }

    pub(in crate::tablegen) fn type_of_lineage(&self, lineage: Lineage) -> Type {
        self.lineages.all[lineage.0 as usize].ty
    }

    pub(in crate::tablegen) fn with_parent(&mut self, lineage: Lineage, parent: ClassId) -> Result<Lineage, Limit> {
        if let Some(&extended) = self.lineages.extended.get(&(lineage, parent)) {
            return Ok(extended);
        }
        let parents = [self.parents(lineage), &[parent]].concat();
        let superclasses = self.flatten(&parents)?;
        let ty = self.record_type(&parents);
        let extended = Lineage(self.lineages.all.len() as u32);
        self.lineages.class_count += superclasses.len();
        self.lineages.all.push(Ancestry { parents, superclasses, ty });
        self.lineages.extended.insert((lineage, parent), extended);
        Ok(extended)
    }

    fn flatten(&self, parents: &[ClassId]) -> Result<Vec<ClassId>, Limit> {
        let mut superclasses = Vec::new();
        for &parent in parents {
            superclasses.extend(self.superclasses(self.class(parent).body.lineage));
            superclasses.push(parent);
            Limit::Superclasses.require(superclasses.len() <= MAX_SUPERCLASSES)?;
        }
        Ok(superclasses)
    }

    /// Hands the parents of a class on to the records that inherited it while it was only declared.
    pub(in crate::tablegen) fn spread_parents_of(&mut self, class: ClassId) -> Result<(), Limit> {
        let above = self.superclasses(self.class(class).body.lineage).to_vec();
        for Ancestry { superclasses, .. } in &mut self.lineages.all {
            for place in (0..superclasses.len()).rev() {
                if superclasses[place] == class {
                    superclasses.splice(place..place, above.iter().copied());
                    Limit::Superclasses.require(superclasses.len() <= MAX_SUPERCLASSES)?;
                }
            }
        }
        Ok(())
    }

    pub(in crate::tablegen) fn def_name(&self, def: DefId) -> alloc::borrow::Cow<'_, str> {
        self.symbols.text(self.def(def).name)
    }

    #[inline]
    pub(in crate::tablegen) fn def_by_symbol(&self, name: Symbol) -> Option<DefId> {
        Some(self.listed[self.def_names.get(name.0 as usize)?.checked_sub(1)? as usize])
    }

    /// Enters a completed def under its name, unless that is taken.
    pub(in crate::tablegen) fn list_def(&mut self, def: DefId) {
        let place = self.def(def).name.0 as usize;
        self.def_names.resize(self.def_names.len().max(place + 1), 0);
        if self.def_names[place] == 0 {
            self.listed.push(def);
            self.def_names[place] = self.listed.len() as u32;
        }
    }

    /// The defs in the order of their names' bytes. Names share long prefixes, so they are sorted a word at a time.
    pub(in crate::tablegen) fn sorted_defs(&self) -> Vec<DefId> {
        const KEY_BYTES: usize = 7;
        let mut keyed: Vec<_> = self.listed.iter().map(|&def| (0, self.def(def).name, def)).collect();
        let mut pending = vec![(0..keyed.len(), 0)];
        while let Some((range, depth)) = pending.pop() {
            let (mut start, group) = (range.start, &mut keyed[range]);
            for (key, name, _) in group.iter_mut() {
                let rest = self.symbols.bytes(*name).get(depth..).unwrap_or_default();
                let bytes = (0..KEY_BYTES).map(|index| rest.get(index).copied().unwrap_or(0));
                *key = bytes.fold(0, |key, byte| key << 8 | u64::from(byte)) << 8 | rest.len().min(KEY_BYTES) as u64;
            }
            group.sort_unstable_by_key(|entry| entry.0);
            for run in group.chunk_by(|first, second| first.0 == second.0) {
                pending.extend((run.len() > 1).then(|| (start..start + run.len(), depth + KEY_BYTES)));
                start += run.len();
            }
        }
        keyed.into_iter().map(|(.., def)| def).collect()
    }

    pub(in crate::tablegen) fn sorted_classes(&self) -> Vec<ClassId> {
        let mut classes: Vec<_> = (0..self.classes.len() as u32).map(ClassId).collect();
        classes.sort_unstable_by_key(|&class| self.symbols.bytes(self.class(class).name));
        classes
    }
}
