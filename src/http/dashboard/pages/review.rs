//! A review, as a timeline of its rounds. One round also shows its findings.

use std::collections::BTreeMap;

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::Result;
use crate::http::dashboard::forms::round::{self as forms, Input};
use crate::http::dashboard::forms::several;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::lists::{self, FindingRow};
use crate::http::dashboard::parts::review_heading::{self, ReviewPage};
use crate::http::dashboard::parts::{badge, format, merge, past, results};
use crate::http::dashboard::visit::Visit;
use crate::http::query::Query;
use crate::model::{Outcome, ReviewKey, Status, Time, Verdict, Word};
use crate::service::{AsOf, Operation, ReviewTimeline, ShownRound, TimelineRound};
use crate::text::{cut, printable};
use crate::view::{MergeView, OverrideView, Progress, RoundFinding};

const MAX_FINDINGS_SHOWN: usize = 300;
const MAX_REASON_CHARS: usize = 500;
const MAX_COMMIT_CHARS: usize = 12;
const EXPORT_FORMATS: [&str; 3] = ["summary", "csv", "sarif"];

#[derive(Deserialize)]
pub struct TimelineQuery {
    /// The round whose findings are shown. By default, the highest.
    round: Option<u32>,
}

struct Page<'a> {
    visit: &'a Visit,
    key: &'a ReviewKey,
    input: &'a Input,
    /// Nothing can be changed in the past.
    is_live: bool,
    latest_round: Option<u32>,
}

pub async fn show(
    visit: Visit,
    key: ReviewKey,
    Query(query): Query<TimelineQuery>,
) -> Result<Response> {
    render(visit, &key, query.round, &Input::default()).await
}

/// `input` is what the visitor had entered in a form that was refused.
pub async fn render(
    mut visit: Visit,
    key: &ReviewKey,
    round: Option<u32>,
    input: &Input,
) -> Result<Response> {
    let (timeline, time) = read(&mut visit, key, round).await?;
    let latest_round = timeline.rounds.last().map(|round| round.summary.number);
    let page = Page { visit: &visit, key, input, is_live: time.is_none(), latest_round };
    let content = html! {
        (past::notice(&visit, time))
        (review_heading::render(&visit, &timeline.review, ReviewPage::Timeline))
        (past::control(&visit, time))
        ol.timeline {
            @if let Some(record) = &timeline.review.merge { (page.merge_card(record)) }
            @for round in timeline.rounds.iter().rev() { (page.round_card(round, timeline.shown.as_ref())) }
        }
        @if timeline.rounds.is_empty() {
            p.card { "No round has been opened yet. " code { "reviewdb start" } " or an agent's result opens one." }
        }
    };
    Ok(visit.page(&format::review_name(&key.review), Some(&key.project), Section::REVIEWS, content))
}

/// A time at which there was nothing to show is refused, and the review is shown as it is now.
async fn read(
    visit: &mut Visit,
    key: &ReviewKey,
    round: Option<u32>,
) -> Result<(ReviewTimeline, Option<Time>)> {
    if let Some(time) = visit.unless_refused(past::chosen_time(visit))?.flatten() {
        let then = past::as_of(Some(time));
        let timeline = visit.service.review_timeline(&visit.caller, key, round, &then).await;
        if let Some(timeline) = visit.unless_missing(timeline)? {
            return Ok((timeline, Some(time)));
        }
        visit.go_back_to(&links::review(&key.project, &key.review))?;
    }
    Ok((visit.service.review_timeline(&visit.caller, key, round, &AsOf::default()).await?, None))
}

