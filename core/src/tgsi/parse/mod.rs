//! From text to a [`Shader`]. A faulty statement costs its line and no more.

mod advice;
mod declaration;
mod immediate;
mod instruction;
mod marks;
mod operand;
mod scan;

pub(super) use instruction::split_mnemonic;
pub(super) use marks::{Mark, Role, Slot};

use super::{tokens::layout::Layout, *};
use crate::source::{Action, Diagnostic, Diagnostics, Parsed, Span, closest};
use alloc::{format, vec::Vec};
use scan::Oddities;

/// Parses bare TGSI text, which starts with its stage. What follows the shader's end is ignored.
pub fn parse(text: &str, dialect: Dialect) -> Parsed<Shader> {
    let mut parsed = parse_excerpt(text, dialect);
    if parsed.value.header.is_none() {
        parsed.diagnostics.push(missing_header(&parsed.value));
        parsed.diagnostics.sort();
    }
    parsed
}

/// The same, but statements with no stage before them are no error.
pub(super) fn parse_excerpt(text: &str, dialect: Dialect) -> Parsed<Shader> {
    let mut parser = Parser::new(text, 0, Shader::new(dialect, Stage::Fragment));
    // What real shaders need, and no more for a long log around a short one.
    let guess = text.len().min(1 << 22);
    parser.shader.make_room(guess / 28 + 4, guess / 14);
    parser.immediates = Some(0);
    parser.header();
    while parser.byte != 0 && (!parser.may_end || parser.goes_on()) {
        parser.next_statement();
    }
    parser.finish()
}

pub(super) fn missing_header(shader: &Shader) -> Diagnostic {
    let first = shader.spans.first().into_iter().chain(shader.gaps.first().map(|gap| &gap.span)).min();
    let cause = if first.is_some() { "the stage is missing" } else { "there is no shader" };
    let message = format!("{cause}: a shader starts with `VERT`, `TESS_CTRL`, `TESS_EVAL`, `GEOM`, `FRAG` or `COMP`");
    [Stage::Fragment, Stage::Vertex, Stage::Compute].into_iter().fold(
        Diagnostic::error(first.copied().unwrap_or_default(), message),
        |error, stage| {
            error.with_fix(format!("start with `{stage}`"), Action::replace(Span::at(0), format!("{stage}\n")))
        },
    )
}

/// A statement is at fault, and its diagnostic has been recorded.
struct Fault;

type Outcome<T = ()> = Result<T, Fault>;

