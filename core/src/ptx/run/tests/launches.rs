//! Jobs, signatures and suggested launches, on the examples.

use super::*;
use crate::{
    kernel::{FaultKind, job::Job},
    ptx::run::{Item, JobResult, Role, job_kernel, kernels},
    source::Span,
};
use alloc::string::ToString;

const SAXPY: &str = include_str!("../../../../samples/ptx/saxpy.ptx");
const REDUCTION: &str = include_str!("../../../../samples/ptx/reduction-race.ptx");
const MATMUL: &str = include_str!("../../../../samples/ptx/tiled-matmul.ptx");
const MANDELBROT: &str = include_str!("../../../../samples/ptx/mandelbrot.ptx");

fn run_job(text: &str, job: &str) -> Result<Vec<(usize, Vec<u32>)>, String> {
    let (module, job) = (parse(text).value, Job::parse(job).unwrap());
    let kernel = job_kernel(&job.root(), text, &module).map_err(|error| error.to_string())?;
    let program = Program::new(text, &module, kernel).unwrap();
    let (launch, positions) = program.read_job(&job.root()).map_err(|error| error.to_string())?;
    let outcome = cpu::run(&program.kernel, launch, Checks::Off)?;
    assert_eq!(outcome.fault, None);
    Ok(JobResult::new(&positions, &outcome.buffers).buffers.into_iter().collect())
}

fn floats(numbers: impl IntoIterator<Item = u32>) -> Vec<u32> {
    numbers.into_iter().map(|number| (number as f32).to_bits()).collect()
}

#[test]
fn a_job_gives_its_buffers_by_position() {
    let job = r#"{"block": 4, "args": [{"value": {"u32": [2]}}, {"value": {"f32": [10]}},
        {"buffer": {"f32": [1, 2, 3]}}, {"buffer": {"f32": [4, 5, 6]}}]}"#;
    assert_eq!(run_job(SAXPY, job).unwrap(), [(2, floats([1, 2, 3])), (3, floats([14, 25, 6]))]);
}

#[test]
fn a_program_from_the_emitter_runs() {
    let script = crate::ptx::emit::run(include_str!("../../../../samples/ptx/emit-saxpy.txt")).value;
    let text = script.module.unwrap();
    let program = lower(&text).unwrap();
    let job = program.suggested_job(&program.suggestion()).to_string();
    assert_eq!(run_job(&text, &job).unwrap()[1].1, floats((0..1024).map(|index| 3 * index)));
}

#[test]
fn a_relocated_program_faults_in_the_outer_text() {
    let text = module("", 0, "trap;");
    let mut program = lower(&text).unwrap();
    program.relocate(|span| Span { start: span.start + 3, end: span.end + 3 });
    let launch = program.launch([1; 3], [1; 3], 0, vec![Argument::Buffer(vec![])]).unwrap();
    let fault = cpu::run(&program.kernel, launch, Checks::Off).unwrap().fault.unwrap();
    assert_eq!(&format!("log{text}")[fault.span.range()], "trap;");
}

