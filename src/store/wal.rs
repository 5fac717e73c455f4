//! Folds SQLite's write-ahead log into the database file.
//!
//! Left to itself, SQLite does this within a commit, which on a large database then takes a tenth of a second. While
//! writes wait for each other, that would hold up all of them, so it is done beside the commits. A lone client is better
//! off with the one slow commit, as those that share the disk with a fold are slow too.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::SqlitePool;
use tokio::sync::Notify;

use super::connection::Connection;
use super::sql::sql;
use crate::error::Result;

const PAGES_TO_FOLD_AT: i64 = 10_000;
pub const PAGES_TO_FOLD_IN_COMMIT_AT: i64 = 16_000;
/// SQLite flushes the file only after a pass during which nothing was committed, and each pass is shorter than the last.
const PASSES: usize = 4;
const PAUSE: Duration = Duration::from_millis(50);

pub async fn keep_folding(writer: SqlitePool, background: SqlitePool, is_busy: Arc<Notify>) {
    loop {
        is_busy.notified().await;
        // What is not folded stays safe in the log, and a commit reports a failing disk.
        drop(fold(&writer, &background).await);
        tokio::time::sleep(PAUSE).await;
    }
}

async fn fold(writer: &SqlitePool, background: &SqlitePool) -> Result<()> {
    let mut beside = Connection::Sqlite(background.acquire().await?);
    let (_, pages, folded) = checkpoint(&mut beside, "NOOP").await?;
    if pages < PAGES_TO_FOLD_AT || folded == pages {
        return Ok(());
    }
    for _ in 0..PASSES {
        checkpoint(&mut beside, "PASSIVE").await?;
    }
    // The log starts afresh only when all of it is folded, so the last few pages are done between two commits.
    checkpoint(&mut Connection::Sqlite(writer.acquire().await?), "PASSIVE").await.map(drop)
}

/// Folds all of the log, and cuts it to nothing. False where a long read prevents that.
pub async fn empty(connection: &mut Connection) -> Result<bool> {
    // SQLite waits for readers here, but not for another connection that is folding.
    let deadline = Instant::now() + Duration::from_secs(5);
    while checkpoint(connection, "TRUNCATE").await?.0 {
        if Instant::now() > deadline {
            return Ok(false);
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(true)
}

/// Whether it was held up, the pages in the log, and how many of them are in the file.
async fn checkpoint(connection: &mut Connection, mode: &str) -> Result<(bool, i64, i64)> {
    let pragma = sql(format!("PRAGMA wal_checkpoint({mode})"));
    Ok(connection
        .optional(pragma, |row| Ok((row.take()?, row.take()?, row.take()?)))
        .await?
        .unwrap_or_default())
}
