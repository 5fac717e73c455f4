//! A review, as a timeline of its rounds.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::Visit;
use super::{Form, links, parts};
use crate::api::body::Body;
use crate::api::extract::{Query, RoundPath};
use crate::api::rounds::etag;
use crate::api::triage::{self, NewOverride};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{Review, ReviewKey, Round, Status, Verdict, Word};
use crate::store::crunch;
use crate::text::{count, cut, printable};
use crate::view::{ResultSummary, RoundView};

const MOST_FINDINGS: usize = 300;

#[derive(Deserialize)]
pub struct Shown {
    round: Option<u32>,
}

#[derive(Deserialize)]
pub struct Overrule {
    verdict: Verdict,
    #[serde(default)]
    reason: String,
    etag: String,
}

pub fn heading(project: &str, review: &Review, is_audit: bool) -> Markup {
    let here = links::review(project, &review.name);
    html! {
        div.heading {
            h1 { (parts::review_name(&review.name)) " " (printable(&cut(review.title.as_deref().unwrap_or_default(), 300, "…"))) }
            span #verdict { (parts::verdict(review.verdict)) }
        }
        p.facts {
            span { (review.state) }
            @if let Some(author) = &review.author { span { "by " (author) } }
            span { (review.open_findings) " of " (count(review.total_findings, "finding")) " open" }
            @if let Some(url) = &review.url { a href=(url) rel="noreferrer" { "The change" } }
            @if is_audit { a href=(here) { "Rounds" } } @else { a href={ (here) "/audit" } { "Audit trail" } }
            a href={ "/api/v1" (here) "/brief" } { "Brief" }
        }
    }
}

pub async fn timeline(
    visit: Visit,
    key: ReviewKey,
    Query(Shown { round }): Query<Shown>,
) -> Result<Markup> {
    let ledger = visit.app.store.review(&key).await?.ledger;
    let shown = if ledger.rounds.is_empty() { None } else { Some(ledger.round(round)?.number) };
    let content = html! {
        (heading(&key.project, ledger.review(), false))
        @if shown.is_none() { p.card { "No round has been opened yet." } }
        ol.timeline {
            @for (_, round) in ledger.rounds_in_order().into_iter().rev() {
                li.card id={ "round-" (round.number) } {
                    (stances(&ledger, round))
                    @if shown == Some(round.number) {
                        (crunch(ledger.is_large(), || findings(&visit, &ledger, round)))
                    } @else {
                        a href={ (visit.link_with(&[("round", &round.number.to_string())])) "#round-" (round.number) } { "Findings as they stood in this round" }
                    }
                }
            }
        }
    };
    Ok(visit.page(&parts::review_name(&key.review), Some((&key.project, "Reviews")), content))
}

fn stances(ledger: &Ledger, round: &Round) -> Markup {
    let own = (0..ledger.results.len())
        .filter(|&at| ledger.results[at].round == round.number && ledger.results[at].is_current());
    let mut results: Vec<_> = own.map(|at| ResultSummary::of(ledger, at)).collect();
    results.sort_by(|a, b| a.agent.cmp(&b.agent));
    html! {
        div.heading {
            h2 { "Round " (round.number) " " (parts::verdict(round.outcome.verdict)) }
            span.facts {
                @if !round.outcome.complete { strong { "incomplete" } }
                @if round.outcome.converged { span { "converged" } }
                @if let Some(commit) = &round.commit { code { (cut(commit, 12, "")) } }
                (parts::moment(results.iter().map(|result| result.at).max().unwrap_or(round.opened_at)))
            }
        }
        ul.reasons { @for reason in &round.outcome.reasons { li { (printable(&reason.message)) } } }
        ul.stances {
            @for result in &results {
                li {
                    strong { (result.agent) } " "
                    @match (result.failed, result.stated_verdict) {
                        (true, _) => span.badge.bad { "Failed" },
                        (_, Some(verdict)) => (parts::verdict(verdict)),
                        _ => span.badge { "No stance" },
                    }
                    @if let Some(words) = result.error.as_ref().or(result.summary.as_ref()) { p.small { (printable(&cut(words, 240, "…"))) } }
                    div.facts {
                        span { (count(result.occurrence_count, "finding")) }
                        @if let Some(ms) = result.duration_ms { span { (parts::span(ms / 1_000)) } }
                        @if let Some(cost) = result.cost_usd { span { (format!("${cost:.2}")) } }
                        a href={ "/api/v1/results/" (result.id) "/raw" } { "raw" }
                    }
                }
            }
        }
    }
}

fn findings(visit: &Visit, ledger: &Ledger, round: &Round) -> Markup {
    let mut findings = RoundView::of(ledger, round).findings;
    findings.sort_by_key(|listed| listed.finding.status != Status::Open);
    let here = format!(
        "{}/rounds/{}",
        links::review(&ledger.project, &ledger.review().name),
        round.number
    );
    let choices = Verdict::ALL
        .iter()
        .map(|verdict| (verdict.as_str(), parts::spaced(&verdict.as_str().to_lowercase())));
    html! {
        h3 { (count(findings.len(), "finding")) }
        (parts::finding_list(findings.iter().take(MOST_FINDINGS).map(|listed| (&listed.finding, listed.change.as_str())), false))
        @if findings.len() > MOST_FINDINGS {
            p { "These are the first " (MOST_FINDINGS) ". " a href=(links::findings(&ledger.project, &[("review", &ledger.review().name)])) { "Search them all" } }
        }
        p.facts { span { "Export:" } @for format in ["summary", "csv", "sarif"] { a href={ "/api/v1" (here) "/export?format=" (format) } { (format) } } }
        @if visit.may_triage() {
            details {
                summary { "Override this verdict" }
                form.filters method="post" action={ (here) "/override" } {
                    (parts::select("Verdict", "verdict", None, choices))
                    label.grow { "Reason" input name="reason" required; }
                    input type="hidden" name="etag" value=(etag(ledger, round.number));
                    button { "Override" }
                }
            }
        }
    }
}

pub async fn overrule(
    visit: Visit,
    key: ReviewKey,
    round: RoundPath,
    Form(Overrule { verdict, reason, etag }): Form<Overrule>,
) -> Result<Redirect> {
    let seen: HeaderMap =
        [(header::IF_MATCH, etag.parse().unwrap_or(header::HeaderValue::from_static("")))]
            .into_iter()
            .collect();
    let back = links::review(&key.project, &key.review);
    triage::override_round(
        State(visit.app),
        visit.caller,
        key,
        round,
        seen,
        Body(NewOverride { verdict, reason }),
    )
    .await?;
    Ok(Redirect::to(&back))
}
