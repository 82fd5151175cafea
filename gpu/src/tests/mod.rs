//! Compares the GPU with the interpreter. Without an adapter these tests are skipped, unless `CI` is set.

mod launches;
mod operations;
mod programs;

use crate::{Error, Gpu};
use opscope_core::kernel::{
    Address, Builder, Builtin, Kernel, Launch, Outcome, Value,
    cpu::{self, Checks},
};
use pollster::block_on;

fn gpu() -> Option<Gpu> {
    let mut gpu = Gpu::new();
    match block_on(gpu.adapter_name()) {
        Err(Error::NoAdapter) if std::env::var_os("CI").is_none() => {
            eprintln!("skipped: {}", Error::NoAdapter);
            None
        }
        opened => opened.map(|_| Some(gpu)).unwrap(),
    }
}

fn on_cpu(kernel: &Kernel, launch: &Launch) -> Outcome {
    cpu::run(kernel, launch.clone(), Checks::Off).unwrap()
}

/// The invocation's number in a grid that is one row.
fn global_index(b: &mut Builder) -> Value {
    let [group, size, local] =
        [Builtin::GroupId(0), Builtin::GroupSize(0), Builtin::LocalIndex].map(|id| b.builtin(id));
    let first = b.mul(group, size);
    b.add(first, local)
}

/// The invocation's own `bytes` of a buffer.
fn own(b: &mut Builder, buffer: u32, bytes: u32) -> Address {
    let index = global_index(b);
    Address::buffer(buffer, b.mul(index, bytes))
}
