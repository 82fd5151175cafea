//! Running TGSI on one thread beside Mesa's `tgsi_exec`, and drawing pictures.

use crate::harness::{compare, peer_library, shared_text};
use opscope_core::{
    kernel::{self, Buffer, Kernel, Launch, cpu},
    tgsi::{
        self, Dialect, File, Stage,
        run::{Choices, Job, Pipeline, Program, Register, Task, Work},
    },
};
use std::{
    ffi::{CString, c_char, c_uint, c_void},
    hint::black_box,
};

/// Makes machines for a text: for a workgroup of so many threads, or with 0 for one quad.
type Open = unsafe extern "C" fn(text: *const c_char, threads: c_uint) -> *mut c_void;
/// Runs `count` invocations from `IN[0]` to `OUT[0]`.
type Quads = unsafe extern "C" fn(machines: *mut c_void, input: *const u8, output: *mut u32, count: c_uint);
/// Runs workgroups on `BUFFER[0]`, with `THREAD_ID` in `SV[0]` and `BLOCK_ID` in `SV[1]`.
type Grid = unsafe extern "C" fn(machines: *mut c_void, groups: c_uint, buffer: *mut u32, bytes: c_uint);

const SIDE: u32 = 128;

pub fn run() {
    let library = peer_library("OPSCOPE_MESA_EXEC");
    // SAFETY: docs/performance.md gives these signatures for the library.
    let peer = library.as_ref().map(|library| unsafe {
        let (open, quads) = (*library.get(b"peer_open").unwrap(), *library.get(b"peer_quads").unwrap());
        (open, quads, *library.get(b"peer_grid").unwrap())
    });
    for name in ["fragment-alu", "compute-reduce"] {
        let [text, job] = ["tgsi", "job.json"].map(|ending| shared_text(&format!("bench/tgsi/{name}.{ending}")));
        side_by_side(name, &text, &job, peer);
    }
    let place = |at: u32| [(at / 4 * 2 % SIDE + at % 2), (at / (2 * SIDE) * 2 + at / 2 % 2), SIDE / 2, SIDE];
    let places: Vec<_> = (0..SIDE * SIDE).flat_map(place).map(|pixels| pixels as f32 / SIDE as f32).collect();
    let screen = serde_json::json!({"inputs": {"IN[0]": {"f32": places}}}).to_string();
    side_by_side("mandelbrot", include_str!("../inputs/tgsi/mandelbrot.tgsi"), &screen, peer);
    side_by_side("branches", include_str!("../inputs/tgsi/branches.tgsi"), &screen, peer);
    let grid = r#"{"grid": [256], "buffers": {"0": {"zeros": 1024}}}"#;
    side_by_side("collatz", include_str!("../inputs/tgsi/collatz.tgsi"), grid, peer);

    picture("512 x 512 plasma", include_str!("../../static/examples/tgsi/plasma.tgsi"));
    picture("512 x 512 textured floor", include_str!("../../static/examples/tgsi/textured-floor.tgsi"));
    picture("512 x 512 textured cube", include_str!("../../static/examples/tgsi/cube.tgsi"));
}

fn execute(kernel: &Kernel, launch: Launch) -> Vec<Buffer> {
    cpu::run(kernel, launch, cpu::Checks::Off).unwrap().buffers
}

/// Both start from a loaded shader. Our time takes in the interpreter's own optimiser, which every launch runs.
fn side_by_side(name: &str, text: &str, job: &str, peer: Option<(Open, Quads, Grid)>) {
    let program = Program::new(&tgsi::parse(text, Dialect::Mesa).value).unwrap();
    let job = Job::read(&program, &kernel::job::Job::parse(job).unwrap().root()).unwrap();
    let task = Task::new(&program, job.clone()).unwrap();
    let ours = || {
        let results = task.results(&execute(task.kernel(), task.launch()));
        results.buffers.and_then(|mut all| all.remove(&0)).or(results.outputs.and_then(|all| all.into_values().next()))
    };
    let expected = ours().unwrap();
    let is_compute = program.stage() == Stage::Compute;
    let mut theirs = peer.map(|(open, quads, grid)| {
        let (text, words, job) = (CString::new(text).unwrap(), expected.len(), &job);
        // SAFETY: the text ends in NUL, and each buffer is as long as the job says.
        let machines = unsafe { open(text.as_ptr(), if is_compute { job.block[0] } else { 0 }) };
        let run = move || unsafe {
            let mut result = vec![0; words];
            match job.inputs.get(&Register::new(File::Input, 0)) {
                Some(input) => quads(machines, input.as_ptr(), result.as_mut_ptr(), job.invocations),
                None => grid(machines, job.grid[0], result.as_mut_ptr(), 4 * words as c_uint),
            }
            result
        };
        let is_close = |ours, theirs| !is_compute && (f32::from_bits(ours) - f32::from_bits(theirs)).abs() < 1e-4;
        assert!(expected.iter().zip(run()).all(|(&ours, theirs)| ours == theirs || is_close(ours, theirs)), "{name}");
        move || _ = black_box(run())
    });
    let count = if is_compute { job.grid[0] * job.block[0] } else { job.invocations };
    let amount = (f64::from(count) / 1e6, "M invocations");
    compare(name, amount, &mut || _ = black_box(ours()), theirs.as_mut().map(|run| run as _));
}

/// From the text to the pixels, as after a keystroke.
fn picture(name: &str, text: &str) {
    let mut draw = || {
        let pipeline = Pipeline::open(text, Dialect::Mesa, 1).unwrap();
        let Work::Picture(mut drawing) = pipeline.work(pipeline.scene(&Choices::new()).unwrap()).unwrap() else {
            return;
        };
        drawing.set_time(1.0);
        let frame =
            drawing.frame(&drawing.vertex_task().map(|it| execute(it.kernel(), it.launch())).unwrap_or_default());
        black_box(drawing.picture(&frame, &execute(drawing.kernel(), drawing.launch(&frame))));
    };
    compare(name, (1.0, "pictures"), &mut draw, None);
}
