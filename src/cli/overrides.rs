//! `reviewdb override`: puts a person's verdict in place of the rules'.

use std::process::ExitCode;

use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display, word};
use crate::client::Client;
use crate::model::Verdict;
use crate::view::RoundView;

/// Override a round's verdict, or lift an override
#[derive(Args)]
#[command(after_help = "Examples:
  reviewdb override approved --reason 'Hotfix; the finding is tracked for the next release.'
  reviewdb override --lift")]
pub struct Override {
    /// The verdict to give
    #[arg(required_unless_present = "lift", requires = "reason")]
    #[arg(ignore_case = true, value_parser = word::<Verdict>())]
    verdict: Option<Verdict>,
    /// Why, for the audit log
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
    /// Take the override back
    #[arg(long, conflicts_with_all = ["verdict", "reason"])]
    lift: bool,
    /// [default: that of the code at hand, else the latest]
    #[arg(long)]
    round: Option<u32>,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Override {
    pub async fn run(self, client: &Client) -> CommandResult {
        let path = format!("{}/override", self.round_path(client).await?);
        let reply = if self.lift {
            client.call(Method::DELETE, &path, &[], &[]).await?.require_success()?
        } else {
            let body = json!({"verdict": self.verdict, "reason": self.reason});
            client.change(Method::POST, &path, &body).await?
        };
        if !self.json.print_if_set(&reply)? {
            let done = if self.lift { "Lifted the override." } else { "Overridden." };
            let round = display::round(&reply.json::<RoundView>()?.summary);
            display::line("", &format!("{done} {round}"))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A person decides about the code that they see, and the latest round may be of other code.
    async fn round_path(&self, client: &Client) -> anyhow::Result<String> {
        if let Some(number) = self.round {
            return Ok(format!("{}/rounds/{number}", self.target.resolve()?.path()));
        }
        let (target, commit) = self.target.resolve_with_commit(client, None).await?;
        let rounds = format!("{}/rounds", target.path());
        let parameters = [("commit", commit), ("limit", Some("1".into()))];
        let round: RoundView =
            client.read(&format!("{rounds}/latest"), &parameters).await?.json()?;
        Ok(format!("{rounds}/{}", round.summary.number))
    }
}
