//! Finding the shaders in whatever was pasted: text in a log or a literal, or tokens in hex.

use super::{
    check::check_in,
    parse::{missing_header, parse_excerpt, starts_statement},
    tokens::layout,
    *,
};
use crate::source::{
    Action, Diagnostic, Diagnostics, Parsed, Span,
    embedded::{self, Embedded, HexWords, Host},
};
use alloc::{format, string::String, vec, vec::Vec};
use core::fmt::Write;

/// One shader of a pasted text, not yet read.
#[derive(Clone, Debug)]
pub enum Found {
    /// Its text, from its stage on.
    #[doc(hidden)]
    Text(Embedded),
    /// Its tokens.
    #[doc(hidden)]
    Tokens(HexWords),
}

/// The shaders of a pasted text, in order. Where none is recognised, the text itself counts as one.
pub fn find(pasted: &str) -> Vec<Found> {
    let mut shaders: Vec<Embedded> = Vec::new();
    for stretch in embedded::find(pasted, possible_header) {
        let text = stretch.text(pasted);
        let mut starts = headers(text, stretch.host());
        starts.push(text.len());
        shaders.extend(starts.windows(2).map(|ends| stretch.slice(Span::new(ends[0], ends[1]))));
    }
    // A literal or a log may also read as plain text, but less well.
    let key =
        |shader: &Embedded| (shader.span().start, u32::from(matches!(shader.host(), Host::Plain | Host::Cleaned)));
    crate::order::sort_by_key(&mut shaders, key);
    shaders.dedup_by_key(|shader| key(shader).0);
    if !shaders.is_empty() {
        return shaders.into_iter().map(Found::Text).collect();
    }
    let streams = HexWords::all(pasted).into_iter().filter(is_token_stream).map(without_part_word);
    // Decimal numbers are everywhere, so these must have the length that their header says.
    let is_whole = |list: &HexWords| is_token_stream(list) && announced_len(list) == list.words.len();
    let streams = streams.chain(HexWords::decimal_lists(pasted).filter(is_whole));
    let streams: Vec<_> = streams.map(Found::Tokens).collect();
    if !streams.is_empty() {
        return streams;
    }
    let excerpt = embedded::find(pasted, first_statement).into_iter().next();
    vec![Found::Text(excerpt.unwrap_or(Embedded::plain(Span::new(0, pasted.len()))))]
}

/// Reads shader `number`, from 1, of a pasted text. Every span points into that text.
pub fn load(pasted: &str, dialect: Dialect, number: usize) -> Parsed<Shader> {
    let all = find(pasted);
    let Some(found) = all.get(number.wrapping_sub(1)) else {
        let error = Diagnostic::error(Span::at(0), format!("no shader {number}: the text has {}", all.len()));
        return Parsed { value: Shader::new(dialect, Stage::Fragment), diagnostics: error.into() };
    };
    let mut parsed = found.read(pasted, dialect);
    found.relocate_shader(&mut parsed.value);
    parsed
}

/// The words of a binary token stream as hex text, or nothing if the bytes look like text.
pub fn import(bytes: &[u8]) -> Option<String> {
    let start = &bytes[..bytes.len().min(8)];
    let is_utf16 = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    if is_utf16 || !start.iter().any(|&byte| byte < b'\t') {
        return None;
    }
    let (words, rest) = bytes.as_chunks();
    let mut text = export::hex(&words.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>());
    if !rest.is_empty() {
        _ = writeln!(text, "// the file ends with {} of a word's 4 bytes", rest.len());
    }
    Some(text)
}

impl Found {
    /// Where it starts in the pasted text.
    pub fn start(&self) -> u32 {
        self.to_pasted(Span::new(0, 1)).start
    }

