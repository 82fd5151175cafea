//! Text and tokens, both ways. Expected words are those that the dialect's own parser gives.

use super::*;
use crate::analysis::Input;
use crate::source::{Action, Diagnostics, LineIndex, Severity, TextEdit};
use Dialect::{Mesa, Mesa11, Virgl};
use alloc::{format, string::String, vec::Vec};

/// A shader for each dialect with every kind of token that it has.
pub(super) fn sample(dialect: Dialect) -> String {
    let own = match dialect {
        Mesa11 => "(!PRED[0].xxyw) SUB TEMP[0], TEMP[1], IMM[0]\nSTORE BUFFER[0].x, TEMP[0], TEMP[1], VOLATILE",
        _ => {
            "MUL_SAT_PRECISE TEMP[0], TEMP[1], IMM[0]\nLOAD TEMP[0], IMAGE[0], TEMP[1], COHERENT, 2D, PIPE_FORMAT_R32_UINT"
        }
    };
    format!(
        "FRAG\nPROPERTY FS_COORD_ORIGIN LOWER_LEFT\nDCL IN[0].xy, GENERIC[3], LINEAR, CENTROID\nDCL OUT[0], COLOR\n\
         DCL CONST[1][0..7]\nDCL TEMP[0..3], ARRAY(1), LOCAL\nDCL SVIEW[0], 2D, FLOAT\n\
         DCL IMAGE[0], 2D, PIPE_FORMAT_R32_UINT, WR\nDCL MEMORY[0]\n\
         IMM[0] FLT32 {{0.1, -2, 1e-9, 0}}\nIMM[1] FLT64 {{0.1, 2}}\nIMM[2] INT32 {{-1, 0, 1, 2}}\n{own}\n\
         IF IN[0].xxxx :5\nMOV TEMP[ADDR[0].y-1](1).xw, -|CONST[ADDR[0].x+1][ADDR[1].z].wzyx|\n\
         TEX OUT[0], IN[0], SAMP[0], 2D, IMM[2].xyz\nENDIF\nEND\n"
    )
}

/// Each problem as `line:column message`.
pub(super) fn listed(text: &str, diagnostics: &Diagnostics) -> Vec<String> {
    let lines = LineIndex::new(text);
    let place = |offset| lines.line_column(text, offset);
    diagnostics
        .iter()
        .map(|it| format!("{}:{} {}", place(it.span.start).line, place(it.span.start).column, it.message))
        .collect()
}

fn assemble(text: &str, dialect: Dialect) -> Vec<u32> {
    let parsed = load(text, dialect, 1);
    assert!(!parsed.diagnostics.has_errors(), "{text}\n{:?}", listed(text, &parsed.diagnostics));
    encode(&parsed.value)
}

fn only_problem(statement: &str, dialect: Dialect) -> crate::source::Diagnostic {
    let text = format!("FRAG\n{statement}\n  9: END\n");
    let parsed = parse(&text, dialect);
    assert_eq!(parsed.diagnostics.len(), 1, "{statement}: {:?}", listed(&text, &parsed.diagnostics));
    assert_eq!(LineIndex::new(&text).line(parsed.diagnostics[0].span.start), 2, "{statement}");
    assert!(matches!(parsed.value.statements.last(), Some(Statement::Instruction(it)) if it.opcode == Opcode::End));
    parsed.diagnostics[0].clone()
}

#[test]
fn dialects_number_and_place_fields_in_their_own_ways() {
    let text = "FRAG\nDCL IN[0], GENERIC[20], LINEAR\nMOV OUT[0], IN[0]\nEND";
    let declaration = [0x006f_2040, 0, 1, 0x1405];
    assert_eq!(
        assemble(text, Mesa),
        [&[0x802, 4], &declaration[..], &[0x00a0_1022, 0xf3, 0x3900_0002, 0x75002]].concat()
    );
    assert_eq!(
        assemble(text, Virgl),
        [&[0x802, 0], &declaration[..], &[0x0140_2022, 0xf3, 0x3900_0002, 0xc4002]].concat()
    );
}

