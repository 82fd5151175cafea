//! A diagram as a picture of its own, for slides.

use super::{Diagram, DiagramField};
use alloc::{format, string::String};

const BIT_WIDTH: u32 = 26;
const BIT_HEIGHT: u32 = 34;
const BITS_TOP: u32 = 56;
const MARGIN: u32 = 16;
const LETTER_WIDTH: u32 = 8;

/// Tints of Okabe and Ito's palette for colour-blind readers.
const TINTS: [&str; 6] = ["#d6edfa", "#f9e8c2", "#c2e8dd", "#f3dfea", "#c2dded", "#f5d8c2"];

impl Diagram {
    /// The diagram as an SVG document.
    pub fn to_svg(&self) -> String {
        let width = self.bits.len() as u32 * BIT_WIDTH + 2 * MARGIN;
        let longest_label = self.fields.iter().filter(|field| !lies_flat(field)).map(label_width).max().unwrap_or(0);
        let height = BITS_TOP + BIT_HEIGHT + longest_label.max(24) + 2 * MARGIN;
        let title = escape(&self.title);
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
             font-family='monospace' font-size='13' text-anchor='middle'>\n<title>{title}</title>\n\
             <rect width='100%' height='100%' fill='#fff'/>\n\
             <text x='{MARGIN}' y='26' text-anchor='start' font-size='16' font-weight='bold'>{title}</text>\n"
        );
        for (field, hue) in self.fields.iter().zip(self.hues()) {
            let left = width - MARGIN - (field.lsb + field.width) * BIT_WIDTH;
            svg += &self.field_svg(field, left, hue.map_or("none", |hue| TINTS[hue % TINTS.len()]));
        }
        svg + "</svg>\n"
    }

    fn field_svg(&self, field: &DiagramField, left: u32, fill: &str) -> String {
        let width = field.width * BIT_WIDTH;
        let mut svg = format!(
            "<rect x='{left}' y='{BITS_TOP}' width='{width}' height='{BIT_HEIGHT}' fill='{fill}' stroke='#333'/>\n"
        );
        for (offset, bit) in (0..).zip(self.bits_of(field)) {
            let x = left + width - offset * BIT_WIDTH - BIT_WIDTH / 2;
            svg += &format!("<text x='{x}' y='{}' font-size='16'>{}</text>\n", BITS_TOP + 23, bit.symbol());
            if offset == 0 || offset == field.width - 1 {
                svg += &format!("<text x='{x}' y='{}' font-size='11'>{}</text>\n", BITS_TOP - 5, field.lsb + offset);
            }
        }
        let (x, y, label) = (left + width / 2, BITS_TOP + BIT_HEIGHT, escape(&label(field)));
        svg + &match lies_flat(field) {
            true => format!("<text x='{x}' y='{}'>{label}</text>\n", y + 18),
            false => format!(
                "<text transform='translate({} {}) rotate(90)' text-anchor='start'>{label}</text>\n",
                x - 4,
                y + 8
            ),
        }
    }
}

fn label(field: &DiagramField) -> String {
    if field.value.is_empty() { field.name.clone() } else { format!("{} = {}", field.name, field.value) }
}

fn label_width(field: &DiagramField) -> u32 {
    label(field).chars().count() as u32 * LETTER_WIDTH
}

fn lies_flat(field: &DiagramField) -> bool {
    label_width(field) <= field.width * BIT_WIDTH
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use crate::bits::{Bit, Diagram, DiagramField};
    use alloc::vec;

    #[test]
    fn the_lowest_bit_is_on_the_right_and_names_stay_text() {
        let field = DiagramField { name: "<b>&\u{1}".into(), width: 2, ..DiagramField::default() };
        let word = Diagram { title: "</title>".into(), bits: Bit::of_word(1, 2), fields: vec![field], editable: false };
        let svg = word.to_svg();
        assert!(svg.contains("<text x='55' y='79' font-size='16'>1</text>"), "{svg}");
        assert!(svg.contains("<text x='29' y='79' font-size='16'>0</text>"), "{svg}");
        assert!(svg.contains("<title>&lt;/title&gt;</title>") && svg.contains(">&lt;b&gt;&amp;\u{fffd}<"), "{svg}");
    }
}
