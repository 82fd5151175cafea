//! A shader's tokens and text in the forms that other programs take.

use alloc::{format, string::String, vec::Vec};

fn hex_digits(word: u32) -> [u8; 8] {
    core::array::from_fn(|at| b"0123456789abcdef"[(word >> (28 - 4 * at)) as usize & 15])
}

/// One word a line, as eight hex digits.
pub fn hex(words: &[u32]) -> String {
    let mut text = Vec::with_capacity(9 * words.len());
    for &word in words {
        text.extend(hex_digits(word));
        text.push(b'\n');
    }
    super::print::ascii_string(text)
}

/// The words as they lie in a little-endian machine's memory.
pub fn binary(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The words as a C array.
pub fn c_array(words: &[u32]) -> String {
    let line =
        |words: &[u32]| words.iter().fold(String::from("   "), |line, word| line + &format!(" {word:#010x},")) + "\n";
    let lines: String = words.chunks(6).map(line).collect();
    format!("#include <stdint.h>\n\nstatic const uint32_t shader_tokens[{}] = {{\n{lines}}};\n", words.len())
}

/// The words as a JSON object, with their dialect and size.
pub fn json(words: &[u32], dialect: super::Dialect) -> String {
    let list: Vec<String> = words.iter().map(|word| format!("{word}")).collect();
    let (count, bytes, list) = (words.len(), 4 * words.len(), list.join(", "));
    format!(
        "{{\"dialect\": \"{dialect}\", \"token_count\": {count}, \"byte_length\": {bytes}, \"tokens\": [{list}]}}\n"
    )
}

/// Printed text, which has no character that needs an escape, as a C constant.
pub(super) fn c_literal(printed: &str) -> String {
    let lines: String = printed.lines().map(|line| format!("\n    \"{line}\\n\"")).collect();
    format!("static const char shader_text[] ={lines};\n")
}

/// The same as a Rust constant.
pub(super) fn rust_literal(printed: &str) -> String {
    format!("const SHADER_TEXT: &str = \"\\\n{printed}\";\n")
}
