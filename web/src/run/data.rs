//! The form that says what a buffer starts with.

use super::{
    form::{FILE, Form},
    limits::MAX_FORM_BYTES,
    numbers::Item,
};
use opscope_core::kernel::{Format, texture::scramble};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Zeros,
    Ramp,
    Random,
    Values,
    File,
}

const FILLS: [(Fill, &str, &str); 5] = [
    (Fill::Zeros, "zeros", "zeros"),
    (Fill::Ramp, "ramp", "0, 1, 2…"),
    (Fill::Random, "random", "random"),
    (Fill::Values, "values", "typed values"),
    (Fill::File, FILE, "a file"),
];

/// A buffer's type and bytes. The rest are the defaults.
pub fn buffer(form: &mut Form, name: &str, label: &str, fill: Fill, item: Item, count: u32) -> (Item, Vec<u8>) {
    let part = |part| format!("{name}.{part}");
    let fill = form.select(&part("fill"), label, &FILLS, fill);
    let item = form.select_named(&part("type"), "Type", &Item::ALL, item);
    let file = (fill == Fill::File).then(|| form.file(&part("fill"))).flatten();
    let count = file.as_ref().map_or_else(|| form.whole(&part("count"), "Count", count), |_| 0) as usize;
    let size = file.as_ref().map_or(count.saturating_mul(item.bytes), Vec::len);
    form.buffer_bytes = form.buffer_bytes.saturating_add(size);
    if form.buffer_bytes > MAX_FORM_BYTES {
        form.fail(label, &format!("the buffers are over the page's limit of {} MiB in all", MAX_FORM_BYTES >> 20));
        return (item, Vec::new());
    }
    let indices = 0..count as u32;
    let bytes = match fill {
        Fill::Zeros | Fill::File => file.unwrap_or_else(|| vec![0; size]),
        Fill::Ramp => item.pack(indices.map(|index| item.bits_of(index.into()))),
        Fill::Random => {
            // Buffers with the same seed still differ.
            let seed =
                name.bytes().fold(form.whole(&part("seed"), "Seed", 1), |seed, byte| scramble(seed) ^ byte as u32);
            item.pack(indices.map(|index| random(item, scramble(index ^ scramble(seed)))))
        }
        Fill::Values => form.field(&part("values"), "Values", "1", |text| item.parse_repeated(text, count)),
    };
    (item, bytes)
}

/// A float from 0 to 1, or any integer.
fn random(item: Item, word: u32) -> u64 {
    match item.format {
        Format::Float => item.bits_of(f64::from(word >> 8) / f64::from(1 << 24)),
        _ => u64::from(scramble(word)) << 32 | u64::from(word),
    }
}
