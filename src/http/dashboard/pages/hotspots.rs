//! The files, folders and categories in which a project's findings recur.

use maud::{Markup, html};

use crate::analytics::hotspots::Hotspot;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::period::Period;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query::Query;
use crate::service::HotspotLimit;

const MAX_HOTSPOTS_SHOWN: usize = 15;

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
) -> Result<Markup> {
    visit.check_project_exists(&project).await?;
    let limit = HotspotLimit { limit: Some(MAX_HOTSPOTS_SHOWN) };
    let hotspots = visit.service.hotspots(&visit.caller, &period.query(&project)?, limit).await?;
    let content = html! {
        (period.heading("Hotspots"))
        (hotspot_card(&project, "Files", "file", &hotspots.files))
        div.pair {
            (hotspot_card(&project, "Folders", "file", &hotspots.folders))
            (hotspot_card(&project, "Categories", "category", &hotspots.categories))
        }
    };
    Ok(visit.project_page("Hotspots", &project, Section::HOTSPOTS, content))
}

/// Each name links to a search, in which `filter` is the parameter that takes the name.
fn hotspot_card(project: &str, title: &str, filter: &str, hotspots: &[Hotspot]) -> Markup {
    let max_reviews = hotspots.first().map_or(0, |hottest| hottest.reviews);
    html! {
        section.card {
            h2 { (title) }
            div.scroll tabindex="0" {
                table {
                    thead {
                        tr {
                            td {}
                            th { "Reviews" }
                            th.number { "Findings" }
                            th.number { "Open" }
                            th.number { "High or critical" }
                        }
                    }
                    tbody {
                        @for hotspot in hotspots {
                            @let link = links::search(project, &[(filter, &hotspot.name)]);
                            (hotspot_row(hotspot, &link, max_reviews))
                        }
                    }
                }
            }
        }
    }
}

fn hotspot_row(hotspot: &Hotspot, link: &str, max_reviews: u32) -> Markup {
    html! {
        tr {
            th.path scope="row" { a href=(link) { (hotspot.name) } }
            td.share {
                meter value=(hotspot.reviews) max=(max_reviews) aria-hidden="true" {}
                " " (hotspot.reviews)
            }
            td.number { (hotspot.findings) }
            td.number { (hotspot.open) }
            td.number { (hotspot.severe) }
        }
    }
}
