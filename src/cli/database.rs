//! The `--database` flag, and how a command opens what it names.

use clap::Args;

use super::terminal;
use crate::model::Limits;
use crate::service::{OpenMode, Service};

#[derive(Args)]
pub struct Database {
    /// sqlite://FILE or postgres://…
    #[arg(
        id = "database",
        long = "database",
        env = "REVIEWDB_DATABASE",
        hide_env_values = true,
        default_value = "sqlite://reviewdb.db",
        value_name = "URL"
    )]
    pub url: String,
}

impl Database {
    /// Opens the database, runs `work` on it, and closes it also where the work fails.
    pub async fn with_service<T, E: Into<anyhow::Error>>(
        &self,
        mode: OpenMode,
        work: impl AsyncFnOnce(&Service) -> Result<T, E>,
    ) -> anyhow::Result<T> {
        let service =
            Service::open(&self.url, mode, Limits::DEFAULT, terminal::note_upgrade).await?;
        let result = work(&service).await;
        service.close().await;
        result.map_err(Into::into)
    }
}
