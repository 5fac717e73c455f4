//! The top of both pages of a review: its timeline and its audit trail.

use maud::{Markup, html};

use super::{badge, format, lists};
use crate::http::dashboard::links;
use crate::view::ReviewView;

const MAX_TITLE_CHARS: usize = 300;

/// The page that the heading is on. It links to the other one.
#[derive(Clone, Copy)]
pub enum ReviewPage {
    Timeline,
    AuditTrail,
}

pub fn render(review: &ReviewView, page: ReviewPage) -> Markup {
    let review_link = links::review(&review.project, &review.name);
    let title = format::excerpt(review.title.as_deref().unwrap_or_default(), MAX_TITLE_CHARS);
    html! {
        div.heading {
            h1 { (format::review_name(&review.name)) " " (title) }
            span #verdict { (badge::verdict(review.verdict)) }
        }
        p.facts {
            span { (review.state) }
            @if let Some(author) = &review.author { span { "by " (author) } }
            (lists::open_findings(review.open_findings, review.total_findings))
            @if let Some(url) = &review.url { a href=(url) rel="noreferrer" { "The change" } }
            @match page {
                ReviewPage::Timeline => a href={ (review_link) "/audit" } { "Audit trail" },
                ReviewPage::AuditTrail => a href=(review_link) { "Rounds" },
            }
            a href={ "/api/v1" (review_link) "/brief" } { "Brief" }
        }
    }
}