struct Parser<'a> {
    text: &'a str,
    /// Where the next token starts.
    at: usize,
    /// The byte there, or 0 at the end.
    byte: u8,
    /// Where the last token ended.
    end: usize,
    oddities: Oddities,

    layout: &'static Layout,
    shader: Shader,
    diagnostics: Diagnostics,
    /// The parts of statements, if anyone asked for them.
    marks: Option<Vec<Mark>>,
    slot: Slot,

    /// How many immediates came before, if the text is read from its start.
    immediates: Option<u32>,
    instructions: u32,
    /// What `[]` stands for in a declaration, or 0.
    vertices: u16,
    statement_start: usize,
    /// The opcode of the current statement, once it is known.
    opcode: Option<Opcode>,
    seen_end: bool,
    /// Whether `END` has passed and no subroutine is open.
    may_end: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, at: usize, shader: Shader) -> Self {
        let mut parser = Self {
            text,
            at,
            byte: 0,
            end: at,
            oddities: Oddities::default(),
            layout: Layout::of(shader.dialect),
            shader,
            diagnostics: Diagnostics::default(),
            marks: None,
            slot: Slot::Statement,
            immediates: None,
            instructions: 0,
            vertices: 0,
            statement_start: at,
            opcode: None,
            seen_end: false,
            may_end: false,
        };
        parser.advance(0);
        parser
    }

    /// A parser for the middle of a shader, which cannot know what came before.
    fn resume(text: &'a str, at: usize, of: &Shader) -> Self {
        Self { vertices: 1, ..Self::new(text, at, Shader::new(of.dialect, of.stage)) }
    }

    fn header(&mut self) {
        let word = self.word();
        let span = Span::new(self.at, self.at + word.bytes.len());
        let stage = Stage::from_word(word).or_else(|| {
            let text = &self.text[span.range()];
            let meant = closest(text, Stage::ENTRIES.iter().map(|entry| entry.name));
            let meant = meant.filter(|_| !starts_statement(&self.text[self.at..]))?;
            self.diagnostics.push(advice::did_you_mean(Diagnostic::error(span, format!("no stage `{text}`")), meant));
            Stage::from_name(meant)
        });
        if let Some(stage) = stage {
            self.take(word, Role::Stage);
            (self.shader.stage, self.shader.header) = (stage, Some(span));
            self.vertices = if matches!(stage, Stage::TessControl | Stage::TessEvaluation) { 32 } else { 0 };
        }
    }

    fn next_statement(&mut self) {
        self.ordinal();
        let start = self.at;
        self.opcode = None;
        if self.statement().is_err() {
            self.shader.statements.truncate(self.shader.spans.len());
            self.recover(start);
        } else if self.shader.statements.len() > self.shader.spans.len() {
            self.shader.spans.push(Span::new(start, self.end));
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn add(&mut self, statement: Statement) -> Outcome {
        self.shader.statements.push(statement);
        Ok(())
    }

    /// Reads the `12:` before an instruction, whose value means nothing to Mesa.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn ordinal(&mut self) -> Option<u64> {
        let (value, digits) = self.digits()?;
        let rest = &self.text.as_bytes()[self.at + digits..];
        let blanks = rest.iter().take_while(|&&byte| byte.is_ascii_whitespace()).count();
        (rest.get(blanks) == Some(&b':')).then(|| {
            self.take_bytes(digits + blanks + 1, Role::Ordinal);
            value
        })
    }

    /// Each kind of statement adds itself to the shader: handing it up would copy it several times.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn statement(&mut self) -> Outcome {
        const DCL: u64 = key_of(b"DCL");
        const IMM: u64 = key_of(b"IMM");
        const PROPERTY: u64 = key_of(b"PROPERTY");
        (self.slot, self.statement_start) = (Slot::Statement, self.at);
        let word = self.word();
        match word.key {
            DCL => self.take(word, Role::Keyword).declaration()?,
            IMM => self.take(word, Role::Keyword).immediate()?,
            PROPERTY if word.bytes.len() == 8 => self.take(word, Role::Keyword).property()?,
            _ => self.instruction(word)?,
        }
        // Anything may follow `END`, such as the quote that closes a literal.
        let is_separate = (self.at > self.end || self.opcode == Some(Opcode::End)) && self.byte != b',';
        if is_separate || self.byte == 0 { Ok(()) } else { Err(self.trailing()) }
    }

    /// Whether what follows a finished shader is more of it, rather than the rest of a log.
    #[cold]
    fn goes_on(&self) -> bool {
        let mut ahead = Self::resume(self.text, self.at, &self.shader);
        let is_next = ahead.ordinal() == Some(self.instructions.into());
        let word = ahead.word();
        let line = &self.text[ahead.at..ahead.line_end(ahead.at + 200)];
        let is_upper = !word.bytes.is_empty() && !word.bytes.iter().any(u8::is_ascii_lowercase);
        let names_register = line.contains('[') && (starts_statement(line) || !self.is_on_new_line());
        word.is("BGNSUB")
            || is_upper && (is_next || names_register)
            || ahead.is_statement() && (is_next || ahead.is_on_new_line())
    }

    fn is_statement(&mut self) -> bool {
        self.next_statement();
        self.shader.gaps.is_empty()
    }

    /// Skips the rest of a faulty statement: to the end of its line, or to the next instruction's number.
    #[cold]
    fn recover(&mut self, start: usize) {
        let bytes = self.text.as_bytes();
        let mut end = self.end.max(start);
        while end < bytes.len() && !matches!(bytes[end], b'\n' | b'\r' | 0) {
            if bytes[end] == b' ' && end > start {
                let digits = bytes[end + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                if digits > 0 && bytes.get(end + 1 + digits) == Some(&b':') {
                    break;
                }
            }
            end += 1;
        }
        let skipped = self.text[start..end].trim_end();
        let is_keyword = |keyword: &str| skipped.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(keyword));
        let is_numbered = self.text[..start].trim_end().ends_with(':');
        let may_declare = self.opcode.is_none() && !is_numbered && !is_keyword("PRO");
        self.shader.gaps.push(Gap { span: Span::new(start, start + skipped.len()), opcode: self.opcode, may_declare });
        self.at = end;
        self.advance(0);
    }

    fn finish(mut self) -> Parsed<Shader> {
        self.report_oddities();
        // Text never has fewer bytes than tokens, so shorter text needs no counting.
        if self.text.len() > MAX_BODY_TOKENS && encode(&self.shader).len() - 2 > MAX_BODY_TOKENS {
            let message = format!("the shader is over the limit of {MAX_BODY_TOKENS} tokens that its header can count");
            self.diagnostics.push(Diagnostic::error(self.shader.header.unwrap_or_default(), message));
        }
        self.diagnostics.sort();
        Parsed { value: self.shader, diagnostics: self.diagnostics }
    }
}

/// Whether a line looks like the start of a statement, judged by its first words.
pub(super) fn starts_statement(line: &str) -> bool {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = unnumbered.trim_start().strip_prefix(':').filter(|_| unnumbered.len() < line.len()).unwrap_or(line);
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.bytes().take_while(|&byte| is_word_byte(byte)).count());
    let rest = rest.trim_start_matches([' ', '\t', '\u{a0}', '-', '|']);
    let (next, after) = rest.split_at(rest.bytes().take_while(|&byte| is_word_byte(byte)).count());
    let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
    let is_register = !next.is_empty() && after.trim_start().starts_with('[');
    match split_mnemonic(word.as_bytes()) {
        Some((opcode, ..)) if opcode.shape().destinations + opcode.shape().sources > 0 => is_register,
        Some(_) => !next.starts_with(|c: char| c.is_ascii_alphabetic()) || next.eq_ignore_ascii_case("END"),
        None if is("DCL") => is_register,
        None if is("IMM") => rest.starts_with('[') || DataType::from_name(next).is_some(),
        None if is("PROPERTY") => next.contains('_'),
        None => line.starts_with("(PRED[") || line.starts_with("(!PRED["),
    }
}
