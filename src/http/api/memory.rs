//! The routes of a project's remembered dismissals.

use axum::extract::State;
use axum::http::StatusCode;

use crate::error::Result;
use crate::http::App;
use crate::http::extract::{IdPath, ProjectPath};
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::service::{Caller, Page, Paging};
use crate::view::MemoryView;

/// List remembered dismissals
#[utoipa::path(
    get,
    path = "/projects/{project}/memory",
    tag = "triage",
    params(ProjectPath, Paging),
    responses((
        status = 200,
        description = "Those of the latest review first",
        body = Page<MemoryView>,
    )),
)]
pub async fn list_memories(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<MemoryView>>> {
    Ok(Json(app.service.list_memories(&caller, &project, &paging).await?))
}

/// Forget a dismissal
///
/// Its own finding stays dismissed. What it has dismissed in reviews that are still open reopens.
#[utoipa::path(
    delete,
    path = "/projects/{project}/memory/{id}",
    tag = "triage",
    params(ProjectPath, IdPath),
    responses((status = 204, description = "Forgotten")),
)]
pub async fn forget_memory(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<StatusCode> {
    app.service.forget(&caller, &project, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
