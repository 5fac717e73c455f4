//! Finds the chains that hold a text, for a redaction.

use std::collections::BTreeSet;

use super::documents::Document;
use super::projects::{self, ProjectScope, ResolvedScope};
use super::tables::{Level, Record, SEALED};
use crate::audit::ChainId;
use crate::commands::redact::Secret;
use crate::error::Result;
use crate::model::Tombstone;
use crate::store::Store;
use crate::store::db::{Column, ColumnType, Connection, RowReader, Value, quoted_names, sql};

impl Store {
    /// SQL cannot search for every spelling and encoding, so every text is read.
    pub(super) async fn chains_holding(
        &self,
        scope: &ProjectScope,
        secret: &Secret,
    ) -> Result<BTreeSet<ChainId>> {
        let mut connection = self.database.read().await?;
        let resolved = scope.resolve(&mut connection).await?;
        if let (ProjectScope::One(name), ResolvedScope::Nothing) = (scope, resolved) {
            return Err(projects::no_project(name));
        }
        let mut search = HolderSearch { secret, scope: resolved, found: BTreeSet::new() };
        for table in SEALED {
            let chain_columns = match table.level {
                Level::Root => continue,
                Level::Project => ("id", "CAST(0 AS BIGINT)"),
                Level::Review => ("project_id", "id"),
                Level::InsideReview => ("project_id", "review_id"),
            };
            if table.name != Document::TABLE.name {
                search.scan(&mut connection, table.name, chain_columns, table.fields).await?;
            }
        }
        search.scan_documents(&mut connection).await?;
        let notes = [("note", ColumnType::Text)];
        search.scan(&mut connection, "events", ("project_id", "review_id"), &notes).await?;
        // The root chain is shared by all projects, so only a redaction of all of them touches it.
        // Its only free text is the reasons for deletions.
        search.found.remove(&ChainId::ROOT);
        if resolved == ResolvedScope::All {
            let reasons = [("reason", ColumnType::Text)];
            let root = ("CAST(0 AS BIGINT)", "CAST(0 AS BIGINT)");
            search.scan(&mut connection, Tombstone::TABLE.name, root, &reasons).await?;
        }
        Ok(search.found)
    }
}

struct HolderSearch<'a> {
    secret: &'a Secret,
    scope: ResolvedScope,
    found: BTreeSet<ChainId>,
}

impl HolderSearch<'_> {
    async fn scan(
        &mut self,
        connection: &mut Connection,
        table: &str,
        (project_column, review_column): (&str, &str),
        columns: &[Column<'_>],
    ) -> Result<()> {
        let mut columns = columns.to_vec();
        columns.retain(|column| column.1 == ColumnType::Text);
        let names = quoted_names(&columns);
        let select = format!("SELECT {project_column}, {review_column}, {names} FROM {table}");
        let select = sql(select).push(" WHERE TRUE").append(self.scope.condition(project_column));
        let check = |row: &mut RowReader| {
            let chain = ChainId { project: row.take()?, review: row.take()? };
            if !self.found.contains(&chain) && row.values(&columns)?.iter().any(|v| self.holds(v)) {
                self.found.insert(chain);
            }
            Ok(())
        };
        connection.each(select, check).await
    }

    async fn scan_documents(&mut self, connection: &mut Connection) -> Result<()> {
        let select =
            sql("SELECT project_id, review_id, body, inflated_size FROM documents WHERE TRUE");
        let select = select.append(self.scope.condition("project_id"));
        let check = |row: &mut RowReader| {
            let chain = ChainId { project: row.take()?, review: row.take()? };
            if !self.found.contains(&chain)
                && self.secret.erase_in_document(&Document::read(row)?.into_bytes()?).is_some()
            {
                self.found.insert(chain);
            }
            Ok(())
        };
        connection.each(select, check).await
    }

    fn holds(&self, value: &Value) -> bool {
        matches!(value, Value::Text(Some(text)) if self.secret.occurs_in(text))
    }
}
