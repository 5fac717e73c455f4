//! A round, in the formats that other tools read.
//!
//! To add an export format:
//!
//! 1. Write a module here, with a function from a [`RoundView`] to text or JSON. `rdjson.rs` is a
//!    short one to start from.
//! 2. Name the format in [`ExportFormat`]. The API and the command line both take their choices
//!    from that list.
//! 3. Give it an arm in [`export`].
//!
//! What agents wrote must stay text in every format, and never become markup or a formula. So put
//! it into Markdown through `markdown`, into CSV through [`csv::rows`], and print JSON by [`json`].

pub mod attestation;
pub mod brief;
mod code_quality;
pub mod csv;
mod finding_text;
pub mod github;
mod gitlab;
pub mod lessons;
mod markdown;
mod panel;
pub mod progress;
mod raven;
mod rdjson;
mod sarif;
mod summary;
pub mod thread;
pub mod webhook;

use self::panel::PanelReview;
use crate::error::{Error, Result};
use crate::model::words::words;
use crate::model::{Review, Round};
use crate::text::is_unprintable;
use crate::view::RoundView;

pub const MARKDOWN: &str = "text/markdown; charset=utf-8";
pub const CSV: &str = "text/csv; charset=utf-8";
const JSON: &str = "application/json";
const SARIF: &str = "application/sarif+json";

words! {
    ExportFormat {
        Summary = "summary",
        Comments = "comments",
        Github = "github",
        Gitlab = "gitlab",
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

/// A format, with the options that only some formats take.
pub struct Export<'a> {
    pub format: ExportFormat,
    /// For the panel formats: one agent's review, in place of the whole round's.
    pub agent: Option<&'a str>,
    /// For GitHub: in place of the event that follows from the verdict.
    pub event: Option<GithubEvent>,
}

impl Export<'_> {
    fn check_options(&self) -> Result<()> {
        let is_panel = matches!(self.format, ExportFormat::Panel | ExportFormat::PanelMd);
        if self.agent.is_some() && !is_panel {
            return Err(Error::BadRequest("agent goes with the formats panel and panel-md".into()));
        }
        if self.event.is_some() && self.format != ExportFormat::Github {
            return Err(Error::BadRequest("event goes with the format github".into()));
        }
        Ok(())
    }
}

/// Renders a round, and gives the content type and the text.
pub fn export(review: &Review, round: &Round, request: Export) -> Result<(&'static str, String)> {
    request.check_options()?;
    let mut view = RoundView::of(review, round);
    for listed in &mut view.findings {
        finding_text::add_other_reports_to_description(listed);
    }
    let exported = match request.format {
        ExportFormat::Summary => (MARKDOWN, summary::summary(&review.header, &view)),
        ExportFormat::Comments => (MARKDOWN, code_quality::comments(&view)),
        ExportFormat::Github => {
            let body = github::review(&review.header, &view, round.diff.as_ref(), request.event);
            (JSON, json(&body))
        }
        ExportFormat::Gitlab => (JSON, json(&gitlab::report(&view))),
        ExportFormat::Raven => (JSON, json(&raven::consolidated(review, &view))),
        ExportFormat::Panel => {
            let panel = PanelReview::of(review, &view, request.agent)?;
            (JSON, json(&panel.to_json()))
        }
        ExportFormat::PanelMd => {
            let panel = PanelReview::of(review, &view, request.agent)?;
            (MARKDOWN, panel.to_markdown())
        }
        ExportFormat::CodeQuality => (JSON, json(&code_quality::findings(&view))),
        ExportFormat::Sarif => (SARIF, json(&sarif::log(&view))),
        ExportFormat::Rdjson => (JSON, json(&rdjson::diagnostics(&view))),
        ExportFormat::Csv => (CSV, csv::round(&view)),
    };
    Ok(exported)
}

/// Indented JSON that is safe to print: serde leaves some control characters unescaped.
pub fn json(value: &serde_json::Value) -> String {
    let indented = format!("{value:#}\n");
    let mut text = String::with_capacity(indented.len());
    for c in indented.chars() {
        if is_unprintable(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}
