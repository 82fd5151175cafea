//! A pasted text as the page sees it: one row for each token, made when it is asked for.

mod compare;
mod editor;
mod fields;
mod listing;
mod reference;
mod rewrite;

use super::{
    export,
    print::exact_text,
    tokens::{encode_with, layout::HEADER_WORDS},
    *,
};
use crate::{
    analysis::{
        self, Block, Completions, Control, ControlKind, Export, Focus, Highlight, Hover, Input, Language, Named, Row,
        Settings, Summary,
    },
    source::{Action, Diagnostic, Diagnostics, FileId, LineIndex, Parsed, Severity, Span, embedded::Host},
};
use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::{fmt::Write, ops::Range};

/// TGSI's entry points. Its settings are `dialect`, `shader` (from 1), `opcode` (a search) and `compare` (a dialect).
pub const LANGUAGE: Language = Language { open: |input| Box::new(Document::open(input)), import };

const EXPORTS: [(&str, &str, &str); 8] = [
    ("hex", "Hex words", "shader.hex"),
    ("bin", "Binary", "shader.bin"),
    ("c", "C array", "shader_tokens.h"),
    ("text", "TGSI text", "shader.tgsi"),
    ("c-literal", "C string literal", "shader_text.h"),
    ("rust-literal", "Rust string literal", "shader_text.rs"),
    ("json", "JSON", "shader.json"),
    ("markdown", "Markdown for a bug report", "shader.md"),
];

struct Document {
    pasted: String,
    settings: Settings,
    found: Found,
    /// The picker, if the text has several shaders.
    picker: Option<Control>,
    /// Its spans are into the text or the words of `found`.
    shader: Shader,
    diagnostics: Diagnostics,
    /// Whether every statement was read without an error.
    is_whole: bool,
    words: Vec<u32>,
    /// For text: the word at which each statement starts, and then the number of words.
    starts: Vec<u32>,
    /// The statements that are immediates.
    immediates: Vec<usize>,
    /// The first word that has a row. An excerpt has no header to show.
    first_word: usize,
}

impl Document {
    fn open(Input { text: pasted, settings, .. }: Input) -> Self {
        let dialect = settings.get("dialect").and_then(|name| Dialect::from_name(name)).unwrap_or_default();
        let mut all = find(&pasted);
        let wanted = settings.get("shader").and_then(|number| number.parse().ok());
        let number = wanted.filter(|number| (1..=all.len()).contains(number)).unwrap_or(1);
        let picker = (all.len() > 1).then(|| picker(&pasted, &all, number));
        let found = all.swap_remove(number - 1);

        let Parsed { value: shader, mut diagnostics } = found.read_excerpt(&pasted, dialect);
        let is_whole = !diagnostics.has_errors();
        diagnostics.append(found.check(&pasted, &shader));
        let (mut starts, mut first_word) = (Vec::new(), 0);
        let words = match &found {
            Found::Tokens(hex) => hex.words.clone(),
            Found::Text(_) => {
                let words = encode_with(&shader, |start| starts.push(start as u32));
                starts.push(words.len() as u32);
                first_word = if shader.header.is_some() { 0 } else { HEADER_WORDS };
                words
            }
        };
        let is_immediate = |&index: &usize| matches!(shader.statements[index], Statement::Immediate(_));
        let immediates = (0..shader.statements.len()).filter(is_immediate).collect();
        let mut document = Self {
            pasted,
            settings,
            found,
            picker,
            shader,
            diagnostics,
            is_whole,
            words,
            starts,
            immediates,
            first_word,
        };
        document.diagnostics.extend(document.note_on_form());
        document.diagnostics.sort();
        document
    }

    /// The shader's own text, unless it was pasted as tokens.
    fn text(&self) -> Option<&str> {
        match &self.found {
            Found::Text(text) => Some(text.text(&self.pasted)),
            Found::Tokens(_) => None,
        }
    }

    fn shown_words(&self) -> &[u32] {
        &self.words[self.first_word..]
    }

