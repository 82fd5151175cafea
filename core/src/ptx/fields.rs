//! An instruction's state as labelled parts for people, and as JSON for programs.

use super::{
    Checked, OperandState, Presence, State, abridged,
    syntax::{Constant, Guard, Lanes, Module, Name, OperandKind, Prefix, Selector},
};
use crate::{
    analysis::Part,
    source::{LineIndex, Span},
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use serde::{Serialize, Serializer};

impl State {
    /// Each part of the instruction with this index, with a sentence; then what its missing parts default to.
    pub fn parts(&self, text: &str, module: &Module, index: usize) -> Vec<Part> {
        let start = module.instructions[index].mnemonic_span.start as usize;
        let part = |span: Span, label: &str, meaning| Part {
            text: text[span.range()].into(),
            label: label.into(),
            meaning,
            span: Some(span),
        };
        let mut parts = Vec::from_iter(self.guard.map(|guard| {
            let meaning = format!("runs only where `{}` is {}", abridged(&text[guard.span.range()]), !guard.is_negated);
            part(Span { start: module.instructions[index].span.start, ..guard.span }, "guard", meaning)
        }));
        let modifiers = self.modifiers.iter().map(|modifier| format!("; `{}`: {}", modifier.letters, modifier.meaning));
        parts.push(part(
            Span::new(start, start + self.opcode.len()),
            "opcode",
            modifiers.fold(self.summary.into(), |all: String, one| all + &one),
        ));
        let mut defaults = Vec::new();
        for affix in &self.affixes {
            let (label, meaning) = (affix.role.name(), affix.meaning.clone());
            let implied = |text, meaning| Part { text, label: label.into(), meaning, span: None };
            match affix.presence {
                Presence::Written(span) => parts.push(part(span, label, meaning)),
                Presence::Default => {
                    defaults.push(implied(format!(".{}", affix.word), format!("by default: {meaning}")))
                }
                Presence::Absent => defaults.push(implied(format!("no .{}", affix.word), meaning)),
            }
        }
        parts.extend(
            self.operands
                .iter()
                .map(|operand| part(operand.syntax.span, operand.role, operand_sentence(module, operand))),
        );
        parts.extend(defaults);
        parts
    }
}

fn operand_sentence(module: &Module, operand: &OperandState) -> String {
    let verb = if operand.is_written { "written" } else { "read" };
    let usage = match (operand.ty, operand.lanes, operand.space) {
        (Some(ty), 1, _) => format!(", {verb} as `{ty}`"),
        (Some(ty), lanes, _) => format!(", {verb} as {lanes} of `{ty}`"),
        (None, _, Some(space)) => format!(", in `{space}`"),
        (None, _, None) => String::new(),
    } + &marks(operand.syntax.kind);
    let detail = match operand.syntax.kind {
        OperandKind::Constant(Constant::F32(bits)) => format!("the float {:?}", f32::from_bits(bits)),
        OperandKind::Constant(Constant::F64(bits)) => format!("the float {:?}", f64::from_bits(bits)),
        OperandKind::Constant(Constant::Integer { bits, is_unsigned: true }) => format!("the integer {bits}"),
        OperandKind::Constant(Constant::Integer { bits, .. }) => format!("the integer {}", bits as i64),
        OperandKind::Sink => "thrown away".into(),
        OperandKind::Address(Some(_), offset) if offset != 0 => format!("at an offset of {offset} bytes"),
        OperandKind::Name { name: Name::Register(symbol), .. } => {
            format!("a `{}` register", module[symbol.variable].ty)
        }
        OperandKind::Name { name: Name::Variable(symbol), .. } => {
            format!("a variable in `{}`", module[symbol.variable].space)
        }
        OperandKind::Name { name: Name::Special(special), .. } => special.meaning().into(),
        _ => return format!("{}{usage}", operand.meaning),
    };
    format!("{}{usage}: {detail}", operand.meaning)
}

/// What a sign or a selector does to a name.
fn marks(operand: OperandKind) -> String {
    let OperandKind::Name { prefix, selector, .. } = operand else { return String::new() };
    let numbered = |unit, lanes: Lanes| {
        let numbers: Vec<_> = lanes.digits().iter().map(u8::to_string).collect();
        format!(", only {unit}{} {}", if numbers.len() > 1 { "s" } else { "" }, numbers.join(", "))
    };
    let part = match selector {
        Selector::Bytes(lanes) => numbered("byte", lanes),
        Selector::Halves(lanes) => numbered("half-word", lanes),
        Selector::Component(_) | Selector::None => String::new(),
    };
    part + if prefix == Prefix::None { "" } else { ", negated" }
}

/// The state of a module's instructions, which serialises as `{"instructions": [...]}`.
pub struct Fields<'a> {
    /// The text that was checked.
    pub text: &'a str,
    /// What the check gave.
    pub checked: &'a Checked,
    /// The only line whose instructions are wanted.
    pub line: Option<u32>,
}

