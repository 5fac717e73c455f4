//! The forms that add and delete a project's suppression rules.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use uuid::Uuid;

use super::see;
use crate::error::Result;
use crate::http::body::Form;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::pages::settings as page;
use crate::http::dashboard::parts::menu;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::{IdPath, ProjectPath};
use crate::model::zone::parse_instant;
use crate::model::{Dismissal, Severity, time};
use crate::service::NewSuppression;

#[derive(Default, Deserialize)]
pub struct Input {
    path: Option<String>,
    category: Option<String>,
    agent: Option<String>,
    max_severity: Option<Severity>,
    reason: Option<String>,
    comment: Option<String>,
    expires_at: Option<String>,
}

fn action(visit: &Visit, project: &str, rest: &str) -> String {
    visit.link(&format!("{}/rules{rest}", Section::SETTINGS.path(Some(project))), &[])
}

pub fn form(visit: &Visit, project: &str, input: &Input) -> Markup {
    html! {
        form.stack.below method="post" action=(action(visit, project, "")) {
            div.filters {
                (menu::text_input("Path, such as vendor/**", "path", input.path.as_deref()))
                (menu::text_input("Category", "category", input.category.as_deref()))
                (menu::text_input("Agent", "agent", input.agent.as_deref()))
                (menu::word_filter("Up to", "max_severity", input.max_severity))
            }
            div.filters {
                (menu::select("Dismiss as", "reason", input.reason.as_deref(), &menu::words::<Dismissal>()))
                (menu::text_input("Comment", "comment", input.comment.as_deref()))
                (menu::date_input("Until", "expires_at", input.expires_at.as_deref()))
                button { "Add the rule" }
            }
        }
    }
}

pub fn deletion_form(visit: &Visit, project: &str, id: Uuid) -> Markup {
    html! { form method="post" action=(action(visit, project, &format!("/{id}/delete"))) { button.quiet { "Delete" } } }
}

pub async fn add(
    mut visit: Visit,
    ProjectPath { project }: ProjectPath,
    Form(input): Form<Input>,
) -> Result<Response> {
    let outcome = async {
        let expires_at = parse_instant("until", input.expires_at.as_deref(), visit.period.zone)?;
        let rule = NewSuppression {
            path: input.path.clone(),
            category: input.category.clone(),
            agent: input.agent.clone(),
            max_severity: input.max_severity,
            reason: input.reason.clone().unwrap_or_default(),
            comment: input.comment.clone(),
            expires_at: expires_at.map(time::rfc3339),
        };
        visit.service.add_suppression(&visit.caller, &project, rule).await
    };
    let outcome = outcome.await;
    if visit.unless_refused(outcome)?.is_some() {
        return Ok(see(&visit, &Section::SETTINGS.path(Some(&project))));
    }
    page::render(visit, &project, None, &input).await
}

pub async fn delete(
    mut visit: Visit,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<Response> {
    let outcome = visit.service.delete_suppression(&visit.caller, &project, id).await;
    if visit.unless_missing(outcome)?.is_some() {
        return Ok(see(&visit, &Section::SETTINGS.path(Some(&project))));
    }
    page::render(visit, &project, None, &Input::default()).await
}
