//! Makes all derived data again from the record, in short transactions, so that a server can go on.
//!
//! Each review's rows are replaced under its lock, in one commit. So readers never miss a review,
//! and a rebuild that is cut short leaves nothing worse than it found. The exception is a damaged
//! search index, which is emptied first. Rows of `precedents` are only added, so a migration that
//! changes its keys must empty it.

use std::time::{Duration, Instant};

use super::{DerivedUpdates, delete_by_id, search};
use crate::audit::ChainId;
use crate::error::Result;
use crate::model::{ReviewId, ReviewKey};
use crate::store::Store;
use crate::store::db::{Connection, Pacer, RowReader, sql};
use crate::store::record::load;
use crate::store::record::tables::IDS_PER_REVIEW;
use crate::store::record::transaction::Transaction;

const REVIEWS_IN_BATCH: usize = 10;
const REPORT_EVERY: Duration = Duration::from_secs(2);

impl Store {
    /// Gives the number of reviews. `progress` gets the number that are done, and that of all.
    pub async fn rebuild(&self, mut progress: impl FnMut(usize, usize) + Send) -> Result<usize> {
        search::clear_if_damaged(&self.database).await?;
        let count = sql("SELECT COUNT(*) FROM reviews");
        let total: usize = self.database.read().await?.scalar(count).await?;
        let mut pacer = Pacer::new(&self.database);
        let mut done = 0;
        let mut last = ReviewId::NONE;
        loop {
            let batch = next_batch(&mut self.database.read().await?, "reviews", last).await?;
            let Some((chain, _)) = batch.last() else { break };
            last = chain.review;
            self.rebuild_batch(&batch).await?;
            pacer.rest().await;
            done += batch.len();
            progress(done, total.max(done));
        }

        let mut transaction = self.database.begin_write().await?;
        delete_orphans(&mut transaction).await?;
        transaction.run(sql("UPDATE event_counter SET rebuilds = rebuilds + 1")).await?;
        transaction.commit().await?;
        Ok(done)
    }

    /// Rebuilds the reviews that a migration has listed, as it cannot do that itself. Each leaves
    /// the list with its commit, so an upgrade that is cut short goes on where it was.
    pub async fn finish_upgrade(
        &self,
        mut progress: impl FnMut(usize, usize) + Send,
    ) -> Result<()> {
        let count = sql("SELECT COUNT(*) FROM outdated_reviews");
        let total: usize = self.database.read().await?.scalar(count).await?;
        let mut pacer = Pacer::new(&self.database);
        let mut done = 0;
        let mut next_report = Instant::now();
        loop {
            let mut connection = self.database.read().await?;
            let batch = next_batch(&mut connection, "outdated_reviews", ReviewId::NONE).await?;
            drop(connection);
            if batch.is_empty() {
                return Ok(());
            }
            if Instant::now() >= next_report {
                progress(done, total.max(done));
                next_report = Instant::now() + REPORT_EVERY;
            }
            self.rebuild_batch(&batch).await?;
            done += batch.len();
            pacer.rest().await;
        }
    }

    async fn rebuild_batch(&self, batch: &[(ChainId, ReviewKey)]) -> Result<()> {
        let mut transaction = Transaction::begin(&self.database).await?;
        let keys: Vec<_> = batch.iter().map(|(_, key)| key).collect();
        transaction.lock_reviews(&keys).await?;
        transaction.connection.allow_long_pauses().await?;
        let located = load::locate(&mut transaction.connection, &keys).await?;
        // One may have been deleted since it was listed.
        for (key, located) in located {
            if let Some(chain) = located.chain {
                rebuild_review(&mut transaction.connection, chain.id, &key).await?;
            }
        }
        transaction.connection.commit().await
    }
}

/// `table` holds the ids of the reviews.
async fn next_batch(
    connection: &mut Connection,
    table: &str,
    after: ReviewId,
) -> Result<Vec<(ChainId, ReviewKey)>> {
    let select = sql(format!(
        "SELECT p.id, r.id, p.name, r.name FROM {table} t
         JOIN reviews r ON r.id = t.id JOIN projects p ON p.id = r.project_id
         WHERE t.id > ? ORDER BY t.id LIMIT ?"
    ));
    let read = |row: &mut RowReader| {
        let chain = ChainId { project: row.take()?, review: row.take()? };
        Ok((chain, ReviewKey { project: row.take()?, review: row.take()? }))
    };
    connection.all(select.bind(&after).bind(&REVIEWS_IN_BATCH), read).await
}

async fn rebuild_review(
    transaction: &mut Connection,
    chain: ChainId,
    key: &ReviewKey,
) -> Result<()> {
    let review = load::review(transaction, &key.project, chain).await?;
    delete_by_id(transaction, chain).await?;
    let statements = DerivedUpdates::of_review(chain, &review).statements(transaction);
    transaction.run_together(statements).await
}

/// Deletes the derived rows of findings and reviews that do not exist.
async fn delete_orphans(transaction: &mut Connection) -> Result<()> {
    let deletes = [
        "DELETE FROM memories WHERE NOT EXISTS (SELECT 1 FROM findings f WHERE f.id = memories.id)",
        "DELETE FROM precedents
             WHERE NOT EXISTS (SELECT 1 FROM findings f WHERE f.id = finding_id)",
        "DELETE FROM merges WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.id = merges.id)",
        "DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.id = review_id)",
    ];
    for delete in deletes {
        transaction.run(sql(delete)).await?;
    }
    for table in ["recalls", "renames"] {
        let review = format!("SELECT 1 FROM reviews r WHERE r.id = {table}.id / {IDS_PER_REVIEW}");
        transaction.run(sql(format!("DELETE FROM {table} WHERE NOT EXISTS ({review})"))).await?;
    }
    search::delete_orphans(transaction).await
}
