//! A module or an excerpt: formatting keeps what it says, and the page's questions have sound answers.

#![no_main]

use opscope_core::ptx::{self, syntax::Module};

/// Each instruction without its white space.
fn instructions(text: &str, module: &Module) -> Vec<String> {
    module.instructions.iter().map(|one| text[one.span.range()].split_whitespace().collect()).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let checked = ptx::check(text);
    if let Ok(formatted) = ptx::format(text) {
        let visible = |text: &str| text.trim_start_matches('\u{feff}').split_whitespace().collect::<String>();
        assert_eq!(visible(&formatted), visible(text), "more than white space changed");
        assert_eq!(ptx::format(&formatted).as_ref(), Ok(&formatted), "formatting again changes it");
        let again = ptx::check(&formatted);
        assert_eq!(instructions(&formatted, &again.value.module), instructions(text, &checked.value.module));
        assert_eq!(again.diagnostics.error_count(), checked.diagnostics.error_count(), "{formatted}");
    }
    if !checked.diagnostics.has_errors() {
        for (index, instruction) in checked.value.module.instructions.iter().enumerate() {
            let state = checked.value.state(text, index).expect("a sound instruction has a state");
            assert!(state.operands.len() >= instruction.operands.range().len());
        }
    }
    opscope_fuzz::exercise_text(ptx::LANGUAGE, text);
});
