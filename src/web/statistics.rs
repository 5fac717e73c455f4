//! Scorecards and hotspots.

use maud::{Markup, html};

use super::layout::Visit;
use super::links;
use super::parts::{self, Period, rate};
use crate::analytics::agents::Scorecard;
use crate::analytics::hotspots::Hotspot;
use crate::api::extract::{ProjectPath, Query};
use crate::error::Result;

const HOTSPOTS: usize = 15;
/// The overlap table grows with the square of the agents.
const MOST_COMPARED: usize = 12;

pub async fn scorecards(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
) -> Result<Markup> {
    visit.app.store.project(&project).await?;
    let cards = visit.app.store.scorecards(&visit.caller, &period.window(&project)?).await?;
    let compared = &cards.agents[..cards.agents.len().min(MOST_COMPARED)];
    let levels = ["high", "medium", "low", "unstated"];
    let content = html! {
        (period.heading("Agents"))
        (table("By agent", &cards.agents, |name| html! { a href=(links::findings(&project, &[("agent", name)])) { (name) } }))
        @if !cards.models.is_empty() { (table("By model", &cards.models, |name| html! { (name) })) }
        div.pair {
            (grid("Overlap", "The share of each row's findings that the column also reported.", compared, &compared.iter().map(|card| &*card.name).collect::<Vec<_>>(), |card, other| card.overlap.get(other).copied()))
            (grid("Fixed, by stated confidence", "A well-calibrated agent is fixed more often when it is sure.", &cards.agents, &levels, |card, level| card.by_confidence.get(level).map(|outcomes| outcomes.fixed)))
        }
    };
    Ok(visit.page("Agents", Some((&project, "Agents")), content))
}

fn table(title: &str, cards: &[Scorecard], name: impl Fn(&str) -> Markup) -> Markup {
    let columns = [
        "Findings",
        "Fixed",
        "False positives",
        "Caught alone",
        "Failed runs",
        "Median run",
        "Cost a fix",
    ];
    html! {
        section.card {
            h2 { (title) }
            div.scroll tabindex="0" { table {
                thead { tr { td {} @for column in columns { th.number { (column) } } } }
                tbody { @for card in cards { tr {
                    th scope="row" { (name(&card.name)) }
                    td.number { (card.outcomes.reported) }
                    @for share in [card.outcomes.fixed, card.outcomes.false_positive, card.alone, card.failures] { td.number { (rate(share)) } }
                    td.number { (card.duration_ms.median.map_or("–".into(), |ms| parts::span(ms / 1_000))) }
                    td.number { (card.cost.usd_per_fixed.map_or("–".into(), |cost| format!("${cost:.2}"))) }
                } } }
            } }
        }
    }
}

fn grid(
    title: &str,
    note: &str,
    cards: &[Scorecard],
    columns: &[&str],
    cell: impl Fn(&Scorecard, &str) -> Option<crate::analytics::Rate>,
) -> Markup {
    html! {
        section.card {
            h2 { (title) }
            p.muted.small { (note) }
            div.scroll tabindex="0" { table {
                thead { tr { td {} @for column in columns { th.number { (column) } } } }
                tbody { @for card in cards { tr {
                    th scope="row" { (card.name) }
                    @for column in columns { td.number { @match cell(card, column).filter(|share| share.of > 0) { Some(share) => (rate(share)), None => "–" } } }
                } } }
            } }
        }
    }
}

pub async fn hotspots(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
) -> Result<Markup> {
    visit.app.store.project(&project).await?;
    let spots =
        visit.app.store.hotspots(&visit.caller, &period.window(&project)?, HOTSPOTS).await?;
    let list = |title: &str, filter: &str, spots: &[Hotspot]| {
        html! {
            section.card {
                h2 { (title) }
                div.scroll tabindex="0" { table {
                    thead { tr { td {} th { "Reviews" } @for column in ["Findings", "Open", "High or critical"] { th.number { (column) } } } }
                    tbody { @for spot in spots { tr {
                        th.path scope="row" { a href=(links::findings(&project, &[(filter, &spot.name)])) { (spot.name) } }
                        td.share { meter value=(spot.reviews) max=(spots[0].reviews) aria-hidden="true" {} " " (spot.reviews) }
                        @for number in [spot.findings, spot.open, spot.severe] { td.number { (number) } }
                    } } }
                } }
            }
        }
    };
    let content = html! {
        (period.heading("Hotspots"))
        (list("Files", "file", &spots.files))
        div.pair { (list("Folders", "file", &spots.folders)) (list("Categories", "category", &spots.categories)) }
    };
    Ok(visit.page("Hotspots", Some((&project, "Hotspots")), content))
}
