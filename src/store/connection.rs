//! A connection to either database, and what its errors mean to a client.

use futures_util::TryStreamExt;
use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, Postgres, Sqlite, SqliteConnection, Transaction};

use super::column::{Column, Kind};
use super::row::{self, Native, Row};
use super::sql::{Sql, sql};
use crate::error::{Error, Result};

/// Writes that hold more than this are not worth joining.
const MOST_JOINED_BYTES: usize = 1 << 20;

/// A transaction rolls back when it is dropped.
pub enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTransaction(Transaction<'static, Sqlite>),
    Postgres(PoolConnection<Postgres>),
    PostgresTransaction(Transaction<'static, Postgres>),
}

enum Driver<'c> {
    Sqlite(&'c mut SqliteConnection),
    Postgres(&'c mut PgConnection),
}

impl Connection {
    fn driver(&mut self) -> Driver<'_> {
        match self {
            Self::Sqlite(connection) => Driver::Sqlite(connection),
            Self::SqliteTransaction(transaction) => Driver::Sqlite(transaction),
            Self::Postgres(connection) => Driver::Postgres(connection),
            Self::PostgresTransaction(transaction) => Driver::Postgres(transaction),
        }
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_) | Self::PostgresTransaction(_))
    }

    pub async fn run(&mut self, statement: Sql) -> Result<()> {
        match self.driver() {
            Driver::Sqlite(connection) => {
                statement.for_sqlite()?.execute(connection).await.map(drop)?
            }
            Driver::Postgres(connection) => {
                statement.for_postgres()?.execute(connection).await.map(drop)?
            }
        }
        Ok(())
    }

    /// Runs writes of which none reads what another writes. PostgreSQL gets them in one round trip.
    pub async fn run_together(&mut self, mut writes: Vec<Sql>) -> Result<()> {
        let is_small = || writes.iter().map(Sql::bytes).sum::<usize>() <= MOST_JOINED_BYTES;
        let joins = self.is_postgres() && writes.len() > 1 && is_small();
        if let Some(last) = writes.pop_if(|_| joins) {
            let joined = writes.into_iter().enumerate().fold(sql("WITH"), |joined, (at, write)| {
                joined
                    .push(&format!("{} write_{at} AS (", if at == 0 { "" } else { "," }))
                    .append(write)
                    .push(")")
            });
            return self.run(joined.push(" ").append(last)).await;
        }
        for write in writes {
            self.run(write).await?;
        }
        Ok(())
    }

    /// Selects columns for [`Row::unpack`].
    pub fn packed(&self, columns: &[(String, Kind)]) -> String {
        if self.is_postgres() { row::listed(columns) } else { row::packed(columns) }
    }

    /// Hands over each row as it arrives, so that memory does not grow with their number.
    pub async fn each(
        &mut self,
        statement: Sql,
        mut visit: impl FnMut(&mut Row) -> Result<()> + Send,
    ) -> Result<()> {
        use futures_util::StreamExt;
        let mut rows = match self.driver() {
            Driver::Sqlite(connection) => {
                statement.for_sqlite()?.fetch(connection).map_ok(Native::Sqlite).left_stream()
            }
            Driver::Postgres(connection) => {
                statement.for_postgres()?.fetch(connection).map_ok(Native::Postgres).right_stream()
            }
        };
        while let Some(native) = rows.try_next().await? {
            visit(&mut Row::new(native))?;
            // SQLite's rows may never keep it waiting.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    pub async fn all<T: Send>(
        &mut self,
        statement: Sql,
        mut read: impl FnMut(&mut Row) -> Result<T> + Send,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(statement, |row| read(row).map(|item| all.push(item))).await?;
        Ok(all)
    }

    /// For a statement that gives at most one row.
    pub async fn optional<T: Send>(
        &mut self,
        statement: Sql,
        read: impl FnMut(&mut Row) -> Result<T> + Send,
    ) -> Result<Option<T>> {
        Ok(self.all(statement, read).await?.pop())
    }

    pub async fn scalar<T: Column + Send>(&mut self, statement: Sql) -> Result<T> {
        self.optional(statement, Row::take)
            .await?
            .ok_or_else(|| Error::internal("a row that must exist is missing"))
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::SqliteTransaction(transaction) => transaction.commit().await?,
            Self::PostgresTransaction(transaction) => transaction.commit().await?,
            Self::Sqlite(_) | Self::Postgres(_) => {}
        }
        Ok(())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const FULL: &str = "the database's disk is full";
        const BUSY: &str = "the database is busy";
        const LOST: &str = "the database cannot be reached";
        let cause = match &error {
            sqlx::Error::Database(fault) => {
                let code = fault.code().unwrap_or_default();
                let in_sqlite = fault
                    .try_downcast_ref::<sqlx::sqlite::SqliteError>()
                    .and_then(|_| code.parse::<u32>().ok());
                match (in_sqlite.map(|extended| extended & 0xff), &*code) {
                    (Some(13), _) | (None, "53100") => FULL,
                    (Some(5 | 6), _) | (None, "40001" | "40P01" | "55P03" | "57014") => BUSY,
                    (Some(8 | 10 | 14), _) | (None, "25006") => {
                        "the database cannot be written; its disk may be full or failing"
                    }
                    (None, code)
                        if ["08", "53", "57", "58"].iter().any(|class| code.starts_with(class)) =>
                    {
                        LOST
                    }
                    _ => return Self::internal(error),
                }
            }
            sqlx::Error::PoolTimedOut => "the database is busy or cannot be reached",
            sqlx::Error::Io(_)
            | sqlx::Error::Tls(_)
            | sqlx::Error::Protocol(_)
            | sqlx::Error::PoolClosed
            | sqlx::Error::WorkerCrashed => LOST,
            _ => return Self::internal(error),
        };
        tracing::warn!(%error, "{cause}");
        Self::Unavailable(cause.into())
    }
}
