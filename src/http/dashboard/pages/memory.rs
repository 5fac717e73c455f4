//! The dismissals that a project remembers.

use axum::response::Response;
use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::forms::see;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::{badge, format, lists, pager};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::{IdPath, ProjectPath};
use crate::http::query::Query;
use crate::model::Word;
use crate::service::{Operation, Paging};
use crate::text::count;
use crate::view::{MemoryView, place};

const MAX_COMMENT_CHARS: usize = 300;

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let memories = visit.service.list_memories(&visit.caller, &project, &paging).await?;
    let total = visit.service.count_memories(&visit.caller, &project).await?;
    let content = html! {
        h1 { "Memory" }
        section.card #remembered {
            h2 #total { (count(total, "remembered dismissal")) }
            p.muted.small {
                "These problems arrive dismissed in later reviews, from any agent. To add one, choose \
                 “remember it” when you dismiss a finding. To forget one reopens it in open reviews."
            }
            ol.rows {
                @for memory in &memories.items { (memory_row(&visit, &project, memory)) }
            }
        }
        (pager::render(&visit, memories.next_cursor.as_deref()))
    };
    Ok(visit.page("Memory", Some(&project), Section::MEMORY, content))
}

pub async fn forget(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<Response> {
    visit.service.forget(&visit.caller, &project, id).await?;
    Ok(see(&visit, &Section::MEMORY.path(Some(&project))))
}

fn memory_row(visit: &Visit, project: &str, memory: &MemoryView) -> Markup {
    let forget = format!("{}/{}/forget", Section::MEMORY.path(Some(project)), memory.id);
    html! {
        li {
            div {
                a href=(visit.link(&links::finding(memory.id), &[])) { (lists::title(&memory.title)) }
                p.facts {
                    span { "up to " (badge::severity(memory.severity)) }
                    @if !memory.file.is_empty() { code { (place(&memory.file, memory.line)) } }
                    span { (format::spaced(memory.reason.as_str())) ", by " (memory.actor) }
                    (visit.time(memory.at))
                    span { "applied " (count(memory.applied, "time")) }
                }
                @if let Some(comment) = &memory.comment { blockquote { (format::excerpt(comment, MAX_COMMENT_CHARS)) } }
            }
            @if visit.may(Operation::ForgetMemory) {
                form method="post" action=(visit.link(&forget, &[])) { button.quiet { "Forget" } }
            }
        }
    }
}