    /// The shader, with spans into its own text or words, and its problems, with spans into the pasted text.
    pub fn read(&self, pasted: &str, dialect: Dialect) -> Parsed<Shader> {
        let mut parsed = self.read_excerpt(pasted, dialect);
        if parsed.value.header.is_none() && matches!(self, Self::Text(_)) {
            let mut error = missing_header(&parsed.value).into();
            self.relocate(&mut error);
            parsed.diagnostics.append(error);
            parsed.diagnostics.sort();
        }
        parsed
    }

    /// The same, but statements with no stage before them are no error.
    pub(super) fn read_excerpt(&self, pasted: &str, dialect: Dialect) -> Parsed<Shader> {
        let mut parsed = match self {
            Self::Text(text) => parse_excerpt(text.text(pasted), dialect),
            Self::Tokens(hex) => decode(&hex.words, dialect),
        };
        self.relocate(&mut parsed.diagnostics);
        match (self, parsed.diagnostics.has_errors()) {
            (Self::Tokens(hex), true) => explain_stream(hex, pasted, dialect, &mut parsed.diagnostics),
            (Self::Text(text), false) => parsed.diagnostics.extend(lost_statement(text, pasted, &parsed.value)),
            _ => {}
        }
        parsed
    }

    /// What [`check`] finds in the shader that [`Self::read`] gave, at the narrowest places in the pasted text.
    pub fn check(&self, pasted: &str, shader: &Shader) -> Diagnostics {
        let mut diagnostics = match self {
            Self::Text(text) => check_in(shader, Some(text.text(pasted))),
            Self::Tokens(_) => check(shader),
        };
        self.relocate(&mut diagnostics);
        diagnostics
    }

    /// Where a span of its own text, or a range of its words, is in the pasted text.
    pub(super) fn to_pasted(&self, span: Span) -> Span {
        match self {
            Self::Text(text) => text.to_pasted(span),
            Self::Tokens(hex) => {
                let words = hex.spans.get(span.range()).unwrap_or_default();
                words.first().zip(words.last()).map(|(first, &last)| first.to(last)).unwrap_or_default()
            }
        }
    }

    /// Moves the spans of the shader that [`Self::read`] gave to the pasted text.
    pub fn relocate_shader(&self, shader: &mut Shader) {
        let gaps = shader.gaps.iter_mut().map(|gap| &mut gap.span);
        shader.spans.iter_mut().chain(&mut shader.header).chain(gaps).for_each(|span| *span = self.to_pasted(*span));
    }

    fn relocate(&self, diagnostics: &mut Diagnostics) {
        if let Self::Text(text) = self {
            return text.relocate(diagnostics);
        }
        for diagnostic in diagnostics.iter_mut() {
            diagnostic.span = self.to_pasted(diagnostic.span);
            diagnostic.labels.iter_mut().for_each(|label| label.span = self.to_pasted(label.span));
        }
    }
}

/// An error for a statement that may be the shader's but was left out of its text, which would give wrong tokens.
fn lost_statement(text: &Embedded, pasted: &str, shader: &Shader) -> Option<Diagnostic> {
    const LINES_AHEAD: usize = 4;
    if !matches!(text.host(), Host::Prefixed | Host::Literal) || shader.header.is_none() {
        return None;
    }
    let has_end = shader.instructions().any(|(it, _)| it.opcode == Opcode::End);
    let text_end = text.span().end as usize;
    if !has_end && text.host() == Host::Literal && embedded::is_before_long_joint(pasted, text_end) {
        let limit = embedded::MAX_JOINT;
        let message = format!("the shader may go on, but literals over {limit} bytes apart are not joined");
        return Some(Diagnostic::error(Span::at(text_end), message));
    }
    let end = if has_end { text.to_pasted(*shader.spans.last()?).start } else { u32::MAX };
    // Between literals, it would be in a comment.
    let mut skipped = text.left_out().take_while(|span| text.host() == Host::Prefixed && span.end <= end);
    let lost = skipped.find_map(|span| pasted[span.range()].split('\n').find_map(statement_in)).or_else(|| {
        let ahead = pasted[text_end..pasted.floor_char_boundary(text_end + 1024)].split('\n').take(LINES_AHEAD);
        ahead
            .take_while(|line| !has_end && !line.split('\\').any(|it| possible_header(it).is_some()))
            .find_map(statement_in)
    })?;
    let error = Diagnostic::error(Span::of_part(pasted, lost), "cannot tell whether this is part of the shader");
    Some(error.with_note("write it like the lines before it, or remove it"))
}

