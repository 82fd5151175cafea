//! A TableGen text in both dialects. Form feeds part it from up to two files that it can include, `a.td` and `b.td`.

#![no_main]

use libfuzzer_sys::fuzz_target;
use opscope_core::{
    analysis::{Files, Input},
    source::Parsed,
    tablegen::{self, Dialect, File, InstructionSet, Options, Records, Sink},
};

/// Programs that take more are slow by nature, and only have to end.
const MAX_STEPS: u64 = 100_000;
const MAX_OUTPUT_BYTES: usize = 1 << 20;

fuzz_target!(|data: &[u8]| {
    let whole = String::from_utf8_lossy(data);
    let mut texts = whole.splitn(3, '\x0c');
    let text = texts.next().unwrap_or_default();
    let files: Files = ["a.td", "b.td"].into_iter().zip(texts).map(|(name, text)| (name.into(), text.into())).collect();
    let (dialect, dialect_name, _) = Dialect::ALL[usize::from(data.len().is_multiple_of(4))];

    let Parsed { value: records, diagnostics } = evaluate(text, &files, dialect);
    let printed = (gather(|sink| records.write_text(sink)), gather(|sink| records.write_json(sink)));
    let (Some(printed), Some(json)) = printed else { return };
    if diagnostics.iter().any(|problem| problem.message.contains("the limit of")) {
        return;
    }
    if !diagnostics.has_errors() {
        let moved = evaluate(&format!("\u{feff}/* a comment */\r\n{text}\n"), &files, dialect);
        assert!(!moved.diagnostics.has_errors(), "a comment made an error");
        assert!(gather(|sink| moved.value.write_text(sink)) == Some(printed), "a comment changed the records");
        serde_json::from_slice::<serde::de::IgnoredAny>(&json).expect("JSON");
    }
    let word = encode_and_decode(&records, text);

    let settings = [("dialect", dialect_name), ("macros", "ON"), ("field", "Inst"), ("word", &word)];
    let settings = settings.map(|(key, value)| (key.into(), value.into())).into();
    opscope_fuzz::exercise(tablegen::LANGUAGE, &Input { text: text.into(), settings, files });
});

fn evaluate(text: &str, files: &Files, dialect: Dialect) -> Parsed<Records> {
    let options = Options { dialect, macros: vec!["ON".into()], max_steps: MAX_STEPS, ..Options::default() };
    tablegen::evaluate(File { name: "main.td".into(), text: text.into() }, &options, &mut |path, _| {
        files.get(path).map(|text| File { name: path.into(), text: text.clone() }).ok_or("no such file".into())
    })
}

fn gather(write: impl FnOnce(&mut Sink<()>) -> Result<(), ()>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let written = write(&mut |piece| {
        bytes.extend_from_slice(piece);
        if bytes.len() <= MAX_OUTPUT_BYTES { Ok(()) } else { Err(()) }
    });
    written.ok().map(|()| bytes)
}

/// Tries the text's comments as words and as instructions, and some random words. Returns a word for the page.
fn encode_and_decode(records: &Records, text: &str) -> String {
    let (set, mut random) = (InstructionSet::new(records), fastrand::Rng::with_seed(0));
    let comments: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("//")).take(4).collect();
    let mut words: Vec<_> = [1, 2, 4, 4, 8, 16, 16].map(|bits| format!("{:#x}", random.u32(..1 << bits))).into();
    words.extend(comments.iter().map(|&line| set.encode(records, line).unwrap_or(line.into())));
    for word in &words {
        for line in set.decode(records, word).unwrap_or_default().iter().take(4) {
            match set.encode(records, line) {
                Ok(again) => assert!(set.decode(records, &again).unwrap().contains(line), "`{line}` is not `{again}`"),
                Err(refusal) => assert!(refusal.contains("is an expression"), "`{line}`: {refusal}"),
            }
        }
    }
    words.pop().unwrap_or_default()
}
