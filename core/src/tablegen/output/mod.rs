//! Records as text and as JSON, byte for byte as `llvm-tblgen` prints them.

mod json;
mod text;

use super::model::{Def, Records, ShapeId, Value};
use alloc::vec::Vec;

/// Takes the output piece by piece.
pub type Sink<'a, E> = dyn FnMut(&[u8]) -> Result<(), E> + 'a;

const PIECE_BYTES: usize = 128 << 10;

/// Hands on what has gathered, once that is worth a call.
fn drain_if_full<E>(out: &mut Vec<u8>, sink: &mut Sink<E>) -> Result<(), E> {
    if out.len() >= PIECE_BYTES {
        sink(out)?;
        out.clear();
    }
    Ok(())
}

pub(super) fn put_int(out: &mut Vec<u8>, number: i64) {
    let (mut digits, mut start, mut rest) = ([b'-'; 20], 20, number.unsigned_abs());
    while start == 20 || rest > 0 {
        start -= 1;
        digits[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    out.extend_from_slice(&digits[start - usize::from(number < 0)..]);
}

fn put_joined<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    separator: &[u8],
    mut put: impl FnMut(&mut Vec<u8>, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(separator);
        }
        put(out, item);
    }
}

/// How the fields of defs are written in one format.
trait Format {
    /// The slots of a shape in the order in which they are written.
    fn order(records: &Records, shape: ShapeId) -> Vec<usize>;
    fn put_field(records: &Records, out: &mut Vec<u8>, shape: ShapeId, slot: usize, value: Value);
}

/// The text of the last def of one shape. The next has mostly the same values, whose text is copied in runs.
#[derive(Clone, Default)]
struct Precedent {
    shape: ShapeId,
    /// Each field's slot, its value, and where its text ends.
    fields: Vec<(usize, Value, usize)>,
    text: Vec<u8>,
}

struct Precedents(Vec<Precedent>);

impl Precedents {
    fn new() -> Self {
        Self(alloc::vec![Precedent::default(); 251])
    }

    fn put_fields<F: Format>(&mut self, records: &Records, out: &mut Vec<u8>, def: &Def) {
        let place = def.shape.0 as usize % self.0.len();
        let (last, values, start) = (&mut self.0[place], records.values_of(def), out.len());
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
                F::put_field(records, out, def.shape, *slot, *value);
                run = *end..*end;
            } else {
                run.end = *end;
            }
            *end = out.len() - start + run.len();
        }
        out.extend_from_slice(&last.text[run]);
        last.text.clear();
        last.text.extend_from_slice(&out[start..]);
    }
}
