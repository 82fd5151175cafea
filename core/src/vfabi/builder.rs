//! The form that builds a name from its fields.

use super::{Fields, Isa, Kind, Length, Name, ParameterFields, demangle, inspect, limits::MAX_FORM_PARAMETERS};
use crate::{
    analysis::{Block, Control, ControlKind, Named, Settings, Tone},
    source::{Action, Span},
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::str::FromStr;

/// The setting that holds the name which the form starts from. The keys of its fields include that name,
/// so that this one setting fills the whole form afresh.
const START_KEY: &str = "build";
const DEFAULT_START: &str = "_ZGVdN8v_cosf";

/// The form and what it makes, with a button that adds the name to `text`.
pub fn tab(text: &str, settings: &Settings, selected: Option<Name>) -> Vec<Block> {
    let start = settings.get(START_KEY).and_then(|start| demangle(start).ok());
    let Some(start) = start.or(demangle(DEFAULT_START).ok()) else { return Vec::new() };
    let mut form = Form { settings, start: start.text, line: Vec::new(), blocks: Vec::new(), problem: None };
    let fields = form.fields(Fields::from(&start));
    let Form { mut blocks, problem, .. } = form;
    if let Some(selected) = selected.filter(|selected| selected.text != start.text) {
        blocks.push(Block::Button("Start from the selected name".into(), Action::set(START_KEY, selected.text)));
    }
    match problem.map_or_else(|| fields.mangle(), Err) {
        Ok(built) => {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            let insert = Action::replace(Span::at(text.len()), format!("{gap}{built}\n"));
            blocks.extend([Block::Code(built.clone()), Block::Button("Add to the text".into(), insert)]);
            blocks.extend(demangle(&built).iter().flat_map(|name| inspect::explain(name, name.parts(None), settings)));
        }
        Err(problem) => blocks.push(Block::Notice(Tone::Error, inspect::as_sentence(&problem))),
    }
    blocks
}

/// Draws each control as it reads its value.
struct Form<'a> {
    settings: &'a Settings,
    start: &'a str,
    line: Vec<Control>,
    blocks: Vec<Block>,
    /// The first value that could not be read.
    problem: Option<String>,
}

impl Form<'_> {
    fn fields(&mut self, start: Fields) -> Fields {
        let isas = Isa::KNOWN.map(|isa| (isa, Named::new(isa.token(), format!("{} ({})", isa.title(), isa.token()))));
        let isa = self.select("isa", "Instruction set", start.isa, &isas);
        let masked = self.control("masked", "Masked", start.masked.to_string(), ControlKind::Toggle) == "true";
        let vlen = match &*self.text("vlen", "Lanes", start.vlen.token(), "a number, or x for scalable") {
            "x" | "X" | "scalable" => Length::Scalable,
            lanes => Length::Fixed(self.parse("the number of lanes", lanes).unwrap_or(0)),
        };
        let counts: Vec<_> = (0..=MAX_FORM_PARAMETERS).map(|n| (n, Named::new(n.to_string(), n.to_string()))).collect();
        let count = self.select("count", "Parameters", start.parameters.len(), &counts);
        self.end_line();
        let parameters = (0..count).map(|index| self.parameter(index, start.parameters.get(index))).collect();
        let scalar_name = self.text("scalar", "Scalar name", start.scalar_name, "such as cosf");
        let redirection = if start.redirected == Some(true) { start.vector_name } else { String::new() };
        let vector_name = self.text("vector", "Redirect to", redirection, "optional, except for LLVM");
        self.end_line();
        if [&scalar_name, &vector_name].iter().any(|name| name.contains(char::is_whitespace)) {
            self.problem.get_or_insert("a function's name cannot contain spaces".into());
        }
        let redirected = Some(!vector_name.is_empty());
        let (isa_letter, vlen_spelling) = (None, None);
        Fields { isa, isa_letter, masked, vlen, vlen_spelling, parameters, scalar_name, vector_name, redirected }
    }

    fn parameter(&mut self, index: usize, start: Option<&ParameterFields>) -> ParameterFields {
        let kinds = Kind::ALL.map(|kind| {
            let step = if kind.has_position() { ", run-time step" } else { "" };
            (kind, Named::new(kind.token(), format!("{}{step} ({})", kind.title(), kind.token())))
        });
        let start_kind = start.map_or(Kind::Vector, |start| start.kind);
        let kind = self.select(&format!("{index}.kind"), &format!("Parameter {index}"), start_kind, &kinds);
        let start_number = start.filter(|start| start.kind == kind).and_then(|start| start.step_or_position);
        let step_or_position = if kind.has_step() {
            self.number(&format!("{index}.step"), "Step", start_number, "1")
        } else if kind.has_position() {
            self.number(&format!("{index}.position"), "Position of the step", start_number, "from 0")
        } else {
            None
        };
        let start_alignment = start.map(|start| start.alignment).filter(|&bytes| bytes > 0);
        let alignment = self.number(&format!("{index}.alignment"), "Alignment", start_alignment, "none").unwrap_or(0);
        self.end_line();
        ParameterFields { kind, step_or_position, alignment, spelling: None }
    }

    fn end_line(&mut self) {
        self.blocks.push(Block::Form(core::mem::take(&mut self.line)));
    }

    fn key(&self, field: &str) -> String {
        format!("{START_KEY}.{}.{field}", self.start)
    }

    fn control(&mut self, field: &str, label: &str, default: String, kind: ControlKind) -> String {
        let key = self.key(field);
        let value = self.settings.get(&key).cloned().unwrap_or(default);
        self.line.push(Control { key, label: label.into(), value: value.clone(), kind });
        value
    }

    fn text(&mut self, field: &str, label: &str, default: String, hint: &str) -> String {
        self.control(field, label, default, ControlKind::Text(hint.into())).trim().into()
    }

    /// A choice that is not on offer, from a link or from the starting name, gives way to the first.
    fn select<T: Copy + PartialEq>(&mut self, field: &str, label: &str, default: T, choices: &[(T, Named)]) -> T {
        let key = self.key(field);
        let set = self.settings.get(&key);
        let is_chosen = |(value, named): &&(T, Named)| set.map_or(*value == default, |id| *id == named.id);
        let (value, named) = choices.iter().find(is_chosen).unwrap_or(&choices[0]);
        let kind = ControlKind::Select(choices.iter().map(|(_, named)| named.clone()).collect());
        self.line.push(Control { key, label: label.into(), value: named.id.clone(), kind });
        *value
    }

    fn number<T: FromStr + ToString>(&mut self, field: &str, label: &str, default: Option<T>, hint: &str) -> Option<T> {
        let text = self.text(field, label, default.map(|number| number.to_string()).unwrap_or_default(), hint);
        if text.is_empty() { None } else { self.parse(&format!("the {}", label.to_ascii_lowercase()), &text) }
    }

    fn parse<T: FromStr>(&mut self, what: &str, text: &str) -> Option<T> {
        let number = text.parse().ok();
        if number.is_none() {
            self.problem.get_or_insert(format!("{what} must be a whole number within range, not `{text}`"));
        }
        number
    }
}
