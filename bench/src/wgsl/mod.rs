//! Generated WGSL beside WGSL that is written directly for the same algorithm, on the same device and host code.

use crate::harness::{compare, shared_text};
use opscope_core::{
    kernel::{
        Buffer, Kernel, Launch,
        job::Job,
        wgsl::{self, Floats, Target, Wgsl},
    },
    ptx::{
        self,
        run::{Argument, Program},
    },
    tgsi,
};
use opscope_gpu::Gpu;
use pollster::block_on;
use std::{cell::RefCell, ops::ControlFlow};

pub fn run() {
    let mut gpu = Gpu::new();
    match block_on(gpu.adapter_name()) {
        Ok(name) => println!("  on {name}"),
        Err(error) => return println!("  ({error})"),
    }
    let word = |word: u32| Argument::Value(word.to_le_bytes().into());
    // Small whole numbers, whose sums do not depend on fusing.
    let numbers = |count: u32| {
        let number = |index: u32| (index.wrapping_mul(0x9e37_79b9) >> 28) as f32;
        Argument::Buffer((0..count).map(number).flat_map(f32::to_le_bytes).collect())
    };

    let arguments = vec![numbers(256 * 256), numbers(256 * 256), numbers(256 * 256), word(256)];
    let matmul = ptx_kernel(&shared_text("bench/ptx/matmul.ptx"), [16, 16, 1], [16, 16, 1], arguments);
    race_ptx(&mut gpu, "matmul", matmul, include_str!("matmul.wgsl"));

    let arguments = vec![word(1 << 20), word(3f32.to_bits()), numbers(1 << 20), numbers(1 << 20)];
    let saxpy =
        ptx_kernel(include_str!("../../../static/examples/ptx/saxpy.ptx"), [4096, 1, 1], [256, 1, 1], arguments);
    race_ptx(&mut gpu, "saxpy", saxpy, include_str!("saxpy.wgsl"));

    let arguments = vec![numbers(512 * 512), word(512), word(512), word(256)];
    let source = include_str!("../../../static/examples/ptx/mandelbrot.ptx");
    race_ptx(
        &mut gpu,
        "mandelbrot",
        ptx_kernel(source, [32, 32, 1], [16, 16, 1], arguments),
        include_str!("mandelbrot.wgsl"),
    );

    let arguments = vec![numbers(1 << 16), word(0.5f32.to_bits()), word(1f32.to_bits()), word(500)];
    let chain = ptx_kernel(include_str!("fma_chain.ptx"), [256, 1, 1], [256, 1, 1], arguments);
    race_ptx(&mut gpu, "fma chain", chain, include_str!("fma_chain.wgsl"));

    race(&mut gpu, "TGSI reduction", tgsi_kernel("bench/tgsi/compute-reduce"), include_str!("reduce.wgsl"));
}

fn race_ptx(gpu: &mut Gpu, name: &str, ours: (Kernel, Launch), direct: &str) {
    let bindings = include_str!("ptx_bindings.wgsl")
        .replace("$BUFFERS", &ours.1.buffers.len().to_string())
        .replace("$FIRST_ARGUMENT", &Program::buffer_index(0).to_string());
    race(gpu, name, ours, &(bindings + direct));
}

fn tgsi_kernel(stem: &str) -> (Kernel, Launch) {
    let shader = tgsi::parse(&shared_text(&format!("{stem}.tgsi")), tgsi::Dialect::Mesa).value;
    let program = tgsi::run::Program::new(&shader).expect("a shader that runs");
    let json = shared_text(&format!("{stem}.job.json"));
    let job = tgsi::run::Job::read(&program, &Job::parse(&json).expect("JSON").root()).expect("a job");
    let task = tgsi::run::Task::new(&program, job).expect("a job that fits");
    (task.kernel().clone(), task.launch())
}

fn ptx_kernel(text: &str, grid: [u32; 3], block: [u32; 3], arguments: Vec<Argument>) -> (Kernel, Launch) {
    let module = ptx::parse(text).value;
    let (entry, _) = ptx::run::kernels(text, &module).next().expect("a kernel");
    let program = Program::new(text, &module, entry).expect("a kernel that runs");
    let launch = program.launch(grid, block, 0, arguments).expect("arguments that fit");
    (program.kernel, launch)
}

fn race(gpu: &mut Gpu, name: &str, (kernel, launch): (Kernel, Launch), direct: &str) {
    let exact = block_on(gpu.floats()).expect("a working device");
    let gpu = RefCell::new(gpu);
    let run = |shader: &Wgsl| {
        let outcome = block_on(gpu.borrow_mut().run_shader(shader, &launch, &mut |_, _| ControlFlow::Continue(())));
        outcome.expect("a working device").expect("constant parameters")
    };
    let kinds = [("exact", exact), ("device's floats", Floats::TRUSTED)];
    for (kind, floats) in kinds.into_iter().take(1 + usize::from(Floats::matter_to(&kernel))) {
        let ours = wgsl::write(&kernel, &Target { floats, ..Target::of(&launch) }, None).expect("WGSL");
        let theirs = Wgsl { text: direct.into(), ..ours.clone() };
        // The driver may reorder the direct shader's arithmetic, which moves a few of Mandelbrot's pixels.
        let [a, b] =
            [&ours, &theirs].map(|shader| run(shader).buffers.iter().flat_map(Buffer::words).collect::<Vec<_>>());
        let differing = a.iter().zip(&b).filter(|(a, b)| a != b).count();
        assert!(differing <= a.len() / 100, "the two shaders for {name} differ in {differing} words");
        let threads = (launch.groups() * launch.group_size()) as f64 / 1e6;
        compare(
            &format!("{name}, {kind}"),
            (threads, "M threads"),
            &mut || _ = run(&ours),
            Some(&mut || _ = run(&theirs)),
        );
    }
}
