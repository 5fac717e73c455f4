//! Derived data: what is kept only to answer quickly, and can be made again from the record.
//!
//! It is written in the same transaction as the record, so it is never behind. It is not sealed,
//! and no command reads it, so its shape may change in any release.

pub mod digests;
pub mod former_places;
mod rebuild;
pub mod search;
pub mod statistics;

use self::digests::DigestUpdates;
use self::search::SearchUpdates;
use crate::audit::ChainId;
use crate::model::Review;
use crate::store::db::{Connection, Sql};

/// Rows of derived data that are ready to be written. A new kind of derived data is added here.
#[derive(Default)]
pub struct DerivedUpdates {
    digests: DigestUpdates,
    search: SearchUpdates,
}

impl DerivedUpdates {
    /// What one write to a review changes.
    pub fn of_change(chain: ChainId, before: &Review, after: &Review) -> Self {
        Self {
            digests: DigestUpdates::of_review(chain, after),
            search: SearchUpdates::of_change(chain, before, after),
        }
    }

    /// All that is derived from one review.
    pub fn of_review(chain: ChainId, review: &Review) -> Self {
        Self {
            digests: DigestUpdates::of_review(chain, review),
            search: SearchUpdates::of_review(chain, review),
        }
    }

    /// Adds later updates, which win over earlier ones of the same rows.
    pub fn absorb(&mut self, later: Self) {
        self.digests.absorb(later.digests);
        self.search.absorb(later.search);
    }

    pub fn statements(self, connection: &Connection) -> Vec<Sql> {
        let mut statements = self.digests.statements(connection);
        statements.extend(self.search.statements(connection));
        statements
    }
}
