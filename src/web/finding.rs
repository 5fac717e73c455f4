//! One finding: every agent's words, its history, and what a person can do about it.

use axum::Json;
use axum::extract::State;
use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;
use uuid::Uuid;

use super::layout::Visit;
use super::{Form, links, markdown, parts};
use crate::api::body::Body;
use crate::api::extract::{AsOf, IdPath, Query};
use crate::api::findings::get_finding;
use crate::api::triage::{self, FindingPatch, Merge, Split};
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::model::{Dismissal, ReviewKey, Status, Word};
use crate::text::{cut, printable};
use crate::view::{FindingDetail, FindingView, OccurrenceView, place};

const MOST_SHOWN: usize = 100;

pub async fn show(visit: Visit, id: IdPath) -> Result<Markup> {
    let Json(FindingDetail { finding, occurrences, history }) = get_finding(
        State(visit.app.clone()),
        visit.caller.clone(),
        id,
        Query(AsOf { as_of: None }),
    )
    .await?;
    let ledger = visit
        .app
        .store
        .review(&ReviewKey { project: finding.project.clone(), review: finding.review.clone() })
        .await?
        .ledger;
    let (title, may_triage) = (
        printable(&cut(&finding.title, 300, "…")).into_owned(),
        visit.may_triage() && !finding.superseded,
    );
    let marks = [
        (finding.high_risk, "high risk"),
        (finding.out_of_scope, "out of scope"),
        (finding.in_diff == Some(false), "outside the diff"),
        (finding.superseded, "superseded"),
    ];
    let is_latest = |said: &&OccurrenceView| {
        !occurrences.iter().any(|other| other.agent == said.agent && other.round > said.round)
    };
    let (latest, earlier): (Vec<_>, Vec<_>) =
        occurrences.iter().rev().take(MOST_SHOWN).partition(is_latest);
    let voices = |some: &[&OccurrenceView]| html! { div.voices { @for said in some { (voice(said, may_triage && occurrences.len() > 1)) } } };
    let content = html! {
        p.facts {
            a href=(links::review(&finding.project, &finding.review)) { "Review " (parts::review_name(&finding.review)) }
            span #verdict { (parts::verdict(ledger.review().verdict)) }
        }
        h1 { (title) }
        p.facts {
            (parts::severity(finding.severity))
            span #status { (parts::status(finding.status, finding.status.as_str())) }
            @if let Some(reason) = finding.reason { span { (parts::spaced(reason.as_str())) } }
            @if !finding.file.is_empty() { code { (finding.place()) } }
            @if !finding.category.is_empty() { span { (finding.category) } }
            @for (_, mark) in marks.iter().filter(|(is_set, _)| *is_set) { strong { (mark) } }
        }
        (voices(&latest))
        @if !earlier.is_empty() { details.earlier { summary { "What they said before (" (earlier.len()) ")" } (voices(&earlier)) } }
        div.pair {
            @if may_triage { (actions(&finding, &ledger)) }
            section.card {
                h2 { "History" }
                ol.rows {
                    @for entry in &history {
                        li { div {
                            (entry.message)
                            @if let Some(comment) = &entry.comment { blockquote { (printable(&cut(comment, 2_000, "…"))) } }
                            div.facts { span { "round " (entry.round) } (parts::moment(entry.at)) }
                        } }
                    }
                }
            }
        }
    };
    Ok(visit.page(&title, Some((&finding.project, "Findings")), content))
}

