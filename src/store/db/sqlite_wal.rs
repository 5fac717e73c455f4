//! Moves SQLite's write-ahead log into the database file, which SQLite calls a checkpoint.
//!
//! Left to itself, SQLite does this within a commit, which on a large database then takes a tenth
//! of a second. While writes wait for each other, that would hold up all of them, so it is done
//! beside the commits. A lone client is better off with the one slow commit, as commits that share
//! the disk with a checkpoint are slow too.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::sqlite::SqlitePools;
use super::{Connection, Database, RowReader, sql};
use crate::error::Result;

const PAGES_TO_CHECKPOINT_IN_BACKGROUND: i64 = 10_000;
pub(super) const PAGES_TO_CHECKPOINT_IN_COMMIT: i64 = 16_000;
/// SQLite flushes the file only after a pass during which nothing was committed. Each pass is
/// shorter than the last, which makes that likelier.
const PASSES: usize = 4;
const PAUSE: Duration = Duration::from_millis(50);
const TRUNCATE_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Progress {
    was_blocked: bool,
    pages_in_log: i64,
    pages_moved: i64,
}

/// Looks at the log each time that `is_busy` says that writes are waiting for each other.
pub async fn checkpoint_while_busy(database: Database, is_busy: Arc<Notify>) {
    let Database::Sqlite(pools) = database else { return };
    loop {
        is_busy.notified().await;
        // What is not moved stays safe in the log, and the next commit reports a failing disk.
        let _ = checkpoint_if_long(&pools).await;
        tokio::time::sleep(PAUSE).await;
    }
}

async fn checkpoint_if_long(pools: &SqlitePools) -> Result<()> {
    let mut background = Connection::Sqlite(pools.background.acquire().await?);
    let Progress { pages_in_log, pages_moved, .. } = checkpoint(&mut background, "NOOP").await?;
    if pages_in_log < PAGES_TO_CHECKPOINT_IN_BACKGROUND || pages_moved == pages_in_log {
        return Ok(());
    }
    for _ in 0..PASSES {
        checkpoint(&mut background, "PASSIVE").await?;
    }
    // The log starts afresh only when all of it is moved, so the last pages go between two commits.
    let mut writer = Connection::Sqlite(pools.writer.acquire().await?);
    checkpoint(&mut writer, "PASSIVE").await?;
    Ok(())
}

/// Moves all of the log, and cuts it to nothing. Gives false where a long read prevents that.
pub async fn truncate(connection: &mut Connection) -> Result<bool> {
    // SQLite waits for readers here, but not for another connection's checkpoint.
    let deadline = Instant::now() + TRUNCATE_DEADLINE;
    while checkpoint(connection, "TRUNCATE").await?.was_blocked {
        if Instant::now() > deadline {
            return Ok(false);
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(true)
}

async fn checkpoint(connection: &mut Connection, mode: &str) -> Result<Progress> {
    let read = |row: &mut RowReader| {
        Ok(Progress {
            was_blocked: row.take()?,
            pages_in_log: row.take()?,
            pages_moved: row.take()?,
        })
    };
    let progress = connection.optional(sql(format!("PRAGMA wal_checkpoint({mode})")), read).await?;
    Ok(progress.unwrap_or_default())
}
