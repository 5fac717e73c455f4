//! The routes of a project's suppression rules.

use axum::extract::State;
use axum::http::StatusCode;

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::extract::{IdPath, ProjectPath};
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::model::Suppression;
use crate::service::{Caller, NewSuppression, Page, Paging};

/// List suppression rules
#[utoipa::path(
    get,
    path = "/projects/{project}/suppressions",
    tag = "triage",
    params(ProjectPath, Paging),
    responses((
        status = 200,
        description = "Oldest first, expired ones included",
        body = Page<Suppression>,
    )),
)]
pub async fn list_suppressions(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Suppression>>> {
    Ok(Json(app.service.list_suppressions(&caller, &project, &paging).await?))
}

/// Add a suppression rule
///
/// It applies to rounds that open from now on.
#[utoipa::path(
    post,
    path = "/projects/{project}/suppressions",
    tag = "triage",
    params(ProjectPath),
    request_body = NewSuppression,
    responses((status = 201, description = "The rule", body = Suppression)),
)]
pub async fn create_suppression(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    JsonBody(new): JsonBody<NewSuppression>,
) -> Result<(StatusCode, Json<Suppression>)> {
    let rule = app.service.add_suppression(&caller, &project, new).await?;
    Ok((StatusCode::CREATED, Json(rule)))
}

/// Delete a suppression rule
///
/// Rounds that are already open keep it.
#[utoipa::path(
    delete,
    path = "/projects/{project}/suppressions/{id}",
    tag = "triage",
    params(ProjectPath, IdPath),
    responses((status = 204, description = "Deleted")),
)]
pub async fn delete_suppression(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<StatusCode> {
    app.service.delete_suppression(&caller, &project, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
