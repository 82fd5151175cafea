//! The list of records, its filters, and which row a place in the text stands for.

use super::{Program, Record};
use crate::{
    analysis::{Control, ControlKind, Focus, Named, Row, Tone},
    source::Span,
    tablegen::{
        encoding::number,
        limits::MAX_STRING_BYTES,
        model::{ClassId, Event, Health, Lineage, ShapeId, Symbol, Value},
        output::Out,
        sources::Site,
    },
};
use alloc::{format, string::String, vec, vec::Vec};
use hashbrown::HashMap;

const SEARCH_KEY: &str = "search";
const CLASS_KEY: &str = "class";
const SHOW_KEY: &str = "show";
pub const KEYS: [&str; 3] = [SEARCH_KEY, CLASS_KEY, SHOW_KEY];

/// With more classes than this, a class is typed rather than picked.
const MAX_CHOICES: usize = 1500;
const SUMMARY_BYTES: usize = 120;

#[derive(Default)]
pub struct Listing {
    pub rows: Vec<Record>,
    /// Where in the main text a row is defined or made, in order.
    anchors: Vec<(Site, u32)>,
}

/// What defs and classes have alike.
pub struct Contents<'a> {
    pub name: Symbol,
    pub lineage: Lineage,
    pub shape: ShapeId,
    pub values: &'a [Value],
    pub health: Health,
}

