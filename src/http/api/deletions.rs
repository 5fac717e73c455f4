//! The routes that delete a review or a project.

use axum::extract::State;
use axum::http::StatusCode;

use crate::error::Result;
use crate::http::App;
use crate::http::extract::{ProjectPath, ReviewPath};
use crate::http::query::Query;
use crate::model::ReviewKey;
use crate::service::{Caller, DeletionReason};

/// Delete a review
///
/// This cannot be undone. A tombstone stays, so that `reviewdb verify` still passes. A review that
/// does not verify is a 409.
#[utoipa::path(
    delete,
    path = "/projects/{project}/reviews/{review}",
    tag = "audit",
    params(ProjectPath, ReviewPath, DeletionReason),
    responses((status = 204, description = "Deleted")),
)]
pub async fn delete_review(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Query(DeletionReason { reason }): Query<DeletionReason>,
) -> Result<StatusCode> {
    app.service.delete_review(&caller, &key, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a project
///
/// Its reviews go one by one, and then its settings and webhooks. If the request is cut short,
/// repeat it.
#[utoipa::path(
    delete,
    path = "/projects/{project}",
    tag = "audit",
    params(ProjectPath, DeletionReason),
    responses((status = 204, description = "Deleted")),
)]
pub async fn delete_project(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    Query(DeletionReason { reason }): Query<DeletionReason>,
) -> Result<StatusCode> {
    app.service.delete_project(&caller, &project, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}
