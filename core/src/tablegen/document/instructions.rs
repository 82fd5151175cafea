//! The views that encode an instruction and decode a word.

use super::{Program, Record, counted};
use crate::{
    analysis::{Block, Cell, ControlKind, Table, TableRow, Tone},
    bits::{Bit, Diagram, DiagramField},
    source::{Action, Diagnostic},
    tablegen::{
        encoding::{Encoding, Match, Overlap, hex},
        model::DefId,
    },
};
use alloc::{format, string::String, vec, vec::Vec};

const WORD_KEY: &str = "word";
const MAX_MATCHES: usize = 100;
const MAX_NOTICES: usize = 5;

fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{rest}.", first.to_uppercase())
}

impl Program {
    /// An instruction's diagram, with a form whose values fill it in.
    pub(super) fn encoder(&self, encoding: &Encoding) -> Vec<Block> {
        let (mut controls, mut values, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for operand in encoding.operands.iter() {
            let name = self.records.symbols.text(operand.name);
            let key = format!("operand.{name}");
            let parsed =
                Some(self.setting(&key)).filter(|text| !text.is_empty()).map(|text| operand.parse(&self.records, text));
            values.push(parsed.and_then(|parsed| parsed.map_err(|fault| faults.push(fault)).ok()));
            controls.push(self.control(
                &key,
                &name,
                ControlKind::Text(counted(operand.width() as usize, "bit", "bits")),
            ));
        }
        let mut blocks = Vec::from_iter((!controls.is_empty()).then_some(Block::Form(controls)));
        match encoding.encode(&values) {
            Err(fault) => faults.push(fault),
            Ok(word) if values.iter().all(Option::is_some) => blocks.push(Block::Code(word)),
            Ok(_) if faults.is_empty() => {
                blocks.push(Block::Text("Give each operand the number in its field to get the word.".into()))
            }
            Ok(_) => {}
        }
        blocks.extend(faults.iter().map(|fault| Block::Notice(Tone::Error, sentence(fault))));
        blocks.push(Block::Diagram(encoding.diagram(&self.records, encoding.word(&values), &values)));
        let overlaps = self.instructions.overlaps_of(&self.records, encoding);
        let tone = |overlap: &Overlap| if overlap.is_special_case { Tone::Muted } else { Tone::Warning };
        blocks.extend(
            overlaps
                .iter()
                .take(MAX_NOTICES)
                .map(|overlap| Block::Notice(tone(overlap), sentence(&overlap.describe(&self.records)))),
        );
        blocks.extend((overlaps.len() > MAX_NOTICES).then(|| Block::Text("Further instructions overlap it.".into())));
        blocks
    }

    pub(super) fn decoder(&self) -> Vec<Block> {
        let hint = ControlKind::Text("0x1f03, 0b0101, or bytes: 03 1f".into());
        let mut blocks = vec![Block::Form(vec![self.control(WORD_KEY, "Word", hint)])];
        match self.instructions.matches(self.setting(WORD_KEY)) {
            _ if self.setting(WORD_KEY).is_empty() => {
                blocks.push(Block::Text("Paste a word to see the instructions that match it.".into()))
            }
            Ok(matches) => blocks.extend(self.show_matches(&matches)),
            Err(fault) => {
                blocks.push(Block::Notice(Tone::Error, sentence(&fault)));
                // Its bits stay there to be flipped back.
                blocks.extend(self.instructions.bits_of(self.setting(WORD_KEY), None).map(|bits| {
                    let word =
                        DiagramField { name: "word".into(), width: bits.len() as u32, ..DiagramField::default() };
                    Block::Diagram(Diagram { title: "No instruction".into(), bits, fields: vec![word], editable: true })
                }));
            }
        }
        blocks.push(Block::Heading("Overlapping encodings".into()));
        let rows = self.overlaps.iter().map(|overlap| {
            let [first, second] = overlap.defs.map(|def| self.def_link(def));
            let (relation, tone) = if overlap.is_special_case {
                ("is a special case of", Tone::Plain)
            } else {
                ("overlaps", Tone::Warning)
            };
            let word = Cell::Link(overlap.word.clone(), Action::set(WORD_KEY, &overlap.word));
            TableRow { tone, ..TableRow::new([first, Cell::Text(relation.into()), second, word]) }
        });
        match (self.overlaps.is_empty(), self.has_all_overlaps) {
            (true, true) => blocks.push(Block::Text("No word matches two instructions of one size.".into())),
            (true, false) => {}
            _ => blocks.push(Block::Table(Table::new(&["Instruction", "", "Instruction", "Both match"], rows))),
        }
        blocks.extend((!self.has_all_overlaps).then(|| {
            Block::Text("The search stopped at its limit. Pick an instruction to see what overlaps it.".into())
        }));
        blocks
    }

    fn show_matches(&self, matches: &[Match]) -> Vec<Block> {
        let rows = matches.iter().take(MAX_MATCHES).map(|found| {
            let syntax = self.records.field_named(found.encoding.def, "AsmString").and_then(|syntax| syntax.as_text());
            let syntax = syntax.map(|syntax| self.records.symbols.text(syntax).replace('\t', " ")).unwrap_or_default();
            let cells =
                [self.def_link(found.encoding.def), Cell::Code(found.operands(&self.records)), Cell::Code(syntax)];
            TableRow { span: self.span(Record::Def(found.encoding.def)), ..TableRow::new(cells) }
        });
        let best = &matches[0];
        let word = self.instructions.bits_of(self.setting(WORD_KEY), Some(best)).unwrap_or_default();
        let diagram = best.encoding.diagram(&self.records, word, &best.values);
        let mut blocks = vec![Block::Table(Table::new(&["Instruction", "Operands", "Syntax"], rows))];
        if matches.len() > 1 {
            blocks.push(Block::Text(format!(
                "{} instructions match; those with the most fixed bits come first.",
                matches.len()
            )));
        }
        blocks.push(Block::Diagram(Diagram { editable: true, ..diagram }));
        blocks
    }

    /// What a click on a bit of the decoded word does.
    pub(super) fn decode_action(&self, word: u64) -> Action {
        let given = self.setting(WORD_KEY);
        let matches = self.instructions.matches(given).unwrap_or_default();
        let width = self.instructions.bits_of(given, matches.first()).map_or(64, |bits| bits.len().min(64));
        Action::set(WORD_KEY, hex(&Bit::of_word(word, width as u32)))
    }

    fn def_link(&self, def: DefId) -> Cell {
        self.link(self.records.def_name(def).into(), self.records.history.origin(self.records.def(def).trail))
    }

    /// Warns where the main text makes two instructions that nothing tells apart.
    pub(super) fn warn_of_overlaps(&mut self) {
        for overlap in self.overlaps.iter().filter(|overlap| !overlap.is_special_case) {
            let [first, second] = overlap.defs.map(|def| self.records.field_named(def, "Predicates"));
            let mut spans: Vec<_> = overlap.defs.iter().filter_map(|&def| self.span(Record::Def(def))).collect();
            spans.sort();
            spans.dedup();
            if let (Some(span), true) = (spans.pop(), first == second) {
                let warning = Diagnostic::warning(span, overlap.describe(&self.records));
                self.diagnostics
                    .push(spans.into_iter().fold(warning, |warning, other| warning.with_label(other, "the other one")));
            }
        }
    }
}
