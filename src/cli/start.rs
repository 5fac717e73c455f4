//! `reviewdb start`: names the head of a change, before its reviewers run.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::surroundings::{Checkout, Surroundings, WorkingCode};
use super::target::{self, ReviewArgs, describe_commit};
use super::{CommandResult, JsonFlag, display, read_input};
use crate::client::{self, Client};
use crate::model::names;
use crate::text::{count, one_line};
use crate::view::RoundView;

const AFTER_HELP: &str = "\
New code opens the next round, so this is safe to repeat. With a diff, a rebase is known for the \
same code.

Examples:
  reviewdb start --base main --agents security,correctness
  reviewdb start --project shop --review 38 --commit \"$SHA\" --diff change.diff";

/// Name the code to review, its diff and its reviewers
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Start {
    #[command(flatten)]
    target: ReviewArgs,
    /// The head of the change [default: from CI or git]
    #[arg(long, value_name = "SHA", value_parser = names::in_address)]
    commit: Option<String>,
    /// The review's title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The agents without whose results the round is incomplete [default: those of the round
    /// before]
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = target::parse_agent)]
    agents: Vec<String>,
    /// Store what git shows as changed since the code left this branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Store the diff in this file, or - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "base")]
    diff: Option<PathBuf>,
    #[command(flatten)]
    json: JsonFlag,
}

impl Start {
    pub async fn run(self, client: &Client) -> CommandResult {
        let target = self.target.resolve()?;
        let code = self.code()?;
        // The diff comes first, so that a wrong --base stores nothing.
        let diff = self.read_diff(&code)?;
        let path = target.path();

        let latest = client::latest_round(client, &path).await?;
        let mut commit = target.name_of(client, &code).await?;
        // Two diffs show that the code is the same, so a reworded commit can go by its own hash.
        let is_compared = diff.is_some()
            && latest
                .as_ref()
                .is_some_and(|it| it.has_diff && it.summary.commit.as_ref() == Some(&commit));
        if is_compared && !code.was_uncommitted_as(&commit) {
            commit.clone_from(&code.commit);
        }
        let mut declaration = json!({"commit": commit});
        let mut agents = self.agents.as_slice();
        if agents.is_empty()
            && let Some(latest) = &latest
        {
            agents = client::declared_agents(latest);
        }
        if !agents.is_empty() {
            declaration["agents"] = json!(agents);
        }
        if let Some(base) = &self.base {
            declaration["base_branch"] = json!(base);
        }
        let mut reply =
            client.change(Method::POST, &format!("{path}/rounds"), &declaration).await?;
        if let Some(diff) = diff {
            let path = format!("{path}/rounds/{}/diff", reply.json::<RoundView>()?.summary.number);
            reply = client.call(Method::PUT, &path, &[], &diff).await?.require_success()?;
        }
        if let Some(title) = &self.title {
            client.change(Method::PATCH, &path, &json!({"title": title})).await?;
        }
        if !self.json.print_if_set(&reply)? {
            display::line("", &one_line(&summary(&reply.json()?)))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn code(&self) -> Result<WorkingCode> {
        if let Some(commit) = &self.commit {
            return Ok(WorkingCode::of_commit(commit));
        }
        let found = Surroundings::find()?;
        found.context("give --commit, as this is neither a git checkout nor a CI job")?.code()
    }

    fn read_diff(&self, code: &WorkingCode) -> Result<Option<Vec<u8>>> {
        if let Some(base) = &self.base {
            let checkout = Checkout::find().context("--base needs a git checkout; give --diff")?;
            return checkout.diff(base, code).map(Some);
        }
        self.diff.as_deref().map(read_input).transpose()
    }
}

fn summary(round: &RoundView) -> String {
    let code = describe_commit(round.summary.commit.as_deref().unwrap_or_default());
    let mut summary = format!("Round {} is of {code}", round.summary.number);
    if round.has_diff {
        let files = round.files.as_ref().map_or(0, Vec::len);
        summary += &format!(", with a diff of {}", count(files, "file"));
    }
    summary += ".";
    if let Some(earlier) = round.same_code_as {
        summary += &format!(" That is the same code as in round {earlier}.");
    }
    if !round.agents.is_empty() {
        summary += &format!(" It expects {}.", round.agents.join(", "));
    }
    summary
}
