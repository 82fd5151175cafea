//! Runs of hex numbers, which are either a binary's words or text packed into words.

use super::{Embedded, Host, Start, map::Spelling};
use crate::source::Span;
use alloc::vec::Vec;

/// Words written in hex with only commas, comments and `address:` labels between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HexWords {
    /// The words. Where the text lists bytes, each four make a little-endian word.
    pub words: Vec<u32>,
    /// Where each is written.
    pub spans: Vec<Span>,
    /// Whether the text holds nothing else.
    pub is_whole_text: bool,
    /// Whether the last word lacks some of its bytes.
    pub ends_in_part: bool,
    /// How the text writes them.
    pub notation: Notation,
}

/// How words are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// Each is one hex number.
    #[default]
    Words,
    /// Each is four bytes in hex, lowest first.
    Bytes,
    /// Each is one decimal number.
    Decimal,
}

#[derive(Clone, Copy)]
struct Number {
    value: u32,
    span: Span,
    digits: u8,
    has_prefix: bool,
}

impl HexWords {
    /// Every run in a text.
    pub fn all(text: &str) -> Vec<Self> {
        if let Some(dump) = Self::dump(text) {
            return alloc::vec![dump];
        }
        let (mut runs, mut numbers, mut at, mut is_whole_text) = (Vec::new(), Vec::new(), 0, true);
        let mut may_have_block_comment = true;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let len = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
            let mut is_other = false;
            at += if let Some(label) = label_len(&rest[len..]).filter(|_| len > 0) {
                len + label
            } else if let Some(number) = Number::parse(&rest[..len], at) {
                numbers.push(number);
                len
            } else if first.is_whitespace() || matches!(first, ',' | '\u{feff}') {
                first.len_utf8()
            } else if rest.starts_with("//") || rest.starts_with('#') {
                rest.find(['\n', '\r']).unwrap_or(rest.len())
            } else if rest.starts_with("/*") && may_have_block_comment {
                let end = rest.find("*/");
                may_have_block_comment = end.is_some();
                end.map_or(0, |len| len + 2)
            } else {
                is_other = true;
                len.max(first.len_utf8())
            };
            if is_other {
                is_whole_text = false;
                runs.extend(Self::from_numbers(&numbers, false));
                numbers.clear();
            }
        }
        runs.extend(Self::from_numbers(&numbers, is_whole_text));
        runs
    }

    /// The lists of decimal words in brackets or braces, as JSON and debuggers print arrays.
    pub fn decimal_lists(text: &str) -> impl Iterator<Item = Self> + '_ {
        text.split(['[', '{']).skip(1).filter_map(|list| {
            let mut run = Self { notation: Notation::Decimal, ..Self::default() };
            for item in list[..list.find([']', '}'])?].trim_ascii_end().split_terminator(',').map(str::trim_ascii) {
                run.words.push(item.parse().ok()?);
                run.spans.push(Span::of_part(text, item));
            }
            (!run.words.is_empty()).then_some(run)
        })
    }

    /// The rows of `xxd`, `hexdump` or `od -x`, from the one at offset 0.
    fn dump(text: &str) -> Option<Self> {
        let text_start = text.trim_start_matches('\u{feff}').trim_ascii_start();
        let rows = if text_start.starts_with("$ ") { text_start.split_once('\n')?.1 } else { text_start };
        let origin = rows.split_ascii_whitespace().next().filter(|origin| origin.starts_with("000000"))?;
        let (has_colon, mut numbers) = (origin.ends_with(':'), Vec::new());
        if !origin.trim_end_matches(':').bytes().all(|byte| byte == b'0') {
            return None;
        }
        for row in rows.split('\n') {
            let mut groups = row.split_ascii_whitespace();
            // A `*` stands for repeated rows, so what follows it would be out of place.
            let Some(offset) = groups.next().filter(|offset| offset.len() == origin.len()) else { break };
            let (first, mut end) = (numbers.len(), Span::of_part(text, offset).end);
            for group in groups {
                let Some(number) = Number::parse(group, Span::of_part(text, group).start as usize) else { break };
                // In `xxd`, two blanks set off the column of characters.
                let may_be_full = numbers[first..].last().is_some_and(|last: &Number| last.span.len() == 4)
                    || numbers.len() - first >= 16;
                if has_colon && may_be_full && number.span.start > end + 1 {
                    break;
                }
                end = number.span.end;
                match number.digits {
                    4 if numbers.len().is_multiple_of(2) => {
                        let bytes = (number.value as u16).to_le_bytes();
                        let bytes = if has_colon { [bytes[1], bytes[0]] } else { bytes };
                        numbers.extend(bytes.map(|byte| Number { value: byte.into(), digits: 2, ..number }));
                    }
                    2 => numbers.push(number),
                    // Words with `address:` labels need no help, and with neither they are just words.
                    8 if origin.len() < 8 && !has_colon => numbers.push(number),
                    _ => return None,
                }
            }
        }
        let is_uniform = numbers.iter().all(|number| number.digits == numbers[0].digits);
        Self::grouped(&numbers, numbers.first()?.digits == 2, true).filter(|_| is_uniform)
    }

    fn from_numbers(mut numbers: &[Number], is_whole_text: bool) -> Option<Self> {
        let in_bytes = numbers.len() >= 8 && numbers.iter().all(|number| number.digits <= 2);
        if !in_bytes && !is_whole_text {
            // The prose around may end or start with `12` or `a`.
            let is_sure = |number: &Number| number.has_prefix || number.digits == 8;
            numbers = &numbers[numbers.iter().position(is_sure)?..=numbers.iter().rposition(is_sure)?];
        }
        Self::grouped(numbers, in_bytes, is_whole_text)
    }

    fn grouped(numbers: &[Number], in_bytes: bool, is_whole_text: bool) -> Option<Self> {
        let word = |parts: &[Number]| {
            let value = parts.iter().rev().fold(0, |word: u32, part| word << 8 | part.value);
            (value, parts[0].span.to(parts[parts.len() - 1].span))
        };
        let (words, spans): (Vec<_>, _) = numbers.chunks(if in_bytes { 4 } else { 1 }).map(word).unzip();
        let notation = if in_bytes { Notation::Bytes } else { Notation::Words };
        let ends_in_part = in_bytes && !numbers.len().is_multiple_of(4);
        (!words.is_empty()).then_some(Self { words, spans, is_whole_text, ends_in_part, notation })
    }
}

