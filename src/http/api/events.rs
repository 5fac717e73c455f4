//! The route of the audit log.

use axum::extract::State;

use crate::error::Result;
use crate::http::App;
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::service::{AuditPage, Caller, EventQuery, Paging};

/// Read the audit log
#[utoipa::path(
    get,
    path = "/events",
    tag = "audit",
    params(EventQuery, Paging),
    responses((status = 200, description = "Oldest first", body = AuditPage)),
)]
pub async fn list_events(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<EventQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<AuditPage>> {
    Ok(Json(app.service.list_events(&caller, &query, &paging).await?))
}
