//! Linking, defaults, probes and the examples.

use super::*;
use crate::kernel::{FaultKind, raster::Mesh};

const CUBE: &str = include_str!("../../../../samples/tgsi/cube.tgsi");
const PLASMA: &str = include_str!("../../../../samples/tgsi/plasma.tgsi");
const REDUCTION: &str = include_str!("../../../../samples/tgsi/reduction.tgsi");
const RACE: &str = include_str!("../../../../samples/tgsi/race.tgsi");

fn link_problems(text: &str) -> Vec<String> {
    let problems = Pipeline::open(text, Dialect::Mesa, 1).map_or_else(|errors| errors, |it| it.warnings().clone());
    problems.iter().map(|problem| format!("{:?} {}", problem.severity, located(text, problem))).collect()
}

fn compute(text: &str) -> Task {
    let pipeline = Pipeline::open(text, Dialect::Mesa, 1).unwrap();
    let Work::Compute(task) = pipeline.work(pipeline.scene(&Choices::new()).unwrap()).unwrap() else { panic!() };
    *task
}

#[test]
fn each_mismatch_of_a_pair_is_reported() {
    assert_eq!(link_problems(CUBE), [""; 0]);
    assert_eq!(
        link_problems(&CUBE.replace("DCL IN[1], GENERIC[1]", "DCL IN[1], GENERIC[9]")),
        ["Error 20: the vertex shader has no `GENERIC[9]` output for `IN[1]`"]
    );
    assert_eq!(
        link_problems(&CUBE.replace("OUT[2].xyz", "OUT[2].x")),
        ["Warning 20: `IN[1].yz` is read, but the vertex shader never writes that part of `GENERIC[1]`"]
    );
    assert_eq!(
        link_problems(&CUBE.replace("POSITION", "GENERIC[2]")),
        [
            "Error 1: the vertex shader has no `POSITION` output, so nothing can be drawn",
            "Note 5: the fragment shader has no input for `GENERIC[2]`"
        ]
    );
}

#[test]
fn varyings_go_by_semantic_and_not_by_register() {
    let text = "FRAG\nDCL IN[0], GENERIC[4], PERSPECTIVE\nDCL OUT[0], COLOR\nMOV OUT[0], IN[0]\nEND\n\
        VERT\nDCL IN[0]\nDCL OUT[0..1], GENERIC[3]\nDCL OUT[2], POSITION\nIMM[0] FLT32 {0.2, 0.4, 0.6, 1}\n\
        MOV OUT[0], IN[0]\nMOV OUT[1], IMM[0]\nMOV OUT[2], IN[0]\nEND";
    assert_eq!(draw(&drawing(text, json!({"mesh": "quad", "size": [1, 1]}))).rgba, [51, 102, 153, 255]);
}

#[test]
fn defaults_follow_from_what_the_shader_does() {
    let defaults = |text| {
        let inputs = Pipeline::open(text, Dialect::Mesa, 1).unwrap().inputs();
        inputs.into_iter().map(|input| (input.id, input.default)).collect::<Choices>()
    };
    assert_eq!(defaults(PLASMA)["FRAG CONST[0][0]"], Setting::Time);
    assert_eq!(defaults(CUBE)["VERT CONST[0][0..3]"], Setting::Matrix(Matrix::Turntable));
    assert_eq!(defaults(CUBE)["VERT mesh"], Setting::Mesh(Mesh::Cube));
    assert_eq!(defaults(REDUCTION)["COMP BUFFER[0]"], Setting::Filled(Fill::Integers, 1024));
}

#[test]
fn a_matrix_is_stored_as_the_shader_reads_it() {
    let head = "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\nDCL CONST[0..3]\n";
    let by_rows = [0, 1, 2, 3].map(|row| format!("DP4 OUT[0].{}, IN[0], CONST[{row}]\n", &"xyzw"[row..=row]));
    let by_columns =
        [0, 1, 2, 3].map(|at| format!("MAD OUT[0], IN[0].{}, CONST[{at}], OUT[0]\n", "xyzw"[at..=at].repeat(4)));
    let [first, second] = [by_rows, by_columns].map(|body| {
        let mut drawing = drawing(&format!("{head}{}END", body.concat()), json!({"size": [12, 12]}));
        drawing.set_time(1.0);
        draw(&drawing)
    });
    assert_eq!(first, second);
    assert_eq!((first.rgba[3], first.rgba[4 * (6 * 12 + 6) + 3]), (0, 255));
}

#[test]
fn a_probe_agrees_with_the_picture() {
    let text = CUBE.replace("TEX TEMP[0], IN[0], SAMP[0], 2D", "DDX TEMP[0], IN[0].xyxy");
    let drawing = drawing(&text, json!({"size": [9, 9]}));
    let (frame, picture) = (frame(&drawing), draw(&drawing));
    for ([x, y], layers) in [([0, 0], 0), ([4, 4], 2), ([5, 3], 2), ([3, 5], 2)] {
        let probe = drawing.probe(&frame, [x, y]).unwrap();
        let fragments = probe.fragments(&execute(probe.kernel(), probe.launch()));
        let seen = fragments.first().map_or([0; 4], |fragment| fragment.shaded.unwrap().color);
        assert_eq!((fragments.len(), seen), (layers, picture.rgba.as_chunks().0[(y * 9 + x) as usize]));
    }
}

#[test]
fn window_positions_follow_the_properties() {
    let text = "FRAG\nPROPERTY FS_COORD_ORIGIN LOWER_LEFT\nPROPERTY FS_COORD_PIXEL_CENTER INTEGER\n\
        DCL IN[0], POSITION, LINEAR\nDCL OUT[0], COLOR\nMOV OUT[0].xy, IN[0]\nEND";
    let picture = draw(&drawing(text, json!({"size": [2, 2]})));
    assert_eq!(picture.rgba, [0, 255, 0, 255, 255, 255, 0, 255, 0, 0, 0, 255, 255, 0, 0, 255]);
}

#[test]
fn the_sanitizer_finds_the_race_and_nothing_in_the_reduction() {
    let checked = |task: &Task| cpu::run(task.kernel(), task.launch(), cpu::Checks::On).unwrap();
    let reduction = compute(REDUCTION);
    let outcome = checked(&reduction);
    assert_eq!(outcome.findings, []);
    assert_eq!(reduction.results(&outcome.buffers).buffers.unwrap()[&1][..5], [2016, 6112, 10208, 14304, 0]);
    assert!(checked(&compute(RACE)).findings.iter().any(|finding| finding.kind == FaultKind::Race));
}
