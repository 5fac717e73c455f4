//! The routes by which people decide about findings and verdicts.

use axum::extract::State;
use axum::http::StatusCode;
use utoipa::IntoParams;

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::extract::{IdPath, ProjectPath, ReviewPath, RoundPath};
use crate::model::ReviewKey;
use crate::service::{
    Caller, Conditions, FindingPatch, Merge, NewOverride, Split, VersionedFinding, VersionedRound,
};
use crate::view::{FindingDetail, RoundView};

/// Describes the headers that [`Conditions`] are read from.
#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
#[expect(dead_code, reason = "only openapi.yaml is made from it")]
struct ConditionHeaders {
    /// The ETag of the finding or the round, as it was read; 412 if that has changed.
    #[param(rename = "If-Match")]
    if_match: Option<String>,
    /// The same request again under this key changes nothing more; another request gets 422.
    #[param(rename = "Idempotency-Key", max_length = 255)]
    idempotency_key: Option<String>,
}

/// Triage or comment on a finding
///
/// A `submit` token may only comment.
#[utoipa::path(
    patch,
    path = "/findings/{id}",
    tag = "triage",
    params(IdPath, ConditionHeaders),
    request_body = FindingPatch,
    responses((status = 200, description = "The finding", body = FindingDetail)),
)]
pub async fn update_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    conditions: Conditions,
    JsonBody(patch): JsonBody<FindingPatch>,
) -> Result<VersionedFinding> {
    app.service.update_finding(&caller, id, conditions, patch).await
}

/// Merge a finding into another
#[utoipa::path(
    post,
    path = "/findings/{id}/merge",
    tag = "triage",
    params(IdPath, ConditionHeaders),
    request_body = Merge,
    responses((status = 200, description = "The merged finding", body = FindingDetail)),
)]
pub async fn merge_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    conditions: Conditions,
    JsonBody(merge): JsonBody<Merge>,
) -> Result<VersionedFinding> {
    app.service.merge_finding(&caller, id, conditions, merge).await
}

/// Split occurrences off a finding
#[utoipa::path(
    post,
    path = "/findings/{id}/split",
    tag = "triage",
    params(IdPath, ConditionHeaders),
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
    conditions: Conditions,
    JsonBody(split): JsonBody<Split>,
) -> Result<(StatusCode, VersionedFinding)> {
    let new = app.service.split_finding(&caller, id, conditions, split).await?;
    Ok((StatusCode::CREATED, new))
}

/// Override a round's verdict
///
/// An override that improves the verdict holds until another result arrives for this round or an
/// earlier one. One that makes it worse holds, in later rounds too, until a person lifts or
/// replaces it.
#[utoipa::path(
    post,
    path = "/projects/{project}/reviews/{review}/rounds/{n}/override",
    tag = "triage",
    params(ProjectPath, ReviewPath, RoundPath, ConditionHeaders),
    request_body = NewOverride,
    responses((status = 200, description = "The round", body = RoundView)),
)]
pub async fn override_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    conditions: Conditions,
    JsonBody(new): JsonBody<NewOverride>,
) -> Result<VersionedRound> {
    app.service.override_verdict(&caller, &key, number, conditions, new).await
}

/// Lift an override
///
/// Ends the override that is in force in this round, so that the rules decide again.
#[utoipa::path(
    delete,
    path = "/projects/{project}/reviews/{review}/rounds/{n}/override",
    tag = "triage",
    params(ProjectPath, ReviewPath, RoundPath, ConditionHeaders),
    responses((status = 200, description = "The round", body = RoundView)),
)]
pub async fn lift_override(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { number }: RoundPath,
    conditions: Conditions,
) -> Result<VersionedRound> {
    app.service.lift_override(&caller, &key, number, conditions).await
}
