//! Says what is wrong with an answer, field by field. An answer with no faults is right.

use super::question::{Question, statements};
use opscope_core::{
    analysis::{Image, Part},
    bits::{Bit, Diagram, DiagramField},
    source::{Severity, Span},
};
use opscope_web::analysis::Study;

/// More would bury the first.
const MAX_FAULTS: usize = 3;

/// For words whose bits the student set.
pub fn encoding(wanted: &[Diagram], given: &[u64]) -> Vec<String> {
    let given = wanted.iter().zip(given).map(|(word, &bits)| with_bits(word, bits));
    let faults = (1..).zip(wanted).zip(given).flat_map(|((number, word), given)| {
        let fault = |(index, raw): (usize, u64)| {
            let field = &word.fields[index];
            format!(
                "{} holds {}, which is not what the text says. {}",
                place(number, field),
                named(field, raw),
                field.meaning
            )
        };
        differences(word, &given).map(fault).collect::<Vec<_>>()
    });
    faults.take(MAX_FAULTS).collect()
}

/// For text that the student typed at `typed`, in place of the question's own.
pub fn decoding(question: &Question, typed: Span, study: &Study) -> Vec<String> {
    let errors = study.diagnostics.iter().filter(|problem| problem.severity == Severity::Error);
    let error =
        errors.filter(|problem| typed.touches(problem.span.start)).map(|problem| problem.message.clone()).next();
    let mut given = statements(study);
    given.retain(|statement| statement.span.is_some_and(|span| span.overlaps(typed)));
    let [given] = &given[..] else { return vec![error.unwrap_or("Write exactly one statement.".into())] };
    let mut faults = Vec::new();
    for ((number, word), given) in (1..).zip(&question.statement.words).zip(&given.words) {
        // After a word of another kind, nothing lines up.
        if !word.fields.iter().map(|field| &field.name).eq(given.fields.iter().map(|field| &field.name)) {
            break;
        }
        faults.extend(differences(word, given).map(|(index, raw)| {
            let (field, yours) = (&word.fields[index], &given.fields[index]);
            let holds = word.raw(field).unwrap_or_default();
            format!(
                "{} holds {holds}, but your text gives it {}. {}",
                place(number, field),
                named(field, raw),
                yours.meaning
            )
        }));
    }
    if faults.is_empty() && given.words.len() != question.statement.words.len() {
        faults.push(format!("Your text makes {} words, not {}.", given.words.len(), question.statement.words.len()));
    }
    faults.truncate(MAX_FAULTS);
    faults
}

/// For the student's pick of the bit that was flipped. Both are a word's index and a bit's number.
pub fn flip(words: &[Diagram], flipped: (usize, u32), picked: (usize, u32)) -> Vec<String> {
    let word = &words[picked.0];
    let holds = |field: &DiagramField, bit| (field.lsb..field.lsb + field.width).contains(&bit);
    let Some(field) = word.fields.iter().find(|field| holds(field, picked.1)).filter(|_| picked != flipped) else {
        return Vec::new();
    };
    let (place, raw) = (place(picked.0 + 1, field), named(field, word.raw(field).unwrap_or_default()));
    vec![match picked.0 == flipped.0 && holds(field, flipped.1) {
        true => format!("{place} is damaged, but not in this bit. It should hold {raw}."),
        false => format!("{place} holds {raw}, as it should. {}", field.meaning),
    }]
}

/// For the role that the student gave each part.
pub fn roles(parts: &[Part], given: &[String]) -> Vec<String> {
    let fault = |(part, role): (&Part, &String)| match role.as_str() {
        "" => format!("`{}` has no role yet.", part.text),
        _ => format!("`{}` is not \"{role}\". {}", part.text, part.meaning),
    };
    parts.iter().zip(given).filter(|(part, role)| part.label != **role).map(fault).take(MAX_FAULTS).collect()
}

/// For the picture that the student's shader draws. Another order of operations may round a little differently.
pub fn picture(wanted: &Image, drawn: &Image) -> Vec<String> {
    const ROUNDING: u8 = 2;
    if wanted.size != drawn.size {
        return vec![format!("Your picture must be {} by {} pixels.", wanted.size[0], wanted.size[1])];
    }
    let fault = |(channel, name): (usize, &str)| {
        let gap = |at: &usize| wanted.rgba[*at].abs_diff(drawn.rgba[*at]);
        let worst = (channel..wanted.rgba.len()).step_by(4).rev().max_by_key(gap).filter(|at| gap(at) > ROUNDING)?;
        let (x, y) = ((worst / 4) as u32 % wanted.size[0], (worst / 4) as u32 / wanted.size[0]);
        let [yours, right] = [drawn, wanted].map(|image| f32::from(image.rgba[worst]) / 255.0);
        Some(format!(
            "{name} is wrong. At pixel {x}, {y} from the top left it is {yours:.2}, and should be {right:.2}."
        ))
    };
    ["Red (`.x`)", "Green (`.y`)", "Blue (`.z`)", "Alpha (`.w`)"].into_iter().enumerate().filter_map(fault).collect()
}

/// The same fields over other bits, which a click can flip.
pub fn with_bits(word: &Diagram, bits: u64) -> Diagram {
    Diagram { bits: Bit::of_word(bits, word.bits.len() as u32), editable: true, ..word.clone() }
}

/// The index of each field that differs, highest first, with the value given. Open fields may hold anything.
fn differences<'a>(wanted: &'a Diagram, given: &'a Diagram) -> impl Iterator<Item = (usize, u64)> + 'a {
    wanted.fields.iter().enumerate().rev().filter_map(|(index, field)| {
        let (wanted, given) = (wanted.raw(field)?, given.raw(field)?);
        (wanted != given).then_some((index, given))
    })
}

fn place(word_number: usize, field: &DiagramField) -> String {
    format!("In word {word_number}, `{}`", field.name)
}

fn named(field: &DiagramField, raw: u64) -> String {
    match field.choices.iter().find(|choice| choice.raw == raw) {
        Some(choice) => format!("{raw} (`{}`)", choice.name),
        None => raw.to_string(),
    }
}
