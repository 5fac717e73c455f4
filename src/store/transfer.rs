//! Backups, and copies between databases.

use std::path::Path;

use super::column::{Column, Value};
use super::connection::Connection;
use super::row::Row;
use super::sql::sql;
use super::tables::{self, SEALED};
use super::{Checkpoint, Store, ledgers, now, rows, search, verify};
use crate::audit;
use crate::error::{Error, Result};

/// How much is held in memory between two inserts.
const BATCH_BYTES: usize = 8 << 20;

impl Store {
    /// Writes a consistent copy of a SQLite database, while it is in use.
    pub async fn backup(&self, file: &Path) -> Result<()> {
        let mut connection = self.database.read().await?;
        if connection.is_postgres() {
            return Err(Error::BadRequest(
                "backup is for SQLite; use pg_dump, or `reviewdb copy --to sqlite://FILE`".into(),
            ));
        }
        connection.run(sql("VACUUM INTO ?").bind(&file.to_string_lossy().into_owned())).await
    }

    /// Copies one snapshot in one transaction, and gives its checkpoint. `progress` gets the chains done, and their number.
    pub async fn copy_to(
        &self,
        target: &Store,
        mut progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Checkpoint> {
        let (mut from, mut to) =
            (self.database.snapshot().await?, target.database.begin_write().await?);
        let last_event: i64 = from.scalar(sql("SELECT last_event FROM event_counter")).await?;
        let claim = sql(
            "UPDATE event_counter SET last_event = ? WHERE last_event = 0 RETURNING last_event",
        )
        .bind(&last_event);
        if to.optional(claim, Row::take::<i64>).await?.is_none() {
            return Err(Error::Conflict("the target database is not empty".into()));
        }
        let chains = verify::chains(&mut from).await?;

        for (done, (head, chain)) in chains.iter().enumerate() {
            let owner = chain.owner;
            for table in SEALED.iter().filter(|table| table.belongs_to(owner)) {
                let (first, last) = table.ids(owner);
                copy_rows(
                    &mut from,
                    &mut to,
                    table.name,
                    &table.columns(),
                    "id <= ?",
                    &[last],
                    first,
                )
                .await?;
            }
            copy_rows(
                &mut from,
                &mut to,
                "events",
                tables::EVENTS,
                "review_id = ? AND project_id = ?",
                &[owner.review, owner.project],
                0,
            )
            .await?;

            if owner.review != 0 {
                let mut entries = search::Entries::default();
                entries.add_all(
                    owner,
                    &ledgers::load(&mut from, head.project.as_deref().unwrap_or_default(), owner)
                        .await?,
                );
                to.run_together(entries.writes(&to)).await?;
            }
            progress(done + 1, chains.len());
        }
        let heads = chains.iter().map(|(_, chain)| chain.to_row()).collect();
        to.run_together(rows::inserts(&to, "chains", tables::CHAINS, heads, "")).await?;
        if to.is_postgres() {
            to.run(sql("SELECT setval('review_ids', GREATEST(MAX(id), 1)) FROM reviews")).await?;
        }
        to.commit().await?;
        Ok(Checkpoint {
            version: audit::VERSION,
            taken_at: now(),
            chains: chains.into_iter().map(|(head, _)| head).collect(),
        })
    }
}

/// Copies the rows that meet a condition, from an id upward, in batches of bounded size.
async fn copy_rows(
    from: &mut Connection,
    to: &mut Connection,
    table: &str,
    columns: &[(&str, super::column::Kind)],
    condition: &str,
    values: &[i64],
    mut next_id: i64,
) -> Result<()> {
    // Rows that can be megabytes each are fetched a few at a time.
    let mut limit: usize = if matches!(table, "documents" | "events") { 4 } else { 512 };
    loop {
        let select = sql(format!(
            "SELECT {} FROM {table} WHERE {condition} AND id >= ? ORDER BY id LIMIT ?",
            rows::names(columns)
        ));
        let batch = from
            .all(
                select.values(values.iter().map(Column::to_value)).bind(&next_id).bind(&limit),
                |row| rows::values(row, columns),
            )
            .await?;
        let Some(last) = batch.last() else { return Ok(()) };
        next_id = i64::from_value(last[0].clone())? + 1;
        let (is_last, bytes) =
            (batch.len() < limit, batch.iter().flatten().map(Value::bytes).sum::<usize>());
        to.run_together(rows::inserts(to, table, columns, batch, "")).await?;
        if is_last {
            return Ok(());
        }
        limit = (limit * BATCH_BYTES / bytes).clamp(1, limit * 4);
    }
}
