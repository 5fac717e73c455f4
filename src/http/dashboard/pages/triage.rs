//! The forms with which a person triages, each followed by the handler that it is posted to.

use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::http::body::Form;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::menu;
use crate::http::dashboard::visit::Visit;
use crate::http::etag;
use crate::http::extract::{IdPath, RoundPath};
use crate::model::{Dismissal, ReviewKey, Severity, Status, Verdict, Word};
use crate::service::{
    Conditions, FindingPatch, FindingVersion, Merge, MergeCandidate, NewOverride, RoundVersion,
    Split,
};
use crate::text::cut;
use crate::view::{FindingView, OccurrenceView};

const MAX_CANDIDATE_CHARS: usize = 80;

#[derive(Deserialize)]
pub struct DecisionForm {
    status: Option<Status>,
    severity: Option<Severity>,
    reason: Option<String>,
    comment: Option<String>,
    remember: Option<bool>,
    /// The version of the finding that the page showed.
    etag: Option<String>,
}

/// One of the two fields is set, by the merge form or by the split form.
#[derive(Deserialize)]
pub struct RegroupForm {
    /// The finding to merge this one into.
    into: Option<Uuid>,
    /// The occurrence to split off.
    split: Option<Uuid>,
}

#[derive(Deserialize)]
pub struct OverrideForm {
    verdict: Verdict,
    #[serde(default)]
    reason: String,
    /// The version of the round that the page showed.
    etag: String,
}

/// A decision is refused if what the page showed has changed since.
fn conditions(etag: Option<&str>) -> Conditions {
    Conditions { expected: etag.map(etag::parse_list).unwrap_or_default(), idempotency_key: None }
}

pub fn finding_forms(
    finding: &FindingView,
    version: &FindingVersion,
    merge_candidates: &[MergeCandidate],
) -> Markup {
    html! {
        section.card {
            h2 { "Triage" }
            (decision_form(finding, version))
            (severity_form(finding, version))
            @if !merge_candidates.is_empty() { (merge_form(finding, merge_candidates)) }
        }
    }
}

fn decision_form(finding: &FindingView, version: &FindingVersion) -> Markup {
    let reason = finding.reason.map(Word::as_str);
    html! {
        form.stack method="post" action={ (links::finding(finding.id)) "/triage" } {
            label { "Comment" textarea name="comment" rows="3" {} }
            input type="hidden" name="etag" value=(etag::format(version));
            div.filters {
                (menu::select("Dismiss as", "reason", reason, &menu::words::<Dismissal>()))
                label {
                    "In later reviews"
                    select name="remember" {
                        option value="" { "as the project is set" }
                        option value="true" { "remember it" }
                        option value="false" { "ask again" }
                    }
                }
                button.primary name="status" value="dismissed" { "Dismiss" }
                @if finding.status != Status::Fixed {
                    button name="status" value="fixed" { "Mark fixed" }
                }
                @if finding.status != Status::Open {
                    button name="status" value="open" { "Reopen" }
                }
                button { "Comment only" }
            }
        }
    }
}

fn severity_form(finding: &FindingView, version: &FindingVersion) -> Markup {
    let current = Some(finding.severity.as_str());
    html! {
        form.filters method="post" action={ (links::finding(finding.id)) "/triage" } {
            (menu::select("Severity", "severity", current, &menu::words::<Severity>()))
            input type="hidden" name="etag" value=(etag::format(version));
            button { "Change severity" }
        }
    }
}

pub async fn decide(
    visit: Visit,
    IdPath { id }: IdPath,
    Form(form): Form<DecisionForm>,
) -> Result<Redirect> {
    let DecisionForm { status, severity, reason, comment, remember, etag } = form;
    // The menu of reasons is sent with every button, and belongs only to a dismissal.
    let reason = reason.filter(|_| status == Some(Status::Dismissed));
    let remember = remember.filter(|_| status == Some(Status::Dismissed));
    // A comment decides nothing, so it is not lost because the finding has changed.
    let etag = etag.filter(|_| status.is_some() || severity.is_some());
    let conditions = conditions(etag.as_deref());
    let patch =
        FindingPatch { status, severity, reason, comment, remember, ..FindingPatch::default() };
    let after = visit.service.update_finding(&visit.caller, id, conditions, patch).await?;
    Ok(Redirect::to(&links::finding(after.detail.finding.id)))
}

fn merge_form(finding: &FindingView, candidates: &[MergeCandidate]) -> Markup {
    html! {
        form.filters method="post" action={ (links::finding(finding.id)) "/regroup" } {
            label.grow {
                "The same problem as"
                select name="into" required {
                    option value="" { "choose a finding" }
                    @for other in candidates {
                        option value=(other.id) { (cut(&other.title, MAX_CANDIDATE_CHARS, "…")) }
                    }
                }
            }
            button { "Merge" }
        }
    }
}

pub fn split_form(occurrence: &OccurrenceView) -> Markup {
    html! {
        form method="post" action={ (links::finding(occurrence.finding_id)) "/regroup" } {
            button.quiet name="split" value=(occurrence.id) { "Split off as another problem" }
        }
    }
}

pub async fn regroup(
    visit: Visit,
    IdPath { id }: IdPath,
    Form(form): Form<RegroupForm>,
) -> Result<Redirect> {
    let after = if let Some(into) = form.into {
        let merge = Merge { into, keep_status: false, reason: None };
        visit.service.merge_finding(&visit.caller, id, Conditions::default(), merge).await?
    } else if let Some(occurrence) = form.split {
        let split = Split { occurrences: vec![occurrence], reason: None };
        visit.service.split_finding(&visit.caller, id, Conditions::default(), split).await?
    } else {
        return Err(Error::invalid("", "choose a finding to merge into"));
    };
    Ok(Redirect::to(&links::finding(after.detail.finding.id)))
}

pub fn override_form(key: &ReviewKey, version: RoundVersion) -> Markup {
    let round_link = links::round(&key.project, &key.review, version.number);
    html! {
        details {
            summary { "Override this verdict" }
            form.filters method="post" action={ (round_link) "/override" } {
                (menu::select("Verdict", "verdict", None, &menu::words::<Verdict>()))
                label.grow { "Reason" input name="reason" required; }
                input type="hidden" name="etag" value=(etag::format(version));
                button { "Override" }
            }
        }
    }
}

pub async fn override_verdict(
    visit: Visit,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    Form(form): Form<OverrideForm>,
) -> Result<Redirect> {
    let conditions = conditions(Some(&form.etag));
    let new = NewOverride { verdict: form.verdict, reason: form.reason };
    visit.service.override_verdict(&visit.caller, &key, number, conditions, new).await?;
    Ok(Redirect::to(&links::review(&key.project, &key.review)))
}
