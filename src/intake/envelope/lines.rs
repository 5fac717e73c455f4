//! Findings that stand one a line. They are read as the array of them would be.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::stream::is_final_event;
use crate::error::Result;
use crate::intake::json::fields::Fields;
use crate::intake::json::{Document, entry_keys, failure, lists_findings, review_keys};
use crate::intake::reader::Reader;
use crate::intake::vocabulary::{self, WordList};
use crate::model::{Severity, WarningCode};

/// The folded keys of text that a line of a log, or one that sums up, would not have.
const DESCRIPTIONS_OF_PROBLEMS: WordList = &["description", "why", "issue", "finding", "problem"];

#[derive(Clone, Copy, PartialEq)]
enum Line {
    /// It has a severity, which shows that the lines are findings.
    Rated,
    /// It is a finding only beside one that is rated.
    Unrated,
    /// A review, a header, a line of a log, or anything else that is read by itself.
    Other,
}

impl Reader<'_> {
    /// Reads the documents that are each one finding, and leaves null in place of each.
    pub(super) fn read_lines_of_findings(&mut self, documents: &mut [Document]) -> Result<()> {
        let lines: Vec<Line> = documents.iter().map(classify).collect();
        if !lines.contains(&Line::Rated) {
            return Ok(());
        }
        let mut seen = FxHashSet::default();
        let mut is_first_of_its_kind = Vec::new();
        for (document, &line) in documents.iter().zip(&lines) {
            is_first_of_its_kind.push(line != Line::Other && seen.insert(&document.value));
        }
        // An empty list says nothing, and keeps each finding at the number of its line.
        let mut findings = vec![Value::Array(Vec::new()); documents.len()];
        for (index, document) in documents.iter_mut().enumerate() {
            if is_first_of_its_kind[index] {
                findings[index] = document.value.take();
            } else if lines[index] != Line::Other {
                document.value = Value::Null;
                let message = "this repeats an earlier document, and is read once";
                self.notes.warn(WarningCode::Repeated, &format!("/{index}"), message);
            }
        }
        self.read_review(&Value::Array(findings), "")
    }
}

fn classify(document: &Document) -> Line {
    let json = &document.value;
    let Value::Object(object) = json else { return Line::Other };
    let fields = Fields::of(object);
    // reviewdog's lines are a format of their own, with its own severities.
    let is_diagnostic = fields.has(&["message"]) && json.pointer("/location/path").is_some();
    if document.may_be_quotation || is_diagnostic || is_review(json, &fields) {
        return Line::Other;
    }
    let has_place = fields.has(entry_keys::FILE) || fields.has(entry_keys::LOCATION);
    let has_text = fields.has(entry_keys::DESCRIPTION) || fields.has(entry_keys::TITLE);
    let is_described = fields.has(DESCRIPTIONS_OF_PROBLEMS);
    let has_rating = fields.has(&["severity"]);
    let severity_keys = if has_place { entry_keys::SEVERITY } else { &["severity"] };
    let severity = fields.find(severity_keys, |word| vocabulary::severity(word.as_str()?));
    let is_whole_finding = has_text && severity.is_some();
    if !is_whole_finding && speaks_of_run(&fields) {
        return Line::Other;
    }
    match severity {
        Some(Severity::Info) if has_place || is_described => Line::Unrated,
        Some(Severity::Info) => Line::Other,
        Some(_) if has_place || has_text => Line::Rated,
        Some(_) => Line::Unrated,
        None if has_place && (has_text || has_rating) => Line::Unrated,
        None if is_described && !fields.has(review_keys::AGENT) => Line::Unrated,
        None => Line::Other,
    }
}

/// Whether a line fails the run or rejects the change, which an item of a list could not do.
fn speaks_of_run(fields: &Fields) -> bool {
    let is_rejection =
        |word: &Value| word.as_str().and_then(vocabulary::likely_rejection).is_some();
    failure::reason(fields, false).is_some() || fields.any(review_keys::MAYBE_VERDICT, is_rejection)
}

fn is_review(json: &Value, fields: &Fields) -> bool {
    let lists_objects = |name: &str, list: &Value| name != "suggestions" && list[0].is_object();
    fields.has(review_keys::VERDICT)
        || fields.has(review_keys::APPROVES)
        || is_final_event(json)
        || lists_findings(json)
        || (fields.iter().any(|field| lists_objects(&field.name, field.value))
            && !fields.has(entry_keys::LINE))
}
