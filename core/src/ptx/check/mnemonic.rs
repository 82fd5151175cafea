//! Says why a mnemonic matches no signature, and what would.

use crate::{
    ptx::{
        Type, abridged,
        isa::{self, Broken, Form, Placement, words_after},
        lexer::word_spans,
        listed,
    },
    source::{Action, Diagnostic, Span, closest},
};
use alloc::{format, string::String, vec, vec::Vec};

const MOST_SUGGESTIONS: usize = 3;

/// No instruction has this many dotted words, so past it we look for no fix.
const MOST_WORDS: usize = 24;

/// Tells whether the instruction's operands fit a form. Without it, nothing is suggested.
type Suits<'a> = Option<&'a dyn Fn(&Form) -> bool>;

/// What is wrong with a mnemonic.
struct Explanation {
    message: String,
    /// The word at fault, with the opcode as 0.
    word: Option<usize>,
    notes: Vec<String>,
    /// Valid mnemonics that are one change away.
    suggestions: Vec<String>,
}

pub(super) fn diagnose(text: &str, mnemonic: &str, span: Span, suits: Suits) -> Diagnostic {
    let Explanation { message, word, notes, suggestions } = explain(mnemonic, suits);
    let place = word.and_then(|word| word_spans(text, span).nth(word)).unwrap_or(span);
    let diagnostic = Diagnostic { notes, ..Diagnostic::error(place, message) };
    suggestions.into_iter().fold(diagnostic, |diagnostic, valid| {
        diagnostic.with_fix(format!("write `{valid}`"), Action::replace(span, valid))
    })
}

/// Why a mnemonic whose types may be left out matches no signature, with further sentences.
pub(in crate::ptx) fn explain_mnemonic(mnemonic: &str) -> (String, Vec<String>) {
    let Explanation { message, notes, suggestions, .. } = explain(mnemonic, Some(&|_| true));
    (message, suggestions.iter().map(|near| format!("did you mean `{near}`?")).chain(notes).collect())
}

fn explain(mnemonic: &str, suits: Suits) -> Explanation {
    let (opcode, siblings) = (isa::opcode(mnemonic), isa::siblings(mnemonic));
    let Some(name) = isa::name_of(mnemonic) else { return unknown_name(mnemonic, opcode, &siblings, suits) };
    let words = words_after(name, mnemonic);
    let mut placements = isa::placements(mnemonic);
    placements.sort_by_key(|placement| distance(placement, &words));
    let near = if words.len() <= MOST_WORDS && suits.is_some() {
        near_mnemonics(name, &words, &placements, &siblings)
    } else {
        Vec::new()
    };
    let suggestions = best(&near, suits);
    let longer_names: Vec<_> =
        suggestions.iter().filter_map(|near| isa::name_of(near)).filter(|other| other.len() > name.len()).collect();
    let nearest = &placements[0];
    let (message, word) = match (nearest.strays.first(), nearest.missing().next()) {
        (Some(_), _) if !longer_names.is_empty() => (
            format!(
                "there is no `{}`: with these words the instruction is {}",
                abridged(mnemonic),
                listed(longer_names, "", "or")
            ),
            None,
        ),
        (Some(&stray), _) => (stray_message(&placements, &words, stray), Some(name.split('.').count() + stray)),
        (None, Some(slot)) => {
            let slot = &nearest.signature.slots[slot];
            let what = if slot.is_type() { "a further type" } else { "a further modifier" };
            (format!("`{}` needs {what}: {}", abridged(mnemonic), listed(&slot.words, ".", "or")), None)
        }
        (None, None) => (broken_message(name, nearest.outcomes().into_iter().find_map(Result::err)), None),
    };
    let forms =
        placements.iter().take(MOST_SUGGESTIONS).map(|placement| format!("a near form is `{}`", placement.signature));
    Explanation { message, word, notes: forms.collect(), suggestions }
}

/// The first few of these mnemonics that suit the operands; or, if none does, that are valid.
fn best(near: &[String], suits: Suits) -> Vec<String> {
    let Some(suits) = suits else { return Vec::new() };
    let first_few = |suits: &dyn Fn(&Form) -> bool| -> Vec<String> {
        let distinct = near.iter().enumerate().filter(|&(at, one)| !near[..at].contains(one)).map(|(_, one)| one);
        distinct.filter(|one| isa::forms(one).iter().any(suits)).take(MOST_SUGGESTIONS).cloned().collect()
    };
    Some(first_few(suits)).filter(|suited| !suited.is_empty()).unwrap_or_else(|| first_few(&|_| true))
}

/// How far the words are from a signature. A wrong type weighs most, as it is least often the slip.
fn distance(placement: &Placement, words: &[&str]) -> usize {
    let weight = |&stray: &usize| if Type::named(words[stray]).is_some() { 3 } else { 2 };
    placement.strays.iter().map(weight).sum::<usize>() + placement.missing().count()
}

fn unknown_name(mnemonic: &str, opcode: &str, siblings: &[&str], suits: Suits) -> Explanation {
    let (message, mut near) = if siblings.is_empty() {
        let opcodes = isa::names().iter().map(|name| isa::opcode(name));
        let near = closest(opcode, opcodes).map(|near| format!("{near}{}", &mnemonic[opcode.len()..]));
        (
            format!("there is no instruction `{}`", abridged(opcode)),
            [mnemonic.to_ascii_lowercase()].into_iter().chain(near).collect(),
        )
    } else {
        let words = words_after(opcode, mnemonic);
        (format!("`{opcode}` is only the start of a name: {}", listed(siblings, "", "or")), renamed(&words, siblings))
    };
    let valid = best(&near, suits);
    near.retain(|near| siblings.is_empty() && isa::name_of(near).is_some());
    near.truncate(1);
    let notes =
        mnemonic.starts_with(|first: char| first.is_ascii_uppercase()).then(|| "opcodes are in lower case".into());
    let suggestions = if valid.is_empty() { near } else { valid };
    Explanation { message, word: Some(0), notes: notes.into_iter().collect(), suggestions }
}

