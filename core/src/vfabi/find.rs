//! Finds names in any text: linker errors, symbol tables, LLVM IR, source code.

use super::{
    demangle,
    limits::{MAX_PENDING_BYTES, MAX_SNIFFED_BYTES},
    name::PREFIX,
};
use crate::source::Span;
use alloc::{string::String, vec::Vec};
use memchr::memmem::Finder;

/// A symbol that starts with `_ZGV`. It may be a name, a bad name or a guard variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    /// The offset of its first byte.
    pub start: usize,
    /// The symbol with its redirection, and without its version.
    pub text: &'a str,
}

impl Found<'_> {
    pub(super) fn span(&self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }
}

/// Every symbol that starts with `_ZGV`, in order. The rest of the text need not be UTF-8.
pub fn find(text: &[u8]) -> impl Iterator<Item = Found<'_>> {
    let finder = Finder::new(PREFIX);
    let mut from = 0;
    core::iter::from_fn(move || {
        loop {
            let start = from + finder.find(&text[from..])?;
            from = start + PREFIX.len();
            if !starts_symbol(&text[..start]) {
                continue;
            }
            from = symbol_end(text, from);
            // The prefix alone is prose, or the argument of `grep`.
            if from > start + PREFIX.len() {
                from = redirection_end(text, start, from);
                return Some(Found { start, text: str::from_utf8(&text[start..from]).ok()? });
            }
        }
    })
}

/// Appends `text` to `out` with each valid name replaced by its short description.
pub fn rewrite(text: &[u8], out: &mut Vec<u8>) {
    let mut copied = 0;
    let mut description = String::new();
    for found in find(text) {
        if let Ok(name) = demangle(found.text) {
            description.clear();
            name.write_short(&mut description);
            out.extend_from_slice(&text[copied..found.start]);
            out.extend_from_slice(description.as_bytes());
            copied = found.start + found.text.len();
        }
    }
    out.extend_from_slice(&text[copied..]);
}

/// How much of a stream can be searched now, with no name cut in two. The last `fresh` bytes have just arrived,
/// and those before them are what the previous call held back.
pub fn settled_len(pending: &[u8], fresh: usize) -> usize {
    let old = pending.len() - fresh;
    match memchr::memrchr2(b'\n', b'\r', &pending[old..]) {
        Some(line_end) => old + line_end + 1,
        None if pending.len() < MAX_PENDING_BYTES => 0,
        None => pending.iter().rposition(|byte| b" \t\0,\"".contains(byte)).map_or(pending.len(), |gap| gap + 1),
    }
}

/// How sure it is, from 0 to 100, that a text was pasted for its vector function names.
///
/// The first load of the page includes this, so it judges by shape alone: the prefix, an ISA, a mask and a length.
pub(crate) fn resemblance(text: &str) -> u32 {
    let head = &text.as_bytes()[..text.len().min(MAX_SNIFFED_BYTES)];
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
    let score = |at: usize| {
        let rest = head[at..].strip_prefix(PREFIX.as_bytes())?;
        let is_name = rest.starts_with(b"_LLVM_") || matches!(rest, [b'a'..=b'z', b'M' | b'N', b'0'..=b'9' | b'x', ..]);
        Some(match (is_name, at) {
            (true, 0) => 100,
            (true, _) | (false, 0) => 70,
            // PTX from C++ has guard variables too.
            (false, _) => 10,
        })
    };
    (0..head.len()).filter_map(score).max().unwrap_or(0)
}

/// The version of the symbol at `span`: after it as `nm` prints it, or before it as `objdump -T` does.
pub(super) fn version(text: &str, span: Span) -> Option<Span> {
    let (start, end) = (span.start as usize, span.end as usize);
    let marks = text[end..].bytes().take(2).take_while(|&byte| byte == b'@').count();
    if marks > 0 {
        let version = Span::new(end + marks, word_end(text.as_bytes(), end + marks));
        // Lower case and `@PLT` or `@GOT...` name a relocation.
        let word = &text[version.range()];
        return word.contains(|c: char| c.is_ascii_digit()).then_some(version);
    }
    let column = text[..start].trim_end_matches([' ', '\t', ')']);
    let word = &column[column.trim_end_matches(|c: char| c.is_ascii() && is_symbol_byte(c as u8)).len()..];
    word.starts_with("GLIBC_").then(|| Span::new(column.len() - word.len(), column.len()))
}

const IS_SYMBOL_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        byte += 1;
    }
    table
};

fn is_symbol_byte(byte: u8) -> bool {
    IS_SYMBOL_BYTE[usize::from(byte)]
}

/// Whether a symbol can start after `before`.
fn starts_symbol(before: &[u8]) -> bool {
    // Mach-O puts `_` before every symbol, and Windows `__imp_` before an import.
    let before = before.strip_suffix(b"__imp_").or(before.strip_suffix(b"_")).unwrap_or(before);
    match before {
        // Escapes in a quoted log, and LLVM's mark for a name that is not to be mangled.
        [.., b'\\', b'n' | b't' | b'r'] | [.., b'\\', b'0', b'1'] => true,
        // A terminal's colour codes.
        [code @ .., b'm' | b'K'] => {
            let numbers = code.iter().rev().take_while(|&&byte| byte.is_ascii_digit() || byte == b';').count();
            code[..code.len() - numbers].ends_with(b"[")
        }
        [.., last] => !last.is_ascii_alphanumeric() && *last != b'_',
        [] => true,
    }
}

