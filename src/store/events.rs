//! Reading the audit log.

use uuid::Uuid;

use super::row::Row;
use super::sql::sql;
use super::{Loaded, Store, crunch, projects};
use crate::audit::{Body, Note};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{Caller, Time};

#[derive(Debug, Default)]
pub struct EventFilter {
    pub project: Option<String>,
    pub review: Option<String>,
    pub finding: Option<Uuid>,
}

pub struct StoredEvent {
    pub project: Option<String>,
    pub review: Option<String>,
    pub prev_hash: String,
    pub hash: String,
    pub note: Note,
    /// The text that is hashed, and what it says.
    pub hashed: String,
    pub body: Body,
}

pub struct EventPage {
    pub events: Vec<StoredEvent>,
    pub has_more: bool,
    /// Every matching event up to this id has been given.
    pub resume_after: i64,
}

impl Store {
    /// Oldest first.
    pub async fn events(
        &self,
        caller: &Caller,
        filter: &EventFilter,
        after: i64,
        limit: usize,
    ) -> Result<EventPage> {
        let mut snapshot = self.database.snapshot().await?;
        let last: i64 = snapshot.scalar(sql("SELECT last_event FROM event_counter")).await?;
        let mut page =
            EventPage { events: Vec::new(), has_more: false, resume_after: last.max(after) };
        let Some(project) =
            projects::scope(&mut snapshot, caller, filter.project.as_deref()).await?
        else {
            return Ok(page);
        };
        let mut select = sql("SELECT p.name, r.name, e.prev_hash, e.hash, e.note, e.body FROM events e
             LEFT JOIN projects p ON p.id = e.project_id LEFT JOIN reviews r ON r.id = e.review_id WHERE e.id > ?")
        .bind(&after)
        .and("e.project_id = ?", project.as_ref())
        .and("e.review_id = (SELECT review_id FROM findings WHERE uuid = ?)", filter.finding.as_ref())
        .and("(e.body || e.note) LIKE ?", filter.finding.map(|id| format!("%{id}%")).as_ref());
        select = match (&filter.review, project) {
            (Some(name), Some(project)) => select
                .push(
                    " AND e.review_id = (SELECT id FROM reviews WHERE project_id = ? AND name = ?)",
                )
                .bind(&project)
                .bind(name),
            (name, _) => {
                select.and("e.review_id IN (SELECT id FROM reviews WHERE name = ?)", name.as_ref())
            }
        };
        // Who holds which token is for admins.
        if caller.role != crate::model::Role::Admin {
            select = select.push(" AND e.project_id <> 0");
        }
        let read = |row: &mut Row| {
            let (project, review, prev_hash, hash, note) =
                (row.take()?, row.take()?, row.take()?, row.take()?, row.take()?);
            let hashed: String = row.take()?;
            let body = serde_json::from_str(&hashed).map_err(crate::error::Error::internal)?;
            Ok(StoredEvent { project, review, prev_hash, hash, note, hashed, body })
        };
        page.events = snapshot
            .all(select.push(" ORDER BY e.id LIMIT ?").bind(&(limit + 1)).plan_each_time(), read)
            .await?;
        if page.events.len() > limit {
            page.events.truncate(limit);
            (page.has_more, page.resume_after) = (true, page.events[limit - 1].body.id);
        }
        Ok(page)
    }

    /// The review as it was recorded at a time, by the server's clock.
    pub async fn as_of(&self, review: &Loaded, time: Time) -> Result<Ledger> {
        let select = sql(
            "SELECT body, note FROM events WHERE review_id = ? AND project_id = ? ORDER BY id LIMIT ?",
        );
        // One event for each version, so a write since the review was loaded is left out.
        let select = select
            .bind(&review.owner.review)
            .bind(&review.owner.project)
            .bind(&review.ledger.review().version);
        let events: Vec<(Body, Note)> =
            self.database.read().await?.all(select, |row| Ok((row.take()?, row.take()?))).await?;
        let until_then =
            &events[..events.iter().take_while(|(body, _)| body.received_at <= time).count()];
        crunch(review.ledger.is_large(), || review.ledger.as_of(time, until_then))
    }
}
