//! `reviewdb checkpoint` prints what `verify` can later hold the database to.

use std::process::ExitCode;

use clap::Args;

use super::database::Database;
use super::{CommandResult, terminal};
use crate::render;
use crate::service::{Caller, OpenMode, Service};

/// Print the head of every audit chain, to keep somewhere else
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb checkpoint > march.json")]
pub struct TakeCheckpoint {
    #[command(flatten)]
    database: Database,
}

impl TakeCheckpoint {
    pub async fn run(self) -> CommandResult {
        let work = async |service: &Service| service.checkpoint(&Caller::local()).await;
        let checkpoint = self.database.with_service(OpenMode::ReadOnly, work).await?;
        terminal::print(&render::json(&serde_json::to_value(checkpoint)?))?;
        Ok(ExitCode::SUCCESS)
    }
}