/// The length of what makes the word before `rest` a label: `:`, or gdb's ` <symbol+8>:`.
fn label_len(rest: &str) -> Option<usize> {
    if !rest.starts_with(" <") {
        return rest.starts_with(':').then_some(1);
    }
    let end = rest.bytes().take(128).position(|byte| byte == b'>')?;
    rest[end..].starts_with(">:").then_some(end + 2)
}

impl Number {
    fn parse(token: &str, at: usize) -> Option<Self> {
        let prefixed = token.strip_prefix("0x").or(token.strip_prefix("0X"));
        let digits =
            prefixed.map_or(token, |it| it.trim_end_matches("u32").trim_end_matches(['u', 'U', 'l', 'L', '_']));
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 8)?;
        let span = Span::new(at, at + token.len() - (prefixed.unwrap_or(token).len() - digits.len()));
        Some(Self { value, span, digits: digits.len() as u8, has_prefix: prefixed.is_some() })
    }
}

/// The programs whose text is packed into words, low byte first. A byte that is not text, such as NUL, ends one.
pub(super) fn packed_texts(pasted: &str, start: Start) -> Vec<Embedded> {
    let mut found = Vec::new();
    for run in HexWords::all(pasted) {
        let mut text = Embedded::empty(Host::Packed);
        for (word, &span) in run.words.iter().zip(&run.spans).chain([(&0, &Span::default())]) {
            let bytes = word.to_le_bytes();
            let len = bytes.iter().take_while(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count();
            text.push(str::from_utf8(&bytes[..len]).unwrap_or_default(), span, Spelling::Coded);
            if len < bytes.len() {
                let ended = core::mem::replace(&mut text, Embedded::empty(Host::Packed));
                found.extend(start(ended.text(pasted)).map(|_| ended));
            }
        }
    }
    found
}
