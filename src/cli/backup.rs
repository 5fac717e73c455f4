//! `reviewdb backup` copies a SQLite database, as it stands, to a new file.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::Args;
use tempfile::NamedTempFile;

use super::database::Database;
use super::{CommandResult, terminal};
use crate::service::{Caller, OpenMode, Service};

/// Write a consistent copy of a SQLite database, also while it is served
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb backup /backups/reviewdb-march.db")]
pub struct Backup {
    /// A file that does not exist yet
    file: PathBuf,
    #[command(flatten)]
    database: Database,
}

impl Backup {
    pub async fn run(self) -> CommandResult {
        let name = self.file.display();
        if self.file.exists() {
            bail!("{name} exists already, and is left as it is");
        }
        // The copy gets its name only when it is whole and on disk.
        let partial = NamedTempFile::with_prefix_in(".reviewdb-backup-", folder_of(&self.file))
            .with_context(|| format!("cannot write {name}"))?;
        let work = async |service: &Service| service.backup(&Caller::local(), partial.path()).await;
        self.database.with_service(OpenMode::ReadOnly, work).await?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(&self.file).with_context(|| format!("cannot write {name}"))?;
        terminal::say(&format!("Wrote {name}."))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn folder_of(file: &Path) -> &Path {
    match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}
