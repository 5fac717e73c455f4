//! Opens a PostgreSQL database.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection as _, Executor, PgConnection, PgPool, Row};

use super::pools::{MAX_PROMPT_READERS, WAIT};
use super::{Connection, OpenMode, migrations, postgres_url, schema};
use crate::error::{Error, Result};

static MIGRATOR: LazyLock<Migrator> = LazyLock::new(migrations::of_postgres);

const MAX_WRITERS: u32 = 3;
const MAX_READERS: u32 = 5;
/// A connection that answered this recently is used without a ping.
const TRUSTED_FOR: Duration = Duration::from_millis(100);

/// A stricter `synchronous_commit`, as for replicas, is left as it is.
const SESSION_SETTINGS: &str = "
    SET lock_timeout = '20s';
    SET jit = off;
    SET max_parallel_workers_per_gather = 0;
    SET idle_in_transaction_session_timeout = '5min';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';";

#[derive(Clone)]
pub struct PostgresPools {
    /// Writers have connections of their own, which plan each statement only once.
    writers: PgPool,
    pub(super) readers: PgPool,
    pub(super) prompt_readers: PgPool,
}

impl PostgresPools {
    pub(super) async fn open(url: &str, mode: OpenMode) -> anyhow::Result<Self> {
        let options =
            postgres_url::options(url)?.application_name("reviewdb").disable_statement_logging();
        // PgBouncer refuses this parameter, which only matters to numbers that are sent as text.
        let options = options.extra_float_digits(None);
        // A pool retries until its time is up, and then names no cause. A single connection fails
        // at once, and says why.
        let mut first = tokio::time::timeout(WAIT * 2, options.connect())
            .await
            .context("PostgreSQL did not answer")?
            .context("cannot connect to PostgreSQL")?;

        check_has_own_session(&mut first, &options).await?;
        let encoding: String =
            sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut first).await?;
        if encoding != "UTF8" && mode != OpenMode::ReadOnly {
            bail!(
                "this PostgreSQL database is in {encoding}; create one with ENCODING 'UTF8', to \
                 which `reviewdb copy` moves what this one holds"
            );
        }

        let mut settings = SESSION_SETTINGS.to_owned();
        if mode == OpenMode::ReadOnly {
            settings += "SET default_transaction_read_only = on;";
        }
        // A plan that is made while a table is small must still be good once it has grown.
        let writer_settings = format!(
            "{settings} SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
             SET idle_in_transaction_session_timeout = '10s'"
        );
        let reader_settings = format!("{settings} SET plan_cache_mode = auto");
        let pools = Self {
            writers: pool(MAX_WRITERS, writer_settings, options.clone()),
            readers: pool(MAX_READERS, reader_settings.clone(), options.clone()),
            prompt_readers: pool(MAX_PROMPT_READERS, reader_settings, options),
        };
        if mode != OpenMode::Create {
            let mut connection = Connection::Postgres(pools.readers.acquire().await?);
            schema::check(&mut connection, &MIGRATOR, "this PostgreSQL database").await?;
        }
        if mode != OpenMode::ReadOnly {
            let mut connection = Connection::Postgres(pools.readers.acquire().await?);
            schema::announce_upgrade(&mut connection, &MIGRATOR).await;
            MIGRATOR.run_direct(None, &mut first, false).await.map_err(schema::explain)?;
        }
        first.close().await?;
        Ok(pools)
    }

    pub(super) async fn begin_snapshot(&self) -> Result<Connection> {
        begin(&self.readers, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    pub(super) async fn begin_write(&self) -> Result<Connection> {
        begin(&self.writers, "BEGIN ISOLATION LEVEL READ COMMITTED").await
    }

    pub(super) async fn close(&self) {
        tokio::join!(self.writers.close(), self.readers.close(), self.prompt_readers.close());
    }
}

/// A pooler in transaction mode would lose prepared statements and the session's settings, among
/// them the one that makes a commit durable. There, two connections take turns on one session.
async fn check_has_own_session(
    first: &mut PgConnection,
    options: &PgConnectOptions,
) -> anyhow::Result<()> {
    let mut second = options.connect().await.context("cannot connect to PostgreSQL")?;
    let sessions =
        [session_of(first).await?, session_of(&mut second).await?, session_of(first).await?];
    second.close().await?;
    if sessions[0] == sessions[1] || sessions[0] != sessions[2] {
        bail!(
            "a pooler shares PostgreSQL's sessions between connections; set its pool_mode to session"
        );
    }
    Ok(())
}

/// A plain text is sent without being prepared.
async fn session_of(connection: &mut PgConnection) -> sqlx::Result<i32> {
    connection.fetch_one("SELECT pg_backend_pid()").await?.try_get(0)
}

fn pool(connections: u32, settings: String, options: PgConnectOptions) -> PgPool {
    PgPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(WAIT)
        .test_before_acquire(false)
        .before_acquire(|connection, metadata| {
            Box::pin(async move {
                if metadata.idle_for > TRUSTED_FOR {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .after_connect(move |connection, _| {
            let settings = AssertSqlSafe(settings.clone());
            Box::pin(async move {
                connection.execute(settings).await?;
                Ok(())
            })
        })
        .connect_lazy_with(options)
}

/// This begins in a task of its own, as a request that is dropped halfway would return an open
/// transaction to the pool.
async fn begin(pool: &PgPool, statement: &'static str) -> Result<Connection> {
    let pool = pool.clone();
    let beginning = tokio::spawn(async move { pool.begin_with(statement).await });
    Ok(Connection::PostgresTransaction(beginning.await.map_err(Error::internal)??))
}
