//! `reviewdb gate`: says, by its exit code, whether a change may merge.

use std::io;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::bail;
use clap::Args;

use super::target::{self, ReviewArgs, Target};
use super::{COULD_NOT_TELL, CommandResult, EXIT_NO, terminal};
use crate::client::{self, Client};
use crate::model::{Settings, Verdict, names};
use crate::text::{count, cut};
use crate::view::{FindingView, ReviewView, RoundSummary, RoundView};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_RETRIES: u32 = 3;
const MAX_FINDINGS_SHOWN: usize = 50;

const NOBODY_TO_WAIT_FOR: &str =
    "--wait needs expected agents; pass --agents, or declare them on the round or the project";

const AFTER_HELP: &str = "\
Exits with 0 if it is approved; 1 if it is not; and 2 if it could not tell: the round is \
incomplete, the commit is unreviewed, or there is no server.

Examples:
  reviewdb gate --project shop --review 38
  reviewdb gate --project shop --review 38 --commit \"$(git rev-parse HEAD)\" \
    --agents security,correctness --wait 600";

/// Say whether a change may merge
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Gate {
    #[command(flatten)]
    target: ReviewArgs,
    /// Agents that must have a successful result, besides those that the round expects
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = target::parse_agent)]
    agents: Vec<String>,
    /// Judge the highest round of this commit, in place of the latest
    #[arg(long, value_name = "SHA", value_parser = names::in_address)]
    commit: Option<String>,
    /// Wait this long for the expected agents
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u32>,
}

impl Gate {
    pub async fn run(self, client: &Client) -> CommandResult {
        let client = &client.with_retries_up_to(MAX_RETRIES);
        let (target, commit) =
            self.target.resolve_with_commit(client, self.commit.as_deref()).await?;
        Question { target, commit, agents: self.agents }.answer(client, self.wait).await
    }
}

/// What the gate is asked, with all that was left out filled in.
struct Question {
    target: Target,
    commit: Option<String>,
    agents: Vec<String>,
}

impl Question {
    async fn answer(&self, client: &Client, wait: Option<u32>) -> CommandResult {
        let round = match wait {
            Some(seconds) => self.wait_for_round(client, seconds).await?,
            None => self.fetch_round(client).await?,
        };
        let Some(round) = round else {
            let subject = match &self.commit {
                Some(commit) => format!("commit {commit}"),
                None => "it".to_owned(),
            };
            let Target { project, review, .. } = &self.target;
            bail!("review {review} of {project}: {subject} has not been reviewed");
        };
        self.judge(&round)
    }

