use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;

use super::{DatabaseUrl, Outcome, audit, terminal};
use crate::store::{Missing, Store};

/// Write a consistent copy of a SQLite database, also while it is served
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb backup /backups/reviewdb-march.db")]
pub struct Backup {
    /// A file that does not exist yet
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseUrl,
}

impl Backup {
    pub async fn run(self) -> Outcome {
        let name = self.file.display();
        ensure!(!self.file.exists(), "{name} exists already, and is left as it is");
        // It gets its name only when it is whole and on disk.
        let folder = self
            .file
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let partial = tempfile::NamedTempFile::with_prefix_in(".reviewdb-backup-", folder)
            .with_context(|| format!("cannot write {name}"))?;
        self.database
            .with(Missing::Refuse, async |store| Ok(store.backup(partial.path()).await?))
            .await?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(&self.file).with_context(|| format!("cannot write {name}"))?;
        terminal::say(&format!("Wrote {name}."))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Copy everything into an empty SQLite or PostgreSQL database, and verify the copy
#[derive(Args)]
#[command(after_help = "It copies one moment, so stop the server first if you mean to move.

Examples:
  reviewdb copy --to postgres://reviewdb@db/reviewdb
  reviewdb copy --database postgres://reviewdb@db/reviewdb --to sqlite://local.db")]
pub struct Copy {
    /// The target
    #[arg(long, value_name = "URL")]
    to: String,
    #[command(flatten)]
    database: DatabaseUrl,
}

impl Copy {
    pub async fn run(self) -> Outcome {
        let target = DatabaseUrl { database: self.to };
        let copy = async |from: &Store, to: &Store| {
            let checkpoint =
                from.copy_to(to, terminal::track(terminal::progress("Copying"))).await?;
            terminal::say("Copied.")?;
            audit::verify(to, Some(&checkpoint)).await
        };
        self.database
            .with(Missing::Refuse, async |from| {
                target.with(Missing::Create, async |to| copy(from, to).await).await
            })
            .await
    }
}