/// The end of the symbol characters from `start`, without a full stop after them.
fn word_end(text: &[u8], start: usize) -> usize {
    let mut end = start;
    loop {
        end += text[end..].iter().take_while(|&&byte| is_symbol_byte(byte)).count();
        // Accented, Greek and Cyrillic letters take two bytes. Curly quotes and Chinese prose take three.
        match text[end..] {
            [0xc3..=0xdf, 0x80..=0xbf, ..] => end += 2,
            _ => break,
        }
    }
    end - text[start..end].iter().rev().take_while(|&&byte| byte == b'.').count()
}

/// As [`word_end`] from after the prefix, but Clang 14 wrote `l-2` among the parameters.
fn symbol_end(text: &[u8], after_prefix: usize) -> usize {
    let mut end = word_end(text, after_prefix);
    let mut piece = after_prefix + if text[after_prefix..end].starts_with(b"_LLVM_") { "_LLVM_".len() } else { 0 };
    while matches!(text[end..], [b'-', b'0'..=b'9', ..]) && !text[piece..end].contains(&b'_') {
        piece = end + 1;
        end = word_end(text, piece);
    }
    end
}

/// The end of the parentheses after the symbol at `start..end` if they are a redirection, or else `end`.
fn redirection_end(text: &[u8], start: usize, end: usize) -> usize {
    if text.get(end) != Some(&b'(') {
        return end;
    }
    let inner_end = word_end(text, end + 1);
    let is_closed = text.get(inner_end) == Some(&b')');
    let outer_end = inner_end + usize::from(is_closed);
    let (before, after) = (&text[..start], &text[outer_end..]);
    let is_redirection = if is_closed && inner_end > end + 1 {
        // In C and in LLVM IR, parentheses hold arguments: `y = _ZGVbN2v_sin(x);`, `@_ZGVbN4l_f(i32)`.
        let is_code = before.ends_with(b"@") || matches!(after, [b';' | b'{', ..] | [b' ', b'{', ..]);
        !is_code || text[start..].starts_with(b"_ZGV_LLVM_")
    } else {
        // A broken one counts where the name is alone on its line, so that it gets its error.
        matches!(before, [] | [.., b'\n'] | [0xef, 0xbb, 0xbf]) && matches!(after, [] | [b'\r' | b'\n', ..])
    };
    if is_redirection { outer_end } else { end }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(find(text.as_bytes()).map(|found| found.text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_name_is_found_whatever_surrounds_it() {
        for around in [
            "undefined reference to `%'",
            "undefined reference to ‘%’",
            "\u{feff}%\r\n",
            "0000000000006ee0 i %@@GLIBC_2.22",
            "call 1030 <%@plt>",
            "\"_%\", referenced from:",
            "symbol __imp_%",
            "\x1b[01m\x1b[K%\x1b[m",
            "\"log\\n%\\n\"",
            ".text.%+0x10",
            "it needs %.",
            "%-0x4",
            "declare <8 x float> @%(i32)",
            "y = %(x);",
            "__m256 %(__m256 x)",
        ] {
            check(&around.replace('%', "_ZGVdN8v_cosf"), &["_ZGVdN8v_cosf"]);
        }
    }

    #[test]
    fn a_name_keeps_all_its_parts() {
        let names = ["_ZGV_LLVM_N2v_llvm.sin.f64(_ZGVbN2v_sin)", "_ZGVbN4l-2l-1_é", "_ZGVnN2v__ZGVnN2v_f(g)"];
        check(&alloc::format!("\"vector-function-abi-variant\"=\"{}\"", names.join(",")), &names);
        check("_ZGVbN4v_f(g\n_ZGVbN4v_f()", &["_ZGVbN4v_f(g", "_ZGVbN4v_f()"]);
        check("nm | grep _ZGV; my_ZGVbN4v_f", &[]);
    }

    #[test]
    fn rewriting_touches_only_valid_names() {
        let mut out = Vec::new();
        rewrite(b"\xff _ZGVdN8v_cosf@V1 _ZGV1x _ZGVbad\r\n", &mut out);
        assert_eq!(out, b"\xff cosf[AVX2, 8 lanes, unmasked](vector)@V1 _ZGV1x _ZGVbad\r\n");
    }

    #[test]
    fn a_stream_is_never_cut_within_a_name() {
        assert_eq!(settled_len(b"a\n_ZGVb", 7), 2);
        assert_eq!(settled_len(b"a _ZGVb", 3), 0);
        let long_line = "x".repeat(MAX_PENDING_BYTES) + " _ZGVb";
        assert_eq!(settled_len(long_line.as_bytes(), 9), MAX_PENDING_BYTES + 1);
    }

    #[test]
    fn versions_are_read_on_either_side() {
        let version_in = |text: &'static str| {
            version(text, find(text.as_bytes()).next().unwrap().span()).map(|span| &text[span.range()])
        };
        assert_eq!(version_in("T _ZGVbN2v_sin@@GLIBC_2.22"), Some("GLIBC_2.22"));
        assert_eq!(version_in("0000 (GLIBC_2.35) _ZGVbN2v_tan"), Some("GLIBC_2.35"));
        assert_eq!(version_in("call _ZGVbN2v_sin@PLT"), None);
    }

    #[test]
    fn only_names_resemble_the_language() {
        assert_eq!(resemblance("\n _ZGVdN8v_cosf"), 100);
        assert_eq!(resemblance("undefined reference to `_ZGVdN8v_cosf'"), 70);
        assert_eq!(resemblance(".version 8.0\n.global .u64 _ZGVZ1fvE1x;"), 10);
        assert_eq!(resemblance("VERT\nEND"), 0);
    }
}
