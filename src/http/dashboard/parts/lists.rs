//! Reviews and findings as rows of a list.

use maud::{Markup, html};
use uuid::fmt::Hyphenated;

use super::{badge, format, merge};
use crate::http::dashboard::forms::several;
use crate::http::dashboard::links;
use crate::http::dashboard::visit::Visit;
use crate::model::{Status, Word, names};
use crate::text::{count, printable};
use crate::view::{FindingView, ReviewView};

const MAX_TITLE_CHARS: usize = 200;

pub fn reviews(visit: &Visit, reviews: &[ReviewView], names_projects: bool) -> Markup {
    html! {
        ul.rows {
            @for review in reviews { (review_row(visit, review, names_projects)) }
        }
    }
}

fn review_row(visit: &Visit, review: &ReviewView, names_project: bool) -> Markup {
    let title = format::excerpt(review.title.as_deref().unwrap_or_default(), MAX_TITLE_CHARS);
    html! {
        li.review {
            div {
                a href=(visit.link(&links::review(&review.project, &review.name), &[])) {
                    @if names_project { (review.project) " " }
                    (format::review_name(&review.name)) " " (title)
                }
                div.facts {
                    span { (review.state) }
                    @if let Some(author) = &review.author { span { "by " (author) } }
                    span { (count(review.rounds.len(), "round")) }
                    span { (review.open_findings) " of " (count(review.total_findings, "finding")) " open" }
                    (visit.time(review.active_at))
                }
                @if let Some(record) = &review.merge { (merge::render(visit, record)) }
            }
            (badge::verdict(review.verdict))
        }
    }
}

/// One finding of a list.
pub struct FindingRow<'a> {
    pub finding: &'a FindingView,
    /// Its status, or the change that led to it.
    pub label: &'a str,
    pub names_review: bool,
    pub holds_back: bool,
    /// Whether it has a box with which to dismiss it, and whether that is ticked.
    pub is_chosen: Option<bool>,
}

impl<'a> FindingRow<'a> {
    pub fn of(finding: &'a FindingView) -> Self {
        let label = finding.status.as_str();
        Self { finding, label, names_review: false, holds_back: false, is_chosen: None }
    }

    pub fn render(&self, visit: &Visit) -> Markup {
        let finding = self.finding;
        let review = visit.link(&links::review(&finding.project, &finding.review), &[]);
        html! {
            li.finding {
                @if let Some(is_chosen) = self.is_chosen {
                    span.choice {
                        @if finding.status == Status::Open { (several::checkbox(finding, is_chosen)) }
                    }
                }
                (badge::severity(finding.severity))
                div {
                    a href=(visit.link_as_of(&links::finding(finding.id))) { (title(&finding.title)) }
                    div.facts {
                        @if self.holds_back { strong { "holds it back" } }
                        @if self.names_review { a href=(review) { (format::review_name(&finding.review)) } }
                        @if !finding.file.is_empty() { code { (finding.place()) } }
                        @if !finding.category.is_empty() { span { (finding.category) } }
                        span { "by " (finding.agents.join(", ")) }
                        (visit.time(finding.opened_at))
                    }
                }
                (badge::status(finding.status, self.label))
            }
        }
    }
}

pub fn title(text: &str) -> String {
    if text.is_empty() { "(no text)".into() } else { format::excerpt(text, MAX_TITLE_CHARS) }
}

/// A message names findings by their ids, which a reader would rather follow.
pub fn with_finding_links(visit: &Visit, message: &str) -> Markup {
    html! {
        @for word in printable(message).split_inclusive([' ', ',', ';']) {
            @let bare = word.trim_end_matches([' ', ',', ';']);
            @match bare.parse::<Hyphenated>().map(Hyphenated::into_uuid) {
                Ok(id) => { a href=(visit.link(&links::finding(id), &[])) { (names::short_id(id)) } (word[bare.len()..]) }
                Err(_) => (word),
            }
        }
    }
}
