//! `reviewdb prune` deletes the reviews that ended long ago.

use std::process::ExitCode;

use anyhow::ensure;
use clap::Args;

use super::database::Database;
use super::{CommandResult, terminal};
use crate::service::{Caller, OpenMode, Retention, Service};
use crate::text::count;

/// Delete merged and closed reviews by their age
#[derive(Args)]
#[command(after_help = "This cannot be undone. Each review leaves a tombstone, so `verify` and \
older checkpoints still pass.

Example:
  reviewdb prune --before 2025-01-01 --dry-run")]
pub struct Prune {
    /// Those whose last activity, and merge, came before this date (UTC) or time
    #[arg(long, value_name = "DATE")]
    before: String,
    /// Only in this project
    #[arg(long)]
    project: Option<String>,
    /// Why, for the audit log
    #[arg(long)]
    reason: Option<String>,
    /// List what would go, and delete nothing
    #[arg(long)]
    dry_run: bool,
    /// Then clear what is left in free pages, and shrink the database, which holds up writes
    #[arg(long, conflicts_with = "dry_run")]
    compact: bool,
    #[command(flatten)]
    database: Database,
}

impl Prune {
    pub async fn run(self) -> CommandResult {
        let Self { before, project, reason, dry_run, compact, database } = self;
        let retention = Retention { before, project, reason, is_dry_run: dry_run };
        let work = async |service: &Service| {
            let caller = service.with_current_names(Caller::local()).await?;
            let progress = terminal::track(terminal::progress("Deleting"));
            let pruned = service.prune(&caller, &retention, progress).await?;
            if compact {
                service.compact(&caller).await?;
            }
            anyhow::Ok(pruned)
        };
        let pruned = database.with_service(OpenMode::Existing, work).await?;
        if dry_run {
            for review in &pruned.reviews {
                terminal::say(&format!("{}\t{}", review.key.project, review.key.review))?;
            }
        }
        terminal::say(&format!(
            "{} {}, with {} and {}.",
            if dry_run { "Would delete" } else { "Deleted" },
            count(pruned.reviews.len(), "review"),
            count(pruned.reviews.iter().map(|review| review.findings).sum(), "finding"),
            count(
                pruned.reviews.iter().map(|review| review.memories).sum(),
                "remembered dismissal"
            ),
        ))?;
        ensure!(pruned.refusals.is_empty(), "{}", pruned.refusals.join("\n"));
        Ok(ExitCode::SUCCESS)
    }
}
