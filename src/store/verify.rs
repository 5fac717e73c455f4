//! Checks the chains, and every sealed row against the last seal that the chains hold for it. No rule runs here.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::column::{Column, Value};
use super::connection::Connection;
use super::row::Row;
use super::sql::sql;
use super::tables::{Owner, SEALED, Table};
use super::write::{Chain, NOTES};
use super::{Store, now, rows};
use crate::audit::{self, Body, Seals};
use crate::error::{Error, Result};
use crate::model::Time;

/// What an auditor keeps elsewhere: the head of every chain.
#[derive(Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub version: u32,
    pub taken_at: Time,
    pub chains: Vec<Head>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub chain: (i64, i64),
    pub project: Option<String>,
    pub review: Option<String>,
    pub events: usize,
    pub hash: String,
}

impl Head {
    fn name(&self) -> String {
        match (&self.project, &self.review, self.chain) {
            (Some(project), Some(review), _) => format!("review {review} of project {project}"),
            (Some(project), None, (_, 0)) => format!("project {project}"),
            (.., (0, 0)) => "tokens".into(),
            (.., (project, review)) => {
                format!("chain {project}/{review}, whose project or review is missing")
            }
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Verification {
    Intact {
        chains: usize,
        events: usize,
        rows: usize,
    },
    /// The first thing that differs.
    Altered(String),
}

pub async fn chains(connection: &mut Connection) -> Result<Vec<(Head, Chain)>> {
    let select = sql("SELECT p.name, r.name, c.project_id, c.review_id, c.salt, c.length, c.head FROM chains c
         LEFT JOIN projects p ON p.id = c.project_id LEFT JOIN reviews r ON r.id = c.review_id ORDER BY c.review_id, c.project_id");
    let read = |row: &mut Row| {
        let (project, review) = (row.take()?, row.take()?);
        let chain = Chain::read(Owner { project: row.take()?, review: row.take()? }, row)?;
        Ok((
            Head {
                chain: (chain.owner.project, chain.owner.review),
                project,
                review,
                events: chain.length,
                hash: chain.head.clone(),
            },
            chain,
        ))
    };
    connection.all(select, read).await
}

/// A difference travels as a conflict, which reading a database never raises.
fn differs<T>(what: String) -> Result<T> {
    Err(Error::Conflict(what))
}

impl Store {
    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        let chains = chains(&mut self.database.read().await?)
            .await?
            .into_iter()
            .map(|(head, _)| head)
            .collect();
        Ok(Checkpoint { version: audit::VERSION, taken_at: now(), chains })
    }

    /// `progress` gets the chains done, and their number.
    pub async fn verify(
        &self,
        checkpoint: Option<&Checkpoint>,
        progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Verification> {
        match verify_all(&mut self.database.snapshot().await?, checkpoint, progress).await {
            Err(Error::Conflict(what)) => Ok(Verification::Altered(what)),
            Err(Error::Internal(what)) => Ok(Verification::Altered(format!(
                "the database is not as reviewdb writes it: {what}"
            ))),
            outcome => outcome,
        }
    }
}

async fn verify_all(
    connection: &mut Connection,
    checkpoint: Option<&Checkpoint>,
    mut progress: impl FnMut(usize, usize),
) -> Result<Verification> {
    let mut kept: BTreeMap<_, _> =
        checkpoint.iter().flat_map(|kept| &kept.chains).map(|head| (head.chain, head)).collect();
    let (chains, mut counts) = (chains(connection).await?, BTreeMap::<&str, usize>::new());
    for (done, (head, chain)) in chains.iter().enumerate() {
        let checked = verify_chain(connection, chain, kept.remove(&head.chain), &mut counts).await;
        checked.map_err(|error| {
            if let Error::Conflict(what) = error {
                Error::Conflict(format!("{}: {what}", head.name()))
            } else {
                error
            }
        })?;
        progress(done + 1, chains.len());
    }
    if let Some(gone) = kept.values().next() {
        return differs(format!(
            "{}: it is in the checkpoint, and gone from the database",
            gone.name()
        ));
    }
    let (events, rows) = (chains.iter().map(|(head, _)| head.events).sum(), counts.values().sum());
    counts.insert("events", events);
    for table in SEALED.iter().map(|table| table.name).chain(["events"]) {
        let stored: usize = connection.scalar(sql(format!("SELECT COUNT(*) FROM {table}"))).await?;
        if stored != counts.get(table).copied().unwrap_or(0) {
            return differs(format!("the table {table} holds rows that no chain accounts for"));
        }
    }
    let written: usize = connection.scalar(sql("SELECT last_event FROM event_counter")).await?;
    if written != events {
        return differs(format!(
            "{written} events were written, and {events} are left: a whole chain is missing"
        ));
    }
    Ok(Verification::Intact { chains: chains.len(), events, rows })
}

async fn verify_chain(
    connection: &mut Connection,
    chain: &Chain,
    kept: Option<&Head>,
    counts: &mut BTreeMap<&str, usize>,
) -> Result<()> {
    let (mut seals, notes) = replay(connection, chain, kept).await?;
    let recorded = seals.remove(NOTES).unwrap_or_default();
    if let Some((seq, _)) =
        notes.iter().enumerate().find(|(seq, seal)| recorded.get(seq) != Some(seal))
    {
        return differs(format!("the actor or the words of its event {} were altered", seq + 1));
    }
    for table in SEALED.iter().filter(|table| table.belongs_to(chain.owner)) {
        let (mut recorded, mut first_fault) = (seals.remove(table.name).unwrap_or_default(), None);
        *counts.entry(table.name).or_default() += recorded.len();
        let compare = |seq, row: &[Value]| {
            let fault = match recorded.remove(&seq) {
                Some(seal) if seal == rows::seal(&chain.salt, table.name, row) => return,
                Some(_) => "differs from the record",
                None => "is not in the record",
            };
            first_fault.get_or_insert_with(|| format!("{} {fault}", describe(table, row)));
        };
        rows::each_owned(connection, table, chain.owner, compare).await?;
        let missing = recorded
            .keys()
            .next()
            .map(|&seq| format!("row {} of {} is missing", table.id(chain.owner, seq), table.name));
        first_fault.or(missing).map_or(Ok(()), differs)?;
    }
    Ok(())
}

fn describe(table: &Table, row: &[Value]) -> String {
    let uuid = table
        .columns()
        .iter()
        .position(|(name, _)| *name == "uuid")
        .and_then(|at| String::from_value(row[at].clone()).ok());
    let id = i64::from_value(row[0].clone()).unwrap_or_default();
    format!(
        "row {id} of {}{}",
        table.name,
        uuid.map(|uuid| format!(" ({uuid})")).unwrap_or_default()
    )
}

/// Walks a chain. Gives the last seal that it holds for each row, and the present seal of each event's note.
async fn replay(
    connection: &mut Connection,
    chain: &Chain,
    kept: Option<&Head>,
) -> Result<(Seals, Vec<String>)> {
    let (mut seals, mut notes, mut head) = (Seals::new(), Vec::new(), audit::GENESIS.to_owned());
    let visit = |row: &mut Row| {
        let (id, prev_hash, hash, text): (i64, String, String, String) =
            (row.take()?, row.take()?, row.take()?, row.take()?);
        if prev_hash != head {
            return differs(format!(
                "event {id} does not follow the one before it: an event was removed, added or moved"
            ));
        }
        let body = serde_json::from_str::<Body>(&text)
            .ok()
            .filter(|_| audit::link(&prev_hash, &text) == hash);
        let Some(body) = body else {
            return differs(format!("event {id} does not match its hash"));
        };
        if (body.id, body.seq, body.chain)
            != (id, notes.len(), (chain.owner.project, chain.owner.review))
        {
            return differs(format!(
                "event {id} was recorded as event {}: events were moved",
                body.id
            ));
        }
        if kept.is_some_and(|kept| kept.events == body.seq + 1 && kept.hash != hash) {
            return differs(format!(
                "event {id} differs from the checkpoint: the chain was rewritten"
            ));
        }
        let mut replaced = Seals::new();
        for (table, rows) in body.seals {
            let known = seals.entry(table.clone()).or_default();
            replaced.insert(
                table,
                rows.into_iter()
                    .filter_map(|(seq, seal)| Some((seq, known.insert(seq, seal)?)))
                    .collect(),
            );
        }
        if audit::digest_of(&replaced) != body.replaced {
            return differs(format!(
                "event {id} replaced a row that had been altered since it was last recorded"
            ));
        }
        notes.push(rows::seal(&chain.salt, NOTES, &[row.value(String::KIND)?]));
        head = hash;
        Ok(())
    };
    let select = sql(
        "SELECT id, prev_hash, hash, body, note FROM events WHERE review_id = ? AND project_id = ? ORDER BY id",
    );
    connection.each(select.bind(&chain.owner.review).bind(&chain.owner.project), visit).await?;
    if (notes.len(), &head) != (chain.length, &chain.head) {
        return differs(format!(
            "its chain should end with event {}, and has {}",
            chain.length,
            notes.len()
        ));
    }
    if let Some(kept) = kept.filter(|kept| kept.events > notes.len()) {
        return differs(format!(
            "the checkpoint has {} events, and the database only {}",
            kept.events,
            notes.len()
        ));
    }
    Ok((seals, notes))
}
