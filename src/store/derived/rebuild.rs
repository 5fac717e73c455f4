//! Makes all derived data again from the record, in short transactions, so that a server can go on.
//!
//! Each review's rows are replaced under its lock, in one commit. So readers never miss a review,
//! and a rebuild that is cut short leaves nothing worse than it found.

use std::time::{Duration, Instant};

use super::{DerivedUpdates, digests, search};
use crate::audit::ChainId;
use crate::error::Result;
use crate::model::{ReviewId, ReviewKey};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, sql};
use crate::store::record::load;
use crate::store::record::transaction::Transaction;

const REVIEWS_IN_BATCH: usize = 10;

/// SQLite has no queue for its write lock: another process tries again every 100 ms. So after
/// holding the lock for a while, a rebuild lets go of it for longer than that.
const MAX_TURN: Duration = Duration::from_millis(250);
const PAUSE: Duration = Duration::from_millis(120);

struct Pacer {
    turn_started: Instant,
}

impl Pacer {
    async fn commit(&mut self, transaction: Connection) -> Result<()> {
        let shares_one_lock = !transaction.is_postgres();
        transaction.commit().await?;
        if shares_one_lock && self.turn_started.elapsed() > MAX_TURN {
            tokio::time::sleep(PAUSE).await;
            self.turn_started = Instant::now();
        }
        Ok(())
    }
}

impl Store {
    /// Gives the number of reviews. `progress` gets the number that are done, and that of all.
    pub async fn rebuild(&self, mut progress: impl FnMut(usize, usize) + Send) -> Result<usize> {
        let count = sql("SELECT COUNT(*) FROM reviews");
        let total: usize = self.database.read().await?.scalar(count).await?;
        let mut pacer = Pacer { turn_started: Instant::now() };
        let mut done = 0;
        let mut last = ReviewId::NONE;
        loop {
            let batch = reviews_after(&mut self.database.read().await?, last).await?;
            let Some((chain, _)) = batch.last() else { break };
            last = chain.review;
            let mut transaction = Transaction::begin(&self.database).await?;
            let keys: Vec<_> = batch.iter().map(|(_, key)| key).collect();
            transaction.lock_reviews(&keys).await?;
            for (chain, key) in &batch {
                rebuild_review(&mut transaction.connection, *chain, key).await?;
            }
            pacer.commit(transaction.connection).await?;
            done += batch.len();
            progress(done, total.max(done));
        }

        let mut transaction = self.database.begin_write().await?;
        delete_orphans(&mut transaction).await?;
        search::clear_index(&mut transaction).await?;
        while search::index_next_batch(&mut transaction).await? {
            pacer.commit(transaction).await?;
            transaction = self.database.begin_write().await?;
        }
        transaction.commit().await?;
        Ok(done)
    }
}

async fn reviews_after(
    connection: &mut Connection,
    after: ReviewId,
) -> Result<Vec<(ChainId, ReviewKey)>> {
    let select = sql("
        SELECT p.id, r.id, p.name, r.name FROM reviews r JOIN projects p ON p.id = r.project_id
        WHERE r.id > ? ORDER BY r.id LIMIT ?");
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
    // Search entries are replaced and not deleted, so that each gets a number that SQLite's index
    // has never seen.
    let ids = digests::TABLE.ids(chain);
    for table in ["digests", "memories", "recalls", "renames"] {
        let delete = sql(format!("DELETE FROM {table} WHERE id BETWEEN ? AND ?"));
        transaction.run(delete.bind(ids.start()).bind(ids.end())).await?;
    }
    let statements = DerivedUpdates::of_review(chain, &review).statements(transaction);
    transaction.run_together(statements).await
}

/// Deletes the derived rows of findings and reviews that do not exist.
async fn delete_orphans(transaction: &mut Connection) -> Result<()> {
    let deletes = [
        "DELETE FROM search WHERE NOT EXISTS (SELECT 1 FROM findings f WHERE f.id = search.id)",
        "DELETE FROM memories WHERE NOT EXISTS (SELECT 1 FROM findings f WHERE f.id = memories.id)",
        "DELETE FROM precedents
             WHERE NOT EXISTS (SELECT 1 FROM findings f WHERE f.id = finding_id)",
        "DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.id = review_id)",
    ];
    for delete in deletes {
        transaction.run(sql(delete)).await?;
    }
    Ok(())
}