fn contains_in_any_case(text: &[u8], part: &str) -> bool {
    part.is_empty() || text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

impl Program {
    pub(super) fn contents(&self, record: Record) -> Contents<'_> {
        match record {
            Record::Def(def) => {
                let def = self.records.def(def);
                Contents {
                    name: def.name,
                    lineage: def.lineage,
                    shape: def.shape,
                    values: self.records.values_of(def),
                    health: def.health,
                }
            }
            Record::Class(class) => {
                let (name, body) = (self.records.class(class).name, &self.records.class(class).body);
                Contents { name, lineage: body.lineage, shape: body.shape, values: &body.values, health: body.health }
            }
        }
    }

    /// The places in the main text that define a record or make it, outermost first.
    fn anchors(&self, record: Record) -> impl Iterator<Item = Site> {
        let history = &self.records.history;
        let steps = history.own_steps(self.trail(record)).flat_map(|step| {
            let shared = if let Event::Shared(shared) = step.event { shared } else { Default::default() };
            history.own_steps(shared).chain([step])
        });
        let anchors = steps.filter(|step| matches!(step.event, Event::Defined | Event::Expanded { .. }));
        anchors.map(|step| step.site).filter(|&site| self.records.sources.is_in_main(site))
    }

    pub(super) fn span(&self, record: Record) -> Option<Span> {
        self.anchors(record).next().and_then(|site| self.records.sources.in_main(site))
    }

    /// The main text's defs and then its classes, and then those of the included files.
    pub(super) fn in_order(&self) -> Vec<Record> {
        let classes = (0..self.records.classes.len() as u32).map(|class| Record::Class(ClassId(class)));
        let all = self.records.listed.iter().copied().map(Record::Def).chain(classes);
        let (mut own, included): (Vec<_>, Vec<_>) = all.partition(|&record| self.span(record).is_some());
        own.extend(included);
        own
    }

    fn class_filter(&self) -> Option<ClassId> {
        self.records.class_names.get(&self.records.symbols.find(self.setting(CLASS_KEY).as_bytes())?).copied()
    }

    pub(super) fn filters(&self) -> Vec<Control> {
        let classes = match self.records.classes.len() {
            ..=MAX_CHOICES => {
                let names = self
                    .records
                    .sorted_classes()
                    .into_iter()
                    .map(|class| self.records.symbols.text(self.records.class(class).name));
                ControlKind::Select(
                    [Named::new("", "any")].into_iter().chain(names.map(|name| Named::new(&*name, &*name))).collect(),
                )
            }
            _ => ControlKind::Text("a class's name".into()),
        };
        let kinds = [("", "all"), ("defs", "defs"), ("classes", "classes"), ("instructions", "instructions")];
        vec![
            self.control(SEARCH_KEY, "Search", ControlKind::Text("name, or Field=value".into())),
            self.control(CLASS_KEY, "Class", classes),
            self.control(SHOW_KEY, "Show", ControlKind::Select(kinds.map(|(id, title)| Named::new(id, title)).into())),
        ]
    }

    pub(super) fn filtered(&self) -> Listing {
        let (records, class, search, show) =
            (&self.records, self.class_filter(), self.setting(SEARCH_KEY), self.setting(SHOW_KEY));
        let by_field =
            search.split_once('=').map(|(field, value)| (records.symbols.find(field.trim().as_bytes()), value.trim()));
        // Many records share a value, which may be long.
        let mut verdicts = HashMap::new();
        let mut is_shown = |&record: &Record| {
            let Contents { name, lineage, shape, values, .. } = self.contents(record);
            let is_of_kind = match (show, record) {
                ("instructions", Record::Def(def)) => self.instructions.of(def).is_some(),
                ("defs" | "instructions", Record::Class(_)) | ("classes", Record::Def(_)) => false,
                _ => true,
            };
            let is_of_class = class
                .is_none_or(|class| record == Record::Class(class) || records.superclasses(lineage).contains(&class));
            is_of_kind
                && is_of_class
                && match by_field {
                    None => contains_in_any_case(records.symbols.bytes(name), search),
                    Some((field, wanted)) => {
                        let value = field.and_then(|field| records.shapes[shape].slot(field)).map(|slot| values[slot]);
                        value.is_some_and(|value| *verdicts.entry(value).or_insert_with(|| self.fits(value, wanted)))
                    }
                }
        };
        let rows: Vec<_> = self.all.iter().copied().filter(&mut is_shown).collect();
        let own_rows = rows.iter().take_while(|&&record| self.span(record).is_some()).zip(0..);
        let mut anchors: Vec<_> =
            own_rows.flat_map(|(&record, row)| self.anchors(record).map(move |site| (site, row))).collect();
        anchors.sort_unstable_by_key(|&(site, row)| (site.start, row));
        Listing { rows, anchors }
    }

    /// Whether a value is the wanted number, or else has the wanted text in it.
    fn fits(&self, value: Value, wanted: &str) -> bool {
        match (self.records.values.as_number(value), number(wanted)) {
            (Some(own), Some(wanted)) => i128::from(own) == wanted,
            _ => contains_in_any_case(&Out::gather(MAX_STRING_BYTES, |out| self.records.put_value(out, value)), wanted),
        }
    }

    pub(super) fn row(&self, record: Record) -> Row {
        let (records, contents, span) = (&self.records, self.contents(record), self.span(record));
        let parents =
            records.parents(contents.lineage).iter().map(|&class| records.symbols.text(records.class(class).name));
        let parents = parents.collect::<Vec<_>>().join(", ");
        let encoding = if let Record::Def(def) = record { self.instructions.of(def) } else { None };
        let mut text = String::new();
        for (field, &value) in records.shapes[contents.shape].fields.iter().zip(contents.values) {
            if text.len() > SUMMARY_BYTES || encoding.is_some() {
                break;
            } else if value != Value::UNSET {
                text += &format!(
                    "{}{} = {}",
                    if text.is_empty() { "" } else { ", " },
                    records.symbols.text(field.name),
                    self.brief(value)
                );
            }
        }
        let (kind, overlaps) = match record {
            Record::Def(def) => {
                (parents, self.overlaps.iter().any(|overlap| !overlap.is_special_case && overlap.defs.contains(&def)))
            }
            Record::Class(_) => ("class".into(), false),
        };
        let tone = match record {
            _ if contents.health != Health::Sound => Tone::Error,
            _ if overlaps => Tone::Warning,
            Record::Def(def) if !records.def(def).is_anonymous => Tone::Plain,
            _ => Tone::Muted,
        };
        Row {
            number: span
                .map(|span| format!("{}", self.line(crate::source::FileId::MAIN, span.start)))
                .unwrap_or_default(),
            code: records.symbols.text(contents.name).into(),
            kind,
            text,
            span,
            continues: false,
            tone,
            diagram: encoding.map(|encoding| encoding.diagram(records, encoding.word(&[]), &[])),
        }
    }

    /// The first record that the innermost `class`, `def` or `defm` at a place gives.
    pub(super) fn focus(&self, offset: u32) -> Option<Focus> {
        let holds = |site: &Site| (site.start..=site.end).contains(&offset);
        let statement = self.index.statements.iter().find(|site| holds(site))?;
        let anchors =
            &self.listing.anchors[self.listing.anchors.partition_point(|(site, _)| site.start < statement.start)..];
        let mut within = anchors.iter().take_while(|(site, _)| site.start < statement.end);
        let &(anchor, row) = within.clone().find(|(site, _)| holds(site)).or(within.next())?;
        let steps = self.records.history.steps(self.trail(self.listing.rows[row as usize]));
        let site = steps.map(|step| step.site).filter(holds).min_by_key(|site| site.end - site.start);
        Some(Focus { row, span: self.records.sources.in_main(site.unwrap_or(anchor))? })
    }
}
