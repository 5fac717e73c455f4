//! `reviewdb merge` and `split`: say which reports are one problem.

use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, triage};
use crate::client::{Client, short_id};
use crate::text::quote;
use crate::view::FindingDetail;

/// Make two findings one
#[derive(Args)]
#[command(after_help = "To record that a change was merged, use `reviewdb close --merged`.

Example:
  reviewdb merge 5e6d96a1 --into 99d60a6d")]
pub struct Merge {
    /// The finding to merge away
    id: String,
    /// The finding that stays
    #[arg(long, value_name = "ID")]
    into: String,
    /// If that one is dismissed, it stays so
    #[arg(long)]
    keep_status: bool,
    /// Why they are one
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

/// Make a new finding of some of a finding's reports
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb split 5e6d96a1 security")]
pub struct Split {
    /// The finding
    id: String,
    /// Agents' names, or reports' ids as `reviewdb show` prints them
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<String>,
    /// Why they are another problem
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Merge {
    pub async fn run(self, client: &Client) -> CommandResult {
        let id = self.target.find_finding(client, &self.id).await?;
        let into = self.target.find_finding(client, &self.into).await?;
        let body = json!({"into": into, "keep_status": self.keep_status, "reason": self.reason});
        let reply = client.change(Method::POST, &format!("/findings/{id}/merge"), &body).await?;
        if !self.json.print_if_set(&reply)? {
            triage::report(client, "Merged into", &reply).await?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Split {
    pub async fn run(self, client: &Client) -> CommandResult {
        let path = format!("/findings/{}", self.target.find_finding(client, &self.id).await?);
        let detail: FindingDetail = client.read(&path, &[]).await?.json()?;
        let mut chosen = Vec::new();
        for name in &self.reports {
            let named: Vec<_> = (detail.occurrences.iter())
                .filter(|it| it.agent.eq_ignore_ascii_case(name) || short_id::names(name, it.id))
                .map(|report| report.id)
                .collect();
            ensure!(!named.is_empty(), "the finding has no agent or report {}", quote(name));
            chosen.extend(named);
        }
        let body = json!({"occurrences": chosen, "reason": self.reason});
        let reply = client.change(Method::POST, &format!("{path}/split"), &body).await?;
        if !self.json.print_if_set(&reply)? {
            triage::report(client, "Split off as", &reply).await?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
