//! The state of one reading, to which every other part of intake adds.

use encoding_rs::UTF_8;

use super::decode::Decoded;
use super::notes::Notes;
use super::{Options, Reading};
use crate::error::{Error, Result};
use crate::model::{Entry, Limits, Verdict, WarningCode};

const KEPT_AS_FAILED: &str = "kept as a failed result";

pub struct Reader<'a> {
    pub options: Options<'a>,
    pub notes: Notes,
    pub reading: Reading,
    /// How many more JSON values may be parsed, across the body and the text embedded in it.
    pub json_values_left: usize,
    /// The body is not UTF-8 and does not say what it is, so its letters beyond ASCII may be wrong.
    pub is_encoding_guessed: bool,
    text_bytes: usize,
}

impl<'a> Reader<'a> {
    pub fn new(options: Options<'a>) -> Self {
        Self {
            options,
            notes: Notes::new(options.validation),
            reading: Reading::default(),
            json_values_left: options.limits.json_values(),
            is_encoding_guessed: false,
            text_bytes: 0,
        }
    }

    pub fn note_encoding(&mut self, decoded: &Decoded) {
        self.is_encoding_guessed = decoded.encoding != UTF_8 && !decoded.has_byte_order_mark;
        let saved_as = if decoded.encoding != UTF_8 {
            decoded.encoding.name()
        } else if decoded.has_invalid_bytes {
            "UTF-8 with invalid bytes, each read as U+FFFD"
        } else if decoded.has_byte_order_mark {
            "UTF-8 with a byte order mark"
        } else {
            return;
        };
        let message = format!("the body is {saved_as}, not plain UTF-8");
        self.notes.repair(WarningCode::Encoding, "", message);
    }

    /// Reads every review in the body, or in text that is embedded `depth` strings deep in it.
    ///
    /// This is where a text is given to the reader of its syntax.
    pub fn read_text(&mut self, text: &str, depth: usize) -> Result<()> {
        if self.read_checkstyle(text)? || self.read_yaml(text, depth)? {
            return Ok(());
        }
        self.read_prose_or_json(text, depth)
    }

    /// One stray byte makes UTF-8 read as another encoding. An objection in Chinese, or a ❌, is then
    /// garbled wherever it stands, so such a body never lets a review pass.
    pub fn distrust_if_garbled(&mut self, body: &[u8]) {
        const FIRST_SYMBOL: char = '\u{2600}';
        if !self.is_encoding_guessed || self.reading.verdict > Some(Verdict::Approved) {
            return;
        }
        let mut characters = body.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        if characters.any(|character| character >= FIRST_SYMBOL) {
            let message =
                "the body mixes UTF-8 with other bytes, so it is garbled; save it as UTF-8";
            self.notes.fault(WarningCode::Encoding, "", message, "read as CHANGES_NEEDED");
            self.reading.verdict = Some(Verdict::ChangesNeeded);
        }
    }

    /// Marks the run as failed. The first reason is the one that is kept.
    pub fn fail(&mut self, reason: &str) {
        if self.reading.failure.is_none() {
            self.reading.failure = Some(reason.to_owned());
        }
    }

    /// Refuses the body, or in salvage keeps it as a failed run.
    pub fn refuse_as_unreadable(&mut self, reason: &str) {
        self.notes.fault(WarningCode::Unreadable, "", reason, KEPT_AS_FAILED);
        self.fail(reason);
    }

    /// Refuses a body whose findings were not all read, or in salvage keeps it as a failed run.
    pub fn refuse_as_partly_read(&mut self, pointer: &str, message: &str, reason: &str) {
        self.notes.fault(WarningCode::Unread, pointer, message, KEPT_AS_FAILED);
        self.fail(reason);
    }

    pub fn add_entry(&mut self, entry: Entry) -> Result<()> {
        let limit = self.options.limits.findings;
        if self.reading.entries.len() == limit {
            let message = format!("the result is over the limit of {limit} findings");
            return Err(Error::invalid("", message));
        }
        self.count_text(entry.text_bytes() + entry.pointer.len())?;
        self.reading.entries.push(entry);
        Ok(())
    }

    /// Counts text that the result keeps against a limit. Otherwise shared text, such as a SARIF
    /// rule's message, could multiply a small body into a huge result.
    pub fn count_text(&mut self, bytes: usize) -> Result<()> {
        let limit = self.options.limits.body_bytes.max(Limits::DEFAULT.body_bytes) * 2;
        self.text_bytes += bytes;
        if self.text_bytes > limit {
            let message = format!("the findings' text is over the limit of {limit} bytes");
            return Err(Error::TooLarge(message));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Reading> {
        let has_review = self.reading.format.is_some();
        let is_explained = self.reading.failure.is_some() || self.notes.has_faults();
        if !has_review && !is_explained {
            self.refuse_as_unreadable(
                "no review was found; send findings or a verdict, in prose such as \"Verdict: \
                 APPROVED\" or in JSON such as {\"findings\": [], \"verdict\": \"APPROVED\"}",
            );
        }
        self.reading.warnings = self.notes.finish()?;
        Ok(self.reading)
    }
}
