//! Checks one chain, and then each of its rows against the last seal that the chain holds for it.
//!
//! It sees only plain rows, and runs no rule of the lifecycle, so it is the same for every release.

use serde::Deserialize;

use super::event::GENESIS;
use super::{
    Cell, Chain, ChainId, Head, NOTES, Seals, VERSION, hash_of_seals, link, seal_note, seal_row,
};
use crate::model::{EventId, EventType, Tombstone, Word};

/// The answer for a whole database.
#[derive(Debug, PartialEq)]
pub enum Verification {
    Intact {
        chains: usize,
        events: usize,
        rows: usize,
        /// Oldest first.
        deletions: Vec<Tombstone>,
    },
    /// Names the first thing that differs.
    Altered(String),
    /// Nothing was found altered, but a newer release wrote something that this one cannot check.
    CannotTell(String),
}

/// Why a chain did not pass.
#[derive(Debug, Clone, PartialEq)]
pub enum ChainFault {
    Altered(String),
    TooNew(String),
}

/// A row of the `events` table.
pub struct EventRow {
    pub id: EventId,
    pub prev_hash: String,
    pub hash: String,
    pub body: String,
    pub note: String,
}

/// The one field that the events of every release will have.
#[derive(Deserialize)]
struct Versioned {
    v: u64,
}

/// The fields of an event's body that are checked. The hash covers the others.
#[derive(Deserialize)]
struct CheckedBody {
    id: EventId,
    chain: ChainId,
    seq: usize,
    #[serde(rename = "type")]
    event_type: String,
    seals: Seals,
    replaced: String,
}

/// Takes a chain's events in order, then `end_events`, then each table's rows and `end_table`.
pub struct ChainVerifier<'a> {
    chain: &'a Chain,
    /// The chain's head in a checkpoint, if one was given.
    kept: Option<&'a Head>,
    /// The tables that this release knows seals for.
    known_tables: &'a [&'a str],
    head: String,
    length: usize,
    /// The last seal of each row that has not been checked yet.
    seals: Seals,
    /// The seal of each event's note, as that note is stored now.
    note_seals: Vec<String>,
    altered: Option<String>,
    too_new: Option<String>,
}

