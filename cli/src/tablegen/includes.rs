//! Finding included files as `llvm-tblgen` does: in the current folder, and then in each `-I` folder.

use crate::input::{self, Source};
use opscope_core::tablegen::File;
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

pub struct Finder<'a> {
    folders: &'a [PathBuf],
    found: HashMap<String, File>,
}

impl<'a> Finder<'a> {
    pub fn new(folders: &'a [PathBuf]) -> Self {
        Self { folders, found: HashMap::new() }
    }

    pub fn find(&mut self, path: &str) -> Result<File, String> {
        if let Some(file) = self.found.get(path) {
            return Ok(file.clone());
        }
        let folders = [Path::new("")].into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let Some(found) = folders.map(|folder| folder.join(path)).find(|candidate| candidate.is_file()) else {
            return Err("it is neither in the current folder nor in one that `-I` names".into());
        };
        let bytes = input::read_limited(&found).map_err(|error| format!("cannot read {}: {error}", found.display()))?;
        let Source { name, text } = Source::from_bytes(&found, &bytes);
        Ok(self.found.entry(path.into()).or_insert(File { name, text: text.into() }).clone())
    }
}
