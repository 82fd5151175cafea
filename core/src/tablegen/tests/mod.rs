//! Tests that go through the public interface.

mod document;
mod encoding;
mod errors;
mod language;

use super::{Dialect, File, Options, Records, evaluate};
use crate::source::Parsed;
use alloc::{string::String, vec::Vec};

const TINY_ISA: &str = include_str!("../../../samples/tablegen/tiny-isa.td");
const ORIGINS: &str = include_str!("../../../samples/tablegen/origins.td");
const OPERATORS: &str = include_str!("../../../samples/tablegen/operators.td");
const DXC: &str = include_str!("../../../samples/tablegen/dxc.td");

/// Evaluates a text, which can include itself as `self.td`.
fn run_in(dialect: Dialect, text: &str) -> Parsed<Records> {
    let file = |name: &str| File { name: name.into(), text: text.into() };
    let mut includes =
        |path: &str, _: &str| if path == "self.td" { Ok(file(path)) } else { Err("no such file".into()) };
    evaluate(file("json.td"), &Options { dialect, ..Options::default() }, &mut includes)
}

fn run(text: &str) -> Parsed<Records> {
    run_in(Dialect::Llvm, text)
}

/// The records as printed, without the banners.
fn printed(records: &Records) -> String {
    let mut bytes = Vec::new();
    records.write_text(&mut |piece| std::io::Write::write_all(&mut bytes, piece)).unwrap();
    String::from_utf8_lossy(&bytes).split_inclusive('\n').filter(|line| !line.starts_with("-------------")).collect()
}
