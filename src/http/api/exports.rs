//! The routes that export a round, and give briefs.

use axum::extract::{RawQuery, State};
use axum::http::header;
use axum::response::IntoResponse;

use crate::error::Result;
use crate::http::App;
use crate::http::extract::{ProjectPath, ReviewPath, RoundPath};
use crate::http::query::{self, Query};
use crate::model::ReviewKey;
use crate::render::MARKDOWN;
use crate::service::{BriefParameters, Caller, ExportParameters, FileBriefParameters};

/// Export a round
#[utoipa::path(
    get,
    path = "/projects/{project}/reviews/{review}/rounds/{n}/export",
    tag = "rounds",
    params(ProjectPath, ReviewPath, RoundPath, ExportParameters),
    responses((status = 200, description = "The export", content(
        (serde_json::Value = "application/json"),
        (serde_json::Value = "application/sarif+json"),
        (String = "text/markdown"),
        (String = "text/csv"),
    ))),
)]
pub async fn export_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    Query(parameters): Query<ExportParameters>,
) -> Result<impl IntoResponse> {
    let exported = app.service.export_round(&caller, &key, number, &parameters).await?;
    Ok(([(header::CONTENT_TYPE, exported.media_type)], exported.text))
}

/// Read the brief for the next round
///
/// What to recheck, what was dismissed and why, what other reviews found in its files, and how to
/// answer.
#[utoipa::path(
    get,
    path = "/projects/{project}/reviews/{review}/brief",
    tag = "reviews",
    params(ProjectPath, ReviewPath, BriefParameters),
    responses((
        status = 200,
        description = "Markdown for a prompt",
        body = String,
        content_type = "text/markdown",
    )),
)]
pub async fn get_brief(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Query(parameters): Query<BriefParameters>,
) -> Result<impl IntoResponse> {
    let markdown = app.service.brief(&caller, &key, &parameters).await?;
    Ok(([(header::CONTENT_TYPE, MARKDOWN)], markdown))
}

/// Read the brief for some files
///
/// What was merged while still open, what keeps coming back, and what not to raise again.
#[utoipa::path(
    get,
    path = "/projects/{project}/brief",
    tag = "projects",
    params(ProjectPath, FileBriefParameters),
    responses((
        status = 200,
        description = "Markdown for a prompt, the most useful first",
        body = String,
        content_type = "text/markdown",
    )),
)]
pub async fn get_brief_for_files(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    RawQuery(query): RawQuery,
) -> Result<impl IntoResponse> {
    let (others, file) = query::parse_with_list(&query.unwrap_or_default(), "file")?;
    let parameters = FileBriefParameters { file, ..others };
    let markdown = app.service.brief_for_files(&caller, &project, &parameters).await?;
    Ok(([(header::CONTENT_TYPE, MARKDOWN)], markdown))
}
