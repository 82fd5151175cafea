//! Reading jobs: JSON whose errors name the key at fault, and the typed arrays that hold data.

use super::limits::MAX_BUFFER_BYTES;
use crate::source::closest;
use alloc::{format, string::String, vec, vec::Vec};
use core::{cell::Cell, fmt};
use serde_json::Value as Json;

/// The keys that a typed array can have.
const ARRAY_TYPES: [&str; 11] = ["f32", "u32", "i32", "u8", "i8", "u16", "i16", "u64", "i64", "f64", "zeros"];

/// What is wrong with a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobError {
    /// The path to the value at fault, such as `args[1].buffer.f32[3]`; empty for the whole job.
    pub key: String,
    /// What is wrong with it.
    pub message: String,
}

impl fmt::Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.key.is_empty() { f.write_str(&self.message) } else { write!(f, "`{}`: {}", self.key, self.message) }
    }
}

impl core::error::Error for JobError {}

/// A job's JSON.
#[derive(Clone, Debug)]
pub struct Job {
    json: Json,
    /// How much its typed arrays have given so far: a short job can ask for a great many zeros.
    array_bytes: Cell<usize>,
}

impl From<Json> for Job {
    fn from(json: Json) -> Self {
        Self { json, array_bytes: Cell::new(0) }
    }
}

impl Job {
    /// Parses a job's text.
    pub fn parse(text: &str) -> Result<Self, JobError> {
        let json = serde_json::from_str::<Json>(text.trim_start_matches('\u{feff}'));
        json.map(Self::from).map_err(|error| JobError { key: String::new(), message: format!("not JSON: {error}") })
    }

    /// The whole job, to read from.
    pub fn root(&self) -> Node<'_> {
        self.array_bytes.set(0);
        Node { json: &self.json, key: String::new(), array_bytes: &self.array_bytes }
    }
}

/// A value in a job, which knows its own key.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    json: &'a Json,
    key: String,
    array_bytes: &'a Cell<usize>,
}

impl<'a> Node<'a> {
    /// An error about this value.
    pub fn error(&self, message: impl Into<String>) -> JobError {
        JobError { key: self.key.clone(), message: message.into() }
    }