#[test]
fn every_name_is_found_by_name_and_by_number() {
    fn check<V: Vocabulary + PartialEq + core::fmt::Debug>() {
        for &name in V::ALL {
            assert_eq!(V::from_name(&name.name().to_lowercase()), Some(name));
            for dialect in Dialect::ALL {
                assert!(name.number(dialect).is_none_or(|number| V::from_number(number, dialect) == Some(name)));
            }
        }
    }
    for check in [check::<Opcode>, check::<File>, check::<Semantic>, check::<PropertyName>, check::<Target>] {
        check();
    }
    assert!(Format::all().all(|format| Format::from_name(&format!("{format}")) == Some(format)));
}

#[test]
fn faults_are_named_and_cost_one_line() {
    for (statement, dialect, wanted) in [
        ("MOV TEMP[65537], IN[0]", Mesa, "`65537` does not fit"),
        ("IMM INT64 {9223372036854775808, 0}", Mesa, "does not fit"),
        ("IMM UINT64 {18446744073709551616, 0}", Mesa, "does not fit"),
        ("DCL TEMP[5..2]", Mesa, "runs backwards"),
        ("UNK67 TEMP[0], IN[0]", Mesa, "no opcode `UNK67`"),
        ("IMM[0] FLT32 {1, 2, 3}", Mesa, "has four values"),
        ("IMM[0] INT32 {2147483648, 0, 0, 0}", Mesa, "does not fit"),
        ("DCL OUT[0], POSITON", Mesa, "did you mean `POSITION`"),
        ("DCL SVIEW[0], 2D, REAL", Mesa, "no return type `REAL`"),
        ("DCL IN[0], LINEAR, GENERIC[0]", Virgl, "must come before"),
        ("TEX TEMP[0], IN[0], SAMP[0], 2D, TEMP[ADDR[0].x]", Mesa, "one constant index"),
        ("TEX TEMP[0], IN[0], SAMP[0], %s", Mesa, "`%s` is a placeholder where a texture target"),
        ("ADD TEMP[0], IN[0]", Mesa, "takes 1 destination and 2 sources"),
        ("MOV TEMP[0],", Mesa, "before the end of the line"),
        ("PROPERTY GS_INVOCATIONS", Mesa, "expected a number"),
        ("(PRED[0]) KILL", Virgl, "belongs to `mesa-11`"),
        ("PROPERTY NEXT_SHADER TASK", Virgl, "belongs to `mesa`"),
    ] {
        let problem = only_problem(statement, dialect);
        assert!(
            problem.severity == Severity::Error && problem.message.contains(wanted),
            "{statement}: {}",
            problem.message
        );
    }
}

#[test]
fn fixes_mend_their_faults() {
    for (faulty, mended) in [
        ("SUB_SAT TEMP[0], IN[0], -|IN[1]|", "ADD_SAT TEMP[0], IN[0], |IN[1]|"),
        ("ABS TEMP[0], -IN[0].yyyy", "MOV TEMP[0], |IN[0].yyyy|"),
        ("MOVE_SAT TEMP[0], IN[0]", "MOV_SAT TEMP[0], IN[0]"),
        ("KIL IN[0]", "KILL_IF IN[0]"),
        ("MOV TEMP[0].yx, IN[0]", "MOV TEMP[0].xy, IN[0]"),
        ("MOV TEMP[0], IN[0].rg", "MOV TEMP[0], IN[0].xyyy"),
        ("MOV TEMP[0] IN[0]", "MOV TEMP[0], IN[0]"),
        ("MOV TEMP[0], IN[0], IN[1]", "MOV TEMP[0], IN[0]"),
        ("MOV TEMP[0], IN[0];", "MOV TEMP[0], IN[0]"),
        ("DCL TEMP[0-3]", "DCL TEMP[0..3]"),
        ("IMM[2] UINT32 {0, 0, 0, 0}", "IMM[0] UINT32 {0, 0, 0, 0}"),
        ("IMM UINT32 {0x10, 0, 0, 0}", "IMM UINT32 {16, 0, 0, 0}"),
    ] {
        let Some(Action::Edit(edits)) = only_problem(faulty, Mesa).fixes.pop().map(|fix| fix.action) else {
            panic!("{faulty}")
        };
        assert_eq!(TextEdit::apply(&format!("FRAG\n{faulty}"), &edits), format!("FRAG\n{mended}"));
    }
}

