//! Paces a long series of transactions, so that a server on the same database can go on writing.

use std::time::{Duration, Instant};

/// SQLite has no queue for its write lock: another process tries again every 100 ms. So after
/// holding the lock for a while, long work lets go of it for longer than that.
const MAX_TURN: Duration = Duration::from_millis(250);
const PAUSE: Duration = Duration::from_millis(120);

pub struct Pacer {
    shares_one_lock: bool,
    turn_started: Instant,
}

impl Pacer {
    pub fn new(database: &super::Database) -> Self {
        let shares_one_lock = matches!(database, super::Database::Sqlite(_));
        Self { shares_one_lock, turn_started: Instant::now() }
    }

    /// Call this between two transactions.
    pub async fn rest(&mut self) {
        if self.shares_one_lock && self.turn_started.elapsed() > MAX_TURN {
            tokio::time::sleep(PAUSE).await;
            self.turn_started = Instant::now();
        }
    }
}
