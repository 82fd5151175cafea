//! A link opens as what was shared, and a cut or changed one never opens as anything else.

#![no_main]

use opscope_core::share::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let opened = Link::from_fragment(text).ok().or_else(|| serde_json::from_str(text).ok());
    let link = opened.unwrap_or_else(|| Link { text: text.into(), ..Link::default() });

    let fragment = link.to_fragment().expect("it is small");
    assert!(fragment.ends_with(|c: char| c.is_ascii_alphanumeric()));
    assert_eq!(Link::from_fragment(&fragment).as_ref(), Ok(&link));
    let at = fastrand::Rng::with_seed(text.len() as u64).usize(..fragment.len());
    let (before, after) = (&fragment[..at], &fragment[at + 1..]);
    for damaged in [before.into(), format!("{before}{after}"), format!("{before}A{after}")] {
        assert!(Link::from_fragment(&damaged).ok().is_none_or(|opened| opened == link), "{damaged}");
    }

    let plain = Link::from_fragment(&link.to_plain_fragment()).expect("we wrote it");
    assert_eq!((plain.language, &plain.text), (link.language, &link.text));
    assert!(plain.settings.iter().all(|(key, value)| link.settings[key] == *value));
});
