//! All SQL, in four folders:
//!
//! - `db` talks to SQLite and PostgreSQL, and knows nothing of reviews.
//! - `record` holds what agents and people said, and what was decided from it. It is sealed, and
//!   changes only through one kind of transaction.
//! - `derived` holds what can be made again from the record: statistics, search and memory.
//! - `webhooks` holds the receivers of messages, and the messages that wait.
//!
//! The store knows no callers and no roles. It is told which projects a query may see.

mod db;
mod derived;
mod record;
mod webhooks;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc};

pub use self::db::OpenMode;
use self::db::{Database, sql};
pub use self::derived::statistics::Window;
use self::derived::statistics_cache::StatisticsCache;
pub use self::record::delete::{Deletion, EndedReview};
pub use self::record::documents::DocumentReader;
pub use self::record::events::{EventFilter, EventPage};
pub use self::record::finding_list::{Extent, FindingCursor, FindingFilter, FindingSort};
pub use self::record::load::StoredReview;
pub use self::record::projects::{ProjectScope, no_project};
pub use self::record::queue::Written;
pub use self::record::redact::Redacted;
pub use self::record::review_list::{ListedReview, ProjectActivity, ReviewFilter, ReviewSearch};
pub use self::record::tokens::NewToken;
use self::record::{cache::Cache, queue::Job, review_ids::ReviewIds, turns::Turns};
pub use self::webhooks::TurnOutcome;
use crate::error::{Error, Result};
use crate::model::{Limits, Time, time};

/// A handle on one database. Clones share its connections, its caches and its queue of writes.
#[derive(Clone)]
pub struct Store {
    database: Database,
    cache: Arc<Cache>,
    statistics_cache: Arc<StatisticsCache>,
    turns: Arc<Turns>,
    review_ids: Arc<ReviewIds>,
    /// Large reviews are loaded one at a time.
    large_loads: Arc<Mutex<()>>,
    jobs: mpsc::Sender<Job>,
    fixed_time: Option<Time>,
    pub limits: Limits,
}

impl Store {
    pub async fn open(url: &str, mode: OpenMode, limits: Limits) -> anyhow::Result<Self> {
        let database = Database::open(url, mode).await?;
        let cache = Arc::default();
        let review_ids = Arc::default();
        let jobs = record::writer::start(&database, &cache, &review_ids, limits)?;
        Ok(Self {
            database,
            cache,
            statistics_cache: Arc::default(),
            turns: Arc::default(),
            review_ids,
            large_loads: Arc::default(),
            jobs,
            fixed_time: None,
            limits,
        })
    }

    /// A handle whose commands take this to be the time, for made-up histories. Events still
    /// carry the server's own clock.
    pub fn at_time(&self, time: Time) -> Self {
        Self { fixed_time: Some(time), ..self.clone() }
    }

    pub fn now(&self) -> Time {
        self.fixed_time.unwrap_or_else(now)
    }

    pub async fn ping(&self) -> Result<()> {
        let mut connection = self.database.read_promptly().await?;
        connection.scalar::<i64>(sql("SELECT last_event FROM event_counter")).await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.database.close().await;
    }
}

/// The server's clock.
pub fn now() -> Time {
    time::storable(chrono::Utc::now())
}

/// Gives up on a database that has not answered by the deadline.
pub async fn within<T>(deadline: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    match tokio::time::timeout(deadline, work).await {
        Ok(answer) => answer,
        Err(_) => Err(Error::Unavailable("the database does not answer".into())),
    }
}

/// To parse or compress more bytes than this takes long enough to hold up other requests.
pub const HEAVY_TEXT_BYTES: usize = 64 << 10;

/// Runs work that may hold the processor for long, without holding up other requests. Leaving the
/// runtime has a cost of its own, so light work stays in it.
pub fn run_blocking<T>(is_heavy: bool, work: impl FnOnce() -> T) -> T {
    if is_heavy { tokio::task::block_in_place(work) } else { work() }
}
