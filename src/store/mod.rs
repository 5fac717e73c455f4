//! All SQL. Each query is written once; only locks, text search and migrations have two versions.

mod cache;
mod column;
mod connection;
mod database;
mod events;
mod findings;
mod ledgers;
mod projects;
mod queue;
mod redact;
mod row;
mod rows;
mod search;
mod sql;
mod staged;
mod statistics;
mod tables;
mod tokens;
mod transfer;
mod verify;
mod wal;
mod write;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use self::database::Database;
pub use self::database::Missing;
pub use self::events::{EventFilter, StoredEvent};
pub use self::findings::{FindingCursor, FindingFilter, FindingSort, ListedFinding};
pub use self::ledgers::Loaded;
pub use self::projects::{ListedReview, no_project};
pub use self::queue::crunch;
pub use self::statistics::Window;
pub use self::tokens::NewToken;
pub use self::verify::{Checkpoint, Verification};
use crate::error::{Error, Result};
use crate::model::{Limits, Time, time};

#[derive(Clone)]
pub struct Store {
    database: Database,
    cache: Arc<cache::Cache>,
    jobs: tokio::sync::mpsc::Sender<queue::Job>,
    pub limits: Limits,
}

/// The server's clock.
pub fn now() -> Time {
    time::storable(chrono::Utc::now())
}

/// Gives up on a database that has not answered by the deadline.
pub async fn within<T>(deadline: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let answer = tokio::time::timeout(deadline, work).await;
    answer.unwrap_or_else(|_| Err(Error::Unavailable("the database does not answer".into())))
}

impl Store {
    pub async fn open(url: &str, missing: Missing, limits: Limits) -> anyhow::Result<Self> {
        let (database, cache) = (Database::open(url, missing).await?, Arc::default());
        Ok(Self { jobs: writer::start(&database, &cache, limits)?, database, cache, limits })
    }

    pub async fn ping(&self) -> Result<()> {
        self.database
            .read()
            .await?
            .scalar::<i64>(sql::sql("SELECT last_event FROM event_counter"))
            .await
            .map(drop)
    }

    pub async fn close(&self) {
        self.database.close().await;
    }
}
