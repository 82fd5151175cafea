//! Blanks out what terminals, web pages, loggers and diffs add to a text. No offset moves.

use alloc::{string::String, vec::Vec};

/// Markup, and the character that it stands for.
const MARKUP: [(&str, u8); 11] = [
    ("&nbsp;", b' '),
    ("&#160;", b' '),
    ("&quot;", b'"'),
    ("&#34;", b'"'),
    ("&gt;", b'>'),
    ("&lt;", b'<'),
    ("&#10;", b'\n'),
    ("&#xA;", b'\n'),
    ("<br>", b'\n'),
    ("<br/>", b'\n'),
    ("<br />", b'\n'),
];

/// How syslog writes a line feed.
const SYSLOG_BREAK: &[u8] = b"#012";

/// A copy of the same length without such additions, if there are any. Of a diff, the new side remains.
pub(super) fn clean(pasted: &str) -> Option<String> {
    let bytes = pasted.as_bytes();
    let mut copy = Vec::new();
    let mut put = |at: usize, len: usize, first: u8| {
        if copy.is_empty() {
            copy = bytes.to_vec();
        }
        copy[at..at + len].fill(b' ');
        copy[at] = first;
    };
    // With quotes about, escapes are left to the reader of literals.
    let has_quotes = memchr::memchr2(b'"', b'\'', bytes).is_some();
    // One alone is more likely a number in a comment.
    let is_syslog = memchr::memchr_iter(b'#', bytes).filter(|&at| bytes[at..].starts_with(SYSLOG_BREAK)).count() > 1;
    for marks in [*b"&<", *b"\x1b#", *b"\\@"] {
        let mut from = 0;
        while let Some(at) = memchr::memchr2(marks[0], marks[1], &bytes[from..]).map(|offset| from + offset) {
            from = at + 1;
            match &bytes[at..] {
                [0x1b, b'[', code @ ..] => {
                    let len = code.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b';').count();
                    if matches!(code.get(len), Some(b'm' | b'K')) {
                        put(at, len + 3, b' ');
                    }
                }
                [b'\\', b'n', ..] if !has_quotes => put(at, 2, b'\n'),
                [b'\\', b'\r' | b'\n', ..] if !has_quotes => put(at, 1, b' '),
                [b'@', b'@', b' ', b'-', ..] if at == 0 || bytes[at - 1] == b'\n' => {
                    from = new_side(pasted, at, &mut put);
                }
                rest if is_syslog && rest.starts_with(SYSLOG_BREAK) => put(at, SYSLOG_BREAK.len(), b'\n'),
                rest => {
                    if let Some(&(markup, meant)) = MARKUP.iter().find(|it| rest.starts_with(it.0.as_bytes())) {
                        put(at, markup.len(), meant);
                    }
                }
            }
        }
    }
    String::from_utf8(copy).ok().filter(|copy| !copy.is_empty())
}

/// Blanks the removed lines and the `+` marks of the hunk whose header is at `at`, and returns where it ends.
fn new_side(pasted: &str, mut at: usize, put: &mut dyn FnMut(usize, usize, u8)) -> usize {
    for (number, line) in pasted[at..].split_inclusive('\n').enumerate() {
        match line.as_bytes()[0] {
            b'+' => put(at, 1, b' '),
            b'-' | b'\\' => put(at, line.trim_ascii_end().len(), b' '),
            b' ' | b'\t' | b'\r' | b'\n' => {}
            _ if number == 0 => {}
            _ => break,
        }
        at += line.len();
    }
    at
}
