//! One record: how it was made, its fields, and where each value came from.

use super::{Program, Record};
use crate::{
    analysis::{Block, Cell, Table, TableRow, Tone},
    bits::Bit,
    source::Action,
    tablegen::model::{Event, Field, Kind, Step, Symbol, Value},
};
use alloc::{format, string::String, vec, vec::Vec};
use hashbrown::HashSet;

/// The field whose origin is spelled out.
const FIELD_KEY: &str = "field";
const MAX_FIELDS: usize = 500;

impl Program {
    /// A value as a table shows it: plain bits as one binary number.
    pub(super) fn brief(&self, value: Value) -> String {
        let symbol = |&bit: &Value| {
            bit.as_bit()
                .map(|is_set| if is_set { '1' } else { '0' })
                .or((bit == Value::UNSET).then(|| Bit::Open.symbol()))
        };
        let bits = self.records.values.parts_if(Kind::Bits, value).filter(|bits| (1..=512).contains(&bits.len()));
        let digits: Option<String> = bits.and_then(|bits| bits.iter().rev().map(symbol).collect());
        digits.map_or_else(|| self.records.show(value), |digits| format!("0b{digits}"))
    }

    pub(super) fn explain(&self, record: Record) -> Vec<Block> {
        let (contents, mut blocks) = (self.contents(record), Vec::new());
        let name = self.records.symbols.text(contents.name);
        match record {
            Record::Def(def) if let Some(encoding) = self.instructions.of(def) => blocks.extend(self.encoder(encoding)),
            Record::Def(_) => blocks.push(Block::Heading(format!("`def {name}`"))),
            Record::Class(class) => {
                blocks.push(Block::Heading(format!("`{}`", self.heading(self.records.class(class).heading))))
            }
        }
        let steps: Vec<_> = self.records.history.steps(self.trail(record)).collect();
        let made = steps.iter().rev().filter(|step| !matches!(step.event, Event::Let { .. } | Event::Declared { .. }));
        let made = made.take(MAX_FIELDS).map(|&step| {
            let cells = [
                Cell::Text(self.kind_of(step).into()),
                Cell::Code(self.written(step)),
                self.link(self.place(step.site), step.site),
            ];
            TableRow { span: self.records.sources.in_main(step.site), ..TableRow::new(cells) }
        });
        let fields = &self.records.shapes[contents.shape].fields;
        if !fields.is_empty() {
            let rows = fields
                .iter()
                .zip(contents.values)
                .take(MAX_FIELDS)
                .flat_map(|(&field, &value)| self.field_rows(record, field, value));
            blocks.push(Block::Table(Table::new(&["Field", "Type", "Value", "Set by"], rows)));
            blocks.push(Block::Text(match fields.len() {
                ..=MAX_FIELDS => "Pick a field to follow its value back to where it was written.".into(),
                count => format!("These are the first {MAX_FIELDS} of {count} fields."),
            }));
        }
        blocks.push(Block::Table(Table::new(&["Made by", "As written", "Where"], made)));
        blocks
    }

    fn kind_of(&self, step: Step) -> &'static str {
        match step.event {
            Event::Inherited { .. } => "class",
            Event::Declared { .. } => "declaration",
            Event::Let { is_outer: false, .. } => "let",
            Event::Let { .. } => "let ... in",
            Event::Looped { .. } => "foreach",
            Event::Expanded { .. } => "defm",
            Event::Defined | Event::Shared(_) | Event::Listed => "definition",
        }
    }

    fn written(&self, step: Step) -> String {
        match step.event {
            Event::Looped { variable, value } => {
                format!("{} = {}", self.records.symbols.text(variable), self.brief(value))
            }
            _ => self.records.sources.excerpt(step.site),
        }
    }

    /// The row of a field, and if it is the picked one, a row for each step that its value took.
    fn field_rows(&self, record: Record, field: Field, value: Value) -> Vec<TableRow> {
        let name = self.records.symbols.text(field.name).into_owned();
        let (is_picked, paths) =
            (self.setting(FIELD_KEY) == name, self.records.explain(self.trail(record), field.name));
        let newest = paths.first().map(|path| (path[0], path.get(1).map(|step| step.event)));
        let set_by = match newest {
            Some((step, Some(Event::Inherited { class, .. }))) => {
                let what = if matches!(step.event, Event::Let { .. }) { "let in" } else { "class" };
                self.link(format!("{what} {}", self.records.symbols.text(self.records.class(class).name)), step.site)
            }
            Some((step, _)) => self.link(format!("{}, {}", self.kind_of(step), self.place(step.site)), step.site),
            None => self.link(self.place(field.site), field.site),
        };
        let pick = Action::set(FIELD_KEY, if is_picked { "" } else { &name });
        let cells = [
            Cell::Link(name, pick),
            Cell::Code(self.records.show_type(field.ty)),
            Cell::Code(self.brief(value)),
            set_by,
        ];
        let span = newest.and_then(|(step, _)| self.records.sources.in_main(step.site));
        let mut rows =
            vec![TableRow { cells: cells.into(), span, tone: if is_picked { Tone::Marked } else { Tone::Plain } }];
        for path in paths.iter().rev().filter(|_| is_picked).take(MAX_FIELDS) {
            rows.extend(self.path_rows(path));
        }
        rows
    }

    /// The statement that set a value, and each later one that bound a variable in it.
    fn path_rows(&self, path: &[Step]) -> Vec<TableRow> {
        let mut wanted: HashSet<Symbol> = HashSet::new();
        let row = |step: Step, text: String| {
            let cells = [
                Cell::Text("↳".into()),
                Cell::Text(self.kind_of(step).into()),
                Cell::Code(text),
                self.link(self.place(step.site), step.site),
            ];
            TableRow { cells: cells.into(), span: self.records.sources.in_main(step.site), tone: Tone::Marked }
        };
        if let Event::Let { value, .. } | Event::Declared { value, .. } = path[0].event {
            self.records.collect_variables(value, &mut wanted);
        }
        let mut rows = vec![row(path[0], self.written(path[0]))];
        for &step in &path[1..] {
            let (mut bound, mut shown) = (self.records.bound_by(step), Vec::new());
            // A default may use the other arguments of the same step.
            while let Some(place) = bound.iter().position(|(name, _)| wanted.contains(name)) {
                let (name, value) = bound.remove(place);
                wanted.remove(&name);
                self.records.collect_variables(value, &mut wanted);
                shown.push(format!("{} = {}", self.records.symbols.text(name), self.brief(value)));
            }
            rows.extend((!shown.is_empty()).then(|| row(step, shown.join(", "))));
        }
        rows
    }
}
