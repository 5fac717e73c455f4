//! A review, as a timeline of its rounds. One round also shows its findings.

use maud::{Markup, html};
use serde::Deserialize;

use super::triage;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::review_heading::{self, ReviewPage};
use crate::http::dashboard::parts::{badge, format, lists};
use crate::http::dashboard::visit::Visit;
use crate::http::query::Query;
use crate::model::{ReviewKey, Status};
use crate::service::{ShownRound, TimelineRound};
use crate::text::{count, cut, printable};
use crate::view::ResultSummary;

const MAX_FINDINGS_SHOWN: usize = 300;
const MAX_SUMMARY_CHARS: usize = 240;
const MAX_COMMIT_CHARS: usize = 12;
const EXPORT_FORMATS: [&str; 3] = ["summary", "csv", "sarif"];

#[derive(Deserialize)]
pub struct TimelineQuery {
    /// The round whose findings are shown. By default, the highest.
    round: Option<u32>,
}

pub async fn show(
    visit: Visit,
    key: ReviewKey,
    Query(query): Query<TimelineQuery>,
) -> Result<Markup> {
    let mut timeline = visit.service.review_timeline(&visit.caller, &key, query.round).await?;
    if let Some(shown) = &mut timeline.shown {
        // Open findings come first. The sort is stable, so each group stays in order of severity.
        shown.findings.sort_by_key(|listed| listed.finding.status != Status::Open);
    }
    let content = html! {
        (review_heading::render(&timeline.review, ReviewPage::Timeline))
        @if timeline.rounds.is_empty() { p.card { "No round has been opened yet." } }
        ol.timeline {
            @for round in timeline.rounds.iter().rev() {
                (round_card(&visit, &key, round, timeline.shown.as_ref()))
            }
        }
    };
    let title = format::review_name(&key.review);
    Ok(visit.project_page(&title, &key.project, Section::REVIEWS, content))
}

fn round_card(
    visit: &Visit,
    key: &ReviewKey,
    round: &TimelineRound,
    shown: Option<&ShownRound>,
) -> Markup {
    let number = round.summary.number;
    let findings = match shown {
        Some(shown) if shown.version.number == number => round_findings(visit, key, shown),
        _ => link_to_findings(visit, number),
    };
    html! {
        li.card id={ "round-" (number) } {
            (round_heading(round))
            ul.reasons {
                @for reason in &round.summary.outcome.reasons {
                    li {
                        (printable(&reason.message))
                        @if let Some(way_out) = &reason.way_out {
                            p.small { "Way out: " (printable(way_out)) }
                        }
                    }
                }
            }
            ul.stances {
                @for result in &round.results { (stance(result)) }
            }
            (findings)
        }
    }
}

fn round_heading(round: &TimelineRound) -> Markup {
    let outcome = &round.summary.outcome;
    let last_result_at = round.results.iter().map(|result| result.at).max();
    html! {
        div.heading {
            h2 { "Round " (round.summary.number) " " (badge::verdict(outcome.verdict)) }
            span.facts {
                @if !outcome.complete { strong { "incomplete" } }
                @if outcome.converged { span { "converged" } }
                @if let Some(commit) = &round.summary.commit {
                    code { (cut(commit, MAX_COMMIT_CHARS, "")) }
                }
                (format::timestamp(last_result_at.unwrap_or(round.opened_at)))
            }
        }
    }
}

/// What one agent made of the round.
fn stance(result: &ResultSummary) -> Markup {
    html! {
        li {
            strong { (result.agent) } " "
            @if let Some(part) = &result.part { code { (part) } " " }
            @if result.failed {
                span.badge.bad { "Failed" }
            } @else if let Some(verdict) = result.stated_verdict {
                (badge::verdict(verdict))
            } @else {
                span.badge { "No stance" }
            }
            @if let Some(text) = result.error.as_ref().or(result.summary.as_ref()) {
                p.small { (format::excerpt(text, MAX_SUMMARY_CHARS)) }
            }
            div.facts {
                span { (count(result.occurrence_count, "finding")) }
                @if let Some(ms) = result.duration_ms { span { (format::duration(ms / 1_000)) } }
                @if let Some(cost) = result.cost_usd { span { (format::dollars(cost)) } }
                a href={ "/api/v1/results/" (result.id) "/raw" } { "raw" }
            }
        }
    }
}

fn link_to_findings(visit: &Visit, number: u32) -> Markup {
    let page_link = visit.link_with("round", &number.to_string());
    html! {
        a href={ (page_link) "#round-" (number) } { "Findings as they stood in this round" }
    }
}

fn round_findings(visit: &Visit, key: &ReviewKey, shown: &ShownRound) -> Markup {
    let total = shown.findings.len();
    let round_link = links::round(&key.project, &key.review, shown.version.number);
    let search_link = links::search(&key.project, &[("review", &key.review)]);
    html! {
        h3 { (count(total, "finding")) }
        (lists::findings_of_round(&shown.findings[..total.min(MAX_FINDINGS_SHOWN)]))
        @if total > MAX_FINDINGS_SHOWN {
            p {
                "These are the first " (MAX_FINDINGS_SHOWN) ". "
                a href=(search_link) { "Search them all" }
            }
        }
        p.facts {
            span { "Export:" }
            @for name in EXPORT_FORMATS {
                a href={ "/api/v1" (round_link) "/export?format=" (name) } { (name) }
            }
        }
        @if visit.may_triage() { (triage::override_form(key, shown.version)) }
    }
}
