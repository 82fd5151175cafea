//! Timing, inputs and peers, for all benchmarks.

use cpu_time::ProcessTime;
use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::PathBuf,
    time::Duration,
};

const ROUNDS: usize = 7;
const SHORTEST_ROUND: Duration = Duration::from_millis(20);

/// Prints the process's CPU time for one call of each, best of several rounds taken in turn, and their ratio.
/// One call does `amount` of `unit`, such as 1.2 of "MB".
pub fn compare(name: &str, (amount, unit): (f64, &str), ours: &mut dyn FnMut(), mut peer: Option<&mut dyn FnMut()>) {
    let (mut our_best, mut peer_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        our_best = our_best.min(seconds_per_call(ours));
        if let Some(peer) = &mut peer {
            peer_best = peer_best.min(seconds_per_call(peer));
        }
    }
    let figure = |seconds| format!("{:>10.2?} {:>10.1} {unit}/s", Duration::from_secs_f64(seconds), amount / seconds);
    match peer {
        Some(_) => {
            println!("  {name:<32}{}   peer {}   {:.2}x", figure(our_best), figure(peer_best), peer_best / our_best)
        }
        None => println!("  {name:<32}{}", figure(our_best)),
    }
}

/// The process's CPU time for one call, in seconds: a quick look, for tables of many figures.
pub fn best_of_few(job: &mut dyn FnMut()) -> f64 {
    let first = seconds_per_call(job);
    if first > 0.2 { first } else { first.min(seconds_per_call(job)) }
}

fn seconds_per_call(job: &mut dyn FnMut()) -> f64 {
    let mut calls = 1u32;
    loop {
        let start = ProcessTime::now();
        (0..calls).for_each(|_| job());
        let spent = start.elapsed();
        if spent >= SHORTEST_ROUND {
            return spent.as_secs_f64() / f64::from(calls);
        }
        calls = calls.saturating_mul((1.2 * SHORTEST_ROUND.div_duration_f64(spent)).clamp(2.0, 100.0) as u32);
    }
}

/// The path in an environment variable that names a peer. Without it we are timed alone.
pub fn peer_path(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).map(PathBuf::from);
    if path.is_none() {
        println!("  ({variable} is not set: no peer)");
    }
    path
}

/// Loads the shared library that an environment variable names.
pub fn peer_library(variable: &str) -> Option<libloading::Library> {
    // SAFETY: whoever runs the benchmark vouches for the library.
    peer_path(variable).map(|path| unsafe { libloading::Library::new(path) }.expect(variable))
}

/// A path under the folder of public inputs: `OPSCOPE_SHARED`, or `../shared`.
pub fn shared_path(relative: &str) -> PathBuf {
    PathBuf::from(env::var_os("OPSCOPE_SHARED").unwrap_or("../shared".into())).join(relative)
}

pub fn shared_text(relative: &str) -> String {
    fs::read_to_string(shared_path(relative)).expect(relative)
}

/// The cases of a conformance suite, such as `tgsi/asm-mesa`.
pub fn suite(name: &str) -> Vec<serde_json::Value> {
    let file = File::open(shared_path(&format!("conformance/{name}.jsonl.gz"))).expect(name);
    let lines = BufReader::new(flate2::read::GzDecoder::new(file)).lines();
    lines.map(|line| serde_json::from_str(&line.expect(name)).expect(name)).collect()
}
