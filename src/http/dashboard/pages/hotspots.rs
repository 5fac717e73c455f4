//! The files, folders and categories in which a project's findings recur.

use axum::response::Response;
use maud::{Markup, html};

use crate::analytics::hotspots::Hotspot;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::parts::format::linked_count;
use crate::http::dashboard::parts::table;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::service::TopLimit;

const MAX_HOTSPOTS_SHOWN: usize = 15;
const COLUMNS: &[&str] = &["Reviews", "Findings", "Open", "High or critical"];

pub async fn show(visit: Visit, ProjectPath { project }: ProjectPath) -> Result<Response> {
    visit.check_project_exists(&project).await?;
    let limit = TopLimit { limit: Some(MAX_HOTSPOTS_SHOWN) };
    let query = visit.period.statistics(Some(&project));
    let hotspots = visit.service.hotspots(&visit.caller, &query, limit).await?;
    let card = |title, filter, list: &[Hotspot]| {
        let max_reviews = list.first().map_or(0, |hottest| hottest.reviews);
        let rows = html! { @for hotspot in list { (row(&visit, &project, filter, hotspot, max_reviews)) } };
        table::card(title, None, COLUMNS, rows)
    };
    let mut paths = hotspots.files.iter().chain(&hotspots.folders).map(|hotspot| &hotspot.name);
    let content = html! {
        (visit.period.heading("Hotspots"))
        p.muted { "The findings of the reviews that started in the period, without false positives." }
        @if paths.any(|path| path.starts_with('/') || path.get(1..3) == Some(":/")) {
            p.notice {
                "Some paths hold a checkout's folders, so a file may count under two names. Give "
                code { "--root" } " to " code { "submit" } " or " code { "import" } " to strip those."
            }
        }
        @if hotspots.files.is_empty() && hotspots.categories.is_empty() {
            p.card { "There is none yet. A finding counts here under its file, its folder and its category." }
        } @else {
            (card("Files", "path", &hotspots.files))
            div.pair { (card("Folders", "folder", &hotspots.folders)) (card("Categories", "category", &hotspots.categories)) }
        }
    };
    Ok(visit.page("Hotspots", Some(&project), Section::HOTSPOTS, content))
}

/// `filter` is the search's parameter that takes the hotspot's name.
fn row(visit: &Visit, project: &str, filter: &str, hotspot: &Hotspot, max_reviews: u32) -> Markup {
    let link = |narrower| {
        let filters =
            [(filter, hotspot.name.as_str()), ("without_false_positives", "true"), narrower];
        visit.link_to(project, Section::FINDINGS, &filters)
    };
    let all = link(("status", ""));
    html! {
        tr {
            th.path scope="row" { a href=(all) { (hotspot.name) } }
            td.number { (hotspot.reviews) " " meter value=(hotspot.reviews) max=(max_reviews) aria-hidden="true" {} }
            td.number { (linked_count(hotspot.findings, "", &all)) }
            td.number { (linked_count(hotspot.open, "", &link(("status", "open")))) }
            td.number { (linked_count(hotspot.severe, "", &link(("severity", "high,critical")))) }
        }
    }
}
