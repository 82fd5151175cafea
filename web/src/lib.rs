//! What the pages and their workers share. Each of them is a binary of this crate.

// Only those binaries use this library.
#![allow(missing_docs)]

pub mod analysis;
pub mod fetch;
pub mod json;
pub mod links;
pub mod run;
#[cfg(feature = "ui")]
pub mod ui;
pub mod worker;
