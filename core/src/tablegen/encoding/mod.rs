//! Instructions: the defs that have a field `bits<N> Inst`, as patterns of fixed bits and operand bits.
//!
//! An operand's value is the number in its field. What a back end's C++ does to it first, such as halving a
//! branch offset, is not written in TableGen.

mod diagram;
mod overlap;
mod word;

pub(super) use overlap::Overlap;
pub(super) use word::hex;

use super::{
    limits::MAX_OPERAND_BITS,
    model::{DefId, Kind, Records, Symbol, Value},
};
use crate::{bits::Bit, source::closest};
use alloc::{format, string::String, vec, vec::Vec};

/// What one bit of an instruction holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Fixed(bool),
    /// An index into the operands, and a bit of that operand.
    Operand(u16, u8),
    /// `?`: written as 0, and not looked at.
    Free,
    /// An expression that is not worked out.
    Computed,
}

pub(super) struct Operand {
    pub name: Symbol,
    /// Which of its bits the instruction holds.
    held: i128,
}

pub(super) struct Encoding {
    pub def: DefId,
    /// Lowest first.
    slots: Vec<Slot>,
    pub operands: Vec<Operand>,
    /// Whether a disassembler would know it: it has a fixed bit, and is not marked as a pseudo-instruction.
    is_real: bool,
}

/// An instruction that a word matches, with a value for each operand.
pub(super) struct Match<'a> {
    pub encoding: &'a Encoding,
    pub values: Vec<Option<i128>>,
    pub word: Vec<Bit>,
}

/// The encodings in some [`Records`]. Its methods take those same records.
pub struct InstructionSet {
    /// In the order of their defs.
    encodings: Vec<Encoding>,
}

impl Operand {
    /// Its bits up to the highest that is held.
    pub fn width(&self) -> u32 {
        i128::BITS - self.held.leading_zeros()
    }

    /// The value that a text gives it: a number, or a register that has a `HWEncoding`.
    pub fn parse(&self, records: &Records, text: &str) -> Result<i128, String> {
        let (name, width) = (records.symbols.text(self.name), self.width());
        let register = || records.values.as_number(records.field_named(records.def_named(text)?, "HWEncoding")?);
        let Some(value) = word::number(text).or_else(|| register().map(i128::from)) else {
            return Err(format!("`{name}` needs a number or a def with a `HWEncoding`, not `{text}`"));
        };
        let (least, most) = (-1 << (width - 1), (1 << width) - 1);
        if !(least..=most).contains(&value) {
            return Err(format!("`{name}` has {width} bits, which hold {least} to {most} and not {value}"));
        }
        match value & most & !self.held {
            0 => Ok(value & most),
            lost => {
                Err(format!("the instruction has no place for bit {} of `{name}`, which {value} sets", lost.ilog2()))
            }
        }
    }

    /// A value, and what it is as a signed number if that differs.
    pub fn show(&self, value: i128) -> String {
        match value >> (self.width() - 1) {
            1 if self.width() > 1 => format!("{value} (signed {})", value - (1 << self.width())),
            _ => format!("{value}"),
        }
    }
}

impl Records {
    pub(super) fn def_named(&self, name: &str) -> Option<DefId> {
        self.def_by_symbol(self.symbols.find(name.as_bytes())?)
    }

    pub(super) fn field_named(&self, def: DefId, name: &str) -> Option<Value> {
        self.field_of(def, self.symbols.find(name.as_bytes())?).map(|(_, value)| value)
    }
}

