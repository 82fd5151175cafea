//! Times opscope beside its peers. Arguments pick benchmarks by the start of their names.

// A build with few features leaves some of the harness unused.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

mod features;
mod harness;

#[cfg(all(feature = "ptx", feature = "run"))]
mod ptx_run;
#[cfg(all(feature = "ptx", feature = "tgsi", feature = "run"))]
mod run_growth;
#[cfg(feature = "tgsi")]
mod tgsi;
#[cfg(all(feature = "tgsi", feature = "run"))]
mod tgsi_run;

#[cfg(feature = "ptx")]
mod ptx;
#[cfg(feature = "tablegen")]
mod tablegen;

#[cfg(feature = "vfabi")]
mod vfabi;

#[cfg(feature = "gpu")]
mod wgsl;

const BENCHMARKS: &[(&str, fn())] = &[
    ("features", features::run),
    #[cfg(feature = "tgsi")]
    ("tgsi", tgsi::run),
    #[cfg(all(feature = "ptx", feature = "run"))]
    ("ptx-run", ptx_run::run),
    #[cfg(all(feature = "tgsi", feature = "run"))]
    ("tgsi-run", tgsi_run::run),
    #[cfg(all(feature = "ptx", feature = "tgsi", feature = "run"))]
    ("run-growth", run_growth::run),
    #[cfg(feature = "ptx")]
    ("ptx-read", ptx::run),
    #[cfg(feature = "tablegen")]
    ("tablegen", tablegen::run),
    #[cfg(feature = "vfabi")]
    ("vfabi", vfabi::run),
    #[cfg(feature = "gpu")]
    ("wgsl", wgsl::run),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    for (name, run) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|prefix| name.starts_with(prefix)) {
            println!("\n{name}");
            run();
        }
    }
}
