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
use chrono::SecondsFormat;
use maud::{Markup, html};
use uuid::Uuid;

use super::parts::lists;
use super::visit::Visit;
use crate::error::{Error, Result};
use crate::http::etag;
use crate::service::{AsOf, Conditions};
use crate::view::FindingView;

/// A decision is refused if what the page showed has changed since.
fn conditions(etag: Option<&str>) -> Conditions {
    Conditions { expected: etag.map(etag::parse_list).unwrap_or_default(), idempotency_key: None }
}

/// For a form about findings that the page only lists, and whose versions it does not know.
fn shown_at_field(visit: &Visit) -> Markup {
    let time = visit.began_at.to_rfc3339_opts(SecondsFormat::Micros, true);
    html! { input type="hidden" name="shown_at" value=(time); }
}

async fn check_unchanged(visit: &Visit, id: Uuid, shown_at: Option<&str>) -> Result<()> {
    let Some(shown_at) = shown_at else { return Ok(()) };
    let now = visit.service.finding(&visit.caller, id, &AsOf::default()).await?;
    match visit.service.finding(&visit.caller, id, &AsOf { as_of: Some(shown_at.into()) }).await {
        Ok(then) if then.version == now.version => Ok(()),
        Ok(_) | Err(Error::NotFound(_)) => Err(stale(&now.detail.finding)),
        Err(error) => Err(error),
    }
}

fn stale(finding: &FindingView) -> Error {
    let title = lists::title(&finding.title);
    Error::Stale(format!("“{title}” has changed since the page was shown; look at it again"))
}

pub fn see(visit: &Visit, path: &str) -> Response {
    Redirect::to(&visit.link(path, &[])).into_response()
}
