//! The server's replies, and ways to pick values out of their JSON.

use reqwest::header::HeaderMap;
use serde_json::Value;

/// An HTTP response, with its whole body as text.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    /// Checks the status, and that the body has the words.
    #[track_caller]
    pub fn expect(self, status: u16, words: &str) -> Self {
        let has_words = self.text.contains(words);
        assert!(self.status == status && has_words, "wanted {status} {words}: {self:#?}");
        self
    }

    /// Checks the status, and parses the body.
    #[track_caller]
    pub fn json(self, status: u16) -> Value {
        let reply = self.expect(status, "");
        serde_json::from_str(&reply.text).unwrap()
    }

    /// The value of a header, which is empty if the reply has no such header.
    pub fn header(&self, name: &str) -> &str {
        match self.headers.get(name) {
            Some(value) => value.to_str().unwrap(),
            None => "",
        }
    }
}

/// A string without its quotes, or any other value as JSON.
#[track_caller]
pub fn text(value: &Value) -> String {
    match value {
        Value::String(string) => string.clone(),
        other => other.to_string(),
    }
}

/// The items of a value that must be an array.
#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    let Value::Array(items) = list else {
        panic!("no list: {list}");
    };
    items
}

/// The [`text`] of the named fields, joined by spaces. `fields` is separated by spaces too, and
/// each is a JSON pointer without its first slash, as in `"verdict reasons/0/code"`.
#[track_caller]
pub fn row(item: &Value, fields: &str) -> String {
    let mut cells = Vec::new();
    for name in fields.split(' ') {
        let Some(value) = item.pointer(&format!("/{name}")) else {
            panic!("no {name} in {item:#}");
        };
        cells.push(text(value));
    }
    cells.join(" ")
}

/// The [`row`] of each item of an array.
#[track_caller]
pub fn rows(list: &Value, fields: &str) -> Vec<String> {
    items(list).iter().map(|item| row(item, fields)).collect()
}

/// From the answer to a posted result, the id of each entry's finding, in the order of the entries.
#[track_caller]
pub fn finding_ids(answer: &Value) -> Vec<String> {
    rows(&answer["result"]["occurrences"], "finding_id")
}
