//! Any pasted text or dropped file, as the page opens it.

#![no_main]

use opscope_core::{
    analysis::Input,
    languages::LanguageId,
    tgsi::{self, Dialect},
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = (tgsi::LANGUAGE.import)(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into());
    LanguageId::guess(&text);
    let dialect = Dialect::ALL[bytes.len() % Dialect::ALL.len()];
    let shader = tgsi::load(&text, dialect, 1).value;
    assert!(shader.spans.iter().all(|span| text.get(span.range()).is_some()));
    // Asking everything takes fifty times as long as finding the shader.
    if bytes.len().is_multiple_of(4) {
        let settings = [("dialect".into(), dialect.name().into())].into();
        opscope_fuzz::exercise(tgsi::LANGUAGE, &Input { text, settings, ..Input::default() });
    }
});