#[test]
fn a_job_that_does_not_fit_says_why() {
    let error = |text, job| run_job(text, job).unwrap_err();
    assert_eq!(
        error(SAXPY, r#"{"kernel": "saxpi"}"#),
        "`kernel`: the module has no kernel `saxpi`; did you mean `saxpy`?"
    );
    assert_eq!(
        error(SAXPY, r#"{"args": [{"buffer": {"zeros": 4}}]}"#),
        "argument 0 (`n`) has 4 bytes, but a pointer to a buffer has 8"
    );
    assert_eq!(error(SAXPY, r#"{"args": [{}]}"#), "`args[0]`: expected either `value` or `buffer`");
    assert_eq!(
        error(MATMUL, r#"{"block": 8}"#),
        "`block` is [8, 1, 1], but the kernel's `.reqntid` demands [16, 16, 1]"
    );
}

#[test]
fn parameters_are_told_apart_by_their_use() {
    let roles = |text| lower(text).unwrap().parameters.iter().map(|it| (it.role, it.item)).collect::<Vec<_>>();
    use {Item::*, Role::*};
    assert_eq!(roles(SAXPY), [(Value, U32), (Value, F32), (Input, F32), (InputOutput, F32)]);
    let unoptimised = format!(
        "{HEADER}.entry k(.param .u64 out, .param .u64 n) {{ .local .b64 slot; .reg .b64 %SP, %d<4>; .reg .b32 %r;
        cvta.local.u64 %SP, slot; ld.param.b64 %d0, [out]; st.b64 [%SP], %d0; ld.param.b64 %d1, [n];
        cvt.rn.f32.u64 %r, %d1; ld.b64 %d2, [%SP]; st.b32 [%d2], %r; }}"
    );
    assert_eq!(roles(&unoptimised), [(Output, F32), (Value, U64)]);
}

#[test]
fn the_suggested_job_is_the_suggested_launch() {
    let program = lower(SAXPY).unwrap();
    let suggestion = program.suggestion();
    let job = program.suggested_job(&suggestion);
    assert_eq!(
        program.read_job(&Job::from(job.clone()).root()).unwrap().0,
        program.suggested_launch(&suggestion).unwrap()
    );
    assert_eq!(run_job(SAXPY, &job.to_string()).unwrap()[1].1, floats((0..1024).map(|index| 3 * index)));
}

#[test]
fn a_suggestion_gives_more_room_when_the_first_try_faults() {
    let program = lower(&module("", 16, "st.u32 [%data], 1;")).unwrap();
    let launch = program.suggested_launch(&program.suggestion()).unwrap();
    assert_eq!(cpu::run(&program.kernel, launch, Checks::Off).unwrap().fault, None);
}

#[test]
fn the_reduction_has_a_race_that_one_barrier_mends() {
    let findings = |text: &str| {
        let program = lower(text).unwrap();
        let outcome =
            cpu::run(&program.kernel, program.suggested_launch(&program.suggestion()).unwrap(), Checks::On).unwrap();
        (
            outcome.findings.iter().map(|it| it.kind).collect::<Vec<_>>(),
            outcome.buffers[Program::buffer_index(1)].words().next(),
        )
    };
    assert!(findings(REDUCTION).0.contains(&FaultKind::Race));
    assert_eq!(findings(&REDUCTION.replace("next_round:", "next_round: bar.sync 0;")), (vec![], Some(255 * 128)));
}

#[test]
fn the_matrix_product_and_mandelbrot_are_right() {
    let ramp = format!(r#"{{"buffer": {{"f32": {:?}}}}}"#, (0..1024).map(|at| at % 13).collect::<Vec<_>>());
    let job = format!(r#"{{"grid": [2, 2], "args": [{ramp}, {ramp}, {ramp}, {{"value": {{"u32": [32]}}}}]}}"#);
    let product = (0..1024).map(|at| (0..32).map(|k| (at / 32 * 32 + k) % 13 * ((k * 32 + at % 32) % 13)).sum());
    assert_eq!(run_job(MATMUL, &job).unwrap()[2].1, floats(product));

    let job = r#"{"block": [2, 2], "args": [{"buffer": {"zeros": 16}}, {"value": {"u32": [2]}}, {"value": {"u32": [2]}}, {"value": {"u32": [50]}}]}"#;
    assert_eq!(run_job(MANDELBROT, job).unwrap()[0].1, [1, 3, 50, 50]);
}

#[test]
fn lowering_never_panics_even_on_unchecked_modules() {
    let mut random = fastrand::Rng::with_seed(7);
    let samples = [include_str!("instructions.rs"), include_str!("kernels.rs"), include_str!("matrices.rs")].concat();
    let statements: Vec<_> =
        samples.split([';', '#', '"', '\n']).filter(|it| it.contains('%') && it.contains('.')).collect();
    let mut lowered = 0;
    for _ in 0..1500 {
        let [first, second] =
            [(); 2].map(|()| random.choice(&statements).unwrap().replace("{{", "{").replace("}}", "}"));
        let [mut pieces, donors] = [&first, &second].map(|it| it.split_inclusive(['.', ',', ' ']).collect::<Vec<_>>());
        let (at, donor) = (random.usize(..pieces.len()), random.choice(donors).unwrap());
        pieces[at] = if random.bool() { donor } else { "" };
        let text = module("", 0, &format!("{};", pieces.concat()));
        let module = parse(&text).value;
        lowered += kernels(&text, &module).filter(|&(id, _)| Program::new(&text, &module, id).is_ok()).count();
    }
    assert!(lowered > 100);
}
