//! What wraps a review: the event streams and envelopes of agent command lines, and several documents in one body.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::fields::{self, Fields};
use super::stance::Stance;
use super::{Reader, failure, names};
use crate::error::Result;

/// How many times JSON may be wrapped in a string.
const MOST_WRAPPINGS: usize = 4;

/// Event types that end a stream. One that has progress events and none of these was cut short.
const FINAL_EVENTS: &[&str] =
    &["result", "turncompleted", "turnfailed", "complete", "completed", "done", "end"];
const PROGRESS_EVENTS: &[&str] = &[
    "system",
    "assistant",
    "user",
    "init",
    "message",
    "tooluse",
    "toolresult",
    "streamevent",
    "threadstarted",
    "turnstarted",
    "itemstarted",
    "itemupdated",
    "itemcompleted",
    "reviewcontext",
    "status",
    "heartbeat",
    "progress",
    "start",
];

pub struct Document {
    pub value: Value,
    /// It stands inside a sentence or a block of code, so it may be a quotation.
    pub incidental: bool,
}

fn event_type(value: &Value) -> String {
    fields::get(value, "type").and_then(Value::as_str).map(fields::fold).unwrap_or_default()
}

fn is_progress(value: &Value) -> bool {
    PROGRESS_EVENTS.contains(&event_type(value).as_str())
        && fields::get(value, "severity").is_none()
        && !has_list(value)
}

fn has_list(value: &Value) -> bool {
    ["findings", "issues"].iter().any(|name| fields::get(value, name).is_some_and(Value::is_array))
}

impl Reader<'_> {
    /// Reduces an event stream to the documents that answer. Other documents pass through.
    pub(super) fn unwrap_stream(&mut self, mut documents: Vec<Document>) -> Vec<Document> {
        if let [Document { value: Value::Array(events), .. }] = documents.as_mut_slice()
            && events.first().is_some_and(is_progress)
            && events
                .iter()
                .all(|event| !event_type(event).is_empty() && fields::get(event, "file").is_none())
        {
            documents =
                events.drain(..).map(|value| Document { value, incidental: false }).collect();
        }
        let is_lone_message =
            matches!(documents.as_slice(), [only] if event_type(&only.value) == "message");
        if is_lone_message
            || !documents
                .iter()
                .any(|document| !document.incidental && is_progress(&document.value))
        {
            return documents;
        }
        let (mut answer, mut has_ended, mut is_streaming) = (String::new(), false, false);
        for Document { value: event, .. } in &mut documents {
            let kind = event_type(event);
            if FINAL_EVENTS.contains(&kind.as_str()) {
                has_ended = true;
            } else if kind == "turnstarted" {
                has_ended = false;
            }
            if kind == "error" || kind == "turnfailed" {
                let why = ["error", "message"]
                    .iter()
                    .find_map(|name| failure::error_message(fields::get(event, name)?));
                self.fail(&why.unwrap_or_else(|| "the stream reports an error".into()));
            } else if !is_progress(event) {
                continue;
            } else if kind == "itemcompleted" && event_type(&event["item"]) == "agentmessage" {
                answer = fields::scalar(&event["item"]["text"]).unwrap_or_default();
            } else if kind == "message" && event["role"] == "assistant" {
                answer.truncate(if is_streaming { answer.len() } else { 0 });
                answer.push_str(event["content"].as_str().unwrap_or_default());
            } else if let (Some(context), "system" | "init" | "reviewcontext") =
                (event.as_object(), kind.as_str())
            {
                self.read_metadata(&Fields::of(context), "");
            }
            is_streaming = kind == "message" && event["delta"] == true;
            // Emptied in place, so that the other documents keep their numbers.
            *event = Value::Null;
        }
        if !has_ended && self.reading.failure.is_none() {
            self.unreadable("the document is truncated: its stream of events has no final event");
        }
        if !answer.is_empty() {
            documents.push(Document { value: Value::String(answer), incidental: false });
        }
        documents
    }

    /// Reads each distinct document. Together they give all their findings and their worst verdict.
    pub(super) fn read_documents(&mut self, documents: &[Document], depth: usize) -> Result<()> {
        let mut seen = FxHashSet::default();
        let is_several =
            documents.iter().filter(|document| is_substantial(&document.value)).nth(1).is_some();
        let mut announced = 0;
        for (number, Document { value, incidental }) in documents.iter().enumerate() {
            let is_line =
                fields::get(value, "message").is_some() || fields::get(value, "severity").is_some();
            let pointer = if is_several || (is_line && !has_list(value)) {
                format!("/{number}")
            } else {
                String::new()
            };
            if value.is_null() || (*incidental && !is_unmistakable(value)) {
                continue;
            }
            if documents.len() > 1 && !seen.insert(value) {
                self.notes.warn(
                    "repeated",
                    &pointer,
                    "this repeats an earlier document, and is read once",
                );
                continue;
            }
            if FINAL_EVENTS.contains(&event_type(value).as_str()) {
                announced =
                    fields::get(value, "findings").and_then(Value::as_u64).unwrap_or(announced);
            }
            self.read_document(value, &pointer, depth)?;
        }
        if announced > self.reading.entries.len() as u64 {
            let message = format!(
                "the stream announces {announced} findings, and {} were read",
                self.reading.entries.len()
            );
            self.notes.warn("unread", "", message);
        }
        Ok(())
    }

    fn read_document(&mut self, value: &Value, pointer: &str, depth: usize) -> Result<()> {
        let Value::Object(object) = value else {
            return match value {
                Value::String(text) if depth < MOST_WRAPPINGS => self.read_text(text, depth + 1),
                _ => self.read_review(value, pointer).map(drop),
            };
        };
        let fields = Fields::of(object);
        let entries_before = self.reading.entries.len();
        let structured = fields.find(&names::EMBEDDED[..1], |inner| {
            (inner.is_object() || inner.is_array()).then_some(inner)
        });
        if let Some(review) = structured {
            self.notes.warn(
                "envelope",
                "/structured_output",
                "the review is read from inside this envelope",
            );
            self.read_document(review, pointer, depth)?;
        } else if depth < MOST_WRAPPINGS && !super::walk::lists_findings(value) {
            self.read_envelope(value, &fields, pointer, depth)?;
        } else {
            self.read_review(value, pointer)?;
        }
        let is_entry = self.reading.entries.last().is_some_and(|entry| entry.pointer == pointer);
        if !is_entry {
            self.read_metadata(&fields, pointer);
            if let Some(why) = failure::of(&fields, self.reading.entries.len() > entries_before) {
                self.fail(&why);
            }
        }
        Ok(())
    }

    /// Reads the text that an object wraps, and then what the object says itself.
    fn read_envelope(
        &mut self,
        value: &Value,
        fields: &Fields,
        pointer: &str,
        depth: usize,
    ) -> Result<()> {
        let was_read = self.reading.format.take();
        let wrapped = |text: &str| Document { value: text.into(), incidental: false };
        let texts: Vec<_> = embedded(fields, 3).into_iter().map(wrapped).collect();
        self.read_documents(&texts, depth)?;
        let holds_review = self.reading.format.is_some();
        self.reading.format = was_read.or(self.reading.format);
        if holds_review {
            self.notes.warn(
                "envelope",
                pointer,
                "the review is read from text inside this envelope",
            );
        }
        // A command line's `result` is the model's prose, however much it sounds like a verdict.
        let is_command_line =
            event_type(value) == "result" && fields.find(&["subtype", "iserror"], Some).is_some();
        if fields.find(names::VERDICT, Some).is_some() || !(holds_review || is_command_line) {
            self.read_review(value, pointer)?;
        } else if !is_command_line {
            let mut stance = Stance::default();
            stance.hear(fields, pointer);
            self.settle_stance(stance, true);
        }
        Ok(())
    }
}

