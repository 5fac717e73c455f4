//! `reviewdb brief`: prints Markdown for the next round's prompt.

use std::process::ExitCode;

use clap::Args;
use reqwest::Method;

use super::target::{self, ReviewArgs};
use super::{CommandResult, surroundings, terminal};
use crate::client::{self, Client, with_commas};
use crate::model::names;
use crate::render::brief::first_brief;

const AFTER_HELP: &str = "\
A review that does not exist yet has a brief too, which only says how to answer.

Examples:
  reviewdb brief --file src/orders.py --file src/stock.py
  { cat prompt.md; reviewdb brief --project shop --review 38 --agent security; } | my-agent";

/// Print Markdown for the next round's prompt
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Brief {
    #[command(flatten)]
    target: ReviewArgs,
    /// Ask only about the open findings that this agent reported
    #[arg(long, value_parser = target::parse_agent)]
    agent: Option<String>,
    /// Start from this commit's highest round, if it has one, in place of the latest
    #[arg(long, value_name = "SHA", value_parser = names::in_address)]
    commit: Option<String>,
    /// The agents expected; the brief names those that have yet to report
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = target::parse_agent)]
    agents: Vec<String>,
    /// In place of a review's brief, print what is known of this file; may be repeated
    #[arg(long, conflicts_with_all = ["agent", "commit", "agents"])]
    file: Vec<String>,
    /// Add what other reviews found only up to this length [default: 8000]
    #[arg(long)]
    max_chars: Option<usize>,
}

impl Brief {
    pub async fn run(self, client: &Client) -> CommandResult {
        let brief = if self.file.is_empty() {
            self.of_review(client).await?
        } else {
            self.of_files(client).await?
        };
        terminal::print(&brief)?;
        Ok(ExitCode::SUCCESS)
    }

    async fn of_review(self, client: &Client) -> anyhow::Result<String> {
        let (target, commit) =
            self.target.resolve_with_commit(client, self.commit.as_deref()).await?;
        let parameters = [
            ("agent", self.agent),
            ("commit", commit),
            ("agents", with_commas(&self.agents)),
            ("max_chars", self.max_chars.map(|length| length.to_string())),
        ];
        let path = format!("{}/brief", target.path());
        let reply = client.call(Method::GET, &path, &parameters, &[]).await?;
        if !reply.is_missing() {
            return Ok(reply.require_success()?.text);
        }
        // A project exists from its first result, so this is no error. It may be a misspelling.
        let reply =
            client.call(Method::GET, &client::project_path(&target.project), &[], &[]).await?;
        if reply.is_missing() {
            terminal::warn(&format!("{}, so nothing is remembered", reply.error_message()));
        }
        Ok(first_brief())
    }

    async fn of_files(self, client: &Client) -> anyhow::Result<String> {
        let path = format!("{}/brief", client::project_path(&self.target.project.resolve()?));
        let mut parameters = vec![("max_chars", self.max_chars.map(|length| length.to_string()))];
        parameters.extend(self.file.iter().map(|it| ("file", Some(surroundings::from_top(it)))));
        Ok(client.read(&path, &parameters).await?.text)
    }
}