/// The statement in capitals that follows whatever a line starts with.
fn statement_in(line: &str) -> Option<&str> {
    let bytes = line.as_bytes();
    let is_word_start = |at: usize| bytes[at].is_ascii_uppercase() && (at == 0 || !is_word_byte(bytes[at - 1]));
    let mut rests = (0..bytes.len().min(256)).filter(|&at| is_word_start(at)).map(|at| line_from(line, at));
    rests.find(|rest| !rest.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase) && starts_statement(rest))
}

/// Adds the likely causes of a stream's faults: another dialect, or a word that is not hex.
fn explain_stream(hex: &HexWords, pasted: &str, dialect: Dialect, diagnostics: &mut Diagnostics) {
    let others = Dialect::ALL.into_iter().filter(|&other| other != dialect);
    for other in others.filter(|&other| !decode(&hex.words, other).diagnostics.has_errors()) {
        if let Some(first) = diagnostics.iter_mut().next() {
            let title = format!("switch to the dialect `{other}`, in which these words have no fault");
            *first = first.clone().with_fix(title, Action::set("dialect", other.name()));
        }
    }
    let is_short = announced_len(hex) > hex.words.len();
    let rest = pasted[hex.spans[hex.spans.len() - 1].end as usize..].trim_start_matches([' ', '\t', '\r', '\n', ',']);
    let (start, len) = (pasted.len() - rest.len(), rest.bytes().take_while(|&byte| is_word_byte(byte)).count());
    if is_short && len > 0 && !hex.ends_in_part {
        let message = format!("word {}: expected up to eight hex digits", hex.words.len());
        diagnostics.push(Diagnostic::error(Span::new(start, start + len), message));
    }
}

/// Zeros in place of its missing bytes could pass for a token.
fn without_part_word(mut hex: HexWords) -> HexWords {
    if hex.ends_in_part && hex.words.len() > 1 {
        _ = (hex.words.pop(), hex.spans.pop());
    }
    hex
}

fn announced_len(hex: &HexWords) -> usize {
    layout::BODY_SIZE.get(hex.words[0]) as usize + layout::HEADER_WORDS
}

fn is_token_stream(hex: &HexWords) -> bool {
    let has_header = layout::HEADER_SIZE.get(hex.words[0]) as usize == layout::HEADER_WORDS;
    // A short number on its own is more likely an instruction's number, half typed.
    hex.is_whole_text && hex.spans.iter().any(|span| span.len() >= 8)
        || has_header && hex.words.get(1).is_some_and(|&processor| processor <= layout::PROCESSOR.max())
}

const STAGES: [&str; 6] = ["VERT", "FRAG", "GEOM", "COMP", "TESS_CTRL", "TESS_EVAL"];

/// The length of the stage's name at the start of `text`, if it is a whole word.
pub(super) fn stage_len(text: &[u8]) -> Option<usize> {
    let len = text.iter().take(10).take_while(|&&byte| is_word_byte(byte)).count();
    STAGES.iter().any(|stage| stage.as_bytes().eq_ignore_ascii_case(&text[..len])).then_some(len)
}

/// The start of the line at `at`, as far as is needed to judge it.
fn line_from(text: &str, at: usize) -> &str {
    let rest = &text[at..text.floor_char_boundary(at + 120)];
    &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())]
}

