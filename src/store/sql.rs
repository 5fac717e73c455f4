//! One query for two databases: a statement with `?` for its values.

use sqlx::postgres::PgArguments;
use sqlx::sqlite::SqliteArguments;
use sqlx::{Arguments, AssertSqlSafe, Postgres, Sqlite};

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

    /// The size of its values.
    pub fn bytes(&self) -> usize {
        self.values.iter().map(Value::bytes).sum()
    }

    pub fn for_sqlite(self) -> Result<sqlx::query::Query<'static, Sqlite, SqliteArguments>> {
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

    pub fn for_postgres(self) -> Result<sqlx::query::Query<'static, Postgres, PgArguments>> {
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
