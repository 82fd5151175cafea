//! Whether a text looks like TGSI.

use super::{is_word_byte, paste::stage_len};

const PREFIX_BYTES: usize = 16 << 10;

/// How much the start of a text looks like TGSI, from 0 to 100.
pub fn resemblance(text: &str) -> u32 {
    let mut rest = &text.as_bytes()[..text.len().min(PREFIX_BYTES)];
    // Each sign counts once, so these hold a bit for each.
    let (mut stage, mut registers, mut keywords, mut tokens) = (0, 0u32, 0u32, 0);
    let (mut last, mut gap, mut score): (&[u8], &[u8], _) = (&[], &[], 0);
    while !rest.is_empty() && score < 100 {
        let word = take_while(&mut rest, true);
        let next_gap = take_while(&mut rest, false);
        stage |= u32::from(stage_len(word).is_some());
        match next_gap {
            [b'[', ..] if ends_with(last, "DCL") => keywords |= bit_of(word, &["IN", "OUT", "TEMP", "SV"]),
            [.., b'{'] | [_, b'{', ..] => keywords |= bit_of(word, &["FLT32", "INT32", "UINT32"]) << 4,
            _ if gap.starts_with(b":") => keywords |= bit_of(word, &["END"]) << 7,
            _ => {}
        }
        // In lower case, these are everyday C.
        if next_gap.starts_with(b"[") && word.first().is_some_and(u8::is_ascii_uppercase) {
            registers |= bit_of(word, &["TEMP", "IN", "OUT", "CONST", "IMM", "SAMP", "SV"]);
        }
        if let Some(digits) = hex_word(word) {
            let is_stream = digits.starts_with(b"0000000") && hex_word(last).is_some_and(|it| it.ends_with(b"02"));
            // `FRAG`, `VERT`, `GEOM` or `COMP`, packed into a word.
            tokens |= u32::from(is_stream || bit_of(digits, &["47415246", "54524556", "4D4F4547", "504D4F43"]) != 0);
        }
        score = 10 * stage + 20 * registers.count_ones().min(2) + 30 * keywords.count_ones() + 60 * tokens;
        (last, gap) = (word, next_gap);
    }
    score.min(100)
}

/// Cuts off the word, or else the gap between words, that `rest` starts with.
fn take_while<'a>(rest: &mut &'a [u8], in_word: bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|&&byte| is_word_byte(byte) == in_word).count());
    taken
}

/// One bit for the name that `word` is, in any letter case, or 0.
fn bit_of(word: &[u8], names: &[&str]) -> u32 {
    names.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(word)).map_or(0, |at| 1 << at)
}

/// In a literal, the `n` of `\n` runs into the word after it.
fn ends_with(word: &[u8], end: &str) -> bool {
    word[word.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
}

fn hex_word(word: &[u8]) -> Option<&[u8]> {
    let digits = if let [b'0', b'x' | b'X', digits @ ..] = word { digits } else { word };
    (digits.len() == 8 && digits.iter().all(u8::is_ascii_hexdigit)).then_some(digits)
}
