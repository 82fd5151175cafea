//! Lines that all start alike, as in a log with time stamps, a quoted mail or a diff.

use super::{Embedded, Host, Start, map::Spelling};
use crate::source::Span;

/// No log's prefix is longer.
const MAX_PREFIX: usize = 256;

/// The program that starts at `first`, without the prefix that its line shares with the next.
///
/// Lines with another prefix are someone else's and are left out, until one of them starts a program.
pub(super) fn strip(pasted: &str, first: usize, start: Start) -> Option<Embedded> {
    let lead = lead(pasted, first)?;
    let mut at = first - lead.len();
    if lead.trim().is_empty() {
        return None;
    }
    let mut next = pasted[at..].split('\n').skip(1).filter(|line| !line.trim().is_empty());
    let mut prefix = &lead[..common_start(lead, next.next()?).0];
    // The next line may be someone else's, which shares only the time stamp.
    for line in next.take(2).take_while(|line| start(line).is_none()) {
        let shared = &lead[..common_start(lead, line).0];
        if !prefix.is_empty() && shared.bytes().skip(prefix.len()).any(|byte| byte.is_ascii_alphabetic()) {
            prefix = shared;
        }
    }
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

/// What is before `at` on its line, unless that is too long for a prefix.
pub(super) fn lead(pasted: &str, at: usize) -> Option<&str> {
    let before = &pasted.as_bytes()[at.saturating_sub(MAX_PREFIX)..at];
    let len = before.iter().rev().position(|&byte| byte == b'\n').or((at <= MAX_PREFIX).then_some(at))?;
    Some(pasted[at - len..at].trim_start_matches('\u{feff}'))
}

/// How far two lines start alike, in each of them. Padding may differ, and words are never cut.
pub(super) fn common_start(a: &str, b: &str) -> (usize, usize) {
    let (mut in_a, mut in_b) = (0, 0);
    while let (Some((token_a, end_a)), Some((token_b, end_b))) = (token(a, in_a), token(b, in_b)) {
        if kind(token_a) != kind(token_b) {
            break;
        }
        (in_a, in_b) = (end_a, end_b);
    }
    (in_a, in_b)
}

/// One spelling for the tokens that may change from line to line of one log.
fn kind(token: &str) -> &str {
    match token.as_bytes() {
        word if is_number(word) => "0",
        // Levels, as logcat and glog write them.
        [b'V' | b'D' | b'I' | b'W' | b'E' | b'F'] => "I",
        // grep marks the line that matches with one, and its neighbours with the other.
        b"-" => ":",
        [_, _, _] if b"JanFebMarAprMayJunJulAugSepOctNovDec".chunks(3).any(|month| month == token.as_bytes()) => "Jan",
        _ => token,
    }
}

/// Whether a word is a number in decimal or hex. With no digit it is a word, such as `ADD`.
fn is_number(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_digit) && word.strip_prefix(b"0x").unwrap_or(word).iter().all(u8::is_ascii_hexdigit)
}

/// The word, number or other character that follows `at`, and where it ends.
fn token(line: &str, at: usize) -> Option<(&str, usize)> {
    let rest = line[at..].trim_start();
    let first = rest.chars().next()?;
    let word = &rest.as_bytes()[..rest.bytes().take(MAX_PREFIX).take_while(u8::is_ascii_alphanumeric).count()];
    let is_alike = |byte: &&u8| byte.is_ascii_digit() == first.is_ascii_digit();
    let len = if is_number(word) { word.len() } else { word.iter().take_while(is_alike).count().max(first.len_utf8()) };
    Some((&rest[..len], line.len() - rest.len() + len))
}
