//! The routes by which people decide about findings and verdicts.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};

use crate::error::Result;
use crate::http::body::JsonBody;
use crate::http::extract::{IdPath, ProjectPath, ReviewPath, RoundPath};
use crate::http::{App, etag};
use crate::model::ReviewKey;
use crate::service::{Caller, FindingPatch, Merge, NewOverride, Split, VersionedRound};
use crate::view::{FindingDetail, RoundView};

/// Dismiss, fix, reopen or comment on a finding
#[utoipa::path(
    patch,
    path = "/findings/{id}",
    tag = "triage",
    params(IdPath),
    request_body = FindingPatch,
    responses((status = 200, description = "The finding", body = FindingDetail)),
)]
pub async fn update_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    JsonBody(patch): JsonBody<FindingPatch>,
) -> Result<Json<FindingDetail>> {
    Ok(Json(app.service.update_finding(&caller, id, patch).await?))
}

/// Merge a finding into another
#[utoipa::path(
    post,
    path = "/findings/{id}/merge",
    tag = "triage",
    params(IdPath),
    request_body = Merge,
    responses((status = 200, description = "The merged finding", body = FindingDetail)),
)]
pub async fn merge_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    JsonBody(merge): JsonBody<Merge>,
) -> Result<Json<FindingDetail>> {
    Ok(Json(app.service.merge_finding(&caller, id, merge).await?))
}

/// Split occurrences off a finding
#[utoipa::path(
    post,
    path = "/findings/{id}/split",
    tag = "triage",
    params(IdPath),
    request_body = Split,
    responses((
        status = 201,
        description = "The new finding, which inherits no triage",
        body = FindingDetail,
    )),
)]
pub async fn split_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    JsonBody(split): JsonBody<Split>,
) -> Result<(StatusCode, Json<FindingDetail>)> {
    let new = app.service.split_finding(&caller, id, split).await?;
    Ok((StatusCode::CREATED, Json(new)))
}

/// Override a round's verdict
///
/// The override holds until another result arrives for this round or an earlier one.
#[utoipa::path(
    post,
    path = "/projects/{project}/reviews/{review}/rounds/{n}/override",
    tag = "triage",
    params(ProjectPath, ReviewPath, RoundPath, (
        "If-Match" = Option<String>,
        Header,
        description = "The round's ETag; 412 if it has changed"
    )),
    request_body = NewOverride,
    responses((status = 200, description = "The round", body = RoundView)),
)]
pub async fn override_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    headers: HeaderMap,
    JsonBody(new): JsonBody<NewOverride>,
) -> Result<VersionedRound> {
    app.service.override_verdict(&caller, &key, number, etag::if_match(&headers), new).await
}
