//! Envelopes that are recognised by their shape. Only their answer is read.
//!
//! Each file knows one maker's output, and reduces it to a `Run`: what was answered, and whether
//! the run ended for a reason that is known to be good.

mod api_replies;
mod api_streams;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod run;

use rustc_hash::FxHashSet;
use serde_json::Value;

use self::run::{Answer, Run, type_of};
use super::{MAX_WRAPPINGS, has_findings_array};
use crate::error::Result;
use crate::intake::json::fields::Fields;
use crate::intake::json::{Document, review_keys, value};
use crate::intake::reader::Reader;
use crate::model::WarningCode;

/// One maker's stream of events.
struct Dialect {
    /// Whether an event is one that only this maker prints.
    is_own_event: fn(&Value) -> bool,
    reduce: for<'v> fn(&[&'v Value]) -> Run<'v>,
}

const DIALECTS: &[Dialect] = &[
    Dialect { is_own_event: claude::is_own_event, reduce: claude::reduce },
    Dialect { is_own_event: codex::is_own_event, reduce: codex::reduce },
    Dialect { is_own_event: copilot::is_own_event, reduce: copilot::reduce },
    Dialect { is_own_event: opencode::is_own_event, reduce: opencode::reduce },
    Dialect { is_own_event: gemini::is_own_event, reduce: gemini::reduce },
    Dialect { is_own_event: api_streams::is_own_event, reduce: api_streams::reduce },
];

impl Reader<'_> {
    /// Reads the known envelopes among the documents, and leaves null in place of each.
    pub(super) fn read_known_envelopes(
        &mut self,
        documents: &mut [Document],
        depth: usize,
    ) -> Result<()> {
        let mut runs = Vec::new();
        let mut streams: Vec<(usize, Vec<&Value>)> = Vec::new();
        let mut used = Vec::new();
        let mut replies_seen = FxHashSet::default();
        let first_dialect = documents.iter().find_map(dialect_of);
        for (index, document) in documents.iter().enumerate() {
            let json = &document.value;
            if document.may_be_quotation || is_review_or_finding(json) {
                continue;
            }
            let own_dialect = dialect_of(document);
            if own_dialect.is_none()
                && let Some(run) = whole_reply(json)
            {
                if documents.len() == 1 || replies_seen.insert(json) {
                    runs.push(run);
                }
            } else if own_dialect.is_some() || !type_of(json).is_empty() {
                // Makers add kinds of event over time, so one that is unknown joins its neighbours.
                let current = streams.last().map(|(dialect, _)| *dialect);
                let Some(dialect) = own_dialect.or(current).or(first_dialect) else { continue };
                match streams.last_mut() {
                    Some((_, events)) if current == Some(dialect) => events.push(json),
                    _ => streams.push((dialect, vec![json])),
                }
            } else {
                continue;
            }
            used.push(index);
        }
        for (dialect, events) in &streams {
            runs.push((DIALECTS[*dialect].reduce)(events));
        }
        for run in runs {
            self.read_run(run, depth)?;
        }
        for index in used {
            documents[index].value = Value::Null;
        }
        Ok(())
    }

    /// Afterwards the reading has a review or has failed, so nothing else can stand in for it.
    fn read_run(&mut self, run: Run, depth: usize) -> Result<()> {
        if let Some(reason) = &run.failure {
            self.fail(reason);
        } else if run.is_cut_short {
            self.refuse_as_unreadable(
                "the document is truncated: its stream of events has no final event",
            );
        }
        self.read_run_metadata(run.opening);
        let mut holds_review = false;
        let mut answers_seen = FxHashSet::default();
        for answer in &run.answers {
            if run.answers.len() > 1 && !answers_seen.insert(answer) {
                let message = "an answer repeats an earlier one, and is read once";
                self.notes.warn(WarningCode::Repeated, "", message);
            } else {
                holds_review = self.read_answer(answer, depth)?;
            }
        }
        self.read_run_metadata(run.closing);
        if !holds_review && self.reading.failure.is_none() && !self.notes.has_faults() {
            self.refuse_as_unreadable("no review was found in the agent's answer");
        }
        Ok(())
    }

    /// Says whether the answer was a review.
    fn read_answer(&mut self, answer: &Answer, depth: usize) -> Result<bool> {
        if depth >= MAX_WRAPPINGS {
            return Ok(false);
        }
        // Reading a review sets the format, so it is cleared to see whether this answer does.
        let earlier_format = self.reading.format.take();
        let mut pointer = "";
        match answer {
            Answer::Text(text) => self.read_text(text, depth + 1)?,
            Answer::Structured(json) => {
                pointer = "/structured_output";
                self.read_documents(&[Document::new((*json).clone())], depth + 1)?;
            }
        }
        let is_review = self.reading.format.is_some();
        self.reading.format = earlier_format.or(self.reading.format);
        if is_review {
            let message = "the review is read from the answer inside this envelope";
            self.notes.warn_once(WarningCode::Envelope, pointer, message);
        }
        Ok(is_review)
    }

    fn read_run_metadata(&mut self, about_run: Option<&Value>) {
        if let Some(Value::Object(object)) = about_run {
            self.read_metadata(&Fields::of(object), "");
        }
    }
}

/// Whether a value is a known envelope, or an event that tells of one.
pub fn is_known(json: &Value) -> bool {
    !is_review_or_finding(json)
        && (DIALECTS.iter().any(|it| (it.is_own_event)(json)) || whole_reply(json).is_some())
}

fn dialect_of(document: &Document) -> Option<usize> {
    if document.may_be_quotation || is_review_or_finding(&document.value) {
        return None;
    }
    DIALECTS.iter().position(|dialect| (dialect.is_own_event)(&document.value))
}

/// An envelope that is one object.
fn whole_reply(json: &Value) -> Option<Run<'_>> {
    gemini::whole_reply(json).or_else(|| api_replies::whole_reply(json))
}

/// No maker's envelope has a stance or findings of its own, so what has them must be heard whole.
fn is_review_or_finding(json: &Value) -> bool {
    let Value::Object(object) = json else { return false };
    let fields = Fields::of(object);
    // Gemini rates the errors of its own run.
    let is_error_of_run = type_of(json) == "error" && !value::has(json, "file");
    has_findings_array(json)
        || (fields.has(&["severity"]) && !is_error_of_run)
        || fields.has(review_keys::VERDICT)
        || fields.has(review_keys::APPROVES)
        || fields.has(review_keys::REJECTS)
}
