//! Programs inside other text: string literals, logs, Markdown, and text packed into words.
//!
//! [`find`] knows no language. It returns each stretch that holds a program, decoded, with the way back from
//! its offsets to those of the pasted text.

mod clean;
mod hex;
mod literal;
mod map;
mod prefix;

pub use hex::{HexWords, Notation};
pub use literal::{MAX_JOINT, is_before_long_joint};
pub use map::{Embedded, Host};

use super::Span;
use alloc::{string::String, vec::Vec};

/// A language's guess at where in a text its first program starts, such as at `FRAG` or `.version`.
///
/// It should judge by the one line, which may have a log's prefix before the program, and stop at the first match.
pub type Start = fn(&str) -> Option<usize>;

/// The stretches of `pasted` in which `start` finds a program, in order.
///
/// A stretch may have other text before and after its programs. A plain or cleaned one is cut only at Markdown fences,
/// so it may also contain stretches of other kinds.
pub fn find(pasted: &str, start: Start) -> Vec<Embedded> {
    // A lone carriage return ends a line too, and a line feed in its place moves no offset.
    let is_lone = |at: usize| pasted.as_bytes().get(at + 1) != Some(&b'\n');
    if memchr::memchr_iter(b'\r', pasted.as_bytes()).any(is_lone) {
        let mended = pasted.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c });
        return find(&mended.collect::<String>(), start);
    }
    let mut found = Vec::new();
    if let Some(cleaned) = clean::clean(pasted) {
        found = find_in(&cleaned, start);
        for stretch in found.iter_mut().filter(|stretch| stretch.host() == Host::Plain) {
            let span = stretch.span();
            *stretch = Embedded::empty(Host::Cleaned);
            stretch.push(&cleaned[span.range()], span, map::Spelling::Verbatim);
        }
    }
    // A diff may only remove a program.
    if found.is_empty() { find_in(pasted, start) } else { found }
}

fn find_in(pasted: &str, start: Start) -> Vec<Embedded> {
    let mut found = literal::find(pasted, start);
    let literals: Vec<Span> = found.iter().map(Embedded::span).collect();
    for block in between_fences(pasted) {
        let (mut at, end) = (block.start as usize, block.end as usize);
        let mut is_plain = false;
        while let Some(first) = pasted.get(at..end).and_then(start).map(|offset| at + offset) {
            let literal = literals.get(literals.partition_point(|literal| literal.end as usize <= first));
            if let Some(literal) = literal.filter(|literal| literal.start as usize <= first) {
                at = literal.end as usize;
            } else if let Some(log) = prefix::strip(&pasted[..end], first, start) {
                at = log.span().end as usize;
                found.push(log);
            } else {
                is_plain = true;
                at = pasted[first..end].find('\n').map_or(end + 1, |len| first + len + 1);
            }
        }
        found.extend(is_plain.then(|| Embedded::plain(block)));
    }
    if found.is_empty() {
        found = hex::packed_texts(pasted, start);
    }
    crate::order::sort_by_key(&mut found, |embedded| (embedded.span().start, 0));
    found
}

/// The stretches between the lines that open or close a Markdown code block.
fn between_fences(text: &str) -> Vec<Span> {
    let (mut blocks, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(mark) = memchr::memchr2(b'`', b'~', &text.as_bytes()[at..]).map(|offset| at + offset) {
        let line_start = text[at..mark].rfind('\n').map_or(at, |offset| at + offset + 1);
        at = text[mark..].find('\n').map_or(text.len(), |len| mark + len + 1);
        let line = text[line_start..at].trim_start();
        let Some(info) = line.strip_prefix("```").or(line.strip_prefix("~~~")) else { continue };
        blocks.push(Span::new(start, line_start));
        // Chat programs let the code start on the fence's line, so its language tag cannot be told from code.
        start = if info.trim().bytes().any(|byte| byte.is_ascii_uppercase()) { at - info.len() } else { at };
    }
    blocks.push(Span::new(start, text.len()));
    blocks
}

#[cfg(test)]
mod tests;
