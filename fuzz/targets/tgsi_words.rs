//! A token stream prints as text that gives the same tokens, or a problem names the word that does not.

#![no_main]

use opscope_core::tgsi::{self, Dialect, Precision};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    // Few mutations would keep the header's count right.
    if bytes.len().is_multiple_of(4) && words.len() >= 2 {
        words[0] = (words.len() as u32 - 2) << 8 | 2;
    }
    for dialect in Dialect::ALL {
        let decoded = tgsi::decode(&words, dialect);
        for problem in decoded.diagnostics.iter().chain(tgsi::check(&decoded.value).iter()) {
            assert!(words.get(problem.span.range()).is_some(), "{problem:?}");
        }
        tgsi::print(&decoded.value, Precision::LikeMesa);
        let printed = tgsi::print(&decoded.value, Precision::Exact);
        if decoded.diagnostics.is_empty() {
            let parsed = tgsi::parse(&printed, dialect);
            assert!(!parsed.diagnostics.has_errors(), "{dialect}: {printed}{:?}", parsed.diagnostics);
            assert_eq!(tgsi::encode(&parsed.value), words, "{dialect}: {printed}");
        }
    }
});
