//! Reviews that are written in YAML, which are read as the same values in JSON would be.
//!
//! Much prose is valid YAML too, so `shape` decides whether a text is surely a review in YAML.
//! `parser` turns it into values.

mod parser;
mod shape;

use self::parser::ParseError;
use super::json::Document;
use super::reader::Reader;
use crate::error::{Error, Result};
use crate::model::{Validation, WarningCode};

impl Reader<'_> {
    /// Reads a text that is surely a review in YAML, and says whether it was one.
    pub fn read_yaml(&mut self, text: &str, depth: usize) -> Result<bool> {
        // Text that was copied from a web page is indented with no-break spaces.
        let text = text.replace('\u{a0}', " ");
        let text = shape::without_fence(&text);
        if !shape::is_laid_out_as_yaml(text) {
            return Ok(false);
        }
        let parsed = match parser::parse(text, self.options.limits.nesting, self.json_values_left) {
            Ok(parsed) => parsed,
            // A model's YAML often breaks on a backtick, and is then still a list in Markdown.
            Err(ParseError::Invalid { .. }) if self.objects_as_prose(text) => return Ok(false),
            Err(error) if shape::is_review_though_broken(text) => {
                self.refuse_yaml(error)?;
                return Ok(true);
            }
            Err(_) => return Ok(false),
        };
        if parsed.documents.is_empty() || !parsed.documents.iter().all(shape::is_review) {
            return Ok(false);
        }
        if self.options.validation == Validation::Strict {
            self.notes.refuse("", "strict validation takes JSON, and this is YAML");
            return Ok(true);
        }
        self.json_values_left = parsed.values_left;
        if parsed.has_nul {
            self.notes.warn(WarningCode::NulReplaced, "", "NUL is read as U+FFFD");
        }
        let documents: Vec<Document> = parsed.documents.into_iter().map(Document::new).collect();
        self.read_documents(&documents, depth)?;
        Ok(true)
    }

    /// Passing a limit is an error, which not even salvage keeps.
    fn refuse_yaml(&mut self, error: ParseError) -> Result<()> {
        let limits = self.options.limits;
        let limit = match error {
            ParseError::Invalid { reason, line } => {
                self.refuse_as_unreadable(&format!("invalid YAML at line {line}: {reason}"));
                return Ok(());
            }
            ParseError::TooDeep => format!("{} levels of nesting", limits.nesting),
            ParseError::TooManyValues => format!("{} values", limits.json_values()),
            ParseError::TooFarAhead => {
                format!("{} punctuation marks in one text or bracket", parser::MAX_MARKS_AHEAD)
            }
        };
        Err(Error::invalid("", format!("the YAML is over the limit of {limit}")))
    }
}
