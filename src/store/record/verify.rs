//! Feeds every chain and its rows to `audit`, and checks that no row lies outside all chains.

use std::collections::BTreeMap;

use super::stored_rows::{TableAsItStands, tables_of};
use super::tables::{Record, SEALED};
use super::{chains, event_rows, load};
use crate::audit::{
    Chain, ChainFault, ChainId, ChainVerifier, Checkpoint, EventRow, Head, Verification,
};
use crate::error::{Error, Result};
use crate::model::{Review, ReviewKey, Tombstone};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, schema, sql};
use crate::store::derived::{digests, merges};

/// A sealed table, and how many of its rows the chains have accounted for.
struct CheckedTable {
    layout: TableAsItStands,
    rows: usize,
}

impl Store {
    /// `progress` gets the number of chains that are done, and the number of all.
    pub async fn verify(
        &self,
        checkpoint: Option<&Checkpoint>,
        progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Verification> {
        let outcome = verify(&mut self.database.snapshot().await?, checkpoint, progress).await;
        self.database.check_reads_were_whole()?;
        match outcome {
            // A missing table, or a value of the wrong type, is an alteration too.
            Err(Error::Internal(what)) => {
                let what = format!("the database is not as reviewdb writes it: {what}");
                Ok(Verification::Altered(what))
            }
            outcome => outcome,
        }
    }

    /// Reads a review from its rows, in the snapshot in which its chain has been verified.
    pub async fn verified_review(
        &self,
        key: &ReviewKey,
    ) -> Result<Result<(Review, Chain), ChainFault>> {
        let mut snapshot = self.database.snapshot().await?;
        let located = load::locate(&mut snapshot, &[key]).await?.remove(key);
        let chain = located.and_then(|it| it.chain).ok_or_else(|| load::no_review(key))?;
        let mut check = ChainCheck::new(&mut snapshot).await?;
        // The project's chain vouches for its name.
        let of_project = chains::load(&mut snapshot, ChainId::of_project(chain.id.project)).await?;
        let mut problem = check.problem(&mut snapshot, &of_project).await?;
        if problem.is_none() {
            problem = check.problem(&mut snapshot, &chain).await?;
        }
        let outcome = match problem {
            Some(problem) => Err(problem),
            None => Ok((load::review(&mut snapshot, &key.project, chain.id).await?, chain)),
        };
        self.database.check_reads_were_whole()?;
        Ok(outcome)
    }

    /// For work on a database that was opened only to read, and so has not been migrated.
    pub async fn require_all_sealed_tables(&self) -> Result<()> {
        if tables_of(&mut self.database.read().await?).await?.len() < SEALED.len() {
            let message =
                "the database is of an earlier release; serve or rebuild it, or a copy, first";
            return Err(Error::Conflict(message.into()));
        }
        Ok(())
    }
}

async fn verify(
    connection: &mut Connection,
    checkpoint: Option<&Checkpoint>,
    mut progress: impl FnMut(usize, usize),
) -> Result<Verification> {
    let mut kept_heads: BTreeMap<ChainId, &Head> = BTreeMap::new();
    if let Some(checkpoint) = checkpoint {
        kept_heads.extend(checkpoint.chains.iter().map(|head| (head.chain, head)));
    }
    let mut check = ChainCheck::new(connection).await?;
    let chains = chains::all(connection).await?;
    let mut too_new = None;
    for (index, (head, chain)) in chains.iter().enumerate() {
        let kept = kept_heads.remove(&chain.id);
        match verify_chain(connection, chain, kept, &mut check).await? {
            Some(ChainFault::Altered(what)) => {
                return Ok(Verification::Altered(format!("{}: {what}", head.name())));
            }
            Some(ChainFault::TooNew(what)) => {
                too_new.get_or_insert(format!("{}: {what}", head.name()));
            }
            None => {}
        }
        progress(index + 1, chains.len());
    }
    // A newer release may account for rows in ways that this one does not know.
    if let Some(what) = too_new {
        return Ok(Verification::CannotTell(what));
    }
    let tables = check.tables;
    let mut deletions: Vec<Tombstone> = Vec::new();
    let is_migrated = tables.iter().any(|it| it.layout.table.name == Tombstone::TABLE.name);
    if is_migrated {
        deletions = load::records(connection, ChainId::ROOT).await?;
    }
    for tombstone in &deletions {
        let chain = ChainId { project: tombstone.project_id, review: tombstone.review_id };
        if kept_heads.remove(&chain).is_some_and(|kept| !kept.is_among(&tombstone.hashes)) {
            let what = "what was deleted is not the chain that the checkpoint has";
            return Ok(Verification::Altered(format!("{}: {what}", tombstone.name())));
        }
    }
    if let Some(gone) = kept_heads.values().next() {
        let what = format!("{}: it is in the checkpoint, and gone from the database", gone.name());
        return Ok(Verification::Altered(what));
    }
    let events = chains.iter().map(|(_, chain)| chain.length).sum();
    if let Some(what) = find_wrong_total(connection, &tables, events, &deletions).await? {
        return Ok(Verification::Altered(what));
    }
    if is_migrated && let Some(key) = merges::find_wrong_row(connection).await? {
        return Ok(Verification::Altered(format!(
            "review {} of project {}: the table merges is not what its record says; `reviewdb rebuild` mends that",
            key.review, key.project
        )));
    }
    let rows = tables.iter().map(|table| table.rows).sum();
    Ok(Verification::Intact { chains: chains.len(), events, rows, deletions })
}

/// Checks chains one at a time, for work that must not rest on one that was altered.
pub(super) struct ChainCheck {
    tables: Vec<CheckedTable>,
    has_deflated_events: bool,
}

impl ChainCheck {
    pub async fn new(connection: &mut Connection) -> Result<Self> {
        Ok(Self {
            tables: sealed_tables(connection).await?,
            has_deflated_events: event_rows::columns_of(connection).await? == event_rows::COLUMNS,
        })
    }

