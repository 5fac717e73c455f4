//! The routes of projects and their settings.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use utoipa::ToSchema;

use crate::error::Result;
use crate::http::extract::ProjectPath;
use crate::http::payload::Payload;
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::http::{App, body};
use crate::service::{Caller, Page, Paging, SettingsPatch};
use crate::view::ProjectView;

/// A `raven.toml`, whose `[review]` table holds settings.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct RavenToml(Vec<u8>);

/// List projects
#[utoipa::path(
    get,
    path = "/projects",
    tag = "projects",
    params(Paging),
    responses((status = 200, description = "By name", body = Page<ProjectView>)),
)]
pub async fn list_projects(
    State(app): State<App>,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ProjectView>>> {
    Ok(Json(app.service.list_projects(&caller, &paging).await?))
}

/// Read a project's settings
#[utoipa::path(
    get,
    path = "/projects/{project}",
    tag = "projects",
    params(ProjectPath),
    responses((status = 200, description = "The project", body = ProjectView)),
)]
pub async fn get_project(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
) -> Result<Json<ProjectView>> {
    Ok(Json(app.service.project(&caller, &project).await?))
}

/// Create a project, rename it, or change its settings
#[utoipa::path(
    patch,
    path = "/projects/{project}",
    tag = "projects",
    params(ProjectPath),
    request_body(content((SettingsPatch = "application/json"), (RavenToml = "application/toml"))),
    responses((status = 200, description = "The project", body = ProjectView)),
)]
pub async fn update_project(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    headers: HeaderMap,
    payload: Payload,
) -> Result<Json<ProjectView>> {
    let patch = if declares_toml(&headers) {
        SettingsPatch::from_raven_toml(&payload.bytes)?
    } else {
        body::parse_json(&payload.bytes)?
    };
    Ok(Json(app.service.update_project(&caller, &project, patch).await?))
}

fn declares_toml(headers: &HeaderMap) -> bool {
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.is_some_and(|content_type| content_type.contains("toml"))
}
