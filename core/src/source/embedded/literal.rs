//! String literals of C, C++, Rust, Python, JSON and their kin, joined as their compilers join them.

use super::{Embedded, Host, Start, map::Spelling, prefix};
use crate::source::Span;
use alloc::{format, string::String, vec::Vec};

/// The runs of adjacent literals that hold a program.
pub(super) fn find(pasted: &str, start: Start) -> Vec<Embedded> {
    let (mut found, mut at, mut comments_end) = (Vec::new(), 0, 0);
    let mut text = Embedded::empty(Host::Literal);
    while let Some(quote) = memchr::memchr2(b'"', b'\'', &pasted.as_bytes()[at..]).map(|offset| at + offset) {
        at = quote + 1;
        if pasted[..quote].ends_with('\\') {
            continue;
        }
        // A log has many quotes and few programs, so the memory is used again.
        text.clear();
        let first = read(pasted, quote, &mut text);
        // In prose and logs, a stray quote would swallow whatever follows it.
        let decoded = text.text(pasted);
        if first.is_doubtful && start(decoded).is_none_or(|offset| !decoded[..offset].trim().is_empty()) {
            continue;
        }
        at = first.end;
        // A program may be written a line at a time, each by a call, an assignment or a log record of its own.
        let is_line = !decoded.trim_end().contains('\n') && start(decoded).is_some();
        let lead = is_line
            .then(|| prefix::lead(pasted, quote + 1))
            .flatten()
            .filter(|lead| !lead.trim_start().starts_with("//"));
        while let Some(next) = skip_joint(pasted, at, &mut text, &mut comments_end)
            .or_else(|| skip_to_next_line(pasted, at, lead?, &mut text))
        {
            at = read(pasted, next, &mut text).end;
        }
        found.extend(start(text.text(pasted)).map(|_| text.clone()));
    }
    found
}

/// The opening quote on the line after `end`, if that line starts like `lead`, which ends with such a quote.
fn skip_to_next_line(pasted: &str, end: usize, lead: &str, text: &mut Embedded) -> Option<usize> {
    let line = end + pasted.as_bytes()[end..].iter().take(MAX_JOINT).position(|&byte| byte == b'\n')? + 1;
    let (matched, len) = prefix::common_start(lead, &pasted[line..pasted.floor_char_boundary(line + MAX_JOINT)]);
    if matched < lead.len() {
        return None;
    }
    if !text.text(pasted).ends_with('\n') {
        text.push("\n", Span::new(line - 1, line), Spelling::Coded);
    }
    Some(line + len - 1)
}

struct Literal {
    end: usize,
    /// Whether it may be no literal: it has single quotes, or it runs over lines without saying so.
    is_doubtful: bool,
}

/// Adds the literal that opens at `quote` to `text`. One that never closes runs to the end.
fn read(pasted: &str, quote: usize, text: &mut Embedded) -> Literal {
    if let Some((body, closer)) = raw_delimiters(pasted, quote) {
        let end = pasted[body..].find(&closer).map_or(pasted.len(), |len| body + len);
        text.push(&pasted[body..end], Span::new(body, end), Spelling::Verbatim);
        return Literal { end: pasted.len().min(end + closer.len()), is_doubtful: false };
    }
    let mark = pasted.as_bytes()[quote];
    let triple = &[mark; 3][..];
    let closer = if pasted.as_bytes()[quote..].starts_with(triple) { triple } else { &triple[..1] };
    let (mut at, mut is_doubtful) = (quote + closer.len(), closer == b"'");
    loop {
        let rest = &pasted.as_bytes()[at..];
        let len = memchr::memchr2(mark, b'\\', rest).unwrap_or(rest.len());
        is_doubtful |= closer.len() == 1 && rest[..len].contains(&b'\n');
        text.push(&pasted[at..at + len], Span::new(at, at + len), Spelling::Quoted);
        at += len;
        if len == rest.len() {
            return Literal { end: at, is_doubtful: true };
        } else if rest[len..].starts_with(closer) {
            return Literal { end: at + closer.len(), is_doubtful };
        }
        let (meant, len) = if rest[len] == mark { (Some(char::from(mark)), 1) } else { unescape(&pasted[at + 1..]) };
        if let Some(meant) = meant {
            text.push(meant.encode_utf8(&mut [0; 4]), Span::new(at, at + len), Spelling::Coded);
        }
        at += len;
    }
}

/// Where the body of a raw literal starts, and what closes it: C++'s `R"x(…)x"` or Rust's `r#"…"#`.
fn raw_delimiters(pasted: &str, quote: usize) -> Option<(usize, String)> {
    let after = pasted[quote..].strip_prefix('"')?;
    let before = pasted[..quote].trim_end_matches('#');
    let hashes = &pasted[before.len()..quote];
    match &before[before.trim_end_matches(is_name_char).len()..] {
        "r" | "br" | "cr" if !after.starts_with("\"\"") => Some((quote + 1, format!("\"{hashes}"))),
        "R" | "u8R" | "LR" => {
            const MAX_DELIMITER: usize = 16;
            let len = after.bytes().take(MAX_DELIMITER + 1).position(|byte| byte == b'(')?;
            Some((quote + len + 2, format!("){}\"", &after[..len])))
        }
        _ => None,
    }
}