fn voice(said: &OccurrenceView, may_split: bool) -> Markup {
    let extra = said.extra.as_object().filter(|extra| !extra.is_empty());
    html! {
        article.card {
            div.heading { h2 { (said.agent) } (parts::severity(said.severity)) }
            p.facts {
                span { "round " (said.round) }
                @if let Some(id) = &said.local_id { span { (id) } }
                @if let Some(confidence) = said.confidence { span { (confidence) " confidence" } }
                @if let Some((by, score)) = said.matched_by.zip(said.match_score) { span { "matched by " (by) (format!(", {score:.2}")) } }
                @if !said.file.is_empty() { code { (place(&said.file, said.line)) } }
            }
            @if !said.description.starts_with(said.title.trim_end_matches('…')) { h3 { (printable(&said.title)) } }
            (markdown::render(&said.description))
            @for (label, text) in [("Suggestion", Some(&said.suggestion)), ("To verify", said.verify.as_ref())] {
                @if let Some(text) = text.filter(|text| !text.is_empty()) { p.label { (label) } (markdown::render(text)) }
            }
            @if let Some(verbose) = &said.verbose { details { summary { "Full reasoning" } (markdown::render(verbose)) } }
            @if let Some(extra) = extra {
                details {
                    summary { "Other fields" }
                    @for (name, value) in extra { p.label { (name) } p { (printable(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))) } }
                }
            }
            @if may_split {
                form method="post" action={ (links::finding(said.finding_id)) "/regroup" } {
                    button.quiet name="split" value=(said.id) { "Split off as another problem" }
                }
            }
        }
    }
}

fn actions(finding: &FindingView, ledger: &Ledger) -> Markup {
    let here = links::finding(finding.id);
    let mut others: Vec<_> =
        ledger.findings.iter().filter(|other| other.listed && other.uuid != finding.id).collect();
    others.sort_by_key(|other| other.file != finding.file);
    html! {
        section.card {
            h2 { "Triage" }
            form.stack method="post" action={ (here) "/triage" } {
                label { "Comment" textarea name="comment" rows="3" {} }
                div.filters {
                    (parts::select("Dismiss as", "reason", finding.reason.map(Word::as_str), parts::any_of::<Dismissal>().skip(1)))
                    button.primary name="status" value="dismissed" { "Dismiss" }
                    @if finding.status != Status::Fixed { button name="status" value="fixed" { "Mark fixed" } }
                    @if finding.status != Status::Open { button name="status" value="open" { "Reopen" } }
                    button { "Comment only" }
                }
            }
            @if !others.is_empty() {
                form.filters method="post" action={ (here) "/regroup" } {
                    label.grow { "The same problem as"
                        select name="into" required {
                            option value="" { "choose a finding" }
                            @for other in others.iter().take(MOST_SHOWN) {
                                option value=(other.uuid) { (cut(&ledger.occurrences[other.lead].entry.headline(), 80, "…")) }
                            }
                        }
                    }
                    button { "Merge" }
                }
            }
        }
    }
}

pub async fn decide(
    visit: Visit,
    id: IdPath,
    Form(mut patch): Form<FindingPatch>,
) -> Result<Redirect> {
    // The menu is sent with every button.
    patch.reason.take_if(|_| patch.status != Some(Status::Dismissed));
    let Json(after) =
        triage::update_finding(State(visit.app), visit.caller, id, Body(patch)).await?;
    Ok(Redirect::to(&links::finding(after.finding.id)))
}

#[derive(Deserialize)]
pub struct Regroup {
    into: Option<Uuid>,
    split: Option<Uuid>,
}

pub async fn regroup(visit: Visit, id: IdPath, Form(form): Form<Regroup>) -> Result<Redirect> {
    let (app, caller) = (State(visit.app), visit.caller);
    let Json(after) = match (form.into, form.split) {
        (Some(into), _) => {
            triage::merge_finding(app, caller, id, Body(Merge { into, reason: None })).await?
        }
        (_, Some(occurrence)) => {
            triage::split_finding(
                app,
                caller,
                id,
                Body(Split { occurrences: vec![occurrence], reason: None }),
            )
            .await?
            .1
        }
        _ => return Err(Error::invalid("", "choose a finding to merge into")),
    };
    Ok(Redirect::to(&links::finding(after.finding.id)))
}
