//! Records in the form of `--dump-json`: one line, with the keys of each object in byte order.

use super::{
    Out, Sink,
    precedents::{Format, Precedents},
    put_int,
};
use crate::{
    source::LineIndex,
    tablegen::model::{Def, DefId, Event, Kind, Records, ShapeId, Symbol, Value},
};
use alloc::{vec, vec::Vec};

const INSTANCES_KEY: &[u8] = b"!instanceof";
const VERSION_KEY: &[u8] = b"!tablegen_json_version";

struct Json;

impl Format for Json {
    fn order(records: &Records, shape: ShapeId) -> Vec<usize> {
        let fields = &records.shapes[shape].fields;
        let mut slots: Vec<_> = (0..fields.len()).collect();
        slots.sort_unstable_by_key(|&slot| records.symbols.bytes(fields[slot].name));
        slots
    }

    fn put_field(records: &Records, out: &mut Out, shape: ShapeId, slot: usize, value: Value) {
        out.push(b',');
        records.put_quoted(out, records.shapes[shape].fields[slot].name);
        out.push(b':');
        records.put_json(out, value);
    }
}

fn put_array<'a, T>(out: &mut Out<'a>, items: impl IntoIterator<Item = T>, put: impl FnMut(&mut Out<'a>, T)) {
    out.push(b'[');
    out.put_joined(items, b",", put);
    out.push(b']');
}

impl Records {
    /// Writes what `llvm-tblgen --dump-json` prints.
    pub fn write_json<E>(&self, sink: &mut Sink<E>) -> Result<(), E> {
        Out::stream(sink, |out| self.put_all_json(out))
    }

    fn put_all_json(&self, out: &mut Out) {
        let defs = self.sorted_defs();
        let files: Vec<_> = (self.files().iter()).map(|file| (file.base_name(), LineIndex::new(&file.text))).collect();
        let (mut rest, mut precedents) = (&defs[..], Precedents::new());
        out.push(b'{');
        for key in [Some(INSTANCES_KEY), Some(VERSION_KEY), None] {
            let is_before = |&def: &DefId| key.is_none_or(|key| self.symbols.bytes(self.def(def).name) < key);
            let (before, after) = rest.split_at(rest.partition_point(is_before));
            for &def in before {
                if !out.takes_record() {
                    return;
                }
                self.put_json_heading(out, self.def(def), &files);
                precedents.put_fields::<Json>(self, out, self.def(def));
                out.extend_from_slice(b"},");
            }
            rest = after;
            let Some(key) = key else { break };
            // A def that is named as a key loses to the instances, and wins over the version.
            match rest.first().filter(|&&def| self.symbols.bytes(self.def(def).name) == key) {
                Some(_) if key == INSTANCES_KEY => rest = &rest[1..],
                Some(_) => continue,
                None => {}
            }
            out.put_string(|out| out.extend_from_slice(key));
            out.push(b':');
            match key {
                INSTANCES_KEY => self.put_instances(out, &defs),
                _ => out.push(b'1'),
            }
            out.push(b',');
        }
        out.pop();
        out.extend_from_slice(b"}\n");
    }

    fn put_instances(&self, out: &mut Out, defs: &[DefId]) {
        let mut instances = vec![Vec::new(); self.classes.len()];
        for def in defs.iter().map(|&def| self.def(def)) {
            self.superclasses(def.lineage).iter().for_each(|class| instances[class.0 as usize].push(def.name));
        }
        out.push(b'{');
        out.put_joined(self.sorted_classes(), b",", |out, class| {
            self.put_quoted(out, self.class(class).name);
            out.push(b':');
            put_array(out, &instances[class.0 as usize], |out, &name| self.put_quoted(out, name));
        });
        out.push(b'}');
    }

    /// A def's key and the members that start with `!`, given each file's base name and lines.
    fn put_json_heading(&self, out: &mut Out, def: &Def, files: &[(&str, LineIndex)]) {
        self.put_quoted(out, def.name);
        out.extend_from_slice(br#":{"!anonymous":"#);
        out.extend_from_slice(if def.is_anonymous { b"true" } else { b"false" });
        out.extend_from_slice(br#","!fields":"#);
        let open_fields = self.shapes[def.shape].fields.iter().filter(|field| field.may_stay_open);
        put_array(out, open_fields, |out, field| self.put_quoted(out, field.name));
        out.extend_from_slice(br#","!locs":"#);
        let listed =
            self.history.own_steps(def.trail).filter(|step| matches!(step.event, Event::Defined | Event::Listed));
        put_array(out, listed.collect::<Vec<_>>().iter().rev(), |out, step| {
            let (file, span) = self.sources.locate(step.site);
            let (name, lines) = &files[file.0 as usize];
            out.put_string(|out| {
                out.extend_from_slice(name.as_bytes());
                out.push(b':');
                put_int(out, lines.line(span.start).into());
            });
        });
        out.extend_from_slice(br#","!name":"#);
        self.put_quoted(out, def.name);
        out.extend_from_slice(br#","!superclasses":"#);
        put_array(out, self.superclasses(def.lineage), |out, &class| self.put_quoted(out, self.class(class).name));
    }

    fn put_quoted(&self, out: &mut Out, text: Symbol) {
        out.put_string(|out| out.extend_from_slice(self.symbols.bytes(text)));
    }

    fn put_json(&self, out: &mut Out, value: Value) {
        if value == Value::UNSET {
            out.extend_from_slice(b"null");
        } else if let Some(bit) = value.as_bit() {
            out.push(b'0' + u8::from(bit));
        } else if let Some(int) = self.values.as_int(value) {
            put_int(out, int);
        } else if let Some(text) = value.as_text() {
            self.put_quoted(out, text);
        } else if let Kind::Bits | Kind::List = self.values.kind(value) {
            put_array(out, self.values.parts(value), |out, &part| self.put_json(out, part));
        } else {
            self.put_json_object(out, value);
        }
    }

    fn put_json_object(&self, out: &mut Out, value: Value) {
        let mut variable = self.values.as_variable(value);
        if let Some(def) = value.as_def() {
            out.extend_from_slice(br#"{"def":"#);
            self.put_quoted(out, self.def(def).name);
            out.extend_from_slice(br#","kind":"def""#);
        } else if let Some((&[operator, name], arguments)) = self.values.as_dag(value) {
            out.extend_from_slice(br#"{"args":"#);
            put_array(out, arguments, |out, pair| put_array(out, pair, |out, &part| self.put_json(out, part)));
            out.extend_from_slice(br#","kind":"dag""#);
            if let Some(name) = name.as_text() {
                out.extend_from_slice(br#","name":"#);
                self.put_quoted(out, name);
            }
            out.extend_from_slice(br#","operator":"#);
            self.put_json(out, operator);
        } else if let Some((name, index)) = self.values.as_bit_of_variable(value) {
            out.extend_from_slice(br#"{"index":"#);
            put_int(out, index.into());
            out.extend_from_slice(br#","kind":"varbit""#);
            variable = Some(name);
        } else {
            out.extend_from_slice(if variable.is_some() { br#"{"kind":"var""# } else { br#"{"kind":"complex""# });
        }
        out.extend_from_slice(br#","printable":"#);
        out.put_string(|out| self.put_value(out, value));
        if let Some(name) = variable {
            out.extend_from_slice(br#","var":"#);
            self.put_quoted(out, name);
        }
        out.push(b'}');
    }
}
