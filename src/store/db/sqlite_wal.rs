//! Moves SQLite's write-ahead log into the database file, which SQLite calls a checkpoint.

use std::time::{Duration, Instant};

use super::{Connection, sql};
use crate::error::Result;

/// A commit does this once the log is so long. Writes touch many of the same pages, and each is
/// moved once.
pub(super) const PAGES_IN_LOG: i64 = 16_000;
const PAUSE: Duration = Duration::from_millis(50);
const TRUNCATE_DEADLINE: Duration = Duration::from_secs(5);

/// Moves all of the log, and cuts it to nothing. Gives false where a long read prevents that.
pub async fn truncate(connection: &mut Connection) -> Result<bool> {
    // SQLite waits for readers here, but not for another connection's checkpoint.
    let deadline = Instant::now() + TRUNCATE_DEADLINE;
    loop {
        let was_blocked: bool = connection.scalar(sql("PRAGMA wal_checkpoint(TRUNCATE)")).await?;
        if !was_blocked {
            return Ok(true);
        }
        if Instant::now() > deadline {
            return Ok(false);
        }
        tokio::time::sleep(PAUSE).await;
    }
}