    /// Says how the text was taken, where that is not obvious.
    fn note_on_form(&self) -> Option<Diagnostic> {
        let message = match &self.found {
            Found::Text(_) if self.shader.header.is_none() => {
                let first = self.found.to_pasted(*self.shader.spans.first()?);
                let message = "no stage such as `FRAG` comes first, so this is decoded as an excerpt and not checked";
                return Some(Diagnostic::new(Severity::Note, first, message));
            }
            Found::Text(text) if text.host() == Host::Packed => {
                "these words are not tokens, but text packed into words"
            }
            Found::Text(_) => return None,
            Found::Tokens(_) => "these are tokens in hex",
        };
        let note = Diagnostic::new(Severity::Note, self.found.to_pasted(Span::new(0, 1)), message);
        // The fix holds the whole text, so a long shader has it only on the processor token's row.
        let action = (self.words.len() <= MAX_WORDS_IN_FIX).then(|| self.to_text()).flatten();
        Some(action.into_iter().fold(note, |note, action| note.with_fix("turn them into text", action)))
    }

    fn replace_all(&self, text: String) -> Action {
        Action::replace(Span::new(0, self.pasted.len()), text)
    }

    fn to_text(&self) -> Option<Action> {
        let printed = || exact_text(&self.shader);
        match &self.found {
            Found::Text(text) => Some(self.replace_all(text.text(&self.pasted).into())),
            Found::Tokens(_) if !self.is_whole => None,
            Found::Tokens(hex) if hex.is_whole_text => {
                Some(Action::replace(self.found.to_pasted(Span::new(0, hex.words.len())), printed().trim_end()))
            }
            Found::Tokens(_) => Some(self.replace_all(printed())),
        }
    }

    fn bug_report(&self) -> String {
        let (dialect, words) = (self.shader.dialect, self.shown_words());
        let printed = self.text().is_none().then(|| exact_text(&self.shader));
        let text = printed.as_deref().or(self.text().map(|text| &text[..self.text_end() as usize])).unwrap_or_default();
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        let (title, facts) = (dialect.title(), self.facts().join(", "));
        let mut report = format!("TGSI in the dialect `{dialect}` ({title}): {facts}.\n\n{fence}\n{text}\n{fence}\n\n");
        let lines = LineIndex::new(&self.pasted);
        let first_line = lines.line(self.found.start());
        for problem in self.diagnostics.iter().filter(|problem| problem.severity > Severity::Note) {
            let severity = if problem.severity == Severity::Error { "error" } else { "warning" };
            let line = (lines.line(problem.span.start) + 1).saturating_sub(first_line);
            let place = if printed.is_none() { format!(" in line {line}") } else { String::new() };
            _ = writeln!(report, "- {severity}{place}: {}", problem.message);
        }
        let hex = export::hex(words);
        format!("{}\n\n<details><summary>Tokens</summary>\n\n```\n{hex}```\n\n</details>\n", report.trim_end())
    }

    /// Where the last statement, sound or faulty, ends in the shader's own text.
    fn text_end(&self) -> u32 {
        let shader = &self.shader;
        let last = [shader.header, shader.spans.last().copied(), shader.gaps.last().map(|gap| gap.span)];
        last.into_iter().flatten().map(|span| span.end).max().unwrap_or(0)
    }

    fn facts(&self) -> Vec<String> {
        let count = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let words = self.shown_words().len();
        let mut facts = vec![count(words, "token"), count(4 * words, "byte")];
        facts.push(count(self.shader.instructions().count(), "instruction"));
        // virgl sends text rather than tokens, and its command gives this length.
        if let Some(text) = self.text().filter(|_| self.shader.dialect == Dialect::Virgl && self.first_word == 0) {
            let after = &text[self.text_end() as usize..];
            let is_cut_out = matches!(&self.found, Found::Text(text) if matches!(text.host(), Host::Plain | Host::Cleaned | Host::Prefixed));
            let tail =
                if after.trim().is_empty() && !is_cut_out { after.len() } else { usize::from(after.starts_with('\n')) };
            facts.push(format!("{} bytes of text with its NUL", self.text_end() as usize + tail + 1));
        }
        facts
    }
}

fn dialect_control(key: &str, label: &str, value: Dialect, except: Option<Dialect>) -> Control {
    let offered = Dialect::ALL.into_iter().filter(|&dialect| Some(dialect) != except);
    let choices = offered.map(|dialect| Named::new(dialect.name(), format!("{dialect} ({})", dialect.title())));
    Control {
        key: key.into(),
        label: label.into(),
        value: value.name().into(),
        kind: ControlKind::Select(choices.collect()),
    }
}