impl Fields<'_> {
    /// The index, line and state of each instruction that is wanted. One whose mnemonic is wrong has no state.
    pub fn states(&self) -> impl Iterator<Item = (usize, u32, Option<State>)> {
        let lines = LineIndex::new(self.text);
        self.checked.module.instructions.iter().enumerate().filter_map(move |(index, instruction)| {
            let (first, last) = (lines.line(instruction.span.start), lines.line(instruction.span.end));
            let is_wanted = self.line.is_none_or(|line| (first..=last).contains(&line));
            is_wanted.then(|| (index, first, self.checked.state(self.text, index)))
        })
    }

    fn record(&self, index: usize, line: u32, state: Option<State>) -> Record<'_> {
        let (module, text) = (&self.checked.module, self.text);
        let instruction = &module.instructions[index];
        let guard =
            |Guard { span, is_negated, .. }| GuardRecord { predicate: &text[span.range()], negated: is_negated };
        let operand = |operand: &OperandState| OperandRecord {
            text: &text[operand.syntax.span.range()],
            role: operand.role,
            r#type: operand.ty.map(|ty| ty.name()),
            lanes: operand.lanes,
            space: operand.space.map(|space| space.name()),
            written: operand.is_written,
        };
        let state = state.map(|state| StateRecord {
            modifiers: state.modifiers.iter().map(|modifier| modifier.letters).collect(),
            operands: state.operands.iter().map(operand).collect(),
            destination: state.destination().map(|operand| &text[operand.syntax.span.range()]),
            signature: state.signature.to_string(),
            version: state.requirement.version.to_string(),
            target: state.requirement.target.to_string(),
            affixes: (state.affixes.into_iter().filter(|affix| affix.presence != Presence::Absent))
                .map(|affix| AffixRecord {
                    word: affix.word,
                    role: affix.role.name(),
                    default: affix.presence == Presence::Default,
                    meaning: affix.meaning,
                })
                .collect(),
        });
        Record {
            line,
            opcode: module.opcode(instruction),
            guard: instruction.guard.map(guard),
            mnemonic: &module[instruction.mnemonic],
            state,
        }
    }
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Records<'a>(&'a Fields<'a>);
        impl Serialize for Records<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.states().map(|(index, line, state)| self.0.record(index, line, state)))
            }
        }
        serializer.collect_map([("instructions", Records(self))])
    }
}

#[derive(Serialize)]
struct Record<'a> {
    line: u32,
    opcode: &'a str,
    guard: Option<GuardRecord<'a>>,
    mnemonic: &'a str,
    #[serde(flatten)]
    state: Option<StateRecord<'a>>,
}

#[derive(Serialize)]
struct GuardRecord<'a> {
    predicate: &'a str,
    negated: bool,
}

#[derive(Serialize)]
struct StateRecord<'a> {
    modifiers: Vec<&'a str>,
    affixes: Vec<AffixRecord>,
    operands: Vec<OperandRecord<'a>>,
    destination: Option<&'a str>,
    signature: String,
    version: String,
    target: String,
}

#[derive(Serialize)]
struct AffixRecord {
    word: &'static str,
    role: &'static str,
    default: bool,
    meaning: String,
}

#[derive(Serialize)]
struct OperandRecord<'a> {
    text: &'a str,
    role: &'a str,
    r#type: Option<&'a str>,
    lanes: u16,
    space: Option<&'a str>,
    written: bool,
}
