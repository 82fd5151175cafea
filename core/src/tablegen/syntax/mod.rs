//! From text to statements: scanning, includes and the preprocessor, and the grammar. Nothing here knows a name's meaning.

pub mod ast;
mod expression;
mod parser;
pub mod scan;
mod statement;
mod stream;

pub use parser::Parser;