#[test]
fn what_the_real_parsers_mishandle_is_kept_with_a_warning() {
    for (statement, dialect, wanted) in [
        ("DCL SVIEW[0], 2D, FLOAT, UINT, SINT, UNORM", Mesa, "the first return type"),
        ("DCL IN[0], PERSPECTIVE", Mesa, "crashes"),
        ("DCL IMAGE[0], 2D, PIPE_FORMAT_ASTC_4x4", Mesa, "lower-case"),
        ("DCL IN[0], GENERIC[0], LINEAR, CYLWRAP_XW", Virgl, "refuses"),
        ("DCL OUT[0], POSITION, STREAM(1, 0, 2, 3)", Virgl, "only on a geometry"),
        ("DCL BUFFER[0], ATOMIC", Mesa11, "drops"),
        ("DCL MEMORY[0], SHARED", Mesa11, "refuses"),
        ("DCL OUT[0], POSITION, INVARIANT", Mesa11, "refuses"),
        ("  0: MOV TEMP[0]., IN[0]", Mesa, "empty mask"),
        ("DCL TEMP[0].", Mesa, "empty mask"),
        ("  0: ATOMFADD TEMP[0], BUFFER[0], IN[0], IN[1], VOLATILE", Mesa, "refuses"),
        ("  0: BGNSUB :3", Mesa, "label"),
        ("  0: (PRED[2]) KILL", Mesa11, "`PRED[0]`"),
    ] {
        let problem = only_problem(statement, dialect);
        assert!(
            problem.severity == Severity::Warning && problem.message.contains(wanted),
            "{statement}: {}",
            problem.message
        );
        let shader = decode(&assemble(&format!("FRAG\n{statement}\n"), dialect), dialect).value;
        assert_eq!(print(&shader, Precision::Exact), format!("FRAG\n{statement}\n"));
    }
    for (statement, dialect, same) in [
        ("IMM FLT32 {0x3f800000, 0, 0, 0}", Mesa, "IMM FLT32 {1, 0, 0, 0}"),
        ("IMM FLT32 {-inf, 0, 0, 0}", Virgl, "IMM FLT32 {0xff800000, 0, 0, 0}"),
        ("DCL IN[0], GENERIC[0], CENTROID", Virgl, "DCL IN[0], GENERIC[0], CONSTANT, CENTROID"),
        ("DCL TEMP[0..1], ARRAY(1) , LOCAL", Mesa, "DCL TEMP[0..1], ARRAY(1), LOCAL"),
        ("PROPERTY NEXT_SHADER 0", Virgl, "PROPERTY NEXT_SHADER FRAG"),
        ("PROPERTY LEGACY_MATH_RULES 1", Virgl, ""),
        ("DCL SVIEW[0], ARRAY(+8), 2D, UINT, SINT", Mesa, "DCL SVIEW[0], ARRAY(8), 2D, UINT"),
        ("KILL // gone", Mesa, "KILL"),
    ] {
        assert_eq!(only_problem(&format!("{statement}\nNOP"), dialect).severity, Severity::Warning);
        assert_eq!(assemble(&format!("FRAG\n{statement}"), dialect), assemble(&format!("FRAG\n{same}"), dialect));
    }
}

#[test]
fn rare_statements_come_back_from_their_tokens() {
    for statement in [
        "DCL IMAGE[0], 2D, PIPE_FORMAT_NONE, COLOR",
        "IMM[0] INT64 {-9223372036854775808, 9223372036854775807}",
        "IMM[0] UINT64 {18446744073709551615, 0}",
        "IMM[0] FLT32 {     1e-45, 3.4028235e+38, 0.33333334,     0.5000}",
    ] {
        let text = format!("FRAG\n{statement}\n");
        assert_eq!(print(&decode(&assemble(&text, Virgl), Virgl).value, Precision::Exact), text);
    }
}

