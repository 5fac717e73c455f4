//! `reviewdb close`: records how a review ended.

use std::process::ExitCode;

use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::reviews::describe_merge;
use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display};
use crate::client::Client;
use crate::model::ReviewState;
use crate::text::{count, one_line};
use crate::view::ReviewView;

/// Record that a change was merged, or given up
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb close --merged --commit \"$(git rev-parse HEAD)\"")]
pub struct Close {
    /// It was merged
    #[arg(long)]
    merged: bool,
    /// The head of the change that was merged
    #[arg(long, value_name = "SHA", requires = "merged")]
    commit: Option<String>,
    /// When it was merged [default: now]
    #[arg(long, value_name = "TIME", requires = "merged")]
    at: Option<String>,
    /// Open the review again
    #[arg(long, conflicts_with = "merged")]
    undo: bool,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Close {
    pub async fn run(self, client: &Client) -> CommandResult {
        let path = self.target.resolve()?.path();
        // The change below would create a review whose name is mistyped.
        client.read(&path, &[]).await?;
        let state = match (self.merged, self.undo) {
            (true, _) => ReviewState::Merged,
            (_, true) => ReviewState::Open,
            _ => ReviewState::Closed,
        };
        let patch = json!({"state": state, "commit": self.commit, "at": self.at});
        let reply = client.change(Method::PATCH, &path, &patch).await?;
        if !self.json.print_if_set(&reply)? {
            let review: ReviewView = reply.json()?;
            let name = one_line(&review.name);
            if let Some(merge) = &review.merge
                && self.merged
            {
                display::line("", &format!("Review {name} was {}.", describe_merge(merge)))?;
                return Ok(ExitCode::SUCCESS);
            }
            let verdict = display::verdict(review.verdict);
            let open = count(review.open_findings, "open finding");
            display::line("", &format!("Review {name} is {state}: {verdict}, with {open}."))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
