//! Bytes to text, however an editor or a shell saved them.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector takes a top-level domain as its hint. A Western one makes it favour Windows-1252,
/// where it would otherwise read a lone `ï`, `£` or `µ` as Baltic, Czech or Chinese.
const WESTERN_DOMAIN: &[u8] = b"uk";

#[derive(Debug)]
pub struct Decoded<'a> {
    /// Without the byte order mark.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub has_byte_order_mark: bool,
    /// Some bytes mean nothing in the encoding, and became U+FFFD.
    pub has_invalid_bytes: bool,
}

/// A byte order mark decides the encoding. Without one, the detector does.
pub fn text(bytes: &[u8]) -> Decoded<'_> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, has_invalid_bytes) =
        detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);
    let has_byte_order_mark = Encoding::for_bom(bytes).is_some();
    Decoded { text, encoding, has_byte_order_mark, has_invalid_bytes }
}