impl<'a> ChainVerifier<'a> {
    pub fn new(chain: &'a Chain, kept: Option<&'a Head>, known_tables: &'a [&'a str]) -> Self {
        Self {
            chain,
            kept,
            known_tables,
            head: GENESIS.to_owned(),
            length: 0,
            seals: Seals::new(),
            note_seals: Vec::new(),
            altered: None,
            too_new: None,
        }
    }

    /// An alteration outweighs an event that is too new, as links can be checked in any version.
    pub fn problem(&self) -> Option<ChainFault> {
        let altered = self.altered.clone().map(ChainFault::Altered);
        altered.or_else(|| self.too_new.clone().map(ChainFault::TooNew))
    }

    fn report(&mut self, what: String) {
        self.altered.get_or_insert(what);
    }

    pub fn add_event(&mut self, event: EventRow) {
        if let Err(what) = self.check_event(&event) {
            self.report(format!("event {} {what}", event.id));
        }
        self.note_seals.push(seal_note(&self.chain.salt, &event.note));
        self.head = event.hash;
        self.length += 1;
    }

    fn check_event(&mut self, event: &EventRow) -> Result<(), String> {
        if event.prev_hash != self.head {
            let what = "does not follow the one before it: an event was removed, added or moved";
            return Err(what.into());
        }
        if link(&event.prev_hash, &event.body) != event.hash {
            return Err("does not match its hash".into());
        }
        if self.kept.is_some_and(|kept| kept.events == self.length + 1 && kept.hash != event.hash) {
            return Err("differs from the checkpoint: the chain was rewritten".into());
        }
        // What follows a newer event may build on it, so from there on only the links are checked.
        if self.too_new.is_some() {
            return Ok(());
        }
        let Some(body) = self.read_body(event)? else {
            let id = event.id;
            self.too_new = Some(format!("event {id} is of a newer release; upgrade reviewdb"));
            return Ok(());
        };
        if body.id != event.id || body.seq != self.length || body.chain != self.chain.id {
            return Err(format!("was recorded as event {}: events were moved", body.id));
        }
        let replaced = self.replace_seals(body.seals);
        if hash_of_seals(&replaced) != body.replaced {
            return Err("replaced a row that had been altered since it was last recorded".into());
        }
        Ok(())
    }

    /// `None` for an event with a version, a type or a table that this release does not know.
    fn read_body(&self, event: &EventRow) -> Result<Option<CheckedBody>, String> {
        let malformed = |why| format!("is not as reviewdb writes it: {why}");
        let Versioned { v } = serde_json::from_str(&event.body).map_err(malformed)?;
        if v > u64::from(VERSION) {
            return Ok(None);
        }
        let body: CheckedBody = serde_json::from_str(&event.body).map_err(malformed)?;
        let is_known = |table: &String| table == NOTES || self.known_tables.contains(&&**table);
        if EventType::parse(&body.event_type).is_err() || !body.seals.keys().all(is_known) {
            return Ok(None);
        }
        Ok(Some(body))
    }

    /// Takes an event's seals as the last ones, and gives those that they replace.
    fn replace_seals(&mut self, seals: Seals) -> Seals {
        let mut replaced = Seals::new();
        for (table, rows) in seals {
            let known = self.seals.entry(table.clone()).or_default();
            let of_table = replaced.entry(table).or_default();
            for (position, seal) in rows {
                if let Some(earlier) = known.insert(position, seal) {
                    of_table.insert(position, earlier);
                }
            }
        }
        replaced
    }

    pub fn end_events(&mut self) {
        let length = self.length;
        if length != self.chain.length || self.head != self.chain.head {
            let expected = self.chain.length;
            self.report(format!("its chain should end with event {expected}, and has {length}"));
        }
        if let Some(Head { events, .. }) = self.kept
            && *events > length
        {
            self.report(format!(
                "the checkpoint has {events} events, and the database only {length}"
            ));
        }
        if self.too_new.is_some() {
            return;
        }
        let recorded = self.seals.remove(NOTES).unwrap_or_default();
        for (seq, seal) in std::mem::take(&mut self.note_seals).iter().enumerate() {
            if recorded.get(&seq) != Some(seal) {
                self.report(format!(
                    "the actor or the words of its event {} were altered",
                    seq + 1
                ));
            }
        }
    }

    pub fn add_row(&mut self, table: &str, position: usize, row: &[(&str, Cell)]) {
        let recorded = self.seals.get_mut(table).and_then(|seals| seals.remove(&position));
        let what = match recorded {
            Some(seal) if seal == seal_row(&self.chain.salt, table, row) => return,
            Some(_) => "differs from the record",
            None => "is not in the record",
        };
        self.report(format!("{} {what}", name_of_row(table, row)));
    }

    /// `first_id` is the id of the row at position 0, so that a missing row can be named.
    pub fn end_table(&mut self, table: &str, first_id: i64) {
        let unseen = self.seals.remove(table).unwrap_or_default();
        if let Some(&position) = unseen.keys().next() {
            self.report(format!("row {} of {table} is missing", first_id + position as i64));
        }
    }
}

fn name_of_row(table: &str, row: &[(&str, Cell)]) -> String {
    let cell = |wanted: &str| row.iter().find(|(name, _)| *name == wanted).map(|&(_, cell)| cell);
    match (cell("id"), cell("uuid")) {
        (Some(Cell::Integer(id)), Some(Cell::Text(uuid))) => {
            format!("row {id} of {table} ({uuid})")
        }
        (Some(Cell::Integer(id)), _) => format!("row {id} of {table}"),
        _ => format!("a row of {table}"),
    }
}
