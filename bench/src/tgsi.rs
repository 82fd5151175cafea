//! Assembling and disassembling TGSI, beside Mesa's `tgsi_text_translate` and `tgsi_dump_str`.

use crate::harness::{compare, peer_library, shared_text, suite};
use opscope_core::{
    analysis::Input,
    source::Span,
    tgsi::{self, Dialect, Precision},
};
use std::{
    ffi::{CString, c_char, c_int, c_uint},
    hint::black_box,
};

type Assemble = unsafe extern "C" fn(text: *const c_char, tokens: *mut u32, capacity: c_uint) -> c_uint;
type Dump = unsafe extern "C" fn(tokens: *const u32, text: *mut u8, capacity: usize) -> c_int;

pub fn run() {
    let library = peer_library("OPSCOPE_MESA_TGSI");
    // SAFETY: docs/performance.md gives these signatures for the library.
    let peer = library.as_ref().map(|library| unsafe {
        (*library.get::<Assemble>(b"peer_assemble").unwrap(), *library.get::<Dump>(b"peer_dump").unwrap())
    });
    for name in ["small", "median", "large"] {
        both_ways(&format!("{name}.tgsi"), &[shared_text(&format!("bench/tgsi/{name}.tgsi"))], peer);
    }
    let cases =
        suite("tgsi/asm-mesa").into_iter().filter(|case| !case["name"].as_str().unwrap().starts_with("generated/"));
    let real: Vec<String> = cases.map(|case| case["files"]["in.tgsi"].as_str().unwrap().into()).collect();
    both_ways(&format!("{} real shaders", real.len()), &real, peer);

    let large = shared_text("bench/tgsi/large.tgsi");
    let (head, body) = large.split_at(large.find("  0:").unwrap());
    let straight: String =
        body.split_inclusive('\n').filter(|line| !line.contains(" :") && !line.contains("END")).collect();
    let long = format!("{head}{}END\n", straight.repeat(100_000 / straight.lines().count()));
    for (name, text) in [("keystroke, large.tgsi", large.clone()), ("keystroke, 100,000 lines", long)] {
        let mut keystroke = || {
            let document = (tgsi::LANGUAGE.open)(Input { text: text.clone(), ..Input::default() });
            black_box((document.summary(), document.rows(0..60), document.highlights(Span::new(0, 4000))));
        };
        compare(name, (text.len() as f64 / 1e6, "MB"), &mut keystroke, None);
    }
}

fn both_ways(name: &str, texts: &[String], peer: Option<(Assemble, Dump)>) {
    let assemble = |text: &String| tgsi::encode(&tgsi::parse(text, Dialect::Mesa).value);
    let dump = |words: &Vec<u32>, precision| tgsi::print(&tgsi::decode(words, Dialect::Mesa).value, precision);
    let streams: Vec<_> = texts.iter().map(assemble).collect();
    let c_texts: Vec<_> = texts.iter().map(|text| CString::new(text.as_str()).unwrap()).collect();
    let (mut tokens, mut printed) = (vec![0; 1 << 18], vec![0; 1 << 22]);

    // SAFETY: the texts end in NUL, the streams are whole, and each buffer comes with its size.
    let peer_assemble = |(assemble, _): (Assemble, Dump), text: &CString, tokens: &mut [u32]| unsafe {
        assemble(text.as_ptr(), tokens.as_mut_ptr(), tokens.len() as c_uint) as usize
    };
    for (text, words) in c_texts.iter().zip(&streams) {
        if let Some(count) = peer.map(|peer| peer_assemble(peer, text, &mut tokens)) {
            assert_eq!(&tokens[..count], words, "Mesa assembles {text:?} otherwise");
        }
    }
    let mut theirs = peer.map(|peer| {
        let (c_texts, tokens) = (&c_texts, &mut tokens);
        move || c_texts.iter().for_each(|text| _ = peer_assemble(peer, text, tokens))
    });
    let megabytes = texts.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    let mut ours = || texts.iter().for_each(|text| _ = black_box(assemble(text)));
    compare(&format!("asm {name}"), (megabytes, "MB"), &mut ours, theirs.as_mut().map(|job| job as _));

    let megabytes = streams.iter().map(|words| dump(words, Precision::LikeMesa).len()).sum::<usize>() as f64 / 1e6;
    let mut theirs = peer.map(|(_, dump)| {
        let (streams, printed) = (&streams, &mut printed);
        // SAFETY: as above.
        move || {
            streams.iter().for_each(|words| _ = unsafe { dump(words.as_ptr(), printed.as_mut_ptr(), printed.len()) })
        }
    });
    for (job, precision) in [("dis", Precision::LikeMesa), ("exact dis", Precision::Exact)] {
        let mut ours = || streams.iter().for_each(|words| _ = black_box(dump(words, precision)));
        compare(&format!("{job} {name}"), (megabytes, "MB"), &mut ours, theirs.as_mut().map(|job| job as _));
    }
}
