//! Reads the audit log.

use uuid::Uuid;

use super::event_rows::{parse, take_hashed};
use super::load::StoredReview;
use super::projects::{ProjectScope, ResolvedScope};
use crate::audit::{self, Body, ChainId, Event};
use crate::error::Result;
use crate::model::{EventId, EventType, Note, Review, Time};
use crate::store::db::{Connection, RowReader, Sql, Storable, Value, sql};
use crate::store::{Store, run_blocking};

#[derive(Debug, Default)]
pub struct EventFilter {
    pub project: ProjectScope,
    pub review: Option<String>,
    pub finding: Option<Uuid>,
    /// Empty for every type.
    pub types: Vec<EventType>,
    pub with_token_events: bool,
}

pub struct EventPage {
    pub events: Vec<Event>,
    pub has_more: bool,
    /// Every matching event up to this id has been given.
    pub resume_after: EventId,
}

impl Store {
    /// A page of events, oldest first.
    pub async fn events(
        &self,
        filter: &EventFilter,
        after: EventId,
        limit: usize,
    ) -> Result<EventPage> {
        let mut snapshot = self.database.snapshot().await?;
        let last: EventId = snapshot.scalar(sql("SELECT last_event FROM event_counter")).await?;
        let scope = filter.project.resolve(&mut snapshot).await?;
        // One row more than the page holds shows whether there is another page.
        let mut select = select_events(filter, scope, after);
        // SQL cannot look into a deflated text, so all of a finding's review is read.
        let finding = filter.finding.map(|uuid| uuid.to_string());
        if finding.is_none() {
            select = select.push(" LIMIT ?").bind(&(limit + 1));
        }
        let mut events = Vec::new();
        let add = |row: &mut RowReader| {
            if events.len() <= limit {
                events.extend(read_event(row, finding.as_deref())?);
            }
            Ok(())
        };
        snapshot.each(select.plan_each_time(), add).await?;
        let has_more = events.len() > limit;
        events.truncate(limit);
        let resume_after = match events.last() {
            Some(event) if has_more => event.body.id,
            _ => last.max(after),
        };
        Ok(EventPage { events, has_more, resume_after })
    }

    /// The review as it was recorded at a time, by the server's clock.
    pub async fn review_as_of(&self, stored: &StoredReview, time: Time) -> Result<Review> {
        let mut connection = self.database.read().await?;
        let events = of_review(&mut connection, stored.chain.id, &stored.review).await?;
        drop(connection);
        run_blocking(stored.review.is_large(), || {
            audit::review_as_of(&stored.review, &events, time)
        })
    }
}

/// A review has one event for each version, so this leaves out writes since it was loaded.
pub(super) async fn of_review(
    connection: &mut Connection,
    chain: ChainId,
    review: &Review,
) -> Result<Vec<(Body, Note)>> {
    let select = sql("
        SELECT body, deflated_rest, note FROM events
        WHERE review_id = ? AND project_id = ? ORDER BY id LIMIT ?")
    .bind(&chain.review)
    .bind(&chain.project)
    .bind(&review.header.version);
    connection.all(select, |row| Ok((parse(&take_hashed(row)?)?, row.take()?))).await
}

fn select_events(filter: &EventFilter, scope: ResolvedScope, after: EventId) -> Sql {
    let mut select = sql("
        SELECT p.name, r.name, e.prev_hash, e.hash, e.note, e.body, e.deflated_rest FROM events e
        LEFT JOIN projects p ON p.id = e.project_id
        LEFT JOIN reviews r ON r.id = e.review_id
        WHERE e.id > ?")
    .bind(&after)
    .append(scope.condition("e.project_id"));
    if let Some(finding) = filter.finding {
        select = select
            .push(" AND e.review_id = (SELECT review_id FROM findings WHERE uuid = ?)")
            .bind(&finding);
    }
    if let Some(review) = &filter.review {
        select = match scope {
            ResolvedScope::One(project) => select
                .push(
                    " AND e.review_id = (SELECT id FROM reviews WHERE project_id = ? AND name = ?)",
                )
                .bind(&project),
            _ => select.push(" AND e.review_id IN (SELECT id FROM reviews WHERE name = ?)"),
        };
        select = select.bind(review);
    }
    // The type is in the hashed text, of which only the numbers before it vary in length.
    for (index, event_type) in filter.types.iter().enumerate() {
        select = select
            .push(if index == 0 { " AND (" } else { " OR " })
            .push("substr(e.body, 1, 160) LIKE ?")
            .bind(&format!("%\"type\":\"{event_type}\"%"));
    }
    if !filter.types.is_empty() {
        select = select.push(")");
    }
    if !filter.with_token_events {
        select = select.push(" AND e.project_id <> 0");
    }
    select.push(" ORDER BY e.id")
}

/// `None` for an event that does not name the `finding`, if one is given.
fn read_event(row: &mut RowReader, finding: Option<&str>) -> Result<Option<Event>> {
    let project = row.take()?;
    let review = row.take()?;
    let prev_hash = row.take()?;
    let hash = row.take()?;
    let note: String = row.take()?;
    let hashed = take_hashed(row)?;
    if finding.is_some_and(|uuid| !hashed.contains(uuid) && !note.contains(uuid)) {
        return Ok(None);
    }
    let note = Note::from_value(Value::Text(Some(note)))?;
    let body = parse(&hashed)?;
    Ok(Some(Event { project, review, prev_hash, hash, hashed, body, note }))
}