    /// Polls until every expected agent has reported, or the time is up. An error counts only if
    /// it is the last answer, as the server may be back before then.
    async fn wait_for_round(
        &self,
        client: &Client,
        seconds: u32,
    ) -> anyhow::Result<Option<RoundView>> {
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        loop {
            let answer = self.fetch_round(client).await;
            if let Ok(round) = &answer {
                if !self.expects_any_agent(client, round.as_ref()).await? {
                    bail!(NOBODY_TO_WAIT_FOR);
                }
                if round.as_ref().is_some_and(|round| self.all_have_reported(round)) {
                    return answer;
                }
            }
            if Instant::now() >= deadline {
                return answer;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// The round to judge, or `None` where there is none yet.
    async fn fetch_round(&self, client: &Client) -> anyhow::Result<Option<RoundView>> {
        let review_path = self.target.path();
        let Some(review) = client.get::<ReviewView>(&review_path, &[]).await? else {
            return Ok(None);
        };
        let Some(round) = review.rounds.iter().rfind(|round| self.matches_commit(round)) else {
            return Ok(None);
        };
        // What later rounds have learnt of an earlier commit's code counts too.
        let is_latest = review.rounds.last().is_some_and(|latest| latest.number == round.number);
        let commit = if is_latest { None } else { self.commit.clone() };
        client.get(&format!("{review_path}/rounds/{}", round.number), &[("commit", commit)]).await
    }

    fn matches_commit(&self, round: &RoundSummary) -> bool {
        match (&self.commit, &round.commit) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(wanted), Some(reviewed)) => names::same_commit(reviewed, wanted),
        }
    }

    async fn expects_any_agent(
        &self,
        client: &Client,
        round: Option<&RoundView>,
    ) -> anyhow::Result<bool> {
        if !self.agents.is_empty() {
            return Ok(true);
        }
        if let Some(round) = round {
            return Ok(!round.agents.is_empty());
        }
        // A round that has yet to open will expect the project's agents.
        let project_path = client::project_path(&self.target.project);
        let settings = client.get::<Settings>(&project_path, &[]).await?;
        Ok(settings.is_some_and(|settings| !settings.agents.is_empty()))
    }

    /// An agent that failed has reported too, so there is no point in waiting for it.
    fn all_have_reported(&self, round: &RoundView) -> bool {
        if is_overridden(round) {
            return true;
        }
        let mut expected = self.agents.iter().chain(&round.agents);
        expected.all(|agent| round.results.iter().any(|result| &result.agent == agent))
    }

    /// Those of `--agents` that have no successful result. The agents that the round itself
    /// expects are left out, as the server's verdict accounts for them.
    fn missing_agents(&self, round: &RoundView) -> Vec<&String> {
        if is_overridden(round) {
            return Vec::new();
        }
        let mut missing = Vec::new();
        for agent in &self.agents {
            let has_succeeded =
                round.results.iter().any(|result| &result.agent == agent && !result.failed);
            if !has_succeeded && !round.agents.contains(agent) {
                missing.push(agent);
            }
        }
        missing
    }

    /// Prints the verdict with what stands in the way of approval, and gives the exit code.
    fn judge(&self, round: &RoundView) -> CommandResult {
        let mut summary = round.summary.clone();
        let missing_agents = self.missing_agents(round);
        if !missing_agents.is_empty() {
            summary.outcome.complete = false;
            summary.outcome.verdict = summary.outcome.verdict.max(Verdict::ChangesNeeded);
        }
        terminal::say(&terminal::verdict_line(&summary))?;
        for reason in &summary.outcome.reasons {
            say_reason(&reason.message, reason.way_out.as_deref())?;
        }
        for agent in missing_agents {
            let number = summary.number;
            let message = format!("{agent} has no successful result in round {number}");
            say_reason(&message, Some(&format!("run {agent} on this code")))?;
        }
        if summary.outcome.complete && summary.outcome.verdict == Verdict::Approved {
            return Ok(ExitCode::SUCCESS);
        }
        say_blocking_findings(round)?;
        if summary.outcome.complete { Ok(EXIT_NO) } else { Ok(ExitCode::from(COULD_NOT_TELL)) }
    }
}

/// A person's override stands in for the results of all expected agents. One that is carried over
/// from an earlier round does not, and may leave the round incomplete.
fn is_overridden(round: &RoundView) -> bool {
    let outcome = &round.summary.outcome;
    outcome.is_overridden() && outcome.complete
}

fn say_reason(message: &str, way_out: Option<&str>) -> io::Result<()> {
    terminal::say(&format!("  - {message}"))?;
    match way_out {
        Some(way_out) => terminal::say(&format!("    Way out: {way_out}")),
        None => Ok(()),
    }
}

fn say_blocking_findings(round: &RoundView) -> io::Result<()> {
    let findings: Vec<_> = round.findings.iter().filter(|listed| listed.holds_back).collect();
    if findings.is_empty() {
        return Ok(());
    }
    // Only the first page of the round's findings was fetched.
    let at_least = if round.next_cursor.is_some() { "at least " } else { "" };
    terminal::say(&format!("Held back by {at_least}{}:", count(findings.len(), "open finding")))?;
    for listed in findings.iter().take(MAX_FINDINGS_SHOWN) {
        let finding = &listed.finding;
        let place = finding.place();
        let title = cut(&finding.title, terminal::MAX_TITLE_CHARS, "…");
        let agents = finding.agents.join(", ");
        let FindingView { severity, id, .. } = finding;
        terminal::say(&format!("  {severity:8} {place} {title} ({agents}) {id}"))?;
        for report in &listed.other_reports {
            let title = cut(&report.title, terminal::MAX_TITLE_CHARS, "…");
            terminal::say(&format!("    also: {} {title} ({})", report.severity, report.agent))?;
        }
        if let Some(dismissed) = listed.resembles {
            terminal::say(&format!("    resembles the dismissed finding {dismissed}"))?;
        }
    }
    Ok(())
}
