//! Types, values and records in the form of `--print-records`.

use super::{Format, Precedents, Sink, drain_if_full, put_int, put_joined};
use crate::tablegen::{
    model::{Class, ClassId, Def, Field, Kind, Lineage, Records, ShapeId, Symbol, Type, TypeKind, Value},
    operators::Op,
};
use alloc::{string::String, vec::Vec};

/// How much of a value a message or a table shows.
const SHOWN_BYTES: usize = 600;

struct Text;

impl Format for Text {
    fn order(records: &Records, shape: ShapeId) -> Vec<usize> {
        let fields = &records.shapes[shape].fields;
        let (mut first, rest): (Vec<_>, Vec<_>) = (0..fields.len()).partition(|&slot| fields[slot].may_stay_open);
        first.extend(rest);
        first
    }

    fn put_field(records: &Records, out: &mut Vec<u8>, shape: ShapeId, slot: usize, value: Value) {
        let Field { name, ty, may_stay_open, .. } = records.shapes[shape].fields[slot];
        out.extend_from_slice(b"  ");
        if may_stay_open {
            out.extend_from_slice(b"field ");
        }
        records.put_declaration(out, ty, name, value);
        out.extend_from_slice(b";\n");
    }
}

fn shown(mut text: Vec<u8>) -> String {
    if text.len() > SHOWN_BYTES {
        text.truncate(SHOWN_BYTES);
        text.extend_from_slice(b"...");
    }
    String::from_utf8_lossy(&text).into_owned()
}

impl Records {
    /// Writes what `llvm-tblgen --print-records` prints.
    pub fn write_text<E>(&self, sink: &mut Sink<E>) -> Result<(), E> {
        let mut out = b"------------- Classes -----------------\n".to_vec();
        for class in self.sorted_classes() {
            out.extend_from_slice(b"class ");
            self.put_class(&mut out, self.class(class));
            drain_if_full(&mut out, sink)?;
        }
        out.extend_from_slice(b"------------- Defs -----------------\n");
        let mut precedents = Precedents::new();
        for def in self.sorted_defs() {
            let def = self.def(def);
            out.extend_from_slice(b"def ");
            self.put_symbol(&mut out, def.name);
            self.put_opening(&mut out, def.lineage);
            precedents.put_fields::<Text>(self, &mut out, def);
            out.extend_from_slice(b"}\n");
            drain_if_full(&mut out, sink)?;
        }
        sink(&out)
    }

    /// A value for a person to read, cut short if it is long.
    pub(in crate::tablegen) fn show(&self, value: Value) -> String {
        let mut text = Vec::new();
        self.put_value(&mut text, value);
        shown(text)
    }

    pub(in crate::tablegen) fn show_type(&self, ty: Type) -> String {
        let mut text = Vec::new();
        self.put_type(&mut text, ty);
        shown(text)
    }

    /// A record's name, which may be an expression yet.
    pub(in crate::tablegen) fn show_name(&self, name: Value) -> String {
        name.as_text().map_or_else(|| self.show(name), |name| self.symbols.text(name).into_owned())
    }

    fn put_class(&self, out: &mut Vec<u8>, class: &Class) {
        self.put_symbol(out, class.name);
        if !class.parameters.is_empty() {
            out.push(b'<');
            put_joined(out, &class.parameters, b", ", |out, parameter| {
                let variable = self.values.node(parameter.variable);
                self.put_declaration(out, variable.ty, variable.name(), parameter.default);
            });
            out.push(b'>');
        }
        self.put_body(out, class.body.lineage, class.body.shape, &class.body.values);
    }

    pub(in crate::tablegen) fn put_def(&self, out: &mut Vec<u8>, def: &Def) {
        self.put_symbol(out, def.name);
        self.put_body(out, def.lineage, def.shape, self.values_of(def));
    }

    fn put_body(&self, out: &mut Vec<u8>, lineage: Lineage, shape: ShapeId, values: &[Value]) {
        self.put_opening(out, lineage);
        for slot in Text::order(self, shape) {
            Text::put_field(self, out, shape, slot, values[slot]);
        }
        out.extend_from_slice(b"}\n");
    }

    fn put_opening(&self, out: &mut Vec<u8>, lineage: Lineage) {
        let superclasses = self.superclasses(lineage);
        out.extend_from_slice(if superclasses.is_empty() { b" {" } else { b" {\t//" });
        for &class in superclasses {
            out.push(b' ');
            self.put_class_name(out, class);
        }
        out.push(b'\n');
    }

    fn put_declaration(&self, out: &mut Vec<u8>, ty: Type, name: Symbol, value: Value) {
        match value.is_code() {
            true => out.extend_from_slice(b"code"),
            false => self.put_type(out, ty),
        }
        out.push(b' ');
        self.put_symbol(out, name);
        out.extend_from_slice(b" = ");
        self.put_value(out, value);
    }

    #[inline]
    fn put_symbol(&self, out: &mut Vec<u8>, symbol: Symbol) {
        out.extend_from_slice(self.symbols.bytes(symbol));
    }

    fn put_class_name(&self, out: &mut Vec<u8>, class: ClassId) {
        self.put_symbol(out, self.class(class).name);
    }