/// More than the marks that a stream leaves behind.
fn is_substantial(value: &Value) -> bool {
    !value.is_null() && !FINAL_EVENTS.contains(&event_type(value).as_str())
}

/// Whether JSON inside a sentence or a block of code is a review all the same. It may be a mere example of the
/// format, so it counts only where it finds or rejects something.
fn is_unmistakable(value: &Value) -> bool {
    let is_finding = |entry: &Value| fields::get(entry, "severity").is_some();
    let list =
        ["findings", "issues"].iter().find_map(|name| fields::get(value, name)).unwrap_or(value);
    let verdict = fields::get(value, "verdict")
        .and_then(Value::as_str)
        .and_then(super::vocabulary::likely_verdict);
    verdict > Some(crate::model::Verdict::Approved)
        || is_finding(value)
        || is_finding(&list[0])
        || (has_list(value) && list[0].is_object())
}

/// The texts in an envelope that hold JSON, leaving out what the model was told.
fn embedded<'v>(fields: &Fields<'v>, levels: usize) -> Vec<&'v str> {
    let is_finding = [names::SEVERITY, names::FILE, names::LOCATION]
        .iter()
        .any(|names| fields.find(names, Some).is_some());
    let is_prompt = fields
        .find(&["role"], Value::as_str)
        .is_some_and(|role| ["user", "system", "tool"].contains(&role));
    if is_finding || is_prompt {
        return Vec::new();
    }
    if let Some(text) =
        fields.find(names::EMBEDDED, |value| value.as_str().filter(|text| fields::holds_json(text)))
    {
        return vec![text];
    }
    let inside = |value: &'v Value| -> Vec<&'v str> {
        let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let objects = parts.iter().filter_map(Value::as_object).filter(|_| levels > 0);
        objects.flat_map(|part| embedded(&Fields::of(part), levels - 1)).collect()
    };
    fields
        .iter()
        .map(|field| inside(field.value))
        .find(|texts| !texts.is_empty())
        .unwrap_or_default()
}
