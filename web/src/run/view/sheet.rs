//! A buffer, as a page of a table or as an image.

use super::{buttons, image};
use crate::run::{
    form::{Form, key},
    limits::{MAX_IMAGE_SIDE, SHOWN_BUFFERS},
    numbers::Item,
    work::Sheet,
};
use opscope_core::{
    analysis::{Arrangement, Block, Button, Cell, Image, Settings, Table, TableRow},
    kernel::{Format, raster::Picture},
    source::Action,
};

const ROWS: usize = 16;
const VERTEX_ROWS: usize = 4;
const COLUMNS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Show {
    Numbers(Format),
    Hex,
    Colours,
    Greys,
}

const SHOWS: [(Show, &str, &str); 6] = [
    (Show::Numbers(Format::Float), "float", "float"),
    (Show::Numbers(Format::Signed), "signed", "signed"),
    (Show::Numbers(Format::Unsigned), "unsigned", "unsigned"),
    (Show::Hex, "hex", "hex"),
    (Show::Colours, "rgba", "RGBA image"),
    (Show::Greys, "grey", "grey image"),
];

pub fn all(settings: &Settings, sheets: &[Sheet]) -> Vec<Block> {
    let mut form = Form::new(settings);
    sheets.iter().take(SHOWN_BUFFERS).for_each(|sheet| view(&mut form, sheet));
    if sheets.len() > SHOWN_BUFFERS {
        form.add(Block::Text(format!("{} more buffers are not shown.", sheets.len() - SHOWN_BUFFERS)));
    }
    form.into_blocks()
}

fn view(form: &mut Form, sheet: &Sheet) {
    let (name, item) = (|part| format!("{}.{part}", sheet.name), likely_item(sheet));
    form.add(Block::Heading(sheet.title.clone()));
    let default = if sheet.picture.is_some() { Show::Colours } else { Show::Numbers(item.format) };
    let show = form.select(&name("show"), "Show as", &SHOWS, default);
    // Bytes are no floats, but four of them may be one.
    let item = match show {
        Show::Numbers(Format::Float) if item.bytes == 1 => Item::F32,
        Show::Numbers(format) => Item { format, ..item },
        Show::Colours if item != Item::F32 => Item::U32,
        _ => item,
    };
    match (show, &sheet.picture) {
        _ if sheet.bytes.is_empty() => form.add(Block::Text("It is empty.".into())),
        (Show::Colours, Some(picture)) => form.add(Block::Image(image(picture))),
        (Show::Colours, None) => pixels(form, sheet, colours(item, &sheet.bytes)),
        (Show::Greys, _) => {
            let (greys, [black, white]) = greys(item, &sheet.bytes);
            pixels(form, sheet, greys);
            let [black, white] = [black, white].map(|number| item.text(item.bits_of(number)));
            let rest = if item.format == Format::Float { " Magenta is a NaN or an infinity." } else { "" };
            form.add(Block::Text(format!("Black is {black} and white is {white}.{rest}")));
        }
        (Show::Hex, _) => table(form, sheet, item, Item::hex),
        (Show::Numbers(_), _) => table(form, sheet, item, Item::text),
    }
}

/// Words that nobody has given a type are taken for floats, or for signed, if they look so.
fn likely_item(sheet: &Sheet) -> Item {
    let words = Item::U32.unpack(&sheet.bytes).filter(|&word| word != 0).take(1000);
    let (count, floats) =
        (words.clone().count(), words.clone().filter(|&word| Item::F32.looks_like_float(word)).count());
    let is_small = |word| Item::I32.number(word).abs() < 1e8;
    match sheet.item {
        Item::U32 if floats * 4 > count * 3 || (sheet.is_vectors && count == 0) => Item::F32,
        Item::U32 if words.clone().all(is_small) && words.clone().any(|word| word >> 31 == 1) => Item::I32,
        item => item,
    }
}

