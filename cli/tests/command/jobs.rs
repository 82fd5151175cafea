//! The main job of each command but `tablegen`.

use crate::Shell;
use opscope_core::{languages::LanguageId, share::Link};
use serde_json::{Value, json};

const ADD: &str = r"printf 'VERT\nDCL IN[0]\nDCL OUT[0]\nUADD OUT[0], IN[0], IN[0]\nEND\n' > add.tgsi";

fn json_of(shell: &Shell, script: &str) -> Value {
    serde_json::from_str(&shell.output(script)).unwrap()
}

#[test]
fn tgsi_goes_to_tokens_and_back() {
    let shell = Shell::new();
    let text = shell.output(&format!("{ADD}; opscope tgsi asm add.tgsi --format bin | opscope tgsi dis -"));
    assert_eq!(text, "VERT\nDCL IN[0]\nDCL OUT[0]\n  0: UADD OUT[0], IN[0], IN[0]\n  1: END\n");
    assert!(shell.output("opscope tgsi explain add.tgsi").contains("(UADD)"));
    shell.refuses("sed s/UADD/UADDD/ add.tgsi | opscope tgsi check -", 1, "<stdin>:4:1");
}

#[test]
fn tgsi_runs_and_draws() {
    let shell = Shell::new();
    let job = r#"{"inputs": {"IN[0]": {"u32": [1, 2, 3, 4]}}}"#;
    let results = json_of(&shell, &format!("{ADD}; echo '{job}' | opscope tgsi run add.tgsi --job -"));
    assert_eq!(results["outputs"]["OUT[0]"], json!([2, 4, 6, 8]));
    assert!(shell.output("opscope tgsi wgsl add.tgsi").contains("@compute"));

    let red = r"FRAG\nDCL OUT[0], COLOR\nIMM[0] FLT32 {1, 0, 0, 1}\nMOV OUT[0], IMM[0]\nEND";
    let png = shell.command(&format!("printf '{red}' | opscope tgsi render - --size 3x2")).output().unwrap().stdout;
    let (mut reader, mut pixels) = (png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap(), [0; 24]);
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, *[255, 0, 0, 255].repeat(6));
}

#[test]
fn ptx_is_checked_explained_and_built() {
    let shell = Shell::new();
    assert_eq!(shell.output("opscope ptx check kernel.ptx 2>&1"), "");
    shell.refuses("sed s/fma.rn/fma/ kernel.ptx | opscope ptx check -", 1, "fma");
    assert!(shell.output("echo 'add.rz.f32 %f1, %f2, %f3;' | opscope ptx fields -").contains("zero"));
    let formatted = shell.output("opscope ptx emit steps.txt | opscope ptx fmt - | tee built.ptx");
    assert!(formatted.contains(".entry"));
    assert_eq!(shell.output("opscope ptx check built.ptx && opscope ptx fmt built.ptx"), formatted);
}

#[test]
fn ptx_runs() {
    let script = r#"echo '.version 8.0 .target sm_75 .address_size 64
        .entry lanes(.param .u64 out) {
            .reg .u32 %lane; .reg .u64 %out;
            mov.u32 %lane, %laneid;
            ld.param.u64 %out, [out];
            mad.wide.u32 %out, %lane, 4, %out;
            st.global.u32 [%out], %lane;
        }' > lanes.ptx
        echo '{"block": [3, 1, 1], "args": [{"buffer": {"u32": [9, 9, 9, 9]}}]}' | opscope ptx run lanes.ptx --job -"#;
    let results = json_of(&Shell::new(), script).to_string();
    assert!(results.contains("[0,1,2,9]"), "{results}");
}

#[test]
fn vector_names_are_decoded_and_built() {
    let shell = Shell::new();
    let filtered = shell.output("echo 'no _ZGVdN8v_cosf here' | opscope vfabi demangle");
    assert_eq!(filtered, "no cosf[AVX2, 8 lanes, unmasked](vector) here\n");
    assert_eq!(shell.output("opscope vfabi demangle --json _ZGVbN4v_f | opscope vfabi mangle"), "_ZGVbN4v_f\n");
    shell.refuses("opscope vfabi demangle _ZGVdX8v_cosf", 1, "_ZGVdX8v_cosf");
}

#[test]
fn a_link_holds_the_text_and_its_language() {
    let shell = Shell::new();
    let url = shell.output("OPSCOPE_URL=https://example.org/a/ opscope link - < Isa.td");
    let link = Link::from_fragment(url.trim_end().strip_prefix("https://example.org/a/#").unwrap()).unwrap();
    assert_eq!((link.language, link.text), (LanguageId::Tablegen, shell.output("cat Isa.td")));
    assert!(shell.output("opscope link driver.c --shader 2 --plain").contains("shader=2"));
}
