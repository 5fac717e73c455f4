//! The first page: the list of projects, or what stands in for it where there is one or none.

use axum::http::{HeaderMap, header};
use maud::{Markup, html};

use super::overview;
use crate::error::Result;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::period::Period;
use crate::http::dashboard::visit::Visit;
use crate::http::query::Query;
use crate::service::{Caller, Page, Paging};
use crate::view::ProjectView;

const PROJECTS_PER_PAGE: usize = 100;
const DEFAULT_HOST: &str = "127.0.0.1:7878";

const EXAMPLE_RESULT: &str = concat!(
    r#"{"verdict": "BLOCKING", "findings": [{"severity": "critical", "file": "src/orders.py","#,
    "\n",
    r#"    "line": 42, "category": "security", "#,
    r#""description": "The coupon code is pasted into the SQL text."}]}"#,
);

pub async fn show(
    visit: Visit,
    headers: HeaderMap,
    Query(paging): Query<Paging>,
    Query(period): Query<Period>,
) -> Result<Markup> {
    let paging = Paging { limit: Some(PROJECTS_PER_PAGE), cursor: paging.cursor };
    let projects = visit.service.list_projects(&visit.caller, &paging).await?;
    let content = match projects.items.as_slice() {
        [] => first_steps(&visit.caller, host_of(&headers)),
        [only] if paging.cursor.is_none() => {
            return overview::render(&visit, &only.name, &period).await;
        }
        _ => project_list(&visit, &projects),
    };
    Ok(visit.page("Projects", content))
}

fn host_of(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or(DEFAULT_HOST)
}

fn project_list(visit: &Visit, projects: &Page<ProjectView>) -> Markup {
    html! {
        h1 { "Projects" }
        ul.rows.card {
            @for project in &projects.items {
                li { a href=(links::project(&project.name)) { (project.name) } }
            }
        }
        (visit.next_page_link(projects.next_cursor.as_deref()))
    }
}

fn first_steps(caller: &Caller, host: &str) -> Markup {
    html! {
        section.card {
            h1 { "No reviews yet" }
            p {
                "Post an agent's output, then reload this page. "
                "The project, review and round are created on first use."
            }
            pre { code { (example_command(caller, host)) } }
            p {
                "Or load an archive with " code { "reviewdb import" }
                ", or look around with " code { "reviewdb serve --demo" } "."
            }
        }
    }
}

/// A command that works as it stands for this visitor, on this server.
fn example_command(caller: &Caller, host: &str) -> String {
    let project = links::project(caller.project.as_deref().unwrap_or("shop"));
    let url = format!("http://{host}/api/v1{project}/reviews/1/results?agent=security");
    let mut lines = vec![format!("curl '{url}'")];
    if caller.has_token {
        lines.push(r#"-H "Authorization: Bearer $REVIEWDB_TOKEN""#.to_owned());
    }
    lines.push(format!("--data-binary '{EXAMPLE_RESULT}'"));
    lines.join(" \\\n  ")
}
