//! Running PTX on one thread, beside the same algorithms in scalar C and beside GPU Ocelot's emulator.

use crate::harness::{compare, peer_library, shared_text};
use libloading::Library;
use opscope_core::{
    kernel::{
        Buffer,
        cpu::{self, Checks},
    },
    ptx::{
        self,
        run::{Argument, Program, find_kernel},
    },
};
use std::{
    env,
    ffi::{CString, c_char},
    fs,
    process::{self, Command},
};

type Scalar = unsafe extern "C" fn(arguments: *const usize, blocks: u32);

/// Ocelot's `ptx_run`: the text, the arguments, the block, the grid and the dynamic shared memory.
type Ocelot = unsafe extern "C" fn(*const c_char, i32, *const usize, u32, u32, u32, u32, u32, u32, u32);

struct Case {
    title: &'static str,
    /// The function of `ptx_run.c` that does the same.
    function: &'static str,
    amount: (f64, &'static str),
    text: String,
    grid: [u32; 3],
    block: [u32; 3],
    /// The first arguments. The last of them is the result.
    buffers: Vec<Vec<u32>>,
    /// The other arguments.
    values: Vec<u32>,
    /// Whether two words of the result are the same but for the rounding of products.
    agree: fn(u32, u32) -> bool,
}

pub fn run() {
    let (scalar, ocelot) = (compile_c(), peer_library("OPSCOPE_PEER_OCELOT"));
    for case in cases() {
        let bytes = |words: &Vec<u32>| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let inputs: Vec<_> = case.buffers.iter().map(bytes).map(Argument::Buffer).collect();
        let expected: Vec<_> = case.ours(&inputs).words().collect();
        let check = |found: &[u32]| {
            assert!(found.iter().zip(&expected).all(|(&a, &b)| (case.agree)(a, b)), "{}: results differ", case.title);
        };
        let mut buffers = case.buffers.clone();
        let pointers = buffers.iter_mut().map(|buffer| buffer.as_mut_ptr() as usize);
        let arguments: Vec<_> = pointers.chain(case.values.iter().map(|&value| value as usize)).collect();
        let mut ours = || drop(case.ours(&inputs));

        // SAFETY: the function has this signature, and the buffers have the sizes that the kernel needs.
        let function = *unsafe { scalar.get::<Scalar>(case.function.as_bytes()) }.expect(case.function);
        let mut in_c = || unsafe { function(arguments.as_ptr(), case.grid.iter().product()) };
        compare(&format!("{}, C", case.title), case.amount, &mut ours, Some(&mut in_c));
        check(&buffers[buffers.len() - 1]);

        if let Some(library) = &ocelot {
            let (text, [x, y, z], [across, down, deep]) = (for_ocelot(&case.text), case.block, case.grid);
            buffers.last_mut().expect("there is a result").fill(0);
            // SAFETY: as above.
            let function = *unsafe { library.get::<Ocelot>(b"ptx_run") }.expect("ptx_run");
            let (text, count) = (text.as_ptr(), arguments.len() as i32);
            let mut emulated = || unsafe { function(text, count, arguments.as_ptr(), x, y, z, across, down, deep, 0) };
            compare(&format!("{}, Ocelot", case.title), case.amount, &mut ours, Some(&mut emulated));
            check(&buffers[buffers.len() - 1]);
        }
    }
}

impl Case {
    /// Goes all the way from the text to the result, as Ocelot does.
    fn ours(&self, buffers: &[Argument]) -> Buffer {
        let module = ptx::parse(&self.text).value;
        let kernel = find_kernel(None, &self.text, &module).expect(self.title);
        let program = Program::new(&self.text, &module, kernel).expect(self.title);

        let values = self.values.iter().map(|value| Argument::Value(value.to_le_bytes().into()));
        let launch = program.launch(self.grid, self.block, 0, buffers.iter().cloned().chain(values).collect());
        let mut outcome = cpu::run(&program.kernel, launch.expect(self.title), Checks::Off).expect(self.title);
        outcome.buffers.swap_remove(Program::buffer_index(buffers.len() - 1))
    }
}

fn cases() -> [Case; 4] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut floats = |count| (0..count).map(|_| random.f32().to_bits()).collect::<Vec<_>>();
    [
        Case {
            title: "matmul 256",
            function: "matmul",
            amount: (2.0 * 256f64.powi(3) / 1e6, "Mflop"),
            text: shared_text("bench/ptx/matmul.ptx"),
            grid: [16, 16, 1],
            block: [16, 16, 1],
            buffers: vec![floats(1 << 16), floats(1 << 16), vec![0; 1 << 16]],
            values: vec![256],
            agree: |a, b| (f32::from_bits(a) - f32::from_bits(b)).abs() < 1e-3,
        },
        Case {
            title: "Mandelbrot 256",
            function: "mandelbrot",
            amount: (65.536, "kpixel"),
            text: include_str!("../../static/examples/ptx/mandelbrot.ptx").into(),
            grid: [16, 16, 1],
            block: [16, 16, 1],
            buffers: vec![vec![0; 1 << 16]],
            values: vec![256, 256, 256],
            agree: |a, b| a == b,
        },
        Case {
            title: "reduction 256K",
            function: "block_sums",
            amount: (0.262144, "Mterm"),
            text: include_str!("../../static/examples/ptx/reduction-race.ptx")
                .replace("next_round:", "next_round: bar.sync 0;"),
            grid: [1024, 1, 1],
            block: [256, 1, 1],
            buffers: vec![floats(1 << 18), vec![0; 1024]],
            values: Vec::new(),
            agree: |a, b| a == b,
        },
        Case {
            title: "stencil 512",
            function: "stencil",
            amount: (0.262144, "Mcell"),
            text: include_str!("../inputs/ptx/stencil.ptx").into(),
            grid: [16, 64, 1],
            block: [32, 8, 1],
            buffers: vec![floats(1 << 18), vec![0; 1 << 18]],
            values: vec![512],
            agree: |a, b| a == b,
        },
    ]
}

/// Ocelot knows neither recent targets, nor `.reqntid`, nor all decimal operands.
fn for_ocelot(text: &str) -> CString {
    let in_hex = |piece: &str| match piece.trim_matches([' ', ',', ';']) {
        number if number.contains('.') && piece.ends_with([',', ';']) => number
            .parse()
            .map_or(piece.into(), |float: f32| piece.replace(number, &format!("0f{:08x}", float.to_bits()))),
        _ => piece.into(),
    };
    let lines = text.lines().filter(|line| !line.starts_with(".reqntid"));
    let lines = lines.map(|line| if line.starts_with(".target") { ".target sm_35" } else { line });
    let text: String = lines.flat_map(|line| line.split_inclusive([',', ';']).chain(["\n"])).map(in_hex).collect();
    CString::new(text).expect("PTX has no NUL")
}

fn compile_c() -> Library {
    let path = env::temp_dir().join(format!("opscope-bench-{}.so", process::id()));
    let mut compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()));
    compiler.args(["-O2", "-fno-tree-vectorize", "-ffp-contract=off", "-shared", "-fPIC", "-o"]).arg(&path);
    let status = compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/src/ptx_run.c")).status().expect("a C compiler");
    assert!(status.success());
    // SAFETY: the library is our own, and runs nothing as it loads.
    let library = unsafe { Library::new(&path) }.expect("the compiled C");
    fs::remove_file(path).expect("the compiled C");
    library
}