fn picker(pasted: &str, all: &[Found], chosen: usize) -> Control {
    let lines = LineIndex::new(pasted);
    // Of a very long list, the part around the chosen one.
    let listed = (1..).zip(all).skip(chosen.saturating_sub(MAX_LISTED_SHADERS / 2)).take(MAX_LISTED_SHADERS);
    let choices = listed.map(|(number, found): (usize, _)| {
        let stage = match found {
            Found::Text(text) => text.text(pasted).split(|c: char| !c.is_ascii_alphabetic() && c != '_').next(),
            Found::Tokens(_) => None,
        };
        let (stage, line) = (stage.unwrap_or("tokens"), lines.line(found.start()));
        Named::new(format!("{number}"), format!("{number} of {}: {stage}, line {line}", all.len()))
    });
    Control {
        key: "shader".into(),
        label: "Shader".into(),
        value: format!("{chosen}"),
        kind: ControlKind::Select(choices.collect()),
    }
}

impl analysis::Document for Document {
    fn summary(&self) -> Summary {
        let dialect = dialect_control("dialect", "Dialect", self.shader.dialect, None);
        Summary {
            diagnostics: self.diagnostics.clone(),
            facts: self.facts(),
            listing_title: "Tokens".into(),
            row_count: self.shown_words().len() as u32,
            controls: [dialect].into_iter().chain(self.picker.clone()).collect(),
            tabs: vec![Named::new("dialects", "Dialects"), Named::new("reference", "Opcodes")],
            exports: EXPORTS.iter().map(|&(id, title, _)| Named::new(id, title)).collect(),
            ..Summary::default()
        }
    }

    fn highlights(&self, visible: Span) -> Vec<Highlight> {
        self.colours(visible)
    }

    fn rows(&self, range: Range<u32>) -> Vec<Row> {
        let word = |row: u32| self.shown_words().len().min(row as usize) + self.first_word;
        self.rows_of(word(range.start)..word(range.end))
    }

    fn locate(&self, offset: u32) -> Option<Focus> {
        let (word, span) = self.word_at(offset)?;
        Some(Focus { row: word.checked_sub(self.first_word)? as u32, span })
    }

    fn inspect(&self, row: u32) -> Vec<Block> {
        self.word_of(row).map(|word| self.explain(word)).unwrap_or_default()
    }

    fn tab(&self, id: &str, _row: Option<u32>) -> Vec<Block> {
        let setting = |key: &str| self.settings.get(key).map_or("", String::as_str);
        match id {
            "reference" => reference::opcodes(setting("opcode"), self.shader.dialect),
            "dialects" => self.compare(Dialect::from_name(setting("compare"))),
            _ => Vec::new(),
        }
    }

    fn hover(&self, offset: u32) -> Option<Hover> {
        self.help(offset)
    }

    fn complete(&self, offset: u32) -> Option<Completions> {
        self.completions(offset)
    }

    fn definition(&self, offset: u32) -> Option<(FileId, Span)> {
        self.declaration_of(offset).map(|span| (FileId::MAIN, span))
    }

    fn set_word(&self, row: u32, word: u64) -> Result<Action, String> {
        let value = u32::try_from(word).map_err(|_| "a token has 32 bits")?;
        self.rewrite(self.word_of(row).ok_or("there is no such token")?, value)
    }

    fn export(&self, format: &str) -> Result<Export, String> {
        let &(.., file_name) = EXPORTS.iter().find(|(id, ..)| *id == format).ok_or(format!("no format `{format}`"))?;
        let (words, printed) = (self.shown_words(), || exact_text(&self.shader));
        let is_exact = self.is_whole || self.text().is_none() && matches!(format, "hex" | "bin" | "c" | "json");
        let bytes = match format {
            "markdown" => self.bug_report().into(),
            _ if !is_exact => return Err("the shader has errors, so part of it would be missing".into()),
            "hex" => export::hex(words).into(),
            "bin" => export::binary(words),
            "c" => export::c_array(words).into(),
            "json" => export::json(words, self.shader.dialect).into(),
            "c-literal" => export::c_literal(&printed()).into(),
            "rust-literal" => export::rust_literal(&printed()).into(),
            _ => printed().into(),
        };
        Ok(Export { file_name: file_name.into(), bytes, is_text: format != "bin" })
    }

    fn reconfigure(&mut self, settings: &Settings) -> bool {
        let is_same = ["dialect", "shader"].iter().all(|&key| settings.get(key) == self.settings.get(key));
        if is_same {
            self.settings = settings.clone();
        }
        is_same
    }
}

#[cfg(test)]
mod tests;