#[test]
fn a_dump_that_is_cut_short_keeps_only_its_whole_words() {
    for (dump, words) in [("00000000: 0201 0000", 1), ("00000000: 0201 0000 0400 0000 0250 07", 2)] {
        let document = (LANGUAGE.open)(Input { text: dump.into(), ..Input::default() });
        assert_eq!((document.summary().row_count, &*document.rows(0..1)[0].code), (words, "00000102"));
        assert!(document.summary().diagnostics.iter().any(|problem| problem.message.contains("cut off")));
    }
}

#[test]
fn a_long_decimal_halfway_between_two_floats_rounds_to_even() {
    assert_eq!(assemble("VERT IMM FLT32 {0.01037291204556822776794433593750, 0, 0, 0}", Mesa)[3], 0x3c29_f326);
}

#[test]
fn like_mesa_rounds_as_c_does() {
    let shader = parse("VERT IMM FLT32 {0.03125, -0.00001, 1e20, -nan} IMM FLT64 {0.1, -3}", Mesa).value;
    let wanted = "VERT\nIMM[0] FLT32 {    0.0312,    -0.0000, 100000002004087734272.0000,       -nan}\n\
                  IMM[1] FLT64 {0.10000000, -3.00000000}\n";
    assert_eq!(print(&shader, Precision::LikeMesa), wanted);
}

#[test]
fn any_immediate_survives_printing() {
    let mut random = fastrand::Rng::with_seed(2);
    let special = [0, 0x8000_0000, 0x7f80_0000, 0xffc0_0000, 0x7ff8_0000, 0xfff0_0000, 0x7f80_0001, 1, 0x15ae_43fd];
    for round in 0..6000 {
        let dialect = Dialect::ALL[round % 3];
        let data_type = random.u32(..if dialect == Mesa11 { 4 } else { 6 });
        let mut words = Vec::from([0x502, 0, 0x51 | data_type << 18]);
        words.extend([(); 4].map(|()| match random.u8(..3) {
            0 => special[random.usize(..special.len())],
            1 => (random.i16(..) as f32 / 100.0).to_bits(),
            _ => random.u32(..),
        }));
        assert_eq!(assemble(&print(&decode(&words, dialect).value, Precision::Exact), dialect), words);
    }
}

#[test]
fn a_stream_prints_losslessly_or_says_why_not() {
    let mut random = fastrand::Rng::with_seed(3);
    for dialect in Dialect::ALL {
        let original = assemble(&sample(dialect), dialect);
        let mut lossless = 0;
        for _ in 0..1500 {
            let mut words = original.clone();
            (0..random.usize(1..3)).for_each(|_| words[random.usize(..original.len())] ^= 1 << random.u32(..32));
            words.truncate(if random.u8(..16) == 0 { random.usize(..words.len()) } else { words.len() });
            let decoded = decode(&words, dialect);
            let text = print(&decoded.value, Precision::Exact);
            check(&decoded.value);
            if decoded.diagnostics.is_empty() {
                assert_eq!(encode(&parse(&text, dialect).value), words, "{text}");
                lossless += 1;
            }
        }
        assert!((200..1200).contains(&lossless), "{lossless}");
    }
}

#[test]
fn a_faulty_word_is_named_and_the_rest_decodes() {
    let mut words = assemble("VERT\nMOV OUT[0], IN[0]\nEND", Mesa);
    words[2] = words[2] & !0xff000 | 67 << 12;
    let decoded = decode(&words, Mesa);
    assert_eq!(decoded.diagnostics[0].message, "word 2 (`00a43022`): `Opcode` is 67, which is no opcode in `mesa`");
    assert_eq!(print(&decoded.value, Precision::Exact), "VERT\n  0: END\n");
}

