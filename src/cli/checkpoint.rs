//! `reviewdb checkpoint` prints what `verify` can later hold the database to.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::database::Database;
use super::key::read_signing_key;
use super::{CommandResult, terminal};
use crate::audit::CHECKPOINT_TYPE;
use crate::render;
use crate::service::{Caller, OpenMode, Service};

/// Print the head of every audit chain, to keep somewhere else
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb checkpoint > march.json")]
pub struct TakeCheckpoint {
    /// Sign it with this key, from `reviewdb key create`
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    database: Database,
}

impl TakeCheckpoint {
    pub async fn run(self) -> CommandResult {
        let key = self.key.as_deref().map(read_signing_key).transpose()?;
        let work = async |service: &Service| service.checkpoint(&Caller::local()).await;
        let checkpoint = self.database.with_service(OpenMode::ReadOnly, work).await?;
        let printed = match key {
            Some(key) => json!(key.sign(CHECKPOINT_TYPE, &serde_json::to_vec(&checkpoint)?)),
            None => json!(checkpoint),
        };
        terminal::print(&render::json(&printed))?;
        Ok(ExitCode::SUCCESS)
    }
}
