//! Reads settings and describes the controls that change them, in one pass.

use super::{
    PREFIX,
    engines::refusal,
    numbers::{Item, axes, axes_text, whole},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use opscope_core::{
    analysis::{Block, Control, ControlKind, Named, Settings, Tone},
    kernel::Format,
    source::Diagnostics,
};

/// The id of the option that stands for a file. Its data follows in the same setting.
pub const FILE: &str = "file";

pub struct Form<'a> {
    settings: &'a Settings,
    keys: Vec<String>,
    blocks: Vec<Block>,
    row: Vec<Control>,
    /// The errors of the row, and then the first of all.
    errors: Vec<String>,
    first_error: Option<String>,
    /// The size of its buffers so far.
    pub buffer_bytes: usize,
}

/// What was made from a form.
pub struct Read<T> {
    pub value: Result<T, Diagnostics>,
    pub blocks: Vec<Block>,
    keys: Vec<String>,
}

impl<T> Read<T> {
    /// Whether it would be read otherwise now.
    pub fn is_changed(&self, old: &Settings, new: &Settings) -> bool {
        self.keys.iter().any(|key| old.get(key) != new.get(key))
    }
}

/// The whole key of one of this view's settings.
pub fn key(name: &str) -> String {
    format!("{PREFIX}{name}")
}

/// The settings that say how a text is read.
pub fn language_settings(settings: &Settings) -> impl Iterator<Item = (&String, &String)> {
    settings.iter().filter(|(key, _)| !key.starts_with(PREFIX))
}

