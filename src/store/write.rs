//! The one write transaction: rows, their seals, and the events that hold those seals.
//!
//! Locks are always taken in one order, so writers cannot deadlock: reviews by key, and last the event counter.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::column::{Column, Value};
use super::connection::Connection;
use super::database::Database;
use super::rows;
use super::sql::sql;
use super::staged::{Pending, Staged};
use super::tables::{self, Keyed, Owner, SEALED};
use crate::audit::{self, Body};
use crate::error::Result;
use crate::model::ReviewKey;

/// The table under which an event's note is sealed.
pub const NOTES: &str = "notes";

#[derive(Debug, Clone)]
pub struct Chain {
    pub owner: Owner,
    pub salt: String,
    pub length: usize,
    pub head: String,
}

impl Chain {
    pub fn new(owner: Owner) -> Self {
        Self { owner, salt: new_salt(), length: 0, head: audit::GENESIS.into() }
    }

    /// Reads `salt, length, head`.
    pub fn read(owner: Owner, row: &mut super::row::Row) -> Result<Self> {
        Ok(Self { owner, salt: row.take()?, length: row.take()?, head: row.take()? })
    }

    /// In the order of `tables::CHAINS`.
    pub fn to_row(&self) -> Vec<Value> {
        let Self { owner, salt, length, head } = self;
        vec![
            owner.review.to_value(),
            owner.project.to_value(),
            salt.to_value(),
            length.to_value(),
            head.to_value(),
        ]
    }

    pub async fn load(connection: &mut Connection, owner: Owner) -> Result<Self> {
        let select =
            sql("SELECT salt, length, head FROM chains WHERE review_id = ? AND project_id = ?");
        let stored = connection.optional(select.bind(&owner.review).bind(&owner.project), |row| {
            Self::read(owner, row)
        });
        Ok(stored.await?.unwrap_or_else(|| Self::new(owner)))
    }
}

pub fn new_salt() -> String {
    Uuid::new_v4().simple().to_string()
}

pub struct Write {
    pub connection: Connection,
    pub staged: Staged,
    last_review_id: Option<i64>,
}

impl Write {
    pub async fn begin(database: &Database) -> Result<Self> {
        Ok(Self {
            connection: database.begin_write().await?,
            staged: Staged::default(),
            last_review_id: None,
        })
    }

    /// SQLite's one writer already holds every lock.
    pub async fn lock_reviews(&mut self, keys: &[&ReviewKey]) -> Result<()> {
        if !self.connection.is_postgres() {
            return Ok(());
        }
        let number = |key: &&ReviewKey| {
            i64::from_str_radix(
                &audit::sha256(format!("{}\0{}", key.project, key.review).as_bytes())[..15],
                16,
            )
        };
        let mut locks: Vec<_> = keys.iter().flat_map(number).collect();
        locks.sort_unstable();
        let locks =
            Value::Array(super::column::Kind::Int, locks.iter().map(Column::to_value).collect());
        self.connection
            .run(sql("SELECT pg_advisory_xact_lock(lock) FROM unnest(?) AS lock").values([locks]))
            .await
    }

    /// Shuts out every other commit. Projects and tokens change only under this lock.
    pub async fn lock_all(&mut self) -> Result<()> {
        self.count_events(0).await.map(drop)
    }

    async fn count_events(&mut self, more: usize) -> Result<i64> {
        self.connection
            .scalar(
                sql("UPDATE event_counter SET last_event = last_event + ? RETURNING last_event")
                    .bind(&more),
            )
            .await
    }

    pub async fn next_review_id(&mut self) -> Result<i64> {
        let id = match self.last_review_id {
            _ if self.connection.is_postgres() => {
                self.connection.scalar(sql("SELECT nextval('review_ids')")).await?
            }
            Some(last) => last + 1,
            None => {
                self.connection
                    .scalar(sql("SELECT COALESCE(MAX(review_id), 0) + 1 FROM chains"))
                    .await?
            }
        };
        Ok(*self.last_review_id.insert(id))
    }

    pub async fn open_chain(&mut self, owner: Owner) -> Result<()> {
        if !self.staged.chains.contains_key(&owner) {
            self.staged.chains.insert(owner, Chain::load(&mut self.connection, owner).await?);
        }
        Ok(())
    }

