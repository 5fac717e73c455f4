//! `reviewdb retract`: takes back a result that should not count.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use reqwest::Method;
use serde_json::json;
use uuid::Uuid;

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display, triage};
use crate::client::{Client, short_id};
use crate::text::{one_line, quote};
use crate::view::{ResultSummary, RoundView};

/// Take back an agent's result
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb retract security --reason 'It reviewed the wrong branch.'")]
pub struct Retract {
    /// An agent's name, or a result's id as `reviewdb status` prints it
    result: String,
    /// Why it should not count
    #[arg(long, allow_hyphen_values = true)]
    reason: String,
    /// The round that it is in [default: the latest]
    #[arg(long)]
    round: Option<u32>,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Retract {
    pub async fn run(self, client: &Client) -> CommandResult {
        let path = format!("/results/{}/retract", self.find_result(client).await?);
        let reply = client.change(Method::POST, &path, &json!({"reason": self.reason})).await?;
        if !self.json.print_if_set(&reply)? {
            let ResultSummary { project, review, agent, round, .. } = reply.json()?;
            display::line("", &one_line(&format!("Retracted {agent}'s result of round {round}.")))?;
            triage::report_verdict(client, &project, &review).await?;
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn find_result(&self, client: &Client) -> Result<Uuid> {
        if let Ok(id) = Uuid::parse_str(&self.result) {
            return Ok(id);
        }
        let round = self.round.map_or("latest".to_owned(), |number| number.to_string());
        let path = format!("{}/rounds/{round}", self.target.resolve()?.path());
        let round: RoundView = client.read(&path, &[("limit", Some("1".into()))]).await?.json()?;
        let name = &self.result;
        let is_named = |result: &&ResultSummary| {
            result.agent.eq_ignore_ascii_case(name) || short_id::names(name, result.id)
        };
        let number = round.summary.number;
        match round.results.iter().filter(is_named).collect::<Vec<_>>().as_slice() {
            [only] => Ok(only.id),
            [] => bail!("round {number} has no agent or result {}; see --round", quote(name)),
            _ => bail!("{} has several results in round {number}; give one's id", quote(name)),
        }
    }
}
