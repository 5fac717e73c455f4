//! What a project remembers, and the problems that keep coming back in it.

use axum::response::Redirect;
use maud::{Markup, html};

use crate::analytics::recurring::RecurringProblem;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::period::Period;
use crate::http::dashboard::parts::{badge, format};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::{IdPath, ProjectPath};
use crate::http::query::Query;
use crate::model::Word;
use crate::service::{HotspotLimit, Paging};
use crate::text::count;
use crate::view::{MemoryView, place};

const MAX_RECURRING_SHOWN: usize = 15;
const MAX_TITLE_CHARS: usize = 120;
const MAX_COMMENT_CHARS: usize = 300;

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    visit.check_project_exists(&project).await?;
    let limit = HotspotLimit { limit: Some(MAX_RECURRING_SHOWN) };
    let recurring = visit.service.recurring(&visit.caller, &period.query(&project)?, limit).await?;
    let memories = visit.service.list_memories(&visit.caller, &project, &paging).await?;
    let content = html! {
        (period.heading("Memory"))
        (recurring_card(&recurring.items))
        section.card #remembered {
            h2 { "Remembered dismissals" }
            p.muted.small { "These problems arrive dismissed in later reviews, from any agent." }
            ol.rows {
                @for memory in &memories.items {
                    (memory_row(&project, memory, visit.may_triage()))
                }
            }
            (visit.next_page_link(memories.next_cursor.as_deref()))
        }
    };
    Ok(visit.project_page("Memory", &project, Section::MEMORY, content))
}

pub async fn forget(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<Redirect> {
    visit.service.forget(&visit.caller, &project, id).await?;
    Ok(Redirect::to(&Section::MEMORY.link(&project)))
}

fn recurring_card(problems: &[RecurringProblem]) -> Markup {
    html! {
        section.card #recurring {
            h2 { "Recurring problems" }
            div.scroll tabindex="0" {
                table {
                    thead {
                        tr {
                            td {}
                            th { "Latest" }
                            @for column in ["Reviews", "Findings", "Open", "Fixed", "Dismissed"] {
                                th.number { (column) }
                            }
                        }
                    }
                    tbody {
                        @for problem in problems { (recurring_row(problem)) }
                    }
                }
            }
        }
    }
}

fn recurring_row(problem: &RecurringProblem) -> Markup {
    let outcomes = &problem.outcomes;
    let figures =
        [problem.reviews, problem.findings, outcomes.open, outcomes.fixed, outcomes.dismissed];
    html! {
        tr {
            th scope="row" { (problem.title) }
            td {
                @if let Some(latest) = problem.examples.first() {
                    a href=(links::finding(latest.id)) {
                        (format::excerpt(&latest.title, MAX_TITLE_CHARS))
                    }
                }
            }
            @for figure in figures { td.number { (figure) } }
        }
    }
}

fn memory_row(project: &str, memory: &MemoryView, may_forget: bool) -> Markup {
    html! {
        li {
            div {
                a href=(links::finding(memory.id)) {
                    (format::excerpt(&memory.title, MAX_TITLE_CHARS))
                }
                p.facts {
                    (badge::severity(memory.severity))
                    @if !memory.file.is_empty() { code { (place(&memory.file, memory.line)) } }
                    span { (format::spaced(memory.reason.as_str())) ", by " (memory.actor) }
                    span { "applied " (count(memory.applied, "time")) }
                }
                @if let Some(comment) = &memory.comment {
                    p.muted { (format::excerpt(comment, MAX_COMMENT_CHARS)) }
                }
            }
            @if may_forget {
                @let action = format!("{}/{}/forget", Section::MEMORY.link(project), memory.id);
                form method="post" action=(action) { button.quiet { "Forget" } }
            }
        }
    }
}
