//! Records in the form of `--dump-json`: one line, with the keys of each object in byte order.

use super::{Format, Precedents, Sink, drain_if_full, put_int, put_joined};
use crate::{
    source::LineIndex,
    tablegen::model::{Def, DefId, Event, Kind, Records, ShapeId, Symbol, Value},
};
use alloc::{string::String, vec, vec::Vec};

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

    fn put_field(records: &Records, out: &mut Vec<u8>, shape: ShapeId, slot: usize, value: Value) {
        out.push(b',');
        records.put_quoted(out, records.shapes[shape].fields[slot].name);
        out.push(b':');
        records.put_json(out, value);
    }
}

/// Writes a string whose content `put` appends.
#[inline]
fn put_string(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'"');
    let start = out.len();
    put(out);
    // Without an early exit, this scan runs on vector instructions.
    let is_special = |byte: u8| !(0x20..0x80).contains(&byte) | (byte == b'"') | (byte == b'\\');
    if out[start..].iter().fold(false, |any, &byte| any | is_special(byte)) {
        escape(out, start);
    }
    out.push(b'"');
}

fn escape(out: &mut Vec<u8>, start: usize) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let raw = out.split_off(start);
    for byte in String::from_utf8_lossy(&raw).bytes() {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'\t' => out.extend_from_slice(b"\\t"),
            ..0x20 => out.extend_from_slice(&[b'\\', b'u', b'0', b'0', b'0' + byte / 16, HEX[usize::from(byte % 16)]]),
            _ => out.push(byte),
        }
    }
}

fn put_array<T>(out: &mut Vec<u8>, items: impl IntoIterator<Item = T>, put: impl FnMut(&mut Vec<u8>, T)) {
    out.push(b'[');
    put_joined(out, items, b",", put);
    out.push(b']');
}

impl Records {
    /// Writes what `llvm-tblgen --dump-json` prints.
    pub fn write_json<E>(&self, sink: &mut Sink<E>) -> Result<(), E> {
        let defs = self.sorted_defs();
        let files: Vec<_> = (self.files().iter()).map(|file| (file.base_name(), LineIndex::new(&file.text))).collect();
        let (mut out, mut precedents) = (vec![b'{'], Precedents::new());
        let mut rest = &defs[..];
        for key in [Some(INSTANCES_KEY), Some(VERSION_KEY), None] {
            let is_before = |&def: &DefId| key.is_none_or(|key| self.symbols.bytes(self.def(def).name) < key);
            let (before, after) = rest.split_at(rest.partition_point(is_before));
            for &def in before {
                drain_if_full(&mut out, sink)?;
                self.put_json_heading(&mut out, self.def(def), &files);
                precedents.put_fields::<Json>(self, &mut out, self.def(def));
                out.extend_from_slice(b"},");
            }
            rest = after;
            let Some(key) = key else { break };
            put_string(&mut out, |out| out.extend_from_slice(key));
            out.push(b':');
            match key {
                INSTANCES_KEY => self.write_instances(&mut out, &defs, sink)?,
                _ => out.push(b'1'),
            }
            out.push(b',');
        }
        out.pop();
        out.extend_from_slice(b"}\n");
        sink(&out)
    }

    fn write_instances<E>(&self, out: &mut Vec<u8>, defs: &[DefId], sink: &mut Sink<E>) -> Result<(), E> {
        let mut instances = vec![Vec::new(); self.classes.len()];
        for def in defs.iter().map(|&def| self.def(def)) {
            self.superclasses(def.lineage).iter().for_each(|class| instances[class.0 as usize].push(def.name));
        }
        out.push(b'{');
        for (index, class) in self.sorted_classes().into_iter().enumerate() {
            out.extend((index > 0).then_some(b','));
            self.put_quoted(out, self.class(class).name);
            out.push(b':');
            put_array(out, &instances[class.0 as usize], |out, &name| self.put_quoted(out, name));
            drain_if_full(out, sink)?;
        }
        out.push(b'}');
        Ok(())
    }

    /// A def's key and the members that start with `!`, given each file's base name and lines.
    fn put_json_heading(&self, out: &mut Vec<u8>, def: &Def, files: &[(&str, LineIndex)]) {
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
            put_string(out, |out| {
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

    fn put_quoted(&self, out: &mut Vec<u8>, text: Symbol) {
        put_string(out, |out| out.extend_from_slice(self.symbols.bytes(text)));
    }

    fn put_json(&self, out: &mut Vec<u8>, value: Value) {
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

    fn put_json_object(&self, out: &mut Vec<u8>, value: Value) {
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
        put_string(out, |out| self.put_value(out, value));
        if let Some(name) = variable {
            out.extend_from_slice(br#","var":"#);
            self.put_quoted(out, name);
        }
        out.push(b'}');
    }
}
