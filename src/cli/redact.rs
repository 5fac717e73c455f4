//! `reviewdb redact` erases a leaked secret.
//!
//! The secret comes on standard input, which keeps it out of the shell's history.

use std::process::ExitCode;

use clap::Args;

use super::database::Database;
use super::{CommandResult, terminal};
use crate::error::Error;
use crate::service::{Caller, OpenMode, Redaction, Service};
use crate::text::count;

/// Erase a text, read from standard input, from everywhere that it is kept
#[derive(Args)]
#[command(after_help = "This cannot be undone. It compacts the database, which holds up writes.

Example:
  reviewdb redact --reason 'a reviewer quoted a key' < leaked-key.txt")]
pub struct Redact {
    /// Only in this project
    #[arg(long)]
    project: Option<String>,
    /// Why, for the audit log
    #[arg(long)]
    reason: Option<String>,
    #[command(flatten)]
    database: Database,
}

impl Redact {
    pub async fn run(self) -> CommandResult {
        let input = std::io::read_to_string(std::io::stdin())?;
        let text = input.trim_end_matches(['\r', '\n']).to_owned();
        let redaction = Redaction { text, project: self.project, reason: self.reason };
        let work = async |service: &Service| {
            service.redact(&service.with_current_names(Caller::local()).await?, redaction).await
        };
        let report = self.database.with_service(OpenMode::Existing, work).await?;
        let reviews = count(report.reviews, "review");
        let projects = count(report.projects, "project");
        terminal::say(&format!("Erased from {reviews} and the settings of {projects}."))?;
        if let Some(why) = report.compaction_pending {
            let message = format!(
                "old copies are still in the database's files, as {why}; run this again to clear them"
            );
            return Err(Error::Unavailable(message).into());
        }
        Ok(ExitCode::SUCCESS)
    }
}
