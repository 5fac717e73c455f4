//! The top of both pages of a review: its timeline and its audit trail.

use maud::{Markup, html};

use super::{badge, format};
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::visit::Visit;
use crate::view::ReviewView;

const MAX_TITLE_CHARS: usize = 300;

/// The page that the heading is on. It links to the other one.
#[derive(Clone, Copy)]
pub enum ReviewPage {
    Timeline,
    AuditTrail,
}

pub fn render(visit: &Visit, review: &ReviewView, page: ReviewPage) -> Markup {
    let path = links::review(&review.project, &review.name);
    let title = format::excerpt(review.title.as_deref().unwrap_or_default(), MAX_TITLE_CHARS);
    let findings = |status| {
        let filters = [("review", review.name.as_str()), ("status", status), ("days", "")];
        visit.link_to(&review.project, Section::FINDINGS, &filters)
    };
    html! {
        div.heading {
            h1 { (format::review_name(&review.name)) " " (title) }
            span #verdict { (badge::verdict(review.verdict)) }
        }
        p.facts {
            span { (review.state) }
            @if let Some(author) = &review.author { span { "by " (author) } }
            // The search knows only the present.
            @if visit.parameter("as_of").is_none() {
                (format::linked_count(review.open_findings, "open", &findings("open")))
                (format::linked_count(review.total_findings, "in all", &findings("")))
            }
            @if let Some(url) = &review.url { a href=(url) rel="noreferrer" { "The change" } }
            @match page {
                ReviewPage::Timeline => a href=(visit.link(&format!("{path}/audit"), &[])) { "Audit trail" },
                ReviewPage::AuditTrail => a href=(visit.link(&path, &[])) { "Rounds" },
            }
            a href={ "/api/v1" (path) "/brief" } { "Brief" }
        }
    }
}
