//! The routes that read and declare a round, and store its diff.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::Result;
use crate::http::body::JsonBody;
use crate::http::extract::{ProjectPath, ReviewPath, RoundPath};
use crate::http::payload::Payload;
use crate::http::query::Query;
use crate::http::{App, etag};
use crate::model::ReviewKey;
use crate::service::{AsOf, Caller, Paging, RoundDeclaration, VersionedRound};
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
    params(ProjectPath, ReviewPath, RoundPath, AsOf, Paging),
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
    Query(when): Query<AsOf>,
    Query(paging): Query<Paging>,
) -> Result<VersionedRound> {
    app.service.round(&caller, &key, number, &when, &paging).await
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

/// Store a round's diff
#[utoipa::path(
    put,
    path = "/projects/{project}/reviews/{review}/rounds/{n}/diff",
    tag = "rounds",
    description = "It gives the files reviewed, renames, and each finding's `in_diff`. Send it \
        before the results, so that they are\nmatched across its renames.",
    params(ProjectPath, ReviewPath, RoundPath),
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
    payload: Payload,
) -> Result<VersionedRound> {
    app.service.store_diff(&caller, &key, number, &payload.bytes).await
}
