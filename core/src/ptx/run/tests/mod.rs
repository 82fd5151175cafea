//! Tests that run PTX text on the CPU engine.

mod formats;
mod instructions;
mod kernels;
mod launches;
mod matrices;

use super::{Argument, Program, find_kernel};
use crate::{
    kernel::{
        Outcome,
        cpu::{self, Checks},
    },
    ptx::parse,
    source::Diagnostics,
};
use alloc::{format, string::String, vec, vec::Vec};

const HEADER: &str = ".version 8.8\n.target sm_120\n.address_size 64\n";

fn lower(text: &str) -> Result<Program, Diagnostics> {
    let parsed = parse(text);
    assert!(!parsed.diagnostics.has_errors(), "{:?}\n{text}", parsed.diagnostics);
    Program::new(text, &parsed.value, find_kernel(None, text, &parsed.value).unwrap())
}

/// A module whose kernel runs `body`. `%t` is the thread's number and `%data` points at its own `stride` bytes.
fn module(declarations: &str, stride: usize, body: &str) -> String {
    format!(
        "{HEADER}{declarations}
        .entry test(.param .u64 data) {{
            .reg .pred %p<8>; .reg .b8 %c<8>; .reg .b16 %h<8>; .reg .b32 %t, %r<24>; .reg .b64 %data, %d<24>;
            mov.u32 %t, %tid.x; ld.param.u64 %data, [data]; mad.wide.u32 %data, %t, {stride}, %data;
            {body}
        }}"
    )
}

/// Runs one block over a buffer of words.
fn launch(text: &str, threads: u32, data: &[u32], checks: Checks) -> Outcome {
    let program = lower(text).unwrap_or_else(|refusals| panic!("{refusals:?}\n{text}"));
    let buffer = Argument::Buffer(data.iter().flat_map(|word| word.to_le_bytes()).collect());
    cpu::run(&program.kernel, program.launch([1; 3], [threads, 1, 1], 64, vec![buffer]).unwrap(), checks).unwrap()
}

/// The buffer after a run that must have no fault.
fn run(text: &str, threads: u32, data: &[u32]) -> Vec<u32> {
    let outcome = launch(text, threads, data, Checks::Off);
    assert_eq!(outcome.fault, None, "{text}");
    outcome.buffers[Program::buffer_index(0)].words().collect()
}

/// What `body` leaves in `%r0` in each thread.
fn per_thread(declarations: &str, threads: u32, body: &str) -> Vec<u32> {
    run(&module(declarations, 4, &format!("{body} st.u32 [%data], %r0;")), threads, &vec![0; threads as usize])
}
