//! Tells what has changed since a server last looked, whichever server has changed it.

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::model::{EventId, ReviewId};
use crate::store::db::{Connection, RowReader, sql};
use crate::store::record::projects::{ProjectScope, ResolvedScope};

/// After more events than this, it is quicker to start afresh than to read them.
const MAX_EVENTS_READ: i64 = 20_000;

/// Where a database stood, in one snapshot.
#[derive(Clone, Copy)]
pub struct Watermark {
    pub scope: ResolvedScope,
    last_event: EventId,
    rebuilds: i64,
    /// A deletion takes its review's events with it.
    last_tombstone: Option<i64>,
}

pub enum Changed {
    Anything,
    Reviews(FxHashSet<ReviewId>),
}

impl Watermark {
    pub async fn read(snapshot: &mut Connection, scope: &ProjectScope) -> Result<Self> {
        let scope = scope.resolve(snapshot).await?;
        let select =
            sql("SELECT last_event, rebuilds, (SELECT MAX(id) FROM tombstones) FROM event_counter");
        let read = |row: &mut RowReader| {
            Ok(Self {
                scope,
                last_event: row.take()?,
                rebuilds: row.take()?,
                last_tombstone: row.take()?,
            })
        };
        let watermark = snapshot.optional(select, read).await?;
        watermark.ok_or_else(|| Error::internal("the event counter is missing"))
    }

    pub async fn changes_since(
        &self,
        snapshot: &mut Connection,
        then: Option<Self>,
    ) -> Result<Changed> {
        let Some(then) = then.filter(|then| self.follows(then)) else {
            return Ok(Changed::Anything);
        };
        if then.last_event == self.last_event {
            return Ok(Changed::Reviews(FxHashSet::default()));
        }
        // Adding 0 keeps the planner from reading a whole index, for the sake of its order.
        let select =
            sql("SELECT DISTINCT review_id + 0 FROM events WHERE id > ? AND project_id <> 0")
                .bind(&then.last_event)
                .append(self.scope.condition("project_id"));
        let reviews = snapshot.all(select.plan_each_time(), RowReader::take).await?;
        // An event of a project itself may have renamed it.
        if reviews.contains(&ReviewId::NONE) {
            return Ok(Changed::Anything);
        }
        Ok(Changed::Reviews(reviews.into_iter().collect()))
    }

    /// Whether a few events are all that has happened since then.
    fn follows(&self, then: &Self) -> bool {
        self.scope == then.scope
            && self.rebuilds == then.rebuilds
            && self.last_tombstone == then.last_tombstone
            && (0..=MAX_EVENTS_READ).contains(&(self.last_event.0 - then.last_event.0))
    }
}
