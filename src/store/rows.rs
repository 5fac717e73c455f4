//! Reading, writing and sealing rows of any table.

use sha2::{Digest, Sha256};

use super::column::{Kind, Value};
use super::connection::Connection;
use super::row::Row;
use super::sql::{Sql, sql};
use super::tables::{Owner, Record, Table};
use crate::audit;
use crate::error::Result;

pub fn names(columns: &[(&str, Kind)]) -> String {
    columns.iter().map(|(name, _)| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}

pub fn values(row: &mut Row, columns: &[(&str, Kind)]) -> Result<Vec<Value>> {
    columns.iter().map(|&(_, kind)| row.value(kind)).collect()
}

/// Selects from all of an owner's rows, in order.
pub fn owned(table: &Table, columns: &str, owner: Owner) -> Sql {
    let (first, last) = table.ids(owner);
    sql(format!("SELECT {columns} FROM {} t WHERE id BETWEEN ? AND ? ORDER BY id", table.name))
        .bind(&first)
        .bind(&last)
}

pub async fn load<R: Record>(connection: &mut Connection, owner: Owner) -> Result<Vec<R>> {
    let select = owned(R::TABLE, &connection.packed(&R::TABLE.fields_of("t")), owner);
    connection.all(select, |row| R::read(row.unpack()?)).await
}

pub async fn load_one<R: Record>(connection: &mut Connection, id: i64) -> Result<Option<R>> {
    let select =
        sql(format!("SELECT {} FROM {} t WHERE id = ?", R::TABLE.select("t"), R::TABLE.name));
    connection.optional(select.bind(&id), R::read).await
}

/// Few statements that insert the rows, and few different ones, so that they stay prepared.
pub fn inserts(
    connection: &Connection,
    into: &str,
    columns: &[(&str, Kind)],
    rows: Vec<Vec<Value>>,
    on_conflict: &str,
) -> Vec<Sql> {
    if rows.is_empty() {
        return Vec::new();
    }
    // Any error ends the transaction, so SQLite need not keep what it would take to undo one statement.
    let verb = if connection.is_postgres() { "INSERT" } else { "INSERT OR FAIL" };
    let head = format!("{verb} INTO {into} ({})", names(columns));
    let tuple = format!("({})", vec!["?"; columns.len()].join(","));
    let (mut rows, mut statements) = (rows.into_iter(), Vec::new());
    while rows.len() > 0 {
        let statement = if connection.is_postgres() {
            let mut arrays = vec![Vec::new(); columns.len()];
            rows.by_ref().take(2_000).for_each(|row| {
                arrays.iter_mut().zip(row).for_each(|(array, value)| array.push(value))
            });
            let arrays =
                columns.iter().zip(arrays).map(|(&(_, kind), array)| Value::Array(kind, array));
            sql(format!("{head} SELECT * FROM unnest{tuple} {on_conflict}")).values(arrays)
        } else {
            // Each statement is a trip to SQLite's thread. Empty rows fill it up to one of a few sizes.
            let count = rows.len().min(128).next_power_of_two();
            let tuples = vec![tuple.as_str(); count].join(",");
            let mut values = Vec::with_capacity(count * columns.len());
            rows.by_ref().take(count).for_each(|row| values.extend(row));
            values.resize(count * columns.len(), Value::Int(None));
            sql(format!(
                "{head} SELECT * FROM (VALUES {tuples}) WHERE column1 IS NOT NULL {on_conflict}"
            ))
            .values(values)
        };
        statements.push(statement);
    }
    statements
}

/// A salted digest of a row, the same on both databases.
pub fn seal(salt: &str, table: &str, row: &[Value]) -> String {
    let mut hasher = Sha256::new().chain_update(salt).chain_update(table);
    let mut field = |tag: u8, bytes: &[u8]| {
        hasher.update([tag]);
        hasher.update((bytes.len() as u32).to_be_bytes());
        hasher.update(bytes);
    };
    for value in row {
        match value {
            Value::Int(Some(number)) => field(1, &number.to_be_bytes()),
            Value::Real(Some(number)) => field(2, &number.to_be_bytes()),
            Value::Text(Some(text)) => field(3, text.as_bytes()),
            Value::Bytes(Some(bytes)) => field(4, bytes),
            _ => field(0, &[]),
        }
    }
    audit::short(hasher)
}

/// Calls `visit` with each stored row of an owner: its position, and its values as they are.
pub async fn each_owned(
    connection: &mut Connection,
    table: &Table,
    owner: Owner,
    mut visit: impl FnMut(usize, &[Value]) + Send,
) -> Result<()> {
    let (columns, first) = (table.columns(), table.ids(owner).0);
    let read = |row: &mut Row| {
        let row = values(row, &columns)?;
        let id: i64 = super::column::Column::from_value(row[0].clone())?;
        visit((id - first) as usize, &row);
        Ok(())
    };
    connection.each(owned(table, &names(&columns), owner), read).await
}
