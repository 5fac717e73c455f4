//! The routes that read and declare a round, and store its diff.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::Result;
use crate::http::body::JsonBody;
use crate::http::extract::{ProjectPath, ReviewPath, RoundPath};
use crate::http::payload::Payload;
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::http::{App, etag};
use crate::model::ReviewKey;
use crate::service::{
    AsOf, Caller, DiffParameters, Paging, RoundDeclaration, RoundParameters, VersionedRound,
};
use crate::view::RoundView;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DryRun {
    /// Answer with what would happen, and store nothing.
    dry_run: Option<bool>,
}

impl IntoResponse for VersionedRound {
    fn into_response(self) -> Response {
        ([(header::ETAG, etag::format(self.version))], Json(self.round)).into_response()
    }
}

/// Read a round
///
/// `findings` come by severity, file and line, 1,000 a page unless `limit` is lower.
#[utoipa::path(
    get,
    path = "/projects/{project}/reviews/{review}/rounds/{n}",
    tag = "rounds",
    params(ProjectPath, ReviewPath, RoundPath, RoundParameters, AsOf, Paging),
    responses((
        status = 200,
        description = "The round",
        body = RoundView,
        headers(("ETag" = String, description = "For If-Match on an override")),
    )),
)]
pub async fn get_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    Query(parameters): Query<RoundParameters>,
    Query(when): Query<AsOf>,
    Query(paging): Query<Paging>,
) -> Result<VersionedRound> {
    app.service.round(&caller, &key, number, &parameters, &when, &paging).await
}

/// Declare a round
#[utoipa::path(
    put,
    path = "/projects/{project}/reviews/{review}/rounds/{n}",
    tag = "rounds",
    params(ProjectPath, ReviewPath, RoundPath, DryRun),
    request_body = RoundDeclaration,
    responses((status = 200, description = "The round", body = RoundView)),
)]
pub async fn declare_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    Query(DryRun { dry_run }): Query<DryRun>,
    JsonBody(mut declaration): JsonBody<RoundDeclaration>,
) -> Result<VersionedRound> {
    declaration.dry_run = dry_run.or(declaration.dry_run);
    app.service.declare_round(&caller, &key, number, declaration).await
}

/// Name the head commit
///
/// Answers with the latest round if that has `commit`. Otherwise it opens the next, even for a
/// commit that was seen before.
#[utoipa::path(
    post,
    path = "/projects/{project}/reviews/{review}/rounds",
    tag = "rounds",
    params(ProjectPath, ReviewPath, DryRun),
    request_body(
        content = RoundDeclaration,
        example = json!({"commit": "9fceb02d0ae598e95dc970b74767f19372d61af8"}),
    ),
    responses(
        (status = 201, description = "The round that was opened", body = RoundView),
        (status = 200, description = "The latest round, or a dry run", body = RoundView),
    ),
)]
pub async fn declare_head(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Query(DryRun { dry_run }): Query<DryRun>,
    JsonBody(mut declaration): JsonBody<RoundDeclaration>,
) -> Result<(StatusCode, VersionedRound)> {
    declaration.dry_run = dry_run.or(declaration.dry_run);
    let head = app.service.declare_head(&caller, &key, declaration).await?;
    let status = if head.is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, head.round))
}

/// Store a round's diff
#[utoipa::path(
    put,
    path = "/projects/{project}/reviews/{review}/rounds/{n}/diff",
    tag = "rounds",
    description = "It gives the files reviewed, renames, each finding's `in_diff`, and whether \
        the code has changed. Send it before the\nresults, so that they are matched with its help.",
    params(ProjectPath, ReviewPath, RoundPath, DiffParameters),
    request_body(
        content = String,
        content_type = "text/plain",
        example = "--- a/src/orders.py\n+++ b/src/orders.py\n@@ -42 +42 @@\n-old\n+new\n",
    ),
    responses((status = 200, description = "The round", body = RoundView)),
)]
pub async fn put_diff(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    Query(parameters): Query<DiffParameters>,
    payload: Payload,
) -> Result<VersionedRound> {
    app.service.store_diff(&caller, &key, number, &parameters, &payload.bytes).await
}
