//! Reviews and findings as rows of a list.

use maud::{Markup, html};

use super::{badge, format};
use crate::http::dashboard::links;
use crate::model::Word;
use crate::text::{count, cut};
use crate::view::{FindingView, ReviewView, RoundFinding};

const MAX_TITLE_CHARS: usize = 200;

pub fn reviews(reviews: &[ReviewView]) -> Markup {
    html! {
        @if reviews.is_empty() { p.muted { "There are no such reviews." } }
        ul.rows {
            @for review in reviews { (review_row(review)) }
        }
    }
}

fn review_row(review: &ReviewView) -> Markup {
    let title = cut(review.title.as_deref().unwrap_or_default(), MAX_TITLE_CHARS, "…");
    html! {
        li.review {
            div {
                a href=(links::review(&review.project, &review.name)) {
                    (format::review_name(&review.name)) " " (title)
                }
                div.facts {
                    span { (review.state) }
                    span { (count(review.rounds.len(), "round")) }
                    (open_findings(review.open_findings, review.total_findings))
                    (format::timestamp(review.active_at))
                }
            }
            (badge::verdict(review.verdict))
        }
    }
}

pub fn open_findings(open: usize, total: usize) -> Markup {
    html! { span { (open) " of " (count(total, "finding")) " open" } }
}

/// Findings of any review, each with its status and a link to its review.
pub fn findings_of_project(findings: &[FindingView]) -> Markup {
    html! {
        ul.rows {
            @for finding in findings {
                (finding_row(finding, finding.status.as_str(), Some(review_link(finding))))
            }
        }
    }
}

/// Findings of one round, each with what the round did to it.
pub fn findings_of_round(findings: &[RoundFinding]) -> Markup {
    html! {
        ul.rows {
            @for listed in findings { (finding_row(&listed.finding, listed.change.as_str(), None)) }
        }
    }
}

fn review_link(finding: &FindingView) -> Markup {
    html! {
        a href=(links::review(&finding.project, &finding.review)) {
            (format::review_name(&finding.review))
        }
    }
}

fn finding_row(finding: &FindingView, status_label: &str, review_link: Option<Markup>) -> Markup {
    html! {
        li.finding {
            (badge::severity(finding.severity))
            div {
                a href=(links::finding(finding.id)) {
                    (format::excerpt(&finding.title, MAX_TITLE_CHARS))
                    @if finding.title.is_empty() { "(no text)" }
                }
                div.facts {
                    @if let Some(link) = review_link { (link) }
                    @if !finding.file.is_empty() { code { (finding.place()) } }
                    @if !finding.category.is_empty() { span { (finding.category) } }
                    span { "by " (finding.agents.join(", ")) }
                }
            }
            (badge::status(finding.status, status_label))
        }
    }
}
