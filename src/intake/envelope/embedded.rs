//! Finds the answer that an envelope holds as text, such as `choices[0].message.content`.

use serde_json::Value;

use crate::intake::json::fields::Fields;
use crate::intake::json::{entry_keys, value};
use crate::intake::vocabulary::WordList;

/// How many objects deep an answer may lie.
const MAX_LEVELS: usize = 3;

/// The folded keys of text that may hold the review, best first.
const ANSWER_KEYS: WordList = &[
    "structuredoutput",
    "result",
    "response",
    "output",
    "review",
    "finalmessage",
    "answer",
    "text",
    "content",
    "stdout",
    "rawoutput",
    "rawresponse",
    "raw",
    "message",
    "body",
    "arguments",
];

/// The folded keys of what a model was told, or thought on its way to the answer.
const NO_ANSWER_KEYS: WordList =
    &["instructions", "system", "prompt", "input", "request", "reasoning", "thinking"];

/// The texts in an envelope that hold JSON, leaving out what the model was told.
pub fn texts<'v>(fields: &Fields<'v>) -> Vec<&'v str> {
    texts_within(fields, MAX_LEVELS)
}

fn texts_within<'v>(fields: &Fields<'v>, levels_left: usize) -> Vec<&'v str> {
    if is_finding(fields) || is_prompt(fields) {
        return Vec::new();
    }
    if let Some(text) = fields.find(ANSWER_KEYS, text_with_json) {
        return vec![text];
    }
    let mut texts = Vec::new();
    if levels_left == 0 {
        return texts;
    }
    // An answer may come in several parts, but they are all under one key.
    for field in fields.iter().filter(|field| !field.is_named(NO_ANSWER_KEYS)) {
        let parts = match field.value {
            Value::Array(parts) => parts.as_slice(),
            part => std::slice::from_ref(part),
        };
        for part in parts.iter().filter_map(Value::as_object) {
            texts.extend(texts_within(&Fields::of(part), levels_left - 1));
        }
        if !texts.is_empty() {
            break;
        }
    }
    texts
}

fn text_with_json(json: &Value) -> Option<&str> {
    json.as_str().filter(|text| value::may_hold_json(text))
}

/// JSON in a finding's text is quoted code.
fn is_finding(fields: &Fields) -> bool {
    fields.has(entry_keys::SEVERITY)
        || fields.has(entry_keys::FILE)
        || fields.has(entry_keys::LOCATION)
}

fn is_prompt(fields: &Fields) -> bool {
    let role = fields.find(&["role"], Value::as_str);
    matches!(role, Some("user" | "system" | "developer" | "tool"))
        || fields.find(&["thought"], Value::as_bool) == Some(true)
}
