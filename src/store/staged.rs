//! Rows, seals and events that are ready to be written. Preparing them needs no connection.

use std::collections::BTreeMap;

use super::column::{Column, Value};
use super::tables::{Document, Owner, Record};
use super::write::Chain;
use super::{rows, search};
use crate::audit::{self, Changes, Draft, Seals};
use crate::ledger::{Ledger, Tracked};
use crate::model::{Finding, Seq, Time};

/// What one event did to the rows.
#[derive(Default)]
pub struct Sealing {
    pub seals: Seals,
    pub replaced: Seals,
    pub former_places: Vec<[Value; 3]>,
}

pub struct Pending {
    pub owner: Owner,
    pub draft: Draft,
    pub changes: Changes,
    pub sealing: Sealing,
    pub at: Time,
}

pub struct StagedRow {
    pub values: Vec<Value>,
    /// One bit for each column that differs from the stored row. `None` for a new row.
    pub changed: Option<u32>,
}

#[derive(Default)]
pub struct Staged {
    pub chains: BTreeMap<Owner, Chain>,
    pub rows: BTreeMap<&'static str, BTreeMap<i64, StagedRow>>,
    pub search: search::Entries,
    pub pending: Vec<Pending>,
}

impl Staged {
    /// Adds what was staged for other reviews.
    pub fn absorb(&mut self, other: Staged) {
        self.chains.extend(other.chains);
        other
            .rows
            .into_iter()
            .for_each(|(table, rows)| self.rows.entry(table).or_default().extend(rows));
        self.search.absorb(other.search);
        self.pending.extend(other.pending);
    }

    pub fn stage<R: Record>(
        &mut self,
        owner: Owner,
        seq: Seq,
        before: Option<&R>,
        after: &R,
        sealing: &mut Sealing,
    ) {
        let (table, salt) = (R::TABLE.name, &self.chains[&owner].salt);
        let seal_into = |seals: &mut Seals, row: &[Value]| {
            seals.entry(table.into()).or_default().insert(seq, rows::seal(salt, table, row));
        };
        let (before, values) =
            (before.map(|before| before.to_row(owner, seq)), after.to_row(owner, seq));
        seal_into(&mut sealing.seals, &values);
        before.iter().for_each(|before| seal_into(&mut sealing.replaced, before));
        let differing = |before: Vec<Value>| {
            (0..values.len()).filter(|&at| before[at] != values[at]).map(|at| 1 << at).sum::<u32>()
        };
        let (staged, id) = (self.rows.entry(table).or_default(), R::TABLE.id(owner, seq));
        let earlier = staged.get(&id).map_or(Some(0), |earlier| earlier.changed);
        let changed = before.map(differing).zip(earlier).map(|(now, earlier)| now | earlier);
        staged.insert(id, StagedRow { values, changed });
    }

    fn stage_all<R: Record + Clone + PartialEq>(
        &mut self,
        owner: Owner,
        list: &Tracked<R>,
        sealing: &mut Sealing,
    ) {
        list.changes()
            .for_each(|(seq, before, after)| self.stage(owner, seq, before, after, sealing));
    }

    /// Stages what a command changed, with its event.
    pub fn stage_ledger(&mut self, owner: Owner, ledger: &mut Ledger, at: Time) {
        let Some(mut draft) = ledger.event.take() else { return };
        let mut sealing = Sealing::default();
        self.stage_all(owner, &ledger.header, &mut sealing);
        self.stage_all(owner, &ledger.rounds, &mut sealing);
        self.stage_all(owner, &ledger.results, &mut sealing);
        self.stage_all(owner, &ledger.occurrences, &mut sealing);
        self.stage_all(owner, &ledger.declarations, &mut sealing);
        self.stage_all(owner, &ledger.findings, &mut sealing);
        self.stage_all(owner, &ledger.actions, &mut sealing);
        self.stage_all(owner, &ledger.digests, &mut sealing);
        for (seq, body) in std::mem::take(&mut ledger.new_documents) {
            self.stage(owner, seq, None, &Document { body }, &mut sealing);
        }
        for (seq, before, after) in ledger.findings.changes() {
            if let Some(before) = before.filter(|before| {
                (before.severity, before.opened_at) != (after.severity, after.opened_at)
            }) {
                let id = Finding::TABLE.id(owner, seq);
                sealing.former_places.push([
                    id.to_value(),
                    before.severity.to_value(),
                    before.opened_at.to_value(),
                ]);
            }
        }
        self.search.update(owner, ledger);
        let changes = audit::describe(ledger, draft.kind, &mut draft.note);
        self.append(owner, draft, changes, sealing, at);
        ledger.keep();
    }

    pub fn append(
        &mut self,
        owner: Owner,
        draft: Draft,
        changes: Changes,
        sealing: Sealing,
        at: Time,
    ) {
        self.pending.push(Pending { owner, draft, changes, sealing, at });
    }

    /// What the newest event will seal.
    pub fn last_sealing(&mut self) -> Option<&mut Sealing> {
        self.pending.last_mut().map(|pending| &mut pending.sealing)
    }
}