impl<'a> Form<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let (keys, blocks, row, errors) = Default::default();
        Self { settings, keys, blocks, row, errors, first_error: None, buffer_bytes: 0 }
    }

    /// Reads a form. A field that holds nonsense gives its default to `read`, and then makes the whole an error.
    pub fn read<T>(settings: &'a Settings, read: impl FnOnce(&mut Self) -> Result<T, Diagnostics>) -> Read<T> {
        let mut form = Self::new(settings);
        let value = read(&mut form);
        form.end_row();
        let value = form.first_error.map_or(value, |error| Err(refusal(error)));
        Read { value, blocks: form.blocks, keys: form.keys }
    }

    pub fn into_blocks(mut self) -> Vec<Block> {
        self.end_row();
        self.blocks
    }

    /// A setting by its whole key, with no control.
    pub fn get(&mut self, key: &str) -> Option<&'a str> {
        self.keys.push(key.into());
        self.settings.get(key).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// All the settings that are not this view's. [`Read::is_changed`] does not watch them.
    pub fn language_settings(&self) -> Settings {
        language_settings(self.settings).map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn add(&mut self, block: Block) {
        self.end_row();
        self.blocks.push(block);
    }

    pub fn end_row(&mut self) {
        if !self.row.is_empty() {
            self.blocks.push(Block::Form(std::mem::take(&mut self.row)));
        }
        self.blocks.extend(self.errors.drain(..).map(|error| Block::Notice(Tone::Error, error)));
    }

    /// Reads a row of its own, which is drawn only if it `is_shown` or has an error.
    pub fn row<T>(&mut self, is_shown: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        self.end_row();
        let (start, was_sound) = (self.blocks.len(), self.first_error.is_none());
        let value = read(self);
        self.end_row();
        if !is_shown && was_sound == self.first_error.is_none() {
            self.blocks.truncate(start);
        }
        value
    }

    pub fn fail(&mut self, label: &str, why: &str) {
        let error = format!("{label}: {why}");
        self.first_error.get_or_insert_with(|| error.clone());
        self.errors.push(error);
    }

    /// One of the options, each with its id and title. The default must be among them.
    pub fn select<T: Clone + PartialEq>(
        &mut self,
        name: &str,
        label: &str,
        options: &[(T, &str, &str)],
        default: T,
    ) -> T {
        let given = self.get(&key(name)).map(|value| if value.starts_with("file:") { FILE } else { value });
        let chosen = options.iter().find(|option| Some(option.1) == given);
        let (value, id, _) =
            chosen.or_else(|| options.iter().find(|option| option.0 == default)).unwrap_or(&options[0]);
        let named = options.iter().map(|&(_, id, title)| Named::new(id, title));
        self.control(name, label, id, ControlKind::Select(named.collect()));
        value.clone()
    }

    /// As [`select`](Self::select), where the ids are the titles.
    pub fn select_named<T: Clone + PartialEq>(&mut self, name: &str, label: &str, all: &[(T, &str)], default: T) -> T {
        let options: Vec<_> = all.iter().map(|(value, id)| (value.clone(), *id, *id)).collect();
        self.select(name, label, &options, default)
    }

    pub fn toggle(&mut self, name: &str, label: &str, default: bool) -> bool {
        let value = self.get(&key(name)).and_then(|value| value.parse().ok()).unwrap_or(default);
        self.control(name, label, &value.to_string(), ControlKind::Toggle);
        value
    }

    pub fn field<T: Default>(
        &mut self,
        name: &str,
        label: &str,
        default: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> T {
        let text = self.get(&key(name)).unwrap_or(default);
        self.control(name, label, text, ControlKind::Text(default.into()));
        parse(text).inspect_err(|why| self.fail(label, why)).or_else(|_| parse(default)).unwrap_or_default()
    }

    pub fn whole(&mut self, name: &str, label: &str, default: u32) -> u32 {
        self.field(name, label, &default.to_string(), whole)
    }

    pub fn size(&mut self, name: &str, label: &str, default: [u32; 3]) -> [u32; 3] {
        let parse = |text: &str| match axes(text, 1)? {
            size if size.contains(&0) => Err("nothing would run with a size of 0".into()),
            size => Ok(size),
        };
        self.field(name, label, &axes_text(&default), parse)
    }

    /// The bits of a number, with a slider that reaches at least as far as `reach`, and as far as the number.
    pub fn slider(&mut self, name: &str, label: &str, item: Item, default: u64, reach: f64) -> u64 {
        let bits = self.field(name, label, &item.text(default), |text| item.parse(text));
        let number = item.number(bits);
        let max = (0..40).map(|doublings| reach * 2f64.powi(doublings)).find(|&max| max >= number.abs());
        if let (Some(max), Some(control)) = (max, self.row.last_mut()) {
            let min = if number < 0.0 { -max } else { 0.0 };
            let step = if item.format == Format::Float { 0.01 } else { 1.0 };
            control.kind = ControlKind::Slider([min, max, step].map(|number| number.to_string()));
        }
        bits
    }

    /// The bytes of the file in a setting.
    pub fn file(&mut self, name: &str) -> Option<Vec<u8>> {
        self.control(name, "File", "", ControlKind::File);
        let data = self.get(&key(name))?.strip_prefix("file:")?;
        BASE64_STANDARD.decode(data).inspect_err(|_| self.fail("File", "its data is damaged")).ok()
    }

    /// The size and pixels of the image in a setting.
    pub fn image(&mut self, name: &str) -> Option<([u32; 2], Vec<u8>)> {
        self.control(name, "Image", "", ControlKind::Image);
        let (width, data) = self.get(&key(name))?.strip_prefix("file:")?.split_once(':')?;
        let image = width.parse().ok().zip(BASE64_STANDARD.decode(data).ok());
        let image = image.and_then(|(width, rgba)| Some(([width, (rgba.len() as u32 / 4).checked_div(width)?], rgba)));
        image.or_else(|| {
            self.fail("Image", "its data is damaged");
            None
        })
    }

    fn control(&mut self, name: &str, label: &str, value: &str, kind: ControlKind) {
        self.row.push(Control { key: key(name), label: label.into(), value: value.into(), kind });
    }
}
