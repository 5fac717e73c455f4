//! Backups, and copies between databases. Both leave their source as it stands.

use std::path::Path;

use super::review_ids::LAST_REVIEW_ID;
use super::stored_rows::{TableAsItStands, tables_of};
use super::{chains, event_rows, load};
use crate::audit::{ChainId, Checkpoint};
use crate::error::{Error, Result};
use crate::model::EventId;
use crate::store::db::{
    Column, Connection, RowReader, Storable, Value, insert_statements, quoted_names, sql,
};
use crate::store::derived::DerivedUpdates;
use crate::store::{Store, webhooks};

/// How much is held in memory between two inserts.
const BATCH_BYTES: usize = 8 << 20;

/// The rows of one table that belong to one chain.
struct RowRange<'a> {
    table: &'a str,
    /// The first is `id`.
    columns: &'a [Column<'a>],
    condition: &'a str,
    condition_values: &'a [i64],
    first_id: i64,
}

impl Store {
    /// Writes a consistent copy of a SQLite database, also while it is in use.
    pub async fn backup(&self, file: &Path) -> Result<()> {
        let mut connection = self.database.read().await?;
        if connection.is_postgres() {
            let message =
                "backup is for SQLite; use pg_dump, or `reviewdb copy --to sqlite://FILE`";
            return Err(Error::BadRequest(message.into()));
        }
        connection.run(sql("VACUUM INTO ?").bind(&file.to_string_lossy().into_owned())).await?;
        self.database.check_reads_were_whole()
    }

    /// Copies one snapshot of the record in one transaction, and gives its checkpoint. Derived data
    /// is made afresh. `progress` gets the number of chains that are done, and the number of all.
    pub async fn copy_to(
        &self,
        target: &Store,
        mut progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Checkpoint> {
        let mut from = self.database.snapshot().await?;
        let mut to = target.database.begin_write().await?;
        to.allow_long_pauses().await?;
        claim_empty_target(&mut from, &mut to).await?;
        let mut layouts = Vec::new();
        for table in tables_of(&mut from).await? {
            layouts.push(TableAsItStands::of(&mut from, table).await?);
        }
        let event_columns = event_rows::columns_of(&mut from).await?;

        let chains = chains::all(&mut from).await?;
        for (index, (head, chain)) in chains.iter().enumerate() {
            copy_chain(&mut from, &mut to, &layouts, event_columns, chain.id).await?;
            if chain.id.is_of_review() {
                let project = head.project.as_deref().unwrap_or_default();
                let review = load::review(&mut to, project, chain.id).await?;
                let statements = DerivedUpdates::of_review(chain.id, &review).statements(&to);
                to.run_together(statements).await?;
            }
            progress(index + 1, chains.len());
        }
        let statements = chains::save_statements(&to, chains.iter().map(|(_, chain)| chain));
        to.run_together(statements).await?;
        webhooks::copy(&mut from, &mut to).await?;
        if to.is_postgres() {
            let resume = format!("SELECT setval('review_ids', GREATEST(({LAST_REVIEW_ID}), 1))");
            to.run(sql(resume)).await?;
        }
        self.database.check_reads_were_whole()?;
        to.commit().await?;
        Ok(chains::checkpoint_of(chains))
    }
}

/// Sets the target's event counter, which also locks out any other writer.
async fn claim_empty_target(from: &mut Connection, to: &mut Connection) -> Result<()> {
    let last_event: EventId = from.scalar(sql("SELECT last_event FROM event_counter")).await?;
    let claim =
        sql("UPDATE event_counter SET last_event = ? WHERE last_event = 0 RETURNING last_event");
    match to.optional(claim.bind(&last_event), RowReader::take::<EventId>).await? {
        Some(_) => Ok(()),
        None => Err(Error::Conflict("the target database is not empty".into())),
    }
}

async fn copy_chain(
    from: &mut Connection,
    to: &mut Connection,
    layouts: &[TableAsItStands],
    event_columns: &[Column<'_>],
    chain: ChainId,
) -> Result<()> {
    for layout in layouts {
        if !layout.table.is_sealed_by(chain) {
            continue;
        }
        let ids = layout.table.ids(chain);
        let rows = RowRange {
            table: layout.table.name,
            columns: &layout.known_columns,
            condition: "id <= ?",
            condition_values: &[*ids.end()],
            first_id: *ids.start(),
        };
        copy_rows(from, to, rows).await?;
    }
    let events = RowRange {
        table: "events",
        columns: event_columns,
        condition: "review_id = ? AND project_id = ?",
        condition_values: &[chain.review.0, chain.project.0],
        first_id: 0,
    };
    copy_rows(from, to, events).await
}

/// Copies in batches, whose number of rows follows the size of those that came before.
async fn copy_rows(from: &mut Connection, to: &mut Connection, rows: RowRange<'_>) -> Result<()> {
    let RowRange { table, columns, condition, condition_values, first_id } = rows;
    let names = quoted_names(columns);
    let mut next_id = first_id;
    // Rows that can be megabytes each start with a small batch.
    let mut limit: usize = if matches!(table, "documents" | "events") { 4 } else { 512 };
    loop {
        let select = format!("SELECT {names} FROM {table} WHERE {condition} AND id >= ?");
        let select = sql(select)
            .bind_values(condition_values.iter().map(Storable::to_value))
            .bind(&next_id)
            .push(" ORDER BY id LIMIT ?")
            .bind(&limit);
        let batch = from.all(select, |row| row.values(columns)).await?;
        let Some(last) = batch.last() else { return Ok(()) };
        next_id = i64::from_value(last[0].clone())? + 1;
        let is_last_batch = batch.len() < limit;
        let bytes: usize = batch.iter().flatten().map(Value::size).sum();
        let statements = insert_statements(to, table, columns, batch, "");
        to.run_together(statements).await?;
        if is_last_batch {
            return Ok(());
        }
        limit = (limit * BATCH_BYTES / bytes).clamp(1, limit * 4);
    }
}
