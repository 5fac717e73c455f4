//! The routes that post and read results.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::extract::{IdPath, ProjectPath, ReviewPath};
use crate::http::payload::Payload;
use crate::http::query::Query;
use crate::http::replies::{self, Json};
use crate::model::ReviewKey;
use crate::render::MARKDOWN;
use crate::service::{Caller, NewRetraction, Operation, SubmitParameters};
use crate::view::{ResultView, Submitted};

/// Post an agent's result
#[utoipa::path(
    post,
    path = "/projects/{project}/reviews/{review}/results",
    tag = "results",
    description = "The body is the agent's output as it is, under any Content-Type, optionally \
        gzipped. Project, review and round are\ncreated on first use. The same bytes again change \
        nothing; other bytes supersede the agent's result of the same part in that round.",
    params(ProjectPath, ReviewPath, SubmitParameters),
    request_body(content(
        (serde_json::Value = "application/json", example = json!({
            "verdict": "BLOCKING",
            "findings": [{
                "severity": "critical",
                "category": "security",
                "file": "src/orders.py",
                "line": 42,
                "description": "The coupon code is pasted into the SQL text.",
                "suggestion": "Bind it as a parameter."
            }]
        })),
        (String = "text/plain"),
    )),
    responses(
        (status = 201, description = "Durably stored", body = Submitted),
        (status = 200, description = "A retry or a dry run", body = Submitted),
    ),
)]
pub async fn submit_result(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Query(parameters): Query<SubmitParameters>,
    Payload { bytes, turn: _held_until_answered }: Payload,
) -> Result<(StatusCode, Json<Submitted>)> {
    let is_dry_run = parameters.dry_run == Some(true);
    let submitted = app.service.submit_result(&caller, &key, parameters, bytes).await?;
    if submitted.retry || is_dry_run {
        return Ok((StatusCode::OK, Json(submitted)));
    }
    let project =
        app.service.authorise_in_project(&caller, Operation::SubmitResult, &key.project)?;
    app.metrics.count_result(&project, submitted.result.occurrences.len());
    Ok((StatusCode::CREATED, Json(submitted)))
}

/// Read a result
#[utoipa::path(
    get,
    path = "/results/{id}",
    tag = "results",
    params(IdPath),
    responses((status = 200, description = "The result", body = ResultView)),
)]
pub async fn get_result(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
) -> Result<Json<ResultView>> {
    Ok(Json(app.service.result(&caller, id).await?))
}

/// Retract a result
///
/// It stays in the record, and the rules ignore it. What it had superseded stands again.
#[utoipa::path(
    post,
    path = "/results/{id}/retract",
    tag = "triage",
    params(IdPath),
    request_body = NewRetraction,
    responses((status = 200, description = "The result", body = ResultView)),
)]
pub async fn retract_result(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    JsonBody(new): JsonBody<NewRetraction>,
) -> Result<Json<ResultView>> {
    Ok(Json(app.service.retract_result(&caller, id, new).await?))
}

/// Read a result's exact bytes
#[utoipa::path(
    get,
    path = "/results/{id}/raw",
    tag = "results",
    params(IdPath),
    responses((
        status = 200,
        description = "As sent, after decompression",
        body = String,
        content_type = "text/plain",
    )),
)]
pub async fn get_raw(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
) -> Result<impl IntoResponse> {
    let download = app.service.raw_body(&caller, id).await?;
    let content_type = if download.is_utf8 { "text/plain; charset=utf-8" } else { "text/plain" };
    Ok(replies::stream(download, content_type))
}

/// Read a result's verbose Markdown
#[utoipa::path(
    get,
    path = "/results/{id}/verbose",
    tag = "results",
    params(IdPath),
    responses((
        status = 200,
        description = "The Markdown",
        body = String,
        content_type = "text/markdown",
    )),
)]
pub async fn get_verbose(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
) -> Result<impl IntoResponse> {
    Ok(replies::stream(app.service.verbose(&caller, id).await?, MARKDOWN))
}

/// Store a result's verbose Markdown
///
/// Each `## S1: …` section attaches to the occurrence with that local id.
#[utoipa::path(
    put,
    path = "/results/{id}/verbose",
    tag = "results",
    params(IdPath),
    request_body(
        content = String,
        content_type = "text/markdown",
        example = "## S1: SQL injection\n\nThe code reaches the query unescaped.\n",
    ),
    responses((status = 200, description = "The result", body = ResultView)),
)]
pub async fn put_verbose(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    payload: Payload,
) -> Result<Json<ResultView>> {
    Ok(Json(app.service.store_verbose(&caller, id, &payload.bytes).await?))
}
