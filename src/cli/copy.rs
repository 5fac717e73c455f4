//! `reviewdb copy` copies one database into another, of either kind.

use clap::Args;

use super::database::Database;
use super::verify::verify_and_report;
use super::{CommandResult, terminal};
use crate::service::{Caller, OpenMode, Service};

/// Copy everything into an empty SQLite or PostgreSQL database, and verify the copy
#[derive(Args)]
#[command(after_help = "It copies one moment, so stop the server first if you mean to move.

Examples:
  reviewdb copy --to postgres://reviewdb@db/reviewdb
  reviewdb copy --database postgres://reviewdb@db/reviewdb --to sqlite://local.db")]
pub struct CopyDatabase {
    /// The target
    #[arg(long, value_name = "URL")]
    to: String,
    #[command(flatten)]
    database: Database,
}

impl CopyDatabase {
    pub async fn run(self) -> CommandResult {
        let target = Database { url: self.to };
        let work = async |source: &Service| copy_into(source, &target).await;
        self.database.with_service(OpenMode::ReadOnly, work).await
    }
}

async fn copy_into(source: &Service, target: &Database) -> CommandResult {
    let work = async |target: &Service| {
        let progress = terminal::track(terminal::progress("Copying"));
        let checkpoint = source.copy_to(&Caller::local(), target, progress).await?;
        terminal::say("Copied.")?;
        verify_and_report(target, Some(&checkpoint)).await
    };
    target.with_service(OpenMode::Create, work).await
}
