//! The one kind of transaction that changes the record: rows, and the events that seal them.
//!
//! Locks are always taken in one order, so writers cannot deadlock: first projects, then reviews,
//! and last the event counter. Holding that until the commit makes events visible in the order of their ids.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::staging::{StagedRow, StagedWrite};
use super::tables::{self, Level, Record, SEALED, Table};
use super::{chains, event_rows, stored_rows};
use crate::audit::{self, Body, Chain, ChainId, NOTES};
use crate::error::{Error, Result};
use crate::model::{EventId, NewEvent, ReviewKey};
use crate::store::db::{Connection, Database, Sql, Storable, Value, insert_statements, sql};
use crate::store::derived::{DerivedUpdates, former_places};
use crate::store::now;

pub struct Transaction {
    pub connection: Connection,
    /// The chains that this transaction may append to.
    chains: BTreeMap<ChainId, Chain>,
    /// In the order in which their events will be numbered.
    writes: Vec<StagedWrite>,
}

impl Transaction {
    pub async fn begin(database: &Database) -> Result<Self> {
        let connection = database.begin_write().await?;
        Ok(Self { connection, chains: BTreeMap::new(), writes: Vec::new() })
    }

    /// A review is locked by its key, as it may not exist yet. So its project must keep its name
    /// meanwhile, which a shared lock on that sees to.
    pub async fn lock_reviews(&mut self, keys: &[&ReviewKey]) -> Result<()> {
        // SQLite's one writer already holds every lock.
        if !self.connection.is_postgres() {
            return Ok(());
        }
        let mut locks = BTreeSet::new();
        for key in keys {
            locks.insert(project_lock(&key.project)?);
            locks.insert(lock_number(&format!("{}\0{}", key.project, key.review))?);
        }
        let select = sql("
            SELECT CASE WHEN lock < 0 THEN pg_advisory_xact_lock_shared(lock)
                ELSE pg_advisory_xact_lock(lock) END
            FROM unnest(?) AS lock");
        self.connection.run(select.bind_values([Value::array(&Vec::from_iter(locks))])).await
    }

    /// Waits for the writes to a project's reviews, and shuts out new ones.
    pub async fn lock_project(&mut self, name: &str) -> Result<()> {
        if !self.connection.is_postgres() {
            return Ok(());
        }
        let select = sql("SELECT pg_advisory_xact_lock(?)").bind(&project_lock(name)?);
        self.connection.run(select).await
    }

    /// Shuts out every other commit. Projects and tokens change only under this lock.
    pub async fn lock_all(&mut self) -> Result<()> {
        self.reserve_event_ids(0).await?;
        Ok(())
    }

    /// Gives the first of so many ids.
    async fn reserve_event_ids(&mut self, count: usize) -> Result<EventId> {
        let mut update =
            sql("UPDATE event_counter SET last_event = last_event + ? RETURNING last_event");
        // Every writer now waits for this one, which has only its commit left. So not even
        // maintenance may pause for long from here on.
        if count > 0 && self.connection.is_postgres() {
            update =
                update.push(", set_config('idle_in_transaction_session_timeout', '10s', true)");
        }
        let last: i64 = self.connection.scalar(update.bind(&count)).await?;
        Ok(EventId(last + 1 - count as i64))
    }

    /// Takes a chain that was read under its lock, or is new.
    pub fn hold_chain(&mut self, chain: Chain) {
        self.chains.insert(chain.id, chain);
    }

    /// Reads a chain, unless it is held already. Its lock must have been taken.
    pub async fn open_chain(&mut self, id: ChainId) -> Result<Chain> {
        if !self.chains.contains_key(&id) {
            let chain = chains::load(&mut self.connection, id).await?;
            self.hold_chain(chain);
        }
        Ok(self.chains[&id].clone())
    }

    /// Adds a write to a chain that is held.
    pub(super) fn add(&mut self, write: StagedWrite) {
        self.writes.push(write);
    }

    /// Adds a write of a project's or a token's one row.
    pub async fn add_row<R: Record + Sync>(
        &mut self,
        chain: ChainId,
        position: usize,
        record: &R,
        is_new: bool,
        event: NewEvent,
    ) -> Result<()> {
        let chain = self.open_chain(chain).await?;
        let mut write = StagedWrite::new(chain.id, event, now());
        write.add_row(&chain, position, record, is_new);
        self.add(write);
        Ok(())
    }

    /// Adds an event that seals no row.
    pub async fn add_event(&mut self, chain: ChainId, event: NewEvent) -> Result<()> {
        self.open_chain(chain).await?;
        self.add(StagedWrite::new(chain, event, now()));
        Ok(())
    }

    pub(super) fn last_write(&mut self) -> Option<&mut StagedWrite> {
        self.writes.last_mut()
    }

    /// Sends the staged rows to the database, and notes their seals for the events.
    pub async fn flush(&mut self) -> Result<()> {
        let mut statements = Vec::new();
        for table in SEALED {
            statements.extend(self.flush_table(table).await?);
        }
        let mut derived = DerivedUpdates::default();
        for write in &mut self.writes {
            derived.absorb(std::mem::take(&mut write.derived));
        }
        statements.extend(derived.statements(&self.connection));
        self.connection.run_together(statements).await
    }

    /// A row that is replaced is read again here, and sealed exactly as the database holds it.
    async fn flush_table(&mut self, table: &Table) -> Result<Vec<Sql>> {
        let mut is_new_by_id = BTreeMap::new();
        for write in &self.writes {
            for row in write.rows.iter().filter(|row| row.table.name == table.name) {
                is_new_by_id.entry(table.id(write.chain, row.position)).or_insert(row.is_new);
            }
        }
        is_new_by_id.retain(|_, is_new| !*is_new);
        let replaced_ids: Vec<i64> = is_new_by_id.into_keys().collect();
        let stored = if replaced_ids.is_empty() {
            FxHashMap::default()
        } else {
            stored_rows::by_id(&mut self.connection, table, &replaced_ids).await?
        };

        // Several writes may change one row. Each seals its own version, and the last is stored.
        let mut latest: BTreeMap<i64, StagedRow> = BTreeMap::new();
        for write in &mut self.writes {
            let salt = &self.chains[&write.chain].salt;
            for row in write.rows.extract_if(.., |row| row.table.name == table.name) {
                let id = table.id(write.chain, row.position);
                let replaced = match latest.get(&id) {
                    Some(earlier) => Some(earlier.seal.clone()),
                    None => stored.get(&id).map(|values| tables::seal(salt, table, values)),
                };
                if let Some(seal) = replaced {
                    write.replaced.entry(table.name.into()).or_default().insert(row.position, seal);
                }
                let seals = write.seals.entry(table.name.into()).or_default();
                seals.insert(row.position, row.seal.clone());
                latest.insert(id, row);
            }
        }
        Ok(row_statements(&self.connection, table, latest, &stored))
    }

    /// Gives the chains as they stand afterwards. A transaction with no write is rolled back.
    pub async fn commit(mut self) -> Result<BTreeMap<ChainId, Chain>> {
        if self.writes.is_empty() {
            return Ok(self.chains);
        }
        self.flush().await?;
        let first_id = self.reserve_event_ids(self.writes.len()).await?;
        let mut events = Vec::new();
        let mut place_rows = Vec::new();
        let mut advanced = BTreeSet::new();
        for (write, id) in self.writes.into_iter().zip((first_id.0..).map(EventId)) {
            let chain = self.chains.get_mut(&write.chain).expect("a write's chain is held");
            advanced.insert(chain.id);
            place_rows.extend(write.former_places.iter().map(|place| place.to_row(id)));
            events.push(append_event(chain, id, write)?);
        }
        let connection = &self.connection;
        let mut statements =
            insert_statements(connection, "events", event_rows::COLUMNS, events, "");
        statements.extend(former_places::insert_statements(connection, place_rows));
        let advanced = advanced.iter().map(|id| &self.chains[id]);
        statements.extend(chains::save_statements(connection, advanced));
        self.connection.run_together(statements).await?;
        self.connection.commit().await?;
        Ok(self.chains)
    }
}

fn lock_number(name: &str) -> Result<i64> {
    i64::from_str_radix(&audit::sha256(name.as_bytes())[..15], 16).map_err(Error::internal)
}

/// These are negative, so that they come before those of reviews.
fn project_lock(name: &str) -> Result<i64> {
    Ok(-1 - lock_number(name)?)
}

/// Inserts the new rows, and updates those that `stored` holds.
fn row_statements(
    connection: &Connection,
    table: &Table,
    rows: BTreeMap<i64, StagedRow>,
    stored: &FxHashMap<i64, Vec<Value>>,
) -> Vec<Sql> {
    let columns = table.columns();
    let mut inserted = Vec::new();
    let mut updated = Vec::new();
    let mut changed_columns = BTreeSet::new();
    for (id, row) in rows {
        let Some(before) = stored.get(&id) else {
            inserted.push(row.values);
            continue;
        };
        changed_columns
            .extend((0..columns.len()).filter(|&index| before[index] != row.values[index]));
        updated.push(row.values);
    }
    let mut statements = insert_statements(connection, table.name, &columns, inserted, "");
    if changed_columns.is_empty() {
        return statements;
    }
    // SQLite rewrites the index of each column that is set, so only the changed ones are.
    // PostgreSQL compares values itself, so one statement serves any change. But there, setting a
    // project's name would lock out the new reviews that refer to the project.
    if connection.is_postgres() && table.level != Level::Project {
        changed_columns.extend(1..columns.len());
    }
    let assignments: Vec<_> = changed_columns
        .into_iter()
        .map(|index| format!("\"{0}\" = excluded.\"{0}\"", columns[index].0))
        .collect();
    let on_conflict = format!("ON CONFLICT (id) DO UPDATE SET {}", assignments.join(", "));
    statements.extend(insert_statements(connection, table.name, &columns, updated, &on_conflict));
    statements
}

/// Links a write's event into its chain, and gives the values of [`event_rows::COLUMNS`].
fn append_event(chain: &mut Chain, id: EventId, mut write: StagedWrite) -> Result<Vec<Value>> {
    let note = String::from_value(write.event.note.to_value())?;
    let note_seals = write.seals.entry(NOTES.into()).or_default();
    note_seals.insert(chain.length, audit::seal_note(&chain.salt, &note));
    let body = Body {
        v: audit::VERSION,
        id,
        chain: chain.id,
        seq: chain.length,
        event_type: write.event.event_type,
        received_at: write.received_at,
        changes: write.changes,
        previous: write.previous,
        seals: write.seals,
        replaced: audit::hash_of_seals(&write.replaced),
    };
    let body = String::from_value(body.to_value())?;
    let hash = audit::link(&chain.head, &body);
    let prev_hash = std::mem::replace(&mut chain.head, hash.clone());
    chain.length += 1;
    let [body, deflated_rest] = event_rows::split_hashed(body);
    Ok(vec![
        id.to_value(),
        chain.id.project.to_value(),
        chain.id.review.to_value(),
        Value::Text(Some(prev_hash)),
        Value::Text(Some(hash)),
        Value::Text(Some(note)),
        body,
        deflated_rest,
    ])
}