    pub async fn problem(
        &mut self,
        connection: &mut Connection,
        chain: &Chain,
    ) -> Result<Option<ChainFault>> {
        verify_chain(connection, chain, None, self).await
    }
}

async fn sealed_tables(connection: &mut Connection) -> Result<Vec<CheckedTable>> {
    let mut sealed = tables_of(connection).await?;
    // 0.1.0 sealed its statistics too. Those seals hold until the database is first migrated.
    if schema::version(connection).await? == Some(1) {
        sealed.push(&digests::TABLE);
    }
    let mut tables = Vec::new();
    for table in sealed {
        tables
            .push(CheckedTable { layout: TableAsItStands::of(connection, table).await?, rows: 0 });
    }
    Ok(tables)
}

async fn verify_chain(
    connection: &mut Connection,
    chain: &Chain,
    kept: Option<&Head>,
    check: &mut ChainCheck,
) -> Result<Option<ChainFault>> {
    let mut known_tables: Vec<&str> = SEALED.iter().map(|table| table.name).collect();
    known_tables.push(digests::TABLE.name);
    let mut verifier = ChainVerifier::new(chain, kept, &known_tables);

    let rest = if check.has_deflated_events { "deflated_rest" } else { "CAST(NULL AS BYTEA)" };
    let select = sql(format!(
        "SELECT id, prev_hash, hash, body, {rest}, note FROM events
         WHERE review_id = ? AND project_id = ? ORDER BY id"
    ));
    let add_event = |row: &mut RowReader| {
        verifier.add_event(EventRow {
            id: row.take()?,
            prev_hash: row.take()?,
            hash: row.take()?,
            // A text that cannot be put together is reported as not matching its hash.
            body: event_rows::join_hashed(row.take()?, row.take()?).unwrap_or_default(),
            note: row.take()?,
        });
        Ok(())
    };
    connection.each(select.bind(&chain.id.review).bind(&chain.id.project), add_event).await?;
    verifier.end_events();

    for CheckedTable { layout, rows } in &mut check.tables {
        let table = layout.table;
        if verifier.problem().is_some() || !table.is_sealed_by(chain.id) {
            continue;
        }
        layout
            .each_row(connection, chain.id, |position, row| {
                verifier.add_row(table.name, position, row);
                *rows += 1;
            })
            .await?;
        verifier.end_table(table.name, table.id(chain.id, 0));
    }
    Ok(verifier.problem())
}

async fn find_wrong_total(
    connection: &mut Connection,
    tables: &[CheckedTable],
    events: usize,
    deletions: &[Tombstone],
) -> Result<Option<String>> {
    let mut totals: Vec<_> =
        tables.iter().map(|table| (table.layout.table.name, table.rows)).collect();
    totals.push(("events", events));
    for (table, expected) in totals {
        let stored: usize = connection.scalar(sql(format!("SELECT COUNT(*) FROM {table}"))).await?;
        if stored != expected {
            return Ok(Some(format!("the table {table} holds rows that no chain accounts for")));
        }
    }
    let written: usize = connection.scalar(sql("SELECT last_event FROM event_counter")).await?;
    let known = events + deletions.iter().map(|it| it.hashes.len()).sum::<usize>();
    if written != known {
        return Ok(Some(format!(
            "{written} events were written, and {known} are left: a whole chain is missing"
        )));
    }
    Ok(None)
}
