use crate::{
    analysis::{Block, Document, Input, Style},
    source::{Action, Span, TextEdit},
    tgsi::{tests::sample, *},
};
use alloc::{boxed::Box, format, string::String, vec::Vec};

fn open(text: &str, dialect: Dialect) -> Box<dyn Document> {
    let settings = [("dialect".into(), dialect.name().into())].into();
    (LANGUAGE.open)(Input { text: text.into(), settings, ..Input::default() })
}

fn words(document: &dyn Document) -> Vec<u32> {
    document.rows(0..u32::MAX).iter().map(|row| u32::from_str_radix(&row.code, 16).unwrap()).collect()
}

fn applied(text: &str, action: &Action) -> String {
    let Action::Edit(edits) = action else { panic!("{action:?}") };
    TextEdit::apply(text, edits)
}

/// The text after the word that `at` stands for has had `bits` flipped.
fn flipped(text: &str, at: &str, bits: u32) -> Result<String, String> {
    let document = open(text, Dialect::Mesa);
    let row = document.locate(text.find(at).unwrap() as u32).unwrap().row;
    Ok(applied(text, &document.set_word(row, (words(&*document)[row as usize] ^ bits).into())?))
}

#[test]
fn fields_cover_every_bit_and_lead_back_to_their_rows() {
    for dialect in Dialect::ALL {
        let document = open(&sample(dialect), dialect);
        for (index, row) in (0..).zip(document.rows(0..u32::MAX)) {
            assert_ne!(row.kind, "unknown");
            let Block::Diagram(diagram) = &document.inspect(index)[0] else { panic!("{row:?}") };
            let end =
                diagram.fields.iter().try_fold(0, |next, field| (field.lsb == next).then_some(next + field.width));
            assert_eq!(end, Some(32), "{diagram:?}");
            for field in &diagram.fields {
                assert!(!field.meaning.is_empty() && field.value != "?", "{field:?}");
                assert!(field.span.is_none_or(|span| document.locate(span.start).is_some()), "{field:?}");
            }
        }
    }
}

#[test]
fn a_swizzle_letter_is_a_field_of_its_own() {
    let text = "x = \"VERT\\nMOV OUT[0], IN[0].xwyy\\n\";";
    let (document, at) = (open(text, Dialect::Mesa), text.find("wyy").unwrap());
    let focus = document.locate(at as u32).unwrap();
    assert_eq!((focus.row, focus.span), (4, Span::new(at, at + 1)));
    let diagram = document.rows(4..5).remove(0).diagram.unwrap();
    let lit: Vec<_> = diagram.fields.iter().filter(|field| field.span == Some(focus.span)).collect();
    assert_eq!((lit.len(), &*lit[0].name, &*lit[0].value), (1, "SwizzleY", "w"));
}

#[test]
fn flipping_a_bit_changes_only_its_own_text() {
    let text = "s = \"VERT\\nIMM FLT32 {1, 2.50, 3,4}\\n\"\n\"7:  mul temp[0].xyzw,in[0] , IN[1].xyzw\\nEND\";";
    for (at, bits, old, new) in [
        ("mul", 1 << 20, "mul", "MUL_SAT"),
        ("IN[1]", 1 << 31, "IN[1].xyzw", "-IN[1]"),
        ("IN[1]", 1 << 7, "IN[1]", "IN[3]"),
        ("temp", 1 << 4, "xyzw,", "yzw,"),
        ("2.50", 1 << 31, "2.50", "-2.5000"),
        ("VERT", 4, "VERT", "FRAG"),
        ("mul", (7 ^ 1) << 12, "mul temp[0].xyzw,in[0] , IN[1].xyzw", "MOV TEMP[0], IN[0]"),
    ] {
        assert_eq!(flipped(text, at, bits), Ok(text.replace(old, new)));
    }
    assert!(flipped(text, "mul", 1 << 31).unwrap_err().contains("text cannot express"));
}

#[test]
fn every_bit_of_plain_text_can_be_flipped() {
    let text = "// A comment.\nGEOM\nDCL IN[][0], GENERIC[1]\nIMM FLT32 {1, 0, 0, 0}\nTEX TEMP[ADDR[0].x], IN[1][0], SAMP[0], 2D\n";
    let document = open(text, Dialect::Virgl);
    let original = words(&*document);
    for (row, bit) in (0..original.len()).flat_map(|row| (0..32).map(move |bit| (row, bit))) {
        let mut wanted = original.clone();
        wanted[row] ^= 1 << bit;
        let edited = applied(text, &document.set_word(row as u32, wanted[row].into()).unwrap());
        let found = match &find(&edited)[0] {
            Found::Tokens(hex) => hex.words.clone(),
            text => encode(&text.read(&edited, Dialect::Virgl).value),
        };
        // Another opcode brings the operands that it needs.
        let is_opcode = row == 10 && (13..21).contains(&bit) && found[row] >> 13 & 0xff == wanted[row] >> 13 & 0xff;
        assert!(found == wanted || is_opcode, "word {row}, bit {bit}: {edited}");
    }
}

#[test]
fn hex_words_are_edited_in_place_and_turn_into_text() {
    let text = "0x00000102, 0x4, 0x00075002";
    assert_eq!(flipped(text, "0x4", 1).unwrap(), "0x00000102, 0x00000005, 0x00075002");
    let summary = open(text, Dialect::Mesa).summary();
    assert_eq!(applied(text, &summary.diagnostics[0].fixes[0].action), "FRAG\n  0: END");
}

#[test]
fn an_excerpt_has_no_header_rows_and_no_errors() {
    let summary = open("  4: MOV TEMP[9], IN[0]", Dialect::Mesa).summary();
    assert_eq!((summary.facts[..2].join(", "), summary.diagnostics.has_errors()), ("3 tokens, 12 bytes".into(), false));
    assert!(open("", Dialect::Mesa).summary().diagnostics.is_empty());
}

