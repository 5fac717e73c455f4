//! `reviewdb close`: records how a review ended.

use std::process::ExitCode;

use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display};
use crate::client::Client;
use crate::model::ReviewState;
use crate::text::{count, one_line};
use crate::view::ReviewView;

/// Record that a change was merged, or given up
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb close --merged")]
pub struct Close {
    /// It was merged
    #[arg(long)]
    merged: bool,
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
        let reply = client.change(Method::PATCH, &path, &json!({"state": state})).await?;
        if !self.json.prints(&reply)? {
            let review: ReviewView = reply.json()?;
            let name = one_line(&review.name);
            let verdict = display::verdict(review.verdict);
            let open = count(review.open_findings, "open finding");
            display::line("", &format!("Review {name} is {state}: {verdict}, with {open}."))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
