//! Passes many rows of integers to a statement whose text stays the same, and so stays prepared.

use super::{Connection, Sql, Value, sql};

/// A query that selects the rows, in columns that are named `c0`, `c1` and so on.
pub fn integer_rows<const WIDTH: usize>(connection: &Connection, rows: &[[i64; WIDTH]]) -> Sql {
    if connection.is_postgres() {
        let names: Vec<_> = (0..WIDTH).map(|column| format!("c{column}")).collect();
        let column_of = |column: usize| rows.iter().map(|row| row[column]).collect::<Vec<_>>();
        let arrays = (0..WIDTH).map(|column| Value::array(&column_of(column)));
        let placeholders = ["?"; WIDTH].join(", ");
        return sql(format!(
            "SELECT * FROM unnest({placeholders}) AS given ({})",
            names.join(", ")
        ))
        .bind_values(arrays);
    }
    let columns: Vec<_> =
        (0..WIDTH).map(|column| format!("value ->> {column} AS c{column}")).collect();
    let rows: Vec<&[i64]> = rows.iter().map(|row| row.as_slice()).collect();
    let json = serde_json::to_string(&rows).expect("these are numbers");
    sql(format!("SELECT {} FROM json_each(?)", columns.join(", "))).bind(&json)
}

/// The condition, beginning with ` AND`, that a column holds one of some ids.
pub fn is_among(connection: &Connection, column: &str, ids: &[i64]) -> Sql {
    let condition = sql(format!(" AND {column}"));
    if connection.is_postgres() {
        return condition.push(" = ANY(?)").bind_values([Value::array(ids)]);
    }
    let ids = serde_json::Value::from(ids).to_string();
    condition.push(" IN (SELECT value FROM json_each(?))").bind(&ids)
}
