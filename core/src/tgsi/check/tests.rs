use crate::tgsi::{tests::listed, *};
use alloc::{format, string::String, vec::Vec};

const DECLARED: &str = "FRAG DCL IN[0] DCL OUT[0] DCL TEMP[0..3] DCL ADDR[0]";

/// The problems of `body`, which starts at line 2.
fn problems(body: &str, dialect: Dialect) -> Vec<String> {
    let text = format!("{DECLARED}\n{body}");
    let found = &find(&text)[0];
    listed(&text, &found.check(&text, &found.read(&text, dialect).value))
}

#[test]
fn each_rule_points_at_its_cause() {
    for (body, wanted) in [
        ("MOV OUT[0], TEMP[4]\nMOV OUT[0], TEMP[4]\nEND", "2:13 `TEMP[4]` is not declared"),
        ("MOV OUT[0], IMM[0]\nEND", "2:13 `IMM[0]` is not declared"),
        ("DCL CONST[0]\nMOV OUT[0], CONST[1][0]\nEND", "3:13 `CONST[1][0]` is not declared"),
        ("DCL TEMP[3..5]\nEND", "2:5 `TEMP[3]` is declared twice"),
        ("MOV IN[0], IN[0]\nEND", "2:5 `IN` registers are read-only"),
        ("MOV TEMP[0].x, IN[0]\nMOV OUT[0].xy, TEMP[0]\nEND", "3:16 `TEMP[0].y` is read before anything writes it"),
        ("MOV OUT[0], IN[ADDR[0].x]\nEND", "2:16 `ADDR[0].x` is read before anything writes it"),
        ("IF IN[0]\nELSE\nEND", "2:1 this `IF` is left open: it has no `ENDIF`"),
        ("ENDLOOP\nEND", "2:1 this `ENDLOOP` has no `BGNLOOP` to close"),
        ("BRK\nEND", "2:1 this `BRK` has no loop or `SWITCH` to leave"),
        ("IF IN[0] :7\nENDIF\nEND", "2:11 the label is 7, but the matching `ENDIF` is instruction 1"),
        ("CAL :1\nEND", "2:6 instruction 1 is no `BGNSUB`"),
        ("KILL", "2:1 the shader has no `END`; it may be cut off"),
        ("END\n1: KILL", "3:4 this never runs: only subroutines may follow `END`"),
        ("EMIT IN[0]\nEND", "2:1 `EMIT` is for `GEOM` shaders, and this is a `FRAG` shader"),
    ] {
        let mut found = problems(body, Dialect::Mesa);
        found.retain(|problem| !problem.contains("softpipe"));
        assert_eq!(found, [wanted]);
    }
}

#[test]
fn sound_shaders_and_knock_on_faults_are_let_be() {
    for body in [
        "BGNLOOP :0\nMOV OUT[0], TEMP[0]\nMOV TEMP[0], IN[0]\nBRK\nENDLOOP :0\nEND",
        "MOV TEMP[0].xyz, IN[0]\nDP3 OUT[0], TEMP[0], TEMP[0]\nEND",
        "DCL OUT[1].xy\nDCL OUT[1].z\nEND",
        "CAL :3\nMOV OUT[0], TEMP[0]\nEND\nBGNSUB\nMOV TEMP[0], IN[0]\nENDSUB",
        "DCL CONST[0..x]\nMOVE TEMP[0], IN[0]\nADD OUT[0], TEMP[0], CONST[0]\nEND",
    ] {
        assert_eq!(problems(body, Dialect::Mesa), [""; 0], "{body}");
    }
}

#[test]
fn virgl_has_rules_of_its_own() {
    for (body, wanted) in [
        ("PROPERTY NEXT_SHADER FRAG", "parses `NEXT_SHADER` but then refuses"),
        ("FMA OUT[0], IN[0], IN[0], IN[0]", "no GLSL for `FMA`"),
        ("DCL SV[0], FACE", "the system value `FACE`"),
        ("DCL SVIEW[32], 2D, FLOAT", "`SVIEW` registers from 32 up"),
        ("DCL CONST[1][0]\nDCL CONST[1][1]", "a second declaration for constant buffer 1"),
        ("DCL IN[1], TEXCOORD[8]", "`TEXCOORD` indices from 8 up"),
        ("MOV TEMP[0], IN[0]\nMOV OUT[0], IN[TEMP[0].x]", "only by `ADDR`"),
    ] {
        let body = format!("{body}\nEND");
        let found = problems(&body, Dialect::Virgl);
        assert!(found.len() == 1 && found[0].contains(wanted), "{found:?}");
        assert_eq!(problems(&body, Dialect::Mesa), [""; 0]);
    }
}
