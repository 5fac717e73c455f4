//! A review's audit trail.

use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::review_heading::{self, ReviewPage};
use crate::http::dashboard::parts::{badge, format};
use crate::http::dashboard::visit::Visit;
use crate::http::query::Query;
use crate::model::{ReviewKey, Verdict, Word};
use crate::service::{AsOf, EventQuery, Paging};
use crate::text::{count, prefix, printable};
use crate::view::EventView;

const HASH_DIGITS_SHOWN: usize = 12;

pub async fn show(visit: Visit, key: ReviewKey, Query(paging): Query<Paging>) -> Result<Markup> {
    let review = visit.service.review(&visit.caller, &key, &AsOf::default()).await?;
    let query = EventQuery {
        project: Some(key.project.clone()),
        review: Some(key.review.clone()),
        ..EventQuery::default()
    };
    let events = visit.service.list_events(&visit.caller, &query, &paging).await?;
    let content = html! {
        (review_heading::render(&review, ReviewPage::AuditTrail))
        section.card {
            h2 { "Audit trail" }
            p.muted.small {
                "Oldest first, by the server's clock. Each hash covers the event before it; "
                code { "reviewdb verify" } " checks them."
            }
            ol.rows {
                @for event in &events.items { (event_row(event)) }
            }
        }
        (visit.next_page_link(events.next_cursor.as_deref()))
    };
    Ok(visit.project_page("Audit trail", &key.project, Section::REVIEWS, content))
}

fn event_row(event: &EventView) -> Markup {
    html! {
        li.review {
            div {
                strong { (format::spaced(event.kind.as_str())) } " by " (event.actor)
                @if let Some(agent) = &event.agent { ", for " (agent) }
                @if let Some(round) = event.round { ", in round " (round) }
                (reason_and_comment(event))
                (event_facts(event))
            }
            @if let Some(verdict) = new_verdict(event) { (badge::verdict(verdict)) }
        }
    }
}

/// A comment often serves as the reason too, and is then shown once.
fn reason_and_comment(event: &EventView) -> Markup {
    html! {
        @if let Some(reason) = &event.reason { p.small { (printable(reason)) } }
        @if let Some(comment) = &event.comment {
            @if event.comment != event.reason { p.small { (printable(comment)) } }
        }
    }
}

fn event_facts(event: &EventView) -> Markup {
    let changed_findings = event.changes["findings"].as_array().map_or(0, Vec::len);
    html! {
        div.facts {
            (format::timestamp(event.received_at))
            @for &id in &event.findings { a href=(links::finding(id)) { "finding" } }
            @if changed_findings > 0 { span { (count(changed_findings, "finding")) " changed" } }
            @if let Some(state) = event.changes["state"].as_str() { span { "now " (state) } }
            code title=(event.hash) { (prefix(&event.hash, HASH_DIGITS_SHOWN)) }
        }
    }
}

fn new_verdict(event: &EventView) -> Option<Verdict> {
    Verdict::parse(event.changes["verdict"].as_str()?).ok()
}
