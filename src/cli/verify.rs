//! `reviewdb verify` checks that the record is as it was written.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::Args;

use super::database::Database;
use super::{CommandResult, EXIT_NO, terminal};
use crate::audit::{CHECKPOINT_VERSION, Checkpoint, Verification};
use crate::intake::decode;
use crate::service::{Caller, OpenMode, Service};
use crate::text::count;

/// Check that the audit log and the data are as they were written
#[derive(Args)]
#[command(after_help = "\
Exits with 0 if they are; 1 if something was altered, naming the first such thing; and 2 if it \
cannot tell, as when a newer reviewdb wrote an event, or on any other error.

Examples:
  reviewdb verify
  reviewdb verify --checkpoint march.json")]
pub struct Verify {
    /// An earlier `reviewdb checkpoint`, which also shows a rewritten chain
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    database: Database,
}

impl Verify {
    pub async fn run(self) -> CommandResult {
        let checkpoint = self.checkpoint.as_deref().map(read_checkpoint).transpose()?;
        let work = async |service: &Service| verify_and_report(service, checkpoint.as_ref()).await;
        self.database.with_service(OpenMode::ReadOnly, work).await
    }
}

fn read_checkpoint(path: &Path) -> anyhow::Result<Checkpoint> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = decode::text(&bytes).text;
    let checkpoint: Checkpoint =
        serde_json::from_str(&text).context("the file is not a checkpoint")?;
    if checkpoint.version > CHECKPOINT_VERSION {
        bail!("the checkpoint is from a newer reviewdb");
    }
    Ok(checkpoint)
}

/// Verifies a database, prints the answer, and gives the exit code that goes with it.
pub async fn verify_and_report(
    service: &Service,
    checkpoint: Option<&Checkpoint>,
) -> CommandResult {
    let progress = terminal::track(terminal::progress("Verifying"));
    match service.verify(&Caller::local(), checkpoint, progress).await? {
        Verification::Intact { chains, events, rows } => {
            let chains = count(chains, "chain");
            let events = count(events, "event");
            let rows = count(rows, "row");
            terminal::say(&format!("Intact: {chains}, {events} and {rows}."))?;
            Ok(ExitCode::SUCCESS)
        }
        Verification::Altered(what) => {
            terminal::say(&format!("ALTERED: {what}."))?;
            Ok(EXIT_NO)
        }
        Verification::CannotTell(why) => bail!("cannot tell: {why}"),
    }
}
