//! Lines that all start alike, as in a log with time stamps, a quoted mail or a diff.

use super::{Embedded, Host, Start, map::Spelling};
use crate::source::Span;

/// No log's prefix is longer.
const MAX_PREFIX: usize = 256;

/// The program that starts at `first`, without the prefix that its line shares with the next.
///
/// Lines with another prefix are someone else's and are left out, until one of them starts a program.
pub(super) fn strip(pasted: &str, first: usize, start: Start) -> Option<Embedded> {
    let before = &pasted.as_bytes()[first.saturating_sub(MAX_PREFIX)..first];
    let len = before.iter().rev().position(|&byte| byte == b'\n').or((first <= MAX_PREFIX).then_some(first))?;
    let (mut at, lead) = (first - len, &pasted[first - len..first]);
    if lead.trim().is_empty() {
        return None;
    }
    let next = pasted[at..].split('\n').skip(1).find(|line| !line.trim().is_empty())?;
    let prefix = lead[..common_start(lead, next).0].trim_end();
    if prefix.is_empty() {
        return None;
    }
    let mut text = Embedded::empty(Host::Prefixed);
    for line in pasted[at..].split_inclusive('\n') {
        let (matched, len) = common_start(prefix, line);
        if matched == prefix.len() {
            text.push(&line[len..], Span::new(at + len, at + line.len()), Spelling::Verbatim);
        } else if start(line).is_some() {
            break;
        }
        at += line.len();
    }
    Some(text).filter(|text| text.span().end as usize > first)
}

/// How far two lines start alike, in each of them. Numbers and padding may differ, and words are never cut.
fn common_start(a: &str, b: &str) -> (usize, usize) {
    let (mut in_a, mut in_b) = (0, 0);
    while let (Some((token_a, end_a)), Some((token_b, end_b))) = (token(a, in_a), token(b, in_b)) {
        let is_number = |token: &str| token.starts_with(|c: char| c.is_ascii_digit());
        if token_a != token_b && !(is_number(token_a) && is_number(token_b)) {
            break;
        }
        (in_a, in_b) = (end_a, end_b);
    }
    (in_a, in_b)
}

/// The word, number or other character that follows `at`, and where it ends.
fn token(line: &str, at: usize) -> Option<(&str, usize)> {
    let rest = line[at..].trim_start();
    let first = rest.chars().next()?;
    let is_alike = |c: char| if first.is_ascii_digit() { c.is_ascii_digit() } else { c.is_ascii_alphanumeric() };
    let len = if first.is_ascii_alphanumeric() {
        rest.len() - rest.trim_start_matches(is_alike).len()
    } else {
        first.len_utf8()
    };
    Some((&rest[..len], line.len() - rest.len() + len))
}
