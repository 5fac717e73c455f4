//! The problems that keep coming back in a project.

use axum::response::Response;
use maud::{Markup, html};

use crate::analytics::recurring::RecurringProblem;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::{badge, format, lists};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::model::Word;
use crate::service::TopLimit;
use crate::text::count;
use crate::view::place;

const MAX_PROBLEMS_SHOWN: usize = 30;

pub async fn show(visit: Visit, ProjectPath { project }: ProjectPath) -> Result<Response> {
    visit.check_project_exists(&project).await?;
    let limit = TopLimit { limit: Some(MAX_PROBLEMS_SHOWN) };
    let query = visit.period.statistics(Some(&project));
    let recurring = visit.service.recurring(&visit.caller, &query, limit).await?;
    let content = html! {
        (visit.period.heading("Recurring problems"))
        section.card #recurring {
            p.muted.small {
                "A problem shows here once two reviews have raised it in like words. These are the most \
                 widespread, among the latest " (count(recurring.findings_read, "finding")) "."
            }
            ol.rows {
                @for problem in &recurring.items { li { div { (problem_row(&visit, problem)) } } }
            }
        }
    };
    Ok(visit.page("Recurring problems", Some(&project), Section::RECURRING, content))
}

fn problem_row(visit: &Visit, problem: &RecurringProblem) -> Markup {
    let outcomes = &problem.outcomes;
    html! {
        strong { (problem.title) }
        div.facts {
            span { (count(problem.findings, "finding")) " in " (count(problem.reviews, "review")) " and " (count(problem.files, "file")) }
            span { (outcomes.open) " open, " (outcomes.fixed) " fixed, " (outcomes.dismissed) " dismissed" }
        }
        details {
            summary { "The latest examples" }
            ul.decisions {
                @for example in &problem.examples {
                    li {
                        a href=(visit.link(&links::finding(example.id), &[])) { (lists::title(&example.title)) }
                        div.facts {
                            span { (format::review_name(&example.review)) }
                            code { (place(&example.file, example.line)) }
                            (badge::status(example.status, example.status.as_str()))
                        }
                    }
                }
            }
        }
    }
}
