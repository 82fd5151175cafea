//! PTX for the page: a module or an excerpt, or a text for the emitter.

mod complete;
mod flow;
mod highlight;
mod kernels;
mod module;
mod names;
mod pasted;
mod reference;
mod script;

#[cfg(test)]
mod tests;

pub use pasted::Pasted;

use super::emit::starts_a_statement;
use crate::analysis::{Control, ControlKind, Document, Export, Input, Language, Named, Settings};
use alloc::{boxed::Box, string::String};

/// PTX, as the page sees it.
pub const LANGUAGE: Language = Language { open, import: |_| None };

/// The setting that says how the text is read: as `ptx`, as `emitter`, or else as it looks.
const MODE: &str = "mode";

/// How much of a text is looked at to tell what it is.
const PREFIX_BYTES: usize = 4096;

/// The most rows in a table and boxes in a graph.
const MOST_ROWS: usize = 300;

fn open(Input { text, settings, .. }: Input) -> Box<dyn Document> {
    if is_for_emitter(&text, &settings) {
        Box::new(script::View::new(text, settings))
    } else {
        Box::new(module::View::new(text, settings))
    }
}

/// Whether the page reads this text as steps for the emitter.
fn is_for_emitter(text: &str, settings: &Settings) -> bool {
    match settings.get(MODE).map(String::as_str) {
        Some("ptx") => false,
        Some("emitter") => true,
        _ => code_lines(text).next().is_some_and(starts_a_statement),
    }
}

/// The lines at the start of a text that are neither blank nor comments.
fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text[..text.floor_char_boundary(PREFIX_BYTES)]
        .split(['\n', '\r'])
        .map(|line| line.trim_start_matches('\u{feff}').trim());
    lines.filter(|line| !line.is_empty() && !line.starts_with("//") && !line.starts_with('#'))
}

/// How much the start of a text looks like PTX or the emitter's language, from 0 to 100.
///
/// The first load of the page includes this, so it uses neither the lexer nor a string searcher.
pub fn resemblance(text: &str) -> u32 {
    let score = |line: &str| match line.split_ascii_whitespace().next().unwrap_or_default() {
        _ if (0..line.len()).any(|at| starts_header(&line.as_bytes()[at..])) => 60,
        ".entry" | ".visible" | ".func" | ".reg" | ".param" => 40,
        _ if is_instruction(line) => 40,
        "kernel" | "param" | "push" | "op" if !line.bytes().any(|byte| b";,(={".contains(&byte)) => 15,
        _ => 0,
    };
    code_lines(text).map(score).sum::<u32>().min(100)
}

/// Whether this starts with `.version` and a number, or with `.target` and an architecture.
fn starts_header(text: &[u8]) -> bool {
    text.starts_with(b".target sm_") || starts_version(text)
}

fn starts_version(text: &[u8]) -> bool {
    text.strip_prefix(b".version").is_some_and(|rest| matches!(rest.trim_ascii_start(), [b'1'..=b'9', b'.', ..]))
}

/// Whether a line looks like `op.type operands;`.
fn is_instruction(line: &str) -> bool {
    let mnemonic = line.split_ascii_whitespace().map(str::as_bytes).find(|word| !matches!(word[0], b'@' | b'{'));
    let mnemonic = mnemonic.unwrap_or_default();
    line.as_bytes().contains(&b';')
        && mnemonic.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.:".contains(byte))
        && mnemonic.windows(3).any(|part| matches!(part, [b'.', b'b' | b'u' | b's' | b'f', b'1'..=b'8']))
}

fn mode_control(settings: &Settings) -> Control {
    let modes =
        [Named::new("auto", "as it looks"), Named::new("ptx", "as PTX"), Named::new("emitter", "as emitter steps")];
    let value = settings.get(MODE).filter(|&value| modes.iter().any(|mode| mode.id == *value));
    Control {
        key: MODE.into(),
        label: "Read".into(),
        value: value.map_or("auto".into(), String::clone),
        kind: ControlKind::Select(modes.into()),
    }
}

/// Takes new settings, unless they change how the text is read.
fn reconfigure(settings: &mut Settings, new: &Settings) -> bool {
    let is_same_mode = settings.get(MODE) == new.get(MODE);
    settings.clone_from(new);
    is_same_mode
}

fn text_export(file_name: &str, text: String) -> Export {
    Export { file_name: file_name.into(), bytes: text.into_bytes(), is_text: true }
}

/// As in "1 kernel" and "2 kernels".
fn counted(count: usize, noun: &str) -> String {
    alloc::format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
