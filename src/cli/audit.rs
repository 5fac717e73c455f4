use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;

use super::{DatabaseUrl, NO, Outcome, terminal};
use crate::intake::decode;
use crate::ledger::redact::Secret;
use crate::model::Caller;
use crate::store::{self, Missing, Store, Verification};
use crate::text::count;

/// Check that the audit log and the data are as they were written
#[derive(Args)]
#[command(
    after_help = "Exits with 0 if they are; 1 if something was altered, naming the first such thing; and 2 on any other error.

Examples:
  reviewdb verify
  reviewdb verify --checkpoint march.json"
)]
pub struct Verify {
    /// An earlier `reviewdb checkpoint`, which also shows a rewritten chain
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    database: DatabaseUrl,
}

impl Verify {
    pub async fn run(self) -> Outcome {
        let read = |path: &PathBuf| -> anyhow::Result<store::Checkpoint> {
            let bytes =
                std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let kept: store::Checkpoint = serde_json::from_str(&decode::text(&bytes).text)
                .context("the file is not a checkpoint")?;
            ensure!(
                kept.version <= crate::audit::VERSION,
                "the checkpoint is from a newer reviewdb"
            );
            Ok(kept)
        };
        let kept = self.checkpoint.as_ref().map(read).transpose()?;
        self.database.with(Missing::Refuse, async |store| verify(store, kept.as_ref()).await).await
    }
}

pub async fn verify(store: &Store, checkpoint: Option<&store::Checkpoint>) -> Outcome {
    match store.verify(checkpoint, terminal::track(terminal::progress("Verifying"))).await? {
        Verification::Intact { chains, events, rows } => {
            terminal::say(&format!(
                "Intact: {}, {} and {}.",
                count(chains, "chain"),
                count(events, "event"),
                count(rows, "row")
            ))?;
            Ok(ExitCode::SUCCESS)
        }
        Verification::Altered(what) => {
            Ok(terminal::say(&format!("ALTERED: {what}.")).map(|()| NO)?)
        }
    }
}

/// Print the head of every audit chain, to keep somewhere else
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb checkpoint > march.json")]
pub struct Checkpoint {
    #[command(flatten)]
    database: DatabaseUrl,
}

impl Checkpoint {
    pub async fn run(self) -> Outcome {
        let checkpoint = self
            .database
            .with(Missing::Refuse, async |store| Ok(store.checkpoint().await?))
            .await?;
        terminal::print(&crate::render::json(&serde_json::to_value(checkpoint)?))?;
        Ok(ExitCode::SUCCESS)
    }
}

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
    database: DatabaseUrl,
}

impl Redact {
    pub async fn run(self) -> Outcome {
        let secret =
            Secret::new(std::io::read_to_string(std::io::stdin())?.trim_end_matches(['\r', '\n']))?;
        let redact = async |store: &Store| {
            Ok(store
                .redact(&Caller::local(), self.project.as_deref(), &secret, self.reason)
                .await?)
        };
        let done = self.database.with(Missing::Refuse, redact).await?;
        terminal::say(&format!(
            "Erased from {} and the settings of {}.",
            count(done.reviews, "review"),
            count(done.projects, "project")
        ))?;
        Ok(ExitCode::SUCCESS)
    }
}
