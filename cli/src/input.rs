//! Reading files and standard input.

use crate::failure::{Failure, Outcome};
use opscope_core::source::MAX_SOURCE_BYTES;
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// A text with the name that messages give it.
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Outcome<Self> {
        Ok(Self::from_bytes(path, &read_bytes(path)?))
    }

    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Self {
        Self { name: name(path), text: encoding_rs::UTF_8.decode(bytes).0.into_owned() }
    }
}

/// [`read_limited`], with the file's name in any error.
pub fn read_bytes(path: &Path) -> Outcome<Vec<u8>> {
    read_limited(path).map_err(|error| Failure::Input(format!("cannot read {}: {error}", name(path))))
}

/// Reads a file, or standard input for `-`, up to the limit on a source's size.
pub fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    Ok(bytes)
}

fn name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}
