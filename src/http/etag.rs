//! Versions as entity tags, such as `"2-17"` with its quotes, and the headers that make a request
//! conditional.

use std::convert::Infallible;
use std::fmt::Display;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderName, header};

use super::App;
use crate::service::{Conditions, ExpectedVersion};

pub const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

pub fn format(version: impl Display) -> String {
    format!("\"{version}\"")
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
        if let Some(version) = tag.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            versions.push(version.to_owned());
        }
    }
    ExpectedVersion::OneOf(versions)
}

impl FromRequestParts<App> for Conditions {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Infallible> {
        let text_of = |name: HeaderName| {
            let value = parts.headers.get(name)?;
            Some(String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        Ok(Self {
            expected: text_of(header::IF_MATCH).map(|tags| parse_list(&tags)).unwrap_or_default(),
            idempotency_key: text_of(IDEMPOTENCY_KEY),
        })
    }
}
