//! Searching a project's findings.

use maud::{Markup, html};

use super::layout::Visit;
use super::{links, parts};
use crate::api::cursor::Paging;
use crate::api::extract::{ProjectPath, Query};
use crate::api::findings::FindingQuery;
use crate::error::Result;
use crate::model::{ReviewState, Severity, Status, Word};

pub async fn search(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(query): Query<FindingQuery>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    visit.app.store.project(&project).await?;
    let query = FindingQuery { project: Some(project.clone()), ..query };
    let page = query.page(&visit.app, &visit.caller, &paging).await?;
    let sorts = [("", "newest"), ("opened_at", "oldest"), ("-severity", "most severe")]
        .map(|(sort, name)| (sort, name.to_owned()));
    let narrowing = [
        ("Review", "review", &query.review),
        ("Agent", "agent", &query.agent),
        ("Category", "category", &query.category),
        ("Path begins", "file", &query.file),
    ];
    let dates = [("Opened from", "since", &query.since), ("Opened before", "until", &query.until)];
    let is_narrowed = narrowing.iter().chain(&dates).any(|(.., value)| value.is_some())
        || query.review_state.is_some();
    let content = html! {
        div.heading {
            h1 { "Findings" }
            a href=(links::with("/api/v1/findings", visit.uri.query(), &[("project", &project), ("format", "csv")])) { "Download CSV" }
        }
        form.card role="search" {
            div.filters {
                label.grow { "Words" input type="search" name="q" value=[&query.q]; }
                (parts::select("Status", "status", query.status.as_deref(), parts::any_of::<Status>()))
                (parts::select("Severity", "severity", query.severity.as_deref(), parts::any_of::<Severity>().chain([("high,critical", "high or critical".into())])))
                (parts::select("Sort", "sort", query.sort.map(Word::as_str), sorts))
                button.primary { "Search" }
            }
            details open[is_narrowed] {
                summary { "More filters" }
                div.filters {
                    @for (label, name, value) in narrowing { label.grow { (label) input name=(name) value=[value] size="10"; } }
                    (parts::select("Review state", "review_state", query.review_state.map(Word::as_str), parts::any_of::<ReviewState>()))
                    @for (label, name, value) in dates { label { (label) input type="date" name=(name) value=[value]; } }
                }
            }
        }
        section.card {
            @if page.items.is_empty() { p.muted { "No finding matches." } }
            (parts::finding_list(page.items.iter().map(|finding| (finding, finding.status.as_str())), true))
        }
        (visit.next_page(page.next_cursor.as_deref()))
    };
    Ok(visit.page("Findings", Some((&project, "Findings")), content))
}
