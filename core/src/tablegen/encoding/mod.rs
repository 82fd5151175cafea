//! Instructions: the defs that have a field `bits<N> Inst`, as patterns of fixed bits and operand bits.
//!
//! An operand's value is the number in its field. What a back end's C++ does to it first, such as halving a
//! branch offset, is not written in TableGen.

mod diagram;
mod overlap;
mod word;

pub(super) use overlap::Overlap;
pub(super) use word::{hex, number};

use super::{
    limits::{MAX_INSTRUCTION_BITS, MAX_OPERAND_BITS},
    model::{DefId, Kind, Records, Symbol, Value},
};
use crate::{bits::Bit, source::closest};
use alloc::{format, rc::Rc, string::String, vec, vec::Vec};
use hashbrown::HashMap;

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

/// Which of 64 bits are fixed, and which of those are set.
#[derive(Clone, Copy)]
struct Fixed {
    mask: u64,
    ones: u64,
}

/// Defs with the same `Inst` share what is read from it.
#[derive(Clone)]
pub(super) struct Encoding {
    pub def: DefId,
    /// Lowest first.
    slots: Rc<[Slot]>,
    fixed: Rc<[Fixed]>,
    pub operands: Rc<[Operand]>,
    /// Whether a disassembler would know it: it has a fixed bit, and is not marked as a pseudo-instruction.
    is_real: bool,
}

/// An instruction that a word matches, with a value for each operand.
pub(super) struct Match<'a> {
    pub encoding: &'a Encoding,
    pub values: Vec<Option<i128>>,
}

/// The encodings in some [`Records`]. Its methods take those same records.
///
/// ```
/// use opscope_core::tablegen::{File, InstructionSet, Options, evaluate};
///
/// let text = "def INC { bits<4> reg; bits<8> Inst = {1, 0, 1, 0, reg}; }";
/// let main = File { name: "isa.td".into(), text: text.into() };
/// let records = evaluate(main, &Options::default(), &mut |_, _| Err("no files here".into())).value;
/// let set = InstructionSet::new(&records);
/// assert_eq!(set.encode(&records, "INC reg=3").unwrap(), "0xa3");
/// assert_eq!(set.decode(&records, "0xa7").unwrap(), ["INC reg=7"]);
/// ```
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
        let fixed = slots.chunks(64).map(|slots| {
            let mask_of =
                |value| slots.iter().rev().fold(0, |mask, &slot| mask << 1 | u64::from(slot == Slot::Fixed(value)));
            Fixed { mask: mask_of(false) | mask_of(true), ones: mask_of(true) }
        });
        let is_real = slots.iter().any(|slot| matches!(slot, Slot::Fixed(_)));
        Self { def, fixed: fixed.collect(), slots: slots.into(), operands: operands.into(), is_real }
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
        Some(Match { encoding: self, values: values.into_iter().map(Some).collect() })
    }

    fn fixed_count(&self) -> u32 {
        self.fixed.iter().map(|fixed| fixed.mask.count_ones()).sum()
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
        let flags = ["isPseudo", "isCodeGenOnly", "isAsmParserOnly"].map(|flag| records.symbols.find(flag.as_bytes()));
        let mut known = HashMap::new();
        let encodings = records.listed.iter().filter_map(|&def| {
            let value = records.field_of(def, inst)?.1;
            let shared = known.entry(value).or_insert_with(|| {
                let bits =
                    records.values.parts_if(Kind::Bits, value).filter(|bits| bits.len() <= MAX_INSTRUCTION_BITS)?;
                bits.iter().any(|&bit| bit != Value::UNSET).then(|| Encoding::new(records, def, bits))
            });
            let encoding = shared.clone()?;
            let is_set = |&flag: &Symbol| records.field_of(def, flag).is_some_and(|(_, value)| value == Value::ONE_BIT);
            Some(Encoding { def, is_real: encoding.is_real && !flags.iter().flatten().any(is_set), ..encoding })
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
            if records.def_named(name).is_some() {
                return Err(format!("`{name}` has no bits set in a field `Inst` of up to {MAX_INSTRUCTION_BITS} bits"));
            }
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
        let none = || format!("no def has bits set in a field `Inst` of up to {MAX_INSTRUCTION_BITS} bits");
        word::Given::parse(word, self.widths().max().ok_or_else(none)?)
    }

    /// A word's bits: as many as its closest match has, or else the widest instruction that it could be.
    pub(super) fn bits_of(&self, word: &str, closest: Option<&Match>) -> Option<Vec<Bit>> {
        let given = self.read(word).ok()?;
        let widest = || self.widths().filter(|&width| given.suits(width)).max();
        closest.map(|found| found.encoding.slots.len()).or_else(widest).map(|width| given.word(width))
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
