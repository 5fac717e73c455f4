//! Changes to a derived table whose rows have ids within a review, as those of the record do.

use std::collections::BTreeMap;

use crate::store::db::{
    Column, Connection, Sql, Storable, Value, insert_statements, is_among, sql,
};

/// Rows by id, without that column.
pub type Rows = BTreeMap<i64, Vec<Value>>;

/// `None` deletes a row.
#[derive(Default)]
pub struct RowUpdates(BTreeMap<i64, Option<Vec<Value>>>);

impl RowUpdates {
    pub fn between(mut before: Rows, after: Rows) -> Self {
        let mut updates = BTreeMap::new();
        for (id, row) in after {
            if before.remove(&id).as_ref() != Some(&row) {
                updates.insert(id, Some(row));
            }
        }
        updates.extend(before.into_keys().map(|id| (id, None)));
        Self(updates)
    }

    pub fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// The first of the columns is `id`.
    pub fn statements(self, connection: &Connection, table: &str, columns: &[Column]) -> Vec<Sql> {
        let mut rows = Vec::new();
        let mut deleted = Vec::new();
        for (id, row) in self.0 {
            match row {
                Some(row) => rows.push([vec![id.to_value()], row].concat()),
                None => deleted.push(id),
            }
        }
        let assign = |(name, _): &Column| format!("{name} = excluded.{name}");
        let assignments: Vec<_> = columns[1..].iter().map(assign).collect();
        let on_conflict = format!("ON CONFLICT (id) DO UPDATE SET {}", assignments.join(", "));
        let mut statements = insert_statements(connection, table, columns, rows, &on_conflict);
        if !deleted.is_empty() {
            let delete = sql(format!("DELETE FROM {table} WHERE TRUE"));
            statements.push(delete.append(is_among(connection, "id", &deleted)));
        }
        statements
    }
}
