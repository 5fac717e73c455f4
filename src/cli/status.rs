//! `reviewdb status`: shows how a review stands, and what would move it on.

use std::io;
use std::process::ExitCode;

use clap::Args;
use console::{Style, measure_text_width};
use reqwest::Method;

use super::target::{ReviewArgs, describe_commit};
use super::{CommandResult, JsonFlag, display, terminal};
use crate::client::{Client, short_id};
use crate::model::{Status, Verdict, names};
use crate::text::{count, cut, one_line};
use crate::view::{ResultSummary, ReviewView, RoundView};

const MAX_FINDINGS_SHOWN: usize = 20;

/// Show the verdict, the agents and the way out
#[derive(Args)]
#[command(after_help = "It exits with 0 whatever the verdict. In a script, use `reviewdb gate`.

Example:
  reviewdb status --project shop --review 38")]
pub struct ShowStatus {
    #[command(flatten)]
    target: ReviewArgs,
    /// Show this commit's highest round
    #[arg(long, value_name = "SHA", value_parser = names::in_address)]
    commit: Option<String>,
    #[command(flatten)]
    json: JsonFlag,
}

impl ShowStatus {
    pub async fn run(self, client: &Client) -> CommandResult {
        let (target, commit) =
            self.target.resolve_with_commit(client, self.commit.as_deref()).await?;
        let review: ReviewView = client.read(&target.path(), &[]).await?.json()?;
        let path = format!("{}/rounds/latest", target.path());
        let mut reply = client.call(Method::GET, &path, &[("commit", commit.clone())], &[]).await?;
        let mut warning = None;
        if let (Some(commit), None) = (&commit, &self.commit)
            && reply.is_missing()
        {
            reply = client.read(&path, &[]).await?;
            let code = describe_commit(commit);
            warning =
                Some(format!("Your {code} has not been reviewed. This round is of other code."));
        }
        let reply = reply.require_success()?;
        if self.json.print_if_set(&reply)? {
            if let Some(warning) = &warning {
                terminal::warn(warning);
            }
            return Ok(ExitCode::SUCCESS);
        }
        let round: RoundView = reply.json()?;
        show_heading(&review, &round)?;
        if let Some(warning) = warning {
            display::line("", &display::styled(Style::new().yellow().bold(), &warning))?;
        }
        show_agents(&round)?;
        show_reasons(&round)?;
        show_findings(&round)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn show_heading(review: &ReviewView, round: &RoundView) -> io::Result<()> {
    let name = format!("{}, review {} ({})", review.project, review.name, review.state);
    match &review.title {
        Some(title) => {
            display::line("", &format!("{} · {}", display::bold(title), display::dim(&name)))?
        }
        None => display::line("", &display::bold(&name))?,
    }
    let mut verdict = display::round(&round.summary);
    if let Some(commit) = &round.summary.commit {
        verdict += &format!(" {}", display::dim(&format!("on {}", describe_commit(commit))));
    }
    display::line("", &verdict)
}

fn show_agents(round: &RoundView) -> io::Result<()> {
    let mut rows = Vec::new();
    for result in &round.results {
        let part = result.part.as_ref().map(|part| format!(" ({part})")).unwrap_or_default();
        rows.push((one_line(&format!("{}{part}", result.agent)), outcome_of(result)));
    }
    for agent in &round.agents {
        if !round.results.iter().any(|result| &result.agent == agent) {
            rows.push((one_line(agent), "has yet to report".to_owned()));
        }
    }
    let Some(columns) = rows.iter().map(|(name, _)| measure_text_width(name)).max() else {
        return Ok(());
    };
    display::heading("Agents")?;
    for (name, outcome) in rows {
        display::line(&format!("  {}  ", display::padded(&name, columns)), &outcome)?;
    }
    Ok(())
}

fn outcome_of(result: &ResultSummary) -> String {
    let id = display::dim(&format!("(result {})", short_id::of(result.id)));
    if let Some(error) = &result.error {
        let error = one_line(&cut(error, terminal::MAX_TITLE_CHARS, "…"));
        return format!("{}: {error} {id}", display::styled(Style::new().red(), "failed"));
    }
    let findings = count(result.occurrence_count, "finding");
    match result.stated_verdict {
        Some(verdict) => format!("{}, {findings} {id}", display::verdict(verdict)),
        None => format!("{findings} {id}"),
    }
}

fn show_reasons(round: &RoundView) -> io::Result<()> {
    let outcome = &round.summary.outcome;
    // Beside an objection, the approvals only repeat the list of agents.
    let mut reasons: Vec<_> = outcome.reasons.iter().collect();
    if outcome.verdict != Verdict::Approved {
        reasons.retain(|reason| reason.verdict != Verdict::Approved);
    }
    display::heading("Why")?;
    for reason in reasons {
        display::line("  - ", &one_line(&reason.message))?;
        if let Some(way_out) = &reason.way_out {
            display::line("    ", &format!("{} {}", display::bold("Way out:"), one_line(way_out)))?;
        }
    }
    Ok(())
}

fn show_findings(round: &RoundView) -> io::Result<()> {
    let blockers = round.findings.iter().filter(|listed| listed.holds_back);
    let shown: Vec<_> = blockers.take(MAX_FINDINGS_SHOWN).map(|listed| &listed.finding).collect();
    if !shown.is_empty() {
        display::heading("Held back by")?;
        display::findings(&shown)?;
    }
    let open = round.findings.iter().filter(|listed| listed.finding.status == Status::Open).count();
    let others = open.saturating_sub(shown.len());
    if others > 0 {
        let at_least = if round.next_cursor.is_some() { "at least " } else { "" };
        let more = format!("`reviewdb findings` lists {at_least}{others} more that are open.");
        terminal::print("\n")?;
        display::line("", &display::dim(&more))?;
    }
    Ok(())
}
