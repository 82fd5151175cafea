//! An instruction's bits, cut into the pieces in which they were written.

use super::{Encoding, Slot};
use crate::{
    bits::{Bit, Diagram, DiagramField},
    tablegen::{
        model::{Event, Kind, Records, Symbol, Value},
        sources::Site,
    },
};
use alloc::{format, string::String, vec, vec::Vec};

/// The statement that set a bit, and the field or template argument that it took the bit from.
type Source = Option<(Site, Option<Symbol>)>;

impl Records {
    /// The first variable in a value.
    fn first_variable(&self, mut value: Value) -> Option<Symbol> {
        while self.values.kind(value) != Kind::Variable {
            value = *self.values.parts(value).iter().find(|part| part.is_open())?;
        }
        self.values.as_variable(value)
    }
}

impl Encoding {
    fn sources(&self, records: &Records) -> Vec<Source> {
        let mut sources = vec![None; self.slots.len()];
        let paths = records.symbols.find(b"Inst").map(|inst| records.explain(records.def(self.def).trail, inst));
        for step in paths.iter().flatten().rev().map(|path| path[0]) {
            let (value, places): (_, Vec<_>) = match step.event {
                Event::Let { value, bits, .. } if let Some(places) = records.values.as_list(bits) => (
                    value,
                    places
                        .iter()
                        .filter_map(|&place| records.values.as_int(place))
                        .map(|place| place as usize)
                        .collect(),
                ),
                Event::Let { value, .. } | Event::Declared { value, .. } => (value, (0..sources.len()).collect()),
                _ => continue,
            };
            for (index, place) in places.into_iter().enumerate() {
                let bit = records.values.parts_if(Kind::Bits, value).and_then(|bits| bits.get(index).copied());
                if let Some(source) = sources.get_mut(place) {
                    *source = Some((step.site, records.first_variable(bit.unwrap_or(value))));
                }
            }
        }
        sources
    }

    /// The diagram of a word of this instruction, whose operands have `values` as far as they are known.
    pub fn diagram(&self, records: &Records, bits: Vec<Bit>, values: &[Option<i128>]) -> Diagram {
        let sources = self.sources(records);
        let continues = |&below: &usize, &place: &usize| match (self.slots[below], self.slots[place]) {
            (Slot::Operand(first, low), Slot::Operand(second, high)) => first == second && low + 1 == high,
            (Slot::Fixed(_), Slot::Fixed(_)) => sources[below] == sources[place],
            (first, second) => first == second,
        };
        let places: Vec<_> = (0..self.slots.len()).collect();
        let fields = places.chunk_by(continues).map(|run| {
            let (lsb, width, source) = (run[0] as u32, run.len() as u32, sources[run[0]]);
            let (name, value, meaning) = self.describe(records, self.slots[run[0]], width, source, values);
            let span = source.and_then(|(site, _)| records.sources.in_main(site));
            DiagramField {
                name,
                lsb,
                width,
                value,
                meaning,
                span,
                choices: Vec::new(),
                padding: self.slots[run[0]] == Slot::Free,
            }
        });
        Diagram { title: format!("`{}`", records.def_name(self.def)), fields: fields.collect(), bits, editable: false }
    }

    /// The name, value and meaning of a run of bits whose lowest is `slot`.
    fn describe(
        &self,
        records: &Records,
        slot: Slot,
        width: u32,
        source: Source,
        values: &[Option<i128>],
    ) -> (String, String, String) {
        let set_by = source.map(|(site, _)| format!("Set by `{}`.", records.sources.excerpt(site))).unwrap_or_default();
        match slot {
            Slot::Operand(place, low) => {
                let (operand, high) = (&self.operands[usize::from(place)], u32::from(low) + width - 1);
                let name = records.symbols.text(operand.name);
                let value = values
                    .get(usize::from(place))
                    .copied()
                    .flatten()
                    .map(|value| format!("{name} = {}", operand.show(value)));
                let (slice, part) = match width {
                    _ if width == operand.width() => (String::new(), String::from("The")),
                    1 => (format!("[{low}]"), format!("Bit {low} of the")),
                    _ => (format!("[{high}:{low}]"), format!("Bits {high} to {low} of the")),
                };
                (format!("{name}{slice}"), value.unwrap_or_default(), format!("{part} operand `{name}`."))
            }
            Slot::Fixed(_) => {
                let name = source.and_then(|(_, name)| name).map(|name| records.plain_name(name));
                (name.unwrap_or("fixed".into()), String::new(), set_by)
            }
            Slot::Free => ("unset".into(), String::new(), "Never set: written as 0, and ignored when decoding.".into()),
            Slot::Computed => {
                ("expression".into(), String::new(), format!("Not worked out, and ignored when decoding. {set_by}"))
            }
        }
    }
}
