#![doc = include_str!("../README.md")]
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