/// What the text after a backslash stands for, and the length of the escape with its backslash.
fn unescape(rest: &str) -> (Option<char>, usize) {
    let coded = |skip: usize, most: usize, radix: u32, closer: usize| {
        let len = rest[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let meant = u32::from_str_radix(&rest[skip..skip + len], radix).ok().and_then(char::from_u32);
        let closer = closer * usize::from(rest[skip + len..].starts_with('}'));
        (Some(meant.unwrap_or(char::REPLACEMENT_CHARACTER)), 1 + skip + len + closer)
    };
    match rest.chars().next() {
        None => (None, 1),
        Some('\n') => (None, 2),
        Some('\r') => (None, 2 + usize::from(rest.starts_with("\r\n"))),
        Some('n') => (Some('\n'), 2),
        Some('t') => (Some('\t'), 2),
        Some('r') => (Some('\r'), 2),
        Some('x') => coded(1, 2, 16, 0),
        Some('u') if rest.starts_with("u{") => coded(2, 6, 16, 1),
        Some('u') => coded(1, 4, 16, 0),
        Some('0'..='7') => coded(0, 3, 8, 0),
        Some(itself) => (Some(itself), 1 + itself.len_utf8()),
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The opening quote of a literal that continues the one that ended at `end`.
///
/// What only the compiler could resolve goes into `text`, to be reported rather than lost: a macro or variable as
/// `{name}`, and a preprocessor line as it is.
///
/// `comments_end` remembers a long stretch of comments, so that each literal in it does not search it again.
fn skip_joint(pasted: &str, end: usize, text: &mut Embedded, comments_end: &mut usize) -> Option<usize> {
    if end < *comments_end {
        return None;
    }
    let pasted = &pasted[..pasted.floor_char_boundary(end + MAX_JOINT)];
    let (mut at, mut comma, mut name, mut directives) = (end, None, None, Vec::new());
    loop {
        let rest = &pasted[at..];
        if rest.is_empty() && at - end > MAX_JOINT / 2 {
            *comments_end = at;
        }
        let line_len = || rest.find('\n').map_or(rest.len(), |len| len + 1);
        at += match rest.chars().next()? {
            '"' | '\'' => break,
            '/' if rest.starts_with("//") => line_len(),
            '/' if rest.starts_with("/*") => rest.find("*/")? + 2,
            '#' if rest.trim_start_matches('#').starts_with('"') => rest.len() - rest.trim_start_matches('#').len(),
            '#' => {
                let is_directive = ["#if", "#el", "#endif"].iter().any(|directive| rest.starts_with(directive));
                directives.extend(is_directive.then(|| Span::new(at, at + line_len())));
                line_len()
            }
            ',' => comma.replace(Span::new(at, at + 1)).map_or(Some(1), |_| None)?,
            c if c.is_whitespace() || matches!(c, '\\' | '+' | '<' | '>' | '.') => c.len_utf8(),
            's' | 'e' if rest.starts_with("std::endl") || rest.starts_with("endl ") => {
                let len = rest.find('l')? + 1;
                comma.replace(Span::new(at, at + len)).map_or(Some(len), |_| None)?
            }
            c if is_name_char(c) && !c.is_ascii_digit() => {
                let after = rest.trim_start_matches(is_name_char);
                let is_affix = rest.len() - after.len() <= 3
                    && (at == end && c.is_ascii_lowercase() || after.trim_start_matches('#').starts_with(['"', '\'']));
                let len = rest.len() - after.len() + if c.is_ascii_uppercase() { arguments_len(after) } else { 0 };
                if !is_affix && name.replace(Span::new(at, at + len)).is_some() {
                    return None;
                }
                len
            }
            _ => return None,
        };
    }
    let is_apostrophe = pasted[at..].starts_with('\'') && !pasted[..end].ends_with('\'');
    let is_key = pasted[at + 1..].trim_start_matches(is_name_char).starts_with("\":");
    if is_apostrophe || comma.is_some() && (name.is_some() || is_key) {
        return None;
    }
    // The items of a list are lines, or separate programs.
    let mut extras: Vec<_> = directives.into_iter().map(|span| (span, pasted[span.range()].into())).collect();
    extras.extend(comma.filter(|_| !text.text(pasted).ends_with('\n')).map(|span| (span, "\n".into())));
    extras.extend(name.map(|span| (span, format!("{{{}}}", &pasted[span.range()]))));
    crate::order::sort_by_key(&mut extras, |(span, _)| (span.start, 0));
    extras.iter().for_each(|(span, extra)| text.push(extra, *span, Spelling::Coded));
    Some(at)
}

/// Literals further apart than this many bytes are not joined, which keeps the search linear.
pub const MAX_JOINT: usize = 4096;

/// Whether so much space and comment follows a literal's text at `end` that a next one would not have been joined.
pub fn is_before_long_joint(pasted: &str, end: usize) -> bool {
    let window = &pasted[end..pasted.floor_char_boundary(end + MAX_JOINT)];
    let mut rest = window.trim_start_matches(['"', '\'']).trim_start();
    while let Some(closer) = [("//", "\n"), ("/*", "*/")].iter().find(|it| rest.starts_with(it.0)).map(|it| it.1) {
        rest = rest.find(closer).map_or("", |at| rest[at + closer.len()..].trim_start());
    }
    rest.is_empty() && end + window.len() < pasted.len()
}

/// The length of a macro's `(…)`, if it is short and has no literal.
fn arguments_len(text: &str) -> usize {
    let mut inside = text.bytes().take(64).take_while(|byte| !b"\"\n".contains(byte));
    if text.starts_with('(') { inside.position(|byte| byte == b')').map_or(0, |len| len + 1) } else { 0 }
}
