//! A review's audit trail: what each event decided.

use std::collections::BTreeMap;

use axum::response::Response;
use maud::{Markup, html};
use serde_json::Value;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::review_heading::{self, ReviewPage};
use crate::http::dashboard::parts::{badge, format, lists, pager};
use crate::http::dashboard::visit::Visit;
use crate::http::query::Query;
use crate::model::{EventType, ReviewKey, Verdict, Word, time};
use crate::service::{AsOf, EventQuery, Paging};
use crate::text::{count, prefix};
use crate::view::EventView;

const HASH_DIGITS_SHOWN: usize = 12;
const MAX_FINDINGS_SHOWN: usize = 12;
const MAX_TEXT_CHARS: usize = 2_000;

struct Trail<'a> {
    visit: &'a Visit,
    review_path: String,
    titles: BTreeMap<Uuid, String>,
}

pub async fn show(
    mut visit: Visit,
    key: ReviewKey,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    if visit.parameter("as_of").is_some() {
        let why = "the trail is always shown whole; each event links to the review as it stood";
        visit.unless_refused::<()>(Err(Error::BadRequest(why.into())))?;
        visit.go_back_to(&(links::review(&key.project, &key.review) + "/audit"))?;
    }
    let review = visit.service.review(&visit.caller, &key, &AsOf::default()).await?;
    let query = EventQuery {
        project: Some(key.project.clone()),
        review: Some(key.review.clone()),
        ..EventQuery::default()
    };
    let events = visit.service.list_events(&visit.caller, &query, &paging).await?;
    let trail = Trail {
        visit: &visit,
        review_path: links::review(&key.project, &key.review),
        titles: visit.service.finding_titles(&visit.caller, &key).await?,
    };
    let content = html! {
        (review_heading::render(&visit, &review, ReviewPage::AuditTrail))
        section.card {
            h2 { "Audit trail" }
            p.muted.small {
                @if let (Some(first), Some(last)) = (events.items.first(), events.items.last()) {
                    "Events " (first.seq + 1) " to " (last.seq + 1) ", by the server's clock. "
                }
                "Each hash covers the event before it; " code { "reviewdb verify" } " checks them."
            }
            ol.rows {
                @for event in &events.items { (trail.event_row(event)) }
            }
        }
        (pager::render(&visit, events.next_cursor.as_deref()))
    };
    Ok(visit.page("Audit trail", Some(&key.project), Section::REVIEWS, content))
}

impl Trail<'_> {
    fn event_row(&self, event: &EventView) -> Markup {
        let as_of = time::rfc3339(event.received_at);
        let verdict = event.changes["verdict"].as_str().and_then(|it| Verdict::parse(it).ok());
        html! {
            li.event {
                div {
                    strong { (event.actor) " " (describe_event(event)) }
                    @if let Some(round) = event.round { ", in round " (round) }
                    @if let Some(words) = event.comment.as_ref().or(event.reason.as_ref()) {
                        blockquote { (format::excerpt(words, MAX_TEXT_CHARS)) }
                    }
                    ul.decisions { (details(event)) (self.finding_changes(event)) (round_changes(event)) }
                    div.facts {
                        (self.visit.time(event.received_at))
                        a href=(self.visit.link(&self.review_path, &[("as_of", &as_of)])) { "The review after this" }
                        @if let (Some(id), Some(agent)) = (event.result, &event.agent) {
                            a href={ "/api/v1/results/" (id) "/raw" } { (agent) "'s raw output" }
                        }
                        code title=(event.hash) { (prefix(&event.hash, HASH_DIGITS_SHOWN)) }
                    }
                }
                @if let Some(verdict) = verdict { (badge::verdict(verdict)) }
            }
        }
    }

    /// The findings that a person acted on, and those whose status or severity changed.
    fn finding_changes(&self, event: &EventView) -> Markup {
        let mut told: Vec<(Uuid, Option<String>)> =
            event.findings.iter().map(|&id| (id, None)).collect();
        for change in event.changes["findings"].as_array().into_iter().flatten() {
            let id = change["id"].as_str().and_then(|id| id.parse().ok());
            let (Some(id), Some(what)) = (id, describe_change(change)) else { continue };
            told.retain(|&(other, _)| other != id);
            told.push((id, Some(what)));
        }
        html! {
            @for (id, what) in told.iter().take(MAX_FINDINGS_SHOWN) {
                li {
                    a href=(self.visit.link(&links::finding(*id), &[])) {
                        (lists::title(self.titles.get(id).map_or("", String::as_str)))
                    }
                    @if let Some(what) = what { ": " (what) }
                }
            }
            @if told.len() > MAX_FINDINGS_SHOWN { li { (count(told.len() - MAX_FINDINGS_SHOWN, "more finding")) } }
        }
    }
}

