//! What every known envelope comes to: its answers, and how the run ended.

use serde_json::Value;

use crate::intake::json::{failure, value};
use crate::intake::vocabulary::{WordList, fold};
use crate::text::quote;

#[derive(PartialEq, Eq, Hash)]
pub enum Answer<'v> {
    Text(String),
    Structured(&'v Value),
}

#[derive(Default)]
pub struct Run<'v> {
    /// One for each turn. All are read, and the last must be a review.
    pub answers: Vec<Answer<'v>>,
    /// Why the run failed, where it did.
    pub failure: Option<String>,
    /// The events stop before one that ends the run.
    pub is_cut_short: bool,
    /// The objects that describe the run. The first names the checkout, which paths need.
    pub opening: Option<&'v Value>,
    pub closing: Option<&'v Value>,
}

impl Run<'_> {
    pub fn add_text(&mut self, text: impl Into<String>) {
        self.answers.push(Answer::Text(text.into()));
    }

    /// The first reason is the one that is kept.
    pub fn fail(&mut self, reason: impl Into<String>) {
        if self.failure.is_none() {
            self.failure = Some(reason.into());
        }
    }

    /// Fails where an object has an `error`.
    pub fn check_error(&mut self, object: &Value) {
        if let Some(message) = failure::error_message(&object["error"]) {
            self.fail(message);
        }
    }

    /// There are many bad reasons to stop and few good ones, so only the good are listed.
    pub fn require_good_reason(&mut self, reason: &Value, good_reasons: WordList) {
        match reason.as_str() {
            Some(word) if good_reasons.contains(&fold(word).as_str()) => {}
            Some(word) => {
                self.fail(format!("the run was cut short: it ended with {}", quote(word)))
            }
            None => self.fail("the run does not say that it finished"),
        }
    }
}

/// As written, and empty where there is none.
pub fn type_of(event: &Value) -> &str {
    text_of(&event["type"])
}

pub fn text_of(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

/// The words of an event that reports an error.
pub fn error_in(event: &Value) -> String {
    let places: [&[&str]; 4] =
        [&["error", "data", "message"], &["error"], &["message"], &["data", "message"]];
    for place in places {
        if let Some(reason) = failure::error_message(value::dig(event, place)) {
            return reason;
        }
    }
    "the stream reports an error".to_owned()
}