#[test]
fn help_and_completion_follow_the_place() {
    let text = "FRAG\nDCL IN[0], COLOR, COLOR\nLRP OUT[0], IN[0], IN[0], IN[0]";
    let hover = |at: &str| open(text, Dialect::Mesa).hover(text.find(at).unwrap() as u32).unwrap();
    assert!(hover("COLOR,").text.starts_with("A colour") && hover("COLOR\n").text.contains("flat shading"));
    assert_eq!((&*hover("LRP").title, &*hover("IN[0], IN").title), ("LRP dst, a, b, c", "DCL IN[0], COLOR, COLOR"));
    for (typed, offered, absent) in [
        ("  3: M", "MAD", "SUB"),
        ("DCL IN[0], G", "GENERIC", "LINEAR"),
        ("DCL IN[0], GENERIC[0], ", "LINEAR", "GENERIC"),
        ("TEX TEMP[0], IN[0], SAMP[0], 2", "2D", "TEMP"),
        ("PROPERTY FS_COORD_ORIGIN ", "LOWER_LEFT", "POINTS"),
    ] {
        let text = format!("FRAG\n{typed}");
        let items = open(&text, Dialect::Mesa).complete(text.len() as u32).unwrap().items;
        assert_eq!([offered, absent].map(|name| items.iter().any(|item| item.text == name)), [true, false], "{typed}");
    }
}

#[test]
fn text_around_the_shader_is_greyed() {
    let text = "log\nVERT\nEND\nmore";
    let styles = open(text, Dialect::Mesa).highlights(Span::new(0, text.len()));
    let styles: Vec<_> = styles.iter().map(|it| (text[it.span.range()].trim(), it.style)).collect();
    assert_eq!(
        styles,
        [("log", Style::Comment), ("VERT", Style::Keyword), ("END", Style::Opcode), ("more", Style::Comment)]
    );
}

#[test]
fn dialects_are_compared_field_by_field() {
    let blocks =
        format!("{:?}", open("FRAG\nBARRIER\nLDEXP TEMP[0], IN[0], IN[1]\nEND", Dialect::Mesa).tab("dialects", None));
    for wanted in
        ["`Processor` `FRAG` goes from 4 to 0", "`Opcode` `END` goes from 117 to 98", "only one", "no opcode `LDEXP`"]
    {
        assert!(blocks.contains(wanted), "{wanted}: {blocks}");
    }
}

#[test]
fn every_export_of_tokens_or_text_can_be_pasted_back() {
    let document = open(&sample(Dialect::Virgl), Dialect::Virgl);
    for format in document.summary().exports.iter().filter(|format| format.id != "json") {
        let bytes = document.export(&format.id).unwrap().bytes;
        let text = import(&bytes).unwrap_or_else(|| String::from_utf8(bytes).unwrap());
        assert_eq!(words(&*open(&text, Dialect::Virgl)), words(&*document), "{text}");
    }
    assert!(open("FRAG\nMOVE", Dialect::Mesa).export("hex").is_err());
}

#[test]
fn no_spoiled_text_makes_any_answer_panic() {
    let inserts = [
        "\n",
        " ",
        ",",
        "[",
        "]",
        ".",
        "|",
        "-",
        "(",
        ":",
        "é",
        "\"",
        "\\",
        "\0",
        "//",
        "/*",
        "%d",
        "99999999999",
        "END",
        "0x",
        "\u{feff}",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..400 {
        let dialect = Dialect::ALL[round % 3];
        let mut text = match round % 5 {
            0 => export::c_literal(&sample(dialect)),
            1 => export::hex(&encode(&parse(&sample(dialect), dialect).value)),
            2 => sample(dialect).lines().map(|line| format!("[1.5] {line}\n")).collect(),
            _ => sample(dialect),
        };
        let mut at = 0;
        for _ in 0..random.usize(1..6) {
            at = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(at + [0, 1, 3, 30, 1000][random.usize(..5)]);
            text.replace_range(at..end, inserts[random.usize(..inserts.len())]);
        }
        let (document, offset) = (open(&text, dialect), (at + random.usize(..3)) as u32);
        let summary = document.summary();
        for problem in summary.diagnostics.iter() {
            assert!(text.get(problem.span.range()).is_some(), "{text:?} {problem:?}");
            problem
                .fixes
                .iter()
                .filter(|fix| matches!(fix.action, Action::Edit(_)))
                .for_each(|fix| _ = applied(&text, &fix.action));
        }
        let highlights = document.highlights(Span::new(0, text.len()));
        assert!(highlights.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{text:?}");
        let row = random.u32(..=summary.row_count);
        _ = (document.rows(row..row + 9), document.inspect(row), document.locate(offset), document.hover(offset));
        _ = (document.complete(offset), document.definition(offset), document.export("markdown"));
        _ = (round % 4 == 0).then(|| document.tab("dialects", None));
        _ = document.set_word(row, random.u32(..).into()).map(|action| applied(&text, &action));
    }
}

#[test]
fn nothing_is_completed_inside_a_character_between_the_lines() {
    let text = "> FRAG\n> KILL\né\n> END\n";
    assert_eq!(open(text, Dialect::Mesa).complete(text.find('é').unwrap() as u32 + 1), None);
}

#[test]
fn a_faulty_stream_is_not_compared_as_if_it_were_another() {
    let blocks = open("00000202 00000004 0000000f 00075002", Dialect::Mesa).tab("dialects", None);
    assert!(matches!(blocks.last(), Some(Block::Text(text)) if text.contains("cannot be compared")), "{blocks:?}");
}
