//! Bytes to text, however an editor or a shell saved them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text, and how it was saved where that is not plain UTF-8.
pub fn text(bytes: &[u8]) -> (Cow<'_, str>, Option<&'static str>) {
    let (encoding, mark_bytes) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark_bytes..]);
    let name = match (encoding == UTF_8, damaged, mark_bytes) {
        (true, true, _) => Some("UTF-8 with invalid bytes, each read as U+FFFD"),
        (true, false, 0) => None,
        (true, false, _) => Some("UTF-8 with a byte order mark"),
        _ => Some(encoding.name()),
    };
    (text, name)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, _, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        // One whole multi-byte character is enough to show that the rest is damage, not another encoding.
        _ if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => UTF_8,
        _ => WINDOWS_1252,
    }
}
