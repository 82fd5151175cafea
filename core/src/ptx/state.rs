//! The state of an instruction: each of its parts, named by its role and explained.

use super::{
    Checked, Space, Type,
    isa::{self, Form, Kind, Need, Requirement, Role, Signature, glossary},
    lexer::word_spans,
    listed,
    syntax::{Guard, Operand, OperandKind},
};
use crate::source::Span;
use alloc::{format, string::String, vec::Vec};

/// Everything that one instruction says, and what it leaves to defaults.
#[derive(Clone, Debug)]
pub struct State {
    /// The predicate that it runs under.
    pub guard: Option<Guard>,
    /// The word before the first dot.
    pub opcode: &'static str,
    /// What the instruction does.
    pub summary: &'static str,
    /// The letters of the opcode that vary a simpler one.
    pub modifiers: Vec<Modifier>,
    /// The dotted words in the order written, then what applies for those left out.
    pub affixes: Vec<Affix>,
    /// The operands in order. Each side of `a|b`, and each part of `[texture, {x, y}]`, is one.
    pub operands: Vec<OperandState>,
    /// The one signature that it matches.
    pub signature: &'static Signature,
    /// The oldest header that has it, with these affixes and operands.
    pub requirement: Requirement,
}

/// Letters within an opcode, such as the `c` of `addc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modifier {
    /// The letters.
    pub letters: &'static str,
    /// What they change.
    pub meaning: &'static str,
}

/// The letters of each modifier, the opcodes or `family*ending` that have it, and its meaning.
const MODIFIERS: [(&str, &[&str], &str); 8] = [
    ("c", &["addc", "subc", "madc"], "takes the carry flag in"),
    ("c", &["cnot"], "reads its operand as a C truth value"),
    ("24", &["mul24", "mad24"], "multiplies the low 24 bits"),
    ("u", &["ldu", "prefetchu"], "the address is uniform across the warp"),
    ("p", &["setp", "selp", "testp", "isspacep", "istypep"], "works with a predicate"),
    ("v", &["video"], "a video instruction, which works on parts of registers"),
    ("2", &["video*2"], "works on two half-words at once"),
    ("4", &["video*4"], "works on four bytes at once"),
];

/// One dotted word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affix {
    /// The word, without its dot.
    pub word: &'static str,
    /// What it says about the instruction.
    pub role: Role,
    /// A sentence on what it means here.
    pub meaning: String,
    /// Whether it is in the text.
    pub presence: Presence,
}

/// Whether an [`Affix`] is in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It is written here.
    Written(Span),
    /// It is left out, and applies all the same.
    Default,
    /// It is left out, as are its alternatives. The meaning says what holds instead.
    Absent,
}

/// One operand.
#[derive(Clone, Debug, PartialEq)]
pub struct OperandState {
    /// Its name in the signature, such as `d` or `membermask`.
    pub role: &'static str,
    /// What it is to this instruction.
    pub meaning: &'static str,
    /// The type that it is read or written as, if it is a value.
    pub ty: Option<Type>,
    /// How many values of that type it has.
    pub lanes: u16,
    /// The state space, if it is an address that is not generic.
    pub space: Option<Space>,
    /// Whether the instruction writes it.
    pub is_written: bool,
    /// The operand in the syntax tree.
    pub syntax: Operand,
}

impl State {
    /// The first operand that the instruction writes.
    pub fn destination(&self) -> Option<&OperandState> {
        self.operands.iter().find(|operand| operand.is_written)
    }

    /// The words of one role that apply, whether written or by default.
    pub fn words(&self, role: Role) -> impl Iterator<Item = &'static str> {
        let affixes = self.affixes.iter().filter(move |affix| affix.role == role && affix.presence != Presence::Absent);
        affixes.map(|affix| affix.word)
    }
}

impl Checked {
    /// The state of the instruction with this index in the module, which was checked from `text`, unless its mnemonic is wrong.
    /// If only its operands are wrong, the state is that of the nearest form.
    pub fn state(&self, text: &str, index: usize) -> Option<State> {
        let (form, module) = (self.form(index)?, &self.module);
        let instruction = &module.instructions[index];
        let signature = form.signature;
        let opcode = isa::opcode(signature.name);
        let written = module.words(instruction).zip(word_spans(text, instruction.mnemonic_span)).skip(1);
        let mut operands = Vec::new();
        for (need, operand) in form.operands.iter().zip(&module[instruction.operands]) {
            let is_split =
                matches!(operand.kind, OperandKind::Pair(_) | OperandKind::Indexed(_)) && !need.parts.is_empty();
            let parts = if is_split { &module[operand.kind.elements()] } else { core::slice::from_ref(operand) };
            operands.extend(need.leaves().iter().zip(parts).map(|(need, part)| operand_state(opcode, need, *part)));
        }
        Some(State {
            guard: instruction.guard,
            opcode,
            summary: glossary::instruction(signature.name),
            modifiers: modifiers(opcode, signature.family),
            affixes: affixes(opcode, form, written),
            operands,
            requirement: form.requirement(),
            signature,
        })
    }
}

fn operand_state(opcode: &str, need: &Need, syntax: Operand) -> OperandState {
    OperandState {
        role: need.name,
        meaning: glossary::operand(need.name, opcode),
        ty: (need.kind == Kind::Value).then_some(need.ty),
        lanes: need.lanes.max(1),
        space: need.space.filter(|_| need.kind == Kind::Address),
        is_written: need.is_result,
        syntax,
    }
}

fn affixes<'a>(opcode: &str, form: &Form, mut written: impl Iterator<Item = (&'a str, Span)>) -> Vec<Affix> {
    let signature = form.signature;
    let mut affixes = Vec::new();
    for (word, (_, span)) in signature.name.split('.').skip(1).zip(&mut written) {
        let meaning = format!("part of the name `{}`", signature.name);
        affixes.push(Affix { word, role: Role::Operation, meaning, presence: Presence::Written(span) });
    }
    let affix = |word, presence| {
        let (role, meaning) = glossary::word(word, opcode).unwrap_or((Role::Mode, String::new()));
        Affix { word, role, meaning, presence }
    };
    let mut types = 0;
    for (spelling, span) in written {
        let Some(&word) = form.filled.iter().flatten().find(|&&word| word == spelling) else { continue };
        let mut affix = affix(word, Presence::Written(span));
        if affix.role == Role::Type {
            let typed = form.operands.iter().flat_map(Need::leaves).filter(|need| need.type_slot == Some(types));
            let names = listed(typed.map(|need| need.name), "", "and");
            if !names.is_empty() {
                affix.meaning = format!("the type of {names}: {}", affix.meaning);
            }
            types += 1;
        }
        affixes.push(affix);
    }
    for (slot, _) in signature.slots.iter().zip(&form.filled).filter(|(_, filled)| filled.is_none()) {
        let absent = || {
            let (word, (role, meaning)) =
                slot.words.iter().find_map(|&word| Some((word, glossary::without(word, opcode)?)))?;
            Some(Affix { word, role, meaning: meaning.into(), presence: Presence::Absent })
        };
        affixes.extend(slot.default.map(|word| affix(word, Presence::Default)).or_else(absent));
    }
    affixes
}

fn modifiers(opcode: &str, family: &str) -> Vec<Modifier> {
    let has = |owner: &&str| match owner.split_once('*') {
        Some((owner, end)) => owner == family && opcode.ends_with(end),
        None => *owner == opcode || *owner == family,
    };
    let rows = MODIFIERS.iter().filter(|(_, owners, _)| owners.iter().any(has));
    rows.map(|&(letters, _, meaning)| Modifier { letters, meaning }).collect()
}
