//! The forms on a review's page: to override a verdict or lift that, and to retract a result.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use uuid::Uuid;

use super::{conditions, see};
use crate::error::{Error, Result};
use crate::http::body::Form;
use crate::http::dashboard::links;
use crate::http::dashboard::pages::review as page;
use crate::http::dashboard::parts::menu;
use crate::http::dashboard::visit::Visit;
use crate::http::etag;
use crate::http::extract::{IdPath, RoundPath};
use crate::model::{ReviewKey, Verdict, Word};
use crate::service::{AsOf, NewOverride, NewRetraction, RoundVersion};

#[derive(Default, Deserialize)]
pub struct Input {
    /// Without one, the override is lifted.
    verdict: Option<Verdict>,
    #[serde(default)]
    reason: String,
    /// The version of the round that the page showed.
    etag: Option<String>,
    /// The version of the review, for a retraction.
    review_version: Option<usize>,
    /// The result to retract.
    #[serde(skip)]
    result: Option<Uuid>,
}

pub fn override_forms(
    visit: &Visit,
    key: &ReviewKey,
    version: RoundVersion,
    is_overridden: bool,
    input: &Input,
) -> Markup {
    let path = links::round(&key.project, &key.review, version.number) + "/override";
    let action = visit.link(&path, &[]);
    let version = html! { input type="hidden" name="etag" value=(etag::format(version)); };
    html! {
        @if is_overridden {
            form method="post" action=(action) { (version) button.quiet { "Lift the override" } }
        }
        details open[input.verdict.is_some()] {
            summary { "Override this verdict" }
            form.filters method="post" action=(action) {
                (menu::select("Verdict", "verdict", input.verdict.map(Word::as_str), &menu::words::<Verdict>()))
                (reason_field(input.verdict.map(|_| input.reason.as_str())))
                (version)
                button { "Override" }
            }
        }
    }
}

pub fn retraction_form(
    visit: &Visit,
    key: &ReviewKey,
    version: RoundVersion,
    result: Uuid,
    input: &Input,
) -> Markup {
    let path = format!("{}/results/{result}/retract", links::review(&key.project, &key.review));
    let reason = (input.result == Some(result)).then_some(input.reason.as_str());
    html! {
        details open[reason.is_some()] {
            summary { "Retract this result" }
            form.filters method="post" action=(visit.link(&path, &[])) {
                (reason_field(reason))
                input type="hidden" name="review_version" value=(version.review_version);
                button { "Retract" }
            }
        }
    }
}

fn reason_field(value: Option<&str>) -> Markup {
    html! { label.grow { "Reason" input name="reason" value=[value] required; } }
}

pub async fn override_verdict(
    visit: Visit,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    Form(input): Form<Input>,
) -> Result<Response> {
    // An override is never made blind, so a post with no version matches none.
    let conditions = conditions(Some(input.etag.as_deref().unwrap_or("\"none\"")));
    let outcome = match input.verdict {
        Some(verdict) => {
            let new = NewOverride { verdict, reason: input.reason.clone() };
            visit.service.override_verdict(&visit.caller, &key, number, conditions, new).await
        }
        None => visit.service.lift_override(&visit.caller, &key, number, conditions).await,
    };
    finish(visit, &key, number, &input, outcome.map(drop)).await
}

pub async fn retract(
    visit: Visit,
    key: ReviewKey,
    IdPath { id }: IdPath,
    Form(input): Form<Input>,
) -> Result<Response> {
    let now = visit.service.review_timeline(&visit.caller, &key, None, &AsOf::default()).await?;
    let is_listed = now.rounds.iter().flat_map(|round| &round.results).any(|it| it.id == id);
    let version = now.shown.map(|shown| shown.version.review_version);
    let outcome = if is_listed && version == input.review_version {
        let new = NewRetraction { reason: input.reason.clone() };
        visit.service.retract_result(&visit.caller, id, new).await
    } else {
        Err(Error::Stale(
            "the review has changed since the page was shown; look at it again".into(),
        ))
    };
    finish(visit, &key, None, &Input { result: Some(id), ..input }, outcome.map(drop)).await
}

async fn finish(
    mut visit: Visit,
    key: &ReviewKey,
    round: Option<u32>,
    input: &Input,
    outcome: Result<()>,
) -> Result<Response> {
    let path = links::review(&key.project, &key.review);
    if visit.unless_refused(outcome)?.is_some() {
        return Ok(see(&visit, &path));
    }
    visit.go_back_to(&path)?;
    page::render(visit, key, round, input).await
}
