//! `reviewdb show`: prints one finding, with every agent's words and its history.

use std::io;
use std::process::ExitCode;

use clap::Args;

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display, terminal};
use crate::client::{Client, short_id};
use crate::text::{cut, one_line, repeats_title};
use crate::view::{FindingDetail, FindingView, HistoryEntry, OccurrenceView, Precedent};

/// Show one finding in full
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb show 5e6d96a1")]
pub struct Show {
    /// The finding's id, short or whole
    id: String,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Show {
    pub async fn run(self, client: &Client) -> CommandResult {
        let id = self.target.find_finding(client, &self.id).await?;
        let reply = client.read(&format!("/findings/{id}"), &[]).await?;
        if self.json.print_if_set(&reply)? {
            return Ok(ExitCode::SUCCESS);
        }
        let detail: FindingDetail = reply.json()?;
        show_heading(&detail)?;
        for report in detail.latest_reports() {
            show_report(report, &detail.finding)?;
        }
        if !detail.precedents.is_empty() {
            display::heading("In earlier reviews")?;
            detail.precedents.iter().try_for_each(show_precedent)?;
        }
        display::heading("History")?;
        detail.history.iter().try_for_each(show_history)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn show_heading(detail: &FindingDetail) -> io::Result<()> {
    let finding = &detail.finding;
    display::line("", &display::bold(&finding.title))?;
    let mut facts = vec![display::severity(finding.severity), display::status(finding.status)];
    facts.extend(finding.reason.map(|reason| reason.to_string()));
    facts.extend(detail.remembered.then(|| "remembered".to_owned()));
    facts.extend(detail.regression.then(|| display::bold("regression")));
    facts.extend([one_line(&finding.place()), one_line(&finding.category)]);
    facts.retain(|fact| !fact.is_empty());
    display::line("", &facts.join(" · "))?;
    let FindingView { project, review, id, .. } = finding;
    display::line("", &display::dim(&format!("{project}, review {review} · {id}")))
}

fn show_report(report: &OccurrenceView, finding: &FindingView) -> io::Result<()> {
    let about = format!("in round {} (report {})", report.round, short_id::of(report.id));
    let severity = display::severity(report.severity);
    terminal::print("\n")?;
    display::line(
        "",
        &format!("{} {severity} {}", display::bold(&report.agent), display::dim(&about)),
    )?;
    let is_said_below = repeats_title(&report.description, &report.title);
    if !is_said_below && (report.title != finding.title || report.description.is_empty()) {
        display::quotation(&report.title)?;
    }
    display::quotation(&report.description)?;
    if !report.suggestion.is_empty() {
        display::quotation(&format!("Suggestion: {}", report.suggestion))?;
    }
    Ok(())
}

fn show_precedent(past: &Precedent) -> io::Result<()> {
    let title = one_line(&cut(&past.title, terminal::MAX_TITLE_CHARS, "…"));
    let outcome = format!("{} in review {}", display::status(past.status), one_line(&past.review));
    display::line(&format!("  {}  ", short_id::of(past.id)), &format!("{outcome}: {title}"))?;
    display::quotation(past.comment.as_deref().unwrap_or_default())
}

fn show_history(entry: &HistoryEntry) -> io::Result<()> {
    let round = display::dim(&format!("Round {}", entry.round));
    display::line(&format!("  {round}  "), &one_line(&entry.message))?;
    display::quotation(entry.comment.as_deref().unwrap_or_default())
}
