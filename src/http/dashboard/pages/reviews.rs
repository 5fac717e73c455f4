//! The list of a project's reviews.

use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::parts::{lists, menu};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query::Query;
use crate::service::{Paging, ReviewQuery};

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(query): Query<ReviewQuery>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let reviews = visit.service.list_reviews(&visit.caller, &project, &query, &paging).await?;
    let content = html! {
        div.heading {
            h1 { "Reviews" }
            form.filters {
                (menu::word_filter("State", "state", query.state))
                (menu::word_filter("Verdict", "verdict", query.verdict))
                button { "Apply" }
            }
        }
        section.card { (lists::reviews(&reviews.items)) }
        (visit.next_page_link(reviews.next_cursor.as_deref()))
    };
    Ok(visit.project_page("Reviews", &project, Section::REVIEWS, content))
}
