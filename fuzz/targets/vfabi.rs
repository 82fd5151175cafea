//! Text with vector function names. Its last line is also read as a scalar signature, and as JSON to mangle.

#![no_main]

use opscope_core::{
    analysis::{Input, Settings},
    vfabi::{self, Fields},
};

fn round_trip(text: &str) {
    match vfabi::demangle(text) {
        Ok(name) => {
            let json = serde_json::to_string(&Fields::from(&name)).expect("JSON");
            assert_eq!(serde_json::from_str::<Fields>(&json).expect("its own JSON").mangle().as_deref(), Ok(text));
            assert!(vfabi::notes(&name).iter().all(|note| text.get(note.span.range()).is_some()));
        }
        Err(fault) => assert!(text.get(fault.diagnostic(text).span.range()).is_some()),
    }
}

fn rewritten(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    vfabi::rewrite(bytes, &mut out);
    out
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut end, mut scalar_names) = (0, Vec::new());
    for found in vfabi::find(bytes) {
        assert!(found.start >= end && bytes[found.start..].starts_with(found.text.as_bytes()));
        end = found.start + found.text.len();
        round_trip(found.text);
        scalar_names.extend(vfabi::demangle(found.text).map(|name| name.scalar_name()));
    }
    let (settled, rest) = bytes.split_at(vfabi::settled_len(bytes, bytes.len()));
    assert_eq!([rewritten(settled), rewritten(rest)].concat(), rewritten(bytes), "streaming changes the result");

    let Ok(text) = str::from_utf8(bytes) else { return };
    let last_line = text.lines().last().unwrap_or_default();
    round_trip(last_line);
    if let Ok(Ok(name)) = serde_json::from_str::<Fields>(last_line).map(|fields| fields.mangle()) {
        assert!(vfabi::demangle(&name).is_ok(), "{name}");
    }
    let settings: Settings = scalar_names.iter().map(|name| (format!("signature.{name}"), last_line.into())).collect();
    opscope_fuzz::exercise(vfabi::LANGUAGE, &Input { text: text.into(), settings, ..Input::default() });
});
