//! Gives new reviews their ids.

use std::sync::atomic::{AtomicI64, Ordering};

use crate::error::Result;
use crate::model::ReviewId;
use crate::store::db::{Connection, sql};

/// The id of a deleted review is never given again.
pub const LAST_REVIEW_ID: &str = "SELECT COALESCE(MAX(id), 0) FROM (
    SELECT MAX(review_id) AS id FROM chains UNION ALL SELECT MAX(review_id) FROM tombstones
) AS ids";

/// SQLite has no sequences, so this holds the last id that this process has given.
#[derive(Default)]
pub struct ReviewIds(AtomicI64);

impl ReviewIds {
    /// An id that is taken outside a write must be checked with [`is_free`] inside it.
    pub async fn next(&self, connection: &mut Connection) -> Result<ReviewId> {
        if connection.is_postgres() {
            return connection.scalar(sql("SELECT nextval('review_ids')")).await;
        }
        self.0.fetch_max(connection.scalar(sql(LAST_REVIEW_ID)).await?, Ordering::Relaxed);
        Ok(ReviewId(self.0.fetch_add(1, Ordering::Relaxed) + 1))
    }
}

/// On SQLite, another process may have used it meanwhile.
pub async fn is_free(transaction: &mut Connection, id: ReviewId) -> Result<bool> {
    let uses = sql("
        SELECT (SELECT COUNT(*) FROM chains WHERE review_id = ?)
             + (SELECT COUNT(*) FROM tombstones WHERE review_id = ?)");
    Ok(transaction.scalar::<i64>(uses.bind(&id).bind(&id)).await? == 0)
}
