//! The dashboard's own addresses.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub fn project(name: &str) -> String {
    format!("/projects/{}", utf8_percent_encode(name, IN_SEGMENT))
}

pub fn review(project_name: &str, name: &str) -> String {
    format!("{}/reviews/{}", project(project_name), utf8_percent_encode(name, IN_SEGMENT))
}

pub fn finding(id: uuid::Uuid) -> String {
    format!("/findings/{id}")
}

pub fn findings(project_name: &str, filters: &[(&str, &str)]) -> String {
    with(&format!("{}/findings", project(project_name)), None, filters)
}

/// A path with the present query, some parameters set, and no cursor from before.
pub fn with(path: &str, query: Option<&str>, set: &[(&str, &str)]) -> String {
    let kept = form_urlencoded::parse(query.unwrap_or_default().as_bytes());
    let kept = kept.filter(|(name, value)| {
        !value.is_empty() && name != "cursor" && set.iter().all(|(own, _)| own != name)
    });
    format!(
        "{path}?{}",
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(kept)
            .extend_pairs(set)
            .finish()
    )
}
