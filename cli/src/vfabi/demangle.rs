//! `opscope vfabi demangle`: names from the command line, or a filter for standard input.

use crate::{
    failure::{Failure, Outcome},
    input::Source,
    output, report,
};
use opscope_core::{
    source::{Diagnostic, Diagnostics, MAX_DIAGNOSTICS},
    vfabi::{self, Fields, Name},
};
use std::io::{self, Read, Write};

const READ_BYTES: usize = 128 << 10;

pub fn run(names: &[String], json: bool) -> Outcome {
    let mut run = Run { json, bad_names: 0, read_error: None };
    output::write(None, |out| {
        if names.is_empty() {
            return run.filter(out);
        }
        names.iter().try_for_each(|name| if name == "-" { run.filter(out) } else { run.argument(name, out) })
    })?;
    match run {
        Run { read_error: Some(error), .. } => Err(Failure::Input(format!("cannot read <stdin>: {error}"))),
        Run { bad_names: 0, .. } => Ok(()),
        Run { bad_names: ..=MAX_DIAGNOSTICS, .. } => Err(Failure::Reported),
        Run { bad_names, .. } => Err(Failure::Input(format!("{bad_names} names are bad, and not all are shown"))),
    }
}

struct Run {
    json: bool,
    bad_names: usize,
    read_error: Option<io::Error>,
}

impl Run {
    fn argument(&mut self, argument: &str, out: &mut dyn Write) -> io::Result<()> {
        // A name copied from `nm` has its version with it, and one from a linker's message its quotes.
        let text = argument.trim_start_matches('\u{feff}').trim().trim_matches(['`', '\'', '"', '‘', '’']);
        let text = text.split_once('@').filter(|_| !text.ends_with(')')).map_or(text, |(name, _)| name);
        match vfabi::demangle(text) {
            Ok(name) => {
                self.print(&name, out)?;
                show("<argument>", text, vfabi::notes(&name), out)
            }
            Err(fault) => self.refuse("<argument>", text, fault, out),
        }
    }

    fn print(&self, name: &Name, out: &mut dyn Write) -> io::Result<()> {
        if !self.json {
            return writeln!(out, "{name}");
        }
        // One write for the line: each costs a dynamic call.
        let mut line = serde_json::to_vec(&Fields::from(name))?;
        line.push(b'\n');
        out.write_all(&line)
    }

    fn refuse(&mut self, origin: &str, text: &str, fault: vfabi::Fault, out: &mut dyn Write) -> io::Result<()> {
        self.bad_names += 1;
        if self.bad_names > MAX_DIAGNOSTICS { Ok(()) } else { show(origin, text, vec![fault.diagnostic(text)], out) }
    }

    /// Answers each line as soon as it has arrived.
    fn filter(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut input = io::stdin().lock();
        let (mut buffer, mut held, mut rewritten) = (Vec::new(), 0, Vec::new());
        loop {
            buffer.resize(buffer.len().max(held + READ_BYTES), 0);
            let fresh = match input.read(&mut buffer[held..]) {
                Ok(fresh) => fresh,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => {
                    self.read_error = Some(error);
                    0
                }
            };
            let filled = held + fresh;
            let settled = if fresh == 0 { filled } else { vfabi::settled_len(&buffer[..filled], fresh) };
            if self.json {
                self.list(&buffer[..settled], out)?;
            } else {
                rewritten.clear();
                vfabi::rewrite(&buffer[..settled], &mut rewritten);
                out.write_all(&rewritten)?;
            }
            out.flush()?;
            if fresh == 0 {
                return Ok(());
            }
            if settled > 0 {
                buffer.copy_within(settled..filled, 0);
            }
            held = filled - settled;
        }
    }

    /// Prints only the names of a text. A bad one is reported, since nothing else would show that it was there.
    fn list(&mut self, text: &[u8], out: &mut dyn Write) -> io::Result<()> {
        vfabi::find(text).try_for_each(|found| match vfabi::demangle(found.text) {
            Ok(name) => self.print(&name, out),
            Err(fault) if fault.is_guard_variable() => Ok(()),
            Err(fault) => self.refuse("<name in stdin>", found.text, fault, out),
        })
    }
}

/// Prints the problems of one name, after the results so far.
fn show(origin: &str, text: &str, problems: Vec<Diagnostic>, out: &mut dyn Write) -> io::Result<()> {
    if !problems.is_empty() {
        out.flush()?;
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(problems);
        // The caller counts failures, so that one bad name does not stop the others.
        let _ = report::diagnostics(&Source { name: origin.into(), text: text.into() }, &diagnostics);
    }
    Ok(())
}
