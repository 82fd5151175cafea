//! A module or an excerpt: formatting keeps what it says, and the page's questions have sound answers.

#![no_main]

use opscope_core::ptx::{self, syntax::Module};

/// A text without its white space. To ptxas, DOS's end-of-file mark is white space too.
fn visible(text: &str) -> String {
    text.chars().filter(|&c| !c.is_whitespace() && !matches!(c, '\u{1a}' | '\u{feff}')).collect()
}

fn instructions(text: &str, module: &Module) -> Vec<String> {
    module.instructions.iter().map(|one| visible(&text[one.span.range()])).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let checked = ptx::check(text);
    if let Ok(formatted) = ptx::format(text) {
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