#[test]
fn shaders_are_found_however_they_are_pasted() {
    let clean = "FRAG\nPROPERTY NEXT_SHADER FRAG\nDCL OUT[0], COLOR\n  0: MOV OUT[0], IMM[0]\n  1: END\n";
    let each_line = |wrap: fn(&str) -> String| clean.lines().map(wrap).collect::<String>();
    let words = assemble(clean, Mesa);
    for pasted in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n").to_lowercase()),
        clean.replace(' ', "\u{a0}"),
        format!("I think this FRAG shader is wrong: {} Or is it?", clean.replace('\n', " ")),
        format!("I blame the comp\nend.\n{clean}"),
        format!("@@ -1,5 +1,5 @@\n{}", each_line(|line| format!("-KILL\n+{line}\n"))),
        each_line(|line| format!("\x1b[31m{line} \x1b[0m\n").replacen('m', "m ", 1)),
        each_line(|line| format!("  fputs(\"{line}\\n\", file);\n")),
        format!("shader 3: {clean}End of shader\n"),
        format!("{clean}  0: mov u32 %r1 a[0x10]\n"),
        format!("{clean}   1: #version 330\n"),
        format!("```tgsi\n{clean}```\nEND"),
        format!("```{}```", clean.trim_end()),
        format!("<pre>{}</pre>", clean.trim_end()),
        format!("const char *s = R\"({clean})\";"),
        format!("const S: &str = \"{}\";", clean.trim_end()),
        format!("{{\"shader\": {clean:?}}}"),
        each_line(|line| format!("> {line}\n")),
        each_line(|line| format!("01-02 03:04:05.{} 77 E virgl: {line}\n", line.len())),
        each_line(|line| format!("{:6}\t{line}\n", line.len())),
        each_line(|line| format!("  \"{line}\\n\" // it's a \"line\"\n")),
        each_line(|line| format!("  \"{line}\\n\" // one line\r")),
        format!("log\r{}more", clean.replace('\n', "\r")),
        export::hex(&words),
        export::c_array(&words),
        export::c_literal(clean),
        export::rust_literal(clean),
        import(&export::binary(&words)).unwrap(),
    ] {
        assert_eq!((find(&pasted).len(), assemble(&pasted, Mesa)), (1, words.clone()), "{pasted}");
        assert!(resemblance(&pasted) >= 40, "{pasted}");
    }
    assert_eq!(assemble(&export::json(&words, Mesa), Mesa), words);
    assert_eq!(resemblance(".version 8.0\nld.const.f32 %f1, [table+4]; // out[i] = in[i], comp"), 10);
}

#[test]
fn no_statement_is_silently_left_out() {
    for (pasted, place) in [
        ("> FRAG\n> KILL\n  1: NOP\n> END\n", Some("3:6")),
        ("+FRAG\n+KILL\n END\n", Some("3:2")),
        ("s = \"FRAG\\nKILL\\n\";\nif (x) s += \"MOV OUT[0], IN[0]\\n\";", Some("2:14")),
        ("> FRAG\n> KILL\nWhy?\n> END\nTry\nMOV OUT[0], IN[0]\n> Bye\n", None),
        ("\"FRAG\\n\"\n// \"KILL\\n\"\n\"END\\n\"", None),
    ] {
        let wanted = place.map(|place| format!("{place} cannot tell whether this is part of the shader"));
        assert_eq!(listed(pasted, &load(pasted, Mesa, 1).diagnostics), wanted.as_slice(), "{pasted}");
    }
}

#[test]
fn literals_too_far_apart_are_refused() {
    let pasted = |len: usize| format!("\"FRAG\\nKILL\\n\"\n/*{}*/\n\"END\"", "x".repeat(len));
    assert_eq!(assemble(&pasted(4000), Mesa), assemble("FRAG KILL END", Mesa));
    assert!(load(&pasted(5000), Mesa, 1).diagnostics[0].message.contains("not joined"));
}

#[test]
fn a_later_shader_has_places_in_the_pasted_text() {
    let pasted = "a = \"VERT\\nEND\\n\";\nb = \"FRAG\\n\"\n    \"KILL\\nMOVE\\n\";";
    let second = load(pasted, Mesa, 2);
    assert_eq!(&pasted[second.value.spans[0].range()], "KILL");
    assert_eq!(listed(pasted, &second.diagnostics), ["3:12 no opcode `MOVE`; did you mean `MOV`?"]);
    assert!(load(pasted, Mesa, 3).diagnostics.has_errors());
}

#[test]
fn subroutines_follow_end_with_their_faults() {
    let text = "VERT\n0: CAL :2\n1: END\n2: BGNSUB\n3: RETT\n4: ENDSUB\nthe log goes on";
    let parsed = parse(text, Mesa);
    assert_eq!((parsed.value.statements.len(), parsed.diagnostics.len()), (4, 1));
}
