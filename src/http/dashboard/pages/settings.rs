//! A project's settings and suppression rules.

use axum::response::Response;
use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::forms::{rules, settings};
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::parts::format;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::model::{Suppression, Word};
use crate::service::{Operation, Paging, now};

/// No project may have this many rules, so one page holds them all.
const ALL_RULES: usize = 500;
const MAX_COMMENT_CHARS: usize = 500;

pub async fn show(visit: Visit, ProjectPath { project }: ProjectPath) -> Result<Response> {
    render(visit, &project, None, &rules::Input::default()).await
}

/// The inputs are what the visitor had entered in a form that was refused.
pub async fn render(
    visit: Visit,
    project: &str,
    input: Option<settings::Input>,
    rule_input: &rules::Input,
) -> Result<Response> {
    let stored = visit.service.project(&visit.caller, project).await?;
    let input = input.unwrap_or_else(|| settings::Input::of(&stored.settings));
    let paging = Paging { limit: Some(ALL_RULES), cursor: None };
    let listed = visit.service.list_suppressions(&visit.caller, project, &paging).await?.items;
    let content = html! {
        h1 { "Settings" }
        p.muted { "A change applies to the rounds that open from then on. It takes an admin." }
        @if !stored.former_names.is_empty() { p.muted { "Former names: " (stored.former_names.join(", ")) } }
        section.card #settings { (settings::form(&visit, project, &input)) }
        section.card #rules {
            h2 { "Suppression rules (" (listed.len()) ")" }
            p.muted.small { "A rule dismisses, as they arrive, the findings that meet all its conditions." }
            ul.rows {
                @for rule in &listed { (rule_row(&visit, project, rule)) }
            }
            @if visit.may(Operation::AddSuppression) { (rules::form(&visit, project, rule_input)) }
        }
    };
    Ok(visit.page("Settings", Some(project), Section::SETTINGS, content))
}

fn rule_row(visit: &Visit, project: &str, rule: &Suppression) -> Markup {
    html! {
        li {
            div {
                "Findings"
                @if let Some(path) = &rule.path { " in " code { (path) } }
                @if let Some(category) = &rule.category { " of the category " (category) }
                @if let Some(agent) = &rule.agent { " by " (agent) " alone" }
                @if let Some(severity) = rule.max_severity { " up to " (severity) }
                ": " (format::spaced(rule.reason.as_str()))
                @if let Some(comment) = &rule.comment { blockquote { (format::excerpt(comment, MAX_COMMENT_CHARS)) } }
                div.facts {
                    span { "by " (rule.created_by) }
                    (visit.time(rule.created_at))
                    @if let Some(end) = rule.expires_at {
                        strong { (if end <= now() { "ended " } else { "until " }) (visit.time(end)) }
                    }
                }
            }
            @if visit.may(Operation::DeleteSuppression) { (rules::deletion_form(visit, project, rule.id)) }
        }
    }
}
