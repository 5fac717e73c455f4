//! A round's version as text: an entity tag such as `"2-17"`, with its quotes.

use axum::http::{HeaderMap, header};

use crate::service::{ExpectedVersion, RoundVersion};

pub fn format(version: RoundVersion) -> String {
    format!("\"{}-{}\"", version.number, version.review_version)
}

/// Gives `None` for anything that [`format`] would not have written.
fn parse(tag: &str) -> Option<RoundVersion> {
    let (number, review_version) = tag.trim_matches('"').split_once('-')?;
    let version =
        RoundVersion { number: number.parse().ok()?, review_version: review_version.parse().ok()? };
    if format(version) == tag { Some(version) } else { None }
}

/// The versions that a request's `If-Match` allows.
pub fn if_match(headers: &HeaderMap) -> ExpectedVersion {
    let Some(value) = headers.get(header::IF_MATCH) else { return ExpectedVersion::Any };
    parse_list(&String::from_utf8_lossy(value.as_bytes()))
}

/// The versions that a list of tags allows. A tag that is not ours allows none.
pub fn parse_list(tags: &str) -> ExpectedVersion {
    let mut versions = Vec::new();
    for tag in tags.split(',') {
        // A proxy that compresses replies marks their tags as weak.
        let tag = tag.trim().trim_start_matches("W/");
        if tag == "*" {
            return ExpectedVersion::Any;
        }
        if let Some(version) = parse(tag) {
            versions.push(version);
        }
    }
    ExpectedVersion::OneOf(versions)
}
