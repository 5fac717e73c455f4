//! Searches a project's findings.

use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::lists;
use crate::http::dashboard::parts::menu::{self, Choice};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query::Query;
use crate::model::{Severity, Status, Word};
use crate::service::{FindingQuery, Paging};

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(mut query): Query<FindingQuery>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    visit.check_project_exists(&project).await?;
    query.project = Some(project.clone());
    let findings = visit.service.list_findings(&visit.caller, &query, &paging).await?;
    let as_csv = [("project", project.as_str()), ("format", "csv")];
    let csv_link = links::with_parameters("/api/v1/findings", visit.uri.query(), &as_csv);
    let content = html! {
        div.heading {
            h1 { "Findings" }
            a href=(csv_link) { "Download CSV" }
        }
        form.card role="search" {
            (main_filters(&query))
            (more_filters(&query))
        }
        section.card {
            @if findings.items.is_empty() { p.muted { "No finding matches." } }
            (lists::findings_of_project(&findings.items))
        }
        (visit.next_page_link(findings.next_cursor.as_deref()))
    };
    Ok(visit.project_page("Findings", &project, Section::FINDINGS, content))
}

fn main_filters(query: &FindingQuery) -> Markup {
    let statuses = menu::any_or_words::<Status>();
    let mut severities = menu::any_or_words::<Severity>();
    severities.push(Choice::new("high,critical", "high or critical"));
    let sorts = [
        Choice::new("", "newest"),
        Choice::new("opened_at", "oldest"),
        Choice::new("-severity", "most severe"),
    ];
    html! {
        div.filters {
            label.grow { "Words" input type="search" name="q" value=[&query.q]; }
            (menu::select("Status", "status", query.status.as_deref(), &statuses))
            (menu::select("Severity", "severity", query.severity.as_deref(), &severities))
            (menu::select("Sort", "sort", query.sort.map(Word::as_str), &sorts))
            button.primary { "Search" }
        }
    }
}

/// These are folded away, unless one of them is in use.
fn more_filters(query: &FindingQuery) -> Markup {
    let is_in_use = query.review.is_some()
        || query.agent.is_some()
        || query.category.is_some()
        || !query.file.is_empty()
        || query.review_state.is_some()
        || query.since.is_some()
        || query.until.is_some();
    html! {
        details open[is_in_use] {
            summary { "More filters" }
            div.filters {
                (text_input("Review", "review", query.review.as_deref()))
                (text_input("Agent", "agent", query.agent.as_deref()))
                (text_input("Category", "category", query.category.as_deref()))
                (text_input("Path begins", "file", query.file.first().map(String::as_str)))
                (menu::word_filter("Review state", "review_state", query.review_state))
                (date_input("Opened from", "since", query.since.as_deref()))
                (date_input("Opened before", "until", query.until.as_deref()))
            }
        }
    }
}

fn text_input(label: &str, name: &str, value: Option<&str>) -> Markup {
    html! { label.grow { (label) input name=(name) value=[value] size="10"; } }
}

fn date_input(label: &str, name: &str, value: Option<&str>) -> Markup {
    html! { label { (label) input type="date" name=(name) value=[value]; } }
}
