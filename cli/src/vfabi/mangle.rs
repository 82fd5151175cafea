//! `opscope vfabi mangle`: names from their fields in JSON.

use crate::{failure::Outcome, input::Source, output, report};
use opscope_core::{
    source::{Diagnostic, Diagnostics, LineIndex, Span},
    vfabi::Fields,
};
use serde_json::Deserializer;
use std::path::Path;

pub fn run(file: &Path) -> Outcome {
    let source = match file.to_str().filter(|text| text.trim_start().starts_with(['{', '[']) && !file.exists()) {
        Some(json) => Source { name: "<argument>".into(), text: json.into() },
        None => Source::read(file)?,
    };
    let (names, diagnostics) = mangle_all(&source.text);
    output::write(None, |out| out.write_all(names.as_bytes()))?;
    report::diagnostics(&source, &diagnostics)
}

/// A line for each object of the text that makes a name, and an error for each other one.
fn mangle_all(text: &str) -> (String, Diagnostics) {
    let (mut names, mut diagnostics) = (String::new(), Diagnostics::default());
    let mut rest = text.trim_start();
    if rest.is_empty() {
        diagnostics.push(Diagnostic::error(Span::at(0), "expected the JSON that `vfabi demangle --json` prints"));
    }
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let (objects, len) = match next_value(rest) {
            Ok(value) => value,
            Err(error) => {
                diagnostics.push(json_error(rest, start, &error));
                break;
            }
        };
        for (index, fields) in objects.iter().enumerate() {
            match fields.mangle() {
                Ok(name) => names.extend([&name, "\n"]),
                Err(problem) => {
                    let item = if rest.starts_with('[') { format!("item {index} (from 0): ") } else { String::new() };
                    diagnostics.push(Diagnostic::error(Span::new(start, start + len), item + &problem));
                }
            }
        }
        rest = rest[len..].trim_start();
    }
    (names, diagnostics)
}

/// The object or the array that `text` starts with, and its length.
fn next_value(text: &str) -> serde_json::Result<(Vec<Fields>, usize)> {
    fn first<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<(Option<T>, usize)> {
        let mut values = Deserializer::from_str(text).into_iter();
        Ok((values.next().transpose()?, values.byte_offset()))
    }
    if text.starts_with('[') {
        first(text).map(|(array, len)| (array.unwrap_or_default(), len))
    } else {
        first(text).map(|(object, len)| (Vec::from_iter(object), len))
    }
}

/// Places an error in `value`, which is at `start` of the whole text.
fn json_error(value: &str, start: usize, error: &serde_json::Error) -> Diagnostic {
    let line = LineIndex::new(value).line_span(error.line() as u32).unwrap_or_default();
    let offset = line.start as usize + error.column().saturating_sub(1).min(line.len());
    let place = format!(" at line {} column {}", error.line(), error.column());
    Diagnostic::error(Span::at(start + offset), error.to_string().trim_end_matches(&place))
}

#[cfg(test)]
mod tests {
    use super::mangle_all;

    #[test]
    fn takes_objects_and_arrays_and_places_each_error() {
        let good = r#"{"isa": "sse", "masked": false, "vlen": 4, "scalar_name": "f", "parameters": []}"#;
        let text = format!("{good}\r\n{}\n[{good},\n{good}]\n{}", good.replace('4', "0"), good.replace("sse", "mmx"));
        let (names, diagnostics) = mangle_all(&text);
        assert_eq!(names, "_ZGVbN4_f\n".repeat(3));
        let lines: Vec<_> = diagnostics.iter().map(|d| text[..=d.span.start as usize].lines().count()).collect();
        assert_eq!(lines, [2, 5]);
        assert!(diagnostics[1].message.starts_with("unknown variant `mmx`"));
    }
}
