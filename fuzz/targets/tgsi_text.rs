//! Text that parses gives tokens that decode, and that print as text which gives the same tokens.

#![no_main]

use opscope_core::tgsi::{self, Dialect, Precision};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for dialect in Dialect::ALL {
        let parsed = tgsi::parse(text, dialect);
        for problem in parsed.diagnostics.iter().chain(tgsi::check(&parsed.value).iter()) {
            assert!(text.get(problem.span.range()).is_some(), "{problem:?}");
        }
        // Faulty statements are left out, so the rest must be sound too.
        let words = tgsi::encode(&parsed.value);
        let decoded = tgsi::decode(&words, dialect);
        assert!(decoded.diagnostics.is_empty(), "{dialect}: {:?}", decoded.diagnostics);
        assert_eq!(tgsi::encode(&decoded.value), words, "{dialect}");
        let printed = tgsi::print(&decoded.value, Precision::Exact);
        let again = tgsi::parse(&printed, dialect);
        assert!(!again.diagnostics.has_errors(), "{dialect}: {printed}{:?}", again.diagnostics);
        assert_eq!(tgsi::encode(&again.value), words, "{dialect}: {printed}");
    }
});
