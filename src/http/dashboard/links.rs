//! The dashboard's own addresses.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use uuid::Uuid;

/// A name may hold a slash, as `acme/shop` does, and must still be one segment of the path.
const ESCAPED_IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub fn project(name: &str) -> String {
    format!("/projects/{}", utf8_percent_encode(name, ESCAPED_IN_SEGMENT))
}

pub fn review(project_name: &str, name: &str) -> String {
    format!("{}/reviews/{}", project(project_name), utf8_percent_encode(name, ESCAPED_IN_SEGMENT))
}

pub fn round(project_name: &str, review_name: &str, number: u32) -> String {
    format!("{}/rounds/{number}", review(project_name, review_name))
}

pub fn finding(id: Uuid) -> String {
    format!("/findings/{id}")
}

/// A path with the parameters of `query`, after `changes` have been made to them. An empty value
/// takes a parameter away.
///
/// The cursors in `query` are dropped, as they belong to the list as it was before the changes.
pub fn with_parameters(path: &str, query: Option<&str>, changes: &[(&str, &str)]) -> String {
    let mut parameters = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
        let is_changed = changes.iter().any(|(changed, _)| *changed == name);
        if !value.is_empty() && name != "cursor" && name != "earlier" && !is_changed {
            parameters.append_pair(&name, &value);
        }
    }
    parameters.extend_pairs(changes.iter().filter(|(_, value)| !value.is_empty()));
    match parameters.finish().as_str() {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}
