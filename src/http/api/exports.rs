//! The routes that export a round, and give the brief for the next one.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use crate::error::Result;
use crate::http::App;
use crate::http::extract::{ProjectPath, ReviewPath, RoundPath};
use crate::http::query::Query;
use crate::model::ReviewKey;
use crate::render::MARKDOWN;
use crate::service::{BriefParameters, Caller, ExportParameters};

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
/// What to recheck, what was dismissed and why, and how to answer.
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