fn describe_event(event: &EventView) -> String {
    let agent = event.agent.as_deref().unwrap_or("an agent");
    let reason = format::spaced(event.reason.as_deref().unwrap_or_default());
    match event.kind {
        EventType::ResultSubmitted => format!("posted {agent}'s result"),
        EventType::VerboseStored => format!("added {agent}'s reasoning"),
        EventType::ResultRetracted => format!("retracted {agent}'s result"),
        EventType::RoundDeclared => "declared the round".into(),
        EventType::DiffStored => "stored the diff".into(),
        EventType::RoundOverridden => "overrode the verdict".into(),
        EventType::OverrideLifted => "lifted the override".into(),
        EventType::ReviewUpdated => match event.changes["state"].as_str() {
            Some(state) => format!("marked the review as {state}"),
            None => "described the review".into(),
        },
        EventType::FindingDismissed => format!("dismissed a finding as {reason}"),
        EventType::FindingFixed => "marked a finding as fixed".into(),
        EventType::FindingReopened => "reopened a finding".into(),
        EventType::FindingCommented => "commented".into(),
        EventType::SeverityChanged => "changed a severity".into(),
        EventType::FindingMerged => "merged two findings".into(),
        EventType::FindingSplit => "split a finding".into(),
        EventType::MemoryForgotten => "had a dismissal forgotten".into(),
        EventType::TextRedacted => "redacted a text".into(),
        // These are in no review's chain.
        other => format::spaced(other.as_str()),
    }
}

/// `None` where the finding was only reported again. An event of 0.1.0 does not say how the finding
/// stood before, so there each one is told as it stood afterwards.
fn describe_change(change: &Value) -> Option<String> {
    let word = |name: &str| change[name].as_str();
    let status = word("status")?;
    let severity = word("severity")?;
    if change["steps"][0].is_null() {
        return word("previous_status").map(|_| "no longer listed".into());
    }
    let Some(previous) = word("previous_status") else {
        return Some(format!("{status}, {severity}"));
    };
    let mut parts = Vec::new();
    parts.extend((previous != status).then(|| format!("from {previous} to {status}")));
    parts
        .extend(word("previous_severity").map(|previous| format!("from {previous} to {severity}")));
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn details(event: &EventView) -> Markup {
    html! {
        @for (name, value) in event.changes["details"].as_object().into_iter().flatten() {
            @let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            li { (format::spaced(name)) ": " (format::excerpt(&text, MAX_TEXT_CHARS)) }
        }
    }
}

fn round_changes(event: &EventView) -> Markup {
    html! {
        @for round in event.changes["rounds"].as_array().into_iter().flatten() {
            @let number = round["number"].to_string();
            @let reasons = event.changes["reasons"][&number].as_array().into_iter().flatten();
            @let reasons: Vec<_> = reasons.filter_map(|reason| reason["message"].as_str()).collect();
            li {
                "Round " (number) " is " (round["verdict"].as_str().unwrap_or_default())
                @if round["complete"] == false { ", and incomplete" }
                ": " span.muted { (format::excerpt(&reasons.join("; "), MAX_TEXT_CHARS)) }
            }
        }
    }
}
