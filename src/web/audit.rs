//! A review's audit trail.

use axum::Json;
use axum::extract::State;
use maud::{Markup, html};

use super::layout::Visit;
use super::{links, parts, review};
use crate::api::cursor::Paging;
use crate::api::events::{EventQuery, list_events};
use crate::api::extract::Query;
use crate::error::Result;
use crate::model::{ReviewKey, Verdict, Word};
use crate::text::{count, printable};
use crate::view::EventView;

pub async fn trail(visit: Visit, key: ReviewKey, paging: Query<Paging>) -> Result<Markup> {
    let ledger = visit.app.store.review(&key).await?.ledger;
    let query = EventQuery {
        project: Some(key.project.clone()),
        review: Some(key.review.clone()),
        finding: None,
    };
    let Json(page) =
        list_events(State(visit.app.clone()), visit.caller.clone(), Query(query), paging).await?;
    let content = html! {
        (review::heading(&key.project, ledger.review(), true))
        section.card {
            h2 { "Audit trail" }
            p.muted.small { "Oldest first, by the server's clock. Each hash covers the event before it; " code { "reviewdb verify" } " checks them." }
            ol.rows { @for event in &page.items { (row(event)) } }
        }
        (visit.next_page(page.next_cursor.as_deref()))
    };
    Ok(visit.page("Audit trail", Some((&key.project, "Reviews")), content))
}

fn row(event: &EventView) -> Markup {
    let list = |name: &str| event.changes[name].as_array().map_or(&[][..], Vec::as_slice);
    let verdict = event.changes["verdict"].as_str().and_then(|word| Verdict::parse(word).ok());
    html! {
        li.review {
            div {
                strong { (parts::spaced(event.kind.as_str())) } " by " (event.actor)
                @if let Some(agent) = &event.agent { ", for " (agent) }
                @if let Some(round) = event.round { ", in round " (round) }
                @for words in [&event.reason, &event.comment].into_iter().flatten().take(if event.reason == event.comment { 1 } else { 2 }) {
                    p.small { (printable(words)) }
                }
                div.facts {
                    (parts::moment(event.received_at))
                    @for &id in &event.findings { a href=(links::finding(id)) { "finding" } }
                    @if !list("findings").is_empty() { span { (count(list("findings").len(), "finding")) " changed" } }
                    @if let Some(state) = event.changes["state"].as_str() { span { "now " (state) } }
                    code title=(event.hash) { (crate::text::prefix(&event.hash, 12)) }
                }
            }
            @if let Some(verdict) = verdict { (parts::verdict(verdict)) }
        }
    }
}
