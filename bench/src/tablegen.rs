//! TableGen: the whole `opscope tablegen` process beside `llvm-tblgen`, by CPU time and peak memory.

use crate::harness::{compare, peer_path};
use cpu_time::ThreadTime;
use opscope_core::{analysis::Input, tablegen::LANGUAGE};
use std::{
    env, fs,
    hint::black_box,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};
use wait4::Wait4;

/// Seconds of CPU time and peak MiB.
type Cost = (f64, f64);

/// A job gets no more rounds once the two have used this many seconds on it.
const JOB_SECONDS: f64 = 4.0;
const ROUNDS: usize = 7;

pub fn run() {
    let example = include_str!("../../static/examples/tablegen/tiny-isa.td");
    let more =
        (0..130).map(|n| format!("let imm = {}, rd = {} in def I{n} : Immediate<15, \"i{n}\">;\n", n % 64, n / 64));
    let text = &*more.fold(String::from(example), |text, line| text + &line);
    let mut keystroke = || {
        let document = (LANGUAGE.open)(Input { text: text.into(), ..Input::default() });
        black_box((document.summary(), document.rows(0..40), document.inspect(0)));
    };
    compare("a keystroke in 200 lines", (text.lines().count() as f64, "lines"), &mut keystroke, None);

    let (ours, peer) = (command_line_tool(), peer_path("OPSCOPE_PEER_TBLGEN"));
    let inputs = inputs();
    for &(name, ref arguments) in &inputs {
        // The peer needs many GB for the JSON of a target, and 16 for that of AMDGPU. One target is enough.
        for (flag, runs_peer) in [("--print-records", true), ("--dump-json", !matches!(name, "RISCV" | "AMDGPU"))] {
            let (mut our_best, mut peer_best, mut spent) = ((f64::INFINITY, 0.0), None::<Cost>, 0.0);
            for _ in 0..ROUNDS {
                let own = cost(Command::new(&ours).args(["tablegen", flag]).args(arguments));
                let others =
                    peer.as_ref().filter(|_| runs_peer).map(|peer| cost(Command::new(peer).arg(flag).args(arguments)));
                (our_best, peer_best) = (least(our_best, own), peer_best.into_iter().chain(others).reduce(least));
                spent += own.0 + others.map_or(0.0, |(seconds, _)| seconds);
                if spent > JOB_SECONDS {
                    break;
                }
            }
            print!("  {name:<14}{flag:<17}{:>7.3} s {:>6.0} MiB", our_best.0, our_best.1);
            if let Some((seconds, memory)) = peer_best {
                print!(
                    "   peer {seconds:>7.3} s {memory:>6.0} MiB   {:.1}x, in {:.0}% of its memory",
                    seconds / our_best.0,
                    100.0 * our_best.1 / memory
                );
            }
            println!();
        }
    }
    // These come last, since a child's peak memory starts at its parent's.
    inputs.iter().for_each(|(name, arguments)| open_as_document(name, arguments));
}

/// Times what the page's worker does for an input, with the page's own limits.
fn open_as_document(name: &str, arguments: &[PathBuf]) {
    let read = |path: &Path| fs::read_to_string(path).ok();
    let (main, flags) = arguments.split_last().expect("a file");
    let mut input = Input { text: read(main).expect("the main file"), ..Input::default() };
    let (summary, spent) = loop {
        let start = ThreadTime::now();
        let summary = (LANGUAGE.open)(input.clone()).summary();
        if summary.missing_files.is_empty() {
            break (summary, start.elapsed());
        }
        for path in summary.missing_files {
            let text = flags.iter().find_map(|folder| read(&folder.join(&path))).expect("an included file");
            input.files.insert(path, text.into());
        }
    };
    assert!(!summary.diagnostics.has_errors(), "{:?}", summary.diagnostics[0]);
    println!("  {name:<14}{:<17}{:>7.3} s", "as a document", spent.as_secs_f64());
}

fn least(first: Cost, second: Cost) -> Cost {
    if second.0 < first.0 { second } else { first }
}

fn cost(command: &mut Command) -> Cost {
    let used = command.stdout(Stdio::null()).spawn().and_then(|child| child.wait4()).expect("a run");
    assert!(used.status.success(), "{command:?} failed");
    ((used.rusage.utime + used.rusage.stime).as_secs_f64(), used.rusage.maxrss as f64 / f64::from(1 << 20))
}

/// The command that `OPSCOPE_BIN` names, or else a fresh release build.
fn command_line_tool() -> PathBuf {
    env::var_os("OPSCOPE_BIN").map(PathBuf::from).unwrap_or_else(|| {
        let built =
            Command::new(env!("CARGO")).args(["build", "--quiet", "--release", "--package", "opscope"]).status();
        assert!(built.expect("cargo").success());
        env::current_exe().expect("the benchmark's path").with_file_name("opscope")
    })
}

/// The name and the arguments of each input that is there.
fn inputs() -> Vec<(&'static str, Vec<PathBuf>)> {
    let headers = Path::new(&env::var_os("LLVM_PREFIX").unwrap_or("/usr/lib/llvm-22".into())).join("include");
    let with = |folders: &[PathBuf], file: PathBuf| {
        folders.iter().flat_map(|folder| ["-I".into(), folder.clone()]).chain([file]).collect()
    };
    let mut inputs: Vec<(_, Vec<_>)> = [("Intrinsics.td", "llvm/IR"), ("NVVMOps.td", "mlir/Dialect/LLVMIR")]
        .map(|(name, folder)| (name, with(std::slice::from_ref(&headers), headers.join(folder).join(name))))
        .into();
    if let Some(llvm) = peer_path("OPSCOPE_LLVM_SOURCE") {
        let targets = llvm.join("lib/Target");
        inputs.extend(["X86", "RISCV", "AMDGPU"].map(|name| {
            let folders = [llvm.join("include"), targets.join(name), targets.clone()];
            (name, with(&folders, targets.join(name).join(name).with_extension("td")))
        }));
    }
    inputs.retain(|(_, arguments)| arguments.last().is_some_and(|file| file.is_file()));
    inputs
}
