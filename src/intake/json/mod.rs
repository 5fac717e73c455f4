//! Reviews that are written in JSON.
//!
//! `extract` finds the documents in a text, with the tolerant `parser`. `format` tells what each
//! one is. `sarif` reads SARIF, and `walk` reads everything else, by the tables of `entry_keys` and
//! `review_keys`. `strict` holds the specified formats to the letter.

mod code_hosts;
mod entry;
pub mod entry_keys;
mod extract;
pub mod failure;
pub mod fields;
mod format;
mod location;
mod metadata;
mod parser;
pub mod review_keys;
mod sarif;
mod slips;
mod sonar;
pub mod stance;
mod status;
mod strict;
mod surrounding_text;
mod template;
pub mod value;
mod walk;

use serde_json::Value;

pub use self::walk::lists_findings;
use super::reader::Reader;
use crate::error::Result;
use crate::model::{Format, Validation, WarningCode};

/// One JSON value that stands by itself in a text.
pub struct Document {
    pub value: Value,
    /// It stands inside a sentence or a block of code.
    pub may_be_quotation: bool,
}

impl Document {
    pub fn new(value: Value) -> Self {
        Self { value, may_be_quotation: false }
    }
}

impl Reader<'_> {
    /// Reads the JSON in a text that is embedded `depth` strings deep in the body.
    pub fn read_json_text(&mut self, text: &str, depth: usize) -> Result<()> {
        let Some(extracted) = self.extract_json(text)? else { return Ok(()) };
        if self.options.validation == Validation::Strict {
            return self.read_strictly(&extracted.documents);
        }
        self.unwrap_and_read(extracted.documents, depth)?;
        self.read_surrounding_text(&extracted.surrounding_text);
        Ok(())
    }

    fn read_strictly(&mut self, documents: &[Document]) -> Result<()> {
        match documents {
            [] => return Ok(()),
            [only] => strict::check(&only.value, &self.options, &mut self.notes),
            // rdjsonl is the one specified format with a document on each line.
            lines if lines.iter().all(|line| format::detect(&line.value) == Format::Rdjson) => {}
            _ => self.notes.refuse("", "strict validation takes one JSON document"),
        }
        if self.notes.has_faults() {
            return Ok(());
        }
        self.read_documents(documents, 0)
    }

    /// Reads a document that has no envelope. The first that is a review sets the format.
    pub fn read_review(&mut self, document: &Value, pointer: &str) -> Result<()> {
        let detected = format::detect(document);
        let is_review = if detected == Format::Sarif {
            self.read_sarif(document, pointer)?;
            true
        } else if sonar::is_report(document) {
            let rewritten = self.rewrite_sonar_report(document, pointer);
            self.walk_review(&rewritten, pointer, detected)?
        } else {
            self.walk_review(document, pointer, detected)?
        };
        if is_review && self.reading.format.is_none() {
            self.reading.format = Some(self.settle_format(detected));
        }
        Ok(())
    }

    /// The format that the request named wins, unless the document cannot be in it.
    pub fn settle_format(&mut self, detected: Format) -> Format {
        let named = self.options.format.unwrap_or(detected);
        if named == detected || named == Format::Generic {
            return named;
        }
        let message = format!("the document looks like {detected}, not {named}");
        if named.is_of_tool() {
            let instead = "read as what it looks like";
            self.notes.fault(WarningCode::FormatMismatch, "", &message, instead);
            return detected;
        }
        self.notes.warn(WarningCode::FormatMismatch, "", message);
        named
    }
}
