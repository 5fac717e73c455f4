//! `reviewdb dismiss`, `fixed`, `reopen` and `comment`: what a person says of findings.

use std::process::ExitCode;

use clap::Args;
use reqwest::Method;
use serde_json::{Value, json};

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display, terminal, word};
use crate::client::{self, Client, Reply, short_id};
use crate::model::{Dismissal, Status};
use crate::text::{cut, one_line};
use crate::view::{FindingDetail, ReviewView};

// A doc comment here would show in `--help`.
#[derive(Args)]
struct Chosen {
    /// The findings' ids, short or whole
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

/// Dismiss findings
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb dismiss 5e6d96a1 --reason false_positive --comment 'The gateway checks it.' --remember")]
pub struct Dismiss {
    #[command(flatten)]
    chosen: Chosen,
    /// Why they need no fix now
    #[arg(long, value_parser = word::<Dismissal>())]
    reason: Dismissal,
    /// Your grounds, which reviewers read in their next brief
    #[arg(long, allow_hyphen_values = true)]
    comment: Option<String>,
    /// Dismiss the same problem in later reviews too [default: as the project's setting says]
    #[arg(long)]
    remember: bool,
    /// Do not, whatever that setting says
    #[arg(long, conflicts_with = "remember")]
    no_remember: bool,
}

// The flags of both `fixed` and `reopen`.
#[derive(Args)]
pub struct SetStatus {
    #[command(flatten)]
    chosen: Chosen,
    /// Your grounds
    #[arg(long, allow_hyphen_values = true)]
    comment: Option<String>,
}

/// Comment on a finding, for its reviewers' next brief
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb comment 5e6d96a1 'The caller holds the lock; see stock.py:40.'")]
pub struct Comment {
    /// The finding's id, short or whole
    id: String,
    /// What to say
    #[arg(required_unless_present = "comment")]
    text: Option<String>,
    /// The same, as the other commands take it
    #[arg(long, allow_hyphen_values = true, conflicts_with = "text")]
    comment: Option<String>,
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Dismiss {
    pub async fn run(self, client: &Client) -> CommandResult {
        let remember = (self.remember || self.no_remember).then_some(self.remember);
        let patch = json!({
            "status": Status::Dismissed,
            "reason": self.reason,
            "comment": self.comment,
            "remember": remember,
        });
        self.chosen.update(client, "Dismissed", patch).await
    }
}

impl SetStatus {
    pub async fn mark_fixed(self, client: &Client) -> CommandResult {
        let patch = json!({"status": Status::Fixed, "comment": self.comment});
        self.chosen.update(client, "Marked as fixed", patch).await
    }

    pub async fn reopen(self, client: &Client) -> CommandResult {
        let patch = json!({"status": Status::Open, "comment": self.comment});
        self.chosen.update(client, "Reopened", patch).await
    }
}

impl Comment {
    pub async fn run(self, client: &Client) -> CommandResult {
        let chosen = Chosen { ids: vec![self.id], target: self.target, json: self.json };
        chosen.update(client, "Commented on", json!({"comment": self.text.or(self.comment)})).await
    }
}

impl Chosen {
    async fn update(self, client: &Client, done: &str, patch: Value) -> CommandResult {
        // All are looked up first, so that one mistyped id changes nothing.
        let mut ids = Vec::new();
        for id in &self.ids {
            ids.push(self.target.find_finding(client, id).await?);
        }
        for id in ids {
            let reply = client.change(Method::PATCH, &format!("/findings/{id}"), &patch).await?;
            if !self.json.print_if_set(&reply)? {
                report(client, done, &reply).await?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Says what was done to the finding in a reply, and how its review stands now.
pub async fn report(client: &Client, done: &str, reply: &Reply) -> anyhow::Result<()> {
    let FindingDetail { finding, remembered, .. } = reply.json()?;
    let title = one_line(&cut(&finding.title, terminal::MAX_TITLE_CHARS, "…"));
    let remembered = if remembered { " (remembered)" } else { "" };
    display::line("", &format!("{done} {}{remembered}: {title}", short_id::of(finding.id)))?;
    report_verdict(client, &finding.project, &finding.review).await
}

pub async fn report_verdict(client: &Client, project: &str, review: &str) -> anyhow::Result<()> {
    let review: ReviewView =
        client.read(&client::review_path(project, review), &[]).await?.json()?;
    if let Some(round) = review.rounds.last() {
        display::line(
            "",
            &format!("Review {}. {}", one_line(&review.name), display::round(round)),
        )?;
    }
    Ok(())
}
