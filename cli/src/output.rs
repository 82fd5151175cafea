//! Writing results.

use crate::failure::{Failure, Outcome};
use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

const BUFFER_BYTES: usize = 64 << 10;

/// Streams a result to `path`, or to standard output if there is none or it is `-`.
/// A closed pipe is no error, and a file is replaced only once its successor is whole.
pub fn write(path: Option<&Path>, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let path = path.filter(|&path| path != "-");
    let written = match path {
        Some(path) => write_file(path, produce),
        None => stream(&mut io::stdout().lock(), produce),
    };
    let name = path.unwrap_or(Path::new("the output")).display();
    written.map_err(|error| Failure::Input(format!("cannot write {name}: {error}")))
}

/// Prints a value as one line of JSON.
pub fn json(value: &impl serde::Serialize) -> Outcome {
    write(None, |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Whether `path` is a plain file that holds just this result.
pub fn is_in_file(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> bool {
    let file = plain_file(path).ok().flatten().filter(|_| path != "-").and_then(|path| File::open(path).ok());
    file.map(Comparison).is_some_and(|mut old| produce(&mut old).is_ok() && matches!(old.0.read(&mut [0]), Ok(0)))
}

fn write_file(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let Some(path) = plain_file(path)? else { return stream(&mut File::options().append(true).open(path)?, produce) };
    let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().unwrap_or(&path);
    let mut draft = (tempfile::Builder::new().prefix(".opscope-").make_in(folder, |draft| File::create_new(draft)))
        .map_err(|error| io::Error::other(format!("its folder takes no new file: {error}")))?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    stream(draft.as_file_mut(), produce)?;
    draft.persist(path)?;
    Ok(())
}

/// The plain file, old or new, at the end of a path's links. There is none for what a rename must not replace: a
/// device, a pipe, or a file that is reached through an open descriptor, as `/dev/stdout` reaches that of `>> log`.
fn plain_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Ok(None),
        // Links in a circle end here.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut path = std::path::absolute(path)?;
    loop {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else { return Ok(Some(path)) };
        path = folder.join(target);
    }
}

fn stream(sink: &mut dyn Write, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, Watched { sink, is_closed: false });
    let written = produce(&mut out).and_then(|()| out.flush());
    if out.get_ref().is_closed { Ok(()) } else { written }
}

/// Notes a closed pipe where it shows, since an encoder in between may turn it into an error of another kind.
struct Watched<'a> {
    sink: &'a mut dyn Write,
    is_closed: bool,
}

impl Watched<'_> {
    fn watch<T>(&mut self, act: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        act(self.sink).inspect_err(|error| self.is_closed |= error.kind() == ErrorKind::BrokenPipe)
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(|sink| sink.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(|sink| sink.flush())
    }
}

/// Takes only the bytes that are next in a file.
struct Comparison(File);

impl Write for Comparison {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        let mut old = vec![0; new.len()];
        self.0.read_exact(&mut old)?;
        if old == new { Ok(new.len()) } else { Err(ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
