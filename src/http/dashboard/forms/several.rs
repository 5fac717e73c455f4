//! Dismisses several findings of a list at once.

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use super::finding::dismissal_fields;
use super::{check_unchanged, shown_at_field, stale};
use crate::audit::sha256;
use crate::error::{Error, Result};
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::pages::session::own_page;
use crate::http::dashboard::parts::lists::{self, FindingRow};
use crate::http::dashboard::parts::menu;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::payload::Payload;
use crate::http::query;
use crate::model::Status;
use crate::service::{AsOf, Conditions, ExpectedVersion, FindingPatch, VersionedFinding};
use crate::view::FindingView;

/// No list shows more.
const MAX_CHOSEN: usize = 500;
const STATE_DIGITS: usize = 12;

#[derive(Default, Deserialize)]
struct Input {
    reason: Option<String>,
    remember: Option<bool>,
    comment: Option<String>,
    /// The page that has the list.
    back: Option<String>,
    shown_at: Option<String>,
}

/// Stands for what a row shows. The time alone would miss a write that was under way then.
fn as_shown(finding: &FindingView) -> String {
    let FindingView { id, status, severity, agents, title, .. } = finding;
    let state = sha256(format!("{status} {severity} {agents:?} {title}").as_bytes());
    format!("{id}.{}", &state[..STATE_DIGITS])
}

pub fn checkbox(finding: &FindingView, is_chosen: bool) -> Markup {
    let label = format!("Choose: {}", lists::title(&finding.title));
    html! { input type="checkbox" name="finding" value=(as_shown(finding)) checked[is_chosen] aria-label=(label); }
}

/// Puts the form around a list whose rows have boxes.
pub fn form(visit: &Visit, project: &str, list: Markup) -> Markup {
    let input = Input { back: Some(visit.uri.to_string()), ..Input::default() };
    filled_form(visit, project, list, &input)
}

fn filled_form(visit: &Visit, project: &str, list: Markup, input: &Input) -> Markup {
    let path = Section::FINDINGS.path(Some(project)) + "/dismiss";
    html! {
        form method="post" action=(visit.link(&path, &[])) {
            (list)
            div.filters.below {
                (menu::text_input("Comment", "comment", input.comment.as_deref()))
                (dismissal_fields(input.reason.as_deref(), input.remember))
                input type="hidden" name="back" value=[&input.back];
                (shown_at_field(visit))
                button { "Dismiss the chosen" }
            }
        }
    }
}

pub async fn dismiss(
    mut visit: Visit,
    ProjectPath { project }: ProjectPath,
    payload: Payload,
) -> Result<Response> {
    let body = String::from_utf8_lossy(&payload.bytes);
    let (input, chosen): (Input, _) = query::parse_with_list(&body, "finding")?;
    if chosen.len() > MAX_CHOSEN {
        return Err(Error::TooLarge(format!("choose at most {MAX_CHOSEN} findings")));
    }
    let mut findings = Vec::new();
    for shown in &chosen {
        let id = shown.split('.').next().and_then(|id| id.parse().ok());
        let id = id.ok_or_else(|| Error::BadRequest("finding: this is no id".into()))?;
        findings.push(visit.service.finding(&visit.caller, id, &AsOf::default()).await?);
    }
    let outcome = dismiss_all(&visit, &input, &chosen, &findings).await;
    let back = own_page(input.back.as_deref());
    if visit.unless_refused(outcome)?.is_some() {
        return Ok(Redirect::to(back).into_response());
    }
    let list = html! {
        ul.rows {
            @for found in &findings {
                (FindingRow { names_review: true, is_chosen: Some(true), ..FindingRow::of(&found.detail.finding) }.render(&visit))
            }
        }
    };
    let content = html! {
        h1 { "Dismiss findings" }
        p { a href=(back) { "Back to the list" } }
        @if !findings.is_empty() { section.card { (filled_form(&visit, &project, list, &input)) } }
    };
    Ok(visit.page("Dismiss findings", Some(&project), Section::FINDINGS, content))
}

/// All are looked at first, so that one that has changed leaves the others as they are too.
async fn dismiss_all(
    visit: &Visit,
    input: &Input,
    chosen: &[String],
    findings: &[VersionedFinding],
) -> Result<()> {
    if chosen.is_empty() {
        return Err(Error::invalid("", "tick the findings to dismiss"));
    }
    for (shown, found) in chosen.iter().zip(findings) {
        if *shown != as_shown(&found.detail.finding) {
            return Err(stale(&found.detail.finding));
        }
        check_unchanged(visit, found.detail.finding.id, input.shown_at.as_deref()).await?;
    }
    for VersionedFinding { detail, version } in findings {
        let patch = FindingPatch {
            status: Some(Status::Dismissed),
            reason: input.reason.clone(),
            remember: input.remember,
            comment: input.comment.clone(),
            ..FindingPatch::default()
        };
        let expected = ExpectedVersion::OneOf(vec![version.to_string()]);
        let conditions = Conditions { expected, idempotency_key: None };
        visit.service.update_finding(&visit.caller, detail.finding.id, conditions, patch).await?;
    }
    Ok(())
}
