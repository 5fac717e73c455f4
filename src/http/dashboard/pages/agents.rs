//! The scorecards of a project's agents and models.

use maud::{Markup, html};

use crate::analytics::Rate;
use crate::analytics::agents::Scorecard;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::format::{self, NO_VALUE};
use crate::http::dashboard::parts::period::Period;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query::Query;
use crate::service::ScorecardBuckets;

/// The overlap table grows with the square of the agents.
const MAX_AGENTS_COMPARED: usize = 12;

const SCORE_COLUMNS: &[&str] = &[
    "Findings",
    "Fixed",
    "Fixed by merge",
    "False positives",
    "Caught alone",
    "Failed runs",
    "Median run",
    "Cost a fix",
];
const CONFIDENCE_LEVELS: &[&str] = &["high", "medium", "low", "unstated"];

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
) -> Result<Markup> {
    visit.check_project_exists(&project).await?;
    let query = period.query(&project)?;
    let cards =
        visit.service.scorecards(&visit.caller, &query, ScorecardBuckets::default()).await?;
    let content = html! {
        (period.heading("Agents"))
        (by_agent(&project, &cards.agents))
        @if !cards.models.is_empty() { (by_model(&cards.models)) }
        div.pair {
            (overlap(&cards.agents))
            (calibration(&cards.agents))
        }
    };
    Ok(visit.project_page("Agents", &project, Section::AGENTS, content))
}

fn by_agent(project: &str, agents: &[Scorecard]) -> Markup {
    let rows = html! {
        @for agent in agents {
            tr {
                th scope="row" {
                    a href=(links::search(project, &[("agent", &agent.name)])) { (agent.name) }
                }
                (score_cells(agent))
            }
        }
    };
    table_card("By agent", None, SCORE_COLUMNS, rows)
}

fn by_model(models: &[Scorecard]) -> Markup {
    let rows = html! {
        @for model in models {
            tr {
                th scope="row" { (model.name) }
                (score_cells(model))
            }
        }
    };
    table_card("By model", None, SCORE_COLUMNS, rows)
}

/// The cells come in the order of [`SCORE_COLUMNS`].
fn score_cells(card: &Scorecard) -> Markup {
    let median_run = card.duration_ms.median.map(|ms| format::duration(ms / 1_000));
    let cost_per_fix = card.cost.usd_per_fixed.map(format::dollars);
    html! {
        td.number { (card.outcomes.reported) }
        td.number { (format::rate(card.outcomes.fixed)) }
        (rate_cell(Some(card.resolution)))
        td.number { (format::rate(card.outcomes.false_positive)) }
        td.number { (format::rate(card.alone)) }
        td.number { (format::rate(card.failures)) }
        td.number { (median_run.as_deref().unwrap_or(NO_VALUE)) }
        td.number { (cost_per_fix.as_deref().unwrap_or(NO_VALUE)) }
    }
}

fn overlap(agents: &[Scorecard]) -> Markup {
    let compared = &agents[..agents.len().min(MAX_AGENTS_COMPARED)];
    let names: Vec<&str> = compared.iter().map(|agent| agent.name.as_str()).collect();
    let rows = html! {
        @for agent in compared {
            tr {
                th scope="row" { (agent.name) }
                @for &other in &names { (rate_cell(agent.overlap.get(other).copied())) }
            }
        }
    };
    let note = "The share of each row's findings that the column also reported.";
    table_card("Overlap", Some(note), &names, rows)
}

fn calibration(agents: &[Scorecard]) -> Markup {
    let rows = html! {
        @for agent in agents {
            tr {
                th scope="row" { (agent.name) }
                @for &level in CONFIDENCE_LEVELS {
                    (rate_cell(agent.by_confidence.get(level).map(|outcomes| outcomes.fixed)))
                }
            }
        }
    };
    let note = "A well-calibrated agent is fixed more often when it is sure.";
    table_card("Fixed, by stated confidence", Some(note), CONFIDENCE_LEVELS, rows)
}

fn rate_cell(rate: Option<Rate>) -> Markup {
    match rate {
        Some(rate) if rate.of > 0 => html! { td.number { (format::rate(rate)) } },
        _ => html! { td.number { (NO_VALUE) } },
    }
}

/// Each row begins with a name, which has no entry in `columns`.
fn table_card(title: &str, note: Option<&str>, columns: &[&str], rows: Markup) -> Markup {
    html! {
        section.card {
            h2 { (title) }
            @if let Some(note) = note { p.muted.small { (note) } }
            div.scroll tabindex="0" {
                table {
                    thead {
                        tr {
                            td {}
                            @for column in columns { th.number { (column) } }
                        }
                    }
                    tbody { (rows) }
                }
            }
        }
    }
}
