//! Jobs: an input is a job for each of a few programs. It is refused with a message, or it runs and gives results.

#![no_main]

use opscope_core::{
    kernel::{
        Buffer, Kernel, Launch,
        cpu::{self, Checks},
        job::{Job, JobError, Node},
    },
    ptx::{self, run::JobResult},
    tgsi::{
        self, Dialect,
        run::{Choices, Pipeline, Task, Work},
    },
};

const SHADERS: [&str; 4] = [
    include_str!("../../static/examples/tgsi/texture.tgsi"),
    include_str!("../../static/examples/tgsi/skinning.tgsi"),
    include_str!("../../static/examples/tgsi/image-invert.tgsi"),
    include_str!("../../static/examples/tgsi/reduction.tgsi"),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A large size is no fault, but takes the fuzzer's time. Sizes past the limits are kept.
    let is_slow = |digits: &str| digits.parse().is_ok_and(|number: u32| (300..1 << 30).contains(&number));
    if text.split(|c: char| !c.is_ascii_digit()).any(is_slow) {
        return;
    }
    let Ok(job) = Job::parse(text) else { return };
    let results = SHADERS.map(|shader| shade(shader, &job.root()));
    for error in results.into_iter().chain([draw(&job.root()), compute(&job.root())]).filter_map(Result::err) {
        assert!(!error.message.is_empty());
    }
});

fn run(kernel: &Kernel, launch: Launch) -> Option<Vec<Buffer>> {
    let sizes = |buffers: &[Buffer]| buffers.iter().map(|buffer| buffer.bytes.len()).collect::<Vec<_>>();
    let (before, grid) = (sizes(&launch.buffers), launch.grid.map(|size| size.min(2)));
    let outcome = cpu::run(kernel, Launch { fuel: 20_000, grid, ..launch }, Checks::Off).ok()?;
    assert_eq!(sizes(&outcome.buffers), before);
    Some(outcome.buffers)
}

fn shade(text: &str, root: &Node) -> Result<(), JobError> {
    let program = tgsi::run::Program::new(&tgsi::load(text, Dialect::Mesa, 1).value).unwrap();
    if let Ok(task) = Task::new(&program, tgsi::run::Job::read(&program, root)?)
        && let Some(buffers) = run(task.kernel(), task.launch())
    {
        serde_json::to_string(&task.results(&buffers)).unwrap();
        task.pictures(&buffers);
    }
    Ok(())
}

fn draw(root: &Node) -> Result<(), JobError> {
    let pipeline = Pipeline::open(include_str!("../../static/examples/tgsi/cube.tgsi"), Dialect::Mesa, 1).unwrap();
    root.only_keys(&["vertex", "fragment", "size", "mesh"])?;
    let mut choices = Choices::new();
    Pipeline::read_mesh(root, &mut choices)?;
    let mut scene = pipeline.scene(&choices).unwrap();
    scene.size = [16; 2];
    pipeline.read_job(root, &mut scene)?;
    let size = scene.size;
    if let Ok(Work::Picture(drawing)) = pipeline.work(scene)
        && let Some(vertices) = drawing.vertex_task().and_then(|task| run(task.kernel(), task.launch()))
        && let frame = drawing.frame(&vertices)
        && let Some(fragments) = run(drawing.kernel(), drawing.launch(&frame))
    {
        assert_eq!(drawing.picture(&frame, &fragments).rgba.len() as u32, 4 * size[0] * size[1]);
    }
    Ok(())
}

fn compute(root: &Node) -> Result<(), JobError> {
    let text = include_str!("../../static/examples/ptx/saxpy.ptx");
    let module = ptx::parse(text).value;
    let program = ptx::run::Program::new(text, &module, ptx::run::job_kernel(root, text, &module)?).unwrap();
    let (launch, positions) = program.read_job(root)?;
    if let Some(buffers) = run(&program.kernel, launch) {
        assert_eq!(JobResult::new(&positions, &buffers).buffers.len(), positions.len());
    }
    Ok(())
}
