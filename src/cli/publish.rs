//! `reviewdb publish`: keeps a pull request on GitHub in step with its review.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::target::{self, ReviewArgs, Target};
use super::{CommandResult, terminal};
use crate::client::Client;
use crate::github::{Api, Publication, PullRequest, ReviewClient};
use crate::model::{Limits, names};
use crate::text::quote;

const AFTER_HELP: &str = "\
It first records the replies in its threads, and a merge. Then it sets the commit status, keeps one \
thread for each finding, and edits one summary. It is safe to repeat, and exits with 0 whatever the \
verdict.

The token for GitHub is GITHUB_TOKEN, or else GH_TOKEN. It is never sent to reviewdb.

Examples:
  reviewdb publish
  reviewdb publish --project acme/shop --review 38 --dry-run";

/// Show a review on its GitHub pull request, and record the replies
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Publish {
    #[command(flatten)]
    target: ReviewArgs,
    /// Publish only while this is the head [default: from CI or git]
    #[arg(long, value_name = "SHA", value_parser = names::in_address)]
    commit: Option<String>,
    /// Agents that must have a successful result, besides those that the round expects
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = target::parse_agent)]
    agents: Vec<String>,
    /// The repository on GitHub [default: the project]
    #[arg(long, env = "GITHUB_REPOSITORY", value_name = "OWNER/NAME")]
    repository: Option<String>,
    /// Its number [default: the review]
    #[arg(long, value_name = "NUMBER")]
    pull_request: Option<u32>,
    /// The name of the commit status
    #[arg(long, default_value = "reviewdb")]
    context: String,
    /// GitHub's API, which on Enterprise Server ends in /api/v3
    #[arg(long, env = "GITHUB_API_URL", default_value = "https://api.github.com")]
    #[arg(value_name = "URL")]
    github_url: String,
    /// Print what would be done, and change nothing on either side
    #[arg(long)]
    dry_run: bool,
}

impl Publish {
    pub async fn run(self, client: &Client) -> CommandResult {
        let (target, commit) =
            self.target.resolve_with_commit(client, self.commit.as_deref()).await?;
        let publication = Publication {
            pull_request: self.pull_request(&target)?,
            record: ReviewClient { client, review_path: target.path(), agents: &self.agents },
            commit,
            context: &self.context,
            is_dry_run: self.dry_run,
            // A reader who has gone is no reason to stop half way.
            say: |line| drop(terminal::say(line)),
            warn: terminal::warn,
        };
        publication.publish().await?;
        Ok(ExitCode::SUCCESS)
    }

    fn pull_request(&self, target: &Target) -> Result<PullRequest> {
        let repository = self.repository.as_ref().unwrap_or(&target.project);
        let Some((owner, name)) =
            repository.split_once('/').filter(|&(a, b)| is_name(a) && is_name(b))
        else {
            bail!("{} is no repository on GitHub; give --repository OWNER/NAME", quote(repository));
        };
        let of_review = || names::review(&target.review, &Limits::DEFAULT).ok()?.parse().ok();
        let number = self.pull_request.or_else(of_review).with_context(|| {
            format!("the review {} is no number; give --pull-request", quote(&target.review))
        })?;
        let variables = ["GITHUB_TOKEN", "GH_TOKEN"].into_iter();
        let token = variables.filter_map(|name| std::env::var(name).ok()).find(|it| !it.is_empty());
        let token = token.context("set GITHUB_TOKEN; in Actions, to ${{ github.token }}")?;
        let api = Api::new(&self.github_url, &token, terminal::warn)?;
        Ok(PullRequest { api, owner: owner.to_owned(), name: name.to_owned(), number })
    }
}

/// Such a name is one segment of an address, as it stands.
fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    text.chars().all(is_allowed) && !matches!(text, "" | "." | "..")
}