impl Page<'_> {
    fn may(&self, operation: Operation) -> bool {
        self.is_live && self.visit.may(operation)
    }

    fn merge_card(&self, record: &MergeView) -> Markup {
        html! {
            li.card #merge {
                h2 { "At the merge" }
                (merge::render(self.visit, record))
                p.facts {
                    @if let Some(round) = record.round { span { "round " (round) } }
                    @if let Some(commit) = &record.commit { code { (cut(commit, MAX_COMMIT_CHARS, "")) } }
                    span { "recorded by " (record.actor) " at " (self.visit.time(record.recorded_at)) }
                }
            }
        }
    }

    fn round_card(&self, round: &TimelineRound, shown: Option<&ShownRound>) -> Markup {
        let number = round.summary.number;
        let shown = shown.filter(|shown| shown.version.number == number);
        let retraction_form = |id| {
            let offered = if self.may(Operation::RetractResult) { shown } else { None };
            html! {
                @if let Some(shown) = offered { (forms::retraction_form(self.visit, self.key, shown.version, id, self.input)) }
            }
        };
        html! {
            li.card id={ "round-" (number) } {
                (self.round_heading(round))
                (reasons(self.visit, &round.summary.outcome, Some(number) == self.latest_round))
                @if let Some(decision) = &round.overridden { (self.override_note(decision)) }
                ul.stances {
                    @for result in &round.results { (results::card(self.visit, result, retraction_form(result.id))) }
                }
                @if !round.former_results.is_empty() {
                    details {
                        summary { "Replaced and retracted results (" (round.former_results.len()) ")" }
                        ul.stances {
                            @for result in &round.former_results { (results::card(self.visit, result, html! {})) }
                        }
                    }
                }
                @if let Some(shown) = shown {
                    (self.findings(shown))
                    (self.exports(number))
                    @if self.may(Operation::OverrideVerdict) {
                        @let is_overridden = round.summary.outcome.is_overridden();
                        (forms::override_forms(self.visit, self.key, shown.version, is_overridden, self.input))
                    }
                } @else {
                    a href={ (self.visit.link_with(&[("round", &number.to_string())])) "#round-" (number) } {
                        "The findings of round " (number)
                    }
                }
            }
        }
    }

    fn round_heading(&self, round: &TimelineRound) -> Markup {
        let outcome = &round.summary.outcome;
        let last_result_at = round.results.iter().map(|result| result.at).max();
        html! {
            div.heading {
                h2 { "Round " (round.summary.number) " " (badge::verdict(outcome.verdict)) }
                span.facts {
                    @if !outcome.complete { strong { "incomplete" } }
                    @if outcome.converged { span { "converged" } }
                    @if let Some(commit) = &round.summary.commit { code { (cut(commit, MAX_COMMIT_CHARS, "")) } }
                    (self.visit.time(last_result_at.unwrap_or(round.opened_at)))
                }
            }
        }
    }

    fn override_note(&self, decision: &OverrideView) -> Markup {
        html! {
            p.notice.override {
                (decision.actor) " overrode it to " (badge::verdict(decision.verdict)) " at "
                (self.visit.time(decision.at)) ": " (format::excerpt(&decision.reason, MAX_REASON_CHARS))
                @if let Some(why) = &decision.ended { br; strong { "That has ended: " } (why) "." }
            }
        }
    }

    fn findings(&self, shown: &ShownRound) -> Markup {
        let mut sections = BTreeMap::<_, Vec<_>>::new();
        let mut closed_before = Vec::new();
        for listed in &shown.findings {
            match Progress::of(listed.finding.status, shown.before.get(&listed.finding.id).copied())
            {
                Some(progress) => sections.entry(progress).or_default().push(listed),
                None => closed_before.push(listed),
            }
        }
        let may_dismiss = self.may(Operation::TriageFinding)
            && Some(shown.version.number) == self.latest_round
            && shown.findings.iter().any(|listed| listed.finding.status == Status::Open);
        let lists = html! {
            @if shown.findings.is_empty() { p.muted { "Nobody has reported a finding." } }
            @for (progress, findings) in &sections {
                h3 { (progress.heading()) " (" (findings.len()) ")" }
                (self.list(findings, may_dismiss))
            }
        };
        html! {
            @if may_dismiss { (several::form(self.visit, &self.key.project, lists)) } @else { (lists) }
            @if !closed_before.is_empty() {
                details {
                    summary { "Closed in earlier rounds (" (closed_before.len()) ")" }
                    (self.list(&closed_before, false))
                }
            }
        }
    }

    fn list(&self, findings: &[&RoundFinding], has_boxes: bool) -> Markup {
        let filters = [("review", self.key.review.as_str()), ("days", "")];
        html! {
            ul.rows {
                @for listed in findings.iter().take(MAX_FINDINGS_SHOWN) {
                    @let row = FindingRow {
                        label: listed.change.as_str(),
                        holds_back: listed.holds_back,
                        is_chosen: has_boxes.then_some(false),
                        ..FindingRow::of(&listed.finding)
                    };
                    (row.render(self.visit))
                }
            }
            @if findings.len() > MAX_FINDINGS_SHOWN {
                p {
                    "These are the first " (MAX_FINDINGS_SHOWN) ". "
                    a href=(self.visit.link_to(&self.key.project, Section::FINDINGS, &filters)) { "Search them all" }
                }
            }
        }
    }

    /// An export knows only the present.
    fn exports(&self, number: u32) -> Markup {
        let round = links::round(&self.key.project, &self.key.review, number);
        html! {
            @if self.is_live {
                p.facts {
                    span { "Export:" }
                    @for name in EXPORT_FORMATS { a href={ "/api/v1" (round) "/export?format=" (name) } { (name) } }
                }
            }
        }
    }
}

/// Only the latest round has a way out. The others are history.
fn reasons(visit: &Visit, outcome: &Outcome, is_latest: bool) -> Markup {
    let is_held_back = is_latest && outcome.verdict != Verdict::Approved;
    let (obstacles, others): (Vec<_>, Vec<_>) =
        outcome.reasons.iter().partition(|reason| is_held_back && reason.way_out.is_some());
    html! {
        @if !obstacles.is_empty() {
            h3 { "What holds it back" }
            ul.reasons {
                @for reason in &obstacles {
                    li {
                        (lists::with_finding_links(visit, &reason.message))
                        p.small { strong { "Way out: " } (printable(reason.way_out.as_deref().unwrap_or_default())) }
                    }
                }
            }
        }
        @if !others.is_empty() {
            @if !obstacles.is_empty() { h3 { "Also" } }
            ul.reasons {
                @for reason in others { li { (lists::with_finding_links(visit, &reason.message)) } }
            }
        }
    }
}
