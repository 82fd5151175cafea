//! Types, values and records in the form of `--print-records`.

use super::{
    Out, Sink,
    precedents::{Format, Precedents},
    put_int,
};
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

    fn put_field(records: &Records, out: &mut Out, shape: ShapeId, slot: usize, value: Value) {
        let Field { name, ty, may_stay_open, .. } = records.shapes[shape].fields[slot];
        out.extend_from_slice(b"  ");
        if may_stay_open {
            out.extend_from_slice(b"field ");
        }
        records.put_declaration(out, ty, name, value);
        out.extend_from_slice(b";\n");
    }
}

fn shown(put: impl FnOnce(&mut Out)) -> String {
    let mut text = Out::gather(SHOWN_BYTES, put);
    if text.len() > SHOWN_BYTES {
        text.truncate(SHOWN_BYTES);
        text.extend_from_slice(b"...");
    }
    String::from_utf8_lossy(&text).into_owned()
}

impl Records {
    /// Writes what `llvm-tblgen --print-records` prints.
    pub fn write_text<E>(&self, sink: &mut Sink<E>) -> Result<(), E> {
        Out::stream(sink, |out| self.put_all_text(out))
    }

    fn put_all_text(&self, out: &mut Out) {
        out.extend_from_slice(b"------------- Classes -----------------\n");
        out.put_joined(self.sorted_classes(), b"", |out, class| self.put_class(out, self.class(class)));
        out.extend_from_slice(b"------------- Defs -----------------\n");
        let mut precedents = Precedents::new();
        for def in self.sorted_defs().into_iter().map(|def| self.def(def)) {
            if !out.takes_record() {
                return;
            }
            out.extend_from_slice(b"def ");
            self.put_symbol(out, def.name);
            self.put_opening(out, def.lineage);
            precedents.put_fields::<Text>(self, out, def);
            out.extend_from_slice(b"}\n");
        }
    }

    /// A value for a person to read, cut short if it is long.
    pub(in crate::tablegen) fn show(&self, value: Value) -> String {
        shown(|out| self.put_value(out, value))
    }

    pub(in crate::tablegen) fn show_type(&self, ty: Type) -> String {
        shown(|out| self.put_type(out, ty))
    }

    /// A record's name, which may be an expression yet.
    pub(in crate::tablegen) fn show_name(&self, name: Value) -> String {
        name.as_text().map_or_else(|| self.show(name), |name| shown(|out| self.put_symbol(out, name)))
    }

    fn put_class(&self, out: &mut Out, class: &Class) {
        out.extend_from_slice(b"class ");
        self.put_symbol(out, class.name);
        if !class.parameters.is_empty() {
            out.push(b'<');
            out.put_joined(&class.parameters, b", ", |out, parameter| {
                let variable = self.values.node(parameter.variable);
                self.put_declaration(out, variable.ty, variable.name(), parameter.default);
            });
            out.push(b'>');
        }
        self.put_body(out, class.body.lineage, class.body.shape, &class.body.values);
    }

    pub(in crate::tablegen) fn put_def(&self, out: &mut Out, def: &Def) {
        self.put_symbol(out, def.name);
        self.put_body(out, def.lineage, def.shape, self.values_of(def));
    }

    fn put_body(&self, out: &mut Out, lineage: Lineage, shape: ShapeId, values: &[Value]) {
        self.put_opening(out, lineage);
        out.put_joined(Text::order(self, shape), b"", |out, slot| {
            Text::put_field(self, out, shape, slot, values[slot])
        });
        out.extend_from_slice(b"}\n");
    }

    fn put_opening(&self, out: &mut Out, lineage: Lineage) {
        let superclasses = self.superclasses(lineage);
        out.extend_from_slice(if superclasses.is_empty() { b" {" } else { b" {\t//" });
        for &class in superclasses {
            out.push(b' ');
            self.put_class_name(out, class);
        }
        out.push(b'\n');
    }

    fn put_declaration(&self, out: &mut Out, ty: Type, name: Symbol, value: Value) {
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
    fn put_symbol(&self, out: &mut Out, symbol: Symbol) {
        out.extend_from_slice(self.symbols.bytes(symbol));
    }

    fn put_class_name(&self, out: &mut Out, class: ClassId) {
        self.put_symbol(out, self.class(class).name);
    }

    fn put_type(&self, out: &mut Out, mut ty: Type) {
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
                    out.put_joined(classes.iter(), b", ", |out, &class| self.put_class_name(out, class));
                    out.push(b'}');
                }
            }
            return out.extend(core::iter::repeat_n(b'>', lists));
        }
    }

    pub(in crate::tablegen) fn put_value(&self, out: &mut Out, value: Value) {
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

    fn put_node(&self, out: &mut Out, value: Value) {
        let (node, parts) = (self.values.node(value), self.values.parts(value));
        match node.kind {
            _ if !out.goes_on() => {}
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
                let end = out.len() - if parts.is_empty() { 0 } else { 2 };
                out.truncate(end);
                out.extend_from_slice(b" }");
            }
            Kind::List => {
                out.push(b'[');
                out.put_joined(parts, b", ", |out, &element| self.put_value(out, element));
                out.push(b']');
            }
            Kind::Dag => {
                let (arguments, operator) = parts.split_at(parts.len() - 2);
                out.push(b'(');
                self.put_dag_part(out, operator);
                if !arguments.is_empty() {
                    out.push(b' ');
                    out.put_joined(arguments.chunks(2), b", ", |out, argument| self.put_dag_part(out, argument));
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

    fn put_dag_part(&self, out: &mut Out, value_and_name: &[Value]) {
        self.put_value(out, value_and_name[0]);
        if let Some(name) = value_and_name[1].as_text() {
            out.extend_from_slice(b":$");
            self.put_symbol(out, name);
        }
    }

    fn put_pairs(&self, out: &mut Out, parts: &[Value]) {
        out.put_joined(parts.chunks(2), b", ", |out, pair| {
            out.put_joined(pair, b": ", |out, &part| self.put_value(out, part));
        });
    }

    fn put_call(&self, out: &mut Out, op: Op, type_argument: Type, operands: &[Value]) {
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
            _ => out.put_joined(operands.iter().enumerate(), b", ", |out, (index, &operand)| match operand.as_text() {
                Some(name) if op.variables().contains(&index) => self.put_symbol(out, name),
                _ => self.put_value(out, operand),
            }),
        }
        out.push(b')');
    }
}

#[inline]
fn bit_symbol(bit: Value) -> u8 {
    bit.as_bit().map_or(b'?', |is_set| b'0' + u8::from(is_set))
}
