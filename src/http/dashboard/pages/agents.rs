//! The scorecards of a project's agents and models.

use axum::response::Response;
use maud::{Markup, html};

use crate::analytics::Rate;
use crate::analytics::agents::Scorecard;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::parts::format::{self, NO_VALUE};
use crate::http::dashboard::parts::table;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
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
    "Spend",
    "Cost a fix",
];
const CONFIDENCE_LEVELS: &[&str] = &["high", "medium", "low", "unstated"];

pub async fn show(visit: Visit, ProjectPath { project }: ProjectPath) -> Result<Response> {
    visit.check_project_exists(&project).await?;
    let query = visit.period.statistics(Some(&project));
    let cards =
        visit.service.scorecards(&visit.caller, &query, ScorecardBuckets::default()).await?;
    let by_agent = html! {
        @for agent in &cards.agents {
            (score_row(agent, &|count, filter| {
                let filters = [("agent", agent.name.as_str()), filter];
                format::linked_count(count, "", &visit.link_to(&project, Section::FINDINGS, &filters))
            }))
        }
    };
    // Findings cannot be searched by model.
    let by_model =
        html! { @for model in &cards.models { (score_row(model, &|count, _| html! { (count) })) } };
    let note =
        "Of the reviews that started in the period. Caught alone leaves out false positives.";
    let content = html! {
        (visit.period.heading("Agents"))
        @if cards.agents.is_empty() {
            p.card { "No review started in this period. Each agent that posts a result gets a row here." }
        } @else {
            (table::card("By agent", Some(note), SCORE_COLUMNS, by_agent))
            @if !cards.models.is_empty() { (table::card("By model", None, SCORE_COLUMNS, by_model)) }
            (overlap(&cards.agents))
            (calibration(&cards.agents))
        }
    };
    Ok(visit.page("Agents", Some(&project), Section::AGENTS, content))
}

/// `show` gets a count, and the filter that finds those of the card's findings.
fn score_row(card: &Scorecard, show: &dyn Fn(u64, (&str, &str)) -> Markup) -> Markup {
    let outcomes = &card.outcomes;
    let share = |rate: Rate, filter| html! { (format::percent(rate)) " " span.small { (show(rate.count, filter)) } };
    let median_run = card.duration_ms.median.map(|ms| format::duration(ms / 1_000));
    let spend = (card.cost.results > 0).then(|| format::dollars(card.cost.total_usd));
    let cost_per_fix = card.cost.usd_per_fixed.map(format::dollars);
    html! {
        tr {
            th scope="row" { (card.name) }
            td.number { (show(outcomes.reported, ("status", ""))) }
            td.number { (share(outcomes.fixed, ("status", "fixed"))) }
            (rate_cell(Some(card.resolution)))
            td.number { (share(outcomes.false_positive, ("reason", "false_positive"))) }
            (rate_cell(Some(card.alone)))
            (rate_cell(Some(card.failures)))
            @for text in [median_run, spend, cost_per_fix] { td.number { (text.as_deref().unwrap_or(NO_VALUE)) } }
        }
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
    table::card("Overlap", Some(note), &names, rows)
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
    table::card("Fixed, by stated confidence", Some(note), CONFIDENCE_LEVELS, rows)
}

fn rate_cell(rate: Option<Rate>) -> Markup {
    match rate {
        Some(rate) if rate.of > 0 => html! { td.number { (format::rate(rate)) } },
        _ => html! { td.number { (NO_VALUE) } },
    }
}
