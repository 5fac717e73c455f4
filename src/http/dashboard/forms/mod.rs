//! The forms that change something, each with the handler that it is posted to.
//!
//! A post that succeeds leads back to its page. One that the visitor can correct shows that page
//! again, with the cause and with what they had entered.

pub mod finding;
pub mod round;
pub mod rules;
pub mod settings;
pub mod several;

use axum::response::{IntoResponse, Redirect, Response};

use super::visit::Visit;
use crate::http::etag;
use crate::service::Conditions;

/// A decision is refused if what the page showed has changed since.
fn conditions(etag: Option<&str>) -> Conditions {
    Conditions { expected: etag.map(etag::parse_list).unwrap_or_default(), idempotency_key: None }
}

pub fn see(visit: &Visit, path: &str) -> Response {
    Redirect::to(&visit.link(path, &[])).into_response()
}
