//! An open database, which hands out a connection for each kind of work.

use std::time::Duration;

use anyhow::bail;

use super::Connection;
use super::postgres::PostgresPools;
use super::sqlite::SqlitePools;
use crate::error::Result;

/// How long to wait for a lock or a connection before the database counts as busy.
pub(super) const WAIT: Duration = Duration::from_secs(5);
pub(super) const MAX_PROMPT_READERS: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OpenMode {
    /// Create the database if need be, and migrate it.
    Create,
    /// Migrate the database, and refuse one that is missing or is not ours.
    Existing,
    /// Change nothing at all, and read the database in whichever version it has.
    ReadOnly,
}

#[derive(Clone)]
pub enum Database {
    Sqlite(SqlitePools),
    Postgres(PostgresPools),
}

impl Database {
    /// Errors never repeat the URL, which may hold a password.
    pub async fn open(url: &str, mode: OpenMode) -> anyhow::Result<Self> {
        match url.split_once(':') {
            Some(("sqlite", _)) => Ok(Self::Sqlite(SqlitePools::open(url, mode).await?)),
            Some(("postgres" | "postgresql", _)) => {
                Ok(Self::Postgres(PostgresPools::open(url, mode).await?))
            }
            _ => bail!("the database URL must begin with sqlite:// or postgres://"),
        }
    }

    /// For one statement.
    pub async fn read(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(pools) => Connection::Sqlite(pools.readers.acquire().await?),
            Self::Postgres(pools) => Connection::Postgres(pools.readers.acquire().await?),
        })
    }

    /// For a tiny statement that must not queue behind reports, such as a probe or a token's check.
    pub async fn read_promptly(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(pools) => Connection::Sqlite(pools.prompt_readers.acquire().await?),
            Self::Postgres(pools) => Connection::Postgres(pools.prompt_readers.acquire().await?),
        })
    }

    /// For several statements that must all see the same state.
    pub async fn snapshot(&self) -> Result<Connection> {
        match self {
            Self::Sqlite(pools) => Ok(Connection::SqliteTransaction(pools.readers.begin().await?)),
            Self::Postgres(pools) => pools.begin_snapshot().await,
        }
    }

    pub async fn begin_write(&self) -> Result<Connection> {
        match self {
            Self::Sqlite(pools) => {
                Ok(Connection::SqliteTransaction(pools.writer.begin_with("BEGIN IMMEDIATE").await?))
            }
            Self::Postgres(pools) => pools.begin_write().await,
        }
    }

    /// For statements that cannot run in a transaction, such as `VACUUM`.
    pub async fn maintain(&self) -> Result<Connection> {
        match self {
            Self::Sqlite(pools) => Ok(Connection::Sqlite(pools.writer.acquire().await?)),
            Self::Postgres(_) => self.read().await,
        }
    }

    /// Work on a database that was opened read-only calls this before it trusts what it has read.
    pub fn check_reads_were_whole(&self) -> Result<()> {
        match self {
            Self::Sqlite(pools) => pools.check_file_is_unchanged(),
            Self::Postgres(_) => Ok(()),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pools) => pools.close().await,
            Self::Postgres(pools) => pools.close().await,
        }
    }
}
