//! Searches a project's findings.

use axum::response::Response;
use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::forms::several;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::lists::FindingRow;
use crate::http::dashboard::parts::menu::{self, Choice};
use crate::http::dashboard::parts::pager;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query;
use crate::model::{Severity, Status, Word};
use crate::service::{FindingPage, FindingQuery, Operation, Paging};
use crate::text::count;

/// To count further would make the page slow in a large project.
const MAX_COUNTED: usize = 5_000;
/// A finding that has some words takes far longer to find.
const MAX_COUNTED_WITH_WORDS: usize = 500;

pub async fn show(mut visit: Visit, ProjectPath { project }: ProjectPath) -> Result<Response> {
    visit.check_project_exists(&project).await?;
    let parameters = visit.uri.query().unwrap_or_default();
    let (given, file) = query::parse_with_list::<FindingQuery>(parameters, "file")?;
    let (paging, _) = query::parse_with_list::<Paging>(parameters, "file")?;
    let query = FindingQuery {
        project: Some(project.clone()),
        file,
        review_since: visit.period.since(),
        tz: Some(visit.period.zone.name().to_owned()),
        ..given
    };
    let found = tokio::try_join!(
        visit.service.list_findings(&visit.caller, &query, &paging),
        visit.service.count_findings(&visit.caller, &query, max_counted(&query) + 1),
    );
    let found = visit.unless_refused(found)?;
    let content = html! {
        div.heading { h1 { "Findings" } a href=(csv_link(&visit, &project)) { "Download CSV" } }
        form.card role="search" { (main_filters(&visit, &query)) (more_filters(&query)) }
        @if let Some((page, total)) = found {
            section.card { (heading(&query, total)) (results(&visit, &project, &page)) }
            (pager::render(&visit, page.next_cursor.as_deref()))
        }
    };
    Ok(visit.page("Findings", Some(&project), Section::FINDINGS, content))
}

fn max_counted(query: &FindingQuery) -> usize {
    let has_words = query.q.as_deref().is_some_and(|words| !words.trim().is_empty());
    if has_words { MAX_COUNTED_WITH_WORDS } else { MAX_COUNTED }
}

fn heading(query: &FindingQuery, total: usize) -> Markup {
    let max = max_counted(query);
    html! {
        h2 #total { @if total > max { "Over " } (count(total.min(max), "finding")) }
        @if total == 0 { p.muted { "No finding matches. Findings come from the results that agents post." } }
    }
}

fn csv_link(visit: &Visit, project: &str) -> String {
    let since = visit.period.since().unwrap_or_default();
    let changes = [
        ("project", project),
        ("format", "csv"),
        ("days", ""),
        ("review_since", &since),
        ("tz", visit.period.zone_text()),
    ];
    links::with_parameters("/api/v1/findings", visit.uri.query(), &changes)
}

fn results(visit: &Visit, project: &str, page: &FindingPage) -> Markup {
    let may_dismiss = visit.may(Operation::TriageFinding)
        && page.items.iter().any(|it| it.status == Status::Open);
    let is_chosen = may_dismiss.then_some(false);
    let list = html! {
        ul.rows {
            @for finding in &page.items {
                (FindingRow { names_review: true, is_chosen, ..FindingRow::of(finding) }.render(visit))
            }
        }
    };
    html! {
        @if !page.ignored_words.is_empty() {
            p.notice { "Ignored, as too short or too common: " (page.ignored_words.join(", ")) }
        }
        @if may_dismiss { (several::form(visit, project, list)) } @else { (list) }
    }
}

fn main_filters(visit: &Visit, query: &FindingQuery) -> Markup {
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
            (visit.period.fields("Reviews started in"))
            button.primary { "Search" }
        }
    }
}

/// These are folded away, unless one of them is in use.
fn more_filters(query: &FindingQuery) -> Markup {
    let FindingQuery { review, agent, category, path, folder, id, since, until, .. } = query;
    let is_in_use =
        [review, agent, category, path, folder, id, since, until].iter().any(|it| it.is_some())
            || !query.file.is_empty()
            || query.review_state.is_some()
            || query.reason.is_some()
            || query.without_false_positives.is_some();
    html! {
        details open[is_in_use] {
            summary { "More filters" }
            div.filters {
                (menu::text_input("Review", "review", review.as_deref()))
                (menu::text_input("Agent", "agent", agent.as_deref()))
                (menu::text_input("Category", "category", category.as_deref()))
                @if query.file.is_empty() && path.is_none() && folder.is_none() {
                    (menu::text_input("Path begins", "file", None))
                }
                @for prefix in &query.file { (menu::text_input("Path begins", "file", Some(prefix))) }
                @for (label, name, value) in [("File", "path", path), ("Folder", "folder", folder), ("Id ends", "id", id)] {
                    @if value.is_some() { (menu::text_input(label, name, value.as_deref())) }
                }
            }
            div.filters {
                (menu::word_filter("Review state", "review_state", query.review_state))
                (menu::word_filter("Dismissed as", "reason", query.reason))
                (menu::date_input("Opened from", "since", since.as_deref()))
                (menu::date_input("Opened before", "until", until.as_deref()))
                (menu::checkbox("Without false positives", "without_false_positives", query.without_false_positives == Some(true)))
            }
        }
    }
}
