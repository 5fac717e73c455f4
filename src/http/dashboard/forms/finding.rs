//! The forms on a finding's page.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use uuid::Uuid;

use super::{check_unchanged, conditions, see, shown_at_field};
use crate::error::{Error, Result};
use crate::http::body::Form;
use crate::http::dashboard::links;
use crate::http::dashboard::pages::finding as page;
use crate::http::dashboard::parts::format;
use crate::http::dashboard::parts::menu::{self, Choice};
use crate::http::dashboard::visit::Visit;
use crate::http::etag;
use crate::http::extract::IdPath;
use crate::model::{Dismissal, Severity, Status, Word};
use crate::service::{FindingInReview, FindingPatch, Merge, Operation, Split, VersionedFinding};
use crate::view::{FindingView, OccurrenceView};

const MAX_CANDIDATE_CHARS: usize = 140;

/// The fields of all these forms. Each sends some.
#[derive(Default, Deserialize)]
pub struct Input {
    status: Option<Status>,
    severity: Option<Severity>,
    reason: Option<String>,
    comment: Option<String>,
    remember: Option<bool>,
    /// The finding to merge this one into.
    into: Option<Uuid>,
    keep_status: Option<bool>,
    shown_at: Option<String>,
    /// The occurrence to split off.
    split: Option<Uuid>,
    /// The version of the finding that the page showed.
    etag: Option<String>,
}

pub fn card(visit: &Visit, found: &FindingInReview, input: &Input) -> Markup {
    html! {
        section.card {
            h2 { "Triage" }
            (form(visit, found, "triage", decision_fields(visit, &found.detail.finding, input)))
            @if visit.may(Operation::ChangeSeverity) {
                (form(visit, found, "triage", severity_fields(&found.detail.finding, input)))
            }
            @if visit.may(Operation::MergeFinding) && !found.merge_candidates.is_empty() {
                (form(visit, found, "regroup", merge_fields(visit, found, input)))
            }
        }
    }
}

pub fn split_form(visit: &Visit, found: &FindingInReview, occurrence: &OccurrenceView) -> Markup {
    let button = html! { button.quiet name="split" value=(occurrence.id) { "Split off as another problem" } };
    form(visit, found, "regroup", button)
}

fn form(visit: &Visit, found: &FindingInReview, action: &str, fields: Markup) -> Markup {
    let path = format!("{}/{action}", links::finding(found.detail.finding.id));
    html! {
        form.stack method="post" action=(visit.link(&path, &[])) {
            (fields)
            input type="hidden" name="etag" value=(etag::format(&found.version));
        }
    }
}

/// The reason for a dismissal, and whether to remember it.
pub fn dismissal_fields(reason: Option<&str>, remember: Option<bool>) -> Markup {
    let choices = [
        Choice::new("", "as the project is set"),
        Choice::new("true", "remember it"),
        Choice::new("false", "ask again"),
    ];
    html! {
        (menu::select("Dismiss as", "reason", reason, &menu::words::<Dismissal>()))
        (menu::select("In later reviews", "remember", remember.map(|it| it.to_string()).as_deref(), &choices))
    }
}

fn decision_fields(visit: &Visit, finding: &FindingView, input: &Input) -> Markup {
    let reason = input.reason.as_deref().or(finding.reason.map(Word::as_str));
    html! {
        label { "Comment" textarea name="comment" rows="3" { (input.comment.as_deref().unwrap_or_default()) } }
        div.filters {
            @if visit.may(Operation::TriageFinding) {
                (dismissal_fields(reason, input.remember))
                button.primary name="status" value="dismissed" { "Dismiss" }
                @if finding.status != Status::Fixed { button name="status" value="fixed" { "Mark fixed" } }
                @if finding.status != Status::Open { button name="status" value="open" { "Reopen" } }
            }
            button { "Comment only" }
        }
    }
}

fn severity_fields(finding: &FindingView, input: &Input) -> Markup {
    let chosen = input.severity.unwrap_or(finding.severity);
    html! {
        div.filters {
            (menu::select("Severity", "severity", Some(chosen.as_str()), &menu::words::<Severity>()))
            button { "Change severity" }
        }
    }
}

fn merge_fields(visit: &Visit, found: &FindingInReview, input: &Input) -> Markup {
    let is_near_miss = |other: &FindingView| found.near_misses.iter().any(|it| it.id == other.id);
    let others = found.merge_candidates.iter().filter(|other| !is_near_miss(other));
    html! {
        label {
            "The same problem as"
            select name="into" required {
                option value="" { "choose a finding" }
                @for other in found.near_misses.iter().chain(others) {
                    option value=(other.id) selected[input.into == Some(other.id)] { (candidate(other)) }
                }
            }
        }
        div.filters {
            (menu::checkbox("If that is dismissed, keep it so", "keep_status", input.keep_status == Some(true)))
            (shown_at_field(visit))
            button { "Merge" }
        }
    }
}

/// Duplicates have the same title, so what tells them apart comes first.
fn candidate(finding: &FindingView) -> String {
    let FindingView { status, severity, agents, title, .. } = finding;
    let place = if finding.file.is_empty() { "no file".to_owned() } else { finding.place() };
    let title = format::excerpt(title, MAX_CANDIDATE_CHARS);
    format!("{place} · {} · {status} · {severity} · {title}", agents.join(", "))
}

pub async fn decide(
    visit: Visit,
    IdPath { id }: IdPath,
    Form(input): Form<Input>,
) -> Result<Response> {
    let Input { status, severity, .. } = input;
    let is_dismissal = status == Some(Status::Dismissed);
    let is_decision = status.is_some() || severity.is_some();
    if !is_decision && input.comment.as_deref().is_none_or(|comment| comment.trim().is_empty()) {
        return finish(visit, id, &input, Err(Error::invalid("", "the comment is blank"))).await;
    }
    let patch = FindingPatch {
        status,
        severity,
        // These two menus are sent with every button, and belong only to a dismissal.
        reason: if is_dismissal { input.reason.clone() } else { None },
        remember: if is_dismissal { input.remember } else { None },
        comment: input.comment.clone(),
        ..FindingPatch::default()
    };
    // A comment decides nothing, so it is not lost because the finding has changed.
    let conditions = conditions(if is_decision { input.etag.as_deref() } else { None });
    let outcome = visit.service.update_finding(&visit.caller, id, conditions, patch).await;
    finish(visit, id, &input, outcome).await
}

pub async fn regroup(
    visit: Visit,
    IdPath { id }: IdPath,
    Form(input): Form<Input>,
) -> Result<Response> {
    let conditions = conditions(input.etag.as_deref());
    let outcome = if let Some(into) = input.into {
        let merge = Merge { into, keep_status: input.keep_status == Some(true), reason: None };
        match check_unchanged(&visit, into, input.shown_at.as_deref()).await {
            Ok(()) => visit.service.merge_finding(&visit.caller, id, conditions, merge).await,
            Err(error) => Err(error),
        }
    } else if let Some(occurrence) = input.split {
        let split = Split { occurrences: vec![occurrence], reason: None };
        visit.service.split_finding(&visit.caller, id, conditions, split).await
    } else {
        Err(Error::invalid("", "choose a finding to merge into"))
    };
    finish(visit, id, &input, outcome).await
}

async fn finish(
    mut visit: Visit,
    id: Uuid,
    input: &Input,
    outcome: Result<VersionedFinding>,
) -> Result<Response> {
    if let Some(after) = visit.unless_refused(outcome)? {
        return Ok(see(&visit, &links::finding(after.detail.finding.id)));
    }
    visit.go_back_to(&links::finding(id))?;
    page::render(visit, id, input).await
}
