//! Derived data: what is kept only to answer quickly, and can be made again from the record.
//!
//! It is written in the same transaction as the record, so it is never behind. It is not sealed, so
//! its shape may change in any release. What a write takes from it, such as a remembered dismissal,
//! is stored in that write's review.

pub mod digests;
mod file_history;
mod file_index;
pub mod former_places;
pub mod memories;
pub mod merges;
mod rebuild;
mod recollections;
mod recurring;
mod renames;
mod rollups;
mod row_updates;
pub mod search;
pub mod search_queries;
pub mod statistics;
pub mod statistics_cache;
mod watermark;

use std::collections::BTreeMap;

use self::digests::DigestUpdates;
use self::file_index::FileIndexUpdates;
use self::row_updates::{RowUpdates, Rows};
use self::search::SearchUpdates;
use crate::audit::ChainId;
use crate::error::Result;
use crate::lifecycle;
use crate::model::Review;
use crate::store::db::{Connection, Sql, sql};

/// The derived tables that hold anything of what agents or people wrote.
pub const TABLES_WITH_TEXT: &[&str] =
    &["digests", "search", "precedents", "memories", "renames", "merges"];

/// Rows of derived data that are ready to be written. A new kind of derived data is added here.
#[derive(Default)]
pub struct DerivedUpdates {
    digests: DigestUpdates,
    search: SearchUpdates,
    file_index: FileIndexUpdates,
    memories: RowUpdates,
    recalls: RowUpdates,
    renames: RowUpdates,
    merges: RowUpdates,
}

impl DerivedUpdates {
    /// What one write to a review changes.
    pub fn of_change(chain: ChainId, before: &Review, after: &Review) -> Self {
        let mut updates = Self {
            digests: DigestUpdates::of_change(chain, before, after),
            search: SearchUpdates::of_change(chain, before, after),
            file_index: FileIndexUpdates::of_change(chain, before, after),
            ..Self::default()
        };
        updates.add_differences(chain, Some(before), after);
        updates
    }

    /// All that is derived from one review.
    pub fn of_review(chain: ChainId, review: &Review) -> Self {
        let mut updates = Self {
            digests: DigestUpdates::of_review(chain, review),
            search: SearchUpdates::of_review(chain, review),
            file_index: FileIndexUpdates::of_review(chain, review),
            ..Self::default()
        };
        updates.add_differences(chain, None, review);
        updates
    }

    /// A review has few memories, recalls, renames and merges. So all their rows are made for both
    /// states, and compared.
    fn add_differences(&mut self, chain: ChainId, before: Option<&Review>, after: &Review) {
        let old_memories = before.map_or_else(BTreeMap::new, lifecycle::memories);
        let new_memories = lifecycle::memories(after);
        self.file_index.absorb(FileIndexUpdates::of_memories(chain, &old_memories, &new_memories));
        self.memories = RowUpdates::between(
            memories::memory_rows(chain, &old_memories),
            memories::memory_rows(chain, &new_memories),
        );
        let between = |rows: fn(ChainId, &Review) -> Rows| {
            let rows_before = before.map(|before| rows(chain, before)).unwrap_or_default();
            RowUpdates::between(rows_before, rows(chain, after))
        };
        self.recalls = between(memories::recall_rows);
        self.renames = between(renames::rows);
        self.merges = between(merges::rows);
    }

    /// Adds later updates, which win over earlier ones of the same rows.
    pub fn absorb(&mut self, later: Self) {
        self.digests.absorb(later.digests);
        self.search.absorb(later.search);
        self.file_index.absorb(later.file_index);
        self.memories.absorb(later.memories);
        self.recalls.absorb(later.recalls);
        self.renames.absorb(later.renames);
        self.merges.absorb(later.merges);
    }

    pub fn statements(self, connection: &Connection) -> Vec<Sql> {
        let mut statements = self.digests.statements(connection);
        statements.extend(self.search.statements(connection));
        statements.extend(self.file_index.statements(connection));
        statements.extend(self.memories.statements(
            connection,
            "memories",
            memories::MEMORY_COLUMNS,
        ));
        statements.extend(self.recalls.statements(connection, "recalls", memories::RECALL_COLUMNS));
        statements.extend(self.renames.statements(connection, "renames", renames::COLUMNS));
        statements.extend(self.merges.statements(connection, "merges", merges::COLUMNS));
        statements
    }
}

/// Deletes all that is derived from a review, while its events are still there.
pub async fn delete_review(
    transaction: &mut Connection,
    chain: ChainId,
    review: &Review,
) -> Result<()> {
    delete_by_id(transaction, chain).await?;
    search::delete_review(transaction, chain).await?;
    let mut statements =
        DerivedUpdates::of_review(chain, review).file_index.undone().statements(transaction);
    statements.push(former_places::delete_review(chain));
    transaction.run_together(statements).await
}

/// Deletes a review's rows in the tables that are ordered by review. Its search entries stay, as
/// a rebuild replaces those.
async fn delete_by_id(transaction: &mut Connection, chain: ChainId) -> Result<()> {
    let ids = digests::TABLE.ids(chain);
    let mut deletes = Vec::new();
    for table in ["digests", "memories", "recalls", "renames"] {
        let delete = sql(format!("DELETE FROM {table} WHERE id BETWEEN ? AND ?"));
        deletes.push(delete.bind(ids.start()).bind(ids.end()));
    }
    for table in ["merges", "outdated_reviews"] {
        deletes.push(sql(format!("DELETE FROM {table} WHERE id = ?")).bind(&chain.review));
    }
    transaction.run_together(deletes).await
}
