//! One finding: its code, every agent's words about it, what it is like, and its history.

use axum::response::Response;
use maud::{Markup, html};
use uuid::Uuid;

use crate::error::Result;
use crate::http::dashboard::forms::finding::{self as forms, Input};
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::lists::{self, FindingRow};
use crate::http::dashboard::parts::{badge, format, occurrences, past};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::IdPath;
use crate::model::{Time, Word};
use crate::service::{CodeExcerpt, FindingInReview, Operation};
use crate::view::{FindingDetail, FindingView, HistoryEntry, OccurrenceView, Precedent};

const MAX_TITLE_CHARS: usize = 300;
const MAX_COMMENT_CHARS: usize = 2_000;
const MAX_CODE_LINE_CHARS: usize = 400;

pub async fn show(visit: Visit, IdPath { id }: IdPath) -> Result<Response> {
    render(visit, id, &Input::default()).await
}

/// `input` is what the visitor had entered in a form that was refused.
pub async fn render(mut visit: Visit, id: Uuid, input: &Input) -> Result<Response> {
    let (found, time) = read(&mut visit, id).await?;
    let FindingDetail { finding, precedents, history, .. } = &found.detail;
    let title = format::excerpt(&finding.title, MAX_TITLE_CHARS);
    let is_live = time.is_none() && !finding.superseded;
    let may_split =
        is_live && visit.may(Operation::SplitFinding) && found.detail.occurrences.len() > 1;
    let split_form = |occurrence: &OccurrenceView| {
        html! { @if may_split { (forms::split_form(&visit, &found, occurrence)) } }
    };
    let content = html! {
        (past::notice(&visit, time))
        (heading(&visit, &found, &title))
        @if let Some(code) = &found.code { (code_card(finding, code)) }
        (occurrences::render(&found.detail.occurrences, split_form))
        div.pair {
            @if is_live && visit.may(Operation::CommentOnFinding) { (forms::card(&visit, &found, input)) }
            section.card {
                h2 { "History" }
                ol.rows {
                    @for entry in history { (history_row(&visit, entry)) }
                }
            }
            @if !precedents.is_empty() { (precedents_card(&visit, precedents)) }
            @if !found.near_misses.is_empty() { (near_misses_card(&visit, &found.near_misses)) }
        }
    };
    Ok(visit.page(&title, Some(&finding.project), Section::FINDINGS, content))
}

/// A time at which there was nothing to show is refused, and the finding is shown as it is now.
async fn read(visit: &mut Visit, id: Uuid) -> Result<(FindingInReview, Option<Time>)> {
    if let Some(time) = visit.unless_refused(past::chosen_time(visit))?.flatten() {
        let found =
            visit.service.finding_in_review(&visit.caller, id, &past::as_of(Some(time))).await;
        if let Some(found) = visit.unless_missing(found)? {
            return Ok((found, Some(time)));
        }
        visit.go_back_to(&links::finding(id))?;
    }
    Ok((visit.service.finding_in_review(&visit.caller, id, &past::as_of(None)).await?, None))
}

fn heading(visit: &Visit, found: &FindingInReview, title: &str) -> Markup {
    let finding = &found.detail.finding;
    html! {
        p.facts {
            a href=(visit.link_as_of(&links::review(&finding.project, &finding.review))) {
                "Review " (format::review_name(&finding.review))
            }
            span #verdict { (badge::verdict(found.review_verdict)) }
        }
        h1 { (title) }
        p.facts {
            span #severity { (badge::severity(finding.severity)) }
            span #status { (badge::status(finding.status, finding.status.as_str())) }
            @if let Some(reason) = finding.reason { span { (format::spaced(reason.as_str())) } }
            @if !finding.file.is_empty() { code { (finding.place()) } }
            @if !finding.category.is_empty() { span { (finding.category) } }
            @if found.detail.regression { strong { "regression" } }
            @if finding.high_risk { strong { "high risk" } }
            @if finding.out_of_scope { strong { "out of scope" } }
            @if finding.in_diff == Some(false) { strong { "outside the diff" } }
            @if finding.superseded { strong { "superseded" } }
        }
        @if let Some(other) = found.detail.resembles {
            p { "It resembles " a href=(visit.link_as_of(&links::finding(other))) { "a dismissed finding" } "." }
        }
        @if found.detail.remembered { p #remembered { "Its dismissal holds in later reviews too." } }
    }
}

fn code_card(finding: &FindingView, code: &CodeExcerpt) -> Markup {
    html! {
        section.card #code {
            h2 { "The code in round " (code.round) }
            pre.excerpt tabindex="0" {
                @for (line, number) in code.lines.iter().zip(code.first_line..) {
                    @let text = html! {
                        span.muted { (format!("{number:>5}  ")) } (format::excerpt(line.trim_end(), MAX_CODE_LINE_CHARS))
                    };
                    @if (finding.line..=finding.end_line).contains(&number) { mark { (text) } } @else { (text) }
                    "\n"
                }
            }
        }
    }
}

fn precedents_card(visit: &Visit, precedents: &[Precedent]) -> Markup {
    html! {
        section.card #precedents {
            h2 { "In earlier reviews" }
            ol.rows {
                @for precedent in precedents { li { div { (precedent_row(visit, precedent)) } } }
            }
        }
    }
}

fn precedent_row(visit: &Visit, precedent: &Precedent) -> Markup {
    html! {
        a href=(visit.link(&links::finding(precedent.id), &[])) { (lists::title(&precedent.title)) }
        p.facts {
            span { "Review " (format::review_name(&precedent.review)) }
            (badge::status(precedent.status, precedent.status.as_str()))
            @if let Some(reason) = precedent.reason { span { (format::spaced(reason.as_str())) } }
            @if precedent.regression { strong { "fixed and merged" } }
            (visit.time(precedent.opened_at))
        }
        @if let Some(comment) = &precedent.comment {
            blockquote { (format::excerpt(comment, MAX_COMMENT_CHARS)) }
        }
    }
}

fn near_misses_card(visit: &Visit, near_misses: &[FindingView]) -> Markup {
    html! {
        section.card #similar {
            h2 { "Alike in this review" }
            p.muted.small { "These fell just short of being joined to it. Merge one that is the same problem." }
            ul.rows {
                @for other in near_misses { (FindingRow::of(other).render(visit)) }
            }
        }
    }
}

fn history_row(visit: &Visit, entry: &HistoryEntry) -> Markup {
    html! {
        li {
            div {
                (lists::with_finding_links(visit, &entry.message))
                @if let Some(comment) = &entry.comment {
                    blockquote { (format::excerpt(comment, MAX_COMMENT_CHARS)) }
                }
                div.facts {
                    span { "round " (entry.round) }
                    (visit.time(entry.at))
                }
            }
        }
    }
}
