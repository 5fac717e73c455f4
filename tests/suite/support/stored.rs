//! Rows as a database holds them, read with no code of the product's.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::DeflateDecoder;
use sqlx::{AssertSqlSafe, Column, ColumnIndex, Connection, Decode, PgConnection, Row};
use sqlx::{SqliteConnection, Type, ValueRef};

use super::{Database, ROOT, wait};

/// The tables that events seal.
pub const SEALED_TABLES: [&str; 10] = [
    "tokens",
    "projects",
    "reviews",
    "rounds",
    "results",
    "documents",
    "occurrences",
    "declarations",
    "findings",
    "actions",
];

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Bytes(Vec<u8>),
}

/// The columns' names and values, in the table's order.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredRow(pub Vec<(String, Cell)>);

impl StoredRow {
    pub fn get(&self, column: &str) -> Option<&Cell> {
        self.0.iter().find(|(name, _)| name == column).map(|(_, cell)| cell)
    }

    #[track_caller]
    pub fn integer(&self, column: &str) -> i64 {
        let Some(&Cell::Integer(number)) = self.get(column) else { panic!("{column}: {self:?}") };
        number
    }

    #[track_caller]
    pub fn text(&self, column: &str) -> &str {
        let Some(Cell::Text(text)) = self.get(column) else { panic!("{column}: {self:?}") };
        text
    }

    /// For a row of `events`, as `docs/audit.md` describes it.
    pub fn hashed_text(&self) -> String {
        let mut text = self.text("body").to_owned();
        if let Some(Cell::Bytes(rest)) = self.get("deflated_rest") {
            text += &String::from_utf8(inflate(rest)).unwrap();
        }
        text
    }
}

/// The path of one of the files that a release wrote. They are never written again.
pub fn fixture(release: &str, name: &str) -> String {
    format!("{ROOT}/tests/fixtures/{release}/{name}")
}

impl Database {
    /// Fills an empty database with what a release stored, in that release's schema.
    pub fn load_release(&self, release: &str) {
        if self.is_postgres() {
            self.execute(&std::fs::read_to_string(fixture(release, "postgres.sql")).unwrap());
        } else {
            std::fs::copy(fixture(release, "sqlite.db"), self.file("reviewdb.db")).unwrap();
        }
    }

    pub fn select(&self, query: &str) -> Vec<StoredRow> {
        wait(async {
            if self.is_postgres() {
                let mut connection = PgConnection::connect(&self.url).await.unwrap();
                let rows = sqlx::query(AssertSqlSafe(query)).fetch_all(&mut connection).await;
                rows.unwrap().iter().map(read_row).collect()
            } else {
                let mut connection = SqliteConnection::connect(&self.url).await.unwrap();
                let rows = sqlx::query(AssertSqlSafe(query)).fetch_all(&mut connection).await;
                connection.close().await.unwrap();
                rows.unwrap().iter().map(read_row).collect()
            }
        })
    }

    /// Every row of the sealed tables and of the audit log, by table.
    pub fn record(&self) -> BTreeMap<&'static str, Vec<StoredRow>> {
        let mut record = BTreeMap::new();
        for table in SEALED_TABLES.into_iter().chain(["events"]) {
            record.insert(table, self.select(&format!("SELECT * FROM {table} ORDER BY id")));
        }
        record
    }

    /// Every value of the record as text, with what is compressed inflated.
    pub fn stored_text(&self) -> String {
        let mut text = String::new();
        for row in self.record().into_values().flatten() {
            let is_deflated = matches!(row.get("inflated_size"), Some(Cell::Integer(_)));
            for (column, cell) in row.0 {
                match cell {
                    Cell::Null => {}
                    Cell::Integer(number) => text += &number.to_string(),
                    Cell::Real(number) => text += &number.to_string(),
                    Cell::Text(value) => text += &value,
                    Cell::Bytes(bytes) if is_deflated || column == "deflated_rest" => {
                        text += &String::from_utf8_lossy(&inflate(&bytes));
                    }
                    Cell::Bytes(bytes) => text += &String::from_utf8_lossy(&bytes),
                }
                text.push('\n');
            }
        }
        text
    }
}

fn inflate(deflated: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(deflated).read_to_end(&mut bytes).unwrap();
    bytes
}

fn read_row<'r, R: Row>(row: &'r R) -> StoredRow
where
    usize: ColumnIndex<R>,
    i64: Decode<'r, R::Database> + Type<R::Database>,
    f64: Decode<'r, R::Database> + Type<R::Database>,
    String: Decode<'r, R::Database> + Type<R::Database>,
    Vec<u8>: Decode<'r, R::Database> + Type<R::Database>,
{
    let mut cells = Vec::new();
    for (index, column) in row.columns().iter().enumerate() {
        let cell = if row.try_get_raw(index).unwrap().is_null() {
            Cell::Null
        } else if let Ok(number) = row.try_get(index) {
            Cell::Integer(number)
        } else if let Ok(number) = row.try_get(index) {
            Cell::Real(number)
        } else if let Ok(text) = row.try_get(index) {
            Cell::Text(text)
        } else {
            Cell::Bytes(row.get(index))
        };
        cells.push((column.name().to_owned(), cell));
    }
    StoredRow(cells)
}