impl Encoding {
    fn new(records: &Records, def: DefId, bits: &[Value]) -> Self {
        let mut operands: Vec<Operand> = Vec::new();
        let mut slot = |&bit: &Value| {
            let variable =
                records.values.as_bit_of_variable(bit).or(records.values.as_variable(bit).map(|name| (name, 0)));
            match (bit.as_bit(), variable) {
                (Some(is_set), _) => Slot::Fixed(is_set),
                (_, Some((name, index @ ..MAX_OPERAND_BITS))) => {
                    let place = operands.iter().position(|operand| operand.name == name).unwrap_or(operands.len());
                    if place == operands.len() {
                        operands.push(Operand { name, held: 0 });
                    }
                    operands[place].held |= 1 << index;
                    Slot::Operand(place as u16, index as u8)
                }
                _ if bit == Value::UNSET => Slot::Free,
                _ => Slot::Computed,
            }
        };
        // Operands are listed as they are read, from the top.
        let mut slots: Vec<_> = bits.iter().rev().map(&mut slot).collect();
        slots.reverse();
        let is_pseudo = ["isPseudo", "isCodeGenOnly", "isAsmParserOnly"]
            .iter()
            .any(|flag| records.field_named(def, flag) == Some(Value::ONE_BIT));
        Self { def, is_real: !is_pseudo && slots.iter().any(|slot| matches!(slot, Slot::Fixed(_))), slots, operands }
    }

    /// The word for a value of each operand. The bits of an operand that has none stay open.
    pub fn word(&self, values: &[Option<i128>]) -> Vec<Bit> {
        let bit = |slot: &Slot| match *slot {
            Slot::Fixed(is_set) => Some(is_set),
            Slot::Operand(operand, index) => {
                values.get(usize::from(operand)).copied().flatten().map(|value| value >> index & 1 == 1)
            }
            Slot::Free => Some(false),
            Slot::Computed => None,
        };
        self.slots.iter().map(|slot| bit(slot).map_or(Bit::Open, word::bit)).collect()
    }

    /// The whole word in hex, given every operand.
    pub fn encode(&self, values: &[Option<i128>]) -> Result<String, String> {
        match self.slots.iter().position(|&slot| slot == Slot::Computed) {
            Some(bit) => Err(format!(
                "bit {bit} of `Inst` is an expression, and only fixed bits and operand bits can be encoded"
            )),
            None => Ok(hex(&self.word(values))),
        }
    }

    fn matches(&self, given: &word::Given) -> Option<Match<'_>> {
        let is_set = |place| given.bits.get(place) == Some(&true);
        let fixed_agree = self.slots.iter().enumerate().all(|(place, &slot)| slot != Slot::Fixed(!is_set(place)));
        if !(self.is_real && fixed_agree && given.suits(self.slots.len())) {
            return None;
        }
        let (mut values, mut seen) = (vec![0; self.operands.len()], vec![0i128; self.operands.len()]);
        for (place, &slot) in self.slots.iter().enumerate() {
            if let Slot::Operand(operand, index) = slot {
                let (operand, bit) = (usize::from(operand), i128::from(is_set(place)) << index);
                // An operand's bit that is held twice must be the same both times.
                if (values[operand] ^ bit) & seen[operand] & 1 << index != 0 {
                    return None;
                }
                (values[operand], seen[operand]) = (values[operand] | bit, seen[operand] | 1 << index);
            }
        }
        let word = given.word(self.slots.len());
        Some(Match { encoding: self, values: values.into_iter().map(Some).collect(), word })
    }

    fn fixed_count(&self) -> usize {
        self.slots.iter().filter(|slot| matches!(slot, Slot::Fixed(_))).count()
    }
}

