//! Builds a statement for either database: its text, with `?` for each value, and the values.

use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::sqlite::SqliteArguments;
use sqlx::{Arguments, AssertSqlSafe, Postgres, Sqlite};

use super::{ColumnType, Storable, Value};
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
    pub fn bind(self, value: &impl Storable) -> Self {
        self.bind_values([value.to_value()])
    }

    pub fn bind_values(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.values.extend(values);
        self
    }

    /// Adds SQL of our own. Text from outside only ever goes through `bind`.
    pub fn push(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    pub fn append(self, other: Sql) -> Self {
        self.push(&other.text).bind_values(other.values)
    }

    /// Adds ` AND condition`, if there is a value for the condition's `?`.
    pub fn and(self, condition: &str, value: Option<&impl Storable>) -> Self {
        match value {
            Some(value) => self.push(" AND ").push(condition).bind(value),
            None => self,
        }
    }

    /// Adds ` AND column IN (…)`, if there are any values.
    pub fn and_in(self, column: &str, values: &[impl Storable]) -> Self {
        if values.is_empty() {
            return self;
        }
        let placeholders = vec!["?"; values.len()].join(", ");
        self.push(&format!(" AND {column} IN ({placeholders})"))
            .bind_values(values.iter().map(Storable::to_value))
    }

    /// For filters whose best plan depends on their values, which a cached plan would ignore.
    pub fn plan_each_time(self) -> Self {
        Self { plan_each_time: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Roughly the room that its values take.
    pub fn size(&self) -> usize {
        self.values.iter().map(Value::size).sum()
    }

    pub(super) fn for_sqlite(self) -> Result<Query<'static, Sqlite, SqliteArguments>> {
        // SQLite would take a missing value as NULL, and hide the mistake.
        debug_assert_eq!(self.text.matches('?').count(), self.values.len(), "{}", self.text);
        let mut arguments = SqliteArguments::default();
        arguments.reserve(self.values.len(), 0);
        for value in self.values {
            let added = match value {
                Value::Integer(value) => arguments.add(value),
                Value::Real(value) => arguments.add(value),
                Value::Text(value) => arguments.add(value),
                Value::Bytes(value) => arguments.add(value),
                Value::Array(..) => Err("SQLite has no arrays".into()),
            };
            added.map_err(Error::internal)?;
        }
        Ok(sqlx::query_with(AssertSqlSafe(self.text), arguments))
    }

    pub(super) fn for_postgres(self) -> Result<Query<'static, Postgres, PgArguments>> {
        let mut text = String::with_capacity(self.text.len());
        for (number, piece) in self.text.split('?').enumerate() {
            if number > 0 {
                text.push('$');
                text.push_str(&number.to_string());
            }
            text.push_str(piece);
        }
        let mut arguments = PgArguments::default();
        for value in self.values {
            let added = match value {
                Value::Integer(value) => arguments.add(value),
                Value::Real(value) => arguments.add(value),
                Value::Text(value) => arguments.add(value),
                Value::Bytes(value) => arguments.add(value),
                Value::Array(ColumnType::Integer, items) => arguments.add(array::<i64>(items)?),
                Value::Array(ColumnType::Real, items) => arguments.add(array::<f64>(items)?),
                Value::Array(ColumnType::Text, items) => arguments.add(array::<String>(items)?),
                Value::Array(ColumnType::Bytes, items) => arguments.add(array::<Vec<u8>>(items)?),
            };
            added.map_err(Error::internal)?;
        }
        Ok(sqlx::query_with(AssertSqlSafe(text), arguments).persistent(!self.plan_each_time))
    }
}

fn array<T: Storable>(items: Vec<Value>) -> Result<Vec<Option<T>>> {
    items.into_iter().map(Storable::from_value).collect()
}
