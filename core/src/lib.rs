//! Parses, checks, encodes and runs shader languages, with no I/O and no `std`.
//!
//! Each language is a cargo feature and a module of the same name. All of them report through
//! [`source::Diagnostic`] and describe a text to an editor through [`analysis::Document`].

#![no_std]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod order;

pub mod analysis;
pub mod bits;
pub mod languages;
pub mod source;

#[cfg(feature = "share")]
pub mod share;

#[cfg(feature = "kernel")]
pub mod kernel;

#[cfg(feature = "ptx")]
pub mod ptx;

#[cfg(feature = "tablegen")]
pub mod tablegen;

#[cfg(feature = "tgsi")]
pub mod tgsi;

#[cfg(feature = "vfabi")]
pub mod vfabi;