fn line_before(text: &str, at: usize) -> &str {
    let before = &text[text.floor_char_boundary(at.saturating_sub(120))..at];
    &before[before.rfind(['\n', '\r']).map_or(0, |end| end + 1)..]
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_blank(line: &str) -> bool {
    let line = line.trim_start_matches(is_space);
    line.is_empty() || line.starts_with(['#', ';']) || line.starts_with("//") || line.starts_with("/*")
}

/// The first stage's name that ends its line or has a statement after it.
fn possible_header(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_header = |at: usize| {
        let Some(len) = stage_len(&bytes[at..]).filter(|_| at == 0 || !is_word_byte(bytes[at - 1])) else {
            return false;
        };
        let mut before = text[text.floor_char_boundary(at.saturating_sub(60))..at].split_whitespace().rev();
        let is_value = before.next().is_some_and(|word| word.eq_ignore_ascii_case("NEXT_SHADER"))
            || before.next().is_some_and(|word| word.eq_ignore_ascii_case("PROPERTY"));
        let rest = line_from(text, at + len);
        !is_value && (is_blank(rest) || starts_statement(rest))
    };
    // Any four bytes hold a pair that starts at a multiple of three, so the other pairs need no look.
    let mut pair = 0;
    while pair + 1 < bytes.len() {
        if STAGE_PAIRS[usize::from(bytes[pair] & 31)] >> (bytes[pair + 1] & 31) & 1 == 1 {
            for at in pair.saturating_sub(2)..pair + 1 {
                if let [a, b, c, d, ..] = bytes[at..]
                    && matches!(
                        &[a | 0x20, b | 0x20, c | 0x20, d | 0x20],
                        b"vert" | b"frag" | b"geom" | b"comp" | b"tess"
                    )
                    && is_header(at)
                {
                    return Some(at);
                }
            }
        }
        pair += 3;
    }
    None
}

/// For each letter, one bit for each that follows it within the first four of a stage's name. Letters count from 1.
static STAGE_PAIRS: [u32; 32] = {
    let (mut table, mut cell) = ([0; 32], 0);
    while cell < 3 * STAGES.len() {
        let (name, at) = (STAGES[cell / 3].as_bytes(), cell % 3);
        table[name[at] as usize & 31] |= 1 << (name[at + 1] & 31);
        cell += 1;
    }
    table
};

/// Where shaders start: at the possible headers that statements follow.
fn headers(text: &str, host: Host) -> Vec<usize> {
    let (mut found, mut from) = (Vec::new(), 0);
    let first_word = text.len() - text.trim_start_matches(is_space).len();
    while let Some(at) = possible_header(&text[from..]).map(|offset| from + offset) {
        from = at + stage_len(&text.as_bytes()[at..]).unwrap_or(1);
        let lead = line_before(text, at).trim_start_matches(is_space);
        let ahead = &text[from..text.floor_char_boundary(from + 4096)];
        let lines = ahead.split(['\n', '\r']).filter(|line| !is_blank(line));
        let mut lines = lines.take_while(|line| stage_len(line.trim_start().as_bytes()).is_none());
        let is_header = if lead.is_empty() {
            // The first statements may be at fault, or not yet typed.
            lines.take(3).any(starts_statement) || host == Host::Plain && at == first_word
        } else {
            // After other text, `frag` is prose or the end of a file's name, unless the shader is in lower case too.
            let is_alike = |line: &str| {
                text.as_bytes()[at].is_ascii_uppercase()
                    || line.contains(['[', '_']) && !line.bytes().any(|byte| byte.is_ascii_uppercase())
            };
            let is_statement = |line| starts_statement(line) && is_alike(line);
            !is_blank(lead) && !lead.contains("//") && lines.next().is_some_and(is_statement)
        };
        found.extend(is_header.then_some(at));
    }
    found
}

fn first_statement(text: &str) -> Option<usize> {
    text.split('\n').find(|line| starts_statement(line)).map(|line| Span::of_part(text, line).start as usize)
}
