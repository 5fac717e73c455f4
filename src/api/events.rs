//! The audit log.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::App;
use super::cursor::{self, Paging};
use super::extract::{Query, name_in};
use crate::error::Result;
use crate::model::{Caller, names};
use crate::store::{EventFilter, StoredEvent};
use crate::view::EventView;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventQuery {
    /// Its own events, and those of its reviews.
    pub project: Option<String>,
    pub review: Option<String>,
    pub finding: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct EventPage {
    pub items: Vec<EventView>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
    /// Always set. A poller that passes it as `cursor` never misses or repeats an event.
    pub resume_cursor: String,
}

/// Read the audit log
#[utoipa::path(get, path = "/events", tag = "audit", security(("token" = ["read"])), params(EventQuery, Paging),
    responses((status = 200, description = "Oldest first", body = EventPage)))]
pub async fn list_events(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<EventQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<EventPage>> {
    let filter = EventFilter {
        project: name_in(query.project.as_deref(), names::project, &app)?,
        review: name_in(query.review.as_deref(), names::review, &app)?,
        finding: query.finding,
    };
    let page =
        app.store.events(&caller, &filter, paging.after()?.unwrap_or(0), paging.limit()?).await?;
    let view = |StoredEvent { project, review, prev_hash, hash, note, hashed, body }| {
        EventView::new([project, review], body, note, [prev_hash, hash, hashed])
    };
    let resume_cursor = cursor::encode(&page.resume_after);
    Ok(Json(EventPage {
        items: page.events.into_iter().map(view).collect(),
        next_cursor: page.has_more.then(|| resume_cursor.clone()),
        resume_cursor,
    }))
}
