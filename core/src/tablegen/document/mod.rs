//! A TableGen text as the page shows it: a row for each record, its fields with their origins, and its encoding.

mod editing;
mod fields;
mod files;
mod instructions;
mod listing;

use super::{
    Dialect, File, InstructionSet, Options,
    encoding::Overlap,
    limits::MAX_EXPORT_BYTES,
    model::{ClassId, DefId, Index, Records, Trail},
    sources::Site,
};
use crate::{
    analysis::{
        Block, Cell, Completions, Control, ControlKind, Document, Export, Focus, Highlight, Hover, Input, Language,
        Named, Row, Settings, Summary,
    },
    source::{Action, Diagnostics, FileId, LineIndex, Parsed, Span},
};
use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::{cell::OnceCell, ops::Range};

/// TableGen, for the page.
pub const LANGUAGE: Language = Language { open: |input| Box::new(Program::new(input)), import: |_| None };

/// The settings that change what is evaluated.
const DIALECT_KEY: &str = "dialect";
const MACROS_KEY: &str = "macros";
const PATH_KEY: &str = "path";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Record {
    Def(DefId),
    Class(ClassId),
}

struct Program {
    records: Records,
    index: Index,
    diagnostics: Diagnostics,
    settings: Settings,
    dialect: Dialect,
    instructions: InstructionSet,
    overlaps: Vec<Overlap>,
    has_all_overlaps: bool,
    /// Every record: those of the main text in its order, and then the rest.
    all: Vec<Record>,
    listing: listing::Listing,
    lines: Vec<OnceCell<LineIndex>>,
}

/// "1 def" or "2 defs"
fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Program {
    fn new(Input { text, settings, mut files }: Input) -> Self {
        let setting = |key| settings.get(key).map_or("", String::as_str);
        let dialect = Dialect::named(setting(DIALECT_KEY)).unwrap_or_default();
        let macros = setting(MACROS_KEY).split([' ', ',']).map(|name| name.trim_start_matches("-D").into()).collect();
        let main = File { name: settings.get(PATH_KEY).map_or("main.td", String::as_str).into(), text: text.into() };
        files.insert(main.name.clone(), main.text.clone());
        let Parsed { value: mut records, diagnostics } = super::evaluate_into(
            Records::indexed(),
            main,
            &Options { dialect, macros, ..Options::default() },
            &mut |path, includer| files::find(&files, path, includer),
        );
        let mut index = records.index.take().unwrap_or_default();
        index.mentions.sort_by_key(|(site, _)| site.start);
        let instructions = InstructionSet::new(&records);
        let (overlaps, has_all_overlaps) = instructions.overlaps(&records);
        let (lines, all, listing) =
            (vec![OnceCell::new(); records.files().len()], Vec::new(), listing::Listing::default());
        let mut program = Self {
            records,
            index,
            diagnostics,
            settings,
            dialect,
            instructions,
            overlaps,
            has_all_overlaps,
            all,
            listing,
            lines,
        };
        program.all = program.in_order();
        program.listing = program.filtered();
        program.warn_of_overlaps();
        program
    }

    fn setting(&self, key: &str) -> &str {
        self.settings.get(key).map_or("", |value| value.trim())
    }

    fn control(&self, key: &str, label: &str, kind: ControlKind) -> Control {
        let given = self.settings.get(key).cloned().unwrap_or_default();
        let value = match &kind {
            ControlKind::Select(options) if options.iter().all(|option| option.id != given) => options[0].id.clone(),
            _ => given,
        };
        Control { key: key.into(), label: label.into(), value, kind }
    }

    fn text(&self) -> &str {
        &self.records.files()[0].text
    }

    fn trail(&self, record: Record) -> Trail {
        match record {
            Record::Def(def) => self.records.def(def).trail,
            Record::Class(class) => self.records.class(class).body.trail,
        }
    }

    fn line(&self, file: FileId, offset: u32) -> u32 {
        self.lines[file.0 as usize].get_or_init(|| LineIndex::new(&self.records.file(file).text)).line(offset)
    }

    /// "line 3", or in an included file "Target.td:3".
    fn place(&self, site: Site) -> String {
        match self.records.sources.locate(site) {
            (FileId::MAIN, span) => format!("line {}", self.line(FileId::MAIN, span.start)),
            (file, span) => format!("{}:{}", self.records.file(file).base_name(), self.line(file, span.start)),
        }
    }

    fn link(&self, text: String, site: Site) -> Cell {
        let (file, span) = self.records.sources.locate(site);
        Cell::Link(text, Action::Reveal(file, span))
    }
}

