//! A round, in the formats that other tools read. Agents' text stays text in each.

pub mod brief;
mod code_quality;
pub mod csv;
mod github;
mod markdown;
mod panel;
mod raven;
mod rdjson;
mod sarif;

use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::model::Round;
use crate::model::words::words;
use crate::text::is_unprintable;
use crate::view::RoundView;

pub const JSON: &str = "application/json";
pub const MARKDOWN: &str = "text/markdown; charset=utf-8";
pub const CSV: &str = "text/csv; charset=utf-8";

words! {
    ExportFormat {
        Summary = "summary",
        Comments = "comments",
        Github = "github",
        Raven = "raven",
        Panel = "panel",
        PanelMd = "panel-md",
        CodeQuality = "code-quality",
        Sarif = "sarif",
        Rdjson = "rdjson",
        Csv = "csv",
    }

    GithubEvent { Approve = "APPROVE", RequestChanges = "REQUEST_CHANGES", Comment = "COMMENT" }
}

pub struct Export<'a> {
    pub format: ExportFormat,
    pub agent: Option<&'a str>,
    pub event: Option<GithubEvent>,
}

/// The content type and the text.
pub fn export(
    ledger: &Ledger,
    round: &Round,
    Export { format, agent, event }: Export,
) -> Result<(&'static str, String)> {
    if agent.is_some() && !matches!(format, ExportFormat::Panel | ExportFormat::PanelMd) {
        return Err(Error::BadRequest("agent goes with the formats panel and panel-md".into()));
    }
    if event.is_some() && format != ExportFormat::Github {
        return Err(Error::BadRequest("event goes with the format github".into()));
    }
    let (view, review) = (RoundView::of(ledger, round), ledger.review());
    Ok(match format {
        ExportFormat::Summary => (MARKDOWN, code_quality::summary(review, &view)),
        ExportFormat::Comments => (MARKDOWN, code_quality::comments(&view)),
        ExportFormat::CodeQuality => (JSON, json(&code_quality::findings(&view))),
        ExportFormat::Github => {
            (JSON, json(&github::review(review, &view, round.diff.as_ref(), event)))
        }
        ExportFormat::Raven => (JSON, json(&raven::consolidated(ledger, &view))),
        ExportFormat::Panel => (JSON, json(&panel::Sheet::of(ledger, &view, agent)?.json())),
        ExportFormat::PanelMd => (MARKDOWN, panel::Sheet::of(ledger, &view, agent)?.markdown()),
        ExportFormat::Sarif => ("application/sarif+json", json(&sarif::log(&view))),
        ExportFormat::Rdjson => (JSON, json(&rdjson::diagnostics(&view))),
        ExportFormat::Csv => (CSV, csv::round(&view)),
    })
}

/// Indented JSON that is safe to print: serde leaves some control characters unescaped.
pub fn json(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for c in format!("{value:#}\n").chars() {
        if is_unprintable(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    text
}
