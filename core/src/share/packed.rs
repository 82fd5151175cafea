//! The `v1` form: JSON, in a zlib stream (deflate with a checksum), in unpadded base64url.

use super::{Link, LinkError, MAX_LINK_BYTES};
use alloc::string::String;
use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
};
use miniz_oxide::{
    deflate::compress_to_vec_zlib,
    inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit},
};

/// Stray bits at the end are let through so that the inflater can tell a cut link from a changed one.
const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

const COMPRESSION_LEVEL: u8 = 7;

pub fn pack(link: &Link) -> Result<String, LinkError> {
    let json = serde_json::to_vec(link).expect("every key is a string");
    if json.len() > MAX_LINK_BYTES {
        return Err(LinkError::TooLarge);
    }
    let mut data = BASE64.encode(compress_to_vec_zlib(&json, COMPRESSION_LEVEL));
    // Chat programs leave a final `-` or `_` out of the link. Only a whole group of four can end in
    // one, and a zero byte after the stream's end is ignored.
    if data.ends_with(['-', '_']) {
        data.push_str("AA");
    }
    Ok(data)
}

pub fn unpack(data: &str) -> Result<Link, LinkError> {
    // What follows the data is the punctuation of the sentence that the link stood in.
    let data = data.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next().unwrap_or_default();
    // One character more than a multiple of four holds no byte.
    let data = &data[..data.len() - usize::from(data.len() % 4 == 1)];
    let stream = BASE64.decode(data).map_err(|_| LinkError::Damaged)?;
    let json = decompress_to_vec_zlib_with_limit(&stream, MAX_LINK_BYTES).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::Cut,
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        _ => LinkError::Damaged,
    })?;
    serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)
}
