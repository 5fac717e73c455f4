//! What wraps a review: the output of agent command lines and model APIs, and several documents in
//! one body.
//!
//! `known` reads the envelopes that are recognised by their shape. Of the others, `stream` drops
//! the events of a stream, and `embedded` finds an answer that is held as text in an object.
//! `lines` reads findings that stand one a line. This file reads the documents that are left.

mod embedded;
mod known;
mod lines;
mod stream;

use rustc_hash::FxHashSet;
use serde_json::Value;

use self::stream::{event_type, is_final_event};
use super::json::fields::Fields;
use super::json::stance::VerdictSigns;
use super::json::{Document, failure, lists_findings, review_keys, value};
use super::reader::Reader;
use super::vocabulary;
use crate::error::Result;
use crate::model::WarningCode;

/// How many times JSON may be wrapped in a string.
const MAX_WRAPPINGS: usize = 4;

impl Reader<'_> {
    /// Reads all the documents of a text, with whatever wraps them.
    pub fn unwrap_and_read(&mut self, documents: Vec<Document>, depth: usize) -> Result<()> {
        let mut documents = stream::split_array_of_events(documents);
        self.read_known_envelopes(&mut documents, depth)?;
        let mut documents = self.unwrap_stream(documents);
        self.read_lines_of_findings(&mut documents)?;
        self.read_documents(&documents, depth)
    }

    /// Reads each distinct document. Together they give all their findings and their worst verdict.
    pub fn read_documents(&mut self, documents: &[Document], depth: usize) -> Result<()> {
        let substantial = documents.iter().filter(|it| is_substantial(&it.value)).count();
        let follows_entries = documents.len() > 1 && !self.reading.entries.is_empty();
        let has_several = substantial > 1 || follows_entries;
        let mut seen = FxHashSet::default();
        let mut announced_findings = 0;
        for (index, document) in documents.iter().enumerate() {
            let json = &document.value;
            if json.is_null() || (document.may_be_quotation && !is_unmistakable_review(json)) {
                continue;
            }
            let is_numbered = has_several || is_line_of_findings(json);
            let pointer = if is_numbered { format!("/{index}") } else { String::new() };
            // A lone document is not hashed, as it cannot repeat and may be large.
            if documents.len() > 1 && !seen.insert(json) {
                let message = "this repeats an earlier document, and is read once";
                self.notes.warn(WarningCode::Repeated, &pointer, message);
                continue;
            }
            if is_final_event(json)
                && let Some(count) = value::dig(json, &["findings"]).as_u64()
            {
                announced_findings = count;
            }
            self.read_document(json, &pointer, depth)?;
        }
        let read = self.reading.entries.len();
        if announced_findings > read as u64 {
            let message =
                format!("the stream announces {announced_findings} findings, and {read} were read");
            self.notes.warn(WarningCode::Unread, "", message);
        }
        Ok(())
    }

    fn read_document(&mut self, json: &Value, pointer: &str, depth: usize) -> Result<()> {
        match json {
            Value::Object(object) => self.read_object(json, &Fields::of(object), pointer, depth),
            Value::String(text) if depth < MAX_WRAPPINGS => self.read_text(text, depth + 1),
            _ => self.read_review(json, pointer),
        }
    }

    /// Reads an object that is a review, or an envelope around one, and what it says of the run.
    fn read_object(
        &mut self,
        json: &Value,
        fields: &Fields,
        pointer: &str,
        depth: usize,
    ) -> Result<()> {
        let entries_before = self.reading.entries.len();
        if let Some(review) = fields.find(&["structuredoutput"], value::as_container) {
            let message = "the review is read from inside this envelope";
            self.notes.warn(WarningCode::Envelope, "/structured_output", message);
            self.read_document(review, pointer, depth)?;
        } else if depth < MAX_WRAPPINGS && !lists_findings(json) {
            self.read_envelope(json, fields, pointer, depth)?;
        } else {
            self.read_review(json, pointer)?;
        }

        // The fields of a document that is one finding are about that finding, not about the run.
        let is_entry = self.reading.entries.last().is_some_and(|entry| entry.pointer == pointer);
        if is_entry {
            return Ok(());
        }
        self.read_metadata(fields, pointer);
        let has_findings = self.reading.entries.len() > entries_before;
        if let Some(reason) = failure::reason(fields, has_findings) {
            self.fail(&reason);
        }
        Ok(())
    }

    /// Reads the text that an object wraps, and then what the object says itself.
    fn read_envelope(
        &mut self,
        json: &Value,
        fields: &Fields,
        pointer: &str,
        depth: usize,
    ) -> Result<()> {
        let holds_review = self.read_embedded_texts(fields, depth)?;
        if holds_review {
            let message = "the review is read from text inside this envelope";
            self.notes.warn(WarningCode::Envelope, pointer, message);
        }
        if fields.has(review_keys::VERDICT) {
            return self.read_review(json, pointer);
        }
        // A command line's `result` is the model's prose, however much it sounds like a verdict.
        if event_type(json) == "result" && fields.has(&["subtype", "iserror"]) {
            return Ok(());
        }
        if !holds_review {
            return self.read_review(json, pointer);
        }
        let mut stance = VerdictSigns::default();
        stance.read_review_fields(fields, pointer);
        self.settle_stance(stance);
        Ok(())
    }

    /// Says whether the texts held a review.
    fn read_embedded_texts(&mut self, fields: &Fields, depth: usize) -> Result<bool> {
        let texts = embedded::texts(fields);
        let documents: Vec<_> = texts.into_iter().map(|text| Document::new(text.into())).collect();
        // Reading a review sets the format, so it is cleared to see whether these texts do.
        let earlier_format = self.reading.format.take();
        self.read_documents(&documents, depth)?;
        let holds_review = self.reading.format.is_some();
        self.reading.format = earlier_format.or(self.reading.format);
        Ok(holds_review)
    }
}

/// More than the marks that a stream leaves behind.
fn is_substantial(json: &Value) -> bool {
    !json.is_null() && !is_final_event(json)
}

/// One finding, as on a line of JSON Lines.
fn is_line_of_findings(json: &Value) -> bool {
    (value::has(json, "message") || value::has(json, "severity")) && !has_findings_array(json)
}

fn has_findings_array(json: &Value) -> bool {
    value::dig(json, &["findings"]).is_array() || value::dig(json, &["issues"]).is_array()
}

/// Whether JSON inside a sentence or a block of code is a review all the same. It may be a mere
/// example of the format, so it counts only where it finds or rejects something.
fn is_unmistakable_review(json: &Value) -> bool {
    let verdict = value::dig(json, &["verdict"]).as_str();
    if verdict.and_then(vocabulary::likely_rejection).is_some() {
        return true;
    }
    let list = value::get(json, "findings").or_else(|| value::get(json, "issues"));
    let first_item = &list.unwrap_or(json)[0];
    value::has(json, "severity")
        || value::has(first_item, "severity")
        || (has_findings_array(json) && first_item.is_object())
}
