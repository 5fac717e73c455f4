//! Runs statements on a connection to either database.

use futures_util::{StreamExt, TryStreamExt};
use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, Postgres, Sqlite, SqliteConnection, Transaction};

use super::row_reader::{self, DriverRow};
use super::{Column, RowReader, Sql, Storable, sql};
use crate::error::{Error, Result};

/// Writes that hold more than this gain nothing from sharing a round trip.
const MAX_JOINED_BYTES: usize = 1 << 20;

/// A transaction rolls back if it is dropped before `commit`.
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
                statement.for_sqlite()?.execute(connection).await?;
            }
            Driver::Postgres(connection) => {
                statement.for_postgres()?.execute(connection).await?;
            }
        }
        Ok(())
    }

    /// Runs writes of which none reads what another writes. PostgreSQL gets them in one round trip.
    pub async fn run_together(&mut self, mut writes: Vec<Sql>) -> Result<()> {
        let size = || writes.iter().map(Sql::size).sum::<usize>();
        if self.is_postgres() && writes.len() > 1 && size() <= MAX_JOINED_BYTES {
            writes = vec![join(writes)];
        }
        for write in writes {
            self.run(write).await?;
        }
        Ok(())
    }

    /// What to select for a wide row, which is then read after [`RowReader::unpack`].
    pub fn packed(&self, columns: &[Column]) -> String {
        if self.is_postgres() {
            return columns.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
        }
        row_reader::packed_for_sqlite(columns)
    }

    /// Hands over each row as it arrives, so that memory does not grow with their number.
    pub async fn each(
        &mut self,
        statement: Sql,
        mut visit: impl FnMut(&mut RowReader) -> Result<()> + Send,
    ) -> Result<()> {
        let mut rows = match self.driver() {
            Driver::Sqlite(connection) => {
                statement.for_sqlite()?.fetch(connection).map_ok(DriverRow::Sqlite).left_stream()
            }
            Driver::Postgres(connection) => {
                let rows = statement.for_postgres()?.fetch(connection);
                rows.map_ok(DriverRow::Postgres).right_stream()
            }
        };
        while let Some(row) = rows.try_next().await? {
            visit(&mut RowReader::new(row))?;
            // SQLite may always have the next row ready, and other tasks would then never run.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    pub async fn all<T: Send>(
        &mut self,
        statement: Sql,
        mut read: impl FnMut(&mut RowReader) -> Result<T> + Send,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each(statement, |row| {
            items.push(read(row)?);
            Ok(())
        })
        .await?;
        Ok(items)
    }

    /// For a statement that gives at most one row.
    pub async fn optional<T: Send>(
        &mut self,
        statement: Sql,
        read: impl FnMut(&mut RowReader) -> Result<T> + Send,
    ) -> Result<Option<T>> {
        Ok(self.all(statement, read).await?.pop())
    }

    /// For a statement that gives exactly one value.
    pub async fn scalar<T: Storable + Send>(&mut self, statement: Sql) -> Result<T> {
        let value = self.optional(statement, RowReader::take).await?;
        value.ok_or_else(|| Error::internal("a row that must exist is missing"))
    }

    /// PostgreSQL soon ends a write that is left idle, as its server may be paused while it holds
    /// locks. Maintenance, which works for long between its statements, asks for more time.
    pub async fn allow_long_pauses(&mut self) -> Result<()> {
        if self.is_postgres() {
            self.run(sql("SET LOCAL idle_in_transaction_session_timeout = '5min'")).await?;
        }
        Ok(())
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

/// Makes one statement of two or more: `WITH write_0 AS (…), write_1 AS (…)` and then the last.
fn join(mut writes: Vec<Sql>) -> Sql {
    let last = writes.pop().unwrap_or_default();
    let mut joined = sql("WITH ");
    for (number, write) in writes.into_iter().enumerate() {
        let comma = if number == 0 { "" } else { ", " };
        joined = joined.push(&format!("{comma}write_{number} AS (")).append(write).push(")");
    }
    joined.push(" ").append(last)
}
