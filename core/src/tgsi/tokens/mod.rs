//! The binary form: a stream of 32-bit tokens.

mod decode;
mod encode;
pub(super) mod layout;

pub use decode::decode;
pub use encode::encode;
pub(super) use {
    decode::{Token, trace},
    encode::encode_with,
};
