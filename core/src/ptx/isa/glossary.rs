//! What each instruction, dotted word and operand means, from `glossary/`.
//!
//! A line is `keys: sentence`. In `words.txt` a `[role]` heading comes before its words, `!word` says what holds
//! without the word, and a key ending in `*` stands for all words that start so. Any key can be limited to some
//! opcodes, as in `lo@set,setp`.

use crate::ptx::Type;
use alloc::{boxed::Box, format, string::String, vec::Vec};
use hashbrown::HashMap;
use once_cell::race::OnceBox;

macro_rules! roles {
    ($($variant:ident $name:literal $doc:literal,)*) => {
        /// What a dotted word says about its instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Role {
            $(#[doc = $doc] $variant,)*
        }

        impl Role {
            const ALL: &[(Self, &str)] = &[$((Self::$variant, $name),)*];
        }
    };
}

roles! {
    Operation "operation" "What is done: the `lo` of `mul.lo`, the `add` of `atom.add`.",
    Type "type" "The type of one or more operands.",
    Space "state space" "The memory that an address is in.",
    Rounding "rounding" "How an inexact result is rounded, or that it is approximate.",
    Subnormals "subnormals" "Whether subnormal floats are flushed to zero.",
    Saturation "saturation" "How a result out of range is treated.",
    Carry "carry" "That the carry flag is written.",
    Comparison "comparison" "How two values are compared.",
    Combination "combination" "How a first result is combined with a further operand.",
    Ordering "memory order" "How an access is ordered with others.",
    Scope "scope" "Which threads take part or are ordered.",
    Cache "cache" "A hint to the caches.",
    Vector "vector" "How many values are moved at once.",
    Convergence "convergence" "What the threads of a warp do together.",
    Completion "completion" "How the end of asynchronous work is made known.",
    Shape "shape" "The size of a matrix or a tile.",
    Layout "layout" "How data is arranged.",
    Geometry "geometry" "The dimensions of a texture, surface or tensor.",
    Property "property" "What is asked for or replaced.",
    Mode "mode" "Any other choice.",
}

impl Role {
    /// Its name for people, such as "state space".
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

struct Sense {
    /// The opcodes that it is limited to, with commas between.
    opcodes: Option<&'static str>,
    role: Role,
    sentence: &'static str,
}

#[derive(Default)]
struct Senses(HashMap<&'static str, Vec<Sense>>);

impl Senses {
    fn read(text: &'static str) -> Self {
        let (mut senses, mut role) = (Self::default(), Role::Operation);
        for line in text.lines() {
            if let Some(heading) = line.strip_prefix('[') {
                role = Role::ALL.iter().find(|row| heading.strip_suffix(']') == Some(row.1)).map_or(role, |row| row.0);
            } else if let Some((keys, sentence)) = line.split_once(": ") {
                for key in keys.split(' ') {
                    let (key, opcodes) = key.split_once('@').map_or((key, None), |(key, only)| (key, Some(only)));
                    senses.0.entry(key).or_default().push(Sense { opcodes, role, sentence });
                }
            }
        }
        senses
    }

    fn get(&self, key: &str, opcode: &str) -> Option<&Sense> {
        let senses = self.0.get(key)?;
        let own =
            senses.iter().find(|sense| sense.opcodes.is_some_and(|only| only.split(',').any(|one| one == opcode)));
        own.or_else(|| senses.iter().find(|sense| sense.opcodes.is_none()))
    }
}

struct Glossary {
    instructions: Senses,
    words: Senses,
    operands: Senses,
}

fn glossary() -> &'static Glossary {
    static GLOSSARY: OnceBox<Glossary> = OnceBox::new();
    GLOSSARY.get_or_init(|| {
        Box::new(Glossary {
            instructions: Senses::read(include_str!("glossary/instructions.txt")),
            words: Senses::read(include_str!("glossary/words.txt")),
            operands: Senses::read(include_str!("glossary/operands.txt")),
        })
    })
}

/// What the instruction of this name does.
pub fn instruction(name: &str) -> &'static str {
    glossary().instructions.get(name, "").map_or("", |sense| sense.sentence)
}

/// What the operand of this name is.
pub fn operand(name: &str, opcode: &str) -> &'static str {
    glossary().operands.get(name, opcode).map_or("", |sense| sense.sentence)
}

/// The role and meaning of a dotted word after this opcode.
pub fn word(word: &str, opcode: &str) -> Option<(Role, String)> {
    if let Some(ty) = Type::named(word) {
        return Some((Role::Type, ty.meaning().into()));
    }
    if let Some([m, n, k @ ..]) = matrix_shape(word).as_deref() {
        let sentence = match k {
            [k] => format!("A is {m} by {k}, B is {k} by {n}, and the result is {m} by {n}"),
            _ => format!("each matrix is {m} by {n}"),
        };
        return Some((Role::Shape, sentence));
    }
    let stems = word.rmatch_indices("::").map(|(at, _)| format!("{}::*", &word[..at]));
    let sense = [word.into()].into_iter().chain(stems).find_map(|key: String| glossary().words.get(&key, opcode))?;
    Some((sense.role, sense.sentence.into()))
}

/// What holds when this optional word is left out, if that is worth saying.
pub fn without(word: &str, opcode: &str) -> Option<(Role, &'static str)> {
    glossary().words.get(&format!("!{word}"), opcode).map(|sense| (sense.role, sense.sentence))
}

/// The numbers in `m16n8k8` or `m8n8`.
fn matrix_shape(word: &str) -> Option<Vec<u32>> {
    word.strip_prefix('m')?.split(['n', 'k']).map(|number| number.parse().ok()).collect()
}
