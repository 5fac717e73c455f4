//! Reads rows as the database holds them, without turning them into records.
//!
//! Seals are checked against these values. A record that was loaded and written out again could
//! differ from them, as when a later release adds a setting.

use rustc_hash::FxHashMap;

use super::tables::{self, Record, SEALED, Table};
use crate::audit::{Cell, ChainId};
use crate::error::Result;
use crate::model::Tombstone;
use crate::store::db::{
    Column, ColumnType, Connection, RowReader, Storable, Value, is_among, schema, sql,
};

/// The rows with these ids, by id, each as the values of [`Table::columns`].
pub async fn by_id(
    connection: &mut Connection,
    table: &Table,
    ids: &[i64],
) -> Result<FxHashMap<i64, Vec<Value>>> {
    let columns = table.columns();
    let list = tables::packed(connection, &tables::qualify("t", &columns));
    let select = sql(format!("SELECT {list} FROM {} t WHERE TRUE", table.name))
        .append(is_among(connection, "t.id", ids));
    let read = |row: &mut RowReader| {
        let values = row.unpack()?.values(&columns)?;
        Ok((i64::from_value(values[0].clone())?, values))
    };
    Ok(connection.all(select, read).await?.into_iter().collect())
}

/// The sealed tables that a database of its version has.
pub async fn tables_of(connection: &mut Connection) -> Result<Vec<&'static Table>> {
    const MIGRATION_OF_TOMBSTONES: i64 = 8;
    let mut tables = SEALED.to_vec();
    if schema::version(connection).await? < Some(MIGRATION_OF_TOMBSTONES) {
        tables.retain(|table| table.name != Tombstone::TABLE.name);
    }
    Ok(tables)
}

/// A table with the columns that this database really has. One of an earlier release lacks some,
/// and somebody may have added others.
pub struct TableAsItStands {
    pub table: &'static Table,
    /// The columns that this release knows. The first is `id`.
    pub known_columns: Vec<Column<'static>>,
    other_columns: Vec<String>,
}

impl TableAsItStands {
    pub async fn of(connection: &mut Connection, table: &'static Table) -> Result<Self> {
        let mut other_columns = schema::column_names(connection, table.name).await?;
        let mut known_columns = table.columns();
        // `id` stays in any case, so that a table that is gone is an error, and not empty.
        known_columns.retain(|&(name, _)| name == "id" || other_columns.iter().any(|c| c == name));
        other_columns.retain(|name| !known_columns.iter().any(|(known, _)| known == name));
        Ok(Self { table, known_columns, other_columns })
    }

    /// Calls `visit` with the position and the cells of each of a chain's rows.
    pub async fn each_row(
        &self,
        connection: &mut Connection,
        chain: ChainId,
        mut visit: impl FnMut(usize, &[(&str, Cell)]) + Send,
    ) -> Result<()> {
        let mut columns = self.known_columns.clone();
        let mut list = crate::store::db::quoted_names(&columns);
        // No seal has a value in any other column, so its type does not matter.
        for name in &self.other_columns {
            columns.push((name, ColumnType::Text));
            list += &format!(", CAST(\"{}\" AS TEXT)", name.replace('"', "\"\""));
        }
        let ids = self.table.ids(chain);
        let name = self.table.name;
        let select = sql(format!("SELECT {list} FROM {name} WHERE id BETWEEN ? AND ? ORDER BY id"));
        let read = |row: &mut RowReader| {
            let values = row.values(&columns)?;
            let position = i64::from_value(values[0].clone())? - ids.start();
            visit(position as usize, &tables::cells(&columns, &values));
            Ok(())
        };
        connection.each(select.bind(ids.start()).bind(ids.end()), read).await
    }
}
