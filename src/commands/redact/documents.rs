//! Erases a secret from a raw body, in whatever encoding it was saved, and changes no other byte.
//!
//! Each encoding that a body may have been read in is tried, by this release or an earlier one.

use encoding_rs::{Encoding, WINDOWS_1252};

use super::{Secret, erase_in_entry, erase_in_statement};
use crate::intake::{self, Options, decode};
use crate::model::{Limits, Validation};

#[derive(Clone, Copy)]
enum ByteOrder {
    LittleEndian,
    BigEndian,
}

impl Secret {
    /// The document without the secret, or `None` where the secret is not found in it.
    pub fn erase_in_document(&self, document: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = self.erase_in_utf8(document);
        let is_utf8 = str::from_utf8(document).is_ok();
        // UTF-16 of ASCII text is valid UTF-8 too, with a zero in every other byte.
        if !is_utf8 || document.contains(&0) {
            bytes = self.erase_in_utf16(&bytes, ByteOrder::LittleEndian);
            bytes = self.erase_in_utf16(&bytes, ByteOrder::BigEndian);
        }
        if !is_utf8 {
            bytes = self.erase_in_code_page(bytes, WINDOWS_1252);
            bytes = self.erase_in_code_page(bytes, decode::text(document).encoding);
        }
        if bytes == document { None } else { Some(bytes) }
    }

    /// Reads a document as intake would, and says whether that still gives the secret. It can,
    /// where the document holds it in pieces, or in an escape that is not JSON's.
    pub fn is_readable_from(&self, document: &[u8], limits: &Limits) -> bool {
        if self.occurs_in(&decode::text(document).text) {
            return true;
        }
        let options = Options { limits, ..Options::new(Validation::Salvage) };
        let Ok(reading) = intake::read(document, &options) else { return false };
        let mut entries = reading.entries.clone();
        for entry in &mut entries {
            erase_in_entry(self, entry);
        }
        let mut statements = reading.statements.clone();
        for statement in &mut statements {
            erase_in_statement(self, statement);
        }
        entries != reading.entries
            || statements != reading.statements
            || reading.metadata.summary.is_some_and(|summary| self.occurs_in(&summary))
    }

    fn erase_in_utf8(&self, bytes: &[u8]) -> Vec<u8> {
        let mut erased = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            let mut text = chunk.valid().to_owned();
            self.erase(&mut text);
            erased.extend_from_slice(text.as_bytes());
            erased.extend_from_slice(chunk.invalid());
        }
        erased
    }

    fn erase_in_utf16(&self, bytes: &[u8], order: ByteOrder) -> Vec<u8> {
        let (pairs, odd_byte) = bytes.as_chunks::<2>();
        let mut units = Vec::with_capacity(pairs.len());
        let mut text = String::new();
        for decoded in char::decode_utf16(pairs.iter().map(|&pair| order.read(pair))) {
            match decoded {
                Ok(character) => text.push(character),
                Err(damage) => {
                    self.erase(&mut text);
                    units.extend(text.encode_utf16());
                    units.push(damage.unpaired_surrogate());
                    text.clear();
                }
            }
        }
        self.erase(&mut text);
        units.extend(text.encode_utf16());
        let mut erased: Vec<u8> = units.into_iter().flat_map(|unit| order.write(unit)).collect();
        erased.extend_from_slice(odd_byte);
        erased
    }

    /// Leaves alone bytes that the encoding would not write back as they are.
    fn erase_in_code_page(&self, bytes: Vec<u8>, encoding: &'static Encoding) -> Vec<u8> {
        let mut text = encoding.decode_without_bom_handling(&bytes).0.into_owned();
        if encoding.encode(&text).0 != bytes {
            return bytes;
        }
        self.erase(&mut text);
        encoding.encode(&text).0.into_owned()
    }
}

impl ByteOrder {
    fn read(self, pair: [u8; 2]) -> u16 {
        match self {
            Self::LittleEndian => u16::from_le_bytes(pair),
            Self::BigEndian => u16::from_be_bytes(pair),
        }
    }

    fn write(self, unit: u16) -> [u8; 2] {
        match self {
            Self::LittleEndian => unit.to_le_bytes(),
            Self::BigEndian => unit.to_be_bytes(),
        }
    }
}
