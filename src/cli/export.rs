//! `reviewdb export`: prints a round in another tool's format.

use std::process::ExitCode;

use clap::Args;

use super::target::{self, ReviewArgs};
use super::{CommandResult, terminal, word};
use crate::client::{Client, with_commas};
use crate::model::names;
use crate::render::{ExportFormat, GithubEvent};

const AFTER_HELP: &str = "\
Examples:
  reviewdb export --project shop --review 38 --format summary
  reviewdb export --project shop --review 38 --format sarif > review.sarif
  reviewdb export --project shop --review 38 --format github \
    | gh api repos/acme/shop/pulls/38/reviews --input -";

/// Print a round in another tool's format
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Export {
    #[command(flatten)]
    target: ReviewArgs,
    /// What to print
    #[arg(long, value_parser = word::<ExportFormat>())]
    format: ExportFormat,
    /// A round's number
    #[arg(long, default_value = "latest", value_parser = parse_round)]
    round: String,
    /// Export this commit's highest round, and fail if it has not been reviewed
    #[arg(long, value_name = "SHA", value_parser = names::in_address)]
    commit: Option<String>,
    /// Agents that must have a successful result, besides those that the round expects
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = target::parse_agent)]
    agents: Vec<String>,
    /// For panel and panel-md: one agent's review, in place of the whole round's
    #[arg(long)]
    agent: Option<String>,
    /// For github: in place of the one that follows from the verdict
    #[arg(long, ignore_case = true, value_parser = word::<GithubEvent>())]
    event: Option<GithubEvent>,
}

fn parse_round(text: &str) -> Result<String, &'static str> {
    if text == "latest" || text.parse::<u32>().is_ok() {
        Ok(text.to_owned())
    } else {
        Err("give a number, or latest")
    }
}

impl Export {
    pub async fn run(self, client: &Client) -> CommandResult {
        let (target, commit) = if self.round == "latest" {
            self.target.resolve_with_commit(client, self.commit.as_deref()).await?
        } else {
            (self.target.resolve()?, self.commit)
        };
        let path = format!("{}/rounds/{}/export", target.path(), self.round);
        let parameters = [
            ("format", Some(self.format.to_string())),
            ("commit", commit),
            ("agents", with_commas(&self.agents)),
            ("agent", self.agent),
            ("event", self.event.map(|event| event.to_string())),
        ];
        terminal::print(&client.read(&path, &parameters).await?.text)?;
        Ok(ExitCode::SUCCESS)
    }
}
