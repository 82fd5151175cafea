use super::{question::Task, *};
use opscope_core::{
    analysis::{Document, Image, Input},
    bits::Bit,
};

pub fn open(link: &Link) -> Box<dyn Document> {
    let language = match link.language {
        LanguageId::Tgsi => opscope_core::tgsi::LANGUAGE,
        LanguageId::Ptx => opscope_core::ptx::LANGUAGE,
        LanguageId::Tablegen => opscope_core::tablegen::LANGUAGE,
        LanguageId::Vfabi => opscope_core::vfabi::LANGUAGE,
    };
    (language.open)(Input { text: link.text.clone(), settings: link.settings.clone(), files: link.files.clone() })
}

fn studied(link: &Link) -> Study {
    Study::of(&*open(link))
}

fn questions(link: &Link) -> Vec<Question> {
    set_questions(link, Kind::of(link).expect("a known kind"), &studied(link)).unwrap()
}

fn true_words(question: &Question) -> Vec<u64> {
    let ones = |bits: &[Bit]| bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(bit == Bit::One));
    question.statement.words.iter().map(|word| ones(&word.bits)).collect()
}

fn decode(link: &Link, question: &Question, typed: &str) -> Vec<String> {
    let (link, span) = question.answered(link, typed.into());
    judge::decoding(question, span, &studied(&link))
}

/// Fails each question with an idle answer, and passes it with the right one.
pub fn solve(link: &Link) {
    if Kind::of(link) == Some(Kind::Picture) {
        let draw = |text: &str| opscope_web::run::render(text.into(), link.settings.clone());
        let (goal, start) = (draw(&link.text).unwrap(), draw(&question::unfinished_text(link, &studied(link))));
        return assert!(start.is_err() || !judge::picture(&goal, &start.unwrap()).is_empty(), "{}", link.text);
    }
    for question in questions(link) {
        let (words, parts) = (&question.statement.words, &question.statement.parts);
        let [idle, right] = match question.task {
            Task::Encode => [vec![0; words.len()], true_words(&question)].map(|given| judge::encoding(words, &given)),
            Task::Decode => ["", &link.text[question.span.range()]].map(|typed| decode(link, &question, typed)),
            Task::FindFlip(word, bit) => [bit ^ 1, bit].map(|picked| judge::flip(words, (word, bit), (word, picked))),
            Task::NameParts => {
                [vec![String::new(); parts.len()], parts.iter().map(|part| part.label.clone()).collect()]
                    .map(|given| judge::roles(parts, &given))
            }
        };
        assert!(!idle.is_empty() && right.is_empty(), "{}: {idle:?} {right:?}", link.text);
    }
}

fn one_instruction(kind: &str) -> (Link, Question) {
    let text = "VERT\nDCL IN[0..1]\nDCL OUT[0]\nMOV OUT[0].xy, -IN[1]\nEND\n";
    let link = crate::lesson::snippet(&format!("tgsi exercise={kind} lines=4"), text).unwrap();
    let question = questions(&link).remove(0);
    (link, question)
}

#[test]
fn a_wrong_encoding_is_told_its_field() {
    let (_, question) = one_instruction("encode");
    let mut words = true_words(&question);
    words[1] |= 1 << 6;
    let faults = judge::encoding(&question.statement.words, &words);
    assert!(matches!(&faults[..], [fault] if fault.starts_with("In word 2, `WriteMask` holds 7")), "{faults:?}");
}

#[test]
fn a_decoding_is_judged_by_its_tokens_not_its_spelling() {
    let (link, question) = one_instruction("decode");
    assert_eq!(decode(&link, &question, "mov out[0].xy,-in[1].xyzw"), [""; 0]);
    assert!(decode(&link, &question, "MOV OUT[0].xy, IN[1]")[0].starts_with("In word 3, `Negate` holds 1, but"));
    assert!(decode(&link, &question, "MOVE OUT[0].xy, IN[1]")[0].contains("MOVE"));
    assert_eq!(decode(&link, &question, "MOV OUT[0].xy, -IN[1] RET"), ["Write exactly one statement."]);
}

#[test]
fn a_wrong_picture_is_told_its_channel_and_place() {
    let image = |rgba: [u8; 8]| Image { size: [1, 2], rgba: rgba.into(), ..Image::default() };
    let faults = judge::picture(&image([9, 0, 0, 255, 0, 255, 0, 255]), &image([10, 0, 0, 255, 0, 51, 0, 255]));
    assert_eq!(faults, ["Green (`.y`) is wrong. At pixel 0, 1 from the top left it is 0.20, and should be 1.00."]);
}

#[test]
fn a_picture_starts_from_the_declarations() {
    let (mut link, _) = one_instruction("encode");
    link.settings.clear();
    assert_eq!(question::unfinished_text(&link, &studied(&link)), "VERT\nDCL IN[0..1]\nDCL OUT[0]\nEND\n");
}

#[test]
fn drills_can_be_solved() {
    for seed in 0..5 {
        let link = drill(&seed.to_string());
        assert_eq!(questions(&link).len(), 9);
        solve(&link);
    }
}

#[test]
fn a_released_drill_keeps_its_questions() {
    let link = drill("week-3");
    let first = questions(&link).remove(0);
    assert_eq!(
        (&link.text[first.span.range()], first.task),
        ("MIN OUT[0].xyz, CONST[0][0].xxxx, -IN[2]", Task::FindFlip(3, 27))
    );
}
