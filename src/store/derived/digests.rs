//! Stores each review's digests, which `analytics` makes and `rollups` reads.

use std::collections::BTreeMap;

use crate::analytics;
use crate::audit::ChainId;
use crate::model::Review;
use crate::store::db::{ColumnType, Connection, Sql, Storable, Value, insert_statements};
use crate::store::record::tables::{Level, Table};

/// A digest's position within its review is its `DigestKind`.
pub const TABLE: Table =
    Table { name: "digests", level: Level::InsideReview, fields: &[("body", ColumnType::Bytes)] };

/// Rows by id.
#[derive(Default)]
pub struct DigestUpdates(BTreeMap<i64, Vec<Value>>);

impl DigestUpdates {
    /// A comment changes nothing that is counted.
    pub fn of_change(chain: ChainId, before: &Review, after: &Review) -> Self {
        let is_unchanged = before.is_stored()
            && before.header.state == after.header.state
            && before.header.merge == after.header.merge
            && after.rounds.changes_since(&before.rounds).is_empty()
            && after.results.changes_since(&before.results).is_empty()
            && after.occurrences.changes_since(&before.occurrences).is_empty()
            && after.findings.changes_since(&before.findings).is_empty();
        if is_unchanged { Self::default() } else { Self::of_review(chain, after) }
    }

    pub fn of_review(chain: ChainId, review: &Review) -> Self {
        let mut rows = BTreeMap::new();
        for (kind, body) in analytics::digests(review) {
            let id = TABLE.id(chain, kind as usize);
            let body = Value::Bytes(Some(body));
            rows.insert(
                id,
                vec![id.to_value(), chain.project.to_value(), chain.review.to_value(), body],
            );
        }
        Self(rows)
    }

    pub fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    pub fn statements(self, connection: &Connection) -> Vec<Sql> {
        let columns = [
            ("id", ColumnType::Integer),
            ("project_id", ColumnType::Integer),
            ("review_id", ColumnType::Integer),
            ("body", ColumnType::Bytes),
        ];
        // Most writes leave some digests as they are, and those are not written again.
        let on_conflict = "ON CONFLICT (id) DO UPDATE SET body = excluded.body WHERE digests.body <> excluded.body";
        insert_statements(
            connection,
            TABLE.name,
            &columns,
            self.0.into_values().collect(),
            on_conflict,
        )
    }
}
