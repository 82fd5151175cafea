//! Writing results.

use crate::failure::{Failure, Outcome};
use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

const BUFFER_BYTES: usize = 64 << 10;

/// Streams a result to `path`, or to standard output if there is none or it is `-`.
/// A closed pipe is no error, and a file is replaced only once its successor is whole.
pub fn write(path: Option<&Path>, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let path = path.filter(|&path| path != "-");
    let written = match path {
        Some(path) => replace_file(path, produce),
        None => buffered(&mut io::stdout().lock(), produce),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let name = path.unwrap_or(Path::new("the output")).display();
            Err(Failure::Input(format!("cannot write {name}: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a value as one line of JSON.
pub fn json(value: &impl serde::Serialize) -> Outcome {
    write(None, |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

fn buffered(sink: &mut dyn Write, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    produce(&mut out)?;
    out.flush()
}

fn replace_file(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A rename would put a plain file in the place of a device such as /dev/null.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return buffered(&mut File::create(path)?, produce);
    }
    // It would also replace a symbolic link rather than its target.
    let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    buffered(&mut draft, produce)?;
    draft.persist(path)?;
    Ok(())
}
