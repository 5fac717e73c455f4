use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::Args;

use super::client::{self, Client, Server, Target};
use super::{COULD_NOT_TELL, NO, Outcome, terminal};
use crate::model::names::{self, same_commit};
use crate::model::{Limits, ReasonCode, Settings, Verdict};
use crate::text::{count, cut};
use crate::view::{ReviewView, RoundView};

const POLL: Duration = Duration::from_millis(500);
const MOST_SHOWN: usize = 50;

/// Say whether a change may merge
#[derive(Args)]
#[command(
    after_help = "Exits with 0 if it is approved; 1 if it is not; and 2 if it could not tell: the round is incomplete, the \
commit is unreviewed, or there is no server.

Examples:
  reviewdb gate --project shop --review 38
  reviewdb gate --project shop --review 38 --commit \"$(git rev-parse HEAD)\" --agents security,correctness --wait 600"
)]
pub struct Gate {
    #[command(flatten)]
    target: Target,
    /// Agents that must have a successful result, besides those that the round expects
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = |name: &str| names::agent(name, &Limits::DEFAULT))]
    agents: Vec<String>,
    /// Judge the highest round of this commit, in place of the latest
    #[arg(long, value_name = "SHA", value_parser = client::name)]
    commit: Option<String>,
    /// Wait this long for the expected agents
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u32>,
    #[command(flatten)]
    server: Server,
}

const NOBODY_TO_WAIT_FOR: &str =
    "--wait needs expected agents; pass --agents, or declare them on the round or the project";

impl Gate {
    pub async fn run(self) -> Outcome {
        let mut client = self.server.connect()?;
        client.retries = client.retries.min(3);
        let deadline = Instant::now() + Duration::from_secs(self.wait.unwrap_or(0).into());
        let round = loop {
            let round = self.round(&client).await;
            let is_pending = match &round {
                Ok(found)
                    if self.wait.is_some()
                        && !self.expects_anyone(&client, found.as_ref()).await? =>
                {
                    bail!(NOBODY_TO_WAIT_FOR)
                }
                Ok(Some(round)) => self.unheard(round, true).next().is_some(),
                _ => true,
            };
            if !is_pending || Instant::now() >= deadline {
                break round?;
            }
            tokio::time::sleep(POLL).await;
        };
        let subject = self.commit.as_ref().map_or("it".into(), |commit| format!("commit {commit}"));
        let Target { project, review } = &self.target;
        self.report(&round.with_context(|| {
            format!("review {review} of {project}: {subject} has not been reviewed")
        })?)
    }

    async fn round(&self, client: &Client) -> anyhow::Result<Option<RoundView>> {
        let Some(review) = client.get::<ReviewView>(&self.target.path(), &[]).await? else {
            return Ok(None);
        };
        let is_wanted = |own: &Option<String>| {
            self.commit
                .as_ref()
                .is_none_or(|wanted| own.as_ref().is_some_and(|own| same_commit(own, wanted)))
        };
        let Some(round) = review.rounds.iter().rfind(|round| is_wanted(&round.commit)) else {
            return Ok(None);
        };
        client.get(&format!("{}/rounds/{}", self.target.path(), round.number), &[]).await
    }

    async fn expects_anyone(
        &self,
        client: &Client,
        round: Option<&RoundView>,
    ) -> anyhow::Result<bool> {
        match round {
            _ if !self.agents.is_empty() => Ok(true),
            Some(round) => Ok(!round.agents.is_empty()),
            None => Ok(client
                .get::<Settings>(&client::project_path(&self.target.project), &[])
                .await?
                .is_some_and(|project| !project.agents.is_empty())),
        }
    }

    /// The expected agents without a result. A person's override stands in for all of them.
    fn unheard<'a>(
        &'a self,
        round: &'a RoundView,
        failure_counts: bool,
    ) -> impl Iterator<Item = &'a String> {
        let is_overridden =
            round.summary.outcome.reasons.iter().any(|reason| reason.code == ReasonCode::Override);
        let is_heard = move |agent: &String| {
            round
                .results
                .iter()
                .any(|result| &result.agent == agent && (failure_counts || !result.failed))
        };
        self.agents
            .iter()
            .chain(&round.agents)
            .filter(move |agent| !is_overridden && !is_heard(agent))
    }

    fn report(&self, round: &RoundView) -> Outcome {
        let mut summary = round.summary.clone();
        let missing: Vec<_> =
            self.unheard(round, false).filter(|agent| !round.agents.contains(agent)).collect();
        if !missing.is_empty() {
            (summary.outcome.complete, summary.outcome.verdict) =
                (false, summary.outcome.verdict.max(Verdict::ChangesNeeded));
        }
        terminal::say_verdict(&summary)?;
        missing.iter().try_for_each(|agent| {
            terminal::say(&format!(
                "  - {agent} has no successful result in round {}",
                summary.number
            ))
        })?;
        if summary.outcome.verdict == Verdict::Approved && summary.outcome.complete {
            return Ok(ExitCode::SUCCESS);
        }
        let objectors = summary.outcome.reasons.iter().filter(|reason| {
            reason.code == ReasonCode::AgentVerdict && reason.verdict > Verdict::Approved
        });
        let objectors: Vec<_> = objectors.filter_map(|reason| reason.agent.as_ref()).collect();
        let holding = round.open_findings().filter(|finding| {
            round.settings.verdict_for(finding.severity) > Verdict::Approved
                || finding.agents.iter().any(|agent| objectors.contains(&agent))
        });
        if let number @ 1.. = holding.clone().count() {
            let at_least = if round.next_cursor.is_some() { "at least " } else { "" };
            terminal::say(&format!("Held back by {at_least}{}:", count(number, "open finding")))?;
        }
        for finding in holding.take(MOST_SHOWN) {
            let (title, agents) = (cut(&finding.title, 160, "…"), finding.agents.join(", "));
            terminal::say(&format!(
                "  {:8} {} {title} ({agents}) {}",
                finding.severity,
                finding.place(),
                finding.id
            ))?;
        }
        Ok(if summary.outcome.complete { NO } else { ExitCode::from(COULD_NOT_TELL) })
    }
}
