//! One query for two databases: a statement with `?` for its values, and a connection to either.

use futures_util::TryStreamExt;
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Arguments, AssertSqlSafe, PgConnection, Postgres, Row as _, Sqlite, SqliteConnection, Transaction};

use super::column::{Column, Kind, Value};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Sql {
    text: String,
    values: Vec<Value>,
    plan_each_time: bool,
}

pub fn sql(text: impl Into<String>) -> Sql {
    Sql { text: text.into(), ..Sql::default() }
}

impl Sql {
    pub fn bind(self, value: &impl Column) -> Self {
        self.values([value.to_value()])
    }

    pub fn values(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.values.extend(values);
        self
    }

    /// Adds SQL of our own. Text from outside only ever goes through `bind`.
    pub fn push(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    pub fn append(self, other: Sql) -> Self {
        self.push(&other.text).values(other.values)
    }

    /// Adds ` AND condition` where there is a value for its `?`.
    pub fn and(self, condition: &str, value: Option<&impl Column>) -> Self {
        match value {
            Some(value) => self.push(" AND ").push(condition).bind(value),
            None => self,
        }
    }

    /// Adds ` AND column IN (…)` where there are values.
    pub fn and_in(self, column: &str, values: &[impl Column]) -> Self {
        if values.is_empty() {
            return self;
        }
        self.push(&format!(" AND {column} IN ({})", vec!["?"; values.len()].join(", ")))
            .values(values.iter().map(Column::to_value))
    }

    /// For filters whose best plan depends on their values, which a cached plan would ignore.
    pub fn plan_each_time(self) -> Self {
        Self { plan_each_time: true, ..self }
    }

    fn for_sqlite(self) -> Result<sqlx::query::Query<'static, Sqlite, SqliteArguments>> {
        // SQLite would take a missing value as NULL.
        debug_assert_eq!(self.text.matches('?').count(), self.values.len(), "{}", self.text);
        let mut arguments = SqliteArguments::default();
        arguments.reserve(self.values.len(), 0);
        for value in self.values {
            let added = match value {
                Value::Int(value) => arguments.add(value),
                Value::Real(value) => arguments.add(value),
                Value::Text(value) => arguments.add(value),
                Value::Bytes(value) => arguments.add(value),
                Value::Array(..) => Err("SQLite has no arrays".into()),
            };
            added.map_err(Error::internal)?;
        }
        Ok(sqlx::query_with(AssertSqlSafe(self.text), arguments))
    }

    fn for_postgres(self) -> Result<sqlx::query::Query<'static, Postgres, PgArguments>> {
        fn array<T: Column>(values: Vec<Value>) -> Result<Vec<Option<T>>> {
            values.into_iter().map(Column::from_value).collect()
        }
        let mut pieces = self.text.split('?');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        pieces.zip(1..).for_each(|(piece, number)| text.extend(["$", &number.to_string(), piece]));
        let mut arguments = PgArguments::default();
        for value in self.values {
            let added = match value {
                Value::Int(value) => arguments.add(value),
                Value::Real(value) => arguments.add(value),
                Value::Text(value) => arguments.add(value),
                Value::Bytes(value) => arguments.add(value),
                Value::Array(Kind::Int, values) => arguments.add(array::<i64>(values)?),
                Value::Array(Kind::Real, values) => arguments.add(array::<f64>(values)?),
                Value::Array(Kind::Text, values) => arguments.add(array::<String>(values)?),
                Value::Array(Kind::Bytes, values) => arguments.add(array::<Vec<u8>>(values)?),
            };
            added.map_err(Error::internal)?;
        }
        Ok(sqlx::query_with(AssertSqlSafe(text), arguments).persistent(!self.plan_each_time))
    }
}

enum Native {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// A row, read from left to right.
pub struct Row {
    native: Native,
    at: usize,
    /// Integers and texts that came together in one column.
    packed: std::vec::IntoIter<serde_json::Value>,
}

/// Selects columns for [`Row::unpack`]. sqlx copies each SQLite value by itself, which costs more than JSON does.
/// JSON would round reals and cannot hold bytes, so those follow as they are.
pub fn packed(columns: &[(&str, Kind)]) -> String {
    let (inside, apart): (Vec<_>, Vec<_>) =
        columns.iter().partition(|(_, kind)| matches!(kind, Kind::Int | Kind::Text));
    let apart: String = apart.iter().map(|(name, _)| format!(", \"{name}\"")).collect();
    format!("json_array({}){apart}", super::rows::names(&inside))
}

impl Row {
    pub fn unpack(&mut self) -> Result<&mut Self> {
        self.packed = serde_json::from_str::<Vec<_>>(&self.take::<String>()?).map_err(Error::internal)?.into_iter();
        Ok(self)
    }

    pub fn value(&mut self, kind: Kind) -> Result<Value> {
        match (kind, matches!(kind, Kind::Int | Kind::Text).then(|| self.packed.next()).flatten()) {
            (Kind::Int, Some(number)) => return Ok(Value::Int(number.as_i64())),
            (_, Some(serde_json::Value::String(text))) => return Ok(Value::Text(Some(text))),
            (_, Some(_)) => return Ok(Value::Text(None)),
            (_, None) => {}
        }
        let at = self.at;
        self.at += 1;
        macro_rules! read {
            ($row:expr) => {
                match kind {
                    Kind::Int => Value::Int($row.try_get(at)?),
                    Kind::Real => Value::Real($row.try_get(at)?),
                    Kind::Text => Value::Text($row.try_get(at)?),
                    Kind::Bytes => Value::Bytes($row.try_get(at)?),
                }
            };
        }
        Ok(match &self.native {
            Native::Sqlite(row) => read!(row),
            Native::Postgres(row) => read!(row),
        })
    }

    pub fn take<T: Column>(&mut self) -> Result<T> {
        T::from_value(self.value(T::KIND)?)
    }
}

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
            Driver::Sqlite(connection) => statement.for_sqlite()?.execute(connection).await.map(drop)?,
            Driver::Postgres(connection) => statement.for_postgres()?.execute(connection).await.map(drop)?,
        }
        Ok(())
    }

    /// Hands over each row as it arrives, so that memory does not grow with their number.
    pub async fn each(&mut self, statement: Sql, mut visit: impl FnMut(&mut Row) -> Result<()> + Send) -> Result<()> {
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
            visit(&mut Row { native, at: 0, packed: Default::default() })?;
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
        self.optional(statement, Row::take).await?.ok_or_else(|| Error::internal("a row that must exist is missing"))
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
                let in_sqlite =
                    fault.try_downcast_ref::<sqlx::sqlite::SqliteError>().and_then(|_| code.parse::<u32>().ok());
                match (in_sqlite.map(|extended| extended & 0xff), &*code) {
                    (Some(13), _) | (None, "53100") => FULL,
                    (Some(5 | 6), _) | (None, "40001" | "40P01" | "55P03" | "57014") => BUSY,
                    (Some(8 | 10 | 14), _) | (None, "25006") => {
                        "the database cannot be written; its disk may be full or failing"
                    }
                    (None, code) if ["08", "53", "57", "58"].iter().any(|class| code.starts_with(class)) => LOST,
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