fn joined(name: &str, words: &[&str]) -> String {
    words.iter().fold(name.into(), |mnemonic, word| mnemonic + "." + word)
}

/// The words after each longer name, without those that the name already has. `mul.lo` is the usual `mul`.
fn renamed(words: &[&str], names: &[&str]) -> Vec<String> {
    let mut names = names.to_vec();
    names.sort_by_key(|name| (!name.split('.').any(|own| words.contains(&own)), !name.ends_with(".lo")));
    let others =
        |name: &str| words.iter().copied().filter(|word| !name.split('.').any(|own| own == *word)).collect::<Vec<_>>();
    names.into_iter().map(|name| joined(name, &others(name))).collect()
}

/// Mnemonics that are one change away, likeliest first. They need not be valid.
fn near_mnemonics(name: &str, words: &[&str], placements: &[Placement], siblings: &[&str]) -> Vec<String> {
    let edited = |range: core::ops::Range<usize>, new: Option<&str>| {
        joined(name, &[&words[..range.start], new.as_slice(), &words[range.end..]].concat())
    };
    let first_type = words.iter().position(|word| Type::named(word).is_some()).unwrap_or(words.len());
    let mut near = if placements[0].strays.is_empty() { Vec::new() } else { renamed(words, siblings) };
    for (rank, placement) in placements.iter().enumerate().take(MOST_SUGGESTIONS) {
        let slots = &placement.signature.slots;
        let lacking = placement.missing().flat_map(|slot| slots[slot].words.iter().copied());
        match placement.strays[..] {
            [stray] => {
                let known = slots.iter().flat_map(|slot| slot.words.iter().copied());
                let bits = Type::named(words[stray]).map(Type::bits);
                let others =
                    lacking.filter(|&word| Type::named(word).map(Type::bits) == bits && (bits.is_some() || rank == 0));
                let spelling = closest(words[stray], known).filter(|_| bits.is_none());
                near.extend(spelling.into_iter().chain(others).map(|word| edited(stray..stray + 1, Some(word))));
                near.push(edited(stray..stray + 1, None));
            }
            [] => {
                let required = placement
                    .outcomes()
                    .into_iter()
                    .flat_map(|outcome| if let Err(Broken::Lacks(_, terms)) = outcome { terms } else { vec![] });
                let place = |word| if Type::named(word).is_some() { words.len() } else { first_type };
                near.extend(lacking.chain(required).map(|word| edited(place(word)..place(word), Some(word))));
                near.extend((0..words.len()).map(|at| edited(at..at + 1, None)));
            }
            _ => {}
        }
    }
    near
}

fn stray_message(placements: &[Placement], words: &[&str], stray: usize) -> String {
    let (nearest, word) = (&placements[0], abridged(words[stray]));
    let (name, slots) = (nearest.signature.name, &nearest.signature.slots);
    let types = || words.iter().filter(|word| Type::named(word).is_some());
    let rival =
        slots.iter().zip(&nearest.filled).find_map(|(slot, filled)| filled.filter(|_| slot.words.contains(&word)));
    let all_words = || placements.iter().flat_map(|placement| &placement.signature.slots).flat_map(|slot| &slot.words);
    match rival {
        _ if Type::named(word).is_some() && types().count() > slots.iter().filter(|slot| slot.is_type()).count() => {
            format!("`.{word}` is one type too many for `{name}`")
        }
        _ if !all_words().any(|known| *known == word) && Type::named(word).is_some() => {
            let known = Type::ALL.iter().filter(|ty| all_words().any(|known| *known == ty.name()));
            format!("`{name}` has no form for `.{word}`; its types are {}", listed(known, "", "and"))
        }
        _ if !all_words().any(|known| *known == word) => format!("`{name}` has no modifier `.{word}`"),
        Some(rival) if Type::named(word).is_none() && rival == word => format!("`.{word}` is given twice"),
        Some(rival) if Type::named(word).is_none() => format!("`.{word}` and `.{rival}` exclude each other"),
        _ => {
            let others: Vec<_> =
                words.iter().enumerate().filter(|&(at, _)| at != stray).map(|(_, word)| *word).collect();
            format!("`.{word}` does not go with `{}`", abridged(&joined(name, &others)))
        }
    }
}

fn broken_message(name: &str, broken: Option<Broken>) -> String {
    let words = |terms: &[&'static str], joint| {
        listed(terms.iter().map(|term| term.rsplit('=').next().unwrap_or(term)), ".", joint)
    };
    match broken {
        Some(Broken::Lacks(causes, needed)) => {
            format!("in this `{name}`, {} needs {}", words(&causes, "with"), words(&needed, "or"))
        }
        Some(Broken::Clash(terms)) if terms.len() > 1 => {
            format!("this `{name}` cannot have {} together", words(&terms, "and"))
        }
        Some(Broken::Clash(terms)) => format!("this `{name}` cannot have {}", words(&terms, "and")),
        None => format!("`{name}` has no such form"),
    }
}
