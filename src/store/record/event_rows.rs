//! How an event is stored in a row.
//!
//! The text that is hashed is the column `body`, followed by what `deflated_rest` inflates to. A long
//! text keeps only its first fields in `body`, where SQL looks for its version and its type.

use super::deflate::{damaged, deflate, inflate};
use crate::audit::Body;
use crate::error::{Error, Result};
use crate::store::db::{Column, ColumnType, Connection, RowReader, Value, schema};

/// Two shorter events share a page, so to compress them would gain little.
const MAX_PLAIN_BYTES: usize = 2_000;
/// The field with which the rest begins.
const START_OF_REST: &str = ",\"changes\":";
/// SQLite takes no longer text.
const MAX_HASHED_BYTES: usize = 1_000_000_000;

pub const COLUMNS: &[Column] = &[
    ("id", ColumnType::Integer),
    ("project_id", ColumnType::Integer),
    ("review_id", ColumnType::Integer),
    ("prev_hash", ColumnType::Text),
    ("hash", ColumnType::Text),
    ("note", ColumnType::Text),
    ("body", ColumnType::Text),
    ("deflated_rest", ColumnType::Bytes),
];

/// Those of [`COLUMNS`] that this database has. One of 0.1.0 lacks the last.
pub async fn columns_of(connection: &mut Connection) -> Result<&'static [Column<'static>]> {
    let names = schema::column_names(connection, "events").await?;
    let has_rest = names.iter().any(|name| name == "deflated_rest");
    Ok(if has_rest { COLUMNS } else { &COLUMNS[..COLUMNS.len() - 1] })
}

/// The values of `body` and `deflated_rest`.
pub fn split_hashed(mut hashed: String) -> [Value; 2] {
    let mut deflated_rest = None;
    if hashed.len() > MAX_PLAIN_BYTES
        && let Some(start) = hashed.find(START_OF_REST)
    {
        deflated_rest = Some(deflate(&hashed.as_bytes()[start..]));
        hashed.truncate(start);
    }
    [Value::Text(Some(hashed)), Value::Bytes(deflated_rest)]
}

/// Reads the columns `body, deflated_rest`.
pub fn take_hashed(row: &mut RowReader) -> Result<String> {
    join_hashed(row.take()?, row.take()?)
}

pub fn join_hashed(mut body: String, deflated_rest: Option<Vec<u8>>) -> Result<String> {
    let Some(deflated) = deflated_rest else { return Ok(body) };
    let rest = String::from_utf8(inflate(&deflated, MAX_HASHED_BYTES)?).map_err(damaged)?;
    // With its type moved out of `body`, an event would be hidden from filters.
    if !rest.starts_with(START_OF_REST) {
        return Err(damaged("an event is split in the wrong place"));
    }
    body.push_str(&rest);
    Ok(body)
}

pub fn parse(hashed: &str) -> Result<Body> {
    serde_json::from_str(hashed).map_err(Error::internal)
}
