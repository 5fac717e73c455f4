//! Streams of events from makers that are not known, which are told by the usual names of events.

use serde_json::Value;

use super::{has_findings_array, known};
use crate::intake::json::fields::Fields;
use crate::intake::json::{Document, failure, value};
use crate::intake::reader::Reader;
use crate::intake::vocabulary::{WordList, fold};

/// Event types that end a stream. One that has progress events and none of these was cut short.
const FINAL_EVENTS: WordList =
    &["result", "turncompleted", "turnfailed", "complete", "completed", "done", "end"];
const PROGRESS_EVENTS: WordList = &[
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

/// What the events so far have said.
#[derive(Default)]
struct Stream {
    /// The model's latest message.
    answer: String,
    has_ended: bool,
    /// The last event was a piece of a message, which the next may continue.
    is_mid_message: bool,
}

impl Reader<'_> {
    /// Reduces an event stream to the documents that answer. Other documents pass through.
    pub(super) fn unwrap_stream(&mut self, mut documents: Vec<Document>) -> Vec<Document> {
        if !is_stream(&documents) {
            return documents;
        }
        let mut stream = Stream::default();
        for document in &mut documents {
            if self.read_event(&document.value, &mut stream) {
                // It is emptied in place, so that the other documents keep their numbers.
                document.value = Value::Null;
            }
        }
        if !stream.has_ended && self.reading.failure.is_none() {
            self.refuse_as_unreadable(
                "the document is truncated: its stream of events has no final event",
            );
        }
        if !stream.answer.is_empty() {
            documents.push(Document::new(Value::String(stream.answer)));
        }
        documents
    }

    /// Says whether the event is used up. If not, it may be a review or a finding.
    fn read_event(&mut self, event: &Value, stream: &mut Stream) -> bool {
        let event_type = event_type(event);
        let event_type = event_type.as_str();
        if FINAL_EVENTS.contains(&event_type) {
            stream.has_ended = true;
        } else if event_type == "turnstarted" {
            stream.has_ended = false;
        }
        if matches!(event_type, "error" | "turnfailed") {
            self.fail(&failure_reason(event));
        } else if is_progress_event(event) {
            self.read_progress(event, event_type, stream);
        } else {
            return false;
        }
        stream.is_mid_message = event_type == "message" && event["delta"] == true;
        true
    }

    fn read_progress(&mut self, event: &Value, its_type: &str, stream: &mut Stream) {
        match its_type {
            "itemcompleted" if event_type(&event["item"]) == "agentmessage" => {
                stream.answer = value::scalar(&event["item"]["text"]).unwrap_or_default();
            }
            "message" if event["role"] == "assistant" => {
                if !stream.is_mid_message {
                    stream.answer.clear();
                }
                stream.answer.push_str(event["content"].as_str().unwrap_or_default());
            }
            "system" | "init" | "reviewcontext" => {
                if let Value::Object(about_run) = event {
                    self.read_metadata(&Fields::of(about_run), "");
                }
            }
            _ => {}
        }
    }
}

/// Folded, and empty where there is none.
pub fn event_type(event: &Value) -> String {
    fold(value::dig(event, &["type"]).as_str().unwrap_or_default())
}

pub fn is_final_event(event: &Value) -> bool {
    FINAL_EVENTS.contains(&event_type(event).as_str())
}

fn is_progress_event(event: &Value) -> bool {
    PROGRESS_EVENTS.contains(&event_type(event).as_str())
        && !value::has(event, "severity")
        && !has_findings_array(event)
}

/// Some command lines print their events as one array, and not one a line.
pub fn split_array_of_events(mut documents: Vec<Document>) -> Vec<Document> {
    if let [Document { value: Value::Array(items), may_be_quotation }] = documents.as_mut_slice()
        && !*may_be_quotation
        && are_events(items)
    {
        return items.drain(..).map(Document::new).collect();
    }
    documents
}

fn are_events(items: &[Value]) -> bool {
    let is_tagged = |item: &Value| !event_type(item).is_empty() && !value::has(item, "file");
    items.iter().all(|item| is_tagged(item) || known::is_known(item))
        && (items.first().is_some_and(is_progress_event) || items.iter().any(known::is_known))
}

fn is_stream(documents: &[Document]) -> bool {
    // A lone message is the whole reply of a model's API.
    if let [only] = documents
        && event_type(&only.value) == "message"
    {
        return false;
    }
    documents.iter().any(|it| !it.may_be_quotation && is_progress_event(&it.value))
}

fn failure_reason(event: &Value) -> String {
    for key in ["error", "message"] {
        if let Some(reason) = failure::error_message(value::dig(event, &[key])) {
            return reason;
        }
    }
    "the stream reports an error".to_owned()
}
