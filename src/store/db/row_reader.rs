//! Reads a row of either database, from left to right.
//!
//! sqlx copies each SQLite value by itself, which costs more than the query does. So a wide row is
//! *packed*: SQLite joins its integers and texts into one value, between bytes that UTF-8 never uses.

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{ColumnIndex, Decode, Row, Type};

use super::{Column, ColumnType, Storable, Value};
use crate::error::{Error, Result};

const SEPARATOR: u8 = 0xff;
const NULL: u8 = 0xfe;

pub(super) enum DriverRow {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

pub struct RowReader {
    row: DriverRow,
    next_column: usize,
    packed: Option<PackedValues>,
}

struct PackedValues {
    bytes: Vec<u8>,
    next_start: usize,
}

/// Text would round a real and cannot hold bytes, so those are selected apart, after the others.
fn is_packed(column_type: ColumnType) -> bool {
    matches!(column_type, ColumnType::Integer | ColumnType::Text)
}

pub(super) fn packed_for_sqlite(columns: &[Column]) -> String {
    let mut inside = String::new();
    let mut apart = String::new();
    for &(name, column_type) in columns {
        if is_packed(column_type) {
            inside += &format!(", ifnull({name}, x'{NULL:x}')");
        } else {
            apart += &format!(", {name}");
        }
    }
    // The empty first value keeps the call valid for a table that has nothing to pack.
    format!("CAST(concat_ws(x'{SEPARATOR:x}', ''{inside}) AS BLOB){apart}")
}

impl RowReader {
    pub(super) fn new(row: DriverRow) -> Self {
        Self { row, next_column: 0, packed: None }
    }

    /// Call this first on a row that was selected with `Connection::packed`.
    pub fn unpack(&mut self) -> Result<&mut Self> {
        if let DriverRow::Sqlite(_) = self.row {
            // Reading starts after the empty first value and its separator.
            self.packed = Some(PackedValues { bytes: self.take()?, next_start: 1 });
        }
        Ok(self)
    }

    /// Reads the next column as a Rust value.
    pub fn take<T: Storable>(&mut self) -> Result<T> {
        T::from_value(self.value(T::TYPE)?)
    }

    /// Reads the next columns as they are stored.
    pub fn values(&mut self, columns: &[Column]) -> Result<Vec<Value>> {
        columns.iter().map(|&(_, column_type)| self.value(column_type)).collect()
    }

    fn value(&mut self, column_type: ColumnType) -> Result<Value> {
        if is_packed(column_type)
            && let Some(packed) = &mut self.packed
        {
            return packed.next_value(column_type);
        }
        let index = self.next_column;
        self.next_column += 1;
        match &self.row {
            DriverRow::Sqlite(row) => decode(row, index, column_type),
            DriverRow::Postgres(row) => decode(row, index, column_type),
        }
    }
}

impl PackedValues {
    fn next_value(&mut self, column_type: ColumnType) -> Result<Value> {
        let Some(rest) = self.bytes.get(self.next_start..) else {
            return Err(Error::internal("a row has too few values"));
        };
        let length = memchr::memchr(SEPARATOR, rest).unwrap_or(rest.len());
        self.next_start += length + 1;
        if rest[..length] == [NULL] {
            return Ok(Value::null(column_type));
        }
        let text = str::from_utf8(&rest[..length]).map_err(Error::internal)?;
        if column_type == ColumnType::Integer {
            return Ok(Value::Integer(Some(text.parse().map_err(Error::internal)?)));
        }
        Ok(Value::Text(Some(text.to_owned())))
    }
}

fn decode<'r, R: Row>(row: &'r R, index: usize, column_type: ColumnType) -> Result<Value>
where
    usize: ColumnIndex<R>,
    i64: Decode<'r, R::Database> + Type<R::Database>,
    f64: Decode<'r, R::Database> + Type<R::Database>,
    String: Decode<'r, R::Database> + Type<R::Database>,
    Vec<u8>: Decode<'r, R::Database> + Type<R::Database>,
{
    Ok(match column_type {
        ColumnType::Integer => Value::Integer(row.try_get(index)?),
        ColumnType::Real => Value::Real(row.try_get(index)?),
        ColumnType::Text => Value::Text(row.try_get(index)?),
        ColumnType::Bytes => Value::Bytes(row.try_get(index)?),
    })
}
