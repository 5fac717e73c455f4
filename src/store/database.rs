//! Opens and migrates a database, and hands out its connections.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection as _, PgPool, SqlitePool};

use super::connection::Connection;
use crate::error::Result;

const WAIT: Duration = Duration::from_secs(5);
/// A connection to PostgreSQL that answered this recently is used without a ping.
const TRUSTED_FOR: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub enum Database {
    /// SQLite has one writer at a time, so one connection writes, one folds its log, and the others only read.
    Sqlite { writer: SqlitePool, background: SqlitePool, readers: SqlitePool },
    /// Writers have connections of their own, which plan each statement once.
    Postgres { writers: PgPool, readers: PgPool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    Create,
    Refuse,
}

impl Database {
    /// Errors never repeat the URL, which may hold a password.
    pub async fn open(url: &str, missing: Missing) -> anyhow::Result<Self> {
        match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("postgres" | "postgresql") => Self::open_postgres(url, missing).await,
            Some("sqlite") => Self::open_sqlite(url, missing).await,
            _ => bail!("the database URL must begin with sqlite:// or postgres://"),
        }
    }

    async fn open_sqlite(url: &str, missing: Missing) -> anyhow::Result<Self> {
        if url.contains(":memory:")
            || url.contains("mode=memory")
            || url.trim_end_matches('/') == "sqlite:"
        {
            bail!("a system of record needs a file; give its path, as in sqlite://reviewdb.db");
        }
        let options = SqliteConnectOptions::from_str(url).context("the SQLite URL is not valid")?;
        let options =
            options.busy_timeout(WAIT).disable_statement_logging().statement_cache_capacity(200);
        let path = options.get_filename().display().to_string();
        let writing = (options.clone().create_if_missing(missing == Missing::Create))
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("fullfsync", "on")
            // A larger cache is slower, as most commits scan all of it.
            .pragma("cache_size", "-16000")
            .pragma("temp_store", "memory")
            .pragma("wal_autocheckpoint", super::wal::PAGES_TO_FOLD_IN_COMMIT_AT.to_string())
            .pragma("journal_size_limit", "67108864");
        let pool = || SqlitePoolOptions::new().acquire_timeout(WAIT * 4).test_before_acquire(false);
        // On a full disk SQLite rolls back by itself, and sqlx would think the transaction still open for ever.
        let writer = pool().max_connections(1).before_acquire(|connection, _| {
            let is_clean = !connection.is_in_transaction();
            Box::pin(async move { Ok(is_clean) })
        });
        let background =
            pool().max_connections(1).connect_lazy_with(writing.clone().create_if_missing(false));
        let writer = writer
            .connect_with(writing)
            .await
            .with_context(|| format!("cannot open the database {path}"))?;
        // sqlx does not lock SQLite while it migrates, so the loser of a race looks again.
        let migrator = sqlx::migrate!("migrations/sqlite");
        if migrator.run(&writer).await.is_err() {
            explain(migrator.run(&writer).await)?;
        }
        let readers = pool()
            .max_connections(6)
            .connect_lazy_with(options.read_only(true).row_buffer_size(64));
        Ok(Self::Sqlite { writer, background, readers })
    }

    async fn open_postgres(url: &str, missing: Missing) -> anyhow::Result<Self> {
        let Ok(options) = PgConnectOptions::from_str(url) else {
            bail!(
                "the PostgreSQL URL is not valid; write postgres://user:password@host:port/database, with special characters percent-encoded"
            );
        };
        let options = options.application_name("reviewdb").disable_statement_logging();
        // A pool retries until its time is up and then names no cause; one connection fails at once, and says why.
        let connecting = tokio::time::timeout(WAIT * 2, options.connect());
        let mut first = connecting
            .await
            .context("PostgreSQL did not answer")?
            .context("cannot connect to PostgreSQL")?;
        let exists =
            sqlx::query_scalar::<_, bool>("SELECT to_regclass('event_counter') IS NOT NULL");
        if missing == Missing::Refuse && !exists.fetch_one(&mut first).await? {
            bail!("this PostgreSQL database holds no reviewdb data");
        }
        explain(sqlx::migrate!("migrations/postgres").run_direct(None, &mut first, false).await)?;
        first.close().await?;
        let writers = postgres_pool(3, "force_generic_plan", options.clone());
        Ok(Self::Postgres { writers, readers: postgres_pool(7, "auto", options) })
    }

    /// For one statement.
    pub async fn read(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Connection::Sqlite(readers.acquire().await?),
            Self::Postgres { readers, .. } => Connection::Postgres(readers.acquire().await?),
        })
    }

    /// For several statements that must see one state.
    pub async fn snapshot(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Connection::SqliteTransaction(readers.begin().await?),
            Self::Postgres { readers, .. } => Connection::PostgresTransaction(
                begin(readers, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
            ),
        })
    }

    pub async fn begin_write(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { writer, .. } => {
                Connection::SqliteTransaction(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Self::Postgres { writers, .. } => Connection::PostgresTransaction(
                begin(writers, "BEGIN ISOLATION LEVEL READ COMMITTED").await?,
            ),
        })
    }

    /// For statements that cannot run in a transaction.
    pub async fn maintain(&self) -> Result<Connection> {
        match self {
            Self::Sqlite { writer, .. } => Ok(Connection::Sqlite(writer.acquire().await?)),
            Self::Postgres { .. } => self.read().await,
        }
    }

    pub async fn close(&self) {
        match self {
            // The writer goes last, so that it can fold the log into the file.
            Self::Sqlite { writer, background, readers } => {
                readers.close().await;
                background.close().await;
                writer.close().await;
            }
            Self::Postgres { writers, readers } => {
                drop(tokio::join!(writers.close(), readers.close()))
            }
        }
    }
}

fn postgres_pool(
    connections: u32,
    plan_cache_mode: &'static str,
    options: PgConnectOptions,
) -> PgPool {
    let pool = PgPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(WAIT)
        .test_before_acquire(false);
    let pool = pool.before_acquire(|connection, about| {
        Box::pin(async move {
            if about.idle_for > TRUSTED_FOR {
                connection.ping().await?;
            }
            Ok(true)
        })
    });
    let pool = pool.after_connect(move |connection, _| {
        // A stricter `synchronous_commit`, for replicas, is left as it is.
        let settings = format!(
            "SET lock_timeout = '20s'; SET jit = off; SET max_parallel_workers_per_gather = 0; \
             SET idle_in_transaction_session_timeout = '5min'; SET plan_cache_mode = {plan_cache_mode}; \
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
        );
        Box::pin(async move { sqlx::Executor::execute(connection, AssertSqlSafe(settings)).await.map(drop) })
    });
    pool.connect_lazy_with(options)
}

/// Begins in a task of its own: a request dropped halfway must not return an open transaction to the pool.
async fn begin(
    pool: &PgPool,
    statement: &'static str,
) -> Result<sqlx::Transaction<'static, sqlx::Postgres>> {
    let pool = pool.clone();
    Ok(tokio::spawn(async move { pool.begin_with(statement).await })
        .await
        .map_err(crate::error::Error::internal)??)
}

fn explain(outcome: Result<(), MigrateError>) -> anyhow::Result<()> {
    match outcome {
        Err(MigrateError::VersionMissing(version)) => {
            bail!(
                "the database's schema (migration {version}) is newer than this reviewdb knows; upgrade reviewdb"
            )
        }
        outcome => outcome.context("cannot migrate the database"),
    }
}