impl Match<'_> {
    /// The operands as `name=value`, with spaces between them.
    pub fn operands(&self, records: &Records) -> String {
        let pairs = self.encoding.operands.iter().zip(self.values.iter().flatten());
        pairs
            .map(|(operand, value)| format!("{}={value}", records.symbols.text(operand.name)))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl InstructionSet {
    /// Finds the instructions.
    pub fn new(records: &Records) -> Self {
        let Some(inst) = records.symbols.find(b"Inst") else { return Self { encodings: Vec::new() } };
        let encodings = records.listed.iter().filter_map(|&def| {
            let bits = records.values.parts_if(Kind::Bits, records.field_of(def, inst)?.1)?;
            bits.iter().any(|&bit| bit != Value::UNSET).then(|| Encoding::new(records, def, bits))
        });
        let mut encodings: Vec<_> = encodings.collect();
        encodings.sort_by_key(|encoding| encoding.def.0);
        Self { encodings }
    }

    pub(super) fn len(&self) -> usize {
        self.encodings.len()
    }

    pub(super) fn of(&self, def: DefId) -> Option<&Encoding> {
        self.encodings.binary_search_by_key(&def.0, |encoding| encoding.def.0).ok().map(|index| &self.encodings[index])
    }

    /// The word, in hex, for a line such as `ADDI rd=1 rs1=2 imm12=-1`.
    pub fn encode(&self, records: &Records, line: &str) -> Result<String, String> {
        let mut words = line.split([' ', '\t', ',', '=']).filter(|word| !word.is_empty());
        let name = words.next().unwrap_or_default();
        let Some(encoding) = records.def_named(name).and_then(|def| self.of(def)) else {
            let names: Vec<_> = self.encodings.iter().map(|encoding| records.def_name(encoding.def)).collect();
            let meant =
                closest(name, names.iter().map(|name| &**name)).map(|meant| format!("; did you mean `{meant}`?"));
            return Err(format!("there is no def `{name}` with bits in a field `Inst`{}", meant.unwrap_or_default()));
        };
        let names: Vec<_> = encoding.operands.iter().map(|operand| records.symbols.text(operand.name)).collect();
        let usage =
            || format!("write `{}`", names.iter().fold(String::from(name), |line, name| format!("{line} {name}=N")));
        let mut values = vec![None; names.len()];
        while let Some(operand) = words.next() {
            let place = names.iter().position(|name| name == operand).filter(|&place| values[place].is_none());
            let (Some(place), Some(text)) = (place, words.next()) else {
                return Err(format!("`{operand}` is out of place; {}", usage()));
            };
            values[place] = Some(encoding.operands[place].parse(records, text)?);
        }
        match values.iter().position(Option::is_none) {
            Some(place) => Err(format!("`{}` has no value; {}", names[place], usage())),
            None => encoding.encode(&values),
        }
    }

    fn widths(&self) -> impl Iterator<Item = usize> {
        self.encodings.iter().map(|encoding| encoding.slots.len())
    }

    fn read(&self, word: &str) -> Result<word::Given, String> {
        word::Given::parse(word, self.widths().max().ok_or("no def has bits in a field `Inst`")?)
    }

    /// A word's bits, as many as the widest instruction has that it could be.
    pub(super) fn bits_of(&self, word: &str) -> Option<Vec<Bit>> {
        let given = self.read(word).ok()?;
        self.widths().filter(|&width| given.suits(width)).max().map(|width| given.word(width))
    }

    /// The instructions that a word matches, those with the most fixed bits first.
    pub(super) fn matches(&self, word: &str) -> Result<Vec<Match<'_>>, String> {
        let given = self.read(word)?;
        let mut matches: Vec<_> = self.encodings.iter().filter_map(|encoding| encoding.matches(&given)).collect();
        matches.sort_by_cached_key(|found| core::cmp::Reverse(found.encoding.fixed_count()));
        if matches.is_empty() { Err(format!("no instruction matches `{}`", word.trim())) } else { Ok(matches) }
    }

    /// A line as [`encode`](Self::encode) takes it for each instruction that matches a word, the closest first.
    /// The word is in hex or binary, or is its bytes from the lowest.
    pub fn decode(&self, records: &Records, word: &str) -> Result<Vec<String>, String> {
        let line = |found: Match| {
            format!("{} {}", records.def_name(found.encoding.def), found.operands(records)).trim_end().into()
        };
        Ok(self.matches(word)?.into_iter().map(line).collect())
    }
}
