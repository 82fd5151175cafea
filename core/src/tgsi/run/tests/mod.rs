//! Tests that run shaders on the interpreter.

mod control;
mod opcodes;
mod pipelines;
mod renderers;

use super::*;
use crate::{
    kernel::{self, Buffer, Kernel, Launch, cpu, raster::Picture},
    source::{Diagnostic, LineIndex},
    tgsi::{self, Dialect},
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use serde_json::{Value as Json, json};

fn located(text: &str, problem: &Diagnostic) -> String {
    format!("{}: {}", LineIndex::new(text).line(problem.span.start), problem.message)
}

fn execute(kernel: &Kernel, launch: Launch) -> Vec<Buffer> {
    let outcome = cpu::run(kernel, launch, cpu::Checks::Off).unwrap();
    assert_eq!(outcome.fault, None);
    outcome.buffers
}

/// Reads a text in the first dialect that takes it.
fn task(text: &str, job: Json) -> Result<Task, String> {
    let parsed = Dialect::ALL.map(|dialect| tgsi::parse(text, dialect));
    let shader = &parsed.iter().find(|parsed| !parsed.diagnostics.has_errors()).expect(text).value;
    let program = Program::new(shader).map_err(|problem| located(text, &problem))?;
    let job = Job::read(&program, &kernel::job::Job::from(job).root()).map_err(|error| error.to_string())?;
    Task::new(&program, job).map_err(|problem| located(text, &problem))
}

fn run(text: &str, job: Json) -> Results {
    let task = task(text, job).unwrap();
    task.results(&execute(task.kernel(), task.launch()))
}

fn first_output(results: &Results) -> &[u32] {
    results.outputs.as_ref().unwrap().values().next().unwrap()
}

fn drawing(text: &str, job: Json) -> Drawing {
    let (pipeline, job) = (Pipeline::open(text, Dialect::Mesa, 1).unwrap(), kernel::job::Job::from(job));
    let mut choices = Choices::new();
    Pipeline::read_mesh(&job.root(), &mut choices).unwrap();
    let mut scene = pipeline.scene(&choices).unwrap();
    pipeline.read_job(&job.root(), &mut scene).unwrap();
    let Work::Picture(drawing) = pipeline.work(scene).unwrap() else { panic!("{text} draws nothing") };
    *drawing
}

fn frame(drawing: &Drawing) -> kernel::raster::Frame {
    drawing.frame(&drawing.vertex_task().map(|task| execute(task.kernel(), task.launch())).unwrap_or_default())
}

fn draw(drawing: &Drawing) -> Picture {
    let frame = frame(drawing);
    drawing.picture(&frame, &execute(drawing.kernel(), drawing.launch(&frame)))
}

#[test]
fn a_bad_job_names_its_key() {
    let check = |text, job, expected| assert_eq!(task(text, job).unwrap_err(), expected);
    check("VERT\nEND", json!({"input": {}}), "`input`: no such key; did you mean `inputs`?");
    check(
        "VERT\nEND",
        json!({"inputs": {"TEMP[0]": {"zeros": 4}}}),
        "`inputs.TEMP[0]`: a key here is a register, such as `IN[0]` or `SV[1]`",
    );
    check(
        "VERT\nEND",
        json!({"invocations": 1, "inputs": {"IN[0]": {"zeros": 20}}}),
        "`inputs.IN[0]`: it has 5 words, more than four for each of 1 invocations",
    );
    check(
        "COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 8\nEND",
        json!({"block": [4]}),
        "`block`: the shader's `CS_FIXED_BLOCK_*` properties say [8, 1, 1]",
    );
    check(
        "FRAG\nEND",
        json!({"samplers": {"1": {"wrap": "repeat", "min": "cubic"}}}),
        "`samplers.1.min`: unknown variant `cubic`, expected `nearest` or `linear`",
    );
    check(
        "FRAG\nEND",
        json!({"textures": {"0": {"size": [2, 2], "data": {"zeros": 4}}}}),
        "`textures.0`: it has 4 bytes of texels, but needs 16",
    );
    check(
        "FRAG\nTEX OUT[0], IN[0], SAMP[0], CUBE\nEND",
        json!({"textures": {"0": {"size": [2, 2]}}}),
        "2: the target is `CUBE`, but the job's texture 0 has not six square layers for each cube",
    );
}

#[test]
fn what_cannot_be_run_is_refused_by_name() {
    for (text, expected) in [
        ("GEOM\nEND", "1: geometry shaders (`GEOM`) cannot be run"),
        ("TESS_EVAL\nEND", "1: tessellation shaders (`TESS_EVAL`) cannot be run"),
        ("VERT\nDDX OUT[0], IN[0]", "2: `DDX` is only for fragment shaders"),
        ("VERT\nPUSHA ADDR[0]", "2: `PUSHA` cannot be run: Mesa never gave it a full meaning"),
        ("VERT\nMOV IN[0], IN[1]", "2: `MOV` cannot write to `IN`"),
        ("VERT\nMOV OUT[0], IMM[0]", "2: there is no `IMM[0]`"),
        ("VERT\nDCL OUT[0..256]", "2: `OUT[256]` cannot be run: the limit is 0 to 255"),
        ("VERT\nUIF IN[0]\nEND", "2: this `UIF` is never closed"),
        ("VERT\nBGNLOOP\nENDIF", "3: `ENDIF` does not belong to the open `BGNLOOP`"),
        ("VERT\nCAL :1\nEND", "2: instruction 1 is not a `BGNSUB`"),
    ] {
        assert_eq!(task(text, json!({})).unwrap_err(), expected);
    }
}

#[test]
fn inputs_and_outputs_count_towards_the_limit_whether_or_not_they_are_declared() {
    let text = "VERT\nDCL OUT[0..14]\nMOV OUT[15], IN[0]\nEND";
    let refusal = task(text, json!({"invocations": 1 << 22})).unwrap_err();
    assert!(refusal.ends_with("1024 MiB at 3947580 `invocations`, and the job has 4194304"), "{refusal}");
}

#[test]
fn flipped_bits_run_or_are_refused() {
    let text = "FRAG\nDCL IN[0..1], GENERIC[0], PERSPECTIVE\nDCL OUT[0], COLOR\nDCL TEMP[0..3], ARRAY(1)\n\
        DCL CONST[0][0..1]\nDCL SAMP[0..1]\nDCL SVIEW[0], 2D, FLOAT\nDCL IMAGE[0], 2D, PIPE_FORMAT_R32_UINT, WR\n\
        IMM[0] INT32 {1, 2, 3, 4}\nUARL ADDR[0].x, IMM[0]\nTXB TEMP[1], IN[0], SAMP[ADDR[0].x], 2D, IMM[0].xyz\n\
        UIF TEMP[1].xxxx\nDMAD TEMP[ADDR[0].x](1), -IN[1], CONST[0][ADDR[0].x], IMM[0]\nELSE\nKILL_IF IN[0]\nENDIF\n\
        ATOMCAS TEMP[2], IMAGE[0], IMM[0], IN[0], IN[1], 2D, PIPE_FORMAT_R32_UINT\n\
        STORE BUFFER[0].xy, IMM[0].wwww, TEMP[2]\nLRP_SAT OUT[0], TEMP[0], TEMP[1], CONST[0][1]\nEND";
    let words = tgsi::encode(&tgsi::parse(text, Dialect::Mesa).value);
    let texture = json!({"0": {"size": [2, 2], "levels": "all"}});
    let job = kernel::job::Job::from(json!({"textures": texture, "images": {"0": {"size": [2, 2]}}}));
    let (mut random, mut ran) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..300 {
        let mut flipped = words.clone();
        flipped[random.usize(2..words.len())] ^= 1 << random.u32(..32);
        let Ok(program) = Program::new(&tgsi::decode(&flipped, Dialect::Mesa).value) else { continue };
        match Task::new(&program, Job::read(&program, &job.root()).unwrap()) {
            Ok(task) => ran += usize::from(task.results(&execute(task.kernel(), task.launch())).killed.is_some()),
            Err(refusal) => assert!(!refusal.message.starts_with("internal"), "{}", refusal.message),
        }
    }
    assert!(ran > 100, "only {ran} ran");
}