    /// The plain JSON.
    pub fn json(&self) -> &'a Json {
        self.json
    }

    /// Checks that this is an object with no key but these.
    pub fn only_keys(&self, known: &[&str]) -> Result<(), JobError> {
        let Some((key, node)) = self.entries()?.into_iter().find(|(key, _)| !known.contains(key)) else {
            return Ok(());
        };
        Err(node.error(match closest(key, known.iter().copied()) {
            Some(meant) => format!("no such key; did you mean `{meant}`?"),
            None => format!("no such key; the keys are `{}`", known.join("`, `")),
        }))
    }

    /// The value for a key of an object.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.json.get(key).map(|json| self.member(key, json))
    }

    /// The value for a key that must be there.
    pub fn require(&self, key: &str) -> Result<Self, JobError> {
        self.get(key).ok_or_else(|| self.error(format!("the key `{key}` is missing")))
    }

    /// The keys and values of an object.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, JobError> {
        let object = self.json.as_object().ok_or_else(|| self.expected("an object"))?;
        Ok(object.iter().map(|(key, json)| (key.as_str(), self.member(key, json))).collect())
    }

    /// The items of an array.
    pub fn items(&self) -> Result<Vec<Self>, JobError> {
        Ok(self.array()?.iter().enumerate().map(|(index, json)| self.item(index, json)).collect())
    }

    /// A string.
    pub fn str(&self) -> Result<&'a str, JobError> {
        self.json.as_str().ok_or_else(|| self.expected("a string"))
    }

    /// `true` or `false`.
    pub fn bool(&self) -> Result<bool, JobError> {
        self.json.as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    /// A whole number that fits 32 bits.
    pub fn u32(&self) -> Result<u32, JobError> {
        let number = integer(self.json).and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.expected("a whole number from 0 to 4294967295"))
    }

    /// A number.
    pub fn f32(&self) -> Result<f32, JobError> {
        float(self.json).map(|number| number as f32).ok_or_else(|| self.expected("a number"))
    }

    /// A size on up to three axes, such as `[4, 2]` or `4`. Axes that are left out are 1.
    pub fn dimensions(&self) -> Result<[u32; 3], JobError> {
        let axes = if self.json.is_number() { vec![self.clone()] } else { self.items()? };
        if !(1..=3).contains(&axes.len()) {
            return Err(self.error(format!("expected 1 to 3 sizes, found {}", axes.len())));
        }
        let mut sizes = [1; 3];
        for (size, axis) in sizes.iter_mut().zip(axes) {
            *size = axis.u32()?;
        }
        Ok(sizes)
    }

    /// The little-endian bytes of a typed array, such as `{"f32": [1.5, "nan"]}`, `{"u8": [1, "0xff"]}` or
    /// `{"zeros": 64}`.
    pub fn typed_array(&self) -> Result<Vec<u8>, JobError> {
        if self.json.as_object().is_none_or(|object| object.len() != 1) {
            return Err(self.expected(r#"a typed array with one key, such as {"f32": [1, 2]} or {"zeros": 64}"#));
        }
        self.only_keys(&ARRAY_TYPES)?;
        let (ty, data) = self.entries()?.remove(0);
        let Ok(bits) = ty[1..].parse::<usize>() else { return data.zeros(data.u32()? as usize) };
        let (items, size) = (data.array()?, bits / 8);
        let mut bytes = data.zeros(items.len() * size)?;
        let lowest = if ty.starts_with('i') { -1i128 << (bits - 1) } else { 0 };
        let range = lowest..=lowest + (1 << bits) - 1;
        for (index, (item, out)) in items.iter().zip(bytes.chunks_exact_mut(size)).enumerate() {
            let value = match ty {
                "f32" => float(item).map(|number| (number as f32).to_bits().into()),
                "f64" => float(item).map(f64::to_bits),
                _ => integer(item).filter(|number| range.contains(number)).map(|number| number as u64),
            };
            let Some(value) = value else {
                let whole = format!("a whole number from {} to {}", range.start(), range.end());
                return Err(data.item(index, item).expected(if ty.starts_with('f') { "a number" } else { &whole }));
            };
            out.copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Ok(bytes)
    }

    fn zeros(&self, length: usize) -> Result<Vec<u8>, JobError> {
        self.array_bytes.set(self.array_bytes.get().saturating_add(length));
        if self.array_bytes.get() > MAX_BUFFER_BYTES {
            return Err(self.error(format!("the job's data is over the limit of {} MiB", MAX_BUFFER_BYTES >> 20)));
        }
        Ok(vec![0; length])
    }

    fn array(&self) -> Result<&'a [Json], JobError> {
        self.json.as_array().map(Vec::as_slice).ok_or_else(|| self.expected("an array"))
    }

    fn member(&self, key: &str, json: &'a Json) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { json, key: format!("{}{dot}{key}", self.key), ..*self }
    }

    fn item(&self, index: usize, json: &'a Json) -> Self {
        Self { json, key: format!("{}[{index}]", self.key), ..*self }
    }

    fn expected(&self, what: &str) -> JobError {
        self.error(match self.json {
            Json::Array(_) => format!("expected {what}, found an array"),
            Json::Object(object) => format!("expected {what}, found an object with {} keys", object.len()),
            Json::String(text) if text.len() > 40 => format!("expected {what}, found a string"),
            other => format!("expected {what}, found {other}"),
        })
    }
}

/// JSON has no NaN or infinity, so they come as strings.
fn float(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| json.as_str()?.parse().ok())
}

fn integer(json: &Json) -> Option<i128> {
    match json {
        Json::Number(number) => number.as_i128().or_else(|| {
            // Only up to 2^53 is a float sure to be the number that was written.
            let exact = number.as_f64().filter(|float| float.abs() < (1u64 << 53) as f64)?;
            (exact as i128 as f64 == exact).then_some(exact as i128)
        }),
        Json::String(text) => match text.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16).ok(),
            None => text.parse().ok(),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    fn read(array: &str) -> Result<Vec<u8>, String> {
        let job = Job::parse(&format!(r#"{{"args": [{array}]}}"#)).unwrap();
        job.root().require("args").unwrap().items().unwrap()[0].typed_array().map_err(|error| error.to_string())
    }

    #[test]
    fn arrays_become_little_endian_bytes() {
        assert_eq!(read(r#"{"f32": [1, "-inf"]}"#).unwrap(), [0, 0, 0x80, 0x3f, 0, 0, 0x80, 0xff]);
        assert_eq!(read(r#"{"i16": [-2, "0x102", 3.0]}"#).unwrap(), [0xfe, 0xff, 2, 1, 3, 0]);
        assert_eq!(read(r#"{"u64": [18446744073709551615]}"#).unwrap(), [0xff; 8]);
        assert_eq!(read(r#"{"f64": [2.2250738585072011e-308]}"#).unwrap(), (u64::MAX >> 12).to_le_bytes());
        assert_eq!(read(r#"{"zeros": 3}"#).unwrap(), [0; 3]);
    }

    #[test]
    fn errors_name_the_key() {
        let error = |array| read(array).unwrap_err();
        assert_eq!(error(r#"{"u8": [1, 256]}"#), "`args[0].u8[1]`: expected a whole number from 0 to 255, found 256");
        assert_eq!(error(r#"{"zero": 4}"#), "`args[0].zero`: no such key; did you mean `zeros`?");
        assert_eq!(error(r#"{"zeros": 4000000000}"#), "`args[0].zeros`: the job's data is over the limit of 1024 MiB");
    }
}
