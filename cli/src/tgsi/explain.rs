//! `opscope tgsi explain`: the annotated dump, drawn from the same answers as the page.

use super::Input;
use crate::{
    draw,
    failure::{Failure, Outcome},
    output, report,
};
use opscope_core::{
    analysis::{self, Block, Document, Row},
    source::{Diagnostics, LineIndex, Severity},
    tgsi,
};
use serde_json::{Value, json};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Command {
    #[command(flatten)]
    input: Input,
    /// Show only this word, from 0, with the meaning of each field
    #[arg(long, value_name = "N")]
    word: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Outcome {
        let source = self.input.read()?;
        let (_, note) = self.input.pick(&source)?;
        let shader = self.input.shader.map(|number| ("shader".into(), number.to_string()));
        let settings = [("dialect".into(), self.input.dialect.to_string())].into_iter().chain(shader).collect();
        let document =
            (tgsi::LANGUAGE.open)(analysis::Input { text: source.text.clone(), settings, ..Default::default() });
        let summary = document.summary();
        let words = match self.word {
            Some(word) if word < summary.row_count => word..word + 1,
            Some(word) => return Err(Failure::Input(format!("no word {word}: the shader has {}", summary.row_count))),
            None => 0..summary.row_count,
        };
        output::write(None, |out| {
            if self.json {
                let (dialect, count) = (self.input.dialect, summary.row_count);
                write!(out, r#"{{"dialect":"{dialect}","token_count":{count},"byte_length":{},"tokens":["#, 4 * count)?;
                write_tokens(out, &*document, words, &source.text)?;
                return writeln!(out, "]}}");
            }
            draw::rows(out, &*document, words, self.word.is_none())?;
            match self.word {
                Some(word) => draw::blocks(out, &document.inspect(word)),
                None => writeln!(out, "\n{}", summary.facts.join(", ")),
            }
        })?;
        // The notes offer things that only the page can do.
        let mut diagnostics = Diagnostics::default();
        diagnostics
            .extend(summary.diagnostics.into_iter().filter(|problem| problem.severity > Severity::Note).chain(note));
        report::diagnostics(&source, &diagnostics)
    }
}

fn write_tokens(
    out: &mut dyn Write,
    document: &dyn Document,
    words: std::ops::Range<u32>,
    text: &str,
) -> io::Result<()> {
    let lines = LineIndex::new(text);
    for (word, row) in words.clone().zip(draw::each_row(document, words.clone())) {
        let Row { code, kind, text, span, .. } = row;
        let line = span.map(|span| lines.line(span.start));
        let token = json!({"index": word, "hex": code, "kind": kind, "text": text, "line": line, "fields": fields(document, word)});
        write!(out, "{}{token}", if word > words.start { "," } else { "" })?;
    }
    Ok(())
}

fn fields(document: &dyn Document, word: u32) -> Vec<Value> {
    let blocks = document.inspect(word);
    let diagrams =
        blocks.iter().filter_map(|block| if let Block::Diagram(diagram) = block { Some(diagram) } else { None });
    let fields = diagrams.flat_map(|diagram| diagram.fields.iter().map(|field| (field, diagram.raw(field))));
    let described = fields.map(|(field, raw)| {
        json!({"name": field.name, "lsb": field.lsb, "width": field.width, "raw": raw, "value": field.value, "meaning": field.meaning})
    });
    described.collect()
}
