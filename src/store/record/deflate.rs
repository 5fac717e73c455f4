//! Raw deflate (RFC 1951), in which documents and long events are stored.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};

use crate::error::{Error, Result};

/// Higher levels save a few bytes in a hundred, and take twice as long.
const LEVEL: u32 = 3;

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut deflated = Vec::with_capacity(bytes.len() / 2);
    let mut encoder = DeflateEncoder::new(bytes, Compression::new(LEVEL));
    encoder.read_to_end(&mut deflated).expect("this reads and writes only memory");
    deflated
}

/// Stops after `max_bytes`.
pub fn inflate(deflated: &[u8], max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(deflated)
        .take(max_bytes as u64)
        .read_to_end(&mut bytes)
        .map_err(damaged)?;
    Ok(bytes)
}

pub fn damaged(why: impl std::fmt::Display) -> Error {
    Error::internal(format!("a stored text cannot be inflated: {why}"))
}