fn table(form: &mut Form, sheet: &Sheet, item: Item, text: fn(Item, u64) -> String) {
    let (count, name) = (sheet.bytes.len().div_ceil(item.bytes), format!("{}.from", sheet.name));
    let (page, unit) = if sheet.is_vectors { (VERTEX_ROWS * COLUMNS, COLUMNS) } else { (ROWS * COLUMNS, 1) };
    let from = if count > page { form.whole(&name, "From", 0) as usize } else { 0 };
    let from = from.saturating_mul(unit).min(count - 1) / COLUMNS * COLUMNS;
    let cell = |(index, bits)| match sheet.unwritten.get(index) {
        Some(true) => Cell::Code("–".into()),
        _ => Cell::Code(text(item, bits)),
    };
    let cells: Vec<_> = (from..).zip(item.unpack(&sheet.bytes[from * item.bytes..])).take(page).map(cell).collect();
    let row =
        |(cells, index): (&[Cell], usize)| TableRow::new([&[Cell::Text((index / unit).to_string())], cells].concat());
    let columns = if sheet.is_vectors { ["Vertex", "x", "y", "z", "w"] } else { ["Index", "+0", "+1", "+2", "+3"] };
    form.add(Block::Table(Table::new(&columns, cells.chunks(COLUMNS).zip((from..).step_by(COLUMNS)).map(row))));
    if count > page {
        let go = |title, to: usize| Button::new(title, Action::set(key(&name), (to / unit).to_string()));
        let last = (count - 1) / page * page;
        let moves = [go("Previous", from.saturating_sub(page)), go("Next", (from + page).min(last.max(from)))];
        let end = Button { detail: Some(format!(" of {}", count / unit)), ..go("Last", last) };
        form.add(buttons("Pages", Arrangement::Row, moves.into_iter().chain([end])));
    }
}

/// A pixel is a word, or four floats from 0 to 1.
fn colours(item: Item, bytes: &[u8]) -> Vec<u8> {
    match item {
        Item::F32 => item.unpack(bytes).map(|bits| (item.number(bits) * 255.0).round() as u8).collect(),
        _ => bytes.to_vec(),
    }
}

/// A pixel is an item, between the least and the greatest, which come second.
fn greys(item: Item, bytes: &[u8]) -> (Vec<u8>, [f64; 2]) {
    let numbers = item.unpack(bytes).map(|bits| item.number(bits));
    let finite = numbers.clone().filter(|number| number.is_finite());
    let [least, most] = [f64::min, f64::max].map(|pick| finite.clone().reduce(pick).unwrap_or(0.0));
    let grey = |number: f64| {
        let level = ((number - least) / (most - least) * 255.0).round() as u8;
        if number.is_finite() { [level, level, level, 255] } else { [255, 0, 255, 255] }
    };
    (numbers.take(MAX_IMAGE_SIDE * MAX_IMAGE_SIDE).flat_map(grey).collect(), [least, most])
}

fn pixels(form: &mut Form, sheet: &Sheet, mut rgba: Vec<u8>) {
    let count = rgba.len().div_ceil(4);
    let near_square = if count.isqrt().pow(2) == count { count.isqrt() } else { count.isqrt().next_power_of_two() };
    let default = sheet.picture.as_ref().map_or(near_square as u32, |picture| picture.width);
    let width = (form.whole(&format!("{}.width", sheet.name), "Width", default) as usize).clamp(1, MAX_IMAGE_SIDE);
    let height = count.div_ceil(width).min(MAX_IMAGE_SIDE);
    rgba.resize(width * height * 4, 0);
    let picture = Picture { width: width as u32, height: height as u32, rgba };
    form.add(Block::Image(Image { label: format!("{} as an image", sheet.title.replace('`', "")), ..image(&picture) }));
    if width * height < count {
        form.add(Block::Text(format!("These are the first {} of {count} pixels.", width * height)));
    }
}
