//! Printing a def by copying from the last one like it.

use super::Out;
use crate::tablegen::model::{Def, Records, ShapeId, Value};
use alloc::{borrow::ToOwned, vec, vec::Vec};

/// How the fields of defs are written in one format.
pub trait Format {
    /// The slots of a shape in the order in which they are written.
    fn order(records: &Records, shape: ShapeId) -> Vec<usize>;
    fn put_field(records: &Records, out: &mut Out, shape: ShapeId, slot: usize, value: Value);
}

/// The text of the last def of one shape. The next has mostly the same values, whose text is copied in runs.
#[derive(Clone, Default)]
struct Precedent {
    shape: ShapeId,
    /// Each field's slot, its value, and where its text ends.
    fields: Vec<(usize, Value, usize)>,
    text: Vec<u8>,
}

pub struct Precedents(Vec<Precedent>);

impl Precedents {
    pub fn new() -> Self {
        Self(vec![Precedent::default(); 251])
    }

    pub fn put_fields<F: Format>(&mut self, records: &Records, out: &mut Out, def: &Def) {
        let place = def.shape.0 as usize % self.0.len();
        let (last, values, start) = (&mut self.0[place], records.values_of(def), out.position());
        let is_new = last.shape != def.shape;
        if is_new {
            last.shape = def.shape;
            last.fields = F::order(records, def.shape).into_iter().map(|slot| (slot, Value::UNSET, 0)).collect();
        }
        let mut run = 0..0;
        for (slot, value, end) in &mut last.fields {
            if is_new || *value != values[*slot] {
                *value = values[*slot];
                out.extend_from_slice(&last.text[run]);
                if !out.goes_on() {
                    return;
                }
                F::put_field(records, out, def.shape, *slot, *value);
                run = *end..*end;
            } else {
                run.end = *end;
            }
            *end = out.position() - start + run.len();
        }
        out.extend_from_slice(&last.text[run]);
        match out.since(start) {
            Some(text) => text.clone_into(&mut last.text),
            None => *last = Precedent::default(),
        }
    }
}