    /// Sends the staged rows to the database.
    pub async fn flush(&mut self) -> Result<()> {
        let mut writes = Vec::new();
        for table in SEALED {
            let Some(staged) = self.staged.rows.remove(table.name) else { continue };
            let (mut added, mut edited, mut changed) = (Vec::new(), Vec::new(), 0);
            for row in staged.into_values() {
                changed |= row.changed.unwrap_or(0);
                if row.changed.is_some() { edited.push(row.values) } else { added.push(row.values) }
            }
            let columns = table.columns();
            writes.extend(rows::inserts(&self.connection, table.name, &columns, added, ""));
            if changed != 0 {
                // SQLite rewrites the index of each column that is set. PostgreSQL compares values, so one statement
                // serves any change; but setting a project's name would lock out the new reviews that refer to it.
                let sets_all = self.connection.is_postgres() && table.keyed != Keyed::Project;
                let is_set = |at: usize| changed >> at & 1 == 1 || (sets_all && at > 0);
                let set = columns.iter().enumerate().filter(|&(at, _)| is_set(at));
                let set: Vec<_> =
                    set.map(|(_, (name, _))| format!("\"{name}\" = excluded.\"{name}\"")).collect();
                let update = format!("ON CONFLICT (id) DO UPDATE SET {}", set.join(", "));
                writes.extend(rows::inserts(
                    &self.connection,
                    table.name,
                    &columns,
                    edited,
                    &update,
                ));
            }
        }
        writes.extend(std::mem::take(&mut self.staged.search).writes(&self.connection));
        self.connection.run_together(writes).await
    }

    /// Gives the chains as they stand afterwards.
    pub async fn commit(mut self) -> Result<BTreeMap<Owner, Chain>> {
        if self.staged.pending.is_empty() {
            return Ok(self.staged.chains);
        }
        self.flush().await?;
        let pending = std::mem::take(&mut self.staged.pending);
        let first_id = self.count_events(pending.len()).await? + 1 - pending.len() as i64;
        let (mut events, mut former_places, mut heads) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (Pending { owner, draft, changes, mut sealing, at }, id) in
            pending.into_iter().zip(first_id..)
        {
            let chain =
                self.staged.chains.get_mut(&owner).expect("a chain is opened before it is written");
            let (seq, note) = (chain.length, draft.note.to_value());
            sealing
                .seals
                .entry(NOTES.into())
                .or_default()
                .insert(seq, rows::seal(&chain.salt, NOTES, std::slice::from_ref(&note)));
            let (chain_ids, replaced) =
                ((owner.project, owner.review), audit::digest_of(&sealing.replaced));
            let body = Body {
                v: audit::VERSION,
                id,
                chain: chain_ids,
                seq,
                kind: draft.kind,
                received_at: at,
                changes,
                seals: sealing.seals,
                replaced,
            };
            let body = String::from_value(body.to_value())?;
            let hash = audit::link(&chain.head, &body);
            events.push(vec![
                id.to_value(),
                owner.project.to_value(),
                owner.review.to_value(),
                chain.head.to_value(),
                hash.to_value(),
                note,
                Value::Text(Some(body)),
            ]);
            (chain.length, chain.head) = (seq + 1, hash);
            heads.insert(owner, chain.to_row());
            former_places.extend(
                sealing
                    .former_places
                    .into_iter()
                    .map(|place| [id.to_value()].into_iter().chain(place).collect()),
            );
        }
        let advance = "ON CONFLICT (review_id, project_id) DO UPDATE SET salt = excluded.salt, length = excluded.length, head = excluded.head";
        let writes = [
            rows::inserts(&self.connection, "events", tables::EVENTS, events, ""),
            rows::inserts(
                &self.connection,
                "former_places",
                tables::FORMER_PLACES,
                former_places,
                "",
            ),
            rows::inserts(
                &self.connection,
                "chains",
                tables::CHAINS,
                heads.into_values().collect(),
                advance,
            ),
        ];
        self.connection.run_together(writes.into_iter().flatten().collect()).await?;
        self.connection.commit().await?;
        Ok(self.staged.chains)
    }
}
