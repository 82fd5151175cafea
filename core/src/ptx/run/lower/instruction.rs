//! One instruction as its lowering sees it. Modifiers are taken as they are understood, and any that is left over
//! refuses the instruction, so that none is ever ignored by oversight.

use crate::{
    kernel::Rounding,
    ptx::{
        Space, Type, abridged,
        syntax::{Instruction, Module, Operand},
    },
    source::{Diagnostic, Span},
};
use alloc::{boxed::Box, format, vec::Vec};
use core::fmt::Display;

/// A lowering's result, or why the kernel cannot run.
pub type Lowered<T = ()> = Result<T, Box<Diagnostic>>;

pub fn refuse<T>(span: Span, what: impl Display) -> Lowered<T> {
    Err(Box::new(Diagnostic::error(span, format!("cannot run {what}"))))
}

pub struct Instr<'a> {
    pub opcode: &'a str,
    pub operands: &'a [Operand],
    pub span: Span,
    mnemonic: &'a str,
    /// The dotted words that have not been taken yet.
    words: Vec<&'a str>,
}

impl<'a> Instr<'a> {
    pub fn new(module: &'a Module, instruction: &Instruction) -> Self {
        Self {
            opcode: module.opcode(instruction),
            operands: &module[instruction.operands],
            span: instruction.mnemonic_span,
            mnemonic: &module[instruction.mnemonic],
            words: module.words(instruction).skip(1).collect(),
        }
    }

    pub fn unsupported<T>(&self) -> Lowered<T> {
        refuse(self.span, format_args!("`{}`", abridged(self.mnemonic)))
    }

    /// Fails if a modifier is left.
    pub fn finish(&self) -> Lowered {
        let Some(word) = self.words.first() else { return Ok(()) };
        refuse(self.span, format_args!("`{}` with `.{}`", self.opcode, abridged(word)))
    }

    pub fn operand(&self, index: usize) -> Lowered<Operand> {
        self.operands.get(index).copied().map_or_else(|| self.unsupported(), Ok)
    }

    /// Takes the first word that `read` understands.
    pub fn take_with<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (at, value) = self.words.iter().enumerate().find_map(|(at, word)| Some((at, read(word)?)))?;
        self.words.remove(at);
        Some(value)
    }

    pub fn take(&mut self, word: &str) -> bool {
        self.take_one_of(&[word]).is_some()
    }

    pub fn take_one_of(&mut self, choices: &[&str]) -> Option<&'a str> {
        self.take_with(|word| choices.contains(&word).then_some(word))
    }

    /// Takes the first word that the table has, and gives its value.
    pub fn choice<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|word| table.iter().find(|row| row.0 == word).map(|row| row.1))
    }

    pub fn required<T: Copy>(&mut self, table: &[(&str, T)]) -> Lowered<T> {
        self.choice(table).map_or_else(|| self.unsupported(), Ok)
    }

    /// Takes words that make no difference to the result, whatever follows a `::` in them.
    pub fn ignore(&mut self, stems: &[&str]) {
        self.words.retain(|word| !stems.contains(&word.split(':').next().unwrap_or(word)));
    }

    pub fn ignore_all(&mut self) {
        self.words.clear();
    }

    pub fn peek_type(&self) -> Option<Type> {
        self.words.iter().find_map(|word| Type::named(word))
    }

    /// Takes the next type.
    pub fn ty(&mut self) -> Lowered<Type> {
        self.take_with(Type::named).map_or_else(|| self.unsupported(), Ok)
    }

    /// Takes the state space. There is none for a generic address.
    pub fn space(&mut self) -> Option<Space> {
        self.take_with(Space::named)
    }

    /// Takes `.v2` or the like.
    pub fn vector_length(&mut self) -> usize {
        self.choice(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    pub fn rounding(&mut self) -> Rounding {
        use Rounding::*;
        self.choice(&[("rn", Nearest), ("rz", Zero), ("rm", Down), ("rp", Up)]).unwrap_or(Nearest)
    }
}

/// The type and number of the values in a packed type; any other type and 1.
pub fn unpacked(ty: Type) -> (Type, u32) {
    let split = |suffix, count| Some((Type::named(ty.name().strip_suffix(suffix)?)?, count));
    split("x2", 2).or_else(|| split("x4", 4)).unwrap_or((ty, 1))
}

/// Whether it is an integer, or packs integers, with a sign.
pub fn is_signed(ty: Type) -> bool {
    ty.name().starts_with('s')
}