impl Document for Program {
    fn summary(&self) -> Summary {
        let dialects = Dialect::ALL.map(|(_, name, title)| Named::new(name, title));
        let mut facts = vec![
            counted(self.records.listed.len(), "def", "defs"),
            counted(self.records.classes.len(), "class", "classes"),
        ];
        let has_instructions = self.instructions.len() > 0;
        facts.extend(has_instructions.then(|| counted(self.instructions.len(), "instruction", "instructions")));
        let mut controls = vec![self.control(DIALECT_KEY, "Dialect", ControlKind::Select(dialects.into()))];
        if self.records.files().iter().any(|file| file.text.contains("#if")) || self.settings.contains_key(MACROS_KEY) {
            controls.push(self.control(MACROS_KEY, "Macros", ControlKind::Text("names for #ifdef".into())));
        }
        let mut missing_files = self.records.missing_files.clone();
        missing_files.sort();
        missing_files.dedup();
        Summary {
            diagnostics: self.diagnostics.clone(),
            facts,
            listing_title: "Records".into(),
            row_count: self.listing.rows.len() as u32,
            controls,
            filters: self.filters(),
            tabs: has_instructions.then(|| Named::new("decode", "Decode")).into_iter().collect(),
            exports: vec![Named::new("records", "Records (--print-records)"), Named::new("json", "JSON (--dump-json)")],
            files: self.records.files().iter().map(|file| file.name.clone()).collect(),
            missing_files,
        }
    }

    fn highlights(&self, visible: Span) -> Vec<Highlight> {
        self.colours(visible)
    }

    fn rows(&self, range: Range<u32>) -> Vec<Row> {
        let rows = self.listing.rows.iter().take(range.end as usize).skip(range.start as usize);
        rows.map(|&record| self.row(record)).collect()
    }

    fn locate(&self, offset: u32) -> Option<Focus> {
        self.focus(offset)
    }

    fn inspect(&self, row: u32) -> Vec<Block> {
        self.listing.rows.get(row as usize).map(|&record| self.explain(record)).unwrap_or_default()
    }

    fn tab(&self, _: &str, _: Option<u32>) -> Vec<Block> {
        self.decoder()
    }

    fn hover(&self, offset: u32) -> Option<Hover> {
        self.help(offset)
    }

    fn complete(&self, offset: u32) -> Option<Completions> {
        self.candidates(offset)
    }

    fn definition(&self, offset: u32) -> Option<(FileId, Span)> {
        self.mention_at(offset).map(|(_, target)| self.records.sources.locate(self.declaration(target)))
    }

    fn set_word(&self, _: u32, word: u64) -> Result<Action, String> {
        Ok(self.decode_action(word))
    }

    fn export(&self, format: &str) -> Result<Export, String> {
        if self.diagnostics.has_errors() {
            return Err("a text with errors has no complete records".into());
        }
        let mut bytes = Vec::new();
        let mut sink = |piece: &[u8]| {
            bytes.extend_from_slice(piece);
            let refusal =
                || format!("that is over the limit of {} MiB; `opscope tablegen` can print it", MAX_EXPORT_BYTES >> 20);
            (bytes.len() <= MAX_EXPORT_BYTES).then_some(()).ok_or_else(refusal)
        };
        let file_name = match format {
            "records" => self.records.write_text(&mut sink).map(|()| "records.txt"),
            "json" => self.records.write_json(&mut sink).map(|()| "records.json"),
            _ => Err(format!("no format `{format}`")),
        };
        Ok(Export { file_name: file_name?.into(), is_text: str::from_utf8(&bytes).is_ok(), bytes })
    }

    fn reconfigure(&mut self, settings: &Settings) -> bool {
        let stays = |keys: &[&str]| keys.iter().all(|&key| settings.get(key) == self.settings.get(key));
        let (evaluation_stays, listing_stays) = (stays(&[DIALECT_KEY, MACROS_KEY, PATH_KEY]), stays(&listing::KEYS));
        if evaluation_stays {
            self.settings = settings.clone();
            if !listing_stays {
                self.listing = self.filtered();
            }
        }
        evaluation_stays
    }
}
