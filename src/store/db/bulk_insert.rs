//! Inserts many rows with few statements, and few different ones, so that they stay prepared.

use super::{Column, Connection, Sql, Value, sql};

const MAX_ROWS_ON_POSTGRES: usize = 2_000;
const MAX_ROWS_ON_SQLITE: usize = 120;

pub fn quoted_names(columns: &[Column]) -> String {
    columns.iter().map(|(name, _)| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}

/// The first column must never be null. `on_conflict` is empty, or an `ON CONFLICT` clause.
pub fn insert_statements(
    connection: &Connection,
    table: &str,
    columns: &[Column],
    rows: Vec<Vec<Value>>,
    on_conflict: &str,
) -> Vec<Sql> {
    let mut statements = Vec::new();
    let mut rows = rows.into_iter();
    while rows.len() > 0 {
        let statement = if connection.is_postgres() {
            insert_arrays(table, columns, rows.by_ref().take(MAX_ROWS_ON_POSTGRES))
        } else {
            insert_tuples(table, columns, rows.by_ref().take(MAX_ROWS_ON_SQLITE))
        };
        statements.push(statement.push(" ").push(on_conflict));
    }
    statements
}

/// PostgreSQL takes one array for each column, so one statement serves any number of rows.
fn insert_arrays(table: &str, columns: &[Column], rows: impl Iterator<Item = Vec<Value>>) -> Sql {
    let mut arrays = vec![Vec::new(); columns.len()];
    for row in rows {
        for (array, value) in arrays.iter_mut().zip(row) {
            array.push(value);
        }
    }
    let names = quoted_names(columns);
    let placeholders = vec!["?"; columns.len()].join(",");
    let arrays = columns.iter().zip(arrays).map(|(column, array)| Value::Array(column.1, array));
    sql(format!("INSERT INTO {table} ({names}) SELECT * FROM unnest({placeholders})"))
        .bind_values(arrays)
}

/// Each statement is a trip to SQLite's thread. Null rows, which are skipped, fill the rows up to
/// a round number, so that one statement of a few sizes serves any number.
fn insert_tuples(
    table: &str,
    columns: &[Column],
    rows: impl ExactSizeIterator<Item = Vec<Value>>,
) -> Sql {
    let padded_count = match rows.len() {
        few @ ..=16 => few.next_power_of_two(),
        many => many.next_multiple_of(24),
    };
    let mut values = Vec::with_capacity(padded_count * columns.len());
    for row in rows {
        values.extend(row);
    }
    values.resize(padded_count * columns.len(), Value::Integer(None));
    let names = quoted_names(columns);
    let tuple = format!("({})", vec!["?"; columns.len()].join(","));
    let tuples = vec![tuple.as_str(); padded_count].join(",");
    // Any error ends the transaction, so with `OR FAIL` SQLite need not be able to undo a statement.
    sql(format!(
        "INSERT OR FAIL INTO {table} ({names})
         SELECT * FROM (VALUES {tuples}) WHERE column1 IS NOT NULL"
    ))
    .bind_values(values)
}
