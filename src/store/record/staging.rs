//! Turns a change into the rows and the event that will be stored for it.
//!
//! This needs no connection, so a request can do it before it waits for a writer.

use super::documents::Document;
use super::tables::{self, Record, Table};
use crate::audit::{self, Chain, ChainId, Changes, PreviousTimelines, Seals};
use crate::commands::ReviewChange;
use crate::model::{NewEvent, Position, Records, Review, Time};
use crate::store::db::Value;
use crate::store::derived::DerivedUpdates;
use crate::store::derived::former_places::{self, FormerPlace};

pub struct StagedRow {
    pub table: &'static Table,
    pub position: usize,
    pub values: Vec<Value>,
    pub seal: String,
    /// False where it replaces a row.
    pub is_new: bool,
}

/// One write, ready to be stored.
pub struct StagedWrite {
    pub chain: ChainId,
    pub event: NewEvent,
    pub received_at: Time,
    pub changes: Changes,
    pub previous: PreviousTimelines,
    /// The rows that have not been sent to the database yet.
    pub rows: Vec<StagedRow>,
    /// The seals of the rows that have been sent, and of the rows that those replaced.
    pub seals: Seals,
    pub replaced: Seals,
    pub derived: DerivedUpdates,
    pub former_places: Vec<FormerPlace>,
}

impl StagedWrite {
    /// A write with no rows yet.
    pub fn new(chain: ChainId, event: NewEvent, received_at: Time) -> Self {
        Self {
            chain,
            event,
            received_at,
            changes: Changes::default(),
            previous: PreviousTimelines::new(),
            rows: Vec::new(),
            seals: Seals::new(),
            replaced: Seals::new(),
            derived: DerivedUpdates::default(),
            former_places: Vec::new(),
        }
    }

    /// Stages what a command changed in a review.
    pub fn of_review(
        chain: &Chain,
        before: &Review,
        change: &ReviewChange,
        received_at: Time,
    ) -> Self {
        let after = &change.review;
        let mut write = Self::new(chain.id, change.event.clone(), received_at);
        write.add_row(chain, 0, &after.header, !before.is_stored());
        write.add_changed_rows(chain, &before.rounds, &after.rounds);
        write.add_changed_rows(chain, &before.results, &after.results);
        write.add_changed_rows(chain, &before.occurrences, &after.occurrences);
        write.add_changed_rows(chain, &before.declarations, &after.declarations);
        write.add_changed_rows(chain, &before.findings, &after.findings);
        write.add_changed_rows(chain, &before.actions, &after.actions);
        for document in &change.new_documents {
            write.add_row(chain, document.id.index(), &Document::of(&document.body), true);
        }
        (write.changes, write.previous) = audit::describe(before, after, &mut write.event);
        write.derived = DerivedUpdates::of_change(chain.id, before, after);
        write.former_places = former_places::of_change(chain.id, before, after);
        write
    }

    pub fn add_row<R: Record>(&mut self, chain: &Chain, position: usize, record: &R, is_new: bool) {
        let values = record.to_row(chain.id, position);
        let seal = tables::seal(&chain.salt, R::TABLE, &values);
        self.rows.push(StagedRow { table: R::TABLE, position, values, seal, is_new });
    }

    fn add_changed_rows<Id: Position, R: Record + Clone + PartialEq>(
        &mut self,
        chain: &Chain,
        before: &Records<Id, R>,
        after: &Records<Id, R>,
    ) {
        for change in after.changes_since(before) {
            self.add_row(chain, change.id.index(), change.after, change.before.is_none());
        }
    }
}
