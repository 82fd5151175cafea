//! The files that were read, laid end to end so that one number names a place in any of them.

use crate::source::{Diagnostic, FileId, Label, Severity, Span};
use alloc::{string::String, sync::Arc, vec::Vec};
use hashbrown::HashMap;

/// A text with the name that messages and `!locs` give it.
#[derive(Clone, Debug)]
pub struct File {
    /// The path, as it was opened.
    pub name: String,
    /// The content.
    pub text: Arc<str>,
}

impl File {
    pub(super) fn base_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

/// Finds the file for an `include`, given the path as written and the name of the file that includes it.
/// An error is a sentence that tells the user what to do.
pub type Includes<'a> = dyn FnMut(&str, &str) -> Result<File, String> + 'a;

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub start: u32,
    pub end: u32,
}

impl Site {
    /// From the start of this site to the end of a later one.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end.max(self.start) }
    }
}

#[derive(Default)]
pub(super) struct Sources {
    pub files: Vec<File>,
    ids: HashMap<String, FileId>,
    starts: Vec<u32>,
    end: u32,
}

impl Sources {
    /// Adds a file, unless one of its name is there.
    pub fn add(&mut self, file: File) -> FileId {
        *self.ids.entry(file.name.clone()).or_insert_with(|| {
            self.starts.push(self.end);
            // The end of a file is a place of its own.
            self.end += file.text.len() as u32 + 1;
            self.files.push(file);
            FileId(self.files.len() as u32 - 1)
        })
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub fn start(&self, id: FileId) -> u32 {
        self.starts[id.0 as usize]
    }

    /// The file that a site starts in, and the part of the site that is in that file.
    pub fn locate(&self, site: Site) -> (FileId, Span) {
        let index = self.starts.partition_point(|&start| start <= site.start) - 1;
        let (start, len) = (self.starts[index], self.files[index].text.len() as u32);
        (FileId(index as u32), Span { start: site.start - start, end: (site.end - start).min(len) })
    }

    /// The span of a site that is in the main file.
    pub fn in_main(&self, site: Site) -> Option<Span> {
        self.is_in_main(site).then(|| self.locate(site).1)
    }

    #[inline]
    pub fn is_in_main(&self, site: Site) -> bool {
        site.start as usize <= self.files[0].text.len()
    }

    /// The text at a site on one line, cut short if it is long.
    pub fn excerpt(&self, site: Site) -> String {
        const SHOWN_BYTES: usize = 300;
        let whole = self.text(site);
        let shown = &whole[..whole.floor_char_boundary(SHOWN_BYTES)];
        let words = shown.split_whitespace().chain((shown.len() < whole.len()).then_some("..."));
        words.collect::<Vec<_>>().join(" ")
    }

    pub fn text(&self, site: Site) -> &str {
        let (file, span) = self.locate(site);
        self.file(file).text.get(span.range()).unwrap_or_default()
    }

    pub fn diagnostic(&self, severity: Severity, site: Site, message: impl Into<String>) -> Diagnostic {
        let (file, span) = self.locate(site);
        Diagnostic::new(severity, span, message).in_file(file)
    }

    pub fn error(&self, site: Site, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Error, site, message)
    }

    pub fn label(&self, site: Site, message: impl Into<String>) -> Label {
        let (file, span) = self.locate(site);
        Label { file, span, message: message.into() }
    }
}
