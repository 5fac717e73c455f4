//! The list of a project's reviews.

use maud::{Markup, html};

use super::layout::Visit;
use super::{links, parts};
use crate::api::cursor::Paging;
use crate::api::extract::{ProjectPath, Query};
use crate::api::reviews::ReviewFilter;
use crate::error::Result;
use crate::model::{ReviewState, Verdict, Word};
use crate::text::{count, cut};
use crate::view::ReviewView;

pub async fn list(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(filter): Query<ReviewFilter>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let page = filter.page(&visit.app, &project, &paging).await?;
    let content = html! {
        div.heading {
            h1 { "Reviews" }
            form.filters {
                (parts::select("State", "state", filter.state.map(Word::as_str), parts::any_of::<ReviewState>()))
                (parts::select("Verdict", "verdict", filter.verdict.map(Word::as_str), parts::any_of::<Verdict>()))
                button { "Apply" }
            }
        }
        section.card { (rows(&page.items)) }
        (visit.next_page(page.next_cursor.as_deref()))
    };
    Ok(visit.page("Reviews", Some((&project, "Reviews")), content))
}

pub fn rows(reviews: &[ReviewView]) -> Markup {
    html! {
        @if reviews.is_empty() { p.muted { "There are no such reviews." } }
        ul.rows {
            @for review in reviews {
                li.review {
                    div {
                        a href=(links::review(&review.project, &review.name)) {
                            (parts::review_name(&review.name)) " " (cut(review.title.as_deref().unwrap_or_default(), 200, "…"))
                        }
                        div.facts {
                            span { (review.state) }
                            span { (count(review.rounds.len(), "round")) }
                            span { (review.open_findings) " of " (count(review.total_findings, "finding")) " open" }
                            (parts::moment(review.active_at))
                        }
                    }
                    (parts::verdict(review.verdict))
                }
            }
        }
    }
}
