//! Vector function ABI names: decoding beside LLVM's `tryDemangleForVFABI`, and finding them in a log.

use crate::harness::{compare, peer_library, suite};
use opscope_core::{
    analysis::Input,
    vfabi::{self, LANGUAGE},
};
use std::hint::black_box;

/// Calls LLVM on a name, with a signature of that many `double` parameters. It returns 1 if LLVM accepts it.
type Accepts = unsafe extern "C" fn(name: *const u8, len: usize, parameters: usize) -> i32;

const LOG_BYTES: usize = 50_000_000;

pub fn run() {
    let library = peer_library("OPSCOPE_PEER_VFABI");
    // SAFETY: docs/performance.md gives the peer this signature.
    let accepts = library.as_ref().map(|library| *unsafe { library.get::<Accepts>(b"vfabi_accepts") }.expect("peer"));
    let real = names("vfabi/real");
    decoding("real names", &real, accepts);
    decoding("LLVM's and generated names", &names("vfabi/llvm"), accepts);
    finding("50 MB log, 1 name in 1000 lines", &real, 1000);
    finding("50 MB log, a name in each line", &real, 1);
}

fn names(suite_name: &str) -> Vec<String> {
    suite(suite_name).iter().map(|case| case["args"][3].as_str().expect("a name").into()).collect()
}

/// Times the names that both accept: LLVM would give up on the others early.
fn decoding(title: &str, names: &[String], accepts: Option<Accepts>) {
    let peer = |name: &str, parameters| {
        // SAFETY: the pointer and the length are those of a live string.
        accepts.is_none_or(|accepts| unsafe { accepts(name.as_ptr(), name.len(), parameters) } == 1)
    };
    let counted = names.iter().map(|name| (&**name, vfabi::demangle(name).expect(name).parameters().count()));
    let names: Vec<_> = counted.filter(|&(name, parameters)| peer(name, parameters)).collect();
    let mut ours = || {
        for &(text, _) in &names {
            let name = vfabi::demangle(black_box(text)).expect(text);
            black_box((name.isa(), name.masked(), name.vlen(), name.scalar_name(), name.vector_name()));
            name.parameters().for_each(|parameter| _ = black_box(parameter));
        }
    };
    let mut theirs = || names.iter().for_each(|&(text, parameters)| assert!(peer(text, parameters)));
    let amount = (names.len() as f64 / 1e6, "M names");
    compare(&format!("{} {title}", names.len()), amount, &mut ours, accepts.map(|_| &mut theirs as _));
}

/// Times what the page does on a keystroke, with the copy of the text that it hands over.
fn finding(title: &str, names: &[String], lines_per_name: usize) {
    let filler = "[ 42%] Building CXX object lib/Support/CMakeFiles/Support.dir/_ZN4llvm5Twine.cpp.o\n";
    let mut log = String::new();
    for name in names.iter().cycle() {
        log += &format!("main.c:(.text+0x2f): undefined reference to `{name}'\n{}", filler.repeat(lines_per_name - 1));
        if log.len() >= LOG_BYTES {
            break;
        }
    }
    let mut open = || _ = black_box((LANGUAGE.open)(Input { text: log.clone(), ..Input::default() }).summary());
    compare(title, (log.len() as f64 / 1e6, "MB"), &mut open, None);
}
