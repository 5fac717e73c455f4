//! Tells what has changed since a server last looked, whichever server has changed it.

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::model::{EventId, ReviewId};
use crate::store::db::{Connection, RowReader, sql};
use crate::store::record::projects::{ProjectScope, ResolvedScope};

/// After so many events, it is quicker to start afresh than to read them.
const MAX_EVENTS_READ: usize = 20_000;

/// Where a database stood, in one snapshot.
#[derive(Clone, Copy)]
pub struct Watermark {
    pub scope: ResolvedScope,
    last_event: EventId,
    rebuilds: i64,
    last_tombstone: i64,
}

pub enum Changed {
    Anything,
    Reviews(FxHashSet<ReviewId>),
}

impl Watermark {
    pub async fn read(snapshot: &mut Connection, scope: &ProjectScope) -> Result<Self> {
        let scope = scope.resolve(snapshot).await?;
        let select = sql(
            "SELECT last_event, rebuilds, (SELECT COALESCE(MAX(id), -1) FROM tombstones) FROM event_counter",
        );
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
        let select =
            sql("SELECT review_id, COUNT(*) FROM (SELECT review_id FROM events WHERE id > ?")
                .bind(&then.last_event)
                .append(self.scope.condition("project_id"))
                .push(&format!(
                    " AND project_id <> 0 LIMIT {MAX_EVENTS_READ}) AS later GROUP BY review_id"
                ));
        let read = |row: &mut RowReader| Ok((row.take()?, row.take()?));
        let counts: Vec<(ReviewId, usize)> = snapshot.all(select.plan_each_time(), read).await?;
        let events: usize = counts.iter().map(|(_, events)| events).sum();
        let mut reviews: FxHashSet<_> = counts.into_iter().map(|(review, _)| review).collect();
        // A deletion takes its review's events with it.
        if then.last_tombstone != self.last_tombstone {
            let select =
                sql("SELECT review_id FROM tombstones WHERE id > ?").bind(&then.last_tombstone);
            let select = select.append(self.scope.condition("project_id"));
            reviews.extend(snapshot.all(select, RowReader::take::<ReviewId>).await?);
        }
        // An event of a project itself may have renamed it.
        if events == MAX_EVENTS_READ || reviews.contains(&ReviewId::NONE) {
            return Ok(Changed::Anything);
        }
        Ok(Changed::Reviews(reviews))
    }

    /// Whether the log tells all that has happened since then. A database that was restored from a
    /// backup has gone back.
    fn follows(&self, then: &Self) -> bool {
        self.scope == then.scope
            && self.rebuilds == then.rebuilds
            && self.last_event >= then.last_event
    }
}
