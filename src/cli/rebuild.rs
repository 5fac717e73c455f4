//! `reviewdb rebuild` makes the derived data again from the record.

use std::process::ExitCode;

use clap::Args;

use super::database::Database;
use super::{CommandResult, terminal};
use crate::service::{Caller, OpenMode, Service};
use crate::text::count;

/// Make statistics, search and precedents again from the record, also while the database is served
#[derive(Args)]
#[command(after_help = "The record and its audit log stay as they are.

Example:
  reviewdb rebuild --database sqlite://reviewdb.db")]
pub struct Rebuild {
    #[command(flatten)]
    database: Database,
}

impl Rebuild {
    pub async fn run(self) -> CommandResult {
        let work = async |service: &Service| {
            let progress = terminal::track(terminal::progress("Rebuilding"));
            service.rebuild(&Caller::local(), progress).await
        };
        let reviews = self.database.with_service(OpenMode::Existing, work).await?;
        terminal::say(&format!("Rebuilt statistics and search for {}.", count(reviews, "review")))?;
        Ok(ExitCode::SUCCESS)
    }
}
