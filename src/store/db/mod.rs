//! One interface to two databases. A query is written once, with `?` for its values.

mod bulk_insert;
mod connection;
mod errors;
mod integer_rows;
mod migrations;
mod pacer;
mod pools;
mod postgres;
mod postgres_url;
mod row_reader;
pub mod schema;
mod sqlite;
pub mod sqlite_wal;
mod statement;
mod value;

pub use self::bulk_insert::{insert_statements, quoted_names};
pub use self::connection::Connection;
pub use self::integer_rows::{integer_rows, is_among};
pub use self::pacer::Pacer;
pub use self::pools::{Database, OpenMode};
pub use self::row_reader::RowReader;
pub use self::statement::{Sql, sql};
pub use self::value::{Column, ColumnType, Storable, Value};