    fn put_type(&self, out: &mut Vec<u8>, mut ty: Type) {
        let mut lists = 0;
        loop {
            match self.types.kind(ty) {
                &TypeKind::List(element) => {
                    out.extend_from_slice(b"list<");
                    (ty, lists) = (element, lists + 1);
                    continue;
                }
                TypeKind::Unknown => out.push(b'?'),
                TypeKind::Bit => out.extend_from_slice(b"bit"),
                TypeKind::Int => out.extend_from_slice(b"int"),
                TypeKind::String => out.extend_from_slice(b"string"),
                TypeKind::Dag => out.extend_from_slice(b"dag"),
                &TypeKind::Bits(width) => {
                    out.extend_from_slice(b"bits<");
                    put_int(out, width.into());
                    out.push(b'>');
                }
                TypeKind::Record(classes) if classes.len() == 1 => self.put_class_name(out, classes[0]),
                TypeKind::Record(classes) => {
                    out.push(b'{');
                    put_joined(out, classes.iter(), b", ", |out, &class| self.put_class_name(out, class));
                    out.push(b'}');
                }
            }
            return out.resize(out.len() + lists, b'>');
        }
    }

    pub(in crate::tablegen) fn put_value(&self, out: &mut Vec<u8>, value: Value) {
        if value.is_node() {
            self.put_node(out, value);
        } else if let Some(def) = value.as_def() {
            self.put_symbol(out, self.def(def).name);
        } else if let Some(text) = value.as_text() {
            let (opening, closing): (&[u8], &[u8]) = if value.is_code() { (b"[{", b"}]") } else { (b"\"", b"\"") };
            out.extend_from_slice(opening);
            self.put_symbol(out, text);
            out.extend_from_slice(closing);
        } else if let Some(int) = self.values.as_int(value) {
            put_int(out, int);
        } else {
            out.push(bit_symbol(value));
        }
    }

    fn put_node(&self, out: &mut Vec<u8>, value: Value) {
        let (node, parts) = (self.values.node(value), self.values.parts(value));
        match node.kind {
            Kind::Atom | Kind::Variable | Kind::AnonymousName => self.put_symbol(out, node.name()),
            Kind::Bits => {
                out.extend_from_slice(b"{ ");
                for &bit in parts.iter().rev() {
                    if bit == Value::UNSET || bit.as_bit().is_some() {
                        out.extend_from_slice(&[bit_symbol(bit), b',', b' ']);
                    } else {
                        self.put_value(out, bit);
                        out.extend_from_slice(b", ");
                    }
                }
                out.truncate(out.len() - if parts.is_empty() { 0 } else { 2 });
                out.extend_from_slice(b" }");
            }
            Kind::List => {
                out.push(b'[');
                put_joined(out, parts, b", ", |out, &element| self.put_value(out, element));
                out.push(b']');
            }
            Kind::Dag => {
                let (arguments, operator) = parts.split_at(parts.len() - 2);
                out.push(b'(');
                self.put_dag_part(out, operator);
                if !arguments.is_empty() {
                    out.push(b' ');
                    put_joined(out, arguments.chunks(2), b", ", |out, argument| self.put_dag_part(out, argument));
                }
                out.push(b')');
            }
            Kind::BitOf => {
                self.put_value(out, parts[0]);
                out.push(b'{');
                put_int(out, node.detail.into());
                out.push(b'}');
            }
            Kind::Member => {
                self.put_value(out, parts[0]);
                out.push(b'.');
                self.put_symbol(out, node.name());
            }
            Kind::Instance => {
                self.put_class_name(out, ClassId(node.detail));
                out.push(b'<');
                self.put_pairs(out, parts);
                out.push(b'>');
            }
            Kind::Call(op) => self.put_call(
                out,
                op,
                if op == Op::Cast || op == Op::GetDagArg { node.ty } else { Type(node.detail) },
                parts,
            ),
        }
    }

    fn put_dag_part(&self, out: &mut Vec<u8>, value_and_name: &[Value]) {
        self.put_value(out, value_and_name[0]);
        if let Some(name) = value_and_name[1].as_text() {
            out.extend_from_slice(b":$");
            self.put_symbol(out, name);
        }
    }

    fn put_pairs(&self, out: &mut Vec<u8>, parts: &[Value]) {
        put_joined(out, parts.chunks(2), b", ", |out, pair| {
            put_joined(out, pair, b": ", |out, &part| self.put_value(out, part));
        });
    }

    fn put_call(&self, out: &mut Vec<u8>, op: Op, type_argument: Type, operands: &[Value]) {
        if let Op::Element | Op::Slice | Op::Through = op {
            self.put_value(out, operands[0]);
            out.extend_from_slice(if op == Op::Through { b"..." } else { b"[" });
            self.put_value(out, operands[1]);
            return out.extend((op != Op::Through).then_some(b']'));
        }
        out.push(b'!');
        out.extend_from_slice(op.row().name.as_bytes());
        if type_argument != Type::UNKNOWN {
            out.push(b'<');
            self.put_type(out, type_argument);
            out.push(b'>');
        }
        out.push(b'(');
        match op {
            Op::Cond => self.put_pairs(out, operands),
            _ => {
                put_joined(out, operands.iter().enumerate(), b", ", |out, (index, &operand)| match operand.as_text() {
                    Some(name) if op.variables().contains(&index) => self.put_symbol(out, name),
                    _ => self.put_value(out, operand),
                })
            }
        }
        out.push(b')');
    }
}

#[inline]
fn bit_symbol(bit: Value) -> u8 {
    bit.as_bit().map_or(b'?', |is_set| b'0' + u8::from(is_set))
}
