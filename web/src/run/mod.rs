//! The `run` worker.

mod protocol;

pub use protocol::*;
